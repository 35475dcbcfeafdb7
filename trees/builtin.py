"""The subtrees that come with the product. A new one is one more declaration here."""

import functools
import math
from dataclasses import replace
from typing import Any

from curiosity_bt.behaviors import photograph
from curiosity_bt.behaviors.capture import CaptureAndScore, SweepAndCapture, TurnAndCapture
from curiosity_bt.behaviors.go_to import GoTo, stow_and_go_to
from curiosity_bt.behaviors.move import Drive, Reverse, Stop, Turn
from curiosity_bt.behaviors.navigate import navigate_to
from curiosity_bt.behaviors.parts import CloseArm, CloseMast, OpenArm, OpenMast, RotateMast, SetPart
from curiosity_bt.behaviors.report import Finish, Mark, ReportStatus, Wait
from curiosity_bt.behaviors.seek import SeekLight
from curiosity_bt.config.schema.robot import Robot
from curiosity_bt.trees.parameters import Amount, Coordinate, Heading, NewPlace, Option, Seconds, Text
from curiosity_bt.trees.subtree import Subtree

_DISTANCE = Amount("distance_m", maximum=10)
_GOES = "Finds a way round the zones to within 0.5 m of a point, and ends on the heading if one is given."

BUILTIN = (
    Subtree(
        name="capture",
        description="Takes one picture and scores its brightness from 0 to 1.",
        moves=False,
        build=CaptureAndScore,
    ),
    Subtree(name="open_mast", description="Raises the mast.", moves=True, build=OpenMast),
    Subtree(name="close_mast", description="Stows the mast.", moves=True, build=CloseMast),
    Subtree(
        name="rotate_mast",
        description="Pans the raised mast once round, taking no picture. It ends facing 30 deg left.",
        moves=True,
        build=RotateMast,
    ),
    Subtree(
        name="drive",
        description="Drives straight ahead.",
        parameters=(_DISTANCE,),
        moves=True,
        build=Drive,
        travel_m=lambda distance_m: distance_m,
    ),
    Subtree(
        name="turn",
        description="Turns in place. Left raises the heading.",
        parameters=(Option("direction", ("left", "right")), Amount("angle_deg", maximum=180)),
        moves=True,
        build=Turn,
    ),
    Subtree(name="stop", description="Halts the wheels.", moves=False, build=Stop),
    Subtree(
        name="report_status",
        description="Reports the mast, whether the rover may move, its pose, and the last score and error.",
        moves=False,
        build=ReportStatus,
    ),
    Subtree(
        name="look_around",
        description="Raises the mast if needed, captures in every direction from here, and keeps the best.",
        moves=True,
        build=lambda: [OpenMast(), SweepAndCapture()],
    ),
    Subtree(
        name="relocate",
        description="Stows the mast, drives straight ahead, raises the mast and captures.",
        parameters=(_DISTANCE,),
        moves=True,
        build=lambda distance_m: [CloseMast(), Drive(distance_m=distance_m), OpenMast(), CaptureAndScore()],
        travel_m=lambda distance_m: distance_m,
    ),
    Subtree(
        name="seek_light",
        description="Relocates step by step until a capture passes, scores fall, or the distance is spent.",
        parameters=(Amount("step_m", minimum=0.5, maximum=10), Amount("max_distance_m", maximum=30)),
        moves=True,
        build=SeekLight,
        travel_m=lambda step_m, max_distance_m: max_distance_m,
    ),
    Subtree(
        name="go_to",
        description=f"Stows the mast. {_GOES}",
        parameters=(Coordinate("x_m", sample=1.5), Coordinate("y_m", sample=0.4), Heading("heading_deg")),
        moves=True,
        cost=10,
        build=stow_and_go_to,
        ends_at=lambda x_m, y_m, heading_deg=None: (x_m, y_m),
    ),
    Subtree(
        name="photograph",
        description="Raises the mast if needed, and takes a picture of a point from here.",
        parameters=(Coordinate("x_m", sample=3), Coordinate("y_m", sample=-4)),
        moves=True,
        cost=3,
        build=photograph.with_the_mast,
    ),
    Subtree(
        name="open_arm",
        description="Opens the arm. The rover must stand still.",
        moves=True,
        cost=4,
        build=OpenArm,
    ),
    Subtree(name="close_arm", description="Stows the arm.", moves=True, cost=4, build=CloseArm),
    Subtree(
        name="reverse",
        description="Drives straight backwards.",
        parameters=(_DISTANCE,),
        moves=True,
        cost=5,
        build=Reverse,
        travel_m=lambda distance_m: distance_m,
    ),
    Subtree(
        name="wait", description="Stands still.", parameters=(Seconds("seconds"),), moves=False, build=Wait
    ),
    Subtree(
        name="mark",
        description="Names the place where the rover stands.",
        parameters=(NewPlace("name"),),
        moves=False,
        build=Mark,
    ),
    Subtree(
        name="finish",
        description="Ends the mission, with your answer to the operator.",
        parameters=(Option("outcome", ("done", "give_up")), Text("answer")),
        moves=False,
        build=Finish,
    ),
)

