"""Writes a mission's events."""

import math
from collections.abc import Mapping
from dataclasses import asdict
from datetime import datetime, timezone
from typing import Any

from curiosity_bt.behaviors.context import Context, Findings
from curiosity_bt.config.version import VERSION
from curiosity_bt.rover.vocabulary import Command, Pose, RoverState
from curiosity_bt.tracing.events import FORMAT, GOOD_OUTCOMES, Event
from curiosity_bt.tracing.writer import Trace
from curiosity_bt.trees.account import Ending, account
from curiosity_bt.trees.approval import Ruling
from curiosity_bt.trees.orders import Orders
from curiosity_bt.trees.planner import Decision, Setback, Step


class Journal:
    def __init__(self, trace: Trace, orders: Orders) -> None:
        self._trace = trace
        self._orders = orders
        self._last_command: Command | None = None

    def start(self, state: RoverState, *, approve: bool) -> None:
        orders = self._orders
        data = {
            "format": FORMAT,
            "goal": orders.goal.text,
            "goal_kind": orders.goal.kind,
            "language": orders.goal.language,
            "model": None,
            **orders.planner.card,
            "seed": orders.seed,
            "version": VERSION,
            "started": datetime.now(timezone.utc).isoformat(timespec="seconds"),
            "approve": approve,
            "offered": list(orders.catalogue.offered),
            "carryover": asdict(orders.carryover),
            "state": state.record(),
            **orders.details,
            "config": orders.config.model_dump(mode="json"),
        }
        self._trace.emit("START", "operator", orders.goal.text, data)

    def decision(self, decision: Decision, *, title: str, cost: float) -> None:
        reasoning: dict[str, Any] = {"belief": self._orders.read_belief(decision.hypothesis)}
        if decision.thought is not None:
            reasoning["thought"] = decision.thought
        self._trace.emit("OBSERVE", "planner", decision.observation)
        self._trace.emit("HYPOTHESIZE", "planner", decision.hypothesis, reasoning)
        data = {**decision.details, "params": dict(decision.params)}
        self._trace.emit("DECIDE", "planner", title, data, tool_name=decision.subtree, cost=cost)

    def setback(self, setback: Setback) -> None:
        data = {**setback.details, "retry": setback.retry}
        self._trace.emit("ERROR", "planner", setback.reason, data, ok=False, error_reason=setback.reason)

    def fault(self, reason: str, data: dict[str, Any] | None = None) -> None:
        self._trace.emit("ERROR", "tree", reason, data, ok=False, error_reason=reason)

    def jump(self, before: Pose, after: Pose) -> None:
        ends = [[round(value, 3) for value in (pose.x_m, pose.y_m, pose.yaw_rad)] for pose in (before, after)]
        texts = [f"X {x:.1f} m, Y {y:.1f} m, heading {math.degrees(yaw):.0f} deg" for x, y, yaw in ends]
        self.fault(
            f"The pose jumped from {texts[0]} to {texts[1]}", {"jump": {"from": ends[0], "to": ends[1]}}
        )

    def dropped(self, usage: Mapping[str, Any]) -> None:
        self._trace.emit("OBSERVE", "tree", "The request to the model was dropped", dict(usage))

    def proposal(self, title: str, decision: Decision) -> None:
        data = {"proposal": {"subtree": decision.subtree, "params": dict(decision.params)}}
        self._trace.emit("OBSERVE", "tree", f"{title} awaits approval", data, tool_name=decision.subtree)

    def ruling(self, ruling: Ruling, message: str, *, cost: float | None = None) -> None:
        approval = {"verdict": ruling.verdict, "params": dict(ruling.params), "reason": ruling.reason}
        self._trace.emit("OBSERVE", "operator", message, {"approval": approval}, cost=cost)

    def abort(self, reason: str) -> None:
        self._trace.emit("OBSERVE", "operator", reason, {"abort": True})

    def command(self, command: Command, state: RoverState) -> None:
        data: dict[str, Any] = {"state": state.record()}
        if command is Command.MOVE_STOP and self._last_command is command:
            data["repeat"] = True
        self._last_command = command
        self._trace.emit("ACT", "rover", command.value, data, tool_name=command.value)

    def result(self, step: Step, findings: Findings, *, error_reason: str | None) -> None:
        data: dict[str, Any] = {}
        if capture := findings.capture:
            data.update(is_good=capture.is_good, image=capture.image, image_topic=capture.image_topic)
        if findings.status:
            data["status"] = findings.status
        if (travel := findings.travel).path_m:
            data.update(path_m=round(travel.path_m, 3), displacement_m=round(travel.displacement_m, 3))
        if findings.refused and not step.ok:
            data["refused"] = True
        self._trace.emit(
            "RESULT",
            "tree",
            step.result,
            data,
            tool_name=step.subtree,
            ok=step.ok,
            error_reason=error_reason,
            score=capture.score if capture else None,
        )

    def summary(self, ending: Ending, context: Context, *, standstill: bool) -> Event:
        passing, status, totals = context.passing, context.status(), self._trace.totals
        text = account(ending, self._orders.goal.language, passing=passing, status=status)
        totals.advance(ts=self._trace.ts, tick=self._trace.tick)
        data = {
            "outcome": ending.outcome,
            "image": passing.image if passing else None,
            "state": context.pilot.state.record(),
            "standstill": standstill,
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
            ok=ending.outcome in GOOD_OUTCOMES,
            error_reason=ending.reason or None,
            score=passing.score if passing else None,
            cost=round(totals.cost, 2),
        )
