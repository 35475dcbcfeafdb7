import math

import numpy as np
import pytest
import shapely

from curiosity_bt.world.arcs import MARGINS_M, Arcs
from curiosity_bt.world.routes import find_polyline
from curiosity_bt.world.routes_dubins import LEFT, RIGHT, STRAIGHT, as_array, connections
from curiosity_bt.world.routes_forward import find_legs
from curiosity_bt.world.routes_space import NoRouteError, Space
from support.fields import SIDE_M, TIGHTEST_M, Field, along, driven, followed, random_field, walked

RADIUS_M = 3.7
CRATER = Field([(8, 0, 3.4)])


def arcs_in(field, radius_m=RADIUS_M):
    return Arcs(Space(field.free), radius_m, TIGHTEST_M)


def gap_of(width_m):
    """The only way from west to east."""
    return Field([(0, side * (11 + width_m / 2), 11) for side in (1, -1)], limit_m=20)


@pytest.mark.parametrize("seed", range(4))
def test_a_polyline_is_clear_and_about_the_shortest(seed):
    field, pose, point = random_field(seed, 0.2, count=20)
    poses, least_m = walked(field, pose[:2], find_polyline(Space(field.free), pose[:2], point))
    assert least_m >= SIDE_M and math.dist(poses[-1][:2], point) < 0.5
    assert shapely.LineString(np.array(poses)[:, :2]).length < 1.1 * field.shortest_m(pose[:2], point)


def test_routes_keep_the_wanted_clearance_where_there_is_room():
    lines, _ = walked(CRATER, (0, 0), find_polyline(Space(CRATER.free), (0, 0), (16, 0)))
    legs = find_legs(arcs_in(CRATER), (0, 0, 0), (16, 0))
    assert len(legs) <= 6 and sum(leg.length_m for leg in legs) < 21
    for poses in (lines, driven(CRATER, (0, 0, 0), legs, RADIUS_M)[0]):
        assert CRATER.clearance_m(*np.array(poses)[:, :2].T).min() > 0.5


def test_poses_that_are_all_but_parallel_are_joined_by_no_endless_line():
    lengths_m = connections(as_array((0, 0, 0)), as_array((10, 9, math.pi - 1e-12)), RADIUS_M).sum(-1)
    assert lengths_m[np.isfinite(lengths_m)].max() < 100


def test_a_narrow_gap_is_used():
    field = gap_of(0.3)
    assert walked(field, (-12, 5), find_polyline(Space(field.free), (-12, 5), (12, 4)))[1] >= SIDE_M
    field = gap_of(0.6)
    assert driven(field, (-14, 3, 0), find_legs(arcs_in(field), (-14, 3, 0), (11, 1)), RADIUS_M)[1] >= SIDE_M


def test_a_polyline_leaves_an_edge_and_reaches_a_corner():
    yard = Space(shapely.box(0, 0, 6, 6))
    points = find_polyline(yard, (0.02, 3), (5.6, 5.6))
    assert points[0] == pytest.approx((0.12, 3), abs=0.01) and math.dist(points[-1], (5.6, 5.6)) < 0.5
    last = np.subtract(points[-1], points[-2])
    assert max(points[-1] + 0.7 * last / np.hypot(*last)) <= 6 - SIDE_M
    assert find_polyline(yard, (3, 3), (3.2, 3)) == []


@pytest.mark.parametrize(
    ("field", "point", "why"),
    [
        (CRATER, (8, 0), "is forbidden"),
        (CRATER, (41, 0), "is forbidden"),
        (gap_of(0.15), (12, 0), "is cut off"),
    ],
)
def test_with_no_way_the_reason_is_given(field, point, why):
    with pytest.raises(NoRouteError, match=why):
        find_polyline(Space(field.free), (-12, 0), point)
    with pytest.raises(NoRouteError, match=why):
        find_legs(arcs_in(field), (-12, 0, 0), point)


def test_a_longer_way_is_taken_if_the_shortest_is_too_tight_to_keep_a_way_out():
    field, pose, point = random_field(10, 1.9)
    arcs = arcs_in(field)
    poses, least_m = driven(field, pose, find_legs(arcs, pose, point, within_m=0.42), RADIUS_M)
    assert least_m >= SIDE_M and math.dist(poses[-1][:2], point) < 0.5
    assert all(map(arcs.has_way_out, poses[::10]))


def test_a_route_with_room_is_taken_even_if_its_way_out_is_long():
    field, pose, point = random_field(44, 1.9)
    poses, least_m = driven(field, pose, find_legs(arcs_in(field), pose, point), RADIUS_M)
    assert least_m > 0.25 and math.dist(poses[-1][:2], point) < 0.5 and field.has_way_out(poses[-1], RADIUS_M)


