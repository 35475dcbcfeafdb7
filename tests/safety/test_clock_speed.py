"""The default settings suit a simulator at any speed from 0.03 to 5 times real time."""

import pytest

from curiosity_bt.rover.vocabulary import Instant, Joints, Pose
from curiosity_bt.safety.monitor import Monitor
from support.missions import Flight, config, do, faults

STOWED = "sim.start_mast=stowed"


def assert_a_clean_survey(flight):
    assert (flight.outcome, flight.errors) == ("success", [None] * 3)
    assert flight.commands == ["mast_rotate", "mast_close", "move_forward", "mast_open"]
    assert flight.events[-1].data["standstill"] and not flight.of("ERROR")
    assert flight.rover.body.unsafe_episodes == 0


@pytest.mark.parametrize("rate", [0.03, 0.085, 0.3, 5])
def test_the_survey_needs_no_extra_command_at_any_speed(rate):
    flight = Flight(sets=[f"sim.clock_rate={rate}", "sim.coast_s=0.2"]).fly()
    assert_a_clean_survey(flight)
    assert flight.rover.now().rover_s / flight.rover.now().wall_s == pytest.approx(rate)


@pytest.mark.parametrize(("usual", "factor", "at_s"), [(5, 0.03, 3), (1, 0.03, 12), (0.08, 5, 150)])
def test_the_speed_may_change_during_a_drive(usual, factor, at_s):
    change = faults({"kind": "clock_rate", "factor": factor, "at_s": at_s, "duration_s": 40})
    flight = Flight(sets=[f"sim.clock_rate={usual}", change])
    flight.step_until(lambda: flight.rover.faults)
    assert flight.rover.body.speed_mps > 0
    assert_a_clean_survey(flight.fly())


def test_a_clock_that_stops_is_noticed_in_a_second_of_wall_time_however_slow_it_was():
    pause = faults({"kind": "paused_clock", "at_s": 60, "duration_s": 30})
    flight = Flight(do("drive", distance_m=2), sets=[STOWED, "sim.clock_rate=0.03", pause])
    flight.step_until(lambda: len(flight.of("ACT")) == 2)
    assert 60 < flight.rover.now().wall_s < 61.3
    assert flight.fly().outcome == "done"


def test_a_stop_that_never_works_is_given_its_deadline_in_rover_time():
    lost = faults({"kind": "lost_command", "command": "move_stop"})
    flight = Flight(do("drive", distance_m=0.1), sets=[STOWED, "sim.clock_rate=0.1", lost]).fly()
    assert "STANDSTILL NOT CONFIRMED" in flight.events[-1].message
    assert flight.events[-1].ts == pytest.approx(10.5, abs=0.3)


def test_on_a_fast_clock_a_timeout_also_waits_for_the_wall():
    slow = faults({"kind": "slow_service", "delay_s": 2})
    flight = Flight(do("relocate", distance_m=1), sets=["sim.clock_rate=5", slow]).fly()
    assert flight.errors[0] is None


def watch(monitor, ticks, rover_s_at, *, joints_go_on=False):
    """The states of a rover whose readings come whenever its clock advances."""
    states, came = [], None
    for tick in ticks:
        now = Instant(rover_s_at(tick / 10), tick / 10)
        came = now if came is None or now.rover_s != came.rover_s else came
        joints = Joints(1.57, 0, 0, now if joints_go_on else came)
        states.append(monitor.update(Pose(0, 0, 0, came), joints, now))
    return states


def test_a_slow_clock_that_advances_in_rare_steps_is_learnt_and_its_end_still_noticed():
    states = watch(Monitor(config()), range(400), lambda wall_s: min(wall_s, 30) // 3.3 * 0.1)
    assert not any(state.silent for state in states[67:340])
    assert states[-1].silent and states[-1].paused


def test_one_pause_does_not_make_the_next_take_longer_to_notice():
    states = watch(Monitor(config()), range(80), lambda s: min(s, 1) + min(max(s - 5, 0), 1))
    assert [states[tick].silent for tick in (19, 22, 55, 69, 72)] == [False, True, False, False, True]


def test_two_pauses_are_not_taken_for_the_pace_of_the_clock():
    pauses = [{"kind": "paused_clock", "at_s": at_s, "duration_s": 4} for at_s in (2, 7, 13)]
    flight = Flight(do("drive", distance_m=10), sets=[STOWED, faults(*pauses)])
    flight.step_until(lambda: flight.rover.now().wall_s > 15.2)
    assert flight.runner.pilot.state.silent and not flight.runner.pilot.driving


def test_a_clock_that_leaps_ahead_with_a_restart_does_not_explain_a_jump():
    monitor, before, after = Monitor(config()), Instant(1, 1), Instant(60, 9)
    monitor.update(Pose(8, 0, 0, before, 1), Joints(1.57, 0, 0.49, before), before)
    assert monitor.update(Pose(0, 0, 0, after, 60), Joints(0, 0, 0, after), after).jumps == 1


def test_a_dead_bridge_is_silence_but_no_pause():
    states = watch(Monitor(config()), range(70), lambda s: min(s, 5) * 0.08, joints_go_on=True)
    assert [(states[tick].silent, states[tick].paused) for tick in (59, 62)] == [
        (False, False),
        (True, False),
    ]
