"""Everything that a mission is started with."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from curiosity_bt.config.schema import Config
from curiosity_bt.trees.catalogue import Catalogue
from curiosity_bt.trees.goals import Goal
from curiosity_bt.trees.planner import Carryover, Planner


@dataclass(frozen=True, kw_only=True)
class Orders:
    goal: Goal
    config: Config
    catalogue: Catalogue
    planner: Planner
    read_belief: Callable[[str], dict[str, Any]]
    """Reads a rationale for the Trace. Nothing acts on what it returns."""
    seed: int = 0
    carryover: Carryover = field(default_factory=Carryover)
    details: Mapping[str, Any] = field(default_factory=dict)
    """More for START's data, such as which rover this is."""
