"""Shorter ways to write a transition table, spelt out as a row for each outcome."""

import math
import re
from dataclasses import replace

import numpy as np

from fedq_core.base.checks import Bools
from fedq_core.base.words import shown
from fedq_core.formats import cells
from fedq_core.formats.answers import Answers
from fedq_core.formats.documents import MAX_ROWS, check_limit
from fedq_core.formats.roles import ENDINGS, FLAGS, WIDE
from fedq_core.formats.sheets import Sheet

ANY = ("NA", "*")
TO = re.compile(r"(?i)^(?:p|prob|to|next)[ _.:]+(.+)|^p\((.+)\)$")


def with_wide_roles(sheet: Sheet, roles: list[str | None]) -> list[str | None]:
    """If the table has a column for each next state. Those may have any name, such as A or s1."""
    if not {"state", "action"} <= set(roles) or sheet.is_given("next_state"):
        return roles
    keys = roles.index("state"), roles.index("action")
    origins = set(sheet.table[keys[0]])
    targets = {
        column: name
        for column, name in enumerate(_states_named(sheet.header, origins))
        if name and column not in keys and sheet.given.get(column, WIDE) == WIDE
        if name in origins or roles[column] not in ("reward", "cost", *ENDINGS, "model", "agent")
        if all(cells.is_number(cell) for cell in sheet.table[column][:100] if cell)
    }
    named = origins & set(targets.values())
    is_long = {"next_state", "probability"} <= set(roles) and roles.index(
        "next_state"
    ) not in targets
    if is_long or 2 * len(named) <= len(origins - set(cells.MISSING)) - (len(named) > 1):
        return roles
    return [WIDE if column in targets else role for column, role in enumerate(roles)]


def from_wide(sheet: Sheet, answers: Answers) -> Sheet:
    columns = list(sheet.wide)
    mark = sheet.mark(columns, answers)
    chances = np.column_stack([sheet.numbers(role, mark, blank="0") for role in columns])
    chances[~chances.any(axis=1), 0] = math.nan  # kept, so that a row of zeros is refused
    row, target = np.nonzero(chances)
    labels = _states_named(list(sheet.wide.values()), set(sheet["state"]))
    after = [labels[j] for j in target]
    chance = [sheet[columns[j]][i] or "0" for i, j in zip(row, target, strict=True)]
    kept = sorted(set(range(len(sheet.header))) - {sheet.roles[role] for role in columns})
    long = replace(sheet, table=[sheet.table[i] for i in kept]).rows(row)
    roles = {role: kept.index(i) for role, i in sheet.roles.items() if i in kept}
    return replace(
        long,
        header=[*(sheet.names[i] for i in kept), "next state", "probability"],
        table=[*long.table, after, chance],
        roles=roles | {"next_state": len(kept), "probability": len(kept) + 1},
        given={kept.index(i): role for i, role in sheet.given.items() if i in kept},
    )


def _states_named(headings: list[str], states: set[str]) -> list[str]:
    """'P(dry)' and 'to DRY' name the state dry."""
    spelt = {cells.folded(state): state for state in sorted(states)}
    bare = [heading if heading in states else TO.sub(r"\1\2", heading) for heading in headings]
    return [name if name in states else spelt.get(cells.folded(name), name) for name in bare]


def without_terminal_rows(sheet: Sheet) -> tuple[Sheet, list[str]]:
    """A row with no action that leads nowhere else and pays nothing names a terminal state."""
    idle = [i for i, action in enumerate(sheet["action"]) if action in cells.MISSING]
    pay = sheet["reward" if "reward" in sheet else "cost"]
    entered = set(sheet["next_state"]) if idle else set()
    dropped = [
        i
        for i in idle
        if sheet["next_state"][i] in (*cells.MISSING, sheet["state"][i])
        and (pay[i] in cells.MISSING or cells.number(pay[i]) == 0)
        and sheet["state"][i] in entered
        and (not sheet["action"][i] or sheet["next_state"][i] != sheet["state"][i])
    ]
    if not dropped or len(dropped) == len(sheet):
        return sheet, []
    names = [sheet["state"][i] for i in dropped if sheet["state"][i]]
    return sheet.rows(np.delete(np.arange(len(sheet)), dropped)), names


def with_last_states(sheet: Sheet) -> tuple[Sheet, Bools]:
    """A flagged row needs no next state: its own stands in. Also gives the rows where it does."""
    missing = (set(cells.MISSING) & set(sheet["next_state"])) - (set(sheet["state"]) - {""})
    if not missing:
        return sheet, np.zeros(len(sheet), bool)
    flagged = np.logical_or.reduce([sheet.flags(role) for role in FLAGS])
    absent = flagged & [cell in missing for cell in sheet["next_state"]]
    rows = zip(sheet["state"], sheet["next_state"], absent.tolist(), strict=True)
    return sheet.with_columns(next_state=[s if no else after for s, after, no in rows]), absent


def with_wildcards_spelt_out(sheet: Sheet) -> tuple[Sheet, list[str]]:
    """R's packages write NA or * for any state or action. Rows that name theirs come first."""
    if "*" in (targets := sheet["next_state"]) and "*" not in sheet["state"]:
        raise sheet.refusal("next_state", targets.index("*"), "one state, with a row for each")
    any_state = [name for name in ANY if name in sheet["state"] and name not in targets]
    # Alone, NA is as likely to be an action of doing nothing.
    any_action = [name for name in ("*", *any_state) if name in sheet["action"]]
    notes = []
    for role, other, wild in (("action", "state", any_action), ("state", "action", any_state)):
        column = sheet[role]
        every = column + sheet["next_state"] if role == "state" else column
        if not wild or not (names := [x for x in dict.fromkeys(every) if x not in wild]):
            continue
        models = sheet["model"] if "model" in sheet else [""] * len(sheet)
        keys = list(zip(column, sheet[other], models, strict=True))
        own = set(keys)
        check_limit("The number of rows", sum(map(column.count, set(wild))) * len(names), MAX_ROWS)
        spelt = [
            (i, name)
            for i, (label, *rest) in enumerate(keys)
            for name in (names if label in wild else [label])
            if label not in wild or (name, *rest) not in own
        ]
        sheet = sheet.rows(np.array([i for i, _ in spelt]))
        sheet = sheet.with_columns(**{role: [name for _, name in spelt]})
        notes += [f"{shown(name)} was read as every {role}." for name in dict.fromkeys(wild)]
    for role in ("state", "action"):
        for name in filter(sheet[role].__contains__, ANY):
            notes.append(f"{shown(name)} was read as the name of one {role}, not as any.")
    return sheet, notes
