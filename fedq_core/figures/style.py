"""One colour and one dash for each method, and the frame that all charts share."""

import html
import re
import zlib
from typing import Any

import numpy as np

from fedq_core.base.words import readable
from fedq_core.experiment.naming import written
from fedq_core.learning.methods import label_of

Trace = dict[str, Any]
# A figure in Plotly's own JSON form. Building a go.Figure would cost more than drawing it.
Chart = dict[str, Any]

# After Okabe and Ito's palette for colour-blind readers. Short gaps keep a noisy curve whole.
LOOKS = {
    "eqavg": ("#E0690C", "9px,4px"),
    "imavg": ("#1C86D1", "solid"),
    "alone": ("#858B96", "dot"),
    "pooled": ("#00A57A", "10px,3px,3px,3px"),
    "fedsynq": ("#CC6BA6", "20px,4px"),
    "countavg": ("#B8A000", "10px,3px,3px,3px,3px,3px"),
    "median": ("#5E9E1F", "4px,3px"),
    "fedsynq_cv": ("#8A63E8", "solid"),
    "model": ("#A5683C", "2px,3px"),
}
MARKERS = {
    "eqavg": "square",
    "imavg": "circle",
    "alone": "triangle-up",
    "pooled": "diamond",
    "fedsynq": "triangle-down",
    "countavg": "cross",
    "median": "hexagram",
    "fedsynq_cv": "pentagon",
    "model": "star",
}
OWN_LOOKS = (
    ("#7A4FA3", "longdash"),
    ("#00A3B4", "dash"),
    ("#5C6F94", "dashdot"),
    ("#D43D51", "dot"),
)
# A chart for a paper leaves out the shapes and notes of this name, and whatever `remark` wraps.
COMMENTARY = "commentary"
END_LABEL = "end label"  # the name of a note that stands in for a legend
INK = "#22252B"
NEUTRAL = "#858B96"
FAINT = "rgba(133,139,150,0.28)"
MARK = "#FF3B6B"
# No method's orange or blue is among them.
AGENTS = (
    *("#6C5FC7", "#D1567E", "#3E9B4F", "#B8922A", "#1E9E9A", "#A352B8"),
    *("#C4473D", "#7FA62B", "#8B6A4F", "#E08FB8", "#5C6F94", "#63BFA0"),
)
# Each quantity has a scale of its own, for light pages and for dark. Little is faint on both.
RAMPS = {
    "share": (
        ("#F2F1B8", "#BFE39B", "#74CB8E", "#24A893", "#217DB0", "#484EC8"),
        ("#3E2C6E", "#385692", "#277F96", "#22A884", "#7AD151", "#F0E23C"),
    ),
    "value": (
        ("#FCF3C4", "#FDCB90", "#F89072", "#DE5570", "#9C3283", "#51217C"),
        ("#262040", "#56277D", "#9C3585", "#E2596B", "#FBA27A", "#FDF0BC"),
    ),
    "signed": (
        ("#0B6B68", "#57B8B0", "#F1F1F0", "#E88BB5", "#A31560"),
        ("#6FE3D6", "#21827D", "#262930", "#A63C72", "#FF9CCB"),
    ),
}
# What the browser swaps in on a dark page.
DARK_COLOURS = {light: dark for ramp in RAMPS.values() for light, dark in zip(*ramp, strict=True)}
DARK_COLOURS[INK] = "#F1F1F0"


def look(method: str) -> tuple[str, str]:
    return LOOKS.get(method) or OWN_LOOKS[zlib.crc32(method.encode()) % len(OWN_LOOKS)]


def method_label(method: str) -> str:
    return escape_plotly(label_of(method))


def escape_plotly(text: str) -> str:
    """Users' text, which Plotly would otherwise read as markup."""
    return html.escape(text, quote=False).replace("%{", "%&#123;").replace("$", "&#36;")


def remark(text: str) -> str:
    """A label's second line, which is commentary."""
    return f'<br><span style="font-size:0.93em">{text}</span>'


def plain(markup: str) -> str:
    return html.unescape(re.sub(r"<[^>]*>", "", markup.replace("<br>", "\n")))


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def shade(colour: str, lightness: float) -> str:
    """Towards white, or towards black where `lightness` is negative."""
    channels = np.array(list(bytes.fromhex(colour[1:])))
    mixed = channels + abs(lightness) * (255 * (lightness > 0) - channels)
    return "#" + bytes(mixed.round().astype(np.uint8)).hex().upper()


def colour_scale(begin: float = 0, quantity: str = "share") -> list[tuple[float, str]]:
    ramp = RAMPS[quantity][0]
    return list(zip(np.linspace(begin, 1, len(ramp)).tolist(), ramp, strict=True))


def axis(title: str, log: bool = False, **more: Any) -> dict[str, Any]:
    return {
        "title": {"text": title, "font": {"size": 14}, "standoff": 8},
        "type": "log" if log else "linear",
        "tickfont": {"size": 13},
        "automargin": True,
        "zeroline": False,
        **more,
    }


def log_ticks(values: np.ndarray, most: int = 9) -> dict[str, Any]:
    """Round ticks for a logarithmic axis: 1, 2 and 5 in each decade, or fewer over many decades."""
    low, high = np.log10([values.min(), values.max()])
    if high - low < 0.7:  # Plotly's own would read "7 8 9 0.01 2"
        step = _round_step(10**high - 10**low or 10**high, min(most, 6))
        ticks = step * np.arange(max(1, 10**low // step - 1), 10**high // step + 3)
        rounded = [float(f"{tick:.12g}") for tick in ticks]
        return {"tickvals": rounded, "ticktext": [written(tick) for tick in rounded]}
    leads = (1, 2, 5) if high - low < most / 3 else (1,)
    decades = range(int(np.floor(low)), int(high) + 2, 1 + int(high - low) // (most - 1))
    rounded = [lead * 10.0**decade for decade in decades for lead in leads]
    return {"tickvals": rounded, "ticktext": [readable(tick) for tick in rounded]}


def _round_step(span: float, most: int) -> float:
    """The least of 1, 2 and 5 times a power of ten that cuts `span` into `most` parts or fewer."""
    power = 10 ** np.floor(np.log10(span / most))
    return float(next(lead * power for lead in (1, 2, 5, 10) if lead * power * most >= span))


def framed(traces: list[Trace], height: int, **layout: Any) -> Chart:
    common = {
        "height": height,
        "margin": {"l": 4, "r": 18, "t": 8, "b": 4},
        "font": {"size": 14},
        "hoverlabel": {"font": {"size": 13}, "namelength": -1},
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": 1,
            "yanchor": "bottom",
            "font": {"size": 14},
            "traceorder": "normal",
        },
    }
    meta = {"dark": DARK_COLOURS} | layout.get("meta", {})
    return {"data": traces, "layout": common | layout | {"meta": meta}}


def labels(at: np.ndarray, text: list[str], **font: Any) -> Trace:
    return {
        "type": "scatter",
        "mode": "text",
        "x": at[:, 0].copy(),
        "y": at[:, 1].copy(),
        "text": text,
        "textfont": {"size": 12, **font},
        "cliponaxis": False,
        "hoverinfo": "skip",
        "showlegend": False,
    }
