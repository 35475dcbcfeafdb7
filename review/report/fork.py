"""A fork beside its parent, and the settings that held in each part of a run."""

import contextlib
import itertools
from pathlib import PurePath
from typing import Any

from curiosity_bt.common.errors import InputError
from curiosity_bt.review.world import light_of, mast_yaw_of, threshold_of
from curiosity_bt.tracing.outline import changes_between, outline_of
from curiosity_bt.tracing.payloads import Outline, Start, as_text
from curiosity_bt.tracing.reader import Run, read_run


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
    """The system prompt from each decision on. The first release did not record the one before a fork."""
    earlier = [(each.until, each.prompt) for each in start.earlier_prompts or ()]
    if start.earlier_prompts is None and start.earlier_configs:
        earlier = [(start.earlier_configs[-1].until, "")]
    firsts = [1, *(until for until, _ in earlier)]
    texts = [*(text for _, text in earlier), start.prompt]
    return [{"from": first, "text": text} for first, text in zip(firsts, texts, strict=True)]


def fork_of(run: Run) -> dict[str, Any] | None:
    start = Start.of(run.start)
    if start.fork_at is None:
        return None
    own = outline_of(run)
    parent, changes = start.parent or _parent_beside(run, start, own), start.fork_changes
    if changes is None and start.earlier_configs:
        changes = changes_between(start.earlier_configs[-1].config, start.config)
    changed = {key: tuple(map(as_text, values)) for key, values in (changes or {}).items()}
    return {
        "at": start.fork_at,
        "tick": first_tick_of(run, start.fork_at),
        "choice": start.fork_choice,
        "changes": changed,
        "own": own,
        "parent": parent,
        "rows": list(itertools.zip_longest(parent.decisions, own.decisions)) if parent else [],
    }


def _parent_beside(run: Run, start: Start, own: Outline) -> Outline | None:
    """A fork of the first release only names its parent. A folder of that name counts if it began alike."""
    if PurePath(start.replay_of).name == start.replay_of != "..":
        with contextlib.suppress(InputError, ValueError):
            other = read_run(run.folder.resolve().parent / start.replay_of)
            theirs, found, shared = Start.of(other.start), outline_of(other), (start.fork_at or 1) - 1
            if (theirs.goal, theirs.seed, found.decisions[:shared]) == (
                start.goal,
                start.seed,
                own.decisions[:shared],
            ):
                return found
    return None
