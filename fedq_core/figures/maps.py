"""Maps of a quantity over the pairs. All maps in one figure share one colour scale."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from fedq_core.base.checks import Bools, Floats
from fedq_core.base.words import readable
from fedq_core.environments.grid import Layout
from fedq_core.figures import style
from fedq_core.figures.canvas import Canvas, landmarks, wall_path
from fedq_core.figures.style import Chart, Trace
from fedq_core.markov.mdp import MDP

ASPECT = 1.35  # of the room that a figure of many maps usually has
MOST_DECADES = 4
NAMED_CELLS = 12_000  # on a grid or beyond this, hovering over a small map shows the value alone
NARROW, LETTER, LINE = 340, 6.2, 13  # pixels: of the maps on a small page, and of a label
SWATCH = 0.18  # the share of the colour bar that stands for zero


@dataclass(frozen=True, eq=False)
class Panel:
    title: str
    values: Floats  # (S, A)
    marks: dict[str, int] = field(default_factory=dict)  # the pair that each named marker is on


@dataclass(frozen=True)
class Scale:
    name: str
    log: bool = False
    zero: str | None = None  # what to call an exact zero, which then has a colour of its own
    limits: tuple[float, float] | None = None
    ramp: str = "share"


def pair_maps(
    mdp: MDP,
    layout: Layout | None,
    live: Bools,
    scale: Scale,
    large: Sequence[Panel],
    small: Sequence[Panel] = (),
    height: int = 380,
    width: int | None = None,
) -> Chart:
    """Large maps side by side, or one among small ones. Pairs that are not live are blank.

    A figure with a `width` stands alone, so it names its scale. One without must fit a phone.
    """
    canvas = Canvas.of(mdp, layout)
    panels = [*large, *small]
    values = np.where(live, [panel.values for panel in panels], np.nan).reshape(len(panels), -1)
    colours, colour_axis = _colours(values, scale)
    lattice = _Lattice.fitting(canvas.height, len(large), len(small))
    places = lattice.places
    names = np.array(
        [*(style.escape_plotly(mdp.pair_name(p)) for p in range(values.shape[1])), ""], object
    )

    def heatmap(members: range, columns: int, rows: int, cells: Sequence[tuple[int, int]]) -> Trace:
        """The members, at their (row, column) cells, as one trace, which is quicker to draw."""
        is_large = members.start < len(large)
        raster = Canvas.of(mdp, layout, gaps=is_large)
        tile = np.pad(raster.pair_at, (0, 1), constant_values=-1)
        pair, panel = np.full((2, rows, len(tile), columns, tile.shape[1]), -1)
        for member, (row, column) in zip(members, cells, strict=True):
            pair[row, :, column], panel[row, :, column] = tile, member
        pair, panel = (each.reshape(rows * len(tile), -1)[:-1, :-1] for each in (pair, panel))
        x, y, size = places[members[0]]
        x, y = x - cells[0][1] * lattice.step[0], y - cells[0][0] * lattice.step[1]
        named = is_large or (layout is None and pair.size <= NAMED_CELLS)
        return {
            "type": "heatmap",
            "x": x
            + np.add.outer(np.arange(columns) * lattice.step[0], size * raster.x_edges).ravel(),
            "y": y + np.add.outer(np.arange(rows) * lattice.step[1], size * raster.y_edges).ravel(),
            "z": np.where(pair >= 0, colours[panel, pair], np.nan).astype(np.float32),
            "customdata": np.where(pair >= 0, values[panel, pair], np.nan),
            "text": names[pair].tolist() if named else None,
            "hovertemplate": "%{text}<br>" * named
            + scale.name
            + " %{customdata:.6~g}<extra></extra>",
            "hoverongaps": False,
            "coloraxis": "coloraxis",
        }

    traces = [heatmap(range(i, i + 1), 1, 1, [(0, 0)]) for i in range(len(large))]
    if small:
        traces.append(heatmap(range(len(large), len(panels)), *lattice.shape, lattice.small_cells))
    above_labels = "" if layout else "<br> "
    titles = [f"<b>{p.title}</b>{above_labels}" for p in large] + [p.title for p in small]
    traces.append(style.labels(places[:, :2] + places[:, 2:] * (0.5, 0), titles, "top center"))
    traces += _markers(panels, places, canvas)
    right, bottom = (places[:, :2] + places[:, 2:] * (1, canvas.height)).max(axis=0)
    shapes, margin = [], {"l": 4, "r": 4, "t": 22, "b": 74 if any(p.marks for p in panels) else 52}
    if width:
        colour_axis["colorbar"]["title"] = {
            "text": scale.name,
            "side": "top",
            "font": {"size": 13},
        }
        margin["b"] += 30
    if layout is None:
        rows = [style.short(label, 24 if width else 11) for label in canvas.rows]
        margin |= {"l": int(LETTER * max(6, *map(len, rows))) + 8, "t": 38}
        room = width - margin["l"] if width else NARROW
        unit = min(room / right, (height - margin["b"] - margin["t"]) / bottom)
        traces += _matrix_labels(canvas, rows, places[: len(large)], unit)
    else:
        cell_places = places / (1, 1, layout.letters.shape[1])
        centres, letters = landmarks(layout)
        at = np.concatenate([(x, y) + size * centres for x, y, size in cell_places[: len(large)]])
        traces.append(style.labels(at, letters * len(large), shadow="auto", weight="bold"))
        shapes = wall_shapes(layout, cell_places.tolist())
    return style.framed(
        traces,
        height,
        **style.picture_axes((0, right), (0, bottom)),
        coloraxis=colour_axis,
        shapes=shapes,
        width=width,
        margin=margin | {"autoexpand": False},
        legend={
            "orientation": "h",
            "x": 0.5,
            "xanchor": "center",
            "y": 0,
            "yref": "container",
            "yanchor": "bottom",
            "font": {"size": 12},
        },
        showlegend=any(p.marks for p in panels),
    )


def _matrix_labels(canvas: Canvas, rows: list[str], places: Floats, unit: float) -> list[Trace]:
    """As many as fit at `unit` pixels to the unit."""
    size = places[0, 2]

    def fitting(labels: Sequence[str], length: float, room: float) -> tuple[Floats, list[str]]:
        least = room * len(labels) / (length * unit)
        stride = next(n * 10**p for p in range(9) for n in (1, 2, 5) if n * 10**p >= least)
        at = (np.arange(len(labels)) + 0.5) * length / len(labels)
        return at[::stride], [style.escape_plotly(label) for label in labels[::stride]]

    numbered = all(label.isdecimal() for label in canvas.columns)
    letters = max(4, int(size * unit / len(canvas.columns) / LETTER))
    columns = [style.short(label, 9 if numbered else letters) for label in canvas.columns]
    across, above = fitting(columns, size, LETTER * (max(map(len, columns)) + numbered))
    down, beside = fitting(rows, size * canvas.height, LINE)
    tops = np.add.outer(places[:, 0], across).ravel()
    return [
        style.labels(np.c_[tops, 0 * tops], above * len(places), "top center", size=11),
        style.labels(np.c_[0 * down, down], [f"{row} " for row in beside], "middle left", size=11),
        style.labels(
            np.zeros((1, 2)), [f"{canvas.columns_are}   " * numbered], "top left", size=11
        ),
    ]


def wall_shapes(layout: Layout, origins: list[tuple[float, float, float]]) -> list[Trace]:
    path = wall_path(layout, origins)
    return [{"type": "path", "path": path, "fillcolor": "#686E79", "line": {"width": 0}}] * bool(
        path
    )


def colour_bar(**more: object) -> Trace:
    return {
        "orientation": "h",
        "y": 0,
        "yanchor": "top",
        "ypad": 8,
        "thickness": 10,
        "len": 0.9,
        "outlinewidth": 0,
        "tickfont": {"size": 12},
        "tickangle": 0,
        **more,
    }


@dataclass(frozen=True)
class _Lattice:
    """Unit tiles. Each large map takes span × span of them, and the small ones fill the rest."""

    large: int
    small: int
    columns: int
    span: int
    map_height: float

    @classmethod
    def fitting(cls, map_height: float, large: int, small: int) -> "_Lattice":
        span = 1 if not small else 2 if small <= 12 else 3
        choices = (cls(large, small, large * span + n, span, map_height) for n in range(small + 1))
        return min(choices, key=lambda each: each.extent)

    @property
    def step(self) -> tuple[float, float]:
        return 1.08, self.map_height + 0.055 * max(self.columns, 4)

    @property
    def small_cells(self) -> list[tuple[int, int]]:
        cells = (divmod(i, self.columns) for i in range(self.small + self.large * self.span**2))
        free = [(r, c) for r, c in cells if r >= self.span or c >= self.large * self.span]
        return free[: self.small]

    @property
    def shape(self) -> tuple[int, int]:
        return self.columns, max([self.span, *(row + 1 for row, _ in self.small_cells)])

    @property
    def extent(self) -> float:
        columns, rows = self.shape
        return max(columns * self.step[0] / ASPECT, rows * self.step[1])

    @property
    def places(self) -> Floats:
        """(x, y, width) of each map."""
        across, down = self.step
        size = 1 + (self.span - 1) * min(across, down / self.map_height)
        return np.array(
            [(i * self.span * across, 0, size) for i in range(self.large)]
            + [(column * across, row * down, 1) for row, column in self.small_cells]
        )


def _colours(values: Floats, scale: Scale) -> tuple[Floats, Trace]:
    """Each value's position on the colour bar, and the bar."""
    is_zero = (values == 0) & (scale.zero is not None)
    ordinary = values[np.isfinite(values) & ~is_zero]
    low, high = scale.limits or ((ordinary.min(), ordinary.max()) if len(ordinary) else (0.1, 1))
    if scale.log:
        high = np.log10(high)
        clipped = np.log10(low) < high - MOST_DECADES
        low = max(np.log10(low), high - MOST_DECADES)
        spare = max(0, 2 - (high - low)) / 2  # a narrow range still holds two round ticks
        low, high = low - spare, high + spare
        ticks = np.arange(np.ceil(low), high + 1e-9)
        texts = [f"10<sup>−{-t:.0f}</sup>" if t < -3 else readable(10**t) for t in ticks]
        texts[0] = "≤" * bool(clipped) + texts[0]
        values = np.log10(np.where(values > 0, values, np.nan))
    else:
        high = high if high > low else low + max(1, abs(low))
        ticks = np.linspace(low, high, 5)[bool(scale.zero) :]
        texts = [readable(tick) for tick in ticks]

    begin = SWATCH if scale.zero else 0.0

    def position(value: Floats) -> Floats:
        return begin + (1 - begin) * np.clip((value - low) / (high - low), 1e-4, 1)

    stops = style.colour_scale(begin, scale.ramp)
    places = position(ticks).tolist()
    if scale.zero:
        clear, swatch = "rgba(0,0,0,0)", 0.45 * SWATCH
        stops = [(0, style.FAINT), (swatch, style.FAINT), (swatch, clear), (begin, clear), *stops]
        places, texts = [swatch / 2, *places], [scale.zero, *texts]
    bar = colour_bar(tickvals=places, ticktext=texts)
    axis = {"colorscale": stops, "cmin": 0, "cmax": 1, "colorbar": bar}
    return np.where(is_zero, 0, position(values)), axis


def _markers(panels: Sequence[Panel], places: Floats, canvas: Canvas) -> list[Trace]:
    marks = [
        (name, (x, y) + size * canvas.centres[pair])
        for panel, (x, y, size) in zip(panels, places, strict=True)
        for name, pair in panel.marks.items()
    ]
    outline = {"color": "white", "width": 1.25}
    return [
        {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            "x": [float(x)],
            "y": [float(y)],
            "marker": {"symbol": symbol, "size": 9, "color": style.MARK, "line": outline},
            "cliponaxis": False,
            "hoverinfo": "skip",
        }
        for (name, (x, y)), symbol in zip(marks, ("circle", "diamond"), strict=False)
    ]
