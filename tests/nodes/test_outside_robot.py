"""A robot that is not ours: its frames, its clock, its delays, its camera, and its actions."""

import signal
import time
from pathlib import Path

import pytest
from action_msgs.msg import GoalStatus
from rclpy.parameter import Parameter
from rclpy.time import Time
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import BatteryState

from curiosity_bt.agent.external import ExternalPlanner
from curiosity_bt.agent.planner import Decision
from curiosity_bt.nodes.clients.external import DecisionSender
from curiosity_bt.nodes.common.sensors import Sensors
from curiosity_bt.nodes.common.signals import SignalReader
from curiosity_bt.srv import CaptureAndScore
from curiosity_bt.tracing.reader import read_run
from support.model_server import choose
from support.puppet import Dock, Puppet, Wheeled, jpeg_frame


def nodes(rig, **supervisor):
    for name in ("adapter", "capture"):
        rig.host(name)
    return rig.host("supervisor", **{"goal": "none", "out": str(rig.folder / "run"), **supervisor})


def test_odometry_in_another_frame_than_was_asked_for_moves_nothing_and_is_named(rig):
    robot = Wheeled(rig)
    rig.configure(topics={"world_frame": "map"}, ros={"pose_source": "odometry"})
    nodes(rig)
    named = "topics.world_frame is map, but /odom has the frame odom"

    result = rig.fly(choice="drive distance_m=1")

    assert result.outcome == "not_started" and named in result.message
    assert named in rig.call("/adapter/move_forward").message and robot.x_m == 0
    rig.doctor_misses(named)
    robot.world_frame = "/map"
    rig.until(lambda: rig.adapter_status()["may_move"])


def test_idle_nodes_leave_a_joystick_alone_until_it_breaks_a_guard(rig):
    robot = Wheeled(rig)
    wall = {"wall": {"keep_out": {"polygon": [[50, -9], [51, -9], [51, 9], [50, 9]]}}}
    rig.configure(guards=wall, ros={"manual_drive_s": 0.1})
    nodes(rig)
    rig.until(lambda: rig.adapter_status()["may_move"])

    def drives_on():
        robot.speed_mps = 0.2
        rig.spin(1.2)
        return robot.speed_mps

    rig.until(drives_on, 20)  # An adapter that starts sends zeros for a moment.
    robot.x_m = 49.8
    rig.until(lambda: not robot.speed_mps)


def test_odometry_that_turns_late_ends_a_drive_and_no_mission_starts_on_it(rig):
    robot = Wheeled(rig)
    robot.world_frame = "robot1/odom"  # Nobody asked for another.
    rig.configure(safety={"state_max_age_s": 2, "state_wait_s": 60}, ros={"startup_timeout_s": 600})
    nodes(rig)
    rig.until(lambda: rig.call("/adapter/move_forward").success)
    rig.until(lambda: robot.speed_mps)

    robot.delay_s = 2.5

    rig.until(lambda: not robot.speed_mps)
    rig.until(lambda: "/odom is stamped 2." in rig.call("/adapter/move_forward").message)
    told = []
    rig.send_goal(told.append, choice="drive distance_m=1")
    rig.until(lambda: any("it comes late or its clock is behind" in each.feedback.message for each in told))
    rig.doctor_misses("/odom: is stamped")
    assert not robot.speed_mps


def test_readings_that_stay_too_old_fail_a_mission_by_name(rig):
    robot = Wheeled(rig)
    rig.configure(safety={"state_wait_s": 3, "command_timeout_s": 0.5, "stop_deadline_s": 4})
    nodes(rig)
    handle = rig.send_goal(choice="drive distance_m=9")
    rig.until(lambda: robot.speed_mps)

    robot.clock_off_s = -60

    result = rig.outcome(handle)
    errors = [event.message for event in read_run(result.folder).events if event.kind == "ERROR"]
    assert result.outcome == "failed" and "/odom is stamped 6" in " ".join(errors) and not robot.speed_mps


@pytest.mark.parametrize(("off_s", "words"), [(-60, "s in the past"), (60, "s in the future")])
def test_a_clock_that_is_off_is_named_with_a_remedy_that_works(rig, off_s, words):
    Wheeled(rig).clock_off_s = off_s
    senses = Sensors(rig.add_node("reader"), rig.config)

    named = rig.until(lambda: senses.ages.objection(senses.poll()))

    assert words in named and "ros.age_from to arrival" in named
    assert senses.poll().since(senses.pose.received) > 50
    rig.configure(ros={"age_from": "arrival"})
    for name in ("adapter", "capture"):
        rig.host(name)
    rig.until(lambda: rig.adapter_status()["may_move"])
    assert rig.call("/capture_and_score", CaptureAndScore).ok


def test_the_pose_the_joints_and_a_signal_date_from_their_stamps_on_a_simulators_clock(rig):
    rover = Puppet(rig)
    rig.configure(guards={"low": {"signal": "battery", "at_least": 0.2}})
    began_s = time.time()
    rover.time_s = lambda: time.time() - began_s + 900
    clocks = rig.node.create_publisher(Clock, "/clock", 1)
    battery = rig.node.create_publisher(BatteryState, "/battery_state", 1)

    def publish():
        clocks.publish(Clock(clock=Time(seconds=rover.time_s() + 100).to_msg()))
        message = BatteryState(percentage=0.9)
        message.header.stamp = Time(seconds=rover.time_s()).to_msg()
        battery.publish(message)

    rig.node.create_timer(0.05, publish)
    node = rig.add_node("reader", parameter_overrides=[Parameter("use_sim_time", value=True)])
    senses = Sensors(node, rig.config)
    signals = SignalReader(node, rig.config, senses.ages)

    def late():
        signals.poll(now := senses.poll())
        return len(senses.ages.late(now)) == 3 and senses.joints and now

    now = rig.until(late)
    for reading in (senses.pose, senses.joints, signals.readings["battery"]):
        assert now.since(reading.received) == pytest.approx(100, abs=10)


