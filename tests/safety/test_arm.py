from pathlib import Path

import pytest

from curiosity_bt.tracing.audit import audit
from curiosity_bt.tracing.reader import Run
from support.missions import ROOT, Flight, do, faults, plan

DRIVE = do("drive", distance_m=3)
FINISH_FIRST = "Need to finish moving the arm"


def flown(*choices, sets=(), **more):
    flight = Flight(*choices, sets=["sim.start_mast=stowed", *sets], **more).fly()
    assert flight.rover.guard_witness.breaches == [] and audit(Run(Path(), flight.events)).ok
    return flight


def test_the_arm_is_confirmed_by_its_joints_and_without_a_guard_it_may_be_open_on_a_drive():
    flight = flown(plan(do("open_arm"), do("open_arm"), DRIVE, do("close_arm")), require=["arm state=stowed"])
    assert [event.message for event in flight.of("RESULT")] == [
        "arm open",
        "arm was already open",
        "moved 3.0 m",
        "arm stowed",
    ]
    assert flight.outcome == "success" and flight.rover.parts["arm"].angles_rad[0] == pytest.approx(-1.57)


def test_it_does_not_move_while_the_rover_does():
    assert flown(do("open_arm"), sets=["sim.start_rolling=true"]).errors[0] == "Need to stop rover"


@pytest.mark.parametrize(
    "fault",
    [
        {"kind": "arm_jam", "duration_s": 11},
        {"kind": "arm_jam", "at_s": 2, "duration_s": 9},
        {"kind": "slow_service", "command": "open_arm", "delay_s": 11},
    ],
    ids=str,
)
def test_no_drive_begins_while_a_jammed_or_late_arm_may_still_move(fault):
    flight = flown(do("open_arm"), DRIVE, do("open_arm"), DRIVE, sets=[faults(fault), "sim.start_arm=stowed"])
    assert flight.errors[:2] == ["Arm did not open in time: it may be jammed", FINISH_FIRST]


def test_a_survey_is_offered_the_arm_only_if_a_guard_needs_it():
    assert "close_arm" not in Flight().events[0].data["offered"]
    flight = Flight(folder=ROOT / "examples/arm").fly()
    assert flight.outcome == "success" and flight.commands.index("close_arm") < flight.commands.index(
        "move_forward"
    )


def test_an_arm_that_someone_else_moves_stops_a_drive():
    flight = Flight(do("drive", distance_m=8), sets=["sim.start_mast=stowed"])
    flight.step_until(lambda: flight.rover.body.x_m > 1).rover.parts["arm"].go_to("open")
    assert flight.fly().errors[0] == "Safety breach: the arm moved while the rover did"
    assert flight.outcome == "failed" and flight.rover.body.x_m < 1.25


def test_the_mast_keeps_the_pose_that_a_jammed_arm_needs():
    sets = ["guards={b: {part: mast, is: stowed, for: [arm]}}", faults({"kind": "arm_jam", "duration_s": 16})]
    assert flown(do("open_arm"), do("open_mast"), sets=sets).errors[1].startswith("Guard b")
