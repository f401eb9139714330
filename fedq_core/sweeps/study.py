"""A study: an experiment, and the settings over which to sweep it."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from fedq_core.base.checks import InputError, one_of
from fedq_core.base.progress import Progress
from fedq_core.base.schema import digest
from fedq_core.base.words import shown
from fedq_core.experiment import stored
from fedq_core.experiment.experiment import SYMBOLS, Etas, Experiment
from fedq_core.experiment.naming import setting_at
from fedq_core.runs import cache
from fedq_core.runs.budget import Cost, run_cost, summary_cost
from fedq_core.runs.federation import federation_of
from fedq_core.runs.results import Rules, methods_of, run_arrays_of
from fedq_core.runs.running import run
from fedq_core.runs.tuning import Tuned, aim_for
from fedq_core.sweeps.fingerprints import captured, fingerprint

FORMAT, VERSION = "fedq-study", 1
MOST_POINTS = 10_000
# One point's set-up and summary overlap the next one's simulation, which has the shared pool.
POINTS_AT_ONCE = 2

Rows = list[dict[str, Any]]  # of one point: a row for each method


@dataclass(frozen=True)
class Study:
    experiment: Experiment
    vary: dict[str, tuple[float, ...]]
    scale_eta: bool = False
    tuned: Tuned = False
    rules: Rules = field(default_factory=dict)
    template: stored.Settings | None = None  # see `stored.template`

    @classmethod
    def checked(
        cls,
        experiment: Experiment,
        vary: Mapping[str, Iterable[float]],
        scale_eta: bool = False,
        tuned: Tuned = False,
        rules: Rules | None = None,
        most: int = MOST_POINTS,
    ) -> "Study":
        """Validate every point, so that a long sweep cannot fail at its last.

        With more than `most` points, that is left until they are asked for.
        """
        methods_of(experiment, rules)
        tuned = aim_for(tuned)
        if not isinstance(vary, Mapping):
            raise InputError(f"vary must map settings to their values, but is {shown(vary)}.")
        axes: dict[str, tuple[float, ...]] = {}
        for given, values in vary.items():
            name = one_of("A swept setting", SYMBOLS.get(given, given), experiment.settings())
            first = islice(values, MOST_POINTS + 1) if isinstance(values, Iterable) else []
            numbers = [v.item() if isinstance(v, np.generic) else v for v in first]
            if not numbers or isinstance(values, str) or name in axes:
                raise InputError(
                    f"{name} must be given one list of values, but has {shown(values)}."
                )
            if len(numbers) > MOST_POINTS:
                raise InputError(f"A sweep can have {MOST_POINTS:,} points, but {name} has more.")
            axes[name] = tuple({shown(value): value for value in numbers}.values())
        if (count := math.prod(map(len, axes.values()))) > MOST_POINTS:
            raise InputError(f"A sweep can have {MOST_POINTS:,} points, but this has {count:,}.")
        if count > most:
            return cls(experiment, axes, scale_eta, tuned)
        for name, values in axes.items():
            run_as = (experiment.replace(**{name: value}).value(name) for value in values)
            axes[name] = tuple(dict.fromkeys(run_as))
        if tuned and (scale_eta or "eta" in axes):
            raise InputError("η cannot be tuned while it is also swept or scaled with K.")
        if "agents" in axes and any(agent < max(axes["agents"]) for agent in experiment.off):
            raise InputError("A sweep over K needs every agent on, but some are switched off.")
        if scale_eta and "agents" not in axes:
            raise InputError("Scaling η with K needs a sweep over agents, but this has none.")
        study = cls(experiment, axes, scale_eta, tuned, dict(rules or {}))
        _ = study.experiments  # building them validates each combination
        return study

    @property
    def size(self) -> int:
        return math.prod(map(len, self.vary.values()))

    def cost(self, indices: Iterable[int]) -> Cost:
        each = (self.experiments[index] for index in indices)
        costs = [run_cost(e, tuned=self.tuned) + summary_cost(e) for e in each]
        most = max((cost.megabytes for cost in costs), default=0)  # only a point's rows are kept
        return Cost(sum(cost.seconds for cost in costs), POINTS_AT_ONCE * most)

    @cached_property
    def points(self) -> list[dict[str, float]]:
        grid = itertools.product(*self.vary.values())
        return [dict(zip(self.vary, values, strict=True)) for values in grid]

    @cached_property
    def experiments(self) -> list[Experiment]:
        base = self.experiment
        varied = list(map(self._at, self.points))
        return [with_scaled_eta(each, base.agents) for each in varied] if self.scale_eta else varied

    def _at(self, point: dict[str, float]) -> Experiment:
        if self.template is None:
            return self.experiment.replace(**point)
        return stored.restored(lambda **x: Experiment(**x).replace(**point), self.template)

    @property
    def headline(self) -> str:
        """The column of the results that answers this study's question."""
        if self.scale_eta or self.tuned == "steps":
            return "steps_to_target"
        return "mse" if list(self.vary) == ["agents"] else "error"

    def title(self, name: str) -> str:
        """Of a swept setting. A scaled η is run at its swept value only for one K."""
        title = self.experiment.settings()[name].title
        return (
            f"{title} at K = {self.experiment.agents:,}"
            if self.scale_eta and name == "eta"
            else title
        )

    def point_name(self, index: int) -> str:
        """By the values that it runs at."""
        settings, run_as = self.experiment.settings(), self.experiments[index]
        return ", ".join(setting_at(settings[name], run_as.value(name)) for name in self.vary)

    def as_run(self, index: int, rows: Rows) -> Experiment:
        """A finished point's experiment, with the learning rates that tuning found."""
        point = self.experiments[index]
        found = {row["method"]: row["eta_used"] for row in rows if not math.isnan(row["eta_used"])}
        return point.replace(etas=point.etas.fields() | found) if self.tuned else point

    def tasks(self, indices: Iterable[int]) -> list[list[int]]:
        """Points that differ only in η are one task, since they share their trajectories."""
        groups: dict[tuple[float, ...], list[int]] = {}
        for index in indices:
            rest = tuple(value for name, value in self.points[index].items() if name != "eta")
            groups.setdefault(rest, []).append(index)
        return [group[i : i + 16] for group in groups.values() for i in range(0, len(group), 16)]

    def only(self, indices: Sequence[int]) -> "Study":
        """The study of a task's points alone, which differ in η at most."""
        points = [self.points[index] for index in indices]
        vary = {name: tuple(dict.fromkeys(point[name] for point in points)) for name in self.vary}
        return replace(self, vary=vary)

    def known(self, index: int) -> Rows | None:
        """The point's rows, if some sweep in this process has finished it."""
        rows = None if self.rules else cache.shared().get(self._key(index))
        return rows and [self.points[index] | row for row in rows]

    def compute(self, task: Sequence[int], progress: Progress | None = None) -> dict[int, Rows]:
        if len(task) > 1:
            first = self.experiments[task[0]]
            together = [x for i in task for x in methods_of(self.experiments[i]).values()]
            run_arrays_of(first, federation_of(first, progress), together, progress)
        finished = {}
        for index in task:
            outcome = run(self.experiments[index], self.rules, tuned=self.tuned, progress=progress)
            rows = outcome.summary_rows()
            for row, (name, result) in zip(rows, outcome.results.items(), strict=True):
                if self.scale_eta:
                    row["resampled_steps"] = outcome.arrivals[name].blurred(result.steps).tolist()
            if not self.rules:
                size = len(rows) * (20_000 + 32 * self.experiments[index].runs)
                cache.shared().put(self._key(index), rows, size)
            finished[index] = [self.points[index] | row for row in rows]
        return finished

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "version": VERSION,
            "experiment": self.experiment.to_dict(),
            "vary": [[name, list(values)] for name, values in self.vary.items()],
            "scale_eta": self.scale_eta,
            "tuned": self.tuned,
            "rules": {name: fingerprint(rule) for name, rule in self.rules.items()},
        }

    def captured(self) -> dict[str, str]:
        found = (captured(rule, name) for name, rule in self.rules.items())
        return {path: value for each in found for path, value in each.items()}

    def _key(self, index: int) -> str:
        return digest("point", self.experiments[index], self.tuned, self.scale_eta)


def with_scaled_eta(experiment: Experiment, base_agents: int) -> Experiment:
    """η in proportion to K, as in the theorems [14c, 26c, 28c]."""
    factor = experiment.agents / base_agents
    if (largest := factor * max(map(experiment.eta_of, experiment.methods))) > 1 + 1e-12:
        raise InputError(
            f"η must be at most 1, but scaled from K = {base_agents} to {experiment.agents} it is "
            f"{largest:.3g}. Start from a smaller η, or stop at a smaller K."
        )
    own = {name: eta and min(1.0, eta * factor) for name, eta in experiment.etas.fields().items()}
    return experiment.replace(eta=min(1.0, experiment.eta * factor), etas=Etas(**own))
