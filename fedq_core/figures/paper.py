"""Charts of the Paper page."""

from collections.abc import Mapping

import numpy as np

from fedq_core.base.checks import Floats
from fedq_core.figures import style
from fedq_core.figures.curves import band
from fedq_core.figures.style import Chart, Trace
from fedq_core.teaching import paper

ACROSS = {3: "Steps T", 4: "Agents K", 5: "Steps per round τ"}


def paper_figure(number: int, series: Mapping[str, paper.Series]) -> Chart:
    """Our lines with their bands, and the published points as circles."""
    traces, circle = [], {"symbol": "circle-open", "size": 9, "line": {"width": 2}}
    for method, each in series.items():
        mean, low, high, theirs = (
            paper.plotted(number, y) for y in (*each.computed, each.published)
        )
        (colour, dash), label = style.look(method), style.method_label(method)
        both = {"x": each.x, "legendgroup": label, "hovertemplate": "%{x}: %{y:.4g}"}
        line = {"mode": "lines", "line": {"color": colour, "dash": dash, "width": 2.5}}
        points = {"mode": "markers", "marker": circle | {"color": colour}, "showlegend": False}
        traces += [
            band(each.x, low, high, colour, label),
            both | line | {"name": label, "y": mean},
            both | points | {"name": f"{label}, published", "y": theirs},
        ]
    key = circle | {"color": style.NEUTRAL}
    traces.append({"mode": "markers", "name": "published", "x": [None], "y": [None], "marker": key})
    up = style.axis("1 / error²" if number == 4 else "Normalised error", rangemode="tozero")
    return style.framed(traces, 300, xaxis=style.axis(ACROSS[number]), yaxis=up)


def draws_chart(gaps: Mapping[int, Floats], shown: int) -> Chart:
    """A row for each figure, with a dot for each draw of the MDP and a ring on the one shown."""
    x, draws = np.array(list(gaps.values())), len(next(iter(gaps.values())))
    y = np.c_[list(gaps)] + (x.argsort().argsort() % 3 - 1) * 0.2  # so that neighbours part
    dots = {
        "x": x.ravel().tolist(),
        "y": y.ravel().tolist(),
        "customdata": [[draw] for draw in range(draws)] * len(gaps),
        "marker": {"size": 10, "color": style.NEUTRAL},
        "hovertemplate": "draw %{customdata[0]}: %{x:+.4f}<extra></extra>",
    }
    ring = {"symbol": "circle-open", "size": 17, "color": style.MARK, "line": {"width": 2.5}}
    rings = {"x": x[:, shown].tolist(), "y": y[:, shown].tolist(), "marker": ring}
    rows: Trace = {"tickvals": list(gaps), "ticktext": [f"Figure {number}" for number in gaps]}
    zero: Trace = {"zeroline": True, "zerolinecolor": style.NEUTRAL, "rangemode": "tozero"}
    return style.framed(
        [dots | {"mode": "markers"}, rings | {"mode": "markers", "hoverinfo": "skip"}],
        210,
        xaxis=style.axis("Mean of ours less published, in normalised error", **zero),
        yaxis=style.axis("", **rows, range=(max(gaps) + 0.5, min(gaps) - 0.5), fixedrange=True),
        hovermode="closest",
        showlegend=False,
    )
