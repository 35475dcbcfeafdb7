import pytest

from curiosity_bt.common.errors import InputError
from curiosity_bt.rover.vocabulary import Command, Instant, Joints, Pose, SignalReading
from curiosity_bt.safety.guards import guards_for
from curiosity_bt.safety.monitor import Monitor
from curiosity_bt.tracing.text import parts_text
from support.guards import BATTERY, DRIVE, flown, guards
from support.missions import Flight, config, do, faults

SCALED = "robot.signals.battery.scale=0.01"


def judged(value, *sets, age_s=0, rule=BATTERY):
    """The refusal of a drive, and the state, for one raw reading."""
    settings, now = config(guards(low=rule), *sets), Instant(100, 100)
    readings = {} if value is None else {"battery": SignalReading(value, Instant(100 - age_s, 100 - age_s))}
    state = Monitor(settings).update(Pose(0, 0, 0, now), Joints(1.57, 0, 0, now), now, readings)
    reason = guards_for(settings).refusal(Command.MOVE_FORWARD, state)
    if reason:  # On ROS, the adapter's refusal comes back as mere text.
        assert guards_for(settings).reason_for(str(reason), otherwise="refused").guard == "low"
    return reason, state


@pytest.mark.parametrize("value", [6, 90, 1.5, -1])
def test_an_impossible_value_refuses_and_names_the_setting_that_scales_it(value):
    reason, state = judged(value)
    assert f"impossible: {value} is not" in reason and "robot.signals.battery.scale to 0.01" in reason
    assert state.signals == {"battery": None}
    assert state.record()["signal_faults"] == {"battery": "impossible"}


def test_the_scale_applies_before_the_bounds():
    assert judged(6, SCALED)[0].endswith("at least 0.2 (the battery is 0.06)")
    assert judged(90, SCALED)[0] is judged(100, SCALED)[0] is None
    with pytest.raises(InputError, match="scale"):
        config("robot.signals.battery.scale=0")


def test_a_guard_in_per_cent_or_volts_has_no_limit_of_1():
    assert judged(90, rule={**BATTERY, "at_least": 20})[0] is None
    assert "is 6)" in judged(6, rule={**BATTERY, "at_least": 20})[0]
    assert judged(12.1, "robot.signals.battery.field=voltage")[0] is None


@pytest.mark.parametrize("rule", [BATTERY, {**BATTERY, "reason": "Battery low"}])
@pytest.mark.parametrize(
    ("value", "age_s", "word"), [(0.9, 26, "stale"), (None, 0, "missing"), (float("nan"), 0, "unknown")]
)
def test_a_reading_that_cannot_be_used_is_not_called_low(rule, value, age_s, word):
    reason = judged(value, age_s=age_s, rule=rule)[0]
    assert reason.startswith(f"Guard low: the battery reading is {word}: ") and "at least" not in reason


def test_a_battery_that_reports_every_10_s_may_even_miss_a_report():
    assert judged(0.9, age_s=20.5)[0] is None


@pytest.mark.parametrize(
    ("bound", "value", "shown"),
    [
        ({"at_least": 0.3}, 0.299999, 0.299),
        ({"at_least": 0.3}, 0.2996, 0.299),
        ({"at_most": 0.8}, 0.8001, 0.801),
    ],
)
def test_a_refused_value_never_looks_allowed(bound, value, shown):
    reason, state = judged(value, rule={"signal": "battery", "reason": "No", **bound})
    assert reason == f"No (the battery is {shown})" and f"battery {shown}" in parts_text(state.record())
    assert state.signals["battery"] == value


@pytest.mark.parametrize("sets", [[], [SCALED]])
def test_a_falling_signal_stops_a_drive_and_refuses_only_what_it_is_for(sets):
    sets = [guards(low=BATTERY), "robot.signals.battery.start=0.22", *sets]
    flight = flown(DRIVE, DRIVE, do("open_mast"), sets=sets)
    refusal = "Guard low: To drive, the battery must be at least 0.2 (the battery is 0.19"
    assert [error and error[: len(refusal)] for error in flight.errors[:3]] == [refusal, refusal, None]
    assert flight.rover.body.x_m == pytest.approx(2, abs=0.15)


def test_a_signal_that_goes_stale_stops_a_drive():
    silent = faults({"kind": "stale_signal", "at_s": 1})
    flight = flown(DRIVE, sets=[guards(low=BATTERY), "robot.signals.battery.max_age_s=3", silent])
    assert "reading is stale" in flight.errors[0] and flight.rover.body.x_m < 2.2


def test_a_signal_that_no_guard_names_is_tracked_but_not_recorded():
    flight = Flight(do("close_mast"), do("drive", distance_m=2)).fly()
    assert flight.runner.pilot.state.signals["battery"] == pytest.approx(0.98, abs=0.002)
    assert not any("battery" in str(event.record()) for event in flight.events[1:])
    empty = flown(do("drive", distance_m=2), sets=["robot.signals.battery.start=0.01"])
    assert empty.runner.pilot.state.signals == {"battery": 0}
