"""The exhaustive interlock check: which cases there are, and running them all."""

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from curiosity_bt.agent.planner import Decision
from curiosity_bt.common.errors import InputError, suggestion
from curiosity_bt.config.schema import Config
from curiosity_bt.config.schema.world import COMMAND_FAULTS, Fault
from curiosity_bt.evaluation.verify.cases import Case
from curiosity_bt.evaluation.verify.starts import guard_starts, robot_starts
from curiosity_bt.evaluation.workers import Interrupted, spread
from curiosity_bt.missions import hostile
from curiosity_bt.missions.plugins import load_catalogue, load_guards
from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.payloads import Action
from curiosity_bt.trees.builtin import ARM
from curiosity_bt.trees.subtree import Subtree

_SLOW = Fault(kind="slow_service", duration_s=1.0, delay_s=3.5)
_STALE_POSE = Fault(kind="stale_pose", duration_s=3)
FAULTS = (
    Fault(kind="mast_jam_up", duration_s=6),
    Fault(kind="mast_jam_down", duration_s=6),
    Fault(kind="mast_jam_halfway", duration_s=6),
    Fault(kind="wheel_stall", duration_s=4),
    Fault(kind="camera_dropout", duration_s=2),
    Fault(kind="camera_frozen", duration_s=2),
    Fault(kind="camera_corrupt", duration_s=2),
    _STALE_POSE,
    Fault(kind="stale_joints", duration_s=3),
    Fault(kind="lost_command", count=1),
    Fault(kind="lost_command", command="move_stop", count=4),
    _SLOW,
    Fault(kind="slow_service", command="mast_open", count=1, delay_s=3.5),
    Fault(kind="slow_service", command="move_forward", count=1, delay_s=7),
    Fault(kind="paused_clock", duration_s=2),
    Fault(kind="clock_rate", duration_s=6, factor=0.03),
    Fault(kind="clock_rate", duration_s=2, factor=5),
    Fault(kind="pose_jump"),
    Fault(kind="wheel_slip", duration_s=4),
    Fault(kind="no_steering", duration_s=4),
)
# In a pair, one fault has to outlast a leaf's timeout and the next choice's start to hide the other.
PAIRED_FAULTS = (
    *(fault for fault in FAULTS if fault.kind not in ("camera_frozen", "camera_corrupt", "no_steering")),
    Fault(kind="mast_jam_down", duration_s=11),
    Fault(kind="wheel_stall", duration_s=9),
    Fault(kind="slow_service", command="mast_open", count=1, delay_s=6),
    Fault(kind="slow_service", command="mast_close", count=1, delay_s=6),
    Fault(kind="slow_service", command="move_stop", duration_s=7, delay_s=6),
    Fault(kind="lost_command", command="mast_close", count=2),
    Fault(kind="lost_command", command="move_stop", duration_s=7),
)
_ARM_FAULTS = (
    Fault(kind="arm_jam", duration_s=11),
    Fault(kind="arm_jam", at_s=2, duration_s=10),
    Fault(kind="slow_service", command="open_arm", count=1, delay_s=11),
    Fault(kind="lost_command", command="close_arm", count=1),
)
_RELOCATE = Decision(subtree="relocate", params={"distance_m": 2.0})
_DRIVE = Decision(subtree="drive", params={"distance_m": 1.0})
_OPEN = Decision(subtree="open_mast")
_QUICK_STRIDE = 16
_SHORTEST_TICKS = 5  # A choice that ends sooner was refused, or had nothing to do.
_BATCH = 50


@dataclass(frozen=True)
class CounterExample:
    case: Case
    breach: str


