"""Run an experiment, reusing whatever the cache holds."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from fedq_core.base.checks import Floats, one_of, read_only
from fedq_core.base.progress import Progress, part
from fedq_core.experiment.experiment import Experiment
from fedq_core.learning.methods import Method
from fedq_core.learning.replay import Replay
from fedq_core.learning.result import Result
from fedq_core.markov.coverage import Coverage
from fedq_core.markov.mdp import MDP
from fedq_core.markov.optimum import Solution, solve
from fedq_core.runs.federation import Federation, federation_of
from fedq_core.runs.measures import AXES, MEASURES, Arrival, paired_difference, trend
from fedq_core.runs.results import CachedReplay, Rules, methods_of, run_arrays_of
from fedq_core.runs.statistics import mean_interval
from fedq_core.runs.tuning import Tuned, aim_for, best_etas, tuning_scores

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Run:
    """An experiment with its results, which are keyed by the method's name."""

    experiment: Experiment
    results: dict[str, Result]
    federation: Federation = field(repr=False)
    methods: dict[str, Method] = field(repr=False)
    replay: Replay = field(repr=False)
    _coverages: dict[str, Coverage] = field(repr=False)
    tuned: Tuned = False

    @property
    def coverage(self) -> Coverage:
        """The coverage of the agents. Under greed it is that of the first method that walks."""
        return self.federation.coverage

    def coverage_of(self, method: str) -> Coverage:
        """The coverage that describes one method's run: exact, or under greed counted from it."""
        return self._coverages[one_of("method", method, self.methods)]

    @property
    def mdp(self) -> MDP:
        """The MDP that errors are measured in: where the agents' worlds differ, their mean."""
        return self.federation.team.mdp

    @property
    def policies(self) -> Floats:
        """(K, S, A): the behaviour policies of the agents that are on, as they ran."""
        return self.federation.team.policies.copy()

    @property
    def starts(self) -> Floats:
        """(K, S): the chance that each of those agents starts, or restarts, in each state."""
        return self.federation.team.starts.copy()

    @property
    def optimum(self) -> Solution:
        return solve(self.mdp)

    @cached_property
    def arrivals(self) -> dict[str, Arrival]:
        target = self.experiment.target
        return {name: Arrival(result.error, target) for name, result in self.results.items()}

    @cached_property
    def trends(self) -> dict[str, str]:
        return {name: trend(result.error) for name, result in self.results.items()}

    def measure(self, method: str, measure: str) -> Floats:
        """(runs, n) values of one of MEASURES."""
        return np.asarray(getattr(self.results[method], one_of("measure", measure, MEASURES)))

    def curves(self, measure: str = "error") -> "pd.DataFrame":
        """A row for each method and recorded step: its costs, and the mean with a 95% interval."""
        import pandas as pd

        frames = [
            pd.DataFrame(
                {"method": name}
                | {axis: getattr(result, axis) for axis in AXES}
                | {"measure": measure}
                | mean_interval(self.measure(name, measure))._asdict()
            )
            for name, result in self.results.items()
        ]
        return pd.concat(frames, ignore_index=True)

    def summary(self, against: str | None = None) -> "pd.DataFrame":
        """A row for each method. `difference` is paired, and taken `against` one, or the first."""
        import pandas as pd

        return pd.DataFrame(self.summary_rows(against))

    def summary_rows(self, against: str | None = None) -> list[dict[str, Any]]:
        names, gaps, rows = list(self.results), self.federation.world_gaps, []
        against = names[0] if against is None else one_of("against", against, names)
        reference = self.results[against]
        for name, result in self.results.items():
            final, arrival, cover = result.error[:, -1], self.arrivals[name], self.coverage_of(name)
            row: dict[str, Any] = {"method": name, "eta_used": self.methods[name].eta}
            for column, values in (
                ("error", final),
                ("normalised_error", result.normalised_error[:, -1]),
                ("mse", final**2),
                ("difference", paired_difference(result.error, reference.error)),
            ):
                row |= _with_interval(column, *mean_interval(values))
            for axis in ("steps", "uploads"):
                costs = getattr(result, axis)
                interval = arrival.cost_interval(costs) if len(final) > 1 else (np.nan, np.nan)
                row |= _with_interval(f"{axis}_to_target", arrival.cost(costs), *interval)
            rows.append(
                row
                | {"difference_from": against}
                | {"runs_reached": arrival.runs_reached, "trend": self.trends[name]}
                | {"uploads": result.uploads[-1].item()}
                | {"mu_min": cover.mu_min, "mu_avg": cover.mu_avg, "c_het": cover.c_het}
                | {"local_drift": self._local_drift(self.methods[name])}
                | {"world_gap": gaps.visit_weighted if gaps else 0.0}
                | {"final_errors": final.tolist()}
            )
        return rows

    def _local_drift(self, method: Method) -> float:
        """η times the visits that an agent pays its favourite pair in a round."""
        share = float(self.coverage_of(method.name).mu.max()) if method.follows_policies else 1.0
        e = self.experiment
        length = min(e.tau, e.steps) if e.tau_growth == 1 else e.steps / e.schedule.rounds
        return method.eta * length * share


