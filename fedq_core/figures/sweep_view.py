"""The data of web/sweeps/sweep_view.js: a study's charts, and the error curves at its points."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from fedq_core.base.schema import digest
from fedq_core.experiment.experiment import Experiment
from fedq_core.explain.advice import advice
from fedq_core.explain.sweep import sweep_verdict, who_wins_verdict
from fedq_core.figures.curves import error_curves
from fedq_core.figures.study import WINNERS, study_figures
from fedq_core.figures.style import Chart, plain
from fedq_core.figures.web import to_float32
from fedq_core.figures.winners import winners_map
from fedq_core.runs import cache
from fedq_core.runs.running import Run
from fedq_core.sweeps.contests import contests
from fedq_core.sweeps.frames import as_frame
from fedq_core.sweeps.frontier import FRONTIER
from fedq_core.sweeps.questions import own_point
from fedq_core.sweeps.study import Rows, Study

if TYPE_CHECKING:
    import pandas as pd

CURVES = "curves"  # every point's error curves in one chart, as a quantity to show
MOST_WITH_CURVES = 60
CURVES_HEIGHT = 374


def shown_verdict(study: Study, results: "pd.DataFrame", shown: str) -> list[str]:
    """The verdict on what is shown of a finished study, and then what goes with it."""
    if shown == WINNERS:
        verdict = who_wins_verdict(contests(results, *study.experiment.methods[:2]))
        rates = ", each at its best η" * (study.tuned is True)
        ring = " The solid ring is your experiment." * (own_point(study) is not None)
        return [verdict, f"A number is the ratio of the two final errors{rates}.{ring}"]
    if shown == FRONTIER:
        verdict, *notes = advice(study, results)
        return [verdict, " ".join(notes)]
    return [sweep_verdict(study, results, shown)]


@dataclass(frozen=True)
class SweepView:
    study: Study
    shown: str
    selected: int
    run: Callable[[Experiment], Run]  # the cache holds a finished point's run, unless it is large

    def data(self, finished: Mapping[int, Rows]) -> dict[str, Any]:
        study, charts = self.study, self._charts(finished)
        has_curves = len(charts) == 1 and self.shown != CURVES and study.size <= MOST_WITH_CURVES
        return {
            "id": digest(
                *study.experiments, study.experiment, study.tuned, self.shown, self.selected
            ),
            "done": len(finished),
            "charts": [{"chart": chart, "alt": self._alt(chart)} for chart in charts],
            "curves": [self._curves(i, rows) for i, rows in finished.items() if has_curves],
            "selected": [*study.points[self.selected].values()] * has_curves,
        }

    def _charts(self, finished: Mapping[int, Rows]) -> list[Chart]:
        study, results = self.study, as_frame(self.study, finished)
        if self.shown == WINNERS:
            rivals, own = study.experiment.methods[:2], own_point(study)
            found = contests(results, *rivals) if finished else []
            ring = None if own is None else study.points[own]
            return [winners_map(found, study.vary, rivals, ring, study.points[self.selected])]
        if not finished:
            return []
        if self.shown == CURVES:
            runs = {study.point_name(i): study.as_run(i, finished[i]) for i in sorted(finished)}
            return [error_curves({name: self.run(each) for name, each in runs.items()})]
        return study_figures(study, results, [self.shown])

    def _alt(self, chart: Chart) -> str:
        layout = chart["layout"]
        titles = (each.get("title", {}).get("text") for each in (layout, layout["yaxis"]))
        return "Who wins where" if self.shown == WINNERS else plain(next(filter(None, titles)))

    def _curves(self, index: int, rows: Rows) -> dict[str, Any]:
        experiment = self.study.as_run(index, rows)

        def drawn() -> Chart:
            chart = error_curves({"": self.run(experiment)}, height=CURVES_HEIGHT)
            for trace in chart["data"]:
                trace |= {axis: to_float32(np.asarray(trace[axis])) for axis in "xy"}
            return chart

        chart = cache.shared().fetch(digest("curves", experiment), drawn, lambda _: 100_000)
        point = [*self.study.points[index].values()]
        return {"point": point, "name": self.study.point_name(index), "chart": chart}
