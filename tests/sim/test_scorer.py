from pathlib import Path

import pytest

from curiosity_bt.api import InputError, run_mission
from curiosity_bt.config.loader import ConfigSource
from curiosity_bt.missions.replay import Replay
from support.missions import Flight, do


def own(body):
    Path("mine").mkdir(exist_ok=True)
    Path("mine/scorer.py").write_text(f"def score(rgb):\n    return {body}\n")
    Path("mine/thresholds.yaml").write_text("quality: {scorer: 'scorer.py:score'}")
    return Path("mine")


def test_measured_brightness_rises_with_the_light_and_the_survey_succeeds_on_it():
    flight = Flight(do("capture"), do("relocate", distance_m=5), sets=["quality.scorer=image"]).fly()
    dark, bright = (event.score for event in flight.of("RESULT")[:2])
    assert 0 < dark < 0.2 and bright > 0.9


def test_an_own_function_gets_rgb_and_a_replay_runs_it_only_when_it_is_named_again():
    folder = own("float(rgb[..., 0].mean() > rgb[..., 2].mean())")  # Mars is red.
    run = run_mission(planner="baseline", config=folder)
    assert (run.outcome, run.totals["decisions"]) == ("success", 1)
    with pytest.raises(InputError, match="never imports"):
        Replay(run, ConfigSource())
    replay = Replay(run, ConfigSource(folder=folder))
    replay.run()
    assert replay.difference() is None


@pytest.mark.parametrize(
    ("body", "words"), [("1 / 0", "ZeroDivision"), ("255", "not 255"), ("float('nan')", "not nan")]
)
def test_a_function_that_goes_wrong_fails_the_capture(body, words):
    assert words in Flight(do("capture"), folder=own(body)).fly().errors[0]


@pytest.mark.parametrize(
    ("name", "words"),
    [("pixels", "position, image"), ("no.py:f", "no.py"), ("mine/scorer.py:scor", "'score'")],
)
def test_a_scorer_that_is_not_there_is_an_input_error(name, words):
    own("1")
    with pytest.raises(InputError, match=words):
        run_mission(planner="baseline", settings={"quality.scorer": name})
