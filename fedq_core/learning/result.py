"""What a simulation recorded, and the measures derived from it."""

from __future__ import annotations

import numpy as np

from fedq_core.base import checks
from fedq_core.base.checks import Floats, Ints
from fedq_core.learning.driver import RunArrays
from fedq_core.learning.record import ErrorMoments, PolicyLoss, VisitCounts
from fedq_core.learning.replay import Replay


class Result:
    """The errors, final tables and costs of one method, at n recorded steps.

    Attributes
    ----------
    error, rms_error : ndarray, shape (runs, n)
        The largest and the root-mean-square |Q − Q*| over the live pairs.
    q : ndarray, shape (runs, S, A)
        The final table, with NaN where an action is unavailable.
    steps, samples, rounds, uploads : ndarray, shape (n,)
        The steps of each agent so far; the samples of all; the times that they have talked to the
        server; and the numbers that all have sent, as a mean where runs differ.
    live : ndarray of bool, shape (S, A)
        The pairs that can be reached, over which errors are taken.
    """

    def __init__(self, arrays: RunArrays, method: str, replay: Replay) -> None:
        # While `arrays` lives, the cache can hand it to others.
        self._arrays, self._method, self._replay = arrays, method, replay
        self.error, self.rms_error, self.q = arrays.errors[..., 0], arrays.errors[..., 1], arrays.q
        self.steps = replay.problem.schedule.recorded.copy()
        self.live = replay.problem.team.live.copy()
        samples, rounds, sent = arrays.spent.cumsum(axis=1) / len(self.error)
        self.samples, self.rounds = np.round([samples, rounds]).astype(np.int64)
        self.uploads = sent.astype(np.int64) if (sent == sent.round()).all() else sent

    @property
    def normalised_error(self) -> Floats:
        """(runs, n): `error` as a share of the range that values can have."""
        low, high = self._replay.problem.team.mdp.value_range
        return self.error / (high - low or 1.0)

    @property
    def policy_loss(self) -> Floats:
        """(runs, n): what the greedy policy loses. Like `bias`, it replays the run at first use."""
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
    def visits(self) -> Floats:
        """(K, S, A): the counted share of each agent's steps at each pair, as a mean over runs."""
        counts = self._arrays.visits
        if counts is None:
            counts = self._replay.recorded(VisitCounts, (-1,))[self._method]
        return np.reshape(counts / len(self.error) / self.steps[-1], (-1, *self.live.shape))

    def steps_to_target(self, fraction: float = 0.1) -> int | None:
        """The step from which the mean error stays below `fraction` of its first value, or None."""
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
