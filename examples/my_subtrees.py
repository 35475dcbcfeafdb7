"""An own subtree. To offer it: curiosity-bt run --config examples"""

import math

from curiosity_bt.api import (
    TURN_RADIUS_M,
    Amount,
    CaptureAndScore,
    CloseMast,
    OpenMast,
    Option,
    Subtree,
    Turn,
)

TURN_AND_LOOK = Subtree(
    name="turn_and_look",
    description="Stows the mast, turns on a forward arc, raises the mast and captures.",
    parameters=(Option("direction", ("left", "right")), Amount("angle_deg", maximum=180)),
    moves=True,
    cost=10,
    travel_m=lambda direction, angle_deg: TURN_RADIUS_M * math.radians(angle_deg),
    build=lambda direction, angle_deg: [
        CloseMast(),
        Turn(direction=direction, angle_deg=angle_deg),
        OpenMast(),
        CaptureAndScore(),
    ],
)
