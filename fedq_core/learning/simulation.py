"""The library's entry to the engines."""

from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike

from fedq_core.base.progress import Progress
from fedq_core.learning.driver import choose_engine, drive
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
) -> Result:
    """Simulate K agents that learn for `steps` steps each and merge their tables every `tau`.

    mdp            one MDP, or one for each agent; errors are then against the mean MDP's Q*
    policies       (K, S, A) behaviour policies; "fedsynq" takes only K from them
    method         "eqavg", "imavg", "countavg", "median", "fedsynq", "fedsynq_cv", "alone",
                   "pooled", a Scheme, or a function rule(tables, visits, eta, previous) that
                   returns the merged table
    q0             "zeros", "uniform", "uniform-per-agent", a number or an (S, A) array
    starts         for each agent, a state index or a distribution; by default the MDP's start
    engine         "auto", "numpy" or "numba"
    workers        how many threads the Numba engine may use; by default one for each core
    eta_halved_at  if given, the round that begins at step t uses eta / (1 + t / eta_halved_at)
    agent_ids      names the agents' random streams, so that leaving one out changes no other
    progress       called with the share that is done; raise from it to cancel

    These are not from the paper:

    pace           for each agent, the share of the steps at which it acts
    attendance     the chance that an agent's upload arrives in a round
    faulty         the first so many agents upload a random table, and claim every visit
    upload_top     an agent sends only so many entries: the visited ones that it changed most
    tau_growth     round j = 0, 1, … has ⌈tau · tau_growth^j⌉ steps
    exact_targets  the same visits, but each update uses its target's expectation, not a sample

    One seed gives every method the same trajectories, whatever the engine or the workers.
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
    )
    schedule = Schedule.checked(tau, steps, eta_halved_at, extensions.tau_growth)
    problem = Problem.checked(team, schedule, runs, seed, q0, extensions)
    (harvest,) = drive(problem, [chosen], choose_engine(engine, extensions), workers, progress)
    replay = Replay(problem, [chosen], engine, [harvest.errors[..., 0]])
    return Result.of(harvest, chosen.name, replay)