LEFT_OUT = {
    "full": (),
    "standard": ("seek_light",),  # It would solve the survey for the model.
    "primitive": ("seek_light", "look_around", "relocate", "go_to", "photograph"),
}
ARM = ("open_arm", "close_arm")
_OF_THE_MAST = ("open_mast", "close_mast", "rotate_mast")
_WITH_A_FIXED_CAMERA: dict[str, dict[str, Any]] = {
    "report_status": {
        "description": "Reports whether the rover may move, its pose, and the last score and error."
    },
    "look_around": {
        "description": "Turns once round, captures in every direction, and keeps the best.",
        "build": TurnAndCapture,
    },
    "relocate": {
        "description": "Drives straight ahead and captures.",
        "build": lambda distance_m: [Drive(distance_m=distance_m), CaptureAndScore()],
    },
    "seek_light": {"build": lambda **params: SeekLight(**params, has_mast=False)},
    "go_to": {"description": _GOES, "build": GoTo},
    "photograph": {
        "description": "Turns to a point, and takes a picture of it.",
        "build": photograph.with_the_base,
    },
}


def _setter(part: str, poses: tuple[str, ...]) -> Subtree:
    return Subtree(
        name=f"set_{part}",
        description=f"Moves the {part} to a pose. The rover must stand still.",
        parameters=(Option("state", poses),),
        moves=True,
        cost=4,
        build=functools.partial(SetPart, part),
    )


def subtrees_of(part: str) -> tuple[str, ...]:
    """The names of those that move a part."""
    return (f"set_{part}", *(ARM if part == "arm" else ()))


def builtin_for(robot: Robot) -> list[Subtree]:
    """The subtrees that this robot can run, as it runs them."""
    kind = robot.kind
    lacking = {
        *(() if "arm" in robot.fitted else ARM),
        *(() if kind.has_mast else _OF_THE_MAST),
        *(() if kind.reverses else ("reverse",)),
        *(() if kind.has_mast or kind.turns_in_place else ("look_around", "photograph")),
    }
    changes = {} if kind.has_mast else dict(_WITH_A_FIXED_CAMERA)
    if radius_m := kind.turn_radius_m:
        changes["turn"] = {
            "description": f"Turns on a forward arc of {radius_m} m radius or more. Left raises the heading.",
            "travel_m": lambda direction, angle_deg: math.radians(angle_deg) * radius_m,
        }
    if robot.base.navigate:
        changes["go_to"] = {"description": _GOES, "build": navigate_to}
    subtrees = [each for each in BUILTIN if each.name not in lacking]
    subtrees[-1:-1] = (_setter(name, tuple(part.poses)) for name, part in robot.fitted.items())
    return [replace(each, **changes[each.name]) if each.name in changes else each for each in subtrees]
