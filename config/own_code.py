"""Imports a user's own code, by a module's name or from a file."""

import functools
import hashlib
import importlib
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from curiosity_bt.config.errors import InputError, describe, suggestion


def imported(name: str) -> ModuleType:
    """A `.py` file is run again if it has changed since. Raises whatever the module raises."""
    if not name.endswith(".py"):
        return importlib.import_module(name)
    path = Path(name).expanduser().absolute()
    return _executed(path, path.read_bytes())


def named_in(reference: str, *, what: str) -> Any:
    """What `FILE.py:NAME` or `MODULE:NAME` stands for. Raises `InputError`, which begins with `what`."""
    module, _, name = reference.rpartition(":")
    try:
        values = vars(imported(module))
    except (Exception, SystemExit) as error:
        raise InputError(f"{what}: {module}: {describe(error)}") from error
    if name not in values:
        own = [key for key, value in values.items() if getattr(value, "__module__", "") == values["__name__"]]
        raise InputError(f"{what}: {module} has no '{name:.80}'. {suggestion(name, own)}")
    return values[name]


def fingerprint(module: str) -> str:
    """A short text that changes with the source of a module that has been imported."""
    file = getattr(imported(module), "__file__", None)
    return hashlib.sha256(Path(file).read_bytes() if file else b"").hexdigest()[:12]


@functools.lru_cache(maxsize=64)
def _executed(path: Path, source: bytes) -> ModuleType:
    """Not through the import system, whose bytecode cache can miss an edit within the same second."""
    name = f"curiosity_bt_own_{path.stem}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    return module
