"""The frame of every page: links, history, pins, presenting, refusals and the address bar."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import streamlit as st

from fedq_core.base.checks import InputError
from fedq_core.experiment.experiment import Experiment
from fedq_core.experiment.naming import Case
from fedq_core.figures.web import WEB, source
from fedq_core.learning.compiled import compiler
from fedq_core.ui import state
from fedq_core.ui.frame import address, challenge, deck, server, share, sidebar
from fedq_core.ui.kit import text, views, widgets, work

PAGES = {
    "Explore": "app.py",
    "Inside a round": "pages/Inside_a_round.py",
    "Sweeps": "pages/Sweeps.py",
    "Lessons": "pages/Lessons.py",
    "Paper": "pages/Paper.py",
}
SIDEBAR_PIXELS = 250
MOST_PRESENTED = 2


@contextmanager
def page(title: str, with_sidebar: bool = True) -> Iterator[Experiment]:
    """After a change the body goes first, so that its charts do not queue behind the controls."""
    own = state.session()
    told = views.show("page/reconnection", "recall")
    if told and not own.is_recalled:
        if not own.history.past and not own.history.future:  # or else it is the old server
            state.recall(str(told[-1]["query"]))
            st.rerun()
        own.is_recalled = True  # no sooner, as a newer run can cut the recall short
    own.in_link, own.estimated = {}, 0
    if arriving := own.page != title:
        own.page, own.arrived = title, False
        widgets.renew_all()
    if not own.arrived:
        st.set_page_config(
            f"{title} · fedq",
            page_icon=str(WEB / "hosts/icon.svg"),
            layout="wide",
            initial_sidebar_state=SIDEBAR_PIXELS,
        )
        server.prepare()
    own.progress = st.container(key="progress").empty()
    top = st.container(key="top", horizontal=True, gap="xxsmall", vertical_alignment="center")
    deck_strip, task_strip = st.container(key="deck-strip"), st.container(key="task-strip")
    notices = st.container(key="notices")
    own.draw_frame = lambda: None
    share.do_what_was_asked()
    leaving_for, own.leaving_for = own.leaving_for, ""
    if leaving_for in PAGES and leaving_for != title:
        go_to(leaving_for)
    if scene_on := deck.do_what_was_asked():
        go_to(scene_on)
    challenge.follow(task_strip if with_sidebar and not own.bad_link else None)
    with_controls, controls = with_sidebar and not own.bad_link, presented()

    def draw_frame() -> None:
        own.draw_frame = lambda: None  # at once: work within the frame may ask for it too
        sheets = ["streamlit", "present"] if controls else ["streamlit"]
        st.html(f"<style>{''.join(source(f'hosts/{name}.css') for name in sheets)}</style>")
        with top:
            if controls:
                _presenting_row()
            else:
                _top_row(with_tools=with_controls)
        if with_controls:
            with deck_strip:
                deck.strip(controls)
        with notices:
            if own.refusal:
                text.refuse(own.refusal)
            if not compiler.has_numba():
                text.say(compiler.NO_NUMBA, kind="note")
            if with_controls:
                _note_unfinished_mdp(title)
        if with_controls and not controls:
            # Sweeps chooses its learning rates itself.
            sidebar.sidebar(own.experiment, offer_best_rates=title != "Sweeps")

    own.draw_frame = draw_frame
    if arriving or own.bad_link:
        own.draw_frame()
    if own.bad_link:
        text.refuse(own.bad_link)
        widgets.button("Start from the default experiment", lambda: state.adopt(address.OPENING))
        share.open_file()
        own.refusal = None
        st.stop()
    try:
        with work.page_run():
            yield own.experiment
    except InputError as error:
        text.refuse(error)
    except work.Waiting:
        pass
    finally:
        own.draw_frame()
    if with_controls:
        with task_strip:
            challenge.strip()
    own.progress.empty()
    share.finish_panel()
    views.show("page/address", "address", {"page": title, "query": address.query()})
    own.arrived, own.refusal = True, None


def go_to(title: str, experiment: Experiment | None = None) -> None:
    """A given experiment is run as it is, at its own learning rates."""
    if experiment:
        challenge.leave_unless_it_admits(Case(experiment))
        state.go_back_to(Case(experiment))
    st.switch_page(PAGES[title])


def presented() -> list[str]:
    """The controls that are kept while Explore or a deck is presented, and none at other times."""
    own = state.session()
    if own.bad_link or not (own.page == "Explore" or deck.is_on_show()):
        return []
    offered = sidebar.standing_alone(own.experiment)
    chosen = dict.fromkeys(state.viewed("present", "").split(","))
    kept = [name for name in chosen if name in offered][:MOST_PRESENTED]
    return kept or (["heterogeneity"] if any(chosen) else [])


def _top_row(with_tools: bool) -> None:
    own, link = state.session(), address.everywhere()
    for title, path in PAGES.items():
        st.page_link(path, label=title, query_params=link)
    if not with_tools:
        return
    st.space("stretch")
    sidebar.switched_on(own.experiment)
    for label, action, possible in (
        ("Undo", own.history.undo, own.history.past),
        ("Redo", own.history.redo, own.history.future),
    ):
        icon, name = f":material/{label.lower()}:", label.lower()
        widgets.button(label, action, key=name, type="tertiary", icon=icon, disabled=not possible)
    if own.page == "Explore":
        _pin_button()
        begin = partial(state.set_view, "present", "heterogeneity")
        widgets.button("Present", begin, key="present", type="tertiary")
    widgets.button("Deck", deck.toggle, key="deck-button", type="tertiary")
    panel = st.popover("Share", type="tertiary", key="share", on_change="rerun")
    if panel.open:
        with panel:
            share.panel()


def _note_unfinished_mdp(title: str) -> None:
    if state.editor_state().is_unfinished and title != "Explore":
        text.say("Your MDP is unfinished, so this page shows the last valid one.", kind="note")


def _pin_button() -> None:
    pinned = state.case() in state.pins()
    widgets.button(
        "Pin", lambda: state.pin(state.case()), key="pin", type="tertiary", disabled=pinned
    )


def _presenting_row() -> None:
    sidebar.switched_on(state.current())
    if state.session().page == "Explore":
        _pin_button()
    widgets.button("Stop presenting", lambda: state.set_view("present", ""), type="tertiary")
