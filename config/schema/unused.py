"""The keys that mean nothing for a config's robot, or for the kind of a fault."""

from collections.abc import Iterator

from curiosity_bt.config.schema import Config
from curiosity_bt.config.schema.bases import KINDS
from curiosity_bt.config.schema.robot import ARM
from curiosity_bt.config.schema.world import Fault, part_of

_ONLY_FOR = {
    "curiosity": {
        "topics": "move_forward turn_left turn_right move_stop mast_open mast_close mast_rotate "
        "wheel_commands tilt_joint pan_joint wheel_joints",
        "ros": "wheel_radius_m",
        "safety": "joint_tolerance_rad",
        "tree": "sweep_timeout_s",
        "sim": "start_mast start_pan_rad turn_radius_m skid_s coast_s",
        "tool_costs": "open_mast close_mast rotate_mast",
    },
    "diff_drive": {"robot.base": "turn_rate_radps track_m navigate", "tool_costs": "reverse"},
}
_KIND_OF = {"delay_s": "slow_service", "factor": "clock_rate", "by_m": "pose_jump"}


def unused_keys(config: Config) -> Iterator[tuple[str, str]]:
    """Each dotted key, and why nothing reads it."""
    for profile, sections in _ONLY_FOR.items():
        if KINDS[profile].takes_velocity != config.robot.kind.takes_velocity:
            for section, names in sections.items():
                yield from (
                    (f"{section}.{name}", f"only the {profile} profile reads it") for name in names.split()
                )
    if ARM not in config.robot.fitted:
        own = (
            f"robot.parts.arm.{key}" for key in ("joints", "poses", "commands", "tolerance_rad", "timeout_s")
        )
        for key in (
            *(() if config.robot.has_mast else own),
            "sim.start_arm",
            "tool_costs.open_arm",
            "tool_costs.close_arm",
        ):
            yield key, "this robot has no arm"
    if ARM in config.robot.parts:
        yield "robot.parts.arm.start", "sim.start_arm says where the arm starts"
    if not config.robot.part_poses:
        yield "topics.joint_states", "this robot has no part"
    for index, fault in enumerate(config.sim.faults):
        yield from ((f"sim.faults.{index}.{name}", why) for name, why in _unused_of(fault, config))


def _unused_of(fault: Fault, config: Config) -> Iterator[tuple[str, str]]:
    for name, kind in _KIND_OF.items():
        if fault.kind != kind and getattr(fault, name) != Fault.model_fields[name].default:
            yield name, f"only a {kind} takes it"
    if fault.kind == "pose_jump" and fault.duration_s:
        yield "duration_s", "a jump takes no time"
    if fault.kind == "stale_signal" and not config.robot.signals:
        yield "kind", "this robot has no signal"
    if (part := part_of(fault.kind, fault.command)) and part not in config.robot.part_poses:
        yield "command" if fault.command else "kind", f"this robot has no {part}"
    if fault.kind == "turn_levels_off" and config.robot.kind.takes_velocity:
        yield "kind", "only the curiosity profile skids"
    if fault.command == "move_backward" and not config.robot.kind.reverses:
        yield "command", "this robot has no reverse"
