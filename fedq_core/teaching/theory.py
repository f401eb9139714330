"""The paper's results with one experiment's numbers in them.

The constants are not published, so these are orders to compare, and never bounds on a curve.
"""

import math
from dataclasses import dataclass

import numpy as np

from fedq_core.base.words import readable
from fedq_core.experiment.experiment import Experiment
from fedq_core.runs.federation import Federation

FAILURE_PROBABILITY = 0.05


@dataclass(frozen=True)
class Order:
    """Samples for each agent to reach an error ε, times ε², up to constants and logarithms."""

    name: str
    formula: str  # LaTeX
    value: float  # infinite where the result gives no guarantee
    tau_range: tuple[float, float] | None = None


def orders(experiment: Experiment, federation: Federation, t_mix: float) -> list[Order]:
    cover, gamma, K = federation.coverage, np.float64(experiment.gamma), len(federation.team)
    H, S, pairs = 1 / (1 - gamma), int(cover.live.any(axis=1).sum()), int(cover.live.sum())
    mu_min, mu_avg = np.float64(cover.mu_min), np.float64(cover.mu_avg)
    logs = math.log(8 * K) * math.log(4 * pairs * experiment.steps**2 / FAILURE_PROBABILITY)

    def longest_round(method: str) -> float:
        return float(min((1 - gamma) / 4, 1 / K) / (4 * experiment.eta_of(method)))

    with np.errstate(all="ignore"):
        burn_in = 2176 * t_mix / mu_avg * logs if mu_avg else math.inf
        synchronous_round = 1 + min((1 - gamma) / (8 * gamma), 1 / K) / experiment.eta_of("fedsynq")
        return [
            Order("One agent, synchronous (Li et al. 2023)", r"SA\,H^4", pairs * H**4),
            Order("FedSynQ (Theorem 1)", r"SA\,H^5/K", pairs * H**5 / K, (1, synchronous_round)),
            Order("One agent, asynchronous (Li et al. 2023)", r"H^4/\mu_{\min}", H**4 / mu_min),
            Order(
                "EqAvg (Khodadadian et al. 2022)",
                r"S^2H^9/(K\mu_{\min}^5)",
                S**2 * H**9 / (K * mu_min**5),
            ),
            Order(
                "EqAvg (Theorem 2)",
                r"C_{\text{het}}H^5/(K\mu_{\text{avg}})",
                cover.c_het * H**5 / (K * mu_avg),
                (burn_in, longest_round("eqavg")),
            ),
            Order(
                "ImAvg (Theorem 3)",
                r"H^5/(K\mu_{\text{avg}})",
                H**5 / (K * mu_avg),
                (1, longest_round("imavg")),
            ),
        ]


def broken_assumptions(experiment: Experiment, federation: Federation, t_mix: float) -> list[str]:
    """What the theorems assume and this experiment does not satisfy."""
    team, mdp = federation.team, federation.team.mdp
    low, high = mdp.reward.min(), mdp.reward.max()
    random_rewards = mdp.reward != mdp.reward[mdp.first[mdp.pair]]
    q0 = experiment.q0
    breaches = {
        f"Rewards lie in [0, 1]. Here they range from {readable(low)} to {readable(high)}.": (
            low < 0 or high > 1
        ),
        "Each pair has one fixed reward. Here some depend on the outcome.": random_rewards.any(),
        "There are no episodes. Here some outcomes end one.": mdp.ends.any(),
        "Every action is available everywhere. Here some are not.": (
            not mdp.available[~mdp.terminal].all()
        ),
        "Every agent's chain is uniformly ergodic. Here one is periodic or has several closed "
        "classes, so t_mix is infinite.": math.isinf(t_mix),
        "Together the agents visit every pair. Here μ_avg = 0.": federation.coverage.mu_avg == 0,
        "All agents live in one MDP. Here their worlds differ.": len(team.worlds) > 1,
        "All agents start from one table. Here each draws its own.": q0 == "uniform-per-agent",
        f"The initial table lies in [0, 1/(1 − γ)]. Here it is {q0}.": (
            isinstance(q0, float) and not 0 <= q0 <= 1 / (1 - mdp.gamma)
        ),
        "Every agent acts at every step. Here some are slow; μ counts that, but t_mix does not.": (
            team.pace.min() < 1
        ),
        "Every agent's table reaches every merge. Here some uploads are lost.": (
            experiment.attendance < 1
        ),
        "Agents report what they have learned and visited. Here some are faulty.": (
            experiment.faulty > team.ids[0]
        ),
        "Agents send their whole tables. Here they send only what changed most.": (
            experiment.upload_top is not None
        ),
        "τ is constant. Here it grows.": experiment.tau_growth > 1,
        "Targets are sampled. Here they are exact.": experiment.exact_targets,
        "η is constant. Here it decays.": experiment.eta_halved_at is not None,
    }
    return [text for text, broken in breaches.items() if broken]
