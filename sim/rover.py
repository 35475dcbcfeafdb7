"""The embedded rover behind the `Rover` protocol, on virtual time."""

import functools
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from curiosity_bt.config.schema import Config
from curiosity_bt.config.schema.robot import ARM
from curiosity_bt.rover.camera import CORRUPT, NO_FRAME, NO_POSE, CaptureResult
from curiosity_bt.rover.reason import Reason
from curiosity_bt.rover.vocabulary import (
    AnyCommand,
    Command,
    Instant,
    Joints,
    PartCommand,
    Pose,
    Reply,
    SignalReading,
)
from curiosity_bt.sim.body import Body, VelocityBody
from curiosity_bt.sim.faults import FaultSchedule
from curiosity_bt.sim.guard_witness import GuardWitness
from curiosity_bt.sim.hidden import HiddenLosses
from curiosity_bt.sim.light import score_at
from curiosity_bt.sim.navigator import SimGoal
from curiosity_bt.sim.part import SimPart
from curiosity_bt.sim.scorer import measured_score

JOINTS_PERIOD_S = 0.02
VIEW_PERIOD_S = 0.1
"""On a slow clock the joints, and the pose and the camera, come this often in rover time, as in Gazebo."""

_FRAME_WAIT_S = 1.5
_BLIND = {
    "camera_dropout": NO_FRAME,
    "camera_frozen": Reason("old_frames", "The camera is frozen: no frame is newer than the request"),
    "stale_pose": NO_POSE,
}


