"""Checks the set-up: the config, the key, the model's endpoint and the ROS packages."""

import asyncio
import importlib.util
import shutil
import time
from collections.abc import Iterator

from curiosity_bt.agent.llm.endpoint import Endpoint
from curiosity_bt.agent.llm.http.client import Client
from curiosity_bt.agent.planner import Decision, PlannerError
from curiosity_bt.common.errors import InputError
from curiosity_bt.config.schema import Config
from curiosity_bt.missions.embedded import first_briefing
from curiosity_bt.missions.spec import make_spec
from curiosity_bt.nodes.clients.finding import Finding

_SOURCE = "Source ROS 2 and your workspace, as docs/ros.md shows."
# What to import, whether the nodes need it, and what to do without it.
_MODULES = (
    ("rclpy", True, _SOURCE),
    ("curiosity_bt.srv", True, "Build this package with colcon, and source install/setup.bash."),
    ("launch_ros", False, "For ros2 launch: sudo apt install ros-$ROS_DISTRO-launch-ros"),
    ("py_trees_ros", False, "For the live viewer: sudo apt install ros-$ROS_DISTRO-py-trees-ros"),
    ("tf2_ros", False, "For X from TF: sudo apt install ros-$ROS_DISTRO-tf2-ros-py"),
)
_BETTER_REPLIES = "Try another llm.response_format, a higher llm.choice_tokens, or a more capable model."
_MODELS_SHOWN = 10
_PROGRAMS = (
    ("rviz2", "sudo apt install ros-$ROS_DISTRO-rviz2"),
    ("py-trees-tree-viewer", "sudo apt install ros-$ROS_DISTRO-py-trees-ros-viewer"),
)


def check_model(config: Config | None) -> Iterator[Finding]:
    """With a model set, this has it make the first decision of a survey, as a mission would."""
    try:
        endpoint = Endpoint.from_environment()
        if not endpoint.is_set:
            remedy = "To use a model, set OPENAI_API_KEY or OPENAI_BASE_URL, in the environment or in .env."
            yield Finding("key", "warn", "none is set, so the baseline planner runs", remedy)
            return
        endpoint.check()
    except InputError as error:
        yield Finding("model", "miss", "cannot be asked", str(error))
        return
    source = endpoint.origins.get("OPENAI_API_KEY")
    yield Finding(
        "key", "ok", f"OPENAI_API_KEY is set, in {source}" if source else "none, as suits a local server"
    )
    try:
        yield from _check_endpoint(config, endpoint) if config else ()
    except InputError as error:
        yield Finding("model", "miss", "cannot be asked", str(error))


def _check_endpoint(config: Config, endpoint: Endpoint) -> Iterator[Finding]:
    # A check reports a busy or silent server at once, where a mission would wait for it.
    hasty = config.model_copy(update={"llm": config.llm.model_copy(update={"max_retries": 0})})
    spec = make_spec(None, hasty, kind="survey", planner="llm", endpoint=endpoint)
    llm, briefing, began_s = spec.config.llm, first_briefing(spec), time.monotonic()
    who = f"{llm.model} at {endpoint.host}"
    last: Decision | PlannerError
    try:
        last = spec.planner.decide(briefing)
    except PlannerError as error:
        last = error
    earlier = [briefing.channel.answers.get() for _ in range(briefing.channel.answers.qsize())]
    if isinstance(last, PlannerError):
        is_unknown = last.details.get("cause") == "not_found"
        others = asyncio.run(_models(endpoint.hiding(llm), llm.timeout_s)) if is_unknown else []
        advice = _BETTER_REPLIES if "flaw" in last.details else ""
        offer = f"The server's models include: {', '.join(others[:_MODELS_SHOWN])}." if others else ""
        remedy = "\n".join(filter(None, (last.reason, advice, offer)))
        yield Finding("model", "miss", f"{who} gave no usable reply", remedy)
    elif blocked := [each["name"] for each in last.details.get("changes", ()) if each["kind"] == "blocked"]:
        yield Finding("model", "miss", f"{who} chose {blocked[0]}, which is not offered", _BETTER_REPLIES)
    else:
        served = last.details.get("served_model", llm.model)
        detail = f"{who} made a well-formed choice in {time.monotonic() - began_s:.1f} s"
        yield Finding(
            "model", "ok", detail if served == llm.model else f"{detail}; the server calls it {served}"
        )
        if rejected := [
            each.reason for each in earlier if isinstance(each, PlannerError) and "flaw" in each.details
        ]:
            yield Finding("replies", "warn", f"{len(rejected)} had to be asked for again", rejected[-1])
    if learned := last.details.get("learned"):
        lines = "\n".join(["llm:", *(f"  {name}: {value}" for name, value in learned.items())])
        yield Finding(
            "server", "ok", "needs these settings. A run finds them too, or put them in llm.yaml:", lines
        )
    if llm.prices and llm.model not in llm.prices:
        yield Finding("prices", "warn", f"llm.prices lacks {llm.model}, so totals show no money")


async def _models(endpoint: Endpoint, timeout_s: float) -> list[str]:
    async with Client(endpoint) as client:
        return await client.models(timeout_s=timeout_s)


def check_ros_packages(*, needed: bool) -> Iterator[Finding]:
    """Unless ROS is `needed`, its absence is one warning."""
    if not needed and not _can_import("rclpy"):
        yield Finding("ROS 2", "warn", "is not sourced, which the embedded rover does not need", _SOURCE)
        return
    for name, is_essential, remedy in _MODULES:
        if _can_import(name):
            yield Finding(name, "ok", "found")
        else:
            yield Finding(name, "miss" if needed and is_essential else "warn", "not found", remedy)
    for name, remedy in _PROGRAMS:
        yield (
            Finding(name, "ok", "found") if shutil.which(name) else Finding(name, "warn", "not found", remedy)
        )


def _can_import(name: str) -> bool:
    return importlib.util.find_spec(name) is not None
