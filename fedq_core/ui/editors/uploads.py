"""Read uploaded files, asking whatever they leave open."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from fedq_core.base.checks import InputError
from fedq_core.base.words import listed
from fedq_core.experiment.environments import Table
from fedq_core.experiment.experiment import Experiment
from fedq_core.formats.answers import Answers, Question
from fedq_core.formats.files import EVERY_MODEL, READ, describe, read_files
from fedq_core.formats.transition_table import TEMPLATE
from fedq_core.runs.budget import check_size, reading_cost
from fedq_core.runs.import_export import environment_in, logged_team
from fedq_core.ui import state
from fedq_core.ui.kit import text, widgets, work

Value = TypeVar("Value")

LABELS = {
    "gamma": "Discount γ",
    "order": "Order of the axes",
    "payoff": "What the array holds",
    "decimal": "Decimal mark",
    "sheet": "Sheet",
    "model": "Model",
    "terminal": "Those states",
}


@dataclass
class _Uploads:
    identity: str = ""  # of the files that were last read
    attempts: dict[Answers, Any] = field(default_factory=dict)
    imported: tuple[str, str] | None = None
    left: Experiment | None = None  # by that import
    described: dict[str, Any] = field(default_factory=dict)  # the last MDP file, as settings


def interview(
    uploads: Sequence[Any], read: Callable[[list[bytes], Answers], Value], basis: str = ""
) -> Value | None:
    """What `read` makes of the uploads, or None while a question is open or they are refused.

    They are read again only if they change, or `basis`, which names what else `read` depends on.
    """
    identity, answers = _identity(uploads) + basis, Answers()
    memory = state.kept(_Uploads)
    if memory.identity != identity:
        memory.identity, memory.attempts = identity, {}
    while True:
        if answers not in memory.attempts:
            try:
                files = [upload.getvalue() for upload in uploads]
                with work.gate(reading_cost(files), "Reading the file…"):
                    attempt: Any = read(files, answers)
            except InputError as error:
                attempt = error.with_traceback(None)
            # Questions are cheap to keep; of the large results, only the last.
            questions = {a: q for a, q in memory.attempts.items() if isinstance(q, Question)}
            memory.attempts = questions | {answers: attempt}
        attempt = memory.attempts[answers]
        if isinstance(attempt, Question):
            if (answer := _ask(attempt, f"{attempt.option} {identity}")) is None:
                return None
            answers = replace(answers, **{attempt.option: answer})
        elif isinstance(attempt, InputError):
            text.refuse(attempt)
            return None
        else:
            return attempt


def take(
    uploads: Sequence[Any],
    contents: str,
    change: Callable[[Experiment], Experiment],
    keep: Callable[[Experiment], None] = state.start_afresh,
) -> bool:
    """Import a file once. Returns whether the experiment is still as the file left it."""
    memory, identity = state.kept(_Uploads), (_identity(uploads), contents)

    def adopt() -> None:
        check_size(changed := change(state.current()))
        keep(changed)
        memory.imported, memory.left = identity, state.current()

    if memory.imported != identity:
        adopt()
        st.rerun()
    if state.current() == memory.left or change(state.current()) == state.current():
        return True
    text.say("The experiment has changed since this file was imported.")
    widgets.button("Import it again", adopt)
    return False


def _identity(uploads: Sequence[Any]) -> str:
    return " ".join(upload.file_id for upload in uploads)


def _ask(question: Question, key: str) -> Any:
    text.say(question.problem)
    label, choices = LABELS[question.option], question.choices
    if not choices:
        return st.number_input(
            label, value=None, step=0.01, format="%g", placeholder="such as 0.95", key=key
        )
    if question.option == "model":
        choices = {EVERY_MODEL: "One for each agent", **choices}
    return st.selectbox(label, choices, index=None, format_func=choices.__getitem__, key=key)


def open_mdp() -> None:
    uploads = st.file_uploader(
        "An MDP, logged steps, or several files of arrays",
        accept_multiple_files=True,
        key="mdp files",
    )
    if not uploads:
        text.say(READ, kind="note")
        widgets.download("A template to fill in", TEMPLATE, "template.csv")
        return
    if (
        found := interview(uploads, partial(read_files, names=[each.name for each in uploads]))
    ) is None:
        return
    if (absorbing := found.mdp.absorbing).any() and not (absorbing | found.mdp.terminal).all():
        names = listed(
            [state for state, stuck in zip(found.mdp.states, absorbing, strict=True) if stuck]
        )
        problem = (
            f"In {names}, every action loops back with reward 0. An agent that gets there stops "
            "learning. If that is a goal, let it end the episode: V* stays the same."
        )
        choices = {"terminal": "End the episode there", "keep": "Leave it as it is"}
        if (
            answer := _ask(Question("terminal", problem, choices), f"terminal {uploads[0].file_id}")
        ) is None:
            return
        found = found.with_terminal(answer == "terminal")

    memory, key = state.kept(_Uploads), found.mdp.digest + _identity(uploads)
    if key not in memory.described:
        check_size(state.current().replace(environment=Table.of(found.mdp), agents=1, off=()))
        memory.described = {key: (environment_in(found), *logged_team(found))}
    world, team, about_team = memory.described[key]
    contents = " ".join(mdp.digest for mdp in found.models.values())

    def move_in(now: Experiment) -> Experiment:
        """With an agent for each model, or with those who logged the steps."""
        agents = max(now.agents, len(found.models))
        return now.replace(environment=world, gamma=found.mdp.gamma, agents=agents).replace(**team)

    if take(uploads, contents, move_in):
        st.success("Imported. This is what was understood:", icon=":material/check:")
        text.say(*describe(found), *about_team, kind="note")
        if "map" in found.drawing and world.kind != "grid":
            text.warn("The file's outcomes no longer match its grid, so it opens as a table.")
