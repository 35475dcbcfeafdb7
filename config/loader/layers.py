"""Merges layers of settings, remembers where each key came from, and explains what is wrong."""

import copy
import typing
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel, ValidationError

from curiosity_bt.common.errors import InputError, suggestion
from curiosity_bt.config.loader.placeholders import names_in
from curiosity_bt.config.schema import Config, Key, source_of


class Layers:
    """Settings laid one over another. Mappings merge by key; anything else is replaced whole."""

    def __init__(self) -> None:
        self.values: dict[str, Any] = {}
        self._sources: list[tuple[Key, str]] = []

    def overlay(self, values: Mapping[str, Any], source: str) -> None:
        self._merge(self.values, values, (), source)

    def _merge(self, into: dict[str, Any], values: Mapping[str, Any], key: Key, source: str) -> None:
        for name, value in values.items():
            is_section = isinstance(into.get(name), dict)
            if is_section and isinstance(value, Mapping):
                self._merge(into[name], value, (*key, name), source)
            elif not (is_section and value is None):  # A heading with all its keys commented out is fine.
                into[name] = copy.deepcopy(value)
                self._sources.append(((*key, name), source))

    def assign(self, dotted: str, value: Any, source: str) -> None:
        """Sets one key, such as `agent.passes` or `sim.faults.0.at_s`."""
        *parents, last = key = tuple(dotted.split("."))
        holder: Any = self.values
        try:
            for name in parents:
                holder = holder[int(name)] if isinstance(holder, list) else holder.setdefault(name, {})
            if isinstance(holder, list):
                holder[int(last)] = value
                self._sources.append((key, source))
            elif isinstance(holder, dict):
                self._merge(holder, {last: value}, key[:-1], source)
            else:
                raise ValueError(dotted)
        except (AttributeError, IndexError, ValueError) as error:
            raise InputError(f"{source}: {dotted}: {'.'.join(parents)} holds no such key.") from error

    def validated(self) -> Config:
        """The settings as a `Config`. Raises `InputError` with a line for each mistake."""
        try:
            config = Config.model_validate(self.values)
        except ValidationError as error:
            raise InputError("\n".join(self._explain(item) for item in error.errors()[:10])) from error
        config._sources = tuple(self._sources)
        if mistakes := [f"{config.source_of(key)}: {key}: {why}" for key, why in config.mistakes()]:
            raise InputError("\n".join(mistakes[:10]))
        known = config.placeholders()
        for section, texts in (("rules", config.rules), ("prompts", config.prompts.model_dump())):
            for name, text in texts.items():
                for unknown in (word for word in names_in(text or "") if word not in known):
                    raise InputError(
                        f"{source_of((section, name), self._sources)}: {section}.{name}: unknown placeholder "
                        f"{{{unknown}}}. {suggestion(unknown, known)} For plain braces, double them."
                    )
        return config

    def _explain(self, mistake: Mapping[str, Any]) -> str:
        key = tuple(str(part) for part in mistake["loc"] if part != "[key]")
        where = f"{source_of(key, self._sources)}: {'.'.join(key)}"
        if mistake["type"] == "extra_forbidden":
            return f"{where}: unknown key. {_hint(key)}"
        if mistake["type"] == "missing":
            return f"{where}: is missing."
        allowed = _PLAIN.get(mistake["type"]) or (
            mistake["msg"].removeprefix("Value error, ").replace("Input should", "must")
        )
        given = mistake["input"]
        found = (
            "" if isinstance(given, dict) else f" (found {'nothing' if given is None else repr(given):.60})"
        )
        remedy = " Write the rule as text, or null to drop it." if key[0] == "rules" else ""
        return f"{where}: {allowed}{found}.{remedy}"


_PLAIN = {
    "model_type": "must hold indented 'key: value' lines",
    "dict_type": "must hold indented 'key: value' lines",
    "tuple_type": "must be a list, such as [a, b]",
    "float_parsing": "must be a number",
    "float_type": "must be a number",
    "int_parsing": "must be a whole number",
    "int_type": "must be a whole number",
    "int_from_float": "must be a whole number",
    "string_type": "must be text",
    "string_pattern_mismatch": "must not be empty",
}


def _hint(key: Key) -> str:
    """What may stand where an unknown key does, or the section that it belongs in."""
    homes = [name for name in Config.model_fields if key[-1] in _keys_under([name])]
    if homes:
        return f"Did you mean '{homes[0]}.{key[-1]}'? Allowed: {', '.join(_keys_under(key[:-1]))}."
    return suggestion(key[-1], _keys_under(key[:-1]))


def _keys_under(key: Sequence[str]) -> list[str]:
    model: Any = Config
    for name in key:
        if typing.get_origin(model) is dict:
            model = typing.get_args(model)[1]
        else:
            model = typing.get_args(model)[0] if name.isdigit() else model.model_fields[name].annotation
        if type(None) in typing.get_args(model):
            model = typing.get_args(model)[0]
    is_section = typing.get_origin(model) is None and isinstance(model, type) and issubclass(model, BaseModel)
    return [field.alias or name for name, field in model.model_fields.items()] if is_section else []
