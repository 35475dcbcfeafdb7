"""What the report points out along a run: the timeline's marks, and the story."""

from collections.abc import Iterator, Sequence

from curiosity_bt.review.report.texts import Phrase
from curiosity_bt.tracing.grouping import Group, Line
from curiosity_bt.tracing.payloads import Choice, Result, StepMark
from curiosity_bt.tracing.story import StoryLine, is_refusal, round_text, tell
from curiosity_bt.tracing.text import printable

Mark = tuple[int, str, str]
"""A tick, a kind and a text."""
_IN_THE_HEADLINE = ("measured", "totals")
_RUNS = ": running"


def marks_of(line: Line) -> Iterator[Mark]:
    """The page adds those of the decisions and the fork."""
    event = line.first
    if event.kind == "RESULT":
        result = Result.of(event)
        yield from ((event.tick, "refusal", each.reason) for each in result.refusals)
        if result.error_code == "rehearsal_failed" and not result.refusals:
            yield event.tick, "refusal", event.message
        elif not (event.ok or is_refusal(event) or result.error_code == "aborted"):
            yield event.tick, "error", event.message
    elif event.kind == "ERROR":
        yield event.tick, "error", event.message
    elif line.repeats:
        yield line.repeats[0].tick, "repeat", f"move_stop × {len(line.repeats)}"
    elif event.kind == "OBSERVE" and event.score is not None:
        yield event.tick, "capture", event.message
    elif event.kind == "OBSERVE" and event.actor == "operator":
        yield event.tick, "operator", event.message


def story_of(groups: Sequence[Group]) -> Iterator[tuple[str, list[tuple[int, StoryLine, Phrase | None]]]]:
    """Each group that has something to tell: its actor, and its lines with their ticks."""
    for each in groups:
        lines = (
            (line, told) for line in each.lines for told in tell(line) if told.label not in _IN_THE_HEADLINE
        )
        if story := [(line.first.tick, told, _phrase(line, told)) for line, told in lines]:
            yield each.actor, story


def _phrase(line: Line, told: StoryLine) -> Phrase | None:
    """For the lines that add words of their own to the Trace's."""
    event = line.first
    if told.label == "repeated":
        return Phrase(
            "story.blind" if line.repeats_blindly else "story.repeated", {"count": len(line.repeats)}
        )
    if told.label == "choice" and event.cost is not None and not Choice.of(event).plan:
        return Phrase(
            "story.choice", {"title": f"#{event.decision} {event.message}", "cost": f"{event.cost:g}"}
        )
    if told.label == "step" or (told.label == "result" and event.tool_name == "plan"):
        mark = StepMark.of(event)
        values = {"line": mark.line, "round": round_text(mark), "text": printable(event.message)}
        return Phrase("story.round" if mark.round else "story.line", values) if mark.line else None
    if event.kind == "TICK":
        if event.message.endswith(_RUNS):
            return Phrase("story.runs", {"name": event.message.removesuffix(_RUNS), "count": line.ticks})
        return Phrase("story.ticks", {"text": event.message, "count": line.ticks})
    return None
