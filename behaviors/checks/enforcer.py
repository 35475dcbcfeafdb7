"""Keeps the rover from breaking a check, with guards that last for one mission."""

import math
from collections.abc import Callable, Iterator

from curiosity_bt.behaviors.checks.base import Check
from curiosity_bt.behaviors.checks.checklist import Checklist
from curiosity_bt.behaviors.checks.evidence import Moment
from curiosity_bt.config.schema import Config
from curiosity_bt.plans.conditions import (
    ALWAYS,
    POINT,
    Condition,
    Measured,
    left_open,
    readings_in,
)
from curiosity_bt.rover.vocabulary import (
    DRIVES,
    Command,
    RoverState,
    velocity_of,
    wrapped,
)
from curiosity_bt.safety.guard import BaseGuard, NamedGuard, Request, target_of
from curiosity_bt.safety.guards import SECRET
from curiosity_bt.safety.pilot import Pilot

_TURNS = (Command.TURN_LEFT, Command.TURN_RIGHT)
_SAMPLES = 4


class _CheckGuard(NamedGuard):
    """Refuses what would make a condition true before the rover or the part has come to rest."""

    def __init__(self, name: str, forbidden: Condition, enforcer: "Enforcer", *, has_zones: bool) -> None:
        readings = readings_in(forbidden)
        parts = [each for each in readings if each in enforcer.parts]
        drives = ["drive"] if {*readings} - {*(POINT if has_zones else ()), *parts, "score"} else []
        super().__init__(
            name, reason=f"Guard {name}: that would break it", prompt="", actions=[*parts, *drives]
        )
        self._forbidden, self._enforcer = forbidden, enforcer

    def refuses(self, request: Request, state: RoverState) -> bool:
        for measured in self._enforcer.foresee(request):
            rest = left_open(self._forbidden, measured)
            stale = [name for name in readings_in(rest) if name in state.signals]
            if stale or rest == ALWAYS:
                text = f"Guard {self.name}: the {stale[0]} reading is stale" if stale else self._usual
                self.reason, self._enforcer.driver = self._reason(text), None
                return True
        return False


class Enforcer:
    """A forbidden place is a zone. A part's command, or a drive, is refused if it leads to anything else."""

    def __init__(self, pilot: Pilot, config: Config, step: Callable[[], object]) -> None:
        """`step` tells the step that runs from any other."""
        self._pilot, self._config, self._step = pilot, config, step
        self.parts = config.robot.part_poses
        self._moment: Moment | None = None
        self._in_force: dict[str, list[tuple[Check, Condition, Condition]]] = {}
        self._foreseen: dict[Request, list[Measured]] = {}
        self.driver: object = None
        """The step that has driven and was not refused, until a tick after its stop is over."""
        self._was_stopping = False

    def watch(self, moment: Moment, scopes: dict[str, list[Checklist]]) -> None:
        """Call it before each tick. Each scope gets the guards of its checklists."""
        pilot, self._moment, self._foreseen = self._pilot, moment, {}
        if pilot.driving or not (pilot.stopping or self._was_stopping):
            self.driver = self._step() if pilot.driving else None
        self._was_stopping = pilot.stopping
        for scope, checklists in scopes.items():
            in_force = [
                (check, forbidden, left_open(forbidden, moment.but(x_m=None, y_m=None)))
                for each in checklists
                for check, forbidden in each.forbidden()
            ]
            if in_force != self._in_force.get(scope, []):
                self._in_force[scope] = in_force
                pilot.guards.scoped[scope] = list(self._guards(scope, moment))

    def _guards(self, scope: str, moment: Moment) -> Iterator[BaseGuard]:
        """A secret place gets no zone: its margin would end a mission that had kept the check."""
        for check, forbidden, place in self._in_force[scope]:
            has_zones = scope != SECRET and any(name in POINT for name in readings_in(place))
            if has_zones:
                from curiosity_bt.behaviors.checks.zones import zone_guards  # Only zones need shapely.

                yield from zone_guards(str(check), place, self._config, moment.state[:2])
            if (guard := _CheckGuard(str(check), forbidden, self, has_zones=has_zones)).requests:
                yield guard

    def foresee(self, request: Request) -> list[Measured]:
        """The readings that may come before it can be stopped."""
        moment, pilot = self._moment, self._pilot
        assert moment is not None
        if request in DRIVES:
            if not pilot.driving and self.driver is self._step():
                return []  # Its leaf has stopped in time, and only asks again while it comes to rest.
            if request not in self._foreseen:
                self._foreseen[request] = list(self._until_it_stands(Command(request), moment))
            return self._foreseen[request]
        target = target_of(request)
        assert target is not None
        part, pose = target
        is_there = moment.measured.readings.get(part) == pose
        longest_s = (
            self._config.tree.mast_timeout_s if part == "mast" else self._config.robot.parts[part].timeout_s
        )
        times_s = () if is_there else (moment.elapsed_s, moment.elapsed_s + longest_s)  # A part has no stop.
        return [
            moment.but(**{part: each}, elapsed_s=time_s) for each in ("moving", pose) for time_s in times_s
        ]

    def _until_it_stands(self, command: Command, moment: Moment) -> Iterator[Measured]:
        """It goes on for the age of its pose, for this tick and the stop's way to it, and while it brakes."""
        config, state, pose = self._config, moment.state, self._pilot.rover.pose()
        base, age_s = config.robot.base, self._pilot.now.rover_s - pose.received.rover_s if pose else 0.0
        speed_mps, turn_radps = state.navigated or velocity_of(command, config.robot)
        if command in _TURNS and not config.robot.kind.turns_in_place:  # A skid may end in a tight arc.
            speed_mps = max(base.speed_mps / 2, abs(state.speed_mps))
            turn_radps = math.copysign(2 * speed_mps / config.robot.kind.turn_radius_m, turn_radps)
        elif command is Command.OWN_DRIVE:
            speed_mps = max(base.speed_mps, abs(state.speed_mps))
        wheels_mps = max(abs(speed_mps), abs(state.speed_mps))
        ahead_s = max(0.0, age_s) + 2 / config.tree.rate_hz + wheels_mps / (2 * base.braking_mps2)
        for time_s in (ahead_s * (index + 1) / _SAMPLES for index in range(_SAMPLES)):
            way_m, turn_rad = speed_mps * time_s, turn_radps * time_s
            signals = {
                name: value + model.per_m * abs(way_m) + model.per_s * time_s
                for name, model in config.robot.signals.items()
                if (value := state.signals.get(name)) is not None
            }
            yield moment.but(
                **signals,
                x_m=state.x_m + way_m * math.cos(state.yaw_rad + turn_rad / 2),
                y_m=state.y_m + way_m * math.sin(state.yaw_rad + turn_rad / 2),
                heading_deg=math.degrees(wrapped(state.yaw_rad + turn_rad)),
                elapsed_s=moment.elapsed_s + time_s,
                travelled_m=moment.path_m[1] + abs(way_m),
                turned_deg=moment.turned_deg[1] + abs(math.degrees(turn_rad)),
            )
