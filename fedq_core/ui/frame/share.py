"""Take an experiment away: as a link, a file or a script."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from fedq_core.base.checks import InputError
from fedq_core.experiment.naming import Case
from fedq_core.experiment.snapshot import MEASURE, Snapshot
from fedq_core.handouts.demo import MOST_SLIDERS, Demo
from fedq_core.runs.budget import duration, reading_cost, reopening_cost
from fedq_core.runs.running import run
from fedq_core.sweeps.values import parse_values, suggested_values
from fedq_core.ui import state
from fedq_core.ui.frame.figures import for_a_paper
from fedq_core.ui.kit import text, views, widgets, work

LONGEST_SHOWN_SCRIPT = 20_000


@dataclass
class _Slots:
    link_and_script: tuple[Any, Any] | None = None


def panel() -> None:
    titles = ["Link", "Save or open", "Python", "Handout", "For a paper"]
    link, file, script, handout, paper = st.tabs(titles, width=460, key="ways", on_change="rerun")
    if paper.open:
        with paper:
            for_a_paper()
    with handout:
        _handout(state.case())
    with file:
        _save(state.snapshot())
        open_file()
    slots = state.kept(_Slots).link_and_script = link.empty(), script.empty()
    if not state.session().arrived or state.snapshot().is_tuning:
        for slot in slots:
            slot.caption("Waiting for the page…")


def finish_panel() -> None:
    """The link and the script wait for the page, which may not have found its best η yet."""
    memory = state.kept(_Slots)
    slots, memory.link_and_script = memory.link_and_script, None
    if slots:
        with slots[0].container():
            _link(state.snapshot())
        with slots[1].container():
            _script(state.snapshot())


def _link(seen: Snapshot) -> None:
    try:
        url = f"{st.context.url or ''}?{urlencode(seen.query())}"
    except InputError as error:
        text.refuse(error)
        return
    if seen.needs_the_store:
        st.caption(
            "This page as you see it. The experiment is too large for a link, so this one works "
            "on this server only. To take it elsewhere, save it."
        )
    else:
        st.caption("This page as you see it, with the whole experiment. It outlasts a restart.")
    st.code(url, language=None)
    _copy("Copy the link", url)


def _script(seen: Snapshot) -> None:
    st.caption("This script runs the experiment and its pins, and gives the curves on Explore.")
    seen = replace(seen, choices={MEASURE: state.measure()})
    if not seen.needs_the_store and len(source := seen.to_python()) < LONGEST_SHOWN_SCRIPT:
        st.code(source, height=280)
        _copy("Copy the script", source)
    widgets.download("Save the script", seen.to_python, "experiment.py")


def _save(seen: Snapshot) -> None:
    """The file holds the best η. If the page has not found them, saving does."""
    case, cost, aim = seen.work.case, reopening_cost(seen.work), None
    with suppress(InputError):  # a run that is refused has no numbers, but can still be saved
        if seen.is_tuning:
            cost = (cost + work.case_cost(case, seen.measure)).admitted()
            aim = work.aim(case, seen.measure)

    def make() -> bytes:
        best = run(case.experiment, tuned=aim).experiment.etas.changed() if aim else seen.best_etas
        return replace(seen, best_etas=best).to_json()

    work.download("Save as JSON", cost, make, "experiment.json")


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
        measure = state.measure()
        demo = Demo.checked(case.experiment, vary, work.aim(case, measure), measure)
        cost = demo.cost.admitted()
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
    """Work that a click in the panel asked for comes first."""
    own = state.session()
    state.kept(_Slots).link_and_script = None
    try:
        with work.page_run():
            if own.incoming is not None:
                with work.gate(reading_cost([own.incoming]), "Reading the file…"):
                    state.open_file(saved := Snapshot.from_json(own.incoming))
                own.leaving_for = saved.page
            _make_handout()
    except InputError as error:
        own.refusal = str(error)
    own.incoming = None


def _copy(label: str, contents: str) -> None:
    """Streamlit's own button goes with its tables' export, which we switch off."""
    views.show("page/copy_button", label, {"label": label, "text": contents})
