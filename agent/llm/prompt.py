"""Builds what the model is sent. The stable part comes first, so that a server can cache it."""

import math

from curiosity_bt.agent.llm.rules import filled_rules
from curiosity_bt.agent.planner import Briefing
from curiosity_bt.behaviors.context import Capture
from curiosity_bt.config.loader.placeholders import fill
from curiosity_bt.config.schema import Config
from curiosity_bt.tracing.text import score_text
from curiosity_bt.trees.catalogue import Catalogue
from curiosity_bt.trees.step import StepResult

Messages = list[dict[str, str]]

SECTIONS = ("Role", "Rules", "Catalogue", "Cautions", "Error handling")
_REMEMBERED_LENGTH = 160


class Prompt:
    def __init__(self, config: Config, catalogue: Catalogue) -> None:
        self._max_decisions = config.agent.max_decisions
        values = config.placeholders()
        self.texts = {name: fill(text, values) for name, text in config.prompts.model_dump().items()}
        subtrees = [f"- {s.signature} [{catalogue.base_cost(s):g}]: {s.description}" for s in catalogue]
        bodies = (
            self.texts["role"],
            "\n".join(f"- {name}: {text}" for name, text in filled_rules(config).items()),
            "\n".join([self.texts["catalogue"], *subtrees]),
            self.texts["cautions"],
            self.texts["error_handling"],
        )
        self.stable = "\n\n".join(f"# {name}\n{body}" for name, body in zip(SECTIONS, bodies, strict=True))
        """The system message, which is the same in every request of a mission."""

    def opening(self, situation: str, *, passes: int) -> Messages:
        """The messages of a decision's first request."""
        asked = situation if passes == 1 else f"{situation}\n{self.texts['think']}"
        return [{"role": "system", "content": self.stable}, {"role": "user", "content": asked}]

    def situation(self, briefing: Briefing) -> str:
        """The user message. Its size is bounded by `agent.memory`."""
        state = briefing.state
        lines = [f"Goal: {briefing.goal}", briefing.instruction]
        if briefing.earlier:
            lines += ["Earlier goals:", *briefing.earlier]
        if briefing.steps:
            lines += ["Latest decisions:", *map(_step, briefing.steps)]
        if briefing.captures:
            lines += ["Latest captures:", *map(_capture, briefing.captures)]
        if briefing.turn_radius_m is not None:
            lines.append(f"Measured turning radius: {briefing.turn_radius_m:g} m.")
        lines += [
            f"Now: X {state.x_m:.1f} m, Y {state.y_m:.1f} m, heading {_degrees(state.yaw_rad)} deg, "
            f"mast {state.mast.value}, {'moving' if state.moving else 'still'}. "
            f"Started at X {briefing.origin[0]:.1f} m, Y {briefing.origin[1]:.1f} m.",
            f"This is decision {briefing.number} of {self._max_decisions}. "
            f"Cost so far: {briefing.cost_so_far:g}.",
        ]
        return "\n".join(lines)


def _step(step: StepResult) -> str:
    notes = "".join(f" Note: {_short(note)}." for note in step.notes[:4])
    result = step.text if step.ok else f"FAILED: {step.text}"
    return f"{step.number}. You thought: {_short(step.hypothesis)} | {step.title} -> {result:.600}.{notes}"


def _capture(capture: Capture) -> str:
    where = f"X {capture.x_m:.1f}, Y {capture.y_m:.1f}, camera at {_degrees(capture.bearing_rad)} deg"
    return f"{score_text(capture.score)} at {where}{' (best of a sweep)' if capture.swept else ''}"


def _short(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _REMEMBERED_LENGTH else line[:_REMEMBERED_LENGTH] + "..."


def _degrees(angle_rad: float) -> int:
    return round(math.degrees(angle_rad))
