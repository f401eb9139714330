"""A study's charts, findings and table."""

from typing import TYPE_CHECKING

from fedq_core.explain.run import run_caveats
from fedq_core.explain.sweep import sweep_remarks
from fedq_core.explain.verdict import verdict
from fedq_core.figures.coverage import coverage_maps
from fedq_core.figures.curves import error_curves
from fedq_core.figures.printing import printable
from fedq_core.figures.study import study_figures
from fedq_core.handouts.frame import Parts, page
from fedq_core.runs.running import Run
from fedq_core.sweeps.folder import PER_RUN_COLUMNS
from fedq_core.sweeps.frontier import FRONTIER
from fedq_core.sweeps.study import Study

if TYPE_CHECKING:
    import pandas as pd


def report(study: Study, results: "pd.DataFrame", run: Run | None = None) -> str:
    """With `run`, the report of a single run; otherwise that of a sweep."""
    if run:
        maps = printable(coverage_maps(run.federation, width=None))
        figures = [error_curves({"": run}), maps]
        remarks = [verdict(run), *run_caveats(run)]
    else:
        first = FRONTIER if study.tuned == "steps" else study.headline
        figures = study_figures(study, results, [first, "error", "steps_to_target"])
        remarks = sweep_remarks(study, results)
    table = results.drop(columns=PER_RUN_COLUMNS, errors="ignore")
    return page(
        "report",
        f"fedq: {study.experiment.environment.title}",
        {"charts": figures, "experiment": study.experiment.to_json()},
        Parts(),
        remarks=remarks,
        table=table.to_html(index=False, float_format="{:.4g}".format, border=0),
    )
