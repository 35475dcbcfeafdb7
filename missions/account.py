"""How a mission ended, and the short account of it in the goal's language."""

import math
from dataclasses import dataclass
from typing import Any, Literal

from curiosity_bt.behaviors.context import Capture
from curiosity_bt.behaviors.report import status_text
from curiosity_bt.rover.reason import Reason
from curiosity_bt.tracing.events import Outcome
from curiosity_bt.tracing.text import parts_text, score_text

_ACCOUNTS = {
    "success": (
        "A picture passed with score {score} at X {x} m.",
        "X {x} m でスコア {score} の合格画像を撮影しました。",
    ),
    "answered": ("Measured: {status}.", "測定値: {status}。"),
    "done": (
        "The planner claims that it is done. Nothing has checked that.",
        "プランナーは完了したと主張していますが、検証されていません。",
    ),
    "gave_up": ("The planner gave up.", "プランナーは断念しました。"),
    "failed": ("{reason}", "ミッションは失敗しました: {reason}"),
    "aborted": ("{reason}.", "ミッションは中断されました ({reason})。"),
}
Basis = Literal["none", "checks", "idle checks", "plan"]
"""What a good ending rests on."""
_BY_BASIS: dict[tuple[Outcome, Basis], tuple[str, str]] = {
    ("success", "checks"): ("Every check holds.", "すべてのチェックが満たされました。"),
    ("done", "checks"): (
        "The planner finished, and the checks that it set itself hold.",
        "プランナーは完了を報告し、自ら設定したチェックも満たしています。",
    ),
    ("done", "idle checks"): (
        "The planner claims that it is done. Its own checks show nothing: "
        "they held before it began, or are too loose.",
        "プランナーは完了したと主張しています。自ら設定したチェックは、開始前から満たされていたか緩すぎるため、根拠になりません。",
    ),
    ("done", "plan"): ("The plan ran to its end.", "プランを最後まで実行しました。"),
}
_SAYS = ("It says: ", "プランナーの回答: ")
_MAST_JA = {"stowed": "収納", "moving": "動作中", "deployed": "展開", "unknown": "不明"}


@dataclass(frozen=True)
class Ending:
    outcome: Outcome
    reason: Reason | None = None
    answer: str = ""
    """The planner's own words, which are a claim and no measurement."""
    result: str = ""
    """That of the operator's single choice, which is then the whole account."""


def account(
    ending: Ending, language: str, *, passing: Capture | None, status: dict[str, Any], basis: Basis
) -> str:
    if ending.result:
        return ending.result
    japanese = language == "ja"
    basis = "checks" if ending.outcome == "success" and passing is None else basis
    text = _BY_BASIS.get((ending.outcome, basis), _ACCOUNTS[ending.outcome])[japanese].format(
        score=score_text(passing.score) if passing else "",
        x=f"{passing.x_m:.2f}" if passing else "",
        status=_status_ja(status) if japanese else status_text(status),
        reason=ending.reason or "",
    )
    if not ending.answer:
        return text
    says = "The planner says: " if ending.outcome == "answered" and not japanese else _SAYS[japanese]
    return f"{text} {says}{ending.answer}"


def _status_ja(status: dict[str, Any]) -> str:
    score = "なし" if status["last_score"] is None else score_text(status["last_score"])
    mast = f"マストは{_MAST_JA[status['mast']]}、" if status["mast"] in _MAST_JA else ""
    others = "".join(f"{text}、" for text in parts_text({**status, "mast": "none"}))
    return (
        f"{mast}{others}走行{'可' if status['may_move'] else '不可'}、"
        f"X {status['x']:.2f} m、Y {status['y']:.2f} m、方位 {round(math.degrees(status['yaw']))} 度、"
        f"直近のスコア {score}、直近のエラー {status['last_error'] or 'なし'}"
    )
