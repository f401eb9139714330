"""What a simulation recorded, and the measures derived from it."""

from dataclasses import dataclass, field

import numpy as np

from fedq_core.base import checks
from fedq_core.base.checks import Bools, Floats, Ints
from fedq_core.learning.driver import RunArrays
from fedq_core.learning.record import ErrorMoments, PolicyLoss
from fedq_core.learning.replay import Replay


@dataclass(frozen=True, eq=False)
class Result:
    """Measures have the shape (runs, n), and costs the shape (n,), for the n recorded steps.

    `policy_loss`, `bias` and `spread` replay the run at their first use.
    """

    error: Floats = field(repr=False)  # max over live pairs of |Q − Q*|
    rms_error: Floats = field(repr=False)
    q: Floats = field(repr=False)  # (runs, S, A), NaN where unavailable
    _costs: Floats = field(repr=False)
    _method: str = field(repr=False)
    _replay: Replay = field(repr=False)

    @classmethod
    def of(cls, harvest: RunArrays, method: str, replay: Replay) -> "Result":
        errors, costs = harvest.errors, harvest.spent.cumsum(axis=1) / len(harvest.errors)
        return cls(errors[..., 0], errors[..., 1], harvest.q, costs, method, replay)

    @property
    def steps(self) -> Ints:
        return self._replay.problem.schedule.recorded.copy()

    @property
    def live(self) -> Bools:
        return self._replay.problem.team.live.copy()

    @property
    def normalised_error(self) -> Floats:
        low, high = self._replay.problem.team.mdp.value_range
        return self.error / (high - low or 1.0)

    @property
    def policy_loss(self) -> Floats:
        """What the greedy policy loses against the optimum."""
        return np.asarray(self._replay.recorded(PolicyLoss)[self._method])

    @property
    def bias(self) -> Floats:
        """(n, S, A): the mean over the runs of Q − Q*, and NaN where unavailable."""
        return np.asarray(self._replay.recorded(ErrorMoments)[self._method].bias)

    @property
    def spread(self) -> Floats:
        """(n, S, A): the standard deviation of Q over the runs, with n − 1. One run has none."""
        return np.asarray(self._replay.recorded(ErrorMoments)[self._method].spread)

    @property
    def samples(self) -> Ints:
        """Drawn by all agents together."""
        return self._costs[0].round().astype(np.int64)

    @property
    def rounds(self) -> Ints:
        """Times that the agents have talked to the server."""
        return self._costs[1].round().astype(np.int64)

    @property
    def uploads(self) -> Ints | Floats:
        """Numbers sent to the server by all agents together: where runs differ, their mean."""
        sent = self._costs[2]
        return sent.astype(np.int64) if (sent == sent.round()).all() else sent.copy()

    def steps_to_target(self, fraction: float = 0.1) -> int | None:
        """When the mean error falls below `fraction` of its first value for good; None if never."""
        mean = self.error.mean(axis=0)
        slot = int(settling_slot(mean, checks.fraction("fraction", fraction) * mean[0]))
        return int(self.steps[slot]) if slot < len(mean) else None

    def __repr__(self) -> str:
        return (
            f"Result({self._method}, {len(self.error)} runs, "
            f"mean error {self.error[:, -1].mean():.4g} at step {self.steps[-1]})"
        )


def settling_slot(curves: Floats, target: float | Floats) -> Ints:
    """The first index from which each curve stays at or below the target, or its length."""
    above = curves > target
    return np.where(above.any(axis=-1), above.shape[-1] - above[..., ::-1].argmax(axis=-1), 0)
