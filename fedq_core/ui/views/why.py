"""Behind Explore's "Why?": the anatomy of each method's error, and the numbers."""

import streamlit as st

from fedq_core.explain.anatomy import Anatomy
from fedq_core.explain.run import run_caveats
from fedq_core.figures import anatomy as figures
from fedq_core.runs.budget import summary_cost
from fedq_core.runs.running import Run
from fedq_core.sweeps.folder import to_csv
from fedq_core.ui.kit import tables, text, views, widgets, work


def why(run: Run, measure: str) -> None:
    labels = {name: method.label for name, method in run.methods.items()}
    with st.container(horizontal=True, vertical_alignment="center", key="anatomy"):
        method = widgets.view_choice(
            st.segmented_control,
            "Method",
            "method",
            labels,
            required=True,
            label_visibility="collapsed",
        )
        with st.container(width="stretch"):
            text.say(f"{labels[method]}: {run.methods[method].summary}.", kind="note")
    cost = Anatomy.cost(run, method) + summary_cost(run.experiment)
    with work.gate(
        cost, "Taking the error apart…", f"why {run.experiment.digest} {method}"
    ) as report:
        anatomy, summary = Anatomy.of(run, method, report), run.summary()
    text.say(anatomy.cause(), kind="lead")

    pictures = {
        "The same runs after a change, with paired 99% intervals": figures.trials,
        "Too low or too high? The mean and the range of the pairs": figures.signed_error,
        "Bias against spread, pair by pair": figures.bias_against_spread,
        "The pairs that hold the error up": figures.worst_pairs,
    }
    if run.experiment.runs == 1:  # which has no intervals, and no spread
        pictures = dict(list(pictures.items())[1::2])
    for column, (title, draw) in zip(
        [*st.columns(2), *st.columns(2)], pictures.items(), strict=False
    ):
        with column:
            text.say(title, kind="title")
            views.chart(draw(anatomy), draw.__name__, title)
    if run.methods[method].keeps_apart:
        text.say("Here Q is the mean of the agents' own tables.", kind="note")
    views.show("page/reveal", "reveal", ".fedq-verdict")

    text.say(*run_caveats(run), kind="note")
    tables.results(summary)
    widgets.download("Curves as CSV", lambda: to_csv(run.curves(measure)), "curves.csv")
