"""The slope of a sweep against K, and why it falls short of −1."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from fedq_core.base.checks import InputError
from fedq_core.base.words import counted, listed, readable
from fedq_core.learning.methods import method_named
from fedq_core.runs.statistics import percentile_interval, resampled_means

if TYPE_CHECKING:
    import pandas as pd

NEAR_IDEAL = 0.25
LARGE_DRIFT = 0.25
COVERAGE_CHANGE = 1.25
FITTED = {"mse": "mean squared error", "steps_to_target": "steps to the target"}


@dataclass(frozen=True)
class Speedup:
    method: str
    quantity: str  # "mse" at a fixed η, or "steps_to_target" where η was scaled with K
    slope: float  # NaN if it cannot be fitted
    low: float
    high: float
    reasons: tuple[str, ...]  # why the slope is not near −1

    def __str__(self) -> str:
        if np.isnan(self.slope):
            return f"No slope can be fitted: {listed(self.reasons, separator='; ')}."
        text = f"The slope of the {FITTED[self.quantity]} is {written(self, '95% interval ')}"
        if not self.reasons:
            verdict = "even steeper than" if self.slope < -1 - NEAR_IDEAL else "near"
            return f"{text}, {verdict} the ideal −1."
        return f"{text}, against the ideal −1: {'; '.join(self.reasons)}."


def written(fit: Speedup, interval_name: str = "") -> str:
    interval = f" ({interval_name}{fit.low:z.2f} to {fit.high:z.2f})" * bool(np.isfinite(fit.low))
    return f"{fit.slope:z.2f}{interval}".replace("-", "−")


def speedup(results: "pd.DataFrame") -> dict[str, Speedup]:
    """For each method in the results of a sweep over K alone, the fitted slope."""
    if not {"agents", "final_errors"} <= set(getattr(results, "columns", ())):
        raise InputError("A speedup needs the frame that a sweep over agents returned.")
    if results.duplicated(["agents", "method"]).any():
        raise InputError("A speedup needs the results of a sweep over agents and nothing else.")
    return {name: _fit(name, rows) for name, rows in results.groupby("method", sort=False)}


def _fit(method: str, rows: "pd.DataFrame") -> Speedup:
    scaled = "resampled_steps" in rows
    quantity = "steps_to_target" if scaled else "mse"
    values, log_agents = rows[quantity].to_numpy(), np.log(rows["agents"].to_numpy(float))
    obstacles = {
        "it takes at least two values of K": len(rows) < 2,
        f"the target is not reached at K = {_where(rows, np.isinf(values))}": np.isinf(
            values
        ).any(),
        "there is no error left to reduce": (values == 0).any(),
    }
    if any(obstacles.values()):
        reasons = tuple(text for text, holds in obstacles.items() if holds)
        return Speedup(method, quantity, np.nan, np.nan, np.nan, reasons)

    centred = log_agents - log_agents.mean()
    slope = float(np.log(values) @ centred / (centred @ centred))
    errors = np.array(rows["final_errors"].tolist()).T
    # Runs share their seeds across K, so whole runs are resampled.
    resampled = (
        np.array(rows["resampled_steps"].tolist()).T if scaled else resampled_means(errors**2)
    )
    with np.errstate(all="ignore"):
        slopes = np.log(resampled) @ centred / (centred @ centred)
    usable = len(errors) > 1 and np.isfinite(slopes).mean() > 0.975
    low, high = percentile_interval(slopes[np.isfinite(slopes)]) if usable else (np.nan, np.nan)
    unexplained = (f"none of the usual causes shows in {counted(len(errors), 'run')}",)
    if slope > -1 + NEAR_IDEAL:
        reasons = _reasons(method, rows, scaled) or unexplained
    else:  # a steep slope is no speedup if it comes from better coverage
        reasons = _coverage_reasons(method, rows) if slope < -1 - NEAR_IDEAL else ()
    return Speedup(method, quantity, slope, low, high, reasons)


def _reasons(method: str, rows: "pd.DataFrame", scaled: bool) -> tuple[str, ...]:
    parts = method_named(method)
    if parts.keeps_apart:
        return ("agents that never merge gain nothing from one another",)
    if parts.pools and not scaled:
        return ("one table averages nothing, so more agents speed it up but leave its noise as is",)
    reasons = []
    if not scaled and (falling := (rows["trend"] == "falling").to_numpy()).any():
        reasons.append(
            f"the error has not yet settled (it is still falling at K = {_where(rows, falling)})"
        )
    if not parts.pools and (drift := rows["local_drift"].max()) > LARGE_DRIFT:
        reasons.append(
            f"η·τ is too large (η × visits to a pair in a round reaches {readable(drift, 2)})"
        )
    reasons += _coverage_reasons(method, rows)
    if (rows["world_gap"] > 0.3 * rows["error"]).any() and parts.follows_policies:
        reasons.append(
            "the agents' worlds differ, which leaves an error that averaging cannot remove"
        )
    return tuple(reasons)


def _coverage_reasons(method: str, rows: "pd.DataFrame") -> tuple[str, ...]:
    reasons = []
    if (uncovered := (rows["mu_avg"] == 0).to_numpy()).any():
        reasons.append(f"nobody visits some pairs at K = {_where(rows, uncovered)}")
    ranges = [
        f"{name} {readable(rows[column].min(), 2)} to {readable(rows[column].max(), 2)}"
        for column, name in (("mu_avg", "μ_avg"), ("c_het", "C_het"))
        if rows[column].max() > COVERAGE_CHANGE * rows[column].min()
    ]
    if ranges:
        reasons.append(f"the coverage changes with K ({', '.join(ranges)})")
    return tuple(reasons) if method_named(method).follows_policies else ()


def _where(rows: "pd.DataFrame", mask: np.ndarray) -> str:
    return listed([str(agents) for agents in rows["agents"][mask]], 4)
