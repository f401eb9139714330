"""K agents, each with a world, a behaviour policy and a start."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fedq_core.base.checks import Bools, Floats, InputError, Ints, float_array
from fedq_core.base.words import shown
from fedq_core.markov.distributions import EXACT, FLOAT32_SLACK, divisors, sums_to_one
from fedq_core.markov.mdp import MDP, start_distribution
from fedq_core.markov.optimum import Solution, solve


@dataclass(frozen=True, eq=False)
class Team:
    worlds: tuple[MDP, ...]  # the distinct MDPs; usually one
    world: Ints  # (K,): which of them each agent lives in
    policies: Floats  # (K, S, A)
    starts: Floats  # (K, S)
    ids: Ints  # (K,): names the agents' random streams, so that one can be left out
    pace: Floats  # (K,): the share of the steps at which each acts
    fixed_live: Bools | None = None  # a blended team keeps the live pairs of the designed one

    @classmethod
    def checked(
        cls,
        mdp: MDP | Sequence[MDP],
        policies: ArrayLike,
        starts: Any = None,
        ids: Sequence[int] | None = None,
        *,
        follows_policies: bool = True,
        pace: ArrayLike | None = None,
    ) -> "Team":
        """Validate the arguments of `simulate` and `coverage`."""
        tables = float_array("policies", policies)
        if tables.ndim != 3 or not len(tables):
            raise InputError(f"policies must have shape (K, S, A), but has shape {tables.shape}.")
        K = len(tables)
        worlds, world = _distinct_worlds(mdp, K)
        if not follows_policies:
            tables = np.repeat(uniform_policy(worlds[0])[None], K, axis=0)
        if starts is None:
            begins = np.stack([each.start for each in worlds])[world]
        else:
            begins = _checked_starts(worlds[0], starts, K)
        streams = np.arange(K) if ids is None else np.asarray(ids)
        if streams.shape != (K,) or streams.dtype.kind not in "iu" or len(set(streams)) < K:
            raise InputError(f"agent_ids must be {K} different whole numbers, but is {shown(ids)}.")
        tables = checked_policies(worlds[0], tables)
        return cls(worlds, world, tables, begins, streams, _checked_pace(pace, K))

    def __len__(self) -> int:
        return len(self.world)

    @property
    def is_alike(self) -> bool:
        """Whether all agents have one policy and one start."""
        return all((each == each[0]).all() for each in (self.policies, self.starts))

    @cached_property
    def stride(self) -> Floats:
        """The pace, raised by a hair so that rounding cannot make 100 × 0.29 fall short of 29."""
        return np.asarray(np.minimum(self.pace * (1 + 1e-14), 1))

    def steps_by(self, time: ArrayLike) -> Ints:
        """(…, K): how many steps each agent has taken by then, ⌊t·ρ_k⌋."""
        return np.multiply.outer(time, self.stride).astype(np.int64)

    @cached_property
    def mdp(self) -> MDP:
        """The mean of the agents' worlds: errors are measured against its Q*."""
        return self.mixture(np.ones(self.policies.shape))

    @cached_property
    def optimum(self) -> Solution:
        return solve(self.mdp)

    @cached_property
    def live(self) -> Bools:
        if self.fixed_live is not None:
            return self.fixed_live
        return self.mdp.live_from((self.mdp.start > 0) | self.starts.any(axis=0))

    def mixture(self, weights: Floats) -> MDP:
        """The MDP in which (s,a) follows agent k's world in proportion to weights[k, s, a].

        A pair with no weight follows all agents' worlds equally.
        """
        base = self.worlds[0]
        if len(self.worlds) == 1:
            return base
        weights = np.where(weights.any(axis=0), weights, 1.0).reshape(len(self), -1)
        shares = np.zeros((len(self.worlds), weights.shape[1]))
        np.add.at(shares, self.world, weights / weights.sum(axis=0))
        state, action, after, _, reward, ends = map(
            np.concatenate, zip(*(each.outcomes for each in self.worlds), strict=True)
        )
        chance = np.concatenate(
            [w.probability * share[w.pair] for w, share in zip(self.worlds, shares, strict=True)]
        )
        # Worlds mostly share their outcomes: join the twins, so that the mixture stays small.
        columns = np.stack([state, action, after, reward, ends])
        order = np.lexsort(columns)
        fresh = np.flatnonzero(np.r_[True, np.diff(columns[:, order]).any(axis=0)])
        kept = order[fresh]
        return MDP.from_outcomes(
            *(state[kept], action[kept], after[kept]),
            *(np.add.reduceat(chance[order], fresh), reward[kept], ends[kept]),
            states=base.states,
            actions=base.actions,
            gamma=base.gamma,
            start=np.bincount(self.world) @ np.stack([w.start for w in self.worlds]) / len(self),
        )


