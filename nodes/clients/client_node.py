"""A node for the command line, which is spun only while something is waited for."""

import os
import time
from collections.abc import Callable
from typing import Any

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from curiosity_bt.common.errors import InputError
from curiosity_bt.config.schema import Config


def launch_command(config: Config, *arguments: str) -> str:
    """What starts the nodes that a client with these settings talks to."""
    namespace = [f"namespace:={config.robot.namespace}"] if config.robot.namespace else []
    return " ".join(["ros2 launch curiosity_bt bt_demo.launch.py", *arguments, *namespace, "goal:=none"])


class ClientNode:
    """It has a context of its own, and leaves the signals to the program."""

    def __init__(self, name: str, config: Config) -> None:
        self.patience_s = max(3 * config.ros.discovery_s, 1.0)
        self._context = rclpy.Context()
        try:
            rclpy.init(args=[], context=self._context, signal_handler_options=SignalHandlerOptions.NO)
            self.node = rclpy.create_node(f"{name}_{os.getpid()}", context=self._context)
        except Exception as error:  # rclpy's errors share no base.
            raise InputError(
                f"ROS cannot start: {error}. Check ROS_DOMAIN_ID and RMW_IMPLEMENTATION."
            ) from error
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)

    @property
    def domain(self) -> str:
        return f"ROS_DOMAIN_ID {os.environ.get('ROS_DOMAIN_ID') or 0}"

    def wait_for(self, holds: Callable[[], object], timeout_s: float | None = None) -> bool:
        """Spins until `holds`, by default for as long as discovery may take. Returns whether it does."""
        deadline_s = time.monotonic() + (self.patience_s if timeout_s is None else timeout_s)
        while not holds():
            if time.monotonic() > deadline_s:
                return False
            self._executor.spin_once(timeout_sec=0.02)
        return True

    def call(self, client: Any, request: Any) -> Any:
        """The response, or None if none comes."""
        if not self.wait_for(client.service_is_ready):
            return None
        reply = client.call_async(request)
        return reply.result() if self.wait_for(reply.done) else None

    def close(self) -> None:
        self._executor.shutdown()
        self.node.destroy_node()
        rclpy.shutdown(context=self._context)
