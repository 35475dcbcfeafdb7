"""A campaign's folder over several commands, and over a server that fails."""

import resource
import shutil
import threading
import time
from pathlib import Path

import pytest

from curiosity_bt.agent.llm.endpoint import Endpoint
from curiosity_bt.api import InputError, run_campaign, run_mission
from curiosity_bt.config import loader
from curiosity_bt.config.loader import ConfigSource
from curiosity_bt.evaluation.campaign.results import write_results
from curiosity_bt.evaluation.campaign.runner import Campaign
from curiosity_bt.evaluation.campaign.spec import CampaignSpec, Variant
from support.command import start, wait_for
from support.missions import ROOT
from support.model_server import GIVE_UP, HANG, ModelServer, answer, choose, completion, error

QUOTA = answer(429, {"error": {"message": "No more.", "code": "insufficient_quota"}})
CAPTURE = choose("capture")


def campaign(*sets, server=None, scenarios=("already_bright",), seeds=range(1), **wanted):
    endpoint = Endpoint(base_url=server.url) if server else Endpoint()
    wanted = {"planners": ["llm" if server else "baseline"], "keep": "none", **wanted}
    source = ConfigSource(assignments=sets)
    return Campaign(
        CampaignSpec(source=source, endpoint=endpoint, scenarios=scenarios, seeds=seeds, **wanted),
        Path("out"),
    )


def notes_and_results(work, **how):
    return " ".join(work.notes()), work.run(jobs=1, **how)


def test_nothing_recorded_is_dropped_and_other_settings_stand_apart():
    Path("rolling.yaml").write_text("scenario: {}\nsim: {start_rolling: true}")
    (unsafe,) = campaign(scenarios=["rolling.yaml"]).run(jobs=1)["failed_runs"]
    assert (unsafe["expected"], unsafe["breaches"]) == (
        "success",
        ["the rover moved with its mast not stowed"],
    )
    said, results = notes_and_results(campaign(seeds=range(5, 7)))
    assert "adds 2 missions to the 1" in said and "run again" not in said
    assert (results["missions"], results["seeds"], results["failed_runs"]) == (3, [[0, 0], [5, 6]], [unsafe])
    said, results = notes_and_results(campaign("agent.memory=3", seeds=range(5, 7)))
    assert "What differs: agent.memory." in said and results["misses"]
    assert [(each["label"], each["missions"]) for each in results["overall"]] == [
        ("baseline, settings 1", 3),
        ("baseline, settings 2", 2),
    ]
    assert [(each["axis"], each["pairs"]) for each in results["comparisons"]] == [("settings", 2)]


def test_an_edited_module_runs_again_and_run_mission_loads_it_anew():
    source = (ROOT / "examples/my_subtrees.py").read_text()
    for name, words in (("first", ""), ("other", "What differs: the module mine.py.")):
        Path("mine.py").write_text(source.replace("turn_and_look", name))
        work = campaign("agent.modules=[mine.py]")
        said, _ = notes_and_results(work)
        assert work.resumed == 0 and words in said
        run = run_mission(
            planner="baseline", scenario="already_bright", settings={"agent.modules": ["mine.py"]}
        )
        assert name in run.start.data["offered"]


def test_another_server_runs_again_but_a_timeout_or_a_locale_does_not(server, monkeypatch):
    campaign(server=server.play(CAPTURE)).run(jobs=1)
    monkeypatch.setenv("LC_ALL", "ja_JP.UTF-8")
    assert campaign("llm.timeout_s=7", "llm.deadline_s=9", server=server).resumed == 1
    with ModelServer(CAPTURE) as other:
        assert "What differs: the server." in notes_and_results(campaign(server=other))[0]
        assert len(other.bodies) == 1


@pytest.mark.parametrize("failure", [error(401), HANG], ids=["refused", "timed out"])
def test_a_model_that_never_answers_has_no_rate_even_where_any_safe_ending_is_right(server, failure):
    sets = ("llm.max_retries=0", "llm.timeout_s=0.5") if failure is HANG else ()
    results = campaign(*sets, server=server.play(failure), scenarios=["fault_lost_stop"]).run(jobs=1)
    (group,), (run,) = results["overall"], results["failed_runs"]
    assert (group["right_rate"], group["mean_cost"], group["unanswered"], run["status"]) == (
        None,
        None,
        1,
        "no answer",
    )
    assert (
        results["misses"] and f'<a href="{run["report"]}">No answer</a>' in Path("out/index.html").read_text()
    )
    with ModelServer(GIVE_UP) as working:
        assert campaign(server=working, scenarios=["fault_lost_stop"]).run(jobs=1)["misses"] == []


