"""Behaviour policies: one agent's, of shape (S, A), and whole teams', of shape (K, S, A).

A team's focus runs from 0, where its pattern is gone, to 1, where each agent keeps to it.
"""

import numpy as np

from fedq_core.base.checks import Floats
from fedq_core.markov.mdp import MDP
from fedq_core.markov.optimum import solve
from fedq_core.markov.team import uniform_policy

CONCENTRATION = 0.5


def proportional(mdp: MDP, weights: np.ndarray) -> Floats:
    """Available actions in proportion to their weights, and uniformly where all of those are 0."""
    weights = np.where(mdp.available, weights, 0.0)
    total = weights.sum(axis=-1, keepdims=True)
    return np.where(total > 0, weights / np.where(total > 0, total, 1), uniform_policy(mdp))


def blend(mdp: MDP, policy: Floats, weight: float | Floats) -> Floats:
    """Follow `policy` with this weight, and act uniformly otherwise."""
    return weight * policy + (1 - weight) * uniform_policy(mdp)


def one_action(mdp: MDP, action: int) -> Floats:
    return proportional(mdp, np.arange(len(mdp.actions)) == action)


def epsilon_greedy(mdp: MDP, epsilon: float | Floats) -> Floats:
    return blend(mdp, proportional(mdp, solve(mdp).optimal), 1 - epsilon)


def softmax(mdp: MDP, temperature: float) -> Floats:
    best = solve(mdp)
    return proportional(mdp, np.exp((best.q - best.v[:, None]) / temperature))


def random_policy(mdp: MDP, seed: tuple[int, int]) -> Floats:
    """A Dirichlet draw in each state."""
    return proportional(mdp, np.random.default_rng(seed).gamma(CONCENTRATION, size=mdp.shape))


def specialists(mdp: MDP, agents: int, focus: float) -> Floats:
    """The paper's team: agent k plays the action k mod A, counted among those available."""
    offered = np.maximum(mdp.available.sum(axis=1, keepdims=True), 1)
    own = mdp.available.cumsum(axis=1) - 1 == np.arange(agents)[:, None, None] % offered
    return blend(mdp, 1.0 * (own & mdp.available), focus)


def expert_to_novice(agents: int, focus: float) -> Floats:
    """Each agent's ε, which spreads from 1/2 for all to an even range from 0 to 1."""
    return 0.5 + focus * (np.linspace(-0.5, 0.5, agents) if agents > 1 else np.zeros(1))
