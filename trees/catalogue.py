"""The subtrees that a mission offers, with their costs."""

from collections.abc import Iterator, Sequence

from curiosity_bt.config.schema import Config
from curiosity_bt.trees.builtin import BUILTIN, FOR_QUESTIONS, LEFT_OUT
from curiosity_bt.trees.goals import GoalKind
from curiosity_bt.trees.parameters import Params
from curiosity_bt.trees.subtree import Subtree


class Catalogue:
    """Iterates over what is offered. `known` also holds what is not."""

    def __init__(self, config: Config, *, own: Sequence[Subtree] = (), kind: GoalKind = "free") -> None:
        self._config = config
        self.known = {subtree.name: subtree for subtree in (*BUILTIN, *own)}
        left_out = LEFT_OUT[config.agent.catalogue]
        names = FOR_QUESTIONS if kind == "question" else [name for name in self.known if name not in left_out]
        self.offered = {name: self.known[name] for name in names}

    def __iter__(self) -> Iterator[Subtree]:
        return iter(self.offered.values())

    def __contains__(self, name: str) -> bool:
        return name in self.offered

    def base_cost(self, subtree: Subtree) -> float:
        return self._config.tool_costs.get(subtree.name, subtree.cost)

    def cost(self, subtree: Subtree, params: Params) -> float:
        travel_m = subtree.distance_m(params)
        return round(self.base_cost(subtree) + travel_m * self._config.travel_cost_per_m, 2)

    def objection(self, name: str, params: Params) -> str | None:
        """Why this choice cannot run, whoever made it. None if it can."""
        return self.offered[name].objection(params) if name in self else f"{name} is not offered"
