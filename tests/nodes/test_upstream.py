"""With what only a full installation has: launch, tf2_ros, py_trees_ros, and the Curiosity demo's nodes."""

import importlib.util
import os
import re
import shutil
import signal

import pytest
from ament_index_python.packages import get_packages_with_prefixes
from geometry_msgs.msg import TransformStamped

from curiosity_bt.nodes.common.inbox import latched
from curiosity_bt.srv import CaptureAndScore
from curiosity_bt.tracing.audit import audit
from curiosity_bt.tracing.reader import read_run
from support.missions import ROOT
from support.model_server import choose
from support.puppet import STILL, STOWED_RAD, Dock, GazeboStandIn, Puppet, Wheeled, jpeg_frame
from support.ros import STOWED


def needs(*modules):
    absent = [name for name in modules if importlib.util.find_spec(name) is None]
    return pytest.mark.skipif(bool(absent), reason=f"needs {', '.join(absent)}, from a full ROS installation")


needs_launch = needs("launch_ros", "ros2launch")
needs_demo = pytest.mark.skipif(
    not {"curiosity_rover_demo", "curiosity_gazebo"} <= set(get_packages_with_prefixes()),
    reason="needs the packages of the Space ROS Curiosity demo",
)


def launch(rig, *arguments, file=("curiosity_bt", "bt_demo.launch.py")):
    return rig.run("ros2", "launch", *file, f"config_dir:={rig.config_dir}", *arguments)


def link(rig, parent, child, x_m, *, age_s=0):
    stamped = TransformStamped(child_frame_id=child)
    stamped.header.frame_id, stamped.header.stamp = parent, rig.node.get_clock().now().to_msg()
    stamped.header.stamp.sec -= age_s
    stamped.transform.translation.x = x_m
    return stamped


def start_demo(rig):
    """The demo's own nodes by name, with a stand-in for Gazebo."""
    gazebo = GazeboStandIn(rig, speed=2.0)
    prefixes = get_packages_with_prefixes()
    packages = dict.fromkeys(("run_demo", "move_wheel", "move_mast"), "curiosity_rover_demo")
    nodes = {
        name: rig.run(f"{prefixes[package]}/lib/{package}/{name}", "--ros-args", "-p", "use_sim_time:=true")
        for name, package in {**packages, "odom_tf_publisher": "curiosity_gazebo"}.items()
    }
    return gazebo, nodes


@needs_launch
def test_the_launch_file_surveys_stays_up_and_ends_cleanly(rig):
    launched = launch(rig)
    rig.hears(launched, "report.html")

    (folder,) = (rig.folder / "runs").iterdir()
    assert read_run(folder).outcome == "success" and "hypothesis" in launched.output
    assert rig.fly(kind="question").outcome == "answered"
    launched.signal(signal.SIGINT)
    assert rig.status_of(launched) == 0
    assert launched.output.count("process has finished cleanly") == 5


@needs_launch
@pytest.mark.parametrize("goal", ["y", "1e3", "[a]: '地面' \"$(env HOME)\" # {b} \\n --ros-args"])
def test_by_path_the_launch_file_passes_a_goal_on_as_text(rig, goal):
    launched = launch(rig, f"goal:={goal}", "out:=007", file=[str(ROOT / "launch/bt_demo.launch.py")])

    rig.hears(launched, "report.html")

    assert read_run(rig.folder / "007").start.data["goal"] == goal


@needs_launch
def test_beside_another_rover_the_launch_ends_and_has_told_it_nothing(rig):
    rover = Puppet(rig)
    rig.configure(ros={"discovery_s": 5})

    launched = launch(rig)

    assert rig.status_of(launched) == 2
    assert "A rover already answers" in launched.output and "supervisor" not in launched.output
    assert rover.heard == []