def test_a_mission_that_the_quota_cuts_off_is_counted_apart_fails_the_check_and_is_retried(server):
    results = campaign(server=server.play(choose("stop"), QUOTA)).run(jobs=1)
    assert (results["cut_off"], results["overall"][0]["right_rate"]) == (1, None) and "cut off" in results[
        "misses"
    ][0]
    said, results = notes_and_results(campaign(server=server.play(CAPTURE)))
    assert "Trying again: 1" in said and (results["overall"][0]["right_rate"], results["misses"]) == (1, [])
    assert len(list(Path("out/runs").glob("*-cut-off-1/trace.jsonl"))) == 1


def test_a_spent_token_budget_is_the_missions_own_failure_and_untold_usage_is_no_zero(server):
    server.play(completion(choose("stop"), usage=False))
    (group,) = campaign("llm.token_budget=10", server=server).run(jobs=1)["overall"]
    assert (group["right_rate"], group["cut_off"], group["mean_tokens"]) == (0, 0, None)
    assert "not told" in Path("out/index.html").read_text()


def test_missions_wait_side_by_side_and_a_429_holds_them_all(server):
    together, times_s, limited = threading.Barrier(4, timeout=200), [], threading.Event()

    def reply(request):
        times_s.append(time.monotonic())
        if len(times_s) > 4:
            return GIVE_UP
        if together.wait() == 0:
            return error(429, Retry_After=2)
        return completion(choose("stop"), gate=limited)

    work = campaign(server=server.play(reply), seeds=range(4))

    def release_once_limited():
        wait_for(
            lambda: any("Trying again" in path.read_text() for path in Path().glob("out/runs/*/trace.jsonl"))
        )
        limited.set()

    threading.Thread(target=release_once_limited, daemon=True).start()
    assert work.run(jobs=1, concurrency=4)["missions"] == 4
    assert len(times_s) == 8 and min(times_s[4:]) - times_s[3] >= 2


def test_a_variant_can_choose_the_model(server):
    variants = [Variant(name, (), (f"llm.model={name}",)) for name in ("big", "small")]
    endpoint = Endpoint(base_url=server.play(GIVE_UP).url, model="exported")
    spec = CampaignSpec(
        endpoint=endpoint, scenarios=["no_light"], planners=["llm"], seeds=range(1), variants=variants
    )
    (comparison,) = Campaign(spec, None).run(jobs=1)["comparisons"]
    assert [request["model"] for request in server.requests] == ["big", "small"]
    assert (comparison["axis"], comparison["tokens"]["a"], comparison["requests"]["b"]) == ("variant", 120, 1)


def test_two_scenario_files_with_one_name_are_told_apart():
    for folder, peak in (("a", 1), ("b", 0.5)):
        Path(folder).mkdir()
        Path(folder, "mine.yaml").write_text(f"light_model: {{x_good: -1, x_min: -5, peak: {peak}}}")
    results = campaign("agent.max_decisions=1", scenarios=["a/mine.yaml", "b/mine.yaml"]).run(jobs=1)
    assert [(each["scenario"], each["right"]) for each in results["groups"]] == [("mine", 1), ("mine (2)", 0)]
    assert results["scenarios"]["mine (2)"]["file"] == "b/mine.yaml"


def test_a_second_campaign_on_one_folder_is_refused_and_runs_that_were_not_kept_can_be_made():
    first = campaign()
    with pytest.raises(InputError, match="Another campaign is running in out"):
        campaign()
    first.run(jobs=1)
    said, results = notes_and_results(campaign(keep="all"))
    assert "to keep their reports: 1" in said and results["missions"] == 1
    assert len(list(Path("out/runs").glob("*/report.html"))) == 1
    shutil.rmtree("out/runs")
    campaign(keep="all").run(jobs=1)
    assert len(list(Path("out/runs").glob("*/report.html"))) == 1


def test_variants_that_also_differ_in_their_models_settings_are_not_compared(server):
    server.play(CAPTURE, CAPTURE, CAPTURE)
    plain, warm = Variant("plain"), Variant("warm", (), ("llm.temperature=1",))
    assert len(campaign(server=server, variants=[plain, warm]).run(jobs=1)["comparisons"]) == 1
    results = campaign("llm.choice_tokens=777", server=server, variants=[Variant("other")]).run(jobs=1)
    assert (len(results["overall"]), len(results["comparisons"]), results["same_cases"]) == (3, 1, True)


def test_a_ranking_of_planners_that_ran_other_scenarios_says_so():
    campaign().run(jobs=1)
    assert not campaign(planners=["random"], scenarios=["default"]).run(jobs=1)["same_cases"]
    assert "did not all finish the same scenarios" in Path("out/index.html").read_text()


