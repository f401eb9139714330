"""Sweeps: questions about the experiment that take many runs to answer."""

import streamlit as st

from fedq_core.base.checks import InputError
from fedq_core.ui.frame import deck, shell
from fedq_core.ui.kit import text
from fedq_core.ui.kit.work import Waiting
from fedq_core.ui.views import questions, sweeps

with shell.page("Sweeps") as experiment:
    deck.note_sweep(None)
    with st.container(key="question"):
        asked = questions.ask(experiment)
    deck.note_sweep((asked.study, asked.shown))
    try:
        finished = sweeps.compute(asked)
    except (InputError, Waiting) as reason:
        if isinstance(reason, InputError):
            text.refuse(reason)
        sweeps.command(asked)
    else:
        if finished:
            sweeps.conclude(asked, finished)
