"""One line of the Trace."""

from dataclasses import dataclass
from typing import Any, Literal

FORMAT = 1
TRACE_FILE = "trace.jsonl"
REPORT_FILE = "report.html"

Kind = Literal["START", "OBSERVE", "HYPOTHESIZE", "DECIDE", "ACT", "TICK", "RESULT", "ERROR", "SUMMARY"]
Actor = Literal["operator", "planner", "tree", "rover"]
Outcome = Literal["success", "answered", "done", "gave_up", "failed", "aborted"]
GOOD_OUTCOMES = ("success", "answered", "done")


@dataclass(slots=True)
class Event:
    """An event, as docs/trace.md describes it. Treat it as read-only; freezing would slow every tick."""

    seq: int
    ts: float
    tick: int
    kind: Kind
    actor: Actor
    decision: int | None
    message: str
    data: dict[str, Any]
    tool_name: str | None = None
    ok: bool | None = None
    error_reason: str | None = None
    score: float | None = None
    cost: float | None = None

    def record(self) -> dict[str, Any]:
        """The JSON object: the seven fields that are always there, and the others where they apply."""
        record: dict[str, Any] = {
            "seq": self.seq,
            "ts": self.ts,
            "tick": self.tick,
            "kind": self.kind,
            "actor": self.actor,
            "decision": self.decision,
            "message": self.message,
        }
        if self.kind != "TICK":
            for name in ("tool_name", "ok", "error_reason", "score", "cost"):
                if (value := getattr(self, name)) is not None:
                    record[name] = value
        if self.data:
            record["data"] = self.data
        return record
