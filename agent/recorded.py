"""Plays back what a planner and an operator said in a recorded run."""

import math
from collections import deque
from collections.abc import Iterable, Iterator

from curiosity_bt.agent.planner import Briefing, Decision, Planner, PlannerError
from curiosity_bt.rover.reason import Reason
from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.payloads import (
    Approval,
    Choice,
    Error,
    Hypothesis,
    Observation,
    StepMark,
    Usage,
    payload_of,
)
from curiosity_bt.trees.approval import Approver, Proposal

ENDS_HERE = Reason("recording_ends", "The recording ends here")


class RecordedPlanner(Planner):
    """Gives each answer at its recorded tick, or at once if not `timed`."""

    is_instant = True

    def __init__(self, events: Iterable[Event], *, timed: bool) -> None:
        self.info = {"planner": "replay"}
        self.is_silent = False
        """Whether it was asked for a decision that the recording lacks. It then never answers."""
        self._answers = deque(_answers(events, timed))

    def decide(self, briefing: Briefing) -> Decision:
        while self._answers:
            answer = self._answers.popleft()
            if isinstance(answer, Decision):
                return answer
            if not answer.retry:
                raise answer
            briefing.channel.answers.put(answer)
        self.is_silent = True
        raise PlannerError(ENDS_HERE, due_tick=math.inf)


class RecordedOperator(Approver):
    """Gives each recorded ruling to its decision. From `fork_at` on, it accepts what is proposed."""

    def __init__(self, events: Iterable[Event], *, timed: bool, fork_at: int | None = None) -> None:
        self._rulings = {
            event.decision: (event.tick if timed else 0, ruling)
            for event in events
            if event.kind == "OBSERVE" and (ruling := Observation.of(event).approval)
        }
        self._fork_at = fork_at
        self._decision = 0

    def ask(self, proposal: Proposal) -> None:
        self._decision = proposal.decision

    def poll(self, tick: int) -> Approval | None:
        if self._fork_at and self._decision >= self._fork_at:
            return Approval(verdict="accept", reason="No operator attends a fork")
        due_tick, ruling = self._rulings.get(self._decision, (0, None))
        return ruling if tick >= due_tick else None


def _answers(events: Iterable[Event], timed: bool) -> Iterator[Decision | PlannerError]:
    observation, hypothesis, thought = "", "", None
    for event in (event for event in events if event.actor == "planner"):
        due_tick = event.tick if timed else 0
        # A replay uses no tokens.
        dropped = (*Usage.model_fields, *StepMark.model_fields, "plan")
        details = {name: value for name, value in event.data.items() if name not in dropped}
        match payload := payload_of(event):
            case Observation():
                observation = event.message
            case Hypothesis():
                hypothesis, thought = event.message, payload.thought
            case Error(retry=retry, error_code=code):
                yield PlannerError(Reason(code or "planner_failed", event.message), details, retry, due_tick)
            case Choice():
                yield Decision(
                    subtree=event.tool_name or "",
                    params=payload.params,
                    plan=payload.plan,
                    require=tuple(payload.require),
                    observation=observation,
                    hypothesis=hypothesis,
                    thought=thought,
                    details=details,
                    due_tick=due_tick,
                )
