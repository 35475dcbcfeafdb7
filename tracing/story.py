"""The Trace as a story: what the terminal, the ROS log and the report say of each line."""

from dataclasses import dataclass
from typing import Literal

from curiosity_bt.tracing.events import GOOD_OUTCOMES, Event
from curiosity_bt.tracing.grouping import Line
from curiosity_bt.tracing.payloads import (
    Action,
    Approval,
    CheckResult,
    Choice,
    Error,
    Hypothesis,
    Observation,
    Result,
    Start,
    State,
    StepMark,
    Summary,
    TotalsRecord,
    as_text,
    payload_of,
)
from curiosity_bt.tracing.text import counted, dollars, parts_text, printable, score_text

Tone = Literal["plain", "quiet", "reason", "choice", "good", "warn", "bad"]
_Raw = tuple[str, str, Tone]
_ONLY_A_TWIN = "This ran on the twin. Nothing moved, and no score was measured."


@dataclass(frozen=True)
class StoryLine:
    """One line of the story. `text` is safe to print on a terminal."""

    label: str
    text: str
    tone: Tone = "plain"


def tell(line: Line) -> list[StoryLine]:
    """What a line adds to the story. A tick on its own adds nothing."""
    return [StoryLine(label, printable(text), tone) for label, text, tone in _story(line)]


def planner_text(start: Start) -> str:
    """Who decided."""
    return f"{start.planner_label}, {start.note}" if start.note else start.planner_label


def place_text(mark: StepMark) -> str:
    """Where in its plan a step stands: `line 4, round 2.1`."""
    return f"line {mark.line}, round {round_text(mark)}" if mark.round else f"line {mark.line}"


def round_text(mark: StepMark) -> str:
    return ".".join(map(str, mark.round))


def is_good_news(result: Event) -> bool:
    """A step that ran without failing may still have ended on a dark picture, or on a mere claim."""
    is_dark = result.score is not None and not Result.of(result).is_good
    return bool(result.ok) and not is_dark and result.tool_name != "finish"


def is_refusal(result: Event) -> bool:
    """Whether it failed before it ran."""
    payload = Result.of(result)
    return payload.refused or payload.error_code in ("rehearsal_failed", "rejected")


def result_text(result: Event) -> str:
    """An accepted `finish` says "done" even if it gives up. The outcome tells how it was."""
    return "" if result.tool_name == "finish" and result.ok else result.message


def check_text(result: CheckResult) -> str:
    return f"{result.check} {'holds' if result.ok else 'FAILS'}: {result.measured}"


def state_text(state: State) -> str:
    if state.get("stale"):
        return "the state is stale"
    parts = "".join(f"{part}, " for part in parts_text(state))
    return f"X {state['x']:.2f} m, Y {state['y']:.2f} m, {parts}{state['speed']:.2f} m/s"


def totals_text(totals: TotalsRecord) -> str:
    parts = [
        counted(totals.decisions, "decision"),
        f"cost {totals.cost:g}",
        f"{totals.distance_m:.1f} m",
        f"{totals.duration_s:.1f} s",
        counted(totals.refusals, "refusal"),
    ]
    if totals.best_score is not None:
        parts.append(f"best score {score_text(totals.best_score)}")
    if totals.requests:
        parts += [counted(totals.requests, "request"), counted(totals.tokens, "token")]
    if totals.spent_usd is not None:
        parts.append(dollars(totals.spent_usd))
    return ", ".join(parts)


def _priced(title: str, cost: float | None) -> str:
    return title if cost is None else f"{title}, cost {cost:g}"


def _listing(plan: str | None) -> list[_Raw]:
    lines = plan.rstrip().expandtabs(4).split("\n") if plan else []
    width = len(str(len(lines)))
    return [("plan", f"{number:0{width}}  {text}".rstrip(), "plain") for number, text in enumerate(lines, 1)]


def _story(line: Line) -> list[_Raw]:
    event = line.first
    match payload := payload_of(event):
        case Start():
            checks: list[_Raw] = [("check", each, "plain") for each in payload.require]
            checks += [("guard", f"{name}: {text}", "plain") for name, text in payload.guards.items()]
            checks += [
                ("changed", f"{key}: {as_text(old) or '–'} → {as_text(new) or '–'}", "warn")
                for key, (old, new) in (payload.fork_changes or payload.replay_changes).items()
            ]
            checks += [("rehearsal", _ONLY_A_TWIN, "warn")] if payload.rover == "twin" else []
            return [("goal", payload.goal, "choice"), *checks, ("planner", planner_text(payload), "plain")]
        case Observation(step=int()):
            return [("step", f"{place_text(payload)}: {event.message}", "choice")] if payload.line else []
        case Observation(steer=str() as kind):
            return [("hint" if kind == "hint" else "operator", event.message, "warn")]
        case Observation(approval=Approval(verdict="edit")):
            change = f", cost {event.cost:+g}" if event.cost else ""
            return [("operator", f"{event.message}{change}", "choice"), *_listing(payload.plan)]
        case Observation(rehearsal=dict() as rehearsal):
            return [("rehearsal", event.message, "plain" if rehearsal.get("ok") else "warn")]
        case Observation():
            label = {"planner": "observation", "rover": "capture"}.get(event.actor, event.actor)
            return [(label, event.message, "plain")] if event.message else []
        case Hypothesis(thought=thought, belief=belief):
            shift = belief.diff.get("cause")
            texts = {"thought": thought or None, "hypothesis": event.message}
            texts["belief"] = f"{shift.before} → {shift.after}" if shift else None
            return [(label, text, "reason") for label, text in texts.items() if text is not None]
        case Choice():
            notes: list[_Raw] = [("sanitized", change.text, "bad") for change in payload.changes]
            notes += [("own check", each, "choice") for each in payload.require]
            title = _priced(
                f"#{event.decision} {'plan' if payload.plan else event.message}",
                None if payload.plan else event.cost,
            )
            return [*notes, ("choice", title, "choice"), *_listing(payload.plan)]
        case Action(repeat=repeat):
            return [] if repeat else [("command", event.message, "quiet")]
        case Result():
            place = f"{place_text(payload)}: " if event.tool_name == "plan" and payload.line else ""
            news: Tone = "bad" if not event.ok else "good" if is_good_news(event) else "plain"
            return [("result", f"{place}{event.message}", news)] if result_text(event) else []
        case Error():
            return [("error", event.message, "bad")]
        case Summary(outcome=outcome):
            tone: Tone = (
                "warn" if payload.is_unchecked_claim else "good" if outcome in GOOD_OUTCOMES else "bad"
            )
            return [
                ("outcome", f"{outcome}: {event.message}", tone),
                *(("check", check_text(each), "good" if each.ok else "bad") for each in payload.checks),
                ("measured", state_text(payload.state), "plain"),
                ("totals", totals_text(payload.totals), "plain"),
            ]
    lines: list[_Raw] = [("tree", line.text, "quiet")] if line.ticks > 2 else []
    if line.repeats:
        again = counted(len(line.repeats), "more time")
        why = "could not be read" if line.repeats_blindly else "kept turning"
        lines.append(("repeated", f"The wheels {why}, so the stop had to be sent {again}.", "warn"))
    return lines
