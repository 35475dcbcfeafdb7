"""Tells when measurements show that a guard was broken after all, as when a stop is lost or late."""

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from curiosity_bt.config.schema import Config
from curiosity_bt.config.schema.guards import world_of
from curiosity_bt.rover.reason import Reason
from curiosity_bt.rover.vocabulary import AnyCommand, Instant, Mast, RoverState, distance_between
from curiosity_bt.safety.own_guards import rule_guards

if TYPE_CHECKING:
    from curiosity_bt.safety.zone_guard import EdgeWatch

_JOLT_MPS = 0.099  # Wheels that twitch more slowly, for less than the dwell, do not drive.
_SLIGHT_M = 0.02  # A correction of the pose up to this excuses nothing: some localisers never rest.
_POSE_LAG_M = 0.59  # The pose may go on for this far after the wheels have stopped.


class BreachWatch:
    """It asks no `Guards`, so it also sees what a guard that `verify` has dropped lets through."""

    def __init__(self, config: Config) -> None:
        self._safety, base = config.safety, config.robot.base
        self._stopping_s = config.safety.command_timeout_s + base.speed_mps / base.braking_mps2
        self._rules = list(rule_guards(config))
        self._edges = None
        if world := world_of(config.guards, config.robot):
            from curiosity_bt.safety.zone_guard import EdgeWatch  # Only zones need shapely.

            self._edges = EdgeWatch(world.zones)
        self._jumps, self._corrected = 0, (0.0, 0.0)
        self._mast = Mast.UNKNOWN  # Where it was last seen.
        self._stood: RoverState | None = None  # Where the rover has been since its mast was stowed last.
        self._turning_from_s: float | None = None
        self._drives = False
        self._forbidden: dict[str, tuple[Instant, bool]] = {}  # Since when, and whether no stop was sent.
        self._sent: list[str] = []
        self._found: list[str] = []
        self._told: list[str] = []

    def sent(self, command: AnyCommand, state: RoverState) -> None:
        self._sent += [
            f"{command.value} was sent against the guard {guard.name}"
            for guard in self._rules
            if guard.covers(command) and guard.refuses(command, state)
        ]

    def take(
        self, state: RoverState, now: Instant, *, is_driven: bool, stirring: Sequence[str]
    ) -> Reason | None:
        """What has happened since the last call, or lasts. Call it before each tick."""
        self._track_wheels(state, now)
        has_jumped, self._jumps = state.jumps != self._jumps, self._jumps if state.stale else state.jumps
        self._found, self._sent = self._sent, []
        if self._edges and not state.stale:
            for name in self._edges_passed(self._edges, state, has_jumped=has_jumped):
                where = f"X {state.x_m:.2f} m, Y {state.y_m:.2f} m"
                self._found.append(f"the rover passed the edge of the guard {name}, at {where}")
        if self._moves_with_mast_up(state):
            self._found.append("the rover moved with its mast not stowed")
        if self._drives:
            self._found += [f"the {part} moved while the rover did" for part in stirring]
        if self._rules:
            self._found += self._against_rules(state, now, is_driven=is_driven)
        new = [text for text in self._found if text not in self._told]
        return Reason("breach", f"Safety breach: {'; '.join(new[:3])}") if new else None

    def settle(self) -> None:
        """Call it after each tick. A breach that lasts is told to one tick only."""
        self._told = self._found

    def _edges_passed(self, edges: "EdgeWatch", state: RoverState, *, has_jumped: bool) -> list[str]:
        """What the rover drove counts, and where a correction then put it does not."""
        record = state.record()
        before, self._corrected = self._corrected, record.get("corrected", (0.0, 0.0))
        dx_m, dy_m = self._corrected[0] - before[0], self._corrected[1] - before[1]
        x_m, y_m, is_moving = record["x"], record["y"], abs(record["speed"]) > self._safety.still_speed_mps
        if math.hypot(dx_m, dy_m) <= _SLIGHT_M:
            return edges.passed((x_m, y_m), has_jumped=has_jumped, is_moving=is_moving)
        names = edges.passed((x_m - dx_m, y_m - dy_m), has_jumped=has_jumped, is_moving=is_moving)
        edges.passed((x_m, y_m), has_jumped=True, is_moving=is_moving)
        return names

    def _track_wheels(self, state: RoverState, now: Instant) -> None:
        speed_mps = abs(state.speed_mps)
        if state.mast is Mast.UNKNOWN or not speed_mps > self._safety.still_speed_mps:
            self._turning_from_s, self._drives = None, False
            return
        if self._turning_from_s is None:
            self._turning_from_s = now.rover_s
        lasts = now.rover_s - self._turning_from_s > self._safety.dwell_s - 1e-3
        self._drives = self._drives or speed_mps > _JOLT_MPS or lasts

    def _moves_with_mast_up(self, state: RoverState) -> bool:
        """While the joints are stale, the mast is taken to be where it was, and the pose shows the motion."""
        if state.mast is not Mast.UNKNOWN:
            self._mast = state.mast
        if self._mast not in (Mast.DEPLOYED, Mast.MOVING):
            self._stood = None
            return False
        stood = self._stood
        if stood and (stood.jumps != state.jumps or (state.stale and state.mast is not Mast.UNKNOWN)):
            stood = None
        moves = self._drives or (stood is not None and distance_between(stood, state) > _POSE_LAG_M)
        self._stood = stood if stood and not moves else None if state.stale else state
        return moves

    def _against_rules(self, state: RoverState, now: Instant, *, is_driven: bool) -> Iterator[str]:
        """A signal may pass its bound during a drive. Then a stop must go out in that tick, and work."""
        before, self._forbidden = self._forbidden, {}
        for guard in self._rules:
            since, was_driven = before.get(guard.name, (now, False))
            forbids = (is_driven or self._drives) and guard.violated(state)
            if forbids:
                self._forbidden[guard.name] = (since, is_driven)
            if (was_driven and is_driven) or (forbids and now.since(since) > self._stopping_s):
                yield f"the rover drove on against the guard {guard.name}"
