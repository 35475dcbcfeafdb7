"""Writes a mission's events."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import datetime, timezone
from typing import Any

from curiosity_bt.agent.belief import BeliefReader
from curiosity_bt.agent.llm.rules import rules_hash
from curiosity_bt.agent.planner import Decision, PlannerError
from curiosity_bt.behaviors.context import Context
from curiosity_bt.common.version import VERSION
from curiosity_bt.missions.account import Ending, account
from curiosity_bt.missions.goals import language_of
from curiosity_bt.missions.operator.steering import Steer
from curiosity_bt.missions.spec import MissionSpec
from curiosity_bt.rover.reason import Reason
from curiosity_bt.rover.vocabulary import Command, Pose, RoverState
from curiosity_bt.tracing.events import FORMAT, GOOD_OUTCOMES, Actor, Event
from curiosity_bt.tracing.payloads import Approval
from curiosity_bt.tracing.writer import Trace
from curiosity_bt.trees.approval import Proposal
from curiosity_bt.trees.parameters import Call
from curiosity_bt.trees.plan import Plan
from curiosity_bt.trees.step import StepResult


class Journal:
    def __init__(self, trace: Trace, spec: MissionSpec) -> None:
        self._trace = trace
        self._spec = spec
        self._read_belief = BeliefReader(spec.config.belief)
        self._last_command: Command | None = None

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

    def decision(self, decision: Decision, *, title: str, costs: Sequence[float]) -> None:
        """The event has the cost of the first step. A later step is charged when it begins."""
        reasoning: dict[str, Any] = {"belief": self._read_belief(decision.hypothesis)}
        if decision.thought is not None:
            reasoning["thought"] = decision.thought
        self._trace.emit("OBSERVE", "planner", decision.observation)
        self._trace.emit("HYPOTHESIZE", "planner", decision.hypothesis, reasoning)
        data = {**decision.details, "params": dict(decision.params)}
        if decision.then:
            data["then"] = [
                {**_record(call), "cost": cost} for call, cost in zip(decision.then, costs[1:], strict=True)
            ]
        if decision.require:
            data["require"] = list(decision.require)
        self._trace.emit("DECIDE", "planner", title, data, tool_name=decision.subtree, cost=costs[0])

    def next_step(self, plan: Plan, cost: float) -> None:
        step, number = plan.step, plan.index + 1
        message = f"step {number} of {len(plan.steps)}: {step.title}"
        data = {"step": number, "params": dict(step.call.params)}
        self._trace.emit("OBSERVE", "tree", message, data, tool_name=step.call.subtree, cost=cost)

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

    def proposal(self, proposal: Proposal) -> None:
        first, *then = (_record(Call(subtree.name, params)) for subtree, params in proposal.steps)
        data = {"proposal": {**first, "then": then, "cost": proposal.cost, "checks": list(proposal.checks)}}
        self._trace.emit(
            "OBSERVE", "tree", f"{proposal.text} awaits approval", data, tool_name=proposal.subtree.name
        )

    def ruling(self, ruling: Approval, message: str, *, cost: float | None = None) -> None:
        approval = {"verdict": ruling.verdict, "params": dict(ruling.params), "reason": ruling.reason}
        self._trace.emit("OBSERVE", "operator", message, {"approval": approval}, cost=cost)

    def abort(self, reason: str) -> None:
        self._trace.emit("OBSERVE", "operator", str(reason), {"abort": True})

    def steer(self, steer: Steer) -> None:
        message = {"pause": "Paused by the operator", "resume": "Resumed by the operator"}.get(steer.kind)
        self._trace.emit("OBSERVE", "operator", message or steer.text, {"steer": steer.kind})

    def asking(self, context: Context) -> None:
        """Tells a planner in another program that it is its turn, and how things stand."""
        checks = [verdict.record() for verdict in context.verdicts()]
        self._trace.emit("OBSERVE", "tree", "", {"asks": True, "status": context.status(), "checks": checks})

    def command(self, command: Command, state: RoverState) -> None:
        data: dict[str, Any] = {"state": state.record()}
        if command is Command.MOVE_STOP and self._last_command is command:
            data["repeat"] = True
        self._last_command = command
        self._trace.emit("ACT", "rover", command.value, data, tool_name=command.value)

    def result(self, result: StepResult, plan: Plan, cost: float) -> None:
        record = plan.step.record
        data: dict[str, Any] = {"step": plan.index + 1, "cost": cost} if len(plan.steps) > 1 else {}
        if capture := record.capture:
            data.update(is_good=capture.is_good, image=capture.image, image_topic=capture.image_topic)
        if record.status:
            data["status"] = record.status
        if (travel := record.travel).path_m:
            data.update(path_m=round(travel.path_m, 3), displacement_m=round(travel.displacement_m, 3))
        if record.last_failure and record.last_failure.refused and not result.ok:
            data["refused"] = True
        if record.refusals:
            data["refusals"] = [_refusal(each.reason) for each in record.refusals]
        if result.error and result.error.guard:
            data["guard"] = result.error.guard
        fields = {"tool_name": result.subtree, "ok": result.ok, "score": capture.score if capture else None}
        self._trace.emit("RESULT", "tree", result.text, data, error=result.error, **fields)

    def summary(self, ending: Ending, context: Context, *, standstill: bool) -> Event:
        passing, status, totals = context.passing, context.status(), self._trace.totals
        text = account(
            ending,
            language_of(self._spec.goal.text),
            passing=passing,
            status=status,
            is_checked=bool(context.checklist.checks),
        )
        checked_by, verdicts = self._spec.goal.verdicts(context)
        totals.advance(ts=self._trace.ts, tick=self._trace.tick)
        data = {
            "outcome": ending.outcome,
            "image": passing.image if passing else None,
            "state": context.pilot.state.record(),
            "standstill": standstill,
            "checks": [verdict.record() for verdict in verdicts],
            "checked_by": checked_by,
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
            ok=ending.outcome in GOOD_OUTCOMES and (ending.outcome != "done" or checked_by is not None),
            error=ending.reason,
            score=passing.score if passing else None,
            cost=round(totals.cost, 2),
        )


def _record(call: Call) -> dict[str, Any]:
    return {"subtree": call.subtree, "params": dict(call.params)}


def _refusal(reason: Reason) -> dict[str, str]:
    return {"code": reason.code, "reason": str(reason), **({"guard": reason.guard} if reason.guard else {})}
