"""The answer on the Sweeps page: charts that fill in, a verdict, and things to take away."""

import time
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from fedq_core.base.schema import digest
from fedq_core.base.words import counted
from fedq_core.experiment.experiment import Experiment
from fedq_core.experiment.naming import Case
from fedq_core.explain import sweep as explain
from fedq_core.figures.latex import sweep_table
from fedq_core.figures.study import study_plots, sweep_command, sweep_script
from fedq_core.figures.sweep_view import CURVES, SweepView, shown_verdict
from fedq_core.runs.budget import Cost, run_cost
from fedq_core.runs.running import Run, run
from fedq_core.sweeps.folder import to_csv
from fedq_core.sweeps.frames import as_frame
from fedq_core.sweeps.questions import nearest_first, own_point
from fedq_core.sweeps.study import Rows, Study
from fedq_core.sweeps.values import typed
from fedq_core.sweeps.workers import on_threads
from fedq_core.ui import state
from fedq_core.ui.frame import shell
from fedq_core.ui.kit import tables, text, views, widgets, work
from fedq_core.ui.views.questions import Asked, check_size

REDRAW_SECONDS = 0.4


@dataclass
class _Leaving:
    """Whether the selected point is to be opened in Explore."""

    is_asked: bool = False


def compute(asked: Asked) -> dict[int, Rows]:
    """Draw the points as they finish. Those that an earlier sweep finished are not run again."""
    check_size(study := asked.study)
    finished = {i: rows for i in range(study.size) if (rows := study.known(i))}
    missing, selected = [i for i in nearest_first(study) if i not in finished], _selected(study)
    leaving, state.kept(_Leaving).is_asked = state.kept(_Leaving).is_asked, False
    if leaving and selected in finished:
        shell.go_to("Explore", _opened(study, selected, finished[selected]))
    view = SweepView(study, asked.shown, selected, _held_run if asked.shown == CURVES else _run)
    show = partial(views.show, "sweeps/sweep_view", "sweep", with_plotly=True)
    key = key_of(study)
    # The address holds that it was stopped, so a reload does not restart it.
    if not missing or state.viewed("stopped", "", [key]):
        show(view.data(finished), partial(_pick, study))
        if missing:
            left = f"Resume: {counted(len(missing), 'point')} to go"
            widgets.button(left, lambda: state.set_view("stopped", ""), type="primary")
        return finished

    with work.gate(study.cost(missing), "Sweeping…", key) as report:
        show(view.data(finished), partial(_pick, study))
        control, feed, due = st.empty(), st.container(key="sweep-progress").empty(), 0.0
        with control:
            widgets.button("Stop", partial(state.set_view, "stopped", key), icon=":material/stop:")
        with closing(on_threads(study, missing, report, first_alone=True)) as points:
            for index, rows in points:
                finished[index] = rows
                if time.monotonic() > due or len(finished) == study.size:
                    with feed:
                        views.feed(f"swept {len(finished)}", sweep=view.data(finished))
                    due = time.monotonic() + REDRAW_SECONDS
    control.empty()
    return finished


def key_of(study: Study) -> str:
    return digest(*study.experiments, study.tuned)[:10]


def conclude(asked: Asked, finished: dict[int, Rows]) -> None:
    """The verdict and its causes. A sweep that was stopped has neither."""
    study, results = asked.study, as_frame(asked.study, finished)
    is_whole, words = len(finished) == study.size, st.container()
    with words:
        if is_whole:
            verdict, *more = _verdict(asked, results)
            text.say(verdict, kind="verdict")
            text.say(*more)
        else:
            unfinished = f"Stopped after {len(finished)} of {counted(study.size, 'point')}"
            text.say(f"{unfinished}, so there is no verdict yet.", kind="verdict")
    if shell.presented():
        return
    _take_away(study, finished, results)
    with st.expander("All findings, caveats and numbers" if is_whole else "The numbers so far"):
        if is_whole:
            text.say(*explain.sweep_findings(study, results))
            text.say(*explain.sweep_caveats(study, results), kind="note")
        tables.results(results, {name: study.title(name) for name in study.vary})
    command(asked, results)
    if is_whole and (fits := explain.slopes(study, results)) and asked.shown == fits[0].quantity:
        key = f"causes {key_of(study)}"
        with words, work.gate(explain.causes_cost(fits), "Seeking the causes…", key) as report:
            text.say(*explain.slope_causes(fits, report), kind="note")


