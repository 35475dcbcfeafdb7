"""Which robots are scored by where they stand."""

from rclpy.node import Node

from curiosity_bt.common.errors import InputError
from curiosity_bt.config.schema import Config
from curiosity_bt.nodes.common.agreement import is_given

_DEMO_ODOMETRY = "curiosity_mars_rover/odometry"


def with_true_scorer(node: Node, config: Config) -> Config:
    """The light model stands in for the light of the Curiosity demo and rover_sim. Others have their own.

    Call it once the robot is heard. Raises `InputError` if the user asks for `position` on another robot.
    """
    if config.quality.scorer != "position" or node.count_publishers(config.topics.of_settings("rover_sim")):
        return config
    is_asked = is_given(config, "quality.scorer")
    if config.robot.profile == "curiosity" and (is_asked or config.topics.odometry.endswith(_DEMO_ODOMETRY)):
        return config
    if is_asked:
        raise InputError(
            f"{config.source_of('quality.scorer')}: quality.scorer: position is only for the Curiosity demo "
            "and rover_sim. For this robot, set image or leave it out."
        )
    return config.model_copy(update={"quality": config.quality.model_copy(update={"scorer": "image"})})
