"""Show a chart, with the copy of plotly.js that the plotly package ships."""

import base64
import json
from importlib import metadata, resources
from typing import Any

import numpy as np
from streamlit.components.v1 import declare_component

from fedq_core.figures.style import DARK_RAMP, Chart
from fedq_core.ui import components

FOLDER = str(resources.files("plotly") / "package_data")
VERSION = metadata.version("plotly")


def show(chart: Chart, key: str, alt: str) -> None:
    # Declaring a component is how Streamlit is asked to serve a folder.
    served = declare_component("plotly", path=FOLDER)
    data = {
        "library": f"component/{served.name}/plotly.min.js?v={VERSION}",
        "spec": json.dumps(chart, default=_typed, allow_nan=False, separators=(",", ":")),
        "height": chart["layout"]["height"],
        "dark": DARK_RAMP,
        "alt": alt,
    }
    components.mount("chart", isolated=False, key=key, data=data)


def _typed(value: np.ndarray | np.generic) -> Any:
    """An array in the binary form that plotly.js reads."""
    if isinstance(value, np.generic):
        return value.item()
    kind = "f4" if value.dtype == np.float32 else "f8"
    encoded = base64.b64encode(value.astype(f"<{kind}").tobytes()).decode()
    return {"dtype": kind, "bdata": encoded, "shape": ",".join(map(str, value.shape))}
