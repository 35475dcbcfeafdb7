import pytest

from curiosity_bt.common.errors import InputError
from curiosity_bt.config.loader import ConfigSource, shipped_scenarios
from curiosity_bt.config.loader.files import parse_yaml
from curiosity_bt.missions.plugins import load_catalogue
from support.missions import config


def load(folder, content, name="thresholds.yaml"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    settings = config(folder=folder)
    load_catalogue(settings)
    return settings


def test_the_defaults_are_those_of_the_contract():
    c = config()
    assert (c.light_model.x_min, c.light_model.x_good, c.quality.score_threshold) == (0, 5, 0.8)
    assert (c.agent.max_decisions, c.agent.catalogue, c.agent.passes) == (20, "standard", 1)
    assert (c.limits.radius_m, c.llm.timeout_s, c.llm.deadline_s) == (40, 45, 120)


def test_folder_then_scenario_then_set_each_overlay_only_their_own_keys(tmp_path):
    (tmp_path / "thresholds.yaml").write_text("light_model: {x_min: 1, x_good: 2, peak: 0.9}")
    (tmp_path / "mine.yaml").write_text("scenario: {description: mine}\nlight_model: {x_min: 3, x_good: 4}")
    light = config("light_model.x_good=6", folder=tmp_path, scenario=str(tmp_path / "mine.yaml")).light_model
    assert (light.peak, light.x_min, light.x_good, light.directionality) == (0.9, 3, 6, 0)
    assert config().light_model.x_min == 0


CLEAN = "# しきい値\nquality:\n  score_threshold: 0.5\nrules:\n  mine: 急がない\n"


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-32", "cp932")),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(" ", "\u00a0"),
        *(CLEAN.replace("0.5", number) for number in ("5e-1", "'0.5'", "0,5", ".5", "０．５", "+0.50")),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, content):
    settings = load(tmp_path, content)
    assert (settings.quality.score_threshold, settings.rules["mine"]) == (0.5, "急がない")


@pytest.mark.parametrize("content", ["", "# nothing\n", "---\n", "agent:\n  # passes: 2\n"])
def test_an_empty_file_changes_nothing(tmp_path, content):
    assert load(tmp_path, content).model_dump() == config().model_dump()


def test_yml_is_read_and_a_leading_zero_is_not_octal(tmp_path):
    assert load(tmp_path, "agent: {max_decisions: 010}", "Thresholds.yml").agent.max_decisions == 10


def test_a_value_is_what_it_looks_like_and_a_key_is_text():
    words = ["no", "on", "2026-01-01", "1:30", "0x10", "1_000", ".inf", "=", "<<"]
    others = {"010": 10, "1e-1": 0.1, "-.5": -0.5, "Null": None, "~": None, "tRUE": True, "'5'": "5"}
    for text, value in {**dict(zip(words, words, strict=True)), **others}.items():
        assert parse_yaml(f"a: {text}", source="") == {"a": value}
    assert list(parse_yaml("{1: a, 010: a, true: a, null: a}", source="")) == ["1", "010", "true", "null"]


def test_an_anchor_can_be_merged_and_each_use_is_a_copy(tmp_path):
    faults = "[&a {kind: wheel_stall, at_s: 1}, *a, &b {<<: *a, at_s: 2}, {<<: *b}]"
    (tmp_path / "thresholds.yaml").write_text(f"sim: {{faults: {faults}}}")
    assert [each.at_s for each in config("sim.faults.0.at_s=9", folder=tmp_path).sim.faults] == [9, 1, 2, 2]


