"""`go_to` on the embedded rover, when it plays a base with a navigation action."""

import math
from pathlib import Path

import pytest

from curiosity_bt.missions.operator.steering import Steer
from curiosity_bt.tracing.audit import audit
from curiosity_bt.tracing.reader import Run
from support.missions import Flight, do, faults

NAV2 = ("robot.profile=diff_drive", "robot.base.navigate=navigate_to_pose")
POND = "guards.pond={keep_out: {x_m: 2, y_m: 0, radius_m: 1}}"
ACROSS = do("go_to", x_m=4, y_m=0, heading_deg=90)


def landed(flight):
    flight.fly()
    assert flight.rover.guard_witness.breaches == [] and audit(Run(Path(), flight.events)).ok
    assert flight.rover.body.speed_mps == 0
    return flight.rover.body


@pytest.mark.parametrize("start_x_m", [0, 0.7])
def test_it_goes_round_a_zone_even_from_right_beside_it(start_x_m):
    flight = Flight(ACROSS, sets=[*NAV2, POND, f"sim.start_x_m={start_x_m}"])
    body = landed(flight)
    assert (
        flight.errors[0] is None and "navigate" in flight.commands and "move_forward" not in flight.commands
    )
    assert math.dist((body.x_m, body.y_m), (4, 0)) < 0.5 and abs(math.degrees(body.yaw_rad) - 90) < 10


def test_a_navigator_that_heads_for_a_zone_is_stopped():
    flight = Flight(ACROSS, sets=[*NAV2, POND])
    navigate = flight.rover.navigate
    flight.rover.navigate = lambda *_: navigate(4, 0, 0)
    assert 0.2 < landed(flight).x_m < 0.87 and flight.errors[0].startswith("Guard pond")


def test_its_success_counts_only_at_the_goal():
    flight = Flight(ACROSS, sets=NAV2)
    navigate = flight.rover.navigate
    flight.rover.navigate = lambda *_: navigate(0, 0, 0)
    landed(flight)
    assert flight.errors[0] == "Navigation failed: it reports success 4.0 m from its goal"


def test_its_error_is_given_in_words():
    flight = Flight(ACROSS, sets=[*NAV2, faults({"kind": "wheel_stall", "at_s": 2})])
    landed(flight)
    assert flight.errors[0] == "Navigation failed: the robot made no progress (Nav2 error 105)"


def test_a_pause_cancels_the_goal_and_it_is_sent_again():
    flight = Flight(ACROSS, sets=NAV2)
    flight.step_until(lambda: flight.rover.body.x_m > 1).runner.steer(Steer("pause"))
    flight.step_until(lambda: flight.rover.now().rover_s > 15)
    assert flight.rover.body.x_m < 1.1
    flight.runner.steer(Steer("resume"))
    assert landed(flight).x_m > 3.5 and flight.errors[0] is None


def test_never_holds_on_its_turns():
    flight = Flight(do("go_to", x_m=0, y_m=-3), sets=NAV2, require=["never heading_deg < -45"])
    assert -45 < math.degrees(landed(flight).yaw_rad) < -20
