"""A mission as the supervisor serves it: the wait for the rover, the run, the report and the result."""

import concurrent.futures
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rclpy.task import Future

from curiosity_bt.action import Mission as MissionAction
from curiosity_bt.missions.mission import Mission
from curiosity_bt.missions.spec import MissionSpec
from curiosity_bt.nodes.supervisor.broadcast import sendable
from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.payloads import Action, Summary
from curiosity_bt.tracing.story import check_text

NOT_STARTED = "not_started"


@dataclass(kw_only=True)
class ServedMission:
    handle: Any = None
    """The action's goal. None for the goal that the node was started with."""
    make_spec: Callable[[bool], MissionSpec] | None = None
    """Takes whether the rover has an arm."""
    mission: Mission | None = None
    folder: Path | None = None
    report: "concurrent.futures.Future[Path] | None" = None
    result: Future = field(default_factory=Future)
    _subtree: str = ""

    def tell(self, kind: str, message: str, decision: int | None = None) -> None:
        if self.handle is not None:
            feedback = MissionAction.Feedback(
                decision=decision or 0, kind=kind, subtree=sendable(self._subtree), message=sendable(message)
            )
            self.handle.publish_feedback(feedback)

    def follow(self, event: Event) -> None:
        if event.kind == "DECIDE":
            self._subtree = event.message
        if event.kind != "TICK" and not (event.kind == "ACT" and Action.of(event).repeat):
            self.tell(event.kind, event.message, event.decision)

    def end_unstarted(self, reason: str, *, outcome: str = NOT_STARTED) -> None:
        self.result.set_result(MissionAction.Result(ok=False, outcome=outcome, message=sendable(reason)))

    @property
    def exit_status(self) -> int:
        """That of `curiosity-bt run`, for a mission that has ended."""
        result = self.result.result()
        if self.mission is not None and self.mission.trace.damage:
            return 1
        return 0 if result.ok else {"done": 3, "aborted": 130}.get(result.outcome, 1)

    def end(self) -> None:
        assert self.mission is not None and self.mission.summary is not None and self.folder is not None
        summary, damage = self.mission.summary, self.mission.trace.damage
        image = Summary.of(summary).image
        result = MissionAction.Result(
            ok=bool(summary.ok) and not damage,
            outcome=Summary.of(summary).outcome,
            message=sendable(damage or summary.message),
            folder=sendable(str(self.folder)),
            image=sendable(str(self.folder / image)) if image else "",
            checked_by=Summary.of(summary).checked_by or "",
            checks=list(map(check_text, Summary.of(summary).checks)),
            score=float(summary.score or 0),
        )
        self.result.set_result(result)