class EmbeddedRover:
    """Time passes, on both clocks, only in `step`. The same seed and commands give the same run."""

    def __init__(self, config: Config, *, seed: int) -> None:
        robot, sim = config.robot, config.sim
        self.body = VelocityBody(sim, robot, seed=seed) if robot.kind.takes_velocity else Body(sim, seed=seed)
        self.parts = {
            name: SimPart(name, part, sim.start_arm if name == ARM else part.start)
            for name, part in robot.fitted.items()
        }
        self.guard_witness = GuardWitness(config, self.body, self.parts)
        self._signal_models = config.robot.signals
        self._guarded = tuple(config.guarded_signals)
        self._signals: dict[str, SignalReading] = {}
        self.hidden = HiddenLosses(self.body)
        self.best_true_score: float | None = None
        """The best score of a sound frame taken with the mast up: the ground truth of a success."""
        self.config = config
        """Its light model and threshold may be replaced during a run."""
        self.unseen_jump_m = 0.0
        self._seed = seed
        self.schedule = FaultSchedule(config.sim.faults)
        self._now = Instant(0.0, 0.0)
        self._pose: Pose | None = None
        self._joints: Joints | None = None
        self._in_transit: list[
            tuple[float, AnyCommand, float]
        ] = []  # When each is due, and when it was sent.
        self._replies: list[Reply] = []
        self._goal: SimGoal | None = None
        self._capture_asked_s: float | None = None
        self._result: CaptureResult | None = None
        self.faults = self.schedule.active(0.0)
        """The kinds of fault that are at work now."""
        self._joints_s = self._view_s = 0.0  # When they were last due.
        self._publish(joints=True, pose=True)
        self.guard_witness.note(self._now, self.true_signals(), has_jumped=False)

    def now(self) -> Instant:
        return self._now

    def pose(self) -> Pose | None:
        return self._pose

    def joints(self) -> Joints | None:
        return self._joints

    def signals(self) -> Mapping[str, SignalReading]:
        return self._signals

    def true_signal(self, name: str) -> float:
        """In scaled units. A battery gets neither less than empty nor more than full."""
        model = self._signal_models[name]
        value = model.start + model.per_m * self.body.path_m + model.per_s * self._now.rover_s
        return min(max(value, min(0.0, model.start)), max(1.0, model.start)) if model.is_fraction else value

    def true_signals(self) -> dict[str, float]:
        """Those that guards name."""
        return {name: self.true_signal(name) for name in self._guarded}

    def true_poses(self) -> dict[str, str]:
        return {name: part.pose for name, part in self.parts.items()}

    def call(self, *_: object) -> None:
        return None

    def navigate(self, x_m: float, y_m: float, yaw_rad: float) -> SimGoal:
        assert isinstance(self.body, VelocityBody)
        self._goal = SimGoal(self.body, self.config.robot.base, (x_m, y_m, yaw_rad))
        return self._goal

    def send(self, command: AnyCommand) -> None:
        wall_s = self._now.wall_s
        delay_s = self.schedule.delay_s(command, wall_s)
        self.hidden.sent(command, is_lost=delay_s is None)
        self.guard_witness.sent(command, self._now, delay_s=delay_s)
        if delay_s is None:  # The demo's services return even when nothing listens behind them.
            self._replies.append(Reply(command, sent_s=wall_s))
        else:
            self._in_transit.append((wall_s + delay_s, command, wall_s))

    def take_replies(self) -> Sequence[Reply]:
        replies, self._replies = self._replies, []
        return replies

    def request_capture(self) -> None:
        self.guard_witness.ask("capture", self._now)
        self._capture_asked_s, self._result = self._now.rover_s, None

    def take_capture(self) -> CaptureResult | None:
        result, self._result = self._result, None
        return result

    @property
    def has_commands_in_transit(self) -> bool:
        return bool(self._in_transit)

    def step(self, dt_s: float) -> None:
        """Lets this much wall time pass, and as much rover time as the clock's rate makes of it."""
        rover_s, wall_s = self._now
        if self._in_transit:
            self._deliver(wall_s)
        wall_s, rate = round(wall_s + dt_s, 6), self.config.sim.clock_rate
        jump_m = 0.0
        if self.config.sim.faults:
            self.faults = self.schedule.active(wall_s)
            rate = self.schedule.clock_rate(wall_s, rate)
            self.body.x_m += (jump_m := self.schedule.take_jump_m(wall_s))
            self.unseen_jump_m += jump_m
        if jump_m:
            self.guard_witness.note(self._now, self.true_signals(), has_jumped=True)
        if "paused_clock" in self.faults:
            self._now = Instant(rover_s, wall_s)
            return
        rover_s = round(rover_s + dt_s * rate, 6)
        self._now = Instant(rover_s, wall_s)
        self._move(dt_s * rate, parts=math.ceil(rate))
        joints_due = rate >= 1 or rover_s - self._joints_s >= JOINTS_PERIOD_S - 1e-9
        view_due = rate >= 1 or rover_s - self._view_s >= VIEW_PERIOD_S - 1e-9
        self._publish(joints=joints_due, pose=view_due)
        if view_due and self._capture_asked_s is not None:
            self._result = self._expose(waited_s=rover_s - self._capture_asked_s)
            if self._result is not None:
                self._capture_asked_s = None

    def _move(self, rover_dt_s: float, *, parts: int) -> None:
        for _ in range(parts):
            unsafe_m = self.body.unsafe_m
            if self._goal:
                self._goal.step(rover_dt_s / parts)
            self.body.step(rover_dt_s / parts, self.faults)
            for part in self.parts.values():
                part.step(rover_dt_s / parts, self.faults)
            if self.config.guards or any(part.is_moving for part in self.parts.values()):
                self.guard_witness.note(self._now, self.true_signals(), has_jumped=False)
            if self.config.sim.faults:
                self.hidden.note(self._now, self.faults, unsafe_before_m=unsafe_m)

    def _deliver(self, wall_s: float) -> None:
        """A slow command may be overtaken by a later one, as between ROS services."""
        for due_s, command, sent_s in self._in_transit:
            if due_s <= wall_s:
                if isinstance(command, PartCommand):
                    self.parts[command.part].go_to(command.pose)
                else:
                    if self._goal and command is Command.MOVE_STOP:
                        self._goal.cancel()
                    self.body.obey(command)
                    self.hidden.landed(command)
                self._replies.append(Reply(command, sent_s=sent_s))
        self._in_transit = [item for item in self._in_transit if item[0] > wall_s]

    def _publish(self, *, joints: bool, pose: bool) -> None:
        body, now = self.body, self._now
        if pose:
            self._view_s = now.rover_s
            if "stale_pose" not in self.faults:
                self._pose, self.unseen_jump_m = Pose(body.x_m, body.y_m, body.yaw_rad, now), 0.0
            if self._signal_models and "stale_signal" not in self.faults:
                self._signals = {
                    name: SignalReading(self.true_signal(name) / model.scale, now)
                    for name, model in self._signal_models.items()
                }
        if joints:
            self._joints_s = now.rover_s
            if "stale_joints" not in self.faults:
                self._joints = Joints(
                    body.tilt_rad,
                    body.pan_rad,
                    body.speed_mps,
                    now,
                    {name: part.angles_rad for name, part in self.parts.items()},
                    body.forward_mps,
                    body.turn_radps,
                )

    def _expose(self, *, waited_s: float) -> CaptureResult | None:
        for kind, reason in _BLIND.items():
            if kind in self.faults:
                return CaptureResult(ok=False, error_reason=reason) if waited_s >= _FRAME_WAIT_S else None
        if "camera_corrupt" in self.faults:
            return CaptureResult(ok=False, error_reason=CORRUPT)
        body, config = self.body, self.config
        bearing_rad = config.robot.bearing_rad(body.yaw_rad, body.pan_rad)
        score = score_at(config.light_model, x_m=body.x_m, y_m=body.y_m, bearing_rad=bearing_rad)
        view: Callable[..., bytes] = functools.partial(
            _picture, self._seed, body.x_m, body.y_m, bearing_rad, score
        )
        if config.quality.scorer != "position":
            frame = _frame(self._seed, body.x_m, body.y_m, bearing_rad, score)
            if isinstance(measured := measured_score(frame, config.quality.scorer), Reason):
                return CaptureResult(ok=False, error_reason=measured)
            score = measured
        is_good = score >= config.quality.score_threshold
        if body.mast_up:
            self.best_true_score = max(score, self.best_true_score or 0.0)
        return CaptureResult(
            ok=True,
            score=score,
            is_good=is_good,
            image_topic=config.topics.capture_image,
            jpeg=functools.partial(view, score, is_good),
        )


def _frame(seed: int, x_m: float, y_m: float, bearing_rad: float, light: float) -> Any:
    # OpenCV is slow to import, and a mission that keeps no pictures never needs it.
    from curiosity_bt.sim.camera import render
    from curiosity_bt.sim.exposure import darken

    return darken(render(seed=seed, x_m=x_m, y_m=y_m, bearing_rad=bearing_rad), light)


def _picture(
    seed: int, x_m: float, y_m: float, bearing_rad: float, light: float, score: float, is_good: bool
) -> bytes:
    from curiosity_bt.sim.exposure import label, to_jpeg

    return to_jpeg(label(_frame(seed, x_m, y_m, bearing_rad, light), score=score, is_good=is_good))
