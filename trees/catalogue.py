"""The subtrees that a mission offers, with their costs."""

import math
from collections.abc import Iterator, Sequence

from curiosity_bt.config.schema import Config
from curiosity_bt.rover.reason import Reason
from curiosity_bt.safety.guards import guards_for
from curiosity_bt.safety.own_guards import Guard
from curiosity_bt.trees.builtin import LEFT_OUT, builtin_for
from curiosity_bt.trees.parameters import Call, Params
from curiosity_bt.trees.subtree import Subtree


class Catalogue:
    """Iterates over what is offered. `known` also holds what is not."""

    def __init__(
        self,
        config: Config,
        *,
        own: Sequence[Subtree] = (),
        own_guards: Sequence[Guard] = (),
        only: Sequence[str] = (),
        without: Sequence[str] = (),
        max_steps: int = 1,
    ) -> None:
        self._config = config
        self.max_steps = max_steps
        """The most steps that one decision may hold."""
        self.known = {subtree.name: subtree for subtree in (*builtin_for(config.robot), *own)}
        left_out = {*LEFT_OUT[config.agent.catalogue], *without} - {subtree.name for subtree in own}
        names = config.agent.include or [name for name in self.known if name not in left_out]
        if only:  # A user's own subtree that moves nothing may serve such a goal too.
            names = [
                name
                for name in names
                if name in only or any(each.name == name and not each.moves for each in own)
            ]
        names = [
            name
            for name in self.known
            if (name in names and name not in config.agent.exclude) or name == "finish"
        ]
        self.own = {subtree.name for subtree in own}
        self.guard_rules = {
            guard.name: guard.prompt for guard in guards_for(config, own_guards).all if guard.prompt
        }
        """What the model is told of the guards."""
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
