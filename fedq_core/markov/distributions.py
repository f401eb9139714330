"""When a row of numbers counts as a probability distribution."""

import numpy as np

from fedq_core.base.checks import Bools, Floats, Ints

EXACT = 1e-12
FLOAT32_SLACK = 1e-5
MOST_ROUNDING = 0.02


def sums_to_one(row: Ints, probability: Floats, rows: int) -> tuple[Floats, Bools]:
    """Each row's sum, and whether rounding explains its distance from 1.

    n entries written with d ≥ 2 decimals can be off by less than n · 10⁻ᵈ / 2, so
    (0.33, 0.33, 0.33) passes and (0.5, 0.49) does not. One decimal is read as exact.
    """
    total = np.bincount(row, probability, rows).astype(np.float64)
    gap = np.abs(total - 1)
    explained = gap <= FLOAT32_SLACK
    doubtful = ~explained & (gap < MOST_ROUNDING)
    if doubtful.any():
        decimals = np.full(len(probability), 9)
        for places in range(8, 1, -1):
            decimals[np.abs(probability.round(places) - probability) < EXACT] = places
        finest = np.full(rows, 2)
        np.maximum.at(finest, row, decimals)
        entries = np.bincount(row[probability > 0], minlength=rows)
        explained |= doubtful & (gap < entries * 0.5 * 10.0**-finest - EXACT)
    return total, explained


def divisors(total: Floats) -> Floats:
    """What to divide each row by. Exact rows are left alone, so saving and loading is lossless."""
    return np.where((np.abs(total - 1) > EXACT) & (total > 0), total, 1.0)