@needs_launch
def test_two_launches_survey_side_by_side_and_a_third_on_the_same_names_ends(rig):
    launches = [launch(rig, f"namespace:={name}") for name in ("robot1", "robot2")]
    for launched, name in zip(launches, ("robot1", "robot2"), strict=True):
        rig.hears(launched, "report.html")
        (folder,) = (rig.folder / "runs" / name).iterdir()
        assert read_run(folder).outcome == "success" and f"TF {name}/odom" in launched.output

    third = launch(rig, "namespace:=robot1", "rover:=curiosity", "goal:=none")

    assert rig.status_of(third) == 2 and "Another adapter serves" in third.output


@needs_launch
def test_when_the_launch_is_terminated_its_nodes_stop_the_rover_and_end(rig):
    rig.configure(sim=STOWED)
    launched = launch(rig, "goal:=none", "out:=run")
    rig.send_goal(choice="drive distance_m=10")
    rig.until_moving()

    launched.signal(signal.SIGTERM)

    rig.until(lambda: rig.node.get_node_names() == ["rig"])
    run = read_run(rig.folder / "run")
    assert run.outcome == "aborted" and run.summary.data["state"]["speed"] == 0


@needs_launch
def test_with_no_demo_to_attach_to_the_launch_gives_up_and_ends_its_nodes(rig):
    rig.configure(ros={"startup_timeout_s": 2})

    launched = launch(rig, "rover:=curiosity")

    assert rig.status_of(launched) == 1 and "Gave up after 2 s" in launched.output
    rig.until(lambda: rig.node.get_node_names() == ["rig"])


@needs_launch
def test_when_the_supervisor_is_killed_the_launch_ends_no_node_before_a_moving_action_is_cancelled(rig):
    Wheeled(rig)
    dock = Dock(rig)
    launched = launch(rig, "rover:=external", "use_sim_time:=false", "goal:=none")
    rig.send_goal(choice="dock")
    rig.until(lambda: dock.drives)

    os.kill(int(re.search(r"supervisor-\d+\]: process started with pid \[(\d+)", launched.output)[1]), 9)

    assert rig.status_of(launched) == 128 + 9 and not dock.drives


@needs_launch
def test_the_launch_exits_with_3_after_a_mere_claim(rig, server):
    server.play(choose("finish", outcome="done", answer="Surely."))
    rig.env.update(OPENAI_BASE_URL=server.url)
    launched = launch(rig, "goal:=Look about")
    rig.hears(launched, "report.html")

    launched.signal(signal.SIGINT)

    assert rig.status_of(launched) == 3


@needs("tf2_ros")
def test_the_pose_is_in_the_map_where_tf_has_one_and_its_corrections_are_no_jump(rig):
    import tf2_ros

    Wheeled(rig).x_m = 1.0
    sender = tf2_ros.TransformBroadcaster(rig.node)
    links = [("map", "odom", 3.0), ("odom", "base_link", 1.0)]
    rig.node.create_timer(0.1, lambda: sender.sendTransform([link(rig, *each) for each in links]))
    rig.host("adapter")

    rig.until(lambda: rig.adapter_status()["x"] == 4)
    jumps = rig.adapter_status().get("jumps", 0)  # It may have heard the odometry before the map.

    links[0] = ("map", "odom", 3.5)
    rig.until(lambda: rig.adapter_status()["x"] == 4.5)
    assert rig.adapter_status().get("jumps", 0) == jumps

    links[1] = ("odom", "base_link", 1.5)
    rig.until(lambda: rig.adapter_status().get("jumps", 0) == jumps + 1)


@needs("tf2_ros")
def test_late_tf_is_stale_and_named(rig):
    import tf2_ros

    Puppet(rig)
    rig.configure(ros={"pose_source": "tf"})
    sender = tf2_ros.TransformBroadcaster(rig.node)
    rig.node.create_timer(
        0.1, lambda: sender.sendTransform(link(rig, "odom", "base_footprint", 0.0, age_s=60))
    )
    rig.host("adapter")

    rig.until(lambda: "TF odom -> base_footprint is stamped 6" in rig.adapter_status()["reason"])


