"""The run at the value under a slider's thumb, while it is held. It changes nothing."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import streamlit as st

from fedq_core.base.checks import InputError
from fedq_core.experiment.naming import Case
from fedq_core.figures.explore import TableHistory, View
from fedq_core.ui import state
from fedq_core.ui.frame import changes
from fedq_core.ui.kit import views, work
from fedq_core.ui.views import comparison, team


@dataclass
class _Thumb:
    change: Mapping[str, Any] | None = None


def offer(view: View) -> None:
    """A whole run of the page ends any preview."""
    state.kept(_Thumb).change = None
    _answer(view)


@st.fragment
def _answer(view: View) -> None:
    """Only this is run again during a drag, which spares the browser the rest of the page."""
    thumb, contents = state.kept(_Thumb), None
    if thumb.change:
        state.session().estimated = 0
        # A value that is refused is passed over. If it stands, the release says why.
        with suppress(InputError), work.page_run():
            contents = _results(thumb.change, view)
    with st.container(key="preview"):
        views.show("workbench/preview", "held", contents, lambda x: setattr(thumb, "change", x))


def _results(change: Mapping[str, Any], view: View) -> dict[str, Any] | None:
    now, adjusted = state.case(), team.adjusted if change["ofAgents"] else changes.adjusted
    case = Case(adjusted(now.experiment, change["set"], change["value"]), now.tuned)
    if not comparison.is_quick(case, view.measure):
        return None
    history = TableHistory(work.compute(case, view.measure, "Simulating…"), values=0)
    results = comparison.results(case, history, view, now)
    results["run"]["history"] = history.tables()  # only the first and the last
    return results
