"""Who wins where: two methods over two settings, as a map."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from fedq_core.base.checks import InputError, one_of
from fedq_core.base.words import clipped, readable
from fedq_core.explain.sweep import factor
from fedq_core.figures import style
from fedq_core.figures.style import Chart, Trace
from fedq_core.figures.sweeps import cell_axis, checked_column
from fedq_core.learning.methods import label_of
from fedq_core.sweeps.contests import Contest, contests
from fedq_core.sweeps.frames import swept_names
from fedq_core.sweeps.values import point_name, rising

if TYPE_CHECKING:
    import pandas as pd

Axes = Mapping[str, Sequence[Any]]  # the values across, and then those upwards
Point = Mapping[str, Any]

CELL = 0.95
FULL_COLOUR = 10  # the ratio of errors at which a cell's colour is at its strongest
FAINTEST = 0.22
MOST_LABELLED = 150


def who_wins(results: "pd.DataFrame", x: str, y: str, first: str, second: str) -> Chart:
    names = [checked_column(field, name, results) for field, name in (("x", x), ("y", y))]
    x, y = (one_of("A swept setting", name, swept_names(results.columns)) for name in names)
    found = contests(results, first, second)
    if x == y or len({(each.point[x], each.point[y]) for each in found}) < len(found):
        raise InputError(f"A map needs two settings, and one point for each {x} and {y}.")
    axes = {name: rising({each.point[name] for each in found}) for name in (x, y)}
    return winners_map(found, axes, (first, second))


def winners_map(
    found: Sequence[Contest],
    axes: Axes,
    rivals: Sequence[str],
    own: Point | None = None,
    selected: Point | None = None,
) -> Chart:
    """Cells with no contest yet are outlines, and the `own` and `selected` points are ringed.

    The cells are bars, as those stay vectors in an SVG. Each has its values as `customdata`.
    """
    done = {tuple(each.point[name] for name in axes) for each in found}
    waiting = [values for values in itertools.product(*axes.values()) if values not in done]
    traces = []
    for winner in (*rivals, None):
        cells = [each for each in found if each.winner == winner]
        colour = style.look(winner)[0] if winner else style.NEUTRAL
        name = f"{style.method_label(winner)} wins" if winner else "tie"
        strengths = [_strength(each) for each in cells]
        places = [[each.point[name] for name in axes] for each in cells]
        labelled = winner and len(found) <= MOST_LABELLED
        traces += [
            _cells(places, axes, [style.translucent(colour, each) for each in strengths])
            | {
                "customdata": places,
                "text": [_label(each) if labelled else "" for each in cells],
                "insidetextfont": {"size": 15, "color": [*map(_ink, cells)]},
                "hovertext": [_hover(each) for each in cells],
                "hoverinfo": "text",
                "legendgroup": name,
            },
            _swatch(name, style.translucent(colour, 0.8 if winner else FAINTEST)),
        ]
    outline = {"color": "rgba(0,0,0,0)", "line": {"color": style.FAINT, "width": 1}}
    traces.append(_cells(waiting, axes, []) | {"marker": outline, "hoverinfo": "skip"})
    rings = (selected, "dot"), (own, "solid")
    shapes = [_ring(point, axes, dash) for point, dash in rings if point]
    (x, across), (y, up) = axes.items()
    bare = {"showline": False, "ticks": ""}
    return style.framed(
        traces,
        400,
        xaxis=cell_axis(x, across) | bare,
        yaxis=cell_axis(y, up) | bare | {"ticklabelstandoff": 4},
        barmode="overlay",
        barcornerradius=4,
        hovermode="closest",
        shapes=shapes,
        showlegend=True,
    )


def _strength(contest: Contest) -> float:
    share = min(1, math.log(contest.ratio, FULL_COLOUR)) if contest.is_decided else 0
    return round(FAINTEST + (1 - FAINTEST) * share, 2)


def _label(contest: Contest) -> str:
    """The ratio over the winner's name, so that colour is not the only cue."""
    name = style.escape_plotly(clipped(label_of(contest.winner or ""), 10))
    return f'<b>{factor(contest.ratio)}</b><br><span style="font-size:11px">{name}</span>'


def _ink(contest: Contest) -> str:
    return "white" if _strength(contest) > 0.7 else style.INK


def _cells(places: Sequence[Sequence[Any]], axes: Axes, colours: list[str]) -> Trace:
    across, up = axes.values()
    return {
        "type": "bar",
        "x": [across.index(x) for x, _ in places],
        "base": [up.index(y) - CELL / 2 for _, y in places],
        "y": [CELL] * len(places),
        "width": CELL,
        "marker": {"color": colours, "line": {"width": 0}},
        "textposition": "inside",
        "insidetextanchor": "middle",
        "textangle": 0,
        "showlegend": False,
    }


def _swatch(name: str, colour: str) -> Trace:
    return {
        "type": "scatter",
        "mode": "markers",
        "name": name,
        "legendgroup": name,
        "x": [None],
        "y": [None],
        "marker": {"color": colour, "size": 14, "symbol": "square"},
    }


def _ring(point: Point, axes: Axes, dash: str) -> Trace:
    x, y = (values.index(point[name]) for name, values in axes.items())
    half = CELL / 2
    return {
        "name": style.COMMENTARY,
        "type": "rect",
        "x0": x - half,
        "x1": x + half,
        "y0": y - half,
        "y1": y + half,
        "line": {"color": style.INK, "width": 3, "dash": dash},
    }


def _hover(contest: Contest) -> str:
    lines = [
        f"{style.method_label(name)} {readable(error)}"
        + (f" at η = {contest.etas[name]:g}" if math.isfinite(contest.etas[name]) else "")
        for name, error in contest.errors.items()
    ]
    _, low, high = (readable(float(each), 2) for each in contest.difference)
    doubt = [f"difference {low} to {high}"] if math.isfinite(contest.difference.low) else []
    return "<br>".join([f"<b>{point_name(contest.point)}</b>", *lines, *doubt])