def command(asked: Asked, results: pd.DataFrame | None = None) -> None:
    """With no results, the page could not run the sweep, so this is the way to do it."""
    study, title = asked.study, "Run this sweep from the command line or Python"
    plots = None if asked.shown == CURVES else study_plots(study, asked.shown, results)
    with st.expander(title, expanded=results is None):
        widgets.download("experiment.json", study.experiment.to_json, "experiment.json")
        st.code(sweep_command(study), language=None, wrap_lines=True)
        st.code(sweep_script(study, plots), wrap_lines=True)
        text.say(
            "These have no limits. The command resumes if interrupted, and takes "
            "--scheduler for a Dask cluster.",
            kind="note",
        )


def _verdict(asked: Asked, results: pd.DataFrame) -> list[str]:
    """The verdict, and then what goes with it."""
    study, shown = asked.study, asked.shown
    if asked.question != "agents":
        return shown_verdict(study, results, shown)
    sentences = (
        explain.more_agents_verdict(results, shown) if shown == "mse" else "",
        explain.sweep_verdict(study, results, shown),
        "Every agent is on in this sweep." if state.current().off else "",
    )
    return list(filter(None, sentences))


def _run(experiment: Experiment) -> Run:
    """A run that is dropped once it is drawn, so that a map's runs do not add up in memory."""
    cost = run_cost(experiment)
    with work.gate(Cost(cost.seconds, cost.megabytes), "Simulating…") as report:
        return run(experiment, progress=report)


def _held_run(experiment: Experiment) -> Run:
    return work.compute(Case(experiment), "error", "Simulating…")


def _cell(study: Study, index: int) -> str:
    """A point as the address holds it, such as '0.9,300'."""
    return ",".join(typed(name, value) for name, value in study.points[index].items())


def _selected(study: Study) -> int:
    cells = [_cell(study, index) for index in range(study.size)]
    return cells.index(state.viewed("cell", cells[own_point(study) or 0], cells))


def _pick(study: Study, event: dict[str, Any]) -> None:
    if (point := dict(zip(study.vary, event["point"], strict=False))) in study.points:
        state.set_view("cell", _cell(study, study.points.index(point)))
        state.kept(_Leaving).is_asked = bool(event["opens"])


def _opened(study: Study, index: int, rows: Rows) -> Experiment:
    """A point as it was run, with all the methods that the user had chosen."""
    point = study.as_run(index, rows)
    return point.replace(methods=[*point.methods, *state.current().methods])


def _take_away(study: Study, finished: dict[int, Rows], results: pd.DataFrame) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = {_cell(study, index): study.point_name(index) for index in sorted(finished)}
        selected = _cell(study, _selected(study))
        widgets.tied(
            st.selectbox,
            "Point",
            "view cell",
            selected,
            partial(state.set_view, "cell"),
            options=names,
            format_func=names.get,
            width=300,
        )
        leave = partial(setattr, state.kept(_Leaving), "is_asked", True)
        widgets.button("Open in Explore", leave, disabled=selected not in names)
        if len(finished) == study.size:
            widgets.download("Results as CSV", lambda: to_csv(results), "results.csv")
            widgets.download("LaTeX table", lambda: sweep_table(results), "table.tex")
        else:
            part = f"{len(finished)} of {study.size} points"
            name = f"unfinished-{part.replace(' ', '-')}.csv"
            widgets.download(f"{part} as CSV", lambda: to_csv(results), name)
