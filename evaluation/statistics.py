"""The intervals and tests of a campaign. All tests are two-sided.

SciPy takes a second to import, so each function imports it.
"""

import itertools
import math
from collections.abc import Sequence

import numpy as np

LEVEL = 0.05
_MOST_LISTED = 13  # Up to so many differences, every subset is tried.
_DRAWS = 9999
_MOST_VALUES = 200  # With more unlike values than this, Student's t is as good, and far quicker.


def wilson_interval(right: float, total: int) -> tuple[float, float]:
    """The 95% interval of a rate. A `right` that is not whole is rounded outwards."""
    from scipy import stats

    low, high = (
        stats.binomtest(whole(round(right, 9)), total).proportion_ci(1 - LEVEL, "wilson")
        for whole in (math.floor, math.ceil)
    )
    places = max(4, len(str(total)))  # Or that of very many missions would shrink to a point.
    return round(float(low.low), places), round(float(high.high), places)


def rate_interval(right: int, sizes: Sequence[int]) -> tuple[float, float]:
    """`sizes` counts each scenario's missions. Of several scenarios, each is one observation."""
    total = sum(sizes)
    units = total if len(sizes) == 1 else total**2 // sum(size**2 for size in sizes)
    return wilson_interval(units * right / total, units)


class PairedTest:
    """The sign-flip test of a mean difference, and the interval of the means that it does not reject.

    Flipping the signs of a subset lowers the sum just if the subset's mean is above 0. So the means of
    the subsets give both, and the two cannot disagree. SciPy's `permutation_test` gives no interval.
    """

    def __init__(self, differences: Sequence[float]) -> None:
        from scipy import stats

        self._differences = np.round(differences, 9)
        values, counts = np.unique(self._differences, return_counts=True)
        self._student = stats.ttest_1samp(self._differences, 0) if len(values) > _MOST_VALUES else None
        if self._student is not None:
            self.p_value = float(self._student.pvalue)
            return
        if len(differences) <= _MOST_LISTED:
            values, taken = self._differences, np.array([*itertools.product((0, 1), repeat=len(differences))])
        else:
            taken = np.random.default_rng(0).binomial(counts, 0.5, (_DRAWS, len(values)))
        taken = taken[taken.any(axis=1)]
        self._means = means = np.sort(np.round((taken * values).sum(axis=1) / taken.sum(axis=1), 9))
        self.p_value = min(1.0, 2 * (1 + int(min((means <= 0).sum(), (means >= 0).sum()))) / (len(means) + 1))

    def interval(self, level: float = LEVEL) -> tuple[float, float] | None:
        """It leaves out 0 just if `p_value` is under `level`. None if there are too few for any such p."""
        if self._student is not None:
            low, high = self._student.confidence_interval(1 - level)
            return float(low), float(high)
        rank = math.ceil(round(level / 2 * (len(self._means) + 1), 9)) - 1
        return (float(self._means[rank - 1]), float(self._means[-rank])) if rank else None


def holm(p_values: Sequence[float]) -> list[float]:
    """Raises each p-value so that the chance of any false finding among them all stays at its level.

    SciPy adjusts only for the false discovery rate.
    """
    adjusted, highest = list(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[index] = highest = max(highest, min(1.0, p_values[index] * (len(p_values) - rank)))
    return adjusted
