"""Every step of some rounds of the first run, and their merges."""

from dataclasses import dataclass

import numpy as np

from fedq_core.base.checks import Bools, Floats, Ints
from fedq_core.learning.loop import Learner
from fedq_core.learning.merge import Median, WeightedMean
from fedq_core.learning.problem import Problem
from fedq_core.learning.record import Recorder
from fedq_core.learning.sampling import IDLE, Trajectories


@dataclass(frozen=True, eq=False)
class Walk:
    """The steps of a round, in (steps, K) arrays. An agent that does not act has the pair −1."""

    pair: Ints
    next_state: Ints
    reward: Floats
    ends: Bools
    old: Floats  # the entry that a step updates, …
    best: Floats  # … the best value in the next state, or 0 after an ending, …
    new: Floats  # … and the entry afterwards


@dataclass(frozen=True, eq=False)
class Round:
    """One method in one round. Tables are flat. Where nothing is merged, they are averaged."""

    number: int  # from 1
    eta: float
    walk: Walk | None  # none where every pair is sampled at every step, or the steps are pooled
    before: Floats  # (S·A,): the server's table
    handed_out: Floats  # (K, S·A): each agent's table at the start
    tables: Floats  # (K, S·A): at the end
    visits: Ints
    sent: Floats  # (K, S·A): as the server gets them
    arrived: Bools  # (K,)
    weights: Floats  # (K, S·A)
    merged: Floats  # (S·A,)
    error: float

    @property
    def effective_step(self) -> Floats:
        """1 − Σ_k α_k (1 − η)^N_k: how far the round moves each pair."""
        return np.asarray((self.weights * (1 - (1 - self.eta) ** self.visits)).sum(axis=0))


class RoundDetail(Recorder):
    """Records rounds first … first + count − 1. A method that pools has one table, not K."""

    def __init__(self, problem: Problem, first: int, count: int) -> None:
        super().__init__(problem)
        self.bounds = np.unique(problem.schedule.begin_of(np.arange(first - 1, first + count)))
        self.steps = np.arange(self.bounds[0], self.bounds[-1] + 1)
        self.runs, self.first = 1, first
        self.rounds: list[Round] = []

    def look(self, index: int, learner: Learner) -> None:
        if index and isinstance(learner.sampling, Trajectories) and not learner.method.pools:
            self._note_step(learner)
        if (step := int(self.steps[index])) in self.bounds:
            if index:
                self.rounds.append(self._closed(step, learner))
            self._open(learner)

    def finish(self) -> list[Round]:
        return self.rounds

    def _open(self, learner: Learner) -> None:
        # The agents update these arrays in place, and leave them to us at the merge.
        self.tables = learner.local_tables()[0]
        self.agents = np.arange(len(self.tables))
        learner.visits[:] = 0
        self.visits, self.handed_out = learner.visits[0], self.tables.copy()
        self.before = learner.measured_tables()[0].mean(axis=0).ravel()
        self.a_step_ago = self.tables.copy()
        self.noted: list[tuple[np.ndarray, ...]] = []

    def _note_step(self, learner: Learner) -> None:
        dynamics, drawn = learner.sampling.dynamics, learner.sampling.outcomes(0, 1)[0, 0, :, 0]
        acts = drawn != IDLE
        drawn = np.where(acts, drawn, 0)
        pair, after, ends = dynamics.pair[drawn], dynamics.next_state[drawn], dynamics.ends[drawn]
        entry = self.agents, *np.divmod(pair, dynamics.actions)
        best = np.where(ends, 0, self.a_step_ago[self.agents, after].max(axis=1))
        moved = np.where(acts, pair.astype(np.int64), -1), after, dynamics.reward[drawn], ends
        self.noted.append((*moved, self.a_step_ago[entry], best, self.tables[entry]))
        self.a_step_ago[entry] = self.tables[entry]

    def _closed(self, step: int, learner: Learner) -> Round:
        K, merge = len(self.agents), learner.merge
        eta = float(learner.method.eta / self.problem.schedule.slowing(step - 1))
        sent, arrived, weights = self.tables, np.ones(K, bool), np.full(self.tables.shape, 1 / K)
        if isinstance(merge, WeightedMean | Median):
            received = learner.received
            sent, arrived = received.tables[0], received.arrived[0]
            if isinstance(merge, Median):
                weights = merge.among(received.arrived, received.tables)[0] * arrived.any()
            else:
                weights = merge.among(received.arrived, received.visits, eta)[0]
        return Round(
            number=self.first + len(self.rounds),
            eta=eta,
            walk=Walk(*map(np.array, zip(*self.noted, strict=True))) if self.noted else None,
            before=self.before,
            handed_out=self.handed_out.reshape(K, -1),
            tables=self.tables.reshape(K, -1).copy(),
            visits=self.visits.reshape(K, -1).copy(),
            sent=sent.reshape(K, -1).copy(),
            arrived=arrived,
            weights=weights.reshape(K, -1),
            merged=learner.measured_tables()[0].mean(axis=0).ravel(),
            error=float(self.problem.errors(learner.measured_tables())[0, 0]),
        )
