"""Explore, with a slider for each setting that is varied."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from fedq_core.base.checks import InputError
from fedq_core.base.progress import Progress, part
from fedq_core.experiment.experiment import Experiment
from fedq_core.experiment.naming import written
from fedq_core.explain.beyond import switched_on
from fedq_core.explain.verdict import verdict
from fedq_core.figures.explore import (
    ALL_AT_ONCE,
    NAMED_VISITORS,
    SHARE_VALUES,
    TableHistory,
    View,
    has_a_ceiling,
    run_view,
)
from fedq_core.handouts.frame import Parts, check_size, page
from fedq_core.learning.record import PolicyLoss
from fedq_core.runs.budget import Cost, ceiling_cost, recording_cost
from fedq_core.runs.recruiting import ceiling_of
from fedq_core.runs.running import run
from fedq_core.runs.tuning import Tuned
from fedq_core.sweeps.study import Study
from fedq_core.sweeps.values import rising

MOST_SLIDERS = 3
HISTORY_VALUES = 20_000
BYTES_OF_A_VALUE = 5


def bytes_of_a_view(experiment: Experiment, history_values: int) -> float:
    """At most about so many, packed."""
    e, (S, A, outcomes) = experiment, experiment.environment.size
    shares = min(
        S * A * (min(e.agents, ALL_AT_ONCE) + 2 * min(e.agents, NAMED_VISITORS)), 2 * SHARE_VALUES
    )
    history = max(min(history_values, 201 * len(e.methods) * S * A), 2 * len(e.methods) * S * A)
    described = (
        4 * outcomes * len(e.environment.fields().get("models", ())) + len(e.policies) * S * A * 2
    )
    return BYTES_OF_A_VALUE * (history + shares + 6 * S * A + 1500 * len(e.methods) + described)


@dataclass(frozen=True)
class Demo:
    study: Study
    measure: str = "error"

    @classmethod
    def checked(
        cls,
        experiment: Experiment,
        vary: Mapping[str, Iterable[float]],
        tuned: Tuned = False,
        measure: str = "error",
    ) -> "Demo":
        if len(vary) > MOST_SLIDERS:
            raise InputError(
                f"A handout has at most {MOST_SLIDERS} sliders, but this has {len(vary)}."
            )
        remedy = "give fewer values to the sliders, or use fewer methods or a smaller MDP"
        counted = Study.checked(experiment, vary, tuned=tuned, most=0)
        check_size(counted.size * BYTES_OF_A_VALUE * 1500, remedy)  # before any point is built
        axes = Study.checked(experiment, counted.vary, tuned=tuned).vary
        study = Study.checked(experiment, {k: rising(x) for k, x in axes.items()}, tuned=tuned)
        check_size(sum(bytes_of_a_view(each, HISTORY_VALUES) for each in study.experiments), remedy)
        return cls(study, measure)

    @property
    def cost(self) -> Cost:
        runs = self.study.cost(range(self.study.size))
        recording = runs.seconds / self.study.experiment.runs + 0.05 * self.study.size + 0.3
        if self.measure == "policy_loss":
            recording += sum(recording_cost(e, PolicyLoss).seconds for e in self.study.experiments)
        return runs + Cost(recording, 200)

    def html(self, progress: Progress | None = None) -> str:
        study, parts, views = self.study, Parts(), []
        for i, experiment in enumerate(study.experiments):
            report = part(progress, i / study.size, (i + 1) / study.size)
            outcome = run(experiment, tuned=study.tuned, progress=part(report, 0, 0.8))
            history = TableHistory(outcome, HISTORY_VALUES)
            if has_a_ceiling(outcome.federation) and ceiling_cost(experiment).seconds < 1:
                ceiling_of(outcome.federation)  # which the numbers then include
            data = run_view(history, {"": outcome}, "", View(self.measure)) | {
                "history": history.tables(part(report, 0.8, 1))
            }
            remarks = [words for words, _ in switched_on(experiment).values()]
            views.append(
                {
                    "run": parts.put_each(data),
                    "verdict": verdict(outcome, self.measure),
                    "remarks": " · ".join(
                        [*remarks, *["best η for each method"] * bool(study.tuned)]
                    ),
                    "experiment": parts.put(outcome.experiment.to_json()),
                }
            )
        sliders = [slider(study.experiment, name, values) for name, values in study.vary.items()]
        index = {"sliders": sliders, "views": views}
        return page("demo", f"fedq: {study.experiment.environment.title}", index, parts)


def slider(experiment: Experiment, name: str, values: Sequence[float | None]) -> dict[str, Any]:
    """For web/handouts/sliders.js. It starts as near to the experiment as it can."""
    setting = experiment.settings()[name]
    return {
        "name": name,
        "title": setting.title,
        "values": ["none" if x is None else f"{x:.15g}" for x in values],
        "texts": [setting.unset if x is None else written(x) for x in values],
        "start": _nearest(values, experiment.value(name)),
    }


def _nearest(values: Sequence[float | None], wanted: float | None) -> int:
    gaps = [
        0 if x == wanted else math.inf if x is None or wanted is None else abs(x - wanted)
        for x in values
    ]
    return gaps.index(min(gaps))
