"""Widgets that show a value held elsewhere, and hand back changes through a callback."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import streamlit as st

from fedq_core.ui import state


@dataclass
class _Tie:
    revision: int
    shown: Any  # the value that the widget was last known to have


def tied(
    widget: Callable[..., Any],
    label: str,
    name: str,
    value: Any,
    apply: Callable[[Any], object],
    **more: Any,
) -> None:
    """Draw a widget that shows `value`. A refused change snaps back.

    The browser resends every widget's value with each message. If we overwrote one, a message
    already on its way would look like a change back, so a new widget takes its place instead.
    The value travels as the widget's default, which every run sends: one put in st.session_state
    is sent once, and is lost if that run is cut short.
    """
    ties = state.session().ties
    tie = ties.setdefault(name, _Tie(0, value))
    if _unordered(tie.shown) != _unordered(value):
        tie = ties[name] = _Tie(tie.revision + 1, value)

    def receive(reported: Any) -> None:
        if _unordered(reported) != _unordered(tie.shown):
            tie.shown = reported
            apply(reported)

    if widget in (st.selectbox, st.radio):
        options = more["options"] = list(more["options"])
        more["index"] = options.index(value) if value in options else None
    elif widget in (st.pills, st.segmented_control, st.multiselect):
        more["default"] = value
    else:
        more["value"] = value
    key = f"{name}--{tie.revision}"
    callback = state.guarded(receive, key)
    found = widget(label, key=key, on_change=callback, **more)
    if _unordered(found) != _unordered(tie.shown) and more.get("index", found) is not None:
        callback()  # Streamlit does not call it for the first change after a restart
        st.rerun()


def renew_all() -> None:
    """Each page has its own copy of a widget, for which the browser may hold an old value."""
    ties = state.session().ties
    ties.update({name: _Tie(tie.revision + 1, tie.shown) for name, tie in ties.items()})


def _unordered(value: Any) -> Any:
    return set(value) if isinstance(value, list) else value


def view_choice(
    widget: Callable[..., Any],
    label: str,
    name: str,
    options: Mapping[str, str],
    default: str | None = None,
    **more: Any,
) -> str:
    """A choice of view. Unless one is named, the first option is the default."""
    value = state.viewed(name, default or next(iter(options)), options)
    tied_view(widget, label, name, value, options=list(options), format_func=options.get, **more)
    return value


def view_toggle(label: str, name: str, default: bool = False) -> bool:
    value = state.viewed(name, "on" if default else "off", ("on", "off")) == "on"
    tied(
        st.toggle,
        label,
        f"view {name}",
        value,
        lambda on: state.set_view(name, "on" if on else "off"),
    )
    return value


def tied_view(widget: Callable[..., Any], label: str, name: str, value: Any, **more: Any) -> None:
    tied(widget, label, f"view {name}", value, lambda new: state.set_view(name, str(new)), **more)


def button(label: str, action: Callable[[], object], **more: Any) -> bool:
    return st.button(label, on_click=state.guarded(action), **more)


def download(label: str, data: Any, file_name: str, **more: Any) -> None:
    """`data` may be a function, which runs only on a click."""
    page = urlsplit(st.context.url or "")
    is_plain = page.scheme == "http" and page.hostname not in ("127.0.0.1", "localhost", "::1")
    if is_plain and not file_name.endswith((".csv", ".json", ".txt")):
        more.setdefault("help", "Without https, Chrome holds this file back until you choose Keep.")
    st.download_button(
        label, data, file_name, on_click="ignore", icon=":material/download:", **more
    )
