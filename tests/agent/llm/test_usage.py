"""What the Trace says of the requests: the model that answered, tokens, money, and dropped ones."""

import json
import threading
from pathlib import Path

import pytest

from curiosity_bt.api import InputError
from curiosity_bt.config.loader import ConfigSource
from curiosity_bt.missions.replay import Replay
from curiosity_bt.review.report import write_report
from curiosity_bt.tracing.payloads import TotalsRecord
from curiosity_bt.tracing.reader import read_run
from curiosity_bt.tracing.story import totals_text
from curiosity_bt.trees.phases import Phase
from support.command import wait_for
from support.missions import Flight, config
from support.model_server import GIVE_UP, HANG, SURVEY, choose, completion, error

PRICED = ["llm.model=m-1.5", "llm.prices={m-1.5: {prompt: 10, completion: 100, cached: 1}}"]


def totals(flight):
    return flight.events[-1].data["totals"]


def replayed(folder):
    replay = Replay(read_run(Path(folder)), ConfigSource())
    replay.run()
    events = replay.events
    assert replay.difference() is None
    return events[-1].data["totals"]


def test_the_model_that_answered_is_recorded_beside_the_one_asked_for(server):
    flight = Flight(server=server.play(completion(GIVE_UP, beside={"model": "m-0613"})), sets=PRICED).fly()
    assert (flight.events[0].data["model"], flight.of("DECIDE")[0].data["served_model"]) == (
        "m-1.5",
        "m-0613",
    )


def test_totals_show_money_for_every_reply_and_a_replay_spends_none(server):
    server.play("Prose.", completion("", finish_reason="error"), *SURVEY)
    flight = Flight(server=server, sets=PRICED, out="run").fly()
    assert totals(flight)["spent_usd"] == pytest.approx(5 * (60 * 10 + 40 * 1 + 20 * 100) / 1e6)
    assert totals_text(TotalsRecord(**totals(flight))).endswith("600 tokens, $0.0132")
    assert "$0.0132" in write_report(read_run(Path("run"))).read_text()
    assert "spent_usd" not in replayed("run")


@pytest.mark.parametrize(
    ("prices", "usage", "spent"),
    [
        ("{m: {prompt: 10, completion: 100}}", True, 0.003),
        ("{m: {prompt: 10, completion: 100}}", False, None),
        ("{other: {prompt: 10, completion: 100}}", True, None),
    ],
)
def test_money_is_shown_only_where_it_is_known(server, prices, usage, spent):
    sets = ["llm.model=m", f"llm.prices={prices}"]
    flight = Flight(server=server.play(completion(GIVE_UP, usage=usage)), sets=sets).fly()
    assert totals(flight).get("spent_usd") == spent


def test_reasoning_that_is_counted_only_in_the_total_is_counted(server):
    usage = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 520}
    flight = Flight(server=server.play(completion(GIVE_UP, beside={"usage": usage}))).fly()
    assert totals(flight)["completion_tokens"] == 420


def test_a_request_in_flight_at_an_abort_is_counted_once(server):
    server.play(choose("capture"), error(503, Retry_After=0), HANG)
    flight = Flight(server=server, out="run").fly(interrupted=lambda: len(server.bodies) == 3)
    assert (flight.outcome, totals(flight)["requests"], totals(flight)["tokens"]) == ("aborted", 3, 120)
    assert read_run(Path("run")).totals == totals(flight)
    assert replayed("run")["requests"] == 0


def test_replies_that_came_but_were_not_taken_before_an_abort_are_counted(server):
    gate = threading.Event()
    flight = Flight(server=server.play(completion("Prose.", gate=gate), HANG), sets=PRICED)
    flight.step_until(lambda: flight.mission.phase is Phase.DECIDING)
    gate.set()
    wait_for(lambda: len(server.bodies) == 2)
    flight.runner.abort()
    spent = totals(flight.fly())
    assert (spent["requests"], spent["tokens"], spent["spent_usd"]) == (2, 120, 0.00264)


def test_extra_body_is_sent_as_it_stands(server):
    extra = {"top_k": 20, "chat_template_kwargs": {"enable_thinking": False}, "extra_headers": {"a": "b"}}
    Flight(server=server.play(GIVE_UP), sets=[f"llm.extra_body={json.dumps(extra)}"]).fly()
    assert {name: server.requests[0][name] for name in extra} == extra
    assert "a" not in server.headers[0]


@pytest.mark.parametrize(
    ("assignment", "said"),
    [
        ("llm.extra_body={stream: true}", "must not hold 'stream'"),
        ("llm.extra_body={max_tokens: 9}", "set llm.choice_tokens"),
        ("llm.extra_body={a: [1e999]}", "llm.extra_body"),
        ("llm.prices={m: {prompt: 1, completion: 1, cache: 1}}", "Did you mean 'cached'"),
        ("llm.prices={m: {prompt: -1, completion: 1}}", "llm.prices.m.prompt: must"),
        ("llm.choice_tokens=many", "llm.choice_tokens: must be auto, or a whole number"),
        ("llm.max_retries=11", "llm.max_retries: must be auto, or a whole number from 0 to 10"),
    ],
)
def test_a_wrong_setting_is_named(assignment, said):
    with pytest.raises(InputError, match=said):
        config(assignment)
