"""Starts the supervisor and the other nodes, on rover_sim or the Curiosity demo.

This runs in ROS's own Python, so it imports nothing of the package's.
"""

import atexit
import functools
import os
import re
import shutil
import sys

import yaml
from ament_index_python.packages import get_package_share_directory
from launch import LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    ExecuteProcess,
    LogInfo,
    OpaqueFunction,
    RegisterEventHandler,
    Shutdown,
)
from launch.event_handlers import OnProcessIO
from launch_ros.actions import Node

PACKAGE = "curiosity_bt"
SIM_IS_UP = b"rover_sim is up"
BAD_INPUT = 2
RVIZ_TOPICS = ("/visualization_marker_array", "/visualizer/capture", "/visualizer/trace")
SWITCH = ["true", "false", "True", "False"]
# The default, the choices and the meaning of each argument.
ARGUMENTS = {
    "rover": (
        "sim",
        ["sim", "curiosity", "external"],
        "The embedded rover, or a robot that is running already.",
    ),
    "goal": ("", None, "The first mission's goal. The default is the survey, and none waits."),
    "require": ("", None, "Its checks, between semicolons, such as 'at x_m=8 y_m=4'."),
    "plan": ("", None, "A file with a plan, which the first mission runs with no planner."),
    "planner": (
        "auto",
        None,
        "llm, baseline, random or FILE.py:Class. auto is llm if a key or server is set.",
    ),
    "config_dir": ("", None, "A folder of YAML files that overlay the defaults."),
    "namespace": ("", None, "Goes before every ROS name, such as robot1. Default: robot.namespace."),
    "out": ("", None, "The first run folder, which also holds the later ones. Default: a new one in runs/."),
    "approve": ("false", SWITCH, "Whether a subtree that drives waits for the operator."),
    "use_sim_time": ("true", SWITCH, "Whether the robot publishes /clock, as a simulator does."),
    "use_rviz": ("false", SWITCH, "Whether to open RViz."),
    "use_viewer": ("false", SWITCH, "Whether to open py-trees-tree-viewer."),
}


def generate_launch_description():
    declared = [
        DeclareLaunchArgument(name, default_value=default, choices=choices, description=description)
        for name, (default, choices, description) in ARGUMENTS.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=start)])


def start(context):
    given = {name: context.launch_configurations[name] for name in ARGUMENTS}
    given.update({name: given[name].lower() == "true" for name in ARGUMENTS if ARGUMENTS[name][1] is SWITCH})
    namespace = given["namespace"] = given["namespace"].strip("/")
    if not re.fullmatch(r"([A-Za-z_]\w*(/[A-Za-z_]\w*)*)?", namespace, re.ASCII):
        raise RuntimeError(
            "namespace:= must be a ROS name, of letters, digits and underscores, such as robot1."
        )
    node = functools.partial(node_in, namespace)
    common = {name: given[name] for name in ("config_dir", "use_sim_time")}
    mission = {name: given[name] for name in ("goal", "require", "plan", "planner", "out", "approve")}
    others = [
        node("adapter", common, respawn=True, on_exit=end_if_refused),
        *(node(name, common, respawn=True) for name in ("capture", "visualizer")),
        # It is given the time to confirm a standstill before it is pressed.
        node("supervisor", {**common, **mission}, on_exit=end, sigterm_timeout="15"),
        *windows(given),
    ]
    if given["rover"] != "sim":
        return others

    def once_up(event):
        """Until rover_sim has found the names free, the others could be talking to a real rover."""
        if SIM_IS_UP not in event.text or context.is_shutdown:
            return None
        actions, others[:] = others[:], []
        return actions

    rover = node("rover_sim", common, on_exit=end)
    return [RegisterEventHandler(OnProcessIO(target_action=rover, on_stdout=once_up)), rover]


def node_in(namespace, executable, parameters, *, respawn=False, **options):
    arguments = []
    for name, value in parameters.items():
        arguments += ["-p", f"{name}:={as_yaml(name, value)}"]
    return Node(
        package=PACKAGE,
        executable=executable,
        namespace=namespace or None,
        ros_arguments=arguments,
        output="screen",
        additional_env={
            "CURIOSITY_BT_LAUNCHED": "1",  # The node ends when this process does.
            "RCUTILS_CONSOLE_OUTPUT_FORMAT": os.environ.get("RCUTILS_CONSOLE_OUTPUT_FORMAT", "{message}"),
        },
        respawn=respawn,
        respawn_delay=2.0,
        **options,
    )


def as_yaml(name, value):
    """Text is quoted, or ROS would take a goal such as `no` or `[1]` for something else."""
    if isinstance(value, bool):
        return str(value).lower()
    try:
        text = os.fsencode(value).decode()
    except UnicodeError:
        raise RuntimeError(f"{name}:= is not UTF-8 text. Set the terminal to UTF-8.") from None
    return yaml.safe_dump(text, default_style='"', width=float("inf")).strip()


def end(event, context):
    """The launch is over when the rover or the supervisor is, and takes its exit status from them."""
    if event.returncode:
        atexit.register(exit_with, event.returncode if event.returncode > 0 else 128 - event.returncode)
    return None if context.is_shutdown else Shutdown(reason=f"{event.process_name} ended")


def end_if_refused(event, context):
    """Starting it again would not help."""
    return end(event, context) if event.returncode == BAD_INPUT else None


def exit_with(status):
    """`ros2 launch` knows only the statuses 0 and 1. By now it has ended every node."""
    sys.stdout.flush()
    os._exit(status)


def windows(given):
    preset = os.path.join(get_package_share_directory(PACKAGE), "config", "bt_demo.rviz")
    clock = f"use_sim_time:={str(given['use_sim_time']).lower()}"
    rviz = ["-d", preset, "--ros-args", "-p", clock]
    if namespace := given["namespace"]:
        remaps = [part for topic in RVIZ_TOPICS for part in ("-r", f"{topic}:=/{namespace}{topic}")]
        rviz = ["-f", f"{namespace}/odom", *rviz, *remaps]
    programs = {
        "use_rviz": ("rviz2", ["rviz2", *rviz]),
        "use_viewer": ("py-trees-ros-viewer", ["py-trees-tree-viewer"]),
    }
    for switch, (package, command) in programs.items():
        if given[switch] and shutil.which(command[0]):
            # The viewer may ignore SIGINT.
            yield ExecuteProcess(cmd=command, output="log", sigterm_timeout="2")
        elif given[switch]:
            yield LogInfo(msg=f"{command[0]} is not installed: sudo apt install ros-$ROS_DISTRO-{package}")
