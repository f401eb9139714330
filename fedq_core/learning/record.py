"""Recorders: what can be watched in a run, beside the errors and the costs that every run keeps.

The driver pauses at the steps that a recorder names, and lets it look at one method's Learner,
batch after batch on one thread. What a recorder holds grows with neither T nor K.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from fedq_core.base.checks import Floats, Ints, read_only
from fedq_core.learning.loop import Learner
from fedq_core.learning.problem import Problem
from fedq_core.markov.optimum import policy_losses

REMEMBERED_ACTIONS = 2**22
SOLVED_AT_ONCE = 2**13
TIE = 1e-13
RECORDED_IN_PASSING = 2**18  # table entries


class Recorder:
    needs_visits = False

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.steps: Ints = problem.schedule.recorded  # at which it looks, ascending
        self.runs = problem.runs  # how many of the first runs it needs

    def least_problem(self) -> Problem:
        """What must be run again for it, if the runs are independent."""
        return replace(self.problem, runs=self.runs)

    def look(self, index: int, learner: Learner) -> None:
        """See a batch of runs at step `self.steps[index]`."""
        raise NotImplementedError

    def finish(self) -> Any:
        raise NotImplementedError


class FirstRunTables(Recorder):
    """(len(slots), S, A): the first run's table at some of the recorded steps.

    Where nothing is merged, it is the mean of the agents' tables, or with `last` the last one's.
    """

    def __init__(self, problem: Problem, slots: tuple[int, ...], last: bool = False) -> None:
        super().__init__(problem)
        self.last, self.slots = last, list(slots)
        self.steps, self.runs = self.steps[self.slots], 1
        self.tables = np.empty((len(slots), *problem.team.mdp.shape))

    def least_problem(self) -> Problem:
        """A pause costs more than a round on a small table, so that is recorded in passing."""
        entries = len(self.problem.schedule.recorded) * self.problem.team.live.size
        if self.last or entries > RECORDED_IN_PASSING:
            return super().least_problem()
        self.steps = self.steps[-1:]
        return replace(super().least_problem(), records_tables=True)

    def look(self, index: int, learner: Learner) -> None:
        if learner.problem.records_tables:
            recorded = learner.errors[0, self.slots, 2:].reshape(self.tables.shape)
            self.tables = np.where(learner.mdp.available, recorded, np.nan)
            return
        own = np.where(learner.mdp.available, learner.measured_tables()[0, -1], np.nan)
        self.tables[index] = own if self.last else learner.q()[0]

    def finish(self) -> Floats:
        return read_only(self.tables)


class VisitCounts(Recorder):
    """(len(slots), K, S·A): each agent's visits in all runs, up to some of the recorded steps."""

    needs_visits = True

    def __init__(self, problem: Problem, slots: tuple[int, ...]) -> None:
        super().__init__(problem)
        self.steps, team = self.steps[list(slots)], problem.team
        self.counts = np.zeros((len(slots), len(team), team.live.size), np.int64)

    def look(self, index: int, learner: Learner) -> None:
        self.counts[index] += learner.sampling.visits

    def finish(self) -> Ints:
        return read_only(self.counts)


class Moments(NamedTuple):
    bias: Floats  # (n, S, A): the mean over the runs of Q − Q*
    spread: Floats  # its standard deviation, with n − 1; NaN from a single run


class ErrorMoments(Recorder):
    """The bias and spread of Q. Batches are joined as by Chan, Golub and LeVeque (1983)."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.mean, self.squares = np.zeros((2, len(self.steps), *problem.team.mdp.shape))

    def look(self, index: int, learner: Learner) -> None:
        error, runs = learner.q() - self.problem.team.optimum.q, learner.runs
        mean = error.mean(axis=0)
        shift, share = mean - self.mean[index], len(runs) / runs.stop
        self.mean[index] += shift * share
        self.squares[index] += np.square(error - mean).sum(axis=0) + shift**2 * runs.start * share

    def finish(self) -> Moments:
        self.squares /= self.runs - 1 or np.nan
        return Moments(read_only(self.mean), read_only(np.sqrt(self.squares, out=self.squares)))


class PolicyLoss(Recorder):
    """The (runs, n) losses start · (V* − V^greedy). Each distinct greedy policy is solved once."""

    def __init__(self, problem: Problem, first_slot: int = 0) -> None:
        super().__init__(problem)
        self.steps = self.steps[first_slot:]
        self.losses = np.empty((self.runs, len(self.steps)))
        self.acts = np.asarray(problem.team.live.any(axis=1))
        self.known: dict[bytes, float] = {}

    def look(self, index: int, learner: Learner) -> None:
        S, known, runs = len(self.acts), self.known, learner.runs
        # As for the errors, the point at step 0 is that of the mean initial table.
        tables = learner.measured_tables() if self.steps[index] else learner.merged
        greedy = np.where(self.acts, self.problem.is_best(tables, TIE).argmax(axis=-1), 0)
        greedy = greedy.reshape(-1, S)
        keys = [policy.tobytes() for policy in greedy]
        new = list({key: row for row, key in enumerate(keys) if key not in known}.items())
        batch = max(1, SOLVED_AT_ONCE // S)
        for first in range(0, len(new), batch):
            names, rows = zip(*new[first : first + batch], strict=True)
            losses = policy_losses(self.problem.team.mdp, greedy[list(rows)])
            known.update(zip(names, losses, strict=True))
        by_table = np.reshape([known[key] for key in keys], (len(runs), -1))
        self.losses[runs.start : runs.stop, index] = by_table.mean(axis=1)
        if len(known) * S > REMEMBERED_ACTIONS:
            known.clear()

    def finish(self) -> Floats:
        return read_only(self.losses)
