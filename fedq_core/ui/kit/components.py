"""The parts that run in the browser. Each is a script and a style sheet in assets/."""

import json
from typing import Any
from weakref import WeakKeyDictionary

import streamlit as st
from streamlit.components.v2.get_bidi_component_manager import get_bidi_component_manager

from fedq_core.base.checks import InputError
from fedq_core.figures.assets import asset, bundled

MOST_SENT = 16_000_000

_registered: WeakKeyDictionary[Any, dict[str, Any]] = WeakKeyDictionary()


def mount(name: str, isolated: bool = True, **arguments: Any) -> Any:
    if (size := sum(map(_size, arguments.get("data", {}).values()))) > MOST_SENT:
        raise InputError(
            f"This picture would send {size / 1e6:,.0f} MB to the browser, past the limit of "
            f"{MOST_SENT / 1e6:.0f} MB. Use fewer states or actions, or shorter labels."
        )
    # Each server keeps a register of its own.
    registered = _registered.setdefault(get_bidi_component_manager(), {})
    if name not in registered:
        parts = {"html": asset(f"{name}.html") or None, "css": bundled(f"{name}.css") or None}
        registered[name] = st.components.v2.component(
            f"fedq_{name}", isolate_styles=isolated, js=bundled(f"{name}.js"), **parts
        )
    return registered[name](**arguments)


def _size(value: object) -> int:
    return len(value if isinstance(value, str) else json.dumps(value))
