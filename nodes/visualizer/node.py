"""The visualizer: markers and two picture panels for RViz."""

import array
import contextlib
import io
import math
import time
from collections import deque
from typing import Any

from geometry_msgs.msg import Point
from PIL import Image
from rclpy.node import Node
from sensor_msgs.msg import CompressedImage
from sensor_msgs.msg import Image as RawImage
from std_msgs.msg import Header, String
from visualization_msgs.msg import MarkerArray

from curiosity_bt.common.errors import InputError
from curiosity_bt.nodes.common.ages import Ages
from curiosity_bt.nodes.common.clock import RoverClock
from curiosity_bt.nodes.common.inbox import Inbox, latched, reliable
from curiosity_bt.nodes.common.pose_reader import PoseReader
from curiosity_bt.nodes.common.program import PassiveProgram, set_period
from curiosity_bt.nodes.common.scoring import with_true_scorer
from curiosity_bt.nodes.supervisor.broadcast import TRACE_DEPTH
from curiosity_bt.nodes.visualizer.chart import Chart
from curiosity_bt.nodes.visualizer.markers import Scene
from curiosity_bt.nodes.visualizer.panel import Panel, japanese_font
from curiosity_bt.nodes.visualizer.recent_lines import RecentLines
from curiosity_bt.rover.vocabulary import Pose
from curiosity_bt.tracing.reader import parse_event
from curiosity_bt.tracing.text import printable

_PERIOD_S, _IDLE_PERIOD_S = 0.25, 1.0
_RESEND_S = 2.0
_PATH_STEP_M = 0.1
_PATH_POINTS = 1000


class _Screen:
    """A raw image topic, which RViz shows with no transport plugin. A new watcher gets the last picture."""

    def __init__(self, node: Node, topic: str, frame: str) -> None:
        self._publisher = node.create_publisher(RawImage, topic, latched())
        self._header = Header(frame_id=frame)
        self._watchers = 0
        self._message: Any = None

    def show(self, picture: Image.Image) -> None:
        size = {"width": picture.width, "height": picture.height, "step": 3 * picture.width}
        pixels = array.array("B", picture.tobytes())
        self._message = RawImage(header=self._header, encoding="rgb8", data=pixels, **size)
        self._publisher.publish(self._message)

    def greet(self) -> None:
        before, self._watchers = self._watchers, self._publisher.get_subscription_count()
        if self._watchers > before and self._message is not None:
            self._publisher.publish(self._message)


class Visualizer(PassiveProgram):
    def __init__(self, node: Node) -> None:
        super().__init__(node)
        topics = self.config.topics
        font = self.config.ros.font or japanese_font()
        if font is None:
            self.log.warning("No font has Japanese, so the Trace panel is ASCII: apt install fonts-noto-cjk.")
        self._panel = Panel(font)
        self._clock = RoverClock(node)
        self._poses = PoseReader(node, self.config, self._clock, Ages(self._clock, self.config))
        self._pose: Pose | None = None
        self.announce("visualizer")
        self._scene = Scene(self.config)
        self._scorer = self.config.quality.scorer
        self._recent = RecentLines()
        self._chart = Chart(self.config)
        self._path: deque[Any] = deque(maxlen=_PATH_POINTS)
        self._events = Inbox.on(node, String, topics.trace_events, reliable(TRACE_DEPTH))
        self._captures = Inbox.on(node, CompressedImage, topics.capture_image, reliable())
        self._markers = node.create_publisher(MarkerArray, topics.markers, latched())
        self._capture_screen = _Screen(node, topics.capture_panel, topics.world_frame)
        self._trace_screen = _Screen(node, topics.trace_panel, topics.world_frame)
        self._trace_screen.show(self._panel.draw(()))
        self._drawn: tuple[float, ...] = ()
        self._drawn_s = self._changed_s = 0.0
        self._updates = self.every(_PERIOD_S, self._update)
        self.log.info(f"Drawing on {topics.markers}, {topics.capture_panel} and {topics.trace_panel}.")

    def _update(self) -> None:
        pose = self._pose = self._poses.poll(self._clock.now()) or self._pose
        self._show_capture()
        self._follow_scorer()
        if has_news := self._read_trace():
            self._trace_screen.show(self._panel.draw(self._recent.entries))
        self._capture_screen.greet()
        self._trace_screen.greet()
        if pose and (
            not self._path or math.dist(pose[:2], (self._path[-1].x, self._path[-1].y)) >= _PATH_STEP_M
        ):
            self._path.append(Point(x=pose.x_m, y=pose.y_m))
        place = tuple(round(each, 2) for each in pose[:3]) if pose else ()
        now_s = time.monotonic()
        if has_news or place != self._drawn:
            self._changed_s = now_s
        set_period(self._updates, _PERIOD_S if now_s - self._changed_s < _RESEND_S else _IDLE_PERIOD_S)
        if self._changed_s == now_s or now_s - self._drawn_s >= _RESEND_S:
            self._drawn, self._drawn_s = place, now_s
            scene = self._scene
            moving = [scene.rover(pose), scene.footprint(pose), scene.trace(self._recent.entries, pose)]
            paths = [scene.path(self._path), *scene.predictions(self._chart.rehearsal)]
            places = scene.places(self._chart.places)
            markers = [*scene.zone, *places, *paths, *moving]
            frame = self._poses.frames[0]
            for marker in markers:
                marker.header.frame_id = frame
            self._markers.publish(MarkerArray(markers=markers))

    def _follow_scorer(self) -> None:
        """A robot that is scored by its pixels has no bright zone."""
        with contextlib.suppress(InputError):  # The supervisor says that.
            if (config := with_true_scorer(self.node, self.config)).quality.scorer != self._scorer:
                self._scene, self._scorer = Scene(config), config.quality.scorer

    def _read_trace(self) -> bool:
        has_news = False
        for message in self._events.oldest_first():
            try:
                self._chart.add(event := parse_event(message.data))
                has_news = self._recent.add(event) or has_news
            except (ValueError, InputError) as error:
                self.log.warning(f"Skipped a Trace line: {printable(error):.200}", throttle_duration_sec=5.0)
        return has_news

    def _show_capture(self) -> None:
        if (capture := self._captures.newest()) is not None:
            try:
                self._capture_screen.show(Image.open(io.BytesIO(capture.data)).convert("RGB"))
            except (OSError, ValueError, Image.DecompressionBombError):
                self.log.warning("Skipped a capture that is no picture.", throttle_duration_sec=5.0)


PROGRAM = Visualizer
