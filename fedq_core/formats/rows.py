"""The rows of a CSV, TSV or xlsx file, as tidy text."""

import csv
import datetime
import io
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Any

from fedq_core.base.progress import checkpoint
from fedq_core.formats.documents import MAX_ROWS, check_limit, damaged, open_archive
from fedq_core.markov.mdp import tidy_label

Rows = Iterator[tuple[int, list[str]]]  # with their numbers in the file

DELIMITERS = ",;\t| "
MOST_CELLS = 10 * MAX_ROWS
UNCOMPUTED = "\ue000"  # then the place of a formula whose value was never stored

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


def workbook_rows(data: bytes) -> dict[str, Rows]:
    """Of each sheet."""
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
        return {sheet.title: _tidy(rows(sheet.title), "workbook") for sheet in books[0].worksheets}


def _text(cell: Any, formula: Any) -> str:
    value = cell.value
    if value is None:
        uncomputed = formula.data_type == "f" and cell.data_type == "n"
        return UNCOMPUTED + cell.coordinate if uncomputed else ""
    if isinstance(value, datetime.date):
        return value.isoformat()
    if cell.data_type == "n" and "%" in re.sub(r'"[^"]*"|\\.', "", cell.number_format):
        return f"{Decimal(str(value)).scaleb(2):f}%"
    return str(value)


def _tidy(rows: Iterable[Sequence[str]], kind: str) -> Rows:
    """Without padding, blank rows and trailing blank cells."""
    tidy, count = lru_cache(2**16)(tidy_label), 0  # equal cells then share their memory too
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
