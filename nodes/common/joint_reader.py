"""The mast and the wheels, from a /joint_states that other nodes may publish on too."""

from collections import deque
from collections.abc import Sequence
from typing import Any, NamedTuple

from rclpy.node import Node
from sensor_msgs.msg import JointState

from curiosity_bt.config.schema import Config
from curiosity_bt.nodes.common.ages import Ages
from curiosity_bt.nodes.common.clock import seconds
from curiosity_bt.nodes.common.inbox import Inbox, RawMessage, sensor
from curiosity_bt.nodes.common.parts import JOINTS_DEPTH, PartJoints, angles_in
from curiosity_bt.rover.vocabulary import Instant, Joints

_LEAP_RAD = 1.0
_CLASHES = 3  # A restarted publisher causes one, and a second publisher causes more and more.
_CLASH_WINDOW_S = 5.0
_GONE_S, _GONE_ROVER_S = 1.0, 0.25  # A sender that is silent for this long has made way for another.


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
    received: Instant


class JointReader:
    """Each joint is looked up by name, in whichever message holds it."""

    def __init__(self, node: Node, config: Config, ages: Ages, *, with_parts: bool = False) -> None:
        self._node, self._config, self._ages = node, config, ages
        self._parts = PartJoints(config, ages) if with_parts else None
        self._topic, self._names = config.topics.joint_states, config.topics.joint_names
        self._inbox = Inbox.on(node, JointState, self._topic, sensor(JOINTS_DEPTH))
        self._samples: dict[str, _Sample] = {}
        self._trails: dict[str, _Trail] = {}
        self._clashes: deque[Instant] = deque(maxlen=_CLASHES)
        self._clashing = ""
        self._interrupted: set[str] = set()  # The joints whose last message came from another sender.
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

    @property
    def lacking(self) -> str:
        """What is waited for, in words."""
        absent = f"the joints {', '.join(self.missing)}" if self.missing else "the mast and wheels"
        return f"{absent} on {self._topic}"

    def poll(self, now: Instant) -> Joints | None:
        """A new reading, if there is one. It is as old as its oldest joint."""
        raws = self._inbox.take_raw()
        self.heard = self.heard or bool(raws)
        if self._parts:
            self._parts.take(raws, self._inbox.decode, now)
        if self._node.count_publishers(self._topic) > 1:
            raws = self._from_one_sender(raws, now)
        else:
            self._clashes.clear()
            self.conflict = None
        return self._reading(now) if self._take_newest(raws, now) else None

    def _take_newest(self, raws: list[RawMessage], now: Instant) -> bool:
        """Decodes as few messages as it can. Returns whether a joint has a new sample."""
        wanted, has_news = set(self._names), False
        for raw in reversed(raws):
            if not wanted:
                break
            if any(name.encode() in raw.data for name in wanted):
                message = self._inbox.decode(raw.data)
                for name, angle_rad in angles_in(message, wanted).items():
                    wanted.discard(name)
                    self._trails[name] = _trail(raw, message, angle_rad, now)
                    has_news |= self._add(name, angle_rad, seconds(message.header.stamp), now)
        return has_news

    def _add(self, name: str, angle_rad: float, stamp_s: float, now: Instant) -> bool:
        before, rate = self._samples.get(name), None
        if before is not None and (stamp_s or now.rover_s) == before.stamp_s:
            return False
        taken, stamp_s = self._ages.date(self._topic, stamp_s, now), stamp_s or now.rover_s
        if before is not None and stamp_s > before.stamp_s:
            rate = abs(angle_rad - before.angle_rad) / (stamp_s - before.stamp_s)
        elif before is not None:
            self.rewinds += 1
        self._samples[name] = _Sample(angle_rad, stamp_s, taken, rate)
        return True

    def _reading(self, now: Instant) -> Joints | None:
        if self.missing:
            return None
        tilt, pan, *wheels = samples = [self._samples[name] for name in self._names]
        rates = [wheel.rate for wheel in wheels if wheel.rate is not None]
        if len(rates) < len(wheels):
            return None
        speed_mps = sum(rates) / len(rates) * self._config.ros.wheel_radius_m
        return Joints(
            tilt.angle_rad,
            pan.angle_rad,
            speed_mps,
            min(each.received for each in samples),
            self._parts.fresh(now) if self._parts else {},
        )

    def _from_one_sender(self, raws: list[RawMessage], now: Instant) -> list[RawMessage]:
        """The messages that follow on from the last ones with the same joints.

        rclpy does not say who sent a message. Two senders of one joint show as numbers that go back, as
        stamps that leap, as lists of names that change, or as a mast that leaps.
        """
        ours = (each for each in raws if any(name.encode() in each.data for name in self._names))
        sound = [raw for raw in ours if self._follows_on(raw, now)]
        if len(self._clashes) < _CLASHES or now.since(self._clashes[0]) > _CLASH_WINDOW_S:
            self.conflict = None
            return sound
        self.conflict = self.conflict or self._conflict_text()
        return []

    def _follows_on(self, raw: RawMessage, now: Instant) -> bool:
        """Counts a clash each time that another sender cuts in."""
        message = self._inbox.decode(raw.data)
        angles = angles_in(message, set(self._names))
        trails = {name: _trail(raw, message, angle_rad, now) for name, angle_rad in angles.items()}
        clashing = [name for name in self._names if name in trails and self._breaks(name, trails[name])]
        if not clashing:
            self._trails.update(trails)
            self._interrupted.difference_update(trails)
        elif not self._interrupted.issuperset(clashing):
            self._clashes.append(now)
            self._clashing = clashing[0]
            self._interrupted.update(clashing)
        return not clashing

    def _breaks(self, name: str, trail: _Trail) -> bool:
        if (before := self._trails.get(name)) is None:
            return False
        rover_s = trail.received.rover_s - before.received.rover_s
        if rover_s > _GONE_ROVER_S and trail.received.wall_s - before.received.wall_s > _GONE_S:
            return False
        return bool(
            (trail.number and before.number and trail.number <= before.number)
            or not 0 <= trail.stamp_s - before.stamp_s <= rover_s + _CLASH_WINDOW_S
            or trail.names != before.names
            or (
                name == self._config.topics.tilt_joint and abs(trail.angle_rad - before.angle_rad) > _LEAP_RAD
            )
        )

    def _conflict_text(self) -> str:
        found = self._node.get_publishers_info_by_topic(self._topic)
        nodes = sorted(f"{each.node_namespace.rstrip('/')}/{each.node_name}" for each in found)
        return (
            f"More than one publisher sends {self._clashing} on {self._topic} "
            f"(its publishers are {', '.join(nodes)}): stop all but the rover's"
        )


def _trail(raw: RawMessage, message: Any, angle_rad: float, now: Instant) -> _Trail:
    return _Trail(raw.number, seconds(message.header.stamp), message.name, angle_rad, now)
