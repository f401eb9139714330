"""The first screen of Explore: the team, the tables as they learn, the curves and the verdict."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import streamlit as st

from fedq_core.base.checks import InputError
from fedq_core.experiment.naming import Case, names
from fedq_core.explain.verdict import verdict
from fedq_core.figures.explore import CURVES_HEIGHT, TableHistory, View, run_view
from fedq_core.runs.budget import Cost, duration
from fedq_core.runs.measures import AXES, MEASURES
from fedq_core.runs.running import Run
from fedq_core.ui import state
from fedq_core.ui.frame import shell
from fedq_core.ui.kit import text, views, widgets, work

PRESENTED_HEIGHT = 215  # of the curves
QUICK_PIN = 0.5  # seconds, below which a pin never waits for a click


@dataclass
class _Leaving:
    for_round: int | None = None


def chosen_view() -> View:
    if number := state.kept(_Leaving).for_round:
        state.kept(_Leaving).for_round = None
        state.set_view("round", str(number))
        shell.go_to("Inside a round")
    return View(
        state.viewed("measure", "error", MEASURES),
        state.viewed("axis", "steps", AXES),
        state.viewed("log_y", "on") == "on",
        state.viewed("log_x", "off") == "on",
        state.viewed("team_map", "who", ("who", "mean", "imbalance")),
        state.viewed("tables", "values", ("values", "error", "policy")),
        state.viewed_number("skip", 0),
    )


def first_screen(run: Run, view: View) -> None:
    runs, current, pins = _compared(run, view.measure)
    height = PRESENTED_HEIGHT if shell.presented() else CURVES_HEIGHT
    data = run_view(TableHistory(run), runs, current, view, height)
    data |= {"pins": pins, "large": bool(shell.presented())}
    views.show("explore/run_view", "curves", data, _handle_event, with_plotly=True)
    views.give_head_start()


def moving_tables(run: Run) -> None:
    """They follow the curves, which need not wait for them."""
    history = TableHistory(run)
    with work.gate(
        history.cost, "Recording the first run…", f"frames {run.experiment.digest}"
    ) as report:
        data = history.tables(report)
    views.show("explore/table_history", "frames", data)


def verdict_row(run: Run, view: View) -> bool:
    """Returns whether Why? is open."""
    is_open = state.viewed("why", "off", ("on", "off")) == "on"

    def toggle() -> None:
        state.set_view("why", "off" if is_open else "on")

    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="verdict"):
        with st.container(width="stretch"):
            text.say(verdict(run, view.measure), kind="verdict")
        icon = ":material/expand_less:" if is_open else ":material/expand_more:"
        widgets.button("Why?", toggle, key="why", icon=icon, icon_position="right")
    return is_open


def _compared(run: Run, measure: str) -> tuple[dict[str, Run], str, list[dict[str, Any]]]:
    """The runs to draw by name, the current one's name, and a chip for each pin."""
    now, pins = state.case(), state.pins()
    *labels, current = names([*pins, now])
    runs, chips = {}, []
    for label, pin in zip(labels, pins, strict=True):
        chip = {"key": _key(pin), "name": label or "this run", "waits": "", "refused": ""}
        chips.append(chip)
        try:
            cost = work.case_cost(pin, measure).admitted()
            so_far = cost + Cost(state.session().estimated, 0)
            if pin == now:
                runs[label] = run
            elif (
                so_far.needs_a_click
                and cost.seconds > QUICK_PIN
                and _key(pin) not in state.session().approved
            ):
                chip["waits"] = duration(cost.seconds)
            else:
                runs[label] = work.compute(
                    pin, measure, f"Simulating the pin {text.escape_markdown(label)}…"
                )
        except InputError as error:
            chip["refused"] = str(error)
    return runs | {current: run}, current, chips


def _key(pin: Case) -> str:
    return f"pin {pin.experiment.digest} {pin.tuned}"


def _handle_event(event: Mapping[str, Any]) -> None:
    own = state.session()
    match event:
        case {"view": str(name), "value": value}:
            state.set_view(name, str(value))
        case {"unpin": key}:
            for pin in state.pins():
                if _key(pin) == key:
                    state.unpin(pin)
        case {"run": str(key)}:
            own.approved.append(key)
        case {"agent": int(agent), "on": bool(on)}:
            off = set(own.experiment.off)
            state.change(off=off - {agent} if on else off | {agent})
        case {"round": int(number)}:
            state.kept(_Leaving).for_round = number