def test_no_route_leads_into_a_dead_end():
    arcs = Arcs(Space(shapely.box(-15, -15, 15, 15) | shapely.box(0, -2, 30, 2)), RADIUS_M, TIGHTEST_M)
    with pytest.raises(NoRouteError, match="and a way out"):
        find_legs(arcs, (0, 0, 0), (25, 0))
    assert [leg.side for leg in find_legs(arcs, (18, 0, 0), (25, 0))] == [STRAIGHT]  # It has none to lose.
    with pytest.raises(NoRouteError, match="has no way out"):
        find_legs(arcs, (18, 0, 0), (16, 0))


@pytest.mark.parametrize(
    ("seed", "radius_m", "heading_rad"), [(0, 3.7, 1), (1, 3.7, None), (2, 4.6, -2), (3, 9, None)]
)
def test_legs_are_clear_arrive_and_keep_a_way_out(seed, radius_m, heading_rad):
    field, pose, point = random_field(seed, 1.9, count=20)
    arcs = arcs_in(field, radius_m)
    legs = find_legs(arcs, pose, point, heading_rad=heading_rad)
    poses, least_m = driven(field, pose, legs, radius_m)
    assert least_m >= SIDE_M and math.dist(poses[-1][:2], point) < 0.5
    assert legs[-1].end[:2] == pytest.approx(poses[-1][:2], abs=0.01)
    assert heading_rad is None or math.cos(poses[-1][2] - heading_rad) > math.cos(math.radians(10))
    assert all(map(arcs.has_way_out, poses[::40])) and field.has_way_out(poses[-1], radius_m)
    assert legs == find_legs(arcs, pose, point, heading_rad=heading_rad)


@pytest.mark.parametrize("heading_rad", [None, 2])
def test_planning_again_after_each_inexact_leg_adds_no_circle(heading_rad):
    arcs = arcs_in(CRATER)

    def plan(pose):
        return find_legs(arcs, pose, (18, 1), heading_rad=heading_rad)

    end, path_m = followed(plan, (0, 0, 0), RADIUS_M, seed=1)
    assert math.dist(end[:2], (18, 1)) <= 0.5 and path_m < sum(leg.length_m for leg in plan((0, 0, 0))) + 3


def test_a_drive_at_a_crater_ends_while_the_rover_can_turn_away():
    arcs = arcs_in(CRATER)
    room_m = arcs.room_m((-5, 0, 0), STRAIGHT, 12)
    stop = along((-5, 0, 0), STRAIGHT, room_m, RADIUS_M)[-1]
    assert CRATER.has_way_out(stop, RADIUS_M)
    assert [arcs.room_m(stop, side, 0.1) for side in (STRAIGHT, LEFT, RIGHT)] == [0, 0.1, 0.1]
    too_far = (stop[0] + 1, 0, 0)
    assert not CRATER.has_way_out(too_far, RADIUS_M) and not arcs.has_way_out(too_far)
    assert arcs.room_m((-20, 0, 0), STRAIGHT, 10) == 10 and arcs.room_m(stop, LEFT, 9) == 9


def test_a_way_out_may_go_round_a_zone_or_lead_away_from_a_near_edge():
    ring = arcs_in(Field([(0, 0, 8)], limit_m=10), radius_m=9)
    assert ring.has_way_out((9, 0, math.pi / 2)) and not ring.has_way_out((9, 0, 0))
    assert arcs_in(CRATER).has_way_out((4.55, 0, math.pi))
    assert not arcs_in(Field([], limit_m=3)).has_way_out((0, 0, 0))


def test_a_way_out_may_lead_through_a_long_corridor():
    arcs = Arcs(Space(shapely.box(-15, -15, 15, 15) | shapely.box(-70, -1, 0, 1)), RADIUS_M, TIGHTEST_M)
    assert arcs.has_way_out((-65, 0, 0)) and not arcs.has_way_out((-55, 0, math.pi))


def test_no_route_gives_up_a_way_out_that_is_too_narrow_for_a_route():
    arcs = arcs_in(Field([(math.sqrt(7.27**2 - RADIUS_M**2), 0, 3.4)]))
    assert not arcs.has_way_out((0, 0, 0)) and arcs.leaving(0.1).has_way_out((0, 0, 0))
    with pytest.raises(NoRouteError, match="and a way out"):
        find_legs(arcs, (0, 0, 0), (1.5, 0))


def test_a_small_gap_at_the_far_end_of_a_pocket_is_a_way_out():
    field, pose, _ = random_field(3227, 1.9, count=5, limit_m=20)
    assert arcs_in(field).leaving(MARGINS_M[-1]).has_way_out(pose)
