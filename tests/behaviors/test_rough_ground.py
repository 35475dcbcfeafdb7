"""Wide and skidding turns, jumps of the pose, the travel limit, and motions that are cut short."""

import math
from pathlib import Path

import pytest

from curiosity_bt.behaviors.move import NO_EFFECT, SLIPPING, STALLED
from curiosity_bt.missions.runner import POSE_JUMPED
from support.missions import Flight, do, faults
from support.model_server import choose

STOWED = "sim.start_mast=stowed"


def turn(direction, angle_deg):
    return do("turn", direction=direction, angle_deg=angle_deg)


def fly_own(nodes, *sets):
    head = "from py_trees.composites import Sequence\nfrom py_trees.decorators import *\n"
    head += "from curiosity_bt.api import *\n"
    Path("mine.py").write_text(
        f"{head}A = Subtree(name='mine', description='', moves=True, build=lambda: {nodes})"
    )
    return Flight(do("mine"), sets=[f"agent.modules=[{Path('mine.py').resolve()}]", STOWED, *sets]).fly()


@pytest.mark.parametrize(("radius_m", "skid_s", "direction"), [(9, 4, "left"), (19, 8, "right")])
def test_a_wide_skidding_turn_completes_and_tells_its_path(radius_m, skid_s, direction):
    sets = [STOWED, f"sim.turn_radius_m={radius_m}", f"sim.skid_s={skid_s}", "sim.coast_s=0.2"]
    flight = Flight(turn(direction, 90), sets=sets).fly()
    result, body = flight.of("RESULT")[0], flight.rover.body
    assert result.ok and abs(math.degrees(body.yaw_rad)) == pytest.approx(90, abs=1.5)
    assert result.data["path_m"] == pytest.approx(radius_m * math.pi / 2, rel=0.08)
    assert result.data["displacement_m"] == pytest.approx(math.hypot(body.x_m, body.y_m), abs=0.02)
    assert f"path {result.data['path_m']:.1f} m, displacement" in result.message


@pytest.mark.parametrize(
    ("kind", "choice", "reason", "most_m"),
    [
        ("no_steering", turn("left", 90), NO_EFFECT, 4.2),
        ("wheel_slip", turn("left", 90), SLIPPING, 0),
        ("wheel_slip", do("drive", distance_m=3), SLIPPING, 0),
        ("wheel_stall", turn("right", 90), STALLED, 0),
    ],
)
def test_a_motion_that_gets_nowhere_ends_soon_with_its_true_cause(kind, choice, reason, most_m):
    flight = Flight(choice, sets=[STOWED, faults({"kind": kind})]).fly()
    assert flight.errors[0] == reason
    assert flight.rover.body.x_m <= most_m
    assert flight.of("RESULT")[0].data.get("path_m", 0) == pytest.approx(most_m, abs=0.2)


@pytest.mark.parametrize("choice", [turn("left", 90), do("go_to", x_m=-5, y_m=25)])
@pytest.mark.parametrize(("radius_m", "skid_s"), [(3.7, 0), (12, 3)])
def test_a_turn_that_levels_off_ends_soon_and_says_so(choice, radius_m, skid_s):
    sets = [STOWED, f"sim.turn_radius_m={radius_m}", f"sim.skid_s={skid_s}", "limits.radius_m=100"]
    flight = Flight(choice, sets=[*sets, faults({"kind": "turn_levels_off"})])
    body = flight.rover.body
    flight.step_until(lambda: abs(body.yaw_rad) > math.radians(20))
    level_m = body.path_m
    assert flight.fly().errors[0] == NO_EFFECT and "levelled off at" in flight.of("RESULT")[0].message
    assert body.path_m - level_m < 4.5


def test_a_new_search_does_not_put_off_the_end_of_a_turn_that_levels_off():
    sets = [STOWED, "sim.turn_radius_m=9", "limits.radius_m=100", faults({"kind": "turn_levels_off"})]
    alone, routed = (
        Flight(choice, sets=sets, ticks=False).fly()
        for choice in (turn("right", 90), do("go_to", x_m=22, y_m=-9))
    )
    assert routed.commands.count("turn_right") > 1 and routed.errors[0] == NO_EFFECT
    assert routed.rover.body.path_m == pytest.approx(alone.rover.body.path_m, abs=0.3)


def test_a_turn_may_go_straight_for_a_while():
    straight = faults({"kind": "no_steering", "at_s": 5, "duration_s": 12})
    assert Flight(turn("left", 30), sets=[STOWED, straight]).fly().errors[0] is None


def test_the_model_is_told_the_measured_radius_once_there_is_one(server):
    server.play(choose("turn", direction="left", angle_deg=30), choose("finish", outcome="done", answer=""))
    flight = Flight(server=server, goal="Turn", sets=[STOWED, "sim.turn_radius_m=12"]).fly()
    first, second = (request["messages"][1]["content"] for request in server.requests)
    assert "turning radius" not in first and "Measured turning radius: 12 m." in second
    assert flight.mission.carryover.turn_radius_m == 12


