"""Pause, resume and hints over ROS, and an MCP client as the planner."""

import asyncio
import json

from std_msgs.msg import String

from curiosity_bt.config.loader import ConfigSource
from curiosity_bt.missions.replay import Replay
from curiosity_bt.tracing.audit import audit
from curiosity_bt.tracing.reader import read_run
from support.mcp_client import call, client_of, until_over, while_driving
from support.ros import STOWED, executable


def assert_sound(folder, outcome):
    run = read_run(folder)
    replay = Replay(run, ConfigSource())
    replay.run()
    assert (run.outcome, audit(run).breaches, replay.difference()) == (outcome, (), None)
    return run


def test_a_drive_is_paused_and_resumed_and_a_stop_word_as_a_hint_aborts(rig):
    rig.configure(sim=STOWED, ros={"lease_s": 1.5})
    rig.start_all(speed=1.0)
    events, hints = rig.trace(), rig.node.create_publisher(String, "/supervisor/hint", 10)
    assert rig.call("/supervisor/pause").message == "No mission is running."
    rig.client("/supervisor/resume")
    rig.until(hints.get_subscription_count)
    drive = rig.send_goal(choice="drive distance_m=2")
    rig.until_moving()
    assert rig.call("/supervisor/pause").success
    rig.until_still()
    hints.publish(String(data="北へ"))
    rig.until(lambda: any(event["message"] == "北へ" for event in events))
    assert rig.speed_mps() == 0 and not [event for event in events if event["kind"] == "RESULT"]
    assert rig.call("/supervisor/resume").success
    assert 2 <= assert_sound(rig.outcome(drive).folder, "done").totals["distance_m"] < 3.5

    drive = rig.send_goal(choice="drive distance_m=10")
    rig.until_moving()
    hints.publish(String(data="ＳＴＯＰ"))
    assert rig.outcome(drive).outcome == "aborted"


def test_an_mcp_client_plans_on_ros_and_a_planner_that_falls_silent_is_aborted(rig):
    rig.configure(sim=STOWED, ros={"lease_s": 2})
    rig.start_all(speed=1.0)
    arguments = ("--ros", "--config", rig.config_dir, "--set", "ros.discovery_s=15")

    async def plan():
        async with client_of(*arguments, command=[executable("curiosity-bt")], env=rig.env) as client:
            (await while_driving(client)).cancel()
            cancelled = await until_over(client)
            assert cancelled["state"]["speed"] == 0
            await call(client, "start_mission", goal="Take a picture", require=["pictures"])
            assert (await call(client, "capture"))["result"] == "Mast is closed"
            await call(client, "open_mast")
            return cancelled, await call(client, "capture")

    cancelled, taken = rig.beside(lambda: asyncio.run(plan()))
    assert_sound(cancelled["folder"], "aborted")
    assert (
        len(taken["pictures"]) == 1
        and assert_sound(taken["folder"], "success").start.data["planner"] == "mcp"
    )

    words = rig.node.create_publisher(String, "/supervisor/decision", 10)
    rig.until(words.get_subscription_count)
    handle = rig.send_goal(goal="Wait", external=True)
    words.publish(String(data=json.dumps({"goal_id": "another", "number": 1, "subtree": "close_mast"})))
    result = rig.outcome(handle)
    assert "planner fell silent" in result.message and read_run(result.folder).totals["decisions"] == 0