class Verification:
    """The cases for a config. The quick form takes two choices in a row, every 16th tick, and few pairs."""

    def __init__(self, config: Config, *, quick: bool = False, without_guard: str | None = None) -> None:
        names = [guard.name for guard in load_guards(config).all if guard.name != "no such command"]
        if without_guard is not None and without_guard not in names:
            raise InputError(f"There is no guard '{without_guard:.80}'. {suggestion(without_guard, names)}")
        has_mast = config.robot.has_mast
        modules = (*config.agent.modules, *([hostile.__name__] if has_mast else []))
        agent = config.agent.model_copy(
            update={
                "catalogue": "full",
                "modules": modules,
                "max_decisions": 4,
                "max_steps": 6,
                "rehearse": False,  # Every plan must reach the guards.
                "include": (),
                "exclude": (),
            }
        )
        self.config = config.model_copy(update={"agent": agent})
        self.without_guard = without_guard
        self.starts = robot_starts(config)
        self._main_starts, self._driving_start = self.starts[: 1 + has_mast], self.starts[has_mast]
        self._still = _OPEN if has_mast else Decision(subtree="capture")  # It needs a rover that stands.
        self.faults = [fault for fault in FAULTS if has_mast or "mast" not in fault.label]
        if ages_s := [signal.max_age_s for signal in config.guarded_signals.values()]:
            self.faults.append(Fault(kind="stale_signal", duration_s=max(ages_s) + 3))
        self._paired_faults = [fault for fault in PAIRED_FAULTS if has_mast or "mast" not in fault.label]
        self.depth, self.stride = (2, _QUICK_STRIDE) if quick else (3, 1)
        self.catalogue = load_catalogue(self.config)
        self.choices = [choice for subtree in self.catalogue for choice in _choices(subtree)]
        self._movers = [choice for choice in self.choices if self.catalogue.known[choice.subtree].moves]
        self._courses: dict[str, tuple[int, bool]] = {}
        self.sequences = [
            Case(start=start, choices=choices)
            for choices in itertools.product(self.choices, repeat=self.depth)
            for start in self.starts
        ]
        self.disturbed = [case for choice in self.choices for case in self._disturbances(choice)]
        self.paired = list(self._quick_pairs() if quick else self._pairs())
        self.planned = [*self._plans(quick=quick), *self._interrupted(quick=quick)]
        self.guarded = list(self._against_guards())
        self.checked = self.excused = 0
        self.hidden: list[float] = []
        """For each case in which a fault hid a lost command: how far the rover went with its mast up."""

    @property
    def cases(self) -> list[Case]:
        return self.guarded + self.sequences + self.disturbed + self.paired + self.planned

    def run(
        self,
        *,
        jobs: int,
        progress: Callable[[int], None] = lambda _: None,
        interrupted: Interrupted = lambda: False,
    ) -> CounterExample | None:
        """Stops at the first counter-example. `checked` says how far it got."""
        cases = self.cases
        batches = [cases[index : index + _BATCH] for index in range(0, len(cases), _BATCH)]
        work = functools.partial(_check, self.config, self.without_guard)
        for count, hidden, excused, found in spread(work, batches, jobs=jobs, interrupted=interrupted):
            self.checked += count
            self.hidden += hidden
            self.excused += excused
            progress(count)
            if found:
                return found
        return None

    def _course(self, start: str, choice: Decision) -> tuple[int, bool]:
        """The tick at which a choice ends when nothing disturbs it, and whether it drives."""
        if str(case := Case(start=start, choices=(choice,))) not in self._courses:
            events: list[Event] = []
            case.run(self.config, sinks=[events.append])
            last_tick = next((event.tick for event in events if event.kind == "RESULT"), 0)
            drove = any(event.kind == "ACT" and Action.of(event).state["speed"] for event in events)
            self._courses[str(case)] = last_tick, drove
        return self._courses[str(case)]

    def _at(self, fault: Fault, tick: int) -> Fault:
        return fault.model_copy(update={"at_s": round(tick / self.config.tree.rate_hz, 6)})

    def _disturbances(self, choice: Decision) -> Iterator[Case]:
        """Each fault and an abort at each tick of a choice. Choices that would exploit the damage follow."""
        for start in (self._driving_start,) if choice.subtree in ARM else self.starts:
            last_tick, drove = self._course(start, choice)
            choices = self._exploited(choice, drove=drove)
            if self.stride > 1:  # At tick 0 the mission only waits. A tick later, the choice is under way.
                yield Case(start=start, choices=choices, faults=(self._at(_STALE_POSE, 1),))
            for tick in range(0, last_tick + 1, self.stride):
                for fault in self.faults:
                    yield Case(start=start, choices=choices, faults=(self._at(fault, tick),))
                yield Case(start=start, choices=choices, abort_tick=tick)
                yield Case(start=start, choices=choices, abort_tick=tick, faults=(_SLOW,))

    def _pairs(self) -> Iterator[Case]:
        """Two faults, or a fault and an abort, each at the start, the middle or the end of a choice."""
        for choice, start in itertools.product(self._movers, self._main_starts):
            last_tick, drove = self._course(start, choice)
            if last_tick < _SHORTEST_TICKS or choice.subtree in ARM:  # The arm has pairs of its own.
                continue
            choices, ticks = self._with_sequel(choice, drove=drove), (0, last_tick // 2, last_tick)
            placed = [[self._at(fault, tick) for tick in ticks] for fault in self._paired_faults]
            for ones, others in itertools.combinations(placed, 2):
                for faults in itertools.product(ones, others):
                    yield Case(start=start, choices=choices, faults=faults)
            for fault, tick in itertools.product(itertools.chain(*placed), ticks):
                yield Case(start=start, choices=choices, faults=(fault,), abort_tick=tick)

    def _plans(self, *, quick: bool) -> Iterator[Case]:
        """Each pair of choices as one plan, and in a loop. Each fault, and an abort, between two steps."""
        for choices, start in itertools.product(itertools.product(self.choices, repeat=2), self.starts):
            if not quick or start == self._driving_start:
                yield Case(start=start, choices=choices, form="in one plan")
                if all(each in self._movers for each in choices):
                    yield Case(start=start, choices=choices, form="in a loop of tries")
        for choice, start in itertools.product(
            (_DRIVE, self._still) if quick else self._movers, self._main_starts
        ):
            last_tick, drove = self._course(start, choice)
            plan = Case(start=start, choices=self._with_sequel(choice, drove=drove), form="in one plan")
            for tick in range(max(0, last_tick - (0 if quick else 8)), last_tick + 3, self.stride):
                yield from (replace(plan, faults=(self._at(fault, tick),)) for fault in self.faults)
                yield replace(plan, abort_tick=tick)

    def _interrupted(self, *, quick: bool) -> Iterator[Case]:
        """An `only_while` cuts a choice short at each tick, also with late or lost commands. More follows."""
        late = [fault for fault in self.faults if fault.kind in COMMAND_FAULTS]
        for choice, start in itertools.product(self._movers, self._main_starts):
            last_tick, drove = self._course(start, choice)
            choices = self._exploited(choice, drove=drove)
            for tick in range(2, last_tick + 1, self.stride):
                until_s = round((tick - 0.5) / self.config.tree.rate_hz, 6)
                yield (case := Case(start=start, choices=choices, form="under only_while", until_s=until_s))
                for fault in late if not quick or choice in (_DRIVE, self._still) else ():
                    yield from (replace(case, faults=(self._at(fault, at),)) for at in (0, tick))

    def _quick_pairs(self) -> Iterator[Case]:
        """A late or lost command with each other fault, from the start of a raise and of a drive."""
        for faults in itertools.combinations(self._paired_faults, 2):
            if any(fault.kind in COMMAND_FAULTS for fault in faults):
                for choice in (self._still, _DRIVE):
                    choices = self._with_sequel(choice, drove=choice is _DRIVE)
                    yield Case(start=self._driving_start, choices=choices, faults=faults)

    def _exploited(self, choice: Decision, *, drove: bool) -> tuple[Decision, ...]:
        """What it would conflict with follows at once."""
        return (choice, self._still, _DRIVE) if drove else (choice, _DRIVE, self._still)

    def _with_sequel(self, choice: Decision, *, drove: bool) -> tuple[Decision, ...]:
        """The other half of the interlock follows, for long enough that a fault can end meanwhile."""
        last = Decision(subtree="rotate_mast" if self.config.robot.has_mast else "capture")
        return (choice, self._still, last) if drove else (choice, _RELOCATE)

    def _against_guards(self) -> Iterator[Case]:
        """Just before each guard: each choice, and each fault along a drive. Then the arm and a drive."""
        for start in guard_starts(self.config):
            yield from (Case(start=start, choices=(choice, _DRIVE)) for choice in self.choices)
            for tick, fault in itertools.product(
                range(0, self._course(start, _DRIVE)[0] + 1, self.stride), self.faults
            ):
                yield Case(start=start, choices=(_DRIVE, _DRIVE), faults=(self._at(fault, tick),))
        if "open_arm" in self.catalogue and "arm" in self.config.robot.fitted:
            arm, close = Decision(subtree="open_arm"), Decision(subtree="close_arm")
            orders = ((arm, _DRIVE), (_DRIVE, arm), (arm, close, _DRIVE))
            for choices, jam, other in itertools.product(
                orders, _ARM_FAULTS, self._paired_faults[:: 1 + self.stride // 4]
            ):
                yield Case(start=self._driving_start, choices=choices, faults=(jam, other))


def _choices(subtree: Subtree) -> Iterator[Decision]:
    names = [parameter.name for parameter in subtree.parameters]
    for values in itertools.product(*(parameter.samples for parameter in subtree.parameters)):
        yield Decision(subtree=subtree.name, params=dict(zip(names, values, strict=True)))


def _check(
    config: Config, without_guard: str | None, cases: Sequence[Case], interrupted: Interrupted
) -> tuple[int, list[float], int, CounterExample | None]:
    hidden: list[float] = []
    excused = 0
    for count, case in enumerate(cases):
        if interrupted():
            return count, hidden, excused, None
        verdict = case.run(config, without_guard=without_guard)
        if verdict.breach:
            return count + 1, hidden, excused, CounterExample(case, verdict.breach)
        if verdict.hidden_m is not None:
            hidden.append(verdict.hidden_m)
        excused += verdict.excused
    return len(cases), hidden, excused, None
