"""A mission is driving, and one of the processes fails. How fast the stop comes is in benchmarks/ros.py."""

import signal

import pytest

from curiosity_bt.nodes.adapter.deadman import LEASE_LAPSED
from curiosity_bt.nodes.supervisor.adapter_link import NO_ADAPTER
from curiosity_bt.tracing.reader import read_run
from support.puppet import FORWARD, STILL, Puppet
from support.ros import STOWED


def driving(rig, hosted=("capture", "adapter")):
    """At a quarter of real speed, 10 m outlast a test's patience: only a stop can end this drive."""
    rig.configure(sim=STOWED, ros={"lease_s": 2}, safety={"silence_s": 1.5})
    nodes = rig.start_all(speed=0.25, hosted=hosted, out=str(rig.folder / "run"))
    handle = rig.send_goal(choice="drive distance_m=10")
    rig.until_moving()
    return nodes, handle


def test_the_rover_stops_when_the_supervisor_is_killed(rig):
    nodes, _ = driving(rig)

    nodes["supervisor"].kill()

    rig.until_still()
    assert rig.adapter_status()["last_stop"] == LEASE_LAPSED


def test_the_rover_stops_when_the_supervisor_freezes_and_the_subtree_learns_why(rig):
    nodes, handle = driving(rig)

    nodes["supervisor"].signal(signal.SIGSTOP)
    rig.until_still()
    nodes["supervisor"].signal(signal.SIGCONT)
    rig.hears(nodes["supervisor"], LEASE_LAPSED)
    rig.call("/supervisor/abort")  # A thawed node may not hear the rover again: see docs/ros.md.

    results = [event for event in read_run(rig.outcome(handle).folder).events if event.kind == "RESULT"]
    assert results[0].error_reason == LEASE_LAPSED


def test_the_supervisor_stops_the_rover_itself_when_the_adapter_is_killed(rig):
    nodes, handle = driving(rig, hosted=["capture"])

    nodes["adapter"].kill()

    rig.until_still()
    run = read_run(rig.outcome(handle).folder)
    assert NO_ADAPTER in [event.error_reason for event in run.events]
    assert run.summary.data["standstill"]


def test_sigterm_to_the_supervisor_aborts_its_mission_and_hands_over_the_result(rig):
    nodes, handle = driving(rig)
    outcome = handle.get_result_async()

    nodes["supervisor"].signal(signal.SIGTERM)

    assert rig.status_of(nodes["supervisor"]) == 0
    assert rig.result(outcome).result.outcome == "aborted"
    assert read_run(rig.folder / "run").summary.data["standstill"]
    assert (rig.folder / "run/report.html").is_file()
    rig.until_still()


def test_sigint_to_all_nodes_at_once_ends_each_cleanly(rig):
    nodes, _ = driving(rig, hosted=())

    for node in nodes.values():
        node.signal(signal.SIGINT)

    assert [rig.status_of(node) for node in nodes.values()] == [0] * 4
    assert read_run(rig.folder / "run").outcome == "aborted"
    assert read_run(rig.folder / "run").summary.data["state"]["speed"] == 0


@pytest.mark.parametrize("name", ["capture", "visualizer"])
def test_a_node_that_never_drives_also_sends_a_stop_as_it_ends(rig, name):
    rover = Puppet(rig)
    node = rig.start(name)
    rig.until(lambda: rig.node.count_clients("/move_stop") and "[INFO]" in node.output)
    rig.spin(1.0)  # Discovery is not mutual at once, and nothing tells when the node has found the service.
    rover.rates = FORWARD

    node.signal(signal.SIGTERM)

    assert rig.status_of(node) == 0
    assert rover.rates == STILL
