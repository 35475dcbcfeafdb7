"""Judges declared guards again, for `audit` and the embedded rover. It shares no code with the guards."""

from collections.abc import Iterable, Mapping

from curiosity_bt.config.schema.guards import GuardRule
from curiosity_bt.config.schema.robot import command_name

_ACTIONS = {
    **dict.fromkeys(("move_forward", "move_backward", "turn_left", "turn_right"), "drive"),
    **dict.fromkeys(("own_drive", "navigate"), "drive"),
    **dict.fromkeys(("mast_open", "mast_close", "mast_rotate"), "mast"),
    "capture": "capture",
}


def actions_of(poses: Mapping[str, Iterable[str]]) -> dict[str, str]:
    """What each command counts as in a guard's `for`, on a robot whose parts have these poses."""
    return {**{command_name(part, pose): part for part in poses for pose in poses[part]}, **_ACTIONS}


def is_broken(rule: GuardRule, poses: Mapping[str, object], signals: Mapping[str, float | None]) -> bool:
    """Whether a guard on a part or a signal forbids its actions now."""
    if rule.part is not None:
        return poses.get(rule.part) != rule.pose
    if rule.signal is None:
        return False
    value = signals.get(rule.signal)
    is_low = value is None or (rule.at_least is not None and value < rule.at_least - 1e-4)
    return is_low or (value is not None and rule.at_most is not None and value > rule.at_most + 1e-4)
