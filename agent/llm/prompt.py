"""Builds what the model is sent. The stable part comes first, so that a server can cache it."""

import itertools
import math
from collections.abc import Sequence

from curiosity_bt.agent.llm.rules import filled_rules
from curiosity_bt.agent.planner import Briefing
from curiosity_bt.behaviors.checks import checks_for
from curiosity_bt.behaviors.context import Capture
from curiosity_bt.config.loader.placeholders import fill
from curiosity_bt.config.schema import Config
from curiosity_bt.plans.conditions import NUMBERS
from curiosity_bt.rover.vocabulary import Mast, wrapped
from curiosity_bt.tracing.text import parts_text, score_text
from curiosity_bt.trees.catalogue import Catalogue
from curiosity_bt.trees.step import StepResult
from curiosity_bt.world.places import START, Place, Places

Messages = list[dict[str, str]]

SECTIONS = ("Role", "Rules", "Catalogue", "Cautions", "Error handling")
_REMEMBERED_LENGTH = 160
_LONGEST_PLAN = 2000
_PLACES_LENGTH = 3000
_FORMS = "Forms of checks. [ ] is optional, place=NAME may stand for x_m and y_m, COND is a plan's condition:"
_OF_PLANS = {"turn": "write one plan", "answer": '"plan": its code, as one text'}


class Prompt:
    def __init__(self, config: Config, catalogue: Catalogue) -> None:
        self._config = config
        values = {**config.placeholders(), **(_OF_PLANS if catalogue.takes_plans else {})}
        self.texts = {name: fill(text or "", values) for name, text in config.prompts.model_dump().items()}
        subtrees = [f"- {s.signature} [{catalogue.base_cost(s):g}]: {s.description}" for s in catalogue]
        plans = self.texts["plans"] if catalogue.takes_plans else ""
        rules = [
            *filled_rules(config).items(),
            *((f"guard {name}", text) for name, text in catalogue.guard_rules.items()),
        ]
        self._tells_of_the_arm = "open_arm" in catalogue
        bodies = (
            self.texts["role"],
            "\n".join(f"- {name}: {text}" for name, text in rules),
            "\n".join([self.texts["catalogue"], *subtrees]),
            " ".join(filter(None, (self.texts["cautions"], self.texts["search"], plans))),
            self.texts["error_handling"],
        )
        self.stable = "\n\n".join(f"# {name}\n{body}" for name, body in zip(SECTIONS, bodies, strict=True))
        """The system message, which is the same in every request of a mission."""
        self._takes_plans = catalogue.takes_plans
        if self._takes_plans:
            self.stable += f"\n\n# Plans\n{self.texts['plan_language']}\n{limits_of(catalogue)}"

    def opening(self, situation: str, *, passes: int) -> Messages:
        """The messages of a decision's first request."""
        asked = situation if passes == 1 else f"{situation}\n{self.texts['think']}"
        return [{"role": "system", "content": self.stable}, {"role": "user", "content": asked}]

    def situation(self, briefing: Briefing) -> str:
        """The user message. Its size is bounded by `agent.memory`."""
        state = briefing.state
        lines = []
        if briefing.may_set_checks:  # It is the same for every goal, so a server can cache it too.
            forms = (f"- {kind.form}" for kind in checks_for(self._config.robot).values())
            lines += [_FORMS, *forms, self.texts["checks"], ""]
        lines += [f"Goal: {briefing.goal}", briefing.instruction]
        if briefing.checks and briefing.tells_checks:
            lines.append("Checks:")
            lines += [
                f"{each.check} -> {'holds' if each.ok else 'not yet'}: {each.measured}"
                for each in briefing.checks
            ]
        if briefing.goal_kind != "survey":
            lines += _places(briefing)
        if briefing.home:
            lines.append(f"The rover first stood at X {briefing.home[0]:.1f} m, Y {briefing.home[1]:.1f} m.")
        if briefing.earlier:
            lines += ["Earlier goals:", *briefing.earlier]
        if briefing.forgotten:
            runs = ((title, len(list(same))) for title, same in itertools.groupby(briefing.forgotten))
            lines.append(
                "Older steps: " + "; ".join(f"{title} x{n}" if n > 1 else title for title, n in runs)
            )
        if briefing.steps:
            lines += ["Latest decisions:", *map(_step, briefing.steps, (None, *briefing.steps))]
        if briefing.last_plan:
            lines += ["Your last plan:", f"{briefing.last_plan:.{_LONGEST_PLAN}}"]
        if briefing.captures:
            lines += ["Latest captures:", *map(_capture, briefing.captures)]
        if briefing.hints:
            lines += [
                "Hints from the operator. They change no guard and no check:",
                *(f"- {each}" for each in briefing.hints),
            ]
        if briefing.turn_radius_m is not None:
            lines.append(f"Measured turning radius: {briefing.turn_radius_m:g} m.")
        bearing_rad = wrapped(self._config.robot.bearing_rad(state.yaw_rad, state.pan_rad))
        camera = f"camera at {_degrees(bearing_rad)} deg, " if state.mast is Mast.DEPLOYED else ""
        signals = {"signals": state.signals} if self._takes_plans else {}  # A plan may ask about any.
        parts = "".join(f"{each}, " for each in parts_text({**state.record(), **signals}))
        if self._tells_of_the_arm and state.arm == "between":
            parts += "arm neither open nor stowed, "
        centre = "where it first stood" if briefing.home else "there"
        left_m = max(
            0.0, self._config.limits.radius_m - math.dist(briefing.home or briefing.origin, state[:2])
        )
        lines += [
            f"Now: X {state.x_m:.1f} m, Y {state.y_m:.1f} m, heading {_degrees(state.yaw_rad)} deg, "
            f"{parts}{camera}{'moving' if state.moving else 'still'}.",
            f"This goal began at X {briefing.origin[0]:.1f} m, Y {briefing.origin[1]:.1f} m. "
            f"{left_m:.1f} m of the radius round {centre} is left.",
            f"This is decision {briefing.number} of {self._config.agent.max_decisions}. "
            f"Cost so far: {briefing.cost_so_far:g}.",
        ]
        return "\n".join(lines)


