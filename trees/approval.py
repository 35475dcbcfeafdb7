"""An operator's say over subtrees that drive."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from curiosity_bt.tracing.payloads import Approval
from curiosity_bt.trees.parameters import Call, Params
from curiosity_bt.trees.plan import plan_title
from curiosity_bt.trees.subtree import Subtree


@dataclass(frozen=True, kw_only=True)
class Proposal:
    decision: int
    subtree: Subtree
    params: Params
    then: Sequence[tuple[Subtree, Params]] = ()
    """The later steps of a plan."""
    cost: float = 0.0
    checks: Sequence[str] = ()
    """Those that the planner has set itself."""

    @property
    def steps(self) -> list[tuple[Subtree, Params]]:
        return [(self.subtree, self.params), *self.then]

    @property
    def all_params(self) -> Params:
        """Those of all steps. A later step's have its number in front: `2.angle_deg`."""
        later = enumerate(self.then, start=2)
        return {
            **self.params,
            **{f"{n}.{name}": value for n, (_, each) in later for name, value in each.items()},
        }

    def edited(self, all_params: Params) -> list[Call]:
        """The steps with other parameters."""
        each: list[dict[str, Any]] = [{} for _ in self.steps]
        for key, value in all_params.items():
            number, _, name = key.rpartition(".")
            is_numbered = number in map(str, range(2, len(each) + 1))
            each[int(number) - 1 if is_numbered else 0][name if is_numbered else key] = value
        return [Call(subtree.name, params) for (subtree, _), params in zip(self.steps, each, strict=True)]

    def title(self, all_params: Params | None = None) -> str:
        pairs = zip(self.steps, self.edited(all_params or self.all_params), strict=True)
        return plan_title([subtree.title(call.params) for (subtree, _), call in pairs])

    @property
    def text(self) -> str:
        """All that the operator is asked to accept."""
        text = f"{self.title()}, at a cost of {self.cost:g}" if self.then else self.title()
        return f"{text}, with the planner's own checks ({'; '.join(self.checks)})" if self.checks else text


class Approver(Protocol):
    """Its methods are called on the tick thread. Nothing moves while a proposal is open."""

    def ask(self, proposal: Proposal) -> None:
        """Puts the proposal to the operator, and returns at once."""

    def poll(self, tick: int) -> Approval | None:
        """The ruling, once there is one. It returns at once."""

    def wait(self, timeout_s: float) -> None:
        """May block while the operator thinks. Only called between ticks, and only on virtual time."""
        return

    def cancel(self) -> None:
        """Withdraws the proposal."""
        return
