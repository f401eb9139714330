"""A sweep's results as a pandas frame, with a row for each point and method."""

import math
from collections.abc import Iterable, Mapping
from itertools import takewhile
from typing import TYPE_CHECKING, Any

from fedq_core.experiment.experiment import Experiment
from fedq_core.sweeps.study import Rows, Study
from fedq_core.sweeps.values import SETTINGS

if TYPE_CHECKING:
    import pandas as pd

EXPERIMENT = "fedq experiment"


def as_frame(study: Study, finished: Mapping[int, Rows]) -> "pd.DataFrame":
    """The finished points, in the study's order however they came in."""
    import pandas as pd

    frame = pd.DataFrame([row for index in sorted(finished) for row in finished[index]])
    if "agents" in study.vary:
        # For `speedup`. As text it is quick to copy, and every file format of pandas can keep it.
        frame.attrs[EXPERIMENT] = study.experiment.to_json()
    return frame


def swept_experiment(results: "pd.DataFrame") -> Experiment | None:
    """The experiment that a sweep over K began from, unless the frame has lost it."""
    return Experiment.from_json(text) if (text := results.attrs.get(EXPERIMENT)) else None


def swept_names(columns: Iterable[str]) -> list[str]:
    """The swept settings, which are a frame's first columns."""
    return [name for name in takewhile(lambda name: name != "method", columns) if name in SETTINGS]


def point_of(row: Mapping[str, Any]) -> dict[str, Any]:
    """A row's swept settings. pandas holds one that is not set as NaN."""
    values = {name: row[name] for name in swept_names(row)}
    return {name: None if x is None or math.isnan(x) else x for name, x in values.items()}


def eta_of(row: Mapping[str, Any]) -> dict[str, float]:
    """The η that a row ran at, as a setting. It is empty for a method that has none."""
    return {} if math.isnan(row["eta_used"]) else {"eta": row["eta_used"]}
