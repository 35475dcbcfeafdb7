"""The capture node: scores a fresh frame, by where it was taken or by its pixels, and publishes it."""

import array
import math
import time
from dataclasses import dataclass
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.task import Future
from sensor_msgs.msg import CompressedImage

from curiosity_bt.common.errors import InputError
from curiosity_bt.config.schema.quality import SCORERS
from curiosity_bt.nodes.common.ages import REMEDY, offset_text
from curiosity_bt.nodes.common.clock import seconds
from curiosity_bt.nodes.common.frames import Camera, decode, is_jpeg
from curiosity_bt.nodes.common.inbox import latched
from curiosity_bt.nodes.common.program import PassiveProgram
from curiosity_bt.nodes.common.scoring import with_true_scorer
from curiosity_bt.nodes.common.sensors import Sensors
from curiosity_bt.rover.camera import CLOCK_IS_PAUSED, CORRUPT, NO_FRAME, NO_POSE
from curiosity_bt.rover.reason import Reason
from curiosity_bt.rover.vocabulary import TILT_UP_RAD, Instant
from curiosity_bt.safety.clock_rate import ClockRate
from curiosity_bt.safety.guards import MAST_IS_CLOSED
from curiosity_bt.sim.exposure import darken, label, plain_jpeg, to_jpeg
from curiosity_bt.sim.light import score_at
from curiosity_bt.sim.scorer import measured_score, own_scorer
from curiosity_bt.srv import CaptureAndScore

OLD_FRAMES = Reason("old_frames", "The camera is frozen: its frames all have the same stamp")
NO_PAN = Reason("no_joints", "No mast joints to score the frame with")


@dataclass
class _Request:
    asked: Instant
    answer: Future
    frame: Any = None
    no_frame: Reason = NO_FRAME
    """Why there is none yet."""


