"""The subtrees that a mission offers, with their costs."""

from collections.abc import Iterator, Sequence

from curiosity_bt.behaviors.readings import vocabulary_of
from curiosity_bt.config.schema import Config
from curiosity_bt.plans.conditions import Vocabulary
from curiosity_bt.safety.guards import guards_for
from curiosity_bt.safety.own_guards import Guard
from curiosity_bt.trees.builtin import LEFT_OUT, builtin_for
from curiosity_bt.trees.parameters import Params
from curiosity_bt.trees.skills import skills_of
from curiosity_bt.trees.subtree import Subtree
from curiosity_bt.world.places import Places

MOST_STEPS = 200
"""What one plan may run, unless `agent.max_steps` says otherwise."""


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
        """The most steps that one plan may run."""
        self.known = {subtree.name: subtree for subtree in (*builtin_for(config.robot), *own)}
        own = (*own, *skills_of(config, self.known))
        self.known.update((subtree.name, subtree) for subtree in own)
        # open_arm and close_arm do what set_arm does.
        left_out = {*LEFT_OUT[config.agent.catalogue], *without, "set_arm"} - {
            subtree.name for subtree in own
        }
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

    @property
    def takes_plans(self) -> bool:
        """Whether a model is asked for a plan, and not for a single choice."""
        return self.max_steps > 1

    def base_cost(self, subtree: Subtree) -> float:
        return self._config.tool_costs.get(subtree.name, subtree.cost)

    def title(self, name: str, params: Params) -> str:
        return self.known[name].title(params) if name in self.known else name

    def vocabulary(self, places: Places) -> Vocabulary:
        return vocabulary_of(self._config.robot, places)
