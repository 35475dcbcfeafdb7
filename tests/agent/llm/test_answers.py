"""Completions and errors in the shapes that servers give them, played from public docs and reports."""

import json
import time
from pathlib import Path

import pytest

from curiosity_bt.agent.llm.http import requester
from support.missions import Flight
from support.model_server import GIVE_UP, Http, answer, completion, error

THINKING = {"type": "thinking", "thinking": [{"type": "text", "text": '{"draft": 1}'}]}
WHOLE = completion(GIVE_UP).body
GEMINI_LIMIT = "You exceeded your current quota, please check your plan and billing details."
NOON = "Fri, 01 Jan 2021 12:00:00 GMT"


@pytest.fixture(autouse=True)
def short_backoff(monkeypatch):
    monkeypatch.setattr(requester, "_FIRST_BACKOFF_S", 0.001)


def gemini(*details):
    return answer(429, [{"error": {"code": 429, "message": GEMINI_LIMIT, "details": list(details)}}])


def spent(message, **more):
    return answer(429, {"error": {"type": "rate_limit_error", "message": message, **more}})


def groq_failed(generation):
    return answer(400, {"error": {"code": "json_validate_failed", "failed_generation": generation}})


def cases(**each):
    return [pytest.param(*values, id=name) for name, values in each.items()]


@pytest.mark.parametrize(
    "response",
    cases(
        reasoning_content=[completion("", reasoning_content=GIVE_UP)],
        reasoning=[completion(None, reasoning=f"So I answer: {GIVE_UP}")],
        blank_content=[completion("\n\n", reasoning_content=GIVE_UP)],
        content_wins=[completion(GIVE_UP, reasoning_content='{"draft": 1}')],
        parts=[completion([THINKING, *({"type": "text", "text": t} for t in (GIVE_UP[:9], GIVE_UP[9:]))])],
        parsed=[completion(json.loads(GIVE_UP))],
        tool_call=[completion(None, tool_calls=[{"function": {"name": "decision", "arguments": GIVE_UP}}])],
        sentence_first=[completion(f"Here is my choice. {GIVE_UP}")],
        kept_alive=[Http(f"\n \n \n{WHOLE}")],
        null_error=[completion(GIVE_UP, beside={"error": None})],
        failed_generation=[groq_failed(GIVE_UP)],
    ),
)
def test_a_reply_in_another_shape_is_used(server, response):
    assert (Flight(server=server.play(response)).fly().outcome, len(server.bodies)) == ("gave_up", 1)


