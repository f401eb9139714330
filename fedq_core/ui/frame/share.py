"""Take an experiment away: as a link, a file or a script."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from fedq_core.base.checks import InputError
from fedq_core.experiment.experiment import Experiment
from fedq_core.experiment.links import to_python
from fedq_core.experiment.naming import Case
from fedq_core.handouts.demo import MOST_SLIDERS, Demo
from fedq_core.runs.budget import duration, reading_cost
from fedq_core.sweeps.examples import suggested_values
from fedq_core.sweeps.study import parse_values
from fedq_core.ui import state
from fedq_core.ui.frame import address
from fedq_core.ui.kit import text, views, widgets, work

LONGEST_SHOWN_SCRIPT = 20_000


def panel() -> None:
    case, query = state.case(), address.query()
    experiment = state.session().best_rates.get(case, case.experiment)
    fits = query.get(address.LINK) != address.TOO_LARGE
    link, file, script, handout = st.tabs(["Link", "Save or open", "Python", "Handout"], width=460)
    with handout:
        _handout(case)
    with link:
        if fits:
            st.caption("This page as you see it, with the whole experiment. It outlasts a restart.")
            url = f"{st.context.url or ''}?{urlencode(query | address.experiment_link())}"
            st.code(url, language=None)
            _copy("Copy the link", url)
            if state.pins() and address.PIN not in query:
                st.info("The pins do not fit in the link.")
        else:
            st.info("This experiment is too large for a link, and a reload would lose it. Save it.")
            widgets.download("Save as JSON", experiment.to_json, "experiment.json", key="instead")
    with file:
        widgets.download("Save as JSON", experiment.to_json, "experiment.json")
        open_file()
    with script:
        st.caption("This script runs the experiment, and gives the curves on Explore.")
        if fits and len(source := to_python(case.experiment, case.tuned)) < LONGEST_SHOWN_SCRIPT:
            st.code(source, height=280)
            _copy("Copy the script", source)
        widgets.download(
            "Save the script", lambda: to_python(case.experiment, case.tuned), "experiment.py"
        )


@dataclass
class _Handout:
    varied: list[str] = field(default_factory=lambda: ["heterogeneity"])
    values: dict[str, str] = field(default_factory=dict)
    wanted: Demo | None = None
    made: tuple[Demo, str] | None = None


def _handout(case: Case) -> None:
    memory, settings = state.kept(_Handout), case.experiment.settings()
    st.caption("Explore as one HTML file, which needs no server.")
    widgets.tied(
        st.multiselect,
        "Sliders",
        "handout sliders",
        varied := [name for name in memory.varied if name in settings],
        partial(setattr, memory, "varied"),
        options=settings,
        format_func=lambda name: settings[name].title,
        max_selections=MOST_SLIDERS,
    )
    texts = {
        name: memory.values.get(name) or suggested_values(case.experiment, name) for name in varied
    }
    for name, values in texts.items():
        keep = partial(memory.values.__setitem__, name)
        widgets.tied(st.text_input, settings[name].title, f"handout {name}", values, keep)
    try:
        vary = {name: parse_values(settings[name].title, each) for name, each in texts.items()}
        cost = (demo := Demo.checked(case.experiment, vary, case.tuned)).cost.admitted()
    except InputError as error:
        text.refuse(error)
        return
    if memory.made and memory.made[0] == demo:
        size = f"{len(memory.made[1]) / 1e6:.1f} MB"
        widgets.download(f"Save the handout ({size})", memory.made[1], "fedq.html", type="primary")
    else:
        label = f"Make it: about {duration(cost.seconds)}"
        widgets.button(label, partial(setattr, memory, "wanted", demo), key="make handout")


def _make_handout() -> None:
    """Once it has been asked for. A newer change cancels it."""
    memory = state.kept(_Handout)
    if demo := memory.wanted:
        memory.wanted = memory.made = None
        with work.gate(demo.cost, "Making the handout…") as report:
            memory.made = demo, demo.html(report)


def open_file() -> None:
    def load(upload: Any) -> None:
        state.session().incoming = upload.getvalue() if upload else None

    st.file_uploader(
        "Open an experiment",
        type="json",
        key="experiment file",
        on_change=state.guarded(load, "experiment file"),
    )


def do_what_was_asked() -> None:
    """Work that a click in the panel asked for comes before the page."""
    own = state.session()
    try:
        with work.page_run():
            if own.incoming is not None:
                with work.gate(reading_cost([own.incoming]), "Reading the file…"):
                    state.start_afresh(Experiment.from_json(own.incoming))
            _make_handout()
    except InputError as error:
        own.refusal = str(error)
    own.incoming = None


def _copy(label: str, contents: str) -> None:
    """Streamlit's own button goes with its tables' export, which we switch off."""
    views.show("page/copy_button", label, {"label": label, "text": contents})
