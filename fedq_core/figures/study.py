"""The charts that answer a study. One description serves the page, the report and the script."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from fedq_core.figures.frontier import frontier_chart
from fedq_core.figures.printing import printable
from fedq_core.figures.style import Chart
from fedq_core.figures.sweeps import compared, sweep_chart, sweep_heatmap
from fedq_core.figures.winners import who_wins
from fedq_core.learning.methods import method_named
from fedq_core.sweeps.frontier import FRONTIER, STEPS, UPLOADS, arriving
from fedq_core.sweeps.study import Study
from fedq_core.sweeps.values import typed

if TYPE_CHECKING:
    import pandas as pd

WINNERS = "winners"  # the map of who wins where, as a quantity to show


def line_chart(results: "pd.DataFrame", x: str, quantity: str) -> Chart:
    """`sweep_chart`, or the frontier where the two costs of the target are its axes."""
    if (x, quantity) == (UPLOADS, STEPS):
        return frontier_chart(results)
    return sweep_chart(results, x, quantity)


CHARTS: dict[str, Callable[..., Chart]] = {
    "sweep_chart": line_chart,
    "sweep_heatmap": sweep_heatmap,
    "who_wins": who_wins,
}


@dataclass(frozen=True)
class Plot:
    """A call of a function of `plots` on a sweep's results."""

    function: str
    arguments: tuple[str, ...]

    def chart(self, results: "pd.DataFrame") -> Chart:
        return CHARTS[self.function](results, *self.arguments)

    def __str__(self) -> str:
        return f"plots.{self.function}(results, {', '.join(map(json.dumps, self.arguments))})"


def study_plots(study: Study, quantity: str, results: "pd.DataFrame | None" = None) -> list[Plot]:
    """Lines for one swept setting, a heatmap of each method for two, and nothing for more.

    Where the `results` hold nothing that reaches the target, the final errors stand in.
    """
    methods: Sequence[str] = study.experiment.methods
    if results is not None:
        rows = arriving(results) if quantity == FRONTIER else results
        if quantity in (FRONTIER, STEPS, UPLOADS) and np.isinf(rows[STEPS]).all():
            quantity = "error"
        methods = list(compared(results, quantity)["method"].unique())
    if quantity == FRONTIER:
        return [Plot("sweep_chart", (UPLOADS, STEPS))]
    if quantity == WINNERS:
        return [Plot("who_wins", (*study.vary, *methods[:2]))]
    if len(study.vary) == 1:
        lines = [Plot("sweep_chart", (*study.vary, quantity))]
        uploads = any(method_named(name).merge for name in methods)
        is_a_trade = "tau" in study.vary and uploads and study.tuned != "steps"
        return lines + [Plot("sweep_chart", ("uploads", quantity))] * (
            is_a_trade and quantity == "error"
        )
    maps = [Plot("sweep_heatmap", (*study.vary, name, quantity)) for name in methods]
    return maps if len(study.vary) == 2 else []


def study_figures(study: Study, results: "pd.DataFrame", quantities: Sequence[str]) -> list[Chart]:
    plots = dict.fromkeys(plot for each in quantities for plot in study_plots(study, each, results))
    charts = [plot.chart(results) for plot in plots]
    for i, plot in enumerate(plots):
        if plot.function == "sweep_heatmap":
            # Only the study knows whether η was scaled.
            for axis, name in zip(("xaxis", "yaxis"), study.vary, strict=True):
                charts[i]["layout"][axis]["title"]["text"] = study.title(name)
            charts[i] = printable(charts[i])
    return charts


def sweep_command(study: Study) -> str:
    flags = [
        f"--vary {name}={','.join(typed(name, value) for value in values)}"
        for name, values in study.vary.items()
    ]
    if study.tuned or study.scale_eta:
        flags.append({"steps": "--tune-steps", True: "--tune", False: "--scale-eta"}[study.tuned])
    return f"fedq sweep experiment.json {' '.join(flags)} --out study"


def sweep_script(study: Study, plots: Sequence[Plot] | None) -> str:
    """Python that runs the study and draws those plots; or with None, each point's curves."""
    vary = repr({name: list(values) for name, values in study.vary.items()})
    options = f", tuned={study.tuned!r}" * bool(study.tuned) + ", scale_eta=True" * study.scale_eta
    lines = [
        "import fedq_core as fq\nfrom fedq_core import plots\n",
        'experiment = fq.Experiment.load("experiment.json")',
    ]
    if plots is None:
        lines += ["runs = {", *(_run_line(study, i) for i in range(study.size)), "}"]
        return "\n".join([*lines, "figure = plots.error_curves(runs)\n"])
    row = "".join(f"    {plot},\n" for plot in plots)
    figure = plots[0] if len(plots) == 1 else f"plots.side_by_side(\n{row})"
    lines += [f"results = fq.sweep(experiment, {vary}{options})", f"figure = {figure}\n"]
    return "\n".join(lines)


def _run_line(study: Study, index: int) -> str:
    point, changes = study.experiments[index], dict[str, object](study.points[index])
    if study.scale_eta:
        changes["etas"] = {name: point.eta_of(name) for name in point.methods_with_eta}
    given = ", ".join(f"{name}={value!r}" for name, value in changes.items())
    tuned = f", tuned={study.tuned!r}" * bool(study.tuned)
    return f"    {study.point_name(index)!r}: fq.run(experiment.replace({given}){tuned}),"
