from pathlib import Path

import pytest

from curiosity_bt.cli.setup_checks import check_model
from support.command import cli
from support.missions import Flight, config
from support.model_server import GIVE_UP, answer, choose, completion, error


@pytest.fixture
def checks(server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    return lambda *sets: {check.name: check for check in check_model(config(*sets))}


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ("I would drive.", "not JSON"),
        (completion(None, finish_reason="content_filter"), "content filter"),
        (choose("drive"), 'lacks "distance_m"'),
        (choose("use_flashlight"), "use_flashlight, which is not offered"),
        (error(429, "Slow down"), "Slow down"),
    ],
)
def test_a_model_that_gives_no_usable_reply_is_a_miss(server, checks, reply, said):
    server.play(reply)
    model = checks()["model"]
    assert model.verdict == "miss"
    assert said in model.detail + model.remedy


def test_an_unknown_model_is_met_with_those_that_the_server_has(server, checks):
    server.play(error(404, "model 'm' not found")).models = answer(
        200, {"data": [{"id": "a:1b"}, {"id": "b"}]}
    )
    assert "models include: a:1b, b." in checks()["model"].remedy


def test_a_second_try_the_served_model_and_a_missing_price_are_told(server, checks):
    server.play("Hm.", completion(GIVE_UP, beside={"model": "m-0613"}))
    found = checks("llm.prices={other: {prompt: 1, completion: 1}}")
    assert [found[name].verdict for name in ("model", "replies", "prices")] == ["ok", "warn", "warn"]
    assert "the server calls it m-0613" in found["model"].detail


def test_the_printed_lines_work_as_llm_yaml(server, tmp_path):
    def picky(request):
        if "max_tokens" not in request:
            return error(400, "Unknown: max_completion_tokens")
        return error(400, "Unknown: response_format") if "response_format" in request else GIVE_UP

    said = cli("doctor", env={"OPENAI_BASE_URL": server.play(picky).url}).stdout.splitlines()
    assert said[-1] == "Ready."
    first = said.index("      llm:")
    Path("llm.yaml").write_text("\n".join(said[first : first + 3]))
    assert (Flight(server=server.play(picky), folder=tmp_path).fly().outcome, len(server.bodies)) == (
        "gave_up",
        1,
    )
