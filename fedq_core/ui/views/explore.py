"""Explore, the workbench: a run, with the editors of its world and of its team."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import streamlit as st

from fedq_core.base.checks import InputError
from fedq_core.figures.controls import Control, menu
from fedq_core.figures.explore import TableHistory, View, has_a_ceiling, share_of_ceiling
from fedq_core.runs.budget import ceiling_cost
from fedq_core.runs.recruiting import ceiling_of
from fedq_core.runs.running import Run
from fedq_core.ui import state
from fedq_core.ui.editors import uploads
from fedq_core.ui.frame import challenge, changes, shell, sidebar
from fedq_core.ui.kit import text, views, work
from fedq_core.ui.views import comparison, preview, team, why, world

MODES = ("look", "world", "team")
EDITORS = ("picture", "table", "file")


def show() -> None:
    modes = challenge.modes(MODES)
    mode, view = state.viewed("mode", "look", modes), View.of(state.choices())
    editor = state.viewed("editor", "picture", EDITORS) if mode != "look" else "picture"
    asks_why = state.viewed("why", "off", ("on", "off")) == "on"
    data: dict[str, Any] = {"mode": mode, "modes": modes, "why": asks_why, "verdictHtml": ""}
    bench = st.container(key="workbench")
    place, no_run = bench.container(key="curves"), bench.container(key="no-run")
    run = None
    # The editors must work even where the run is refused or waits: they are the way to mend it.
    try:
        with no_run:
            if mode == "world":
                built = work.environment(state.current())
                data["world"] = world.contents(state.current(), built, editor)
            elif mode == "team":
                data["team"] = team.contents(
                    state.current(), work.federation(state.current()), editor
                )
        if editor == "file":
            with bench.container(key="files"):
                (world if mode == "world" else team).files(state.current())
        elif mode == "world":
            with bench:
                uploads.review_paste()
        with no_run:
            run = work.run(state.case(), view.measure)
            data |= comparison.results(state.case(), TableHistory(run), view, state.before())
    except InputError as error:
        with no_run:
            text.refuse(error)
    except work.Waiting:
        pass
    data |= {"dock": _dock(), "presenting": bool(shell.presented())}
    with place:
        views.show("workbench/workbench", "bench", data, handle_event, with_plotly=True)
    preview.offer(view)
    if team.design_the_added_agents():
        st.rerun()
    if run:
        views.give_head_start()
        _send_table_history(run)
        if asks_why:
            why.why(run, view.measure)
        _send_ceiling(run)


def open_mode(mode: str) -> None:
    """For the pages that are no more than an address of a mode."""
    views.show("page/redirect", "redirect", {"mode": mode})


def _send_table_history(run: Run) -> None:
    """It follows the curves, which need not wait for it."""
    history, key = TableHistory(run), f"frames {run.experiment.digest}"
    with work.gate(history.cost, "Recording the first run…", key) as report:
        views.feed("frames", history=history.tables(report))


def _send_ceiling(run: Run) -> None:
    """It comes last, so that nothing waits for it. A large MDP goes without."""
    federation, cost = run.federation, ceiling_cost(run.experiment)
    if has_a_ceiling(federation) and cost.is_slight:
        with suppress(InputError), work.gate(cost, "Finding the best possible coverage…"):
            ceiling_of(federation)
        scale = share_of_ceiling(federation)
        views.feed("ceiling", ceiling={"key": federation.key, "scale": scale})


def _docked() -> list[str]:
    offered = sidebar.standing_alone(state.current())
    return shell.presented() or [state.viewed("dock", challenge.first_free(offered), offered)]


def _dock() -> list[list[Control]]:
    """For each setting that stands beside the curves, a menu of the others and its controls."""
    names, offered = _docked(), sidebar.standing_alone(state.current())
    slots = [
        [
            menu(f"dock {i}", "Setting", name, offered | ({"none": "None"} if i else {})),
            *sidebar.dials(state.current(), [name]),
        ]
        for i, name in enumerate(names)
    ]
    if 0 < len(shell.presented()) < shell.MOST_PRESENTED:
        slots.append([menu(f"dock {len(names)}", "Another setting", None, offered, "+")])
    return slots


def handle_event(event: Mapping[str, Any]) -> None:
    match event:
        case {"mode": mode}:
            state.session().view |= {"mode": mode, "editor": "picture"}
        case {"view": str(name), "value": value}:
            state.set_view(name, str(value))
        case {"set": str(name), "value": value} if name.startswith("dock "):
            names = dict(enumerate(_docked())) | {int(name[-1]): value}
            state.set_view("present" if shell.presented() else "dock", ",".join(names.values()))
        case {"round": int(number)}:
            state.set_view("round", str(number))
            state.session().leaving_for = "Inside a round"
        case {"team": edit}:
            team.handle(edit)
        case (
            {"set": "environment" | "rows" | "columns"}
            | {"stroke": _}
            | {"draft": _}
            | {"world": _}
        ):
            world.handle(event)
        case {"set": _}:
            changes.handle(event)
        case _:
            comparison.handle(event)
