"""Common questions about an experiment, each as the study that answers it."""

import math
from collections.abc import Sequence

from fedq_core.experiment.experiment import Experiment
from fedq_core.runs.tuning import Tuned
from fedq_core.sweeps.study import Study
from fedq_core.sweeps.values import rising, usual_values

PERIODS = (1, 3, 10, 30, 100, 300, 1000, 3000, 10_000)
FEWEST_ROUNDS = 5
MAP_PERIODS, COST_PERIODS = 5, 7  # how many values of τ each question tries


def who_wins(experiment: Experiment, across: str, up: str, rivals: Sequence[str]) -> Study:
    """Two methods, each at its best η, over two settings. The experiment is one of the points."""
    vary = {name: _with_own(experiment, name) for name in (across, up)}
    return Study.checked(experiment.replace(methods=rivals), vary, tuned=True)


def usual_rivals(experiment: Experiment) -> tuple[str, str]:
    """The experiment's first two methods. Alone is no rival: it seldom depends on the settings."""
    own = [name for name in experiment.methods if name != "alone"]
    first, second, *_ = dict.fromkeys([*own, "eqavg", "imavg"])
    return first, second


def more_agents(experiment: Experiment, scale_eta: bool = False, tuned: Tuned = False) -> Study:
    """The experiment over K, with every agent on. A scaled η sets the largest K that fits."""
    agents = usual_values(experiment, "agents")
    if scale_eta:
        most = experiment.agents / max(map(experiment.eta_of, experiment.methods))
        agents = sorted({*(K for K in agents if most >= K), experiment.agents})
    return Study.checked(experiment.replace(off=()), {"agents": agents}, scale_eta, tuned)


def cheapest_way(experiment: Experiment) -> Study:
    """The experiment over τ, with each method at the η that reaches the target soonest."""
    return Study.checked(experiment, {"tau": _periods(experiment, COST_PERIODS)}, tuned="steps")


def own_point(study: Study) -> int | None:
    """The point at which the study runs its experiment's own settings."""
    own = {name: study.experiment.value(name) for name in study.vary}
    return study.points.index(own) if own in study.points else None


def nearest_first(study: Study) -> list[int]:
    """The study's points, from its experiment's own outwards."""
    places = [[study.vary[name].index(x) for name, x in point.items()] for point in study.points]
    if (own := own_point(study)) is None:
        return list(range(len(places)))
    return sorted(range(len(places)), key=lambda index: math.dist(places[index], places[own]))


def _periods(experiment: Experiment, count: int) -> list[int]:
    return [tau for tau in PERIODS if tau == 1 or tau * FEWEST_ROUNDS <= experiment.steps][-count:]


def _with_own(experiment: Experiment, name: str) -> list[float]:
    usual = _periods(experiment, MAP_PERIODS) if name == "tau" else usual_values(experiment, name)
    return rising({*usual, experiment.value(name)})
