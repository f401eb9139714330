"""The workbench's Team mode: what it shows, what its edits do, and its files."""

import re
import secrets
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from fedq_core.base.checks import InputError
from fedq_core.base.words import readable, shown
from fedq_core.experiment.experiment import Experiment
from fedq_core.experiment.setups import TEAMS
from fedq_core.explain.run import federation_caveats, mixing_time
from fedq_core.figures.controls import control, menu, remark, typed
from fedq_core.figures.explore import ALL_AT_ONCE
from fedq_core.figures.team_editor import PACE, about_agent, team_editor
from fedq_core.runs import import_export, team_edits
from fedq_core.runs.budget import mixing_cost, recruit_cost, writing_cost
from fedq_core.runs.federation import Federation, federation_of
from fedq_core.ui import state
from fedq_core.ui.editors import uploads
from fedq_core.ui.frame import challenge, changes, sidebar
from fedq_core.ui.kit import text, work

TEAM_HELP = """
- **Territories**: each agent keeps to its own part of the world.
- **Action specialists**: each favours one action, as in the paper.
- **Random policies**: each has random habits of its own.
- **Expert to novice**: from always optimal to wholly random.
- **Your team**: what any edit of an agent makes.
"""
WHO_HELP = "The agents to edit: a number, a list such as 0-3, 7, or all. Or shift-click their maps."


@dataclass
class _Mixing:
    is_wanted: bool = False


@dataclass
class _Added:
    """The agents that were added last. They are uniform until they have been designed."""

    before: Experiment | None = None  # without them, while they wait
    after: Experiment | None = None
    gesture: str = ""
    note: str = ""


def selected(experiment: Experiment) -> list[int]:
    """The agents that are being edited, which `agent` lists in the address."""
    named = state.viewed("agent", "0").split(",")
    agents = [int(each) for each in named if each.isascii() and each.isdecimal() and len(each) < 9]
    highest = experiment.agents - 1
    return [k for k in agents if k <= highest] or [highest if agents else 0]


def contents(e: Experiment, federation: Federation, editor: str) -> dict[str, Any]:
    agents = selected(e)
    designed = federation_of(e.replace(heterogeneity=1))  # which building the blend has cached
    data = team_editor(e, designed, agents)
    teams = {name: title for name, title in TEAMS.items() if name != "own" or e.policies}
    teams |= {title: title for title in state.earlier_teams()}
    title = "Agent" if len(agents) == 1 else f"{len(agents):,} agents"
    sentences = [*about_agent(e, designed, agents[0]), *federation_caveats(federation)]
    if e.heterogeneity < 1 and not designed.team.is_alike:
        share = readable(100 * (1 - e.heterogeneity))
        sentences.insert(0, f"Shown as designed. Each runs blended {share}% with the team's mean.")
    if (added := state.kept(_Added)).note and added.after == e and agents == [e.agents - 1]:
        sentences.insert(0, added.note)
    return data | {
        "editor": "file" if editor == "file" else "picture",
        "menu": menu("team", "Team", e.team, teams, help=TEAM_HELP),
        "wholeTeam": sidebar.dials(e, ["focus"]),
        "who": [
            control(
                "dial", "who", title, _listed(agents, e.agents), WHO_HELP, label="Agents to edit"
            ),
            control("switch", "on", "On", agents[0] not in e.off),
        ],
        "settings": challenge.locked(data["settings"], only=[PACE.name]),
        "remarks": [*map(remark, sentences), *_mixing(federation, agents[0])],
    }


def handle(edit: Mapping[str, Any]) -> None:
    e = state.current()
    agents = selected(e)
    match edit:
        case {"select": int(agent), "keepOthers": keep_others}:
            alike = _alike(e, agent)
            others = [k for k in agents if k not in alike] if keep_others else []
            _select(others if others and agent in agents else [*others, *alike])
            state.session().view |= {"mode": "team"}
        case {"change": {"set": "who", "value": text}}:
            _select(_agents_in(text, e.agents))
        case {"change": change}:
            changes.adopt(change, adjusted(e, change["set"], change["value"]))
        case {"mixing": True}:
            state.kept(_Mixing).is_wanted = True
        case {"refusedChance": text}:
            raise InputError(f"A probability must be a number from 0 to 1, but is {shown(text)}.")
        case {"kind": kind}:
            state.adopt_within_limits(team_edits.with_kind(e, agents, kind))
        case {"moves": moves}:
            state.adopt_within_limits(team_edits.with_moves(e, agents, dict(moves)))
        case {"territory": states, "inside": inside}:
            state.adopt_within_limits(team_edits.with_territory(e, agents, states, inside))
        case {"start": start}:
            state.adopt_within_limits(team_edits.with_start(e, agents, start))
        case {"add": None}:
            added = state.kept(_Added)
            if added.after != e or not added.before:
                added.before, added.gesture = None, secrets.token_hex()
            with state.gesture(added.gesture):
                state.adopt_within_limits(team_edits.with_another(e))
            added.before, added.after, added.note = added.before or e, state.current(), ""
            _select([e.agents])
        case {"add": like}:
            state.adopt_within_limits(team_edits.with_another(e, like))
            _select([e.agents])
        case {"remove": True}:
            state.adopt_within_limits(team_edits.without(e, agents))
            _select([max(0, agents[0] - 1)])


