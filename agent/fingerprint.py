"""A digest of a planner that was given as a class or an instance, so that a campaign notices a change.

Its file alone would not do: a notebook has none, and one class can be made with many values.
"""

import contextlib
import hashlib
import inspect
import pickle
import uuid
from pathlib import Path
from types import FunctionType

_PROCESS = uuid.uuid4().hex
_DEEPEST = 7


def fingerprint_of(planner: object) -> str:
    """Of its file, its methods' source and the values that it holds."""
    kind = planner if isinstance(planner, type) else type(planner)
    file = Path(getattr(inspect.getmodule(kind), "__file__", None) or "")
    source = file.read_bytes() if file.is_file() else b""
    # A list beside the code is often a log that grows. Where there is a file, that tells how it began.
    left_out = (list, dict, set) if source else ()

    def described(value: object, depth: int = 0) -> object:
        if isinstance(value, type) or inspect.ismodule(value):
            return value.__name__
        value = value.fget if isinstance(value, property) else getattr(value, "__func__", value)
        if depth < _DEEPEST and isinstance(value, FunctionType) and value.__module__ == kind.__module__:
            value = [_source_of(value), *(each for each in _used_by(value) if not isinstance(each, left_out))]
        if depth < _DEEPEST and isinstance(value, dict | list | tuple | set | frozenset):
            parts = [
                described(each, depth + 1) for each in (value.items() if isinstance(value, dict) else value)
            ]
            return sorted(map(repr, parts)) if isinstance(value, set | frozenset) else parts
        with contextlib.suppress(Exception):  # A lock or a connection holds no value.
            return pickle.dumps(value, 4)
        return type(value).__name__

    members = {
        name: member
        for each in reversed(kind.__mro__)
        if not each.__module__.startswith("curiosity_bt.")
        for name, member in vars(each).items()
        if inspect.isfunction(member)
        or not (name.startswith(("__", "_abc_")) or isinstance(member, left_out))
    }
    held = {} if planner is kind else getattr(planner, "__dict__", planner)
    return hashlib.sha256(source + ascii(described([members, held])).encode()).hexdigest()[:12]


def _used_by(function: FunctionType) -> list[object]:
    with contextlib.suppress(ValueError):  # It uses a variable that has no value yet.
        used = inspect.getclosurevars(function)
        return [each for _, each in sorted({**used.globals, **used.nonlocals}.items())]
    return []


def _source_of(function: FunctionType) -> str:
    """Code that has no source, as that of `python -c`, is the same only within one process."""
    try:
        return inspect.getsource(function)
    except OSError:
        return f"{_PROCESS} {hash(function.__code__)}"
