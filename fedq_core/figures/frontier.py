"""Steps against numbers uploaded: what each way to the target costs."""

from typing import TYPE_CHECKING, Any

import numpy as np

from fedq_core.base.words import readable
from fedq_core.figures import style
from fedq_core.figures.style import Chart, Trace
from fedq_core.sweeps.frames import eta_of, point_of, swept_names
from fedq_core.sweeps.frontier import STEPS, UPLOADS, arriving, efficient
from fedq_core.sweeps.values import point_name

if TYPE_CHECKING:
    import pandas as pd


def frontier_chart(results: "pd.DataFrame") -> Chart:
    """A point for each row that arrives, with its swept values as its `customdata`."""
    swept, rows, best = swept_names(results.columns), arriving(results), efficient(results)

    def name(row: dict[str, Any]) -> str:
        return point_name(point_of(row))

    traces: list[Trace] = [
        {
            "type": "scatter",
            "mode": "lines",
            "name": "none is both quicker and cheaper",
            "x": best[UPLOADS].to_numpy(float),
            "y": best[STEPS].to_numpy(float),
            "line": {"color": style.translucent(style.NEUTRAL, 0.3), "width": 14},
            "hoverinfo": "skip",
            "legendrank": 2000,
        }
    ]
    for method, own in rows.groupby("method", sort=False):
        (colour, dash), label = style.look(method), style.method_label(method)
        own = own.sort_values(swept)
        each = own.to_dict("records")
        traces.append(
            {
                "type": "scatter",
                "mode": "lines+markers+text" if len(swept) == 1 else "markers",
                "name": label,
                "x": own[UPLOADS].to_numpy(float),
                "y": own[STEPS].to_numpy(float),
                "text": [name(row) for row in each],
                "textposition": "bottom left" if method in set(best["method"]) else "top right",
                "textfont": {"color": colour, "size": 12},
                "customdata": [[*point_of(row).values()] for row in each],
                "hovertext": [
                    f"{label}, {point_name(point_of(row) | eta_of(row))}<br>"
                    f"{readable(row[STEPS])} steps ({readable(row[STEPS + '_low'])} to "
                    f"{readable(row[STEPS + '_high'])})<br>{readable(row[UPLOADS])} numbers"
                    for row in each
                ],
                "hoverinfo": "text",
                "line": {"color": colour, "dash": dash, "width": 1.5},
                "marker": {
                    "color": colour,
                    "size": 11,
                    "symbol": style.MARKERS.get(method, "star"),
                },
                "cliponaxis": False,
            }
        )
    ends = {"cheapest": 0, "quickest": -1} if len(best) > 1 else {"quickest and cheapest": 0}
    notes = [
        {
            "name": style.COMMENTARY,
            "text": f"<b>{word}</b>",
            "x": float(np.log10(best[UPLOADS].iloc[at])),
            "y": float(np.log10(best[STEPS].iloc[at])),
            "ax": 0 if at else 44,
            "ay": -34,
            "standoff": 7,
            "arrowwidth": 1,
            "arrowcolor": style.NEUTRAL,
        }
        for word, at in (ends.items() if len(best) else ())
    ]
    axes = {
        axis: style.axis(title, log=True) | (style.log_ticks(rows[column], 6) if len(rows) else {})
        for axis, title, column in (
            ("xaxis", "Numbers uploaded to reach the target", UPLOADS),
            ("yaxis", "Steps to stay below the target", STEPS),
        )
    }
    if len(rows):  # with room for the label on the left of the cheapest
        low, high = np.log10([rows[UPLOADS].min(), rows[UPLOADS].max()]).tolist()
        spare = 0.1 * max(high - low, 1)
        axes["xaxis"]["range"] = low - 2 * spare, high + spare / 2
    margin = {"l": 4, "r": 40, "t": 8, "b": 4}
    return style.framed(traces, 420, **axes, annotations=notes, showlegend=True, margin=margin)
