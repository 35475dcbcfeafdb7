from pathlib import Path

import pytest

from curiosity_bt.agent.llm.endpoint import Endpoint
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
