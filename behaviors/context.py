"""What the leaves of one mission share. It stays off the blackboard, which is global and gets pickled."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from curiosity_bt.behaviors.checks import Check, Checklist, Moment, Picture, Verdict
from curiosity_bt.behaviors.checks.enforcer import Enforcer
from curiosity_bt.behaviors.readings import places_of, readings_of
from curiosity_bt.behaviors.travel import PathDoubt, Travel, Turning, TurningRadius
from curiosity_bt.behaviors.work import Work
from curiosity_bt.config.schema import Config
from curiosity_bt.plans.conditions import Measured
from curiosity_bt.rover.camera import CaptureResult, Once
from curiosity_bt.rover.reason import Reason
from curiosity_bt.rover.vocabulary import (
    Command,
    Instant,
    RoverState,
    distance_between,
    motion_between,
    wrapped,
)
from curiosity_bt.safety.guards import SECRET
from curiosity_bt.safety.pilot import Pilot
from curiosity_bt.safety.travel_limit import TravelLimit
from curiosity_bt.tracing.payloads import Carryover
from curiosity_bt.tracing.text import score_text, sweep_text
from curiosity_bt.tracing.writer import Trace
from curiosity_bt.world.places import Place, Places

FORBIDDEN = Reason("check_broken", "The rover has done what the goal forbids, or was about to.")


@dataclass(frozen=True, kw_only=True)
class Capture:
    """A capture that was kept, and where it was taken."""

    score: float
    is_good: bool
    x_m: float
    y_m: float
    bearing_rad: float
    sweep: tuple[tuple[float, float], ...] = ()
    """If it is the best of a sweep: the bearing and the score of each of the sweep's pictures."""
    image: str | None = None
    image_topic: str = ""
    jpeg: Callable[[], bytes] | None = field(default=None, compare=False, repr=False)
    """Gives the picture. That may take a while, so do not call it within a tick."""

    @property
    def swept(self) -> bool:
        return bool(self.sweep)


@dataclass(frozen=True)
class Failure:
    node: str
    reason: Reason
    refused: bool = False
    advice: str | None = None
    """What the planner should know beside the reason."""


@dataclass
class StepRecord:
    """All that the leaves of one step have refused, failed and measured."""

    notes: list[str] = field(default_factory=list)
    capture: Capture | None = None
    status: dict[str, Any] | None = None
    travel: Travel = field(default_factory=Travel)
    last_failure: Failure | None = None
    refusals: list[Failure] = field(default_factory=list)
    """Each stands once, even if a Selector or a Retry has ticked its leaf again."""
    foreseen: tuple[Reason, ...] = ()
    """What guards refused in the rehearsal that has refused it."""
    is_free: bool = False
    """Whether it has failed in a way that costs nothing."""

    def add_failure(self, failure: Failure) -> None:
        self.last_failure = failure
        if failure.refused and failure not in self.refusals:
            self.refusals.append(failure)


@dataclass(kw_only=True)
class Progress:
    """What a mission has measured and learned so far. Its twin goes on from a copy."""

    places: Places
    turning_radius: TurningRadius
    checklist: Checklist = field(default_factory=Checklist)
    planners_checklist: Checklist | None = None
    """The planner's own checks, where a scenario's, which it is not told, decide the ending."""
    elapsed_s: float = 0.0
    travelled_m: float = 0.0
    turning: Turning = field(default_factory=Turning)
    braking_mps2: dict[bool, float] = field(default_factory=dict)
    """What `Coasting` has measured."""
    cost: float = 0.0
    last_score: float | None = None
    best_score: float | None = None
    last_error: str | None = None
    has_reported: bool = False

    @property
    def checklists(self) -> tuple[Checklist, ...]:
        return tuple(each for each in (self.checklist, self.planners_checklist) if each and each.by)


