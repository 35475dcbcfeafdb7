"""The course of one mission: its decisions, their results, and the rules by which it ends."""

from collections import deque
from dataclasses import dataclass, replace

from py_trees.behaviour import Behaviour
from py_trees.composites import Sequence

from curiosity_bt.behaviors.context import Context, Findings
from curiosity_bt.behaviors.leaf import Attached
from curiosity_bt.behaviors.report import Refuse
from curiosity_bt.config.schema import Config
from curiosity_bt.rover.pilot import Pilot
from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.writer import Trace
from curiosity_bt.trees.account import Ending
from curiosity_bt.trees.approval import Ruling
from curiosity_bt.trees.catalogue import Catalogue
from curiosity_bt.trees.journal import Journal
from curiosity_bt.trees.orders import Orders
from curiosity_bt.trees.planner import Briefing, Carryover, Decision, Step

NOT_DONE_SURVEY = "Not done: no capture has passed"
NOT_DONE_QUESTION = "Not done: the status has not been reported"
_EARLIER_GOALS = 3
_WORTH_TELLING_M = 0.05


@dataclass(frozen=True)
class Chosen:
    """A decision that has no result yet, and the subtree that was built for it."""

    decision: Decision
    root: Behaviour
    notes: tuple[str, ...]


class Mission:
    """Read `summary` to learn that it is over. The supervisor's nodes call the rest, on the tick thread."""

    def __init__(self, orders: Orders, *, pilot: Pilot, trace: Trace) -> None:
        self.orders = orders
        self.trace = trace
        self.journal = Journal(trace, orders)
        self.context = Context(pilot=pilot, config=orders.config, trace=trace)
        self.context.last_score = orders.carryover.last_score
        self.context.last_error = orders.carryover.last_error
        self.context.turning_radius.earlier_m = orders.carryover.turn_radius_m
        self.decisions = 0
        self.asking = False
        self.chosen: Chosen | None = None
        self.ending: Ending | None = None
        self.summary: Event | None = None
        self._steps: deque[Step] = deque(maxlen=orders.config.agent.memory)
        self._status_reported = False

    @property
    def carryover(self) -> Carryover:
        """What the next mission on this rover should start with."""
        line = f"{self.orders.goal.text:.100} -> {self.ending.outcome if self.ending else 'unfinished'}"
        return Carryover(
            last_score=self.context.last_score,
            last_error=self.context.last_error,
            earlier=(*self.orders.carryover.earlier, line)[-_EARLIER_GOALS:],
            turn_radius_m=self.context.turning_radius.radius_m,
        )

    @property
    def is_achieved(self) -> bool:
        return self.orders.goal.kind == "survey" and self.context.passing is not None

    def amend(self, config: Config, catalogue: Catalogue) -> None:
        """Goes on under other settings. Call it between two decisions."""
        self.orders = replace(self.orders, config=config, catalogue=catalogue)
        self.context.config = config

    def ask(self) -> None:
        """Has the planner start on the next decision. The state must be fresh."""
        context, state = self.context, self.context.pilot.state
        context.limit.origin = context.limit.origin or (state.x_m, state.y_m)
        self.asking = True
        self.trace.decision = self.decisions + 1
        briefing = Briefing(
            goal=self.orders.goal,
            number=self.decisions + 1,
            state=state,
            origin=context.limit.origin,
            cost_so_far=self.trace.totals.cost,
            steps=tuple(self._steps),
            captures=tuple(context.captures),
            earlier=self.orders.carryover.earlier,
            turn_radius_m=context.turning_radius.radius_m,
        )
        self.orders.planner.ask(briefing)

    def take(self, decision: Decision) -> None:
        """Records a decision and builds its subtree. No planner is trusted to have checked it."""
        self.asking = False
        self.decisions += 1
        self.journal.decision(decision, title=self._title(decision), cost=self._cost(decision))
        self._choose(decision, notes=tuple(change["text"] for change in decision.details.get("changes", ())))

    def rule(self, chosen: Chosen, ruling: Ruling) -> None:
        """Applies the operator's ruling to the chosen subtree."""
        if ruling.verdict == "accept":
            self.journal.ruling(ruling, f"Accepted {chosen.root.name}")
        elif ruling.verdict == "edit":
            edited = replace(chosen.decision, params=ruling.params)
            message = f"The operator changed {chosen.root.name} to {self._title(edited)}"
            self.journal.ruling(
                ruling, message, cost=round(self._cost(edited) - self._cost(chosen.decision), 2)
            )
            self._choose(edited, notes=(*chosen.notes, message))
        else:
            message = f"Rejected by the operator: {ruling.reason or 'no reason given'}"
            self.journal.ruling(ruling, message)
            self._choose(chosen.decision, notes=chosen.notes, refusal=message)

    def conclude(self, *, ok: bool, reason: str | None = None) -> Step | None:
        """Records the result of the chosen subtree, if there is one, and ends the mission if it is over."""
        chosen, self.chosen = self.chosen, None
        if chosen is None:
            return None
        self.context.keep_unkept()
        findings, decision, error = self.context.findings, chosen.decision, None
        if ok:
            result = "; ".join(findings.notes[-4:]) or "done"
        else:
            tip = chosen.root.tip() or chosen.root
            error = reason or findings.error_reason or f"{tip.name} failed"
            travel = str(findings.travel) if findings.travel.path_m >= _WORTH_TELLING_M else None
            more = "; ".join(filter(None, [travel, None if reason else findings.advice]))
            result = f"{error} ({more})" if more else error
            if decision.subtree != "finish":  # A refused claim is no error of the rover's.
                self.context.last_error = error
        step = Step(
            number=self.decisions,
            subtree=decision.subtree,
            title=chosen.root.name,
            hypothesis=decision.hypothesis,
            ok=ok,
            result=result,
            notes=chosen.notes,
        )
        self._steps.append(step)
        self._status_reported = self._status_reported or findings.status is not None
        self.journal.result(step, findings, error_reason=error)
        if self.ending is None:
            self.ending = self._ending_after(decision, ok=ok)
        return step

    def end(self, ending: Ending) -> None:
        """Begins to end the mission. The first ending stands."""
        if self.ending is None:
            self.ending = ending
        if self.asking:
            self.asking = False
            if usage := self.orders.planner.cancel():
                self.journal.dropped(usage)

    def fail(self, reason: str, *, outside: bool = False) -> None:
        """Ends the mission on a fault, whatever ending it had. One from `outside` cannot be replayed."""
        self.journal.fault(reason, {"outside": True} if outside else None)
        self.ending = None
        self.end(Ending("failed", reason))

    def _cost(self, decision: Decision) -> float:
        catalogue = self.orders.catalogue
        if catalogue.objection(decision.subtree, decision.params):
            return 0.0
        return catalogue.cost(catalogue.offered[decision.subtree], decision.params)

    def _title(self, decision: Decision) -> str:
        subtree = self.orders.catalogue.known.get(decision.subtree)
        return subtree.title(decision.params) if subtree else decision.subtree

    def _choose(self, decision: Decision, *, notes: tuple[str, ...], refusal: str | None = None) -> None:
        catalogue = self.orders.catalogue
        refusal = (
            refusal or catalogue.objection(decision.subtree, decision.params) or self._unearned(decision)
        )
        nodes = [Refuse(refusal)] if refusal else catalogue.offered[decision.subtree].nodes(decision.params)
        root = Sequence(self._title(decision), memory=True, children=nodes)
        root.feedback_message = decision.hypothesis
        for node in root.iterate():
            if isinstance(node, Attached):
                node.context = self.context
        self.context.findings = Findings()
        self.chosen = Chosen(decision, root, notes)

    def _unearned(self, decision: Decision) -> str | None:
        """Why a claim to be done is refused: measurement decides."""
        if decision.subtree != "finish" or decision.params["outcome"] != "done":
            return None
        if self.orders.goal.kind == "question" and not self._status_reported:
            return NOT_DONE_QUESTION
        return NOT_DONE_SURVEY if self.orders.goal.kind == "survey" else None

    def _ending_after(self, decision: Decision, *, ok: bool) -> Ending | None:
        kind, most = self.orders.goal.kind, self.orders.config.agent.max_decisions
        if self.is_achieved:
            return Ending("success")
        if ok and decision.subtree == "finish":
            answer = decision.params["answer"]
            if decision.params["outcome"] == "give_up":
                return Ending("gave_up", answer=answer)
            return Ending("answered" if kind == "question" else "done", answer=answer)
        if self.decisions < most:
            return None
        if kind == "question" and self._status_reported:
            return Ending("answered")
        return Ending("failed", f"The budget of {most} decisions is spent (agent.max_decisions).")
