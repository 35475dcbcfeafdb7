"""Placeholders such as `{score_threshold}` in rules and prompts. Other braces are plain text."""

import re
from collections.abc import Mapping

_PLACEHOLDER = re.compile(r"\{\{([^\W\d][\w.]*)\}\}|\{\s*([^\W\d][\w.]*)\s*\}")


def names_in(text: str) -> list[str]:
    """The placeholders that a text asks for."""
    return [match[2] for match in _PLACEHOLDER.finditer(text) if match[2]]


def fill(text: str, values: Mapping[str, str]) -> str:
    """The text with its placeholders filled. `{{name}}` gives a literal `{name}`."""
    return _PLACEHOLDER.sub(lambda match: values[match[2]] if match[2] else f"{{{match[1]}}}", text)
