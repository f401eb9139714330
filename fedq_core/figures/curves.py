"""Error against cost: the mean over runs, with a 95% band, and a label at the end of each curve."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import isotonic_regression

from fedq_core.base.checks import Floats, one_of
from fedq_core.base.words import clipped, readable
from fedq_core.figures import style
from fedq_core.figures.key import Key
from fedq_core.figures.style import Chart, Trace
from fedq_core.runs.measures import AXES, MEASURES, STUCK, trend, turns_up
from fedq_core.runs.running import Run
from fedq_core.runs.statistics import Interval, mean_interval

TRENDS = {
    "falling": "still falling",
    "rising": "rising",
    "level": "levelled off",
    "unknown": "trend unclear",
}
LETTER, LINE = 7.4, 19  # pixels of a label
WIDTH = 780  # that a chart of several panels can count on
LONGEST_NAME, LONGEST_IN_PANELS = 28, 17  # letters
DECADES = 12  # of a logarithmic axis, beyond which only rounding is left


@dataclass(frozen=True, eq=False)
class _Curve:
    method: str
    name: str  # of its run
    x: Floats
    values: Floats  # (runs, n)
    mean: Interval
    colour: str
    ink: str  # of its label, which must not be as pale
    main: bool


def error_curves(
    runs: Mapping[str, Run],
    measure: str = "error",
    axis: str = "steps",
    *,
    log_y: bool = True,
    log_x: bool = False,
    current: str | None = None,
    height: int = 380,
    letters: Mapping[str, str] | None = None,
    before: Run | None = None,
) -> Chart:
    """The `current` run stands out, and `before` is drawn faintly under it.

    `letters` mark the others' curves. With no current run, three or more get a panel per method.

    A curve that reaches 0 makes the y axis linear. Names too long to stand beside the curves go
    into a key.
    """
    one_of("axis", axis, AXES)
    curves = _curves(runs, measure, axis, int(log_x), current)
    earlier = _curves({"before": before}, measure, axis, int(log_x), "") if before else []
    earlier = [curve for curve in earlier if _is_worth_drawing(curve, curves)]
    means = np.concatenate([curve.mean.mean for curve in curves] or [np.zeros(1)])
    log_y = log_y and bool(means.min() > 0)
    methods = list(dict.fromkeys(curve.method for curve in curves))
    faceted = len(runs) > 2 and len(methods) > 1 and current is None
    panels = [[c for c in curves if c.method == m] for m in methods] if faceted else [curves]

    level, target = 0.0, ""
    if curves and measure in ("error", "normalised_error") and (current in runs or len(runs) == 1):
        run = runs.get(current or "") or list(runs.values())[-1]
        target = f" target: {100 * run.experiment.target:g}% of the start  "
        level = run.experiment.target * float(
            run.measure(next(iter(run.results)), measure)[:, 0].mean()
        )
    reached = np.concatenate([means, *(curve.mean.mean for curve in earlier)])
    span = _span(curves, reached[reached > 0] if log_y else reached, level, log_y)
    floor = 10 ** span[0] if log_y else 0

    key = Key.of(
        list(runs) if letters is None else [], LONGEST_IN_PANELS if faceted else LONGEST_NAME
    )
    is_known = faceted or len(methods) == 1
    if letters is None and len(runs) > 1:
        texts = [[_named_label(c, is_known, key.letters) for c in panel] for panel in panels]
    else:
        texts = [[_label(curve, curves, earlier, letters or {}) for curve in curves]]
    pixels = height - 80 - key.height
    room = 14 + LETTER * max((_letters(text) for each in texts for text in each), default=0)
    gap = room / (len(panels) * max(WIDTH / len(panels), 140 + room) - room) if faceted else 0
    traces, layout, notes, shapes = list[Trace](), dict[str, Trace](), list[Trace](), list[Trace]()
    for i, panel in enumerate(panels):
        number, width = str(i + 1) if i else "", (1 + gap) / len(panels)
        on = {"xaxis": f"x{number}"}
        traces += [
            band(c.x, np.maximum(c.mean.low, floor), c.mean.high, c.colour, _name(c)) | on
            for c in panel
            if c.main and np.isfinite(c.mean.low).all()
        ]
        traces += [_faint_line(curve) for curve in earlier]
        traces += [_line(curve, current) | on for curve in panel]
        domain = i * width, min(1, (i + 1) * width - gap)
        layout[f"xaxis{number}"] = _x_axis(panel, AXES[axis], log_x, 3 if faceted else 6) | {
            "domain": domain
        }
        edge = max((c.x[-1] for c in panel), default=0) * faceted  # a panel has no room within
        labelled = [(curve, text) for curve, text in zip(panel, texts[i], strict=True) if text]
        ends = [(max(c.x[-1], edge), c.mean.mean[-1], c.ink) for c, _ in labelled]
        words = [text for _, text in labelled]
        notes += _end_labels(ends, words, span, pixels, log_x, log_y, f"x{number}")
        if faceted:
            notes.append(_panel_title(panel[0].method, f"x{number}"))
        if level:
            at_end = _crosses_only_early([*panel, *earlier], level, log_x)
            line = level_line(level, target if i == 0 else "", f"x{number}", at_end)
            shapes.append(line | {"name": style.COMMENTARY})
    narrowest = max(len(panels) * (140 + room) * faceted, key.width)
    y_axis = style.axis(MEASURES[measure], log_y, range=span)
    return style.framed(
        traces,
        height,
        **layout,
        yaxis=y_axis | (style.log_ticks(10 ** np.array(span)) if log_y else {}),
        hovermode="x unified",
        showlegend=False,
        annotations=notes + key.notes(current, 20 * faceted),
        shapes=shapes,
        margin={"l": 4, "r": int(room), "t": (22 if faceted else 14) + key.height, "b": 4},
        meta={
            "narrowest": int(narrowest),
            "key": [f"{x}: {style.escape_plotly(name)}" for name, x in (letters or {}).items()],
        },
    )


def _curves(
    runs: Mapping[str, Run], measure: str, axis: str, first: int, current: str | None
) -> list[_Curve]:
    """From the `first` recorded step on: a logarithmic axis has no step 0."""
    others = [name for name in runs if name != current]
    curves = []
    for name, run in runs.items():
        if name == current or len(runs) == 1:
            lightness = 0.0
        elif len(others) == 1:
            lightness = 0.4
        else:
            lightness = 0.55 - (0.45 if current in runs else 0.8) * others.index(name) / (
                len(others) - 1
            )
        for method, result in run.results.items():
            if (x := getattr(result, axis)).any():  # agents alone have no rounds or uploads
                values, colour = run.measure(method, measure), style.look(method)[0]
                curves.append(
                    _Curve(
                        method,
                        name,
                        x[first:].astype(np.float64),
                        values,
                        mean_interval(values[:, first:]),
                        style.shade(colour, lightness),
                        style.shade(colour, float(np.clip(lightness, -0.05, 0.12))),
                        main=current in (name, None),
                    )
                )
    return curves


def _coincide(one: _Curve, other: _Curve) -> bool:
    return np.array_equal(one.x, other.x) and np.array_equal(one.values, other.values)


def _is_worth_drawing(earlier: _Curve, curves: Sequence[_Curve]) -> bool:
    """A curve from before needs its method on show, and no pin that draws it already."""
    own = [curve for curve in curves if curve.method == earlier.method]
    return bool(own) and not any(_coincide(earlier, curve) for curve in own if not curve.main)


def _span(curves: Sequence[_Curve], means: Floats, level: float, log: bool) -> tuple[float, float]:
    """The range of the y axis, in decades if it is logarithmic."""
    highs = [np.minimum(np.nan_to_num(c.mean.high), 2 * c.mean.mean).max() for c in curves]
    high = max(means.max(), *highs, 0)
    if not log:
        return -0.02 * (high or 1), 1.06 * (high or 1)
    low, high = np.log10([min(means.min(), level or np.inf), high])
    low = max(low, high - DECADES)
    spare = 0.07 * max(high - low, 0.5)
    return float(low - spare), float(high + spare)


def _x_axis(panel: Sequence[_Curve], title: str, log: bool, ticks: int) -> Trace:
    x = np.concatenate([curve.x[[0, -1]] for curve in panel] or [np.ones(1)])
    axis = style.axis(title, log, hoverformat=",.0f")
    if x.min() < x.max():
        axis["range"] = (np.log10 if log else np.asarray)([x.min(), x.max()]).tolist()
    return axis | (
        style.log_ticks(x, most=ticks) if log else {"tickformat": ",~r", "nticks": ticks}
    )


def _name(curve: _Curve) -> str:
    return ", ".join(
        filter(None, [style.method_label(curve.method), style.escape_plotly(curve.name)])
    )


def _line(curve: _Curve, current: str | None) -> Trace:
    dash = style.look(curve.method)[1]
    return {
        "type": "scatter",
        "mode": "lines" if len(curve.x) > 6 else "lines+markers",
        "name": _name(curve),
        "legendgroup": _name(curve),
        "meta": curve.method if curve.name == current else None,
        "x": curve.x,
        "y": curve.mean.mean,
        "line": {"color": curve.colour, "dash": dash, "width": 3 if curve.main else 1.75},
        "hovertemplate": "%{y:.4g}",
    }


def _faint_line(curve: _Curve) -> Trace:
    colour, dash = style.look(curve.method)
    line = {"color": style.translucent(colour, 0.3), "dash": dash, "width": 2}
    return _line(curve, None) | {"mode": "lines", "line": line, "legendgroup": style.COMMENTARY}


def _end(curve: _Curve) -> str:
    return readable(curve.mean.mean[-1])


def _label(
    curve: _Curve, curves: Sequence[_Curve], earlier: Sequence[_Curve], letters: Mapping[str, str]
) -> str:
    """The end of the current run's curve and its news, or the letter and the end of a pin's.

    Pins' curves that coincide share one label, and have none under a curve of the current run.
    """
    if not curve.main and curve.name in letters:
        same = [each for each in curves if _coincide(each, curve)]
        if same[0] is not curve or any(each.main for each in same):
            return ""
        return f"{', '.join(dict.fromkeys(letters[each.name] for each in same))}: {_end(curve)}"
    was = [_end(c) for c in earlier if c.method == curve.method and _end(c) != _end(curve)]
    news = f"was {was[0]}" if was else _ending(curve)
    name = style.method_label(curve.method)
    return f"<b>{name}</b> {_end(curve)}{style.remark(news)}"


def _named_label(curve: _Curve, method_is_known: bool, key: Mapping[str, str]) -> str:
    name = key.get(curve.name) or style.escape_plotly(clipped(curve.name, LONGEST_NAME))
    method = "" if name and method_is_known else style.method_label(curve.method)
    text = f"{', '.join(filter(None, [method, name]))}{'' if key else ':'} {_end(curve)}"
    return f"<b>{text}</b>" if curve.main else text


def _ending(curve: _Curve) -> str:
    first, last = curve.values.mean(axis=0)[[0, -1]]
    if first >= last > STUCK * first:
        return "barely moved"
    found = trend(curve.values)
    return (
        "turning up" if found == "level" and turns_up(curve.values.mean(axis=0)) else TRENDS[found]
    )


def _letters(label: str) -> int:
    return max(len(line) for line in style.plain(label).splitlines() or [""])


def _panel_title(method: str, x_axis: str) -> Trace:
    return {
        "text": f"<b>{style.method_label(method)}</b>",
        "xref": f"{x_axis} domain",
        "yref": "paper",
        "x": 0.5,
        "y": 1,
        "yanchor": "bottom",
        "showarrow": False,
        "font": {"color": style.look(method)[0]},
    }


def _end_labels(
    ends: Sequence[tuple[float, float, str]],
    texts: Sequence[str],
    span: tuple[float, float],
    pixels: float,
    log_x: bool,
    log_y: bool,
    x_axis: str,
) -> list[Trace]:
    """A label to the right of each (x, y, colour), moved as little as keeps them apart."""
    if not ends:
        return []
    x, y = np.array([end[:2] for end in ends]).T
    x, y = np.log10(x) if log_x else x, np.clip(np.log10(y) if log_y else y, *span)
    wanted = (y - span[0]) / (span[1] - span[0]) * pixels
    heights = np.array([LINE * (1 + text.count("<br>")) for text in texts])
    shifts = _spread_out(wanted, heights, pixels) - wanted
    return [
        {
            "name": style.END_LABEL,
            "text": text,
            "xref": x_axis,
            "x": float(x[i]),
            "y": float(y[i]),
            "ax": 9,
            "ay": -float(shifts[i]),
            "xanchor": "left",
            "align": "left",
            "arrowhead": 0,
            "arrowwidth": 1,
            "arrowcolor": colour,
            "font": {"color": colour, "size": 14},
        }
        for i, (text, (*_, colour)) in enumerate(zip(texts, ends, strict=True))
    ]


def _spread_out(wanted: Floats, heights: Floats, room: float) -> Floats:
    """The nearest centres at which labels do not overlap."""
    order = np.argsort(wanted, kind="stable")
    stacked = heights[order].cumsum() - heights[order] / 2
    slack = isotonic_regression(wanted[order] - stacked).x
    centres = np.empty_like(wanted)
    centres[order] = stacked + np.clip(slack, 0, max(0, room + LINE - heights.sum()))
    return centres


def band(x: np.ndarray, low: np.ndarray, high: np.ndarray, colour: str, group: str) -> Trace:
    return {
        "type": "scatter",
        "mode": "none",
        "x": np.r_[x, x[::-1]].astype(np.float64),
        "y": np.r_[high, low[::-1]],
        "fill": "toself",
        "fillcolor": style.translucent(colour, 0.2),
        "legendgroup": group,
        "showlegend": False,
        "hoverinfo": "skip",
    }


def _crosses_only_early(curves: list[_Curve], level: float, log_x: bool) -> bool:
    """Whether a label on the level would be struck through at the left, and not at the right."""
    places = [np.log(np.maximum(c.x, 1e-9)) if log_x else c.x for c in curves]
    low, high = min(x[0] for x in places), max(x[-1] for x in places)
    early = late = False
    for x, y in zip(places, (c.mean.mean for c in curves), strict=True):
        early |= bool((y[x <= low + 0.4 * (high - low)] < level).any() and y[0] > level)
        ending = y[x >= low + 0.5 * (high - low)]
        late |= bool((ending > level).any() and (ending < 1.5 * level).any())
    return early and not late


def level_line(level: float, text: str, x_axis: str = "x", at_end: bool = False) -> Trace:
    return {
        "type": "line",
        "xref": f"{x_axis} domain",
        "x0": 0,
        "x1": 1,
        "y0": level,
        "y1": level,
        "line": {"color": style.NEUTRAL, "width": 1},
        "label": {
            "text": text,
            "textposition": "end" if at_end else "start",
            "xanchor": "right" if at_end else "left",
            "yanchor": "bottom",
            "font": {"size": 12},
        },
    }
