"""The slope of a sweep against K, on logarithmic axes."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from fedq_core.base.checks import Floats
from fedq_core.base.words import listed
from fedq_core.runs.statistics import percentile_interval, resampled_means

if TYPE_CHECKING:
    import pandas as pd

FITTED = {"mse": "mean squared error", "steps_to_target": "steps to the target"}


@dataclass(frozen=True)
class Slope:
    method: str
    quantity: str  # "mse" at a fixed η, or "steps_to_target" where η was scaled with K
    slope: float  # NaN if it cannot be fitted
    low: float
    high: float
    obstacles: tuple[str, ...] = ()  # to fitting it

    def written(self, interval_name: str = "") -> str:
        interval = f" ({interval_name}{signed(self.low)} to {signed(self.high)})"
        return signed(self.slope) + interval * bool(np.isfinite(self.low))


def signed(slope: float) -> str:
    return f"{slope:z.2f}".replace("-", "−")


def weights(agents: Floats) -> Floats:
    """(points,): the least-squares slope against log K is log(values) @ weights."""
    centred = np.log(agents) - np.log(agents).mean()
    return np.asarray(centred / (centred @ centred))


def fitted_slope(method: str, rows: "pd.DataFrame") -> Slope:
    """From one method's rows of a sweep over K alone."""
    scaled = "resampled_steps" in rows
    quantity = "steps_to_target" if scaled else "mse"
    values = rows[quantity].to_numpy()
    missed = [f"{agents:,}" for agents in rows["agents"][np.isinf(values)]]
    obstacles = {
        "it takes at least two values of K": len(rows) < 2,
        f"the target is not reached at K = {listed(missed, 4)}": bool(missed),
        "there is no error left to reduce": (values == 0).any(),
    }
    if found := tuple(text for text, holds in obstacles.items() if holds):
        return Slope(method, quantity, np.nan, np.nan, np.nan, found)

    along, errors = weights(rows["agents"].to_numpy(float)), np.array([*rows["final_errors"]]).T
    # Runs share their seeds across K, so whole runs are resampled.
    resampled = np.array([*rows["resampled_steps"]]).T if scaled else resampled_means(errors**2)
    with np.errstate(all="ignore"):
        slopes = np.log(resampled) @ along
    usable = len(errors) > 1 and np.isfinite(slopes).mean() > 0.975
    low, high = percentile_interval(slopes[np.isfinite(slopes)]) if usable else (np.nan, np.nan)
    return Slope(method, quantity, float(np.log(values) @ along), low, high)
