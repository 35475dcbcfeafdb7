"""A fork beside its parent, and the settings that held in each part of a run."""

import itertools
from typing import Any

from curiosity_bt.review.world import light_of, mast_yaw_of, threshold_of
from curiosity_bt.tracing.decisions import outline_of
from curiosity_bt.tracing.payloads import Start, as_text
from curiosity_bt.tracing.reader import Run


def phases_of(start: Start) -> list[tuple[int, dict[str, Any]]]:
    """The world from each decision at which the settings changed. The first is from 0."""
    firsts = [0, *(each.until for each in start.earlier_configs)]
    configs = [*(each.config for each in start.earlier_configs), start.config]
    worlds = (start.model_copy(update={"config": config}) for config in configs)
    return [
        (first, {"threshold": threshold_of(then), "light": light_of(then), "mastYaw": mast_yaw_of(then)})
        for first, then in zip(firsts, worlds, strict=True)
    ]


def prompts_of(start: Start) -> list[dict[str, Any]]:
    """The system prompt from each decision on."""
    earlier = [(each.until, each.prompt) for each in start.earlier_prompts]
    firsts = [1, *(until for until, _ in earlier)]
    texts = [*(text for _, text in earlier), start.prompt]
    return [{"from": first, "text": text} for first, text in zip(firsts, texts, strict=True)]


def changes_of(start: Start) -> dict[str, tuple[str, ...]]:
    """The settings that a fork or a replay changed, each before and after."""
    changes = start.fork_changes or start.replay_changes
    return {key: tuple(map(as_text, values)) for key, values in changes.items()}


def fork_of(run: Run) -> dict[str, Any] | None:
    start = Start.of(run.start)
    if start.fork_at is None:
        return None
    own, parent = outline_of(run), start.parent
    return {
        "at": start.fork_at,
        "choice": start.fork_choice,
        "own": own,
        "parent": parent,
        "rows": list(itertools.zip_longest(parent.decisions, own.decisions)) if parent else [],
    }
