"""Questions about a table: columns with no role that could change the answer, and twin labels."""

import difflib
import math
import re
from collections.abc import Collection, Iterator, Mapping

import numpy as np

from fedq_core.base.checks import Ints
from fedq_core.base.words import listed, shown
from fedq_core.formats import cells
from fedq_core.formats.answers import Answers, Question
from fedq_core.formats.roles import COUNTER, FLAGS, role_of
from fedq_core.formats.sheets import Sheet, coded, each_read
from fedq_core.formats.steps import JOINED

# Columns whose labels name the same things.
LABELLED = (("state", "next_state"), ("action",), ("agent",), ("model",))


def with_one_spelling(
    sheet: Sheet, answers: Answers, declared: Collection[str] = (), only: Collection[str] = ()
) -> Sheet:
    """Ask whether labels that differ only in case or spacing are the same. The first is kept.

    The file itself lists the `declared` ones as different. `only` names the roles to look at.
    """
    twins: dict[str, dict[str, str]] = {}
    for group in LABELLED:
        roles, first = (
            [role for role in group if role in sheet and role in (only or group)],
            dict[str, str](),
        )
        for label in dict.fromkeys(label for role in roles for label in dict.fromkeys(sheet[role])):
            twin = first.setdefault(cells.folded(label), label)
            if twin != label and not (twin in declared and label in declared):
                for role in roles:
                    twins.setdefault(role, {})[label] = twin
    if not twins:
        return sheet
    pairs = {f"{shown(b)} and {shown(a)}": None for each in twins.values() for a, b in each.items()}
    names = "; ".join(list(pairs)[:4]) + (
        f"; and {len(pairs) - 4:,} more" if len(pairs) > 4 else ""
    )
    problem = f"These labels differ only in case or spacing: {names}. Are they the same?"
    if answers.choice("labels", problem, {"same": "The same", "apart": "Different"}) == "apart":
        return sheet
    return sheet.with_columns(
        **{role: [same.get(cell, cell) for cell in sheet[role]] for role, same in twins.items()}
    )


def open_columns(sheet: Sheet) -> Iterator[tuple[str, list[str]]]:
    """The names and cells of the columns that have no role, unless the user said so."""
    for column in sheet.unused:
        if column not in sheet.given:
            yield sheet.names[column], sheet.table[column]


def ask_about_flags(sheet: Sheet, roles: Mapping[str, str]) -> None:
    """`roles` are what a column of flags could be in this kind of table, with their labels."""
    known = [sheet.flags(role) for role in FLAGS if role in sheet]
    for name, column in open_columns(sheet):
        is_explained = role_of(name) not in (None, *FLAGS) or _counts_rows(sheet, name, column)
        if is_explained or not cells.are_flags(words := set(column)):
            continue
        flags = each_read(column, cells.flag) > 0
        is_copy = role_of(name) and any(np.array_equal(flags, each) for each in known)
        if flags.any() and not is_copy:
            held = listed(sorted(filter(None, words))[:4])
            kinds = [label.lower() for label in roles.values()]
            asked = f"{', '.join(kinds)}, or neither" if len(kinds) > 1 else kinds[0]
            raise Question.about(name, f"{shown(name)} holds only {held}. Is it {asked}?", roles)


