"""Checks and their second judge, against an evaluator of finite-trace temporal logic on random tours."""

import random

import pytest

from curiosity_bt.behaviors.checks import Checklist, Moment, parse_checks
from curiosity_bt.plans.conditions import Vocabulary
from curiosity_bt.rover.vocabulary import RoverState
from curiosity_bt.tracing.audit import track as audit
from curiosity_bt.tracing.audit.check_judge import failing
from curiosity_bt.world.places import Place, Places

# Each is reached from the hub, and no way there leads through another.
POINTS = {"hub": (0, 0), "a": (0.9, 0), "b": (0, 0.9), "c": (-0.9, 0)}
PLACES = Places({name: Place(*point) for name, point in POINTS.items()})
SETTING = audit.Setting({name: (point, 0) for name, point in POINTS.items()})


def holds(formula, tour):
    """A formula is a place's name, or an operator with its operands."""
    if isinstance(formula, str):
        return tour[0] == formula
    operator, first, *more = formula
    rests = [tour[at:] for at in range(len(tour))]
    match operator:
        case "not":
            return not holds(first, tour)
        case "and" | "or":
            return (all if operator == "and" else any)(holds(each, tour) for each in (first, *more))
        case "F" | "G":
            return (any if operator == "F" else all)(holds(first, rest) for rest in rests)
        case "U":
            return holds(more[0], tour) or (len(tour) > 1 and holds(first, tour) and holds(formula, tour[1:]))
    raise ValueError(operator)


def weak_until(first, second):
    return ("or", ("U", first, second), ("G", first))


def at_least(count):
    return (
        ("F", "a")
        if count == 1
        else ("F", ("and", "a", ("U", "a", ("and", ("not", "a"), at_least(count - 1)))))
    )


IN_SEQUENCE = ("F", ("and", "a", ("F", ("and", "b", ("F", "c")))))
VISITED = "visited place=a; visited place=b; visited place=c"
IN_ORDER = f'{VISITED}; never at("b") before at("a"); never at("c") before at("b")'
PATTERNS = {
    'sometime at("a"); sometime at("b"); sometime at("c")': ("and", ("F", "a"), ("F", "b"), ("F", "c")),
    VISITED: IN_SEQUENCE,
    IN_ORDER: (
        "and",
        IN_SEQUENCE,
        ("U", ("not", "b"), "a"),
        ("U", ("not", "c"), "b"),
    ),
    f"{IN_ORDER}; visits place=a max=1; visits place=b max=1": (
        "and",
        ("U", ("not", "b"), "a"),
        ("U", ("not", "c"), "b"),
        ("F", "c"),
        ("not", at_least(2)),
        ("G", ("or", ("not", "b"), ("U", "b", ("G", ("not", "b"))), ("G", "b"))),
    ),
    'never at("a") or at("b")': ("G", ("not", ("or", "a", "b"))),
    'never at("a") before at("b")': weak_until(("not", "a"), "b"),
    'never at("a") after at("b")': ("G", ("or", ("not", "b"), ("G", ("not", "a")))),
    "visits place=a min=2": at_least(2),
    "visits place=a max=1": ("not", at_least(2)),
    "visits place=a min=2 max=2": ("and", at_least(2), ("not", at_least(3))),
    'sometime at("b") after at("a")': ("G", ("or", ("not", "a"), ("F", "b"))),
    'ends at("a") or at("c")': ("F", ("G", ("or", "a", "c"))),
}


@pytest.mark.parametrize("line", PATTERNS)
def test_a_pattern_means_what_its_formula_does(line):
    checks, answers = parse_checks([line], vocabulary=Vocabulary({}, {}, PLACES)), set()
    for seed in range(50):
        rng = random.Random(seed)
        tour = [stop for _ in range(rng.randint(1, 6)) for stop in ("hub", rng.choice("abc"))]
        tour = ["hub", "a", "hub", "b", "hub", "c", *tour[:2]] if seed < 3 else tour
        checklist, track = Checklist(checks, "operator"), []
        for time_s, stop in enumerate(tour):
            checklist.note(Moment(state := RoverState(*POINTS[stop], stale=False), PLACES, elapsed_s=time_s))
            track.append(audit.Moment(*POINTS[stop], 0, "none", 0, time_s=time_s))
        answers.add(expected := holds(PATTERNS[line], tour))
        assert all(each.ok for each in checklist.verdicts(state)) == expected, tour
        assert (not failing(list(map(str, checks)), track, SETTING)) == expected, tour
        assert not (checklist.broken and expected), tour
    assert answers == {True, False}
