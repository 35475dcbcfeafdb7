"""Tries a planner's own checks on the plans that a scenario knows to be right or wrong."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from curiosity_bt.common.errors import InputError
from curiosity_bt.config.schema import Config
from curiosity_bt.missions.embedded import EmbeddedMission
from curiosity_bt.missions.spec import MissionSpec, make_spec
from curiosity_bt.plans.model import PlanError
from curiosity_bt.sim.track import TrackedRover
from curiosity_bt.tracing.audit.check_judge import failing
from curiosity_bt.tracing.audit.track import setting_of
from curiosity_bt.tracing.events import Event

# What limits a planner does not limit these plans.
_FREELY = {"catalogue": "full", "include": (), "exclude": (), "max_steps": None, "rehearse": False}


class Acceptance(NamedTuple):
    """How many plans were tried, and on how many of their tracks the checks held."""

    wrong_plans: int = 0
    wrong_plans_accepted: int = 0
    right_plans: int = 0
    right_plans_accepted: int = 0


def acceptance_of(checks: Sequence[str], spec: MissionSpec) -> Acceptance:
    """A plan counts only if it is as right or wrong as its list says, with this mission's settings too."""
    if not checks or not spec.goal.checks or spec.goal.tells_checks:
        return Acceptance()
    scenario = spec.config.scenario
    wrong = [own for is_right, own in _verdicts(scenario.wrong_plans, checks, spec) if not is_right]
    right = [own for is_right, own in _verdicts(scenario.right_plans, checks, spec) if is_right]
    return Acceptance(len(wrong), sum(wrong), len(right), sum(right))


def check_plans(config: Config) -> None:
    """Raises `InputError` if one of the scenario's plans has a mistake."""
    for name in ("right_plans", "wrong_plans"):
        for number, plan in enumerate(getattr(config.scenario, name)):
            try:
                _spec_of(plan, config, seed=0)
            except PlanError as error:
                key = f"scenario.{name}"
                raise InputError(f"{config.source_of(key)}: {key}.{number}: {error}") from None


def _verdicts(plans: Sequence[str], checks: Sequence[str], spec: MissionSpec) -> Iterator[tuple[bool, bool]]:
    """Whether the goal's checks hold on each plan's true track, and whether `checks` do."""
    for plan in plans:
        try:
            free = _spec_of(plan, spec.config, seed=spec.seed)
        except PlanError:
            continue  # It was written for another robot.
        events: list[Event] = []
        rover = TrackedRover(free.config, seed=spec.seed)
        EmbeddedMission(free, None, [events.append], rover=rover, ticks=False).run()
        setting = setting_of(events, rover.track)
        is_right = not failing(list(map(str, spec.goal.checks)), rover.track, setting)
        yield is_right, not failing(checks, rover.track, setting)


def _spec_of(plan: str, config: Config, *, seed: int) -> MissionSpec:
    """With no checks, so that none stops the plan or steers it."""
    config = config.model_copy(update={"agent": config.agent.model_copy(update=_FREELY)})
    return make_spec(None, config, require=(), plan=plan, seed=seed)
