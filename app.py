"""Explore: the playground."""

import streamlit as st

from fedq_core.experiments import readings
from fedq_core.ui import explore, shell, state, summary, text, work

with shell.page("Explore") as experiment:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        with st.container(width="stretch"):
            text.say("Agents learn one world, and a server merges their Q-tables.", kind="lead")
        view = explore.tools(experiment)
    explore.tune_if_asked(experiment)

    pin = state.session().pinned
    run, *others = work.runs(
        experiment, *[pin] if pin and pin != experiment else [], measure=view.measure
    )
    pinned = others[0] if others else None

    summary.numbers(run.coverage, run)
    explore.charts(run, pinned, view)
    text.say(*readings.what_happened(run), kind="verdict")
    text.say(
        *readings.scene_caveats(run.scene), *explore.view_notes(run, pinned, view), kind="note"
    )
    explore.details(run, view)
    text.say(*readings.run_caveats(run), kind="note")
