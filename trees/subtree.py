"""The declaration of a subtree, from which come its prompt text, schema, validation and help."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from py_trees.behaviour import Behaviour

from curiosity_bt.behaviors.leaf import BaseLeaf
from curiosity_bt.config.schema import MAX_COST
from curiosity_bt.trees.parameters import Parameter, Params

_NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")
_FARTHEST_M = 1_000_000


@dataclass(frozen=True, kw_only=True)
class Subtree:
    """Something that a planner may choose."""

    name: str
    description: str
    """What it does and needs, for the model. Give causes, not a procedure."""
    build: Callable[..., Behaviour | list[Behaviour]]
    """Takes the parameters as keywords, and returns new nodes. A list runs in sequence."""
    moves: bool
    """Whether it moves the wheels or a part."""
    parameters: tuple[Parameter, ...] = ()
    cost: float = 0.0
    """Its cost where `tool_costs` gives none."""
    travel_m: Callable[..., float] | None = None
    """Takes the parameters as keywords, and returns the metres that are charged for."""
    ends_at: Callable[..., tuple[float, float]] | None = None
    """Takes the parameters as keywords, and returns X and Y. The straight line there is charged for."""

    def __post_init__(self) -> None:
        names = [parameter.name for parameter in self.parameters]
        if not all(_NAME.fullmatch(name) for name in (self.name, *names)):
            raise ValueError(f"subtree {self.name!r}: names take only a-z, 0-9 and _, 40 at most")
        if len({*names, "subtree"}) <= len(names):
            raise ValueError(f"subtree {self.name!r}: parameters need distinct names, other than 'subtree'")
        if not 0 <= self.cost <= MAX_COST:
            raise ValueError(f"subtree {self.name!r}: cost must be from 0 to {MAX_COST:,}")

    @property
    def signature(self) -> str:
        hints = ", ".join(f"{parameter.name}: {parameter.hint}" for parameter in self.parameters)
        return f"{self.name}({hints})" if hints else self.name

    @property
    def example(self) -> Params:
        return {parameter.name: parameter.example for parameter in self.parameters}

    def title(self, params: Params) -> str:
        """The name with its parameters, free text aside: `drive(distance_m=5)`."""
        shown = [each.name for each in self.parameters if not each.is_optional and each.name in params]
        values = ", ".join(f"{name}={str(params[name]).removesuffix('.0')}" for name in shown)
        return f"{self.name}({values})" if values else self.name

    def objection(self, params: Params) -> str | None:
        """What is wrong with these parameters, if anything."""
        names = {parameter.name for parameter in self.parameters}
        if set(params) != names or not all(each.accepts(params[each.name]) for each in self.parameters):
            return f"Bad parameters: the form is {self.signature}"
        return None

    def distance_m(self, params: Params) -> float:
        distance_m = self.travel_m(**params) if self.travel_m else 0.0
        if not 0 <= distance_m <= _FARTHEST_M:
            raise ValueError(f"subtree {self.name}: travel_m must return a number from 0 to {_FARTHEST_M:,}")
        return distance_m

    def nodes(self, params: Params) -> list[Behaviour]:
        built = self.build(**params)
        nodes = list(built) if isinstance(built, list | tuple) else [built]
        if not nodes or not all(isinstance(node, Behaviour) for node in nodes):
            raise TypeError(f"subtree {self.name}: build must return a behaviour, or a list of them")
        moving = (
            each for node in nodes for each in node.iterate() if isinstance(each, BaseLeaf) and each.moves
        )
        if not self.moves and (leaf := next(moving, None)):
            raise TypeError(f"subtree {self.name}: is declared with moves=False, but holds '{leaf.name}'")
        return nodes
