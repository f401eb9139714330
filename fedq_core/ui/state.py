"""What a visitor's session holds: one Experiment, its history, and how it is being viewed."""

from collections import deque
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar, cast
from urllib.parse import parse_qsl

import streamlit as st
from streamlit.runtime.scriptrunner import RerunException

from fedq_core.base.checks import InputError
from fedq_core.experiment.address import MOST_PINS, read_address
from fedq_core.experiment.choices import Choices
from fedq_core.experiment.drafts import Draft
from fedq_core.experiment.earlier import Earlier, OwnTeam, titled
from fedq_core.experiment.experiment import Experiment
from fedq_core.experiment.history import EditorState, History
from fedq_core.experiment.naming import Case
from fedq_core.experiment.snapshot import MEASURE, Snapshot
from fedq_core.experiment.tokens import BEST
from fedq_core.runs.budget import check_size
from fedq_core.runs.measures import MEASURES
from fedq_core.runs.memory_quota import Reservation

Memory = TypeVar("Memory")
DECK, SCENE, CHALLENGE = CARRIED = ("deck", "scene", "challenge")  # choices of every page


@dataclass
class Session:
    history: History
    view: dict[str, str]  # choices that are not the experiment's
    refusal: str | None  # of the last change
    bad_link: str | None
    in_link: dict[str, str] = field(default_factory=dict)  # the view's choices on the current page
    best_rates: dict[tuple[Case, str], Experiment] = field(default_factory=dict)  # by measure
    approved: deque[str] = field(default_factory=lambda: deque(maxlen=20))  # long work, clicked for
    reservation: Reservation = field(default_factory=Reservation)
    estimated: float = 0  # seconds, of all that the gate has let through in this run of the page
    incoming: bytes | None = None  # an experiment's file that has not been read yet
    gesture: str = ""  # the name under which changes are being recorded
    admit: Callable[[Case], None] = lambda case: None  # refuses what a challenge locks
    is_recalled: bool = False
    page: str = ""
    arrived: bool = False  # whether that page has been drawn to its end
    progress: Any = None  # where the progress bar goes
    draw_frame: Callable[[], None] = lambda: None  # the links and the sidebar, once in each run
    leaving_for: str = ""  # the page that an event or an opened file has asked for
    ties: dict[str, Any] = field(default_factory=dict)  # of widgets to values
    memories: dict[tuple[type, str], Any] = field(default_factory=dict)  # see `kept`

    @property
    def experiment(self) -> Experiment:
        return self.history.now.experiment


_in_callback: ContextVar[Session | None] = ContextVar("session", default=None)


def session() -> Session:
    """The address is read once, when the session begins. From then on it only mirrors it."""
    if held := _in_callback.get():
        return held
    if "fedq" not in st.session_state:
        st.session_state["fedq"] = _opened(st.query_params.to_dict())
    return st.session_state["fedq"]


def recall(query: str) -> None:
    """Begin from the address bar of a tab that has outlived its server."""
    st.session_state["fedq"] = replace(_opened(dict(parse_qsl(query))), is_recalled=True)


def _opened(query: dict[str, str]) -> Session:
    found = read_address(query)
    tuned = found.view.pop(BEST, "") == "on"
    work = EditorState(found.experiment, found.draft, tuned, tuple(found.pins), found.earlier)
    return Session(History(work), found.view, found.left_out, found.bad_link)


def kept(kind: type[Memory], name: str = "") -> Memory:
    """What one part of a page remembers between runs, in a dataclass of its own."""
    return cast(Memory, session().memories.setdefault((kind, name), kind()))


def current() -> Experiment:
    return session().experiment


def editor_state() -> EditorState:
    return session().history.now


def _record(changed: EditorState) -> None:
    own = session()
    own.admit(changed.case)
    own.history.record(changed, own.gesture)


@contextmanager
def gesture(name: str) -> Iterator[None]:
    """Changes that follow one another under one name, even over several runs, are undone as one."""
    own = session()
    outer, own.gesture = own.gesture, name
    try:
        yield
    finally:
        own.gesture = outer


def case() -> Case:
    return editor_state().case


def before() -> Case | None:
    """The case until the last change, gesture, Undo or Redo that changed it."""
    return session().history.before


def forget_before() -> None:
    session().history.forget_before()


def set_tuned(on: bool) -> None:
    _record(replace(editor_state(), tuned=on))


def pins() -> tuple[Case, ...]:
    return editor_state().pins


def pin(case: Case) -> None:
    if case not in pins():
        if len(pins()) == MOST_PINS:
            raise InputError(f"{MOST_PINS} runs are pinned already. Remove one to pin another.")
        _record(replace(editor_state(), pins=(*pins(), case)))


