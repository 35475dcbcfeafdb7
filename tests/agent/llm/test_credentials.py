"""Credentials reach the server, and no file or log, even when the server echoes them."""

import base64
import json
import logging
from pathlib import Path

import pytest
from mcap.reader import make_reader

from curiosity_bt.agent.llm.endpoint import Endpoint
from curiosity_bt.agent.llm.http.request import request_body
from curiosity_bt.api import InputError, read_run
from curiosity_bt.config.loader import ConfigSource
from curiosity_bt.missions.replay import Fork, Replay
from curiosity_bt.tracing.folder import RunFolder, new_folder
from support.command import cli
from support.missions import Flight, config
from support.model_server import GIVE_UP, ModelServer, choose, completion, error

EXTRA = {
    "api_key": "first-leak",
    "gateway": {"headers": [{"X-Auth": "Bearer second-leak"}]},
    "x": ['third "leak" <&>', "鍵-leak-です"],
    "top_k": 20,
}
SET_EXTRA = f"llm.extra_body={json.dumps(EXTRA, ensure_ascii=False)}"
LOGIN = base64.b64encode(b"me:url@leak").decode()


def leaks(folder):
    files = [path for path in Path(folder).rglob("*") if path.is_file()]
    assert files
    return [path for path in files if any(each.encode() in path.read_bytes() for each in ("leak", LOGIN))]


def recorded(extra):
    return config(f"llm.extra_body={json.dumps(extra)}").model_dump(mode="json")["llm"]["extra_body"]


def test_what_a_server_echoes_reaches_no_file_or_log(server, monkeypatch, caplog):
    def all_it_got(request):
        extra = {name: request[name] for name in EXTRA}
        return json.dumps([extra, proxy.headers[-1], proxy.paths[-1], "url@leak proxy-leak sk-key-leak"])

    script = [
        lambda request: error(503, all_it_got(request), Retry_After=0),
        lambda request: completion(all_it_got(request)),
        lambda request: choose("capture", f"I saw {all_it_got(request)}"),
        lambda request: error(401, all_it_got(request)),
    ]
    server.url = server.url.replace("//", "//me:url%40leak@") + "?code=query%2Fleak"
    caplog.set_level(logging.INFO)
    caplog.set_level(logging.DEBUG, "openai")
    with ModelServer(*script) as proxy:
        for name, value in {
            "OPENAI_CUSTOM_HEADERS": "X-Token: header-leak",
            "OPENAI_ORG_ID": "org-leak",
            "HTTP_PROXY": proxy.url.replace("//", "//me:proxy-leak@").removesuffix("/v1"),
        }.items():
            monkeypatch.setenv(name, value)
        flight = Flight(server=server, sets=[SET_EXTRA], key="sk-key-leak", out="run").fly()
    flight.report()
    assert {name: proxy.requests[3][name] for name in EXTRA} == EXTRA
    assert "[key]" in flight.of("HYPOTHESIZE")[0].message
    cli("export", "run", "--out", "run/all.mcap")
    assert leaks("run") == []
    with Path("run/all.mcap").open("rb") as file:
        unpacked = b"".join(message.data for *_, message in make_reader(file).iter_messages())
    assert b"[key]" in unpacked and b"leak" not in unpacked
    assert "HTTP Request" in caplog.text and "leak" not in caplog.text


@pytest.mark.parametrize(
    "extra",
    [
        lambda n: {"litellm": {"apiKey": f"pw{n}"}},
        lambda n: {"credentials": [{"id": 1234 + n}]},
        lambda n: {"stop": [f"sk-abcdef{n}"]},
        lambda n: {"x": f"0123456789abcdef012345678{n}"},
        lambda n: {"x": f"https://me:pw{n}@gateway.example"},
        lambda n: {f"api_key:pw{n}": None},
    ],
)
def test_a_new_credential_is_no_new_setting(extra):
    assert recorded(extra(1)) == recorded(extra(2)) == recorded(recorded(extra(1)))


def test_options_are_recorded_and_other_texts_are_told_apart():
    options = {
        "top_k": 20,
        "min_p": 0.05,
        "mode": "fast",
        "eos_token": "</s>",
        "max_thinking_tokens": 1_000_000,
        "provider": {"order": ["deepinfra", "together"], "allow_fallbacks": False},
        "reasoning": {"effort": "minimal"},
    }
    assert recorded(options) == options
    one, other = recorded({"x": "swordfish"}), recorded({"x": "llama-3.1-70b"})
    assert one != other and "swordfish" not in one["x"]


def test_a_label_is_taken_from_errors_but_breaks_no_reply(server):
    server.play(choose("capture"), error(403, "No project capture, or password ab12"))
    flight = Flight(server=server, sets=["llm.extra_body={project: capture, password: ab12}"]).fly()
    assert flight.of("DECIDE")[0].tool_name == "capture"
    assert "No project [key], or password [key]" in flight.events[-1].message


def again(out, *sets, fork=None):
    replay = Replay(read_run(Path("run")), ConfigSource(assignments=sets), fork)
    replay.run(RunFolder(new_folder(Path(out))))
    assert leaks(out) == []
    return replay


def test_a_replay_needs_no_credential_and_a_fork_asks_for_it(server):
    Flight(server=server.play(choose("capture"), GIVE_UP), sets=[SET_EXTRA], out="run").fly()
    assert again("replay").difference() is None
    fork = Fork(at=2, endpoint=Endpoint(base_url=server.play(GIVE_UP).url))
    with pytest.raises(InputError, match=r"give llm.extra_body.api_key, .*X-Auth, llm.extra_body.x again"):
        again("refused", fork=fork)
    assert server.bodies == []
    again("fork", SET_EXTRA, fork=fork)
    assert {name: server.requests[0][name] for name in EXTRA} == EXTRA


def test_a_credential_in_a_stored_config_is_not_copied(server):
    Flight(server=server.play(choose("capture"), GIVE_UP), out="run").fly()
    trace = Path("run/trace.jsonl")
    trace.write_text(trace.read_text().replace('"extra_body":{}', f'"extra_body":{json.dumps(EXTRA)}'))
    assert leaks("run") == [trace]
    again("replay")
    fork = Fork(at=2, endpoint=Endpoint(base_url=server.play(GIVE_UP).url))
    again("fork", "llm.extra_body.api_key=new-leak", fork=fork)
    assert server.requests[0]["api_key"] == "new-leak"


def test_the_request_that_is_shown_holds_no_credential():
    assert "leak" not in json.dumps(request_body(config(SET_EXTRA).llm, [], None))
