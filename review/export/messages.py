"""A run as standard ROS 2 messages, in rover time. It needs no ROS."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from rosbags.typesys import Stores, get_typestore

from curiosity_bt.review.world import light_of, places_in, zones_of
from curiosity_bt.rover.vocabulary import TILT_STOWED_RAD, TILT_UP_RAD
from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.grouping import LineMerger
from curiosity_bt.tracing.payloads import Observation, Start, State, StepMark, poses_in, tick_of
from curiosity_bt.tracing.reader import Run
from curiosity_bt.tracing.story import tell
from curiosity_bt.tracing.writer import to_json

TYPES = get_typestore(Stores.ROS2_JAZZY)
MARKERS = "/visualization_marker_array"
_LEVELS = {"quiet": 10, "warn": 30, "bad": 30}  # The others are INFO.
_TILTS_RAD = {"stowed": TILT_STOWED_RAD, "deployed": TILT_UP_RAD}
_SPHERE, _LINE_STRIP, _TEXT = 2, 4, 9
_DELETE = 2
_RED, _AMBER = (1.0, 0.3, 0.25, 1.0), (1.0, 0.8, 0.3, 1.0)
_WHITE, _BLUE, _GREY = (1.0, 1.0, 1.0, 1.0), (0.4, 0.7, 1.0, 1.0), (0.6, 0.6, 0.7, 1.0)
_PATH_STEP_M = 0.1
_PATH_GROWTH = 1.25  # A Path holds the whole way. Sent at each such growth, all sum to six times the last.
_OPEN_END_M = 15.0
_LATEST_NS = (2**31 - 1) * 10**9


def _new(kind: str, *values: Any, **fields: Any) -> Any:
    package, name = kind.split("/")
    return TYPES.types[f"{package}/msg/{name}"](*values, **fields)


class Messages:
    def __init__(self, run: Run) -> None:
        self._run, self._start = run, Start.of(run.start)
        self._time_ns = 0
        self._path: list[Any] = []
        self._path_sent = 0
        self._state: State | None = None
        self._place_numbers: dict[str, int] = {}

    def __iter__(self) -> Iterator[tuple[str, int, Any]]:
        """Each message with its topic and time. If the rover's clock was reset, time stands still instead."""
        merger = LineMerger()
        for event in self._run.events:
            self._time_ns = max(self._time_ns, min(round(event.ts * 1000) * 10**6, _LATEST_NS))
            story = [told for line in merger.add(event) for told in tell(line)]
            logs = [("/rosout", self._log(f"{each.label}: {each.text}", each.tone)) for each in story]
            for topic, message in (*self._of(event), *logs):
                yield topic, self._time_ns, message

    def _of(self, event: Event) -> Iterator[tuple[str, Any]]:
        yield "/trace/events", _new("std_msgs/String", to_json(event))
        zones = self._zones() if event.kind == "START" else []
        if markers := [*zones, *self._places(event), *self._prediction(event)]:
            yield MARKERS, _new("visualization_msgs/MarkerArray", markers)
        if event.kind in ("DECIDE", "OBSERVE") and (
            (mark := StepMark.of(event)).step or event.kind == "DECIDE"
        ):
            layout = _new("std_msgs/MultiArrayLayout", [], 0)
            yield "/plan/line", _new("std_msgs/Int32", mark.line or 0)
            yield "/plan/round", _new("std_msgs/Int32MultiArray", layout, np.array(mark.round, np.int32))
        changed = tick_of(event).get("state")
        if changed and self._state and changed.get("jumps") != self._state.get("jumps"):  # That is no path.
            yield "/path", _new("nav_msgs/Path", self._header(), self._path)
            self._path, self._path_sent = [], 0
        self._state = changed or self._state
        is_last = event is self._run.events[-1]
        is_end = event.kind == "RESULT" or is_last
        if (state := self._state) and not state.get("stale") and (changed or event.kind != "TICK" or is_end):
            yield from self._of_state(state)
        if is_end and len(self._path) > self._path_sent * (1 if is_last else _PATH_GROWTH):
            self._path_sent = len(self._path)
            yield "/path", _new("nav_msgs/Path", self._header(), list(self._path))
        if event.kind == "OBSERVE" and (file := self._run.file(Observation.of(event).image)):
            jpeg = np.frombuffer(file.read_bytes(), np.uint8)
            yield (
                "/capture/image_raw/compressed",
                _new("sensor_msgs/CompressedImage", self._header("camera_link"), "jpeg", jpeg),
            )

    def _of_state(self, state: State) -> Iterator[tuple[str, Any]]:
        x_m, y_m, pose = state["x"], state["y"], _pose(state["x"], state["y"], state["yaw"])
        yield "/pose", (stamped := _new("geometry_msgs/PoseStamped", self._header(), pose))
        transform = _new(
            "geometry_msgs/Transform", _new("geometry_msgs/Vector3", x_m, y_m, 0.0), pose.orientation
        )
        base = self._name("base_frame", "base_footprint")
        yield (
            "/tf",
            _new(
                "tf2_msgs/TFMessage",
                [_new("geometry_msgs/TransformStamped", self._header(), base, transform)],
            ),
        )
        last = self._path[-1].pose.position if self._path else None
        if last is None or math.dist((last.x, last.y), (x_m, y_m)) >= _PATH_STEP_M:
            self._path.append(stamped)
        if joints := self._joints(state):
            arrays = (np.array(list(joints.values()), float), np.empty(0), np.empty(0))
            yield "/joint_states", _new("sensor_msgs/JointState", self._header(""), list(joints), *arrays)

    def _joints(self, state: State) -> dict[str, float]:
        """The Trace holds the pan, but of other joints only named poses. In between they are left out."""
        joints = (
            {}
            if state["mast"] in ("none", "unknown")
            else {self._name("pan_joint", "mast_02_joint"): state["pan"]}
        )
        if state["mast"] in _TILTS_RAD:
            joints[self._name("tilt_joint", "mast_p_joint")] = _TILTS_RAD[state["mast"]]
        for name, pose in poses_in(state).items():
            part = self._start.section("robot").get("parts", {}).get(name, {})
            joints.update(zip(part.get("joints", ()), part.get("poses", {}).get(pose, ()), strict=False))
        return joints

    def _zones(self) -> list[Any]:
        outlines = [
            (f"Keep {'out' if z['keepOut'] else 'in'}: {z['name']}", z["corners"], _RED)
            for z in zones_of(self._start)
        ]
        if (light := light_of(self._start)) and light["zone"] and light["zone"] != [None, None]:
            low_m, high_m = light["zone"]
            low_m = high_m - _OPEN_END_M if low_m is None else low_m
            high_m = low_m + _OPEN_END_M if high_m is None else high_m
            outlines.append(("Bright zone", [(low_m, -10), (high_m, -10), (high_m, 10), (low_m, 10)], _AMBER))
        patches = light["patches"] if light else ()
        outlines += [("Bright zone", patch["outline"], _AMBER) for patch in patches if patch["outline"]]
        markers: list[Any] = []
        for text, corners, colour in outlines:
            points = [_pose(*corner).position for corner in (*corners, corners[0])]
            markers.append(self._marker(len(markers), _LINE_STRIP, colour, points=points))
            markers.append(
                self._marker(len(markers), _TEXT, colour, pose=_pose(*corners[0]), text=_ascii(text))
            )
        return markers

    def _places(self, event: Event) -> Iterator[Any]:
        for place in places_in(event):
            number = self._place_numbers.setdefault(place["name"], 2 * len(self._place_numbers))
            x_m, y_m, size = place["x"], place["y"], _new("geometry_msgs/Vector3", 0.3, 0.3, 0.3)
            yield self._marker(number, _SPHERE, _WHITE, ns="places", pose=_pose(x_m, y_m), scale=size)
            label = {"pose": _pose(x_m, y_m + 0.5), "text": _ascii(place["name"])}
            yield self._marker(number + 1, _TEXT, _WHITE, ns="places", **label)

    def _prediction(self, event: Event) -> Iterator[Any]:
        """Each replaces the one before. The second line is the way if no picture passes."""
        if event.kind == "OBSERVE" and (rehearsal := Observation.of(event).rehearsal):
            for number, (run, colour) in enumerate(((rehearsal, _BLUE), (rehearsal.get("dark"), _GREY))):
                points = [_pose(*point).position for point in run["path"]] if run else []
                fields = {"ns": "prediction", "points": points, "action": 0 if run else _DELETE}
                yield self._marker(number, _LINE_STRIP, _RED if rehearsal["refused"] else colour, **fields)

    def _marker(self, number: int, kind: int, colour: Sequence[float], **fields: Any) -> Any:
        nothing = np.empty(0, np.uint8)
        defaults = {
            "header": self._header(),
            "ns": "zones",
            "action": 0,
            "pose": _pose(0, 0),
            "scale": _new("geometry_msgs/Vector3", 0.15, 0.0, 0.32 if kind == _TEXT else 0.0),
            "color": _new("std_msgs/ColorRGBA", *colour),
            "lifetime": _new("builtin_interfaces/Duration", 0, 0),
            "texture": _new("sensor_msgs/CompressedImage", self._header(""), "", nothing),
            "mesh_file": _new("visualization_msgs/MeshFile", "", nothing),
            **{name: [] for name in ("points", "colors", "uv_coordinates")},
            **dict.fromkeys(("texture_resource", "text", "mesh_resource"), ""),
            **dict.fromkeys(("frame_locked", "mesh_use_embedded_materials"), False),
        }
        return _new("visualization_msgs/Marker", id=number, type=kind, **{**defaults, **fields})

    def _log(self, text: str, tone: str) -> Any:
        return _new(
            "rcl_interfaces/Log", self._header().stamp, _LEVELS.get(tone, 20), "supervisor", text, "", "", 0
        )

    def _header(self, frame: str | None = None) -> Any:
        stamp = _new("builtin_interfaces/Time", *divmod(self._time_ns, 10**9))
        return _new("std_msgs/Header", stamp, self._name("world_frame", "odom") if frame is None else frame)

    def _name(self, key: str, default: str) -> str:
        return name if isinstance(name := self._start.section("topics").get(key), str) else default


def _ascii(text: str) -> str:
    """RViz's font holds no more."""
    return text.encode("ascii", "replace").decode()


def _pose(x_m: float, y_m: float, yaw_rad: float = 0.0) -> Any:
    orientation = _new("geometry_msgs/Quaternion", 0.0, 0.0, math.sin(yaw_rad / 2), math.cos(yaw_rad / 2))
    return _new("geometry_msgs/Pose", _new("geometry_msgs/Point", float(x_m), float(y_m), 0.0), orientation)
