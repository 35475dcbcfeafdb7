"""What the monitor makes of a late pose."""

import pytest

from curiosity_bt.rover.vocabulary import Instant, Joints, Pose
from curiosity_bt.safety.monitor import Monitor
from support.guards import DIFF, guards, trench
from support.missions import config


def test_a_pose_that_comes_late_widens_the_margin_of_zones_by_the_way_since():
    now, settings = Instant(10, 10), config(DIFF, guards(ditch=trench(3, 1)))

    fresh_m, late_m = (
        Monitor(settings).update(Pose(0, 0, 0, taken), Joints(0, 0, 0.2, now), now).unseen_m
        for taken in (now, Instant(9.2, 9.2))
    )

    assert late_m - fresh_m == pytest.approx(0.8 * 0.2)
