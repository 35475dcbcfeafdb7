"""A run's steps as the rows of a table."""

import ast
import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from curiosity_bt.tracing.decisions import RecordedDecision, RecordedStep, decisions_of
from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.payloads import Choice, Result


@dataclass(kw_only=True)
class StepRow:
    """The columns of a step, as docs/trace.md explains them. `ok` is None for a step without a result."""

    decision: int
    step: int | None
    subtree: str
    params: dict[str, Any]
    proposed_params: dict[str, Any] | None
    ruling: str
    observation: str
    hypothesis: str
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
    line: int | None
    round: list[int] | None


def steps_of(events: Iterable[Event]) -> list[StepRow]:
    return [row for decision in decisions_of(events) for row in rows_of(decision)]


def rows_of(decision: RecordedDecision) -> Iterator[StepRow]:
    usages = [usage for event, usage in decision.usages if event.actor == "planner"]
    for step in decision.steps:
        mark, params = step.mark, step.params
        row = StepRow(
            decision=decision.number,
            step=mark.step or (1 if step.first.kind == "DECIDE" else None),
            subtree=step.first.tool_name or "",
            params=params,
            proposed_params=_proposed(decision, step, params),
            ruling=decision.verdict,
            observation=decision.observation,
            hypothesis=decision.hypothesis.message if decision.hypothesis else "",
            cost=step.cost,
            start_s=step.first.ts,
            line=mark.line,
            round=mark.round or None,
        )
        if event := step.result:
            result = Result.of(event)
            row.ok, row.result, row.score, row.end_s = event.ok, event.message, event.score, event.ts
            row.refused, row.error_code, row.image = result.refused, result.error_code, result.image or ""
        if state := step.state:
            row.x_m, row.y_m, row.yaw_rad = state["x"], state["y"], state["yaw"]
        if step is decision.steps[0]:
            row.requests = sum(each.requests for each in usages)
            row.tokens = sum(each.token_count for each in usages) if any(e.tokens for e in usages) else None
        yield row


def _proposed(
    decision: RecordedDecision, step: RecordedStep, params: dict[str, Any]
) -> dict[str, Any] | None:
    """The parameters before any edit. None if the edited line of a plan held more than plain values."""
    if decision.choice is None or decision.verdict != "edit":
        return params
    choice, index = Choice.of(decision.choice), (step.mark.line or 1) - 1
    if choice.plan is None or decision.plan is None:
        return choice.params
    with contextlib.suppress(IndexError, SyntaxError, ValueError, TypeError, RecursionError):
        before, after = (plan.split("\n")[index].strip() for plan in (choice.plan, decision.plan))
        if before == after:
            return params
        if isinstance(call := ast.parse(before, mode="eval").body, ast.Call):
            given = [*zip(params, call.args, strict=False), *((str(e.arg), e.value) for e in call.keywords)]
            return {name: ast.literal_eval(value) for name, value in given}
    return None
