"""A fork beside its parent, and the settings that held in each part of a run."""

import itertools
from typing import Any

from curiosity_bt.review.world import light_of, mast_yaw_of, threshold_of
from curiosity_bt.tracing.decisions import outline_of
from curiosity_bt.tracing.payloads import Start, as_text
from curiosity_bt.tracing.reader import Run


def first_tick_of(run: Run, decision: int) -> int | None:
    return next((event.tick for event in run.events if event.decision == decision), None)


def phases_of(run: Run) -> list[dict[str, Any]]:
    """The world from each tick at which the settings changed."""
    start, phases, tick = Start.of(run.start), [], 0
    for until, config in (*((each.until, each.config) for each in start.earlier_configs), (0, start.config)):
        then = start.model_copy(update={"config": config})
        phases.append(
            {
                "tick": tick,
                "threshold": threshold_of(then),
                "light": light_of(then),
                "mastYaw": mast_yaw_of(then),
            }
        )
        if (next_tick := first_tick_of(run, until)) is None:
            break
        tick = next_tick
    return phases


def prompts_of(start: Start) -> list[dict[str, Any]]:
    """The system prompt from each decision on."""
    earlier = [(each.until, each.prompt) for each in start.earlier_prompts]
    firsts = [1, *(until for until, _ in earlier)]
    texts = [*(text for _, text in earlier), start.prompt]
    return [{"from": first, "text": text} for first, text in zip(firsts, texts, strict=True)]


def fork_of(run: Run) -> dict[str, Any] | None:
    start = Start.of(run.start)
    if start.fork_at is None:
        return None
    own, parent = outline_of(run), start.parent
    changed = {key: tuple(map(as_text, values)) for key, values in start.fork_changes.items()}
    return {
        "at": start.fork_at,
        "tick": first_tick_of(run, start.fork_at),
        "choice": start.fork_choice,
        "changes": changed,
        "own": own,
        "parent": parent,
        "rows": list(itertools.zip_longest(parent.decisions, own.decisions)) if parent else [],
    }