class Context:
    def __init__(self, *, pilot: Pilot, config: Config, trace: Trace, carryover: Carryover) -> None:
        self.pilot = pilot
        self.config = config
        self.trace = trace
        self.limit = TravelLimit(config)
        self.limit.origin = carryover.home
        pilot.guards.scoped["travel limit"] = [self.limit]
        self.progress = Progress(
            places=places_of(config, carryover),
            turning_radius=TurningRadius(carryover.turn_radius_m),
            last_score=carryover.last_score,
            last_error=carryover.last_error,
        )
        self.is_twin = False
        self.work: Work[Any] | None = None
        """The latest that was begun off the tick thread."""
        self.mover: object | None = None
        """The leaf that drove last."""
        self.pending_capture: tuple[CaptureResult, RoverState, list[dict[str, float]]] | None = None
        """A passing picture of a sweep that is under way, with the sweep's scores."""
        self.record = StepRecord()
        self.step_began_s = 0.0
        self.captures: deque[Capture] = deque(maxlen=config.agent.memory)
        self.passing: Capture | None = None
        self.is_paused = False
        """Whether the operator has paused the mission. No leaf begins new work then."""
        self._path_doubt = PathDoubt()
        self._enforcer = Enforcer(pilot, config, lambda: self.record)
        self._first: Moment | None = None
        self._watched, self._fresh = pilot.now, pilot.state  # The last tick, and the last fresh state.
        self._changed = pilot.now  # When the rover last moved, or had a command on its way.
        self._held: Instant | None = None  # How long pauses have held the mission, on each clock.

    @property
    def now(self) -> Instant:
        """The mission's clocks, for timeouts. They stand still while a pause holds the mission."""
        now, held = self.pilot.now, self._held
        return now if held is None else Instant(now.rover_s - held.rover_s, now.wall_s - held.wall_s)

    def hold_clocks_at(self, then: Instant) -> None:
        """Takes the time since an earlier `now` off the mission's clocks."""
        self._held = Instant(self.pilot.now.rover_s - then.rover_s, self.pilot.now.wall_s - then.wall_s)

    def keep(
        self, picture: CaptureResult, state: RoverState, *, sweep: list[dict[str, float]] | None = None
    ) -> Capture:
        """Saves and records a capture that was taken in `state`."""

        def bearing_rad(pan_rad: float, yaw_rad: float = state.yaw_rad) -> float:
            return wrapped(self.config.robot.bearing_rad(yaw_rad, pan_rad))

        jpeg = Once(picture.jpeg) if picture.jpeg else None
        capture = Capture(
            score=picture.score,
            is_good=picture.is_good,
            x_m=state.x_m,
            y_m=state.y_m,
            bearing_rad=bearing_rad(state.pan_rad),
            sweep=tuple(
                (bearing_rad(each["pan"], each.get("yaw", state.yaw_rad)), each["score"])
                for each in sweep or ()
            ),
            image=self.trace.add_picture(jpeg) if jpeg else None,
            jpeg=jpeg,
            image_topic=picture.image_topic,
        )
        self.captures.append(capture)
        self.record.capture = capture
        progress = self.progress
        swept_s = self.now.rover_s - self.step_began_s if sweep else 0.0
        taken_s = (progress.elapsed_s - swept_s, progress.elapsed_s)
        for checklist in progress.checklists:
            checklist.note_picture(Picture(state.x_m, state.y_m, picture.score, capture.bearing_rad, taken_s))
        progress.last_score, progress.best_score = (
            picture.score,
            max(picture.score, progress.best_score or 0.0),
        )
        if picture.is_good and self.passing is None:
            self.passing = capture
        data: dict[str, Any] = {"image": capture.image, "is_good": picture.is_good, "state": state.record()}
        message = f"score {score_text(picture.score)} at X {state.x_m:.2f} m"
        if sweep is not None:
            data["sweep"] = sweep
            message += f", {sweep_text([each['score'] for each in sweep])}"
        self.trace.emit("OBSERVE", "rover", message, data, tool_name="capture", ok=True, score=picture.score)
        return capture

    def keep_pending_capture(self) -> None:
        """Keeps the passing picture of a sweep that was cut short, if there is one."""
        if self.pending_capture is not None:
            (picture, state, scores), self.pending_capture = self.pending_capture, None
            self.keep(picture, state, sweep=scores)

    def watch(self) -> None:
        """Keeps the progress up to date. Call it before each tick."""
        pilot, progress, state = self.pilot, self.progress, self.pilot.state
        progress.elapsed_s += max(0.0, pilot.now.rover_s - self._watched.rover_s)
        self._watched = pilot.now
        has_jumped = not self._fresh.stale and state.jumps != self._fresh.jumps
        if not state.stale:
            if has_jumped:  # That is no travel. A picture from before it counts for where the rover was.
                self.keep_pending_capture()
            elif not self._fresh.stale:
                progress.travelled_m += distance_between(self._fresh, state)
                progress.turning.add(math.degrees(motion_between(self._fresh, state).yaw_rad))
            self._fresh = state
            if self.limit.origin is None:
                self.limit.origin = state[:2]
                progress.places = progress.places.with_start(Place(*state[:2]))
            self._first = self._first or self._moment()
        if checklists := progress.checklists:
            if state.may_be_moving or pilot.wheels_turning or pilot.awaits_reply:
                self._changed = pilot.now
            self._path_doubt.note(state, pilot.now, self.config.safety)
            if not state.stale:
                self._note(checklists, self._moment(has_jumped=has_jumped))

    def set_planners_checks(self, checks: Sequence[Check]) -> None:
        """They speak of the whole mission. Beside a scenario's, they are enforced, and no more."""
        progress, own = self.progress, Checklist(checks, "planner")
        if progress.checklist.by:
            progress.planners_checklist = own
        else:
            progress.checklist = own
        own.begin(self._first or self._moment(), self._moment())
        self.watch()

    def _note(self, checklists: Sequence[Checklist], moment: Moment) -> None:
        scopes: dict[str, list[Checklist]] = {"checks": [], SECRET: []}
        for checklist in checklists:
            checklist.note(moment)
            scopes[SECRET if checklist.is_secret else "checks"].append(checklist)
        self._enforcer.watch(moment, scopes)

    def _moment(self, *, has_jumped: bool = False) -> Moment:
        progress, doubt, state, config = self.progress, self._path_doubt, self._fresh, self.config
        path_m, turned_deg = progress.travelled_m, progress.turning.total_deg
        unseen_rad = doubt.unseen_m / config.safety.max_speed_mps * config.robot.base.turn_rate_radps
        return Moment(
            state,
            progress.places,
            path_m=(path_m - doubt.undriven_m, path_m + doubt.unseen_m),
            turned_deg=(turned_deg, turned_deg + math.degrees(unseen_rad)),
            elapsed_s=round(progress.elapsed_s, 6),
            score=progress.last_score,
            bearing_rad=config.robot.bearing_rad(state.yaw_rad, state.pan_rad),
            has_jumped=has_jumped,
        )

    @property
    def broken(self) -> Reason | None:
        """Why the mission must fail: a check can no longer hold."""
        for checklist in self.progress.checklists:
            if verdict := checklist.broken:
                text = f"The check '{verdict.check}' can no longer hold: {verdict.measured}."
                return FORBIDDEN if checklist.is_secret else Reason("check_broken", text)
        return None

    def is_secret(self, reason: Reason) -> bool:
        """Whether a guard gave it that enforces a check which the planner is not told."""
        guards = self.pilot.guards
        names = {guard.name for guard in guards.scoped.get(SECRET, ())}
        return reason.guard in names and all(guard.name != reason.guard for guard in guards.in_force)

    def measured(self) -> Measured:
        progress = self.progress
        own = {
            "score": progress.last_score,
            "elapsed_s": progress.elapsed_s,
            "travelled_m": progress.travelled_m,
        }
        return Measured({**readings_of(self.pilot.state), **own}, progress.places)

    @property
    def can_judge(self) -> bool:
        """Whether the readings show where the last command has left the rover, or waiting cannot help."""
        pilot, dwell_s = self.pilot, self.config.safety.dwell_s
        if not self.progress.checklist.by or pilot.state.stale or (pilot.state.moving and not pilot.stopping):
            return True
        readings = (pilot.rover.pose(), pilot.rover.joints())
        return all(each and each.received.since(self._changed) >= dwell_s for each in readings)

    def verdicts(self) -> tuple[Verdict, ...]:
        checklist = self.progress.checklist
        if not (self._fresh.stale or all(check.is_placed for check in checklist.checks)):
            checklist.note(self._moment())  # This tick may have marked a place.
        return checklist.verdicts(self.pilot.state)

    def recorded_state(self) -> RoverState:
        """With the signals that checks name, so that `audit` can judge them."""
        state = self.pilot.state
        named = {
            name: None if (value := state.signals[name]) is None else round(value, 5)
            for checklist in self.progress.checklists
            for name in checklist.readings
            if name in state.signals
        }
        return state._replace(guarded_signals={**named, **state.guarded_signals}) if named else state

    def status(self) -> dict[str, Any]:
        return {
            **self.pilot.state.record(),
            "may_move": self.pilot.guards.refusal(Command.MOVE_FORWARD, self.pilot.state, openly=True)
            is None,
            "last_score": self.progress.last_score,
            "last_error": self.progress.last_error,
        }
