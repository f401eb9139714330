"""Find a table, by its header, in a CSV, TSV or xlsx file."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from fedq_core.base.checks import Floats, InputError, Ints
from fedq_core.base.progress import checkpoint
from fedq_core.base.words import listed, shown
from fedq_core.formats import cells
from fedq_core.formats.answers import Answers
from fedq_core.formats.documents import check_limit, decode
from fedq_core.formats.rows import MOST_CELLS, UNCOMPUTED, Rows, delimited_rows, workbook_rows

HEADER_WITHIN = 50

SPELLINGS = {
    "state": "state s from fromstate statefrom idstatefrom source sourcestate src currentstate "
    "current origin s0 st stateid idstate startstate obs observation",
    "action": "action a idaction actionid act at move",
    "next_state": "nextstate next statenext to tostate stateto idstateto sprime stateprime snext "
    "nexts sp ns s1 s2 st1 target targetstate destination dest dst successor newstate endstate "
    "nextstateid nextobs nextobservation",
    "probability": "probability prob p pr proba probabilities chance transitionprobability "
    "transitionprob pi",
    "reward": "reward r rewards rew payoff immediatereward",
    "cost": "cost costs",
    "done": "done terminal terminated ends end isterminal isdone",
    "model": "model idmodel modelid idoutcome world",
    "agent": "agent k idagent agentid client site",
    "start": "startchance",
    "episode": "episode episodeid ep trajectory trial",
    "truncated": "truncated timeout",
    "count": "count counts",
}
ROLES = {spelling: role for role, text in SPELLINGS.items() for spelling in text.split()}

LATER_ROLES = ("episode", "truncated", "count")  # a second column of these is passed over


def role_of(heading: str) -> str | None:
    """'Next state', 'next_state' and "s'" are one role. A remark in brackets is ignored."""
    if re.match(r"t ?\(.*[,|;]", heading[:100].lower()):  # a bare t is the time
        return "probability"
    word = re.sub(r"[(\[].*", "", heading[:100].lower())
    return ROLES.get(re.sub(r"[^a-z0-9]", "", re.sub("['’′]", "prime", word)))


def roles_in(row: Sequence[str]) -> dict[str, int]:
    """The column of each role. The second column of a role is filed under 'again'."""
    roles: dict[str, int] = {}
    for column, heading in enumerate(row):
        if (role := role_of(heading)) and not (role in roles and role in LATER_ROLES):
            roles["again" if role in roles else role] = column
    return roles


@dataclass(frozen=True, eq=False)
class Sheet:
    kind: str
    above: list[list[str]]  # the rows above the header
    header: list[str]
    table: list[list[str]]  # by column
    row_numbers: Ints
    likely_mark: str | None
    roles: Mapping[str, int] = field(default_factory=dict)  # the column of each that is used

    def using(self, roles: Mapping[str, int]) -> "Sheet":
        if "again" in roles:
            raise InputError(
                f"Each column must appear once, but {shown(self.header[roles['again']])} "
                "means the same as an earlier one. Remove or rename one of them."
            )
        for column in roles.values() if self.kind.startswith("xlsx") else ():
            for cell in self.table[column]:
                if cell.startswith(UNCOMPUTED):
                    raise InputError(
                        f"Cell {cell[1:]} holds a formula with no stored value. Open the "
                        "workbook in a spreadsheet, and save it again."
                    )
        return replace(self, roles=roles)

    def rows(self, kept: Ints) -> "Sheet":
        at = kept.tolist()
        table = [[column[i] for i in at] for column in self.table]
        return replace(self, table=table, row_numbers=self.row_numbers[kept])

    def __len__(self) -> int:
        return len(self.row_numbers)

    def __contains__(self, role: str) -> bool:
        return role in self.roles

    def __getitem__(self, role: str) -> list[str]:
        return self.table[self.roles[role]]

    def heading(self, role: str) -> str:
        return self.header[self.roles[role]]

    @property
    def unused(self) -> dict[str, list[str]]:
        """The other columns, by their headings."""
        used = set(self.roles.values())
        return {name: self.table[i] for i, name in enumerate(self.header) if name and i not in used}

    def labels(self, role: str) -> list[str]:
        if "" in (column := self[role]):
            raise self.refusal(role, column.index(""), "filled in")
        return column

    def groups(self, role: str) -> tuple[list[str], Ints]:
        """The names in a column, and each row's among them. Without that column, all are one."""
        if role not in self:
            return [""], np.zeros(len(self), np.int64)
        names, index = cells.index_labels(self.labels(role))
        return names, coded(self[role], index)

    def mark(self, roles: Sequence[str], answers: Answers) -> str:
        """The decimal mark of these columns of numbers, and of ids such as 1,000."""
        distinct = dict.fromkeys(cell for role in roles for cell in dict.fromkeys(self[role]))
        ids = {cell for role in ("state", "next_state") if role in self for cell in set(self[role])}
        if all(map(cells.WHOLE.fullmatch, ids)) and not self.likely_mark:
            distinct |= dict.fromkeys(sorted(filter(cells.THOUSAND_OR_FRACTION.fullmatch, ids)))
        return cells.decimal_mark(distinct, self.likely_mark, answers)

    def numbers(self, role: str, mark: str, blank: str = "") -> Floats:
        """A heading with % holds percentages. `blank` stands for an empty cell."""
        in_percent = "%" in self.heading(role) and " " not in role

        def read(cell: str) -> float:
            cell = cell or blank
            return cells.number(f"{cell}%" if in_percent and "%" not in cell else cell, mark)

        return self.parsed(role, read, "a number, such as 0.25, 1/4 or 25%")

    def flags(self, role: str) -> np.ndarray:
        if role not in self:
            return np.zeros(len(self), bool)
        return self.parsed(role, cells.flag, "true or false") > 0

    def parsed(self, role: str, read: Callable[[str], float], rule: str) -> Floats:
        known = {}
        for count, cell in enumerate(set(self[role])):
            known[cell] = read(cell)
            if count % 4096 == 0:
                checkpoint()
        values = np.fromiter(map(known.__getitem__, self[role]), float, len(self))
        if len(bad := np.flatnonzero(~np.isfinite(values))):
            raise self.refusal(role, int(bad[0]), rule)
        return values

    def refusal(self, role: str, index: int, rule: str) -> InputError:
        cell = self[role][index]
        is_date = re.fullmatch(r"\d{4}-\d\d-\d\d.*|\d\d?-[A-Z][a-z]{2}", cell)
        return InputError(
            f"In row {self.row_numbers[index]}, {shown(self.heading(role))} must be {rule}, "
            f"but is {shown(cell) if cell else 'empty'}."
            + (" The spreadsheet took it for a date: type it as a decimal." if is_date else "")
        )


