"""Charts for a paper: with no commentary, and as files."""

import os
import re
from importlib.util import find_spec
from pathlib import Path

import plotly.graph_objects as go

from fedq_core.base.checks import InputError, one_of
from fedq_core.base.words import shown
from fedq_core.figures import style
from fedq_core.figures.style import Chart
from fedq_core.figures.vectors import as_vectors
from fedq_core.formats.documents import write_bytes

REMARK = re.compile(style.remark(".*?"))
FORMATS = (".svg", ".pdf", ".png")


def as_figure(chart: Chart) -> go.Figure:
    """The chart for use outside the dashboard, without its commentary."""
    layout = chart["layout"] | {"template": "plotly_white"}
    for kind in layout.keys() & {"annotations", "shapes"}:
        kept = (each for each in layout[kind] if each.get("name") != style.COMMENTARY)
        layout[kind] = [x | {"text": REMARK.sub("", x["text"])} if "text" in x else x for x in kept]
    return go.Figure(chart["data"], layout)


def save(figure: go.Figure, path: str | os.PathLike[str]) -> None:
    """Write a figure as SVG, PDF or PNG, by the path's ending. It needs the extra `pdf`.

    In SVG and PDF the cells of a map are shapes, so they stay sharp at any size.
    """
    if not isinstance(figure, go.Figure):
        raise InputError(f"figure must be a Plotly figure, but is {shown(figure)}.")
    kind = one_of("The file's ending", Path(path).suffix.lower(), FORMATS)[1:]
    if not find_spec("kaleido"):
        raise InputError(
            "Saving a figure needs Kaleido, which is not installed. Install fedq with its 'pdf' "
            "extra, or use figure.write_html."
        )
    write_bytes(path, as_vectors(figure).to_image(kind, scale=3 if kind == "png" else 1))


def printed(chart: Chart) -> Chart:
    """The chart as the browser should save it: with no commentary, and its heatmaps as shapes."""
    return dict(as_vectors(as_figure(chart)).update_layout(template="none").to_plotly_json())


def printable(chart: Chart) -> Chart:
    """A chart with heatmaps, which carries its `printed` version for the button that saves it."""
    meta = chart["layout"].get("meta", {}) | {"printed": printed(chart)}
    return chart | {"layout": chart["layout"] | {"meta": meta}}
