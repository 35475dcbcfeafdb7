"""What a plan may say, and how each mistake is told."""

import time
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curiosity_bt.behaviors.readings import places_of
from curiosity_bt.common.errors import InputError
from curiosity_bt.missions.plugins import load_catalogue
from curiosity_bt.plans import model
from curiosity_bt.plans.parser import parse_plan
from curiosity_bt.plans.printer import plan_text
from curiosity_bt.trees.compiler import compile_plan
from curiosity_bt.world.places import Place
from support.missions import config

CONFIG = config('places={ridge: {x_m: 20, y_m: 3, aliases: [尾根]}, "old camp": {x_m: 1, y_m: 2}}')


def titles(text):
    places = places_of(CONFIG).with_start(Place(0, 0))
    return [step.title for step in compile_plan(parse_plan(text), load_catalogue(CONFIG), places).steps]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("```python\ndrive(2)\n```", ["drive(distance_m=2)"]),
        ("\ufeff  # Go.\r\n  drive(2)  # 前へ\r\n  pass\r\n", ["drive(distance_m=2)"]),
        ('"""My plan."""\nstop(); capture()', ["stop", "capture"]),
        ("for _ in range(1):\n\u3000ｄｒｉｖｅ（２．５）", ["drive(distance_m=2.5)"]),
        ("try:\n\tstop()\nexcept Exception as error:\n\tpass", ["stop"]),
        ("turn(left, angle_deg=45 * 2)", ["turn(direction=left, angle_deg=90)"]),
        ('go_to(ridge)\ngo_to("尾根")\ngo_to(place="Ridge")', ["go_to(place=ridge)"] * 3),
        ("go_to(old_camp)", ["go_to(place=old camp)"]),
        ("go_to((1, −2))\ngo_to(1, y_m=-2)", ["go_to(x_m=1, y_m=-2)"] * 2),
        ("for n in range(1, 3):\n    drive(n / 2 + 1)", ["drive(distance_m=1.5)", "drive(distance_m=2)"]),
        ("for x, y in [(1, 2), (3, 4)]:\n    go_to(x, y)", ["go_to(x_m=1, y_m=2)", "go_to(x_m=3, y_m=4)"]),
        ("for unused in range(5000):\n    stop()", ["stop"]),
        ("if 0 < x_m < 2 and mast == stowed or not at(ridge, within_m=2):\n    stop()", ["stop"]),
        ('mark("rock")\ngo_to("rock")', ["mark(name=rock)", "go_to(place=rock)"]),
    ],
)
def test_a_plan_is_read_as_people_and_models_write_it(written, meant):
    assert titles(written) == meant


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("import os", "not allowed. A plan may hold"),
        ("def go(): pass", "not allowed"),
        ("n = 3", "no variables"),
        ("continue", "not allowed"),
        ("break", "in a loop"),
        ("capture", "needs brackets"),
        ("rover.drive(2)", "not allowed"),
        ("drive(2", "never closed"),
        ("driv(2)", "Did you mean 'drive'"),
        ("drive(99)", "the form is drive(distance_m: up to 10), but distance_m is 99"),
        ("drive(-1)", "distance_m is -1"),
        ("drive(True)", "distance_m is True"),
        ('drive("2")', "distance_m is '2'"),
        ("drive()", "distance_m is missing"),
        ("drive(1, 2)", "too many"),
        ("drive(1, distance_m=2)", "too many"),
        ("drive(metres=1)", "takes no metres"),
        ("drive(x_m + 1)", "x_m is not a number"),
        ("drive(1 / 0)", "divides by 0"),
        ("drive(**{})", "each argument once"),
        ("drive(1e999)", "past the limit"),
        ("go_to(ridg)", "no place 'ridg'. The nearest names are: ridge"),
        ('mark("ridge")', "a fixed place"),
        ("if batery < 0.3: stop()", "Did you mean 'battery'"),
        ("if battery < 30: stop()", "battery runs from 0 to 1"),
        ('if mast == "up": stop()', "stowed, deployed"),
        ("if x_m + 1 > 2: stop()", "stand alone"),
        ("if capture(): stop()", "is no condition"),
        ("if at(1): stop()", "the form is at("),
        ("if inside([(0, 0), (1, 1), (1, 0), (0, 1)]): stop()", "edges cross"),
        ("for _ in range(1.5): stop()", "whole numbers"),
        ('for _ in "abc": stop()', "range(...) or a list"),
        ("for x, y in [1, 2]: drive(x)", "must hold 2 values"),
        ('with open("x"): stop()', "not allowed"),
    ],
)
def test_a_mistake_is_told_with_its_line_and_its_cause(line, cause):
    with pytest.raises(InputError, match=r"^line 2 \(") as error:
        titles(f"stop()\n{line}")
    assert cause in str(error.value)