def pictures_line(captures: Sequence[Capture]) -> str:
    places = (
        f"X {each.x_m:.1f}, Y {each.y_m:.1f}, camera at {_degrees(each.bearing_rad)} deg" for each in captures
    )
    return f"The attached pictures, oldest first, are from: {'; '.join(places)}."


def limits_of(catalogue: Catalogue) -> str:
    """What a plan may read, and how long it may be."""
    vocabulary = catalogue.vocabulary(Places({}))
    parts = (f"{name} ({' or '.join(poses)})" for name, poses in vocabulary.parts.items())
    readings = ", ".join([*NUMBERS, *vocabulary.signals, *parts])
    return f"The readings are: {readings}. A plan may run {catalogue.max_steps} steps, rounds included."


def _places(briefing: Briefing) -> list[str]:
    """As many as fit: those that the operator has named, then the marked ones, then the nearest."""
    places, here = briefing.places, briefing.state[:2]
    named = places.named_in(" ".join([briefing.goal, *briefing.hints]))
    known = sorted(
        places,
        key=lambda each: (each[0] not in named, each[0] not in places.marked, math.dist(each[1].point, here)),
    )
    if all(name == START for name, _ in known):
        return []
    lines = [_place(*each) for each in known]
    count = sum(length <= _PLACES_LENGTH for length in itertools.accumulate(map(len, lines)))
    more = [f"There are {len(lines) - count} more, further away."] if count < len(lines) else []
    return ['Places. A name may stand for x_m and y_m, as in go_to("start"):', *lines[:count], *more]


def _place(name: str, place: Place) -> str:
    aliases = f" (also {_short(', '.join(place.aliases))})" if place.aliases else ""
    heading = "" if place.heading_deg is None else f", heading {place.heading_deg:g}"
    where = f"X {round(place.x_m, 1) + 0:.10g}, Y {round(place.y_m, 1) + 0:.10g}{heading}"
    return f"- {_short(name)}{aliases}: {where}. {_short(place.description)}".rstrip()


def _step(step: StepResult, before: StepResult | None) -> str:
    notes = "".join(f" Note: {_short(note)}." for note in step.notes[:4])
    result = step.text if step.ok else f"FAILED: {step.text}"
    goes_on = before is not None and before.number == step.number
    head = "  then" if goes_on else f"{step.number}. You thought: {_short(step.hypothesis)} |"
    where = f" ({step.where})" if step.where else ""
    return f"{head} {step.title}{where} -> {result:.900}.{notes}"


def _capture(capture: Capture) -> str:
    where = f"X {capture.x_m:.1f}, Y {capture.y_m:.1f}"
    if not capture.sweep:
        return f"{score_text(capture.score)} at {where}, camera at {_degrees(capture.bearing_rad)} deg"
    scores = {score_text(score) for _, score in capture.sweep}
    if len(scores) == 1:
        return f"{scores.pop()} at {where}, in all {len(capture.sweep)} directions of a sweep"
    each = (f"{_degrees(bearing_rad)}: {score_text(score)}" for bearing_rad, score in sorted(capture.sweep))
    return f"A sweep at {where}, by camera deg: {', '.join(each)}"


def _short(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _REMEMBERED_LENGTH else line[:_REMEMBERED_LENGTH] + "..."


def _degrees(angle_rad: float) -> int:
    return round(math.degrees(angle_rad))
