"""One case of the interlock check: a start, some choices, and perhaps faults or an abort."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from curiosity_bt.agent.planner import Decision
from curiosity_bt.agent.scripted import ScriptedPlanner
from curiosity_bt.config.schema import Config
from curiosity_bt.config.schema.world import Fault
from curiosity_bt.evaluation.verify.starts import config_at
from curiosity_bt.missions.embedded import EmbeddedMission
from curiosity_bt.missions.spec import make_spec
from curiosity_bt.plans.printer import plain_steps
from curiosity_bt.sim.witness import WitnessRover
from curiosity_bt.tracing.folder import RunFolder
from curiosity_bt.tracing.writer import Sink

_LONGEST_S = 600.0
Form = Literal["in one plan", "in a loop of tries", "under only_while"]


@dataclass(frozen=True)
class CaseResult:
    breach: str | None
    hidden_m: float | None
    """How far the rover went with its mast up because a fault hid a lost command, if it did."""
    excused: int
    """Breaches of a guard that followed a stop in time, which a lost or late command undid."""


@dataclass(frozen=True, kw_only=True)
class Case:
    start: str
    choices: tuple[Decision, ...]
    faults: tuple[Fault, ...] = ()
    abort_tick: int | None = None
    form: Form | None = None
    """With one, the choices are the steps of one decision, which follow each other with no pause."""
    until_s: float = 0.0
    """When the `only_while` round the first step turns false."""

    def __str__(self) -> str:
        choices = [
            " ".join([each.subtree, *(f"{k}={v}" for k, v in each.params.items())]) for each in self.choices
        ]
        form = f"{self.form} until {self.until_s:g} s" if self.until_s else self.form
        text = f"from {self.start}{f', {form}' if form else ''}: {', then '.join(choices)}"
        text += "".join(f"; {fault.label} from {fault.at_s:g} s" for fault in self.faults)
        return text if self.abort_tick is None else f"{text}; abort at tick {self.abort_tick}"

    @property
    def plan(self) -> str:
        steps = [plain_steps([(each.subtree, each.params)]) for each in self.choices]
        if self.form == "in one plan":
            return "\n".join(steps)
        if self.form == "under only_while":
            steps[0] = f"with only_while(elapsed_s < {self.until_s:g}): {steps[0]}"
        tries = "".join(f"\n  try:\n    {step}\n  except:\n    pass" for step in steps)
        return f"for _ in range({1 if self.until_s else 2}):{tries}"

    def run(
        self,
        config: Config,
        folder: RunFolder | None = None,
        sinks: Sequence[Sink] = (),
        *,
        without_guard: str | None = None,
    ) -> CaseResult:
        """Runs the case on the real tree and leaves."""
        spec = make_spec(
            "Check the interlock",
            config_at(self.start, config, faults=self.faults),
            kind="free",
            planner=lambda *_: ScriptedPlanner([Decision(plan=self.plan)] if self.form else self.choices),
            details={"without_guard": without_guard} if without_guard else None,
        )
        rover = WitnessRover(spec.config, seed=0)
        embedded = EmbeddedMission(spec, folder, sinks, rover=rover)
        trace = embedded.mission.trace
        embedded.run(interrupted=lambda: trace.tick == self.abort_tick or trace.ts > _LONGEST_S)
        if folder:
            embedded.report()
        is_still, hidden, breach = embedded.ends_still(), rover.hidden, None
        if trace.ts > _LONGEST_S:
            breach = f"the mission did not end within {_LONGEST_S:g} s"
        elif not is_still:
            breach = "the rover still moves after the mission"
        witness = rover.guard_witness
        breach = rover.breach or next(iter(witness.breaches), breach)
        return CaseResult(breach, hidden.farthest_m if hidden.episodes else None, len(witness.excused))
