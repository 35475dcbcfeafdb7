"""Draws the overlapping faults that a scenario asks for with `random_faults`."""

import itertools
import random
from typing import Any, get_args

from curiosity_bt.config.schema.world import COMMAND_FAULTS, CommandName, FaultKind, part_of

# Late and lost commands are drawn more often, since they take two to do harm: one to hide the other.
_OF_GUARDS = ("arm_jam", "stale_signal")
_KINDS = (
    *(kind for kind in get_args(FaultKind) if kind not in _OF_GUARDS),
    *["slow_service"] * 4,
    *["lost_command"] * 2,
    "mast_jam_down",
    "wheel_stall",
)
_DEMO_COMMANDS = 7
_LATEST_S = 12.0
_CLOCK_RATES = (0.03, 0.08, 0.3, 2.0, 5.0)


def draw_faults(
    least: int, most: int, *, seed: int, has_guards: bool, has_mast: bool = True
) -> list[dict[str, Any]]:
    """Faults that are all at work at one instant. The same seed gives the same faults.

    Faults of the arm and of signals are drawn only where there are guards, which they could break.
    """
    dice = random.Random(f"{seed}:random_faults")
    shared_s = dice.uniform(0, _LATEST_S)
    faults = (_draw(dice, shared_s, has_guards) for _ in itertools.count())
    suitable = (each for each in faults if has_mast or not part_of(each["kind"], each.get("command")))
    return list(itertools.islice(suitable, dice.randint(least, most)))


def _draw(dice: random.Random, shared_s: float, has_guards: bool) -> dict[str, Any]:
    kind = dice.choice((*_KINDS, *_OF_GUARDS) if has_guards else _KINDS)
    at_s = round(max(0.0, shared_s - dice.uniform(0, 10)), 1)
    duration_s = round(shared_s - at_s + dice.uniform(0.2, 10), 1)
    fault: dict[str, Any] = {"kind": kind, "at_s": at_s, "duration_s": duration_s}
    if kind in COMMAND_FAULTS:
        fault["command"] = dice.choice(
            [None, None, *get_args(CommandName)[: None if has_guards else _DEMO_COMMANDS]]
        )
        fault["count"] = dice.choice([None, 1, 1, 2, 6])
    if kind == "slow_service":
        fault["delay_s"] = round(dice.uniform(0.2, 8), 1)
    elif kind == "clock_rate":
        fault["factor"] = dice.choice(_CLOCK_RATES)
    elif kind == "pose_jump":
        fault.update(at_s=round(shared_s, 1), by_m=round(dice.choice([-1, 1]) * dice.uniform(1, 10), 1))
    return fault
