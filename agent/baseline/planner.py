"""A rule-based searcher. It sees just what the model sees, and it is no model."""

import math
from typing import Any

from curiosity_bt.agent.baseline.search import (
    Target,
    brighter_side,
    depends_on_direction,
    is_here,
    next_target,
)
from curiosity_bt.agent.planner import Briefing, Decision, Planner
from curiosity_bt.config.schema import Config
from curiosity_bt.rover.vocabulary import Mast, wrapped
from curiosity_bt.tracing.text import score_text
from curiosity_bt.trees.catalogue import Catalogue

_PATIENCE = 4  # Failures in a row.
_ALIGNED_RAD = math.radians(25)
_ARRIVED_M = 0.5
_LONGEST_DRIVE_M = 10.0

_REASONS = {
    "look": (
        "Nothing is known of the light yet. Subgoal: one picture.",
        "明るさはまだ不明。小目標: まず1枚撮る。",
    ),
    "halt": ("The rover is rolling. Subgoal: stand still.", "ローバーが動いている。小目標: 止まる。"),
    "sweep": (
        "The darkness may come from the direction of the camera. Subgoal: rule that out cheaply.",
        "暗さの原因はカメラの向きかもしれない。小目標: 安い手段でそれを確かめる。",
    ),
    "face": (
        "The cause is the direction, not the place. Subgoal: face another way.",
        "原因は場所ではなく向きだ。小目標: 別の方を向く。",
    ),
    "explore": (
        "The darkness comes from the place, not the direction. Subgoal: a picture at X {x:.1f} m.",
        "暗さの原因は向きではなく場所だ。小目標: X {x:.1f} m で撮る。",
    ),
    "climb": (
        "The score changes with the place, so it may be higher nearby. Subgoal: a picture at X {x:.1f} m.",
        "スコアは場所で変わるので、近くに明るい所があるかもしれない。小目標: X {x:.1f} m で撮る。",
    ),
    "between": (
        "The bright place must lie between two that were tried. Subgoal: a picture at X {x:.1f} m.",
        "明るい場所は試した2地点の間にあるはずだ。小目標: X {x:.1f} m で撮る。",
    ),
    "spent": (
        "No place within reach is bright enough, so I give up.",
        "届く範囲に十分明るい場所がないため、断念する。",
    ),
    "broken": ("I give up, since this keeps failing: {error}", "同じ失敗が続くため、断念する: {error}"),
    "status": (
        "A report answers this. Subgoal: read the state.",
        "報告すれば答えられる。小目標: 状態を読む。",
    ),
    "reported": ("The report answers the question.", "報告が質問への答えになる。"),
    "free": (
        "The baseline planner cannot read free goals. Set OPENAI_API_KEY or OPENAI_BASE_URL to use a model.",
        "ベースラインは自由な指示を理解できません。"
        "モデルを使うには OPENAI_API_KEY か OPENAI_BASE_URL を設定してください。",
    ),
}


