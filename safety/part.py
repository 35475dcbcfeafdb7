"""Where a part is, and whether it may still move."""

from collections import deque
from collections.abc import Sequence

from curiosity_bt.config.schema.robot import Part, is_near
from curiosity_bt.config.schema.safety import Safety
from curiosity_bt.rover.vocabulary import NEVER, Instant, Joints, PartState, Reply


class PartTracker:
    """A part that was told to move may move until its joints show that pose: a jam can come free."""

    def __init__(self, name: str, part: Part, safety: Safety) -> None:
        self._name, self._part, self._safety = name, part, safety
        self._unanswered_s: deque[float] = deque(maxlen=32)  # When those commands were sent.
        self._wanted: str | None = None  # The pose of the command that was answered last, until it is seen.
        self._has_moved = False
        self._pose, self._since = "unknown", NEVER
        self._angles: object = None
        self._rested_at: Sequence[float] = ()
        self._stirred = NEVER  # When a joint last left the tolerance round there, whoever had moved it.

    def stirs(self, read: Instant) -> bool:
        """Whether a joint was measured to move within the dwell before this reading."""
        return self._stirred is not NEVER and read.since(self._stirred) < self._safety.dwell_s

    def sent(self, now: Instant) -> None:
        self._unanswered_s.append(now.wall_s)

    def answered(self, reply: Reply, pose: str, now: Instant) -> None:
        if self._unanswered_s and not reply.pending:
            self._unanswered_s.popleft()
        if not reply.error_reason:
            self._wanted, self._since, self._has_moved = pose, now, True

    def update(self, joints: Joints, now: Instant, *, is_stale: bool) -> PartState:
        angles = None if is_stale else joints.parts_rad.get(self._name)
        if angles != self._angles:
            self._angles, pose = angles, "unknown" if angles is None else self._part.pose_at(angles)
            if pose != self._pose:
                self._pose, self._since = pose, max(self._since, joints.received)
            elif angles and pose in self._part.poses:  # Settling within a pose is no motion.
                self._rested_at = angles
            if angles and not is_near(angles, self._rested_at or angles, self._part.tolerance_rad):
                self._stirred, self._rested_at = joints.received, angles
            self._rested_at = self._rested_at or angles or ()
        if self.stirs(joints.received):
            return PartState(self._pose, may_move=True)
        if not self._has_moved and not self._unanswered_s:
            return PartState(self._pose)
        while self._unanswered_s and now.wall_s - self._unanswered_s[0] > self._safety.unanswered_s:
            self._unanswered_s.popleft()
        rests = self._pose in self._part.poses and joints.received.since(self._since) >= self._safety.dwell_s
        if rests and self._pose == self._wanted:
            self._wanted = None
        return PartState(
            self._pose, bool(self._unanswered_s or self._wanted or (self._has_moved and not rests))
        )
