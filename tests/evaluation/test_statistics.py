"""The campaign's statistics, and the verdicts that rest on them."""

import dataclasses
import itertools
import random

import numpy as np
import pytest
from scipy import stats

from curiosity_bt.evaluation.campaign.axes import Axes
from curiosity_bt.evaluation.campaign.comparisons import comparisons_of, headline_of
from curiosity_bt.evaluation.campaign.ledger import GroupRecord
from curiosity_bt.evaluation.campaign.row import Replies, Row
from curiosity_bt.evaluation.statistics import PairedTest, holm, rate_interval, wilson_interval
from curiosity_bt.review.figure_text import basis_text, difference_texts

NEEDED = {each.name: 0 for each in dataclasses.fields(Row) if each.default is dataclasses.MISSING}


def compared(results, *, runs=1):
    """`results` holds (right, cost) in each scenario, by planner and catalogue. Each seed is a copy."""
    axes = Axes(
        GroupRecord(
            key=name,
            version="1",
            scenario="any",
            planner=name.split()[0],
            catalogue=name.split()[-1] if " " in name else "standard",
        )
        for name in results
    )
    cases = {
        axes.setups[name]: {
            (str(scenario), seed): Row(**{**NEEDED, "right": right, "cost": cost, "replies": Replies()})
            for (scenario, (right, cost)), seed in itertools.product(enumerate(each), range(runs))
        }
        for name, each in results.items()
    }
    comparisons = comparisons_of(cases, axes)
    return comparisons, headline_of(list(cases), comparisons, axes)


def test_the_interval_of_a_rate_is_wilsons_and_copies_do_not_narrow_it():
    assert wilson_interval(8, 10) == rate_interval(8, [10]) == (0.4902, 0.9433)
    assert rate_interval(8, [1] * 10) == rate_interval(800, [100] * 10) == (0.4902, 0.9433)
    assert wilson_interval(100_000, 100_000) == (0.999962, 1)


@pytest.mark.parametrize("count", [3, 6, 11, 40, 300])
def test_the_test_is_scipys_permutation_test_and_the_interval_is_what_it_does_not_reject(count):
    values = np.random.default_rng(count).normal(1.5 / count**0.5, size=count)
    test = PairedTest(values)
    theirs = stats.permutation_test(
        [values], np.mean, permutation_type="samples", random_state=0, n_resamples=4096
    )
    assert test.p_value == pytest.approx(theirs.pvalue, abs=1e-9 if count < 13 else 0.02)
    if count == 3:
        assert test.interval() is None
    else:
        low, _ = test.interval()
        assert PairedTest(values - low + 0.01).p_value < 0.05 <= PairedTest(values - low - 0.01).p_value


def test_several_tests_are_adjusted():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])


def test_copies_are_no_evidence():
    results = {"plain": [(True, 5)] * 12, "four": [(True, 5)] * 10 + [(False, 5)] * 2}
    for runs in (1, 2, 3, 30):
        (comparison,), headline = compared(results, runs=runs)
        assert comparison["right"]["p_value"] == 0.5 and "too few scenarios" in headline


def test_with_no_true_difference_at_most_5_in_100_comparisons_claim_one():
    dice, claims = random.Random(0), 0
    for _ in range(400):
        chances = [dice.random() for _ in range(dice.randint(6, 11))]
        results = {
            name: [(dice.random() < each, dice.expovariate(each + 0.1)) for each in chances] for name in "ab"
        }
        (comparison,), _ = compared(results, runs=5)
        for measure in (comparison["right"], comparison["cost"]):
            low, high = measure["interval"] or (0, 0)
            assert (low > 0 or high < 0) == (measure["p_holm"] < 0.05) == ("higher" in measure["verdict"])
        claims += any("higher" in comparison[name]["verdict"] for name in ("right", "cost"))
    assert 0 < claims <= 0.05 * 400


@pytest.mark.parametrize("order", [1, -1])
def test_the_signs_agree_with_the_sentence(order):
    results = [("good", [(True, 9)] * 8), ("poor", [(False, 2)] * 8)]
    (comparison,), headline = compared(dict(results[::order]))
    assert headline == "good is right more often than poor, and costs more."
    assert basis_text(comparison) == "[good] minus [poor], 8 pairs in 8 scenarios"
    assert [text.split(" (")[0] for text in difference_texts(comparison)] == [
        "right +100.0 points",
        "cost +7.0",
    ]


def test_the_headline_names_a_planner_that_leads_in_each_catalogue_and_a_lower_cost():
    names = itertools.product(("baseline", "random", "other"), ("standard", "primitive"))
    _, headline = compared({" ".join(each): [("baseline" in each, 1)] * 10 for each in names})
    assert headline == "Right most often: baseline, with each catalogue."
    _, headline = compared({"cheap": [(True, 1)] * 12, "dear": [(True, 9)] * 12})
    assert headline == "cheap costs less than dear. Neither is shown to be right more often."
