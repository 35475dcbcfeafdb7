"""What a real simulator does to the nodes: odd speeds, restarts, a shared /joint_states, a jammed mast."""

import signal

import pytest
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from sensor_msgs.msg import JointState

from curiosity_bt.missions.runner import POSE_JUMPED
from curiosity_bt.nodes.common.sensors import Sensors
from curiosity_bt.tracing.audit import audit
from curiosity_bt.tracing.reader import read_run
from support.puppet import FORWARD, STILL, STOWED_RAD, Puppet
from support.ros import STOWED, executable


def set_speed(rig, speed):
    parameters = [Parameter("speed", value=speed).to_parameter_msg()]
    return rig.call("/rover_sim/set_parameters", SetParameters, parameters=parameters).results[0].successful


def commands(events):
    return [event["tool_name"] for event in events if event["kind"] == "ACT"]


def publish_joints(rig, names, *, period_s, count=1):
    """A node of its own that sends zeros for these joints."""
    node = rig.add_node("intruder")
    publisher = node.create_publisher(JointState, "/joint_states", 100)

    def publish():
        message = JointState(name=list(names), position=[0.0] * len(names))
        message.header.stamp = node.get_clock().now().to_msg()
        for _ in range(count):
            publisher.publish(message)

    return node.create_timer(period_s, publish)


def doctor(rig):
    rig.configure(ros={"discovery_s": 4})
    process = rig.run(executable("curiosity-bt"), "doctor", "--ros", "--config", str(rig.config_dir))
    rig.status_of(process)
    return " ".join(process.output.split())


def test_a_drive_at_a_thirtieth_of_real_time_and_a_skidding_turn_at_five_times(rig):
    rough = {**STOWED, "turn_radius_m": 12, "skid_s": 4, "coast_s": 0.2}
    rig.configure(sim=rough, tree={"stall_timeout_s": 3})  # The pose comes less often than safety.silence_s.
    events = rig.trace()
    rig.start_all(speed=0.03)
    handle = rig.send_goal(choice="drive distance_m=0.08")
    rig.until(lambda: "move_stop" in commands(events))
    assert not set_speed(rig, 0.0) and set_speed(rig, 5.0)

    assert rig.outcome(handle).outcome == "done"
    assert commands(events).count("move_forward") == 1
    run = read_run(rig.fly(choice="turn direction=right angle_deg=20").folder)
    result = next(event for event in run.events if event.kind == "RESULT")
    assert result.ok and result.data["path_m"] > 3.5 and audit(run).ok


def test_a_supervisor_that_must_end_closes_its_run_before_a_slow_rover_shows_a_standstill(rig):
    rig.configure(sim=STOWED, safety={"command_timeout_s": 1, "stop_deadline_s": 1.5})
    events = rig.trace()
    supervisor = rig.start_all(speed=0.03, out=str(rig.folder / "run"))["supervisor"]
    rig.send_goal(choice="drive distance_m=10")
    rig.until(lambda: commands(events))

    supervisor.signal(signal.SIGTERM)

    assert rig.status_of(supervisor) == 0
    run = read_run(rig.folder / "run")
    assert (run.outcome, run.summary.data["standstill"]) == ("aborted", False)
    assert (run.folder / "report.html").is_file()


def test_doctor_reports_the_real_time_factor(rig):
    rig.start("rover_sim", use_sim_time=True, speed=0.1)
    rig.until(lambda: rig.speed_mps() is not None)

    factor = doctor(rig).partition("real-time factor of ")[2].split()[0]

    assert float(factor) == pytest.approx(0.1, rel=0.5)


def test_a_simulator_that_is_restarted_during_a_drive_fails_it_by_name(rig):
    rig.configure(sim={**STOWED, "start_x_m": 8})
    events, nodes = rig.trace(), rig.start_all(speed=0.5)
    handle = rig.send_goal(choice="drive distance_m=10")
    rig.until_moving()

    nodes["rover_sim"].kill()
    rig.until(lambda: "move_stop" in commands(events))
    rig.configure(sim={"start_x_m": 0, "start_mast": "deployed"})
    rig.start("rover_sim", use_sim_time=True, speed=4.0)

    run = read_run(rig.outcome(handle).folder)
    assert any(event.message.startswith("The pose jumped from X") for event in run.events)
    assert next(event.error_reason for event in run.events if event.kind == "RESULT") == POSE_JUMPED
    assert run.summary.data["state"]["x"] == 0 and run.totals["distance_m"] < 8


@pytest.mark.parametrize("restarted", [False, True], ids=["same adapter", "restarted adapter"])
def test_a_mast_that_was_told_to_rise_and_never_did_is_closed_before_any_drive(rig, restarted):
    rig.configure(safety={"command_timeout_s": 0.5})
    rover = Puppet(rig)
    adapter = rig.start("adapter") if restarted else rig.host("adapter")
    rig.until(lambda: rig.adapter_status()["mast"] == "deployed")
    rover.tilt_rad = STOWED_RAD  # And there it jams.
    rig.until(lambda: rig.adapter_status()["may_move"])
    assert rig.call("/adapter/mast_open").success
    if restarted:
        adapter.signal(signal.SIGTERM)
        rig.status_of(adapter)
        rig.hears(rig.start("adapter"), "Guarding the rover")
    for name in ("capture", "supervisor"):
        rig.host(name, goal="none")
    rig.send_goal(choice="drive distance_m=10")

    rig.until(lambda: rover.rates == FORWARD)

    assert [name for name in rover.heard if name not in rover.stops_on] == [
        "mast_open",
        "mast_close",
        "move_forward",
    ]


