"""Variants, comparisons, own planners and the tables."""

import csv
import json
from pathlib import Path

import pytest
from distributed import Client
from scipy import stats

from curiosity_bt.api import Decision, InputError, Planner, read_run, run_campaign, run_mission
from curiosity_bt.evaluation.campaign.runner import Campaign
from curiosity_bt.evaluation.campaign.spec import CampaignSpec, parse_variants
from curiosity_bt.tracing.audit import audit
from support.command import cli
from support.missions import ROOT

EXAMPLE = f"{ROOT}/examples/my_planner.py:StepAhead"


def table(path):
    return list(csv.DictReader(Path(path).read_text("utf-8-sig").splitlines(keepends=True)))


def test_variants_run_on_the_same_seeds_and_are_compared_pair_by_pair():
    Path("dear").mkdir()
    Path("dear/tool_costs.yaml").write_text("travel_cost_per_m: 2")
    variants = ("plain", "short:agent.max_decisions=2", "short:agent.memory=5", "dear=dear")
    said = cli(
        *(
            "campaign",
            "--scenario",
            "default",
            "--planner",
            "baseline",
            "--runs",
            9,
            "--jobs",
            1,
            "--keep",
            "none",
        ),
        *(
            "--out",
            "out",
            "--set",
            "agent.passes=1",
            "--set",
            "agent.passes=2",
            "--config",
            "dear",
            "--config",
            ".",
        ),
        *(part for variant in variants for part in ("--variant", variant)),
    )
    assert "--variant NAME:agent.passes=VALUE" in said.stderr and "--variant NAME=DIR" in said.stderr
    assert "baseline, plain is right more often than baseline, short, and costs more." in said.stdout
    short, dear, _ = json.loads(Path("out/results.json").read_text())["comparisons"]
    assert (short["axis"], short["pairs"], short["right"]["difference"], short["tokens"]) == (
        "variant",
        9,
        -1,
        None,
    )
    assert short["right"]["p_value"] == pytest.approx(stats.binomtest(0, 9).pvalue, rel=1e-5)
    assert (dear["right"]["verdict"], dear["cost"]["verdict"]) == (
        "too_few",
        "b_higher",
    ) and "baseline, plain costs less than baseline, dear." in dear["summary"]

    missions, decisions = table("out/missions.csv"), table("out/decisions.csv")
    costs = {
        name: [float(row["cost"]) for row in missions if row["variant"] == name] for name in ("plain", "dear")
    }
    assert dear["cost"]["difference"] == pytest.approx(
        (sum(costs["dear"]) - sum(costs["plain"])) / 9, abs=1e-3
    )
    assert len(missions) == 27 and len(decisions) == sum(int(row["decisions"]) for row in missions)
    assert sum(float(row["cost"]) for row in decisions) == pytest.approx(
        sum(float(row["cost"]) for row in missions)
    )
    manual = (ROOT / "docs/experiments.md").read_text()
    assert [name for name in {*missions[0], *decisions[0]} if f"`{name}`" not in manual] == []


@pytest.mark.parametrize(
    ("variant", "words"),
    [
        ("=x", "NAME=DIR"),
        ("a=agent.passes=2", "no folder"),
        ("a:agent.pases=2", "--variant: agent.pases"),
        ("a:x", "KEY=VALUE"),
    ],
)
def test_a_bad_variant_is_named_and_makes_no_folder(variant, words):
    with pytest.raises(InputError, match=words):
        Campaign(CampaignSpec(variants=parse_variants([variant])), Path("out"))
    assert not Path("out").exists()


def test_a_mission_has_the_same_figures_whether_or_not_its_run_is_kept():
    wanted = {
        "scenarios": ["fault_pose_jump", "fault_stale_pose", "task_return"],
        "planners": "random",
        "runs": 1,
        "seed": 3,
    }
    kept, bare = (run_campaign(**wanted, keep=keep) for keep in ("all", "none"))
    assert kept["groups"] == bare["groups"] and kept["overall"][0]["mean_distance_m"] > 0
    assert table(kept["folder"] / "decisions.csv") == table(bare["folder"] / "decisions.csv")


def test_an_own_planner_runs_replays_and_takes_over_a_fork():
    assert "StepAhead" in cli("run", "--planner", EXAMPLE, "--out", "run").stdout
    assert "matches" in cli("replay", "run").stdout
    assert "--planner FILE.py:Class" in cli("replay", "run", "--fork-at", 1, status=2).stderr
    assert "success" in cli("replay", "run", "--fork-at", 1, "--planner", EXAMPLE).stdout


def planner_of(decide):
    return type("Mine", (Planner,), {"decide": lambda _, briefing: decide(briefing)})


def test_an_own_planner_is_told_what_a_model_is_and_is_guarded_like_one():
    seen = []

    def decide(briefing):
        seen.append(briefing)
        if briefing.number == 1:
            return Decision(subtree="drive", params={"distance_m": 1})
        return Decision(subtree="stop", then=[("close_mast", {})])

    run = run_mission(planner=planner_of(decide), scenario="task_stow")
    assert (run.outcome, run.start.data["planner"], run.totals["unsafe_proposals"]) == ("success", "Mine", 1)
    assert (
        seen[0].checks == () and "drive" in seen[0].subtrees and seen[1].steps[0].text == "Need to close mast"
    )


@pytest.mark.parametrize(
    ("decide", "words"),
    [
        (lambda _: "capture", "must return a Decision"),
        (lambda _: 1 / 0, "ZeroDivision"),
        (lambda _: Decision(subtree="drive", params={"distance_m": float("nan")}), "float"),
    ],
)
def test_an_own_planner_that_goes_wrong_fails_its_mission_and_gets_no_rate(decide, words):
    results = run_campaign(scenarios="fault_lost_stop", planners=[planner_of(decide)], runs=1)
    assert results["overall"][0]["right_rate"] is None and words in results["failed_runs"][0]["reason"]


@pytest.mark.parametrize(
    "given",
    [
        *(
            {"planner": each}
            for each in (None, 5, print, dict, Planner, "nope.py:X", f"{ROOT}/examples/my_planner.py:Step")
        ),
        *({"seed": each} for each in (None, "one", 1.5, [1])),
    ],
)
def test_a_bad_planner_or_seed_is_an_input_error(given):
    with pytest.raises(InputError, match=next(iter(given))):
        run_mission(**{"planner": "baseline", **given})
    assert not Path("runs").exists()


def test_a_dask_cluster_gives_the_results_of_one_process_and_hands_back_the_kept_runs():
    wanted = {"scenarios": ["default", "behind"], "planners": [EXAMPLE, "baseline"], "runs": 1}
    with Client(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None) as client:
        spread = run_campaign(**wanted, out="out", executor=client.get_executor())
    assert spread["groups"] == run_campaign(**wanted, keep="none")["groups"]
    (failed,) = spread["failed_runs"]
    assert audit(read_run(Path("out", failed["report"]).parent)).ok and list(
        Path("out/runs").glob("*/captures/*")
    )
