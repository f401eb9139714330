"""The rows of a CSV, TSV or xlsx file, as tidy text."""

import csv
import datetime
import io
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Any

from fedq_core.base.checks import one_of
from fedq_core.base.progress import checkpoint
from fedq_core.formats.answers import Answers
from fedq_core.formats.documents import MAX_ROWS, check_limit, damaged, open_archive
from fedq_core.markov.mdp import tidy_label

Rows = Iterator[tuple[int, list[str]]]  # with their numbers in the file

DELIMITERS = ",;\t| "
MOST_CELLS = 10 * MAX_ROWS
UNCOMPUTED = "\ue000"  # stands for a formula whose value was never stored

# Its reader warns of styles and extensions that it drops, which do not matter here.
warnings.filterwarnings(
    "ignore", category=UserWarning, module=r"openpyxl\.(styles|worksheet|reader)"
)


def delimited_rows(text: str) -> dict[str, Rows]:
    """As each delimiter would have them."""

    def rows(delimiter: str) -> Iterator[list[str]]:
        lines = (line[0] for line in re.finditer(r"[^\r\n]*(?:\r*\n|\r|$)", text))
        return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)

    return {delimiter: _tidy(rows(delimiter), "table") for delimiter in DELIMITERS}


def block_of(text: str, least: int) -> list[list[str]]:
    """Pasted cells: between tabs, or else between what splits each line into the `least` cells."""
    by_delimiter = delimited_rows(text)
    for delimiter in "" if "\t" in text else ";,| ":
        rows = [row for _, row in by_delimiter[delimiter]]
        if all(len(row) >= least for row in rows):
            return rows
    return [row for _, row in by_delimiter["\t"]]


def is_workbook(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04")


def cell_name(row: int, column: int) -> str:
    """As a spreadsheet has it, for a row counted from 1 and a column counted from 0."""
    from openpyxl.utils import get_column_letter

    return (
        f"{get_column_letter(column + 1)}{row}" if column < 16_384 else f"{column + 1} of row {row}"
    )


def workbook_rows(
    data: bytes, answers: Answers, spell: Callable[[str], str] = tidy_label
) -> dict[str, Rows]:
    """Of each sheet, or of the one that the user chose."""
    import openpyxl

    def cells(book: Any, name: str) -> Iterator[Sequence[Any]]:
        book[name].reset_dimensions()
        yield from book[name].iter_rows()

    def rows(name: str) -> Iterator[list[str]]:
        if len(books) == 1:
            return (list(map(_text, row, row)) for row in cells(books[0], name))
        both = zip(*(cells(book, name) for book in books), strict=True)
        return (list(map(_text, values, formulas)) for values, formulas in both)

    with open_archive(data) as archive, damaged("workbook"):
        parts = (archive.read(name) for name in archive.namelist() if "worksheets/" in name)
        has_formulas = any(re.search(rb"[<:]f[ >]", part) for part in parts)
        books = [
            openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=values)
            for values in ((True, False) if has_formulas else (True,))
        ]
        names = [sheet.title for sheet in books[0].worksheets]
        names = names if answers.sheet is None else [one_of("sheet", answers.sheet, names)]
        return {name: _tidy(rows(name), "workbook", spell) for name in names}


def _text(cell: Any, formula: Any) -> str:
    value = cell.value
    if value is None:
        uncomputed = formula.data_type == "f" and cell.data_type == "n"
        return UNCOMPUTED if uncomputed else ""
    if isinstance(value, datetime.date):
        return value.isoformat()
    if cell.data_type == "n" and "%" in re.sub(r'"[^"]*"|\\.', "", cell.number_format):
        return f"{Decimal(str(value)).scaleb(2):f}%"
    return str(value)


def _tidy(
    rows: Iterable[Sequence[str]], kind: str, spell: Callable[[str], str] = tidy_label
) -> Rows:
    """Without padding, blank rows and trailing blank cells."""
    tidy, count = lru_cache(2**16)(spell), 0  # equal cells then share their memory too
    with damaged(kind):
        for number, raw in enumerate(rows, 1):
            row = list(map(tidy, raw))
            count += len(row)
            while row and not row[-1]:
                row.pop()
            if row:
                yield number, row
            if number % 64 == 0:
                check_limit("The number of rows", number, MAX_ROWS)
                check_limit("The number of cells", count, MOST_CELLS)
                checkpoint()
