"""These tests need ROS, and this package built: run them with `make test-ros`."""

import importlib.util
import os

import pytest

if importlib.util.find_spec("rclpy") is None or importlib.util.find_spec("curiosity_bt.srv") is None:
    if os.environ.get("CI") and os.environ.get("CURIOSITY_BT_WITH_ROS"):
        raise pytest.UsageError(
            "scripts/with-ros gave no rclpy, and in CI the ROS tests may not be left out."
        )
    collect_ignore_glob = ["test_*.py"]


@pytest.fixture
def rig(tmp_path):
    from support.ros import Rig

    with Rig(tmp_path) as running:
        yield running
        for process in running.processes:  # pytest shows this when the test has failed.
            print(*process.popen.args, "\n", process.output[-6000:])
    assert not [process.popen.args for process in running.processes if "Traceback" in process.output]
