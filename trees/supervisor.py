"""The supervisor tree, and what happens around each of its ticks."""

import logging
from collections.abc import Callable

from py_trees.behaviour import Behaviour
from py_trees.behaviours import Running
from py_trees.common import Status
from py_trees.composites import Selector, Sequence
from py_trees.trees import BehaviourTree

from curiosity_bt.behaviors.conditions import Condition, moving_on_stale_state, moving_with_mast_up
from curiosity_bt.config.errors import describe
from curiosity_bt.rover.pilot import Pilot
from curiosity_bt.tracing.ticks import TickRecorder
from curiosity_bt.tracing.writer import Trace
from curiosity_bt.trees.account import Ending
from curiosity_bt.trees.approval import Approver
from curiosity_bt.trees.mission import Mission
from curiosity_bt.trees.orders import Orders
from curiosity_bt.trees.stages import Assess, AwaitApproval, Decide, Halt, Slot

ABORTED = "Aborted by the operator"
NO_STANDSTILL = "STANDSTILL NOT CONFIRMED: the rover may still be moving. Check it."
PAUSED_AT_ABORT = "Standstill cannot be confirmed while the rover's clock is paused. The stop stays in force."
POSE_JUMPED = "Pose jumped: the rover is not where it was"
ENDED_AT_ONCE = "The run was closed before standstill was measured. A stop was sent."

_LOG = logging.getLogger(__name__)


