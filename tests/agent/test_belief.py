import json

import pytest

from curiosity_bt.agent.belief import BeliefReader
from support.missions import ROOT, Flight, config


def reader(*assignments):
    return BeliefReader(config(*assignments).belief)


@pytest.mark.parametrize(
    ("text", "cause", "stance"),
    [
        ("The darkness comes from the place, not the direction.", "place", "confident"),
        ("It is not the place. It might be the direction.", "direction", "exploring"),
        ("場所ではなく向きが原因かもしれない。", "direction", "exploring"),
        ("The drive was refused because the mast is up.", "mast", "confident"),
        ("センサーの故障だ。断念する。", "sensor", "stuck"),
        ("Not the direction.", "none", "neutral"),
        ("A replacement would expand it.", "none", "neutral"),
        ("", "none", "neutral"),
    ],
)
def test_cause_and_stance_are_read_and_negation_counts(text, cause, stance):
    belief = reader().read(text)
    assert (belief.cause, belief.stance) == (cause, stance)


def test_a_rival_cause_lowers_the_confidence():
    alone, rivalled = (
        reader().read(text) for text in ("It is the location.", "It is the location or the pan.")
    )
    assert alone.cause == rivalled.cause == "place"
    assert 0 < rivalled.confidence < alone.confidence <= 1


def test_topics_and_target():
    belief = reader().read("It is dark, so I stow the mast and drive.")
    assert (belief.topics, belief.target) == (("light", "mast", "motion"), "motion")


def test_the_dictionaries_come_from_config():
    assert reader("belief.causes.sensor.gremlin=1").read("Gremlins!").cause == "sensor"
    assert reader("belief.causes.place.locat=null").read("The location.").cause == "none"


def test_the_trace_holds_each_change_of_belief_and_belief_never_steers():
    flight = Flight().fly()
    changes = [event.data["belief"]["diff"].get("cause") for event in flight.of("HYPOTHESIZE")]
    assert changes == [None, {"from": "none", "to": "direction"}, {"from": "direction", "to": "place"}]
    assert Flight(sets=["belief.causes.sensor.darkness=1"]).fly().commands == flight.commands


def test_most_causes_are_right_on_model_labelled_sentences_that_were_not_tuned_on():
    lines = (ROOT / "tests/data/beliefs_held_out.jsonl").read_text().splitlines()
    read = reader().read
    right = [read(row["text"]).cause == row["cause"] for row in map(json.loads, lines)]
    assert len(right) >= 60
    assert sum(right) / len(right) >= 0.7
