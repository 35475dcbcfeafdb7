"""The subtrees that a mission offers, with their costs."""

import math
from collections.abc import Iterator, Sequence

from curiosity_bt.config.schema import Config
from curiosity_bt.rover.reason import Reason
from curiosity_bt.trees.builtin import BUILTIN, LEFT_OUT
from curiosity_bt.trees.parameters import Call, Params
from curiosity_bt.trees.subtree import Subtree


class Catalogue:
    """Iterates over what is offered. `known` also holds what is not."""

    def __init__(
        self,
        config: Config,
        *,
        own: Sequence[Subtree] = (),
        only: Sequence[str] = (),
        without: Sequence[str] = (),
        max_steps: int = 1,
    ) -> None:
        self._config = config
        self.max_steps = max_steps
        """The most steps that one decision may hold."""
        self.known = {subtree.name: subtree for subtree in (*BUILTIN, *own)}
        left_out = {*LEFT_OUT[config.agent.catalogue], *without} - {subtree.name for subtree in own}
        names = only or [name for name in self.known if name not in left_out]
        self.offered = {name: self.known[name] for name in names}

    def __iter__(self) -> Iterator[Subtree]:
        return iter(self.offered.values())

    def __contains__(self, name: str) -> bool:
        return name in self.offered

    def base_cost(self, subtree: Subtree) -> float:
        return self._config.tool_costs.get(subtree.name, subtree.cost)

    def costs(self, calls: Sequence[Call], place: tuple[float, float]) -> list[float]:
        """The cost of each call, for a rover that starts at `place`. One that cannot run costs nothing."""
        costs = []
        for name, params in calls:
            if self.objection(name, params):
                costs.append(0.0)
                continue
            subtree = self.offered[name]
            before, place = place, subtree.ends_at(**params) if subtree.ends_at else place
            travel_m = subtree.distance_m(params) + math.dist(before, place)
            costs.append(round(self.base_cost(subtree) + travel_m * self._config.travel_cost_per_m, 2))
        return costs

    def title(self, name: str, params: Params) -> str:
        return self.known[name].title(params) if name in self.known else name

    def objection(self, name: str, params: Params) -> Reason | None:
        """Why this choice cannot run, whoever made it. None if it can."""
        if name not in self:
            return Reason("not_offered", f"{name} is not offered")
        text = self.offered[name].objection(params)
        return Reason("bad_parameters", text) if text else None
