"""Writes a mission's events."""

import math
from collections.abc import Mapping
from dataclasses import asdict
from datetime import datetime, timezone
from typing import Any

from curiosity_bt.agent.belief import BeliefReader
from curiosity_bt.agent.llm.rules import rules_hash
from curiosity_bt.agent.planner import Decision, PlannerError
from curiosity_bt.behaviors.checks import Checklist
from curiosity_bt.behaviors.context import Context
from curiosity_bt.common.version import VERSION
from curiosity_bt.missions.account import Basis, Ending, account
from curiosity_bt.missions.goals import OperatorsPlan, language_of
from curiosity_bt.missions.operator.steering import Steer
from curiosity_bt.missions.prediction import Rehearsal
from curiosity_bt.missions.spec import MissionSpec
from curiosity_bt.rover.reason import Reason
from curiosity_bt.rover.vocabulary import AnyCommand, Command, Pose, RoverState
from curiosity_bt.tracing.events import FORMAT, GOOD_OUTCOMES, Actor, Event
from curiosity_bt.tracing.payloads import Approval
from curiosity_bt.tracing.writer import Trace
from curiosity_bt.trees.approval import Proposal
from curiosity_bt.trees.execution import PLAN
from curiosity_bt.trees.step import Step, StepResult


class Journal:
    def __init__(self, trace: Trace, spec: MissionSpec) -> None:
        self._trace = trace
        self._spec = spec
        self._read_belief = BeliefReader(spec.config.belief)
        self._last_command: AnyCommand | None = None

    def start(self, state: RoverState, *, approve: bool) -> None:
        spec = self._spec
        data = {
            "format": FORMAT,
            "goal": spec.goal.text,
            "goal_kind": spec.goal.kind,
            "language": language_of(spec.goal.text),
            "require": list(map(str, spec.goal.checks)),
            "tells_checks": spec.goal.tells_checks,
            "guards": spec.catalogue.guard_rules,
            "model": None,
            **spec.planner.info,
            "seed": spec.seed,
            "version": VERSION,
            "started": datetime.now(timezone.utc).isoformat(timespec="seconds"),
            "approve": approve,
            "offered": list(spec.catalogue.offered),
            "carryover": asdict(spec.carryover),
            "state": state.record(),
            "rules_hash": rules_hash(spec.config),
            **spec.details,
            "config": spec.config.model_dump(mode="json"),
        }
        self._trace.emit("START", "operator", spec.goal.text, data)

    def decision(self, decision: Decision, *, title: str, cost: float | None) -> None:
        """A single choice is charged here. Each step of a plan is charged as it begins."""
        reasoning: dict[str, Any] = {"belief": self._read_belief(decision.hypothesis)}
        if decision.thought is not None:
            reasoning["thought"] = decision.thought
        self._trace.emit("OBSERVE", "planner", decision.observation)
        self._trace.emit("HYPOTHESIZE", "planner", decision.hypothesis, reasoning)
        data = {**decision.details, "params": dict(decision.params)}
        if decision.plan is not None:
            data["plan"] = decision.plan
        if decision.require:
            data["require"] = list(decision.require)
        self._trace.emit("DECIDE", "planner", title, data, tool_name=_name_of(decision), cost=cost)

    def rehearsal(self, rehearsal: Rehearsal, *, is_refused: bool) -> None:
        data = {"rehearsal": {**rehearsal.record(), "refused": is_refused}}
        self._trace.emit("OBSERVE", "tree", str(rehearsal), data)

    def step(self, step: Step) -> None:
        data = {**_mark_of(step), "params": dict(step.call.params)}
        self._trace.emit("OBSERVE", "tree", step.title, data, tool_name=step.call.subtree, cost=step.price)

    def planner_error(self, error: PlannerError) -> None:
        self.fault(error.reason, {**error.details, "retry": error.retry}, actor="planner")

    def fault(self, reason: Reason, data: dict[str, Any] | None = None, *, actor: Actor = "tree") -> None:
        self._trace.emit("ERROR", actor, str(reason), data, ok=False, error=reason)

    def jump(self, before: Pose, after: Pose) -> None:
        ends = [[round(value, 3) for value in (pose.x_m, pose.y_m, pose.yaw_rad)] for pose in (before, after)]
        texts = [f"X {x:.1f} m, Y {y:.1f} m, heading {math.degrees(yaw):.0f} deg" for x, y, yaw in ends]
        reason = Reason("pose_jumped", f"The pose jumped from {texts[0]} to {texts[1]}")
        self.fault(reason, {"jump": {"from": ends[0], "to": ends[1]}})

    def dropped(self, usage: Mapping[str, Any]) -> None:
        self._trace.emit("OBSERVE", "tree", "The request to the model was dropped", dict(usage))

    def proposal(self, proposal: Proposal, decision: Decision, *, cost: float | None) -> None:
        choice = (
            {"subtree": decision.subtree, "params": dict(decision.params)} if decision.plan is None else {}
        )
        shown = {
            "plan": proposal.plan.text,
            "prediction": proposal.prediction,
            "checks": list(proposal.checks),
        }
        data = {"proposal": {**choice, **shown, "cost": cost}}
        self._trace.emit(
            "OBSERVE", "tree", f"{proposal.text} awaits approval", data, tool_name=_name_of(decision)
        )

    def approval(
        self,
        approval: Approval,
        message: str,
        edit: Mapping[str, Any] | None = None,
        *,
        cost: float | None = None,
    ) -> None:
        answer = {"verdict": approval.verdict, "params": dict(approval.params), "reason": approval.reason}
        self._trace.emit("OBSERVE", "operator", message, {"approval": answer, **(edit or {})}, cost=cost)

    def abort(self, reason: str) -> None:
        self._trace.emit("OBSERVE", "operator", str(reason), {"abort": True})

    def steer(self, steer: Steer) -> None:
        message = {"pause": "Paused by the operator", "resume": "Resumed by the operator"}.get(steer.kind)
        self._trace.emit("OBSERVE", "operator", message or steer.text, {"steer": steer.kind})

    def asking(self, context: Context) -> None:
        """Tells a planner in another program that it is its turn, and how things stand."""
        checks = [verdict.record() for verdict in context.verdicts()]
        self._trace.emit("OBSERVE", "tree", "", {"asks": True, "status": context.status(), "checks": checks})

    def command(self, command: AnyCommand, state: RoverState) -> None:
        data: dict[str, Any] = {"state": state.record()}
        if command is Command.MOVE_STOP and self._last_command is command:
            data["repeat"] = True
        self._last_command = command
        self._trace.emit("ACT", "rover", command.value, data, tool_name=command.value)

    def result(self, result: StepResult, step: Step, charge: float) -> None:
        """The event's own `cost` corrects the price that the step was charged as it began."""
        record = step.record
        data: dict[str, Any] = {**_mark_of(step), "cost": charge}
        if capture := record.capture:
            data.update(is_good=capture.is_good, image=capture.image, image_topic=capture.image_topic)
        if record.status:
            data["status"] = record.status
        if (travel := record.travel).path_m:
            data.update(path_m=round(travel.path_m, 3), displacement_m=round(travel.displacement_m, 3))
        if record.last_failure and record.last_failure.refused and not result.ok:
            data["refused"] = True
        if record.refusals:
            data["refusals"] = list(
                map(_refusal, record.foreseen or [each.reason for each in record.refusals])
            )
        if result.error and result.error.guard:
            data["guard"] = result.error.guard
        fields = {"tool_name": result.subtree, "ok": result.ok, "score": capture.score if capture else None}
        self._trace.emit(
            "RESULT",
            "tree",
            result.text,
            data,
            error=result.error,
            cost=round(charge - step.price, 2) or None,
            **fields,
        )

    def summary(self, ending: Ending, context: Context, *, standstill: bool) -> Event:
        passing, status, totals = context.passing, context.status(), self._trace.totals
        goal = self._spec.goal
        checked_by, verdicts = goal.verdicts(context)
        is_claim = ending.outcome == "done" and checked_by is None and not isinstance(goal, OperatorsPlan)
        text = account(
            ending,
            language_of(goal.text),
            passing=passing,
            status=status,
            basis="plan"
            if isinstance(goal, OperatorsPlan) and not goal.checks
            else _basis(context.progress.checklist),
        )
        totals.advance(ts=self._trace.ts, tick=self._trace.tick)
        data = {
            "outcome": ending.outcome,
            "image": passing.image if passing else None,
            "state": context.pilot.state.record(),
            "standstill": standstill,
            "checks": [verdict.record() for verdict in verdicts],
            "checked_by": checked_by,
            "claim": is_claim,
            "status": status,
            "answer": ending.answer or None,
            "account": text,
            "totals": totals.record(),
        }
        return self._trace.emit(
            "SUMMARY",
            "tree",
            text,
            data,
            ok=ending.outcome in GOOD_OUTCOMES and not is_claim,
            error=ending.reason,
            score=passing.score if passing else None,
            cost=round(totals.cost, 2),
        )


def _name_of(decision: Decision) -> str:
    return decision.subtree if decision.plan is None else PLAN


def _mark_of(step: Step) -> dict[str, Any]:
    """A single choice has none."""
    mark = {"step": step.number, "line": step.position.line, "round": list(step.position.round)}
    return {key: value for key, value in mark.items() if value and step.position.line}


def _basis(checklist: Checklist) -> Basis:
    return "checks" if checklist.shows_something else "idle checks" if checklist.checks else "none"


def _refusal(reason: Reason) -> dict[str, str]:
    return {"code": reason.code, "reason": str(reason), **({"guard": reason.guard} if reason.guard else {})}
