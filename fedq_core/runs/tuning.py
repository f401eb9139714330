"""The best η of each method."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from fedq_core.base.checks import Floats, InputError
from fedq_core.base.progress import Progress, part
from fedq_core.base.words import shown
from fedq_core.experiment.experiment import ETAS, Experiment
from fedq_core.learning.driver import drive
from fedq_core.learning.methods import Method
from fedq_core.learning.problem import Problem
from fedq_core.learning.result import settling_slot
from fedq_core.runs.federation import federation_of
from fedq_core.runs.results import Rules, fetch_each, methods_of, problem_of, result_keys

if TYPE_CHECKING:
    import pandas as pd

# No experiment can have a seed this large, so tuning never sees the draws that are reported.
TUNING_SEED = 2**64
TUNING_MEGABYTES = 20  # of errors, for the rates that are tried in one pass
FLAT = 0.01
FINER_RATES = 6
SPARE_ERRORS = 4.5  # standard errors between a settled curve and the target

Tuned = bool | Literal["steps"]


class Score(NamedTuple):
    """How well an η did; less is better. Steps are infinite if the target is missed or no aim."""

    sure_steps: float  # to the target, if the curve then settles well below it
    steps: float
    error: float


def checked_aim(tuned: object) -> Tuned:
    """True is for the least final error, and "steps" for the soonest arrival at the target."""
    if isinstance(tuned, str) and tuned != "steps":
        raise InputError(f"tuned must be True, False or 'steps', but is {shown(tuned)}.")
    return "steps" if tuned == "steps" else bool(tuned)


def tune(
    experiment: Experiment, rules: Rules | None = None, *, tuned: Tuned = True
) -> pd.DataFrame:
    """For each method, the η with the least final error on seeds that are never reported.

    Parameters
    ----------
    experiment, rules
        As for `run`.
    tuned : True or "steps"
        With "steps", it is the η that reaches the target soonest, if any does.

    Returns
    -------
    DataFrame
        Each `method`, its `eta` and `error`, and whether that η is `at_edge` of those tried.
    """
    import pandas as pd

    scores = tuning_scores(experiment, rules, checked_aim(tuned))
    return pd.DataFrame(
        {"method": name, "eta": eta, "error": min(scores[name].values()).error}
        | {"at_edge": eta in (ETAS[0], ETAS[-1])}
        for name, eta in best_etas(experiment, scores).items()
    )


def tuning_scores(
    experiment: Experiment, rules: Rules | None, tuned: Tuned, progress: Progress | None = None
) -> dict[str, dict[float, Score]]:
    """For each method, its score at each of ETAS, and at finer rates around the best."""
    methods = methods_of(experiment, rules)
    problem = problem_of(experiment, federation_of(experiment), TUNING_SEED)
    scores: dict[str, dict[float, Score]] = {name: {} for name in methods}
    steps = np.r_[experiment.schedule.recorded, math.inf]

    def score(mean: Floats, deviation: Floats) -> Score:
        if tuned != "steps":
            return Score(math.inf, math.inf, float(mean[-1]))
        target, late = experiment.target * mean[0], slice(-1 - len(mean) // 3, None)
        arrival = float(steps[settling_slot(mean, target)])
        # The quickest η of all hovers just under the target, and would miss it on other seeds.
        noise = deviation[late].mean() / np.sqrt(max(1, experiment.runs - 1))
        is_sure = mean[late].mean() + SPARE_ERRORS * noise <= target
        return Score(arrival if is_sure else math.inf, arrival, float(mean[-1]))

    def attempt(rates: Mapping[str, Sequence[float]], progress: Progress | None) -> None:
        tried = [methods[name].at(eta) for name in methods for eta in rates[name]]
        compute = partial(_mean_curves, problem, progress=progress)
        curves = fetch_each(trial_keys(experiment, tried), tried, compute, progress)
        for method, curve in zip(tried, curves, strict=True):
            scores[method.name][method.eta] = score(*curve)

    attempt(dict.fromkeys(methods, ETAS), part(progress, 0, 0.7))
    # The error can have a sharp minimum, which the coarse rates miss by enough to swap two methods.
    attempt({name: _finer(_least(each)) for name, each in scores.items()}, part(progress, 0.7, 1))
    return scores


def trial_keys(experiment: Experiment, tried: Sequence[Method]) -> list[str]:
    return result_keys(experiment, tried, "tuning")


def _mean_curves(problem: Problem, tried: list[Method], progress: Progress | None) -> list[Floats]:
    """The mean and standard deviation over the runs of each method's error. No table is kept."""
    count = int(TUNING_MEGABYTES * 1e6 / (16 * problem.runs * len(problem.schedule.recorded))) or 1
    curves = []
    for i in range(0, len(tried), count):
        share = part(progress, i / len(tried), min(1, (i + count) / len(tried)))
        for arrays in drive(problem, tried[i : i + count], progress=share, keeps_tables=False):
            curves.append(np.stack([f(arrays.errors[..., 0], axis=0) for f in (np.mean, np.std)]))
    return curves


def best_etas(
    experiment: Experiment, scores: Mapping[str, Mapping[float, Score]]
) -> dict[str, float]:
    """A method that no η helps, such as Alone in a territory, keeps the one that it has."""

    def matters(tried: Mapping[float, Score]) -> bool:
        _, steps, errors = zip(*tried.values(), strict=True)
        return bool(len(set(steps)) > 1 or max(errors) > (1 + FLAT) * min(errors))

    return {
        name: _least(each) if matters(each) else experiment.eta_of(name)
        for name, each in scores.items()
    }


def _least(scores: Mapping[float, Score]) -> float:
    return min(scores, key=scores.__getitem__)


def _finer(eta: float) -> list[float]:
    """Rates of two digits between `eta` and its neighbours in ETAS."""
    at = ETAS.index(eta)
    neighbours = (*ETAS[:at][-1:], *ETAS[at + 1 :][:1])
    rates = (np.geomspace(eta, other, FINER_RATES // 2 + 2)[1:-1] for other in neighbours)
    return [float(f"{rate:.2g}") for rate in np.concatenate(list(rates))]
