"""A localiser that corrects the pose while the rover drives."""

import pytest

from curiosity_bt.rover.vocabulary import Shift
from curiosity_bt.tracing.audit.track import track_of
from support.guards import DIFF, audited, guards, trench
from support.missions import Flight


def corrected_by(shift, **options):
    flight = Flight(**options)
    rover, true_pose = flight.rover, flight.rover.pose
    flight.step_until(lambda: rover.body.x_m > 1)
    shifted = {}

    def pose():
        true = true_pose()
        moved = true._replace(x_m=true.x_m + shift.x_m, y_m=true.y_m + shift.y_m, corrected=shift)
        return shifted.setdefault(true, moved)

    rover.pose = pose
    return flight.fly()


@pytest.mark.parametrize("shift", [Shift(0.5, 0.0), Shift(-0.4, 0.4)])
def test_a_correction_is_no_travel_and_ends_no_plan(shift):
    flight = corrected_by(
        shift, plan="drive(2)\ndrive(1)", sets=[DIFF], require=["travelled min_m=3 max_m=3.2"]
    )

    driven_m = flight.rover.body.x_m
    assert flight.outcome == "success" and driven_m == pytest.approx(3, abs=0.1) and audited(flight).ok
    assert flight.mission.summary.data["totals"]["distance_m"] == pytest.approx(driven_m, abs=0.01)
    assert list(track_of(flight.events))[-1].path_m == pytest.approx(driven_m, abs=0.01)


def test_a_larger_one_is_a_jump():
    assert corrected_by(Shift(1.5, 0.0), plan="drive(2)\ndrive(1)", sets=[DIFF]).codes == ["pose_jumped"]


def test_one_that_puts_the_rover_over_an_edge_stops_it_and_is_no_breach():
    flight = corrected_by(Shift(0.9, 0.0), plan="drive(2)", sets=[DIFF, guards(ditch=trench(1.9, 3))])

    assert flight.errors[0].startswith("Guard ditch") and audited(flight).ok
    assert "breach" not in flight.mission.summary.message
