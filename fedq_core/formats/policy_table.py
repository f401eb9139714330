"""Behaviour policies in a table: a row for each state and action, or a column for each action."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fedq_core.base.checks import Floats, InputError, Ints
from fedq_core.base.words import counted, listed, shown
from fedq_core.formats import cells, shorthand
from fedq_core.formats.answers import Answers
from fedq_core.formats.documents import MAX_PAIRS, check_limit, check_version
from fedq_core.formats.sheets import Sheet, find_sheet, roles_in
from fedq_core.formats.steps import Steps
from fedq_core.markov.mdp import MDP, start_distribution
from fedq_core.markov.team import checked_policies, uniform_policy

NEEDED = ("state", "action")
WHOLE_TEAM, OFF = "# fedq-team", "# off"


@dataclass(frozen=True, eq=False)
class TeamFile:
    names: list[str]  # from the agent column; one empty name if there is none
    policies: Floats  # (K, S, A)
    starts: Floats  # (K, S), with zeros for an agent whose start is not given
    off: list[int] | None = None  # given only by a file that says that it holds a whole team
    note: str = ""

    @classmethod
    def estimated(cls, steps: Steps, mdp: MDP) -> "TeamFile":
        policies, starts = steps.team(mdp)
        total = counted(int(steps.count.sum()), "step")
        note = (
            f"The policies are estimates: frequencies in {total}. "
            "In a state that it never saw, an agent acts uniformly."
        )
        return cls(steps.agents, checked_policies(mdp, policies), starts, note=note)


def read(data: bytes, mdp: MDP, answers: Answers) -> TeamFile:
    action_index = {label: a for a, label in enumerate(mdp.actions)}

    def roles_of(row: list[str]) -> dict[str, int]:
        # An action can have a label such as 'a' or 's', so its own name comes first.
        named = {column: _find(heading, action_index) for column, heading in enumerate(row)}
        wide = {f"action {a}": column for column, a in named.items() if a >= 0}
        others = roles_in([cell if named[i] < 0 else "" for i, cell in enumerate(row)])
        if wide and "state" in others and not {"action", "probability", "next_state"} & set(others):
            repeats = [
                column for column, a in named.items() if a >= 0 and column not in wide.values()
            ]
            return wide | others | ({"again": repeats[0]} if repeats else {})
        roles = roles_in(row)
        return roles if {"state", "action"} <= set(roles) else {}

    expected = (
        "Use the columns state, action and probability; or state and then one for each action "
        f"({listed(mdp.actions)}); or logged steps. Add an agent column for several agents."
    )
    sheet = find_sheet(data, lambda row: bool(roles_of(row)), NEEDED, expected, answers)
    sheet = sheet.using(roles_of(sheet.header))
    by_action = [role for role in sheet.roles if role.startswith("action ")]
    numeric = [role for role in ("probability", "start", "reward", "cost") if role in sheet]
    mark = sheet.mark(numeric + by_action, answers)
    if "next_state" in sheet and "probability" not in sheet:
        return _estimated(sheet, mdp, mark)
    state = _indices(sheet, "state", mdp.states, mark)
    agents, agent = sheet.groups("agent")
    check_limit("Agents × states × actions", len(agents) * mdp.available.size, MAX_PAIRS)

    policies = np.zeros((len(agents), *mdp.shape))
    if "action" in sheet:
        chance = sheet.numbers("probability", mark) if "probability" in sheet else 1.0
        np.add.at(policies, (agent, state, _indices(sheet, "action", mdp.actions, mark)), chance)
    for role in by_action:
        action = np.full_like(state, role.split()[1])
        np.add.at(policies, (agent, state, action), sheet.numbers(role, mark, blank="0"))

    listed_states = np.zeros(policies.shape[:2], bool)
    listed_states[agent, state] = True
    if len(missing := np.argwhere(~listed_states & mdp.live.any(axis=1))):
        k, s = missing[0]
        whose = f" for agent {agents[k]}" if agents[k] else ""
        raise InputError(
            f"The policy must cover state {mdp.states[s]}{whose}, but has no row for it."
        )
    # States that the start cannot reach may be left out.
    policies = np.where(listed_states[..., None], policies, uniform_policy(mdp))
    try:
        policies = checked_policies(mdp, policies)
    except InputError as error:
        if "agent" in sheet or not sheet.unused:
            raise
        raise InputError(
            f"{error} The column {shown(next(iter(sheet.unused)))} was not used: if it tells "
            "the agents apart, head it 'agent'."
        ) from None

    starts = np.zeros(policies.shape[:2])
    if "start" in sheet:
        np.maximum.at(starts, (agent, state), sheet.numbers("start", mark, blank="0"))
    for k in np.flatnonzero(starts.any(axis=1)):
        starts[k] = start_distribution(f"The start of agent {agents[k]}", starts[k], ~mdp.terminal)
    declared = {row[0]: row[1:] for row in sheet.above}
    if WHOLE_TEAM not in declared:
        return TeamFile(agents, policies, starts)
    check_version("".join(declared[WHOLE_TEAM]), 1)
    off = [k for k, name in enumerate(agents) if name in declared.get(OFF, ())]
    return TeamFile(agents, policies, starts, off)


def _estimated(sheet: Sheet, mdp: MDP, mark: str) -> TeamFile:
    if "reward" in sheet or "cost" in sheet:
        sheet = shorthand.without_terminal_rows(sheet)[0]
    state, action, after = (
        _indices(sheet, role, mdp.actions if role == "action" else mdp.states, mark)
        for role in ("state", "action", "next_state")
    )
    return TeamFile.estimated(Steps.of(sheet, state, action, after, mark), mdp)


def write(mdp: MDP, policies: Floats, starts: Floats, off: Sequence[int] = ()) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    states, actions = (list(map(cells.escaped, each)) for each in (mdp.states, mdp.actions))
    writer.writerows([[WHOLE_TEAM, 1], [OFF, *off]] if off else [[WHOLE_TEAM, 1]])
    writer.writerow(["agent", "state", "action", "probability", "start_chance"])
    writer.writerows(
        (k, states[s], actions[a], float(policies[k, s, a]), float(starts[k][s]))
        for k, s, a in np.argwhere(policies > 0).tolist()
    )
    return text.getvalue().encode("utf-8-sig")


def _find(cell: str, index: dict[str, int], mark: str = ".") -> int:
    """The index of the label that a cell spells, or −1."""
    label = cells.unescaped(cell)
    whole = cells.digits_of(label, mark) if len(label) < 30 else None
    spellings = [label, str(int(whole))] if whole else [label, label.lower()]
    return next((index[spelling] for spelling in spellings if spelling in index), -1)


def _indices(sheet: Sheet, role: str, labels: Sequence[str], mark: str) -> Ints:
    index = {label: i for i, label in enumerate(labels)}

    def find(cell: str) -> float:
        found = _find(cell, index, mark)
        return found if found >= 0 else np.nan

    return sheet.parsed(role, find, f"one of the MDP's ({listed(labels, 4)})").astype(np.int64)
