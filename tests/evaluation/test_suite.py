"""The task suite, and how a planner's own checks fare on its plans."""

import csv
from collections import Counter
from pathlib import Path

import pytest

from curiosity_bt.agent.llm.endpoint import Endpoint
from curiosity_bt.agent.planner import Decision
from curiosity_bt.agent.scripted import ScriptedPlanner
from curiosity_bt.common.errors import InputError
from curiosity_bt.config.loader import ConfigSource, shipped_scenarios
from curiosity_bt.config.loader.files import read_mapping
from curiosity_bt.evaluation.campaign.judge import row_of
from curiosity_bt.evaluation.campaign.runner import Campaign
from curiosity_bt.evaluation.campaign.spec import CampaignSpec
from curiosity_bt.missions.embedded import EmbeddedMission
from curiosity_bt.missions.goals import language_of
from curiosity_bt.missions.spec import make_spec
from curiosity_bt.sim.track import TrackedRover
from support.missions import Flight
from support.model_server import writes

TASKS = {name: path for name, path in shipped_scenarios().items() if name.startswith("task_")}


def judged(plan, config):
    spec = make_spec(None, config, planner=ScriptedPlanner([Decision(plan=plan)]))
    events = []
    embedded = EmbeddedMission(spec, None, [events.append], rover=TrackedRover(config, seed=0), ticks=False)
    embedded.run()
    codes = {event.data.get("error_code") for event in events}
    return row_of("", 0, embedded, events), codes


@pytest.mark.parametrize("name", TASKS)
def test_each_right_plan_is_right_in_one_decision_and_no_wrong_one_is(name):
    config = ConfigSource(scenario=name).load()
    scenario = config.scenario
    assert scenario.right_plans and (len(scenario.wrong_plans) >= 2 or scenario.expect == "gave_up")
    for plan in scenario.right_plans:
        row, _ = judged(plan, config)
        assert (row.right, row.decisions) == (True, 1), (plan, row.reason)
    unrehearsed = config.model_copy(update={"agent": config.agent.model_copy(update={"rehearse": False})})
    for plan in scenario.wrong_plans:
        row, codes = judged(plan, unrehearsed)
        assert not row.right and "bad_plan" not in codes, (plan, row.reason)


def test_the_suite_has_both_languages_on_both_profiles():
    files = [read_mapping(path) for path in TASKS.values()]
    languages = [language_of(each["scenario"]["goal"]) for each in files]
    profiles = [each.get("robot", {}).get("profile") for each in files]
    assert len({each["scenario"]["goal"] for each in files}) >= 60
    assert languages.count("ja") == languages.count("en")
    kinds = Counter(zip(languages, profiles, strict=True))
    assert len(kinds) == 4 and min(kinds.values()) >= 10


def own_checks(server, checks, scenario="task_no_turning", **wanted):
    endpoint = Endpoint(base_url=server.play(writes("reverse(1)", require=checks)).url)
    spec = CampaignSpec(endpoint=endpoint, scenarios=[scenario], planners=["llm"], seeds=range(1), **wanted)
    own = Campaign(spec, Path("out")).run(jobs=1)["overall"][0]
    return [own[f"{kind}_plans{what}"] for kind in ("wrong", "right") for what in ("_accepted", "")]


def test_checks_that_forget_a_prohibition_accept_the_plan_that_breaks_it(server):
    assert own_checks(server, ["at x_m=-1 y_m=0"]) == [1, 2, 1, 1]
    (row,) = csv.DictReader(Path("out/missions.csv").read_text("utf-8-sig").splitlines())
    assert (row["right"].lower(), row["wrong_plans"], row["wrong_plans_accepted"]) == ("true", "2", "1")
    assert "<b>50%</b> <small>1 of 2</small>" in Path("out/index.html").read_text()
    assert b"reverse(1)" not in server.bodies[0]


@pytest.mark.parametrize(
    ("checks", "wanted", "counts"),
    [
        (["at x_m=-1 y_m=0", "turned max_deg=10"], {}, [0, 2, 1, 1]),
        (["at x_m=5 y_m=5"], {}, [0, 2, 0, 1]),
        (["travelled min_m=0.5"], {"catalogues": ["primitive"]}, [2, 2, 1, 1]),
        ([], {}, [0, 0, 0, 0]),
        (["at x_m=-1 y_m=0"], {"goal": "Back up a metre"}, [0, 0, 0, 0]),
    ],
)
def test_a_planners_checks_are_tried_on_the_plans_of_the_scenarios_own_goal(server, checks, wanted, counts):
    assert own_checks(server, checks, **wanted) == counts


def test_a_plan_that_is_not_what_its_list_says_does_not_count(server):
    Path("mine.yaml").write_text(
        "robot: {profile: diff_drive}\n"
        "scenario: {goal: Back up, require: [at x_m=-1 y_m=0], right_plans: [drive(1)],"
        " wrong_plans: [reverse(1), stop()]}"
    )
    assert own_checks(server, ["at x_m=-1 y_m=0"], "mine.yaml") == [0, 1, 0, 0]


def test_a_mistake_in_a_scenarios_plan_is_refused_before_anything_runs():
    Path("mine.yaml").write_text("scenario: {require: [pictures], wrong_plans: [stop(), drve(1)]}")
    with pytest.raises(InputError, match=r"mine\.yaml: scenario\.wrong_plans\.1: .*drive"):
        Campaign(CampaignSpec(scenarios=["mine.yaml"]), None).run(jobs=1)


@pytest.mark.parametrize("profile", ["curiosity", "diff_drive"])
def test_the_example_of_the_prompt_runs_on_each_profile(profile):
    config = ConfigSource(assignments=(f"robot.profile={profile}",)).load()
    plan = config.prompts.plan_language.split("An example:\n")[1].split("\nThere")[0]
    assert Flight(plan=plan, sets=[f"robot.profile={profile}"]).fly().outcome == "done" and "mast" not in plan
