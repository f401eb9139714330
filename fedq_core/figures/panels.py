"""Several finished figures as the panels of one."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import plotly.graph_objects as go

from fedq_core.figures import style
from fedq_core.figures.style import Trace

AXIS = re.compile(r"(x|y|color)(axis)?(\d*)( domain)?")
REFERENCES = {"xaxis", "yaxis", "coloraxis", "xref", "yref", "axref", "ayref", "anchor"}
REFERENCES |= {"overlaying", "matches", "scaleanchor"}
WIDTH, HEIGHT = 480, 380  # pixels, of a figure that sets none
LEFT, RIGHT, BELOW, LINE = 80, 24, 56, 30  # pixels: around a panel, and for a title or the legend


@dataclass(frozen=True)
class _Panel:
    """Where one figure's plot goes, as shares of the whole, and how its axes are renumbered."""

    begin: float
    end: float
    offsets: Counter[str]

    def placed(self, x: float) -> float:
        return min(1.0, self.begin + x * (self.end - self.begin))

    def renamed(self, name: str) -> str:
        """'x2 domain' or 'yaxis', with its new number. Any other name stays."""
        if not (found := AXIS.fullmatch(name)):
            return name
        kind, word, digits, domain = found.groups("")
        number = int(digits or 1) + self.offsets[kind]
        return f"{kind}{word}{number if number > 1 else ''}{domain}"

    def moved(self, item: Trace) -> Trace:
        """A trace, an axis, a note or a shape, as it lies in this panel."""
        moved = {k: self.renamed(x) if k in REFERENCES and x else x for k, x in item.items()}
        if item.get("xref") == "paper":
            moved |= {k: self.placed(item[k]) for k in item.keys() & {"x", "x0", "x1"}}
        return moved


def side_by_side(figures: Sequence[go.Figure]) -> go.Figure:
    layouts = [figure.layout.to_plotly_json() for figure in figures]
    margins = [layout.get("margin", {}) for layout in layouts]
    widths = [layout.get("width") or max(WIDTH, _panels(layout) * WIDTH // 2) for layout in layouts]
    lefts = [max(LEFT, margin.get("l", 0)) for margin in margins]
    room = sum(widths) - lefts[0] - RIGHT
    traces, notes, shapes, whole = list[Trace](), list[Trace](), list[Trace](), dict[str, Any]()
    offsets = Counter[str]()
    for i, (figure, layout) in enumerate(zip(figures, layouts, strict=True)):
        begin, end = sum(widths[:i]) + lefts[i], sum(widths[: i + 1]) - RIGHT
        panel = _Panel((begin - lefts[0]) / room, (end - lefts[0]) / room, offsets.copy())
        traces += [_trace(each.to_plotly_json(), panel) for each in figure.data]
        on_axes = {"xref": "x", "yref": "y"}
        own = [
            each for each in layout.get("annotations", ()) if each.get("name") != style.END_LABEL
        ]
        notes += [panel.moved(on_axes | each) for each in own]
        shapes += [panel.moved(on_axes | each) for each in layout.get("shapes", ())]
        if title := layout.get("title", {}).get("text"):
            notes.append(_title(title, panel, LINE * any(n.get("yref") == "paper" for n in own)))
        for name, axis in ({"xaxis": {}, "yaxis": {}} | layout).items():
            if found := AXIS.fullmatch(name):
                whole[panel.renamed(name)] = _axis(found[1], axis, panel)
                offsets[found[1]] = max(
                    offsets[found[1]], panel.offsets[found[1]] + int(found[3] or 1)
                )
    has_legend, has_title = _share_a_legend(traces), any(x.get("title") for x in layouts)
    top = max(margin.get("t", 0) for margin in margins) + LINE * has_title
    height = max(layout.get("height") or HEIGHT for layout in layouts) + LINE * has_legend
    below = max(BELOW, *(margin.get("b", 0) for margin in margins))
    for layout in reversed(layouts):
        whole |= {
            k: layout[k] for k in layout.keys() & {"template", "font", "barmode", "barcornerradius"}
        }
    legend = {"orientation": "h", "x": 0.5, "xanchor": "center", "y": 1, "yanchor": "top"}
    whole |= {
        "width": sum(widths),
        "height": height,
        "margin": {"l": lefts[0], "r": RIGHT, "t": top + LINE * has_legend, "b": below},
        "annotations": notes,
        "shapes": shapes,
        "showlegend": has_legend,
        "legend": legend | {"yref": "container", "traceorder": "normal"},
    }
    return go.Figure(traces, whole)


def _panels(layout: Trace) -> int:
    return sum(name.startswith("xaxis") for name in layout)


def _trace(trace: Trace, panel: _Panel) -> Trace:
    if trace["type"] == "heatmap" and trace.get("showscale", "coloraxis" not in trace):
        trace["colorbar"] = _colour_bar(trace.get("colorbar", {}), panel)
    return panel.moved({"xaxis": "x", "yaxis": "y"} | trace)


def _axis(kind: str, axis: Trace, panel: _Panel) -> Trace:
    if kind == "color":
        return axis | {"colorbar": _colour_bar(axis.get("colorbar", {}), panel)}
    if kind == "y":
        return panel.moved({"anchor": "x"} | axis)
    domain = [panel.placed(x) for x in axis.get("domain", (0, 1))]
    return panel.moved({"anchor": "y"} | axis) | {"domain": domain}


def _colour_bar(bar: Trace, panel: _Panel) -> Trace:
    if bar.get("orientation") != "h":
        return bar | {"x": panel.placed(1)}
    return bar | {"x": panel.placed(0.5), "len": bar.get("len", 1) * (panel.end - panel.begin)}


def _title(text: str, panel: _Panel, lift: int) -> Trace:
    place = {"xref": "paper", "yref": "paper", "x": panel.placed(0.5), "y": 1, "yshift": 4 + lift}
    look = {"xanchor": "center", "yanchor": "bottom", "showarrow": False, "font": {"size": 15}}
    return {"text": text} | place | look


def _share_a_legend(traces: Sequence[Trace]) -> bool:
    """Leave one entry for all the traces of one name and colour. Returns whether there is any."""
    seen = set()
    for trace in traces:
        colour = (trace.get("line") or trace.get("marker") or {}).get("color")
        entry = trace.get("name"), str(colour)
        is_listed = trace.get("name") and trace.get("showlegend", trace["type"] != "heatmap")
        trace["showlegend"] = bool(is_listed) and entry not in seen
        if is_listed:
            seen.add(entry)
            trace.setdefault("legendgroup", trace["name"])
    return bool(seen)
