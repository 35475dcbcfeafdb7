"""Guards that several tests declare, and missions under them."""

import json
from pathlib import Path

from curiosity_bt.tracing.audit import audit
from curiosity_bt.tracing.reader import Run
from support.missions import Flight, do

STOWED, DIFF, POINT = "sim.start_mast=stowed", "robot.profile=diff_drive", "robot.base.radius_m=0"
BATTERY = {"signal": "battery", "at_least": 0.2}
DRIVE = do("drive", distance_m=8)


def guards(**rules):
    return f"guards={json.dumps(rules)}"


def trench(x_m, width_m):
    return {"keep_out": {"polygon": [[x_m, -9], [x_m + width_m, -9], [x_m + width_m, 9], [x_m, 9]]}}


def audited(flight):
    return audit(Run(Path(), flight.events))


def flown(*choices, sets, **more):
    """A mission in which neither judge, nor the pilot, sees a breach."""
    flight = Flight(*choices, sets=sets if DIFF in sets else [STOWED, *sets], **more).fly()
    assert flight.rover.guard_witness.breaches == [] and audited(flight).ok
    assert "Safety breach" not in flight.mission.summary.message
    return flight
