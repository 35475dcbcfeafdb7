"""A digest of a planner that was given as a class or an instance, so that a campaign notices a change.

Its file alone would not do: a notebook has none, and a file can be newer than the class that runs.
"""

import contextlib
import hashlib
import inspect
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType

_PLAIN = (type(None), bool, int, float, complex, str, bytes)
_COLLECTIONS = (list, dict, set)
_DEEPEST = 40


def fingerprint_of(planner: object) -> str:
    """The same in each process that makes the planner in the same way."""
    kind = planner if isinstance(planner, type) else type(planner)
    file = Path(getattr(inspect.getmodule(kind), "__file__", None) or "")
    source = file.read_bytes() if file.is_file() else b""
    return _Digester(kind.__module__, has_file=bool(source)).digest((source, planner))[:12]


class _Digester:
    """Follows the code of one module, and the values that it holds. Other code counts by its name."""

    def __init__(self, module: str, *, has_file: bool) -> None:
        self._module, self._has_file = module, has_file
        self._open: list[object] = []
        self._known: dict[int, tuple[object, str]] = {}

    def digest(self, value: object) -> str:
        if type(value) in _PLAIN:
            return _hashed(value if isinstance(value, bytes) else ascii(value).encode())
        if len(self._open) > _DEEPEST or any(value is each for each in self._open):
            return ""
        if id(value) not in self._known:
            self._open.append(value)
            self._known[id(value)] = value, _hashed(" ".join(map(self.digest, self._parts(value))).encode())
            self._open.pop()
        return self._known[id(value)][1]

    def _parts(self, value: object) -> Iterator[object]:
        if isinstance(value, list | tuple):
            yield from value
        elif isinstance(value, dict):
            yield from value.items()
        elif isinstance(value, set | frozenset):
            yield from sorted(map(self.digest, value))
        elif isinstance(value, CodeType):
            yield from (value.co_code, value.co_names, value.co_consts)
        elif isinstance(value, staticmethod | classmethod | property):
            yield value.fget if isinstance(value, property) else value.__func__
        elif isinstance(value, ModuleType | type | FunctionType):
            yield value.__name__
            if not isinstance(value, ModuleType) and value.__module__ == self._module:
                yield from filter(self._counts, _held_by(value))
        else:
            yield from (type(value), _state_of(value))

    def _counts(self, value: object) -> bool:
        """A list beside the code is often a log that grows.

        Where there is a file, that tells how it began.
        """
        return not (self._has_file and isinstance(value, _COLLECTIONS))


def _held_by(value: type | FunctionType) -> Iterator[object]:
    if isinstance(value, type):
        yield value.__bases__
        for name, member in vars(value).items():
            if isinstance(member, FunctionType) or not name.startswith(("__", "_abc_")):
                yield member
    else:
        yield from (value.__code__, value.__defaults__)
        with contextlib.suppress(ValueError):  # It uses a variable that has no value yet.
            used = inspect.getclosurevars(value)
            yield from (each for _, each in sorted({**used.globals, **used.nonlocals}.items()))


def _state_of(value: object) -> object:
    """What pickle would keep of it, such as an array's bytes. A lock or a connection has nothing."""
    try:
        reduced = value.__reduce_ex__(4)
    except Exception:
        return None
    return (
        reduced
        if isinstance(reduced, str)
        else [list(each) if isinstance(each, Iterator) else each for each in reduced]
    )


def _hashed(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
