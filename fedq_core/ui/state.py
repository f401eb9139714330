"""What a visitor's session holds: one Experiment, its history, and how it is being viewed."""

from collections import deque
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from fedq_core.checks import InputError
from fedq_core.experiments.experiment import Experiment
from fedq_core.experiments.sharing import from_token

LINK, TOO_LARGE = "x", "too-large"
UNDO_DEPTH = 100


@dataclass
class Session:
    experiment: Experiment = field(default_factory=Experiment)
    past: deque[Experiment] = field(default_factory=lambda: deque(maxlen=UNDO_DEPTH))
    future: list[Experiment] = field(default_factory=list)
    pinned: Experiment | None = None
    view: dict[str, str] = field(default_factory=dict)  # choices that are not the experiment's
    in_link: dict[str, str] = field(default_factory=dict)  # those of them on the current page
    refusal: str | None = None  # of the last change
    bad_link: str | None = None
    approved: deque[str] = field(default_factory=lambda: deque(maxlen=20))  # long work, clicked for
    page: str = ""  # the last one that was drawn to its end
    progress: Any = None  # where the progress bar goes
    draw_frame: Callable[[], None] = lambda: None  # the links and the sidebar, once in each run
    scratch: dict[str, Any] = field(default_factory=dict)  # drafts and uploads


def session() -> Session:
    """The address is read once, when the session begins. From then on it only mirrors it."""
    if "fedq" not in st.session_state:
        fresh = st.session_state["fedq"] = Session(view=st.query_params.to_dict())
        try:
            if (token := fresh.view.get(LINK)) == TOO_LARGE:
                raise InputError("This experiment was too large for a link. Open its saved file.")
            if token is not None:
                fresh.experiment = from_token(token)
        except InputError as error:
            fresh.bad_link = str(error)
    return st.session_state["fedq"]


def current() -> Experiment:
    return session().experiment


def adopt(experiment: Experiment) -> None:
    own = session()
    own.bad_link = None
    if experiment != own.experiment:
        own.past.append(own.experiment)
        own.future.clear()
        own.experiment = experiment


def change(**changes: Any) -> None:
    adopt(current().replace(**changes))


def undo() -> None:
    if (own := session()).past:
        own.future.append(own.experiment)
        own.experiment = own.past.pop()


def redo() -> None:
    if (own := session()).future:
        own.past.append(own.experiment)
        own.experiment = own.future.pop()


def guarded(action: Callable[[], object]) -> Callable[[], None]:
    """A callback whose refusal becomes one sentence on the page, and changes nothing."""

    def callback() -> None:
        try:
            action()
        except InputError as error:
            session().refusal = str(error)

    return callback


def viewed(name: str, default: str, options: Collection[str] | None = None) -> str:
    """A choice of view. It survives a change of page, and a reload of its own page."""
    own = session()
    value = own.view.get(name, default)
    if options is not None and value not in options:
        value = default
    if value != default:
        own.in_link[name] = value
    return value


def set_view(name: str, value: str) -> None:
    session().view[name] = value
