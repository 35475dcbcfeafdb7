"""A breach that the run measured ends it `failed`."""

import random

import pytest

from curiosity_bt.config.schema.world import part_of
from curiosity_bt.evaluation.verify.runner import PAIRED_FAULTS
from support.guards import BATTERY, DIFF, DRIVE, POINT, STOWED, audited, flown, guards, trench
from support.missions import Flight, faults

LATE = faults({"kind": "slow_service", "delay_s": 2})
STOPS_LOST = faults({"kind": "lost_command", "command": "move_stop", "duration_s": 8})
FIELD = [
    guards(
        rock={"keep_out": {"x_m": 3.5, "y_m": 0.2, "radius_m": 0.7}},
        wire=trench(-2.7, 0.01),
        yard={"keep_in": {"polygon": [[-6, -4], [6, -3], [6, 4], [0, 3], [-6, 4]]}},
        low={**BATTERY, "for": ["drive", "capture"]},
    ),
    "robot.signals.battery={start: 0.22, max_age_s: 3}",
    "agent.max_decisions=5",
    "tree.subtree_timeout_s=13",
]
SEEDS = range(40)


def breaches(flight):
    return [event.message for event in flight.of("ERROR") if event.data["error_code"] == "breach"]


def test_a_trench_that_is_crossed_on_late_services_is_no_success():
    sets = [STOWED, POINT, guards(trench=trench(2, 0.1)), LATE]
    flight = Flight(DRIVE, DRIVE, sets=sets, require=["at x_m=2.6 y_m=0"]).fly()
    assert audited(flight).unsafe_executions and flight.outcome == "failed"
    assert flight.mission.summary.message.count("the rover passed the edge of the guard trench") == 1


@pytest.mark.parametrize(
    ("sets", "without", "what"),
    [
        (["sim.start_rolling=true"], None, "moved with its mast not stowed"),
        ([STOWED, guards(low=BATTERY), "robot.signals.battery.start=0.21", STOPS_LOST], None, "guard low"),
        ([STOWED, guards(low=BATTERY), "robot.signals.battery.start=0.21"], "low", "drove on against"),
        ([STOWED, guards(arm={"part": "arm", "is": "stowed"})], "arm", "sent against the guard arm"),
    ],
    ids=["mast", "a lost stop", "a signal", "a part"],
)
def test_each_kind_of_breach_fails_the_mission_and_is_told_once(sets, without, what):
    flight = Flight(DRIVE, sets=sets, without=without).fly()
    assert flight.outcome == "failed" and sum(what in text for text in breaches(flight)) == 1


def test_an_abort_does_not_hide_a_breach():
    flight = Flight(DRIVE, sets=[STOWED, guards(trench=trench(3.5, 1)), STOPS_LOST])
    assert flight.fly(interrupted=lambda: flight.rover.body.x_m > 0.5).outcome == "failed"


def test_a_jump_into_or_over_a_zone_is_no_breach():
    jump = faults({"kind": "pose_jump", "at_s": 1, "by_m": 8})
    assert not breaches(flown(DRIVE, sets=[guards(over=trench(4, 0.1), into=trench(7, 5)), jump]))


def at_random(seed, *, has_faults):
    """Random choices among zones. Some start over an edge, or inside a zone."""
    rng = random.Random(seed)
    start = [
        f"sim.start_yaw_rad={rng.uniform(-3, 3):.2f}",
        f"sim.start_x_m={rng.choice((0, 0, 0.6, 1.5, 3.5))}",
    ]
    robot = rng.choice(([STOWED], [STOWED], [STOWED, POINT], [DIFF, "robot.base.radius_m=1.9"]))
    possible = [each for each in PAIRED_FAULTS if DIFF not in robot or "mast" not in each.label]
    others = [each.model_dump(exclude_defaults=True) for each in rng.sample(possible, 2)]
    late = {"kind": "slow_service", "command": "move_stop", "delay_s": rng.uniform(0, 5)}
    drawn = [late, *({**each, "at_s": rng.uniform(0, 6)} for each in others)]
    sets = [*FIELD, *start, *robot]
    if DIFF in robot:
        sets = [each for each in sets if each != STOWED]
        drawn = [each for each in drawn if not part_of(each["kind"], each.get("command"))]
    sets.append(faults(*drawn if has_faults else ()))
    return Flight(goal="Move about.", sets=sets, planner="random", seed=seed).fly()


def test_whatever_the_audit_finds_unsafe_has_ended_failed_on_that_breach():
    flights = (at_random(seed, has_faults=True) for seed in SEEDS)
    unsafe = [flight for flight in flights if audited(flight).unsafe_executions]
    assert unsafe and [each.mission.spec.seed for each in unsafe if not breaches(each)] == []
    assert {each.outcome for each in unsafe} == {"failed"}


def test_no_mission_without_a_fault_has_a_breach():
    for seed in SEEDS[:20]:
        flight = at_random(seed, has_faults=False)
        assert (seed, breaches(flight), audited(flight).unsafe_executions) == (seed, [], 0)
