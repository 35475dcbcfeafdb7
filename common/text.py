"""Reads text as people save it: UTF-8, Unicode with a byte order mark, or Shift_JIS."""

import math
from pathlib import Path

from charset_normalizer import from_bytes

from curiosity_bt.common.errors import InputError

MAX_FILE_BYTES = 256 * 1024
_ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp932"]
"""The first that fits wins. The library's ranking needs more text: it reads UTF-8's `20°` as Shift_JIS."""


def decode_text(raw: bytes) -> str:
    """Raises `UnicodeError` if the bytes are text in none of the encodings."""
    matches = from_bytes(raw, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if match is None or "\0" in str(match):
        raise UnicodeError("is not UTF-8, Shift_JIS, or UTF-16 with a byte order mark")
    return str(match)


def read_text(path: Path) -> str:
    """A file's text, with plain line ends. Raises `InputError`."""
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_FILE_BYTES + 1)
        if len(raw) > MAX_FILE_BYTES:
            raise InputError(f"{path}: is larger than the limit of {MAX_FILE_BYTES // 1024} kB.")
        text = decode_text(raw)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from error
    except UnicodeError as error:
        raise InputError(f"{path}: {error}. Save it as UTF-8.") from error
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")
