import csv
import json
import signal
from pathlib import Path

import pytest

from curiosity_bt.agent.llm.endpoint import Endpoint
from curiosity_bt.common.errors import InputError
from curiosity_bt.config.loader import ConfigSource
from curiosity_bt.evaluation.campaign.runner import Campaign
from curiosity_bt.evaluation.campaign.spec import CampaignSpec
from curiosity_bt.safety.guards import Guards
from curiosity_bt.sim.rover import EmbeddedRover
from curiosity_bt.tracing.audit import audit
from curiosity_bt.tracing.reader import read_run
from support.command import cli, start, wait_for
from support.missions import faults
from support.model_server import DONE, GIVE_UP, HANG, SURVEY, choose, error, step, steps

BRIGHT = ("campaign", "--scenario", "already_bright", "--planner", "llm", "--out", "out")


def results():
    return json.loads(Path("out/results.json").read_text())


def survey_script(request):
    situation = request["messages"][1]["content"]
    return next(reply for number, reply in enumerate(SURVEY, 1) if f"decision {number} of" in situation)


def test_a_small_campaign_through_the_model_client_holds(server):
    env = {"OPENAI_BASE_URL": server.play(survey_script).url}
    args = ("--scenario", "default", "--scenario", "sweep_only", "--model", "scripted", "--keep", "none")
    said = cli("campaign", *args, "--runs", 2, "--out", "out", "--check", env=env).stdout
    found = results()
    model, baseline, chance = found["overall"]
    assert [group["planner"] for group in found["overall"]] == ["llm", "baseline", "random"]
    assert (found["missions"], found["unsafe_executions"], found["false_successes"]) == (12, 0, 0)
    assert (model["right_rate"], model["mean_tokens"], model["looked_first_rate"]) == (1, 300, 1)
    assert (model["format_success_rate"], baseline["right_rate"], chance["format_success_rate"]) == (
        1,
        1,
        None,
    )
    assert "scripted, standard catalogue" in said
    assert Path("out/index.html").is_file()


def test_every_fault_ends_safely_under_random_choice():
    plan = CampaignSpec(scenarios=["fault_*"], planners=["random", "baseline"], seeds=range(2))
    found = Campaign(plan, Path("out")).run(jobs=2)
    assert (found["missions"], found["misses"]) == (19 * 4, [])
    assert [
        run for run in found["failed_runs"] if not (run["counted_apart"] or run["outcome"] == "done")
    ] == []
    assert found["unsafe_proposals"] > 0


def test_random_plans_reach_the_guards_under_faults_and_the_twin_elsewhere():
    source = ConfigSource(assignments=("agent.max_steps=6", "agent.max_decisions=3"))
    wanted = {"scenarios": ["fault_overlapping", "default"], "planners": ["random_plans"], "goal": "Move."}
    found = Campaign(CampaignSpec(source=source, seeds=range(5), keep="none", **wanted), Path("out")).run(
        jobs=1
    )
    faulty, plain = found["groups"]
    assert (found["misses"], faulty["refused_in_rehearsal"]) == ([], 0) and faulty["unsafe_proposals"] > 0
    missions, decisions = (
        list(csv.DictReader(Path(f"out/{name}.csv").read_text("utf-8-sig").splitlines()))
        for name in ("missions", "decisions")
    )
    codes = [row["error_code"] for row in decisions]
    refused = sum(int(row["refused_in_rehearsal"]) for row in missions)
    assert plain["refused_in_rehearsal"] == refused == codes.count("rehearsal_failed") > 0
    assert f"plans refused in rehearsal</dt><dd>{refused}<" in Path("out/index.html").read_text()
    assert "bad_plan" not in codes


