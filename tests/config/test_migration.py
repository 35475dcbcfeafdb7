"""Configs of both earlier releases. A recorded config holds every key, as copied files do."""

import json

import pytest

from curiosity_bt.common.errors import InputError
from curiosity_bt.config.loader import ConfigSource
from curiosity_bt.config.loader.placeholders import fill
from support.missions import ROOT, config


def recorded(run):
    with (ROOT / "tests/data" / run / "trace.jsonl").open(encoding="utf-8") as trace:
        return json.loads(trace.readline())["data"]["config"]


FIRST, SECOND = recorded("runs/baseline"), recorded("ros/survey")


@pytest.mark.parametrize("values", [FIRST, SECOND], ids=["first", "second"])
def test_a_copy_of_all_the_files_opens_and_so_does_a_recorded_config(tmp_path, values):
    values = {**values, "limits": {"radius_m": 7}}
    (tmp_path / "thresholds.yaml").write_text(json.dumps(values, ensure_ascii=False), encoding="utf-8")
    for loaded in (config(folder=tmp_path), ConfigSource().load(recorded=values)):
        assert loaded.limits.radius_m == 7 and "{answer}" in loaded.prompts.role
        assert fill(loaded.prompts.role, loaded.placeholders()) == values["prompts"]["role"]
        assert loaded.prompts.plans == config().prompts.plans


@pytest.mark.parametrize("revision", [1, 2])
def test_a_replay_of_a_first_release_run_keeps_its_robot_and_gets_the_present_safety(revision):
    replayed = {
        **FIRST,
        "robot": {"profile": "curiosity", "mast_yaw_rad": 0.0},
        "safety": {**FIRST["safety"], "revision": revision, "slowest_clock_rate": 1.0, "jump_m": 1e9},
        "prompts": {**FIRST["prompts"], "plans": "Choose one subtree."},
    }
    for values in (FIRST, replayed):
        loaded = ConfigSource().load(recorded=values)
        assert (loaded.safety, loaded.prompts.plans) == (config().safety, config().prompts.plans)
        assert loaded.robot.mast_yaw_rad == 0


def test_the_old_safety_logic_is_refused_with_the_cause(tmp_path):
    (tmp_path / "thresholds.yaml").write_text("safety: {revision: 1}")
    for source in (ConfigSource(folder=tmp_path), ConfigSource(assignments=("safety.revision=2",))):
        with pytest.raises(InputError, match=r"safety\.revision: is gone"):
            source.load()


@pytest.mark.parametrize("name", ["robot.yaml", "guards.yaml", "robots.yaml"])
def test_a_scenario_from_before_its_name_was_taken_stays_a_scenario(tmp_path, name):
    (tmp_path / name).write_text("scenario: {description: mine}\nlight_model: {x_good: 9}")
    (tmp_path / "robot.urdf").write_text("<robot/>")
    assert config(folder=tmp_path).light_model.x_good == 5
    assert config(folder=tmp_path, scenario=str(tmp_path / name)).light_model.x_good == 9


def test_a_recorded_zone_that_is_too_small_for_a_footprint_still_opens():
    yard = {"keep_in": {"x_m": 0, "y_m": 0, "radius_m": 1}}
    values = {"robot": {"base": {"speed_mps": 0.49}}, "guards": {"yard": yard}}
    assert ConfigSource().load(recorded=values).robot.base.radius_m == 0
    assert ConfigSource().load(recorded=FIRST).robot.base.radius_m == 0


def test_a_recorded_key_that_had_no_effect_is_no_mistake():
    sim = {"start_mast": "stowed", "faults": [{"kind": "mast_jam_up", "by_m": 3}]}
    values = {"robot": {"profile": "diff_drive"}, "sim": sim, "rules": {"economi": None}}
    assert ConfigSource().load(recorded=values).sim.faults[0].kind == "mast_jam_up"
