"""Charts of a sweep's results."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from fedq_core.base.checks import InputError, one_of
from fedq_core.base.words import counted, readable, shown
from fedq_core.experiment.experiment import SYMBOLS
from fedq_core.figures import style
from fedq_core.figures.style import Chart, Trace
from fedq_core.sweeps.frames import eta_of, point_of
from fedq_core.sweeps.values import SETTINGS, value_name

if TYPE_CHECKING:
    import pandas as pd

QUANTITIES = {
    "error": "Final error",
    "normalised_error": "Normalised final error",
    "mse": "Mean squared final error",
    "steps_to_target": "Steps to the target",
    "uploads_to_target": "Numbers uploaded to reach the target",
    "difference": "Paired difference in final error",
}
PLACE = "place along x"
HEIGHT = 380
TITLES = {name: setting.title for name, setting in SETTINGS.items()} | {
    "c_het": "C<sub>het</sub>, how unevenly the agents share pairs",
    "uploads": "Numbers uploaded in the whole run",
}


def sweep_chart(results: "pd.DataFrame", x: str, quantity: str = "error") -> Chart:
    """A line for each method, with 95% intervals. Points that miss the target sit on top.

    A point's `customdata` is its swept values.
    """
    one_of("quantity", quantity, QUANTITIES)
    x = checked_column("x", x, results)
    results, unset = _placed(compared(results, quantity), x)
    finite = results[quantity][np.isfinite(results[quantity])]
    log_y = quantity != "difference" and len(finite) > 0 and bool(finite.min() > 0)
    traces, missed = list[Trace](), list[Trace]()
    for method, rows in results.groupby("method", sort=False):
        rows = rows.sort_values(PLACE)
        along, y = rows[PLACE].to_numpy(float), rows[quantity].to_numpy(float)
        low, high = (rows[f"{quantity}_{end}"].to_numpy(float) for end in ("low", "high"))
        notes = [_hover(row, quantity) for row in rows.to_dict("records")]
        line = _line(method, along, np.where(np.isfinite(y), y, np.nan), notes)
        line["customdata"] = points = [[*point_of(row).values()] for row in rows.to_dict("records")]
        with np.errstate(invalid="ignore"):
            above, below = high - y, y - (np.maximum(low, y / 10) if log_y else low)
        bars = {
            "array": _or_zero(above),
            "arrayminus": _or_zero(below),
            "thickness": 1.5,
            "width": 4,
        }
        traces.append(line | {"error_y": bars})
        if np.isinf(y).any():
            notes = [note for note, value in zip(notes, y, strict=True) if np.isinf(value)]
            mark = _line(method, along[np.isinf(y)], np.full(len(notes), len(missed)), notes)
            mark["marker"]["symbol"] = "x"
            mark["customdata"] = [points[i] for i in np.flatnonzero(np.isinf(y))]
            missed.append(mark | {"mode": "markers", "yaxis": "y2", "showlegend": False})
    if x == "agents" and quantity in ("mse", "steps_to_target") and log_y:
        traces.append(_ideal(results[np.isfinite(results[quantity])], quantity))

    values = np.unique(results[PLACE].to_numpy(float))
    log_x = (
        x != "c_het"
        and values[0] > 0
        and (x in ("agents", "uploads") or values[-1] >= 20 * values[0])
    )
    x_axis = style.axis(TITLES.get(x, x), bool(log_x))
    if x == "c_het":
        x_axis |= _ticks_with_mu_avg(results)
    elif x == "heterogeneity" and _have_room(values):
        points = results.drop_duplicates(x)
        texts = [
            f"{readable(h)}<br>C<sub>het</sub> {readable(c, 2)}"
            for h, c in zip(points[x], points["c_het"], strict=True)
        ]
        x_axis |= {"tickvals": points[x].tolist(), "ticktext": texts, "tickangle": 0}
    elif x not in SETTINGS:
        x_axis |= style.log_ticks(values) if log_x else {}
    elif unset or _have_room(np.log(values) if log_x else values):
        texts = [value_name(x, None if value == unset else value) for value in values]
        x_axis |= {"tickvals": values.tolist(), "ticktext": texts}
    elif log_x:
        x_axis |= style.log_ticks(values)
    y_axis = style.axis(_title(results, quantity), log_y, zeroline=quantity == "difference")
    y_axis |= (
        style.log_ticks(np.concatenate([finite, *(t["y"] for t in traces if t["mode"] == "lines")]))
        if log_y
        else {}
    )
    strip: Trace = {
        "tickvals": [(len(missed) - 1) / 2],
        "ticktext": ["not reached"],
        "showgrid": False,
    }
    return style.framed(
        traces + missed,
        HEIGHT,
        xaxis=x_axis,
        yaxis=y_axis | {"domain": (0, 0.84 if missed else 1), "showticklabels": len(finite) > 0},
        yaxis2=style.axis(
            "", domain=(0.87, 1), range=(-1, len(missed)), visible=bool(missed), **strip
        ),
        showlegend=True,
    )


def sweep_heatmap(
    results: "pd.DataFrame", x: str, y: str, method: str, quantity: str = "error"
) -> Chart:
    """One method over two settings, on the colour scale of all the methods in `results`.

    A difference has a scale of its own, which is centred on zero.
    """
    one_of("quantity", quantity, QUANTITIES)
    x, y = checked_column("x", x, results), checked_column("y", y, results)
    rows = results[results["method"] == one_of("method", method, set(results["method"]))]
    if rows.duplicated([x, y]).any():
        raise InputError(f"A heatmap needs one point for each {x} and {y}, but there are several.")
    points = [[*point_of(row).values()] for row in rows.to_dict("records")]
    placed = {name: rows[name].astype(float).fillna(np.inf) for name in (x, y)}
    rows = rows.assign(**placed, point=points)
    table, at = (rows.pivot(index=y, columns=x, values=name) for name in (quantity, "point"))
    values, finite = table.to_numpy(float), results[quantity][np.isfinite(results[quantity])]
    log = quantity != "difference" and len(finite) > 0 and finite.min() > 0
    scaled = np.log10 if log else np.asarray
    texts = [["not<br>reached" if np.isinf(v) else readable(v) for v in row] for row in values]
    trace: Trace = {
        "type": "heatmap",
        "z": scaled(np.where(np.isfinite(values), values, np.nan)),
        "text": texts,
        "customdata": [[p if isinstance(p, list) else None for p in row] for row in at.to_numpy()],
        "texttemplate": "%{text}" if values.size <= 100 else "",
        "hovertemplate": "%{text}<extra></extra>",
        "colorscale": style.colour_scale(),
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
    }
    if quantity == "difference":
        reach = float(rows[quantity].abs().max()) or 1.0
        trace |= {"colorscale": style.colour_scale(0, "signed"), "zmin": -reach, "zmax": reach}
    elif len(finite):
        trace |= {"zmin": float(scaled(finite.min())), "zmax": float(scaled(finite.max()))}

    what = _title(results, quantity)
    title = {
        "text": f"{style.method_label(method)}: {what[0].lower()}{what[1:]}",
        "font": {"size": 15},
    }
    axes = {"xaxis": cell_axis(x, table.columns), "yaxis": cell_axis(y, table.index)}
    return style.framed(
        [trace], HEIGHT, **axes, title=title, margin={"l": 4, "r": 8, "t": 36, "b": 4}
    )


def checked_column(field: str, name: str, results: "pd.DataFrame") -> str:
    if "method" not in getattr(results, "columns", ()) or not len(results):
        raise InputError(
            f"results must be the frame that a sweep returned, but is {shown(results)}."
        )
    return one_of(field, SYMBOLS.get(name, name), results.columns)


def cell_axis(name: str, values: Sequence[float | None]) -> Trace:
    """An axis with a cell for each value, centred on 0, 1, 2, and so on."""
    return style.axis(
        TITLES.get(name, name),
        tickvals=list(range(len(values))),
        ticktext=[value_name(name, value) for value in values],
        range=(-0.5, len(values) - 0.5),
        showgrid=False,
        fixedrange=True,
    )


def compared(results: "pd.DataFrame", quantity: str) -> "pd.DataFrame":
    """The rows worth drawing: a method's difference from itself is not."""
    if quantity != "difference" or results["method"].nunique() == 1:
        return results
    return results[results["method"] != results["difference_from"]]


