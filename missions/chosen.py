"""What becomes of one decision: its nodes, the operator's answer to it, and the results of its steps."""

from collections.abc import Callable
from dataclasses import replace

from curiosity_bt.agent.planner import Decision
from curiosity_bt.behaviors.context import Context
from curiosity_bt.common.errors import InputError
from curiosity_bt.missions.journal import Journal
from curiosity_bt.missions.prediction import Rehearsal
from curiosity_bt.missions.spec import MissionSpec
from curiosity_bt.plans.model import Plan, PlanError
from curiosity_bt.plans.parser import parse_plan
from curiosity_bt.plans.printer import plain_steps
from curiosity_bt.plans.values import value_of
from curiosity_bt.rover.reason import Reason
from curiosity_bt.tracing.payloads import Approval
from curiosity_bt.tracing.text import counted
from curiosity_bt.trees.approval import Proposal, title_of
from curiosity_bt.trees.compiler import compile_choice, compile_plan, refused
from curiosity_bt.trees.execution import PLAN, Execution
from curiosity_bt.trees.parameters import Call
from curiosity_bt.trees.step import Step, StepResult


class Chosen:
    """Making it compiles the decision, and records it. No planner is trusted to have kept to the limits."""

    execution: Execution

    def __init__(
        self,
        decision: Decision,
        number: int,
        *,
        spec: MissionSpec,
        context: Context,
        journal: Journal,
        on_result: Callable[[StepResult], None],
    ) -> None:
        self.decision, self._number = decision, number
        self._spec, self._context, self._journal, self._on_result = spec, context, journal, on_result
        self._notes = tuple(change["text"] for change in decision.details.get("changes", ()))
        self.result: StepResult | None = None
        """The latest."""
        self.is_edited = False
        self._rehearsal: Rehearsal | None = None
        self._compile()
        journal.decision(decision, title=self.title, cost=self._price)

    @property
    def is_refused(self) -> bool:
        return any(step.refusal and not step.position.line for step in self.execution.steps)

    @property
    def has_several_steps(self) -> bool:
        return self._plan is not None and not self._plan.is_one_step

    @property
    def drives(self) -> bool:
        return any(step.drives for step in self.execution.steps)

    @property
    def quote(self) -> float | None:
        """The most that it is foreseen to cost."""
        if (rehearsal := self._rehearsal) is None or rehearsal.bright.stops_at:
            return self._price
        return max(rehearsal.bright.cost, (rehearsal.dark or rehearsal.bright).cost)

    def take(self, rehearsal: Rehearsal) -> None:
        """A single step goes to the tree whatever the twin did, so that its own leaf refuses it."""
        self._rehearsal = rehearsal
        refusal = rehearsal.refusal if self.has_several_steps else None
        self._journal.rehearsal(rehearsal, is_refused=refusal is not None)
        if refusal:
            self._refuse(refusal, foreseen=rehearsal.unsafe)

    def proposal(self) -> Proposal:
        checklist, call = self._context.progress.checklist, self.execution.steps[0].call
        return Proposal(
            decision=self._number,
            plan=self._plan or parse_plan(plain_steps([call])),
            catalogue=self._spec.catalogue,
            prediction=str(self._rehearsal or ""),
            checks=list(map(str, checklist.checks)) if checklist.by == "planner" else [],
        )

    def apply(self, approval: Approval) -> None:
        """An edit or a rejection replaces `execution`."""
        if approval.verdict == "accept":
            self._journal.approval(
                approval, f"Accepted {'the plan' if self.has_several_steps else self.title}"
            )
        elif approval.verdict == "edit":
            self._edit(approval)
        else:
            message = f"Rejected by the operator: {approval.reason or 'no reason given'}"
            self._journal.approval(approval, message)
            self._refuse(Reason("rejected", message))

    def _refuse(self, reason: Reason, *, foreseen: tuple[Reason, ...] = ()) -> None:
        """Puts one node in its place, which says why. Nothing is charged for it."""
        call = Call(PLAN, {}) if self.decision.plan is not None else self.execution.steps[0].call
        price = self._price
        self._start(
            refused(call, "Plan" if call.subtree == PLAN else self.title, reason, self._spec.catalogue)
        )
        self.execution.steps[0].price, self._context.record.foreseen = price or 0.0, foreseen

    def conclude(self, error: Reason | None, *, has_failed: bool) -> StepResult | None:
        """Gives a step that is cut short its result. Returns the last, with a note on what did not run."""
        execution = self.execution
        if execution.step:
            execution.end(execution.step, error or (execution.step.failure() if has_failed else None))
        elif error and error is not execution.error:
            execution.fail(None, error)
        result, steps = self.result, self._plan.steps if self._plan and (has_failed or error) else ()
        if result and result.line and (left := sum(step.line > result.line for step in steps)):
            return replace(result, notes=(*result.notes, f"{counted(left, 'later step')} did not run"))
        return result

    def step_began(self, step: Step) -> None:
        if step.position.line:
            self._journal.step(step)

    def step_ended(self, step: Step, error: Reason | None) -> None:
        context, progress = self._context, self._context.progress
        context.keep_pending_capture()
        if error and not step.finish:  # A refused `finish` does not count as the rover's last error.
            progress.last_error = str(error)
        if not error and step.call.subtree in self._spec.catalogue.own:  # A question may ask about it.
            progress.has_reported = True
        self.result = StepResult(
            number=self._number,
            subtree=step.call.subtree,
            title=step.title,
            hypothesis=self.decision.hypothesis,
            text=step.describe(error),
            error=error,
            line=step.position.line,
            round=step.position.round,
            notes=self._notes,
        )
        self._notes, charge = (), step.charge(error)
        progress.cost = round(progress.cost + charge, 2)
        self._journal.result(self.result, step, charge)
        self._on_result(self.result)

    @property
    def _price(self) -> float | None:
        """A plan has none: its steps are priced as they begin."""
        return None if self.decision.plan is not None else self.execution.steps[0].price

    def _compile(self) -> None:
        decision, catalogue, places = self.decision, self._spec.catalogue, self._context.progress.places
        self._plan: Plan | None = None
        call = Call(PLAN, {}) if decision.plan is not None else Call(decision.subtree, decision.params)
        self.title = catalogue.title(*call)
        try:
            if decision.plan is not None:
                plan = parse_plan(decision.plan)
                self.title = title_of(plan)
                execution, self._plan = compile_plan(plan, catalogue, places), plan
            elif call.subtree in catalogue:
                execution = compile_choice(call, catalogue, places)
            else:
                execution = refused(
                    call, self.title, Reason("not_offered", f"{call.subtree} is not offered"), catalogue
                )
        except InputError as error:
            is_a_plan = decision.plan is not None and isinstance(error, PlanError)
            reason = (
                Reason("bad_plan", f"Bad plan: {error}")
                if is_a_plan
                else Reason("bad_parameters", str(error))
            )
            execution = refused(call, "Plan" if is_a_plan else self.title, reason, catalogue)
        self._start(execution)

    def _start(self, execution: Execution) -> None:
        self.execution = execution
        execution.root.feedback_message = self.decision.hypothesis
        execution.start(self._context, self, lambda: self._spec.goal.objection(self._context))

    def _edit(self, approval: Approval) -> None:
        before, price, edited = self.title, self._price, self.proposal().edited(approval.params)
        params = (
            {key: value_of(each, {}) for key, each in edited.steps[0].keywords} if price is not None else {}
        )
        self.decision = replace(self.decision, params=params, plan=edited.text if price is None else None)
        self.is_edited = True
        self._compile()
        changes = " ".join(f"{key}={value}" for key, value in approval.params.items())
        message = (
            f"The operator changed {f'the plan: {changes}' if price is None else f'{before} to {self.title}'}"
        )
        self._notes += (message,)
        runs = {"plan": edited.text} if price is None else {"params": params}
        change = None if price is None else round((self._price or 0.0) - price, 2)
        approval = replace(approval, params={**approval.params, **params})
        self._journal.approval(approval, message, {**runs, "title": self.title}, cost=change)
