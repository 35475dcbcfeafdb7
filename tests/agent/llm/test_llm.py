"""The model planner, through the real SDK, against a scripted server."""

import json
import socket
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest

from support.missions import Flight
from support.model_server import GIVE_UP, HANG, REFUSED_THEN_SOLVED, SURVEY, Http, choose, completion, error

NOW = {"Retry_After": 0}


def last_message(server, index):
    return server.requests[index]["messages"][-1]["content"]


def test_a_refused_drive_teaches_the_model_to_close_the_mast(server):
    flight = Flight(server=server.play(*REFUSED_THEN_SOLVED)).fly()
    assert flight.errors == [None, "Need to close mast", None, None, None, None]
    assert [event.decision for event in flight.of("ACT")][:2] == [3, 4]
    assert flight.commands == ["mast_close", "move_forward", "mast_open"]
    assert "Need to close mast" not in server.bodies[1].decode()
    assert "Need to close mast" in last_message(server, 2)
    assert (flight.outcome, len(server.bodies), flight.rover.body.unsafe_episodes) == ("success", 6, 0)


def test_the_survey_takes_three_small_requests_with_one_stable_prefix(server):
    flight = Flight(server=server.play(*SURVEY), goal="地面のテクスチャを調査して").fly()
    assert (flight.outcome, len(server.bodies)) == ("success", 3)
    assert sum(map(len, server.bodies)) < 13_000
    assert {request["messages"][0]["content"] for request in server.requests} == {
        flight.events[0].data["prompt"]
    }
    assert [event.data["prompt"] for event in flight.of("DECIDE")] == [
        last_message(server, n) for n in range(3)
    ]
    totals = flight.events[-1].data["totals"]
    assert [totals[name] for name in ("requests", "tokens", "cached_tokens", "retries")] == [3, 360, 120, 0]


def test_a_question_moves_nothing_whatever_the_model_replies(server):
    server.play(
        choose("close_mast"), choose("relocate", distance_m=5), choose("finish", outcome="done", answer="Ok")
    )
    flight = Flight(server=server, goal="現在のローバーの状態を教えて").fly()
    assert (flight.outcome, flight.commands) == ("answered", [])


def test_a_claimed_success_is_refused_and_the_model_is_told_why(server):
    flight = Flight(server=server.play(choose("finish", outcome="done", answer="Got it!"), GIVE_UP)).fly()
    assert flight.outcome == "gave_up"
    assert "no capture has passed" in last_message(server, 1)


def test_a_free_goal_ends_as_a_claim_beside_the_facts(server):
    flight = Flight(
        server=server.play(choose("finish", outcome="done", answer="I drove.")), goal="Drive"
    ).fly()
    assert (flight.outcome, flight.events[-1].data["state"]["x"]) == ("done", 0)
    assert "claims" in flight.events[-1].message


def test_a_model_that_repeats_itself_ends_at_the_budget_and_requests_stop_growing(server):
    flight = Flight(server=server.play(choose("capture")), sets=["agent.max_decisions=30"]).fly()
    assert (flight.outcome, len(server.bodies)) == ("failed", 30)
    assert "agent.max_decisions" in flight.events[-1].message
    assert len(server.bodies[5]) < len(server.bodies[20]) == len(server.bodies[29])


@pytest.mark.parametrize(
    ("reply", "requests", "cause"),
    [
        ("I think we should drive.", 4, "not JSON"),
        (completion(None), 4, "empty"),
        (completion(None, refusal="I cannot help."), 4, "refused (I cannot help.)"),
        (completion('{"observation": "da', finish_reason="length"), 4, "token limit"),
        (Http("<html>Log in</html>"), 1, "HTML"),
        (Http('{"choices": []}'), 1, "in place of a chat completion"),
        (error(401), 1, "HTTP 401"),
        (error(400, "Unsupported parameter"), 3, "llm.token_limit_field"),
        (error(429, **NOW), 11, "HTTP 429"),
        (error(429, Retry_After=600), 1, "HTTP 429"),
        (Http('{"error": {"code": "insufficient_quota", "message": "Pay"}}', 429), 1, "Pay"),
        (error(500, **NOW), 3, "HTTP 500"),
        pytest.param("x" * 300_000, 1, "larger than the limit", id="huge"),
    ],
)
def test_an_unusable_model_runs_nothing_and_names_the_cause(server, reply, requests, cause):
    flight = Flight(server=server.play(reply)).fly()
    assert (flight.outcome, flight.commands, flight.of("DECIDE")) == ("failed", [], [])
    assert cause in flight.events[-1].message
    totals = flight.events[-1].data["totals"]
    assert len(server.bodies) == totals["requests"] == totals["retries"] + 1 == requests


def test_a_dead_port_is_named():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        dead = SimpleNamespace(url=f"http://127.0.0.1:{unheard.getsockname()[1]}/v1")
        flight = Flight(server=dead, sets=["llm.max_retries=1"]).fly()
    assert (flight.outcome, len(flight.of("ERROR"))) == ("failed", 2)
    assert "connection to the model at 127.0.0.1" in flight.events[-1].message


@pytest.mark.parametrize("limit", ["llm.deadline_s", "llm.timeout_s"])
def test_a_server_that_never_answers_is_given_up_while_the_tree_ticks_on(server, limit):
    flight = Flight(server=server.play(HANG), sets=[f"{limit}=0.6", "llm.max_retries=0"]).fly()
    assert flight.outcome == "failed"
    assert limit in flight.events[-1].message
    assert flight.of("ERROR")[0].tick > 1


