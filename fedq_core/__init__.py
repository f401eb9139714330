"""Federated Q-learning on tabular MDPs, after Woo, Joshi and Chi (JMLR 26(26), 2025).

The names below and those in `fedq_core.plots` are public. All other modules are internal.
"""

from fedq_core.base.checks import InputError
from fedq_core.experiment.experiment import Experiment
from fedq_core.experiment.presets import example
from fedq_core.formats.files import load_mdp, load_models, load_policies, load_starts, save_mdp
from fedq_core.jobs import sweep
from fedq_core.learning.own_parts import Scheme
from fedq_core.learning.simulation import simulate
from fedq_core.markov.coverage import coverage
from fedq_core.markov.mdp import MDP
from fedq_core.markov.optimum import solve
from fedq_core.runs.running import run
from fedq_core.runs.tuning import tune
from fedq_core.sweeps.slopes import speedup

__all__ = [
    "MDP",
    "Experiment",
    "InputError",
    "Scheme",
    "coverage",
    "example",
    "load_mdp",
    "load_models",
    "load_policies",
    "load_starts",
    "run",
    "save_mdp",
    "simulate",
    "solve",
    "speedup",
    "sweep",
    "tune",
]
