"""Widgets that show a value held elsewhere, and hand back changes through a callback."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import streamlit as st

from fedq_core.experiments.schema import Setting
from fedq_core.ui import state

NEVER = "never"


@dataclass
class _Tie:
    revision: int
    shown: Any  # the value that the widget was last known to have


def bound(name: str, value: Any, apply: Callable[[Any], object]) -> dict[str, Any]:
    """The arguments that tie a widget to `value`. A refused change snaps back.

    The browser resends every widget's value with each message. If we overwrote one, a message
    already on its way would look like a change back. So a new widget takes its place instead.
    """
    ties = state.session().ties
    tie = ties.setdefault(name, _Tie(0, value))
    if _unordered(tie.shown) != _unordered(value):
        tie = ties[name] = _Tie(tie.revision + 1, value)
    if (key := f"{name}--{tie.revision}") not in st.session_state:
        st.session_state[key] = value

    def receive(reported: Any) -> None:
        if _unordered(reported) != _unordered(tie.shown):
            tie.shown = reported
            apply(reported)

    return {"key": key, "on_change": state.guarded(receive, key)}


def renew_all() -> None:
    """On a new page, Streamlit still knows the old widgets' keys but not their values."""
    ties = state.session().ties
    ties.update({name: _Tie(tie.revision + 1, tie.shown) for name, tie in ties.items()})


def _unordered(value: Any) -> Any:
    return set(value) if isinstance(value, list) else value


def number(setting: Setting, value: Any, apply: Callable[[Any], object], key: str = "") -> None:
    """A slider over the usual values, or a box if there are none or the visitor prefers to type."""
    key, title = key or setting.name, setting.title
    if setting.stops and state.session().view.get("typing") != "on":
        kind = int if setting.whole else float
        stops = sorted({kind(stop) for stop in (*setting.stops, value) if stop is not None})
        options = {f"{stop:,.12g}": stop for stop in stops} | (
            {NEVER: None} if setting.optional else {}
        )
        shown = NEVER if value is None else f"{value:,.12g}"
        tie = bound(key, shown, lambda label: apply(_stop(label, setting)))
        st.select_slider(title, list(options), help=setting.help, **tie)
    else:
        form: dict[str, Any] = {"step": 1} if setting.whole else {"step": 0.01, "format": "%g"}
        form |= {"value": None, "placeholder": NEVER} if setting.optional else {}
        st.number_input(title, help=setting.help, **form, **bound(f"{key} typed", value, apply))


def _stop(label: str, setting: Setting) -> float | None:
    return (
        None if label == NEVER else (int if setting.whole else float)(float(label.replace(",", "")))
    )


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
    tie = bound(f"view {name}", value, lambda chosen: state.set_view(name, chosen))
    widget(label, list(options), format_func=options.get, **more, **tie)
    return value


def view_toggle(label: str, name: str, default: bool = False, **more: Any) -> bool:
    value = state.viewed(name, "on" if default else "off", ("on", "off")) == "on"
    st.toggle(
        label,
        **more,
        **bound(f"view {name}", value, lambda on: state.set_view(name, "on" if on else "off")),
    )
    return value


def view_index(label: str, name: str, low: int, high: int, default: int = 0, **more: Any) -> int:
    text = state.viewed(name, str(max(low, default)))
    value = min(max(int(text) if text.isdecimal() and len(text) < 15 else low, low), high)
    tie = bound(f"view {name}", value, lambda chosen: state.set_view(name, str(chosen)))
    st.number_input(label, low, high, **more, **tie)
    return value


def button(label: str, action: Callable[[], object], **more: Any) -> bool:
    return st.button(label, on_click=state.guarded(action), **more)


def download(label: str, data: Any, file_name: str, **more: Any) -> None:
    """`data` may be a function, which runs only on a click."""
    st.download_button(
        label, data, file_name, on_click="ignore", icon=":material/download:", **more
    )