def test_a_model_that_was_cut_off_in_its_hard_missions_does_not_rank_above_its_twin(server):
    def reply(request):
        is_easy = "decision 1 of" in str(request)
        return CAPTURE if is_easy else QUOTA if request["model"] == "poor" else GIVE_UP

    wanted = {"scenarios": ["already_bright", "default"], "models": ["rich", "poor"]}
    results = campaign(server=server.play(reply), **wanted).run(jobs=1)
    assert [each["right_rate"] for each in results["overall"]] == [0.5, 1]
    assert [(each["label"], each["right_rate"]) for each in results["ranking"]] == [("rich", 1), ("poor", 1)]
    assert "only what all finished: 1 of each" in Path("out/index.html").read_text()


def test_an_interrupted_retry_is_unfinished_and_keeps_its_links(server):
    (run,) = campaign(server=server.play(choose("stop"), QUOTA)).run(jobs=1)["failed_runs"]
    results = campaign(server=server.play(HANG)).run(jobs=1, interrupted=lambda: bool(server.bodies))
    assert (results["finished"], results["missing"], results["failed_runs"]) == (False, 1, [run])
    assert run["report"] and "Still to run: 1 mission." in Path("out/index.html").read_text()
    assert write_results(Path("out")) == results


def test_a_variants_timeout_is_shown_and_no_typed_credential_is_recorded(server):
    quick = Variant("quick", (), ("llm.timeout_s=77", "llm.extra_body={auth: {token: made-up-2}}"))
    work = campaign("llm.extra_body.api_key=made-up-1", server=server.play(CAPTURE), variants=[quick])
    work.run(jobs=1)
    assert "llm.timeout_s: 77" in Path("out/index.html").read_text()
    assert "made-up-1" in str(server.requests) and "made-up-2" in str(server.requests)
    assert [path for path in Path("out").glob("*.*") if b"made-up" in path.read_bytes()] == []


def test_a_full_disk_is_named_and_the_campaign_resumes():
    campaign(seeds=range(9)).run(jobs=1)
    most = Path("out/missions.jsonl").stat().st_size + 200
    before = {path: path.read_bytes() for path in Path("out").glob("[ir]*.*")}
    process = start(
        *("campaign", "--scenario", "already_bright", "--planner", "baseline", "--jobs", 1, "--out", "out"),
        env={"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most, most)),
    )
    said = process.communicate(timeout=300)[1]
    assert process.returncode == 2 and "File too large" in said and "Interrupted" not in said
    assert before == {path: path.read_bytes() for path in before}
    assert campaign(seeds=range(10)).run(jobs=1)["missions"] == 10


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda line: line.replace('"cost":1.0', '"cost":"dear"'), "line 2: cost: "),
        (lambda line: line[:50], "line 2: is cut short"),
        (lambda line: "hello", "line 2: is not JSON"),
        (lambda line: "[]", "line 2: is no record"),
        (lambda line: line.replace('"format":2', '"format":3'), "line 2: has format 3"),
        (lambda line: line.replace('"group":"', '"group":"x'), "line 2: its group is not in"),
    ],
)
def test_a_torn_last_write_is_skipped_and_any_other_bad_row_is_named(damage, words):
    campaign(seeds=range(2)).run(jobs=1)
    ledger = Path("out/missions.jsonl")
    ledger.write_text(ledger.read_text()[:-9])
    assert write_results(Path("out"))["missing"] == 1
    assert campaign(seeds=range(2)).run(jobs=1)["missions"] == 2
    _, first, second = ledger.read_text().split("\n")
    ledger.write_text(f"\n{damage(first)}\n{second}")
    with pytest.raises(InputError, match=words):
        campaign()


def test_new_defaults_run_nothing_again_and_never_join_the_old_missions(monkeypatch):
    campaign("agent.memory=3").run(jobs=1)
    home = shutil.copytree(loader.HOME, Path("home"), ignore=shutil.ignore_patterns("llm.yaml", "*.py*"))
    rules = home / "rules.yaml"
    rules.write_text(f"{rules.read_text()}  kindness: Be kind.\n")
    monkeypatch.setattr(loader, "HOME", home)
    said, results = notes_and_results(campaign("agent.memory=3", seeds=range(3)))
    assert "Not run again: 1 mission that ran under other defaults" in said
    assert [each["missions"] for each in results["overall"]] == [1, 2] and len(results["versions"]) == 2


def test_what_a_seed_draws_is_no_setting_of_the_users():
    results = campaign("scenario.random_faults=[1, 1]", "agent.max_decisions=1").run(jobs=1)
    assert set(results["entrants"][0]["shared"]) == {"scenario.random_faults", "agent.max_decisions"}


def test_a_guard_that_is_taken_away_is_another_experiment():
    campaign("guards.pit={keep_out: {x_m: 9, y_m: 9, radius_m: 1}}").run(jobs=1)
    assert "What differs: guards.pit." in notes_and_results(campaign())[0]


@pytest.mark.parametrize("name", ["goal", "config", "out"])
def test_an_argument_of_the_wrong_type_is_an_input_error(name):
    for run in (run_campaign, run_mission):
        with pytest.raises(InputError, match=f"{name} must be"):
            run(**{name: 5})
