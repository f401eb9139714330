"""Explore: the playground."""

import streamlit as st

from fedq_core.experiments import readings
from fedq_core.ui import explore, shell, summary, text

with shell.page("Explore") as experiment:
    view = explore.chosen_view()
    with explore.under_tools(experiment):
        numbers = st.container(key="numbers")
        run, pinned = explore.runs(experiment, view)
        explore.pictures(run, pinned, view)
    with numbers:
        summary.numbers(run.coverage, run)

    text.say(*readings.what_happened(run), kind="verdict")
    text.say(*readings.run_caveats(run), *explore.view_notes(run, pinned, view), kind="note")
    explore.details(run, view)
    text.say(*readings.advice(run), kind="note")
