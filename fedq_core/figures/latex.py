"""A comparison of methods as a LaTeX table, in plain LaTeX that needs no package."""

import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from fedq_core.base.words import counted
from fedq_core.experiment.naming import symbol
from fedq_core.learning.methods import label_of
from fedq_core.runs.running import Run
from fedq_core.runs.statistics import mean_interval
from fedq_core.sweeps.frames import point_of
from fedq_core.sweeps.values import SETTINGS, value_name

if TYPE_CHECKING:
    import pandas as pd

Row = Mapping[str, Any]  # of a summary or a sweep

SPECIAL = {x: "\\" + x for x in "#$%&_{}"} | {x: f"${x}$" for x in "<>|"}
SPECIAL |= {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
SPECIAL |= {"[": "{[}", "*": "{*}", '"': "''", "−": "$-$", "×": r"$\times$", "ß": r"\ss{}"}
ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))
GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"


def runs_table(runs: Mapping[str, Run]) -> str:
    """A row for each method of one run, or a row for each of several runs."""
    if len(runs) > 1:
        return _by_point([""], [([name], run.summary_rows()) for name, run in runs.items()])
    (run,) = runs.values()
    rows = run.summary_rows()
    heading = ["Method", r"$\eta$", "Final error", "Steps to the target"]
    body = [
        [escaped(label_of(row["method"])), _eta(row), error, _steps(row)]
        for row, error in zip(rows, _errors(rows), strict=True)
    ]
    target = rf" The target is {100 * run.experiment.target:g}\% of the first error."
    return _table(heading, body, 1, _caption(rows) + target)


def sweep_table(results: "pd.DataFrame") -> str:
    """A row for each point of a sweep, and a column for each method."""
    points: dict[tuple[Any, ...], list[Row]] = {}
    for row in results.to_dict("records"):
        points.setdefault(tuple(point_of(row).items()), []).append(row)
    names = [symbol(SETTINGS[name]) for name, _ in next(iter(points), ())]
    named = [([value_name(*each) for each in point], rows) for point, rows in points.items()]
    return _by_point(names, named)


def escaped(text: str) -> str:
    """Any text as LaTeX. A character that plain LaTeX cannot set is given by its code."""

    def character(letter: str) -> str:
        parts = unicodedata.normalize("NFKD", letter)
        plain, marks = parts[0], parts[1:]
        if letter in SPECIAL or letter.isascii():
            return SPECIAL.get(letter, letter if letter.isprintable() else " ")
        if letter in GREEK:
            name = unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
            return rf"$\{name.title() if letter.isupper() else name}$"
        if plain.isascii() and plain.isalnum() and all(mark in ACCENTS for mark in marks):
            return "".join(rf"\{ACCENTS[mark]}{{" for mark in marks) + plain + "}" * len(marks)
        return f"(U+{ord(letter):04X})"

    return "".join(map(character, unicodedata.normalize("NFC", text)))


def _by_point(names: list[str], points: Sequence[tuple[list[str], Sequence[Row]]]) -> str:
    every = [row for _, rows in points for row in rows]
    methods = list(dict.fromkeys(row["method"] for row in every))
    body = []
    for values, rows in points:
        errors = dict(zip([row["method"] for row in rows], _errors(rows), strict=True))
        body.append([*map(escaped, values), *(errors.get(name, "--") for name in methods)])
    heading = [escaped(name) for name in [*names, *map(label_of, methods)]]
    return _table(heading, body, len(names), _caption(every))


def _errors(rows: Sequence[Row]) -> list[str]:
    """Each mean with its interval, in bold where it is clearly below all the others."""
    finals = [np.array(row["final_errors"]) for row in rows]
    cells = []
    for row, own in zip(rows, finals, strict=True):
        gaps = [mean_interval(other - own) for other in finals if other is not own]
        text = _measured(row["error"], row["error_high"] - row["error"])
        is_best = bool(gaps) and all(gap.low > 1e-9 * row["error"] for gap in gaps)
        cells.append(rf"{{\boldmath${text}$}}" if is_best else f"${text}$")
    return cells


def _measured(mean: float, half_width: float) -> str:
    """Three digits of the mean, and its half-width to the same place, which it rounds up to."""
    power = math.floor(math.log10(mean)) if mean else 0
    scale, places = (10.0**power, 2) if not -4 <= power < 6 else (1.0, max(0, 2 - power))
    text = f"{mean / scale:.{places}f}"
    if not math.isnan(half_width):
        up = math.ceil(round(half_width / scale * 10**places, 6)) / 10**places
        text += rf" \pm {up:.{places}f}"
    return text if scale == 1 else rf"({text}) \times 10^{{{power}}}"


def _eta(row: Row) -> str:
    eta = row["eta_used"]
    return re.sub(r"e-0*(\d+)", r"e$-$\1", f"{eta:g}") if math.isfinite(eta) else "--"


def _steps(row: Row) -> str:
    steps = row["steps_to_target"]
    return f"{steps:,.0f}" if math.isfinite(steps) else "not reached"


def _caption(rows: Sequence[Row]) -> str:
    opening = r"Final error $\max |Q - Q^*|$"
    counts = {len(row["final_errors"]) for row in rows}
    if counts == {1}:
        return f"{opening} in a single run."
    runs = counted(min(counts), "run") if len(counts) == 1 else "the runs"
    return (
        rf"{opening}: the mean of {runs}, with its 95\% interval. "
        "A method in bold is below every other by a paired interval."
    )


def _table(heading: list[str], body: list[list[str]], named: int, caption: str) -> str:
    """The first `named` columns are set to the left."""
    lines = [
        r"\begin{table}",
        r"\centering",
        rf"\begin{{tabular}}{{{'l' * named}{'r' * (len(heading) - named)}}}",
        r"\hline",
        " & ".join(heading) + r" \\",
        r"\hline",
        *(" & ".join(cells) + r" \\" for cells in body),
        r"\hline",
        r"\end{tabular}",
        rf"\caption{{{caption}}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"
