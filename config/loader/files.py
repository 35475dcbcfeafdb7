"""Reads text and YAML as people save them, within stated limits."""

import codecs
import re
from pathlib import Path
from typing import Any

import yaml

from curiosity_bt.common.errors import InputError

MAX_FILE_BYTES = 256 * 1024
MAX_DEPTH = 16
MAX_VALUES = 50_000

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# Latin-1 text often decodes as Shift_JIS too, but to lone kanji.
_JAPANESE = re.compile(r"[\u3000-\u30ff\uff01-\uff5e]|[\u4e00-\u9fff]{2}")
_INTEGER = re.compile(r"[-+]?[0-9]{1,18}")
_FLOAT = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_ADVICE = {r"^ *\t": " Indent with spaces, not tabs.", "^```": " Remove the ``` lines around it."}
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}


def read_text(path: Path) -> str:
    """The text of a UTF-8, UTF-16, UTF-32 or Shift_JIS file, with plain line ends."""
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from error
    if len(raw) > MAX_FILE_BYTES:
        raise InputError(f"{path}: is larger than the limit of {MAX_FILE_BYTES // 1024} kB.")
    try:
        text = decode_text(raw)
    except UnicodeError as error:
        raise InputError(f"{path}: is not UTF-8, UTF-16 or Shift_JIS text. Save it as UTF-8.") from error
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")


def decode_text(raw: bytes) -> str:
    """Raises `UnicodeError` if the bytes are in no known encoding."""
    for mark, encoding in _MARKS:
        if raw.startswith(mark):
            return raw.decode(encoding)
    if b"\0" in raw:
        return raw.decode("utf-16-be" if raw[0::2].count(0) > raw[1::2].count(0) else "utf-16-le")
    try:
        return raw.decode("utf-8")
    except UnicodeDecodeError:
        text = raw.decode("cp932")
        if not _JAPANESE.search(text):
            raise
        return text


def read_mapping(path: Path) -> dict[str, Any]:
    """The keys and values of a YAML file. An empty file has none."""
    content = parse_yaml(read_text(path), source=str(path))
    if content is None:
        return {}
    if not isinstance(content, dict):
        raise InputError(f"{path}: must hold 'key: value' lines, with an ASCII colon and a space.")
    return content


def parse_yaml(text: str, *, source: str) -> Any:
    """Plain values from YAML, without YAML 1.1's surprises: `no` is a word, `010` is ten, `1e-1` a number.

    A YAML 1.2 library would not do: it reads `2026-01-01` as a date and `0x10` as a number.
    """
    text = text.replace("\u00a0", " ")  # Pasting from a web page leaves no-break spaces.
    if indented := re.search(r"^ *\u3000[^\S\n]*[^\s#]", text, re.MULTILINE):
        line = text.count("\n", 0, indented.start()) + 1
        raise InputError(f"{source}, line {line}: is indented with a wide space. Use plain ones.")
    try:
        depth = 0
        for event in yaml.parse(text, Loader=_LOADER):  # Before composing, which recurses.
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH:
                raise InputError(f"{source}: is nested deeper than the limit of {MAX_DEPTH} levels.")
        root = yaml.compose(text, Loader=_LOADER)
    except yaml.MarkedYAMLError as error:
        where = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = "".join(advice for sign, advice in _ADVICE.items() if re.search(sign, text, re.MULTILINE))
        raise InputError(f"{source}{where}: is not valid YAML: {error.problem}.{hint}") from error
    except (yaml.YAMLError, UnicodeError) as error:
        raise InputError(f"{source}: is not valid YAML: {str(error).splitlines()[0]}.") from error
    return None if root is None else _Values(source).of(root, depth=0)


class _Values:
    """Turns YAML nodes into values. It counts them, since aliases can multiply a small file."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._count = 0

    def of(self, node: yaml.Node, *, depth: int) -> Any:
        self._count += 1
        if self._count > MAX_VALUES or depth > MAX_DEPTH:
            raise InputError(f"{self._source}: expands past {MAX_VALUES} values or {MAX_DEPTH} levels.")
        if isinstance(node, yaml.ScalarNode):
            return node.value if node.style else _plain(node.value)
        if isinstance(node, yaml.SequenceNode):
            return [self.of(item, depth=depth + 1) for item in node.value]
        mapping: dict[str, Any] = {}
        for key, value in node.value:
            where = f"{self._source}, line {key.start_mark.line + 1}"
            if not isinstance(key, yaml.ScalarNode):
                raise InputError(f"{where}: a key must be a plain word. Quote text that starts with a brace.")
            if key.value in mapping:
                raise InputError(f"{where}: the key '{key.value}' stands twice. Keep one.")
            mapping[key.value] = self.of(value, depth=depth + 1)
        return mapping


def _plain(text: str) -> Any:
    if _INTEGER.fullmatch(text):
        return int(text)
    if _FLOAT.fullmatch(text):
        return float(text)
    return _WORDS.get(text.lower(), text)
