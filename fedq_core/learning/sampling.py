"""Draw what happens to each agent. Every method and both engines see these draws."""

from collections.abc import Iterator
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
GREEDY_TIE = 1e-10  # the share of the best value within which a greedy agent sees a tie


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
        self.problem, self.is_paced = problem, bool(self.team.pace.min() < 1)
        self.width = len(runs) * self.samples_in_a_step(self.team) // len(self.team)
        # Since the recorded step before, and summed over the runs.
        self.samples = np.zeros(len(problem.schedule.recorded), np.int64)
        self.visits = np.zeros((len(self.team), self.team.live.size), np.int64)  # if counted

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

    def stretches(self, first: int, last: int, tables: Floats, in_turn: bool) -> Iterator[Ints]:
        """Those outcomes, in stretches that must each be learned from before the next is drawn.

        With `in_turn`, the agents share one table, and take each step one after another.
        """
        outcomes = self.outcomes(first, last)
        if in_turn:
            outcomes = outcomes.swapaxes(1, 2).reshape(-1, len(self.runs), 1, outcomes.shape[-1])
        yield outcomes

    def count_visits(self, chunk: Chunk) -> None:
        """Add the visits of the chunk, once it has been learned from, to `visits`."""
        raise NotImplementedError


class Trajectories(Sampling):
    """Algorithm 2: at each step an agent takes one step of its own unbroken trajectory.

    A chunk is drawn ahead, unless the agents are greedy: their steps then wait for their tables.
    """

    def __init__(self, problem: Problem, dynamics: Dynamics, runs: range) -> None:
        super().__init__(problem, dynamics, runs)
        seed, ids = problem.seed, problem.team.ids
        self.keys = stream_keys(seed, Purpose.STEP, runs, ids)
        self.restart_keys = stream_keys(seed, Purpose.RESTART, runs, ids)
        self.greed = round(problem.extensions.greed * 2**32)  # what a 32-bit draw must be below
        self.greed_keys = stream_keys(seed, Purpose.GREED, runs, ids) if self.greed else self.keys
        self.first_state = np.arange(len(ids)) * dynamics.states
        self.state = self._restart(slice(None), 0)

    @staticmethod
    def samples_in_a_step(team: Team) -> int:
        return len(team)

    def advance(self, chunk: Chunk) -> None:
        super().advance(chunk)
        if self.greed:
            self.drawn = np.empty((len(self.runs), chunk.cuts[-1], len(self.team)), np.uint32)
        else:
            self.drawn = self.walk(chunk.begin, chunk.end)

    def outcomes(self, first: int, last: int) -> Ints:
        return self.drawn[:, first:last, :, None].swapaxes(0, 1).astype(np.int64, order="C")

    def stretches(self, first: int, last: int, tables: Floats, in_turn: bool) -> Iterator[Ints]:
        if not self.greed:
            yield from super().stretches(first, last, tables, in_turn)
            return
        runs, K = self.state.shape
        own, acts = self.own_steps(self.begin + first, self.begin + last)
        draws, choices = bits(self.keys, own[:, None]), bits(self.greed_keys, own[:, None])
        owner = np.arange(runs)[:, None], np.arange(K) % tables.shape[1]
        for t in range(last - first):
            for k in [slice(k, k + 1) for k in range(K)] if in_turn else [slice(K)]:
                values = tables[owner[0], owner[1][k], self.state[:, k]]
                seen = self.problem.is_best(values, GREEDY_TIE).cumsum(axis=2, dtype=np.uint64)
                wanted = (choices[t, :, k] & LOW_HALF) * seen[..., -1] >> HALF
                greedy = (seen > wanted[..., None]).argmax(axis=2)
                usual = self._usual_action(k, draws[t, :, k])
                action = np.where(choices[t, :, k] >> HALF < self.greed, greedy, usual)
                outcome = self._move(k, action, draws[t, :, k], own[t, k], acts[t, k])
                self.drawn[:, first + t, k] = outcome
                yield outcome[None, :, :, None]

    def count_visits(self, chunk: Chunk) -> None:
        acts = self.drawn != IDLE
        np.add.at(self.visits, (acts.nonzero()[2], self.dynamics.pair[self.drawn[acts]]), 1)

    def walk(self, begin: int, end: int) -> Indices:
        """(runs, steps, K): the outcome of each agent's steps begin … end − 1."""
        drawn, every = (
            np.empty((len(self.runs), end - begin, len(self.team)), np.uint32),
            slice(None),
        )
        own, acts = self.own_steps(begin, end)
        for t, draw in enumerate(bits(self.keys, own[:, None])):
            drawn[:, t] = self._move(every, self._usual_action(every, draw), draw, own[t], acts[t])
        return drawn

    def _usual_action(self, agents: slice, draw: Bits) -> Ints:
        """What these agents' behaviour policies choose."""
        row = (self.first_state[agents] + self.state[:, agents]) * self.dynamics.actions
        return pick(self.dynamics.policy_table, row, self.dynamics.actions, draw >> HALF) - row

    def _move(self, agents: slice, action: Ints, draw: Bits, step: Ints, acts: Bools) -> Ints:
        """Let these agents take their actions, and return the outcomes."""
        dynamics, state = self.dynamics, self.state[:, agents]
        rows = dynamics.world_offset[agents] + state * dynamics.actions + action
        outcome = draw_outcomes(dynamics, rows, draw & LOW_HALF)
        after = dynamics.next_state[outcome]
        if (ended := dynamics.ends[outcome]).any():
            after = np.where(ended, self._restart(agents, step + 1), after)
        state[:] = np.where(acts, after, state) if self.is_paced else after
        return np.where(acts, outcome, IDLE) if self.is_paced else outcome

    def _restart(self, agents: slice, step: Ints | int) -> Indices:
        draw, first = bits(self.restart_keys[:, agents], step) >> HALF, self.first_state[agents]
        chosen = pick(self.dynamics.start_table, first, self.dynamics.states, draw)
        return (chosen - first).astype(np.uint32)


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

    def count_visits(self, chunk: Chunk) -> None:
        before, after = self.team.steps_by([chunk.begin, chunk.end])
        self.visits[:, self.pairs] += len(self.runs) * (after - before)[:, None]
