"""A table under its header, whose columns are read by their roles."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from fedq_core.base.checks import Bools, Floats, InputError, Ints
from fedq_core.base.progress import checkpoint
from fedq_core.base.words import listed, shown
from fedq_core.formats import cells
from fedq_core.formats.answers import Answers, Part, Preview, Question
from fedq_core.formats.roles import FLAGS, TITLES, WIDE
from fedq_core.formats.rows import UNCOMPUTED, cell_name

PREVIEWED_ROWS = 4


@dataclass(frozen=True, eq=False)
class Sheet:
    kind: str
    above: list[list[str]]  # the rows above the header
    header: list[str]  # empty headings, if the table has none
    table: list[list[str]]  # by column
    row_numbers: Ints
    likely_mark: str | None
    roles: Mapping[str, int] = field(default_factory=dict)  # the column of each that is used
    given: Mapping[int, str | None] = field(default_factory=dict)  # by the user, by column

    @cached_property
    def names(self) -> list[str]:
        """One for each column, though its heading is empty or repeated."""
        names: dict[str, None] = {}
        for number, heading in enumerate(self.header, 1):
            name = heading or f"column {number}"
            while name in names:
                name += f" (column {number})"
            names[name] = None
        return list(names)

    def using(
        self, roles: Sequence[str | None], titles: Mapping[str, str], answers: Answers
    ) -> "Sheet":
        """With a role for each column, as the user is shown. Wide ones are filed as 'wide 3'."""
        parts = [
            Part(name, role, [cell.replace(UNCOMPUTED, "=…") for cell in column[:PREVIEWED_ROWS]])
            for name, heading, role, column in zip(
                self.names, self.header, roles, self.table, strict=True
            )
            if heading or any(column)
        ]
        answers.show(Preview(parts, titles))
        used: dict[str, int] = {}
        for column, role in enumerate(roles):
            if role:
                self._refuse_errors(column)
                rival = {"reward": "cost", "cost": "reward"}.get(role, role)
                if (first := used.get(role, used.get(rival))) is None:
                    used[f"{WIDE} {column}" if role == WIDE else role] = column
                elif column in self.given or role not in (*FLAGS, "episode", "count"):
                    raise self._twice({first: str(roles[first]), column: role})
        return replace(self, roles=used)

    def _twice(self, roles: Mapping[int, str]) -> InputError:
        first, second = (shown(self.names[column]) for column in roles)
        if roles.keys() & self.given.keys():
            titles = listed(list(dict.fromkeys(TITLES[role] for role in roles.values())))
            return InputError(
                f"Only one column can hold the {titles}, but {first} and {second} do."
            )
        choices = {f"{self.names[i]}={role}": self.names[i] for i, role in roles.items()}
        return Question("columns", f"{second} means the same as {first}. Which is meant?", choices)

    def _refuse_errors(self, column: int) -> None:
        faulty = {cell for cell in set(self.table[column]) if cells.is_error(cell)}
        if not faulty:
            return
        row, cell = next(each for each in enumerate(self.table[column]) if each[1] in faulty)
        place = f"Cell {cell_name(self.row_numbers[row], column)}"
        if cell.startswith(UNCOMPUTED):
            raise InputError(
                f"{place} holds a formula with no stored value. Open the workbook in a "
                "spreadsheet, and save it again."
            )
        raise InputError(
            f"{place}, in row {self.row_numbers[row]} under {shown(self.names[column])}, holds "
            f"the spreadsheet's error {shown(cell)}. Mend its formula, or type its value."
        )

    def require(self, needed: Collection[str], expected: str, remark: str = "") -> None:
        """Ask for the first of these roles that no column has, after any `remark`."""
        if not (missing := [role for role in needed if role not in self]):
            return
        if any(self.header):
            found = listed([shown(heading, 30) for heading in self.header if heading], 8)
            lack = f"The table has the headings {found}, but no column for {listed(missing)}."
        else:
            lack = f"The table has no header, so nothing names its {listed(missing)}."
        if not (spare := [self.names[column] for column in self.unused]):
            raise InputError(f"{lack} {expected}")
        problem = f"Which column holds the {TITLES[missing[0]]}?"
        if remark:
            raise Question.which(missing[0], f"{remark} If it is a table: {problem}", spare)
        raise Question.which(missing[0], problem, spare, f"{lack} {expected}")

    def without(self, *roles: str) -> "Sheet":
        return replace(self, roles={r: i for r, i in self.roles.items() if r not in roles})

    def with_columns(self, **columns: list[str]) -> "Sheet":
        """With other cells for these roles."""
        changed = {self.roles[role]: column for role, column in columns.items()}
        return replace(self, table=[changed.get(i, old) for i, old in enumerate(self.table)])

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
        return self.names[self.roles[role]]

    def is_given(self, role: str) -> bool:
        return role in self.given.values()

    @property
    def wide(self) -> dict[str, str]:
        """The heading of each wide column, by the role under which it is filed."""
        return {role: self.header[i] for role, i in self.roles.items() if role.startswith(WIDE)}

    @property
    def unused(self) -> list[int]:
        """The columns that hold something, and have no role."""
        used = set(self.roles.values())
        return [i for i, column in enumerate(self.table) if i not in used and any(column)]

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
        in_percent = "%" in self.heading(role) and not role.startswith(WIDE)

        def read(cell: str) -> float:
            cell = cell or blank
            return cells.number(cell, mark) / (100 if in_percent and "%" not in cell else 1)

        return self.parsed(role, read, "a number, such as 0.25, 1/4 or 25%")

    def weights(self, role: str, mark: str) -> Floats:
        """Numbers, or flags."""
        if cells.are_flags(set(self[role])):
            return self.flags(role).astype(np.float64)
        if len(bad := np.flatnonzero((weights := self.numbers(role, mark, blank="0")) < 0)):
            raise self.refusal(role, int(bad[0]), "at least 0")
        return weights

    def flags(self, role: str) -> Bools:
        if role not in self:
            return np.zeros(len(self), bool)
        return self.parsed(role, cells.flag, "true or false") > 0

    def parsed(self, role: str, read: Callable[[str], float], rule: str) -> Floats:
        values = each_read(self[role], read)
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


def each_read(column: Sequence[str], read: Callable[[str], float]) -> Floats:
    """Equal cells are read once."""
    known = {}
    for count, cell in enumerate(set(column)):
        known[cell] = read(cell)
        if count % 4096 == 0:
            checkpoint()
    return np.fromiter(map(known.__getitem__, column), float, len(column))