class BaselinePlanner(Planner):
    """Decides from the briefing alone, so it can take over a mission at any point."""

    is_instant = True

    def __init__(self, config: Config, catalogue: Catalogue) -> None:
        self.info = {"planner": "baseline"}
        # These two are in the model's prompt as well. The rest of the config is not kept.
        self._threshold = config.quality.score_threshold
        self._max_decisions = config.agent.max_decisions
        self._offered = frozenset(catalogue.offered)

    def decide(self, briefing: Briefing) -> Decision:
        steps = briefing.steps
        if briefing.goal_kind == "free":
            return _give_up(briefing, "free")
        if len(steps) >= _PATIENCE and not any(step.ok for step in steps[-_PATIENCE:]):
            return _give_up(briefing, "broken")
        if briefing.goal_kind == "survey":
            return self._survey(briefing)
        if steps and steps[-1].ok and steps[-1].subtree == "report_status":
            return _say(briefing, "reported", "finish", outcome="done", answer="")
        return _say(briefing, "status", "report_status")

    def _survey(self, briefing: Briefing) -> Decision:
        captures, state = briefing.captures, briefing.state
        if state.moving:
            return _say(briefing, "halt", "stop")
        if not captures:
            return _capture(briefing, "look")
        directional = depends_on_direction(captures)
        if "look_around" in self._offered:
            swept = [capture for capture in captures if capture.swept]
            swept_here = any(is_here(capture, state.x_m) for capture in swept)
            first_look = not swept and briefing.number <= len(briefing.steps) + 1
            if is_here(captures[-1], state.x_m) and not swept_here and (directional or first_look):
                return _say(briefing, "sweep", "look_around")
            captures = tuple(swept) if directional and swept else captures
        elif directional:  # With no sweep to be had, the whole rover must turn.
            if math.dist((captures[-1].x_m, captures[-1].y_m), (state.x_m, state.y_m)) > _ARRIVED_M:
                return _capture(briefing, "face")
            return _move(briefing, "face", "turn", direction=brighter_side(captures), angle_deg=90.0)
        target = next_target(captures, origin_x_m=briefing.origin[0], threshold=self._threshold)
        if target is None or briefing.number == self._max_decisions:
            return self._last_try(briefing, target)
        return self._go(briefing, target)

    def _last_try(self, briefing: Briefing, target: Target | None) -> Decision:
        """The last decision goes to a picture that promises to pass, and else to giving up."""
        if target is not None and target.why != "explore":
            decision = self._go(briefing, target)
            if decision.subtree in ("capture", "relocate"):
                return decision
        return _give_up(briefing, "spent")

    def _go(self, briefing: Briefing, target: Target) -> Decision:
        state = briefing.state
        gap_m = target.x_m - state.x_m
        if abs(gap_m) <= _ARRIVED_M:
            return _capture(briefing, target)
        turn_rad = wrapped((0.0 if gap_m > 0 else math.pi) - state.yaw_rad)
        if abs(turn_rad) > _ALIGNED_RAD:
            direction, angle_deg = "left" if turn_rad > 0 else "right", round(abs(math.degrees(turn_rad)), 0)
            return _move(briefing, target, "turn", direction=direction, angle_deg=angle_deg)
        distance_m = min(round(abs(gap_m), 1), _LONGEST_DRIVE_M)
        if "relocate" in self._offered and abs(gap_m) - distance_m <= _ARRIVED_M:
            return _say(briefing, target, "relocate", distance_m=distance_m)
        return _move(briefing, target, "drive", distance_m=distance_m)


def _capture(briefing: Briefing, why: str | Target) -> Decision:
    return _say(briefing, why, "capture" if briefing.state.mast is Mast.DEPLOYED else "open_mast")


def _move(briefing: Briefing, why: str | Target, subtree: str, **params: Any) -> Decision:
    if briefing.state.mast is not Mast.STOWED:
        return _say(briefing, why, "close_mast")
    return _say(briefing, why, subtree, **params)


def _give_up(briefing: Briefing, why: str) -> Decision:
    return _say(briefing, why, "finish", outcome="give_up", answer=_reason(briefing, why))


def _say(briefing: Briefing, why: str | Target, subtree: str, **params: Any) -> Decision:
    return Decision(
        subtree=subtree, params=params, observation=_observation(briefing), hypothesis=_reason(briefing, why)
    )


def _reason(briefing: Briefing, why: str | Target) -> str:
    key, x_m = (why.why, why.x_m) if isinstance(why, Target) else (why, 0.0)
    error = briefing.steps[-1].text if briefing.steps else ""
    return _REASONS[key][briefing.language == "ja"].format(x=x_m, error=error)


def _observation(briefing: Briefing) -> str:
    japanese = briefing.language == "ja"
    if briefing.steps and not (step := briefing.steps[-1]).ok:
        return f"{step.title} は失敗: {step.text}" if japanese else f"{step.title} failed: {step.text}"
    if not briefing.captures:
        return "まだ撮影していない。" if japanese else "No picture has been taken yet."
    last = briefing.captures[-1]
    score, x = score_text(last.score), f"{last.x_m:.1f}"
    if last.swept:
        return (
            f"X {x} m では全周で最高 {score}。"
            if japanese
            else f"All round at X {x} m, the best was {score}."
        )
    return f"X {x} m でのスコアは {score}。" if japanese else f"The score at X {x} m was {score}."
