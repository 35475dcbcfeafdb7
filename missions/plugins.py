"""Loads a user's own subtrees, and checks the config against the catalogue."""

import functools
import importlib
import importlib.util
import sys
from pathlib import Path
from types import ModuleType

from curiosity_bt.config.errors import InputError, suggestion
from curiosity_bt.config.schema import Config
from curiosity_bt.missions.goals import Goal
from curiosity_bt.trees.builtin import BUILTIN, REPLACEABLE
from curiosity_bt.trees.catalogue import Catalogue
from curiosity_bt.trees.subtree import Subtree


def load_catalogue(config: Config, goal: Goal | None = None) -> Catalogue:
    """What a goal offers, by default a free one. Raises `InputError` if the config does not fit."""
    own = [subtree for name in config.agent.modules for subtree in _subtrees_of(name)]
    names = [subtree.name for subtree in (*BUILTIN, *own)]
    for name in names:
        if names.count(name) > 1 + (name in REPLACEABLE):
            raise InputError(f"agent.modules: two subtrees are named '{name}'. Rename yours.")
    goal = goal or Goal("")
    most = config.agent.max_steps or goal.max_steps
    catalogue = Catalogue(config, own=own, only=goal.offers, without=goal.withholds, max_steps=most)
    for name in config.tool_costs:
        if name not in names:
            key = f"tool_costs.{name}"
            raise InputError(f"{config.source_of(key)}: {key}: is no subtree. {suggestion(name, names)}")
    harmless = [each.name for each in catalogue.known.values() if not (each.moves or each.parameters)]
    for name, stand_in in config.agent.stand_ins.items():
        if stand_in not in harmless:
            key = f"agent.stand_ins.{name}"
            raise InputError(
                f"{config.source_of(key)}: {key}: a stand-in must move nothing and take no parameters "
                f"(found '{stand_in}'). {suggestion(stand_in, harmless)}"
            )
    return catalogue


@functools.cache
def _subtrees_of(name: str) -> tuple[Subtree, ...]:
    """Every `Subtree` at the top of a module. Each is built once here, so that mistakes show at the start."""
    try:
        found = (value for value in vars(_imported(name)).values() if isinstance(value, Subtree))
        subtrees = tuple({id(subtree): subtree for subtree in found}.values())
        for subtree in subtrees:
            subtree.nodes(subtree.example)
            subtree.distance_m(subtree.example)
    except (Exception, SystemExit) as error:
        raise InputError(f"agent.modules: {name}: {type(error).__name__}: {error}") from error
    if not subtrees:
        raise InputError(f"agent.modules: {name} declares no Subtree at its top level.")
    return subtrees


def _imported(name: str) -> ModuleType:
    if not name.endswith(".py"):
        return importlib.import_module(name)
    spec = importlib.util.spec_from_file_location(f"curiosity_bt_own_{Path(name).stem}", name)
    assert spec is not None and spec.loader is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
