"""Folders that version 0.1.0 stored, in its first release and its second."""

import json
import re
import shutil
from pathlib import Path

import pytest

from curiosity_bt.agent.llm.endpoint import Endpoint
from curiosity_bt.common.errors import InputError
from curiosity_bt.config.loader import ConfigSource
from curiosity_bt.evaluation.campaign.identity import digest
from curiosity_bt.evaluation.campaign.results import write_results
from curiosity_bt.evaluation.campaign.runner import Campaign
from curiosity_bt.evaluation.campaign.spec import CampaignSpec, parse_variants
from support.command import cli
from support.missions import ROOT
from support.model_server import choose

SECRET = "made-up-secret-123"
# What each was run with. The second also set safety.revision, which is no key now.
COMMANDS = {
    "campaign_ec632e0": (["agent.memory=3"], {"planners": ["baseline"], "seeds": range(2)}),
    "campaign_f3ed40b": (
        ["limits.radius_m=30", f"llm.extra_body={{api_key: {SECRET}, top_k: 20}}"],
        {
            "planners": ["baseline", "mine.py:Mine"],
            "seeds": range(1),
            "variants": parse_variants(["plain", "short:agent.max_decisions=2"]),
        },
    ),
}


def stored(name):
    return shutil.copytree(ROOT / "tests/data" / name, Path("out"))


def change(path, old, new):
    text = Path(path).read_text()
    assert re.search(old, text)
    Path(path).write_text(re.sub(old, new, text))


@pytest.fixture
def again(server):
    """Copies a folder, as if it had used this test's server, and repeats its command with changes."""

    def campaign(name, *more, **changes):
        endpoint = Endpoint(base_url=server.url)
        if not Path("out").exists() and (stored(name) / "mixes.jsonl").exists():
            shutil.copy("out/mine.py.txt", "mine.py")
            change("out/mixes.jsonl", r"127[.:\d]+ \(\w+\)", f"{endpoint.host} ({digest(server.url)[:6]})")
        sets, wanted = COMMANDS[name]
        wanted = {"scenarios": ["already_*"], "models": ["lab/scripted-1.5"], **wanted, **changes}
        source = ConfigSource(assignments=(*sets, *more))
        return Campaign(CampaignSpec(source=source, endpoint=endpoint, **wanted), Path("out"))

    server.play(choose("capture"))
    return campaign


@pytest.mark.parametrize("name", COMMANDS)
def test_it_opens_with_the_figures_that_it_had_and_its_record_is_not_touched(name):
    before = json.loads((stored(name) / "results.json").read_text())
    records = {path: path.read_bytes() for path in Path("out").glob("*.jsonl")}
    results = write_results(Path("out"))
    assert (results["finished"], results["missions"], results["versions"]) == (
        True,
        before["missions"],
        ["0.1.0"],
    )
    for old, new in zip(before["groups"], results["groups"], strict=True):
        assert {name: new[name] for name in old} == old
    assert len(results["comparisons"]) == len(before.get("comparisons", [1]))
    assert records == {path: path.read_bytes() for path in Path("out").glob("*.jsonl")}


def test_review_needs_no_key_and_no_module_and_copies_no_credential():
    stored("campaign_f3ed40b")
    change("out/missions.jsonl", "A picture passed", f"The server said {SECRET}")
    said = cli("review", "out").stdout
    assert "Mine, short" in said and "out/index.html" in said and SECRET not in said
    assert len(Path("out/decisions.csv").read_text().splitlines()) == 7
    holders = {path.name for path in Path("out").glob("*.*") if SECRET in path.read_text()}
    assert holders == {"mixes.jsonl", "missions.jsonl"}


@pytest.mark.parametrize("name", COMMANDS)
def test_its_command_pays_for_nothing_again_and_more_seeds_stand_apart(name, again, server, monkeypatch):
    monkeypatch.setenv("LC_ALL", "ja_JP.UTF-8")
    work = again(name)
    assert "under version 0.1.0" in " ".join(work.notes())
    results = work.run(jobs=1)
    # The first release kept no run of the baseline, so nothing tells that it had this command's setting.
    free = 2 if name == "campaign_ec632e0" else 0
    assert (server.bodies, results["missions"], results["finished"]) == ([], work.total + free, True)
    results = again(name, seeds=range(3), variants=COMMANDS[name][1].get("variants", [])[:1]).run(jobs=1)
    old, new = (each for each in results["overall"] if each["model"] and each["variant"] != "short")
    assert (old["version"], old["missions"] + new["missions"]) == ("0.1.0", 3)
    assert len(server.bodies) == new["missions"]
    assert all(each["a"]["version"] == each["b"]["version"] for each in results["comparisons"])
    assert "They are not one experiment" in Path("out/index.html").read_text()


@pytest.mark.parametrize(
    ("name", "setting", "count"),
    [
        ("campaign_ec632e0", "agent.memory=4", 2),
        ("campaign_f3ed40b", "limits.radius_m=31", 2),
        ("campaign_f3ed40b", "llm.extra_body.top_k=21", 2),
        ("campaign_f3ed40b", "llm.timeout_s=9", 0),
    ],
)
def test_a_setting_that_the_user_changed_runs_again(name, setting, count, again):
    assert again(name, setting).model_missions == count


def test_a_copy_of_an_old_default_is_no_change_though_todays_default_differs(again):
    name = "campaign_ec632e0"
    assert (
        again(
            name, "rules.budget=You have {max_decisions} decisions, and {radius_m} m from the start."
        ).model_missions
        == 0
    )


def test_a_bare_ledger_resumes_with_its_own_scenarios_and_its_torn_lines(server):
    ledger = stored("campaign") / "missions.jsonl"
    ledger.write_text('\n{"arm":"sweep_only-stand' + ledger.read_text())
    wanted = CampaignSpec(
        endpoint=Endpoint(base_url=server.url), models=["scripted"], planners=["llm"], seeds=range(1)
    )
    server.play(choose("capture"))
    work = Campaign(wanted, Path("out"))
    assert (work.total, work.resumed) == (2, 1)
    assert work.run(jobs=1, interrupted=lambda: True)["missions"] == 5
    change(ledger, '"seed":1', '"seed":"one"')
    with pytest.raises(InputError, match="line 5: seed"):
        write_results(Path("out"))


def test_an_old_mission_that_was_counted_apart_is_not_right():
    stored("campaign_f3ed40b")
    change("out/missions.jsonl", '"excused_breaches":0', '"excused_breaches":1')
    assert {each["right"] for each in write_results(Path("out"))["overall"]} == {0}