def unpin(case: Case) -> None:
    _record(replace(editor_state(), pins=tuple(each for each in pins() if each != case)))


def go_back_to(case: Case) -> None:
    """Make this the experiment, with its best η or without."""
    session().bad_link = None
    _record(replace(editor_state().with_experiment(case.experiment), tuned=case.tuned))


def adopt(experiment: Experiment) -> None:
    """Make this the experiment. An unfinished MDP stays, unless the environment is another."""
    go_back_to(Case(experiment, case().tuned))


def adopt_within_limits(experiment: Experiment) -> None:
    check_size(experiment)
    adopt(experiment)


def start_afresh(experiment: Experiment, draft: Draft | None = None) -> None:
    """Make this the experiment, and drop any unfinished MDP or put `draft` in its place."""
    session().bad_link = None
    _record(editor_state().afresh(experiment, draft))


def adopt_draft(draft: Draft) -> None:
    changed = editor_state().with_draft(draft)
    check_size(changed.experiment)
    _record(changed)


def open_file(saved: Snapshot) -> None:
    """Show what the file shows. One that holds no view leaves the pins and the choices alone."""
    own, work = session(), saved.work
    keep_all()
    opened = editor_state().afresh(work.experiment, work.draft)
    _record(replace(opened, tuned=work.tuned, pins=work.pins if saved.page else pins()))
    own.bad_link, own.view = None, {**saved.choices, **carried()} if saved.page else own.view
    forget_before()


def forget_history() -> None:
    """What is on show is what the address stood for, so there is nothing to undo.

    A session with a history would not take the address bar from a tab that has outlived its server.
    """
    session().history = History(replace(editor_state(), earlier=Earlier()))


def carried() -> dict[str, str]:
    """The choices that stay when those of another view take the place of the rest."""
    return {name: x for name in CARRIED if (x := session().view.get(name))}


def keep_all() -> None:
    """Put the world and the team among the earlier ones, before something replaces them."""
    session().history.now = editor_state().with_all_kept()


def earlier_worlds() -> dict[str, Any]:
    """By title, for a menu whose choice goes to `bring_back`."""
    now = editor_state()
    pieces = (*now.earlier.drafts, *now.earlier.worlds)
    return titled(x for x in pieces if x not in (now.experiment.environment, now.draft))


def earlier_teams() -> dict[str, Any]:
    now = editor_state()
    return titled(team for team in now.earlier.teams if team != OwnTeam.of(now.experiment))


def bring_back(piece: Any) -> None:
    """An earlier world, draft or team. The one that it replaces can be brought back in turn."""
    keep_all()
    if isinstance(piece, OwnTeam):
        adopt_within_limits(piece.given_to(current()))
    elif isinstance(piece, Draft):
        start_afresh(current(), piece)
    else:
        adopt_within_limits(current().replace(environment=piece))


def guarded(action: Callable[..., object], key: str | None = None) -> Callable[[], None]:
    """A widget's callback. With `key`, the action is given that widget's value.

    A refusal becomes one sentence on the page. A newer change cannot cut the action short:
    Streamlit interrupts at any use of st.session_state, and would not call it again.
    """
    own = session()

    def callback() -> None:
        arguments, interruption, is_gone = list[Any](), None, False
        while key and not arguments:
            try:
                arguments = [st.session_state[key]]
            except RerunException as newer:
                interruption = newer
            except KeyError:  # the change crossed a switch of page, which took its widget away
                arguments, is_gone = [None], True
        held = _in_callback.set(own)
        try:
            if not is_gone:
                action(*arguments)
        except InputError as error:
            own.refusal = str(error)
        finally:
            _in_callback.reset(held)
        if interruption:
            raise interruption

    return callback


def choices() -> Choices:
    """Those of the view. One that is read survives a change of page, and a reload of its own."""
    return Choices(session().view, session().in_link)


def viewed(name: str, default: str, options: Collection[str] | None = None) -> str:
    return choices().text(name, default, options)


def set_view(name: str, value: str) -> None:
    session().view[name] = value


def measure() -> str:
    """The one that Explore shows, and that the best η is tuned for on every page."""
    return viewed(MEASURE, "error", MEASURES)


def best_rates() -> Experiment | None:
    """The experiment at each method's best η, once that has been asked for and found."""
    return session().best_rates.get((case(), measure())) if case().tuned else None


def snapshot() -> Snapshot:
    """What is on screen, as far as this run of the page has got."""
    own, best = session(), best_rates()
    etas = best.etas.changed() if best else {}
    return Snapshot(editor_state(), own.page, own.in_link, etas)
