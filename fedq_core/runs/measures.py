"""What can be plotted, and the few numbers that sum up one method's curves."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fedq_core.base.checks import Floats
from fedq_core.learning.result import settling_slot
from fedq_core.runs.statistics import mean_interval, percentile_interval, resampled_means

# The keys are attributes of Result.
MEASURES = {
    "error": "Largest error",
    "normalised_error": "Normalised error",
    "rms_error": "Root-mean-square error",
    "policy_loss": "Value lost by the greedy policy",
}
AXES = {
    "steps": "Steps of each agent",
    "samples": "Samples of all agents",
    "rounds": "Rounds",
    "uploads": "Numbers uploaded",
}

# At 95%, one level curve in twenty would be called falling or rising.
TREND_CONFIDENCE = 0.99
VISIBLE_CHANGE = 0.03
STEADY = 0.95  # a correlation with time
LARGE_CHANGE = 0.2
STUCK = 0.9  # of its first value, above which a curve has got nowhere
EXACT = 1e-9
ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Arrival:
    """When the mean curve reaches the target. Costs are infinite if it does not."""

    error: Floats
    target: float

    def _slots(self, curves: Floats) -> np.ndarray:
        return settling_slot(curves, self.target * curves[..., :1])

    @cached_property
    def slot(self) -> int:
        return int(self._slots(self.error.mean(axis=0)))

    @cached_property
    def resampled_slots(self) -> np.ndarray:
        return self._slots(resampled_means(self.error))

    @property
    def runs_reached(self) -> int:
        """How many single runs reach their own target."""
        return int((self._slots(self.error) < self.error.shape[1]).sum())

    def cost(self, axis: np.ndarray) -> float:
        return float(np.r_[axis, math.inf][self.slot])

    def cost_interval(self, axis: np.ndarray) -> tuple[float, float]:
        return percentile_interval(np.r_[axis, math.inf][self.resampled_slots])

    def blurred(self, steps: np.ndarray) -> Floats:
        """The resampled steps, each uncertain by the gap between two recorded steps."""
        blur = np.random.default_rng(self.slot).uniform(-0.5, 0.5, len(self.resampled_slots))
        return np.asarray(np.r_[steps, math.inf][self.resampled_slots] + blur * steps[1])


def paired_difference(values: Floats, reference: Floats) -> Floats:
    """The difference of the final values, run by run. It is 0 where only rounding differs."""
    difference = values[:, -1] - reference[:, -1]
    return difference * (np.abs(difference).max() > ROUNDING * reference.max())


def trend(error: Floats) -> str:
    """How the curve ends: 'falling', 'rising', 'level', or 'unknown' with too little data.

    It compares the last fifth of each run with the fifth before. A change counts if it exceeds the
    noise and 3% of the error, or of the way that the error has come, whichever is less, and if
    it goes on within the last fifth. A curve is level only if the noise cannot hide half of its
    average pace so far, nor a fall as 1/√t. So slow a fall is sought further back.
    """
    if (fifth := (error.shape[1] - 1) // 5) == 0:
        return "unknown"
    late, earlier = error[:, -fifth:].mean(axis=1), error[:, -2 * fifth : -fifth].mean(axis=1)
    change, first = mean_interval(late - earlier, TREND_CONFIDENCE), error[:, 0].mean()
    visible = max(VISIBLE_CHANGE * min(late.mean(), abs(first - late.mean())), EXACT * first)
    beyond_noise = change.excludes_zero if len(error) > 1 else abs(change.mean) > 5 * visible
    if beyond_noise and abs(change.mean) > visible:
        half = max(1, fifth // 2)
        lately = error[:, -half:].mean() - error[:, -2 * half : -half].mean()
        return "level" if lately * change.mean <= 0 else "falling" if lately < 0 else "rising"
    pace, hidden = abs(first - late.mean()) / 5, np.fmax(abs(change.mean), -change.low)
    is_small = abs(change.mean) <= max(LARGE_CHANGE * late.mean(), visible)
    if late.mean() > EXACT * first and (slowly := _slow_fall(error, fifth)):
        return slowly
    return "level" if is_small and hidden <= max(pace / 2, visible) else "unknown"


def _slow_fall(error: Floats, fifth: int) -> str:
    """Whether a curve falls as 1/√t, as an average's error does. Nothing if it clearly does not."""
    # The last four fifths, by their centres in tenths of the run.
    means = error[:, -4 * fifth :].reshape(len(error), 4, fifth).mean(axis=2)
    at = dict(zip((3, 5, 7, 9), means.T, strict=True))
    excess = {t: mean_interval(at[9] - at[t] * math.sqrt(t / 9)) for t in (3, 5, 7)}
    if any(np.fmin(excess[t].low, excess[t].mean) > 0 for t in (5, 7)):
        return ""
    has_fallen = {t: mean_interval(at[9] - at[t]).high < 0 for t in (3, 5)}
    is_clear = has_fallen[5] or (has_fallen[3] and not excess[3].excludes_zero)
    return "falling" if is_clear and (np.diff(means.mean(axis=0)) < 0).all() else "unknown"


def turns_up(mean: Floats) -> bool:
    """Whether a curve climbs steadily in its last tenth, which `trend` can miss after a fall."""
    tail = mean[-1 - (len(mean) - 1) // 10 :]
    if len(tail) < 8 or tail[-1] <= max((1 + LARGE_CHANGE) * tail[0], EXACT * mean[0]):
        return False
    return bool(np.corrcoef(np.arange(len(tail)), tail)[0, 1] > STEADY)
