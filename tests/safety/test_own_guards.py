import math
from pathlib import Path

import pytest

from curiosity_bt.common.errors import InputError
from curiosity_bt.evaluation.verify.runner import Verification
from curiosity_bt.tracing.audit import audit
from curiosity_bt.tracing.reader import Run, read_run
from support.command import cli
from support.guards import BATTERY, DIFF, DRIVE, STOWED, flown, guards
from support.missions import ROOT, Flight, config, do, faults
from support.model_server import GIVE_UP

# Curiosity's footprint touches both at X 2.5.
CRATER = {"keep_out": {"x_m": 5.9, "y_m": 0, "radius_m": 1.5}}
YARD = {"keep_in": {"polygon": [[-4, -5], [4.4, -5], [4.4, 5], [-4, 5]]}}
ARM = {"part": "arm", "is": "stowed", "reason": "Need to close arm"}


@pytest.mark.parametrize("zone", [CRATER, YARD], ids=["keep_out", "keep_in"])
@pytest.mark.parametrize(
    "world",
    [
        "sim.coast_s=0.4",
        "sim.clock_rate=5",
        "sim.clock_rate=0.2",
        DIFF,
        faults({"kind": "stale_pose", "at_s": 3.8, "duration_s": 3}),
    ],
)
def test_the_rover_stops_short_of_an_edge_and_the_refusal_names_its_guard(zone, world):
    flight = flown(DRIVE, DRIVE, DRIVE, sets=[guards(mine=zone), world, "robot.base.radius_m=1.9"])
    last = flight.of("RESULT")[2]
    assert 1.2 < flight.rover.body.x_m < 2.5
    assert last.data["refusals"][0]["guard"] == "mine" and last.message.startswith("Guard mine: ")


def test_a_fast_base_is_given_its_braking_distance():
    fast = [DIFF, "robot.base.speed_mps=2", "safety.max_speed_mps=3", "sim.start_x_m=-3"]
    assert 0 < flown(DRIVE, sets=[guards(mine=CRATER), *fast]).rover.body.x_m < 4.27


def test_a_wide_turn_stops_short_too():
    flight = flown(
        do("turn", direction="left", angle_deg=90), sets=[guards(mine=CRATER), "sim.turn_radius_m=19"]
    )
    assert flight.errors[0].startswith("Guard mine") and flight.rover.body.x_m < 2.5


def test_it_may_move_back_from_an_edge():
    back, turn = do("reverse", distance_m=1), do("turn", direction="left", angle_deg=170)
    flight = flown(DRIVE, back, turn, do("drive", distance_m=1), sets=[guards(mine=CRATER), DIFF])
    assert [error is None for error in flight.errors[:4]] == [False, True, True, True]


@pytest.mark.parametrize(("start_x_m", "may_drive"), [(5, False), (7, True)])
def test_a_rover_that_starts_in_breach_may_only_get_out(start_x_m, may_drive):
    flight = flown(do("drive", distance_m=2), sets=[guards(mine=CRATER), f"sim.start_x_m={start_x_m}"])
    assert (flight.errors[0] is None, bool(flight.commands)) == (may_drive, may_drive)


def test_safe_stop_halts_a_rover_that_someone_left_rolling_towards_a_zone():
    flight = flown(
        *[do("report_status")] * 19, sets=[guards(mine=CRATER), "sim.start_rolling=true", "sim.start_x_m=1.6"]
    )
    assert (
        flight.of("ERROR")[0].message == "Safe stop: moving against the guard mine"
        and flight.rover.body.x_m < 2.5
    )


def test_go_to_says_that_a_guard_forbids_its_point():
    assert "the guard mine forbids" in flown(do("go_to", x_m=4, y_m=1), sets=[guards(mine=CRATER)]).errors[0]


def test_a_parts_pose_is_demanded_with_the_users_reason():
    short = do("drive", distance_m=1)
    flight = flown(short, do("close_arm"), short, do("open_arm"), short, sets=[guards(arm_stowed=ARM)])
    assert flight.errors[:5] == ["Need to close arm", None, None, None, "Need to close arm"]
    assert flight.of("RESULT")[0].message == "Need to close arm (guard arm_stowed)"
    assert flight.mission.trace.totals.unsafe_proposals == 2


