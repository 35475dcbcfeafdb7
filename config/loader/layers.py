"""Merges layers of settings, remembers where each key came from, and explains what is wrong."""

import copy
import difflib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel, ValidationError

from curiosity_bt.common.errors import InputError, suggestion
from curiosity_bt.config.loader.keys import has_own_names, keys_under, takes_null, value_at
from curiosity_bt.config.loader.placeholders import names_in
from curiosity_bt.config.schema import Config, Key, source_of
from curiosity_bt.config.schema.unused import unused_keys
from curiosity_bt.migration.configs import REMOVED

HOME = Path(__file__).parents[1]
RECORDED = "the recorded config"
DRAWN = "the random faults"
_Model = TypeVar("_Model", bound=BaseModel)


class Change(NamedTuple):
    """The value of one dotted key, or with no key a whole file's values."""

    key: str | None
    value: Any
    source: str

    @property
    def path(self) -> Key:
        """The names under `scenario.vary` hold dots themselves."""
        return (
            tuple(self.key.split(".", 2 if self.key.startswith("scenario.vary.") else -1)) if self.key else ()
        )

    def at(self, *key: str) -> Any:
        """What it says of a key, or None."""
        values = self.value
        for name in reversed(self.path):
            values = {name: values}
        return value_at(values, key)


class Layers:
    """Settings laid one over another. Mappings merge by key; anything else is replaced whole."""

    def __init__(self, *defaults: Change) -> None:
        self.values: dict[str, Any] = {}
        self._sources: list[tuple[Key, str]] = []
        self.lay(*defaults)
        self._defaults = copy.deepcopy(self.values)

    def lay(self, *changes: Change) -> None:
        for change in changes:
            if change.key is None:
                self._merge(self.values, change.value, (), change.source)
            else:
                self._assign(change)

    def source_of(self, *key: str) -> str:
        return source_of(key, self._sources)

    def _merge(self, into: dict[str, Any], values: Mapping[str, Any], key: Key, source: str) -> None:
        if source == RECORDED and has_own_names(key):  # It is whole, so what it lacks had been dropped.
            values = {**{name: None for name in into if not takes_null((*key, name))}, **values}
        for name, value in values.items():
            entry, is_section = (*key, name), isinstance(into.get(name), dict)
            if is_section and isinstance(value, Mapping):
                self._merge(into[name], value, entry, source)
                continue
            if value is None and has_own_names(key):
                self._drop(into, entry, source)
            elif value is None and is_section and not takes_null(entry):
                continue  # A heading with all its keys commented out is fine.
            else:
                into[name] = copy.deepcopy(value)
            self._sources.append((entry, source))

    def _drop(self, into: dict[str, Any], entry: Key, source: str) -> None:
        """Where null is a value, as for a rule, it needs no entry below it unless it looks misspelt."""
        name, keeps_null = entry[-1], takes_null(entry)
        is_known = name in into or source == RECORDED or any(key == entry for key, _ in self._sources)
        if not is_known and (not keeps_null or difflib.get_close_matches(name, into, cutoff=0.85)):
            advice = suggestion(name, into) if into else ""
            raise InputError(
                f"{source}: {'.'.join(entry)}: is empty, but there is none to drop. {advice}".strip()
            )
        into[name] = None
        if not keeps_null:
            del into[name]

    def _assign(self, change: Change) -> None:
        """Sets one key, such as `agent.passes` or `sim.faults.0.at_s`."""
        *parents, last = key = change.path
        where, before = f"{change.source}: {change.key}", value_at(self.values, key)
        is_dropped = change.value is None and (takes_null(key) or has_own_names(parents))
        if before and isinstance(before, dict) and change.value in (None, {}) and not is_dropped:
            how = "Drop each entry" if has_own_names(key) else "Set each key"
            raise InputError(f"{where}: cannot be emptied whole. {how} by its name: {', '.join(before)}.")
        holder: Any = self.values
        try:
            for name in parents:
                holder = holder[int(name)] if isinstance(holder, list) else holder.setdefault(name, {})
            if isinstance(holder, list):
                holder[int(last)] = change.value
                self._sources.append((key, change.source))
            elif isinstance(holder, dict):
                self._merge(holder, {last: change.value}, key[:-1], change.source)
            else:
                raise ValueError(key)
        except (AttributeError, IndexError, ValueError) as error:
            raise InputError(f"{where}: {'.'.join(parents)} holds no such key.") from error

    def section(self, model: type[_Model], *key: str) -> _Model:
        try:
            return model.model_validate(value_at(self.values, key))
        except ValidationError as error:
            raise InputError("\n".join(self._explain(key, item) for item in error.errors()[:10])) from error

    def validated(self) -> Config:
        """The settings as a `Config`. Raises `InputError` with a line for each mistake."""
        config = self.section(Config)
        config._sources = tuple(self._sources)
        if mistakes := [f"{config.source_of(key)}: {key}: {why}" for key, why in self._mistakes(config)]:
            raise InputError("\n".join(mistakes[:10]))
        return config

    def _mistakes(self, config: Config) -> Iterator[tuple[str, str]]:
        yield from config.mistakes()
        for dotted, why in unused_keys(config):
            key = dotted.split(".")
            source = self.source_of(*key)
            is_the_users = source not in (RECORDED, DRAWN) and not Path(source).is_relative_to(HOME)
            # A copied file holds every key, at its default.
            if is_the_users and value_at(self.values, key) != value_at(self._defaults, key):
                yield dotted, f"would have no effect, since {why}. Remove it."
        known = config.placeholders()
        for section, texts in (("rules", config.rules), ("prompts", config.prompts.model_dump())):
            for name, text in texts.items():
                for unknown in (word for word in names_in(text or "") if word not in known):
                    advice = f"{suggestion(unknown, known)} For plain braces, double them."
                    yield f"{section}.{name}", f"unknown placeholder {{{unknown}}}. {advice}"

    def _explain(self, section: Key, mistake: Mapping[str, Any]) -> str:
        key = (*section, *(str(part) for part in mistake["loc"] if part != "[key]"))
        where = f"{self.source_of(*key)}: {'.'.join(key)}"
        if mistake["type"] == "extra_forbidden":
            return f"{where}: {REMOVED.get(key) or f'unknown key. {_hint(key)}'}"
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
    homes = [name for name in Config.model_fields if key[-1] in keys_under([name])]
    if homes:
        return f"Did you mean '{homes[0]}.{key[-1]}'? Allowed: {', '.join(keys_under(key[:-1]))}."
    return suggestion(key[-1], keys_under(key[:-1]))
