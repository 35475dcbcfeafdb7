"""Makes subtrees of the skills in skills.yaml."""

import graphlib
from collections.abc import Mapping

from curiosity_bt.common.errors import InputError
from curiosity_bt.config.schema import MAX_COST, Config
from curiosity_bt.config.schema.skills import SkillParameter
from curiosity_bt.plans.model import Plan
from curiosity_bt.plans.parser import parse_plan
from curiosity_bt.trees.parameters import Amount, Coordinate, Option, Parameter, PlaceName, Text
from curiosity_bt.trees.subtree import Skill, Subtree


def skills_of(config: Config, subtrees: Mapping[str, Subtree]) -> list[Skill]:
    """Each costs what its steps do, and moves if one of them does. Raises `InputError`."""
    plans: dict[str, Plan] = {}
    skills: dict[str, Skill] = {}
    try:
        for name, declared in config.skills.items():
            plans[name] = parse_plan(declared.plan)
        uses = {
            name: [step.name for step in plan.steps if step.name in plans] for name, plan in plans.items()
        }
        for name in graphlib.TopologicalSorter(uses).static_order():
            declared, known = config.skills[name], {**subtrees, **skills}
            steps = [known[step.name] for step in plans[name].steps if step.name in known]
            skills[name] = Skill(
                name=name,
                description=declared.description,
                parameters=tuple(_parameter(*each) for each in declared.parameters.items()),
                moves=any(each.moves for each in steps),
                cost=min(sum(config.tool_costs.get(each.name, each.cost) for each in steps), MAX_COST),
                plan=plans[name],
            )
    except graphlib.CycleError as error:
        circle = error.args[1]
        raise mistake_in(
            config, circle[0], f"a skill cannot use itself ({' uses '.join(circle[::-1])})"
        ) from None
    except (InputError, ValueError) as error:
        raise mistake_in(config, name, error) from None
    return [skills[name] for name in plans]


def mistake_in(config: Config, skill: str, cause: object) -> InputError:
    key = f"skills.{skill}"
    return InputError(f"{config.source_of(key)}: {key}: {cause}.")


def _parameter(name: str, declared: SkillParameter) -> Parameter:
    if declared.words:
        return Option(name, declared.words)
    if declared.type != "number":
        return PlaceName(name) if declared.type == "place" else Text(name)
    least, most = declared.minimum, declared.maximum
    if least is None and most is None:
        return Coordinate(name, sample=1.0)
    least = least if least is not None else 0.0 if most and most > 0 else Coordinate.minimum
    return Amount(name, Coordinate.maximum if most is None else most, least, takes_zero=declared.minimum == 0)
