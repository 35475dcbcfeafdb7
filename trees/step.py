"""One call of a subtree, and its result."""

from collections.abc import Callable
from dataclasses import dataclass

from py_trees.common import Status

from curiosity_bt.behaviors.context import Context, StepRecord
from curiosity_bt.behaviors.leaf import Attached, BaseLeaf
from curiosity_bt.behaviors.report import Finish, Refuse
from curiosity_bt.rover.reason import Reason
from curiosity_bt.tracing.ticks import text_of
from curiosity_bt.trees.catalogue import Catalogue
from curiosity_bt.trees.composites import InOrder
from curiosity_bt.trees.parameters import Call

_WORTH_TELLING_M = 0.05
_LONGEST_FEEDBACK = 500


@dataclass(frozen=True, kw_only=True)
class StepResult:
    number: int
    """That of its decision."""
    index: int = 0
    """Its place in the decision's plan, from 0."""
    subtree: str
    title: str
    hypothesis: str
    text: str
    error: Reason | None = None
    notes: tuple[str, ...] = ()
    """What the sanitizer or the operator changed."""

    @property
    def ok(self) -> bool:
        return self.error is None


class Step:
    """The nodes of one choice. If the choice may not run, one node stands for it and says why."""

    def __init__(
        self,
        call: Call,
        *,
        catalogue: Catalogue,
        context: Context,
        judge_claim: Callable[[], Reason | None],
        refusal: Reason | None = None,
        is_first: bool = True,
    ) -> None:
        self.call, self.record, (subtree, params) = call, StepRecord(), call
        refusal = refusal or catalogue.objection(subtree, params)
        nodes = [] if refusal else catalogue.offered[subtree].nodes(params)
        self.finish = next((node for node in nodes if isinstance(node, Finish)), None)
        if self.finish:
            self.finish.objection = judge_claim
            refusal = judge_claim() if is_first and not self.finish.gives_up else None
        self.is_refused = refusal is not None
        self.title = catalogue.title(subtree, params)
        self.root = InOrder(self.title, [Refuse(refusal)] if refusal else nodes)
        for node in self.root.iterate():
            if isinstance(node, Attached):
                node.context = context

    @property
    def drives(self) -> bool:
        """Whether it can move the wheels. This is read from its leaves, never declared."""
        return any(isinstance(node, BaseLeaf) and node.drives for node in self.root.iterate())

    def failure(self) -> Reason:
        """Why its nodes have failed."""
        last, tip = self.record.last_failure, self.root.tip() or self.root
        return last.reason if last else Reason("node_failed", f"{tip.name} failed")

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
        plain = (node for node in self.root.iterate() if not node.children and not isinstance(node, Attached))
        said = (text_of(node.feedback_message) for node in plain if node.status is not Status.INVALID)
        return [
            text[:_LONGEST_FEEDBACK]
            for text in said
            if text not in ("", "None", "success", "failure", "running")
        ][-4:]
