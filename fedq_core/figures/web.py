"""What runs in the browser, and data in the form that it reads."""

import base64
import hashlib
import json
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any

import numpy as np

WEB = Path(__file__).parents[1] / "web"
PLOTLY_FOLDER = Path(str(resources.files("plotly") / "package_data"))
KINDS = {np.dtype(np.float32): "f4", np.dtype(np.uint8): "u1"}


@cache
def source(name: str) -> str:
    """The text of a file in web/."""
    return (WEB / name).read_text(encoding="utf-8")


@cache
def web_digest() -> str:
    """A name for the contents of web/, so that no browser keeps the scripts of another version."""
    contents = b"".join(path.read_bytes() for path in sorted(WEB.rglob("*.*")))
    return hashlib.sha256(contents).hexdigest()[:12]


def to_float32(values: np.ndarray) -> np.ndarray:
    """The values, flat and in single precision."""
    return np.clip(values, -3e38, 3e38).astype(np.float32).ravel()


def packed(contents: object) -> str:
    """JSON for `unpacked` in web/lib/numbers.js."""
    return json.dumps(contents, default=_typed, allow_nan=False, separators=(",", ":"))


def _typed(value: np.ndarray | np.generic) -> Any:
    """An array in the binary form that plotly.js reads."""
    if isinstance(value, np.generic):
        return value.item()
    kind = KINDS.get(value.dtype, "f8")
    encoded = base64.b64encode(value.astype(f"<{kind}").tobytes()).decode()
    return {"dtype": kind, "bdata": encoded, "shape": ",".join(map(str, value.shape))}
