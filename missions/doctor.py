"""Checks the set-up: the config, the key, the model's endpoint and the ROS packages."""

import asyncio
import contextlib
import importlib.util
import shutil
import time
from collections.abc import Iterator

from curiosity_bt.agent.client import Client, Completion, RequestFailed, request_body
from curiosity_bt.agent.director import Director, Rejected
from curiosity_bt.agent.schema import reply_schema
from curiosity_bt.config.endpoint import Endpoint
from curiosity_bt.config.errors import InputError
from curiosity_bt.config.schema import Config
from curiosity_bt.missions.checks import Check
from curiosity_bt.missions.preview import first_messages
from curiosity_bt.missions.wiring import make_orders

_SOURCE = "Source ROS 2 and your workspace, as docs/ros.md shows."
# What to import, whether the nodes need it, and what to do without it.
_MODULES = (
    ("rclpy", True, _SOURCE),
    ("curiosity_bt.srv", True, "Build this package with colcon, and source install/setup.bash."),
    ("launch_ros", False, "For ros2 launch: sudo apt install ros-$ROS_DISTRO-launch-ros"),
    ("py_trees_ros", False, "For the live viewer: sudo apt install ros-$ROS_DISTRO-py-trees-ros"),
    ("tf2_ros", False, "For X from TF: sudo apt install ros-$ROS_DISTRO-tf2-ros-py"),
)
_PROGRAMS = (
    ("rviz2", "sudo apt install ros-$ROS_DISTRO-rviz2"),
    ("py-trees-tree-viewer", "sudo apt install ros-$ROS_DISTRO-py-trees-ros-viewer"),
)


def check_model(config: Config | None) -> Iterator[Check]:
    """With a model set, this sends it one real first request."""
    try:
        endpoint = Endpoint.from_environment()
        if not endpoint.is_set:
            remedy = "To use a model, set OPENAI_API_KEY or OPENAI_BASE_URL, in the environment or in .env."
            yield Check("key", "warn", "none is set, so the baseline planner runs", remedy)
            return
        endpoint.check()
    except InputError as error:
        yield Check("key", "miss", "cannot be used", str(error))
        return
    yield Check("key", "ok", "OPENAI_API_KEY is set" if endpoint.api_key else "none, as suits a local server")
    if config is not None:
        yield _check_endpoint(config, endpoint)


def _check_endpoint(config: Config, endpoint: Endpoint) -> Check:
    orders = make_orders(None, config, planner="baseline", endpoint=endpoint)
    llm = orders.config.llm
    messages = first_messages(orders, passes=1)
    who = f"{llm.model} at {endpoint.host}"

    async def ask() -> Completion:
        async with contextlib.aclosing(Client(endpoint)) as client:
            body = request_body(llm, messages, reply_schema(orders.catalogue))
            return await client.complete(body, timeout_s=llm.timeout_s)

    began_s = time.monotonic()
    try:
        Director(()).check_reply(asyncio.run(ask()).content or "")
    except RequestFailed as error:
        return Check("model", "miss", f"{who} gave no completion", str(error))
    except Rejected as error:
        remedy = "Try another llm.response_format, a higher llm.choice_tokens, or a more capable model."
        return Check("model", "warn", f"{who} answered, but {error}", remedy)
    return Check("model", "ok", f"{who} made a well-formed choice in {time.monotonic() - began_s:.1f} s")


def check_ros_packages(*, needed: bool) -> Iterator[Check]:
    """Unless ROS is `needed`, its absence is one warning."""
    if not needed and not _can_import("rclpy"):
        yield Check("ROS 2", "warn", "is not sourced, which the embedded rover does not need", _SOURCE)
        return
    for name, is_essential, remedy in _MODULES:
        if _can_import(name):
            yield Check(name, "ok", "found")
        else:
            yield Check(name, "miss" if needed and is_essential else "warn", "not found", remedy)
    for name, remedy in _PROGRAMS:
        yield Check(name, "ok", "found") if shutil.which(name) else Check(name, "warn", "not found", remedy)


def _can_import(name: str) -> bool:
    return importlib.util.find_spec(name) is not None
