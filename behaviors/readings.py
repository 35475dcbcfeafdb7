"""What the conditions of plans and checks may ask about, and the answers."""

import contextlib
import math

from curiosity_bt.common.errors import InputError
from curiosity_bt.config.schema import Config
from curiosity_bt.config.schema.robot import Robot
from curiosity_bt.plans.conditions import Vocabulary
from curiosity_bt.plans.model import Value
from curiosity_bt.plans.parser import parse_plan
from curiosity_bt.rover.vocabulary import RoverState, wrapped
from curiosity_bt.tracing.payloads import Carryover
from curiosity_bt.world.places import Place, Places


def places_of(config: Config, carryover: Carryover | None = None) -> Places:
    """Those that are known when a mission begins."""
    marks = {name: Place(*point) for name, point in carryover.marks.items()} if carryover else {}
    places = Places({name: Place(**vars(each)) for name, each in config.places.items()}, marks)
    return places.with_start(Place(*carryover.home)) if carryover and carryover.home else places


def with_marks_of(plan: str | None, places: Places) -> Places:
    """With the names that the plan will mark, for its checks. Its mistakes are the compiler's to name."""
    with contextlib.suppress(InputError):
        for step in (each for each in parse_plan(plan or "").steps if each.name == "mark"):
            for given in (*step.arguments, *dict(step.keywords).values()):
                places = places.with_mark(str(given.value), None) if isinstance(given, Value) else places
    return places


def vocabulary_of(robot: Robot, places: Places) -> Vocabulary:
    bounds = {
        name: (0, 1) if each.is_fraction else (-math.inf, math.inf) for name, each in robot.signals.items()
    }
    return Vocabulary(bounds, robot.part_poses, places)


def readings_of(state: RoverState) -> dict[str, float | str | None]:
    """A signal has an age of its own. A part that may still move is in no pose."""
    if state.stale:
        return dict(state.signals)
    return {
        **state.signals,
        "x_m": state.x_m,
        "y_m": state.y_m,
        "heading_deg": math.degrees(wrapped(state.yaw_rad)),
        "mast": "moving" if state.told_to_rise and state.mast.value == "stowed" else state.mast.value,
        **{
            name: None if part.pose == "unknown" else "moving" if part.may_move else part.pose
            for name, part in state.parts.items()
        },
    }