def ask_about_log(sheet: Sheet, state: Ints, action: Ints, after: Ints) -> None:
    """About columns that behave like probabilities, flags, counts, agents or episodes."""
    ending = "terminated" if "done" in sheet else "done"
    as_flags = {ending: "An ending", "truncated": "A time limit"}
    owner = sheet.groups("agent")[1]
    pair = _together(state, action, owner)
    # In a log the same step comes again and again, and in a model hardly ever.
    moves = _together(pair, after).max() + 1
    repeats, branches = 2 * moves <= len(sheet), moves > pair.max() + 1
    for name, column in open_columns(sheet):
        if not _counts_rows(sheet, name, column) and _is_probability(
            name, column, pair, repeats, branches
        ):
            problem = (
                f"The table has no column named probability, but {shown(name)} looks like one."
            )
            roles = {"probability": "Probabilities"}
            if cells.are_flags(set(column)):
                roles |= as_flags
            raise Question.about(name, problem, roles)

    ask_about_flags(sheet, as_flags)

    wanted = {} if "agent" in sheet else {"agent": "Agents"}
    if "episode" not in sheet and (wanted or not any(role in sheet for role in FLAGS)):
        wanted["episode"] = "Episodes"
    for name, column in open_columns(sheet):
        if _is_counter(sheet, name) or len(words := set(column)) == 1:
            continue
        if role_of(name) == "model" and "agent" in wanted:
            problem = f"{shown(name)} tells worlds apart, but the steps of a log estimate just one."
            raise Question.about(name, problem, {"agent": "Agents, in one world"})
        if any(cells.number(cell) % 1 > 0 for cell in column[:1000]):
            continue
        values = each_read(column, cells.number)
        group = coded(column, {word: i for i, word in enumerate(words)})
        if wanted and _tells_walks_apart(sheet, _together(owner, group), state, after):
            problem = f"{shown(name)} splits the steps into walks. Whose, or what, are they?"
            raise Question.about(name, problem, wanted)
        is_count = (values >= 1).all() and not (np.diff(values) == 1).all()
        if is_count and "count" not in sheet and not repeats and pair.max() + 1 < len(sheet):
            problem = f"{shown(name)} could say how many times each step was taken. Does it?"
            raise Question.about(name, problem, {"count": "It counts steps"})


def unused_note(sheet: Sheet) -> list[str]:
    names = [sheet.names[column] for column in sheet.unused]
    return [f"Columns that were not used: {listed(names)}."] if names else []


def _together(*codes: Ints) -> Ints:
    """A number from 0 for each combination of these."""
    group = np.zeros_like(codes[0])
    for each in codes:
        group = np.unique(group * (each.max() + 1) + each, return_inverse=True)[1]
    return group


def _is_counter(sheet: Sheet, name: str) -> bool:
    return bool(COUNTER.fullmatch(sheet.header[sheet.names.index(name)]))


def _counts_rows(sheet: Sheet, name: str, column: list[str]) -> bool:
    """A counter may happen to hold only 0 and 1. But T, or no heading, could be anything."""
    is_plain = len(sheet.header[sheet.names.index(name)]) > 1
    return _is_counter(sheet, name) and (is_plain or column == ["0", "1"])


def _is_probability(
    name: str, column: list[str], pair: Ints, repeats: bool, branches: bool
) -> bool:
    word = re.sub("[^a-z]", "", name.lower())
    if not repeats and ("prob" in word or difflib.get_close_matches(word, ["probability"], 1, 0.7)):
        return True
    if not all(0 <= cells.number(cell) <= 100 for cell in column[:100] if cell):
        return False
    values = np.nan_to_num(each_read(column, cells.number))
    sums = np.bincount(pair, values)
    near_one = np.isclose(sums, 1, atol=0.02) | np.isclose(sums, 100, atol=2)
    is_whole = (values == values.round()).all()
    if near_one.all() or (near_one.mean() >= 0.5 and not is_whole):
        return True
    # With several models in one table, every pair sums to as many.
    models = sums / (100 if is_whole else 1)
    is_even = np.allclose(models, max(1, round(models[0])), rtol=0.005)
    return bool(is_even and (np.ptp(values) > 0 or branches))


def _tells_walks_apart(sheet: Sheet, group: Ints, state: Ints, after: Ints) -> bool:
    """Whether each group's steps join up."""
    stops = ~np.isin(after, state)
    for role in FLAGS:
        stops |= sheet.flags(role)
    order = np.lexsort((sheet.groups("episode")[1], group))
    walk = _together(group, sheet.groups("episode")[1])[order]
    goes_on = (np.diff(walk) == 0) & ~stops[order][:-1]
    follows = (state[order][1:] == after[order][:-1])[goes_on]
    is_long = 2 * len(np.unique(group)) <= len(sheet)
    return is_long and len(follows) > 0 and follows.sum() >= math.ceil(JOINED * len(follows))
