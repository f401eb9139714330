"""Find the table in a CSV, TSV or xlsx file: by its usual headings, or else by its shape."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from statistics import mode

import numpy as np

from fedq_core.base.checks import InputError, Ints
from fedq_core.base.words import shown
from fedq_core.formats import cells
from fedq_core.formats.answers import Answers
from fedq_core.formats.documents import MAX_STATES, check_limit, check_lines, decode
from fedq_core.formats.roles import TITLES, assigned, roles_in
from fedq_core.formats.rows import MOST_CELLS, Rows, delimited_rows, is_workbook, workbook_rows
from fedq_core.formats.sheets import Sheet

HEADER_WITHIN = 50
TOTAL = re.compile(r"(?i)((grand )?totals?|sum|summe|gesamt):?")


class NoTable(InputError):
    pass


@dataclass(frozen=True)
class TableKind:
    is_header: Callable[[list[str]], bool]  # by its usual headings
    columns: int  # the fewest that it has
    has_numbers: bool  # in every row
    expected: str  # what to tell someone whose file has no such table


@dataclass(frozen=True)
class _Found:
    top: list[tuple[int, list[str]]]  # the first rows, with their numbers
    rest: Rows
    first: int  # of those rows, the first under the header
    header: list[str]


def find_sheet(data: bytes, kind: TableKind, answers: Answers) -> Sheet:
    """With the roles that the user gave, but none in use yet."""
    in_book = is_workbook(data)
    if not in_book:
        check_lines(data)
    text = "" if in_book else decode(data)
    found = _tables(
        workbook_rows(data, answers) if in_book else delimited_rows(text), kind, in_book
    )
    name = next(iter(found))
    if in_book and len(found) > 1:
        name = answers.choice("sheet", "Several sheets hold a table.", {n: n for n in found})
    if name != " ":
        check_limit("The number of cells", text.count(name), MOST_CELLS)
    table = found[name]
    above = [row for _, row in table.top[: table.first - any(table.header)]]
    form = f"xlsx, sheet {name}" if in_book else "TSV" if name == "\t" else "CSV"
    mark = "." if in_book or name == "," else None
    sheet = Sheet(form, above, table.header, [], np.zeros(0, np.int64), mark)
    given = answers.roles(sheet.names, TITLES)
    # Between commas, an extra cell is more likely half of a number than the name of a row.
    may_name_rows = not in_book and (name != "," or f'"{table.header[0]}"' in text[:1000])
    rows = chain(table.top[table.first :], table.rest)
    columns, numbers = _collect(table.header, assigned(table.header, given), rows, may_name_rows)
    return replace(sheet, table=columns, row_numbers=numbers, given=given)


def has_header(text: str, kind: TableKind) -> bool:
    try:
        return any(next(iter(_tables(delimited_rows(text), kind, False).values())).header)
    except NoTable:
        return False


def _tables(candidates: dict[str, Rows], kind: TableKind, in_book: bool) -> dict[str, _Found]:
    """Those of each sheet; or that of each delimiter, the likeliest first."""
    named, shaped, everything = {}, {}, list[list[str]]()
    for name, rows in candidates.items():
        top = []
        for number, row in rows:
            top.append((number, row))
            if kind.is_header(header := _headings(row, name)):
                named[name] = _Found(top, rows, len(top), header)
                break
            if len(top) == HEADER_WITHIN:
                break
        if named and not in_book:
            break
        everything += (lines := [row for _, row in top])
        if name not in named and (place := _by_shape(lines, name, kind)):
            shaped[name] = _Found(top, rows, *place)
    if not (named or shaped):
        likeliest = max(everything, key=lambda row: (len(roles_in(row)), len(row)), default=[])
        begins = f"The likeliest row is {shown(likeliest, 90)}." if likeliest else "It is empty."
        raise NoTable(f"The file has no header that names its columns. {begins} {kind.expected}")

    def numbers(name: str) -> int:
        return sum(cells.is_number(cell) for _, row in shaped[name].top for cell in row[:50])

    return named or {name: shaped[name] for name in sorted(shaped, key=numbers, reverse=True)}


def _by_shape(rows: list[list[str]], name: str, kind: TableKind) -> tuple[int, list[str]] | None:
    """The first row of data and the header, of a table whose headings are unknown or absent."""
    full = [i for i, row in enumerate(rows) if sum(map(bool, row)) >= kind.columns]
    usual = mode([len(rows[i]) for i in reversed(full)] or [0])
    full = [i for i in full if len(rows[i]) >= usual - 1]
    data = [i for i in full if any(map(cells.is_number, rows[i])) and rows[i][0][:1] != "#"]
    if not data:
        is_table = not kind.has_numbers and len(full) > 1 and name != " "
        return (full[0] + 1, _headings(rows[full[0]], name)) if is_table else None
    if _heads(rows[data[0]], [rows[i] for i in data[1:]]):
        return data[0] + 1, _headings(rows[data[0]], name)
    if not (earlier := [i for i in full if i < data[0]]):
        return data[0], [""] * max(len(rows[i]) for i in full)
    return earlier[-1] + 1, _headings(rows[earlier[-1]], name)


def _heads(row: list[str], body: list[list[str]]) -> bool:
    """Whether a row with numbers in it is a header all the same, as that of a wide table is."""
    filled = [cell for cell in row if cell]
    if len(filled) > 3 and filled == list(map(str, range(len(filled)))):  # pandas' default
        return bool(body)
    words = {
        cell: [each[i] for each in body if i < len(each)]
        for i, cell in enumerate(row)
        if cell not in cells.MISSING and not cells.is_number(cell)
    }
    is_over_numbers = any(under and all(map(cells.is_number, under)) for under in words.values())
    recurs = any(word in each for word in words for each in body)
    return is_over_numbers and not recurs and len(set(filled)) == len(filled)


def _headings(row: list[str], delimiter: str) -> list[str]:
    """T(s,a,s') is one heading, though it was typed without quotes. NumPy writes # before all."""
    headings: list[str] = []
    row = row[1:] if delimiter == " " and row[0] == "#" and len(row) > 1 else row
    for i, cell in enumerate(row):
        is_open = headings and headings[-1].count("(") > headings[-1].count(")")
        if is_open and len(delimiter) == 1 and any(re.match(r"[^(]*\)", x) for x in row[i : i + 3]):
            headings[-1] += delimiter + cell
        else:
            headings.append(cell)
    return headings


def _collect(
    header: list[str], roles: Sequence[str | None], rows: Rows, may_name_rows: bool
) -> tuple[list[list[str]], Ints]:
    width, least = len(header), max(2, len(set(roles) - {None}) - 1)
    flat: list[str] = []  # with a spare cell in each row, for R puts its name first
    numbers, too_long = list[int](), list[tuple[int, int]]()
    for number, row in rows:
        if row == header and not cells.is_number(row[-1]):
            continue
        if row[0].startswith(("#", "```")) and len(row) < least:
            continue
        if "---" in row[-1] and not "".join(row).strip(":-"):  # Markdown's rule under the header
            continue
        if row[0].startswith("# "):
            raise InputError(
                f"Row {number} could be a comment or data. Delete it, or put ' before its #."
            )
        if len(row) > width:
            too_long.append((number, len(row)))
            if len(row) > width + 1 or not may_name_rows or len(too_long) <= len(numbers):
                raise _too_long(width, *too_long[0])
        numbers.append(number)
        flat += row
        flat += [""] * (width + 1 - len(row))
        if len(flat) > MOST_CELLS:
            check_limit("The number of cells", len(flat), MOST_CELLS)
        if len(numbers) == 2 * MAX_STATES and "state" in roles:  # before millions more are read
            states = set(flat[roles.index("state") + bool(too_long) :: width + 1])
            check_limit("The number of states in the first rows", len(states), MAX_STATES)
    if not numbers:
        raise InputError("The table must have rows under its header, but has none.")
    table = [flat[column :: width + 1] for column in range(width + 1)]
    # In a log, the sums of the ids would pass for one more step.
    is_log = "next_state" in roles and "probability" not in roles
    if is_log and TOTAL.fullmatch(last := table[0][-1]) and flat.count(last) == 1:
        raise InputError(f"Row {numbers[-1]} holds totals, which are no step. Delete it.")
    if too_long and not len(too_long) == len(numbers) == len(set(table[0])):
        raise _too_long(width, *too_long[0])
    return table[1:] if too_long else table[:-1], np.array(numbers)


def _too_long(width: int, number: int, length: int) -> InputError:
    return InputError(
        f"Row {number} must have at most the header's {width} cells, but has {length}. "
        "A comma in a number or a label needs quotes around the cell."
    )
