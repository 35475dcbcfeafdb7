"""A run as a table, with one row for each step that began."""

from dataclasses import dataclass, field
from typing import Any

from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.payloads import (
    Approval,
    Choice,
    Hypothesis,
    Observation,
    Result,
    State,
    payload_of,
    tick_of,
)


@dataclass(kw_only=True)
class StepRow:
    """The columns of a step, as docs/trace.md explains them. `ok` is None for a step without a result."""

    decision: int | None
    step: int
    subtree: str
    params: dict[str, Any]
    proposed_params: dict[str, Any]
    ruling: str = ""
    observation: str = ""
    hypothesis: str = ""
    cost: float
    ok: bool | None = None
    refused: bool = False
    error_code: str = ""
    result: str = ""
    score: float | None = None
    image: str = ""
    start_s: float
    end_s: float | None = None
    x_m: float | None = None
    y_m: float | None = None
    yaw_rad: float | None = None
    requests: int = 0
    tokens: int | None = None


@dataclass
class _Decision:
    """What is known of a decision before its steps."""

    observation: str = ""
    hypothesis: str = ""
    ruling: str = ""
    requests: int = 0
    tokens: int | None = None
    proposed: list[dict[str, Any]] = field(default_factory=list)


def steps_of(events: list[Event]) -> list[StepRow]:
    rows: list[StepRow] = []
    decisions: dict[int | None, _Decision] = {}
    ending: StepRow | None = None  # It gets the state of its last tick, whose line follows its RESULT.
    state: State | None = None
    for event in events:
        if event.kind == "TICK":
            state = tick_of(event).get("state", state)
            if ending and ending.end_s == event.ts:
                _place(ending, state)
            continue
        known = decisions.setdefault(event.decision, _Decision())
        payload = payload_of(event)
        if event.actor == "planner" and (requests := getattr(payload, "requests", 0)):
            known.requests += requests
            if tokens := getattr(payload, "tokens", None):
                known.tokens = (known.tokens or 0) + tokens.get("prompt", 0) + tokens.get("completion", 0)
        match payload:
            case Observation() if event.actor == "planner":
                known.observation = event.message
            case Hypothesis():
                known.hypothesis = event.message
            case Choice():
                known.proposed = [payload.params, *(step.params for step in payload.then)]
                rows.append(_begun(event, 1, known))
                rows[-1].requests, rows[-1].tokens = known.requests, known.tokens
            case Observation(step=int() as number) if 0 < number <= len(known.proposed):
                rows.append(_begun(event, number, known))
            case Observation(approval=Approval() as ruling) if rows:
                known.ruling = rows[-1].ruling = ruling.verdict
                rows[-1].cost = round(rows[-1].cost + (event.cost or 0), 2)
                if ruling.verdict == "edit":  # A later step's keys have its number in front.
                    rows[-1].params = {key: value for key, value in ruling.params.items() if "." not in key}
            case Result() if rows:
                ending = row = rows[-1]
                row.ok, row.result, row.score, row.end_s = event.ok, event.message, event.score, event.ts
                row.refused, row.error_code, row.image = payload.refused, payload.error_code, payload.image
                _place(row, state)
    return rows


def _begun(event: Event, number: int, known: _Decision) -> StepRow:
    return StepRow(
        decision=event.decision,
        step=number,
        subtree=event.tool_name or "",
        params=event.data.get("params", {}),
        proposed_params=known.proposed[number - 1],
        ruling=known.ruling,
        observation=known.observation,
        hypothesis=known.hypothesis,
        cost=event.cost or 0.0,
        start_s=event.ts,
    )


def _place(row: StepRow, state: State | None) -> None:
    if state and not state.get("stale"):
        row.x_m, row.y_m, row.yaw_rad = state["x"], state["y"], state["yaw"]
