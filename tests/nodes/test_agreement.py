"""A setting that is given in one place, and is not in force where it acts, is refused by name."""

import pytest
import yaml
from std_msgs.msg import String

from curiosity_bt.common.errors import InputError
from curiosity_bt.config.loader import ConfigSource
from curiosity_bt.nodes.clients.session import RosSession
from curiosity_bt.nodes.common.agreement import CLIENT, Settings
from curiosity_bt.nodes.common.inbox import latched
from support.puppet import STOWED_RAD, Puppet

CRATER = {"guards": {"crater": {"keep_out": {"x_m": 3, "y_m": 0, "radius_m": 1}}}}
FENCE = """
from curiosity_bt.api import Guard
class Fence(Guard):
    name, reason = "fence", "Past the fence"
    def refuses(self, request, state):
        return state.x_m > {}
FENCE = Fence()
"""


def folder_with(path, values):
    path.mkdir(exist_ok=True)
    (path / "thresholds.yaml").write_text(yaml.safe_dump(values))
    return path


def settings(holder, folder=None, *sets):
    return Settings.of(holder, ConfigSource(folder=folder, assignments=sets).load(), folder)


def unmet(one, other):
    return list(dict(one.unmet_by(other)).values())


@pytest.mark.parametrize(
    ("given", "node", "named"),
    [
        ("limits.radius_m=5", "supervisor", "limits.radius_m is 5.0 in the client, but 40.0 in the"),
        ("safety.stop_margin_m=2", "adapter", "safety.stop_margin_m is 2.0"),
        ("topics.world_frame=map", "capture", "topics.world_frame is map in the client, but odom"),
        ("robot.base.braking_mps2=0.1", "adapter", "robot.base.braking_mps2"),
        ("rules.mine=Mind the rocks.", "supervisor", "rules.mine is in the client, but not in the"),
        ("sim.start_x_m=3", "rover_sim", "sim.start_x_m"),
    ],
)
def test_a_clients_setting_is_named(given, node, named):
    (text,) = unmet(settings(CLIENT, None, given), settings(node))
    assert text.startswith(named)


def test_a_client_demands_only_what_it_was_given_even_if_that_is_the_default(tmp_path):
    supervisor = settings("supervisor", folder_with(tmp_path / "a", {**CRATER, "limits": {"radius_m": 99}}))
    assert not unmet(settings(CLIENT), supervisor)
    assert unmet(settings(CLIENT, None, "limits.radius_m=40"), supervisor)


def test_a_python_guard_counts_by_its_code_and_not_by_its_folder(tmp_path):
    def guarded(holder, name, x_m):
        folder = folder_with(tmp_path / name, {"agent": {"modules": ["fence.py"]}})
        (folder / "fence.py").write_text(FENCE.format(x_m))
        return settings(holder, folder)

    client = guarded(CLIENT, "mine", 3)
    assert not unmet(client, guarded("supervisor", "copy", 3))
    assert unmet(client, guarded("adapter", "mine", 30)) == [
        "the Python guard fence is not the same in the client and the adapter"
    ]
    assert unmet(client, settings("adapter")) == [
        "the Python guard fence is in the client, but not in the adapter"
    ]


def test_rules_that_the_supervisor_reads_again_may_be_edited(tmp_path):
    supervisor = settings("supervisor", folder := folder_with(tmp_path / "a", {"rules": {"mine": "Slowly."}}))
    assert not unmet(settings(CLIENT, folder_with(folder, {"rules": {"mine": "Quickly."}})), supervisor)


def test_a_client_attaches_only_if_its_guards_are_in_force_and_no_credential_is_announced(rig):
    rig.configure(llm={"extra_body": {"key": "sk-secret"}}, limits={"radius_m": 99})
    announced = rig.record(String, "/curiosity_bt/settings/supervisor", latched())
    rig.host("supervisor", goal="none")
    mine = folder_with(rig.folder / "mine", CRATER)
    config = ConfigSource(folder=mine, assignments=("ros.discovery_s=20",)).load()
    named = "guards.crater is in the client, but not in the supervisor"

    with pytest.raises(InputError, match=named):
        rig.beside(lambda: RosSession(config, mine))
    rig.beside(lambda: RosSession(ConfigSource(assignments=("ros.discovery_s=20",)).load()).close())

    rig.doctor_misses(named, folder=mine)
    assert "secret" not in rig.until(lambda: announced)[0].data


def test_nodes_that_disagree_start_no_mission_and_the_adapter_moves_nothing(rig):
    rover = Puppet(rig)
    rover.tilt_rad = STOWED_RAD
    for name in ("adapter", "capture"):
        rig.host(name)
    rig.configure(**CRATER)
    rig.host("supervisor", goal="none")
    named = "guards.crater is in the supervisor, but not in the adapter"

    result = rig.fly(choice="drive distance_m=5")

    assert result.outcome == "not_started" and named in result.message
    assert named in rig.call("/adapter/move_forward").message and "move_forward" not in rover.heard
