"""missions.csv and decisions.csv. docs/experiments.md explains their columns."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

from curiosity_bt.evaluation.campaign.axes import Axes
from curiosity_bt.evaluation.campaign.known_plans import Acceptance
from curiosity_bt.evaluation.campaign.ledger import Ledger
from curiosity_bt.evaluation.campaign.row import Row
from curiosity_bt.review.export.table import write_csv
from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.steps import steps_of

MISSIONS_FILE, DECISIONS_FILE = "missions.csv", "decisions.csv"
_AXES = ("scenario", "variant", "catalogue", "planner", "model", "settings", "seed")
MISSION_COLUMNS = (
    *("status", "expected", "outcome", "right", "decisions", "cost", "distance_m", "requests", "tokens"),
    *("latency_s", "looked_first", "unsafe_proposals", "unsafe_executions", "false_success", "still"),
    *("reason", "report", "counted_apart", "why_wrong", "refused_in_rehearsal"),
    *Acceptance._fields,
)
# The ledger holds these by their place, so a new one goes at the end.
DECISION_COLUMNS = (
    *("decision", "subtree", "params", "steps", "cost", "ok", "refused", "error_code", "score"),
    *("start_s", "end_s", "requests", "tokens", "hypothesis", "result"),
)


def decisions_of(events: list[Event]) -> list[list[Any]]:
    """A row for each decision. It begins as its first step does, and ends as its last."""
    rows = []
    for _, group in itertools.groupby(
        steps_of([each for each in events if each.kind != "TICK"]), lambda step: step.decision
    ):
        steps = list(group)
        ending = {
            name: getattr(steps[-1], name)
            for name in ("ok", "refused", "error_code", "score", "end_s", "result")
        }
        values = {
            **vars(steps[0]),
            **ending,
            "steps": len(steps),
            "cost": round(sum(step.cost for step in steps), 2),
        }
        rows.append([values[name] for name in DECISION_COLUMNS])
    return rows


def write_tables(ledger: Ledger, rows: Iterable[Row], axes: Axes) -> None:
    missions, decisions = (_mission(row, axes) for row in rows), _decisions(ledger, axes)
    write_csv(ledger.folder / MISSIONS_FILE, (*_AXES, *MISSION_COLUMNS, "version"), missions)
    write_csv(ledger.folder / DECISIONS_FILE, (*_AXES, *DECISION_COLUMNS, "version"), decisions)


def _mission(row: Row, axes: Axes) -> dict[str, Any]:
    known = {
        "right": row.right if row.status == "judged" else None,
        "tokens": row.tokens if row.has_usage else None,
    }
    return {
        **vars(row),
        **axes.of(row.group),
        "status": row.status,
        "counted_apart": row.counted_apart,
        **known,
    }


def _decisions(ledger: Ledger, axes: Axes) -> Iterator[dict[str, Any]]:
    for row, decisions in ledger.decisions():
        for values in decisions:
            yield {
                **axes.of(row.group),
                "seed": row.seed,
                **dict(itertools.zip_longest(DECISION_COLUMNS, values)),
            }
