"""The declaration of a subtree, from which come its prompt text, schema, validation and help."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from py_trees.behaviour import Behaviour

from curiosity_bt.behaviors.leaf import BaseLeaf
from curiosity_bt.common.errors import InputError
from curiosity_bt.config.schema import MAX_COST
from curiosity_bt.plans.model import Plan
from curiosity_bt.trees.parameters import Parameter, Params, PlaceName, Text
from curiosity_bt.world.places import Places

_NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")
_FARTHEST_M = 1_000_000
_POINT = ("x_m", "y_m")
_PLACE = PlaceName("place")


@dataclass(frozen=True, kw_only=True)
class Subtree:
    """Something that a planner may choose. If it takes `x_m` and `y_m`, a `place` may stand for those."""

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
        return {parameter.name: parameter.example for parameter in self.parameters if parameter.is_asked_for}

    @property
    def takes_a_place(self) -> bool:
        names = {each.name for each in self.parameters}
        return names >= {*_POINT} and _PLACE.name not in names

    def parameters_for(self, given: Params) -> tuple[Parameter, ...]:
        """Its own, or if `given` names a place, those with `place` for `x_m` and `y_m`."""
        if not (self.takes_a_place and _PLACE.name in given):
            return self.parameters
        return tuple(_PLACE if each.name == "x_m" else each for each in self.parameters if each.name != "y_m")

    def title(self, params: Params) -> str:
        """The name with its parameters, free text aside: `drive(distance_m=5)`."""
        parameters = self.parameters_for(params)
        shown = [each.name for each in parameters if not isinstance(each, Text) and each.name in params]
        values = ", ".join(f"{name}={str(params[name]).removesuffix('.0')}" for name in shown)
        return f"{self.name}({values})" if values else self.name

    def named(
        self, arguments: Sequence[Any], keywords: Params, *, is_word: Callable[[Any], bool] | None = None
    ) -> Params:
        """The arguments of a call by their names. A pair, or a place, may stand for `x_m` and `y_m`."""
        names, values = [each.name for each in self.parameters], list(arguments)
        if self.takes_a_place and (at := names.index("x_m")) < len(values):
            if isinstance(values[at], tuple):
                values[at : at + 1] = values[at]
            elif is_word(values[at]) if is_word else isinstance(values[at], str):
                names = [each.name for each in self.parameters_for({_PLACE.name: ""})]
        if len(values) > len(names) or keywords.keys() & names[: len(values)]:
            raise self._mistake("it is given too many")
        return {**dict(zip(names, values, strict=False)), **keywords}

    def checked(self, given: Params, places: Places | None = None) -> Params:
        """The parameters as it takes them. Nothing is clamped or guessed: a mistake raises `InputError`."""
        parameters, params = self.parameters_for(given), {}
        for name in (name for name in given if name not in [each.name for each in parameters]):
            raise self._mistake(f"it takes no {name!s:.40}")
        for each in parameters:
            if (value := given.get(each.name, each.default)) is None:
                if not each.is_optional:
                    raise self._mistake(f"{each.name} is missing")
            elif not each.accepts(value):
                raise self._mistake(f"{each.name} is {value!r:.40}")
            else:
                params[each.name] = places.name_of(value) if places and isinstance(each, PlaceName) else value
        return params

    def objection(self, params: Params) -> str | None:
        """What is wrong with these parameters, if anything."""
        try:
            self.checked(params)
        except InputError as error:
            return str(error)
        return None

    def placed(self, params: Params, places: Places) -> Params | None:
        """With X and Y for a place, and its heading if that is taken. None if the place is not marked yet."""
        if self.parameters_for(params) is self.parameters:
            return params
        if (place := places.get(params[_PLACE.name])) is None:
            return None
        takes_it = place.heading_deg is not None and any(
            each.name == "heading_deg" for each in self.parameters
        )
        others = {name: value for name, value in params.items() if name != _PLACE.name}
        return {
            "x_m": place.x_m,
            "y_m": place.y_m,
            **({"heading_deg": place.heading_deg} if takes_it else {}),
            **others,
        }

    def priced_m(self, params: Params, start: tuple[float, float]) -> float:
        """The metres that are charged for, from this start."""
        distance_m = self.travel_m(**params) if self.travel_m else 0.0
        if not 0 <= distance_m <= _FARTHEST_M:
            raise ValueError(f"subtree {self.name}: travel_m must return a number from 0 to {_FARTHEST_M:,}")
        return distance_m + (math.dist(start, self.ends_at(**params)) if self.ends_at else 0.0)

    def nodes(self, params: Params) -> list[Behaviour]:
        built = self.build(**params)
        nodes = list(built) if isinstance(built, list | tuple) else [built]
        if not nodes or not all(isinstance(node, Behaviour) for node in nodes):
            raise TypeError(f"subtree {self.name}: build must return a behaviour, or a list of them")
        leaves = (each for node in nodes for each in node.iterate() if isinstance(each, BaseLeaf))
        if not self.moves and (leaf := next((each for each in leaves if each.moves), None)):
            raise TypeError(f"subtree {self.name}: is declared with moves=False, but holds '{leaf.name}'")
        return nodes

    def _mistake(self, cause: str) -> InputError:
        return InputError(f"Bad parameters: the form is {self.signature}, but {cause}")


@dataclass(frozen=True, kw_only=True)
class Skill(Subtree):
    """A plan with a name. The compiler makes its nodes, with its parameters as variables."""

    plan: Plan
    build: Callable[..., Behaviour | list[Behaviour]] = list
