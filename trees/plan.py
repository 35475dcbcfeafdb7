"""The steps of one decision, as one Sequence in the live tree."""

from collections.abc import Iterator, Sequence

from py_trees import composites
from py_trees.behaviour import Behaviour
from py_trees.common import Status

from curiosity_bt.trees.step import Step


def plan_title(titles: Sequence[str]) -> str:
    return ", then ".join(titles)


class Plan(composites.Sequence):
    """Ticks only its present step. Between ticks, the mission records that step's result and moves on.

    A plan of one step needs no node of its own, so `root` is then that step's.
    """

    def __init__(self, steps: Sequence[Step]) -> None:
        is_long = len(steps) > 1
        super().__init__(
            f"Plan of {len(steps)} steps", True, [step.root for step in steps] if is_long else None
        )
        self.steps, self.index = steps, 0
        self.root: Behaviour = self if is_long else steps[0].root
        self.title = plan_title([step.title for step in steps])

    @property
    def step(self) -> Step:
        return self.steps[self.index]

    @property
    def steps_left(self) -> int:
        return len(self.steps) - self.index - 1

    @property
    def is_between_steps(self) -> bool:
        return self.steps_left > 0 and self.step.root.status is Status.SUCCESS

    def tick(self) -> Iterator[Behaviour]:
        self.current_child = self.step.root
        yield from self.current_child.tick()
        self.status = Status.RUNNING if self.is_between_steps else self.current_child.status
        yield self
