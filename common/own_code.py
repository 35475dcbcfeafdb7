"""Imports a user's own code, by a module's name or from a file."""

import functools
import hashlib
import importlib.util
import os
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from curiosity_bt.common.errors import InputError, describe, suggestion

_DIGEST = "__curiosity_bt_digest__"  # In a module, of the source that it last ran.


def imported(name: str) -> ModuleType:
    """It is run again if its file has changed since. Raises whatever the module raises."""
    if name.endswith(".py"):
        path = Path(name).expanduser().absolute()
        return _executed(path, path.read_bytes())
    module = importlib.import_module(name)
    file = getattr(module, "__file__", None) or ""
    source = Path(file).read_bytes() if os.path.isfile(file) else b""
    has_changed = vars(module).setdefault(_DIGEST, _digest(source)) != _digest(source)
    if has_changed and file.endswith(".py") and module.__spec__ and name != "__main__":
        _run(source, Path(file), module := importlib.util.module_from_spec(module.__spec__))
        sys.modules[name] = module
    return module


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
    """A short text that changes with the source that a module runs."""
    return str(vars(imported(module))[_DIGEST])


def _digest(source: bytes) -> str:
    return hashlib.sha256(source).hexdigest()[:12]


@functools.lru_cache(maxsize=64)
def _executed(path: Path, source: bytes) -> ModuleType:
    name = f"curiosity_bt_own_{path.stem}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    _run(source, path, module)
    return module


def _run(source: bytes, path: Path, module: ModuleType) -> None:
    """Not through the import system, whose bytecode cache can miss an edit within the same second."""
    exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    vars(module)[_DIGEST] = _digest(source)