@pytest.mark.parametrize(
    ("response", "requests", "said"),
    cases(
        filtered=[completion(None, finish_reason="content_filter"), 4, "content filter stopped it"],
        filtered_with_no_message=[
            answer(200, {"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]}),
            4,
            "prohibited_content",
        ],
        draft_in_cut_reasoning=[completion("", reasoning=GIVE_UP, finish_reason="length"), 3, "token limit"],
        mistral_context_full=[completion("{", finish_reason="model_length"), 4, "token limit"],
        failed_generation=[groq_failed("I drive."), 4, "not JSON"],
        broken_off=[completion(GIVE_UP, finish_reason="error"), 3, "finish_reason: error"],
        broken_off_with_words=[
            answer(200, {"choices": [{"finish_reason": "error", "error": {"code": 502, "message": "Gone"}}]}),
            3,
            "Gone (finish_reason: error)",
        ],
        quota_in_type=[answer(429, {"error": {"type": "insufficient_quota", "message": "Pay"}}), 1, "Pay"],
        no_credit=[error(402, "This request requires more credits, or fewer max_tokens"), 1, "is spent"],
        anthropic_tier=[spent("No", details={"error_code": "enforced_spend_limit_reached"}), 1, "is spent"],
        anthropic_code=[spent("No", code="enforced_spend_limit_reached"), 1, "is spent"],
        anthropic_own_limit=[error(400, "You have reached your specified API usage limits."), 1, "is spent"],
        project_limit=[spent("No", code="project_spend_limit_exceeded"), 1, "is spent"],
        spending_cap=[spent("Your project has exceeded its monthly spending cap."), 1, "is spent"],
        gateway_budget=[spent("Budget has been exceeded!", type="budget_exceeded"), 1, "is spent"],
        anthropic_credit=[error(400, "Your credit balance is too low"), 1, "is spent"],
        gemini_day=[gemini({"violations": [{"quotaId": "RequestsPerDayPerProject"}]}), 1, "is spent"],
        gemini_key=[answer(400, [{"error": {"message": "API key not valid."}}]), 1, "OPENAI_API_KEY"],
        azure_filter=[answer(400, {"error": {"code": "content_filter"}}), 1, "content filter"],
        mistral_model=[answer(400, {"message": "Invalid model: m"}), 1, "m. Check llm.model or OPENAI_MODEL"],
        lm_studio_path=[answer(200, {"error": "Unexpected endpoint or method."}), 1, "ends in /v1"],
        detail=[answer(404, {"detail": "No such route"}), 1, "404: No such route."],
        detail_list=[answer(422, {"detail": [{"loc": ["body", "x"], "msg": "Bad"}]}), 3, "422: body.x: Bad."],
        plain_text=[Http("404 page not found", 404), 1, "404: 404 page not found."],
        html=[Http("<html><title>Bad &amp; down</title><body>...", 502), 3, "502: Bad & down."],
        quoted_by_a_gateway=[
            answer(500, {"error": {"message": "Provider failed", "metadata": {"raw": error(0, "Hot").body}}}),
            3,
            "Provider failed: Hot.",
        ],
        told_not_to_retry=[error(500, x_should_retry="false"), 1, "HTTP 500"],
        deep=[Http('{"error":' * 900 + "1" + "}" * 900, 403), 1, "HTTP 403"],
    ),
)
def test_a_failure_is_told_in_the_servers_words_and_repeated_only_if_that_can_help(
    server, response, requests, said
):
    flight = Flight(server=server.play(response)).fly()
    assert (flight.outcome, flight.of("DECIDE"), len(server.bodies)) == ("failed", [], requests)
    assert said in flight.events[-1].message


@pytest.mark.parametrize(
    ("response", "said"),
    cases(
        in_a_200=[answer(200, {"error": {"code": 429, "message": "Slow down"}}), "Slow down"],
        overloaded_in_a_200=[answer(200, {"error": {"type": "overloaded_error"}}), "overloaded"],
        beside_an_empty_choice=[completion("", beside={"error": {"code": 502, "message": "Cold"}}), "Cold"],
        detail_in_a_200=[answer(200, {"detail": "Warming up"}), "Warming up"],
        lone_surrogate=[error(500, "Odd \ud800"), "Odd ?"],
        gemini_minute=[gemini({"violations": [{"quotaId": "RequestsPerMinute"}]}), GEMINI_LIMIT],
        short_of_its_length=[Http(WHOLE[:50], headers={"Content_Length": len(WHOLE)}), "connection"],
        cut_with_no_length=[Http(WHOLE[:50], headers={"Content_Length": None}), "ended mid-reply"],
        only_keep_alives=[Http("\n\n", headers={"Content_Length": None}), "ended mid-reply"],
        error_cut_short=[Http('{"err', 503, {"Content_Length": 99}), "HTTP 503"],
    ),
)
def test_a_passing_failure_is_shown_and_retried(server, response, said):
    flight = Flight(server=server.play(response, GIVE_UP)).fly()
    assert (flight.outcome, server.bodies[0]) == ("gave_up", server.bodies[1])
    assert said in flight.of("ERROR")[0].message


@pytest.mark.parametrize(
    "response",
    cases(
        seconds=[error(429, Retry_After=600)],
        milliseconds=[error(429, retry_after_ms=600_000, Retry_After=1)],
        date=[error(503, Date=NOON, Retry_After=NOON.replace("12:00", "12:10"))],
        retry_delay=[gemini({"retryDelay": "600s"})],
        groq_words=[error(429, "Please try again in 9m60.0s. Need more tokens?")],
        azure_words=[error(429, "Please retry after 600 seconds.")],
    ),
)
def test_a_wait_is_read_wherever_it_is_told_and_one_past_the_deadline_fails_at_once(server, response):
    flight = Flight(server=server.play(response)).fly()
    assert "A wait of 600 s would pass llm.deadline_s" in flight.events[-1].message
    assert len(server.bodies) == 1


@pytest.mark.parametrize("told", ["soon", "-1", "nan", NOON, "Fri, 01 Jan 99999 12:00:00 GMT"])
def test_a_senseless_or_past_wait_does_not_stop_the_retry(server, told):
    assert Flight(server=server.play(error(429, Retry_After=told), GIVE_UP)).fly().outcome == "gave_up"


def test_a_retry_comes_no_sooner_than_told_and_else_ever_later(server, monkeypatch):
    monkeypatch.setattr(requester, "_FIRST_BACKOFF_S", 0.02)
    script, times = [error(429)] * 4 + [gemini({"retryDelay": "0.5s"}), GIVE_UP], []

    def timed(_):
        times.append(time.monotonic())
        return script[len(times) - 1]

    assert Flight(server=server.play(timed)).fly().outcome == "gave_up"
    assert times[4] - times[3] >= 0.16
    assert times[5] - times[4] >= 0.5


@pytest.mark.parametrize("most", [0, 3])
def test_an_explicit_max_retries_bounds_the_retries_of_every_kind(server, most):
    flight = Flight(server=server.play(error(500), error(429)), sets=[f"llm.max_retries={most}"]).fly()
    assert (flight.outcome, len(server.bodies)) == ("failed", most + 1)


@pytest.mark.parametrize(("status", "outcome"), [(403, "failed"), (200, "failed"), (307, "gave_up")])
def test_a_body_of_150_mb_is_not_read_whole(server, status, outcome):
    huge = Http("x" * 100_000, status, {"Location": f"{server.url}/chat/completions"}, times=1500)
    flight = Flight(server=server.play(huge, GIVE_UP)).fly()
    assert flight.outcome == outcome
    assert len(flight.events[-1].message) < 1000
    assert server.bytes_sent < 75e6  # What the sockets' buffers took counts as sent.


KEY = "sk-a/b+c=0123456789"
ESCAPED = "".join(f"\\u{ord(letter):04X}" for letter in KEY)
SPELLINGS = [KEY.replace("/", "\\/"), ESCAPED, ESCAPED.replace("\\", "\\\\"), "sk-a%2Fb%2Bc%3D0123456789"]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_key_that_is_echoed_in_escapes_reaches_no_file(server, spelling):
    reply = f'{{"hypothesis": "Use {spelling}", "choice": {{"subtree": "capture", "{spelling}": 1}}}}'
    server.play(
        completion(reply, beside={"model": KEY}),
        Http(f'{{"error": {{"message": "Busy, {spelling}"}}}}', 503),
        Http(f"Wrong key {spelling}", 401),
    )
    flight = Flight(server=server, key=KEY, out="run").fly()
    assert [event.message.count("[key]") for event in flight.of("HYPOTHESIZE") + flight.of("ERROR")] == [
        1
    ] * 3
    trace = Path("run/trace.jsonl").read_text()
    assert "0123456789" not in trace
    assert "u0039" not in trace