def test_the_adapter_refuses_a_drive_until_a_late_open_has_landed_and_then_closes_the_mast(rig):
    slow = {"kind": "slow_service", "command": "mast_open", "delay_s": 6}
    rig.configure(sim={**STOWED, "faults": [slow]}, safety={"command_timeout_s": 1, "reply_timeout_s": 1})
    rig.start_all(speed=0.03, without=["supervisor", "capture"])
    rig.until(lambda: rig.adapter_status()["may_move"])

    assert rig.call("/adapter/mast_open").message == "The rover did not answer /mast_open"
    rig.until(lambda: rig.call("/adapter/mast_close").success)

    assert rig.call("/adapter/move_forward").message == "Need to close mast"


class SplitPuppet(Puppet):
    """Its mast and its wheels come from two publishers."""

    def publish_joints(self, now_s):
        self._mast = getattr(self, "_mast", None) or self.node.create_publisher(
            JointState, "/joint_states", 10
        )
        whole = self.joint_state(now_s)
        for publisher, part in ((self._joints, slice(6)), (self._mast, slice(6, None))):
            publisher.publish(
                JointState(header=whole.header, name=whole.name[part], position=whole.position[part])
            )


def test_joints_are_read_from_separate_messages_among_many_unrelated_ones(rig):
    rover = SplitPuppet(rig)
    rover.tilt_rad, rover.rates = STOWED_RAD, FORWARD
    publish_joints(rig, ["elbow", "wrist"], period_s=0.05, count=25)
    senses = Sensors(rig.add_node("reader"), rig.config)
    rig.until(lambda: senses.poll() and senses.joints)

    for _ in range(10):
        rig.spin(0.3)
        senses.poll()
    assert senses.joint_reader.conflict is None
    assert (senses.joints.tilt_rad, senses.joints.wheel_speed_mps) == (
        STOWED_RAD,
        pytest.approx(0.566, abs=0.01),
    )


def test_joints_that_never_come_are_named(rig):
    rig.configure(ros={"pose_source": "odometry"})
    publish_joints(rig, ["mast_p_joint", *rig.config.topics.wheel_joints[1:]], period_s=0.05)

    rig.hears(rig.start("supervisor"), "the joints mast_02_joint, front_wheel_L_joint on /joint_states")


def test_a_second_publisher_of_our_joints_is_named_and_nothing_moves_until_it_ends(rig, monkeypatch):
    """The adapter, in this process, learns of that end later than the supervisor does."""
    monkeypatch.setattr("curiosity_bt.nodes.common.joint_reader._CLASH_WINDOW_S", 7.0)
    rover = Puppet(rig)
    rover.tilt_rad = STOWED_RAD
    for name in ("adapter", "capture"):
        rig.host(name)
    supervisor = rig.start("supervisor", goal="none")
    rig.hears(supervisor, "Waiting for a goal")
    intruder = publish_joints(rig, rig.config.topics.joint_names, period_s=0.1)
    named = "More than one publisher sends mast_p_joint on /joint_states (its publishers are /intruder, /rig)"

    rig.until(lambda: rig.adapter_status()["reason"] == f"{named}: stop all but the rover's")
    rig.doctor_misses(named)
    rig.send_goal(choice="drive distance_m=1")
    rig.hears(supervisor, named)
    assert rover.rates == STILL and "mast up" not in supervisor.output

    intruder.cancel()
    rig.until(lambda: rover.rates == FORWARD)


def test_a_second_publisher_that_starts_during_a_slow_drive_raises_no_false_alarm(rig):
    rig.configure(sim=STOWED)
    nodes = rig.start_all(speed=0.05, hosted=["capture"])
    rig.send_goal(choice="drive distance_m=10")
    rig.until_moving()

    publish_joints(rig, rig.config.topics.joint_names, period_s=0.05)

    rig.hears(nodes["supervisor"], "More than one publisher sends mast_p_joint")
    assert "mast up" not in nodes["supervisor"].output + nodes["adapter"].output


def test_after_a_drive_that_stalled_the_supervisor_leaves_a_drive_by_hand_alone(rig):
    rig.configure(tree={"stall_timeout_s": 1}, safety={"command_timeout_s": 0.5})
    rover = Puppet(rig)
    rover.tilt_rad, hear = STOWED_RAD, rover.hear
    rover.hear = rover.heard.append  # The wheels ignore it.
    for name in ("adapter", "capture", "supervisor"):
        rig.host(name, goal="none")
    assert "Wheels stalled" in rig.fly(choice="drive distance_m=1").message
    rig.spin(1)  # For the mission's last stop to land.
    rover.hear = hear

    rig.until(lambda: rig.call("/adapter/move_forward").success)

    rig.until(lambda: rig.adapter_status()["speed"] > 0.4)
    rig.spin(1)
    assert rover.rates == FORWARD


def test_a_second_publisher_is_found_even_while_its_zeros_are_right(rig):
    rover = Puppet(rig)
    publish_joints(rig, rover.joint_state(0).name, period_s=0.2)
    senses = Sensors(rig.add_node("reader"), rig.config)

    rig.until(lambda: senses.poll() and senses.joint_reader.conflict)
