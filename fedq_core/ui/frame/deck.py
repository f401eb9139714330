"""The deck that the address holds: making it, stepping through it, and taking it away."""

import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from fedq_core.base.checks import InputError
from fedq_core.experiment.history import EditorState
from fedq_core.experiment.snapshot import Snapshot
from fedq_core.experiment.tokens import LINK
from fedq_core.figures.deck import scene_cost, scene_view
from fedq_core.handouts.deck import deck_cost, deck_handout
from fedq_core.runs.budget import duration, reading_cost
from fedq_core.runs.memory_quota import Reservation
from fedq_core.sweeps.study import Study
from fedq_core.teaching import story
from fedq_core.teaching.decks import LONGEST_CAPTION, PAGES, Deck, Scene, Sweep, deck_from_token
from fedq_core.ui import state
from fedq_core.ui.frame import challenge, changes, sidebar
from fedq_core.ui.kit import text, views, widgets, work
from fedq_core.ui.state import CARRIED, DECK, SCENE

PRESENT = "present"
OF_NO_SCENE = (*CARRIED, PRESENT, "stopped", "more", "beyond")

_preparing = threading.Lock()  # one deck at a time, for all visitors


@dataclass
class _Memory:
    is_new: bool = True
    is_shown: bool = False
    page: str = ""  # that a scene is waiting to be shown on
    sweep: tuple[Study, str] | None = None  # on the Sweeps page, and what is shown of it
    undone: tuple[str, int] | None = None  # the deck and the scene before something was dropped
    prepared: Deck | None = None
    incoming: bytes | None = None
    wants_handout: bool = False
    handout: tuple[Deck, str] | None = None


def current() -> tuple[Deck, int]:
    """The deck, which may be empty, and the index of its scene."""
    token = state.viewed(DECK, "")
    deck = story.story() if token == story.NAME else deck_from_token(token) if token else Deck()
    return deck, max(0, min(state.choices().number(SCENE, 1), len(deck.scenes)) - 1)


def is_on_show() -> bool:
    own = state.session()
    return own.page in PAGES and bool(own.view.get(DECK)) and state.kept(_Memory).is_shown


def toggle() -> None:
    memory = state.kept(_Memory)
    memory.is_shown = not memory.is_shown


def note_sweep(sweep: tuple[Study, str] | None) -> None:
    state.kept(_Memory).sweep = sweep


def do_what_was_asked() -> str:
    """What comes before the page is drawn. Returns the page of a scene that was just chosen."""
    own, memory = state.session(), state.kept(_Memory)
    try:
        if memory.is_new:
            memory.is_shown = DECK in own.view
            if current()[0].scenes and LINK not in own.view:  # the deck's own link
                own.view.setdefault(PRESENT, "on")
                _go(current()[1])
                state.forget_history()
        current()
    except InputError as error:
        own.refusal = f"The deck in this link cannot be opened. {error}"
        del own.view[DECK], own.in_link[DECK]
    memory.is_new = False
    try:
        with work.page_run():
            if memory.incoming is not None:
                with work.gate(reading_cost([memory.incoming]), "Reading the deck…"):
                    _keep(Deck.from_json(memory.incoming), 0, drops=True)
                _go(0)
            if memory.wants_handout:
                memory.wants_handout, deck = False, current()[0]
                with work.gate(deck_cost(deck), "Making the handout…") as report:
                    memory.handout = deck, deck_handout(deck, report)
    except InputError as error:
        own.refusal = str(error)
    memory.incoming, memory.page = None, "" if memory.page == own.page else memory.page
    return memory.page


def strip(presented: list[str]) -> None:
    own, memory, (deck, index) = state.session(), state.kept(_Memory), current()
    if not memory.is_shown or (presented and not deck.scenes):
        return
    scene, now = deck.scenes[index] if deck.scenes else None, state.editor_state()
    data: dict[str, Any] = {
        "captions": [each.caption for each in deck.scenes],
        "current": index,
        "isChanged": bool(
            scene and (scene.view.page, scene.view.work.case) != (own.page, now.case)
        ),
        "presenting": bool(presented),
        # The workbench has a place of its own for them.
        "dials": sidebar.dials(now.experiment, presented) if own.page != "Explore" else [],
    }
    if not presented:
        offered = sidebar.standing_alone(scene.view.work.experiment) if scene else {}
        data["editing"] = {
            "controls": scene.controls if scene else [],
            "offered": [*offered.items()],
            "canUndo": bool(memory.undone),
            "longestCaption": LONGEST_CAPTION,
        }
    with st.container(horizontal=True, wrap=False, key="deck-row"):
        views.show("deck/deck_view", DECK, data, handle)
        if not presented:
            panel = st.popover("Save or open", type="tertiary", key="deck files", on_change="rerun")
            if panel.open:
                with panel, st.container(width=380):
                    _files(deck)
    if presented and memory.prepared != deck:
        memory.prepared = deck
        scenes = (*deck.scenes[index + 1 :], *deck.scenes[:index])
        threading.Thread(target=_prepare, args=(scenes, memory, deck), daemon=True).start()


def _prepare(scenes: tuple[Scene, ...], memory: _Memory, deck: Deck) -> None:
    """Fill the cache, so that no step waits. Work that needs a click is left to its scene."""
    for scene in scenes:
        experiment, reservation = scene.view.work.experiment, Reservation()
        with _preparing, suppress(InputError, MemoryError):  # its page will say why
            cost = scene_cost(scene, experiment).admitted()
            if memory.prepared == deck and not cost.needs_a_click:
                reservation.grow_to(cost.megabytes, lambda: None)
                try:
                    scene_view(scene, experiment)
                finally:
                    reservation.release()


