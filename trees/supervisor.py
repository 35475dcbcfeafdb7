"""The supervisor tree: Safe stop, the stages of a decision, and the slot for the chosen subtree."""

import functools
from collections.abc import Callable

from py_trees.behaviour import Behaviour
from py_trees.behaviours import Running
from py_trees.common import Status
from py_trees.composites import Selector, Sequence
from py_trees.trees import BehaviourTree

from curiosity_bt.behaviors.leaf import BaseLeaf
from curiosity_bt.safety.guard import BaseGuard
from curiosity_bt.safety.pilot import Pilot
from curiosity_bt.trees.execution import Execution
from curiosity_bt.trees.phases import MissionControl, Phase


class _Condition(Behaviour):
    def __init__(self, question: str, holds: Callable[[], object]) -> None:
        super().__init__(question)
        self.holds = holds

    def update(self) -> Status:
        return Status.SUCCESS if self.holds() else Status.FAILURE


class _Slot(Sequence):
    """Holds the chosen subtree. It succeeds however that ends, since a failure is a result to assess."""

    def stop(self, new_status: Status = Status.INVALID) -> None:
        super().stop(Status.SUCCESS if new_status is Status.FAILURE else new_status)


class _Stage(Behaviour):
    """A node that has the mission do one tick's work. It is ticked only while there is a mission."""

    def __init__(self, name: str, supervisor: "Supervisor") -> None:
        super().__init__(name)
        self._supervisor = supervisor

    @property
    def _mission(self) -> MissionControl:
        assert self._supervisor.mission is not None
        return self._supervisor.mission


class _Decide(_Stage):
    """Ends once the chosen subtree is in the slot, and any rehearsal of it is over."""

    def update(self) -> Status:
        mission = self._mission
        if mission.execution is None or mission.phase is Phase.REHEARSING:
            self.feedback_message = mission.decide()
        is_ready = mission.phase is not Phase.REHEARSING and self._supervisor.holds(mission.execution)
        return Status.SUCCESS if is_ready else Status.RUNNING

    def terminate(self, new_status: Status) -> None:
        if new_status is Status.INVALID and self.status is Status.RUNNING:  # It waits for nothing any more.
            self.feedback_message = ""


class _AwaitApproval(_Stage):
    """Holds a subtree that drives until the operator has ruled on it, and any edit is in the slot."""

    def initialise(self) -> None:
        self.feedback_message = ""

    def update(self) -> Status:
        mission = self._mission
        if mission.phase is not Phase.RUNNING:
            self.feedback_message = mission.seek_approval()
        may_run = mission.phase is Phase.RUNNING and self._supervisor.holds(mission.execution)
        return Status.SUCCESS if may_run else Status.RUNNING


class _Assess(_Stage):
    """Turns how the subtree ended into a result. Its message stays for viewers until the next result."""

    def update(self) -> Status:
        if result := self._mission.conclude(None):
            self.feedback_message = f"{result.title}: {result.text}"
        return Status.SUCCESS


class _Halt(_Stage):
    """Stops the rover, with or without a mission. Ends at standstill, or at the deadline for one."""

    def initialise(self) -> None:
        pilot, mission = self._supervisor.pilot, self._supervisor.mission
        guard = pilot.guards.violation(pilot.state)
        pilot.halt()
        if mission and guard:
            mission.stop_for(guard)

    def update(self) -> Status:
        pilot, mission = self._supervisor.pilot, self._supervisor.mission
        if not (mission.await_standstill() if mission else pilot.stop_is_over):
            self.feedback_message = "confirming standstill"
            return Status.RUNNING
        self.feedback_message = "STANDSTILL NOT CONFIRMED" if pilot.stopping else "standing still"
        return Status.SUCCESS


class Supervisor:
    """The live tree of one rover. Set `mission` and call `insert` only between ticks."""

    def __init__(
        self, pilot: Pilot, *, approve: bool, make_tree: Callable[[Behaviour], BehaviourTree]
    ) -> None:
        self.pilot = pilot
        self.mission: MissionControl | None = None
        self.slot = _Slot("Chosen subtree", True)
        self._causes = causes = [_Condition("Aborted or over?", self._is_over)]
        for guard in pilot.guards.hazards:
            causes.append(_Condition(f"Moving {guard.hazard}?", functools.partial(self._is_violated, guard)))
        causes.append(_Condition("Moving past a limit?", lambda: pilot.guards.scoped_violation(pilot.state)))
        stages = [
            _Condition("Has a goal?", lambda: self.mission is not None),
            _Decide("Decide", self),
            *([_AwaitApproval("Await approval", self)] if approve else []),
            self.slot,
            _Assess("Assess", self),
        ]
        must_stop = Selector("Must stop?", False, causes)
        self._safe_stop = Sequence("Safe stop", True, [must_stop, _Halt("Halt", self)])
        self.watches = {self._safe_stop, must_stop, *causes, stages[0]}
        """The nodes whose FAILURE means "no", and is no error."""
        self._branch = Sequence("Mission", True, stages)
        self.tree = make_tree(Selector("Supervisor", False, [self._safe_stop, self._branch, Running("Idle")]))

    def tick(self, *, is_held: bool) -> None:
        """While a pause holds the mission, the tree is ticked only if Safe stop has work to do."""
        self._branch.feedback_message = "paused by the operator" if is_held else ""
        tree = self.tree
        if (
            is_held
            and self._safe_stop.status is not Status.RUNNING
            and not any(e.holds() for e in self._causes)
        ):
            for publish in tree.post_tick_handlers:
                publish(tree)
        elif tree.visitors or tree.pre_tick_handlers or tree.post_tick_handlers:
            tree.tick()
        else:  # The tree's own tick walks every node for its viewers, which is most of a long plan's time.
            tree.root.tick_once()

    def running_leaves(self) -> list[BaseLeaf]:
        nodes = self.slot.iterate()
        return [node for node in nodes if isinstance(node, BaseLeaf) and node.status is Status.RUNNING]

    def holds(self, execution: Execution | None) -> bool:
        return execution is not None and execution.root.parent is self.slot

    def insert(self, execution: Execution) -> None:
        """py_trees does not set up what it inserts, so that is done here."""
        self.clear()
        self.watches |= execution.watches
        self.tree.insert_subtree(execution.root, self.slot.id, 0)
        for node in execution.root.iterate():
            node.setup()

    def clear(self) -> None:
        """Nor does it shut down what it prunes."""
        for old in list(self.slot.children):
            self.tree.prune_subtree(old.id)
            for node in old.iterate():
                self.watches.discard(node)
                node.shutdown()
                for client in node.blackboards:
                    client.unregister()

    def _is_over(self) -> bool:
        return self.mission is not None and self.mission.phase is Phase.STOPPING

    def _is_violated(self, guard: BaseGuard) -> bool:
        return guard.violated(self.pilot.state)
