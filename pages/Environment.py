"""Environment: paint a grid, draw or type any MDP, or open a file."""

import streamlit as st

from fedq_core.ui import state
from fedq_core.ui.editors import uploads
from fedq_core.ui.frame import shell
from fedq_core.ui.kit import widgets, work
from fedq_core.ui.views import environment

EDITORS = {"paint": "Paint a grid", "table": "Draw or type", "file": "Open a file"}

with shell.page("Environment") as experiment:
    built = work.environment(experiment)
    with st.container(horizontal=True, vertical_alignment="center", key="editors"):
        is_grid = experiment.environment.kind == "grid" and not state.editor_state().draft
        editor = widgets.view_choice(
            st.segmented_control,
            "Editor",
            "editor",
            EDITORS,
            "paint" if is_grid else "table",
            required=True,
            label_visibility="collapsed",
        )
        st.space("stretch")
        environment.starters()
    environment.headline(experiment, built)
    # The editor keeps its place on the page whatever its size, and so what is being typed in it.
    with st.container(horizontal=True, gap="medium", key="workbench"):
        with st.container(key="editing"):
            if editor == "paint":
                environment.paint(experiment, built)
            elif editor == "table":
                environment.draw(experiment, built)
            else:
                uploads.open_mdp()
        if editor != "table" or not environment.is_drawn(experiment, built):
            with st.container(width=340):
                environment.picture(experiment, built)
    environment.details(experiment, built)
