"""The JSON schema of a reply, within what strict mode allows on every server."""

from collections.abc import Sequence
from typing import Any

from curiosity_bt.trees.catalogue import Catalogue


def reply_schema(catalogue: Catalogue, *, with_checks: bool = False) -> dict[str, Any]:
    """A plan is one text, since some servers refuse a recursive schema.

    A choice is one object with the parameters of every subtree. The sanitizer keeps those that apply.
    A branch for each subtree would be more exact, but OpenAI and Azure can refuse an `anyOf` whose objects
    share their first key. Nor may a parameter be null: Gemini and LM Studio can refuse a list of types.
    """
    text = {"type": "string"}
    checks = {"require": {"type": "array", "items": text}} if with_checks else {}
    names = {"type": "string", "enum": [subtree.name for subtree in catalogue]}
    choice = _object({"subtree": names, **parameter_fields(catalogue)})
    answer = {"plan": text} if catalogue.takes_plans else {"choice": choice}
    return _object({"observation": text, "hypothesis": text, **checks, **answer})


def parameter_fields(catalogue: Catalogue) -> dict[str, dict[str, Any]]:
    uses: dict[str, list[dict[str, Any]]] = {}
    for subtree in catalogue:
        for parameter in (each for each in subtree.parameters if each.is_asked_for):
            uses.setdefault(parameter.name, []).append(parameter.schema)
    return {name: _merged(schemas) for name, schemas in uses.items()}


def _merged(schemas: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """One field for parameters of one name. Where their kinds differ it is text, which can spell a number."""
    if all("enum" in schema for schema in schemas):
        return {"type": "string", "enum": [*dict.fromkeys(word for each in schemas for word in each["enum"])]}
    return schemas[0] if all(schema == schemas[0] for schema in schemas) else {"type": "string"}


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
