"""The one HTML file. It holds its scripts, styles and results, and may request nothing."""

import base64
import gzip
import hashlib
import re
from collections.abc import Mapping
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined

from fedq_core.base.checks import InputError
from fedq_core.figures.web import PLOTLY_FOLDER, WEB, packed, source
from fedq_core.formats.documents import MB
from fedq_core.sweeps.folder import versions

MOST_BYTES = 50 * MB
FRAME_BYTES = 2.7 * MB  # plotly.js, the font and our own scripts


class Parts:
    """Data by its digest, so that what several views share is held once."""

    def __init__(self) -> None:
        self.held: dict[str, str] = {}

    def put(self, contents: object) -> str:
        text = packed(contents).encode()
        name = hashlib.sha256(text).hexdigest()[:16]
        if name not in self.held:
            self.held[name] = _compressed(text)
        return name

    def put_each(self, fields: Mapping[str, Any]) -> dict[str, str]:
        return {name: self.put(value) for name, value in fields.items()}


def check_size(estimated_bytes: float, remedy: str) -> None:
    if (total := FRAME_BYTES + estimated_bytes) > MOST_BYTES:
        raise InputError(
            f"This handout could take {total / MB:,.0f} MB, past the limit of "
            f"{MOST_BYTES / MB:.0f} MB: {remedy}."
        )


def page(kind: str, title: str, index: object, parts: Parts, **fields: Any) -> str:
    """A whole handout. `kind` names its files in web/handouts, whose script starts from `index`."""
    templates = Environment(autoescape=True, undefined=StrictUndefined)
    body = templates.from_string(source(f"handouts/{kind}.html")).render(title=title, **fields)
    return templates.from_string(source("hosts/handout.html")).render(
        title=title,
        kind=kind,
        body=body,
        style=_font() + _style(),
        modules=_modules(),
        parts=parts.held | {"index": _compressed(packed(index).encode()), "plotly": _plotly()},
        versions=versions(),
    )


def _compressed(data: bytes) -> str:
    return base64.b64encode(gzip.compress(data, 6, mtime=0)).decode()


def _style() -> str:
    sheets = re.findall(r'@import "../(.+)";', source("lib/all.css"))
    return "".join(map(source, [*sheets, "hosts/handout.css"]))


@cache
def _modules() -> dict[str, str]:
    """An import map of the scripts. A data: address has no folder, so each import names its own."""
    modules = {}
    for path in sorted(WEB.glob("*/*.js")):
        folder = path.parent.name
        text = path.read_text(encoding="utf-8").replace('from "../', 'from "fedq/')
        encoded = base64.b64encode(text.replace('from "./', f'from "fedq/{folder}/').encode())
        modules[f"fedq/{folder}/{path.name}"] = f"data:text/javascript;base64,{encoded.decode()}"
    return modules


@cache
def _font() -> str:
    """The dashboard's, as its labels are laid out for it."""
    media = Path(str(distribution("streamlit").locate_file("streamlit/static/static/media")))
    (path,) = media.glob("SourceSansVF-Upright*.woff2")
    source = f"url(data:font/woff2;base64,{base64.b64encode(path.read_bytes()).decode()})"
    return f'@font-face {{ font-family: "Source Sans"; font-weight: 100 900; src: {source}; }}\n'


@cache
def _plotly() -> str:
    return _compressed((PLOTLY_FOLDER / "plotly.min.js").read_bytes())
