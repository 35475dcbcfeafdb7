"""A part that is declared in YAML alone."""

from pathlib import Path

import pytest

from curiosity_bt.common.errors import InputError
from curiosity_bt.missions.twin import config_at
from curiosity_bt.sim.rover import EmbeddedRover
from curiosity_bt.tracing.audit import audit
from curiosity_bt.tracing.reader import Run
from support.missions import ROOT, Flight, config, do, faults, plan

GRIPPER = ROOT / "examples/gripper"
OPEN, CLOSE = do("set_gripper", state="open"), do("set_gripper", state="closed")
DRIVE = do("drive", distance_m=1)
LID = "robot.parts.lid={joints: [lid], poses: {up: [1], down: [0]}, commands: {up: up, down: down}}"


def flown(*choices, folder=GRIPPER, **more):
    flight = Flight(*choices, folder=folder, **more).fly()
    assert flight.rover.guard_witness.breaches == [] and audit(Run(Path(), flight.events)).ok
    return flight


def test_the_baseline_closes_the_example_s_gripper_to_drive_and_opens_it_at_the_end():
    flight = flown(
        goal="Put it down.", require=["at x_m=1 y_m=1", 'gripper state=open; sometime gripper == "closed"']
    )
    moves = [each for each in flight.commands if each != "move_stop"]
    assert flight.outcome == "success" and (moves[0], moves[-1]) == ("set_gripper_closed", "set_gripper_open")
    assert flight.events[0].data["state"]["parts"] == {"gripper": "open"}


def test_its_guard_refuses_a_drive_until_it_is_closed():
    flight = flown(DRIVE, plan(CLOSE, CLOSE, DRIVE))
    assert [event.message for event in flight.of("RESULT")][:3] == [
        "Need to close gripper (guard holding)",
        "gripper closed",
        "gripper was already closed",
    ]
    assert flight.rover.body.x_m == pytest.approx(1, abs=0.05)


def test_it_and_the_base_never_move_together():
    sets = ["guards.holding=null", faults({"kind": "slow_service", "count": 1, "delay_s": 11})]
    assert flown(CLOSE, DRIVE, sets=sets).errors[:2] == [
        "Gripper did not reach the pose closed in time: it may be jammed",
        "Need to finish moving the gripper",
    ]
    assert (
        flown(CLOSE, sets=["guards.holding=null", "sim.start_rolling=true"]).errors[0] == "Need to stop rover"
    )


@pytest.mark.parametrize("tolerance_rad", [0.003, 0.005, 0.008, 0.012])
def test_settling_within_a_pose_is_no_new_motion(tolerance_rad):
    steps = plan(CLOSE, DRIVE, OPEN, OPEN)
    flight = flown(steps, sets=[f"robot.parts.gripper.tolerance_rad={tolerance_rad}"])
    assert not any(flight.errors) and flight.of("RESULT")[3].message == "gripper was already open"


def test_never_keeps_it_from_a_pose():
    flight = flown(CLOSE, require=['never gripper == "closed"'])
    assert "that would break it" in flight.errors[0] and "set_gripper_closed" not in flight.commands


def test_a_guard_may_be_for_it_also_beside_the_arm():
    sets = [LID, "guards.a={part: arm, is: stowed, for: [lid]}"]
    down = do("set_lid", state="down")
    flight = flown(down, do("close_arm"), down, folder=None, sets=sets)
    assert flight.errors[:3] == ["Guard a: To move the lid, the arm must be stowed", None, None]
    assert flight.rover.true_poses() == {"arm": "stowed", "lid": "down"}


def test_the_audit_finds_a_drive_that_began_while_it_could_move():
    events = flown(plan(CLOSE, DRIVE)).events
    drive = next(event for event in events if event.kind == "ACT" and event.tool_name == "move_forward")
    drive.data["state"]["gripper_may_move"] = True
    assert "the gripper rests" in str(audit(Run(Path(), events)).breaches)


@pytest.mark.parametrize(("seen", "start"), [("closed", "closed"), ("unknown", "between")])
def test_the_twin_starts_as_it_was_measured(seen, start):
    state = {"x": 0, "y": 0, "yaw": 0, "pan": 0, "mast": "none", "parts": {"gripper": seen}}
    assert EmbeddedRover(config_at(config(folder=GRIPPER), state, {}), seed=0).true_poses() == {
        "gripper": start
    }


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        (LID.replace("parts.lid", "parts.score"), "already means something"),
        (LID.replace("parts.lid", "parts.My-Lid"), "small letters"),
        (LID.replace("[lid]", "[finger_joint]"), "another part has finger_joint"),
        ("robot.parts.gripper.commands.open=null", "a service of its own"),
        ("robot.parts.gripper.tolerance_rad=0.1", "Lower tolerance_rad"),
        ("robot.parts.gripper.start=shut", "start must be"),
        ("guards.holding.for=[driv]", "no part 'driv'"),
    ],
)
def test_a_mistake_in_it_is_named(setting, cause):
    with pytest.raises(InputError, match=cause):
        config(setting, folder=GRIPPER)
