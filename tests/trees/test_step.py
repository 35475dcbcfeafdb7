"""A step keeps every refusal, however its tree goes on."""

import pytest

from support.missions import Flight, do

MODULE = """
from py_trees.behaviours import Failure
from py_trees.composites import Selector, Sequence
from py_trees.decorators import Retry
from curiosity_bt.api import *

def stow_and_drive():
    return Sequence("Stow first", True, [CloseMast(), Drive(distance_m=0.5)])

MINE = Subtree(name="mine", description="Mine.", moves=True, build=lambda: {})
"""


def run(tmp_path, tree):
    (tmp_path / "mine.py").write_text(MODULE.format(tree))
    flight = Flight(do("mine"), sets=[f"agent.modules=[{tmp_path / 'mine.py'}]"]).fly()
    return flight.of("RESULT")[0], flight.mission.summary.data["totals"]


@pytest.mark.parametrize("memory", [True, False])
def test_a_refusal_that_a_selector_goes_past_reaches_the_result_and_the_totals_once(tmp_path, memory):
    result, totals = run(tmp_path, f"Selector('Try', {memory}, [Drive(distance_m=1), stow_and_drive()])")
    assert result.ok and result.message.startswith("Drive 1 m was refused: Need to close mast; ")
    assert result.data["refusals"] == [{"code": "need_to_close_mast", "reason": "Need to close mast"}]
    assert (totals["refusals"], totals["unsafe_proposals"]) == (1, 1)


def test_a_later_refusal_does_not_hide_an_earlier_one(tmp_path):
    stowed_capture = "Sequence('Stow', True, [CloseMast(), CaptureAndScore()])"
    result, totals = run(tmp_path, f"Selector('Try', True, [Drive(distance_m=1), {stowed_capture}])")
    assert (result.error_reason, result.data["error_code"]) == ("Mast is closed", "mast_is_closed")
    assert result.message == "Mast is closed (Drive 1 m was refused: Need to close mast)"
    assert (totals["refusals"], totals["unsafe_proposals"]) == (2, 1)


def test_a_retried_refusal_counts_once(tmp_path):
    result, totals = run(tmp_path, "Retry('Again', Drive(distance_m=1), 3)")
    assert (result.message, totals["unsafe_proposals"]) == ("Need to close mast", 1)
