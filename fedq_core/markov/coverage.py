"""How well the agents cover the MDP. Numbers in brackets are equations of the paper.

μ_min = min_{k,s,a} μ_b^k(s,a)                       [18]
μ_avg = min_{s,a} mean_k μ_b^k(s,a)                  [19]
C_het = max_{k,s,a} μ_b^k(s,a) / mean_j μ_b^j(s,a)   [21]

Each ranges over the live pairs, and C_het over the covered ones among them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fedq_core.base.checks import Bools, Floats
from fedq_core.base.progress import Progress
from fedq_core.markov.behaviour import Behaviour, MoreThan
from fedq_core.markov.ceiling import ceiling
from fedq_core.markov.chains import TINY
from fedq_core.markov.mdp import MDP
from fedq_core.markov.team import Team


@dataclass(frozen=True, eq=False)
class Coverage:
    mu: Floats  # (K, S, A): the long-run share of agent k's steps spent on (s, a)
    live: Bools  # (S, A)
    _behaviours: tuple[Behaviour, ...] = field(repr=False)
    _mdp: MDP = field(repr=False)
    counted: str | None = None  # the method whose run μ was counted in, or None if it is exact

    @cached_property
    def mu_mean(self) -> Floats:
        """(S, A): the mean of μ over the agents."""
        return self.mu.mean(axis=0)

    @cached_property
    def mu_min(self) -> float:
        return float(self.mu.min(axis=0)[self.live].min())

    @property
    def mu_avg(self) -> float:
        return float(self.mu_mean[self.live].min())

    @property
    def uncovered(self) -> Bools:
        """(S, A): live pairs on which no agent spends any share of the long run."""
        return self.live & (self.mu_mean == 0)

    @cached_property
    def imbalance(self) -> Floats:
        """(S, A): max_k μ_b^k / mean_j μ_b^j, and NaN where nobody goes."""
        ratio = self.mu.max(axis=0) / np.where(self.mu_mean > 0, self.mu_mean, np.nan)
        return np.clip(ratio, 1, len(self.mu))

    @property
    def c_het(self) -> float:
        return float(np.nanmax(self.imbalance))

    @cached_property
    def visitors(self) -> float:
        """How many agents share a typical pair, from 1 to K: the mean of (Σ_k μ)² / Σ_k μ²."""
        mu = self.mu[:, self.live & (self.mu_mean > 0)]
        mu /= mu.max(axis=0)
        return float(np.mean(mu.sum(axis=0) ** 2 / (mu**2).sum(axis=0)))

    @cached_property
    def ceiling(self) -> float:
        """The largest μ_avg that any team could have, in the agents' mean MDP. It is costly."""
        return ceiling(self._mdp, self.live)

    @property
    def rarest_pair(self) -> int:
        """The pair, as s·A + a, that sets μ_avg."""
        return int(np.where(self.live, self.mu_mean, np.inf).argmin())

    @property
    def most_lopsided(self) -> tuple[int, int]:
        """The agent and the pair that set C_het."""
        pair = int(np.nanargmax(self.imbalance))
        return int(self.mu.reshape(len(self.mu), -1)[:, pair].argmax()), pair

    @property
    def split_agents(self) -> list[int]:
        """Agents that can end in several closed classes, of which one trajectory sees one."""
        return [k for k, each in enumerate(self._behaviours) if len(each.classes) > 1]

    @property
    def t_mix(self) -> float:
        """The slowest agent's mixing time [16, 17]. It is costly, so it is computed on demand."""
        times = [self.agent_t_mix(k) for k in range(len(self.mu))]
        slowest = max(times)
        capped = any(isinstance(time, MoreThan) for time in times)
        return MoreThan(slowest) if capped and np.isfinite(slowest) else slowest

    def agent_t_mix(self, agent: int) -> float:
        return self._behaviours[agent].t_mix

    @property
    def exclusive(self) -> Bools:
        """(K, S, A): pairs that the agent covers and no other does."""
        return np.asarray((self.mu > 0) & ((self.mu > 0).sum(axis=0) == 1))

    def mu_avg_without(self, agent: int) -> float:
        """μ_avg over the same live pairs, were that agent absent."""
        return float(np.delete(self.mu, agent, axis=0).mean(axis=0)[self.live].min())


def coverage(
    mdp: MDP | Sequence[MDP],
    policies: ArrayLike,
    starts: Any = None,
    *,
    pace: ArrayLike | None = None,
) -> Coverage:
    """Exact long-run visit shares for policies[k, s, a].

    `mdp` is one MDP or one for each agent. starts[k] is a state index or a distribution.
    pace[k] is the share of the steps at which agent k acts, and scales its μ.
    """
    return team_coverage(Team.checked(mdp, policies, starts, pace=pace))


def behaviours_of(
    team: Team, progress: Progress | None = None, balanced: Floats | None = None
) -> tuple[Behaviour, ...]:
    """Each agent's chain. Agents that are alike share one. See `Behaviour` for `balanced`."""
    known: dict[tuple[int, bytes, bytes], Behaviour] = {}
    found = []
    for k, (policy, start) in enumerate(zip(team.policies, team.starts, strict=True)):
        if (key := (int(team.world[k]), policy.tobytes(), start.tobytes())) not in known:
            shares = None if balanced is None else balanced[k]
            known[key] = Behaviour(team.worlds[key[0]], policy, start, shares)
        found.append(known[key])
        if progress:
            progress(len(found) / len(team))
    return tuple(found)


def team_coverage(team: Team, behaviours: tuple[Behaviour, ...] | None = None) -> Coverage:
    behaviours = behaviours or behaviours_of(team)
    mu = np.stack([each.mu for each in behaviours])
    if team.pace.min() < 1:
        mu = np.maximum(mu * team.pace[:, None, None], TINY * (mu > 0))
    return Coverage(mu, team.live, behaviours, team.mdp)
