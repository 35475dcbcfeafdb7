"""A ROS domain of one's own on loopback, with nodes as processes in it, and one that watches them."""

import contextlib
import fcntl
import importlib
import json
import os
import signal
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import rclpy
import yaml
from ament_index_python.packages import get_package_prefix
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import String
from std_srvs.srv import Trigger

from curiosity_bt.action import Mission
from curiosity_bt.config.loader import ConfigSource
from curiosity_bt.nodes.clients.client_node import ClientNode
from curiosity_bt.nodes.clients.rover_checks import Checkup
from curiosity_bt.nodes.common.inbox import latched, reliable
from curiosity_bt.nodes.common.sensors import Sensors

PATIENCE_S = 150
# Limits that a busy machine does not trip, even with the rover at several times real speed.
PATIENT = {
    "ros": {"lease_s": 5, "manual_drive_s": 300, "frame_wait_s": 30, "discovery_s": 0},
    "safety": {"state_max_age_s": 20, "silence_s": 3, "command_timeout_s": 6, "reply_timeout_s": 30},
    "tree": {"mast_timeout_s": 40, "sweep_timeout_s": 60, "capture_timeout_s": 60, "stall_timeout_s": 40},
}
STOWED = {"start_mast": "stowed"}
DOCK = """
from curiosity_bt.api import *
DOCK = Subtree(
    name="dock", description="Docks.", moves=True,
    build=lambda: CallAction("/dock", "curiosity_bt/action/Mission", {"goal": "home"}, moves=True),
)
"""
_DOMAINS = range(20, 70)


def executable(name):
    return f"{get_package_prefix('curiosity_bt')}/lib/curiosity_bt/{name}"


class Process:
    """A program in a process group of its own, with its output in a file."""

    def __init__(self, command, *, log, env, lock, stdin=subprocess.DEVNULL):
        self._log = log
        with log.open("wb") as output:
            self.popen = subprocess.Popen(
                command,
                cwd=log.parent,
                env=env,
                stdin=stdin,
                stdout=output,
                stderr=output,
                start_new_session=True,
                pass_fds=[lock.fileno()],  # One that outlives a killed test run keeps its domain taken.
            )

    @property
    def output(self):
        return self._log.read_text(errors="replace")

    def signal(self, number):
        self.popen.send_signal(number)

    def kill(self):
        with contextlib.suppress(ProcessLookupError):  # The group lasts while any child of it does.
            os.killpg(self.popen.pid, signal.SIGKILL)
        self.popen.wait()


