"""Who may use the live page's server, and what it lets out."""

import socket
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from curiosity_bt.cli.extras import require_extra
from curiosity_bt.cli.serve.app import LARGEST_BODY
from curiosity_bt.cli.serve.server import listen_on
from curiosity_bt.common.errors import InputError
from support.served import served

PLAN = {"plan": "report_status()"}


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    """No test that shares it may start a mission."""
    with served(out=tmp_path_factory.mktemp("runs")) as client:
        yield client
        assert client.news()["heading"]["kind"] == "ground"


def test_it_listens_on_loopback_only(page):
    assert page.listener.getsockname()[0] == "127.0.0.1"


@pytest.mark.parametrize("secret", ["0" * 32, "秘密", "reports"])
def test_nothing_answers_without_the_secret(page, secret):
    root = page.address.rsplit("/", 2)[0]
    answers = [page.http.get(f"{root}/{path}") for path in ("", f"{secret}/", f"{secret}/news")]
    answers.append(page.http.post(f"{root}/{secret}/start", json=PLAN))
    assert [each.status_code for each in answers] == [403] * 4
    assert not any(urlsplit(page.address).path[1:-1] in each.text for each in answers)


@pytest.mark.parametrize(
    "header",
    [
        {"Host": "rover.example"},
        {"Host": "127.0.0.1.example:80"},
        {"Host": "localhost:1@rover.example"},
        {"Origin": "http://rover.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_a_foreign_host_or_origin_is_refused_even_with_the_secret(page, header):
    answers = [page.http.get(path, headers=header) for path in ("", "news")]
    answers.append(page.http.post("start", json=PLAN, headers=header))
    assert [each.status_code for each in answers] == [403] * 3


@pytest.mark.parametrize("host", ["localhost:9000", "127.0.0.1:9000", "[::1]:9000"])
def test_a_forwarded_port_is_let_in(page, host):
    answer = page.http.post("check", json=PLAN, headers={"Host": host, "Origin": f"http://{host}"})
    assert answer.json() == {"said": None}


def test_the_page_sets_no_cookie_and_gives_its_address_to_nobody(page):
    answer = page.http.get("")
    assert "set-cookie" not in answer.headers and urlsplit(page.address).path[1:-1] not in answer.text
    assert answer.headers["referrer-policy"] == "no-referrer"
    assert answer.headers["content-security-policy"] == "frame-ancestors 'none'"


def test_a_large_request_is_refused_whether_or_not_it_tells_its_length(page):
    body = b" " * (LARGEST_BODY + 1)
    assert [page.http.post("start", content=each).status_code for each in (body, iter([body]))] == [413, 413]
    assert page.send("check", plan=f"report_status()\n# {'岩' * 19_000}") == {"said": None}


@pytest.mark.parametrize(
    "body", [b"{", b"[]", b'{"goal": 1}', b'{"other": 1}', b'{"x_m": NaN}', b'{"goal": "\\ud800"}', b"\xff"]
)
def test_a_malformed_request_is_refused(page, body):
    assert page.http.post("start", content=body).status_code == 400


def test_only_the_commands_can_be_called_and_only_by_post(page):
    assert page.http.post("__init__").status_code == 404
    assert page.http.get("start").status_code == 405


def test_a_report_opens_without_the_secret_and_nothing_else_does():
    with served() as page:
        assert page.send("start", goal=f"See {page.address}", **PLAN) == {"said": None}
        ((past,), secret) = page.idle()["past"], urlsplit(page.address).path[1:-1]
        link = f"{page.address.rsplit('/', 2)[0]}/reports/{past['key']}"
        assert "[secret]" in page.http.get(link).text
        files = [each for each in Path("runs").rglob("*") if each.is_file()]
        assert files and not any(secret.encode() in each.read_bytes() for each in files)
        assert page.http.post(link.replace("/reports", "") + "/stop").status_code == 403
        assert page.http.get(f"{link}/trace.jsonl").status_code == 404
        Path("other.html").write_text("private")
        (report := Path("runs", past["folder"], "report.html")).unlink()
        report.symlink_to(Path("other.html").absolute())
        assert page.http.get(link).status_code == 404


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as other, pytest.raises(InputError, match="--port 0"):
        listen_on(other.getsockname()[1])


def test_a_missing_library_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "sse_starlette", None)
    with pytest.raises(InputError, match=r"extra 'serve'.*pip install.*sse-starlette.*uvicorn"):
        require_extra("serve")