def handle(event: Mapping[str, Any]) -> None:
    memory, (deck, index) = state.kept(_Memory), current()
    match event, deck.scenes[index] if deck.scenes else None:
        case {"go": int(wanted)}, _:
            _go(wanted)
        case {"change": change}, _:
            changes.handle(change)
        case {"action": "add"}, scene:
            at = index + bool(scene)
            _keep(deck.spliced(at, 0, _this_view("", _telling_control(scene))), at)
        case {"action": "story"}, _:
            _keep(story.story(), 0)
            _go(0)
        case {"action": "undo"}, _ if memory.undone:
            state.session().view |= {DECK: memory.undone[0], SCENE: str(memory.undone[1] + 1)}
            _go(memory.undone[1])
            memory.undone = None
        case {"action": "present"}, Scene():
            state.set_view(PRESENT, "on")
            _go(index)
        case {"action": "earlier" | "later" as way}, Scene() as scene:
            to = min(max(index + (1 if way == "later" else -1), 0), len(deck.scenes) - 1)
            _keep(deck.spliced(index, 1).spliced(to, 0, scene), to)
        case {"action": "replace"}, Scene() as scene:
            offered = sidebar.standing_alone(state.current())
            controls = [x for x in scene.controls if x in offered] or [_telling_control(None)]
            _keep(deck.spliced(index, 1, _this_view(scene.caption, *controls)), index, drops=True)
        case {"action": "remove"}, Scene():
            _keep(deck.spliced(index, 1), index, drops=True)
            _go(current()[1])
        case {"caption": str(caption)}, Scene() as scene:
            _keep(deck.spliced(index, 1, scene.replace(caption=" ".join(caption.split()))), index)
        case {"controls": list(names)}, Scene() as scene:
            _keep(deck.spliced(index, 1, scene.replace(controls=[*dict.fromkeys(names)])), index)


def _keep(deck: Deck, index: int, drops: bool = False) -> None:
    """Make this the deck. If that `drops` something, it can be undone."""
    view, memory = state.session().view, state.kept(_Memory)
    token = story.NAME if deck == story.story() else deck.to_token() if deck.scenes else ""
    memory.undone = (view[DECK], current()[1]) if drops and view.get(DECK) else None
    view |= {DECK: token, SCENE: str(index + 1)}


def _go(index: int) -> None:
    """Show a scene as it was kept. Undo brings back the experiment that was on show."""
    own, (deck, _) = state.session(), current()
    if not 0 <= index < len(deck.scenes):
        return
    scene = deck.scenes[index]
    challenge.leave()
    present = ",".join(scene.controls) if own.view.get(PRESENT) else ""
    choices = {name: x for name, x in scene.view.choices.items() if name not in OF_NO_SCENE}
    state.set_view(SCENE, str(index + 1))
    state.open_file(replace(scene.view, choices=choices | {PRESENT: present}))
    own.in_link = {name: x for name, x in own.view.items() if x}
    state.kept(_Memory).page = scene.view.page


def _this_view(caption: str, *controls: str) -> Scene:
    own, now, sweep = state.session(), state.editor_state(), state.kept(_Memory).sweep
    if own.page == "Sweeps" and not sweep:
        raise InputError("This sweep cannot be run, so it cannot be a scene.")
    choices = {name: x for name, x in own.in_link.items() if name not in OF_NO_SCENE}
    seen = Snapshot(EditorState(now.experiment, tuned=now.tuned, pins=now.pins), own.page, choices)
    swept = Sweep.of(*sweep) if sweep and own.page == "Sweeps" else None
    return Scene.of(seen, caption, *controls, sweep=swept)


def _telling_control(before: Scene | None) -> str:
    """The setting by which this view differs from the scene before, if there is one."""
    now = state.current()
    then = before.view.work.experiment if before else now
    offered = (x for x in sidebar.standing_alone(now) if x in then.settings() and x != "best")
    return next((x for x in offered if now.value(x) != then.value(x)), "heterogeneity")


def _files(deck: Deck) -> None:
    memory = state.kept(_Memory)
    if deck.scenes:
        url = f"{st.context.url or ''}?{urlencode({DECK: state.viewed(DECK, '')})}"
        st.code(url, language=None)
        if deck.needs_the_store and deck != story.story():
            st.caption("The deck is too large for a link, so this one works on this server only.")
        with st.container(horizontal=True):
            views.show("page/copy_button", "deck link", {"label": "Copy the link", "text": url})
            widgets.download("Save the deck", deck.to_json, "deck.json")
        if memory.handout and memory.handout[0] == deck:
            label = f"Save the handout ({len(memory.handout[1]) / 1e6:.1f} MB)"
            widgets.download(label, memory.handout[1], "deck.html", type="primary")
        else:
            try:
                seconds = deck_cost(deck).admitted().seconds
                label = f"Make an offline handout: about {duration(seconds)}"
                widgets.button(
                    label, partial(setattr, memory, "wants_handout", True), key="offline"
                )
            except InputError as error:
                text.refuse(error)

    def load(upload: Any) -> None:
        memory.incoming = upload.getvalue() if upload else None

    st.file_uploader(
        "Open a deck", "json", key="deck file", on_change=state.guarded(load, "deck file")
    )
