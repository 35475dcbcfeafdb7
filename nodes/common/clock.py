"""Rover time and wall time, from a node's clock."""

import bisect
import time
from collections import deque
from typing import Any

from rclpy.node import Node

from curiosity_bt.nodes.common.inbox import Inbox
from curiosity_bt.rover.vocabulary import Instant

CLOCK_TOPIC = "/clock"  # rclpy fixes this name. A remapping changes it.
_ADVANCES_KEPT = 600


def seconds(stamp: Any) -> float:
    return float(stamp.sec + stamp.nanosec * 1e-9)


class RoverClock:
    """Rover time follows /clock under `use_sim_time`, and the wall otherwise. It never runs backwards."""

    def __init__(self, node: Node) -> None:
        self._node = node
        found = [each for each in node.subscriptions if each.topic == CLOCK_TOPIC]
        self._inbox = Inbox(found[0]) if found else None
        self._offset_s = 0.0 if found else time.time() - time.monotonic()
        self._last_s = 0.0
        self._advances: deque[Instant] = deque(maxlen=_ADVANCES_KEPT)  # When each time was first seen.
        self.rewinds = 0
        """How often the simulator has been reset."""

    @property
    def simulated(self) -> bool:
        return self._inbox is not None

    @property
    def started(self) -> bool:
        return not self.simulated or self._last_s > 0

    def stamp_s(self) -> float:
        """The present, as the rover's messages are stamped. Unlike rover time, it can jump back."""
        if self._inbox is not None and self._inbox.subscription in self._node.subscriptions:
            self._inbox.deliver()
        return float(self._node.get_clock().now().nanoseconds * 1e-9)

    def stamp_at(self, now: Instant) -> float:
        """The stamp that a message had at a recent instant."""
        return (
            now.rover_s - self._offset_s
            if self.simulated
            else self.stamp_s() - (time.monotonic() - now.wall_s)
        )

    def now(self) -> Instant:
        wall_s = time.monotonic()
        if not self.simulated:  # Not the system's time, which WSL2 steps whenever it drifts.
            return Instant(wall_s + self._offset_s, wall_s)
        stamp_s = self.stamp_s()
        if stamp_s < self._last_s:
            self._offset_s += self._last_s - stamp_s
            self.rewinds += 1
        self._last_s = stamp_s
        now = Instant(stamp_s + self._offset_s, wall_s)
        if stamp_s and (not self._advances or now.rover_s > self._advances[-1].rover_s):
            self._advances.append(now)
        return now

    def ago(self, age_s: float, now: Instant) -> Instant:
        """The instant `age_s` of rover time before `now`, at whatever speed the clock has run since."""
        if not age_s:
            return now
        rover_s = now.rover_s - age_s
        index = bisect.bisect_left(self._advances, rover_s, key=lambda each: each.rover_s)
        seen = self._advances[index] if index < len(self._advances) else now
        return Instant(rover_s, seen.wall_s if index else seen.wall_s - (seen.rover_s - rover_s))
