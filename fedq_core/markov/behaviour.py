"""The chain of states that one agent walks, restarts included.

Node S stands for "restart": endings lead to it, and it leads to the agent's start. It takes no
time, and it keeps the chain sparse however wide the start distribution is.
"""

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from fedq_core.base.checks import Floats
from fedq_core.base.progress import checkpoint
from fedq_core.markov.chains import TINY, absorption, closed_classes, stationary
from fedq_core.markov.mdp import MDP

MIXED = 0.25 + 1e-12
SQUARING_UP_TO = 1024
SQUARING_CAP = 2**20
STEPPING_WORK = 4e9
BLOCK = 64


class MoreThan(float):
    """A mixing time that was not reached within the cap. As a number, it is the cap."""

    def __repr__(self) -> str:
        return f"more than {int(self):,}"


class Behaviour:
    def __init__(
        self, mdp: MDP, policy: Floats, start: Floats, balanced: Floats | None = None
    ) -> None:
        """`balanced` shares of the states, known to solve the flow equations, can spare a solve."""
        self.mdp, self.policy, self.start = mdp, policy, start
        self.restart = len(mdp.states)
        chain = self._chain()
        self.reached, self.classes = closed_classes(chain, self.restart)
        if balanced is not None and len(self.classes) == 1:
            (members,) = self.classes
            if np.array_equal(members[members != self.restart], np.flatnonzero(balanced)):
                self.shares = balanced
                return
        chances = absorption(chain, self.restart, self.reached, self.classes)
        self.shares = np.zeros(self.restart)
        for chance, members in zip(chances, self.classes, strict=True):
            whole = len(members) == chain.shape[0]
            shares = stationary(chain if whole else chain[members][:, members])
            real = members != self.restart
            self.shares[members[real]] = np.maximum(
                chance * shares[real] / shares[real].sum(), TINY
            )

    @property
    def mu(self) -> Floats:
        """(S, A): the long-run share of steps. One that would underflow stays above 0."""
        visited = (self.shares[:, None] > 0) & (self.policy > 0)
        return np.maximum(self.shares[:, None] * self.policy, TINY) * visited

    @property
    def restarts(self) -> Floats:
        """(S,): the long-run share of steps after which it starts again in each state."""
        return float(self.mu.ravel() @ ending_chances(self.mdp)) * self.start

    @cached_property
    def t_mix(self) -> float:
        """min{t : max over reachable (s₀,a₀) of TV(law of (s_t,a_t), μ) ≤ 1/4}.

        After the first step actions follow the policy, so the distance is that between states.
        """
        if len(self.classes) > 1 or self._period() > 1:
            return math.inf
        states = np.flatnonzero(self.reached[:-1])
        pairs = np.flatnonzero((self.policy > 0) & self.reached[:-1, None])
        if len(pairs) == 1:
            return 0
        mdp, start, chain = self.mdp, self.start[states], self._chain()[states]
        ending = ending_chances(mdp)[pairs]
        kernel = mdp.kernel[pairs][:, states]
        size = len(pairs) if len(states) <= SQUARING_UP_TO // 8 else BLOCK
        after_one_step = (
            kernel[i : i + size].toarray() + np.outer(ending[i : i + size], start)
            for i in range(0, len(pairs), size)
        )
        moves, restarts = chain[:, states], chain[:, [self.restart]].toarray()[:, 0]
        if len(states) <= SQUARING_UP_TO:
            step = moves.toarray() + np.outer(restarts, start)
            return _mix_by_squaring(after_one_step, step, self.shares[states])
        cap = max(16, int(STEPPING_WORK / (len(pairs) * (moves.nnz + len(states)))))
        return _mix_by_stepping(after_one_step, moves, restarts, start, self.shares[states], cap)

    def _chain(self) -> sparse.csr_array:
        mdp, begins = self.mdp, np.flatnonzero(self.start)
        chosen = self.policy.ravel()[mdp.pair]
        taken = chosen > 0
        chance = np.r_[np.maximum(chosen * mdp.probability, TINY)[taken], self.start[begins]]
        source = np.r_[mdp.state[taken], np.full(len(begins), self.restart)]
        target = np.r_[np.where(mdp.ends, self.restart, mdp.next_state)[taken], begins]
        places = source.astype(np.int32), target.astype(np.int32)
        return sparse.csr_array((chance, places), shape=(self.restart + 1,) * 2)

    def _period(self) -> int:
        """The gcd of the cycle lengths, counted in half steps: a restart is two halves."""
        members = self.classes[0]
        edges = self._chain()[members][:, members].tocoo()
        halves = np.where(np.maximum(members[edges.row], members[edges.col]) == self.restart, 1, 2)
        graph = sparse.csr_array((halves, (edges.row, edges.col)), shape=edges.shape)
        depth = csgraph.dijkstra(graph, indices=0).astype(np.int64)
        return int(np.gcd.reduce(depth[edges.row] + halves - depth[edges.col])) // 2


def ending_chances(mdp: MDP) -> Floats:
    """(S·A,): the chance that each pair ends the episode."""
    return mdp.sum_by_pair(mdp.probability * mdp.ends)


def agent_with(mu: Floats, restarts: Floats, elsewhere: Floats) -> tuple[Floats, Floats]:
    """The policy and the start that give these shares (…, S, A) and restarts (…, S).

    In states that it never visits, the agent follows the policy `elsewhere`.
    """
    shares = mu.sum(axis=-1, keepdims=True)
    policy = np.where(shares > 0, mu / np.where(shares > 0, shares, 1), elsewhere)
    start = np.where(restarts.any(axis=-1, keepdims=True), restarts, shares[..., 0])
    return policy, start / start.sum(axis=-1, keepdims=True)


def _unmixed(laws: Floats, shares: Floats) -> Floats:
    """The rows that are still far from μ. Distance never grows, so the rest are done."""
    checkpoint()
    return laws[np.abs(laws - shares).sum(axis=1) / 2 > MIXED]


def _mix_by_squaring(blocks: Iterator[Floats], step: Floats, shares: Floats) -> float:
    """Binary search on t, with the powers P, P², P⁴, …"""
    powers, longest = [step], 1
    for block in blocks:
        laws, t, level = _unmixed(block, shares), 1, 0
        if not len(laws):
            continue
        while len(later := _unmixed(laws @ powers[level], shares)):
            laws, t, level = later, t + 2**level, level + 1
            if t >= SQUARING_CAP:
                return MoreThan(SQUARING_CAP)
            if level == len(powers):
                # Subnormal numbers would make the products many times slower.
                powers.append(np.where((square := powers[-1] @ powers[-1]) < 1e-100, 0, square))
        for lower in reversed(range(level)):
            if len(later := _unmixed(laws @ powers[lower], shares)):
                laws, t = later, t + 2**lower
        longest = max(longest, t + 1)
    return longest


def _mix_by_stepping(
    blocks: Iterator[Floats],
    moves: sparse.csr_array,
    restarts: Floats,
    start: Floats,
    shares: Floats,
    cap: int,
) -> float:
    longest = 1
    for laws in blocks:
        t = 1
        while len(laws := _unmixed(laws, shares)):
            if t == cap:
                return MoreThan(cap)
            laws, t = laws @ moves + np.outer(laws @ restarts, start), t + 1
        longest = max(longest, t)
    return longest
