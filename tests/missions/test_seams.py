"""A new guard, kind of goal, planner or sink is one declaration, and all the rest follows from it."""

import threading

from curiosity_bt.agent import registry
from curiosity_bt.agent.llm.prompt import Prompt
from curiosity_bt.agent.planner import Planner
from curiosity_bt.missions import goals
from curiosity_bt.missions.embedded import EmbeddedMission
from curiosity_bt.missions.spec import make_spec
from curiosity_bt.rover.reason import Reason
from curiosity_bt.rover.vocabulary import DRIVES, Mast, RoverState
from curiosity_bt.safety import guards
from curiosity_bt.safety.guard import StateGuard
from curiosity_bt.tracing.audit import audit
from curiosity_bt.tracing.reader import read_run
from curiosity_bt.trees.phases import Phase
from support.missions import Flight, config, do


def test_a_new_guard_refuses_stops_and_is_told_to_the_model(monkeypatch):
    fence = StateGuard(
        "fence",
        Reason("fence", "Past the fence"),
        lambda state: state.x_m > 1,
        DRIVES,
        "past the fence",
        prompt="X < 1.",
    )
    monkeypatch.setattr(guards, "INTERLOCK", (*guards.INTERLOCK, fence))
    flight = Flight(do("relocate", distance_m=5), do("drive", distance_m=1)).fly()
    assert flight.errors[:2] == ["Past the fence"] * 2 and flight.rover.body.x_m < 1.2
    assert [event.message for event in flight.of("ERROR")] == ["Safe stop: moving past the fence"]
    assert "- guard fence: X < 1." in Prompt(config(), flight.mission.spec.catalogue).stable


def test_a_request_that_no_guard_knows_is_refused_only_while_moving():
    still = RoverState(mast=Mast.STOWED, stale=False)
    assert guards.Guards().refusal("drill", still) is None
    assert guards.Guards().refusal("drill", still._replace(told_to_move=True)).code == "need_to_stop_rover"


def test_a_new_kind_of_goal_is_recognised_judged_and_recorded(monkeypatch):
    class Stow(goals.Goal):
        kind = "stow"
        templates = staticmethod(lambda config: ("Stow the mast",))

        def is_achieved(self, context):
            return context.pilot.state.mast is Mast.STOWED

    monkeypatch.setitem(goals.KINDS, "stow", Stow)
    Flight(do("capture"), do("close_mast"), do("open_mast"), goal="stow the mast!", out="run").fly()
    run = read_run("run")
    assert (run.outcome, run.start.data["goal_kind"], run.totals["decisions"]) == ("success", "stow", 2)
    assert audit(run).ok and "picture" not in run.summary.message


def test_a_new_planner_may_block_while_the_tree_ticks_on_and_its_error_fails_the_mission(monkeypatch):
    gate = threading.Event()

    class Slow(Planner):
        def __init__(self, *_):
            self.info = {"planner": "slow"}

        def decide(self, briefing):
            gate.wait()
            return [do("capture")][briefing.number - 1]

    monkeypatch.setitem(registry.PLANNERS, "slow", Slow)
    flight = Flight(planner="slow")
    flight.step_until(lambda: flight.mission.trace.tick == 20)
    assert flight.mission.phase is Phase.DECIDING
    gate.set()
    summary = flight.fly().mission.summary
    assert (flight.errors, summary.data["error_code"]) == ([None], "planner_raised")
    assert "IndexError" in summary.message


def test_a_sink_that_raises_fails_the_mission_and_harms_no_other_sink():
    events = []
    mission = EmbeddedMission(
        make_spec(None, config()), sinks=[lambda event: 1 / (9 - event.seq), events.append]
    )
    assert mission.run().data["error_code"] == "sink_raised"
    assert [event.seq for event in events] == list(range(len(events))) and events[-1].kind == "SUMMARY"
