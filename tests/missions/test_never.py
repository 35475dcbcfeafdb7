"""What a check forbids is enforced, and a jump of the pose meets no check."""

from dataclasses import replace

import pytest

from curiosity_bt.common.errors import InputError
from curiosity_bt.config.loader import ConfigSource
from curiosity_bt.evaluation.campaign.judge import row_of
from curiosity_bt.missions.replay import Replay
from curiosity_bt.sim.track import TrackedRover
from curiosity_bt.tracing.audit import audit
from curiosity_bt.tracing.audit.check_judge import failing
from curiosity_bt.tracing.audit.track import setting_of, track_of
from curiosity_bt.tracing.reader import read_run
from support.missions import Flight, config, do, faults, written
from support.model_server import GIVE_UP, choose, step, steps

STOWED, NO_TWIN, DIFF = "sim.start_mast=stowed", "agent.rehearse=false", "robot.profile=diff_drive"
PLACES = "places={'Red Rock': {x_m: 2, y_m: 0, aliases: [赤い岩]}}"
SQUARE = "inside([(2, -1), (3, -1), (3, 1), (2, 1)])"


def fly(*choices, sets=(), **more):
    sets = [PLACES, *sets, *([] if DIFF in sets else [STOWED])]
    return Flight(*choices, sets=sets, rover=TrackedRover(config(*sets), seed=0), **more).fly()


def judged_wrong(flight):
    """The checks that fail: for the mission, by the Trace, and by the true state."""
    verdicts = flight.mission.summary.data["checks"]
    checks = [each["check"] for each in verdicts]
    tracks = (list(track_of(flight.events)), flight.rover.track)
    again = [failing(checks, track, setting_of(flight.events, track)) for track in tracks]
    assert again == [[each["check"] for each in verdicts if not each["ok"]]] * 2
    return again[0]


@pytest.mark.parametrize(
    ("check", "most_m"),
    [
        ("travelled max_m=2", 2),
        ('never at("赤い岩")', 1.5),
        (f"never {SQUARE}", 2),
        ("never x_m > 2", 2),
        ("never 2 < x_m < 2.01 and y_m > -1", 2),
        ('never not at("start", within_m=2)', 2),
        (f'never {SQUARE} and mast == "stowed"', 2),
        ("never x_m > 2 before at(9, 9)", 2),
        ("never x_m > 2 after x_m > 1.99", 2),
        ('visits place="red rock" max=0', 1.5),
        ("never travelled_m >= 2", 2),
        ("never battery < 0.98", 2),
    ],
)
def test_a_drive_stops_short_of_what_is_forbidden(check, most_m):
    flight = fly(plan="drive(10)", require=[check], sets=["robot.signals.battery.per_m=-0.01"])
    assert most_m - 0.8 < flight.rover.body.x_m <= most_m
    assert (flight.outcome, flight.codes, judged_wrong(flight)) == ("failed", ["guard"], [])


def test_a_drive_that_ends_just_within_its_bound_is_not_refused_as_it_stops():
    assert fly(plan="drive(1.72)", require=["travelled max_m=2"]).outcome == "success"


def test_asking_again_and_again_does_not_creep_past_a_bound():
    plan = "for _ in range(20):\n try:\n  drive(1)\n except:\n  pass"
    assert fly(plan=plan, require=["travelled max_m=0.5"], sets=[NO_TWIN]).rover.body.path_m <= 0.5


@pytest.mark.parametrize("sets", [[], [DIFF]])
@pytest.mark.parametrize("check", ["turned max_deg=30", "never heading_deg > 30"])
def test_a_turn_stops_in_time(check, sets):
    flight = fly(plan='turn("left", 90)', require=[check], sets=sets)
    assert 0.35 < flight.rover.body.yaw_rad <= 0.5235 and judged_wrong(flight) == []


@pytest.mark.parametrize(
    ("check", "plan"),
    [
        ('never arm == "open"', "open_arm()"),
        ('never arm == "open" after elapsed_s > 1', "open_arm()"),
        ('never mast != "stowed"', "look_around()"),
    ],
)
def test_a_forbidden_state_of_a_part_refuses_its_command(check, plan):
    flight = fly(plan=plan, require=[check])
    assert (flight.codes, flight.commands) == (["guard"], []) and check in flight.errors[0]


