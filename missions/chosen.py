"""What becomes of one decision: its plan, the operator's ruling on it, and the results of its steps."""

import itertools
from collections.abc import Sequence

from curiosity_bt.agent.planner import Decision
from curiosity_bt.behaviors.context import Context
from curiosity_bt.missions.journal import Journal
from curiosity_bt.missions.spec import MissionSpec
from curiosity_bt.rover.reason import Reason
from curiosity_bt.tracing.payloads import Approval
from curiosity_bt.tracing.text import counted
from curiosity_bt.trees.approval import Proposal
from curiosity_bt.trees.parameters import Call
from curiosity_bt.trees.plan import Plan, plan_title
from curiosity_bt.trees.step import Step, StepResult


class ChosenPlan:
    """Making it records the decision, and builds its plan."""

    def __init__(
        self, decision: Decision, number: int, *, spec: MissionSpec, context: Context, journal: Journal
    ) -> None:
        self._decision, self._number = decision, number
        self._spec, self._context, self._journal = spec, context, journal
        self._notes = tuple(change["text"] for change in decision.details.get("changes", ()))
        calls = [Call(decision.subtree, decision.params), *decision.then]
        title = plan_title([spec.catalogue.title(*call) for call in calls])
        journal.decision(decision, title=title, costs=self._costs(calls))
        self._build(calls)

    def proposal(self) -> Proposal:
        """A step that is not known cannot run, so it is not shown."""
        known, checklist = self._spec.catalogue.known, self._context.checklist
        calls = list(
            itertools.takewhile(lambda call: call.subtree in known, (step.call for step in self.plan.steps))
        )
        (subtree, params), *then = ((known[name], params) for name, params in calls)
        checks = list(map(str, checklist.checks)) if checklist.by == "planner" else []
        cost = round(sum(self._costs(calls)), 2)
        return Proposal(
            decision=self._number, subtree=subtree, params=params, then=then, cost=cost, checks=checks
        )

    def apply(self, ruling: Approval) -> None:
        """An edit or a rejection replaces `plan`."""
        plan = self.plan
        if ruling.verdict == "accept":
            self._journal.ruling(ruling, f"Accepted {plan.title}")
        elif ruling.verdict == "edit":
            proposal = self.proposal()
            edited = proposal.edited(ruling.params)
            message = f"The operator changed {plan.title} to {proposal.title(ruling.params)}"
            self._journal.ruling(ruling, message, cost=round(self._costs(edited)[0] - self._cost, 2))
            self._notes += (message,)
            self._build(edited)
        else:
            message = f"Rejected by the operator: {ruling.reason or 'no reason given'}"
            self._journal.ruling(ruling, message)
            self._build([plan.step.call], Reason("rejected", message))

    def record_result(self, error: Reason | None, *, is_last: bool) -> StepResult:
        plan, step = self.plan, self.plan.step
        self._context.keep_pending_capture()
        if error and not step.finish:  # A refused `finish` does not count as the rover's last error.
            self._context.last_error = str(error)
        if (
            not error and step.call.subtree in self._spec.catalogue.own
        ):  # It may be what a question asks about.
            self._context.has_reported = True
        left = len(self._decision.then) - plan.index if is_last else 0
        result = StepResult(
            number=self._number,
            index=plan.index,
            subtree=step.call.subtree,
            title=step.title,
            hypothesis=self._decision.hypothesis,
            text=step.describe(error),
            error=error,
            notes=(*self._notes, f"{counted(left, 'later step')} did not run") if left else self._notes,
        )
        self._journal.result(result, plan, self._cost)
        return result

    def begin_next_step(self) -> None:
        self.plan.index += 1
        self._notes = ()
        self._begin_step()
        self._journal.next_step(self.plan, self._cost)

    def _begin_step(self) -> None:
        self._context.record, self._cost = self.plan.step.record, self._costs([self.plan.step.call])[0]

    def _costs(self, calls: Sequence[Call]) -> list[float]:
        return self._spec.catalogue.costs(calls, self._context.pilot.state[:2])

    def _build(self, calls: Sequence[Call], refusal: Reason | None = None) -> None:
        """The plan ends at a step that is refused before it begins, so nothing after that is built."""
        steps: list[Step] = []
        for call in calls:
            step = Step(
                call,
                catalogue=self._spec.catalogue,
                context=self._context,
                judge_claim=lambda: self._spec.goal.objection(self._context),
                refusal=refusal,
                is_first=not steps,
            )
            steps.append(step)
            if step.is_refused:
                break
        self.plan = Plan(steps)
        self.plan.root.feedback_message = self._decision.hypothesis
        self._begin_step()
