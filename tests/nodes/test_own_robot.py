"""Guards, the arm, own leaves and the diff_drive profile, on ROS."""

import signal

import yaml
from geometry_msgs.msg import TwistStamped
from rclpy.action import ActionServer, CancelResponse
from sensor_msgs.msg import JointState
from std_srvs.srv import Empty, Trigger

from curiosity_bt.action import Mission
from curiosity_bt.nodes.visualizer.markers import Scene
from curiosity_bt.tracing.audit import audit
from curiosity_bt.tracing.reader import read_run
from support.missions import ROOT, config
from support.puppet import Wheeled
from support.ros import DOCK, STOWED, executable


def result_of(rig, choice):
    run = read_run(rig.fly(choice=choice).folder)
    assert audit(run).ok
    return next(event for event in run.events if event.kind == "RESULT")


def test_the_arm_its_guard_a_signal_and_own_leaves(rig):
    (rig.folder / "dock.py").write_text(DOCK)
    rules = {
        "arm": {"part": "arm", "is": "stowed", "reason": "Need to close arm"},
        "low": {"signal": "battery", "at_least": 0.2},
    }
    modules = [str(ROOT / "examples/service/my_leaves.py"), str(rig.folder / "dock.py")]
    timing = {"command_timeout_s": 2}
    battery = {"signals": {"battery": {"start": 0.21, "max_age_s": 30}}, "parts": {"arm": {"timeout_s": 60}}}
    rig.configure(
        sim=STOWED, guards=rules, robot=battery, safety=timing, ros={"lease_s": 2}, agent={"modules": modules}
    )
    rig.node.create_service(
        Trigger, "/weather", lambda *_: Trigger.Response(success=True, message="wind 3 m/s")
    )
    goals, cancels = [], []

    def cancel(handle):
        cancels.append(handle)
        return CancelResponse.ACCEPT

    options = {
        "handle_accepted_callback": lambda handle: goals.append(handle.request.goal),
        "cancel_callback": cancel,
    }
    server = ActionServer(rig.node, Mission, "/dock", lambda _: Mission.Result(), **options)
    supervisor = rig.start_all(speed=2.0)["supervisor"]
    for name in ("move_forward", "get_status"):  # A client that is only just found can lose its reply.
        rig.client(f"/adapter/{name}")

    assert result_of(rig, "read_weather").message == "wind 3 m/s"
    assert (
        result_of(rig, "dock").error_reason
        == rig.call("/adapter/move_forward").message
        == "Need to close arm"
    )
    assert result_of(rig, "close_arm").message == "arm stowed" and not goals
    handle = rig.send_goal(choice="dock")
    rig.until(lambda: goals == ["home"])
    handle.cancel_goal_async()
    rig.until(lambda: cancels)
    assert rig.outcome(handle).outcome == "aborted"

    supervisor.kill()  # So that only the adapter is left to stop the next drive.
    rig.until(lambda: rig.call("/adapter/move_forward").success)
    rig.until(lambda: "battery" in rig.adapter_status()["last_stop"])
    server.destroy()


def test_a_turtlebot_is_checked_surveys_keeps_to_a_zone_and_stops_when_its_supervisor_dies(rig):
    turtlebot = yaml.safe_load((ROOT / "examples/turtlebot3/robot.yaml").read_text())["robot"]
    wall = {"wall": {"keep_out": {"polygon": [[2, -9], [3, -9], [3, 9], [2, 9]]}}}
    rig.configure(
        robot=turtlebot,
        guards=wall,
        light_model={"x_good": 0.5},
        safety={"stop_margin_m": 1},
        ros={"lease_s": 2},
    )
    sent = rig.record(TwistStamped, "/cmd_vel")
    supervisor = rig.start_all(speed=2.0)["supervisor"]
    rig.hears(supervisor, "Waiting for a goal")
    for name in ("move_forward", "get_status"):
        rig.client(f"/adapter/{name}")
    doctor = rig.run(executable("curiosity-bt"), "doctor", "--ros", "--config", str(rig.config_dir))

    assert result_of(rig, "drive distance_m=0.5").ok and rig.fly().outcome == "success"
    assert rig.status_of(doctor) == 0 and "mast" not in doctor.output

    rig.send_goal(choice="reverse distance_m=10")
    rig.until(lambda: sent[-1].twist.linear.x < 0)
    supervisor.signal(signal.SIGKILL)
    rig.until(lambda: sent[-1].twist.linear.x == 0)
    rig.until_still()
    assert "lease lapsed" in rig.adapter_status()["last_stop"]

    assert rig.call("/adapter/move_forward").success
    rig.until(lambda: "Guard wall" in rig.adapter_status()["last_stop"])
    rig.until_still()
    assert 1 < rig.adapter_status()["x"] < 2 and "Guard wall" in rig.call("/adapter/move_forward").message
    assert {message.twist.linear.x for message in sent} == {0, 0.2, -0.2}


def test_the_example_s_gripper_is_read_from_its_joints_and_takes_trigger_and_empty(rig):
    Wheeled(rig)
    for name in ("robot", "guards"):
        rig.configure(**yaml.safe_load((ROOT / f"examples/gripper/{name}.yaml").read_text()))
    rig.doctor_misses("gripper: needs the joints finger_joint", "/gripper/close: is not offered")
    finger, answers = JointState(name=["finger_joint"], position=[0.04]), ["no air", ""]

    def close(_, response):
        response.message = answers.pop(0)
        response.success = not response.message
        finger.position = [0.0 if response.success else 0.04]
        return response

    def open_(_, response):
        finger.position = [0.04]
        return response

    joints = rig.node.create_publisher(JointState, "/joint_states", 10)
    rig.node.create_timer(0.05, lambda: joints.publish(finger))
    rig.node.create_service(Trigger, "/gripper/close", close)
    rig.node.create_service(Empty, "/gripper/open", open_)
    rig.host("adapter"), rig.host("capture")
    rig.host("supervisor", goal="none", out=str(rig.folder / "run"))

    assert result_of(rig, "set_gripper state=closed").error_reason == "/gripper/close refused: no air"
    assert rig.call("/adapter/move_forward").message == "Need to close gripper"
    assert result_of(rig, "set_gripper state=closed").message == "gripper closed"
    assert result_of(rig, "set_gripper state=open").message == "gripper open"


def test_rviz_is_given_each_zone():
    markers = [each for each in Scene(config(folder=ROOT / "examples/crater")).zone if each.ns == "guards"]
    assert [each.text for each in markers if each.text] == ["Keep out: crater", "Keep in: yard"]
    assert len({each.id for each in markers}) == 4 and len(markers[2].points) == 5