def _placed(results: "pd.DataFrame", x: str) -> tuple["pd.DataFrame", float | None]:
    """The rows with their place along x, and the place of a setting's 'all', past the others."""
    along = results[x].astype(float)
    if x in SETTINGS and along.isna().any():
        unset = 2 * float(along.fillna(1).max())
        return results.assign(**{PLACE: along.fillna(unset)}), unset
    drawn = np.isfinite(along) & ((along > 0) | (x != "uploads") | (along.max() == 0))
    return results.assign(**{PLACE: along})[drawn], None


def _title(results: "pd.DataFrame", quantity: str) -> str:
    if quantity == "difference" and len(results):
        return f"Final error minus {style.method_label(results['difference_from'].iloc[0])}'s"
    return QUANTITIES[quantity]


def _line(method: str, x: np.ndarray, y: np.ndarray, notes: list[str]) -> Trace:
    colour, dash = style.look(method)
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "name": style.method_label(method),
        "legendgroup": style.method_label(method),
        "x": x,
        "y": y.astype(np.float64),
        "text": notes,
        "line": {"color": colour, "dash": dash, "width": 2.5},
        "marker": {"color": colour, "size": 9, "symbol": style.MARKERS.get(method, "star")},
        "hovertemplate": "%{text}",
    }


def _hover(row: Mapping[str, float], quantity: str) -> str:
    value, low, high = (readable(row[quantity + end], 4) for end in ("", "_low", "_high"))
    text = "not reached" if np.isinf(row[quantity]) else f"{value} ({low} to {high})"
    if quantity.endswith("target"):
        text += f"<br>{counted(int(row['runs_reached']), 'single run')} got there"
    eta = "".join(f"η {readable(value)}, " for value in eta_of(row).values())
    return (
        f"{text}<br>{eta}μ<sub>avg</sub> {readable(row['mu_avg'])}, "
        f"C<sub>het</sub> {readable(row['c_het'])}"
    )


