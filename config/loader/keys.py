"""What the schema says of a key, and what stands at a key among plain values."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import BaseModel, JsonValue

from curiosity_bt.config.schema import Config


def value_at(values: Any, key: Sequence[str]) -> Any:
    """None if nothing stands there."""
    for name in key:
        if isinstance(values, list):
            values = {str(index): each for index, each in enumerate(values)}
        values = values.get(name) if isinstance(values, dict) else None
    return values


def keys_under(key: Sequence[str]) -> list[str]:
    """The fixed keys of a section."""
    return list(_fields(_type_at(key)))


def takes_null(key: Sequence[str]) -> bool:
    return (kind := _type_at(key)) is JsonValue or type(None) in get_args(kind)


def has_own_names(key: Sequence[str]) -> bool:
    """Whether the user names the entries of this mapping, as with `guards`."""
    kind = _bare(_type_at(key))
    return get_origin(kind) is dict and get_origin(get_args(kind)[0]) is not Literal


def _type_at(key: Sequence[str]) -> Any:
    kind: Any = Config
    for name in key:
        kind = _bare(kind)
        if get_origin(kind) in (dict, tuple):
            kind = get_args(kind)[get_origin(kind) is dict]
        elif kind is not JsonValue:
            kind = _fields(kind).get(name)
    return kind


def _bare(kind: Any) -> Any:
    """Without its constraints, and without `| None`."""
    is_wrapped = get_origin(kind) is Annotated or (
        get_origin(kind) is not dict and type(None) in get_args(kind)
    )
    return _bare(get_args(kind)[0]) if is_wrapped else kind


def _fields(kind: Any) -> dict[str, Any]:
    kind = _bare(kind)
    if get_origin(kind) or not (isinstance(kind, type) and issubclass(kind, BaseModel)):
        return {}
    return {field.alias or name: field.annotation for name, field in kind.model_fields.items()}
