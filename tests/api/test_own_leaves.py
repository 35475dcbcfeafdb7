from pathlib import Path

import pytest

from curiosity_bt import api
from support.missions import ROOT, Flight, do
from support.model_server import DONE, GIVE_UP, choose

MODULE = """
import py_trees
from py_trees.common import Status
from curiosity_bt.api import *

class Plain(py_trees.behaviour.Behaviour):
    def update(self):
        self.feedback_message = "battery 37%"
        return Status[self.name]

class Pushes(Leaf):
    def begin(self):
        self.ticks = 0

    def step(self, state):
        self.ticks += 1
        return Status.RUNNING if self.ticks < 20 else self.succeed("pushed")

    def cancel(self):
        open("cancelled", "a").write("x")

MINE = Subtree(name="mine", description="Mine.", moves={moves}, build=lambda: {build})
"""


def own(build, *, moves=False):
    Path("leaves.py").write_text(MODULE.format(build=build, moves=moves))
    return f"agent.modules=[{Path('leaves.py').resolve()}]"


@pytest.mark.parametrize("status", ["SUCCESS", "FAILURE"])
def test_a_plain_leafs_feedback_reaches_the_model(server, status):
    Flight(server=server.play(choose("mine"), GIVE_UP), sets=[own(f"Plain('{status}')")]).fly()
    assert "battery 37%" in server.requests[1]["messages"][1]["content"]


def test_the_example_leaf_runs_on_rover_time_and_a_ros_leaf_says_that_it_needs_ros():
    flight = Flight(do("wait"), do("read_weather"), folder=ROOT / "examples/service").fly()
    waited, asked, _ = flight.of("RESULT")
    assert (waited.message, waited.ts) == ("waited 2 s at X 0.0 m", 2.1) and "needs ROS" in asked.message


def test_a_leaf_that_moves_is_guarded_and_followed_by_a_stop():
    flight = Flight(
        do("mine"), do("close_mast"), do("mine"), sets=[own("Pushes('Push', moves=True)", moves=True)]
    ).fly()
    assert flight.errors[:3] == ["Need to close mast", None, None] and not Path("cancelled").exists()
    assert [event.tool_name for event in flight.of("ACT")][:3] == ["mast_close", "own_drive", "move_stop"]


def test_a_subtree_cannot_hide_a_leaf_that_moves():
    with pytest.raises(api.InputError, match="moves=False"):
        Flight(sets=[own("Pushes('Push', moves=True)")])


@pytest.mark.parametrize(("timeout_s", "error"), [(1, "Push timed out"), (9, "Aborted by the operator")])
def test_a_leaf_is_cancelled_once_when_it_is_cut_short(timeout_s, error):
    flight = Flight(do("mine"), sets=[own(f"Pushes('Push', timeout_s={timeout_s})")])
    flight.fly(interrupted=lambda: flight.mission.trace.tick == 15)
    assert (flight.errors[0], Path("cancelled").read_text()) == (error, "x")


@pytest.mark.parametrize("moves", [False, True])
def test_an_own_subtree_serves_a_question_only_if_it_moves_nothing(server, moves):
    sets = [own("Plain('SUCCESS')", moves=moves)]
    flight = Flight(
        goal="Report the rover's current status", server=server.play(choose("mine"), DONE), sets=sets
    ).fly()
    assert (flight.outcome, flight.of("RESULT")[0].tool_name) == (
        "answered",
        "report_status" if moves else "mine",
    )


def test_include_and_exclude_trim_the_catalogue():
    def offered(*sets):
        return Flight(sets=sets).events[0].data["offered"]

    assert offered("agent.include=[seek_light, capture]") == ["capture", "seek_light", "finish"]
    assert set(offered()) - set(offered("agent.exclude=[turn, reverse]")) == {"turn"}
    for bad, cause in (
        ("agent.include=[captur]", "Did you mean 'capture'"),
        ("agent.exclude=[finish]", "always"),
    ):
        with pytest.raises(api.InputError, match=cause):
            offered(bad)
