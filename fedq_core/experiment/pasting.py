"""Text that is pasted into the tables of a draft, as one change."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from fedq_core.base.checks import LONGEST_LABEL, InputError
from fedq_core.base.words import counted, shown
from fedq_core.experiment.drafts import GRAPH_STATES, MOST_ROWS, Draft
from fedq_core.formats import cells
from fedq_core.formats.headers import has_header
from fedq_core.formats.roles import role_of
from fedq_core.formats.rows import block_of
from fedq_core.formats.transition_table import TABLE

BLANK_ROW = ("", "", "", "", "", False)
LATTICE = [(x, y) for y in (0.5, 0.1, 0.9) for x in (0.1, 0.5, 0.9, 0.3, 0.7)]


def is_whole_table(text: str) -> bool:
    """With a header, the text says what its columns are, and is read as a file is."""
    return has_header(text, TABLE)


def with_outcomes_pasted(draft: Draft, text: str, row: int, column: int) -> Draft:
    """The cells land from that place on. States come and go with the rows that name them."""
    block, rows = _block(text, column, len(BLANK_ROW)), list(draft.rows)
    if block and role_of(heading := block[0][-1]) and 3 <= column + len(block[0]) - 1 <= 4:
        raise InputError(
            f"The paste begins with the heading {shown(heading)}. Paste the whole table with its "
            "header, or these cells without it. Nothing was changed."
        )
    row = min(row, len(rows))
    rows += [BLANK_ROW] * (row + len(block) - len(rows))
    for i, given in enumerate(block, row):
        new = [*rows[i][:5], str(rows[i][5])]
        new[column : column + len(given)] = map(cells.unescaped, given)
        state, action, after, chance, reward, ends = new
        rows[i] = state, action, after, chance, reward, _flag(ends)
    rows = [each for each in rows if any(each[:5])]
    named_before, named = (
        dict.fromkeys(filter(None, [x[0] for x in table] + [x[2] for x in table]))
        for table in (draft.rows, rows)
    )
    states = [each for each in draft.states if each[0] in named or each[0] not in named_before]
    known = {name for name, *_ in states}
    for name in named:
        if name not in known:
            states.append((name, *_free_place(states), 0))
    return _within_limits(draft, states=states, rows=rows, renamed=())


def with_states_pasted(draft: Draft, text: str, row: int, column: int) -> Draft:
    """Names, and beside them their weights as starts. Rows and agents follow a new name."""
    states, old = list(draft.states), [name for name, *_ in draft.states]
    for i, given in enumerate(_block(text, column, 2), min(row, len(states))):
        if i == len(states):
            states.append(("", *_free_place(states), 0))
        name, x, y, start = states[i]
        name = cells.unescaped(given[0]) if column == 0 else name
        if not 0 < len(name) <= LONGEST_LABEL:
            raise InputError(f"A name must have 1 to {LONGEST_LABEL} characters.")
        start = _weight(given[-1]) if column + len(given) == 2 else start
        states[i] = name, x, y, start
    names = [name for name, *_ in states]
    # Agents follow one new name after another, so none may be another state's old one.
    place = {name: i for i, name in reversed(list(enumerate(old + names[len(old) :])))}
    for i, name in enumerate(names):
        if place.setdefault(name, i) != i:
            raise InputError(f"The name {shown(name)} is taken. Nothing was changed.")
    new = {was: name for was, name in zip(old, names, strict=False) if was != name}
    rows = [(new.get(s, s), a, new.get(to, to), *rest) for s, a, to, *rest in draft.rows]
    return _within_limits(draft, states=states, rows=rows, renamed=list(new.items()))


def _weight(text: str) -> float:
    weight = cells.number(text)
    return weight if 0 <= weight <= 1 else float(_flag(text))


def _block(text: str, column: int, columns: int) -> list[list[str]]:
    if (lines := text.strip().count("\n") + 1) > MOST_ROWS:
        raise _too_long(lines)
    block = block_of(text, least=4)
    if (width := max(map(len, block), default=0)) > columns - column:
        raise InputError(
            f"The paste has {counted(width, 'column')}, but there is room for "
            f"{max(0, columns - column)}. Nothing was changed."
        )
    return block


def _flag(cell: str) -> bool:
    if math.isnan(value := cells.flag(cell)):
        raise InputError(f"{shown(cell)} must be true or false to be ticked. Nothing was changed.")
    return bool(value)


def _free_place(states: Sequence[tuple[str, float, float, float]]) -> tuple[float, float]:
    """The spot on a lattice that is farthest from the states, while a graph can show them."""
    if not 0 < len(states) < GRAPH_STATES:
        return LATTICE[0]
    gaps = (np.array(LATTICE)[:, None] - [(x, y) for _, x, y, _ in states]) * (2, 1)
    return LATTICE[np.linalg.norm(gaps, axis=2).min(axis=1).clip(max=0.75).round(9).argmax()]


def _within_limits(draft: Draft, **changes: Any) -> Draft:
    if (rows := max(len(changes["rows"]), len(changes["states"]))) > MOST_ROWS:
        raise _too_long(rows)
    return draft.replace(**changes)


def _too_long(rows: int) -> InputError:
    return InputError(
        f"A table holds {MOST_ROWS:,} rows, but this would have {rows:,}. Open it as a file."
    )
