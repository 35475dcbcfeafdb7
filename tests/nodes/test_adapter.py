import signal

import pytest
from nav_msgs.msg import Odometry
from std_srvs.srv import Trigger

from curiosity_bt.nodes.adapter import deadman
from curiosity_bt.nodes.supervisor.rover import RosRover
from curiosity_bt.rover.vocabulary import DEMO_COMMANDS, Command, Reply
from support.puppet import FORWARD, STILL, STOWED_RAD, Puppet


def guarded(rig, *, apart=False, **options):
    """A puppet with its mast stowed, once an adapter has measured it."""
    rover = Puppet(rig, **options)
    rover.tilt_rad = STOWED_RAD
    adapter = rig.start("adapter") if apart else rig.host("adapter")
    rig.until(lambda: rig.adapter_status()["may_move"])
    return rover, adapter


def ask(rig, command):
    answer = rig.call(f"/adapter/{command}")
    return None if answer.success else answer.message


def test_the_interlock_holds_for_any_caller_and_gives_its_reason(rig):
    rig.configure(ros={"pose_source": "odometry"})
    rig.host("adapter")
    assert ask(rig, "mast_close") == "Rover state is stale"
    assert ask(rig, "move_stop") is None

    rover = Puppet(rig)
    rover.x_m = 2.5
    rig.until(lambda: not rig.adapter_status()["stale"])
    assert {ask(rig, drive) for drive in ("move_forward", "turn_left", "turn_right")} == {
        "Need to close mast"
    }
    assert rig.adapter_status().items() >= {"x": 2.5, "mast": "deployed", "may_move": False}.items()

    rover.tilt_rad = STOWED_RAD
    rig.until(lambda: rig.adapter_status()["may_move"])
    assert ask(rig, "mast_rotate") == "Mast is closed"
    assert ask(rig, "move_forward") is None
    assert ask(rig, "mast_open") == "Need to stop rover"
    assert [name for name in rover.heard if name not in rover.stops_on] == ["move_forward"]


def test_a_drive_right_after_mast_open_is_refused_before_the_mast_has_moved(rig):
    rover, _ = guarded(rig)

    assert ask(rig, "mast_open") is None
    assert ask(rig, "move_forward") == "Need to close mast"
    assert "move_forward" not in rover.heard


def test_of_a_drive_and_a_raise_that_come_together_one_is_refused(rig):
    guarded(rig)
    clients = [rig.client(f"/adapter/{name}") for name in ("mast_open", "move_forward")]

    replies = [client.call_async(Trigger.Request()) for client in clients]

    assert sorted(rig.result(reply).success for reply in replies) == [False, True]


def test_a_drive_right_after_a_stop_reaches_the_rover_after_it(rig):
    rig.configure(safety={"stop_repeat_s": 60}, ros={"escalate_s": 60})  # How long a stop's reply may take.
    rover, _ = guarded(rig)

    for _ in range(10):
        assert ask(rig, "move_stop") is None
        assert ask(rig, "move_forward") is None
        assert rover.rates == FORWARD


def test_the_supervisor_may_raise_the_mast_after_a_stop_that_reached_the_rover_before_the_adapter(rig):
    rig.configure(safety={"command_timeout_s": 3})
    puppet, _ = guarded(rig)
    rover = RosRover(rig.add_node("supervisor"), rig.config)

    def replies():
        rover.before_tick()
        rover.adapter.renew_lease()
        return rover.take_replies()

    def send(command):
        rover.send(command)
        return rig.until(replies)

    rig.until(lambda: not replies() and rover.adapter.is_ready())
    assert send(Command.MOVE_FORWARD) == [Reply(Command.MOVE_FORWARD)]
    rig.until(lambda: not replies() and rig.adapter_status()["speed"] > 0.4)
    puppet.rates = STILL
    rig.until(lambda: not replies() and rig.adapter_status()["speed"] == 0)
    send(Command.MOVE_STOP)

    assert send(Command.MAST_OPEN) == [Reply(Command.MAST_OPEN)]
    assert puppet.heard.count("mast_open") == 1


def test_an_adapter_that_starts_stops_the_rover(rig):
    rover = Puppet(rig)
    rover.tilt_rad, rover.rates, rover.stops_on = STOWED_RAD, FORWARD, {"move_stop"}

    rig.host("adapter")

    rig.until(lambda: rover.rates == STILL)


def test_a_drive_by_hand_ends_at_the_time_limit_whoever_was_called(rig):
    rig.configure(ros={"manual_drive_s": 1})
    rover, adapter = guarded(rig, apart=True)

    assert ask(rig, "move_forward") is None
    rig.until(lambda: rover.rates == STILL)
    assert rig.adapter_status()["last_stop"] == deadman.TIME_LIMIT

    rig.until(lambda: not rig.adapter_status()["moving"])
    rig.spin(0.2)
    rover.rates = FORWARD
    rig.until(lambda: adapter.output.count(deadman.TIME_LIMIT) == 2 and rover.rates == STILL)


def test_a_rover_found_moving_with_its_mast_up_is_stopped(rig):
    rover, adapter = guarded(rig, apart=True)
    assert ask(rig, "move_forward") is None

    rover.tilt_rad = 1.0

    rig.until(lambda: rover.rates == STILL)
    rig.hears(adapter, "The rover was moving with its mast up")


@pytest.mark.parametrize(
    ("stop_is_offered", "what_works"),
    [(True, "cmd_vel"), (True, "wheels"), (False, "cmd_vel"), (False, "wheels")],
)
def test_a_stop_escalates_until_the_wheels_stand(rig, stop_is_offered, what_works):
    services = [command for command in DEMO_COMMANDS if stop_is_offered or command is not Command.MOVE_STOP]
    rover, _ = guarded(rig, services=services)
    rover.stops_on = {what_works}
    assert ask(rig, "move_forward") is None
    rig.until(lambda: rig.adapter_status()["speed"] > 0.4)
    rover.heard.clear()

    assert ask(rig, "move_stop") is None
    rig.until(lambda: not rig.adapter_status()["moving"])

    expected = ["move_stop", "cmd_vel", "wheels"][not stop_is_offered : 3 if what_works == "wheels" else 2]
    assert list(dict.fromkeys(rover.heard))[: len(expected)] == expected


def test_nothing_moves_while_two_rovers_publish(rig):
    rover, _ = guarded(rig)
    assert ask(rig, "move_forward") is None

    second = rig.node.create_publisher(Odometry, rig.config.topics.odometry, 1)

    rig.until(lambda: rover.rates == STILL)
    assert ask(rig, "turn_left").startswith("Two rovers publish")
    rig.node.destroy_publisher(second)
    rig.until(lambda: rig.adapter_status()["may_move"])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_rover_before_the_adapter_exits(rig, number):
    rover, adapter = guarded(rig, apart=True)
    assert ask(rig, "move_forward") is None

    adapter.signal(number)
    adapter.signal(number)

    assert rig.status_of(adapter) == 0
    assert rover.rates == STILL
