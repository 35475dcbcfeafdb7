"""The second robot, on the embedded rover."""

import json
import math
import re
from pathlib import Path

import pytest

from curiosity_bt.common.errors import InputError
from curiosity_bt.evaluation.verify.runner import Verification
from support.command import cli
from support.missions import ROOT, Flight, config, do
from support.model_server import GIVE_UP, choose

DIFF = "robot.profile=diff_drive"
TURTLEBOT = ROOT / "examples/turtlebot3"


def test_the_turtlebot_example_surveys_audits_and_replays_and_no_screen_speaks_of_a_mast():
    said = [cli("run", "--config", TURTLEBOT, "--out", "run").stdout]
    said += [
        cli(*words).stdout for words in (("audit", "run"), ("replay", "run"), ("show", "run", "--tick", 9))
    ]
    assert "success" in said[0] and "matches" in said[2] and not re.search("(?i)mast", "".join(said))


@pytest.mark.parametrize("goal", [None, "Go somewhere", "現在のローバーの状態を教えて"])
def test_nothing_tells_its_model_of_a_mast_or_an_arm(server, goal):
    server.play(choose("look_around"), choose("report_status"), GIVE_UP)
    flight = Flight(goal=goal, server=server, sets=[DIFF, "agent.catalogue=full"]).fly()
    told = json.dumps(server.requests, ensure_ascii=False) + flight.mission.summary.message
    assert not re.search(r"(?i)mast|マスト|curiosity|\barm\b|no reverse", told)


@pytest.mark.parametrize("catalogue", ["standard", "primitive"])
@pytest.mark.parametrize("scenario", ["sweep_only", "narrow_band", "behind"])
def test_the_baseline_solves_surveys(scenario, catalogue):
    assert Flight(scenario=scenario, sets=[DIFF, f"agent.catalogue={catalogue}"]).fly().outcome == "success"


def test_it_turns_in_place_and_reverses():
    body = (
        Flight(do("turn", direction="left", angle_deg=90), do("reverse", distance_m=1), sets=[DIFF])
        .fly()
        .rover.body
    )
    assert (body.x_m, body.y_m, body.yaw_rad) == pytest.approx((0, -1, math.pi / 2), abs=0.08)


@pytest.mark.parametrize("point", [(8, 4), (-3, 0), (0, -1), (0.6, 0.3)], ids=str)
def test_go_to_takes_nearly_the_straight_line_and_a_heading_can_be_met_there(point):
    flight = Flight(require=[f"at x_m={point[0]} y_m={point[1]}", "heading deg=90"], sets=[DIFF]).fly()
    assert flight.outcome == "success" and flight.rover.body.path_m < 1.05 * math.hypot(*point) + 0.05


def test_it_can_reverse_from_the_travel_limit():
    flight = Flight(
        do("drive", distance_m=3), do("reverse", distance_m=1), sets=[DIFF, "limits.radius_m=1"]
    ).fly()
    assert flight.errors[:2] == ["Travel limit reached", None]


def test_a_subtree_for_curiosity_runs_and_curiosity_has_no_reverse():
    own = do("turn_and_look", direction="left", angle_deg=20)
    assert Flight(own, sets=[DIFF], folder=ROOT / "examples").fly().commands == ["turn_left"]
    assert Flight(do("reverse", distance_m=1)).fly().errors[0] == "reverse is not offered"


@pytest.mark.parametrize(
    ("wanted", "cause"),
    [
        ({"require": ["mast state=stowed"]}, "no known kind for this robot"),
        ({"sets": ["guards={a: {part: mast, is: stowed}}"]}, "no part 'mast'"),
        ({"sets": ["robot.base.speed_mps=2"]}, "faster than safety.max_speed_mps"),
    ],
    ids=str,
)
def test_what_does_not_suit_it_is_named(wanted, cause):
    with pytest.raises(InputError, match=cause):
        Flight(**{**wanted, "sets": [DIFF, *wanted.get("sets", ())]})


def test_a_users_own_files_lie_over_the_profile():
    Path("topics.yaml").write_text("topics: {odometry: /robot/odom}")
    topics = config(DIFF, folder=Path()).topics
    assert (topics.odometry, topics.image_raw) == ("/robot/odom", "/camera/image_raw")


def test_a_part_of_verify_finds_nothing_and_can_fail():
    check = Verification(config(DIFF, folder=ROOT / "examples/crater"), quick=True)
    for kind in ("guarded", "sequences", "disturbed", "paired", "planned"):
        setattr(check, kind, getattr(check, kind)[::23])
    assert check.run(jobs=1) is None
    assert (
        "crater"
        in Verification(config(DIFF, folder=ROOT / "examples/crater"), quick=True, without_guard="crater")
        .run(jobs=1)
        .breach
    )
