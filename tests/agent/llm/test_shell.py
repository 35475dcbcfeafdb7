"""What the shell does to the route and the key. The proxy is a second scripted server on loopback."""

import socket
import sys
from pathlib import Path

import pytest

from curiosity_bt.agent.llm.endpoint import Endpoint
from curiosity_bt.api import InputError, run_mission
from support.missions import Flight
from support.model_server import GIVE_UP, ModelServer, error


@pytest.fixture
def dead():
    """An address on loopback where nothing listens."""
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{unheard.getsockname()[1]}"


@pytest.mark.parametrize(
    "no_proxy",
    ["127.0.0.1", "localhost, 127.0.0.0/8,::1", "a.example,*", "http://127.0.0.1/", "127.0.0.1:{port}"],
)
def test_a_proxy_that_does_not_apply_does_no_harm(server, dead, monkeypatch, no_proxy):
    monkeypatch.setenv("ALL_PROXY", f"socks://{dead}")
    monkeypatch.setenv("https_proxy", "ftp://[")
    monkeypatch.setenv("NO_PROXY", no_proxy.format(port=server.url.split(":")[2].removesuffix("/v1")))
    assert Flight(server=server.play(GIVE_UP)).fly().outcome == "gave_up"


def test_a_proxy_that_applies_is_used_and_named_in_its_errors(server, monkeypatch):
    with ModelServer(error(403, "Local addresses are denied")) as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.removeprefix("http://").removesuffix("/v1"))
        monkeypatch.setenv("NO_PROXY", "10.0.0.0/8,127.0.0.1:1")
        flight = Flight(server=server.play(GIVE_UP)).fly()
    assert (len(proxy.bodies), server.bodies) == (1, [])
    assert "proxy in http_proxy; NO_PROXY" in flight.events[-1].message


def test_a_dead_proxy_is_named_without_its_password(server, dead, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", f"http://me:secret99@{dead}")
    flight = Flight(server=server, sets=["llm.max_retries=0"], out="run").fly()
    assert "proxy in HTTP_PROXY" in flight.events[-1].message
    assert "secret99" not in Path("run/trace.jsonl").read_text()


@pytest.mark.parametrize(
    ("address", "said"),
    [("socks://{}", "pip install socksio"), ("socks4://{}", "must be the URL"), ("{}x", "must be the URL")],
)
def test_a_proxy_that_cannot_work_is_named_before_anything_runs(server, dead, monkeypatch, address, said):
    monkeypatch.setitem(sys.modules, "socksio", None)
    monkeypatch.setenv("ALL_PROXY", address.format(f"me:secret99@{dead}"))
    with pytest.raises(InputError, match=f"ALL_PROXY .*{said}.* add 127.0.0.1 to NO_PROXY") as raised:
        Flight(server=server)
    assert "secret99" not in str(raised.value)


@pytest.mark.parametrize("ending", ["?api-version=1&tag=a&tag=b%2Fc", "/?api-version=1&tag=a&tag=b%2Fc"])
def test_a_query_in_the_address_follows_the_path(server, monkeypatch, ending):
    monkeypatch.setenv("OPENAI_BASE_URL", server.play(GIVE_UP).url + ending)
    run_mission()
    assert server.paths == ["/v1/chat/completions?api-version=1&tag=a&tag=b%2Fc"]


def test_lost_or_broken_certificates_are_named_but_only_where_they_are_needed(server, dead, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", "ca.pem")
    assert Flight(server=server.play(GIVE_UP)).fly().outcome == "gave_up"
    monkeypatch.setenv("OPENAI_BASE_URL", f"https://{dead}/v1")
    with pytest.raises(InputError, match="SSL_CERT_FILE names ca"):
        Endpoint.from_environment().check()
    Path("ca.pem").write_text("no certificate")
    with pytest.raises(InputError, match=r"SSL_CERT_FILE names ca\.pem, which cannot be read"):
        run_mission()


@pytest.mark.parametrize(
    ("shell", "saved", "sent", "said"),
    [
        ({"OPENAI_API_KEY": ""}, "sk-saved", "sk-saved", "OPENAI_API_KEY comes from .env."),
        (
            {"OPENAI_API_KEY": "sk-older"},
            "sk-saved",
            "sk-older",
            "hides another in .env (run: unset OPENAI_API",
        ),
        ({"OPENAI_API_KEY": "sk-older"}, "", "sk-older", "OPENAI_API_KEY comes from the environment."),
        ({"OPENAI_ORG_ID": "org-old"}, "sk-saved", "sk-saved", "OPENAI_ORG_ID is set"),
        ({}, "", "unused", "Set OPENAI_API_KEY"),
    ],
)
def test_a_refused_key_is_traced_to_its_source(server, monkeypatch, shell, saved, sent, said):
    Path(".env").write_text(f"OPENAI_BASE_URL={server.play(error(401)).url}\nOPENAI_API_KEY={saved}\n")
    for name, value in shell.items():
        monkeypatch.setenv(name, value)
    assert said in run_mission().summary.message
    assert server.headers[0]["authorization"] == f"Bearer {sent}"
