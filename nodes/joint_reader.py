"""The mast and the wheels, from a /joint_states that other nodes may publish on too."""

import math
from collections import deque
from collections.abc import Sequence
from typing import Any, NamedTuple

from rclpy.node import Node
from sensor_msgs.msg import JointState

from curiosity_bt.config.schema import Config
from curiosity_bt.nodes.clock import seconds
from curiosity_bt.nodes.inbox import Inbox, Letter, sensor
from curiosity_bt.rover.vocabulary import Instant, Joints

_DEPTH = 1000  # Other joints may come a hundred times as often as ours, and must not push them out.
_LEAP_RAD = 1.0
_CLASHES = 3  # A restarted publisher causes one, and a second publisher causes more and more.
_CLASH_WINDOW_S = 5.0


class _Sample(NamedTuple):
    angle_rad: float
    stamp_s: float
    received: Instant
    rate: float | None
    """In rad/s, from the sample before. The demo's wheels report only their angles."""


class _Trail(NamedTuple):
    """What the last message with some joint looked like."""

    number: int | None
    stamp_s: float
    names: Sequence[str]
    angle_rad: float


class JointReader:
    """Each joint is looked up by name, in whichever message holds it."""

    def __init__(self, node: Node, config: Config) -> None:
        self._node, self._config = node, config
        self._topic, self._names = config.topics.joint_states, config.topics.joint_names
        self._inbox = Inbox.on(node, JointState, self._topic, sensor(_DEPTH))
        self._samples: dict[str, _Sample] = {}
        self._trails: dict[str, _Trail] = {}
        self._clashes: deque[Instant] = deque(maxlen=_CLASHES)
        self._clashing = ""
        self.heard = False
        """Whether any message has come."""
        self.rewinds = 0
        """How often the stamps have gone back, as when the simulator is restarted."""
        self.conflict: str | None = None
        """Set while two publishers send one of our joints. Nothing is read then."""

    @property
    def missing(self) -> list[str]:
        """The joints that have never come."""
        return [name for name in self._names if name not in self._samples]

    def poll(self, now: Instant) -> Joints | None:
        """A new reading, if there is one. It is as old as its oldest joint."""
        letters = self._inbox.take_letters()
        self.heard = self.heard or bool(letters)
        if self._node.count_publishers(self._topic) > 1:
            letters = self._from_one_sender(letters, now)
        else:
            self._clashes.clear()
            self._trails.clear()
            self.conflict = None
        return self._reading() if self._take_newest(letters, now) else None

    def _take_newest(self, letters: list[Letter], now: Instant) -> bool:
        """Decodes as few messages as it can. Returns whether a joint has a new sample."""
        wanted, has_news = set(self._names), False
        for letter in reversed(letters):
            if not wanted:
                break
            if any(name.encode() in letter.data for name in wanted):
                message = self._inbox.decode(letter.data)
                for name, angle_rad in _angles(message, wanted).items():
                    wanted.discard(name)
                    has_news |= self._add(name, angle_rad, seconds(message.header.stamp) or now.rover_s, now)
        return has_news

    def _add(self, name: str, angle_rad: float, stamp_s: float, now: Instant) -> bool:
        before, rate = self._samples.get(name), None
        if before is not None and stamp_s == before.stamp_s:
            return False
        if before is not None and stamp_s > before.stamp_s:
            rate = abs(angle_rad - before.angle_rad) / (stamp_s - before.stamp_s)
        elif before is not None:
            self.rewinds += 1
        self._samples[name] = _Sample(angle_rad, stamp_s, now, rate)
        return True

    def _reading(self) -> Joints | None:
        if self.missing:
            return None
        tilt, pan, *wheels = samples = [self._samples[name] for name in self._names]
        rates = [wheel.rate for wheel in wheels if wheel.rate is not None]
        if len(rates) < len(wheels):
            return None
        speed_mps = sum(rates) / len(rates) * self._config.ros.wheel_radius_m
        return Joints(tilt.angle_rad, pan.angle_rad, speed_mps, min(each.received for each in samples))

    def _from_one_sender(self, letters: list[Letter], now: Instant) -> list[Letter]:
        """The messages that follow on from the last ones with the same joints.

        rclpy does not say who sent a message. Two senders of one joint show as numbers or stamps that go
        back, as lists of names that change, or as a mast that leaps.
        """
        sound = []
        for letter in letters:
            if any(name.encode() in letter.data for name in self._names):
                if name := self._clash_in(letter):
                    self._clashes.append(now)
                    self._clashing = name
                else:
                    sound.append(letter)
        if len(self._clashes) < _CLASHES or now.since(self._clashes[0]) > _CLASH_WINDOW_S:
            self.conflict = None
            return sound
        self.conflict = self.conflict or self._conflict_text()
        return []

    def _clash_in(self, letter: Letter) -> str | None:
        message, clashing = self._inbox.decode(letter.data), []
        stamp_s = seconds(message.header.stamp)
        for name, angle_rad in _angles(message, set(self._names)).items():
            before, self._trails[name] = (
                self._trails.get(name),
                _Trail(letter.number, stamp_s, message.name, angle_rad),
            )
            if before is not None and (
                (letter.number and before.number and letter.number <= before.number)
                or stamp_s < before.stamp_s
                or message.name != before.names
                or (name == self._names[0] and abs(angle_rad - before.angle_rad) > _LEAP_RAD)
            ):
                clashing.append(name)
        return min(clashing, key=self._names.index, default=None)

    def _conflict_text(self) -> str:
        found = self._node.get_publishers_info_by_topic(self._topic)
        nodes = sorted(f"{each.node_namespace.rstrip('/')}/{each.node_name}" for each in found)
        return (
            f"More than one publisher sends {self._clashing} on {self._topic} "
            f"(its publishers are {', '.join(nodes)}): stop all but the rover's"
        )


def _angles(message: Any, names: set[str]) -> dict[str, float]:
    pairs = zip(message.name, message.position, strict=False)
    return {name: angle_rad for name, angle_rad in pairs if name in names and math.isfinite(angle_rad)}
