"""Reads a chat completion, in any of the shapes that servers give it."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from curiosity_bt.agent.llm.http.server_error import mapping

_CUT_OFF = ("length", "model_length", "max_tokens")
_REASONING = ("reasoning_content", "reasoning")
_FILTERED = ("content_filter", "refusal", "safety")
_BROKEN_OFF = ("error", "abort", "insufficient_system_resource")


@dataclass(frozen=True, kw_only=True)
class Completion:
    content: str | None
    refusal: str | None = None
    finish_reason: str = ""
    tokens: dict[str, int] = field(default_factory=dict)
    """Prompt, completion and cached tokens, as far as the server tells."""
    model: str | None = None
    """The model that the server says it ran."""
    fingerprint: str | None = None
    reasoned: bool = False

    @property
    def starved(self) -> bool:
        """Reasoning used up the reply's limit. With `model_length` it is the context that is full."""
        is_at_limit = self.cut_off and self.finish_reason != "model_length"
        return is_at_limit and (self.reasoned or not (self.content or "").strip())

    @property
    def cut_off(self) -> bool:
        return self.finish_reason in _CUT_OFF

    @property
    def filtered(self) -> bool:
        return self.finish_reason.startswith(_FILTERED)

    @property
    def broken_off(self) -> bool:
        """The server failed while it wrote the reply."""
        return self.finish_reason in _BROKEN_OFF


def read_completion(body: dict[str, Any], clean: Callable[[str], str]) -> Completion | None:
    """None if the body is no completion. Each text passes through `clean`."""

    def text(value: object) -> str | None:
        return clean(value) if isinstance(value, str) else None

    choice = mapping(body.get("choices"))
    if not isinstance(choice.get("message"), dict) and not choice.get("finish_reason"):
        return None
    message, finish_reason = mapping(choice.get("message")), (text(choice.get("finish_reason")) or "").lower()
    content = text(_content(message, is_whole=finish_reason not in _CUT_OFF))
    counted = mapping(mapping(body.get("usage")).get("completion_tokens_details")).get("reasoning_tokens")
    return Completion(
        content=content,
        reasoned=any((counted, *map(message.get, _REASONING), "<think>" in (content or ""))),
        refusal=text(message.get("refusal")),
        finish_reason=finish_reason[:80],
        tokens=_tokens(mapping(body.get("usage"))),
        model=(text(body.get("model")) or "")[:200] or None,
        fingerprint=text(body.get("system_fingerprint")),
    )


def _content(message: dict[str, Any], *, is_whole: bool) -> object:
    content = message.get("content")
    if isinstance(content, list):  # Mistral sends parts, and its thinking is a part of another type.
        parts = [mapping(part) for part in content]
        content = "".join(str(part.get("text") or "") for part in parts if part.get("type", "text") == "text")
    elif isinstance(content, dict):
        content = json.dumps(content, ensure_ascii=False)
    # A server that enforces a schema may put the reply in a tool call, or take all of it for reasoning.
    # Reasoning that was cut off holds drafts at most.
    places = [content, mapping(mapping(message.get("tool_calls")).get("function")).get("arguments")]
    if is_whole:
        places += map(message.get, _REASONING)
    return next((each for each in places if isinstance(each, str) and each.strip()), content)


def _tokens(usage: dict[str, Any]) -> dict[str, int]:
    told = {
        "prompt": usage.get("prompt_tokens"),
        "completion": usage.get("completion_tokens"),
        "cached": mapping(usage.get("prompt_tokens_details")).get("cached_tokens"),
        "total": usage.get("total_tokens"),
    }
    counts = {name: count for name, count in told.items() if type(count) is int and 0 <= count < 2**40}
    total = counts.pop("total", 0)
    if "prompt" in counts and total > counts["prompt"] + counts.get("completion", 0):
        counts["completion"] = total - counts["prompt"]  # Gemini counts reasoning in the total alone.
    return counts
