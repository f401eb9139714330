"""Shorter ways to write a transition table, spelt out as a row for each outcome."""

import math
import re
from dataclasses import replace

import numpy as np

from fedq_core.base.words import listed, shown
from fedq_core.formats import cells
from fedq_core.formats.answers import Answers
from fedq_core.formats.documents import MAX_ROWS, check_limit
from fedq_core.formats.sheets import Sheet, role_of, roles_in

ANY = ("NA", "*")
TO = re.compile(r"(?i)^(?:p|prob|to|next)[ _.:]+(.+)|^p\((.+)\)$")


def from_wide(sheet: Sheet, answers: Answers) -> Sheet | None:
    """If it has a column for each next state. Those may have any name, such as A or s1."""
    first = roles_in(sheet.header)
    origins = set(sheet.table[first["state"]])
    folded = {name.casefold(): name for name in origins}

    def named_by(heading: str) -> str:
        name = heading if heading in origins else TO.sub(r"\1\2", heading)
        return name if name in origins else folded.get(name.casefold(), name)

    names = {
        column: named_by(heading)
        for column, heading in enumerate(sheet.header)
        if heading and column not in (first["state"], first["action"])
    }
    names = {i: name for i, name in names.items() if _holds_numbers(sheet.table[i][:100])}
    roles = {"state": first["state"], "action": first["action"]}
    for column, heading in enumerate(sheet.header):
        role = role_of(heading)
        if role in ("reward", "cost", "done", "model", "agent") and heading not in origins:
            roles[role] = column
    targets = {column: name for column, name in names.items() if column not in roles.values()}
    named = origins & set(targets.values())
    is_long = {"next_state", "probability"} <= first.keys() and first["next_state"] not in targets
    if is_long or 2 * len(named) <= len(origins - set(cells.MISSING)) - (len(named) > 1):
        return None

    columns = {f"to {column}": column for column in targets}
    sheet = sheet.using(roles | columns)
    mark = sheet.mark(list(columns), answers)
    chances = np.column_stack([sheet.numbers(role, mark, blank="0") for role in columns])
    chances[~chances.any(axis=1), 0] = math.nan  # kept, so that a row of zeros is refused
    row, target = np.nonzero(chances)
    places, labels = list(targets), list(targets.values())
    after = [labels[j] for j in target]
    chance = [sheet.table[places[j]][i] or "0" for i, j in zip(row, target, strict=True)]
    kept = [i for i in range(len(sheet.header)) if i not in targets]
    long = replace(sheet, table=[sheet.table[i] for i in kept]).rows(row)
    header = [*(sheet.header[i] for i in kept), "next state", "probability"]
    return replace(long, header=header, table=[*long.table, after, chance]).using(
        {role: kept.index(column) for role, column in roles.items()}
        | {"next_state": len(kept), "probability": len(kept) + 1}
    )


def _holds_numbers(column: list[str]) -> bool:
    return not any(math.isnan(cells.number(cell)) for cell in column if cell)


def without_terminal_rows(sheet: Sheet) -> tuple[Sheet, list[str]]:
    """A row with no action that leads nowhere else and pays nothing names a terminal state."""
    idle = [i for i, action in enumerate(sheet["action"]) if action in (*cells.MISSING, "-")]
    pay = sheet["reward" if "reward" in sheet else "cost"]
    entered = set(sheet["next_state"]) if idle else set()
    dropped = [
        i
        for i in idle
        if sheet["next_state"][i] in (*cells.MISSING, "-", sheet["state"][i])
        and (pay[i] in (*cells.MISSING, "-") or cells.number(pay[i]) == 0)
        and sheet["state"][i] in entered
        and (not sheet["action"][i] or sheet["next_state"][i] != sheet["state"][i])
    ]
    if not dropped or len(dropped) == len(sheet):
        return sheet, []
    names = [sheet["state"][i] for i in dropped if sheet["state"][i]]
    return sheet.rows(np.delete(np.arange(len(sheet)), dropped)), names


def with_wildcards_spelt_out(sheet: Sheet) -> tuple[Sheet, list[str]]:
    """R's packages write NA or * for any state. A state's own rows for an action come first."""
    origins, targets, notes = sheet["state"], sheet["next_state"], []
    wild = [name for name in ANY if name in origins and name not in targets]
    states = [name for name in dict.fromkeys(origins + targets) if name not in wild]
    if wild:
        models = sheet["model"] if "model" in sheet else [""] * len(sheet)
        pairs = list(zip(origins, sheet["action"], models, strict=True))
        own = set(pairs)
        check_limit("The number of rows", sum(map(origins.count, wild)) * len(states), MAX_ROWS)
        spelt = [
            (i, name)
            for i, (state, *rest) in enumerate(pairs)
            for name in (states if state in wild else [state])
            if state not in wild or (name, *rest) not in own
        ]
        sheet = sheet.rows(np.array([i for i, _ in spelt]))
        sheet["state"][:] = [name for _, name in spelt]
        notes.append(f"{listed([shown(name) for name in wild])} was read as every state.")
    for noun, labels in (("state", states), ("action", sheet["action"])):
        for name in ANY:
            if name in labels:
                notes.append(f"{shown(name)} was read as the name of one {noun}, not as any.")
    return sheet, notes