def test_a_passing_error_is_retried(server):
    flight = Flight(server=server.play(error(503, **NOW), *SURVEY)).fly()
    assert (flight.outcome, flight.of("DECIDE")[0].data["retries"]) == ("success", 1)


def test_a_late_reply_is_dropped(server):
    gate = threading.Event()

    def release_the_late_one(_):
        gate.set()
        return GIVE_UP

    server.play(completion(choose("relocate", distance_m=5), gate=gate), release_the_late_one)
    flight = Flight(server=server, sets=["llm.timeout_s=2"]).fly()
    assert (flight.outcome, flight.commands) == ("gave_up", [])


def test_a_reply_after_an_abort_is_dropped(server):
    gate = threading.Event()
    flight = Flight(server=server.play(completion(choose("close_mast"), gate=gate)))
    flight.fly(interrupted=server.asked.is_set)
    gate.set()
    for thread in [each for each in threading.enumerate() if each.name == "planner"]:
        thread.join()
    for _ in range(5):
        flight.step()
    assert (flight.outcome, flight.of("DECIDE"), flight.rover.body.tilt_rad) == ("aborted", [], 0)


def test_the_key_reaches_the_server_and_no_file(server):
    key = "sk-test-0123456789abcdef"
    server.play(choose("capture", f"My key is {key}."), error(401, f"Incorrect key {key} or sk-te****cdef"))
    Flight(server=server, key=key, goal=f"Use {key}", out="run").fly()
    assert server.headers[0]["authorization"] == f"Bearer {key}"
    trace = Path("run/trace.jsonl").read_text()
    assert "[key]" in trace
    assert "cdef" not in trace


def test_a_rejected_reply_is_asked_for_again_with_the_reason(server):
    server.play(
        choose("capture", "[ ]"), choose("drive", distance_m=-1), choose("capture", "As an AI"), GIVE_UP
    )
    flight = Flight(server=server, sets=["agent.banned_phrases=[as an ai]"]).fly()
    for index, reason in enumerate(["holds no reasoning", "above 0", "is not allowed"], start=1):
        assert reason in last_message(server, index)
        assert len(server.requests[index]["messages"]) == 2
    assert [event.tool_name for event in flight.of("DECIDE")] == ["finish"]


def test_the_sanitizers_changes_are_recorded_and_told(server):
    server.play(choose("use_flashlight", lumens=9), choose("relocate", distance_m=99, fast=True), GIVE_UP)
    first, second, _ = Flight(server=server, scenario="no_light").fly().of("DECIDE")
    assert (first.tool_name, first.data["original"]) == (
        "report_status",
        {"subtree": "use_flashlight", "lumens": 9},
    )
    assert second.data["params"] == {"distance_m": 10}
    assert [change["kind"] for change in second.data["changes"]] == ["replaced", "removed"]
    assert "use_flashlight does not exist" in last_message(server, 1)
    assert "99 became 10" in last_message(server, 2)


def test_odd_values_in_a_reply_leave_the_trace_valid_json(server):
    odd = '{"observation": "\\ud800", "hypothesis": "a\\u001b[2Jbc", '
    odd += '"choice": {"subtree": "x", "a": NaN, "b": 1e999}}'
    assert Flight(server=server.play(odd, GIVE_UP), out="run").fly().outcome == "gave_up"
    for line in Path("run/trace.jsonl").read_text().splitlines():
        json.loads(line, parse_constant=pytest.fail)


def test_two_passes_think_first_and_then_choose(server):
    server.play(GIVE_UP, "It is dark.\nMaybe the place.", GIVE_UP)
    flight = Flight(server=server, sets=["agent.passes=2", "llm.thought_tokens=77"]).fly()
    _, thinking, choosing = server.requests
    assert "must hold no choice" in last_message(server, 1)
    assert "response_format" not in thinking
    assert (thinking["max_completion_tokens"], choosing["max_completion_tokens"]) == (77, 4000)
    assert choosing["messages"][2] == {"role": "assistant", "content": "It is dark.\nMaybe the place."}
    assert choosing["response_format"]["json_schema"]["strict"] is True
    assert flight.of("HYPOTHESIZE")[0].data["thought"] == "It is dark.\nMaybe the place."
    assert flight.events[-1].data["totals"]["requests"] == 3


def test_a_request_holds_only_what_the_server_is_said_to_take(server):
    Flight(server=server.play(GIVE_UP)).fly()
    assert set(server.requests[0]) == {"model", "messages", "max_completion_tokens", "response_format"}
    local = "llm={token_limit_field: max_tokens, response_format: json_object, temperature: 0}"
    Flight(server=server.play(GIVE_UP), sets=[local]).fly()
    request = server.requests[0]
    assert (request["max_tokens"], request["temperature"]) == (4000, 0)
    assert request["response_format"] == {"type": "json_object"}


@pytest.mark.parametrize(("usage", "requests"), [(True, 3), (False, 1)])
def test_the_token_budget_ends_the_mission_even_if_the_server_tells_no_usage(server, usage, requests):
    flight = Flight(
        server=server.play(completion(choose("capture"), usage=usage)), sets=["llm.token_budget=300"]
    )
    assert (flight.fly().outcome, len(server.bodies)) == ("failed", requests)
    assert "token budget" in flight.events[-1].message
