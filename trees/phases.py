"""The states of a mission, and what the supervisor tree needs of one."""

from enum import Enum
from typing import Protocol

from curiosity_bt.rover.reason import Reason
from curiosity_bt.safety.guard import BaseGuard
from curiosity_bt.trees.execution import Execution
from curiosity_bt.trees.step import StepResult


class Phase(Enum):
    READY = "waits for fresh state and a standstill"
    DECIDING = "waits for the planner"
    REHEARSING = "waits for the twin"
    PROPOSING = "has a plan that needs approval"
    APPROVING = "waits for the operator"
    RUNNING = "runs the steps of a plan"
    STOPPING = "has its ending, and waits for a standstill"
    STOPPED = "needs only its SUMMARY"


TRANSITIONS = {
    Phase.READY: (Phase.DECIDING, Phase.STOPPING),
    Phase.DECIDING: (Phase.REHEARSING, Phase.PROPOSING, Phase.RUNNING, Phase.STOPPING),
    Phase.REHEARSING: (Phase.PROPOSING, Phase.RUNNING, Phase.READY, Phase.STOPPING),
    Phase.PROPOSING: (Phase.APPROVING, Phase.READY, Phase.STOPPING),
    Phase.APPROVING: (Phase.REHEARSING, Phase.RUNNING, Phase.READY, Phase.STOPPING),
    Phase.RUNNING: (Phase.READY, Phase.STOPPING),
    Phase.STOPPING: (Phase.STOPPED,),
    Phase.STOPPED: (),
}


class MissionControl(Protocol):
    """Only the mission changes its phase. `missions/mission.py` says what each method does."""

    @property
    def phase(self) -> Phase: ...

    @property
    def execution(self) -> Execution | None: ...

    def decide(self) -> str: ...

    def seek_approval(self) -> str: ...

    def conclude(self, error: Reason | None) -> StepResult | None: ...

    def stop_for(self, guard: BaseGuard) -> None: ...

    def await_standstill(self) -> bool: ...
