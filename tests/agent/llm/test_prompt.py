import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curiosity_bt.agent.llm.prompt import SECTIONS, Prompt
from curiosity_bt.agent.llm.rules import rules_hash
from curiosity_bt.agent.llm.schema import reply_schema
from curiosity_bt.missions.embedded import first_briefing
from curiosity_bt.missions.spec import make_spec
from curiosity_bt.trees.catalogue import Catalogue
from support.missions import config

WORDS = st.text(st.characters(categories=["L", "N"], max_codepoint=0xFFFF), min_size=1, max_size=30)


def stable(*assignments):
    settings = config(*assignments)
    return Prompt(settings, Catalogue(settings)).stable


@settings(max_examples=100)
@given(st.dictionaries(WORDS, WORDS, min_size=1, max_size=6), st.integers(1, 999_999), st.integers(1, 10**7))
def test_every_rule_and_value_reaches_the_prompt_and_the_sections_keep_their_order(rules, millionths, most):
    threshold = millionths / 10**6
    written = {name: f"{text} {{score_threshold}} {{max_decisions}}" for name, text in rules.items()}
    prompt = stable(
        f"rules={json.dumps(written, ensure_ascii=False)}",
        f"quality.score_threshold={threshold}",
        f"agent.max_decisions={most}",
    )
    assert [line[2:] for line in prompt.splitlines() if line.startswith("# ")] == list(SECTIONS)
    section = prompt[prompt.index("# Rules") : prompt.index("# Catalogue")]
    assert f"score of {threshold} or more" in section
    for name, text in rules.items():
        assert f"- {name}: {text} {threshold} {most}\n" in section


def test_a_rule_can_be_rewritten_or_dropped_and_the_hash_follows():
    assert "Driving is dear" in stable()
    assert "Driving is dear" not in stable("rules.economy=null")
    assert "- economy: Say {this}." in stable("rules.economy='Say {{this}}.'")
    variants = [(), ("rules.economy=null",), ("agent.max_decisions=5",)]
    assert len({rules_hash(config(*each)) for each in variants}) == 3


def test_the_model_is_told_nothing_of_the_light_or_the_scenario():
    told = []
    for name in (None, "behind", "no_light"):
        spec = make_spec(None, config(scenario=name))
        prompt = Prompt(spec.config, spec.catalogue)
        told.append(prompt.opening(prompt.situation(first_briefing(spec)), passes=1))
    assert told[0] == told[1] == told[2]


@pytest.mark.parametrize(("name", "count"), [("primitive", 13), ("standard", 17), ("full", 18)])
def test_prompt_and_strict_schema_offer_just_the_catalogue(name, count):
    catalogue = Catalogue(config(f"agent.catalogue={name}"))
    schema = reply_schema(catalogue)
    choice = schema["properties"]["choice"]
    names = choice["properties"]["subtree"]["enum"]
    prompt = stable(f"agent.catalogue={name}")
    assert sorted(names) == sorted(known for known in catalogue.known if f"- {known}" in prompt)
    assert len(names) == count
    for each in (schema, choice):
        assert (each["required"], each["additionalProperties"]) == (list(each["properties"]), False)
    assert "maximum" not in json.dumps(schema) and "heading_deg" not in choice["properties"]
    of_a_plan = reply_schema(Catalogue(config(f"agent.catalogue={name}"), max_steps=9))["properties"]
    assert of_a_plan["plan"] == {"type": "string"} and "choice" not in of_a_plan


def situation(goal, places):
    spec = make_spec(goal, config(f"places={json.dumps(places)}"))
    return Prompt(spec.config, spec.catalogue).situation(first_briefing(spec))


def test_places_are_listed_for_goals_other_than_the_survey():
    ridge = {"x_m": 20, "y_m": 3, "heading_deg": 90, "aliases": ["尾根"], "description": "Layered\nrock"}
    assert "\n- ridge (also 尾根): X 20, Y 3, heading 90. Layered rock\n" in situation("Go", {"ridge": ridge})
    assert "ridge" not in situation(None, {"ridge": ridge})


def test_of_hundreds_of_places_those_that_the_goal_names_come_first():
    places = {
        f"site {n}": {"x_m": n, "y_m": 0, "aliases": [f"地点{n}番"], "description": "Rock " * 50}
        for n in range(400)
    }
    told = situation("Visit Site_399, and 地点250番へ", places)
    listed = [line.split(" (")[0] for line in told.splitlines() if "Rock" in line]
    assert listed[:3] == ["- site 250", "- site 399", "- site 0"]
    assert f"There are {400 - len(listed)} more" in told and len(told) < 5500
