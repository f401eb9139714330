"""Show a view from web/, and receive its events: each of them, once, and in order.

web/hosts/streamlit.js is the other end.
"""

import secrets
import time
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from importlib import metadata
from typing import Any
from weakref import WeakKeyDictionary

import streamlit as st
from streamlit.components.v1 import declare_component
from streamlit.components.v2.get_bidi_component_manager import get_bidi_component_manager

from fedq_core.base.checks import InputError
from fedq_core.figures.style import Chart
from fedq_core.figures.web import PLOTLY_FOLDER, WEB, packed, web_digest
from fedq_core.ui import state

MOST_SENT = 16_000_000
HEAD_START_SECONDS = 0.06
# An inline script comes from a blob:, where a relative import would fail.
STUB = """const url = new URL("component/{folder}/hosts/streamlit.js", document.baseURI);
export default (await import(url)).default;"""

_registered: WeakKeyDictionary[Any, tuple[Any, str]] = WeakKeyDictionary()


@dataclass
class _Receipt:
    # After a restart the browser still holds events that the old server took in.
    session: str = field(default_factory=secrets.token_hex)
    sender: str = ""
    count: int = 0


def show(
    module: str,
    key: str,
    contents: object = None,
    handle: Callable[[Any], object] = lambda event: None,
    with_plotly: bool = False,
) -> list[Any]:
    """Give `contents` to the view that web/`module`.js exports, and its events to `handle`.

    Returns the events that the view sent last, even if they were meant for an earlier server.
    """
    if len(json := packed(contents)) > MOST_SENT:
        raise InputError(
            f"This picture would send {len(json) / 1e6:,.0f} MB to the browser, past the limit of "
            f"{MOST_SENT / 1e6:.0f} MB. Use fewer states or actions, or shorter labels."
        )
    receipt = state.kept(_Receipt, key)

    def receive(component: Mapping[str, Any]) -> None:
        sent = component.get("events")
        if not sent or sent["session"] != receipt.session:
            return
        if sent["sender"] != receipt.sender:
            receipt.sender, receipt.count = sent["sender"], 0
        for number, event in sent["list"]:
            if number > receipt.count:
                receipt.count = number
                try:
                    handle(event)
                except InputError as error:
                    state.session().refusal = str(error)

    component, plotly = _component()
    data = {
        "module": module,
        "json": json,
        "receipt": asdict(receipt),
        "plotly": plotly if with_plotly else "",
    }
    sent = component(key=key, data=data, on_events_change=state.guarded(receive, key)).get("events")
    return [event for _, event in sent["list"]] if sent else []


def feed(key: str, **fields: object) -> None:
    """Send a view what it need not wait for, through the fields of web/lib/store.js."""
    show("page/feed", key, fields)


def chart(figure: Chart, key: str, alt: str) -> None:
    """Show a Plotly chart."""
    show("page/chart_view", key, {"chart": figure, "alt": alt}, with_plotly=True)


def give_head_start() -> None:
    """The browser handles all that has arrived before it draws, so let it start on the charts.

    It is busy with them for longer than this, and the rest of the page is no later for it.
    """
    time.sleep(HEAD_START_SECONDS)


def _component() -> tuple[Any, str]:
    """The one component and the address of plotly.js. Each server registers them once."""
    if (server := get_bidi_component_manager()) not in _registered:
        # Declaring a component is how Streamlit is asked to serve a folder.
        web = declare_component(f"web_{web_digest()}", path=str(WEB)).name
        plotly = declare_component("plotly", path=str(PLOTLY_FOLDER)).name
        _registered[server] = (
            st.components.v2.component("fedq", js=STUB.format(folder=web), isolate_styles=False),
            f"component/{plotly}/plotly.min.js?v={metadata.version('plotly')}",
        )
    return _registered[server]
