"""A picture of a place, on ROS."""

from curiosity_bt.tracing.audit import audit
from curiosity_bt.tracing.reader import read_run


def test_a_sweep_catches_a_place_beside_the_rover(rig):
    rig.configure(places={"rock": {"x_m": 2, "y_m": -5}})
    rig.start_all(speed=2.0)
    run = read_run(rig.fly(choice="photograph place=rock").folder)
    result = next(event for event in run.events if event.kind == "RESULT")
    assert result.ok and audit(run).ok, result.message
