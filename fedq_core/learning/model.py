"""The method `model`: estimate the MDP from every transition so far, and solve the estimate."""

import numpy as np

from fedq_core.base.checks import Floats
from fedq_core.learning.loop import Learner
from fedq_core.learning.sampling import IDLE
from fedq_core.learning.schedule import Chunk
from fedq_core.markov.mdp import MDP
from fedq_core.markov.optimum import solve

SOLVED_AT_ONCE = 2**13  # states, of all runs together


class ModelLearner(Learner):
    """Certainty equivalence. The server's table changes only at the recorded steps."""

    counts: Floats  # (runs, outcomes): how often each has been seen

    def rounds(self, chunk: Chunk) -> None:
        if chunk.begin == 0:
            self.counts = np.zeros((len(self.runs), len(self.sampling.dynamics.pair)))
        tables, first, recorded = self.local_tables(), 0, chunk.slots >= 0
        for last, slot in zip(chunk.cuts[1:][recorded], chunk.slots[recorded], strict=True):
            self.count(tables, first, last)
            self.solve(tables, self._weights())
            self.errors[:, slot] = self.problem.errors(tables)
            first = last
        if first < chunk.cuts[-1]:
            self.count(tables, first, chunk.cuts[-1])

    def count(self, tables: Floats, first: int, last: int) -> None:
        for outcomes in self.sampling.stretches(first, last, tables, in_turn=False):
            acts = outcomes != IDLE
            np.add.at(self.counts, (acts.nonzero()[1], outcomes[acts]), 1)

    def solve(self, tables: Floats, weights: Floats) -> None:
        """Replace each run's table by Q* of the MDP whose outcomes have these weights."""
        runs = max(1, SOLVED_AT_ONCE // len(self.mdp.states))
        for first in range(0, len(tables), runs):
            q = tables[first : first + runs, 0]
            best = solve(self._estimate(q, weights[first : first + runs])).q.reshape(q.shape)
            np.copyto(q, best, where=self.mdp.available)

    def _estimate(self, q: Floats, weights: Floats) -> MDP:
        """Some runs' estimates side by side. A pair never tried ends, and pays its value in q."""
        dynamics, (runs, S, A) = self.sampling.dynamics, q.shape
        run, seen = weights.nonzero()
        pair, weight = run * S * A + dynamics.pair[seen], weights[run, seen]
        total = np.bincount(pair, weight, q.size)
        untried = np.flatnonzero(self.mdp.available & (total == 0).reshape(q.shape))
        return MDP.from_outcomes(
            *np.divmod(np.r_[pair, untried], A),
            np.r_[run * S + dynamics.next_state[seen], untried // A],
            np.r_[weight / total[pair], np.ones(len(untried))],
            np.r_[dynamics.reward[seen], q.flat[untried]],
            np.r_[dynamics.ends[seen], np.ones(len(untried))],
            states=range(runs * S),
            actions=range(A),
            gamma=self.mdp.gamma,
        )

    def _weights(self) -> Floats:
        """The counts; or with exact targets, what they would be on average for the same visits."""
        if not self.problem.extensions.exact_targets:
            return self.counts
        dynamics = self.sampling.dynamics
        _, begins, row = np.unique(dynamics.row, return_index=True, return_inverse=True)
        return np.add.reduceat(self.counts, begins, axis=1).take(row, axis=1) * dynamics.probability