@needs("tf2_ros")
def test_the_score_comes_from_tf_and_not_from_odometry(rig):
    import tf2_ros

    rover = Puppet(rig)
    rover.frame = jpeg_frame()
    rig.configure(ros={"pose_source": "tf"})

    fixed, moving = tf2_ros.StaticTransformBroadcaster(rig.node), tf2_ros.TransformBroadcaster(rig.node)
    fixed.sendTransform(link(rig, "body", "base_footprint", 1.0))
    rig.node.create_timer(0.1, lambda: moving.sendTransform(link(rig, "/odom", "body", 2.0)))
    rig.start("capture")

    assert rig.call("/capture_and_score", CaptureAndScore).score == 0.6


@needs("py_trees_ros")
def test_the_snapshot_stream_and_the_watcher_show_each_subtree_its_reason_and_a_refusal(rig, server):
    from py_trees_ros_interfaces.msg import BehaviourTree
    from py_trees_ros_interfaces.srv import OpenSnapshotStream

    reason = "暗いのは<b>場所</b>のせいだ"
    server.play(choose("drive", reason, distance_m=3), choose("relocate", "Stow first.", distance_m=4.5))
    rig.env.update(OPENAI_BASE_URL=server.url)
    rig.start_all()
    request = OpenSnapshotStream.Request()
    request.parameters.blackboard_data, request.parameters.snapshot_period = True, 2.0
    opened = rig.result(
        rig.client("/supervisor/snapshot_streams/open", OpenSnapshotStream).call_async(request)
    )

    snapshots = rig.record(BehaviourTree, opened.topic_name, latched(100))
    watcher = rig.run(shutil.which("py-trees-tree-watcher"))
    rig.until(lambda: snapshots and "Supervisor" in watcher.output)

    result = rig.fly()

    assert reason in [event.message for event in read_run(result.folder).events]
    seen = {(node.name, node.message) for snapshot in snapshots for node in snapshot.behaviours}
    assert {
        ("drive(distance_m=3)", "暗いのは‹b›場所‹/b›のせいだ"),
        ("relocate(distance_m=4.5)", "Stow first."),
    } <= seen
    assert ("Drive 3 m", "Precondition failed: Need to close mast") in seen
    board = {item.key: item.value for item in snapshots[-1].blackboard_on_visited_path}
    assert board["/subtree"] == "#2 relocate(distance_m=4.5)"
    assert board["/last_refusal"] == "drive: Need to close mast"
    for words in ("relocate(distance_m=4.5)", "Stow first.", "Need to close mast"):
        assert words in watcher.output


@needs_launch
@needs_demo
def test_a_survey_succeeds_on_the_demos_own_nodes(rig):
    gazebo, _ = start_demo(rig)

    launched = launch(rig, "rover:=curiosity", "out:=run")
    rig.hears(launched, "report.html")

    run = read_run(rig.folder / "run")
    assert (
        run.outcome == "success" and not audit(run).breaches and "The pose comes from TF" in launched.output
    )
    assert gazebo.x_m >= 4 and gazebo.unsafe_s == 0 and gazebo.rates == STILL
    assert rig.fly(choice="close_mast").ok and rig.fly(choice="turn direction=left angle_deg=10").ok
    assert gazebo.yaw_rad > 0.17


@needs_demo
@pytest.mark.parametrize("what_dies", ["run_demo", "move_wheel", "the bridge"])
def test_a_stop_reaches_the_wheels_whichever_part_of_the_demo_has_died(rig, what_dies):
    gazebo, nodes = start_demo(rig)
    gazebo.tilt_rad = STOWED_RAD
    rig.start("adapter", use_sim_time=True)
    rig.until(lambda: rig.call("/adapter/move_forward").success)
    rig.until(lambda: gazebo.rates != STILL)
    if what_dies in nodes:
        nodes[what_dies].kill()
    else:
        gazebo.has_bridge = False

    assert rig.call("/adapter/move_stop").success

    rig.until(lambda: gazebo.rates == STILL and not rig.adapter_status()["moving"])