def _have_room(ticks: np.ndarray) -> bool:
    return bool((np.diff(ticks) >= np.ptp(ticks) / 12).all())


def _or_zero(lengths: np.ndarray) -> np.ndarray:
    return np.where(np.isfinite(lengths), lengths, 0)


def _ideal(rows: "pd.DataFrame", quantity: str) -> Trace:
    agents = np.unique(rows["agents"].to_numpy(float))
    first = rows[rows["agents"] == agents[0]][quantity].min()
    return {
        "type": "scatter",
        "mode": "lines",
        "name": "ideal slope −1",
        "x": agents,
        "y": first * agents[0] / agents,
        "line": {"color": style.NEUTRAL, "width": 1},
        "hoverinfo": "skip",
    }


def _ticks_with_mu_avg(results: "pd.DataFrame") -> Trace:
    """A tick at each point that has room, with μ_avg under its C_het."""
    points = results.drop_duplicates("c_het").sort_values("c_het")
    room, ticks = np.ptp(points["c_het"]) / 9, dict[float, str]()
    for c_het, mu_avg in zip(points["c_het"], points["mu_avg"], strict=True):
        if not ticks or c_het - max(ticks) > room:
            ticks[c_het] = f"{readable(c_het)}<br>μ<sub>avg</sub> {readable(mu_avg, 2)}"
    return {"tickvals": list(ticks), "ticktext": list(ticks.values()), "tickangle": 0}
