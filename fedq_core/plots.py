"""The dashboard's charts, for notebooks and papers: Plotly figures, with no commentary."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from plotly.graph_objects import Figure

from fedq_core.base.checks import InputError
from fedq_core.base.words import shown
from fedq_core.figures import coverage, curves, latex, panels, study, sweeps, winners
from fedq_core.figures.printing import as_figure, save
from fedq_core.runs.running import Run

if TYPE_CHECKING:
    from pandas import DataFrame

__all__ = [
    "coverage_maps",
    "error_curves",
    "error_maps",
    "latex_table",
    "save",
    "side_by_side",
    "sweep_chart",
    "sweep_heatmap",
    "who_wins",
]


def error_curves(
    run: Run | Mapping[str, Run],
    measure: str = "error",
    axis: str = "steps",
    *,
    log_y: bool = True,
    log_x: bool = False,
) -> Figure:
    """Plot each method's mean error over the runs, with a 95% band.

    Parameters
    ----------
    run : Run, or dict of Run
        A run, or several by name, such as {"τ = 10": run, "τ = 100": other}.
    measure : {"error", "normalised_error", "rms_error", "policy_loss"}
    axis : {"steps", "samples", "rounds", "uploads"}
    log_y, log_x : bool
        Whether each axis is logarithmic.
    """
    runs = _named(run)
    return as_figure(curves.error_curves(runs, measure, axis, log_y=log_y, log_x=log_x))


def coverage_maps(run: Run, method: str | None = None) -> Figure:
    """Map the team's mean visit shares μ, beside those of as many agents as stay readable.

    Under greed the shares are counted in the run of `method`, by default the first.
    """
    cover = run.coverage_of(method) if method else run.coverage
    federation = replace(run.federation, coverage=cover)
    return as_figure(coverage.coverage_maps(federation))


def error_maps(run: Run) -> Figure:
    """Map |Q − Q*| of each method's final table, averaged over the runs."""
    return as_figure(coverage.error_maps(run))


def sweep_chart(results: "DataFrame", x: str, quantity: str = "error") -> Figure:
    """Plot a line for each method against one column of a sweep's results.

    Parameters
    ----------
    results : DataFrame
        What `fedq_core.sweep` returned.
    x : str
        A column, such as "tau" or "c_het". With "uploads_to_target" against the steps to the
        target, every point is shown and the efficient ones are joined.
    quantity : str
        "error", "normalised_error", "mse", "steps_to_target", "uploads_to_target" or "difference".
    """
    return as_figure(study.line_chart(results, x, quantity))


def sweep_heatmap(
    results: "DataFrame", x: str, y: str, method: str, quantity: str = "error"
) -> Figure:
    """Plot one method's `quantity`, as in `sweep_chart`, over the swept settings `x` and `y`."""
    return as_figure(sweeps.sweep_heatmap(results, x, y, method, quantity))


def who_wins(
    results: "DataFrame", x: str, y: str, first: str = "eqavg", second: str = "imavg"
) -> Figure:
    """Map which of two methods ends with less error, over the two settings of a sweep.

    A cell has the winner's colour, and the ratio of the errors. It is grey, a tie, unless the
    paired 95% interval of the difference excludes zero.
    """
    return as_figure(winners.who_wins(results, x, y, first, second))


def side_by_side(*figures: Figure) -> Figure:
    """Put figures in one row, each with its own axes and title, under one legend."""
    if not figures or not all(isinstance(figure, Figure) for figure in figures):
        raise InputError(f"side_by_side takes Plotly figures, but was given {shown(figures)}.")
    return panels.side_by_side(figures)


def latex_table(results: "Run | Mapping[str, Run] | DataFrame") -> str:
    """Write the methods' final errors as a LaTeX table, which needs no package.

    Parameters
    ----------
    results : Run, dict of Run, or DataFrame
        A run, several runs by name, or what `fedq_core.sweep` returned.
    """
    if "final_errors" in getattr(results, "columns", ()):
        return latex.sweep_table(results)
    return latex.runs_table(_named(results))


def _named(run: Any) -> dict[str, Run]:
    runs = (
        {str(name): each for name, each in run.items()} if isinstance(run, Mapping) else {"": run}
    )
    if not runs or not all(isinstance(each, Run) for each in runs.values()):
        raise InputError(f"run must be a run, or map names to runs, but is {shown(run)}.")
    return runs
