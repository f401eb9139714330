"""Federated Q-learning on tabular MDPs, after Woo, Joshi and Chi (JMLR 26(26), 2025)."""

from fedq_core.checks import InputError
from fedq_core.learning.simulation import simulate
from fedq_core.markov.coverage import coverage
from fedq_core.markov.mdp import MDP
from fedq_core.markov.optimum import solve

__all__ = ["MDP", "InputError", "coverage", "simulate", "solve"]
