"""The supervisor's own nodes: the stages of a decision, and the halt."""

from collections.abc import Callable

from py_trees.behaviour import Behaviour
from py_trees.common import Status
from py_trees.composites import Sequence
from py_trees.trees import BehaviourTree

from curiosity_bt.rover.interlock import NEED_TO_CLOSE_MAST, STATE_IS_STALE
from curiosity_bt.rover.pilot import Pilot
from curiosity_bt.trees.account import Ending
from curiosity_bt.trees.approval import Approver, Proposal
from curiosity_bt.trees.mission import Chosen, Mission
from curiosity_bt.trees.planner import Decision
from curiosity_bt.trees.subtree import drives


class Slot(Sequence):
    """Holds the chosen subtree. It succeeds however that ends, since a failure is a result to assess."""

    def __init__(self) -> None:
        super().__init__("Chosen subtree", memory=True)

    def holds(self, chosen: Chosen) -> bool:
        return bool(self.children) and self.children[0] is chosen.root

    def swap(self, subtree: Behaviour, tree: BehaviourTree) -> None:
        """Only between ticks. py_trees neither sets up what it inserts nor shuts down what it prunes."""
        for old in list(self.children):
            tree.prune_subtree(old.id)
            for node in old.iterate():
                node.shutdown()
                for client in node.blackboards:
                    client.unregister()
        tree.insert_subtree(subtree, self.id, 0)
        for node in subtree.iterate():
            node.setup()

    def stop(self, new_status: Status = Status.INVALID) -> None:
        super().stop(Status.SUCCESS if new_status is Status.FAILURE else new_status)


class Stage(Behaviour):
    """A node that is ticked only while there is a mission."""

    def __init__(self, name: str, mission: Callable[[], Mission], slot: Slot) -> None:
        super().__init__(name)
        self._mission = mission
        self._slot = slot


class Decide(Stage):
    """Asks the planner once any stop is confirmed and the state fresh. Ends with the slot filled."""

    def initialise(self) -> None:
        self._fresh = self._mission().context.pilot.now

    def update(self) -> Status:
        mission = self._mission()
        if mission.chosen is not None:
            return Status.SUCCESS if self._slot.holds(mission.chosen) else Status.RUNNING
        if not mission.asking:
            if not self._rover_is_ready(mission):
                return Status.RUNNING
            mission.ask()
            self.feedback_message = f"decision {mission.decisions + 1}: waiting for the planner"
        answer = mission.orders.planner.poll(mission.trace.tick)
        if isinstance(answer, Decision):
            mission.take(answer)
            self.feedback_message = f"decision {mission.decisions}"
        elif answer is not None:
            mission.journal.setback(answer)
            if not answer.retry:
                mission.end(Ending("failed", answer.reason))
        return Status.RUNNING

    def _rover_is_ready(self, mission: Mission) -> bool:
        pilot = mission.context.pilot
        if not pilot.state.stale:
            self._fresh = pilot.now
            self.feedback_message = "waiting for standstill"
            return not pilot.stopping
        self.feedback_message = "waiting for fresh state"
        if pilot.now.since(self._fresh) > mission.orders.config.safety.state_wait_s:
            mission.fail(STATE_IS_STALE)
        return False


class AwaitApproval(Stage):
    """Holds a subtree that drives until the operator has ruled on it."""

    def __init__(self, mission: Callable[[], Mission], slot: Slot, approver: Approver) -> None:
        super().__init__("Await approval", mission, slot)
        self._approver = approver
        self.waiting = False
        self._ruled = False

    def initialise(self) -> None:
        self._ruled = False
        self.feedback_message = ""

    def update(self) -> Status:
        mission = self._mission()
        chosen = mission.chosen
        assert chosen is not None
        if not self._ruled and drives(chosen.root):
            self._consult(mission, chosen)
        if self.waiting or mission.chosen is not chosen:  # An edit is swapped in between ticks.
            return Status.RUNNING
        return Status.SUCCESS

    def _consult(self, mission: Mission, chosen: Chosen) -> None:
        if not self.waiting:
            self.waiting = True
            self.feedback_message = "waiting for the operator"
            subtree = mission.orders.catalogue.known[chosen.decision.subtree]
            self._approver.ask(
                Proposal(decision=mission.decisions, subtree=subtree, params=chosen.decision.params)
            )
            mission.journal.proposal(chosen.root.name, chosen.decision)
        if ruling := self._approver.poll(mission.trace.tick):
            self.waiting, self._ruled = False, True
            self.feedback_message = ruling.verdict
            mission.rule(chosen, ruling)

    def terminate(self, new_status: Status) -> None:
        if self.waiting:
            self.waiting = False
            self._approver.cancel()


class Assess(Stage):
    """Turns how the subtree ended into a result. Its message stays for viewers until the next result."""

    def update(self) -> Status:
        if step := self._mission().conclude(ok=self._slot.children[0].status is Status.SUCCESS):
            self.feedback_message = f"{step.title}: {step.result}"
        return Status.SUCCESS


class Halt(Behaviour):
    """Stops the rover and fails the running subtree. Ends at standstill, or at the deadline for one."""

    def __init__(self, pilot: Pilot, mission: Callable[[], Mission | None]) -> None:
        super().__init__("Halt")
        self._pilot = pilot
        self._mission = mission
        self.ended: Mission | None = None
        """The mission whose ending this halt has seen to."""

    def initialise(self) -> None:
        self._pilot.halt()
        mission = self._mission()
        if mission is not None and mission.ending is None:
            stale = self._pilot.state.stale
            mission.journal.fault(f"Safe stop: moving {'on stale state' if stale else 'with the mast up'}")
            mission.conclude(ok=False, reason=STATE_IS_STALE if stale else NEED_TO_CLOSE_MAST)

    def update(self) -> Status:
        pilot, mission = self._pilot, self._mission()
        ending = mission.ending if mission else None
        if mission is not None and ending is not None:
            mission.conclude(ok=False, reason=ending.reason)
        # An abort does not wait for a paused simulator. The stop stays in force all the same.
        gives_up = pilot.stop_overdue or (pilot.state.paused and bool(ending and ending.outcome == "aborted"))
        if pilot.stopping and not gives_up:
            self.feedback_message = "confirming standstill"
            return Status.RUNNING
        self.ended = mission if ending else None
        self.feedback_message = "STANDSTILL NOT CONFIRMED" if pilot.stopping else "standing still"
        return Status.SUCCESS