def test_doctor_names_a_cameras_offset_and_a_battery_that_counts_in_per_cent(rig):
    rover = Puppet(rig)
    rover.frame, rover.frame_age_s = jpeg_frame(), 60
    rig.configure(guards={"low": {"signal": "battery", "at_least": 0.2}})
    battery = rig.node.create_publisher(BatteryState, "/battery_state", 1)
    rig.node.create_timer(0.1, lambda: battery.publish(BatteryState(percentage=6.0)))

    rig.doctor_misses("camera: is stamped 6", "set robot.signals.battery.scale to 0.01")


def test_a_base_whose_twist_is_empty_is_still_seen_to_move(rig):
    robot = Wheeled(rig)
    robot.has_twist, robot.speed_mps = False, -0.2
    senses = Sensors(rig.add_node("reader"), rig.config)

    rig.until(lambda: senses.poll() and senses.joints and senses.joints.wheel_speed_mps)

    assert senses.joints.forward_mps == pytest.approx(-0.2, abs=0.01)


def test_its_pictures_are_scored_by_their_pixels_and_kept_as_they_are(rig):
    robot = Wheeled(rig)
    robot.x_m, robot.frame = 9.0, jpeg_frame(bgr=(0, 0, 0))
    nodes(rig)
    assert read_run(rig.fly(choice="capture").folder).totals["best_score"] == 0

    robot.x_m, robot.frame = 0.0, jpeg_frame()
    rig.until(lambda: rig.adapter_status()["x"] == 0)
    result = rig.fly()

    assert (result.outcome, result.score) == ("success", 1)
    assert Path(result.image).read_bytes() == robot.frame.data.tobytes()
    assert read_run(result.folder).start.data["config"]["quality"]["scorer"] == "image"


def test_a_plan_from_a_file_or_a_goal_runs_with_no_planner(rig):
    robot = Wheeled(rig)
    (rig.folder / "plan.py").write_text("capture()\ndrive(0.1)\n")
    supervisor = nodes(rig, goal="", plan=str(rig.folder / "plan.py"))
    rig.until(lambda: supervisor.exit_status() == 0)

    assert rig.fly(plan="capture(); drive(0.1)").ok and robot.x_m >= 0.2


def test_an_external_planners_plan_reaches_the_supervisor(rig):
    robot, planner = Wheeled(rig), ExternalPlanner()
    nodes(rig)
    planner.decisions.put(Decision(plan="capture(); drive(1)"))
    sender = DecisionSender(rig.node, rig.config.topics)
    goal_id = bytes(rig.send_goal(goal="Go on", external=True).goal_id.uuid).hex()

    rig.until(lambda: sender.send(planner, goal_id) or robot.speed_mps)


def test_scoring_it_by_position_is_refused(rig):
    Wheeled(rig)
    rig.configure(quality={"scorer": "position"})
    nodes(rig)

    assert "position is only for the Curiosity demo" in rig.fly().message


def test_a_done_that_is_only_a_claim_is_not_ok_and_exits_3(rig, server, monkeypatch):
    Wheeled(rig)
    server.play(choose("finish", outcome="done", answer="Surely."))
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    events = rig.trace()
    supervisor = nodes(rig, goal="Look about")
    rig.until(lambda: (rig.folder / "run/report.html").exists() and events[-1]["kind"] == "SUMMARY")

    server.play(choose("finish", outcome="done", answer="Surely."))
    ending = rig.result(rig.send_goal(goal="Look again").get_result_async())

    assert (ending.result.outcome, ending.result.ok) == ("done", False)
    assert ending.status == GoalStatus.STATUS_ABORTED
    assert supervisor.exit_status() == 3


@pytest.mark.parametrize("then", ["the lease lapses", "a stop is called", "adapter", "capture"])
def test_with_the_supervisor_gone_each_stop_and_each_exit_cancels_a_moving_action(rig, then):
    Wheeled(rig)
    dock = Dock(rig)
    rig.configure(ros={"lease_s": 2 if then == "the lease lapses" else 600})
    others = {name: rig.start(name) if name == then else rig.host(name) for name in ("adapter", "capture")}
    supervisor = rig.host("supervisor", goal="none", out=str(rig.folder / "run"))
    rig.send_goal(choice="dock")
    rig.until(lambda: dock.drives)
    rig.freeze(supervisor)

    if then == "a stop is called":
        rig.call("/adapter/move_stop")
    elif then in others:
        if then == "capture":  # The adapter is gone too.
            rig.freeze(others["adapter"])
        others[then].signal(signal.SIGINT)
        assert rig.status_of(others[then]) == 0

    rig.until(lambda: not dock.drives, 30)


def test_with_the_supervisor_and_the_adapter_gone_another_nodes_exit_stops_a_base(rig):
    robot = Wheeled(rig)
    capture = rig.host("capture")
    rig.until(lambda: rig.node.count_publishers("/cmd_vel"))
    robot.speed_mps = 0.2

    rig.until(lambda: capture.begin_to_leave() or not robot.speed_mps)
