"""Whether more agents bring the linear speedup of the theorems, and if not, why."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from fedq_core.base.checks import Floats, InputError
from fedq_core.base.progress import Progress, parts
from fedq_core.base.words import counted
from fedq_core.experiment.experiment import Experiment
from fedq_core.explain import suspects
from fedq_core.explain.causes import Finding, Group, Suspects, find_causes
from fedq_core.learning.methods import METHODS, method_named
from fedq_core.runs.budget import Cost
from fedq_core.runs.measures import Arrival
from fedq_core.sweeps.frames import eta_of, point_of, swept_experiment
from fedq_core.sweeps.slopes import FITTED, Slope, fitted_slope, signed, weights

if TYPE_CHECKING:
    import pandas as pd

NEAR_IDEAL = 0.25
COVERAGE_CHANGE = 1.05


@dataclass(frozen=True)
class Speedup(Slope):
    """A slope against K. Its `reasons` are found at their first use, by running more sweeps."""

    rows: "pd.DataFrame" = field(default=None, repr=False, compare=False)
    experiment: Experiment | None = field(default=None, repr=False, compare=False)

    def __str__(self) -> str:
        if self.obstacles:
            return f"No slope can be fitted: {'; '.join(self.obstacles)}."
        text = f"The slope of the {FITTED[self.quantity]} is {self.written('95% interval ')}"
        if self.is_off:
            return f"{text}, against the ideal −1: {'; '.join(self.reasons)}."
        near = abs(self.slope + 1) <= NEAR_IDEAL
        text += f", {'near' if near else 'which these runs cannot tell from'} the ideal −1"
        return f"{text}, but {self.bend}." if self.bend else f"{text}."

    @property
    def is_off(self) -> bool:
        """Whether it lies far from −1, and its interval leaves −1 out."""
        return abs(self.slope + 1) > NEAR_IDEAL and (self.low > -1 or self.high < -1)

    @cached_property
    def bend(self) -> str:
        """How the larger half of K clearly departs from a slope that seems ideal, if it does."""
        larger = self.rows.sort_values("agents").iloc[(len(self.rows) - 1) // 2 :]
        if self.obstacles or self.is_off or not 2 < len(larger) < len(self.rows):
            return ""
        late = fitted_slope(self.method, larger)
        if not late.low > -1 + NEAR_IDEAL:
            return ""
        return f"from K = {larger['agents'].iloc[0]:,} on it is only {late.written()}"

    @cached_property
    def reasons(self) -> tuple[str, ...]:
        """Why there is no slope, or why it is not near −1."""
        return self.obstacles or ((self.why(),) if self.is_off else ())

    @property
    def cost(self) -> Cost:
        """Of `why`."""
        if self._known_reason:
            return Cost(0, 0)
        return suspects.trials_cost(self._points, self._suspects())

    def why(self, progress: Progress | None = None) -> str:
        """The causes of a slope that `is_off`, with their evidence, or that we cannot tell."""
        if self._known_reason:
            return self._known_reason
        if not (found := self.finding(progress)).named:
            return f"we cannot tell why, in {counted(self._points[0].runs, 'run')}"
        slopes = " or ".join(
            f"{signed(self._side * trial.left - 1)} with {trial.remedy}" for trial in found.named
        )
        return f"{found.title}, as the slope is {slopes}"

    def finding(self, progress: Progress | None = None) -> Finding:
        listed = self._suspects()
        reports = parts(progress, len(self._points) * (len(listed.all) + 2))

        def distance_from_ideal(group: Group) -> Floats:
            errors = [suspects.errors_without(e, group, next(reports)) for e in self._points]
            return self._side * (self._slopes_by_run(errors, group) + 1)

        return find_causes(distance_from_ideal, listed)

    @property
    def _side(self) -> float:
        return float(np.sign(self.slope + 1))

    @property
    def _known_reason(self) -> str:
        """What holds by the method's definition, or why no trial can be made."""
        parts = method_named(self.method)
        if parts.keeps_apart:
            return "agents that never merge gain nothing from one another"
        if parts.pools and parts.has_eta and self.quantity == "mse" and self.slope > -1:
            return "one table averages nothing, so more agents speed it up but leave its noise"
        if self.method not in METHODS:
            return "causes are sought only for the built-in methods"
        return "" if self.experiment else "causes are sought only in the frame that sweep returned"

    @cached_property
    def _points(self) -> list[Experiment]:
        assert self.experiment
        alone = self.experiment.replace(methods=[self.method])
        rows = self.rows.to_dict("records")
        return [alone.replace(**point_of(row) | eta_of(row)) for row in rows]

    def _suspects(self) -> Suspects:
        e, coverage = (
            max(self._points, key=lambda each: each.agents),
            self.rows[["mu_avg", "c_het"]],
        )
        changes = (coverage.max() > COVERAGE_CHANGE * coverage.min()).any()
        usual = suspects.long_rounds(e, self.method)
        if changes and METHODS[self.method].follows_policies:
            usual += (suspects.CHANGING_COVERAGE,)
        # From Q* there is no way to the target, and without sampling no floor to lower.
        general = (suspects.DISTANCE,) if self.quantity == "mse" else suspects.sampling(e)
        return Suspects(suspects.added(e), usual, general)

    def _slopes_by_run(self, errors: list[Floats], group: Group) -> Floats:
        """(runs,): their mean is the slope, and their spread its noise, by the delta method.

        They are NaN where no slope can be fitted, which supports no cause.
        """
        if self.quantity == "mse":
            by_run = np.array([each[:, -1] ** 2 for each in errors]).T
            values = by_run.mean(axis=0)
        else:
            by_run, values = np.empty((len(errors[0]), len(errors))), np.empty(len(errors))
            for i, (e, error) in enumerate(zip(self._points, errors, strict=True)):
                steps = suspects.without(e, group).schedule.recorded
                below = error <= e.target * error[:, :1]
                by_run[:, i] = steps[np.where(below.any(axis=1), below.argmax(axis=1), -1)]
                values[i] = Arrival(error, e.target).cost(steps)
        if not (np.isfinite(values) & (values > 0)).all():
            return np.full(len(by_run), np.nan)
        along = weights(self.rows["agents"].to_numpy(float))
        return np.asarray((np.log(values) + by_run / by_run.mean(axis=0) - 1) @ along)


def speedup(results: "pd.DataFrame") -> dict[str, Speedup]:
    """For each method in the results of a sweep over K alone, the fitted slope."""
    if not {"agents", "final_errors"} <= set(getattr(results, "columns", ())):
        raise InputError("A speedup needs the frame that a sweep over agents returned.")
    if results.duplicated(["agents", "method"]).any():
        raise InputError("A speedup needs the results of a sweep over agents and nothing else.")
    experiment = swept_experiment(results)
    return {
        name: Speedup(**vars(fitted_slope(name, rows)), rows=rows, experiment=experiment)
        for name, rows in results.groupby("method", sort=False)
    }
