"""The supervisor tree: Safe stop, the stages of a decision, and the slot for the chosen subtree."""

import functools
from collections.abc import Callable, Iterator

from py_trees.behaviour import Behaviour
from py_trees.behaviours import Running
from py_trees.common import Status
from py_trees.trees import BehaviourTree

from curiosity_bt.behaviors.leaf import BaseLeaf
from curiosity_bt.safety.guard import BaseGuard
from curiosity_bt.safety.pilot import Pilot
from curiosity_bt.trees.composites import ByPriority, InOrder
from curiosity_bt.trees.phases import MissionControl, Phase
from curiosity_bt.trees.plan import Plan


class _Condition(Behaviour):
    def __init__(self, question: str, holds: Callable[[], bool]) -> None:
        super().__init__(question)
        self.holds = holds

    def update(self) -> Status:
        return Status.SUCCESS if self.holds() else Status.FAILURE

    def tick(self) -> Iterator[Behaviour]:
        """A condition has no state. py_trees' lifecycle for these few would take a sixth of each tick."""
        self.status = self.update()
        yield self

    def stop(self, new_status: Status) -> None:
        self.status = new_status


class _SafeStop(InOrder):
    """Nearly always no cause holds, as in the tick before. Then no status changes, and that is quick."""

    def __init__(self, causes: list[_Condition], halt: Behaviour) -> None:
        super().__init__("Safe stop", [must_stop := ByPriority("Must stop?", causes), halt])
        self._causes, self._calm = causes, (*causes, must_stop, self)

    def tick(self) -> Iterator[Behaviour]:
        is_calm = self.status is Status.FAILURE
        for cause in self._causes:
            is_calm = is_calm and not cause.holds()
        yield from self._calm if is_calm else super().tick()


class _Slot(InOrder):
    """Holds the chosen subtree. It succeeds however that ends, since a failure is a result to assess."""

    def stop(self, new_status: Status = Status.INVALID) -> None:
        super().stop(Status.SUCCESS if new_status is Status.FAILURE else new_status)


class _MissionBranch(InOrder):
    """While a pause holds the mission, it keeps running and ticks none of its children."""

    is_held = False

    def tick(self) -> Iterator[Behaviour]:
        if not self.is_held:
            yield from super().tick()
            return
        if self.status is not Status.RUNNING:
            self.stop(Status.INVALID)
            self.status, self.current_child = Status.RUNNING, self.children[0]
        yield self

    def tip(self) -> Behaviour | None:
        return self if self.is_held and self.status is Status.RUNNING else super().tip()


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
    """Ends once the chosen subtree is in the slot."""

    def update(self) -> Status:
        if (plan := self._mission.plan) is not None:
            return Status.SUCCESS if self._supervisor.holds(plan) else Status.RUNNING
        self.feedback_message = self._mission.decide()
        return Status.RUNNING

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
        may_run = mission.phase is Phase.RUNNING and self._supervisor.holds(mission.plan)
        return Status.SUCCESS if may_run else Status.RUNNING


class _Assess(_Stage):
    """Turns how the subtree ended into a result. Its message stays for viewers until the next result."""

    def update(self) -> Status:
        step = self._mission.plan.step if self._mission.plan else None
        if step and (
            result := self._mission.conclude(None if step.root.status is Status.SUCCESS else step.failure())
        ):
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
        self.slot = _Slot("Chosen subtree")
        causes = [_Condition("Aborted or over?", self._is_over)]
        for guard in pilot.guards.hazards:
            causes.append(_Condition(f"Moving {guard.hazard}?", functools.partial(self._is_violated, guard)))
        stages = [
            _Condition("Has a goal?", lambda: self.mission is not None),
            _Decide("Decide", self),
            *([_AwaitApproval("Await approval", self)] if approve else []),
            self.slot,
            _Assess("Assess", self),
        ]
        safe_stop = _SafeStop(causes, _Halt("Halt", self))
        self.watches = {safe_stop, safe_stop.children[0], *causes, stages[0]}
        """The nodes whose FAILURE means "no", and is no error."""
        self._branch = _MissionBranch("Mission", stages)
        branches = [safe_stop, self._branch, Running("Idle")]
        self.tree = make_tree(ByPriority("Supervisor", branches))

    def running_leaves(self) -> list[BaseLeaf]:
        return [
            node
            for node in self.slot.iterate()
            if isinstance(node, BaseLeaf) and node.status is Status.RUNNING
        ]

    def set_held(self, is_held: bool) -> None:
        """Holds or frees all but Safe stop."""
        self._branch.is_held = is_held
        self._branch.feedback_message = "paused by the operator" if is_held else ""

    def holds(self, plan: Plan | None) -> bool:
        return plan is not None and plan.root.parent is self.slot

    def insert(self, plan: Plan) -> None:
        """py_trees neither sets up what it inserts nor shuts down what it prunes, so that is done here."""
        for old in list(self.slot.children):
            self.tree.prune_subtree(old.id)
            for node in old.iterate():
                node.shutdown()
                for client in node.blackboards:
                    client.unregister()
        self.tree.insert_subtree(plan.root, self.slot.id, 0)
        for node in plan.root.iterate():
            node.setup()

    def _is_over(self) -> bool:
        return self.mission is not None and self.mission.phase is Phase.STOPPING

    def _is_violated(self, guard: BaseGuard) -> bool:
        return guard.violated(self.pilot.state)