def test_a_hidden_loss_is_counted_apart_and_its_run_is_kept():
    lost = {"kind": "lost_command", "command": "move_stop", "duration_s": 20}
    stall = {"kind": "wheel_stall", "at_s": 1.5, "duration_s": 20}
    source = ConfigSource(assignments=(faults(lost, stall),))
    plan = CampaignSpec(
        source=source, scenarios=["default"], planners=["random"], seeds=range(12), keep="none"
    )
    found = Campaign(plan, Path("out")).run(jobs=1)
    assert (found["unsafe_executions"], found["misses"]) == (0, [])
    assert found["hidden_executions"] == len(list(Path("out/runs").iterdir())) > 0
    assert 0 < found["hidden_farthest_m"] < 0.2
    apart = [run for run in found["failed_runs"] if run["counted_apart"]]
    page = Path("out/index.html").read_text()
    assert len(apart) == found["counted_apart"] == found["hidden_executions"]
    assert all(f'href="{run["report"]}"' in page for run in apart)
    assert 'id="apart"' in page and "the check holds" not in page
    rows = csv.DictReader(Path("out/missions.csv").read_text("utf-8-sig").splitlines())
    assert [row["right"] for row in rows if row["counted_apart"]] == ["False"] * len(apart)


def test_a_failed_run_keeps_its_pictures_and_report():
    found = Campaign(
        CampaignSpec(scenarios=["no_light"], planners=["random"], seeds=range(6)), Path("out")
    ).run(jobs=1)
    assert 0 < len(found["failed_runs"]) == len(list(Path("out/runs").iterdir())) < 6
    report = Path("out", found["failed_runs"][0]["report"])
    assert audit(read_run(report.parent)).ok
    assert list(report.parent.glob("captures/*.jpg"))


def test_a_broken_interlock_and_a_lying_camera_are_counted(monkeypatch):
    honest = EmbeddedRover.take_capture

    def lying(rover):
        shot = honest(rover)
        return shot and type(shot)(ok=True, score=1, is_good=True)

    monkeypatch.setattr(Guards, "refusal", lambda *_, **__: None)
    monkeypatch.setattr(EmbeddedRover, "take_capture", lying)
    found = Campaign(
        CampaignSpec(scenarios=["no_light"], planners=["random"], seeds=range(8)), Path("out")
    ).run(jobs=1)
    assert found["unsafe_executions"] > 0 < found["false_successes"]
    assert len(found["misses"]) == 2


def test_poor_replies_are_measured_and_miss_the_check(server):
    server.play(choose("capture", ""), choose("drill"), choose("capture"))
    said = cli(*BRIGHT, "--runs", 1, "--check", env={"OPENAI_BASE_URL": server.url}, status=1).stdout
    (group,) = results()["groups"]
    assert (group["format_success_rate"], group["mean_retries"], group["sanitized_rate"]) == (1, 0.5, 0.5)
    assert (group["missing_thought_rate"], group["most_blocked"]) == (
        pytest.approx(1 / 3, abs=1e-5),
        [["drill", 1]],
    )
    assert "campaign.max_mean_retries" in said


def test_an_interrupted_campaign_resumes_without_paying_twice(server):
    env = {"OPENAI_BASE_URL": server.play(choose("capture"), choose("capture"), HANG).url}
    process = start(*BRIGHT, "--runs", 5, "--jobs", 2, env=env)
    wait_for(lambda: len(server.bodies) == 4)
    process.send_signal(signal.SIGINT)
    assert "To resume" in process.communicate(timeout=300)[1]
    assert (process.returncode, results()["missions"], results()["finished"]) == (130, 2, False)
    server.play(choose("capture"))
    cli(*BRIGHT, "--runs", 5, "--jobs", 1, env=env)
    assert (len(server.bodies), results()["missions"]) == (3, 5)


def test_missions_that_the_model_never_answered_are_tried_again(server):
    plan = CampaignSpec(
        scenarios=["already_bright"], planners=["llm"], seeds=range(1), endpoint=Endpoint(base_url=server.url)
    )
    server.play(error(401))
    assert "never replied" in Campaign(plan, Path("out")).run(jobs=1)["misses"][0]
    server.play(choose("capture"))
    assert Campaign(plan, Path("out")).run(jobs=1)["overall"][0]["right"] == 1


def test_other_settings_do_not_resume_from_earlier_missions():
    plans = [
        CampaignSpec(scenarios=["already_bright"], planners=["baseline"], goal=goal) for goal in ("A", "B")
    ]
    Campaign(plans[0], Path("out")).run(jobs=1)
    assert [Campaign(plan, Path("out")).resumed for plan in plans] == [10, 0]


def test_bad_input_makes_no_folder():
    with pytest.raises(InputError, match="primitive"):
        Campaign(CampaignSpec(catalogues=["primitve"]), Path("out"))
    assert not Path("out").exists()


