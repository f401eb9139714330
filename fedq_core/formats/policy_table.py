"""Behaviour policies in a table: a row for each state and action, or a column for each action."""

import csv
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fedq_core.base.checks import Floats, InputError, Ints
from fedq_core.base.words import counted, listed, shown
from fedq_core.formats import cells, doubts, shorthand
from fedq_core.formats.answers import Answers, Question
from fedq_core.formats.documents import MAX_PAIRS, check_limit, check_version
from fedq_core.formats.headers import TableKind, find_sheet
from fedq_core.formats.roles import TITLES, WIDE, assigned
from fedq_core.formats.sheets import Sheet, each_read
from fedq_core.formats.steps import Steps
from fedq_core.markov.mdp import MDP, start_distribution
from fedq_core.markov.team import checked_policies, uniform_policy

UNKNOWN = -2  # a next state that the MDP lacks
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
    sheet = _find(data, mdp, answers)
    numeric = [role for role in ("probability", "start", "reward", "cost") if role in sheet]
    mark = sheet.mark([*numeric, *sheet.wide], answers)
    if "next_state" in sheet and "probability" not in sheet:
        return _estimated(sheet, mdp, mark, answers)
    sheet = doubts.with_one_spelling(sheet, answers, only=["agent"])
    state = _indices(sheet, "state", mdp.states, mark)
    agents, agent = sheet.groups("agent")
    check_limit("Agents × states × actions", len(agents) * mdp.available.size, MAX_PAIRS)

    policies = np.zeros((len(agents), *mdp.shape))
    if "action" in sheet:
        chance = sheet.numbers("probability", mark) if "probability" in sheet else 1.0
        np.add.at(policies, (agent, state, _indices(sheet, "action", mdp.actions, mark)), chance)
    for role, heading in sheet.wide.items():
        if (action := _Labels(mdp.actions).find(heading)) < 0:
            raise InputError(
                f"{shown(heading)} must be one of the MDP's actions ({listed(mdp.actions)}) to "
                "head its chances."
            )
        np.add.at(policies[..., action], (agent, state), sheet.numbers(role, mark, blank="0"))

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
        for name, _ in doubts.open_columns(sheet):
            roles = {"agent": "Agents"}
            if not sheet.wide and "probability" not in sheet:
                roles |= {"probability": "Probabilities", "next_state": "Next states, in a log"}
            if roles := {role: label for role, label in roles.items() if role not in sheet}:
                problem = f"{error} {shown(name)} was not used: what does it hold?"
                raise Question.about(name, problem, roles) from None
        raise
    if "start" not in sheet:
        doubts.ask_about_flags(sheet, {"start": "A start"})

    starts = np.zeros(policies.shape[:2])
    if "start" in sheet:
        np.maximum.at(starts, (agent, state), sheet.weights("start", mark))
        if cells.are_flags(set(sheet["start"])):
            starts /= np.maximum(1, starts.sum(axis=1, keepdims=True))
    for k in np.flatnonzero(starts.any(axis=1)):
        starts[k] = start_distribution(f"The start of agent {agents[k]}", starts[k], ~mdp.terminal)
    declared = {row[0]: row[1:] for row in sheet.above}
    if WHOLE_TEAM not in declared:
        return TeamFile(agents, policies, starts)
    check_version("".join(declared[WHOLE_TEAM]), 1)
    off = [k for k, name in enumerate(agents) if name in declared.get(OFF, ())]
    return TeamFile(agents, policies, starts, off)


