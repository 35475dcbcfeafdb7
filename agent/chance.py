"""A planner that chooses at random, so that chance is visible beside the others."""

import random

from curiosity_bt.trees.catalogue import Catalogue
from curiosity_bt.trees.parameters import Amount, Option, Parameter
from curiosity_bt.trees.planner import Briefing, Decision, InstantPlanner


class RandomPlanner(InstantPlanner):
    """Draws evenly from the offered subtrees, `finish` among them, and from each parameter's range."""

    def __init__(self, catalogue: Catalogue, *, seed: int) -> None:
        super().__init__("random")
        self._subtrees = list(catalogue)
        self._random = random.Random(f"planner:{seed}")

    def decide(self, briefing: Briefing) -> Decision:
        subtree = self._random.choice(self._subtrees)
        params = {parameter.name: self._draw(parameter) for parameter in subtree.parameters}
        return Decision(subtree=subtree.name, params=params, hypothesis="Chosen at random.")

    def _draw(self, parameter: Parameter) -> float | str:
        if isinstance(parameter, Amount):
            drawn = round(self._random.uniform(parameter.minimum, parameter.maximum), 1)
            return drawn if parameter.accepts(drawn) else parameter.maximum
        return self._random.choice(parameter.words) if isinstance(parameter, Option) else ""
