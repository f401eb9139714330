"""The parts of the Sweeps page."""

import time
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from fedq_core.base.checks import InputError
from fedq_core.base.schema import Setting, digest
from fedq_core.base.words import counted
from fedq_core.experiment.experiment import Experiment
from fedq_core.experiment.naming import Case
from fedq_core.figures.curves import error_curves
from fedq_core.figures.study import FRONTIER, study_figures
from fedq_core.figures.sweeps import QUANTITIES, sweep_chart
from fedq_core.runs.tuning import Tuned
from fedq_core.sweeps.commands import sweep_command, sweep_script
from fedq_core.sweeps.examples import SWEEPS, suggested_values
from fedq_core.sweeps.folder import to_csv
from fedq_core.sweeps.study import Rows, Study, parse_values
from fedq_core.sweeps.workers import as_frame, on_threads
from fedq_core.ui import state
from fedq_core.ui.frame import shell
from fedq_core.ui.kit import text, views, widgets, work

FIRST = ("agents", "tau", "eta", "heterogeneity")
RATES = {
    "fixed": "As set",
    "tuned": "Tuned for the least error",
    "steps": "Tuned for the fewest steps",
    "scaled": "Scaled with K",
}
AIMS: dict[str, Tuned] = {"tuned": True, "steps": "steps"}
PERIODS = (1, 3, 10, 30, 100, 300, 1000, 3000, 10_000)
MOST_POINTS = 400
CURVES, MOST_CURVES = "curves", 12
REDRAW_SECONDS = 0.5


def design(experiment: Experiment) -> Study:
    settings = experiment.settings()
    titles = {name: settings[name].title for name in dict.fromkeys([*FIRST, *settings])}
    texts = {}
    with st.container(horizontal=True):
        first = widgets.view_choice(st.selectbox, "Sweep", "x1", titles)
        texts[first] = _values(experiment, settings[first])
        others = {"none": "Nothing else"} | {k: title for k, title in titles.items() if k != first}
        if (second := widgets.view_choice(st.selectbox, "and", "x2", others)) != "none":
            texts[second] = _values(experiment, settings[second])
        allowed = dict.fromkeys(AIMS, "eta" not in texts) | {
            "fixed": True,
            "scaled": "agents" in texts,
        }
        rates = widgets.view_choice(
            st.selectbox,
            "Learning rate η",
            "rate",
            {name: label for name, label in RATES.items() if allowed[name]},
            help="**Tuned**: at each point, each method gets the η that does best on "
            "other seeds. **Scaled**: η grows in proportion to K, as in the theorems.",
        )
    vary = {name: parse_values(settings[name].title, values) for name, values in texts.items()}
    return Study.checked(
        experiment, vary, rates == "scaled", AIMS.get(rates, False), most=MOST_POINTS
    )


def _values(experiment: Experiment, setting: Setting) -> str:
    name = f"at_{setting.name}"
    value = state.viewed(name, suggested_values(experiment, setting.name))
    widgets.tied_view(st.text_input, "over", name, value)
    return value


def _quantity(study: Study) -> str:
    options = {name: QUANTITIES[name] for name in dict.fromkeys([study.headline, *QUANTITIES])}
    trade = {FRONTIER: "Steps against numbers uploaded"}
    options = trade | options if study.tuned == "steps" else options | trade
    if len(study.points) <= MOST_CURVES:
        options[CURVES] = "The error curves"
    return widgets.view_choice(
        st.selectbox, "Show", "show", options, width=320, label_visibility="collapsed"
    )


def _ask_what_to_choose() -> None:
    longest = max(1, state.current().steps / 5)
    periods = ", ".join(map(str, [tau for tau in PERIODS if tau <= longest][-7:]))
    choices = {"x1": "tau", "at_tau": periods, "x2": "none", "rate": "steps", "show": ""}
    state.session().view |= choices


def _ready_made(study: Study) -> None:
    def load(title: str | None) -> None:
        if ready := SWEEPS.get(title or ""):
            ((name, values),) = ready.vary.items()
            rate = "tuned" if ready.tuned else "scaled" if ready.scale_eta else "fixed"
            state.adopt(ready.experiment)
            state.session().view |= {"x1": name, "x2": "none", "rate": rate, "show": ""}
            state.set_view(f"at_{name}", ", ".join(map(str, values)))

    widgets.tied(
        st.selectbox,
        "Ready-made sweep",
        "ready",
        next((t for t, s in SWEEPS.items() if s == study), None),
        load,
        options=SWEEPS,
        placeholder="Ready-made sweeps",
        label_visibility="collapsed",
        width=260,
    )


