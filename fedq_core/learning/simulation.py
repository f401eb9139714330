"""The library's entry to the engines."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike

from fedq_core.base.progress import Progress
from fedq_core.learning.driver import drive
from fedq_core.learning.extensions import Extensions
from fedq_core.learning.merge import Rule
from fedq_core.learning.methods import as_method
from fedq_core.learning.own_parts import Scheme
from fedq_core.learning.problem import Problem
from fedq_core.learning.replay import Replay
from fedq_core.learning.result import Result
from fedq_core.learning.schedule import Schedule
from fedq_core.markov.mdp import MDP
from fedq_core.markov.team import Team


def simulate(
    mdp: MDP | Sequence[MDP],
    policies: ArrayLike,
    method: str | Rule | Scheme = "imavg",
    *,
    eta: float = 0.05,
    tau: int = 50,
    steps: int = 2000,
    runs: int = 100,
    seed: int = 0,
    q0: str | ArrayLike = "zeros",
    starts: Any = None,
    engine: str = "auto",
    workers: int | None = None,
    eta_halved_at: int | None = None,
    agent_ids: Sequence[int] | None = None,
    progress: Progress | None = None,
    exact_targets: bool = False,
    pace: ArrayLike | None = None,
    attendance: float = 1.0,
    faulty: int = 0,
    upload_top: int | None = None,
    tau_growth: float = 1.0,
    greed: float = 0.0,
) -> Result:
    """Simulate K agents that learn for `steps` steps each and merge their tables every `tau`.

    A seed fixes every draw, whatever the method, the engine or the workers.

    Parameters
    ----------
    mdp : MDP or sequence of K MDPs
        With one for each agent, errors are taken against the Q* of their mean.
    policies : array_like, shape (K, S, A)
        The behaviour policies. "fedsynq" takes only K from them.
    method : str, callable or Scheme
        "eqavg", "imavg", "countavg", "median", "fedsynq", "fedsynq_cv", "alone", "pooled",
        "model", or ``rule(tables, visits, eta, previous)``, which returns the merged table.
    eta, eta_halved_at : float, int
        The round that begins at step t learns at the rate eta / (1 + t / eta_halved_at).
    tau, tau_growth : int, float
        Round j = 0, 1, … has ⌈tau · tau_growth^j⌉ steps.
    steps, runs, seed : int
        The steps of each agent, the number of independent runs, and the seed of them all.
    q0 : {"zeros", "uniform", "uniform-per-agent"}, float or array_like of shape (S, A)
        The initial table.
    starts, agent_ids : sequence of length K, optional
        Each agent's start, as a state index or a distribution, and the number of its random
        stream, which lets you leave one agent out and change no other.
    engine, workers : {"auto", "numpy", "numba"}, int
        The engine, and the threads that Numba may use: by default one for each core.
    progress : callable, optional
        Called with the share that is done. Raise from it to cancel.
    exact_targets : bool
        Update with each target's expectation, not a sample. This and all below are not the paper's.
    pace : array_like, shape (K,), optional
        The share of the steps at which each agent acts.
    attendance : float
        The chance that an agent's upload arrives in a round.
    faulty : int
        The first so many agents upload a random table, and claim every visit.
    upload_top : int, optional
        An agent sends only so many entries: the visited ones that it changed most.
    greed : float
        The chance that an agent takes a best action of its own table, not one from its policy.

    Returns
    -------
    Result
        The (runs, n) errors at n recorded steps, the final tables, and the costs.
    """
    chosen = as_method(method).at(eta)
    team = Team.checked(
        mdp, policies, starts, agent_ids, follows_policies=chosen.follows_policies, pace=pace
    )
    extensions = Extensions(
        exact_targets=exact_targets,
        attendance=attendance,
        faulty=faulty,
        upload_top=upload_top,
        tau_growth=tau_growth,
        greed=greed,
    )
    schedule = Schedule.checked(tau, steps, eta_halved_at, extensions.tau_growth)
    problem = Problem.checked(team, schedule, runs, seed, q0, extensions)
    (arrays,) = drive(problem, [chosen], engine, workers, progress)
    return Result(arrays, chosen.name, Replay(problem, [chosen], engine, [arrays.errors[..., 0]]))