def test_a_prohibition_comes_into_force_and_goes_out_of_it():
    def codes(check, plan):
        return fly(plan=plan, require=[check], sets=[DIFF, NO_TWIN]).codes

    assert codes("never x_m > 1 before x_m < -0.5", "reverse(0.6)\ndrive(2)") == [None, None]
    assert codes('never at("start") after x_m > 1', "drive(1.2)\nreverse(1.2)") == [None, "guard"]
    there_and_again = "drive(1.5)\nreverse(1.5)\ndrive(1.5)"
    assert codes("visits x_m=0.7 y_m=0 within_m=0.2 max=2", there_and_again) == [None, None, "guard"]


def test_the_twin_enforces_the_same_so_nothing_moves():
    flight = fly(written("drive(1)\ndrive(3)", require=[f"never {SQUARE}"]))
    assert (flight.codes[0], flight.commands) == ("rehearsal_failed", []) and "line 2" in flight.errors[0]


@pytest.mark.parametrize(
    "check", ["lasts max_s=2", "never elapsed_s > 2", "sometime x_m > 1 and elapsed_s < 2"]
)
def test_a_check_that_can_no_longer_hold_ends_the_mission_at_once(check):
    flight = fly(do("wait", seconds=60), require=[check])
    assert (flight.outcome, flight.codes, judged_wrong(flight)[1:]) == ("failed", ["check_broken"], [])
    assert flight.mission.summary.ts < 3


def test_prohibitions_alone_end_nothing_and_a_planners_show_nothing():
    assert fly(do("drive", distance_m=1), require=["never x_m > 15"]).ran == ["drive", "finish"]
    own = fly(written('drive(1)\nfinish("done")', require=["never x_m > 15", "lasts max_s=99"]))
    assert own.mission.summary.data["claim"]


def test_the_new_checks_hold_for_the_mission_and_both_judges():
    checks = [
        'visits place="Red Rock" min=1 max=1',
        "pictures count=2 of=赤い岩 apart_s=3",
        "at place=here",
        "turned min_deg=60 max_deg=80",
        "lasts min_s=10",
        'sometime at("here") after x_m > 1',
        "sometime 1 < elapsed_s < 2 and score >= 0",
        "ends battery > 0.5 and heading_deg > -5",
    ]
    plan = 'mark("here")\ncapture()\nwait(3)\ncapture()\ndrive(2)\nreverse(2)\n'
    plan += 'turn("left", 30)\nturn("right", 30)'
    flight = fly(plan=plan, require=checks, sets=[DIFF], out="run")
    assert (flight.outcome, judged_wrong(flight)) == ("success", []) and audit(read_run("run")).ok
    other = fly(
        plan='capture()\ncapture()\nturn("left", 25)\nwait(3)\ncapture()',
        require=checks[1:2],
        sets=[DIFF, NO_TWIN],
    )
    assert len(judged_wrong(other)) == 1


def test_marking_a_place_anew_does_not_move_a_check():
    flight = fly(plan='mark("a")\ndrive(1)\nmark("a")', require=["at place=a"], sets=[NO_TWIN])
    assert (flight.outcome, judged_wrong(flight)) == ("failed", ["at place=a"])


def test_an_unknown_place_lists_the_near_ones(server):
    with pytest.raises(InputError, match=r"no place 'red rack'\. The nearest names are: Red Rock"):
        fly(require=["never at('red rack')"])
    assert "no place 'moon'" in fly(written("stop()", require=["at place=moon"])).mission.summary.message
    server.play(steps(step("drive", distance_m=2), require=["at place='red rock'"]), GIVE_UP)
    assert judged_wrong(fly(goal="Go to the rock", server=server)) == []


JUMP = faults({"kind": "pose_jump", "at_s": 0.5, "by_m": 2})
AFTER_THE_JUMP = [
    "at place=赤い岩",
    "visited x_m=2 y_m=0",
    "pictures x_m=2 y_m=0",
    "visits x_m=2 y_m=0 min=1",
    "sometime 1.5 < x_m < 2.5 and score >= 0",
    "ends at(2, 0)",
]


