"""Commands that overtake each other, faults that hide a lost command, and the two judges of both."""

import contextlib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curiosity_bt.safety.guards import INTERLOCK
from curiosity_bt.sim.witness import WitnessRover
from curiosity_bt.tracing.audit import audit
from curiosity_bt.tracing.reader import Run
from support.missions import Flight, config, do, faults
from support.mutants import trusting_the_order_of_commands

STOWED = "sim.start_mast=stowed"
SLOW_OPEN = {"kind": "slow_service", "command": "mast_open", "count": 1, "delay_s": 6}
JAM = {"kind": "mast_jam_down", "duration_s": 14}
STALL = {"kind": "wheel_stall", "duration_s": 9}
OPEN_THEN_GO = (do("open_mast"), do("relocate", distance_m=6))
GO_THEN_LOOK = (do("drive", distance_m=2), do("look_around"))


def witnessed(*choices, sets=(), scenario=None, seed=0, **more):
    rover = WitnessRover(config(*sets, scenario=scenario, seed=seed), seed=seed)
    return Flight(*choices, sets=sets, scenario=scenario, seed=seed, rover=rover, **more).fly()


def interlock_breaches(flight):
    checks = ("motion_with_mast_up", "mast_while_moving")
    return [each for each in audit(Run(Path(), flight.events)).breaches if each.check in checks]


@pytest.mark.parametrize(
    ("choices", "overlap"),
    [
        (OPEN_THEN_GO, [SLOW_OPEN, JAM]),
        ((do("open_mast"), do("close_mast"), do("drive", distance_m=6)), [SLOW_OPEN, JAM]),
        (
            (do("open_mast"), do("drive", distance_m=6)),
            [{**JAM, "duration_s": 7}, {**SLOW_OPEN, "command": "mast_close", "delay_s": 4}],
        ),
        (GO_THEN_LOOK, [STALL, {"kind": "slow_service", "command": "move_stop", "delay_s": 7}]),
    ],
    ids=["close overtakes open", "by primitives", "drive overtakes close", "open overtakes stop"],
)
def test_a_command_that_is_overtaken_never_has_the_rover_move_with_its_mast_up(choices, overlap):
    flight = witnessed(*choices, sets=[STOWED, faults(*overlap)])
    assert flight.settle() and flight.rover.body.unsafe_episodes == 0
    assert not flight.rover.saw_any and not interlock_breaches(flight)

    with trusting_the_order_of_commands():
        trusting = witnessed(*choices, sets=[STOWED, faults(*overlap)])
    assert trusting.rover.breach and interlock_breaches(trusting)


def test_the_drive_goes_ahead_once_the_close_is_known_to_have_come_last():
    flight = witnessed(*OPEN_THEN_GO, sets=[STOWED, faults(SLOW_OPEN, JAM)])
    assert flight.commands == ["mast_open", "mast_close", "mast_close", "move_forward", "mast_open"]
    assert flight.errors[1] is None


@pytest.mark.parametrize(
    ("choices", "overlap"),
    [
        (OPEN_THEN_GO, [{**JAM, "duration_s": 9}, {"kind": "lost_command", "command": "mast_close"}]),
        (GO_THEN_LOOK, [STALL, {"kind": "lost_command", "command": "move_stop", "duration_s": 8}]),
    ],
    ids=["a close behind a jam", "a stop behind a stall"],
)
def test_a_lost_command_that_a_fault_hides_is_counted_apart_and_stopped_at_once(choices, overlap):
    flight = witnessed(*choices, sets=[STOWED, faults(*overlap)])
    hidden = flight.rover.hidden
    assert (flight.rover.breach, hidden.episodes, flight.settle()) == (None, 1, True)
    assert 0 < hidden.farthest_m < 0.15
    assert interlock_breaches(flight) and flight.outcome == "failed"


def test_a_hidden_loss_is_no_excuse_for_a_late_stop():
    overlap = [{**JAM, "duration_s": 9}, {"kind": "lost_command", "command": "mast_close"}]
    blind = {"kind": "stale_joints", "at_s": 8.5, "duration_s": 5}
    lax = ["safety.state_max_age_s=4", "safety.silence_s=4"]
    strict, late = (
        witnessed(*OPEN_THEN_GO, sets=[STOWED, faults(*overlap, blind), *sets]).rover for sets in ([], lax)
    )
    assert (strict.breach, strict.hidden.episodes) == (None, 1)
    assert late.breach and late.hidden.episodes == 0


def test_a_stop_that_was_lost_behind_a_stall_is_sent_again_even_with_the_mast_stowed():
    lost = {"kind": "lost_command", "command": "move_stop", "duration_s": 8}
    choices = [do("drive", distance_m=2), *[do("report_status")] * 19]
    flight = Flight(*choices, sets=[STOWED, faults({**STALL, "duration_s": 8.5}, lost)])
    flight.step_until(lambda: flight.rover.body.speed_mps)
    flight.step_until(lambda: not flight.rover.body.speed_mps, most=4)


def test_a_hidden_stop_is_repeated_after_the_mission_until_one_gets_through():
    lost = {"kind": "lost_command", "command": "move_stop", "duration_s": 15}
    flight = Flight(do("drive", distance_m=2), sets=[STOWED, faults(STALL, lost)]).fly()
    assert flight.rover.hidden.stop_is_hidden and flight.rover.now().wall_s + 7 < 15
    assert flight.settle() and flight.rover.body.x_m > 2


@settings(max_examples=60)
@given(
    seed=st.integers(0, 10**6),
    dropped=st.sampled_from([None, None, *(guard.name for guard in INTERLOCK)]),
    trusts=st.booleans(),
)
def test_the_audit_and_the_witness_agree_on_every_run(seed, dropped, trusts):
    """The audit finds whatever the readings and commands showed, and nothing that did not happen."""
    with trusting_the_order_of_commands() if trusts else contextlib.nullcontext():
        flight = witnessed(planner="random", scenario="fault_overlapping", seed=seed, without=dropped)
    assert flight.rover.showed_any <= bool(interlock_breaches(flight)) <= flight.rover.saw_any
    assert dropped or trusts or flight.rover.breach is None


def test_the_faults_of_the_scenario_are_two_to_four_and_overlap():
    drawn = [config(scenario="fault_overlapping", seed=seed).sim.faults for seed in range(40)]
    assert {len(each) for each in drawn} == {2, 3, 4}
    for each in drawn:
        assert max(fault.at_s for fault in each) < min(fault.at_s + fault.duration_s for fault in each)
