"""Motions on a base that needs time to stop."""

import math

import pytest

from support.missions import Flight, do, faults, plan

BASE = ("robot.profile=diff_drive", "robot.base={speed_mps: 0.5, turn_rate_radps: 1.0, track_m: 0.3}")
GENTLE_MPS2 = 0.225  # That is 1.5 rad/s² in a turn.


def flown(*steps, is_told=False, sets=()):
    flight = Flight(plan(*steps), sets=[*BASE, *sets, *[f"robot.base.braking_mps2={GENTLE_MPS2}"] * is_told])
    flight.rover.body.braking_mps2 = GENTLE_MPS2
    assert not any(flight.fly().errors)
    return flight


@pytest.mark.parametrize("is_told", [False, True])
@pytest.mark.parametrize("angle_deg", [3, 10, 30, 45, 90, 170])
def test_a_turn_ends_within_5_degrees(angle_deg, is_told):
    body = flown(do("turn", direction="right", angle_deg=angle_deg), is_told=is_told).rover.body
    assert math.degrees(body.yaw_rad) == pytest.approx(-angle_deg, abs=5)


@pytest.mark.parametrize(("subtree", "x_m"), [("drive", 0.3), ("drive", 2), ("reverse", -1)])
def test_a_drive_ends_within_15_cm(subtree, x_m):
    assert flown(do(subtree, distance_m=abs(x_m))).rover.body.x_m == pytest.approx(x_m, abs=0.15)


def test_a_turn_comes_back_when_its_stop_is_late():
    late = faults({"kind": "slow_service", "command": "move_stop", "delay_s": 0.2})
    flight = flown(*[do("turn", direction="left", angle_deg=90)] * 2, sets=[late])
    turns = [each for each in flight.commands if each != "move_stop"]
    assert turns[:2] == ["turn_left", "turn_right"]
    assert abs(math.degrees(flight.rover.body.yaw_rad)) > 172


def test_go_to_arrives():
    body = flown(do("go_to", x_m=-2, y_m=3, heading_deg=0)).rover.body
    assert math.dist((body.x_m, body.y_m), (-2, 3)) < 0.5 and abs(math.degrees(body.yaw_rad)) < 10
