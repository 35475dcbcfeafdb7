"""The JSON schema of a reply, within what strict mode allows on every server."""

from collections.abc import Sequence
from typing import Any

from curiosity_bt.trees.catalogue import Catalogue


def reply_schema(catalogue: Catalogue) -> dict[str, Any]:
    """A choice is one object with every subtree's parameters, which are null where they do not apply.

    A branch for each subtree would be more exact. But OpenAI and Azure can refuse an `anyOf` whose objects
    share their first key, and the name must come first, since the parameters depend on it.
    """
    uses: dict[str, list[dict[str, Any]]] = {}
    for subtree in catalogue:
        for parameter in subtree.parameters:
            uses.setdefault(parameter.name, []).append(parameter.schema)
    names = {"type": "string", "enum": [subtree.name for subtree in catalogue]}
    choice = _object({"subtree": names, **{name: _any_or_null(schemas) for name, schemas in uses.items()}})
    text = {"type": "string"}
    return _object({"observation": text, "hypothesis": text, "choice": choice})


def _any_or_null(schemas: Sequence[dict[str, Any]]) -> dict[str, Any]:
    merged: dict[str, Any] = {"type": [*dict.fromkeys(schema["type"] for schema in schemas), "null"]}
    if all("enum" in schema for schema in schemas):
        merged["enum"] = [*dict.fromkeys(word for schema in schemas for word in schema["enum"]), None]
    return merged


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
