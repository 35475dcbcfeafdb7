"""The baseline's decisions, with their reasons in the goal's language."""

from typing import Any

from curiosity_bt.agent.baseline.search import Target
from curiosity_bt.agent.planner import Briefing, Decision
from curiosity_bt.rover.vocabulary import Mast
from curiosity_bt.tracing.text import score_text

Why = str | Target | tuple[str, object]
"""A key of the reasons below, perhaps with what fills its `{more}`."""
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
    "met": ("Every check holds.", "すべてのチェックが満たされている。"),
    "part": (
        "A guard needs the {more} moved before a drive.",
        "走行の前に {more} を動かすことをガードが求めている。",
    ),
    "check": ("This check is not met yet: {more}.", "このチェックがまだ満たされていない: {more}。"),
    "cannot": ("I know no way to meet this check: {more}.", "このチェックを満たす方法がわからない: {more}。"),
    "free": (
        'The baseline planner cannot read free goals. The nearest that it knows is "{more}". '
        "Or say what must hold with --require, such as --require 'at x_m=8 y_m=4'. "
        "To use a model, set OPENAI_API_KEY or OPENAI_BASE_URL.",
        "ベースラインは自由な指示を理解できません。いちばん近い定型文は「{more}」です。"
        "または --require 'at x_m=8 y_m=4' のように、満たすべき条件を指定してください。"
        "モデルを使うには OPENAI_API_KEY か OPENAI_BASE_URL を設定してください。",
    ),
}


def capture(briefing: Briefing, why: Why) -> Decision:
    return say(briefing, why, "capture" if briefing.state.mast in (Mast.DEPLOYED, Mast.NONE) else "open_mast")


def move(briefing: Briefing, why: Why, subtree: str, **params: Any) -> Decision:
    if briefing.state.mast not in (Mast.STOWED, Mast.NONE):
        return say(briefing, why, "close_mast")
    return say(briefing, why, subtree, **params)


def give_up(briefing: Briefing, why: Why) -> Decision:
    return say(briefing, why, "finish", outcome="give_up", answer=_reason(briefing, why))


def say(briefing: Briefing, why: Why, subtree: str, **params: Any) -> Decision:
    return Decision(
        subtree=subtree, params=params, observation=_observation(briefing), hypothesis=_reason(briefing, why)
    )


def _reason(briefing: Briefing, why: Why) -> str:
    why, more = why if isinstance(why, tuple) else (why, None)
    key, x_m = (why.why, why.x_m) if isinstance(why, Target) else (why, 0.0)
    error = briefing.steps[-1].text if briefing.steps else ""
    return _REASONS[key][briefing.language == "ja"].format(x=x_m, error=error, more=more)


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
