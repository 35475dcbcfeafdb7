"""The one mission runner. The command line, the API, campaigns, replay and ROS all start missions here."""

import functools
import logging
from collections.abc import Callable, Sequence

from py_trees.behaviour import Behaviour
from py_trees.common import Status
from py_trees.trees import BehaviourTree

from curiosity_bt.behaviors.context import Context
from curiosity_bt.common.errors import describe
from curiosity_bt.config.schema import Config
from curiosity_bt.missions.account import Ending
from curiosity_bt.missions.mission import Mission
from curiosity_bt.missions.operator.steering import Steer
from curiosity_bt.missions.plugins import load_guards
from curiosity_bt.missions.rehearsal import Twin
from curiosity_bt.missions.spec import MissionSpec
from curiosity_bt.rover.protocol import Rover
from curiosity_bt.rover.reason import Reason
from curiosity_bt.rover.vocabulary import Instant
from curiosity_bt.safety.pilot import NO_STANDSTILL, Pilot
from curiosity_bt.tracing.folder import RunFolder
from curiosity_bt.tracing.ticks import TickRecorder
from curiosity_bt.tracing.writer import Sink, Trace
from curiosity_bt.trees.approval import Approver
from curiosity_bt.trees.phases import Phase
from curiosity_bt.trees.supervisor import Supervisor

ABORTED = Reason("aborted", "Aborted by the operator")
POSE_JUMPED = Reason("pose_jumped", "Pose jumped: the rover is not where it was")
PAUSED_AT_ABORT = "Standstill cannot be confirmed while the rover's clock is paused. The stop stays in force."
ENDED_AT_ONCE = "The run was closed before standstill was measured. A stop was sent."
_LOG = logging.getLogger(__name__)


