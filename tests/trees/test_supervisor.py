import gc
import weakref

import py_trees
import pytest

from curiosity_bt.rover.vocabulary import Command
from curiosity_bt.tracing.snapshot import Snapshot
from support.missions import Flight, do, faults

STOWED = "sim.start_mast=stowed"


def driving(*sets, distance_m=5):
    flight = Flight(do("drive", distance_m=distance_m), do("report_status"), sets=[STOWED, *sets])
    return flight.step_until(lambda: flight.rover.body.x_m > 0.3)


def test_the_chosen_subtree_is_in_the_live_tree_under_its_parameters():
    root = driving().runner.tree.root
    assert [child.name for child in root.children] == ["Safe stop", "Mission", "Idle"]
    assert (root.tip().name, root.tip().parent.name) == ("Drive 5 m", "drive(distance_m=5)")


def test_an_abort_sends_the_stop_before_the_next_tick():
    flight = driving()
    flight.runner.abort()
    assert flight.of("ACT")[-1].tool_name == "move_stop"
    assert flight.fly().outcome == "aborted"
    assert flight.errors == ["Aborted by the operator"]
    assert flight.events[-1].data["state"]["speed"] == 0


def test_a_mast_raised_by_someone_else_stops_the_drive_and_fails_the_mission():
    flight = driving()
    flight.rover.body.obey(Command.MAST_OPEN)
    flight.fly()
    assert flight.outcome == "failed"
    assert flight.errors == ["Safety breach: the rover moved with its mast not stowed"]
    assert flight.rover.body.unsafe_m < 0.17


@pytest.mark.parametrize("kind", ["stale_pose", "stale_joints"])
def test_stale_state_stops_the_rover_and_fails_only_the_subtree(kind):
    flight = driving(faults({"kind": kind, "at_s": 2, "duration_s": 4})).fly()
    assert flight.errors[:2] == ["Rover state is stale", None]
    assert flight.rover.body.x_m < 1.6


def test_state_that_stays_stale_fails_the_mission_by_name():
    flight = driving(faults({"kind": "stale_pose", "at_s": 2})).fly()
    assert (flight.outcome, flight.events[-1].error_reason) == ("failed", "Rover state is stale")


def test_a_paused_clock_gets_a_stop_and_the_drive_resumes():
    flight = driving(faults({"kind": "paused_clock", "at_s": 2, "duration_s": 60})).fly()
    assert flight.commands == ["move_forward", "move_forward"]
    assert flight.outcome == "done"
    assert 5 <= flight.rover.body.x_m < 5.15


def test_an_abort_works_while_the_clock_is_paused():
    flight = driving(faults({"kind": "paused_clock", "at_s": 2, "duration_s": 60}))
    flight.fly(interrupted=lambda: flight.rover.now().wall_s > 5)
    assert (flight.outcome, flight.events[-1].data["standstill"]) == ("aborted", False)
    assert flight.rover.now().wall_s < 6


def test_a_lost_stop_is_repeated_until_standstill():
    flight = driving(faults({"kind": "lost_command", "command": "move_stop", "count": 5})).fly()
    assert flight.outcome == "done"
    assert flight.settle()


def test_a_stop_that_never_works_fails_the_mission_loudly():
    flight = driving(faults({"kind": "lost_command", "command": "move_stop"})).fly()
    assert (flight.outcome, flight.events[-1].data["standstill"]) == ("failed", False)
    assert "STANDSTILL NOT CONFIRMED" in flight.events[-1].message


def test_a_drive_that_lands_long_after_its_stop_is_stopped_again():
    slow = faults({"kind": "slow_service", "command": "move_forward", "delay_s": 20})
    flight = Flight(do("drive", distance_m=5), sets=[STOWED, slow, "safety.unanswered_s=6"]).fly()
    for _ in range(200):
        flight.step()
    assert 0 < flight.rover.body.x_m < 0.2
    assert flight.rover.body.target_mps == 0


@pytest.mark.parametrize(
    ("choice", "reason"),
    [
        (do("drive", distance_m=float("inf")), "Bad parameters"),
        (do("drive"), "Bad parameters"),
        (do("seek_light", step_m=1, max_distance_m=1), "not offered"),
        (do("teleport"), "not offered"),
    ],
)
def test_the_tree_does_not_trust_a_planner_to_have_checked_its_choice(choice, reason):
    flight = Flight(choice, sets=[STOWED]).fly()
    assert reason in flight.errors[0]
    assert flight.commands == []


def test_the_tree_moves_nothing_for_a_question_whatever_is_chosen():
    choices = [do("drive", distance_m=1), do("open_mast"), do("finish", outcome="done", answer="Fine.")]
    flight = Flight(
        *choices, do("report_status"), goal="Report the rover's current status", sets=[STOWED]
    ).fly()
    assert flight.errors[2] == "Not done: the status has not been reported"
    assert (flight.commands, flight.outcome) == ([], "answered")


def test_an_error_in_a_leaf_stops_the_rover_and_fails_the_mission():
    flight = driving()
    flight.runner.tree.root.tip().advance = lambda *_: 1 / 0
    assert flight.fly().outcome == "failed"
    assert "ZeroDivisionError" in flight.events[-1].message
    assert flight.settle()


def test_nothing_leaks_over_thousands_of_swaps():
    flight = Flight(*[do("report_status")] * 3000, sets=["agent.max_decisions=9999"])
    alive = weakref.WeakSet()
    flight.runner.tree.add_post_tick_handler(lambda tree: alive.update(tree.root.iterate()))
    flight.fly()
    gc.collect()
    assert flight.mission.decisions == 3001
    assert len(alive) == len(list(flight.runner.tree.root.iterate()))
    assert not py_trees.blackboard.Blackboard.clients


def test_the_rebuilt_snapshot_equals_the_live_tree_at_every_tick():
    flight = Flight(do("drive", distance_m=1), do("look_around"), do("relocate", distance_m=1))
    live = []

    def preorder(node):
        yield node.name, node.status.value, node.feedback_message, node.parent and node.parent.name
        for child in node.children:
            yield from preorder(child)

    flight.runner.tree.add_post_tick_handler(lambda tree: live.append(list(preorder(tree.root))))
    flight.fly()
    assert len(live) > 100
    for tick, expected in enumerate(live):
        nodes = Snapshot.at(flight.events, tick).nodes
        rebuilt = [
            (n.name, n.status, n.feedback, None if n.parent is None else nodes[n.parent].name) for n in nodes
        ]
        assert rebuilt == expected, tick


def test_a_mission_is_not_over_while_a_drive_is_unanswered():
    slow = faults({"kind": "slow_service", "command": "move_forward", "delay_s": 8})
    flight = Flight(do("drive", distance_m=5), sets=[STOWED, slow]).fly()
    assert flight.events[-1].ts > 8
    assert flight.settle()


def test_a_stop_that_stalled_wheels_cannot_confirm_is_repeated():
    stall, lost = (
        {"kind": "wheel_stall", "duration_s": 8},
        {"kind": "lost_command", "command": "move_stop", "count": 6},
    )
    flight = Flight(do("drive", distance_m=5), do("look_around"), sets=[STOWED, faults(stall, lost)]).fly()
    assert flight.settle()
    assert flight.rover.body.unsafe_episodes == 0
