from pathlib import Path

import pytest

from curiosity_bt.agent.llm.endpoint import OPENAI_URL, Endpoint
from curiosity_bt.common.errors import InputError


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp932"])
def test_dotenv_is_read_as_editors_save_it(encoding):
    Path(".env").write_bytes('export OPENAI_API_KEY = "sk-abc"\r\n# 鍵です\r\nOTHER=1\r\n'.encode(encoding))
    assert Endpoint.from_environment().api_key == "sk-abc"


@pytest.mark.parametrize("empty", ["", " ", '""'])
def test_the_environment_wins_over_dotenv_unless_it_is_empty(monkeypatch, empty):
    Path(".env").write_text("OPENAI_MODEL=file\nOPENAI_API_KEY=sk-file")
    monkeypatch.setenv("OPENAI_MODEL", "shell")
    monkeypatch.setenv("OPENAI_API_KEY", empty)
    assert Endpoint.from_environment() == Endpoint(model="shell", api_key="sk-file")


@pytest.mark.parametrize(
    "line",
    [
        "OPENAI_API_KEY: sk-secret99",
        "openai_api_key=sk-secret99",
        "OPENAI_API_BASE=secret99",
        "OPENAI_BASE_ULR=secret99",
        "OPENAI_API_KEY='sk-secret99",
    ],
)
def test_a_broken_line_is_named_without_its_secret(line):
    Path(".env").write_text(f"# mine\n\n{line}\n")
    with pytest.raises(InputError, match="line 3") as raised:
        Endpoint.from_environment()
    assert "secret99" not in str(raised.value)


@pytest.mark.parametrize(
    ("endpoint", "cause"),
    [
        (Endpoint(), "needs OPENAI_API_KEY"),
        (Endpoint(api_key="ｓｋ-1"), "not ASCII"),
        (Endpoint(base_url="127.0.0.1:11434"), "must be a URL"),
        (Endpoint(base_url="http://127.0.0.999/v1"), "must be a URL"),
        (Endpoint(base_url="http://127.0.0.1:port/v1"), "must be a URL"),
    ],
)
def test_an_unusable_endpoint_is_refused_before_any_request(endpoint, cause):
    with pytest.raises(InputError, match=cause):
        endpoint.check()


def test_secrets_stay_out_of_repr_and_host():
    endpoint = Endpoint(api_key="sk-secret99", base_url="http://me:secret99@127.0.0.1:1/v1")
    assert "secret99" not in repr(endpoint) + endpoint.host


def test_other_programs_variables_are_left_alone_and_may_be_referred_to():
    Path(".env").write_text(
        "OPENAI_API_KEY_OLD=sk-old\nOPENAI_MODEL_NAME=x\nOPENAI_API_KEY=${OPENAI_API_KEY_OLD}"
    )
    assert Endpoint.from_environment() == Endpoint(api_key="sk-old")


def checked(monkeypatch, saved, **shell):
    """`check` makes no request."""
    Path(".env").write_text(saved)
    for name, value in {"OPENAI_API_KEY": "sk-secret99", **shell}.items():
        monkeypatch.setenv(name, value)
    endpoint = Endpoint.from_environment()
    endpoint.check()
    return endpoint


LOCAL = "http://127.0.0.1:1/v1"
NEAR_MISSES = "OPENAI_API_BASE_URL OPENAI_ENDPOINT OPENAI_API_HOST OPENAI_BASEURL OPEN_AI_URL openai_base_url"


@pytest.mark.parametrize("name", [*NEAR_MISSES.split(), "AZURE_OPENAI_ENDPOINT"])
def test_a_key_is_kept_from_openai_if_the_address_has_another_name(monkeypatch, name):
    with pytest.raises(InputError, match="OPENAI_BASE_URL"):
        checked(monkeypatch, f"{name}={LOCAL}")
    with pytest.raises(InputError, match=f"environment sets {name}"):
        checked(monkeypatch, "", **{name: LOCAL})
    assert checked(monkeypatch, f"{name}=other\nOPENAI_BASE_URL={LOCAL}").url == LOCAL


@pytest.mark.parametrize(
    ("saved", "shell", "said"),
    [
        ("OPENAI_BASE_URL=${UNSET}", {}, r"line 1: OPENAI_BASE_URL uses \$\{UNSET\}"),
        ("OPENAI_BASE_URL=https://${UNSET}.example/v1", {}, "UNSET"),
        ("OPENAI_BASE_URL=$UNSET", {}, "must be a URL"),
        ("OPENAI_BASE_URL=", {}, "empty in .env"),
        ("", {"OPENAI_BASE_URL": ""}, "empty in the environment"),
        (f"OPENAI_BASE_URL=\nOPENAI_API_BASE={LOCAL}", {"OPENAI_API_KEY": "sk-proj-1"}, "line 2"),
        (f"LLM_BASE_URL={LOCAL}", {}, "sets LLM_BASE_URL"),
        ("", {"OPENAI_API_KEY": "sk-ant-secret99"}, "another provider's"),
    ],
)
def test_a_key_is_kept_from_openai_if_the_address_is_missing(monkeypatch, saved, shell, said):
    with pytest.raises(InputError, match=said) as raised:
        checked(monkeypatch, saved, **shell)
    assert "secret99" not in str(raised.value)


@pytest.mark.parametrize(
    ("saved", "shell"),
    [
        ("DATABASE_URL=postgres://127.0.0.1/db", {"OLLAMA_HOST": "127.0.0.1"}),
        (f"OTHER_BASE_URL={LOCAL}", {"OPENAI_API_KEY": "sk-proj-1", "OPENAI_BASE_URL": ""}),
        ("", {"OPENAI_API_BASE": OPENAI_URL}),
        (f"OPENAI_BASE_URL={OPENAI_URL}", {"OPENAI_ENDPOINT": LOCAL}),
    ],
)
def test_a_key_that_is_meant_for_openai_is_accepted(monkeypatch, saved, shell):
    assert checked(monkeypatch, saved, **shell).url == OPENAI_URL
