"""A planner that chooses at random, so that chance is visible beside the others."""

import random

from curiosity_bt.agent.planner import Briefing, Decision, Planner
from curiosity_bt.trees.catalogue import Catalogue


class RandomPlanner(Planner):
    """Draws evenly from the offered subtrees, `finish` among them, and from each parameter's range."""

    is_instant = True

    def __init__(self, catalogue: Catalogue, *, seed: int) -> None:
        self.info = {"planner": "random"}
        self._subtrees = list(catalogue)
        self._random = random.Random(f"planner:{seed}")

    def decide(self, briefing: Briefing) -> Decision:
        subtree = self._random.choice(self._subtrees)
        params = {
            parameter.name: parameter.draw(self._random)
            for parameter in subtree.parameters
            if parameter.is_asked_for
        }
        return Decision(subtree=subtree.name, params=params, hypothesis="Chosen at random.")
