"""Charts of the Paper page."""

from collections.abc import Mapping

import numpy as np

from fedq_core.base.checks import Floats
from fedq_core.figures import style
from fedq_core.figures.style import Chart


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
    rows = {"tickvals": list(gaps), "ticktext": [f"Figure {number}" for number in gaps]}
    zero = {"zeroline": True, "zerolinecolor": style.NEUTRAL, "rangemode": "tozero"}
    return style.framed(
        [dots | {"mode": "markers"}, rings | {"mode": "markers", "hoverinfo": "skip"}],
        210,
        xaxis=style.axis("Mean of ours less published, in normalised error", **zero),
        yaxis=style.axis("", **rows, range=(max(gaps) + 0.5, min(gaps) - 0.5), fixedrange=True),
        hovermode="closest",
        showlegend=False,
    )
