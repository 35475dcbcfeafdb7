"""One case of the interlock check: a start, some choices, and perhaps faults or an abort."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from curiosity_bt.agent.planner import Decision
from curiosity_bt.agent.scripted import ScriptedPlanner
from curiosity_bt.config.schema import Config
from curiosity_bt.config.schema.world import Fault
from curiosity_bt.evaluation.verify.starts import config_at
from curiosity_bt.missions.embedded import EmbeddedMission
from curiosity_bt.missions.spec import make_spec
from curiosity_bt.sim.witness import WitnessRover
from curiosity_bt.tracing.folder import RunFolder
from curiosity_bt.tracing.writer import Sink
from curiosity_bt.trees.parameters import Call

_LONGEST_S = 600.0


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
    as_plan: bool = False
    """Whether the choices are the steps of one decision, which follow each other with no pause."""

    def __str__(self) -> str:
        choices = [
            " ".join([each.subtree, *(f"{k}={v}" for k, v in each.params.items())]) for each in self.choices
        ]
        text = f"from {self.start}{', in one plan' if self.as_plan else ''}: {', then '.join(choices)}"
        text += "".join(f"; {fault.label} from {fault.at_s:g} s" for fault in self.faults)
        return text if self.abort_tick is None else f"{text}; abort at tick {self.abort_tick}"

    def run(
        self,
        config: Config,
        folder: RunFolder | None = None,
        sinks: Sequence[Sink] = (),
        *,
        without_guard: str | None = None,
    ) -> CaseResult:
        """Runs the case on the real tree and leaves."""
        plan = replace(
            self.choices[0], then=tuple(Call(each.subtree, each.params) for each in self.choices[1:])
        )
        spec = make_spec(
            "Check the interlock",
            config_at(self.start, config, faults=self.faults),
            kind="free",
            planner=lambda *_: ScriptedPlanner([plan] if self.as_plan else self.choices),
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
