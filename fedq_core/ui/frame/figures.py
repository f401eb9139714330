"""Share's tab for a paper: the experiment's figures as SVG, and its results as LaTeX."""

import streamlit as st

from fedq_core.base.checks import InputError
from fedq_core.experiment.naming import names
from fedq_core.figures.coverage import coverage_maps, error_maps
from fedq_core.figures.latex import runs_table
from fedq_core.figures.printing import printed
from fedq_core.runs.budget import summary_cost
from fedq_core.ui import state
from fedq_core.ui.kit import text, views, work


def for_a_paper() -> None:
    st.caption("With no commentary. Any other chart has a button in its corner that saves it.")
    try:
        _downloads()
    except InputError as error:
        text.refuse(error)
    except work.Waiting:
        pass


def _downloads() -> None:
    cases = list(dict.fromkeys([*state.pins(), state.case()]))
    runs = dict(zip(names(cases), (work.run(case, state.measure()) for case in cases), strict=True))
    run = runs[names(cases)[cases.index(state.case())]]
    maps = {"Coverage maps": coverage_maps(run.federation), "Error maps": error_maps(run)}
    for name, chart in maps.items():
        contents = {"chart": printed(chart), "name": name}
        views.show("page/save_figure", name, contents, with_plotly=True)
    work.download(
        "LaTeX table", summary_cost(run.experiment), lambda: runs_table(runs), "table.tex"
    )
