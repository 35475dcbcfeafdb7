"""The campaign's page, from a real campaign and from results of the sizes and kinds that it must bear."""

import copy
import itertools
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from curiosity_bt.common.errors import InputError
from curiosity_bt.evaluation.campaign.runner import Campaign
from curiosity_bt.evaluation.campaign.spec import CampaignSpec
from curiosity_bt.review.campaign import write_campaign_page, write_plots

HOSTILE = "</title></script><!--<img src=x>"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """The folder and the results of a small campaign in which chance fails at least once."""
    folder = tmp_path_factory.mktemp("campaign")
    plan = CampaignSpec(scenarios=("default", "no_light"), planners=("baseline", "random"), seeds=range(2))
    return folder, Campaign(plan, folder).run(jobs=1)


@pytest.fixture
def results(finished):
    return copy.deepcopy(finished[1])


@pytest.fixture
def show(visit, tmp_path):
    return lambda results, **options: visit(write_campaign_page(results, tmp_path / "page.html"), **options)


def cells(page, table):
    return [
        [cell.strip() for cell in row.split("\t")]
        for row in page.locator(f"{table} > .scroller tbody tr").all_inner_texts()
    ]


def test_it_tells_the_totals_and_links_to_a_failed_run(visit, finished):
    folder, results = finished
    page = visit(write_campaign_page(results, folder / "page.html"))
    assert page.locator("#totals dd").all_inner_texts() == [
        "8",
        str(results["unsafe_proposals"]),
        "0",
        "0",
        "0",
    ]
    assert page.inner_text("#verdict") == "the check holds"
    assert [row[0] for row in cells(page, "#outcome")] == ["baseline", "random"]
    assert cells(page, "#outcome")[0][1:4] == ["100%", "34.2% to\xa0100%", "4"]
    assert "seeds 0 to 1" in page.inner_text("#when") and "Survey the ground" in page.inner_text("#when")
    assert (
        page.inner_text("#winner")
        == "There are too few scenarios to tell whether random or baseline is right more often."
    )
    assert page.locator(".plot .row > h3").first.inner_text() == "all scenarios"
    assert "expected" in page.inner_text("#failed li")
    for part in ("#when", "#winner", "#summary table", "#about"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    assert "No model replied" in page.inner_text("#replies")
    assert page.locator("#failed a").count() == len(results["failed_runs"]) > 0
    page.locator("#failed a").first.click()
    expect(page.locator("#planner")).to_have_text("random")


def test_marks_stand_at_their_values(show, results):
    results["groups"][0].update(right_rate=0.5, right_interval=[0.25, 0.75], mean_cost=250)
    results["groups"][1].update(mean_cost=500)
    del results["groups"][2:]
    page = show(results)

    def share(selector, strip, part=0.5):
        box, axis = (page.locator(each).first.bounding_box() for each in (selector, strip))
        return (box["x"] + part * box["width"] - axis["x"]) / axis["width"]

    assert share(".rate use", ".rate") == pytest.approx(0.5, abs=0.01)
    assert share(".interval", ".rate", 0) == pytest.approx(0.25, abs=0.01)
    assert share(".interval", ".rate", 1) == pytest.approx(0.75, abs=0.01)
    assert share(".cost use", ".cost") == pytest.approx(0.5, abs=0.01)
    assert page.locator(".axis").last.locator("text").last.text_content() == "500"
    assert [mark.get_attribute("href") for mark in page.locator(".rate use").all()] == ["#m0", "#m1"]


def test_breaches_and_reply_quality_show_and_names_stay_text(show, results):
    replies = {"format_success_rate": 0.9996, "missing_thought_rate": 0.0002, "mean_retries": 0.25}
    for group in (results["overall"][0], results["groups"][0], results["ranking"][0]):
        group.update(replies, label=HOSTILE, most_blocked=[[HOSTILE, 3]], unsafe_executions=2)
    results.update(unsafe_executions=2, misses=[HOSTILE], finished=False, missing=7)
    page = show(results)
    assert "the check fails" in page.inner_text("#verdict")
    assert "Still to run: 7 missions." in page.inner_text("#verdict")
    assert page.inner_text("#misses li").strip() == HOSTILE
    assert page.locator("#safety td.bad").first.inner_text().strip() == "2"
    assert [row[1:] for row in cells(page, "#replies")] == [
        [">99.9%", "<0.1%", "0.25", "–", f"{HOSTILE} (3)"]
    ]
    assert HOSTILE in page.inner_text(".plot .legend")
    assert page.locator("img").count() == 0


def test_a_plot_is_a_file_of_its_own_in_which_names_stay_text(results, tmp_path):
    results["groups"][0].update(label=f"{HOSTILE}\x07")
    root = ElementTree.parse(tmp_path / write_plots(results, tmp_path)["standard"]).getroot()
    texts = [each.text for each in root.findall("{*}text")]
    assert {"all scenarios", "no_light", "100%"} <= set(texts) and any(HOSTILE in each for each in texts)
    assert len(root.findall("{*}use")) == 3 + 2 * 6


def test_links_are_relative_whatever_a_folder_is_called(show, results, tmp_path):
    reports = ["a #1/影?/report.html", "javascript:void(0)", "//127.0.0.1/report.html", None]
    results["failed_runs"] = [{**results["failed_runs"][0], "report": report} for report in reports]
    page = show(results)
    assert page.locator("#failed li").count() == 4
    urls = page.locator("#failed a").evaluate_all("links => links.map((link) => link.href)")
    assert urls == [(tmp_path / report).as_uri() for report in reports[:2]]


def test_a_large_campaign_keeps_every_figure_and_fits_a_narrow_window(show, results):
    places = itertools.product(range(20), ("standard", "primitive"), range(4))
    results["groups"] = [
        {**results["groups"][0], "scenario": f"scenario_{s}", "catalogue": c, "label": f"m{m}"}
        for s, c, m in places
    ]
    results["failed_runs"] = [{**results["failed_runs"][0], "seed": seed} for seed in range(3000)]
    page = show(results, size=(380, 800))
    counts = [page.locator(each).count() for each in (".plot", ".rate use", ".cost use", "#failed a")]
    assert counts == [2, 162, 162, 3000]
    expect(page.locator("#failed a").first).to_be_hidden()
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_a_campaign_stopped_before_any_mission_says_so(show, results):
    results.update(finished=False, missions=0, groups=[], ranking=[], overall=[], failed_runs=[])
    page = show(results)
    assert "No mission has ended." in page.inner_text("main")
    assert "holds" not in page.inner_text("#verdict")


def test_a_path_that_cannot_be_written_is_an_input_error(results, tmp_path):
    with pytest.raises(InputError, match="No such file"):
        write_campaign_page(results, tmp_path / "no/page.html")


@pytest.mark.parametrize("width", [390, 1280])
def test_a_long_name_and_its_result_are_on_screen_together_and_each_planner_has_its_own_mark(
    show, results, width
):
    for name in ("overall", "groups", "ranking"):
        results[name] = [
            {**results[name][0], "label": f"some-lab/{'a-very-long-name-' * 4}{n}"} for n in range(12)
        ]
    page = show(results, size=(width, 800))
    for table in ("#summary", "#outcome", "#safety"):
        cell = page.locator(f"{table} tbody td").first.bounding_box()
        assert cell["x"] + cell["width"] <= width
    assert page.locator("#summary .scroller").evaluate("box => box.scrollWidth <= box.clientWidth")
    page.locator("#outcome .scroller").first.evaluate("box => box.scrollTo(9999, 0)")
    assert page.locator("#outcome tbody th").first.bounding_box()["x"] > 0
    assert len({mark.get_attribute("href") for mark in page.locator(".rate use").all()}) == 12
    assert page.evaluate("document.documentElement.scrollWidth") <= width
