"""The live page: the report's panels, with an operator's controls. `cli/serve` serves it."""

import functools
from collections import Counter
from collections.abc import Mapping
from typing import Any

from curiosity_bt.config.loader.files import read_mapping
from curiosity_bt.review.page import TEMPLATES, render, script_json
from curiosity_bt.review.report import SCRIPTS, STYLES
from curiosity_bt.review.report.texts import Texts, catalogue

_SCRIPTS = tuple(f"live/{name}.js" for name in ("connection", "heading", "editor", "proposal", "live"))


@functools.cache
def live_catalogue() -> dict[str, list[str]]:
    return {**catalogue(), **read_mapping(TEMPLATES / "live/texts.yaml")}


def live_page(language: str, ground: Mapping[str, Any], offers: Mapping[str, Any]) -> str:
    """`ground` is what the panels show until the first news. `offers` is what an operator may write."""
    return render(
        "live/live.html",
        styles=(*STYLES, "live/live.css"),
        scripts=(*SCRIPTS, *_SCRIPTS),
        is_live=True,
        data=script_json({"run": ground, "passing": None, "texts": live_catalogue(), "isLive": True}),
        t=Texts(language, live_catalogue()),
        language=language,
        is_twin=False,
        counts=Counter(["decision", "capture", "refusal", "error", "operator"]),
        **offers,
    )
