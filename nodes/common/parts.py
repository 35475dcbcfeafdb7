"""The joints and the services of `robot.parts`."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from rclpy.node import Node
from std_srvs.srv import Empty, Trigger

from curiosity_bt.config.schema import Config
from curiosity_bt.nodes.common.ages import Ages
from curiosity_bt.nodes.common.clock import seconds
from curiosity_bt.nodes.common.inbox import RawMessage
from curiosity_bt.rover.vocabulary import AnyCommand, Instant, PartCommand

JOINTS_DEPTH = 1000  # Other joints may come a hundred times as often as ours, and must not push them out.
_TYPES = {"std_srvs/srv/Trigger": Trigger, "std_srvs/srv/Empty": Empty}


def angles_in(message: Any, names: set[str]) -> dict[str, float]:
    pairs = zip(message.name, message.position, strict=False)
    return {name: angle_rad for name, angle_rad in pairs if name in names and math.isfinite(angle_rad)}


class PartJoints:
    """A part whose joints are silent is in no known pose. It makes no other reading stale."""

    def __init__(self, config: Config, ages: Ages) -> None:
        self._config, self._ages = config, ages
        self._joints = {name: part.joints for name, part in config.robot.fitted.items()}
        self._latest: dict[str, tuple[float, Instant]] = {}

    def take(self, raws: Sequence[RawMessage], decode: Callable[[bytes], Any], now: Instant) -> None:
        wanted = {name for names in self._joints.values() for name in names}
        for raw in reversed(raws):
            if any(name.encode() in raw.data for name in wanted):
                message = decode(raw.data)
                angles = angles_in(message, wanted)
                taken = self._ages.date(self._config.topics.joint_states, seconds(message.header.stamp), now)
                self._latest.update({name: (angle_rad, taken) for name, angle_rad in angles.items()})
                wanted -= set(angles)

    def fresh(self, now: Instant) -> dict[str, tuple[float, ...]]:
        limit_s = self._config.safety.state_max_age_s
        angles = {name: angle for name, (angle, read) in self._latest.items() if now.since(read) <= limit_s}
        return {
            part: tuple(angles[name] for name in names)
            for part, names in self._joints.items()
            if angles.keys() >= {*names}
        }


class RobotService:
    """The robot's own service for a command. A part's is Empty or Trigger, whichever the robot offers."""

    def __init__(self, node: Node, config: Config, command: AnyCommand, **options: Any) -> None:
        self.name = "/" + config.service_of(command.value).removeprefix("/")
        self._node, self._options = node, options
        self._client = None if isinstance(command, PartCommand) else self._connect(Empty)

    def is_ready(self) -> bool:
        if self._client is None:
            offered = dict(self._node.get_service_names_and_types()).get(self.name, ())
            self._client = next(
                (self._connect(kind) for name, kind in _TYPES.items() if name in offered), None
            )
        return self._client is not None and bool(self._client.service_is_ready())

    def call(self) -> Any:
        """The future of its response. Call it once it is ready."""
        assert self._client is not None
        return self._client.call_async(self._client.srv_type.Request())

    def refusal_in(self, response: Any) -> str | None:
        if getattr(response, "success", True):
            return None
        return f"{self.name} refused: {' '.join(response.message.split()) or 'it gave no reason':.300}"

    def _connect(self, kind: Any) -> Any:
        return self._node.create_client(kind, self.name, **self._options)
