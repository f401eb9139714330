"""Follow an instructor's edits of the folder FEDQ_LESSONS on a page that is open."""

import os

import streamlit as st

from fedq_core.teaching.lessons import own_contents

SECONDS_BETWEEN_LOOKS = 2


def rerun_on_edit() -> None:
    """Call this before the files are read, so that no edit falls between the two."""
    if not os.environ.get("FEDQ_LESSONS"):
        return
    seen = own_contents()

    @st.fragment(run_every=SECONDS_BETWEEN_LOOKS)
    def look() -> None:
        if own_contents() != seen:
            st.rerun()

    with st.container(key="watching"):
        look()