def run(
    experiment: Experiment,
    rules: Rules | None = None,
    *,
    tuned: Tuned = False,
    progress: Progress | None = None,
) -> Run:
    """Run every method of an experiment on the same trajectories.

    Parameters
    ----------
    experiment : Experiment
    rules : dict, optional
        Your own averaging rules or schemes, by name, to run beside the experiment's methods.
    tuned : bool or "steps"
        Give each method the η that `tune` finds for it: with True for the least final error, and
        with "steps" for the soonest arrival at the target.
    progress : callable, optional
        Called with the share of the work that is done.

    Returns
    -------
    Run
        `results[method]` holds the arrays, and `summary()` and `curves()` give tables.
    """
    methods = methods_of(experiment, rules)
    if tuned := aim_for(tuned):
        best = best_etas(
            experiment, tuning_scores(experiment, rules, tuned, part(progress, 0, 0.9))
        )
        experiment = experiment.replace(etas={m: best[m] for m in best if m in experiment.methods})
        methods |= {name: methods[name].at(eta) for name, eta in best.items()}
        progress = part(progress, 0.9, 1)
    federation, compared = federation_of(experiment, part(progress, 0, 0.1)), list(methods.values())
    arrays = run_arrays_of(experiment, federation, compared, part(progress, 0.1, 1))
    replay = CachedReplay(experiment, federation, compared, [a.errors[..., 0] for a in arrays])
    results = {name: Result(a, name, replay) for name, a in zip(methods, arrays, strict=True)}
    counted = {
        name: replace(federation.coverage, mu=read_only(results[name].visits), counted=name)
        for name, method in methods.items()
        if experiment.greed and method.follows_policies and results[name].samples[-1]
    }
    coverages = dict.fromkeys(methods, federation.coverage) | counted
    if counted:  # the exact μ does not describe this run, so nothing should draw it
        first = next(iter(counted.values()))
        federation = replace(federation, coverage=first, key=f"counted {experiment.digest}")
    return Run(experiment, results, federation, methods, replay, coverages, tuned)


def differences_from(method: str, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The stored rows of one run's summary, with their differences taken from another method."""
    reference = next(np.array(row["final_errors"]) for row in rows if row["method"] == method)
    # A row holds no whole curve, so the range of the values gives the scale of the rounding.
    scale = max(row["error"] / (row["normalised_error"] or 1) for row in rows)
    curves = np.c_[np.full(len(reference), scale), reference]
    gaps = (paired_difference(np.c_[row["final_errors"]], curves) for row in rows)
    return [
        row | _with_interval("difference", *mean_interval(gap)) | {"difference_from": method}
        for row, gap in zip(rows, gaps, strict=True)
    ]


def _with_interval(column: str, value: Any, low: Any, high: Any) -> dict[str, float]:
    return {column: float(value), f"{column}_low": float(low), f"{column}_high": float(high)}
