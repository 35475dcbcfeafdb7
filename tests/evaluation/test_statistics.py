"""The campaign's statistics against SciPy's."""

import itertools
import random

import pytest
from scipy import stats

from curiosity_bt.evaluation.statistics import (
    holm,
    mean_interval,
    paired_rate_interval,
    sign_test,
    wilson_interval,
)


@pytest.mark.parametrize(("ups", "downs"), [(1, 0), (5, 0), (6, 0), (3, 3), (2, 9), (40, 61), (4900, 5100)])
def test_the_exact_test_and_the_interval_of_a_rate(ups, downs):
    result = stats.binomtest(ups, ups + downs)
    assert sign_test(ups, downs) == pytest.approx(result.pvalue, rel=1e-7)
    assert wilson_interval(ups, ups + downs) == pytest.approx(result.proportion_ci(method="wilson"), abs=1e-4)


@pytest.mark.parametrize("count", [2, 3, 4, 5, 10, 31, 201, 202, 5000])
def test_the_interval_of_a_paired_mean(count):
    dice = random.Random(count)
    a, b = ([dice.expovariate(0.1) for _ in range(count)] for _ in "ab")
    found = mean_interval([y - x for x, y in zip(a, b, strict=True)])
    assert found == pytest.approx(stats.ttest_rel(b, a).confidence_interval(), abs=1e-5)


@pytest.mark.parametrize(
    ("pairs", "up", "down"), [(10, 0.3, 0.1), (10, 0.02, 0), (30, 0.6, 0.05), (30, 0.1, 0.1)]
)
def test_the_interval_of_a_paired_rate_holds_the_truth_about_95_times_in_100(pairs, up, down):
    counts = [each for each in itertools.product(range(pairs + 1), repeat=2) if sum(each) <= pairs]
    chances = stats.multinomial.pmf(
        [(*each, pairs - sum(each)) for each in counts], pairs, [up, down, 1 - up - down]
    )
    intervals = (paired_rate_interval(*each, pairs) for each in counts)
    covered = sum(
        chance for chance, (low, high) in zip(chances, intervals, strict=True) if low <= up - down <= high
    )
    assert 0.93 < covered < (1 if down == 0 else 0.99)


def test_no_pairs_show_nothing_and_several_tests_are_adjusted():
    assert (sign_test(0, 0), mean_interval([3.0])) == (1, None)
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])
