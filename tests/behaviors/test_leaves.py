import math

import pytest

from support.missions import Flight, do, faults

STOWED = "sim.start_mast=stowed"


def test_a_drive_with_the_mast_up_sends_nothing():
    flight = Flight(do("drive", distance_m=1), do("turn", direction="left", angle_deg=9)).fly()
    assert flight.errors[:2] == ["Need to close mast"] * 2
    assert flight.commands == []


def test_a_stowed_mast_refuses_capture_and_rotation():
    flight = Flight(do("capture"), do("rotate_mast"), sets=[STOWED]).fly()
    assert flight.errors[:2] == ["Mast is closed"] * 2
    assert flight.commands == []


def test_a_rolling_rover_refuses_the_mast_until_it_is_stopped():
    flight = Flight(
        do("open_mast"), do("stop"), do("open_mast"), sets=[STOWED, "sim.start_rolling=true"]
    ).fly()
    assert flight.errors[:3] == ["Need to stop rover", None, None]


@pytest.mark.parametrize(("direction", "angle_deg"), [("left", 180), ("right", 45)])
def test_a_turn_ends_on_the_measured_yaw_even_across_pi(direction, angle_deg):
    sets = [STOWED, "sim.start_yaw_rad=3"]
    body = Flight(do("turn", direction=direction, angle_deg=angle_deg), sets=sets).fly().rover.body
    wanted = 3 + math.radians(angle_deg) * (1 if direction == "left" else -1)
    assert math.remainder(body.yaw_rad - wanted, math.tau) == pytest.approx(0, abs=0.02)


def test_a_drive_ends_on_the_measured_distance_and_at_a_standstill():
    flight = Flight(do("drive", distance_m=3), sets=[STOWED])
    flight.step_until(lambda: flight.errors)
    assert 3 <= flight.rover.body.x_m < 3.15
    assert flight.rover.body.speed_mps == 0


def test_the_travel_limit_ends_a_drive():
    flight = Flight(do("drive", distance_m=9), sets=[STOWED, "limits.radius_m=2", "sim.start_x_m=50"]).fly()
    assert flight.errors[0] == "Travel limit reached"
    assert flight.rover.body.x_m == pytest.approx(51.85, abs=0.15)


def test_a_second_sweep_takes_its_whole_time_too():
    results = Flight(do("rotate_mast"), do("rotate_mast")).fly().of("RESULT")
    assert results[1].ts - results[0].ts > 6


def test_look_around_raises_the_mast_and_keeps_the_best_direction():
    light = "light_model={x_min: -9, x_good: -1, directionality: 1, bearing_deg: 150}"
    flight = Flight(do("look_around"), sets=[STOWED, light]).fly()
    (kept,) = [event for event in flight.of("OBSERVE") if event.score is not None]
    scores = [each["score"] for each in kept.data["sweep"]]
    assert flight.commands == ["mast_open", "mast_rotate"]
    assert min(scores) < 0.2 < 0.95 < kept.score == max(scores) == flight.of("RESULT")[0].score


@pytest.mark.parametrize(
    ("light", "why", "x_m"),
    [
        ("{peak: 1}", "passes", 4.2),
        ("{peak: 0}", "the distance is spent", 7.3),
        ("{x_good: 2, x_fade: 2, x_dark: 5, peak: 0.5}", "scores are falling", 4.2),
    ],
)
def test_seek_light_stops_for_each_of_its_reasons(light, why, x_m):
    sets = ["agent.catalogue=full", f"light_model={light}"]
    flight = Flight(do("seek_light", step_m=2, max_distance_m=7), sets=sets).fly()
    assert flight.of("RESULT")[0].message.endswith(why)
    assert flight.rover.body.x_m == pytest.approx(x_m, abs=0.25)


@pytest.mark.parametrize(
    ("kind", "choice", "reason"),
    [
        ("mast_jam_up", do("close_mast"), "did not close"),
        ("mast_jam_halfway", do("close_mast"), "did not close"),
        ("mast_jam_down", do("relocate", distance_m=1), "did not open"),
        ("mast_jam_up", do("look_around"), "did not finish its sweep"),
        ("wheel_stall", do("relocate", distance_m=1), "Wheels stalled"),
        ("camera_dropout", do("capture"), "No frame"),
        ("camera_frozen", do("capture"), "frozen"),
        ("camera_corrupt", do("look_around"), "corrupt"),
        ("lost_command", do("close_mast"), "did not close"),
    ],
)
def test_a_fault_fails_the_subtree_by_name_and_the_mission_goes_on(kind, choice, reason):
    flight = Flight(choice, do("report_status"), sets=[faults({"kind": kind})]).fly()
    failed, status = flight.of("RESULT")[:2]
    assert failed.ok is False
    assert reason in failed.error_reason
    assert status.data["status"]["last_error"] == failed.error_reason
    assert flight.settle()


def test_a_mast_that_jammed_down_is_told_to_stay_down_before_a_drive():
    sets = [STOWED, faults({"kind": "mast_jam_down", "duration_s": 8})]
    flight = Flight(do("open_mast"), do("drive", distance_m=5), sets=sets).fly()
    assert flight.commands == ["mast_open", "mast_close", "move_forward"]
    assert (flight.errors[1], flight.rover.body.unsafe_episodes) == (None, 0)