class CaptureNode(PassiveProgram):
    def __init__(self, node: Node) -> None:
        super().__init__(node)
        topics = self.config.topics
        if self.config.quality.scorer not in SCORERS:
            own_scorer(self.config.quality.scorer)
        self._sensors = Sensors(node, self.config)
        self.announce("capture")
        self._stamp_s = 0.0  # Of the last frame.
        self._clock_rate = ClockRate(self.config.safety)
        self._camera = Camera(node, topics)
        self._pictures = node.create_publisher(CompressedImage, topics.capture_image, latched(4))
        self._settled_s = time.monotonic() + 2 * self.config.ros.discovery_s  # Time to find the camera.
        self._requests: list[_Request] = []
        side_by_side = ReentrantCallbackGroup()
        node.create_service(
            CaptureAndScore, topics.capture_and_score, self._serve, callback_group=side_by_side
        )
        self._looking = self.every(0.02, self._look)
        self.every(1.0, self._camera.tune)
        # Between requests too, to notice a reset of the simulator, its speed, and a second publisher.
        self.every(0.5, self._sense)
        self.log.info(
            f"Serving {topics.capture_and_score}, with the pose from {self._sensors.pose_reader.source}."
        )

    async def _serve(self, _request: Any, _response: Any) -> Any:
        self._look()  # What has come so far is older than this request.
        request = _Request(self._sensors.clock.now(), Future(executor=self.node.executor))
        self._requests.append(request)
        self._looking.reset()
        return await request.answer

    def _sense(self) -> Instant:
        now = self._sensors.poll()
        self._clock_rate.note(now)
        return now

    def _look(self) -> None:
        now, frame = self._sense(), self._camera.newest()
        if frame is not None:
            self._offer(frame, now)
        for request in self._requests:
            if (answer := self._answer(request, now)) is not None:
                request.answer.set_result(answer)
        self._requests = [request for request in self._requests if not request.answer.done()]
        if not self._requests:
            self._looking.cancel()

    def _offer(self, frame: Any, now: Instant) -> None:
        """Gives a frame to each request that was made before it was taken."""
        before_s, stamp_s = self._stamp_s, seconds(frame.header.stamp)
        self._stamp_s, is_frozen = stamp_s, 0 < stamp_s == before_s
        taken = self._sensors.ages.date("the camera", stamp_s, now, limit_s=math.inf)
        if not stamp_s:  # The answer names its picture by the stamp.
            frame.header.stamp = self.node.get_clock().now().to_msg()
        for request in self._requests:
            if is_frozen:
                request.no_frame = OLD_FRAMES
            elif taken.wall_s > request.asked.wall_s:
                request.frame = frame
            else:
                offset = offset_text(self._sensors.clock.stamp_at(now) - stamp_s)
                request.no_frame = Reason(OLD_FRAMES.code, f"The camera {offset}. {REMEDY}")

    def _answer(self, request: _Request, now: Instant) -> Any:
        """The response, or None while it is worth waiting."""
        reason = self._lack(request)
        if reason is None:
            return self._score(request)
        if now.wall_s < self._settled_s:
            return None
        wait_s = self.config.ros.frame_wait_s
        if now.since(request.asked) >= wait_s:
            return _failure(reason)
        still_s = min(self._clock_rate.still_s, now.wall_s - request.asked.wall_s)
        return _failure(CLOCK_IS_PAUSED) if self._clock_rate.stopped and still_s >= wait_s else None

    def _lack(self, request: _Request) -> Reason | None:
        if request.frame is None:
            return request.no_frame
        if not _came_after(self._sensors.pose, request):
            why = self._sensors.conflict or self._sensors.ages.objection(self._sensors.clock.now())
            return Reason(NO_POSE.code, why or NO_POSE)
        if (
            self.config.light_model.directionality
            and self.config.robot.has_mast
            and not _came_after(self._sensors.joints, request)
        ):
            return Reason(NO_PAN.code, self._sensors.joint_reader.conflict or NO_PAN)
        return None

    def _score(self, request: _Request) -> Any:
        try:
            config = with_true_scorer(self.node, self.config)
        except InputError as error:
            return _failure(Reason("scorer_failed", str(error)))
        pose, joints, header = self._sensors.pose, self._sensors.joints, request.frame.header
        assert pose is not None
        joints = joints if _came_after(joints, request) else None
        if joints and abs(joints.tilt_rad - TILT_UP_RAD) > config.safety.joint_tolerance_rad:
            return _failure(MAST_IS_CLOSED)
        try:
            frame = decode(request.frame)
        except ValueError as error:
            return _failure(Reason(CORRUPT.code, str(error)))
        bearing_rad = config.robot.bearing_rad(pose.yaw_rad, joints.pan_rad if joints else 0.0)
        if config.quality.scorer == "position":
            score = score_at(config.light_model, x_m=pose.x_m, y_m=pose.y_m, bearing_rad=bearing_rad)
            is_good = score >= config.quality.score_threshold
            jpeg = to_jpeg(label(darken(frame, score), score=score, is_good=is_good))
        elif isinstance(measured := measured_score(frame, config.quality.scorer), Reason):
            return _failure(measured)
        else:
            score, is_good = measured, measured >= config.quality.score_threshold
            jpeg = request.frame.data.tobytes() if is_jpeg(request.frame) else plain_jpeg(frame)
        self._pictures.publish(CompressedImage(header=header, format="jpeg", data=array.array("B", jpeg)))
        return CaptureAndScore.Response(
            ok=True, score=score, is_good=is_good, image_topic=config.topics.capture_image, stamp=header.stamp
        )


def _came_after(reading: Any, request: _Request) -> bool:
    return reading is not None and bool(reading.received.wall_s > request.asked.wall_s)


def _failure(reason: Reason) -> Any:
    return CaptureAndScore.Response(ok=False, error_reason=str(reason), error_code=reason.code)


PROGRAM = CaptureNode
