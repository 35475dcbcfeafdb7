"""The JSON schema of a reply, within what strict mode allows on every server."""

from typing import Any

from curiosity_bt.trees.catalogue import Catalogue
from curiosity_bt.trees.parameters import Parameter


def reply_schema(catalogue: Catalogue) -> dict[str, Any]:
    """Subtrees with the same parameters share one branch, which saves a seventh of each request."""
    branches: dict[tuple[Parameter, ...], list[str]] = {}
    for subtree in catalogue:
        branches.setdefault(subtree.parameters, []).append(subtree.name)
    choices = [
        _object({"subtree": {"type": "string", "enum": names}, **{each.name: each.schema for each in params}})
        for params, names in branches.items()
    ]
    text = {"type": "string"}
    return _object({"observation": text, "hypothesis": text, "choice": {"anyOf": choices}})


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
