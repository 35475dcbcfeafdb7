"""The markers of the RViz scene."""

import math
from collections.abc import Sequence
from typing import Any

from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker

from curiosity_bt.config.schema import Config
from curiosity_bt.nodes.visualizer.recent_lines import Entry
from curiosity_bt.rover.vocabulary import Pose
from curiosity_bt.sim.light import bright_radius_m, bright_zone
from curiosity_bt.tracing.payloads import RehearsalRecord
from curiosity_bt.world.places import Places

_OPEN_END_M = 15.0  # How much of a zone with no far edge is drawn.
_ZONE_WIDTH_M = 20.0
_LETTER_M = 0.32
_WHITE, _AMBER, _BLUE = (1.0, 1.0, 1.0, 1.0), (1.0, 0.8, 0.3, 1.0), (0.35, 0.7, 1.0, 1.0)
_RED, _GREEN, _VIOLET = (1.0, 0.3, 0.25, 1.0), (0.5, 0.9, 0.6, 1.0), (0.8, 0.6, 1.0, 1.0)
_Triple = tuple[float, float, float]


class Scene:
    """Each kind of marker has a namespace of its own. One with nothing to show is sent as a deletion."""

    def __init__(self, config: Config) -> None:
        self._radius_m = config.robot.base.radius_m
        self._place_markers = 0  # The most that were ever sent.
        self.zone = [*self._zone(config), *self._guards(config), *self._patches(config)]

    def rover(self, pose: Pose | None) -> Any:
        if pose is None:
            return self._gone("rover")
        length_m = max(self._radius_m, 0.3)
        marker = self._marker(
            "rover", Marker.ARROW, (pose.x_m, pose.y_m, 0.3), (length_m, length_m / 4, length_m / 4), _BLUE
        )
        marker.pose.orientation.z = math.sin(pose.yaw_rad / 2)
        marker.pose.orientation.w = math.cos(pose.yaw_rad / 2)
        return marker

    def footprint(self, pose: Pose | None) -> Any:
        if pose is None or not self._radius_m:
            return self._gone("footprint")
        at, size = (pose.x_m, pose.y_m, 0.02), (2 * self._radius_m, 2 * self._radius_m, 0.02)
        return self._marker("footprint", Marker.CYLINDER, at, size, (*_BLUE[:3], 0.25))

    def path(self, points: Sequence[Any]) -> Any:
        return self._line("path", points, 0.1, _BLUE)

    def predictions(self, rehearsal: RehearsalRecord | None) -> list[Any]:
        """The twin's path, and the other one that it takes if no picture passes. A refused plan's is red."""
        colour = _RED if rehearsal and rehearsal["refused"] else _VIOLET
        runs = (("predicted", rehearsal, 1.0), ("predicted_dark", rehearsal and rehearsal.get("dark"), 0.4))
        return [
            self._line(
                name,
                [Point(x=x, y=y, z=0.1) for x, y in run["path"]] if run else (),
                0.05,
                (*colour[:3], alpha),
            )
            for name, run, alpha in runs
        ]

    def places(self, places: Places) -> list[Any]:
        """A pin for each, with the first of its names that RViz's font can draw, or else its position."""
        markers = []
        for name, place in places:
            label = next(filter(str.isascii, (name, *place.aliases)), f"({place.x_m:.1f}, {place.y_m:.1f})")
            markers += [
                self._marker("places", Marker.CYLINDER, (*place.point, 0.25), (0.12, 0.12, 0.5), _GREEN),
                self._text("places", label, (*place.point, 0.8), _GREEN),
            ]
        self._place_markers = max(self._place_markers, len(markers))
        return _numbered(
            [*markers, *(self._gone("places") for _ in range(len(markers), self._place_markers))]
        )

    def trace(self, entries: Sequence[Entry], pose: Pose | None) -> Any:
        at = (pose.x_m, pose.y_m, 4.5) if pose else (0.0, 0.0, 4.5)
        return self._text("trace", "\n".join(entry.ascii for entry in entries), at, _WHITE)

    def _zone(self, config: Config) -> list[Any]:
        threshold = config.quality.score_threshold
        if config.quality.scorer != "position":
            return [self._gone("bright_zone"), self._gone("bright_zone_label")]
        if (zone := bright_zone(config.light_model, threshold)) is None:
            is_dark = not any(bright_radius_m(patch, threshold) for patch in config.light_model.patches)
            label = self._text(
                "bright_zone_label",
                f"No place scores {threshold:g}" if is_dark else "",
                (0.0, -3.0, 0.5),
                _AMBER,
            )
            return [self._gone("bright_zone"), label]
        edge_m = next((each for each in zone if math.isfinite(each)), 0.0)
        low_m = zone[0] if math.isfinite(zone[0]) else edge_m - _OPEN_END_M
        high_m = zone[1] if math.isfinite(zone[1]) else edge_m + _OPEN_END_M
        middle_m, size = (low_m + high_m) / 2, (max(high_m - low_m, 0.05), _ZONE_WIDTH_M, 0.02)
        label_m = edge_m + max(-3.0, min(3.0, middle_m - edge_m))
        return [
            self._marker("bright_zone", Marker.CUBE, (middle_m, 0.0, 0.0), size, (*_AMBER[:3], 0.3)),
            self._text(
                "bright_zone_label", f"Bright zone: score >= {threshold:g}", (label_m, -3.0, 0.5), _AMBER
            ),
        ]

    def _patches(self, config: Config) -> list[Any]:
        """A disc for each patch of light, as far as a capture can pass."""
        markers: list[Any] = []
        for patch in config.light_model.patches if config.quality.scorer == "position" else ():
            if radius_m := bright_radius_m(patch, config.quality.score_threshold):
                at, size = (patch.x_m, patch.y_m, 0.0), (2 * radius_m, 2 * radius_m, 0.02)
                markers.append(self._marker("patches", Marker.CYLINDER, at, size, (*_AMBER[:3], 0.3)))
        return _numbered(markers)

    def _guards(self, config: Config) -> list[Any]:
        """The outline and the name of each guard's zone."""
        markers = []
        for name, rule in config.guards.items():
            if rule.zone:
                corners = rule.zone.corners
                points = [Point(x=x_m, y=y_m) for x_m, y_m in (*corners, corners[0])]
                outline = self._line("guards", points, 0.12, _RED)
                text = f"Keep {'out' if rule.keep_out else 'in'}: {name}".encode("ascii", "replace").decode()
                markers += [outline, self._text("guards", text, (*corners[0], 0.8), _RED)]
        return _numbered(markers)

    def _line(self, name: str, points: Sequence[Any], width_m: float, colour: Sequence[float]) -> Any:
        if len(points) < 2:
            return self._gone(name)
        marker = self._marker(name, Marker.LINE_STRIP, (0.0, 0.0, 0.05), (width_m, 0.0, 0.0), colour)
        marker.points = list(points)
        return marker

    def _text(self, name: str, text: str, at: _Triple, colour: Sequence[float]) -> Any:
        if not text:  # RViz would keep the old text.
            return self._gone(name)
        # For RViz2, scale.x is the width of a space.
        marker = self._marker(name, Marker.TEXT_VIEW_FACING, at, (_LETTER_M / 2, 0.0, _LETTER_M), colour)
        marker.text = text
        return marker

    def _gone(self, name: str) -> Any:
        return Marker(ns=name, action=Marker.DELETE)

    def _marker(self, name: str, kind: int, at: _Triple, size: _Triple, colour: Sequence[float]) -> Any:
        marker = self._gone(name)
        marker.action, marker.type = Marker.ADD, kind
        marker.pose.position = Point(x=at[0], y=at[1], z=at[2])
        marker.scale = Vector3(x=size[0], y=size[1], z=size[2])
        marker.color = ColorRGBA(r=colour[0], g=colour[1], b=colour[2], a=colour[3])
        return marker


def _numbered(markers: list[Any]) -> list[Any]:
    """RViz tells markers apart by their namespace and id together."""
    for number, marker in enumerate(markers):
        marker.id = number
    return markers
