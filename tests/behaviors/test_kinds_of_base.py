"""A kind of base that does not ship: it takes velocities, but steers like a car. One declaration must do."""

import math
from pathlib import Path

import pytest

from curiosity_bt.config.schema.bases import KINDS, BaseKind
from curiosity_bt.tracing.audit import audit
from curiosity_bt.tracing.reader import Run
from support.missions import Flight, do

CAR = ("robot.profile=car", "robot.parts.arm.enabled=false", "rules.mast=null")
POND = "guards.pond={keep_out: {x_m: 5, y_m: 0, radius_m: 1}}"


@pytest.fixture(autouse=True)
def car(monkeypatch):
    monkeypatch.setitem(KINDS, "car", BaseKind(takes_velocity=True, turn_radius_m=1.5, footprint_m=0.4))


def flown(*choices):
    flight = Flight(*choices, sets=[*CAR, POND]).fly()
    assert flight.rover.guard_witness.breaches == [] and audit(Run(Path(), flight.events)).ok
    return flight, flight.rover.body


def test_it_turns_on_its_own_arc():
    flight, body = flown(do("turn", direction="left", angle_deg=90))
    assert flight.errors[0] is None and math.dist((body.x_m, body.y_m), (1.5, 1.5)) < 0.4


def test_it_goes_round_a_zone_and_arrives_on_a_heading():
    flight, body = flown(do("go_to", x_m=10, y_m=0, heading_deg=90))
    assert flight.errors[0] is None
    assert math.dist((body.x_m, body.y_m), (10, 0)) < 0.5 and abs(math.degrees(body.yaw_rad) - 90) < 10


def test_it_keeps_a_way_out_and_can_reverse():
    flight, body = flown(do("drive", distance_m=5), do("reverse", distance_m=1))
    assert flight.errors[0].startswith("Guard pond") and flight.errors[1] is None
    assert 0.3 < body.x_m < 1.2  # It stopped about a turn before the edge, and went 1 m back.
