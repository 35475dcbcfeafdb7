"""Takes the ROS figures, with the default config, and prints each as JSON. Run it under scripts/with-ros."""

import contextlib
import dataclasses
import json
import os
import signal
import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import Figure
from curiosity_bt.rover.vocabulary import DEMO_COMMANDS
from curiosity_bt.tracing.reader import read_run
from support.model_server import HANG, ModelServer
from support.puppet import STOWED_RAD, GazeboStandIn, Puppet
from support.ros import STOWED, Rig

ABORTS = 21
FAILURES = 5
WINDOW_S = 10


@contextlib.contextmanager
def new_rig():
    with tempfile.TemporaryDirectory() as folder, Rig(folder, defaults={}) as rig:
        rig.env = {name: value for name, value in rig.env.items() if not name.startswith("OPENAI_")}
        rig.env["NO_PROXY"] = rig.env["no_proxy"] = "127.0.0.1"
        yield rig


class TimedPuppet(Puppet):
    stopped_s = None

    def hear(self, name):
        if name == "move_stop" and self.stopped_s is None:
            self.stopped_s = time.perf_counter()
        super().hear(name)


def round_trip_ms(rig, client):
    answered, asked_s = [], time.perf_counter()
    client.call_async(client.srv_type.Request()).add_done_callback(
        lambda _: answered.append(time.perf_counter())
    )
    return (rig.until(lambda: answered)[0] - asked_s) * 1000


def abort_latency():
    with new_rig() as rig:
        rover = TimedPuppet(rig)
        rover.tilt_rad = STOWED_RAD
        for name in ("adapter", "capture"):
            rig.start(name)
        rig.start("supervisor", goal="none")
        abort, latencies_ms, calls_ms = rig.client("/supervisor/abort"), [], []
        status = rig.client("/adapter/get_status")
        for number in range(ABORTS):
            handle = rig.send_goal(choice="drive distance_m=10")
            rig.until_moving()
            rig.spin(0.1 * number / ABORTS)  # Across the phases of a tick.
            rover.stopped_s, asked_s = None, time.perf_counter()
            abort.call_async(abort.srv_type.Request())
            latencies_ms.append((rig.until(lambda: rover.stopped_s) - asked_s) * 1000)
            assert rig.outcome(handle).outcome == "aborted"
            rig.until_still()
            calls_ms.append(round_trip_ms(rig, status))
    median_ms = statistics.median(latencies_ms)
    yield Figure("ROS: /supervisor/abort to /move_stop, median", median_ms, "ms")
    yield Figure(
        "ROS: the same against a plain service call", median_ms / statistics.median(calls_ms), "x", 10
    )
    yield Figure(f"ROS: /supervisor/abort to /move_stop, worst of {ABORTS}", max(latencies_ms), "ms")


def tick_rate():
    with new_rig() as rig, ModelServer(HANG) as server:
        rig.env["OPENAI_BASE_URL"] = server.url
        for name in ("rover_sim", "adapter", "capture"):
            rig.start(name)
        rig.start("supervisor", goal="none")
        handle = rig.send_goal()
        rig.until(server.asked.is_set)
        rig.spin(WINDOW_S)
        rig.call("/supervisor/abort")
        run = read_run(rig.outcome(handle).folder)
        last = next(event for event in run.events if event.data.get("abort"))
        # An abort comes between ticks: it has the time of the last one, and the number of the next.
        rate_hz = (last.tick - 1) / (last.ts - run.start.ts)
        error = abs(rate_hz / rig.config.tree.rate_hz - 1) * 100
    yield Figure("ROS: tick rate error while a model call hangs", error, "%", 5)


# A yardstick for the machine: a node that does nothing but wake at 20 Hz.
BARE_NODE = (
    "import rclpy; rclpy.init(); node = rclpy.create_node('bare');"
    "node.create_timer(0.05, lambda: None); print('up'); rclpy.spin(node)"
)


def idle_load(rig):
    """The share of a core that the four nodes use, all threads counted, and that of one bare node."""
    bare = rig.run(sys.executable, "-c", BARE_NODE)
    rig.hears(bare, "up")
    nodes = [
        *rig.start_all(without=["rover_sim"], hosted=()).values(),
        rig.start("visualizer", use_sim_time=True),
    ]
    rig.hears(nodes[0], "Waiting for a goal")
    rig.hears(nodes[-1], "Drawing on")
    rig.spin(3)

    def used_s(nodes):
        stats = [
            Path(f"/proc/{node.popen.pid}/stat").read_text().rpartition(")")[2].split() for node in nodes
        ]
        return sum(int(each[11]) + int(each[12]) for each in stats) / os.sysconf("SC_CLK_TCK")

    before_s = used_s(nodes), used_s([bare])
    rig.spin(3 * WINDOW_S)
    return [
        (used_s(each) - s) / (3 * WINDOW_S) * 100 for each, s in zip((nodes, [bare]), before_s, strict=True)
    ]


def idle_cpu():
    with new_rig() as rig:
        rig.start("rover_sim", use_sim_time=True)
        load, bare = idle_load(rig)
        yield Figure("ROS: four idle nodes beside rover_sim", load, "% core")
        yield Figure("ROS: the same against four bare nodes", load / (4 * bare), "x", 2)
    with new_rig() as rig:
        gazebo = GazeboStandIn(rig, period_s=0.01)
        rig.configure(ros={"pose_source": "odometry"})
        rig.node.create_timer(0.001, gazebo.publish_clock)
        for command in DEMO_COMMANDS:
            gazebo.offer(command)
        yield Figure(
            "ROS: the same with a fast /clock, 100 Hz joints and raw frames", idle_load(rig)[0], "% core"
        )


def stop_time(name, number, profile="curiosity"):
    with new_rig() as rig:
        sim = STOWED if profile == "curiosity" else {}
        rig.configure(sim=sim, ros={"discovery_s": 0}, robot={"profile": profile})
        nodes = rig.start_all(speed=1.0, hosted=())
        rig.send_goal(choice="drive distance_m=10")
        rig.until_moving()
        rig.spin(0.5)
        failed_s = time.monotonic()
        nodes[name].signal(number)
        rig.until_still()
        return time.monotonic() - failed_s


def dead_man():
    failures = {
        "supervisor killed": ("supervisor", signal.SIGKILL),
        "supervisor frozen": ("supervisor", signal.SIGSTOP),
        "supervisor of diff_drive killed": ("supervisor", signal.SIGKILL, "diff_drive"),
        "adapter killed": ("adapter", signal.SIGKILL),
    }
    for words, failure in failures.items():
        worst_s = max(stop_time(*failure) for _ in range(FAILURES))
        yield Figure(f"ROS: {words} mid-drive to wheels still, worst of {FAILURES}", worst_s, "s", 1)


if __name__ == "__main__":
    for take in (abort_latency, tick_rate, idle_cpu, dead_man):
        for figure in take():
            print(json.dumps(dataclasses.asdict(figure)), flush=True)