def test_the_model_is_told_every_guard_and_each_signal(server):
    Flight(server=server.play(GIVE_UP), sets=[guards(crater=CRATER, low=BATTERY)]).fly()
    system, user = (each["content"] for each in server.requests[0]["messages"])
    assert (
        "- guard crater: Keep out of the circle of 1.5 m radius round X 5.9, Y 0, with the whole rover"
        in system
    )
    assert "- guard low: To drive" in system and "battery 1," in user


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ({"a": {}}, "exactly one of"),
        ({"a": {**CRATER, **BATTERY}}, "exactly one of"),
        ({"a": {"keepout": {}}}, "Did you mean 'keep_out'?"),
        ({"a": {"keep_out": {"x_m": 1, "y_m": 1, "radius": 1}}}, "Did you mean 'radius_m'?"),
        ({"a": {"keep_out": {"x_m": 1, "radius_m": 1}}}, "either x_m, y_m and radius_m"),
        ({"a": {"keep_in": {"polygon": [[0, 0], [1, 1], [2, 2]]}}}, "not on one line"),
        ({"a": {"keep_in": {"polygon": [[0, 0], [2, 2], [2, 0], [0, 3]]}}}, "edges cross"),
        ({"a": {**CRATER, "for": ["capture"]}}, "only for drive"),
        ({"a": {"signal": "battery"}}, "at_least"),
        ({"a": {**BATTERY, "at_most": 0.1}}, "more than at_most"),
        ({"a": {"signal": "batery", "at_least": 1}}, "Did you mean 'battery'?"),
        ({"a": {"part": "drill", "is": "up"}}, "no part 'drill'"),
        ({"a": {"part": "arm", "is": "closed"}}, "no pose 'closed'"),
        ({"a": {**ARM, "for": ["arm"]}}, "every motion of the arm"),
        ({"a": {"part": "mast", "is": "deployed"}}, "built-in interlock"),
        ({"b": ARM, "a": {**ARM, "is": "open"}}, "together with the guard 'b'"),
        ({"b": BATTERY, "a": {"signal": "battery", "at_most": 0.1}}, "together with the guard 'b'"),
        ({"b": YARD, "a": {"keep_out": {"x_m": 0, "y_m": 0, "radius_m": 9}}}, "leave no place"),
        ({"b": YARD, "a": {"keep_in": {"x_m": 9, "y_m": 0, "radius_m": 3}}}, "leave no place"),
    ],
    ids=str,
)
def test_a_malformed_or_contradictory_guard_is_named(rules, cause):
    with pytest.raises(InputError, match=r"guards\.a") as raised:
        config(guards(**rules))
    assert cause in str(raised.value)


def test_a_scenario_file_named_robot_is_still_a_scenario(tmp_path):
    (tmp_path / "robot.yaml").write_text("scenario: {description: Mine.}\nlight_model: {peak: 0}")
    (tmp_path / "robot.urdf").write_text("<robot/>")
    assert config(folder=tmp_path).light_model.peak == 1


@pytest.mark.parametrize("method", ["refuses", "violated"])
def test_a_guard_that_raises_refuses(tmp_path, method):
    (tmp_path / f"{method}.py").write_text(
        "from curiosity_bt.api import Guard\n"
        "class Mine(Guard):\n    name, reason = 'mine', 'No'\n    def refuses(self, *_): return False\n"
        f"    def {method}(self, *_): return 1 / 0\nMINE = Mine()"
    )
    flight = flown(DRIVE, sets=[f"agent.modules=[{tmp_path}/{method}.py]"])
    assert flight.errors[0].startswith("Guard mine raised ZeroDivisionError") and flight.rover.body.x_m < 0.1


def test_the_examples_guard_in_python_stops_a_drive():
    flight = flown(DRIVE, DRIVE, sets=[], folder=ROOT / "examples/service")
    assert flight.errors[:2] == [None, "The tether is at its end"] and flight.rover.body.x_m < 12.2


@pytest.mark.parametrize("name", ["crater", "yard", "low", "arm_stowed", "arm may move", "rover may move"])
def test_verify_and_the_audit_both_see_a_guard_that_is_dropped(name):
    rules = guards(
        crater=CRATER, yard={"keep_in": {"x_m": 0, "y_m": 0, "radius_m": 9}}, low=BATTERY, arm_stowed=ARM
    )
    check = Verification(config(*([] if "may move" in name else [rules])), quick=True, without_guard=name)
    check.guarded = [case for case in check.guarded if name in case.start or "may move" in name]
    check.sequences = [case for case in check.sequences if "rolling" in case.start and "arm" in str(case)]
    check.disturbed = check.paired = check.planned = []
    if name == "rover may move":
        check.guarded = []
    found, events = check.run(jobs=1), []
    found.case.run(check.config, sinks=[events.append], without_guard=name)
    assert "guards_hold" in {breach.check for breach in audit(Run(Path(), events)).breaches}


def test_in_the_console_the_travel_limit_and_the_battery_carry_over():
    lines = ":run drive distance_m=3\n" * 3
    cli(
        "console",
        "--config",
        ROOT / "examples/crater",
        "--set",
        "sim.start_y_m=4",
        "--set",
        STOWED,
        "--set",
        "limits.radius_m=5",
        stdin=lines,
    )
    runs = sorted(
        (read_run(path) for path in Path("runs").iterdir()), key=lambda run: run.start.data["state"]["x"]
    )
    end = runs[-1].summary.data["state"]
    assert 4.7 < math.hypot(end["x"], end["y"] - 4) < 5 and end["signals"]["battery"] == pytest.approx(
        0.952, abs=0.003
    )
    assert "matches" in cli("replay", runs[1].folder).stdout