def nested(header, levels, body="stop()"):
    return "".join(f"{' ' * level}{header.format(level)}\n" for level in range(levels)) + " " * levels + body


@pytest.mark.parametrize(
    "text",
    [
        "drive(9**9**9)",
        'drive("x" * 999999999)',
        f"drive({'(' * 500}1{')' * 500})",
        f"drive({'[' * 150}1{']' * 150})",
        f"drive({'-' * 9000}1)",
        f"drive({'+'.join('1' * 9000)})",
        f"drive({'9' * 9000})",
        nested("for _ in range(999):", 3),
        nested("for n{} in range(999):", 3, "go_to(n0 + n1, n2)"),
        nested("for n{} in range(40):", 3, "go_to(n0 + n1, n2)"),
        nested("if x_m > 0:", 40),
        "stop()\n" * 1001,
        "stop()\n" * 1_000_000,
        "stop()\0",
        "# Nothing.\npass",
    ],
    ids=lambda text: text[:20].replace("\0", ""),
)
def test_a_plan_past_a_limit_is_refused_before_much_work(text):
    began_s = time.process_time()
    with pytest.raises(InputError):
        titles(text)
    assert time.process_time() - began_s < 30  # Without the limits, these take hours.


def test_nothing_in_a_plan_is_executed():
    for text in ('open("x", "w")', 'drive(open("x", "w"))', "finish(\"done\", f\"{open('x', 'w')}\")"):
        with pytest.raises(InputError):
            titles(text)
    assert not Path("x").exists()


NAMES = st.sampled_from(["x_m", "site", "drive", "尾根"])
NUMBERS = st.integers(-99, 99) | st.floats(-1e6, 1e6).filter(bool)
TEXTS = st.text(st.characters(exclude_categories=["Cs"]), max_size=6) | st.just("\n```\n")


def operations(operators, inner, least, most):
    operands = st.lists(inner, min_size=least, max_size=most).map(tuple)
    return st.builds(model.Operation, st.sampled_from(operators.split()), operands)


def calls(inner):
    keywords = st.dictionaries(NAMES, inner, max_size=2).map(lambda each: tuple(each.items()))
    return st.builds(model.Call, NAMES, st.lists(inner, max_size=2).map(tuple), keywords)


EXPRESSIONS = st.recursive(
    st.builds(model.Value, NUMBERS | TEXTS) | st.builds(model.Name, NAMES),
    lambda inner: st.one_of(
        operations("+ - * / // % < <= > >= == !=", inner, 2, 2),
        operations("and or", inner, 2, 3),
        operations("not -", inner.filter(lambda each: not isinstance(each, model.Value)), 1, 1),
        st.builds(model.Items, st.lists(inner, max_size=3).map(tuple)),
        calls(inner),
    ),
    max_leaves=5,
)


def compounds(inner):
    def clause(keyword, head=EXPRESSIONS, names=(), end=()):
        body = st.lists(inner, max_size=2).map(lambda each: (*each, *end))
        return st.builds(model.Clause, st.just(keyword), body, head, st.just(names))

    bare = st.none()
    return st.one_of(
        st.tuples(clause("try", bare), clause("except", bare)),
        st.tuples(clause("if")),
        st.tuples(clause("if"), clause("else", bare)),
        st.tuples(clause("if"), clause("elif"), clause("else", bare)),
        st.tuples(clause("for", names=("a", "b"))),
        st.tuples(clause("while", end=(model.Break(),))),
        st.tuples(clause("with")),
    ).map(model.Compound)


@settings(max_examples=120)
@given(st.lists(st.recursive(calls(EXPRESSIONS), compounds, max_leaves=4), max_size=3))
def test_printing_and_parsing_round_trip(statements):
    plan = model.Plan((model.Call("stop"), *statements))
    assert parse_plan(plan_text(plan.body)) == plan