def coded(column: Sequence[str], index: Mapping[str, int]) -> Ints:
    return np.fromiter(map(index.__getitem__, column), np.int64, len(column))


class NoHeader(InputError):
    pass


def lacking(header: Sequence[str], needed: Collection[str]) -> str:
    """What a header has, and which of the `needed` roles it has not."""
    missing = [role for role in needed if role not in roles_in(header)]
    found = listed([shown(heading, 30) for heading in header if heading], 8)
    return f"has the headings {found}, but no column for {listed(missing)}"


def find_sheet(
    data: bytes,
    is_header: Callable[[list[str]], bool],
    needed: Collection[str],
    expected: str,
    answers: Answers,
) -> Sheet:
    """`needed` and `expected` say what the header should be, for when there is none."""
    is_workbook = data.startswith(b"PK\x03\x04")
    text = "" if is_workbook else decode(data)
    candidates = workbook_rows(data) if is_workbook else delimited_rows(text)
    found, tops = {}, []
    for name, rows in candidates.items():
        tops.append(above := list[list[str]]())
        for _, row in islice(rows, HEADER_WITHIN):
            if is_header(header := _rejoined(row, name)):
                found[name] = above, header, rows
                break
            above.append(row)
        if found and not is_workbook:
            break
    if not found:
        likeliest = max((row for top in tops for row in top), key=_promise, default=[])
        if len(roles_in(likeliest)) > 1 and not set(needed) <= set(roles_in(likeliest)):
            raise InputError(f"The table {lacking(likeliest, needed)}. {expected}")
        begins = f"The likeliest row is {shown(likeliest, 90)}." if likeliest else "It is empty."
        raise NoHeader(f"The file has no header that names its columns. {begins} {expected}")
    name = next(iter(found))
    if is_workbook and len(found) > 1:
        name = answers.choice("sheet", "Several sheets hold a table.", {n: n for n in found})
    kind = f"xlsx, sheet {name}" if is_workbook else "TSV" if name == "\t" else "CSV"
    above, header, rows = found[name]
    # Between commas, an extra cell is more likely half of a number than the name of a row.
    may_name_rows = not is_workbook and (name != "," or f'"{header[0]}"' in text[:1000])
    header, table, numbers = _collect(header, rows, may_name_rows)
    return Sheet(kind, above, header, table, numbers, "." if is_workbook or name == "," else None)


def _promise(row: list[str]) -> tuple[int, int]:
    return len(roles_in(row)), len(row)


def _rejoined(row: list[str], delimiter: str) -> list[str]:
    """T(s,a,s') is one heading, though it was typed without quotes."""
    headings: list[str] = []
    for i, cell in enumerate(row):
        is_open = headings and headings[-1].count("(") > headings[-1].count(")")
        if is_open and len(delimiter) == 1 and any(re.match(r"[^(]*\)", x) for x in row[i : i + 3]):
            headings[-1] += delimiter + cell
        else:
            headings.append(cell)
    return headings


def _collect(
    header: list[str], rows: Rows, may_name_rows: bool
) -> tuple[list[str], list[list[str]], Ints]:
    width, least = len(header), max(2, len(roles_in(header)) - 1)
    flat: list[str] = []  # with a spare cell in each row, for R puts its name first
    numbers, too_long = list[int](), list[tuple[int, int]]()
    for number, row in rows:
        if row == header or (row[0].startswith(("#", "```")) and len(row) < least):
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
    if not numbers:
        raise InputError("The table must have rows under its header, but has none.")
    table = [flat[column :: width + 1] for column in range(width + 1)]
    if too_long and not len(too_long) == len(numbers) == len(set(table[0])):
        raise _too_long(width, *too_long[0])
    return header, table[1:] if too_long else table[:-1], np.array(numbers)


def _too_long(width: int, number: int, length: int) -> InputError:
    return InputError(
        f"Row {number} must have at most the header's {width} cells, but has {length}. "
        "A comma in a number or a label needs quotes around the cell."
    )
