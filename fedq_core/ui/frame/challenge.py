"""The challenge that the address names: its locks, and the strip with its task and goals."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from fedq_core.base.checks import InputError, one_of
from fedq_core.base.words import marked_up
from fedq_core.experiment.history import EditorState
from fedq_core.experiment.naming import Case
from fedq_core.experiment.snapshot import Snapshot
from fedq_core.experiment.tokens import LINK
from fedq_core.figures.controls import Control
from fedq_core.teaching.challenges import Challenge, Goal, load_challenge
from fedq_core.teaching.lessons import challenge_files
from fedq_core.teaching.prose import as_html
from fedq_core.ui import state
from fedq_core.ui.kit import views, watching, work
from fedq_core.ui.state import CHALLENGE

# The setting behind a control, by the first word of its name, where the two differ.
SETTING_OF = {"best": "tuned", "own": "eta", "rows": "map", "columns": "map"}


@dataclass
class _Open:
    challenge: Challenge | None = None
    problem: str = ""  # why the one that is named cannot be read
    start: Case | None = None  # as it was when the visitor was last put there
    is_chosen: bool = False  # on another page, and not begun yet
    is_new: bool = True


def follow(place: Any) -> None:
    """Read the challenge afresh, as its file may have been edited, and hold the page to it.

    A page that shows no experiment has no `place` for it.
    """
    own, memory, name = state.session(), state.kept(_Open), state.viewed(CHALLENGE, "")
    if place is None:
        return
    memory.challenge, memory.problem, own.admit = None, "", lambda case: None
    if not name:
        return
    with place:
        watching.rerun_on_edit()
    try:
        files = challenge_files()
        memory.challenge = found = load_challenge(files[one_of("The challenge", name, files)])
    except InputError as error:
        memory.problem = str(error)
        return
    is_untouched = state.case() == memory.start and memory.start != found.start
    if memory.is_chosen or is_untouched:
        _restart(found)
    elif memory.is_new and LINK not in own.view:  # the challenge's own link
        _restart(found)
        state.forget_history()
    memory.is_new = memory.is_chosen = False
    own.admit = lambda case: _admit(found, case)


def begin(name: str) -> None:
    """Go to Explore, which opens on this challenge's start."""
    leave()
    own = state.session()
    own.view, own.leaving_for = state.carried() | {CHALLENGE: name}, "Explore"
    state.kept(_Open).is_chosen = True


def leave() -> None:
    own = state.session()
    own.view.pop(CHALLENGE, None)
    own.admit, state.kept(_Open).challenge = lambda case: None, None


def leave_unless_it_admits(case: Case) -> None:
    try:
        state.session().admit(case)
    except InputError:
        leave()


def is_open() -> bool:
    return state.kept(_Open).challenge is not None


def modes(every: tuple[str, ...]) -> list[str]:
    """Those of the workbench's modes in which something may be changed."""
    if not (found := state.kept(_Open).challenge):
        return list(every)
    world = [*found.start.experiment.environment.fields(), "gamma"]
    settings = {"world": world, "team": ["policies", "starts", "off", "focus", "pace"]}
    return [x for x in every if x not in settings or not all(map(found.is_locked, settings[x]))]


def first_free(settings: Iterable[str]) -> str:
    """The setting to have at hand where there is room for only one."""
    found = state.kept(_Open).challenge
    return next((x for x in settings if found and x in found.free), "heterogeneity")


def locked(controls: list[Control], only: Collection[str] = ()) -> list[Control]:
    """The same controls, with those that the challenge locks greyed out.

    Among an agent's controls, `only` names those that are settings of the experiment.
    """
    if not (found := state.kept(_Open).challenge):
        return controls
    e = state.current()
    known = only or {*e.fields(), *e.environment.fields(), "tuned"}

    def marked(control: Control) -> Control:
        word = control["name"].split()[0]
        name = SETTING_OF.get(word, word)
        if "controls" in control:
            return control | {"controls": locked(control["controls"])}
        is_locked = name == "preset" or (name in known and found.is_locked(name))
        return control | {"locked": True} if is_locked else control

    return list(map(marked, controls))


def strip() -> None:
    memory = state.kept(_Open)
    data: dict[str, Any] = {"titleHtml": "A challenge", "introductionHtml": "", "link": ""}
    goals, problem = list[Goal](), memory.problem
    if found := memory.challenge:
        data["titleHtml"] = as_html(found.title, inline=True)
        data["introductionHtml"] = as_html(found.introduction)
        try:
            goals = found.goals()
            _admit(found, state.case())
            data["link"] = _link()
            goals = _judged(found)
        except InputError as error:
            problem = str(error)
    elif not problem:
        return
    data["goals"] = [{"html": marked_up(str(goal)), "holds": goal.holds} for goal in goals]
    views.show("challenge/challenge_view", CHALLENGE, data | {"problem": problem}, handle)


def _judged(found: Challenge) -> list[Goal]:
    """Work that still waits for a click has no verdict."""
    found.cost(case := found.admitted(state.case())).admitted()
    if work.case_cost(case).needs_a_click:
        return found.goals()
    with work.page_run():
        return found.goals(work.compute(case, "error", "Checking the goals…"))


def _link() -> str:
    now, name = state.editor_state(), state.viewed(CHALLENGE, "")
    alone = EditorState(now.experiment, tuned=now.tuned)
    query = replace(state.snapshot(), work=alone, choices={CHALLENGE: name}).query()
    return f"{st.context.url or ''}?{urlencode(query)}"


def _admit(found: Challenge, case: Case) -> None:
    if found.admitted(case).tuned != bool(case.tuned):
        raise InputError("This challenge runs each method at its best η.")


def _restart(found: Challenge) -> None:
    state.kept(_Open).start = found.start
    start = EditorState(found.start.experiment, tuned=found.start.tuned)
    state.open_file(Snapshot(start, "Explore"))


def handle(event: Mapping[str, Any]) -> None:
    if event["action"] == "leave":
        leave()
    elif found := state.kept(_Open).challenge:
        _restart(found)
