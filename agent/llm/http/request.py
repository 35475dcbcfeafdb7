"""The body of a request, from the settings and the messages."""

import base64
from collections.abc import Sequence
from typing import Any

from curiosity_bt.agent.llm.prompt import Messages
from curiosity_bt.config.schema.llm import SAMPLING, Llm

FIRST_TRIED: dict[str, Any] = {
    "response_format": "json_schema",
    "token_limit_field": "max_completion_tokens",
    "system_role": "system",
    "choice_tokens": 4000,
    "thought_tokens": 2000,
}
"""What `auto` stands for until a server refuses it."""

Schema = dict[str, Any] | None
"""The schema of a choice, or None in a request for a thought."""


def setting(llm: Llm, name: str) -> Any:
    value = getattr(llm, name)
    return FIRST_TRIED[name] if value == "auto" else value


def limit_name(schema: Schema) -> str:
    """The setting that limits this request's reply."""
    return "choice_tokens" if schema else "thought_tokens"


def request_body(
    llm: Llm, messages: Messages, schema: Schema, pictures: Sequence[bytes] = ()
) -> dict[str, Any]:
    """It can be shown: credentials are marks. `pictures` are JPEG files, for the user's first message."""
    if llm.system_role == "user":
        system, user, *rest = messages
        messages = [{"role": "user", "content": f"{system['content']}\n\n{user['content']}"}, *rest]
    body: dict[str, Any] = {"model": llm.model, "messages": _with_pictures(messages, pictures)}
    body[setting(llm, "token_limit_field")] = setting(llm, limit_name(schema))
    form = setting(llm, "response_format") if schema else "none"
    if form == "json_schema":
        named = {"name": "decision", "strict": True, "schema": schema}
        body["response_format"] = {"type": form, "json_schema": named}
    elif form == "json_object":
        body["response_format"] = {"type": form}
    return {
        **body,
        **llm.model_dump(include=set(SAMPLING), exclude_none=True),
        **llm.model_dump(mode="json")["extra_body"],
    }


def _with_pictures(messages: Messages, pictures: Sequence[bytes]) -> list[Any]:
    if not pictures:
        return messages
    index = next(index for index, message in enumerate(messages) if message["role"] == "user")
    urls = (f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}" for jpeg in pictures)
    parts = [
        {"type": "text", "text": messages[index]["content"]},
        *({"type": "image_url", "image_url": {"url": url}} for url in urls),
    ]
    return [*messages[:index], {"role": "user", "content": parts}, *messages[index + 1 :]]
