"""Loads a user's own subtrees and guards, and checks the config against the catalogue."""

import functools
import inspect
from types import ModuleType

from curiosity_bt.behaviors.readings import places_of
from curiosity_bt.common.errors import InputError, describe, suggestion
from curiosity_bt.common.own_code import imported
from curiosity_bt.config.schema import Config
from curiosity_bt.config.schema.quality import SCORERS
from curiosity_bt.missions.goals import Goal
from curiosity_bt.safety.guards import Guards, guards_for
from curiosity_bt.safety.own_guards import REQUESTS, Guard
from curiosity_bt.sim.scorer import own_scorer
from curiosity_bt.trees.builtin import BUILTIN, subtrees_of
from curiosity_bt.trees.catalogue import Catalogue
from curiosity_bt.trees.compiler import compile_choice
from curiosity_bt.trees.execution import PLAN
from curiosity_bt.trees.parameters import Call
from curiosity_bt.trees.skills import mistake_in
from curiosity_bt.trees.subtree import Subtree
from curiosity_bt.world.places import Place


def load_catalogue(config: Config, goal: Goal | None = None) -> Catalogue:
    """What a goal offers, by default a free one. Raises `InputError` if the config does not fit."""
    own = [subtree for name in config.agent.modules for subtree in _declared_in(name)[0]]
    names = [*(subtree.name for subtree in own), *config.skills]
    for name in names:
        if names.count(name) > 1 or name == PLAN:
            raise InputError(f"Two subtrees or skills are named '{name}'. Rename one of yours.")
    names += [*(subtree.name for subtree in BUILTIN), *(f"set_{part}" for part in config.robot.fitted)]
    if config.quality.scorer not in SCORERS:
        own_scorer(config.quality.scorer)
    goal = goal or Goal("")
    only = (
        (*goal.offers, "capture") if goal.offers and config.llm.images else goal.offers
    )  # "What do you see?"
    most = config.agent.max_steps or goal.max_steps
    guarded = {rule.part for rule in config.guards.values()}  # Any drive may need these.
    needless = () if goal.moves_parts else config.robot.fitted.keys() - guarded
    withheld = [*goal.withholds, *(name for part in needless for name in subtrees_of(part))]
    catalogue = Catalogue(
        config, own=own, own_guards=_own_guards(config), only=only, without=withheld, max_steps=most
    )
    _check_skills(config, catalogue)
    for name in config.tool_costs:
        if name not in names:
            key = f"tool_costs.{name}"
            raise InputError(f"{config.source_of(key)}: {key}: is no subtree. {suggestion(name, names)}")
    for key, listed in (("agent.include", config.agent.include), ("agent.exclude", config.agent.exclude)):
        allowed = list(catalogue.known) if key == "agent.include" else names
        for name in (name for name in listed if name not in allowed):
            raise InputError(
                f"{config.source_of(key)}: {key}: '{name:.80}' is no subtree. {suggestion(name, allowed)}"
            )
    if "finish" in config.agent.exclude:
        raise InputError(f"{config.source_of('agent.exclude')}: agent.exclude: finish is always offered.")
    harmless = [each.name for each in catalogue.known.values() if not (each.moves or each.parameters)]
    for name, stand_in in config.agent.stand_ins.items():
        if stand_in not in harmless:
            key = f"agent.stand_ins.{name}"
            raise InputError(
                f"{config.source_of(key)}: {key}: a stand-in must move nothing and take no parameters "
                f"(found '{stand_in}'). {suggestion(stand_in, harmless)}"
            )
    return catalogue


def _check_skills(config: Config, catalogue: Catalogue) -> None:
    """Each is compiled once, so that its mistakes show early."""
    places = places_of(config).with_start(Place(0, 0))
    for name in config.skills:
        try:
            compile_choice(Call(name, catalogue.known[name].example), catalogue, places)
        except InputError as error:
            raise mistake_in(config, name, str(error).removeprefix(f"in the skill {name}, ")) from None


def load_guards(config: Config, *, without: str | None = None) -> Guards:
    """The built-in guards, those of guards.yaml, and those in `agent.modules`."""
    return guards_for(config, _own_guards(config), without=without)


def _own_guards(config: Config) -> list[Guard]:
    own = [guard for name in config.agent.modules for guard in _declared_in(name)[1]]
    actions = [*REQUESTS, *config.robot.parts]
    for guard in (each for each in own if not each.actions or any(it not in actions for it in each.actions)):
        raise InputError(
            f"agent.modules: the actions of the guard {guard.name} must be some of: {', '.join(actions)}"
        )
    names = [guard.name for guard in guards_for(config, own).all] if own or config.guards else []
    for name in (name for name in names if names.count(name) > 1):
        raise InputError(f"Two guards are named '{name}'. Rename yours.")
    return own


def _declared_in(name: str) -> tuple[tuple[Subtree, ...], tuple[Guard, ...]]:
    try:
        module = imported(name)
    except (Exception, SystemExit) as error:
        raise InputError(f"agent.modules: {name}: {describe(error)}") from error
    return _checked(module, name)


@functools.lru_cache(maxsize=64)
def _checked(module: ModuleType, name: str) -> tuple[tuple[Subtree, ...], tuple[Guard, ...]]:
    """What stands at the top of a module. Each subtree is built once, so that mistakes show early."""
    try:
        values = {id(value): value for value in vars(module).values()}.values()
        subtrees = tuple(value for value in values if isinstance(value, Subtree))
        guards = tuple(value for value in values if isinstance(value, Guard))
        for subtree in subtrees:
            subtree.nodes(subtree.example)
            subtree.priced_m(subtree.example, (0, 0))
        for guard in guards:
            if not all(
                isinstance(getattr(guard, key, None), str) and getattr(guard, key)
                for key in ("name", "reason")
            ):
                raise TypeError(f"the guard {type(guard).__name__} needs a name and a reason, as texts")
        unused = [
            value
            for value in values
            if isinstance(value, type) and issubclass(value, Guard) and not inspect.isabstract(value)
        ]
        for kind in (kind for kind in unused if not any(isinstance(guard, kind) for guard in guards)):
            raise TypeError(
                f"the guard {kind.__name__} would do nothing: put an instance of it at the top level"
            )
    except (Exception, SystemExit) as error:
        raise InputError(f"agent.modules: {name}: {describe(error)}") from error
    if not subtrees and not guards:
        raise InputError(f"agent.modules: {name} declares no Subtree or Guard at its top level.")
    return subtrees, guards
