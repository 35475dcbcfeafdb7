"""Reads YAML as people save it, within stated limits."""

import itertools
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar

import yaml

from curiosity_bt.common.errors import InputError
from curiosity_bt.common.text import read_text

MAX_DEPTH = 16
MAX_VALUES = 50_000

_ADVICE = {r"^ *\t": " Indent with spaces, not tabs.", "^```": " Remove the ``` lines around it."}
_TAG = "tag:yaml.org,2002:"


class _Loader(yaml.CSafeLoader):
    """Without YAML 1.1's surprises: `no`, `1:30` and `2026-01-01` are text, `010` is ten, `1e-1` a number."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        None: [
            (f"{_TAG}null", re.compile(r"(?i)(null|~|)\Z")),
            (f"{_TAG}bool", re.compile(r"(?ia)(true|false)\Z")),
            (f"{_TAG}int", re.compile(r"[-+]?[0-9]{1,18}\Z")),
            (f"{_TAG}float", re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?\Z")),
        ]
    }


_Loader.add_constructor(f"{_TAG}int", lambda _, node: int(node.value))


def read_mapping(path: Path) -> dict[str, Any]:
    """The keys and values of a YAML file. An empty file has none."""
    content = parse_yaml(read_text(path), source=str(path))
    if content is None:
        return {}
    if not isinstance(content, dict):
        raise InputError(f"{path}: must hold 'key: value' lines, with an ASCII colon and a space.")
    return content


def parse_yaml(text: str, *, source: str) -> Any:
    """Plain values, whose keys are all text. Raises `InputError`."""
    text = text.replace("\u00a0", " ")  # Pasting from a web page leaves no-break spaces.
    if indented := re.search(r"^ *\u3000[^\S\n]*[^\s#]", text, re.MULTILINE):
        line = text.count("\n", 0, indented.start()) + 1
        raise InputError(f"{source}, line {line}: is indented with a wide space. Use plain ones.")
    try:
        _check_events(text, source)
        if (root := yaml.compose(text, Loader=_Loader)) is None:
            return None
        _check_nodes(root, source, itertools.count(1))
        # The way through JSON gives each alias a copy of its own, so a change to one leaves the others.
        return json.loads(json.dumps(_Loader("").construct_document(root)))
    except yaml.MarkedYAMLError as error:
        where = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = "".join(advice for sign, advice in _ADVICE.items() if re.search(sign, text, re.MULTILINE))
        raise InputError(f"{source}{where}: is not valid YAML: {error.problem}.{hint}") from error
    except (yaml.YAMLError, UnicodeError) as error:
        raise InputError(f"{source}: is not valid YAML: {str(error).splitlines()[0]}.") from error


def _check_events(text: str, source: str) -> None:
    """This comes before composing, which recurses."""
    depth = 0
    for event in yaml.parse(text, Loader=_Loader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise InputError(f"{source}: is nested deeper than the limit of {MAX_DEPTH} levels.")
        if tag := getattr(event, "tag", None):
            where = f"{source}, line {event.start_mark.line + 1}" if event.start_mark else source
            raise InputError(f"{where}: remove the tag {tag.replace(_TAG, '!!'):.40}, or quote the text.")


def _check_nodes(node: yaml.Node, source: str, count: Iterator[int], depth: int = 0) -> None:
    """Counts the values, since aliases can multiply a small file, and makes each key one unique text."""
    if next(count) > MAX_VALUES or depth > MAX_DEPTH:
        raise InputError(f"{source}: expands past {MAX_VALUES} values or {MAX_DEPTH} levels.")
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            _check_nodes(item, source, count, depth + 1)
    elif isinstance(node, yaml.MappingNode):
        seen = set()
        for key, value in node.value:
            where = f"{source}, line {key.start_mark.line + 1}"
            if not isinstance(key, yaml.ScalarNode):
                raise InputError(f"{where}: a key must be a plain word. Quote text that starts with a brace.")
            if key.value in seen:
                raise InputError(f"{where}: the key '{key.value}' stands twice. Keep one.")
            seen.add(key.value)
            key.tag = _TAG + ("merge" if key.value == "<<" and not key.style else "str")
            _check_nodes(value, source, count, depth + 1)
