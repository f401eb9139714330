"""Plotly heatmaps of a quantity over the pairs. All maps in a figure share one colour scale."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from fedq_core.base.checks import Floats
from fedq_core.base.words import clipped, readable
from fedq_core.figures import style
from fedq_core.figures.canvas import Canvas, landmarks, wall_path
from fedq_core.figures.style import Chart, Trace
from fedq_core.runs.federation import Federation

MOST_DECADES = 4
NAMED_CELLS = 30_000  # in a map beyond this, hovering shows the value without the pair's name
SWATCH = 0.18  # the share of the colour bar that stands for zero
LARGE = 0.42  # the share of the width that a large map takes beside small ones
LABELS_ACROSS, LABELS_DOWN = 5, 20  # at most, on a matrix


@dataclass(frozen=True, eq=False)
class Panel:
    title: str
    values: Floats  # (S, A)
    marks: dict[str, int] = field(default_factory=dict)  # the pair that each named marker is on


def pair_maps(
    federation: Federation,
    quantity: str,
    zero: str,
    large: Sequence[Panel],
    small: Sequence[Panel],
    height: int,
    width: int | None,
) -> Chart:
    """Large maps side by side, and small ones to their right. Pairs that are not live are blank.

    The colours are logarithmic. An exact 0 has a colour of its own, which is labelled `zero`.
    """
    team, grid, panels = federation.team, federation.built.layout, [*large, *small]
    values = np.where(team.live, [panel.values for panel in panels], np.nan)
    colours, colour_axis = _colours(values, quantity, zero)
    canvases = [Canvas.of(team.mdp, grid, gaps) for gaps in (False, True)]
    names = [style.escape_plotly(team.mdp.pair_name(pair)) for pair in range(team.live.size)]
    traces, titles, shapes, axes = [], [], [], {}
    symbols, walls = iter(("circle", "diamond")), wall_path(grid) if grid else ""
    for i, (across, down) in enumerate(_domains(len(large), len(small), canvases[0].height)):
        is_large, panel, n = i < len(large), panels[i], i + 1 if i else ""
        canvas, x, y = canvases[is_large], f"x{n}", f"y{n}"
        at = canvas.pair_at  # whose −1 picks the blank that is appended
        is_named = at.size <= NAMED_CELLS / (1 if is_large else len(small))
        drawn: list[Trace] = [
            {
                "type": "heatmap",
                "x": canvas.x_edges,
                "y": canvas.y_edges,
                "z": np.append(colours[i], np.nan).astype(np.float32)[at],
                "customdata": np.append(values[i], np.nan)[at],
                "text": np.array([*names, ""], object)[at].tolist() if is_named else None,
                "hovertemplate": "%{text}<br>" * is_named
                + f"{quantity} %{{customdata:.6~g}}<extra></extra>",
                "hoverongaps": False,
                "coloraxis": "coloraxis",
            }
        ]
        if grid and is_large:
            centres, letters = landmarks(grid)
            drawn.append(style.labels(centres, letters, shadow="auto", weight="bold"))
        drawn += [_marker(k, canvas.centres[at], next(symbols)) for k, at in panel.marks.items()]
        traces += [trace | {"xaxis": x, "yaxis": y} for trace in drawn]
        right, bottom = canvas.x_edges[-1], canvas.y_edges[-1]
        axes[f"xaxis{n}"] = _axis(canvas.columns * is_large, right, LABELS_ACROSS, across, y)
        axes[f"yaxis{n}"] = _axis(canvas.rows * (i == 0), bottom, LABELS_DOWN, down, x)
        axes[f"yaxis{n}"] |= {"range": (bottom, 0), "scaleanchor": x}
        title = {"text": f"<b>{panel.title}</b>" if is_large else panel.title, "font": {"size": 12}}
        on_axes = {"xref": x, "yref": y}
        place = {"x": right / 2, "y": 0, "yanchor": "bottom", "showarrow": False}
        titles.append(title | on_axes | place)
        if walls:
            look = {"fillcolor": "#686E79", "line": {"width": 0}}
            shapes.append({"type": "path", "path": walls} | look | on_axes)
    legend = {"orientation": "h", "x": 0.5, "xanchor": "center", "y": 0, "yref": "container"}
    return style.framed(
        traces,
        height,
        **axes,
        width=width,
        coloraxis=colour_axis,
        annotations=titles,
        shapes=shapes,
        plot_bgcolor="rgba(0,0,0,0)",
        margin={"l": 4, "r": 4, "t": 22, "b": 128},
        legend=legend | {"yanchor": "bottom", "font": {"size": 12}},
        showlegend=any(panel.marks for panel in panels),
    )


def _domains(large: int, small: int, map_height: float) -> list[tuple[list[float], list[float]]]:
    """The part of the figure's width and of its height that each map takes."""
    edges = np.linspace(0, LARGE if small else 1, large + 1)
    found = [([edges[i], edges[i + 1] - 0.02], [0.0, 1.0]) for i in range(large)]
    columns = int(np.clip(round(np.sqrt(small * map_height)), 1, max(small, 1)))
    rows, across = -(-small // columns), (1 - LARGE) / columns
    for row, column in (divmod(i, columns) for i in range(small)):
        left, top = LARGE + column * across, 1 - row / rows
        found.append(([left + 0.01, min(1, left + across)], [top - 1 / rows + 0.045, top]))
    return found


def _axis(labels: Sequence[str], length: float, most: int, domain: list[float], on: str) -> Trace:
    """The axis of one map, with at most `most` of a matrix's labels at a round stride."""
    stride = next(n * 10**p for p in range(9) for n in (1, 2, 5) if n * 10**p * most >= len(labels))
    ticks = (np.arange(len(labels)) + 0.5) * length / max(len(labels), 1)
    return {
        "range": (0, length),
        "domain": domain,
        "anchor": on,
        "constrain": "domain",
        "visible": bool(labels),
        "tickvals": ticks[::stride].tolist(),
        "ticktext": [style.escape_plotly(clipped(label, 16)) for label in labels[::stride]],
        "tickfont": {"size": 11},
        **dict.fromkeys(("fixedrange", "automargin"), True),
        **dict.fromkeys(("showgrid", "zeroline"), False),
    }


def _colours(values: Floats, quantity: str, zero: str) -> tuple[Floats, Trace]:
    """Each value's position on the colour bar, and the bar."""
    logs = np.log10(np.where(values > 0, values, np.nan))
    least, high = (np.nanmin(logs), np.nanmax(logs)) if (values > 0).any() else (-1, 0)
    low = max(least, high - MOST_DECADES)
    spare = max(0, 2 - (high - low)) / 2  # a narrow range still holds two round ticks
    low, high = low - spare, high + spare
    ticks = np.arange(np.ceil(low), high + 1e-9)
    texts = [f"10<sup>−{-t:.0f}</sup>" if t < -3 else readable(10**t) for t in ticks]
    texts[0] = "≤" * bool(least < low) + texts[0]

    def position(log: Floats) -> Floats:
        return SWATCH + (1 - SWATCH) * np.clip((log - low) / (high - low), 1e-4, 1)

    clear, edge = "rgba(0,0,0,0)", 0.45 * SWATCH
    swatch = [(0, style.FAINT), (edge, style.FAINT), (edge, clear), (SWATCH, clear)]
    bar: Trace = {
        "title": {"text": quantity, "side": "top", "font": {"size": 13}},
        "tickvals": [edge / 2, *position(ticks).tolist()],
        "ticktext": [zero, *texts],
        "tickfont": {"size": 12},
    }
    bar |= {"orientation": "h", "y": 0, "yanchor": "top", "ypad": 24, "thickness": 10, "len": 0.9}
    scale = {"colorscale": swatch + style.colour_scale(SWATCH), "cmin": 0, "cmax": 1}
    return np.where(values == 0, 0, position(logs)), scale | {"colorbar": bar | {"outlinewidth": 0}}


def _marker(name: str, at: Floats, symbol: str) -> Trace:
    outline = {"color": "white", "width": 1.25}
    marker = {"symbol": symbol, "size": 9, "color": style.MARK, "line": outline}
    place = {"x": [float(at[0])], "y": [float(at[1])], "cliponaxis": False, "hoverinfo": "skip"}
    return {"type": "scatter", "mode": "markers", "name": name, "marker": marker} | place