def uniform_policy(mdp: MDP) -> Floats:
    return mdp.available / np.maximum(mdp.available.sum(axis=1, keepdims=True), 1)


def checked_policies(mdp: MDP, policies: Floats) -> Floats:
    """Validate (K, S, A) probabilities. What they say of terminal states is ignored."""
    S, A = mdp.shape
    if policies.shape[1:] != (S, A):
        raise InputError(f"policies must have shape (K, {S}, {A}), but has shape {policies.shape}.")
    K = len(policies)
    if mdp.terminal.any():
        policies = np.where(mdp.terminal[:, None], 0, policies)
    for rule, bad in (
        ("must hold probabilities", ~((policies >= 0) & (policies <= 1 + FLOAT32_SLACK))),
        ("must avoid unavailable actions", (policies > 0) & ~mdp.available),
    ):
        if bad.any():
            k, pair = divmod(int(bad.argmax()), S * A)
            raise InputError(
                f"policies {rule}, but agent {k} has {policies[k].flat[pair]:.6g} "
                f"at {mdp.pair_name(pair)}."
            )
    if (np.abs(np.einsum("ksa->ks", policies) - ~mdp.terminal) <= EXACT).all():
        return policies
    total, explained = sums_to_one(np.arange(K * S).repeat(A), policies.ravel(), K * S)
    if (bad := ~explained.reshape(K, S) & ~mdp.terminal).any():
        k, state = divmod(int(bad.argmax()), S)
        raise InputError(
            f"policies must sum to 1 in each state, but agent {k} sums to "
            f"{total[k * S + state]:.6g} in state {mdp.states[state]}."
        )
    return policies / divisors(total).reshape(K, S, 1)


def _checked_pace(pace: ArrayLike | None, agents: int) -> Floats:
    paces = np.ones(agents) if pace is None else float_array("pace", pace)
    if paces.shape != (agents,) or not ((paces > 0) & (paces <= 1)).all():
        raise InputError(
            f"pace must hold a number above 0 and at most 1 for each of the {agents} agents, "
            f"but is {shown(pace)}."
        )
    return paces


def _checked_starts(mdp: MDP, starts: Any, agents: int) -> Floats:
    if not hasattr(starts, "__len__") or getattr(starts, "ndim", 1) == 0 or len(starts) != agents:
        raise InputError(
            f"starts must hold a state or a distribution for each of the {agents} agents, "
            f"but is {shown(starts)}."
        )
    acts = ~mdp.terminal
    return np.stack([start_distribution(f"starts[{k}]", s, acts) for k, s in enumerate(starts)])


def _distinct_worlds(mdp: MDP | Sequence[MDP], agents: int) -> tuple[tuple[MDP, ...], Ints]:
    if isinstance(mdp, MDP):
        return (mdp,), np.zeros(agents, np.int64)
    if not isinstance(mdp, Sequence):
        raise InputError(f"mdp must be an MDP or a sequence of them, but is {shown(mdp)}.")
    if len(mdp) != agents:
        raise InputError(
            f"mdp must hold one MDP for each of the {agents} agents, but holds {len(mdp)}."
        )
    check_alike(mdp)
    distinct = {world.digest: world for world in mdp}
    number = {digest: index for index, digest in enumerate(distinct)}
    return tuple(distinct.values()), np.array([number[world.digest] for world in mdp])


def check_alike(mdp: Sequence[Any], starts: bool = False) -> None:
    """Agents' worlds may differ in their outcomes alone, and unless `starts` is set in those."""
    for k, world in enumerate(mdp):
        if not isinstance(world, MDP):
            raise InputError(f"mdp must hold MDPs, but agent {k} has {shown(world)}.")
        for field in ("states", "actions", "gamma"):
            own, expected = getattr(world, field), getattr(mdp[0], field)
            if own != expected:
                raise InputError(
                    f"Every MDP must have the same {field}, but agent {k} has {shown(own)} "
                    f"and agent 0 has {shown(expected)}."
                )
        if starts and (world.start != mdp[0].start).any():
            raise InputError(
                f"Models that are kept together must share one start, but that of model {k} "
                "differs. Give agents their own starts instead."
            )
        if (differs := world.available != mdp[0].available).any():
            raise InputError(
                f"Every MDP must offer the same actions, but that of agent {k} differs from "
                f"agent 0's at {world.pair_name(int(differs.argmax()))}."
            )
