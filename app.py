"""Explore: the playground."""

import streamlit as st

from fedq_core.experiments import readings
from fedq_core.ui import explore, shell, state, summary, text, work

with shell.page("Explore") as experiment:
    header = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    numbers = st.container(key="numbers")
    view, pin = explore.chosen_view(), state.session().pinned
    try:
        explore.tune_if_asked(experiment)
        compared = [pin] if pin and pin != experiment else []
        run, *others = work.runs(experiment, *compared, measure=view.measure)
        pinned = others[0] if others else None
        explore.pictures(run, pinned, view)
    finally:
        with header:
            explore.tools(experiment)
    with numbers:
        summary.numbers(run.coverage, run)

    text.say(*readings.what_happened(run), kind="verdict")
    text.say(
        *readings.scene_caveats(run.scene), *explore.view_notes(run, pinned, view), kind="note"
    )
    explore.details(run, view)
    text.say(*readings.run_caveats(run), kind="note")
