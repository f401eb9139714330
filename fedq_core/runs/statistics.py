"""Means over runs, with 95% intervals. Runs are the first axis."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from fedq_core.base.checks import Floats
from fedq_core.base.progress import checkpoint

RESAMPLES = 400
COUNTS_AT_ONCE = 500_000


class Interval(NamedTuple):
    mean: Floats
    low: Floats  # NaN from a single run
    high: Floats

    @property
    def excludes_zero(self) -> bool:
        return bool(self.low > 0 or self.high < 0)


def mean_interval(values: Floats, confidence: float = 0.95) -> Interval:
    """Student's interval for the mean."""
    runs, mean = len(values), values.mean(axis=0)
    if runs == 1:
        return Interval(mean, mean * np.nan, mean * np.nan)
    # Dividing by the largest value first keeps the squares of huge errors finite.
    scale = np.maximum(np.abs(values).max(axis=0), 1e-300)
    half = half_width((values / scale).std(axis=0, ddof=1) * scale, runs, confidence)
    return Interval(mean, mean - half, mean + half)


def difference_interval(values: Floats, others: Floats, confidence: float = 0.95) -> Interval:
    """Welch's interval for the difference between the means of two independent samples."""
    mean, runs = values.mean() - others.mean(), np.array([len(values), len(others)])
    if runs.min() == 1:
        return Interval(mean, mean * np.nan, mean * np.nan)
    scale = max(np.abs(values).max(), np.abs(others).max(), 1e-300)
    variances = np.array([(each / scale).var(ddof=1) for each in (values, others)]) / runs
    if not (total := variances.sum()):
        return Interval(mean, mean, mean)
    freedom = 1 / ((variances / total) ** 2 / (runs - 1)).sum()
    half = stdtrit(freedom, (1 + confidence) / 2) * np.sqrt(total) * scale
    return Interval(mean, mean - half, mean + half)


def half_width(deviation: Floats, runs: int, confidence: float = 0.95) -> Floats:
    return np.asarray(stdtrit(runs - 1, (1 + confidence) / 2) * (deviation / np.sqrt(runs)))


def resampled_means(values: Floats) -> Floats:
    """(RESAMPLES, …) bootstrap means. The resamples are always the same, so they pair up."""
    runs, rng = len(values), np.random.default_rng(0)
    values, means = np.ascontiguousarray(values), []
    block = max(1, COUNTS_AT_ONCE // runs)
    for first in range(0, RESAMPLES, block):
        checkpoint()
        counts = rng.multinomial(runs, np.full(runs, 1 / runs), min(block, RESAMPLES - first))
        # A matrix product would wake BLAS's threads, which then spin and slow the next simulation.
        means.append(np.einsum("br,r...->b...", counts / runs, values))
    return np.concatenate(means)


def percentile_interval(resamples: Floats) -> tuple[float, float]:
    """The middle 95% of bootstrap values, which may be infinite."""
    ordered, cut = np.sort(resamples), len(resamples) // 40
    return float(ordered[cut]), float(ordered[-1 - cut])
