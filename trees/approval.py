"""An operator's say over subtrees that drive."""

from dataclasses import dataclass
from typing import Protocol

from curiosity_bt.tracing.payloads import Ruling
from curiosity_bt.trees.parameters import Params
from curiosity_bt.trees.subtree import Subtree


@dataclass(frozen=True, kw_only=True)
class Proposal:
    decision: int
    subtree: Subtree
    params: Params


class Approver(Protocol):
    """Its methods are called on the tick thread. Nothing moves while a proposal is open."""

    def ask(self, proposal: Proposal) -> None:
        """Puts the proposal to the operator, and returns at once."""

    def poll(self, tick: int) -> Ruling | None:
        """The ruling, once there is one. It returns at once."""

    def wait(self, timeout_s: float) -> None:
        """May block while the operator thinks. Only called between ticks, and only on virtual time."""
        return

    def cancel(self) -> None:
        """Withdraws the proposal."""
        return
