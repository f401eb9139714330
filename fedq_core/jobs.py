"""Sweeps from Python and the command line, with their output folders."""

import os
from collections.abc import Iterable, Mapping
from contextlib import closing
from typing import TYPE_CHECKING

from fedq_core.base.checks import one_of
from fedq_core.base.progress import Progress
from fedq_core.experiment.experiment import Experiment
from fedq_core.runs.results import Rules, methods_of
from fedq_core.runs.running import Run, differences_from, run
from fedq_core.runs.tuning import Tuned
from fedq_core.sweeps.folder import Folder, to_csv
from fedq_core.sweeps.frames import as_frame
from fedq_core.sweeps.study import Study
from fedq_core.sweeps.workers import on_cluster, on_threads

if TYPE_CHECKING:
    import pandas as pd


def sweep(
    experiment: Experiment,
    vary: Mapping[str, Iterable[float]],
    rules: Rules | None = None,
    *,
    tuned: Tuned = False,
    scale_eta: bool = False,
    against: str | None = None,
    out: str | os.PathLike[str] | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> "pd.DataFrame":
    """Run an experiment at every combination of the values of some settings.

    Parameters
    ----------
    experiment : Experiment
    vary : dict
        The values of each setting to sweep, such as {"tau": [1, 10], "K": [4, 8]}.
    rules, tuned, progress
        As in `run`. With `tuned`, each method gets its best η at each point.
    scale_eta : bool
        Make η proportional to K, from its value at the experiment's own K.
    against : str, optional
        The method that `difference` is taken from. By default it is the first.
    out : path, optional
        A folder for the results. A sweep that was interrupted resumes from it.
    scheduler : str, optional
        The address of a Dask scheduler. By default, local threads do the work.

    Returns
    -------
    DataFrame
        A row for each point and method, with the columns of `Run.summary`.
    """
    study = Study.checked(experiment, vary, scale_eta, tuned, rules)
    if against is not None:
        one_of("against", against, methods_of(experiment, rules))
    return run_study(study, out, scheduler, progress, against)


def run_study(
    study: Study,
    out: str | os.PathLike[str] | None,
    scheduler: str | None,
    progress: Progress | None,
    against: str | None = None,
) -> "pd.DataFrame":
    folder = None if out is None else Folder(out, study)
    study, finished = (folder.study, folder.finished()) if folder else (study, {})
    total, report = len(study.points), progress or (lambda _: None)
    if missing := [index for index in range(total) if index not in finished]:
        report(before := len(finished) / total)
        if scheduler is None:
            points = on_threads(study, missing, lambda done: report(before + done * (1 - before)))
        else:
            points = on_cluster(study, missing, scheduler)
        with closing(points):
            for index, rows in points:
                if folder:
                    folder.save_point(index, rows)
                finished[index] = rows
                if scheduler is not None:
                    report(len(finished) / total)
    report(1.0)
    if against is not None:
        finished = {index: differences_from(against, rows) for index, rows in finished.items()}
    results = as_frame(study, finished)
    if folder:
        _finish(folder, results)
    return results


def run_into_folder(
    experiment: Experiment, out: str | os.PathLike[str], tuned: Tuned, progress: Progress | None
) -> Run:
    folder = Folder(out, Study.checked(experiment, {}, tuned=tuned))
    outcome = run(experiment, tuned=tuned, progress=progress)
    folder.write("curves.csv", to_csv(outcome.curves()))
    _finish(folder, outcome.summary(), outcome)
    return outcome


def _finish(folder: Folder, results: "pd.DataFrame", outcome: Run | None = None) -> None:
    from fedq_core.figures.latex import runs_table, sweep_table
    from fedq_core.handouts.report import report  # Plotly is imported only for this

    folder.save_results(results)
    folder.write("table.tex", runs_table({"": outcome}) if outcome else sweep_table(results))
    folder.write("report.html", report(folder.study, results, outcome))