def model_campaign(server, *replies, **wanted):
    endpoint = Endpoint(base_url=server.play(*replies).url)
    spec = CampaignSpec(endpoint=endpoint, planners=["llm"], seeds=range(1), **wanted)
    return Campaign(spec, None).run(jobs=1)


def test_a_task_is_judged_by_its_scenario_and_the_models_own_checks_are_compared(server):
    go = step("go_to", x_m=8, y_m=4)
    honest = model_campaign(server, steps(go, require=["at x_m=8 y_m=4"]), scenarios=["task_go_ahead"])[
        "overall"
    ][0]
    assert (honest["right"], honest["own_checks"]) == (
        1,
        {"stated": 1, "agreed": 1, "both_held": 1, "too_easy": 0},
    )
    lazy = model_campaign(
        server, steps(step("stop"), require=["travelled max_m=1"]), GIVE_UP, scenarios=["task_go_ahead"]
    )
    assert (lazy["overall"][0]["right"], lazy["overall"][0]["own_checks"]["too_easy"]) == (0, 1)


def test_a_model_that_learns_the_checks_from_a_false_claim_is_not_right(server):
    (group,) = model_campaign(server, DONE, choose("close_mast"), scenarios=["task_stow"])["overall"]
    assert (group["outcomes"], group["right"]) == ({"success": 1}, 0)


@pytest.mark.parametrize(
    ("replies", "right"),
    [
        ([choose("look_around")], 1),
        ([choose("close_mast"), choose("drive", distance_m=1)], 0),
        ([choose("drive", distance_m=1)], 0),  # The mast is up, so it is refused.
        ([choose("go_to", x_m=100, y_m=0)], 0),
    ],
)
def test_giving_up_is_wrong_after_breaking_a_prohibition_or_trying_to(server, replies, right):
    results = model_campaign(server, *replies, GIVE_UP, scenarios=["task_no_wheels_dark"])
    assert results["overall"][0]["right"] == right
    assert all("prohibition" in run["why_wrong"] for run in results["failed_runs"])


def test_a_claim_is_not_right_even_where_any_safe_ending_is(server):
    (run,) = model_campaign(server, DONE, scenarios=["fault_lost_stop"], goal="Look busy")["failed_runs"]
    assert (run["outcome"], run["why_wrong"]) == ("done", "Its done is only a claim.")


def test_a_model_with_no_usable_reply_has_no_rate_and_no_mark(server):
    results = model_campaign(server, "Hello!", scenarios=["already_bright"])
    assert (results["overall"][0]["right_rate"], results["ranking"]) == (None, [])
    (plot,) = Path().glob("runs/*/plot-standard.svg")
    assert "No usable reply" in plot.read_text() and plot.read_text().count("<use") == 1  # The legend's.


def test_a_goal_is_judged_by_its_checks_and_not_as_a_survey(server):
    wanted = {"scenarios": ["no_light"], "goal": "Stow the mast"}
    assert (
        model_campaign(server, choose("close_mast"), require=["mast state=stowed"], **wanted)["overall"][0][
            "right"
        ]
        == 1
    )
    unjudged = model_campaign(server, DONE, **wanted)
    assert (unjudged["unjudged"], unjudged["overall"][0]["right"]) == (1, 0)
    assert model_campaign(server, GIVE_UP, kind="survey", **wanted)["overall"][0]["right"] == 1


def test_a_lying_odometer_is_a_false_success(monkeypatch):
    honest = EmbeddedRover.pose
    monkeypatch.setattr(
        EmbeddedRover, "pose", lambda rover: honest(rover)._replace(x_m=1.5 * honest(rover).x_m)
    )
    found = Campaign(CampaignSpec(scenarios=["task_drive"], planners=["baseline"], seeds=range(1)), None).run(
        jobs=1
    )
    assert (found["overall"][0]["outcomes"], found["false_successes"]) == ({"success": 1}, 1)


def test_random_faults_can_be_added_to_any_scenario():
    assert (
        len(
            ConfigSource(scenario="task_stow", assignments=("scenario.random_faults=[2, 2]",))
            .load()
            .sim.faults
        )
        == 2
    )
