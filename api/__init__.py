"""The public Python API, described in docs/python.md. What is not named here is internal."""

from curiosity_bt.agent.planner import Briefing, Decision, Planner
from curiosity_bt.api.campaign import run_campaign
from curiosity_bt.api.handle import MissionHandle
from curiosity_bt.api.mission import run_mission, start_mission
from curiosity_bt.behaviors.capture import CaptureAndScore, SweepAndCapture
from curiosity_bt.behaviors.go_to import GoTo
from curiosity_bt.behaviors.move import Drive, Reverse, Stop, Turn
from curiosity_bt.behaviors.own import CallAction, CallService, Leaf
from curiosity_bt.behaviors.parts import CloseArm, CloseMast, OpenArm, OpenMast, RotateMast
from curiosity_bt.behaviors.report import ReportStatus
from curiosity_bt.common.errors import InputError
from curiosity_bt.config.schema.bases import KINDS
from curiosity_bt.rover.vocabulary import RoverState
from curiosity_bt.safety.own_guards import Guard
from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.reader import Run, read_run
from curiosity_bt.trees.approval import Proposal
from curiosity_bt.trees.parameters import Amount, Option, Text
from curiosity_bt.trees.subtree import Subtree

TURN_RADIUS_M = KINDS["curiosity"].turn_radius_m

__all__ = [
    "TURN_RADIUS_M",
    "Amount",
    "Briefing",
    "CallAction",
    "CallService",
    "CaptureAndScore",
    "CloseArm",
    "CloseMast",
    "Decision",
    "Drive",
    "Event",
    "GoTo",
    "Guard",
    "InputError",
    "Leaf",
    "MissionHandle",
    "OpenArm",
    "OpenMast",
    "Option",
    "Planner",
    "Proposal",
    "ReportStatus",
    "Reverse",
    "RotateMast",
    "RoverState",
    "Run",
    "Stop",
    "Subtree",
    "SweepAndCapture",
    "Text",
    "Turn",
    "read_run",
    "run_campaign",
    "run_mission",
    "start_mission",
]
