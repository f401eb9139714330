"""The dashboard's charts, for notebooks and papers. Each returns a Plotly figure."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from fedq_core.base.checks import InputError
from fedq_core.base.words import shown
from fedq_core.figures import coverage, curves, sweeps
from fedq_core.figures.frontier import frontier_chart
from fedq_core.figures.style import as_figure
from fedq_core.runs.running import Run
from fedq_core.sweeps.frontier import STEPS, UPLOADS

if TYPE_CHECKING:
    from pandas import DataFrame
    from plotly.graph_objects import Figure

__all__ = ["coverage_maps", "error_curves", "error_maps", "sweep_chart", "sweep_heatmap"]


def error_curves(
    run: Run | Mapping[str, Run],
    measure: str = "error",
    axis: str = "steps",
    *,
    log_y: bool = True,
    log_x: bool = False,
) -> "Figure":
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
    runs = (
        {str(name): each for name, each in run.items()} if isinstance(run, Mapping) else {"": run}
    )
    if not runs or not all(isinstance(each, Run) for each in runs.values()):
        raise InputError(f"run must be a run, or map names to runs, but is {shown(run)}.")
    return as_figure(curves.error_curves(runs, measure, axis, log_y=log_y, log_x=log_x))


def coverage_maps(run: Run) -> "Figure":
    """Map the team's mean visit shares μ, beside those of as many agents as stay readable."""
    return as_figure(coverage.coverage_maps(run.federation, width=820, height=560))


def error_maps(run: Run) -> "Figure":
    """Map |Q − Q*| of each method's final table, averaged over the runs."""
    return as_figure(coverage.error_maps(run, width=200 + 320 * len(run.results), height=440))


def sweep_chart(results: "DataFrame", x: str, quantity: str = "error") -> "Figure":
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
    if (x, quantity) == (UPLOADS, STEPS):
        return as_figure(frontier_chart(results))
    return as_figure(sweeps.sweep_chart(results, x, quantity))


def sweep_heatmap(
    results: "DataFrame", x: str, y: str, method: str, quantity: str = "error"
) -> "Figure":
    """Plot one method's `quantity`, as in `sweep_chart`, over the swept settings `x` and `y`."""
    return as_figure(sweeps.sweep_heatmap(results, x, y, method, quantity))