def design_the_added_agents() -> bool:
    """Make agents that were just added those that help most, unless there has been an edit since.

    That may take a while, so it follows the curves. Returns whether the page must be drawn again.
    """
    added = state.kept(_Added)
    if not (team := added.before) or added.after != state.current():
        added.before = None
        return False
    note = "The new agent is uniform, as the best next agent is too hard to find here."
    if challenge.is_open():
        note = "The new agent is uniform. In a challenge, designing it is up to you."
    elif (cost := recruit_cost(team)).is_slight:
        with suppress(InputError), work.gate(cost, "Designing the agent that helps most…"):
            while team.agents < state.current().agents:
                team = team_edits.with_recruit(team)
            with state.gesture(added.gesture):
                state.adopt(team)
                added.after = team
            note = "The new agent is designed to raise μ_avg the most."
    added.before, added.note = None, note
    return True


def files(experiment: Experiment) -> None:
    federation = work.federation(experiment)
    if not uploads.open_team(federation.built.mdp, selected(experiment)):
        text.say(
            "Use the columns state, action and probability, or state and one for each action; "
            "or open logged steps. "
            "An agent column says whose they are. Without one, they go to the selected agents.",
            kind="note",
        )
        make = partial(import_export.team_file, experiment)
        work.download("Save this team", writing_cost(federation.policies.size), make, "team.csv")


def adjusted(e: Experiment, name: str, value: Any) -> Experiment:
    """The experiment with a setting of the selected agents changed."""
    agents = selected(e)
    if name == "on":
        return team_edits.switched(e, agents, value)
    if name == PACE.name:
        return team_edits.with_pace(e, agents, typed(PACE, value))
    setting = team_edits.members(e)[agents[0]].policy.own_settings().get(name)
    return team_edits.with_setting(e, agents, name, typed(setting, value) if setting else value)


def _select(agents: list[int]) -> None:
    state.set_view("agent", ",".join(map(str, agents)))


def _alike(e: Experiment, agent: int) -> list[int]:
    """In a large team, one map stands for all the agents that are the same as its own."""
    if e.agents <= ALL_AT_ONCE or agent >= e.agents:
        return [agent]
    kinds = [(each, e.world_of(k), k in e.off) for k, each in enumerate(team_edits.members(e))]
    return [k for k, kind in enumerate(kinds) if kind == kinds[agent]]


def _listed(agents: list[int], everyone: int) -> str:
    return "all" if 1 < len(agents) == everyone else ", ".join(map(str, agents))


def _agents_in(text: str, everyone: int) -> list[int]:
    if text.strip().lower() == "all":
        return list(range(everyone))
    agents = list[int]()
    for part in re.sub(r"\s*[-–]\s*", "-", text).replace(",", " ").split() or [""]:
        ends = re.fullmatch(r"([0-9]{1,8})(?:-([0-9]{1,8}))?", part)
        if not ends or not int(ends[1]) <= (last := int(ends[2] or ends[1])) < everyone:
            raise InputError(f"The agents are 0 to {everyone - 1:,}, but this is {shown(text)}.")
        agents += range(int(ends[1]), last + 1)
    return list(dict.fromkeys(agents))


def _mixing(federation: Federation, agent: int) -> list[dict[str, Any]]:
    """The agent's mixing time is worked out at a click, so that no edit waits for it."""
    ids, memory = federation.team.ids.tolist(), state.kept(_Mixing)
    is_wanted, memory.is_wanted = memory.is_wanted, False
    if agent not in ids:
        return []
    if not is_wanted:
        return [remark("", "Its mixing time", {"team": {"mixing": True}})]
    with work.gate(mixing_cost(federation, agents=1), "Computing the mixing time…"):
        t_mix = mixing_time(federation.coverage.agent_t_mix(ids.index(agent)))
    return [remark(f"Its time to forget its start, t_mix, is {t_mix}.")]
