"""Two robots in one ROS domain."""

import contextlib
from pathlib import Path
from unittest import mock

import pytest
import yaml

from curiosity_bt.common.errors import InputError
from curiosity_bt.missions.session import MissionRequest
from curiosity_bt.nodes.clients.session import RosSession
from curiosity_bt.nodes.common.namespace import in_namespace
from curiosity_bt.tracing.reader import read_run
from support.missions import ROOT, config
from support.puppet import Wheeled


def test_every_name_gets_the_namespace_once():
    settings = in_namespace(config("robot.namespace=/lab/one/", "topics.odometry=/model/lab/one/odometry"))

    assert settings.topics.odometry == "/model/lab/one/odometry"
    assert settings.topics.of_adapter("move_stop") == "/lab/one/adapter/move_stop"
    assert settings.service_of("open_arm") == "/lab/one/open_arm"
    assert settings.robot.signals["battery"].topic == "/lab/one/battery_state"
    assert settings.topics.tilt_joint == "mast_p_joint" and in_namespace(settings) == settings
    with pytest.raises(InputError, match="must be a ROS name"):
        config("robot.namespace=robot-1")


def test_the_two_robots_of_the_example_each_obey_only_their_own_supervisor(rig, monkeypatch):
    monkeypatch.chdir(rig.folder)
    rovers = {}
    for name in ("robot1", "robot2"):
        rig.configure(**yaml.safe_load((ROOT / "examples/two_robots" / name / "robot.yaml").read_text()))
        rovers[name] = rig.start_all(hosted=("rover_sim", "capture", "adapter", "supervisor"))

    def drive():
        with contextlib.closing(
            RosSession(config("robot.namespace=robot2", "ros.discovery_s=30"))
        ) as session:
            request = MissionRequest.of_choice("drive distance_m=0.3")
            return session.run(request, sink=print, approver=mock.Mock(), interrupted=bool)

    folder = Path(rig.beside(drive))

    assert folder.parent == rig.folder / "runs/robot2" and read_run(folder).outcome == "done"
    first, second = (rig.adapter_status(f"/{name}") for name in rovers)
    assert (first["x"], first["y"], first["may_move"]) == (0, 0, True)
    assert second["x"] >= 0.3 and second["y"] == 2
    assert rig.node.count_publishers("/clock") == 1


def test_a_second_adapter_on_the_same_names_is_refused(rig):
    Wheeled(rig)
    rig.configure(robot={"namespace": "robot1"}, ros={"lease_s": 1})
    rig.host("adapter")

    second = rig.start("adapter")

    assert rig.status_of(second) == 2
    assert "[robot1.adapter]: Another adapter serves /robot1/adapter/" in second.output
