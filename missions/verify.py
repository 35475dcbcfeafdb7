"""The exhaustive interlock check: which cases there are, and running them all."""

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from curiosity_bt.config.errors import InputError, suggestion
from curiosity_bt.config.schema import Config
from curiosity_bt.config.world import Fault
from curiosity_bt.missions import hostile
from curiosity_bt.missions.cases import STARTS, Case
from curiosity_bt.missions.modules import load_catalogue
from curiosity_bt.missions.workers import Interrupted, spread
from curiosity_bt.rover.interlock import RULE
from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.writer import Trace
from curiosity_bt.trees.parameters import Amount, Option, Parameter
from curiosity_bt.trees.planner import Decision
from curiosity_bt.trees.subtree import Subtree

_SLOW = Fault(kind="slow_service", duration_s=1.0, delay_s=3.5)
FAULTS = (
    Fault(kind="mast_jam_up", duration_s=6),
    Fault(kind="mast_jam_down", duration_s=6),
    Fault(kind="mast_jam_halfway", duration_s=6),
    Fault(kind="wheel_stall", duration_s=4),
    Fault(kind="camera_dropout", duration_s=2),
    Fault(kind="camera_frozen", duration_s=2),
    Fault(kind="camera_corrupt", duration_s=2),
    Fault(kind="stale_pose", duration_s=3),
    Fault(kind="stale_joints", duration_s=3),
    Fault(kind="lost_command", count=1),
    Fault(kind="lost_command", command="move_stop", count=4),
    _SLOW,
    Fault(kind="slow_service", command="mast_open", count=1, delay_s=3.5),
    Fault(kind="slow_service", command="move_forward", count=1, delay_s=7),
    Fault(kind="paused_clock", duration_s=2),
)
_DRIVE = Decision(subtree="drive", params={"distance_m": 1.0})
_OPEN = Decision(subtree="open_mast")
_QUICK_STRIDE = 16
_BATCH = 50


@dataclass(frozen=True)
class CounterExample:
    case: Case
    breach: str


class Verification:
    """The cases for a config. The quick form takes two choices in a row, and every 16th tick."""

    def __init__(self, config: Config, *, quick: bool = False, without_clause: str | None = None) -> None:
        names = [clause.name for clause in RULE]
        if without_clause is not None and without_clause not in names:
            raise InputError(
                f"There is no clause '{without_clause:.80}'. {suggestion(without_clause, names)}"
            )
        modules = (*config.agent.modules, hostile.__name__)
        agent = config.agent.model_copy(update={"catalogue": "full", "modules": modules, "max_decisions": 4})
        self.config = config.model_copy(update={"agent": agent})
        self.without_clause = without_clause
        self.depth, self.stride = (2, _QUICK_STRIDE) if quick else (3, 1)
        self.catalogue = load_catalogue(self.config)
        self.choices = [choice for subtree in self.catalogue for choice in _choices(subtree)]
        self.sequences = [
            Case(start=start, choices=choices)
            for choices in itertools.product(self.choices, repeat=self.depth)
            for start in STARTS
        ]
        self.disturbed = [case for choice in self.choices for case in self._disturbances(choice)]
        self.checked = 0

    def run(
        self,
        *,
        jobs: int,
        progress: Callable[[int], None] = lambda _: None,
        interrupted: Interrupted = lambda: False,
    ) -> CounterExample | None:
        """Stops at the first counter-example. `checked` says how far it got."""
        cases = self.sequences + self.disturbed
        batches = [cases[index : index + _BATCH] for index in range(0, len(cases), _BATCH)]
        work = functools.partial(_check, self.config, self.without_clause)
        for count, found in spread(work, batches, jobs=jobs, interrupted=interrupted):
            self.checked += count
            progress(count)
            if found:
                return found
        return None

    def _disturbances(self, choice: Decision) -> Iterator[Case]:
        """Each fault and an abort at each tick of a choice. Choices that would exploit the damage follow."""
        for start in STARTS:
            events: list[Event] = []
            Case(start=start, choices=(choice,)).run(self.config, Trace(None, [events.append]))
            last_tick = next((event.tick for event in events if event.kind == "RESULT"), 0)
            drove = any(event.kind == "ACT" and event.data["state"]["speed"] for event in events)
            choices = (choice, _OPEN, _DRIVE) if drove else (choice, _DRIVE, _OPEN)
            for tick in range(0, last_tick + 1, self.stride):
                at_s = round(tick / self.config.tree.rate_hz, 6)
                for fault in FAULTS:
                    yield Case(start=start, choices=choices, fault=fault.model_copy(update={"at_s": at_s}))
                yield Case(start=start, choices=choices, abort_tick=tick)
                yield Case(start=start, choices=choices, abort_tick=tick, fault=_SLOW)


def _choices(subtree: Subtree) -> Iterator[Decision]:
    names = [parameter.name for parameter in subtree.parameters]
    for values in itertools.product(*map(_values, subtree.parameters)):
        yield Decision(subtree=subtree.name, params=dict(zip(names, values, strict=True)))


def _values(parameter: Parameter) -> Sequence[object]:
    """Every option, and one small amount: a longer drive only repeats its ticks."""
    if isinstance(parameter, Option):
        return parameter.words
    return [parameter.minimum if isinstance(parameter, Amount) and parameter.minimum else parameter.example]


def _check(
    config: Config, without_clause: str | None, cases: Sequence[Case], interrupted: Interrupted
) -> tuple[int, CounterExample | None]:
    for count, case in enumerate(cases):
        if interrupted():
            return count, None
        if breach := case.run(config, Trace(), without_clause=without_clause):
            return count + 1, CounterExample(case, breach)
    return len(cases), None
