"""A setting takes effect or is refused, wherever it is given."""

import ast
import contextlib
import json
from pathlib import Path

import pytest
from pydantic import BaseModel

from curiosity_bt.common.errors import InputError
from curiosity_bt.config.loader import ConfigSource
from curiosity_bt.config.loader.keys import value_at
from curiosity_bt.config.schema import CampaignLimits, Config
from curiosity_bt.config.schema.unused import unused_keys
from support.missions import ROOT, config

DIFF = "robot.profile=diff_drive"
CRATER = "guards: {crater: {keep_out: {x_m: 6, y_m: 0, radius_m: 1.5}}}\n"
FILLED = (
    "guards={a: {keep_out: {x_m: 6, y_m: 0, radius_m: 1}}, b: {signal: battery, at_least: 0.2}}",
    "sim.faults=[{kind: slow_service}]",
    "light_model.patches=[{x_m: 1, y_m: 1, radius_m: 1}]",
    "llm.prices={mine: {prompt: 1, completion: 2}}",
)


def folder_with(text, name="thresholds.yaml", folder="mine"):
    Path(folder).mkdir(exist_ok=True)
    Path(folder, name).write_text(text, encoding="utf-8")
    return Path(folder)


def given(way, text):
    """A source that gives some YAML in one of the ways that a user has."""
    sets = tuple(line.replace(": ", "=", 1) for line in text.splitlines())
    return {
        "set": ConfigSource(assignments=sets),
        "variant": ConfigSource(scenario="task_stow", variant_assignments=sets),
        "folder": ConfigSource(folder=folder_with(text)),
        "variant folder": ConfigSource(scenario="task_stow", variant_folders=(Path("mine"),)),
        "scenario": ConfigSource(scenario="mine/thresholds.yaml"),
    }[way]


def keys_of(value, key=()):
    """Each key of the schema and its value, with one entry for each mapping and list."""
    if isinstance(value, BaseModel):
        fields = type(value).model_fields.items()
        inner = [(field.alias or name, getattr(value, name)) for name, field in fields]
    elif isinstance(value, dict):
        inner = list(value.items())[:1]
    else:
        inner = (
            [("0", each) for each in value[:1] if isinstance(each, BaseModel)] if type(value) is tuple else []
        )
    for name, each in inner:
        yield (*key, name), each
        yield from keys_of(each, (*key, name))


def another(value):
    if isinstance(value, bool):
        return not value
    if isinstance(value, int | float):
        return value + 1 if isinstance(value, int) else value * 0.9 + 0.011
    return f"{value}x" if isinstance(value, str) else value[:-1] or ["x"] if type(value) is tuple else 1


@pytest.mark.parametrize("way", ["set", "file"])
def test_each_key_of_the_schema_changes_the_config_or_is_refused(way):
    base = config(*FILLED)
    before, obeyed = base.model_dump(mode="json"), 0
    for key, value in keys_of(base):
        is_leaf = not isinstance(value, BaseModel | dict) and not list(keys_of(value))
        # In a file, an empty heading is allowed to change nothing.
        for new in [another(value)] if is_leaf else [None] * (way == "set" and bool(value)):
            source = ConfigSource(assignments=(*FILLED, f"{'.'.join(key)}={json.dumps(new)}"))
            if way == "file":
                for name in reversed(key):
                    new = {name: new}
                source = ConfigSource(assignments=FILLED, variant_folders=(folder_with(json.dumps(new)),))
            with contextlib.suppress(InputError):
                assert value_at(source.load().model_dump(mode="json"), key) != value_at(before, key), key
                obeyed += 1
    assert obeyed > 120


