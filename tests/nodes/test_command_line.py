"""`curiosity-bt console --ros` and `doctor --ros`, as the ROS package installs them."""

import signal
import subprocess

from rclpy.action import ActionServer
from std_msgs.msg import String
from std_srvs.srv import Trigger

from curiosity_bt.action import Mission
from curiosity_bt.nodes.common.agreement import Settings
from curiosity_bt.nodes.common.inbox import Unserved, latched
from curiosity_bt.rover.vocabulary import DEMO_COMMANDS, Command
from support.puppet import Puppet, jpeg_frame
from support.ros import STOWED, executable


def command(rig, name, *, discovery_s=15, **options):
    arguments = ["--ros", "--config", str(rig.config_dir), "--set", f"ros.discovery_s={discovery_s}"]
    rig.env["COLUMNS"] = "200"
    return rig.run(executable("curiosity-bt"), name, *arguments, **options)


def type_in(process, *lines):
    process.popen.stdin.write("".join(f"{line}\n" for line in lines).encode())
    process.popen.stdin.flush()


def test_the_console_runs_goals_and_subtrees_and_relays_approval(rig):
    rig.start_all(approve=True)
    console = command(rig, "console", stdin=subprocess.PIPE)

    type_in(console, ":run drive distance_m=1", "y", ":run relocate distance_m=9", "distance_m=4.5")
    type_in(
        console,
        ":run drive distance_m=2",
        "n too far",
        "現在のローバーの状態を教えて",
        ":tree",
        ":stop",
        ":quit",
    )

    assert rig.status_of(console) == 0
    for words in (
        "Need to close mast",
        "The operator changed relocate(distance_m=9) to relocate(distance_m=4.5)",
        "passes",
        "Rejected by the operator: too far",
        "answered",
        "report.html",
        "Supervisor",
        "Sent a stop. No mission ran.",
    ):
        assert words in console.output


def test_ctrl_c_in_the_console_stops_the_mission_and_keeps_the_console(rig):
    rig.configure(sim=STOWED)
    rig.start_all(speed=0.25)
    console = command(rig, "console", stdin=subprocess.PIPE)
    type_in(console, ":run drive distance_m=10")
    rig.until_moving()

    console.signal(signal.SIGINT)

    rig.hears(console, "aborted")
    rig.until_still()
    type_in(console, ":run fly", ":status", ":quit")
    assert rig.status_of(console) == 2
    assert "No subtree 'fly'" in console.output and "mast stowed, may move" in console.output


def test_a_goal_that_is_not_confirmed_may_be_running_so_the_console_aborts_it(rig):
    aborted = Trigger.Response(success=True, message="Sent a stop, and aborted the mission.")
    rig.node.create_service(Trigger, "/supervisor/abort", lambda *_: aborted)
    mute = ActionServer(rig.node, Mission, "/supervisor/mission", print, callback_group=Unserved())
    settings = rig.node.create_publisher(String, "/curiosity_bt/settings/supervisor", latched())
    settings.publish(String(data=Settings.of("supervisor", rig.config, None).model_dump_json()))
    console = command(rig, "console", discovery_s=3, stdin=subprocess.PIPE)

    type_in(console, "Look about", ":quit")

    assert rig.status_of(console) == 2
    assert f"did not confirm the goal. {aborted.message}" in console.output
    mute.destroy()


def test_with_no_supervisor_the_console_says_how_to_start_one(rig):
    console = command(rig, "console", discovery_s=0)

    assert rig.status_of(console) == 2
    assert "ros2 launch curiosity_bt bt_demo.launch.py" in console.output


def test_doctor_passes_a_whole_rover(rig):
    nodes = rig.start_all(without=["adapter"])
    rig.hears(nodes["rover_sim"], "is up")
    rig.client("/supervisor/abort")

    doctor = command(rig, "doctor", discovery_s=4)

    assert rig.status_of(doctor) == 0
    for name in (
        *(f"/{each.value}" for each in DEMO_COMMANDS),
        "/clock",
        "/joint_states",
        "/cmd_vel",
        "camera",
        "supervisor",
    ):
        assert f"ok    {name}:" in doctor.output
    assert "rmw_cyclonedds_cpp" in doctor.output and "warn  adapter: is not running" in doctor.output


def test_doctor_names_each_miss_with_a_remedy_and_commands_nothing(rig):
    rover = Puppet(rig, services=set(Command) - {Command.MAST_ROTATE})
    rover.frame, rover.has_pose = jpeg_frame(), False
    rig.configure(topics={"tilt_joint": "neck"})

    doctor = command(rig, "doctor", discovery_s=1.5)

    assert rig.status_of(doctor) == 1
    lines = doctor.output.splitlines()
    misses = {line[6:]: lines[number + 1] for number, line in enumerate(lines) if line.startswith("miss")}
    odometry = f"{rig.config.topics.odometry}: is silent"
    assert {
        "/mast_rotate: is not offered",
        "/clock: is silent",
        "/joint_states: lacks neck",
        odometry,
    } <= set(misses)
    assert all(remedy.startswith("      ") for remedy in misses.values())
    assert rover.heard == []