class Rig(contextlib.AbstractContextManager):
    """All on one thread: the watching node's callbacks run while `until` waits."""

    def __init__(self, folder, defaults=PATIENT):
        self.folder = Path(folder)
        self.config_dir = self.folder / "config"
        self.config_dir.mkdir()
        self.processes = []
        self._settings = {}
        self.configure(**defaults)
        self._exits = contextlib.ExitStack()
        domain = self._free_domain()
        os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
        os.environ.pop("ROS_STATIC_PEERS", None)
        if os.environ.get("ROS_DISTRO") == "humble":
            os.environ["ROS_LOCALHOST_ONLY"] = "1"
        os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"] = str(Path(__file__).with_name("fastdds.xml"))
        os.environ["ROS_LOG_DIR"] = str(self.folder / "ros-log")
        self.env = {**os.environ, "ROS_DOMAIN_ID": str(domain), "PYTHONUNBUFFERED": "1"}
        self._context = rclpy.Context()
        rclpy.init(
            args=[], context=self._context, domain_id=domain, signal_handler_options=SignalHandlerOptions.NO
        )
        self._executor = SingleThreadedExecutor(context=self._context)
        self.node = self.add_node("rig")
        self._clients, self._endings = {}, []
        self.on_exit = self._endings.append
        self._sensors = self._missions = None

    def __exit__(self, *_):
        for process in self.processes:
            process.kill()
        for end in self._endings:
            end()
        if self._missions:
            self._missions.destroy()
        nodes = self._executor.get_nodes()
        self._executor.shutdown()
        for node in nodes:
            node.destroy_node()
        rclpy.shutdown(context=self._context)
        self._exits.close()

    def _free_domain(self):
        for domain in _DOMAINS:
            path = Path(tempfile.gettempdir(), f"curiosity_bt-{os.getuid()}-domain-{domain}")
            self._lock = self._exits.enter_context(path.open("w"))
            with contextlib.suppress(BlockingIOError):
                fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return domain
        raise RuntimeError("Every test domain is in use")

    def add_node(self, name, **options):
        node = rclpy.create_node(name, context=self._context, start_parameter_services=False, **options)
        self._executor.add_node(node)
        return node

    def configure(self, **sections):
        """Overlays the config of the processes that start from now on."""
        for name, values in sections.items():
            self._settings[name] = {**self._settings.get(name, {}), **values}
        if self._settings.get("robot", {}).get("profile") == "diff_drive":
            self._settings.get("tree", {}).pop("sweep_timeout_s", None)  # It has no mast.
        (self.config_dir / "thresholds.yaml").write_text(yaml.safe_dump(self._settings))

    @property
    def config(self):
        return ConfigSource(folder=self.config_dir).load()

    def run(self, *command, **options):
        log = self.folder / f"{len(self.processes)}-{Path(command[0]).name}.log"
        self.processes.append(Process(command, log=log, env=self.env, lock=self._lock, **options))
        return self.processes[-1]

    def start(self, name, **parameters):
        given = {"config_dir": str(self.config_dir), **parameters}
        arguments = [part for key, value in given.items() for part in ("-p", f"{key}:={json.dumps(value)}")]
        return self.run(executable(name), "--ros-args", *arguments)

    def host(self, name, **parameters):
        """A node in this process, which saves the second of CPU that a start costs. Returns its program."""
        given = {"config_dir": str(self.config_dir), **parameters}
        overrides = [Parameter(key, value=it) for key, it in given.items()]
        namespace = self._settings.get("robot", {}).get("namespace")
        node = self.add_node(name, namespace=namespace, parameter_overrides=overrides)
        program = importlib.import_module(f"curiosity_bt.nodes.{name}.node").PROGRAM(node)
        self.on_exit(program.close)
        return program

    def freeze(self, program):
        """From now on a hosted node does nothing, as if it had been killed."""
        self._executor.remove_node(program.node)
        self.on_exit(program.node.destroy_node)

    def beside(self, work):
        """Runs a client of the command line on a thread, in this domain, and returns its result."""
        with (
            mock.patch.dict(os.environ, ROS_DOMAIN_ID=self.env["ROS_DOMAIN_ID"]),
            ThreadPoolExecutor() as pool,
        ):
            return self.result(pool.submit(work))

    def doctor_misses(self, *texts, folder=None):
        """Waits until what `doctor --ros` finds to be wrong holds each of the texts."""
        config = ConfigSource(folder=folder or self.config_dir).load()

        def has_found(checkup):
            found = (*checkup.of_rover(), *checkup.of_nodes())
            misses = " ".join(
                f"{each.name}: {each.detail} {each.remedy}" for each in found if each.verdict == "miss"
            )
            return all(text in misses for text in texts)

        def look():
            with contextlib.closing(ClientNode("doctor", config)) as client:
                checkup = Checkup(client, config, folder)
                return client.wait_for(lambda: has_found(checkup), PATIENCE_S / 3)

        assert self.beside(look)

    def start_all(self, *, speed=4.0, without=(), hosted=("capture", "adapter"), **supervisor):
        """rover_sim, the adapter, the capture node and a supervisor, which waits by default. By name."""
        parameters = {
            "supervisor": {"goal": "none", **supervisor},
            "capture": {},
            "adapter": {},
            "rover_sim": {"speed": speed},
        }
        return {
            name: (self.host if name in hosted else self.start)(name, use_sim_time=True, **each)
            for name, each in parameters.items()
            if name not in without
        }

    def until(self, holds, timeout_s=PATIENCE_S):
        """Returns what `holds` returned, once that is true."""
        deadline_s = time.monotonic() + timeout_s
        while not (result := holds()):
            assert time.monotonic() < deadline_s, "it never happened"
            self.spin(0.02)
        return result

    def spin(self, duration_s):
        deadline_s = time.monotonic() + duration_s
        while time.monotonic() < deadline_s:
            # With another timeout rclpy would begin its round anew, and never get to the last callbacks.
            self._executor.spin_once(timeout_sec=0.02)

    def hears(self, process, text):
        self.until(lambda: text in process.output)

    def status_of(self, process):
        self.until(lambda: process.popen.poll() is not None)
        assert "Traceback" not in process.output
        return process.popen.returncode

    def record(self, kind, topic, qos=None):
        """A list that a topic's messages are added to."""
        messages = []
        self.node.create_subscription(kind, topic, messages.append, qos or reliable(100))
        return messages

    def trace(self):
        """A list that the events of /trace/events are added to, as dicts."""
        events = []
        self.node.create_subscription(
            String, "/trace/events", lambda message: events.append(json.loads(message.data)), latched(256)
        )
        return events

    def client(self, name, kind=Trigger):
        if name not in self._clients:
            self._clients[name] = self.node.create_client(kind, name)
        self.until(self._clients[name].service_is_ready)
        return self._clients[name]

    def result(self, future):
        self.until(future.done)
        return future.result()

    def call(self, name, kind=Trigger, **fields):
        return self.result(self.client(name, kind).call_async(kind.Request(**fields)))

    def adapter_status(self, namespace=""):
        return json.loads(self.call(f"{namespace}/adapter/get_status").message)

    def send_goal(self, feedback=None, **fields):
        self._missions = self._missions or ActionClient(self.node, Mission, "/supervisor/mission")
        self.until(self._missions.server_is_ready)
        return self.result(self._missions.send_goal_async(Mission.Goal(**fields), feedback_callback=feedback))

    def outcome(self, handle):
        return self.result(handle.get_result_async()).result

    def fly(self, **fields):
        return self.outcome(self.send_goal(**fields))

    def speed_mps(self):
        """The wheels' speed as /joint_states shows it, or None before it does."""
        if self._sensors is None:
            config = self.config
            ros = config.ros.model_copy(update={"pose_source": "odometry"})
            self._sensors = Sensors(self.node, config.model_copy(update={"ros": ros}))
        self._sensors.poll()
        return self._sensors.joints and self._sensors.joints.wheel_speed_mps

    def until_moving(self):
        self.until(lambda: (self.speed_mps() or 0) > 0.19)

    def until_still(self):
        self.until(lambda: self.speed_mps() == 0)
