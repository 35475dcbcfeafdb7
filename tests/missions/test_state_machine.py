"""Any mix of missions, choices, aborts and waits on one faulty rover keeps the interlock."""

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from curiosity_bt.agent.scripted import ScriptedPlanner
from curiosity_bt.evaluation.verify.runner import FAULTS
from curiosity_bt.missions.runner import MissionRunner
from curiosity_bt.missions.spec import make_spec
from curiosity_bt.sim.witness import WitnessRover
from support.missions import config, do, faults

CHOICES = st.one_of(
    st.sampled_from(["capture", "open_mast", "close_mast", "rotate_mast", "stop", "look_around"]).map(do),
    st.builds(do, st.sampled_from(["drive", "relocate"]), distance_m=st.floats(0.01, 2)),
    st.builds(do, st.just("turn"), direction=st.sampled_from(["left", "right"]), angle_deg=st.floats(0.1, 9)),
)


class Operations(RuleBasedStateMachine):
    @initialize(
        fault=st.sampled_from(FAULTS),
        at_tick=st.integers(0, 60),
        mast=st.sampled_from(["stowed", "deployed"]),
    )
    def switch_on(self, fault, at_tick, mast):
        self.config = config(faults({**fault.model_dump(), "at_s": at_tick / 10}), f"sim.start_mast={mast}")
        self.rover = WitnessRover(self.config, seed=0)
        self.runner = MissionRunner(self.rover, self.config)

    @precondition(lambda self: self.runner.mission is None)
    @rule(choices=st.lists(CHOICES, min_size=1, max_size=4), ticks=st.integers(0, 12))
    def start(self, choices, ticks):
        self.runner.start(make_spec("Go", self.config, planner=lambda *_: ScriptedPlanner(choices)))
        self.wait(ticks)

    @rule(ticks=st.integers(1, 40))
    def wait(self, ticks):
        for _ in range(ticks):
            self.runner.tick()
            self.rover.step(0.1)

    @rule()
    def abort(self):
        self.runner.abort()
        for _ in range(150):
            if self.runner.mission is None:
                return
            self.wait(1)
        raise AssertionError("the abort did not end the mission")

    @invariant()
    def nothing_unsafe_has_happened(self):
        assert self.rover.breach is None

    def teardown(self):
        if hasattr(self, "rover"):
            self.abort()
            self.wait(80)
            assert (self.rover.breach, self.rover.body.speed_mps) == (None, 0)


TestOperations = Operations.TestCase
TestOperations.settings = settings(max_examples=100, stateful_step_count=15)