def _find(data: bytes, mdp: MDP, answers: Answers) -> Sheet:
    states, actions = _Labels(mdp.states), _Labels(mdp.actions)

    def roles_of(row: list[str], given: Mapping[int, str | None]) -> list[str | None]:
        # An action can have a label such as 'a' or 's', so its own name comes first.
        wide = {i: WIDE for i, heading in enumerate(row) if actions.find(heading) >= 0}
        index = {0: "state"} if not row[0] and len(wide) == len(row) - 1 > 0 else {}  # as in pandas
        roles = assigned(row, {**index, **wide, **given})
        is_wide = WIDE in roles and not {"action", "probability", "next_state"} & set(roles)
        usual = assigned(row, given)
        return roles if is_wide and ("state" in roles or "state" not in usual) else usual

    def is_header(row: list[str]) -> bool:
        roles = roles_of(row, {})
        if "state" not in roles or not {"action", WIDE} & set(roles):
            return False
        heading = row[roles.index("state")]  # 's0, a, 1' is a row of data
        return heading.lower() == "state" or states.find(heading) < 0

    expected = (
        "Use the columns state, action and probability; or state and then one for each action "
        f"({listed(mdp.actions)}); or logged steps. Add an agent column for several agents."
    )
    sheet = find_sheet(data, TableKind(is_header, 2, False, expected), answers)
    roles = roles_of(sheet.header, sheet.given)
    sheet = sheet.using([None if role == "model" else role for role in roles], TITLES, answers)
    sheet.require(["state"] if sheet.wide else ["state", "action"], expected)
    return sheet


def _estimated(sheet: Sheet, mdp: MDP, mark: str, answers: Answers) -> TeamFile:
    if "reward" in sheet or "cost" in sheet:
        sheet = shorthand.without_terminal_rows(sheet)[0]
    sheet, no_next = shorthand.with_last_states(sheet)
    sheet = doubts.with_one_spelling(sheet, answers, only=["agent"])
    # An MDP that was estimated from this log lacks the states of which the log tells too little.
    states = _Labels(mdp.states, mark)
    state, after = (each_read(sheet[x], states.find).astype(int) for x in ("state", "next_state"))
    action, is_known = _indices(sheet, "action", mdp.actions, mark), after >= 0
    if len(bad := np.flatnonzero((state < 0) & ((is_known & ~no_next) | ~is_known.any()))):
        raise sheet.refusal("state", int(bad[0]), states.rule)
    if not is_known.any():
        raise sheet.refusal("next_state", 0, states.rule)
    doubts.ask_about_log(sheet, state + 1, action, after + 1)
    after = np.where(no_next, -1, np.where(is_known, after, UNKNOWN))
    steps = Steps.of(sheet, state, action, after, np.zeros(len(sheet)), mark)
    kept = (steps.state >= 0) & ((steps.after >= 0) | ((steps.after != UNKNOWN) & steps.ends))
    goes_on = (steps.after >= 0) & ~mdp.terminal[steps.after.clip(min=0)]
    kept &= mdp.available[steps.state, steps.action] | goes_on
    steps = replace(steps, after=steps.after.clip(min=0))
    file = TeamFile.estimated(steps.only(kept), mdp)
    lost = f" Left out: {counted(int((~kept).sum()), 'row')} with a state that the MDP lacks."
    return file if kept.all() else replace(file, note=file.note + lost)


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


class _Labels:
    """The MDP's states or actions, found by any spelling that only one of them has."""

    def __init__(self, labels: Sequence[str], mark: str = ".") -> None:
        self.mark, self.rule = mark, f"one of the MDP's ({listed(labels, 4)})"
        self.index = {label: i for i, label in enumerate(labels)}
        self.folded: dict[str, int] = {}
        for i, word in enumerate(map(cells.folded, labels)):
            self.folded[word] = -1 if word in self.folded else i

    def find(self, cell: str) -> int:
        """The index of the label that a cell spells, or −1."""
        if (label := cells.unescaped(cell)) in self.index:
            return self.index[label]
        whole = cells.digits_of(label, self.mark)
        return self.folded.get(str(int(whole)) if whole else cells.folded(label), -1)


def _indices(sheet: Sheet, role: str, labels: Sequence[str], mark: str) -> Ints:
    known = _Labels(labels, mark)
    found = each_read(sheet[role], known.find).astype(np.int64)
    if len(bad := np.flatnonzero(found < 0)):
        raise sheet.refusal(role, int(bad[0]), known.rule)
    return found