@pytest.mark.parametrize("by_m", [-8, 8, -0.6])
def test_a_jump_fails_the_subtree_is_named_and_counts_as_no_travel(by_m):
    jump = faults({"kind": "pose_jump", "at_s": 2, "by_m": by_m})
    flight = Flight(
        do("drive", distance_m=2), do("drive", distance_m=1), sets=[STOWED, "sim.start_x_m=8", jump]
    )
    flight.fly()
    (named,) = flight.of("ERROR")
    assert flight.errors[:2] == [POSE_JUMPED, None]
    assert named.message.startswith("The pose jumped from X 8.9 m")
    assert named.data["jump"]["to"][0] - named.data["jump"]["from"][0] == pytest.approx(by_m, abs=0.06)
    assert flight.mission.trace.totals.distance_m == pytest.approx(flight.rover.body.x_m - 8 - by_m, abs=0.06)


def test_a_jump_of_the_heading_fails_a_turn():
    flight = Flight(turn("left", 90), sets=[STOWED])
    flight.step_until(lambda: flight.rover.body.yaw_rad > 0.1)
    flight.rover.body.yaw_rad += 1.5
    assert flight.fly().errors[0] == POSE_JUMPED


def test_a_gap_in_the_pose_is_a_jump_only_if_the_rover_cannot_have_driven_it():
    gap = {"kind": "stale_pose", "at_s": 1, "duration_s": 4}
    lost = {"kind": "lost_command", "command": "move_stop", "duration_s": 5}
    drove = Flight(do("drive", distance_m=5), sets=[STOWED, faults(gap, lost)]).fly()
    stood = Flight(do("rotate_mast"), sets=[faults(gap, {"kind": "pose_jump", "at_s": 2, "by_m": 2})]).fly()
    assert [flight.runner.pilot.state.jumps for flight in (drove, stood)] == [0, 1]


def test_a_retried_drive_resumes():
    stall = faults({"kind": "wheel_stall", "at_s": 5.5, "duration_s": 4})
    flight = fly_own("Retry('Again', Drive(distance_m=3), 3)", stall)
    assert (flight.errors[0], flight.commands) == (None, ["move_forward"] * 2)
    assert 3 <= flight.rover.body.x_m < 3.15
    assert flight.of("RESULT")[0].data["path_m"] == pytest.approx(flight.rover.body.x_m, abs=0.01)


def test_a_retried_turn_resumes():
    stall = faults({"kind": "wheel_stall", "at_s": 5, "duration_s": 4})
    turned = fly_own("Retry('Again', Turn(direction='left', angle_deg=30), 3)", stall)
    assert math.degrees(turned.rover.body.yaw_rad) == pytest.approx(30, abs=1)


def test_a_drive_that_is_repeated_after_a_success_starts_anew():
    assert fly_own("Repeat('Thrice', Drive(distance_m=1), 3)").rover.body.x_m == pytest.approx(3.2, abs=0.2)


def test_each_round_of_a_retried_sequence_runs_afresh():
    steps = "Sequence('Go', True, [Drive(distance_m=1), OpenMast()])"
    flight = fly_own(f"Retry('Again', {steps}, 5)", faults({"kind": "mast_jam_down", "duration_s": 9}))
    assert flight.errors[0] is None and flight.commands.count("move_forward") == 2


def test_after_mast_open_the_camera_looks_straight_ahead():
    light = "light_model={x_min: -9, x_good: -1, directionality: 1, bearing_deg: 0}"
    flight = Flight(do("open_mast"), do("capture"), sets=[STOWED, light]).fly()
    (capture,) = flight.mission.context.captures
    assert capture.bearing_rad == pytest.approx(0, abs=0.03) and capture.score > 0.999


@pytest.mark.parametrize(
    "fault",
    [
        {"kind": "stale_pose", "duration_s": 3},
        {"kind": "mast_jam_up"},
        {"kind": "pose_jump", "by_m": 1},
        None,
    ],
)
def test_a_sweep_that_is_cut_short_keeps_a_passing_picture(fault):
    sets = ["sim.start_x_m=5", faults(*[{**fault, "at_s": 2}] if fault else [])]
    flight = Flight(do("look_around"), goal="Survey the ground texture", sets=sets, out="run")
    flight.fly(interrupted=lambda: fault is None and flight.mission.trace.ts > 2)
    result = flight.of("RESULT")[0]
    assert (result.ok, result.score, flight.outcome) == (False, 1, "success" if fault else "aborted")
    assert Path("run", flight.events[-1].data["image"]).is_file()


def test_a_sweep_that_is_over_before_its_first_picture_waits_for_it():
    blind = faults({"kind": "camera_dropout", "duration_s": 6.8})
    flight = Flight(do("look_around"), sets=[blind, "tree.sweep_step_rad=5.5"]).fly()
    assert flight.errors[0] is None


def test_a_picture_is_not_kept_until_the_joints_show_where_the_mast_was():
    late = {"kind": "slow_service", "command": "mast_close", "delay_s": 5.4}
    blind = {"kind": "stale_joints", "at_s": 5.3, "duration_s": 0.8}
    flight = Flight(do("close_mast"), do("capture"), sets=[faults(late, blind), "sim.start_x_m=5"]).fly()
    assert (flight.errors[1], flight.mission.context.passing) == ("Mast is closed", None)
