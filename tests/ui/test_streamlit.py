"""What the dashboard leans on in Streamlit, beyond its public interface."""

import re
from pathlib import Path

import streamlit

from fedq_core.figures.web import WEB


def test_every_test_id_that_we_style_is_in_streamlits_front_end():
    ours = " ".join(path.read_text(encoding="utf-8") for path in WEB.rglob("*.*"))
    used = set(re.findall(r'data-testid="?(\w+)', ours))
    scripts = (Path(streamlit.__file__).parent / "static").rglob("*.js")
    theirs = {
        name
        for path in scripts
        for name in re.findall(r"st[A-Z]\w+|InputInstructions", path.read_text("utf-8"))
    }
    assert len(used) > 10 and used <= theirs