class MissionRunner:
    """Runs one mission at a time on one rover. Call every method on the tick thread, between ticks."""

    def __init__(
        self,
        rover: Rover,
        config: Config,
        *,
        approver: Approver | None = None,
        without_guard: str | None = None,
        make_tree: Callable[[Behaviour], BehaviourTree] = BehaviourTree,
    ) -> None:
        self.pilot = Pilot(rover, config, load_guards(config, without=without_guard))
        self.mission: Mission | None = None
        self._approver = approver
        self._supervisor = Supervisor(self.pilot, approve=approver is not None, make_tree=make_tree)
        self.tree = self._supervisor.tree
        self._held_at: Instant | None = None  # What the mission's clocks show while a pause holds it.

    def start(
        self,
        spec: MissionSpec,
        folder: RunFolder | None = None,
        sinks: Sequence[Sink] = (),
        *,
        ticks: bool = True,
    ) -> Mission:
        """Each sink is called with every event. One that every mission should have is added here.

        Without `ticks` there are no TICK events, for a run of which only the figures are wanted.
        """
        if self.mission is not None:
            raise RuntimeError("A mission is running already")
        pilot, trace = self.pilot, Trace(folder, sinks)
        pilot.sense()
        pilot.take_breach()  # One from before this mission is not its own.
        self.mission = self._supervisor.mission = Mission(
            spec,
            pilot=pilot,
            trace=trace,
            approver=self._approver,
            make_twin=functools.partial(Twin, type(self)),
        )
        self._jumps, self._recorder = (
            pilot.state.jumps,
            TickRecorder(self.tree.root, trace, self._supervisor.watches, is_on=ticks),
        )
        pilot.on_command = self.mission.journal.command
        trace.ts = round(pilot.now.rover_s, 3)
        self.mission.journal.start(pilot.state, approve=self._approver is not None)
        return self.mission

    def abort(self, reason: Reason = ABORTED) -> bool:
        """Sends a stop at once, and has the next ticks end the mission. Returns whether one was running."""
        mission = self.mission
        self.pilot.halt()
        if mission is None or mission.ending is not None:
            return False
        mission.end(Ending("aborted", reason))
        mission.journal.abort(reason)
        return True

    def steer(self, steer: Steer) -> str | None:
        """Pauses, resumes, or passes on a hint. Returns why not, if that changes nothing."""
        mission = self.mission
        if mission is None or mission.ending is not None:
            return "No mission is running."
        if steer.kind == "hint":
            return mission.take_hint(steer.text)
        if mission.context.is_paused == (steer.kind == "pause"):
            return "The mission is paused already." if steer.kind == "pause" else "The mission is not paused."
        mission.context.is_paused = steer.kind == "pause"
        if steer.kind == "pause":
            self.pilot.halt()
        mission.journal.steer(steer)
        for leaf in self._supervisor.running_leaves() if steer.kind == "pause" else ():
            try:
                leaf.pause()
            except (Exception, SystemExit) as error:
                mission.fail(Reason("tree_raised", f"The tree raised {describe(error)}"))
        return None

    def tick(self) -> None:
        """Never blocks. An error in a subtree stops the rover and fails the mission."""
        mission, pilot = self.mission, self.pilot
        if mission is not None:
            mission.trace.ts = round(pilot.rover.now().rover_s, 3)
        pilot.sense()
        try:
            if mission is not None:
                self._before_tick(mission)
            self._supervisor.tick(is_held=self._held_at is not None)
        except BaseException as error:  # A leaf may call sys.exit.
            pilot.halt()
            _LOG.debug("A tick raised", exc_info=True)
            live = [node for node in self._supervisor.slot.iterate() if node.status is not Status.INVALID]
            if mission is None or (mission.ending is not None and not live):
                raise
            for node in live:  # Not with `stop`: the node that raised may raise again.
                node.status = Status.INVALID
            if isinstance(error, KeyboardInterrupt):
                raise
            mission.fail(Reason("tree_raised", f"The tree raised {describe(error)}"))
        pilot.settle()
        if mission is not None:
            if (execution := mission.execution) and execution.has_new_nodes:
                execution.has_new_nodes = False
                self._recorder.reshaped()
            self._recorder.record(mission.context.recorded_state())
            mission.trace.flush()
            if mission.phase is Phase.STOPPED:
                self._close(mission, PAUSED_AT_ABORT)
                self.tree.root.stop(Status.INVALID)
            mission.trace.tick += 1

    def close_at_once(self, reason: Reason) -> None:
        """The last resort, when no more ticks can follow: sends a stop, and closes any run that is open."""
        if (mission := self.mission) is None:
            return
        try:
            self.abort(reason)
            mission.conclude(reason)
            mission.trace.flush()
        finally:
            self._close(mission, ENDED_AT_ONCE)

    def discard(self) -> None:
        """Frees the nodes and the work of a runner that is no longer ticked, as after a rehearsal."""
        self._supervisor.clear()
        if self.mission and self.mission.context.work:
            self.mission.context.work.cancel()

    def _before_tick(self, mission: Mission) -> None:
        pilot, supervisor, trace = self.pilot, self._supervisor, mission.trace
        if mission.context.is_paused or self._held_at:
            self._hold_if_paused(mission.context)
        mission.context.watch()
        has_jumped = pilot.state.jumps != self._jumps
        if has_jumped and pilot.last_jump:
            self._jumps = pilot.state.jumps
            mission.journal.jump(*pilot.last_jump)
        if breach := pilot.take_breach():
            mission.fail(breach)
        if mission.ending is not None:
            if mission.execution is None:
                trace.decision = None
        elif isinstance(trace.sink_error, KeyboardInterrupt):
            self.abort()
        elif reason := trace.failure or trace.sink_failure:
            mission.fail(reason, outside=True)
        elif pilot.stop_overdue:
            mission.fail(NO_STANDSTILL)
        elif reason := mission.context.broken:
            mission.fail(reason)
        elif has_jumped and mission.execution is not None:
            self._cut_short(mission, POSE_JUMPED)
        elif mission.execution is not None and not supervisor.holds(mission.execution):
            self._recorder.reshaped()
            supervisor.insert(mission.execution)
        elif supervisor.slot.status is Status.RUNNING:
            self._cut_short_if_due(mission)
        if supervisor.slot.status is not Status.RUNNING:
            mission.context.step_began_s = mission.context.now.rover_s

    def _hold_if_paused(self, context: Context) -> None:
        """The hold begins once no leaf is left that has to finish first."""
        if self._held_at:
            context.hold_clocks_at(self._held_at)
        if not context.is_paused:
            self._held_at = None
        elif not any(leaf.must_finish() for leaf in self._supervisor.running_leaves()):
            self._held_at = context.now

    def _cut_short_if_due(self, mission: Mission) -> None:
        """A plan may have more to do after it is over, and a user's own subtree may never end."""
        timeout_s = mission.spec.config.tree.subtree_timeout_s
        if (execution := mission.execution) and (execution.is_over or mission.is_achieved):
            self._cut_short(mission, execution.error)
        elif mission.context.now.rover_s - mission.context.step_began_s > timeout_s:
            text = f"Not finished in {timeout_s:g} s (tree.subtree_timeout_s)"
            self._cut_short(mission, Reason("timeout", text))

    def _cut_short(self, mission: Mission, reason: Reason | None) -> None:
        mission.conclude(reason)
        self.tree.root.stop(Status.INVALID)

    def _close(self, mission: Mission, unconfirmed: str) -> None:
        self.mission = self._supervisor.mission = self.pilot.on_command = self._held_at = None
        self.pilot.guards.scoped.clear()
        mission.close(Reason("standstill_unconfirmed", unconfirmed))
