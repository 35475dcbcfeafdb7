"""A campaign's results belong to the code that gave them."""

import random
import threading
from pathlib import Path

import numpy as np
import pytest

from curiosity_bt.agent.fingerprint import fingerprint_of
from curiosity_bt.api import Decision, InputError, Planner, run_campaign

SOURCE = """
from curiosity_bt.api import Decision, Planner

class Mine(Planner):
    is_instant = True

    def decide(self, briefing):
        return Decision(subtree="SUBTREE")
"""


def write(path, subtree):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(SOURCE.replace("SUBTREE", subtree))


def campaign(*planners, runs=1):
    settings = {"agent.max_decisions": 1}
    return run_campaign(
        scenarios="already_bright", planners=planners, runs=runs, settings=settings, keep="none", out="out"
    )


def right(results):
    return [each["right"] for each in results["overall"]]


class Holder(Planner):
    def __init__(self, held):
        self.held = held

    def decide(self, briefing):
        return Decision(subtree="capture")


def test_two_files_of_one_name_are_two_planners_and_each_is_watched():
    write("a/mine.py", "stop")
    write("b/mine.py", "capture")
    results = campaign("a/mine.py:Mine", "b/mine.py:Mine")
    assert right(results) == [0, 1] and "a/mine.py:Mine" in Path("out/index.html").read_text()
    write("a/mine.py", "look_around")
    assert right(campaign("a/mine.py:Mine", "b/mine.py:Mine")) == [0, 1, 1]


def test_a_module_that_is_edited_within_one_process_runs_as_it_now_is(monkeypatch, tmp_path):
    write("edited_planner.py", "stop")
    monkeypatch.syspath_prepend(tmp_path)
    campaign("edited_planner:Mine")
    write("edited_planner.py", "capture")
    assert right(campaign("edited_planner:Mine")) == [0, 1]


def test_an_edit_during_a_campaign_ends_it_before_the_new_code_counts_as_the_old():
    edit = 'open(__file__, "a").write("# edited")'
    Path("mine.py").write_text(SOURCE.replace('"SUBTREE"', f'{edit} and "capture"'))
    with pytest.raises(InputError, match=r"mine\.py is not the code that this campaign began with"):
        campaign("mine.py:Mine", runs=2)
    assert len(Path("out/missions.jsonl").read_text().strip().splitlines()) == 1


def test_a_class_or_an_instance_counts_by_what_it_holds():
    def without_a_file(subtree):
        exec(SOURCE.replace("SUBTREE", subtree), values := {"__name__": "notebook"})
        return values["Mine"]

    def with_an_attribute(value):
        return type("Made", (Holder,), {"step_m": value, "__module__": __name__})

    def with_a_closure(value):
        return type("Made", (Holder,), {"decide": lambda *_: value, "__module__": __name__})

    def with_weights(value):
        return Holder(np.where(np.arange(2000) == 500, value, 0.0))

    def with_chance(seed):
        return Holder(random.Random(seed))

    for make, one, other in (
        (without_a_file, "stop", "capture"),
        *((each, 1, 2) for each in (with_an_attribute, with_a_closure, with_weights, with_chance)),
    ):
        assert fingerprint_of(make(one)) == fingerprint_of(make(one)) != fingerprint_of(make(other))


def test_planners_that_cannot_be_copied_or_told_apart_are_refused():
    with pytest.raises(InputError, match="Give its class"):
        campaign(Holder(threading.Lock()))
    with pytest.raises(InputError, match="cannot be told apart"):
        campaign(Holder(1), Holder(1))
    assert not Path("out").exists()
