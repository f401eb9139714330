"""Settings that can have no effect on the experiment as it stands, and why."""

import numpy as np

from fedq_core.environments.grid import GOAL, PIT
from fedq_core.experiment.environments import Grid
from fedq_core.experiment.experiment import Experiment
from fedq_core.learning.methods import METHODS
from fedq_core.runs import cache
from fedq_core.runs.federation import Federation, federation_key, team_arrays


def why_idle(experiment: Experiment, name: str) -> str:
    """Nothing for a setting that has an effect, or whose team has not been worked out yet."""
    e, world = experiment, experiment.environment
    federation: Federation | None = cache.shared().get(federation_key(e))
    methods = [METHODS[method] for method in e.methods]
    match name:
        case "heterogeneity" | "focus" if not any(method.follows_policies for method in methods):
            return "The chosen methods do not use the agents' policies."
        case "heterogeneity" if federation and _is_alike(federation):
            return "The agents are designed alike, so there is nothing to even out."
        case "focus" if federation and _has_one_team(e, federation):
            return "Every agent has the same policy and start at any focus."
        case "tau" | "tau_growth" if (
            not any(method.merge for method in methods) and not e.eta_halved_at
        ):
            return "The chosen methods never merge, so τ sets only when the error is recorded."
        case "greed" if not any(method.follows_policies for method in methods):
            return "The chosen methods take no steps of their own."
        case "eta" | "eta_halved_at" if not any(method.has_eta for method in methods):
            return "Model has no learning rate."
        case "attendance" | "faulty" | "upload_top" if not any(m.merge for m in methods):
            return "The chosen methods upload no tables."
        case "pace_heterogeneity" if all(e.pace[1 : e.agents]) and max(1, len(e.pace)) >= e.agents:
            return "There is no agent but the first whose pace has not been set by hand."
        case "team_seed" if e.team != "random" and (
            isinstance(world, Grid) or not e.world_heterogeneity
        ):
            return "Neither the policies nor the agents' worlds are drawn at random."
        case "world_heterogeneity" if world.is_certain:
            return "Every action has one outcome."
        case "goal_reward" | "pit_reward" if isinstance(world, Grid):
            letter = GOAL if name == "goal_reward" else PIT
            return "" if letter in "".join(world.map) else f"The map has no {name[:-7]}."
    return ""


def _is_alike(federation: Federation) -> bool:
    designed = (each[federation.team.ids] for each in (federation.policies, federation.starts))
    return all((each == each[0]).all() for each in designed)


def _has_one_team(e: Experiment, federation: Federation) -> bool:
    """Policies and starts are linear in the focus, so one other value of it tells."""
    if federation.coverage.c_het > 1 + 1e-9:
        return False

    def compare() -> bool:
        policies, starts, _ = team_arrays(e.replace(focus=float(e.focus < 0.5)))
        return np.allclose(policies, federation.policies) and np.allclose(starts, federation.starts)

    return cache.shared().fetch(f"one team {federation.key}", compare)
