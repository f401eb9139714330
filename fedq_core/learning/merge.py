"""The server's merge of the agents' tables.

A rule is `rule(tables, visits, eta, previous, arrived)`: two (runs, K, S, A) arrays, the round's η,
the last merged table and whose (runs, K) uploads arrived in, the new (runs, S, A) table out.
Someone has arrived in every run. What it makes of unavailable pairs is ignored.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fedq_core.base.checks import Bools, Floats, Ints

Rule = Callable[..., Floats]


@dataclass(frozen=True)
class WeightedMean:
    """Σ_k α_k Q_k, as a change to the last table, so that an unvisited pair keeps its value."""

    weights: Callable[[Ints, float], Floats]

    def __call__(
        self, tables: Floats, visits: Ints, eta: float, previous: Floats, arrived: Bools
    ) -> Floats:
        weights, changes = self.among(arrived, visits, eta), tables - previous[:, None]
        return previous + np.einsum("rksa,rksa->rsa", weights, changes)

    def among(self, arrived: Bools, visits: Ints, eta: float) -> Floats:
        """The weights of the agents whose uploads arrived."""
        weights = self.weights(visits, eta)
        if arrived.all():
            return weights
        weights = weights * arrived[..., None, None]
        total = weights.sum(axis=1, keepdims=True)
        return weights / np.where(total > 0, total, 1)


@dataclass(frozen=True)
class Median:
    """The median of each entry: the middle value, or the mean of the middle two."""

    def __call__(
        self, tables: Floats, visits: Ints, eta: float, previous: Floats, arrived: Bools
    ) -> Floats:
        ordered = np.sort(np.where(arrived[..., None, None], tables, np.inf), axis=1)
        runs, count = np.arange(len(tables)), arrived.sum(axis=1)
        return np.asarray((ordered[runs, (count - 1) // 2] + ordered[runs, count // 2]) / 2)

    def among(self, arrived: Bools, tables: Floats) -> Floats:
        """The weights under which a mean of the tables is their median."""
        keys = np.where(arrived[..., None, None], tables, np.inf)
        rank = keys.argsort(axis=1, kind="stable").argsort(axis=1)
        count = arrived.sum(axis=1)[:, None, None, None]
        return np.asarray(0.5 * (rank == (count - 1) // 2) + 0.5 * (rank == count // 2))
