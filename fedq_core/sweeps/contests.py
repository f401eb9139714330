"""Two methods against each other at every point of a sweep."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from fedq_core.base.checks import InputError, one_of
from fedq_core.runs.measures import ROUNDING
from fedq_core.runs.statistics import Interval, mean_interval
from fedq_core.sweeps.frames import point_of

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Contest:
    """The final errors of two methods at one point."""

    point: dict[str, Any]
    errors: dict[str, float]
    etas: dict[str, float]
    difference: Interval  # the first's error less the second's, paired by run

    @property
    def winner(self) -> str | None:
        """The method that ends lower. It is a tie unless the paired interval excludes zero."""
        return min(self.errors, key=self.errors.__getitem__) if self.is_decided else None

    @property
    def is_decided(self) -> bool:
        return self.difference.excludes_zero

    @property
    def ratio(self) -> float:
        """The larger error over the smaller."""
        low, high = sorted(self.errors.values())
        return high / low if low else np.inf if high else 1.0


def contests(results: "pd.DataFrame", first: str, second: str) -> list[Contest]:
    if not {"method", "final_errors"} <= set(getattr(results, "columns", ())):
        raise InputError("results must be the frame that a sweep returned, with its final_errors.")
    if first == second:
        raise InputError(f"A contest needs two methods, but both are {first!r}.")
    names = [one_of("A method", name, set(results["method"])) for name in (first, second)]
    by_point: dict[tuple[Any, ...], dict[str, Any]] = {}
    for row in results[results["method"].isin(names)].to_dict("records"):
        rows = by_point.setdefault(tuple(point_of(row).items()), {})
        if rows.setdefault(row["method"], row) is not row:
            raise InputError("results must have one row for each point and method, but has more.")
    return [
        _contest(dict(point), [rows[name] for name in names])
        for point, rows in by_point.items()
        if len(rows) == 2
    ]


def _contest(point: dict[str, Any], rows: list[dict[str, Any]]) -> Contest:
    errors = np.array([row["final_errors"] for row in rows])
    gaps = errors[0] - errors[1]
    return Contest(
        point,
        {row["method"]: row["error"] for row in rows},
        {row["method"]: row["eta_used"] for row in rows},
        mean_interval(gaps * (np.abs(gaps).max() > ROUNDING * max(errors.max(), 1))),
    )
