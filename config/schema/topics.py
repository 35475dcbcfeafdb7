"""The schema of the ROS names, and of the nodes' own settings."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from curiosity_bt.config.schema.fields import NonNegative, Positive, Section, Words


def _ros_name(name: str) -> str:
    if not re.fullmatch(r"/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", name, re.ASCII) or len(name) > 200:
        raise ValueError(
            "must be a ROS name, of letters, digits and underscores, such as robot1 or /rover/move_stop"
        )
    return name


Name = Annotated[str, AfterValidator(_ros_name)]
Namespace = Annotated[str, AfterValidator(lambda name: name.strip("/") and _ros_name(name.strip("/")))]
"""Without the slashes at its ends. Empty is none."""
Frame = Annotated[str, Field(pattern=r"^/?[^/\s]\S*$"), AfterValidator(lambda name: name.lstrip("/"))]
"""A TF frame. The demo's headers have a leading slash, which tf2 refuses in a look-up."""


class Topics(Section):
    move_forward: Name
    turn_left: Name
    turn_right: Name
    move_stop: Name
    mast_open: Name
    mast_close: Name
    mast_rotate: Name
    cmd_vel: Name
    wheel_commands: Name
    joint_states: Name
    odometry: Name
    image_compressed: Name
    image_raw: Name
    world_frame: Frame
    base_frame: Frame
    tilt_joint: Words
    pan_joint: Words
    wheel_joints: Annotated[tuple[Words, ...], Field(min_length=1)]

    adapter: Name
    settings: Name
    heartbeat: Name
    lease: Name
    mission: Name
    abort: Name
    approve: Name
    pause: Name
    resume: Name
    hint: Name
    decision: Name
    trace_pictures: Name
    trace_events: Name
    capture_and_score: Name
    capture_image: Name
    markers: Name
    capture_panel: Name
    trace_panel: Name

    @property
    def joint_names(self) -> tuple[str, ...]:
        """The tilt, the pan, and then the wheels."""
        return (self.tilt_joint, self.pan_joint, *self.wheel_joints)

    def of_adapter(self, service: str) -> str:
        return f"{self.adapter}/{service}"

    def of_settings(self, node: str) -> str:
        return f"{self.settings}/{node}"


class Ros(Section):
    pose_source: Literal["tf", "odometry"]
    age_from: Literal["stamp", "arrival"]
    wheel_radius_m: Positive
    lease_s: Annotated[Positive, Field(ge=0.25)]
    manual_drive_s: Positive
    escalate_s: Positive
    startup_timeout_s: Positive
    discovery_s: NonNegative
    frame_wait_s: Positive
    font: Words | None
