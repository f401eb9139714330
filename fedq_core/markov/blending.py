"""Heterogeneity: agents that share one and the same coverage more or less evenly.

The flow equations are linear. So where agent k has the shares μ_k, and the team the mean μ̄, there
is an agent whose shares are h·μ_k + (1 − h)·μ̄, and whose restarts are blended likewise.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fedq_core.base.checks import Floats
from fedq_core.markov.behaviour import Behaviour, agent_with
from fedq_core.markov.team import Team


def blended(team: Team, designed: Sequence[Behaviour], h: float) -> tuple[Team, Floats]:
    """The team at heterogeneity h, and the (K, S) shares of the states that it is meant to have."""

    def blend(values: Floats) -> Floats:
        return h * values + (1 - h) * values.mean(axis=0)

    shares = np.stack([each.shares for each in designed])
    restarts = {each: each.restarts for each in set(designed)}
    mu = blend(shares[..., None] * team.policies)
    policies, starts = agent_with(
        mu, blend(np.stack([restarts[each] for each in designed])), blend(team.policies)
    )
    return replace(team, policies=policies, starts=starts, fixed_live=team.live), blend(shares)