def compute(study: Study) -> dict[int, Rows]:
    """Draw the points as they finish. Those that an earlier sweep finished are not run again."""
    if study.size > MOST_POINTS:
        raise InputError(
            f"This page sweeps {MOST_POINTS} points at most, but this has {study.size:,}."
        )
    finished = {i: rows for i in range(len(study.points)) if (rows := study.known(i))}
    missing = [i for i in range(len(study.points)) if i not in finished]
    key = digest(*study.experiments, study.tuned)[:10]
    stopped = bool(
        missing and state.viewed("stopped", "", [key])
    )  # so a reload does not restart it
    with st.container(horizontal=True, vertical_alignment="center"):
        shown, control = _quantity(study), st.empty()
        st.space("stretch")
        if study.tuned != "steps":
            widgets.button("What should I choose?", _ask_what_to_choose)
        _ready_made(study)
    waiting, canvas, draws = st.container(), st.container(key="canvas").empty(), 0

    def draw() -> None:
        nonlocal draws
        draws += 1
        if finished:
            with canvas.container():
                version = "" if len(finished) == len(study.points) else str(draws)
                if shown == CURVES:
                    _curves(study, finished, version)
                else:
                    _charts(study, as_frame(finished), shown, version)

    if stopped:
        with control:
            left = f"Resume: {counted(len(missing), 'point')} to go"
            widgets.button(left, lambda: state.set_view("stopped", ""), type="primary")
    elif missing:
        with (
            waiting,
            work.gate(study.cost(missing), "Sweeping…", key) as report,
            closing(on_threads(study, missing, report)) as points,
        ):
            with control:
                stop = partial(state.set_view, "stopped", key)
                widgets.button("Stop", stop, icon=":material/stop:")
            due = time.monotonic() + REDRAW_SECONDS
            for index, rows in points:
                finished[index] = rows
                if time.monotonic() > due and len(finished) < len(study.points):
                    draw()
                    due = time.monotonic() + REDRAW_SECONDS
        control.empty()
    draw()
    return finished


def _curves(study: Study, finished: dict[int, Rows], version: str) -> None:
    cases = {i: Case(_as_run(study, i, finished[i])) for i in sorted(finished)}
    runs = {
        study.point_name(i): work.compute(case, "error", "Simulating…") for i, case in cases.items()
    }
    views.chart(error_curves(runs), f"sweep curves {version}", "The error curve at each point")


def _charts(study: Study, results: pd.DataFrame, shown: str, version: str) -> None:
    figures = study_figures(study, results, shown)
    if list(study.vary) == ["tau"] and shown != FRONTIER and results["uploads"].any():
        figures.append(sweep_chart(results[results["uploads"] > 0], "uploads", "error"))
    for start in range(0, len(figures), 3):
        row = figures[start : start + 3]
        for i, (column, figure) in enumerate(zip(st.columns(len(row)), row, strict=True)):
            with column:
                alt = QUANTITIES.get(shown, "Steps against numbers uploaded")
                views.chart(figure, f"sweep {start + i} {version}", alt, partial(_pick, study))


@dataclass
class _Picked:
    index: int | None = None


def _pick(study: Study, values: list[Any]) -> None:
    point = dict(zip(study.vary, values, strict=False))
    state.kept(_Picked).index = study.points.index(point) if point in study.points else None


def _as_run(study: Study, index: int, rows: Rows) -> Experiment:
    point = study.experiments[index]
    return point.replace(etas={r["method"]: r["eta_used"] for r in rows}) if study.tuned else point


def take_away(study: Study, finished: dict[int, Rows]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        index = st.selectbox("Point", sorted(finished), format_func=study.point_name, width=420)
        picked, state.kept(_Picked).index = state.kept(_Picked).index, None
        if st.button("Open in Explore") or picked in finished:
            index = picked if picked in finished else index
            shell.go_to("Explore", _as_run(study, index, finished[index]))
        widgets.download("Results as CSV", lambda: to_csv(as_frame(finished)), "results.csv")


def command(study: Study, expanded: bool) -> None:
    with st.expander("Run this sweep from the command line or Python", expanded=expanded):
        widgets.download("experiment.json", study.experiment.to_json, "experiment.json")
        st.code(sweep_command(study), language=None, wrap_lines=True)
        st.code(sweep_script(study), wrap_lines=True)
        text.say(
            "These have no limits. The command resumes if interrupted, and takes "
            "--scheduler for a Dask cluster.",
            kind="note",
        )
