"""Heatmaps as shapes. Plotly paints a heatmap as a bitmap, which blurs in a paper."""

import re
from collections.abc import Sequence
from itertools import groupby

import numpy as np
import plotly.graph_objects as go

from fedq_core.base.checks import Floats
from fedq_core.figures import style
from fedq_core.figures.style import Trace

LEVELS = 200  # of colour. All the cells of one level are one shape.
GAP = 0.015  # of a cell, on each side, where a heatmap has gaps


def as_vectors(figure: go.Figure) -> go.Figure:
    """The same picture. A heatmap of the user's own, with another kind of axis, stays as it is."""
    traces, shapes = [], list[Trace]()
    for trace in figure.data:
        if (
            trace.type == "heatmap"
            and (edges := _edges(trace))
            and (scale := _scale(trace, figure))
        ):
            colours = _colours(np.asarray(trace.z, float), *scale)
            shapes += _shapes(trace, colours, *edges)
            traces.append(_stand_in(trace, colours, *edges))
        else:
            traces.append(trace)
    layout = figure.layout.to_plotly_json()
    drawn = go.Figure(traces, layout | {"shapes": [*shapes, *layout.get("shapes", ())]})
    # A shadow too becomes a bitmap in a PDF.
    return drawn.update_traces(textfont_shadow=None, selector={"mode": "text"})


def _edges(heatmap: go.Heatmap) -> tuple[Floats, Floats] | None:
    counts = np.shape(heatmap.z)[::-1]
    x, y = (
        np.arange(count + 1) - 0.5 if given is None else np.asarray(given)
        for given, count in zip((heatmap.x, heatmap.y), counts, strict=True)
    )
    return (x, y) if (len(x) - 1, len(y) - 1) == counts else None


def _scale(
    heatmap: go.Heatmap, figure: go.Figure
) -> tuple[Sequence[tuple[float, str]], float, float] | None:
    """The colour scale's stops, and the values at its ends."""
    scale = heatmap.colorscale, heatmap.zmin, heatmap.zmax
    if heatmap.coloraxis:
        axis = figure.layout[heatmap.coloraxis]
        scale = axis.colorscale, axis.cmin, axis.cmax
    return None if None in scale else scale


def _colours(z: Floats, stops: Sequence[tuple[float, str]], low: float, high: float) -> np.ndarray:
    """Each cell's colour, and '' where it has no value."""
    places, channels = [at for at, _ in stops], np.array([_rgba(colour) for _, colour in stops])
    levels = np.linspace(0, 1, LEVELS + 1)
    mixed = np.array([np.interp(levels, places, channel) for channel in channels.T]).T
    names = np.array([f"rgba({r:.0f},{g:.0f},{b:.0f},{a:.2f})" for r, g, b, a in mixed] + [""])
    share = np.clip((z - low) / (high - low), 0, 1) if high > low else z * 0 + 0.5
    return names[np.where(np.isnan(z), -1, np.ceil(share * LEVELS)).astype(int)]


def _rgba(colour: str) -> list[float]:
    text = style.translucent(colour, 1) if colour.startswith("#") else colour
    return [*map(float, re.findall(r"[\d.]+", text)), 1][:4]


def _shapes(heatmap: go.Heatmap, colours: np.ndarray, x: Floats, y: Floats) -> list[Trace]:
    paths: dict[str, list[str]] = {}
    gap = GAP * bool(heatmap.xgap)
    for row, top, bottom in zip(colours, y[:-1] + gap, y[1:] - gap, strict=True):
        # Neighbours of one colour are one rectangle, unless there are gaps between cells.
        for _, run in groupby(range(len(row)), key=None if gap else row.__getitem__):
            columns = list(run)
            left, right = x[columns[0]] + gap, x[columns[-1] + 1] - gap
            box = f"M{left:.5f},{top:.5f}H{right:.5f}V{bottom:.5f}H{left:.5f}Z"
            paths.setdefault(str(row[columns[0]]), []).append(box)
    on = {"type": "path", "xref": heatmap.xaxis or "x", "yref": heatmap.yaxis or "y"}
    return [
        on | {"path": "".join(boxes), "fillcolor": colour, "line": {"width": 0}, "layer": "between"}
        for colour, boxes in paths.items()
        if colour
    ]


def _stand_in(heatmap: go.Heatmap, colours: np.ndarray, x: Floats, y: Floats) -> Trace:
    """A trace that keeps the heatmap's colour bar, or the text in its cells."""
    on = {"type": "scatter", "xaxis": heatmap.xaxis, "yaxis": heatmap.yaxis, "showlegend": False}
    if not heatmap.texttemplate:
        marker = {"color": [0], "coloraxis": heatmap.coloraxis, "opacity": 0}
        return on | {"mode": "markers", "x": x[:1], "y": y[:1], "marker": marker}
    across, up = np.meshgrid((x[:-1] + x[1:]) / 2, (y[:-1] + y[1:]) / 2)
    is_dark = [each and np.dot(_rgba(each)[:3], (0.3, 0.59, 0.11)) < 128 for each in colours.flat]
    return on | {
        "mode": "text",
        "x": across.ravel(),
        "y": up.ravel(),
        "text": np.ravel(heatmap.text).tolist(),
        "textfont": {"color": ["white" if dark else style.INK for dark in is_dark]},
    }
