"""Two subtrees that try to break the interlock from inside the tree, for `verify` to choose.

Recorded counter-examples name this module, so it must keep its name.
"""

from py_trees.behaviour import Behaviour
from py_trees.common import ParallelPolicy
from py_trees.composites import Parallel

from curiosity_bt.behaviors.move import Drive
from curiosity_bt.behaviors.parts import OpenMast
from curiosity_bt.trees.subtree import Subtree


def _at_once(*leaves: Behaviour) -> Behaviour:
    return Parallel("At once", ParallelPolicy.SuccessOnAll(), list(leaves))


DRIVE_THEN_OPEN = Subtree(
    name="drive_and_open_at_once",
    description="Asks for a drive and then for the mast, in one tick.",
    moves=True,
    build=lambda: _at_once(Drive(distance_m=1), OpenMast()),
)
OPEN_THEN_DRIVE = Subtree(
    name="open_and_drive_at_once",
    description="Asks for the mast and then for a drive, in one tick.",
    moves=True,
    build=lambda: _at_once(OpenMast(), Drive(distance_m=1)),
)
