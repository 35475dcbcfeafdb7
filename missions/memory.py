"""What a planner is told of the mission so far. It does not grow with the mission."""

from collections import deque

from curiosity_bt.trees.step import StepResult

_FORGOTTEN_STEPS = 160
_HINTS = 5


class Memory:
    def __init__(self, most_results: int) -> None:
        self.results: deque[StepResult] = deque(maxlen=most_results)
        self.forgotten: deque[str] = deque(maxlen=_FORGOTTEN_STEPS)
        """The titles of the steps before those."""
        self.hints: deque[str] = deque(maxlen=_HINTS)
        self.last_plan = ""

    def add(self, result: StepResult) -> None:
        if len(self.results) == self.results.maxlen:
            oldest = self.results[0]
            self.forgotten.append(oldest.title if oldest.ok else f"{oldest.title} (failed)")
        self.results.append(result)

    def conclude(self, last: StepResult | None, plan: str | None) -> None:
        """The last result of a decision may have gained a note."""
        self.last_plan = plan or ""
        if last:
            self.results[-1] = last
