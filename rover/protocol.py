"""What the tree needs of a rover. A new rover is one class with these methods."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Protocol

from curiosity_bt.rover.camera import CaptureResult
from curiosity_bt.rover.reason import Reason
from curiosity_bt.rover.vocabulary import AnyCommand, Instant, Joints, Pose, Reply, SignalReading


class RosCall(Protocol):
    """A user's call to a ROS service or action, which is under way."""

    def poll(self) -> tuple[Any, Reason | None] | None:
        """The response or result, and why the call has failed, if it has. None until it is over."""

    def cancel(self) -> None: ...


class Rover(Protocol):
    """Every method is called on the tick thread and returns at once. A rover need enforce nothing."""

    def now(self) -> Instant:
        """The present, on the clocks that stamp the readings."""

    def pose(self) -> Pose | None:
        """The latest pose, however old. None until there is one."""

    def joints(self) -> Joints | None:
        """The latest mast joints and wheel speed, however old. None until there are some."""

    def signals(self) -> Mapping[str, SignalReading]:
        """The latest reading of each of `robot.signals`, however old, if there is one. It is not scaled."""

    def call(
        self, kind: Literal["service", "action"], name: str, type_: Any, fields: Mapping[str, Any]
    ) -> RosCall | None:
        """Starts a user's call. None on a rover that has no ROS."""

    def navigate(self, x_m: float, y_m: float, yaw_rad: float) -> RosCall:
        """Sends a goal, after `NAVIGATE`. A stop cancels it, and is answered only once it is over."""

    def send(self, command: AnyCommand) -> None:
        """Starts a command."""

    def take_replies(self) -> Sequence[Reply]:
        """The replies that have come since the last call. A stop or a close counts only with its `sent_s`."""

    def request_capture(self) -> None:
        """Asks for a still that is taken after this call, and forgets any earlier request."""

    def take_capture(self) -> CaptureResult | None:
        """The outcome of the latest request, once. None until it is there."""