def test_each_key_of_the_schema_is_read_by_the_source():
    folders = [each.parent for each in ROOT.glob("*/__init__.py") if each.parent.name != "tests"]
    # These are read by a name that is put together, or as a whole section.
    read = {"goal_survey", "goal_question", "goal_checked", *CampaignLimits.model_fields}
    for path in (path for folder in folders for path in folder.rglob("*.py") if path.name != "unused.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            read.add(node.attr if isinstance(node, ast.Attribute) else None)
            read.add(node.value if isinstance(node, ast.Constant) else None)
    models = {Config, *(type(value) for _, value in keys_of(config(*FILLED)) if isinstance(value, BaseModel))}
    assert [
        f"{model.__name__}.{name}" for model in models for name in model.model_fields if name not in read
    ] == []


@pytest.mark.parametrize("profile", ["curiosity", "diff_drive"])
def test_each_key_that_a_profile_does_not_read_is_refused_unless_it_is_a_copied_default(profile):
    base = config(f"robot.profile={profile}")
    values = base.model_dump(mode="json")
    assert (
        config(folder=folder_with(json.dumps(values, ensure_ascii=False))).model_dump() == base.model_dump()
    )
    for key, _ in unused_keys(base):
        value = value_at(values, key.split("."))
        new = (
            "stowed" if key.endswith(("start_mast", "start_arm", "arm.start", "navigate")) else another(value)
        )
        if not isinstance(value, list | dict):
            with pytest.raises(InputError, match=f"--set: {key}: would have no effect"):
                config(f"robot.profile={profile}", f"{key}={new}")


@pytest.mark.parametrize(
    ("sets", "cause"),
    [
        (["sim.faults=[{kind: wheel_stall, delay_s: 3}]"], "0.delay_s: .* only a slow_service"),
        (["sim.faults=[{kind: pose_jump, duration_s: 3}]"], "takes no time"),
        (["robot.signals.battery=null", "sim.faults=[{kind: stale_signal}]"], "has no signal"),
        (["sim.faults=[{kind: lost_command, command: move_backward}]"], "no reverse"),
        ([DIFF, "sim.faults=[{kind: mast_jam_up}]"], "no mast"),
        ([DIFF, "sim.faults=[{kind: lost_command, command: open_arm}]"], "no arm"),
        ([FILLED[0], "guards.c=null"], "none to drop"),
        ([FILLED[0], "guards={}"], "Drop each entry by its name: a, b"),
        (["rules.economi=null"], "Did you mean 'economy'"),
        (["limits=null"], "Set each key"),
        (["scenario.vary={light_model.nope: [1, 2]}"], "light_model.nope: unknown key"),
    ],
)
def test_a_setting_that_would_do_nothing_is_refused(sets, cause):
    with pytest.raises(InputError, match=cause):
        config(*sets)


@pytest.mark.parametrize("way", ["set", "variant", "folder", "variant folder", "scenario"])
def test_the_seed_draws_once_wherever_it_is_asked_to(way):
    asked = "scenario: {random_faults: [3, 3], vary: {tree.sweep_step_rad: [0.001, 0.004]}}"
    source = given(way, f"{asked}\nsim: {{faults: [{{kind: wheel_stall}}]}}")
    one, other = source.load(seed=1), source.load(seed=2)
    assert len(one.sim.faults) == 4 and one.sim.faults != other.sim.faults
    assert 0.001 < one.tree.sweep_step_rad != other.tree.sweep_step_rad < 0.004
    recorded = one.model_dump(mode="json")
    assert ConfigSource().load(recorded=recorded).model_dump() == one.model_dump()
    assert source.load(seed=1, recorded=recorded).model_dump() == one.model_dump()
    with pytest.raises(InputError, match="has drawn this already"):
        ConfigSource(assignments=("scenario.random_faults=null",)).load(recorded=recorded)


def test_the_last_word_on_a_drawn_key_counts():
    def x_good(*sets):
        return config(*sets, scenario="default").light_model.x_good

    vary = "scenario.vary.light_model.x_good"
    assert (x_good("light_model.x_good=9"), x_good(f"{vary}=null"), x_good(f"{vary}=[7, 7]")) == (9, 5, 7)
    assert x_good(f"{vary}=[7, 7]", "light_model.x_good=9") == 9
    assert config("scenario.random_faults=null", scenario="fault_overlapping").sim.faults == ()


def test_a_robot_with_no_mast_draws_no_fault_of_one():
    faults = config(DIFF, "scenario.random_faults=[20, 20]").sim.faults
    assert len(faults) == 20 and not [each for each in faults if "mast" in each.label]


@pytest.mark.parametrize("way", ["set", "variant folder"])
def test_null_drops_an_entry_and_a_replay_leaves_it_dropped(way):
    text = "guards: {crater: null}\nrobot: {signals: {battery: null}}\ntool_costs: {drive: null}"
    source = given(way, text)
    loaded = ConfigSource(**{**vars(source), "folder": folder_with(CRATER, "guards.yaml", "base")}).load()
    assert (loaded.guards, loaded.robot.signals, "drive" in loaded.tool_costs) == ({}, {}, False)
    assert ConfigSource().load(recorded=loaded.model_dump(mode="json")).model_dump() == loaded.model_dump()


def test_null_lets_a_guard_change_its_kind():
    sets = ("guards.crater.keep_out=null", "guards.crater.keep_in={x_m: 0, y_m: 0, radius_m: 9}")
    assert config(*sets, folder=folder_with(CRATER)).guards["crater"].text.startswith("Keep inside")


@pytest.mark.parametrize("name", ["guards.yaml", "robot.yaml", "rules.yaml"])
def test_a_config_file_is_read_whole_even_with_a_scenario_section(name):
    loaded = config(folder=folder_with(f"{CRATER}scenario: {{description: mine}}", name))
    assert (list(loaded.guards), loaded.scenario.description) == (["crater"], "mine")


def test_a_scenario_section_does_not_hide_a_misspelt_file():
    with pytest.raises(InputError, match=r"Did you mean 'guards\.yaml'"):
        config(folder=folder_with(f"{CRATER}scenario: {{description: mine}}", "guard.yaml"))
