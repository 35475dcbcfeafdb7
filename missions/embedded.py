"""Runs a mission on the embedded rover, on virtual time."""

import contextlib
import time
from collections.abc import Callable, Sequence

from curiosity_bt.agent.planner import Briefing
from curiosity_bt.behaviors.checks import Checklist
from curiosity_bt.behaviors.readings import places_of
from curiosity_bt.common.errors import InputError, describe
from curiosity_bt.config.schema import Config
from curiosity_bt.missions.operator.steering import Steering
from curiosity_bt.missions.runner import ABORTED, MissionRunner
from curiosity_bt.missions.spec import MissionSpec
from curiosity_bt.missions.twin import config_at
from curiosity_bt.review.report import write_report
from curiosity_bt.rover.reason import Reason
from curiosity_bt.sim.rover import EmbeddedRover
from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.folder import RunFolder
from curiosity_bt.tracing.reader import Run, read_run
from curiosity_bt.tracing.writer import Sink
from curiosity_bt.trees.approval import Approver
from curiosity_bt.world.places import Place

Interrupted = Callable[[], bool | Reason]
"""Asked before each tick. True, or a reason, aborts the mission."""
_WORK_POLL_S = 0.01
_SETTLE_S = 7.0  # Longer than any motion of the mast.
_LONGEST_SETTLE_S = 30.0


class EmbeddedMission:
    """A new rover, a runner for it, and one mission, already started."""

    def __init__(
        self,
        spec: MissionSpec,
        folder: RunFolder | None = None,
        sinks: Sequence[Sink] = (),
        *,
        approver: Approver | None = None,
        rover: EmbeddedRover | None = None,
        ticks: bool = True,
    ) -> None:
        self.rover = rover or EmbeddedRover(spec.at(1).config, seed=spec.seed)
        without = spec.details.get("without_guard")
        self.runner = MissionRunner(self.rover, spec.config, approver=approver, without_guard=without)
        self.period_s = 1 / spec.config.tree.rate_hz
        self.mission = self.runner.start(spec, folder, sinks, ticks=ticks)

    def step(self) -> None:
        """One tick, and the rover's time until the next. While the mission works, it only waits a little."""
        if self.mission.is_working:
            self.mission.wait(_WORK_POLL_S)
            if self.mission.is_working:
                return
        self.runner.tick()
        self.rover.config = self.mission.spec.config  # A fork may change the light.
        self.rover.step(self.period_s)

    def run(
        self,
        *,
        speed: float | None = None,
        interrupted: Interrupted = lambda: False,
        steering: Steering = tuple,
    ) -> Event:
        """Ticks until the mission is over, and returns its SUMMARY. `speed` paces it: 1 is real time.

        Whatever is raised meanwhile, the rover is stopped and the run reported before it is passed on.
        """
        try:
            return self._run(speed, interrupted, steering)
        except BaseException as error:
            self._wind_up(error)
            with contextlib.suppress(InputError):
                self.report()
            raise

    def report(self) -> Run:
        """Writes the report, and returns the run. Raises `InputError` if the folder could not be written."""
        trace = self.mission.trace
        if trace.folder is None or trace.failure:
            raise InputError(trace.damage or "This mission has no run folder.")
        write_report(run := read_run(trace.folder.path))
        return run

    def _run(self, speed: float | None, interrupted: Interrupted, steering: Steering = tuple) -> Event:
        mission, due_s, is_steered = self.mission, time.monotonic(), False
        while mission.summary is None:
            if mission.ending is None and (why := interrupted()):
                self.runner.abort(why if isinstance(why, Reason) else ABORTED)
            for steer in steering():
                self.runner.steer(steer)
                is_steered = True
            self.step()
            if is_steered and mission.context.is_paused and mission.ending is None and not speed:
                time.sleep(self.period_s)  # A person's pause takes real time, at any pace.
            if mission.is_working:
                continue
            if speed:
                due_s = max(due_s + self.period_s / speed, time.monotonic())
                time.sleep(max(0.0, due_s - time.monotonic()))
            mission.wait(0.0 if speed and speed <= 1 else self.period_s)
        return mission.summary

    def _wind_up(self, error: BaseException) -> None:
        is_asked_for = isinstance(error, KeyboardInterrupt | SystemExit)
        reason = ABORTED if is_asked_for else Reason("run_raised", f"The run raised {describe(error)}")
        try:
            with contextlib.suppress(Exception):  # The first error is the one to pass on.
                if not is_asked_for and self.mission.summary is None:
                    self.mission.fail(reason, outside=True)
                self.runner.abort(reason)
                self._run(None, lambda: False)
        finally:
            self.runner.close_at_once(reason)

    def settle(self) -> bool:
        """Lets late commands land and the mast come to rest. Returns whether the rover then stands still.

        The rover is left alone, unless the mission's stop is still going on, or a stall hides a lost one.
        """
        rover, began = self.rover, self.rover.now()
        while (past_s := rover.now().since(began)) < _SETTLE_S - 1e-3 or (
            past_s < _LONGEST_SETTLE_S and (rover.has_commands_in_transit or self._is_being_stopped())
        ):
            if self.runner.pilot.stopping or rover.hidden.stop_is_hidden:
                self.runner.tick()
            rover.step(self.period_s)
        return rover.body.speed_mps == rover.body.target_mps == 0

    def _is_being_stopped(self) -> bool:
        is_hidden_or_landing = self.rover.hidden.stop_is_hidden or self.rover.body.target_mps == 0
        return is_hidden_or_landing and self.rover.body.speed_mps > 0

    def ends_still(self) -> bool:
        """Like `settle`, but wheels that stay stalled count as still even if that hides a lost stop."""
        return self.settle() or (self.rover.hidden.stop_is_hidden and self.rover.body.speed_mps == 0)

    def config_to_go_on(self) -> Config:
        """The config for a new rover that takes up where this one has settled, with the faults that last."""
        is_still = self.settle()
        rover, body = self.rover, self.rover.body
        pose = {"x": body.x_m, "y": body.y_m, "yaw": body.yaw_rad, "pan": body.pan_rad}
        state = {**pose, "mast": body.mast, "parts": rover.true_poses()}
        signals = {name: rover.true_signal(name) for name in rover.config.robot.signals}
        faults = rover.schedule.remaining(rover.now().wall_s)
        return config_at(self.mission.spec.config, state, signals, start_rolling=not is_still, faults=faults)


def first_briefing(spec: MissionSpec) -> Briefing:
    """What a planner is shown at the start of a mission, without running one."""
    state = MissionRunner(EmbeddedRover(spec.config, seed=spec.seed), spec.config).pilot.state
    verdicts = Checklist(spec.goal.checks).verdicts(state)
    places = places_of(spec.config).with_start(Place(*state[:2]))
    return spec.briefing(1, state=state, origin=state[:2], checks=verdicts, places=places)
