"""Algorithms 1 and 2 of the paper in NumPy, for a batch of runs and all agents at once.

for each round:
    every agent starts from the server's table
    for τ steps:  Q_k(s,a) ← (1 − η) Q_k(s,a) + η (r + γ max_a' Q_k(s',a'))    [12, 23]
    the agents upload, and the server merges what it gets                      [13, 25, 27]
"""

from typing import TYPE_CHECKING

import numpy as np

from fedq_core.base.checks import Floats, Ints
from fedq_core.learning.merge import Rule
from fedq_core.learning.own_parts import CheckedRule, CheckedUpload
from fedq_core.learning.problem import UNAVAILABLE, Problem
from fedq_core.learning.sampling import Sampling
from fedq_core.learning.schedule import Chunk
from fedq_core.learning.update import exact_targets, local_updates, sampled_targets
from fedq_core.learning.upload import Upload

if TYPE_CHECKING:
    from fedq_core.learning.methods import Method


class Learner:
    """Q-learning by one method in a batch of runs. A Method may name a subclass in its place."""

    def __init__(self, problem: Problem, method: "Method", sampling: Sampling) -> None:
        self.problem, self.method, self.sampling = problem, method, sampling
        self.runs, self.mdp = sampling.runs, problem.team.mdp
        self.targets = exact_targets if problem.extensions.exact_targets else sampled_targets
        own_step = CheckedUpload(method.own_upload, problem) if method.own_upload else None
        self.upload = Upload(problem, self.runs, method.uploads, own_step)
        self.merge = method.merge
        if method.merge and method.own_rule:
            self.merge = CheckedRule(method.merge, problem)
        shape = len(self.runs), *problem.team.policies.shape
        self.correction = np.zeros(shape) if method.corrects_drift else None

        initial = problem.initial_tables(self.runs)
        self.merged = np.where(self.mdp.available, initial.mean(axis=1), UNAVAILABLE)
        self.tables: Floats | None = None  # (runs, K, S, A), or None if all equal `merged`
        if problem.own_initial_tables and not method.pools:
            self._give_agents(initial)
        self.errors = problem.empty_records(len(self.runs))
        self.errors[:, 0] = problem.errors(self.merged[:, None])

    def advance(self, chunk: Chunk) -> None:
        """Learn from the chunk that `sampling` has just drawn."""
        self.rounds(chunk)
        if self.method.pools:
            self.upload.charge_transitions(chunk)

    def rounds(self, chunk: Chunk) -> None:
        etas = (self.method.eta / chunk.slowing).tolist()
        for j, eta in enumerate(etas):
            self.local_steps(self.local_tables(), chunk.cuts[j], chunk.cuts[j + 1], eta)
            if chunk.closes and self.merge:
                self.close_round(self.merge, chunk.first_round + j, chunk.next_slots[j], eta)
            if chunk.slots[j] >= 0:
                self.errors[:, chunk.slots[j]] = self.problem.errors(self.measured_tables())

    def close_round(self, merge: Rule, number: int, slot: int, eta: float) -> None:
        received = self.upload.send(self.local_tables(), self.visits, self.merged, number, slot)
        tables, visits, arrived = received
        nobody = np.asarray(~arrived.any(axis=1, keepdims=True))
        merged = merge(tables, visits, eta, self.merged, arrived | nobody)
        changes = self.mdp.available & ~nobody[..., None]
        self.merged = np.ascontiguousarray(np.where(changes, merged, self.merged))
        self.tables, self.received = None, received
        if self.correction is not None:
            # ξ_k += (Q − Q_k)/(η·n). Taking Q_k as the server got it keeps the ξ_k summing to 0.
            bounds = self.problem.schedule.begin_of(np.array([number, number + 1]))
            taken = np.diff(self.problem.team.steps_by(bounds), axis=0)
            share = (arrived & (taken > 0)) / (eta * np.maximum(taken, 1))
            self.correction += (self.merged[:, None] - tables) * share[..., None, None]

    def local_steps(self, tables: Floats, first: int, last: int, eta: float) -> None:
        dynamics, correction = self.sampling.dynamics, self.correction
        for outcomes in self.sampling.stretches(first, last, tables, in_turn=self.method.pools):
            local_updates(dynamics, tables, self.visits, outcomes, self.targets, eta, correction)

    def local_tables(self) -> Floats:
        if self.tables is None:
            count = 1 if self.method.pools else len(self.problem.team)
            return self._give_agents(np.repeat(self.merged[:, None], count, axis=1))
        return self.tables

    def measured_tables(self) -> Floats:
        """(runs, tables, S, A): the merged table, or each agent's where nothing is merged."""
        return self.merged[:, None] if self.merge else self.local_tables()

    def q(self) -> Floats:
        """(runs, S, A): the mean of the measured tables, and NaN where unavailable."""
        tables = self.measured_tables()
        mean = tables[:, 0] if tables.shape[1] == 1 else tables.mean(axis=1)
        return np.where(self.mdp.available, mean, np.nan)

    def _give_agents(self, tables: Floats) -> Floats:
        self.tables = tables
        self.visits: Ints = np.zeros(tables.shape, np.int64)
        return tables