BOMB = "a: &a [x,x,x,x,x,x,x,x,x]\n" + "".join(
    f"{b}: &{b} [{','.join(['*' + a] * 9)}]\n" for a, b in zip("abcdefg", "bcdefgh", strict=True)
)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("quality: {score_treshold: 1}", ["quality.score_treshold", "Did you mean 'score_threshold'"]),
        ("max_decisions: 3", ["Did you mean 'agent.max_decisions'"]),
        ("agent: {max_decisions: many}", ["agent.max_decisions", "whole number", "'many'"]),
        ("agent: {max_decisions: true}", ["agent.max_decisions", "not true or false"]),
        ("agent: {catalogue: all}", ["agent.catalogue", "'standard', 'primitive' or 'full'"]),
        ("quality: {score_threshold: 1.5}", ["quality.score_threshold", "less than or equal to 1"]),
        ("limits: {radius_m: inf}", ["limits.radius_m", "finite"]),
        ("limits:\n  radius_m: 1,000", ["limits.radius_m", "decimals or thousands"]),
        ("light_model: {x_good: 0}", ["light_model", "must differ"]),
        ("light_model: {x_fade: 3, x_dark: 9}", ["in that order"]),
        ("safety: {stop_deadline_s: 2}", ["safety", "longer than command_timeout_s"]),
        ("sim: {faults: [{kind: wheel_stall, at: 1}]}", ["sim.faults.0.at", "Did you mean 'at_s'"]),
        ("agent: 3", ["agent", "key: value"]),
        ("agent:\n  passes: 1\n  passes: 2", ["line 3", "'passes' stands twice"]),
        ("agent:\n\tpasses: 1", ["line 2", "tabs"]),
        ("agent:\n\u3000passes: 1", ["line 2", "wide"]),
        ("```yaml\nagent: {}\n```", ["Remove the ``` lines"]),
        ("agent: {passes: !!int x}", ["line 1", "remove the tag !!int"]),
        ("agent: {<<: 1}", ["for merging"]),
        ("agent: &a {<<: *a}", ["expands past"]),
        ("- a\n- b", ["key: value"]),
        ("tool_costs: {driv: 1}", ["tool_costs.driv", "Did you mean 'drive'"]),
        ("agent: {stand_ins: {drill: look_around}}", ["agent.stand_ins.drill", "must move nothing"]),
        ("rules: {mine: 5}", ["rules.mine", "must be text", "null to drop"]),
        (
            "rules: {mine: 'Go to {x_good}'}",
            ["rules.mine", "unknown placeholder {x_good}", "score_threshold"],
        ),
        pytest.param("a: " + "[" * 99, ["nested deeper"], id="deep"),
        pytest.param("#" * 300_000, ["larger than the limit"], id="large"),
        pytest.param(BOMB, ["expands past"], id="aliases"),
        ("# café au lait\n".encode("latin-1"), ["Save it as UTF-8"]),
    ],
)
def test_a_mistake_names_the_file_the_key_and_what_is_allowed(tmp_path, content, expected):
    with pytest.raises(InputError) as raised:
        load(tmp_path, content)
    for part in ("thresholds.yaml", *expected):
        assert part in str(raised.value)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("treshold.yaml", "Did you mean 'thresholds.yaml'"),
        ("llm.yaml.txt", "Rename it"),
        ("guards.json", "Did you mean 'guards.yaml'"),
        ("robot.yam", "Did you mean 'robot.yaml'"),
        ("rules.ymal", "Did you mean 'rules.yaml'"),
    ],
)
def test_a_misnamed_file_is_not_silently_ignored(tmp_path, name, expected):
    with pytest.raises(InputError, match=expected):
        load(tmp_path, "", name)


@pytest.mark.parametrize("assignment", ["agent.passes", "agent.passes.x=1", "sim.faults.3.at_s=1", "nope=1"])
def test_a_bad_assignment_names_the_flag(assignment):
    with pytest.raises(InputError, match="--set"):
        config(assignment)


def test_a_missing_folder_or_scenario_is_named(tmp_path):
    with pytest.raises(InputError, match="nowhere"):
        config(folder=tmp_path / "nowhere")
    with pytest.raises(InputError, match="Did you mean 'behind'"):
        config(scenario="behnd")


@pytest.mark.parametrize("name", shipped_scenarios())
def test_a_scenario_is_the_same_for_a_seed_and_varies_between_seeds(name):
    one, again, other = (config(scenario=name, seed=seed).model_dump() for seed in (1, 1, 2))
    assert one == again
    assert (one != other) == bool(one["scenario"]["vary"] or one["scenario"]["random_faults"])


def test_only_wording_is_refreshed_in_a_running_process(tmp_path):
    source = ConfigSource(folder=tmp_path)
    before = source.load()
    (tmp_path / "rules.yaml").write_text("rules: {new: Be quick.}\nlimits: {radius_m: 1}")
    after = source.with_fresh_wording(before)
    assert (after.rules["new"], after.limits.radius_m) == ("Be quick.", 40)


def test_a_rule_on_the_command_line_is_prose():
    assert config("rules.mine=Stop at marker #5: always").rules["mine"] == "Stop at marker #5: always"
