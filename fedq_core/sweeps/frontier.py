"""What a target costs in steps and in numbers uploaded, and which choices no other beats."""

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    import pandas as pd

STEPS, UPLOADS = "steps_to_target", "uploads_to_target"
FRONTIER = "frontier"  # the one against the other, as a quantity to show


def arriving(results: "pd.DataFrame") -> "pd.DataFrame":
    """The rows that reach the target after some uploads."""
    return results[np.isfinite(results[STEPS]) & (results[UPLOADS] > 0)]


def efficient(results: "pd.DataFrame") -> "pd.DataFrame":
    """From the cheapest to the quickest: those than which none is both cheaper and quicker."""
    ordered = arriving(results).sort_values([UPLOADS, STEPS], kind="stable")
    quickest_yet = np.minimum.accumulate(np.r_[np.inf, ordered[STEPS]])[:-1]
    return ordered[ordered[STEPS] < quickest_yet]
