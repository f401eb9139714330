"""Draw what happens to each agent. Every method and both engines see these draws."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fedq_core.base.checks import Bools, Floats, Ints
from fedq_core.learning.draws import (
    HALF,
    LOW_HALF,
    Bits,
    Purpose,
    alias_table,
    bits,
    pick,
    stream_keys,
)
from fedq_core.learning.problem import Problem
from fedq_core.learning.schedule import Chunk
from fedq_core.markov.team import Team

Indices = NDArray[np.uint32]

IDLE = 2**32 - 1  # in place of an outcome, where a slow agent does not act


class Dynamics(NamedTuple):
    """The outcomes of all the agents' worlds in one list, with the tables to draw from it."""

    pair: Indices
    next_state: Indices
    reward: Floats
    discount: Floats  # γ, or 0 if the outcome ends the episode
    ends: NDArray[np.bool_]
    probability: Floats
    row: Indices  # the place of its world and pair in `first`
    first: Indices  # (worlds · S·A + 1,): where each pair's outcomes begin
    world_offset: Indices  # (K,): where each agent's pairs begin in `first`
    outcome_table: Bits
    policy_table: Bits  # (K·S·A,)
    start_table: Bits  # (K·S,)
    states: int
    actions: int


def build_dynamics(team: Team, compile_it: bool) -> Dynamics:
    K, S, A = team.policies.shape

    def joined(field: str) -> np.ndarray:
        return np.concatenate([getattr(world, field) for world in team.worlds])

    first = np.r_[0, np.concatenate([np.diff(world.first) for world in team.worlds]).cumsum()]
    return Dynamics(
        pair=joined("pair").astype(np.uint32),
        next_state=joined("next_state").astype(np.uint32),
        reward=joined("reward"),
        discount=team.worlds[0].gamma * ~joined("ends"),
        ends=joined("ends"),
        probability=joined("probability"),
        row=np.repeat(np.arange(len(first) - 1, dtype=np.uint32), np.diff(first)),
        first=first.astype(np.uint32),
        world_offset=(team.world * S * A).astype(np.uint32),
        outcome_table=alias_table(joined("probability"), first, compile_it),
        policy_table=alias_table(team.policies.ravel(), np.arange(K * S + 1) * A, compile_it),
        start_table=alias_table(team.starts.ravel(), np.arange(K + 1) * S, compile_it),
        states=S,
        actions=A,
    )


def draw_outcomes(dynamics: Dynamics, rows: Ints, draw: Bits) -> Ints:
    first = dynamics.first[rows]
    return pick(dynamics.outcome_table, first, dynamics.first[rows + 1] - first, draw)


def acts_in(team: Team, chunk: Chunk) -> Ints:
    """How many steps all agents together take in each round of the chunk."""
    if team.pace.min() == 1:
        return np.diff(chunk.cuts) * len(team)
    return np.diff(team.steps_by(chunk.begin + chunk.cuts).sum(axis=1))


class Sampling:
    """The draws of a batch of runs, chunk by chunk."""

    keys: Bits  # (runs, K): each agent's stream
    drawn: Indices  # (runs, steps, K): the chunk's outcomes, where they are drawn ahead

    def __init__(self, problem: Problem, dynamics: Dynamics, runs: range) -> None:
        self.dynamics, self.runs, self.begin, self.team = dynamics, runs, 0, problem.team
        self.is_paced = bool(self.team.pace.min() < 1)
        self.width = len(runs) * self.samples_in_a_step(self.team) // len(self.team)
        # Since the recorded step before, and summed over the runs.
        self.samples = np.zeros(len(problem.schedule.recorded), np.int64)

    @staticmethod
    def samples_in_a_step(team: Team) -> int:
        raise NotImplementedError

    def advance(self, chunk: Chunk) -> None:
        self.begin = chunk.begin
        np.add.at(self.samples, chunk.next_slots, acts_in(self.team, chunk) * self.width)

    def own_steps(self, begin: int, end: int) -> tuple[Ints, Bools]:
        """(steps, K): where each agent is in its own draws, and whether it acts."""
        taken = self.team.steps_by(np.arange(begin, end + 1))
        return taken[:-1], taken[1:] > taken[:-1]

    def outcomes(self, first: int, last: int) -> Ints:
        """(steps, runs, K, m): what each agent draws in steps first … last − 1 of the chunk."""
        raise NotImplementedError


class Trajectories(Sampling):
    """Algorithm 2: at each step an agent takes one step of its own unbroken trajectory."""

    def __init__(self, problem: Problem, dynamics: Dynamics, runs: range) -> None:
        super().__init__(problem, dynamics, runs)
        seed, ids = problem.seed, problem.team.ids
        self.keys = stream_keys(seed, Purpose.STEP, runs, ids)
        self.restart_keys = stream_keys(seed, Purpose.RESTART, runs, ids)
        self.first_state = np.arange(len(ids)) * dynamics.states
        self.state = self._restart(0)

    @staticmethod
    def samples_in_a_step(team: Team) -> int:
        return len(team)

    def advance(self, chunk: Chunk) -> None:
        super().advance(chunk)
        self.drawn = self.walk(chunk.begin, chunk.end)

    def outcomes(self, first: int, last: int) -> Ints:
        return self.drawn[:, first:last, :, None].swapaxes(0, 1).astype(np.int64, order="C")

    def walk(self, begin: int, end: int) -> Indices:
        """(runs, steps, K): the outcome of each agent's steps begin … end − 1."""
        dynamics, A = self.dynamics, self.dynamics.actions
        runs, K = self.state.shape
        drawn = np.empty((runs, end - begin, K), np.uint32)
        own, acts = self.own_steps(begin, end)
        draws = bits(self.keys, own[:, None])
        to_world = dynamics.world_offset - self.first_state * A
        for t, draw in enumerate(draws):
            row = (self.first_state + self.state) * A
            chosen = pick(dynamics.policy_table, row, A, draw >> HALF)
            drawn[:, t] = outcome = draw_outcomes(dynamics, chosen + to_world, draw & LOW_HALF)
            after = dynamics.next_state[outcome]
            if (ended := dynamics.ends[outcome]).any():
                after = np.where(ended, self._restart(own[t] + 1), after)
            self.state = np.where(acts[t], after, self.state) if self.is_paced else after
        drawn[:, ~acts] = IDLE
        return drawn

    def _restart(self, step: Ints | int) -> Indices:
        draw = bits(self.restart_keys, step) >> HALF
        chosen = pick(self.dynamics.start_table, self.first_state, self.dynamics.states, draw)
        return (chosen - self.first_state).astype(np.uint32)


class EveryPair(Sampling):
    """Algorithm 1: at each step an agent draws an independent outcome of every available pair."""

    def __init__(self, problem: Problem, dynamics: Dynamics, runs: range) -> None:
        super().__init__(problem, dynamics, runs)
        self.keys = stream_keys(problem.seed, Purpose.SYNCHRONOUS, runs, problem.team.ids)
        self.pairs = np.flatnonzero(problem.team.mdp.available)

    @staticmethod
    def samples_in_a_step(team: Team) -> int:
        return len(team) * int(team.mdp.available.sum())

    def outcomes(self, first: int, last: int) -> Ints:
        dynamics, (own, acts) = self.dynamics, self.own_steps(self.begin + first, self.begin + last)
        places = own[:, None, :, None] * dynamics.states * dynamics.actions + self.pairs
        draws = bits(self.keys[..., None], places) & LOW_HALF
        drawn = draw_outcomes(dynamics, dynamics.world_offset[:, None] + self.pairs, draws)
        return np.where(acts[:, None, :, None], drawn, IDLE)
