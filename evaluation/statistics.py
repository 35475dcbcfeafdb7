"""The intervals and tests of a campaign. All intervals are of 95%, and all tests are two-sided."""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean, stdev

_Z_95 = NormalDist().inv_cdf(0.975)
_LARGE_SAMPLE = 200


def wilson_interval(right: int, total: int) -> tuple[float, float]:
    """The interval of a rate. Unlike the normal one, it is honest at 0% and 100%."""
    centre = (right + _Z_95**2 / 2) / (total + _Z_95**2)
    half = _Z_95 * math.sqrt(right * (total - right) / total + _Z_95**2 / 4) / (total + _Z_95**2)
    places = max(4, len(str(total)))  # Or that of very many missions would shrink to a point.
    return round(max(0.0, centre - half), places), round(min(1.0, centre + half), places)


def paired_rate_interval(ups: int, downs: int, pairs: int) -> tuple[float, float]:
    """The adjusted Wald interval of a difference of two rates on the same cases: each count gains one."""
    up, down = (ups + 1) / (pairs + 2), (downs + 1) / (pairs + 2)
    half = _Z_95 * math.sqrt((up + down - (up - down) ** 2) / (pairs + 2))
    return max(-1.0, up - down - half), min(1.0, up - down + half)


def mean_interval(values: Sequence[float]) -> tuple[float, float] | None:
    """Student's interval of a mean. One value has none."""
    if len(values) < 2:
        return None
    half = _t_95(len(values) - 1) * stdev(values) / math.sqrt(len(values))
    return fmean(values) - half, fmean(values) + half


def sign_test(ups: int, downs: int) -> float:
    """The exact p-value for as many ups as downs. On right and wrong, this is McNemar's exact test."""
    count = ups + downs
    log_all = math.lgamma(count + 1) - count * math.log(2)
    tail = (log_all - math.lgamma(k + 1) - math.lgamma(count - k + 1) for k in range(min(ups, downs) + 1))
    return min(1.0, 2 * math.fsum(map(math.exp, tail)))


def holm(p_values: Sequence[float]) -> list[float]:
    """Raises each p-value so that the chance of any false finding among them all stays at its level."""
    adjusted, highest = list(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[index] = highest = max(highest, min(1.0, p_values[index] * (len(p_values) - rank)))
    return adjusted


def _t_95(freedom: int) -> float:
    if freedom > _LARGE_SAMPLE:  # The first terms of its series round the normal value.
        z = _Z_95
        return z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
    low, high = 0.0, math.pi / 2
    for _ in range(50):
        angle = (low + high) / 2
        low, high = (angle, high) if _t_within(angle, freedom) < 0.95 else (low, angle)
    return math.sqrt(freedom) * math.tan(low)


def _t_within(angle: float, freedom: int) -> float:
    """The chance that |t| is less than sqrt(freedom) * tan(angle). For whole degrees it is a finite sum."""
    is_odd = freedom % 2
    term, total = math.cos(angle) if is_odd else 1.0, 0.0
    for power in range(is_odd, freedom - 1, 2):
        total += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    return (angle + math.sin(angle) * total) * 2 / math.pi if is_odd else math.sin(angle) * total
