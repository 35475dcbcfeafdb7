"""What a fork records of its parent, and what differs between the two."""

import math
from collections.abc import Mapping
from typing import Any

from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.payloads import Observation, Outline, Start, Summary, tick_of
from curiosity_bt.tracing.reader import Run

_MOST_POINTS = 400
_STEP_M = 0.1


def outline_of(run: Run) -> Outline:
    titles: dict[int | None, str] = {}
    results: dict[int | None, list[str]] = {}
    path: list[tuple[float, float]] = []
    for event in run.events:
        if event.kind == "DECIDE":
            titles[event.decision], decide = event.message, event
        elif (
            event.kind == "OBSERVE"
            and event.decision in titles
            and (ruling := Observation.of(event).approval)
        ):
            titles[event.decision] = (
                edited_title(decide, ruling.params) if ruling.verdict == "edit" else decide.message
            )
        elif event.kind == "RESULT":
            results.setdefault(event.decision, []).append(event.message)
        elif (state := tick_of(event).get("state")) and not state.get("stale"):
            place = (state["x"], state["y"])
            path += [place] if not path or math.dist(path[-1], place) >= _STEP_M else []
    return Outline(
        planner=Start.of(run.start).planner_label,
        outcome="unchecked" if run.summary and Summary.of(run.summary).is_unchecked_claim else run.outcome,
        totals=run.totals,
        decisions=[(title, " → ".join(results.get(number, ()))) for number, title in titles.items()],
        path=[*path[: -1 : len(path) // _MOST_POINTS + 1], *path[-1:]],
    )


def edited_title(decide: Event, params: Mapping[str, Any]) -> str:
    """The title of what ran after an edit. A later step's keys have its number in front."""
    titles = []
    for number, name in enumerate(
        [decide.tool_name, *(each["subtree"] for each in decide.data.get("then", ()))], 1
    ):
        own = {
            key.rpartition(".")[2]: value
            for key, value in params.items()
            if (key.rpartition(".")[0] or "1") == str(number)
        }
        shown = [
            f"{key}={str(value).removesuffix('.0')}"
            for key, value in own.items()
            if f"{key}=" in decide.message
        ]
        titles.append(f"{name}({', '.join(shown)})" if shown else str(name))
    return ", then ".join(titles)


def changes_between(before: Any, after: Any, key: str = "") -> dict[str, tuple[Any, Any]]:
    """The old and the new value of each dotted key that differs in two configs."""
    if not (isinstance(before, Mapping) and isinstance(after, Mapping)):
        return {} if before == after else {key: (before, after)}
    pairs = (
        changes_between(before.get(name), after.get(name), f"{key}.{name}".lstrip("."))
        for name in {**before, **after}
    )
    return {name: values for each in pairs for name, values in each.items()}
