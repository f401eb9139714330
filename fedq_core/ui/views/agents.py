"""The parts of the Agents page."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import streamlit as st

from fedq_core.experiment.experiment import Experiment
from fedq_core.explain.run import mixing_time
from fedq_core.figures.team_editor import team_editor
from fedq_core.runs import import_export, team_edits
from fedq_core.runs.budget import mixing_cost, writing_cost
from fedq_core.runs.federation import Federation
from fedq_core.ui import state
from fedq_core.ui.editors import uploads
from fedq_core.ui.kit import text, views, work

QUICK_MIXING_PAIRS = 1200


def selected(experiment: Experiment) -> list[int]:
    """The selected agents, which `agent` lists in the address."""
    named = state.viewed("agent", "0").split(",")
    agents = [int(each) for each in named if each.isascii() and each.isdecimal() and len(each) < 9]
    first, highest = agents[0] if agents else 0, experiment.agents - 1
    return [k for k in agents if k <= highest] or [min(first, highest)]


def cards(experiment: Experiment, federation: Federation) -> None:
    contents = team_editor(experiment, federation, selected(experiment))
    views.show("team_editor/team_editor", "team-editor", contents, _handle_event)


def _handle_event(edit: Mapping[str, Any]) -> None:
    e, agents = state.current(), edit.get("agents", [])
    chosen = agents
    match edit:
        case {"kind": kind}:
            e = team_edits.with_kind(e, agents, kind)
        case {"setting": "pace", "value": value}:
            e = team_edits.with_pace(e, agents, value)
        case {"setting": name, "value": value}:
            e = team_edits.with_setting(e, agents, name, value)
        case {"moves": moves}:
            e = team_edits.with_moves(e, agents, dict(moves))
        case {"territory": states, "inside": inside}:
            e = team_edits.with_territory(e, agents, states, inside)
        case {"start": start}:
            e = team_edits.with_start(e, agents, start)
        case {"on": on}:
            e, chosen = team_edits.switched(e, agents, on), []
        case {"add": like}:
            e, chosen = team_edits.with_another(e, like), [e.agents]
        case {"remove": True}:
            e, chosen = team_edits.without(e, agents), [max(0, agents[0] - 1)]
    state.adopt_within_limits(e)
    if chosen:
        state.set_view("agent", ",".join(map(str, chosen)))


def mixing(experiment: Experiment, federation: Federation) -> None:
    agent, ids = selected(experiment)[0], federation.team.ids.tolist()
    quick = federation.built.mdp.available.size <= QUICK_MIXING_PAIRS
    if agent in ids and (quick or st.button(f"Compute the mixing time of agent {agent}")):
        with work.gate(mixing_cost(federation, agents=1), "Computing the mixing time…"):
            t_mix = mixing_time(federation.coverage.agent_t_mix(ids.index(agent)))
        text.say(f"Agent {agent}'s time to forget its start, t_mix, is {t_mix}.", kind="note")


def files(experiment: Experiment, federation: Federation) -> None:
    if not uploads.open_team(federation.built.mdp, selected(experiment)):
        text.say(
            "Use the columns state, action and probability, or state and one for each action; "
            "or open logged steps. "
            "An agent column says whose they are. Without one, they go to the selected agents.",
            kind="note",
        )
        rows = federation.policies.size
        make = partial(import_export.team_file, experiment)
        work.download("Save this team", writing_cost(rows), make, "team.csv")
