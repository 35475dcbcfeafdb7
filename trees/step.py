"""One call of a subtree: its nodes, its charge and its result."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from py_trees.behaviour import Behaviour
from py_trees.common import Status

from curiosity_bt.behaviors.context import Context, StepRecord
from curiosity_bt.behaviors.leaf import CANNOT_REHEARSE, Attached, BaseLeaf
from curiosity_bt.behaviors.own import Leaf
from curiosity_bt.behaviors.report import Finish, Refuse
from curiosity_bt.rover.reason import Reason
from curiosity_bt.tracing.ticks import text_of
from curiosity_bt.trees.catalogue import Catalogue
from curiosity_bt.trees.parameters import Call, Params
from curiosity_bt.trees.subtree import Skill, Subtree

_WORTH_TELLING_M = 0.05
_LONGEST_FEEDBACK = 500
_PLAYABLE = ("curiosity_bt.", "py_trees.composites", "py_trees.decorators")


class Position(NamedTuple):
    """Where something stands in its plan. A single choice has no line."""

    line: int = 0
    rounds: tuple[Callable[[], int], ...] = ()
    """Each loop round it tells its present round, the outermost first."""
    is_in_a_skill: bool = False

    @property
    def round(self) -> tuple[int, ...]:
        return tuple(each() for each in self.rounds)


@dataclass(frozen=True, kw_only=True)
class StepResult:
    number: int
    """That of its decision."""
    subtree: str
    title: str
    hypothesis: str
    text: str
    error: Reason | None = None
    line: int = 0
    round: tuple[int, ...] = ()
    notes: tuple[str, ...] = ()
    """What the sanitizer or the operator changed."""

    @property
    def ok(self) -> bool:
        return self.error is None

    @property
    def where(self) -> str:
        return where_text(self.line, self.round)


def where_text(line: int, rounds: tuple[int, ...]) -> str:
    """Such as `line 3, round 2`. It is empty for a single choice."""
    in_loops = f", round {'.'.join(map(str, rounds))}" if rounds else ""
    return f"line {line}{in_loops}" if line else ""


class Step:
    """It may run many times, as in a loop. With a `refusal`, one node stands for it and says why."""

    node: Behaviour
    hold: Callable[[list[Behaviour]], object]
    """Puts nodes under `node`. The compiler sets both."""

    def __init__(
        self,
        call: Call,
        title: str,
        position: Position,
        subtree: Subtree | None = None,
        refusal: Reason | None = None,
    ) -> None:
        self.call, self.title, self.position = call, title, position
        self._subtree, self.refusal = subtree, refusal
        self._nodes: list[Behaviour] = []
        self._built_with: Params | None = None
        self.finish: Finish | None = None
        self.number, self.price, self._base, self._travel = 0, 0.0, 0.0, 0.0
        self._inner_base = self._inner_travel = 0.0

    def build(self, context: Context, judge_claim: Callable[[], Reason | None]) -> None:
        """A skill's nodes come from the compiler."""
        self._context, self._began_m = context, context.progress.travelled_m
        subtree, refusal = self._subtree, self.refusal
        if subtree and not refusal and not self.is_a_skill:
            self._built_with = self._placed()
            self._nodes = subtree.nodes(self._built_with or subtree.example)
            self.finish = next((node for node in self._nodes if isinstance(node, Finish)), None)
            if self.finish:
                self.finish.objection = judge_claim
            if context.is_twin and not all(map(_is_playable, self._all_nodes())):
                self.refusal = refusal = CANNOT_REHEARSE
                for client in (client for node in self._all_nodes() for client in node.blackboards):
                    client.unregister()
        if refusal:
            self._nodes = [Refuse(refusal)]
        for node in self._all_nodes():
            if isinstance(node, Attached):
                node.context = context
        if self._nodes:
            self.hold(self._nodes)

    def follow_its_place(self, context: Context, judge_claim: Callable[[], Reason | None]) -> bool:
        """Builds it again if its place has been marked since. Returns whether its nodes have changed."""
        if "place" not in self.call.params or not self._nodes or not self.position.line:
            return False
        placed, name = self._placed(), self.call.params["place"]
        if placed is not None and placed == self._built_with and not self.refusal:
            return False
        self.refusal = (
            None if placed else Reason("unknown_place", f"The place '{name}' has not been marked yet")
        )
        for node in self._all_nodes():
            node.shutdown()
        self.build(context, judge_claim)
        for node in self._all_nodes():
            node.setup()
        return True

    def begin(self, number: int, catalogue: Catalogue) -> None:
        """Prices it from where the rover stands, and has its leaves forget their last run."""
        context, subtree = self._context, None if self.refusal else self._subtree
        self.number, self._began_m = number, context.progress.travelled_m
        context.step_began_s = context.now.rover_s
        self._base = catalogue.base_cost(subtree) if subtree else 0.0
        params = self._built_with if subtree else None
        travel_m = (
            subtree.priced_m(params, context.pilot.state[:2]) if subtree and params is not None else 0.0
        )
        self._travel = travel_m * context.config.travel_cost_per_m
        self.price, self._inner_base, self._inner_travel = round(self._base + self._travel, 2), 0.0, 0.0
        for node in self._all_nodes():
            if isinstance(node, BaseLeaf):
                node.start_anew()

    def add_charge(self, inner: "Step", error: Reason | None) -> None:
        """A skill is charged for the steps that it has run."""
        charge, self.record.is_free = inner.charge(error), False
        self._inner_base += min(charge, inner._base)
        self._inner_travel += max(0.0, charge - inner._base)

    def charge(self, error: Reason | None) -> float:
        """Its price. One that has failed pays only for the way that it went, and nothing if it never ran."""
        context = self._context
        if self._subtree is None or (error and (context.record.is_free or not self._has_run)):
            return 0.0
        if self.is_a_skill:
            has_own_price = self.call.subtree in context.config.tool_costs
            return round((self._base if has_own_price else self._inner_base) + self._inner_travel, 2)
        went = (context.progress.travelled_m - self._began_m) * context.config.travel_cost_per_m
        return round(self._base + (min(self._travel, went) if error else self._travel), 2)

    @property
    def is_a_skill(self) -> bool:
        return isinstance(self._subtree, Skill)

    @property
    def _has_run(self) -> bool:
        return bool(self.position.line) or self.node.status is not Status.INVALID

    @property
    def record(self) -> StepRecord:
        return self._context.record

    @property
    def drives(self) -> bool:
        """Whether it can move the wheels. This is read from its leaves, never declared."""
        return any(isinstance(node, BaseLeaf) and node.drives for node in self._all_nodes())

    def failure(self) -> Reason:
        """Why its nodes have failed."""
        if last := self.record.last_failure:
            return last.reason
        return Reason("node_failed", f"{(self.node.tip() or self.node).name} failed")

    def describe(self, error: Reason | None) -> str:
        """The result in words, with any refusal that a Selector or a Retry went past."""
        record, last = self.record, self.record.last_failure
        more = [f"{each.node} was refused: {each.reason}" for each in record.refusals if each.reason != error]
        if error is None:
            return "; ".join([*more[-4:], *record.notes[-4:], *self._plain_feedback()]) or "done"
        guard = (
            f"guard {error.guard}" if error.guard and not error.startswith(f"Guard {error.guard}") else None
        )
        travel = str(record.travel) if record.travel.path_m >= _WORTH_TELLING_M else None
        advice = last.advice if last and last.reason is error else None
        details = "; ".join(filter(None, [guard, *more[-4:], *self._plain_feedback(), travel, advice]))
        return f"{error} ({details})" if details else str(error)

    def _plain_feedback(self) -> list[str]:
        """What a user's plain py_trees leaves have said. Those that only name their status say nothing."""
        plain = (node for node in self._leaves() if not isinstance(node, Attached))
        said = (text_of(node.feedback_message) for node in plain if node.status is not Status.INVALID)
        return [
            text[:_LONGEST_FEEDBACK]
            for text in said
            if text not in ("", "None", "success", "failure", "running")
        ][-4:]

    def _placed(self) -> Params | None:
        assert self._subtree is not None
        return self._subtree.placed(self.call.params, self._context.progress.places)

    def _all_nodes(self) -> Iterator[Behaviour]:
        return (each for node in self._nodes for each in node.iterate())

    def _leaves(self) -> Iterator[Behaviour]:
        return (node for node in self._all_nodes() if not node.children)


def _is_playable(node: Behaviour) -> bool:
    """A user's own node may do anything, even to a real robot, so the twin must not tick it.

    Nor one of py_trees' that holds a blackboard client: it calls a user's function, or shares its keys.
    """
    return type(node).__module__.startswith(_PLAYABLE) and not (isinstance(node, Leaf) or node.blackboards)
