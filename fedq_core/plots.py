"""The dashboard's charts, for notebooks and papers. Each returns a Plotly figure."""

from typing import TYPE_CHECKING

from fedq_core.figures import coverage
from fedq_core.figures.coverage import error_maps
from fedq_core.figures.curves import error_curves
from fedq_core.figures.sweeps import sweep_chart, sweep_heatmap

if TYPE_CHECKING:
    import plotly.graph_objects as go

    from fedq_core.experiments.running import Run

__all__ = ["coverage_maps", "error_curves", "error_maps", "sweep_chart", "sweep_heatmap"]


def coverage_maps(run: "Run") -> "go.Figure":
    """The agents' average μ beside their own, for as many agents as stay readable."""
    return coverage.coverage_maps(run.scene)