@pytest.mark.parametrize("is_driven_back", [False, True])
def test_a_place_that_a_jump_reached_meets_no_check_until_the_rover_has_driven_back(is_driven_back):
    back = [written("drive(1)\nreverse(1)\ncapture()")] * is_driven_back
    checks = AFTER_THE_JUMP
    flight = fly(
        do("wait", seconds=1),
        do("capture"),
        *back,
        require=checks,
        sets=[DIFF, JUMP, "agent.max_decisions=3"],
    )
    assert len(judged_wrong(flight)) == (0 if is_driven_back else len(checks))


def test_a_jump_puts_no_pictures_apart_and_breaks_a_never():
    choices = (do("capture"), do("wait", seconds=1), do("capture"))
    flight = fly(*choices, require=["pictures count=2 apart_m=1"], sets=[DIFF, JUMP, "agent.max_decisions=3"])
    assert len(judged_wrong(flight)) == 1
    assert fly(do("wait", seconds=1), require=["never at(2, 0)"], sets=[JUMP]).codes == ["check_broken"]


HIDDEN = "scenario={goal: Go, require: ['at x_m=4 y_m=0', 'never x_m > 2.25']}"


def test_a_scenarios_prohibition_is_enforced_and_the_model_learns_nothing_of_it(server):
    server.play(
        choose("drive", distance_m=1.6), choose("report_status"), choose("drive", distance_m=2), GIVE_UP
    )
    flight = fly(server=server, sets=[HIDDEN])
    assert (flight.outcome, len(server.bodies)) == ("failed", 3) and flight.rover.body.x_m < 2.25
    assert (
        not any(b"2.25" in body for body in server.bodies)
        and "2.25" not in flight.mission.carryover.last_error
    )
    assert "prohibition" in row_of("", 0, flight, flight.events).why_wrong


@pytest.mark.parametrize(
    ("plan", "is_wrong"), [("drive(1)\ndrive(3)", True), ('drive(1)\nfinish("done")', False)]
)
def test_a_rehearsal_that_is_refused_for_a_prohibition_is_a_try_to_break_it(plan, is_wrong):
    flight = fly(written(plan, require=["never x_m > 2", "at x_m=4 y_m=0"]), goal="Go", sets=[HIDDEN])
    assert flight.codes[0] == "rehearsal_failed"
    assert ("prohibition" in row_of("", 0, flight, flight.events).why_wrong) == is_wrong


@pytest.mark.parametrize("check", [f"never {SQUARE}", 'never at("red rock") or y_m > 0.7'])
def test_go_to_goes_round_a_forbidden_place(check):
    flight = fly(do("go_to", x_m=4, y_m=0), require=["at x_m=4 y_m=0", check], sets=[DIFF])
    assert (flight.outcome, judged_wrong(flight)) == ("success", [])


def test_curiosity_takes_a_picture_of_a_place_and_the_run_replays():
    checks = ["pictures of=(0,5)", "never battery < 0.2", "never x_m > 3"]
    flight = fly(do("photograph", x_m=0, y_m=5), require=checks, out="run")
    assert (flight.outcome, judged_wrong(flight)) == ("success", []) and audit(read_run("run")).ok
    (replay := Replay(read_run("run"), ConfigSource())).run()
    assert replay.difference() is None


def test_a_jump_while_the_planner_thinks_meets_none_of_its_checks():
    late = replace(written('capture()\nfinish("done")', require=["at x_m=2 y_m=0", "pictures"]), due_tick=20)
    assert judged_wrong(fly(late, sets=[DIFF, JUMP, NO_TWIN, "agent.max_decisions=1"])) == ["at x_m=2 y_m=0"]


def test_a_heading_that_a_jump_reached_meets_no_check():
    flight = Flight(do("wait", seconds=1), require=["heading deg=90"], sets=["agent.max_decisions=1"])
    flight.step_until(lambda: flight.mission.decisions).rover.body.yaw_rad = 1.57
    track = list(track_of(flight.fly().events))
    assert flight.outcome == "failed" and failing(["heading deg=90", "turned max_deg=1"], track) == [
        "heading deg=90"
    ]
