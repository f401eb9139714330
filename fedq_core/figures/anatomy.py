"""Four views of one method's error."""

import numpy as np

from fedq_core.base.words import clipped, readable
from fedq_core.explain.anatomy import Anatomy
from fedq_core.figures import style
from fedq_core.figures.curves import band, level_line
from fedq_core.figures.style import Chart, Trace
from fedq_core.runs.measures import AXES
from fedq_core.runs.statistics import half_width

HEIGHT = 250
MOST_DOTS = 3000
FARTHEST = 2  # times the error as it is: a trial that ends higher points off the chart


def signed_error(anatomy: Anatomy) -> Chart:
    """The bias over time: its mean over the pairs, and its range. The axis fits the later half."""
    steps, bias = anatomy.shown.results[anatomy.method].steps, anatomy.bias
    colour, dash = style.look(anatomy.method)
    late = bias[len(bias) // 2 :]
    low, high = min(late.min(), 0), max(late.max(), 0)
    spare = 0.25 * (high - low or 1)
    line = {
        "type": "scatter",
        "mode": "lines",
        "name": "mean over the pairs",
        "x": steps.astype(np.float64),
        "y": bias.mean(axis=1),
        "line": {"color": colour, "dash": dash, "width": 3},
        "hovertemplate": "%{y:.4g}<extra></extra>",
    }
    return style.framed(
        [band(steps, bias.min(axis=1), bias.max(axis=1), colour, "range"), line],
        HEIGHT,
        xaxis=style.axis(AXES["steps"], tickformat=",~r", nticks=5),
        yaxis=style.axis("Q − Q*", range=(float(low - spare), float(high + spare))),
        shapes=[level_line(0, " Q*")],
        hovermode="x",
        showlegend=False,
    )


def trials(anatomy: Anatomy) -> Chart:
    """The final error after each change that was tried, with its paired interval.

    The changes that the explanation rests on are in the method's colour.
    """
    found, colour = anatomy.finding, style.look(anatomy.method)[0]
    tried = [trial for trial in found.trials if len(trial.removed) == 1 or trial in found.named]
    tried.sort(key=lambda trial: trial.left)
    names = [" +<br>".join(each.remedy for each in trial.removed) for trial in tried]
    lines = np.array([1.5 + name.count("<br>") for name in names])
    places, reach = lines.cumsum() - lines / 2, FARTHEST * (found.amount or 1)
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "x": [min(trial.left, reach)],
            "y": [float(y)],
            "error_x": {
                "array": [float(trial.gain.high - trial.gain.mean) * (trial.left <= reach)],
                "width": 0,
            },
            "marker": {
                "color": colour if trial in found.named else style.NEUTRAL,
                "size": 12 if trial in found.named else 8,
                "symbol": "circle" if trial.left <= reach else "triangle-right",
            },
            "cliponaxis": False,
            "hovertemplate": f"{readable(trial.left)} with {trial.remedy}<extra></extra>",
        }
        for trial, y in zip(tried, places, strict=True)
    ]
    as_it_is = {
        "type": "line",
        "x0": found.amount,
        "x1": found.amount,
        "yref": "y domain",
        "y0": 0,
        "y1": 1,
        "line": {"color": style.NEUTRAL, "width": 1, "dash": "dot"},
        "label": {"text": "as it is", "textposition": "end", "textangle": 0, "yanchor": "bottom"},
    }
    bold = [f"<b>{x}</b>" if t in found.named else x for x, t in zip(names, tried, strict=True)]
    ticks: Trace = {"tickvals": places.tolist(), "ticktext": bold, "ticklabelstandoff": 8}
    right = min(reach, 1.15 * max(found.amount, *(trial.left for trial in tried))) or 1
    return style.framed(
        traces,
        max(HEIGHT, 75 + int(14 * lines.sum())),
        xaxis=style.axis("Largest error at the end", range=(0, right)),
        yaxis=style.axis("", range=(float(lines.sum()), 0), **ticks),
        shapes=[as_it_is],
        showlegend=False,
        margin={"l": 4, "r": 18, "t": 24, "b": 4},
    )


def bias_against_spread(anatomy: Anatomy) -> Chart:
    """A dot for each pair at the last step. In the wedge, noise could explain its bias."""
    mdp, pairs = anatomy.shown.mdp, np.flatnonzero(anatomy.shown.coverage.live)
    some = slice(None, None, -(-len(pairs) // MOST_DOTS))
    bias, spread = anatomy.bias[-1], anatomy.spread
    reach = 1.1 * float(max(np.abs(bias).max(), spread.max()) or 1)
    top = max(1.15 * float(spread.max()), 0.45 * reach)
    side = float(half_width(np.array(top), anatomy.shown.experiment.runs))
    wedge = {
        "name": style.COMMENTARY,
        "type": "path",
        "path": f"M0,0L{-side},{top}L{side},{top}Z",
        "fillcolor": style.translucent(style.NEUTRAL, 0.18),
        "line": {"width": 0},
        "layer": "below",
        "label": {"text": "could be noise", "textposition": "top center", "font": {"size": 12}},
    }
    dots = {
        "type": "scatter",
        "mode": "markers",
        "x": bias[some].copy(),
        "y": spread[some].copy(),
        "text": [style.escape_plotly(mdp.pair_name(pair)) for pair in pairs[some]],
        "marker": {"color": style.look(anatomy.method)[0], "size": 6, "opacity": 0.6},
        "cliponaxis": False,
        "hovertemplate": "%{text}<br>bias %{x:.3g}, spread %{y:.3g}<extra></extra>",
    }
    return style.framed(
        [dots],
        HEIGHT,
        xaxis=style.axis("← too low · bias · too high →", range=(-reach, reach), zeroline=True),
        yaxis=style.axis("Spread between runs", range=(0, top)),
        shapes=[wedge],
        showlegend=False,
    )


def worst_pairs(anatomy: Anatomy) -> Chart:
    mdp, pairs = anatomy.shown.mdp, anatomy.worst_pairs
    places = zip(*np.divmod(pairs, len(mdp.actions)), strict=True)
    names = [f"{clipped(mdp.states[s], 12)}, {clipped(mdp.actions[a], 10)}" for s, a in places]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": anatomy.gaps[pairs],
        "y": list(range(len(pairs))),
        "text": [
            f"{readable(n, 2)} team visits" if n else "never visited" for n in anatomy.visits[pairs]
        ],
        "textposition": "outside",
        "cliponaxis": False,
        "marker": {"color": style.look(anatomy.method)[0]},
        "hovertemplate": "%{x:.4g}<extra></extra>",
    }
    ticks: Trace = {
        "tickvals": bars["y"],
        "ticktext": [f"{style.escape_plotly(name)} " for name in names],
    }
    return style.framed(
        [bars],
        HEIGHT,
        xaxis=style.axis("|Q − Q*| at the end", rangemode="tozero"),
        yaxis=style.axis("", autorange="reversed", showgrid=False, **ticks),
        margin={"l": 4, "r": 130, "t": 8, "b": 4},
        bargap=0.35,
    )