class Supervisor:
    """Runs one mission at a time on one rover. Call every method on the tick thread, between ticks."""

    def __init__(
        self,
        pilot: Pilot,
        *,
        approver: Approver | None = None,
        make_tree: Callable[[Behaviour], BehaviourTree] = BehaviourTree,
    ) -> None:
        self.pilot = pilot
        self.mission: Mission | None = None
        self._approver = approver
        self._slot = Slot()
        self._slot_began_s = 0.0
        self._jumps = 0
        self._halt = Halt(pilot, lambda: self.mission)
        self._approval = AwaitApproval(self._running, self._slot, approver) if approver else None
        self._recorder: TickRecorder | None = None
        self.tree = make_tree(self._build())

    def _build(self) -> Behaviour:
        pilot, slot = self.pilot, self._slot
        hazards = [
            Condition(
                "Aborted or over?", lambda: self.mission is not None and self.mission.ending is not None
            ),
            Condition("Moving on stale state?", lambda: moving_on_stale_state(pilot.state)),
            Condition("Moving with the mast up?", lambda: moving_with_mast_up(pilot.state)),
        ]
        stages = [
            Condition("Has a goal?", lambda: self.mission is not None),
            Decide("Decide", self._running, slot),
            *([self._approval] if self._approval else []),
            slot,
            Assess("Assess", self._running, slot),
        ]
        safe_stop = Sequence("Safe stop", True, [Selector("Must stop?", False, hazards), self._halt])
        return Selector("Supervisor", False, [safe_stop, Sequence("Mission", True, stages), Running("Idle")])

    @property
    def awaits_approval(self) -> bool:
        return self._approval is not None and self._approval.waiting

    def start(self, orders: Orders, trace: Trace) -> Mission:
        if self.mission is not None:
            raise RuntimeError("A mission is running already")
        self.pilot.sense()
        self._jumps = self.pilot.state.jumps
        self.mission = mission = Mission(orders, pilot=self.pilot, trace=trace)
        self._recorder = TickRecorder(self.tree.root, trace)
        self.pilot.on_command = mission.journal.command
        trace.ts = round(self.pilot.now.rover_s, 3)
        mission.journal.start(self.pilot.state, approve=self._approver is not None)
        return mission

    def abort(self, reason: str = ABORTED) -> bool:
        """Sends a stop at once, and has the next ticks end the mission. Returns whether one was running."""
        mission = self.mission
        self.pilot.halt()
        if mission is None or mission.ending is not None:
            return False
        mission.end(Ending("aborted", reason))
        mission.journal.abort(reason)
        return True

    def tick(self) -> None:
        """Never blocks. An error in a planner or a subtree stops the rover and fails the mission."""
        mission, pilot = self.mission, self.pilot
        if mission is not None:
            mission.trace.ts = round(pilot.rover.now().rover_s, 3)
        pilot.sense()
        try:
            if mission is not None:
                self._before_tick(mission)
            self.tree.tick()
        except BaseException as error:  # A leaf may call sys.exit.
            pilot.halt()
            _LOG.debug("A tick raised", exc_info=True)
            live = [node for node in self._slot.iterate() if node.status is not Status.INVALID]
            if mission is None or (mission.ending is not None and not live):
                raise
            for node in live:  # Not with `stop`: the node that raised may raise again.
                node.status = Status.INVALID
            if isinstance(error, KeyboardInterrupt):
                raise
            mission.fail(f"The tree raised {describe(error)}")
        pilot.settle()
        if mission is not None:
            self._after_tick(mission)

    def close_at_once(self, reason: str) -> None:
        """The last resort, when no more ticks can follow: sends a stop, and closes any run that is open."""
        if (mission := self.mission) is None:
            return
        try:
            self.abort(reason)
            mission.conclude(ok=False, reason=reason)
            mission.trace.flush()
        finally:
            self._close(mission, unconfirmed=ENDED_AT_ONCE)

    def wait(self, timeout_s: float) -> None:
        """On virtual time: lets real time pass while a model or the operator is thinking."""
        if self.mission is not None and self.mission.asking:
            self.mission.orders.planner.wait(timeout_s)
        elif self._approver is not None and self.awaits_approval:
            self._approver.wait(timeout_s)

    def _running(self) -> Mission:
        assert self.mission is not None
        return self.mission

    def _before_tick(self, mission: Mission) -> None:
        has_jumped = self.pilot.state.jumps != self._jumps
        if has_jumped and (jump := self.pilot.last_jump):
            self._jumps = self.pilot.state.jumps
            mission.journal.jump(*jump)
        if mission.ending is not None:
            if mission.chosen is None:
                mission.trace.decision = None
        elif isinstance(mission.trace.listener_error, KeyboardInterrupt):
            self.abort()
        elif reason := mission.trace.failure or mission.trace.listener_failure:
            mission.fail(reason, outside=True)
        elif self.pilot.stop_overdue:
            mission.fail(NO_STANDSTILL)
        elif has_jumped and mission.chosen is not None:
            self._cut_short(mission, POSE_JUMPED)
        elif mission.chosen is not None and not self._slot.holds(mission.chosen):
            if self._recorder is not None:
                self._recorder.reshaped()
            self._slot.swap(mission.chosen.root, self.tree)
        elif self._slot.status is Status.RUNNING:
            self._cut_short_if_due(mission)
        if self._slot.status is not Status.RUNNING:
            self._slot_began_s = self.pilot.now.rover_s

    def _cut_short_if_due(self, mission: Mission) -> None:
        """A user's own subtree may go on after a passing capture, or never end."""
        timeout_s = mission.orders.config.tree.subtree_timeout_s
        if mission.is_achieved:
            mission.conclude(ok=True)
        elif self.pilot.now.rover_s - self._slot_began_s > timeout_s:
            self._cut_short(mission, f"Not finished in {timeout_s:g} s (tree.subtree_timeout_s)")

    def _cut_short(self, mission: Mission, reason: str) -> None:
        mission.conclude(ok=False, reason=reason)
        self.tree.root.stop(Status.INVALID)

    def _after_tick(self, mission: Mission) -> None:
        if self._recorder is not None:
            self._recorder.record(self.pilot.state)
        mission.trace.flush()
        if self._halt.ended is mission:
            self._close(mission, unconfirmed=PAUSED_AT_ABORT)
            self.tree.root.stop(Status.INVALID)
        mission.trace.tick += 1

    def _close(self, mission: Mission, *, unconfirmed: str) -> None:
        """Writes the SUMMARY. `unconfirmed` says why, if standstill has not been measured."""
        assert mission.ending is not None
        pilot, trace = self.pilot, mission.trace
        trace.decision = None
        if pilot.stopping and not pilot.stop_overdue:
            mission.journal.fault(unconfirmed)
        reason = NO_STANDSTILL if pilot.stop_overdue else trace.failure
        if reason and reason != mission.ending.reason:
            mission.fail(reason)
        self.mission = self._recorder = self._halt.ended = pilot.on_command = None
        mission.summary = mission.journal.summary(
            mission.ending, mission.context, standstill=not pilot.stopping
        )
        trace.close()
