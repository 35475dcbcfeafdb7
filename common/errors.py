"""The error that a user can mend."""

import difflib
from collections.abc import Iterable


class InputError(Exception):
    """Bad usage, config or input. The message names the cause and, where it can, the remedy."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, if one is near, and lists them all."""
    options = list(known)
    near = difflib.get_close_matches(word.lower(), options, n=1)
    return (f"Did you mean '{near[0]}'? " if near else "") + f"Allowed: {', '.join(options)}."


def describe(error: BaseException) -> str:
    """The error's type and text, even if its own `__str__` raises."""
    try:
        return f"{type(error).__name__}: {error}"
    except Exception:
        return type(error).__name__
