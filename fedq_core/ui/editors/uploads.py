"""Open an MDP or a team from files or a paste. Nothing changes until its reading has been seen."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import streamlit as st

from fedq_core.base import checks
from fedq_core.base.words import listed
from fedq_core.experiment import pasting
from fedq_core.experiment.drafts import Draft
from fedq_core.experiment.environments import Environment, Table
from fedq_core.experiment.experiment import Experiment
from fedq_core.formats import policy_table
from fedq_core.formats.answers import Answers, Question
from fedq_core.formats.contents import FileContents
from fedq_core.formats.files import EVERY_MODEL, READ, describe, read_files
from fedq_core.formats.transition_table import TEMPLATE
from fedq_core.markov.mdp import MDP
from fedq_core.runs.budget import check_size
from fedq_core.runs.federation import build_environment
from fedq_core.runs.import_export import environment_in, logged_team, with_team_file
from fedq_core.ui import state
from fedq_core.ui.editors.interview import Source, interview
from fedq_core.ui.kit import text, widgets


@dataclass
class _Paste:
    table: Source | None = None  # with a header, and not yet used


@dataclass
class _Use:
    reading: object = None  # the one that all else here is about
    gamma: float | None = None
    left: Experiment | None = None  # by using it
    report: str = ""
    selected: list[int] | None = None  # the agents, for a policy that names none


@dataclass(frozen=True, eq=False)
class _Reading:
    found: FileContents
    world: Environment
    team: dict[str, Any]  # the settings of those who logged its steps
    about_team: list[str]


def open_mdp() -> None:
    """A box for files, and under it their reading."""
    label = "An MDP, logged steps, or several files of arrays"
    if uploads := st.file_uploader(label, accept_multiple_files=True, key="mdp files"):
        _review_mdp("file", Source.uploaded(uploads))
    else:
        text.say(READ, kind="note")
        widgets.download("A template to fill in", TEMPLATE, "template.csv")


def take_paste(event: Mapping[str, Any]) -> None:
    """The MDP editor's event. Bare cells land at once; a whole table waits for `review_paste`."""
    pasted, now = event["paste"], state.editor_state()
    if event["sheet"] == "Outcomes" and pasting.is_whole_table(pasted):
        state.kept(_Paste).table = Source.pasted(pasted)
        return
    draft = now.draft or Draft.of(now.experiment.environment, build_environment(now.experiment).mdp)
    land = (
        pasting.with_states_pasted if event["sheet"] == "States" else pasting.with_outcomes_pasted
    )
    state.adopt_draft(land(draft, pasted, event["row"], event["column"]))


def review_paste() -> None:
    """The reading of a pasted table. While there is one, the style sheet hides the editor."""
    if (paste := state.kept(_Paste)).table is None:
        return

    def close() -> None:
        paste.table = None

    with st.container(key="files"):
        with st.container(horizontal=True, vertical_alignment="center"):
            text.say("The pasted table, to take the place of this MDP", kind="title")
            widgets.button("Cancel", close, type="tertiary")
        _review_mdp("paste", paste.table, close)


def open_team(mdp: MDP, selected: Collection[int]) -> bool:
    """Boxes for a file and a paste, and under them the reading. Returns whether there is one."""
    upload = st.file_uploader("A table of policies: CSV, TSV or xlsx", key="policy file")
    pasted = "" if upload else st.text_area("Or paste it", key="policy paste", height=68)
    if not (upload or pasted.strip()):
        return False
    source = Source.uploaded([upload]) if upload else Source.pasted(pasted)
    file = interview("team", source, partial(policy_table.read, source.files[0], mdp), mdp.digest)
    if file is None:
        return True
    names = f": {listed(file.names)}" if file.names[0] else ", for the selected agents"
    count = len(file.names)
    text.say(f"{count:,} {'policy' if count == 1 else 'policies'}{names}. {file.note}", kind="note")

    def adopt() -> str:
        changed, report = with_team_file(state.current(), file, selected)
        state.keep_all()
        state.adopt_within_limits(changed)
        return report

    use = _use_of("team", file)
    if not file.names[0] and use.selected != list(selected):  # it can go to these agents too
        use.selected, use.left = list(selected), None
    _use_button("team", use, adopt)
    return True


def _review_mdp(key: str, source: Source, then: Callable[[], None] = lambda: None) -> None:
    if (reading := interview(key, source, partial(_read, source))) is None:
        return
    found, use = reading.found, _use_of(key, reading)
    if use.gamma is None and (found.gamma is None or 0 <= found.gamma < 1):
        use.gamma = state.current().gamma if found.gamma is None else found.gamma

    def adopt() -> str:
        """With an agent for each model, or with those who logged the steps."""
        now = state.current()
        agents = max(now.agents, len(found.models))
        moved = now.replace(environment=reading.world, gamma=use.gamma, agents=agents)
        check_size(changed := moved.replace(**reading.team))
        state.keep_all()
        state.start_afresh(changed)
        then()
        return "Imported."

    def set_gamma(value: float | None) -> None:
        use.gamma, use.left = None if value is None else checks.discount(value), None

    if use.gamma is None:
        text.say(f"The file's discount γ is {found.gamma:g}, but must be below 1.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        label = "Discount γ" if found.gamma is not None else "Discount γ, which the file lacks"
        widgets.tied(
            st.number_input,
            label,
            f"{key} gamma",
            use.gamma,
            set_gamma,
            format="%g",
            step=0.01,
            width=210,
        )
        _use_button(key, use, adopt, disabled=use.gamma is None)
    text.say(" · ".join(describe(found)), *found.mdp.notes, *reading.about_team, kind="note")
    if "map" in found.drawing and reading.world.kind != "grid":
        text.warn("The file's outcomes no longer match its grid, so it opens as a table.")


def _read(source: Source, answers: Answers) -> _Reading:
    """With γ = 0, so that choosing one does not read the file again."""
    try:
        found = read_files(source.files, replace(answers, gamma=0), source.names)
    except Question as question:
        if question.option == "model":
            question.choices = {EVERY_MODEL: "One for each agent", **question.choices}
        raise
    mdp = found.mdp
    if mdp.absorbing.any() and not (mdp.absorbing | mdp.terminal).all():
        names = listed(
            [name for name, stuck in zip(mdp.states, mdp.absorbing, strict=True) if stuck]
        )
        problem = (
            f"In {names}, every action loops back with reward 0. An agent that gets there stops "
            "learning. If that is a goal, let it end the episode: V* stays the same."
        )
        choices = {"True": "End the episode there", "False": "Leave it as it is"}
        found = found.with_terminal(answers.choice("terminal", problem, choices) == "True")
    check_size(state.current().replace(environment=Table.of(found.mdp), agents=1, off=()))
    return _Reading(found, environment_in(found), *logged_team(found))


def _use_of(key: str, reading: object) -> _Use:
    use = state.kept(_Use, key)
    if use.reading is not reading:
        use.reading, use.gamma, use.left = reading, None, None
    return use


def _use_button(key: str, use: _Use, adopt: Callable[[], str], disabled: bool = False) -> None:
    """Or what using it did, for as long as the experiment is as it left it."""

    def click() -> None:
        use.report, use.left = adopt(), state.current()

    if use.left == state.current() and not state.editor_state().draft:
        text.say(f"✓ {use.report}", kind="done")
    else:
        widgets.button("Use", click, type="primary", key=f"use {key}", disabled=disabled, width=90)
