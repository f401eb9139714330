"""Sweeps: how the result depends on one or two settings."""

import streamlit as st

from fedq_core.base.checks import InputError
from fedq_core.explain.sweep import main_cause, sweep_caveats, sweep_findings, sweep_verdict
from fedq_core.sweeps.workers import as_frame
from fedq_core.ui.frame import shell
from fedq_core.ui.kit import tables, text
from fedq_core.ui.kit.work import Waiting
from fedq_core.ui.views import sweeps

with shell.page("Sweeps") as experiment:
    study = sweeps.design(experiment)
    try:
        finished = sweeps.compute(study)
    except (InputError, Waiting) as reason:
        if isinstance(reason, InputError):
            text.refuse(reason)
        sweeps.command(study, expanded=True)
    else:
        if finished:
            results = as_frame(finished)
            text.say(*filter(None, [sweep_verdict(study, results)]), kind="verdict")
            text.say(*filter(None, [main_cause(study, results)]))
            sweeps.take_away(study, finished)
            with st.expander("All findings, caveats and numbers"):
                text.say(*sweep_findings(study, results))
                text.say(*sweep_caveats(study, results), kind="note")
                tables.results(results, {name: study.title(name) for name in study.vary})
        sweeps.command(study, expanded=False)
