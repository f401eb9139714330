"""The ceiling of a team's coverage and its best next agent, each computed once."""

from typing import cast

from fedq_core.base.checks import Floats, InputError
from fedq_core.base.schema import digest
from fedq_core.base.words import shown
from fedq_core.experiment.setups import TeamSetup
from fedq_core.markov.ceiling import best_next_agent
from fedq_core.runs import cache
from fedq_core.runs.federation import Federation, federation_of
from fedq_core.runs.running import Run


def ceiling_key(federation: Federation) -> str:
    team = federation.team
    return "ceiling " + digest(team.mdp.digest, team.live.tobytes().hex())


def ceiling_of(federation: Federation) -> float:
    """The largest μ_avg of any team. It is kept for as long as the MDP stays the same."""
    return cache.shared().fetch(ceiling_key(federation), lambda: federation.coverage.ceiling)


def known_ceiling(federation: Federation) -> float | None:
    return cast(float | None, cache.shared().get(ceiling_key(federation)))


def best_next(setup: TeamSetup) -> tuple[Floats, Floats]:
    federation = federation_of(setup)
    team, pace = federation.team, 100**-setup.pace_heterogeneity
    return cache.shared().fetch(
        f"recruit {federation.key}",
        lambda: best_next_agent(team.mdp, team.live, federation.coverage.mu.sum(axis=0) / pace),
        lambda agent: 2 * agent[0].nbytes,
    )


def recruit(run: Run) -> tuple[Floats, Floats]:
    """Design the next agent that raises the team's μ_avg the most.

    It uses the MDP, so it is advice to a designer and no way to learn. Pairs that no policy can
    visit for ever are left out. Better coverage need not lower the error.

    Parameters
    ----------
    run : Run

    Returns
    -------
    policy : ndarray, shape (S, A)
    start : ndarray, shape (S,)
        They can be appended to `run.policies` and `run.starts`.
    """
    if not isinstance(run, Run):
        raise InputError(f"run must be what fedq_core.run returned, but is {shown(run)}.")
    policy, start = best_next(run.experiment)
    return policy.copy(), start.copy()
