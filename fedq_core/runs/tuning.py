"""The best η of each method."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Literal, NamedTuple, cast

import numpy as np

from fedq_core.base.checks import Floats, InputError
from fedq_core.base.progress import Progress, part
from fedq_core.base.words import shown
from fedq_core.experiment.experiment import ETAS, Experiment
from fedq_core.learning.driver import drive
from fedq_core.learning.methods import Method
from fedq_core.learning.problem import Problem
from fedq_core.learning.record import PolicyLoss
from fedq_core.learning.result import settling_slot
from fedq_core.runs.federation import federation_of
from fedq_core.runs.measures import MEASURES
from fedq_core.runs.results import Rules, fetch_each, methods_of, problem_of, result_keys

if TYPE_CHECKING:
    import pandas as pd

# No experiment can have a seed this large, so tuning never sees the draws that are reported.
TUNING_SEED = 2**64
TUNING_MEGABYTES = 20  # of errors, for the rates that are tried in one pass
FLAT = 0.01
FINER_RATES = 6
SPARE_ERRORS = 4.5  # standard errors between a settled curve and the target

# True is for the least final error, a measure's name for the least of that, and "steps" for the
# soonest arrival at the target.
Tuned = bool | Literal["steps", "rms_error", "policy_loss"]


class Score(NamedTuple):
    """How well an η did; less is better. Steps are infinite if the target is missed or no aim."""

    sure_steps: float  # to the target, if the curve then settles well below it
    steps: float
    error: float  # in the measure that is tuned for
    rms_error: float


def aim_for(tuned: object) -> Tuned:
    """The one spelling of what to tune for. The largest error, normalised or not, is True."""
    if not isinstance(tuned, str):
        return bool(tuned)
    if tuned not in (*MEASURES, "steps"):
        raise InputError(
            f"tuned must be True, False, 'steps' or a measure's name, such as 'policy_loss', but "
            f"is {shown(tuned)}."
        )
    return tuned in ("error", "normalised_error") or cast(Tuned, tuned)


def tune(
    experiment: Experiment, rules: Rules | None = None, *, tuned: Tuned = True
) -> pd.DataFrame:
    """For each method, the η with the least final error on seeds that are never reported.

    Parameters
    ----------
    experiment, rules
        As for `run`.
    tuned : True, "rms_error", "policy_loss" or "steps"
        What to make least: the largest error, another measure, or the steps to the target.

    Returns
    -------
    DataFrame
        Each `method` that has an `eta`, its `error` in that measure, and whether the η is
        `at_edge` of those tried.
    """
    import pandas as pd

    scores = tuning_scores(experiment, rules, aim_for(tuned))
    rows = [
        (
            name,
            eta,
            scores[name].get(eta, min(scores[name].values())).error,
            eta in (ETAS[0], ETAS[-1]),
        )
        for name, eta in best_etas(experiment, scores).items()
    ]
    return pd.DataFrame(rows, columns=["method", "eta", "error", "at_edge"])


def tuning_scores(
    experiment: Experiment, rules: Rules | None, tuned: Tuned, progress: Progress | None = None
) -> dict[str, dict[float, Score]]:
    """For each method, its score at each of ETAS, and at finer rates around the best."""
    methods = {name: m for name, m in methods_of(experiment, rules).items() if m.has_eta}
    problem = problem_of(experiment, federation_of(experiment), TUNING_SEED)
    scores: dict[str, dict[float, Score]] = {name: {} for name in methods}
    steps = np.r_[experiment.schedule.recorded, math.inf]

    def score(trial: _Trial) -> Score:
        mean, rms = trial.mean, trial.rms_error
        final = {"rms_error": rms, "policy_loss": trial.policy_loss}.get(str(tuned), mean[-1])
        if tuned != "steps":
            return Score(math.inf, math.inf, float(final), rms)
        target, late = experiment.target * mean[0], slice(-1 - len(mean) // 3, None)
        arrival = float(steps[settling_slot(mean, target)])
        # The quickest η of all hovers just under the target, and would miss it on other seeds.
        noise = trial.deviation[late].mean() / np.sqrt(max(1, experiment.runs - 1))
        is_sure = mean[late].mean() + SPARE_ERRORS * noise <= target
        return Score(arrival if is_sure else math.inf, arrival, float(final), rms)

    def attempt(rates: Mapping[str, Sequence[float]], progress: Progress | None) -> None:
        tried = [methods[name].at(eta) for name in methods for eta in rates[name]]
        compute = partial(_try, problem, with_loss=tuned == "policy_loss", progress=progress)
        trials = fetch_each(trial_keys(experiment, tried, tuned), tried, compute, progress)
        for method, trial in zip(tried, trials, strict=True):
            scores[method.name][method.eta] = score(trial)

    attempt(dict.fromkeys(methods, ETAS), part(progress, 0, 0.7))
    # The error can have a sharp minimum, which the coarse rates miss by enough to swap two methods.
    attempt({name: _finer(_best(each)) for name, each in scores.items()}, part(progress, 0.7, 1))
    return scores


def trial_keys(experiment: Experiment, tried: Sequence[Method], tuned: Tuned) -> list[str]:
    return result_keys(experiment, tried, "tuning", tuned == "policy_loss")


class _Trial(NamedTuple):
    """What is kept of one η's runs."""

    mean: Floats  # of the largest error, at each recorded step
    deviation: Floats
    rms_error: float  # the mean at the end
    policy_loss: float  # likewise, or NaN


def _try(
    problem: Problem, tried: list[Method], with_loss: bool, progress: Progress | None
) -> list[_Trial]:
    count = int(TUNING_MEGABYTES * 1e6 / (16 * problem.runs * len(problem.schedule.recorded))) or 1
    trials = []
    for first in range(0, len(tried), count):
        methods = tried[first : first + count]
        share = part(progress, first / len(tried), (first + len(methods)) / len(tried))
        losses = [PolicyLoss(problem, -1) for _ in methods if with_loss]
        found = drive(problem, methods, progress=share, recorders=losses, keeps_tables=False)
        for i, arrays in enumerate(found):
            error, rms = arrays.errors[..., 0], float(arrays.errors[:, -1, 1].mean())
            loss = float(losses[i].finish().mean()) if with_loss else math.nan
            trials.append(_Trial(error.mean(axis=0), error.std(axis=0), rms, loss))
    return trials


def best_etas(
    experiment: Experiment, scores: Mapping[str, Mapping[float, Score]]
) -> dict[str, float]:
    """Each method's best η. One for which no η makes a difference keeps the one that it has."""
    return {name: _best(each) or experiment.eta_of(name) for name, each in scores.items()}


def _best(scores: Mapping[float, Score]) -> float | None:
    """The η with the least score. Where all tie, as the largest error of an agent that is alone
    in a territory does, the root-mean-square error decides."""
    _, steps, errors, rms_errors = zip(*scores.values(), strict=True)
    if len(set(steps)) > 1 or max(errors) > (1 + FLAT) * min(errors):
        return min(scores, key=scores.__getitem__)
    if max(rms_errors) > (1 + FLAT) * min(rms_errors):
        return min(scores, key=lambda eta: scores[eta].rms_error)
    return None


def _finer(eta: float | None) -> list[float]:
    """Rates of two digits between `eta` and its neighbours in ETAS."""
    if eta is None:
        return []
    at = ETAS.index(eta)
    neighbours = (*ETAS[:at][-1:], *ETAS[at + 1 :][:1])
    rates = (np.geomspace(eta, other, FINER_RATES // 2 + 2)[1:-1] for other in neighbours)
    return [float(f"{rate:.2g}") for rate in np.concatenate(list(rates))]
