"""A plan that is not code is told what to write in its place."""

import pytest

from curiosity_bt.plans.model import PlanError
from curiosity_bt.plans.parser import parse_plan
from curiosity_bt.plans.printer import plan_text


@pytest.mark.parametrize(
    "text",
    [
        "at (x,y) = (0, 0), still",
        "step(1): drive",
        "Drive 4 m and stop.",
        "1. drive(2)",
        "- drive(2)",
        "drive(4 m)",
        "drive(2), stop()",
        "前に進む",
    ],
)
def test_a_sentence_or_a_list_is_told_to_be_one_step_on_each_line(text):
    with pytest.raises(PlanError, match=r"^line 1 .*one step on each line, as NAME\(ARGUMENTS\)"):
        parse_plan(text)


def test_a_parameter_may_be_written_as_the_catalogue_shows_it():
    written = parse_plan('turn(direction: "left", angle_deg: 45)\nfinish("done", "here, sir: 2")')
    assert plan_text(written.body) == 'turn(direction="left", angle_deg=45)\nfinish("done", "here, sir: 2")'
