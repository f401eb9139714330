"""The quickest and the cheapest way to the target, and how far to trust each."""

from typing import TYPE_CHECKING, Any

import numpy as np

from fedq_core.base.words import counted, readable
from fedq_core.experiment.naming import symbol
from fedq_core.explain.beyond import percent
from fedq_core.learning.methods import label_of
from fedq_core.sweeps.frames import eta_of, point_of
from fedq_core.sweeps.frontier import STEPS, UPLOADS, arriving, efficient
from fedq_core.sweeps.study import Study
from fedq_core.sweeps.values import SETTINGS, point_name

if TYPE_CHECKING:
    import pandas as pd


def advice(study: Study, results: "pd.DataFrame") -> list[str]:
    """The verdict, and then what qualifies it."""
    best, reached, notes = efficient(results), results[np.isfinite(results[STEPS])], []
    for name, rows in reached[reached[UPLOADS] == 0].groupby("method", sort=False):
        notes.append(f"{label_of(name)} needs no upload at all, and {_steps(rows[STEPS].min())}.")
    if not len(best):
        return [_unreached(study, results[results["uploads"] > 0], " that uploads"), *notes]
    cheapest, quickest = best.iloc[0].to_dict(), best.iloc[-1].to_dict()
    verdict = (
        f"The cheapest way to {_target(study)} is {_way(cheapest)}: "
        f"{readable(cheapest[UPLOADS])} numbers uploaded, in {_steps(cheapest[STEPS])}."
    )
    speed = "It is also the quickest."
    if len(best) > 1:
        speed = (
            f"The quickest is {_way(quickest)}: {_steps(quickest[STEPS])}, with "
            f"{readable(quickest[UPLOADS])} numbers."
        )
    choices = {"cheapest": cheapest} | ({"quickest": quickest} if len(best) > 1 else {})
    for word, row in choices.items():
        if row["runs_reached"] < (runs := len(row["final_errors"])):
            notes.append(
                f"The {word} gets there on average, but in only {row['runs_reached']:,} of "
                f"{counted(runs, 'run')}."
            )
    rivals = [
        f"{counted(count, 'other')} could be as {word}"
        for word, cost, row in (("cheap", UPLOADS, cheapest), ("quick", STEPS, quickest))
        if (count := _rivals(arriving(results), row, cost))
    ]
    if rivals:
        notes.append(f"With other seeds, {', and '.join(rivals)}.")
    for name in study.vary:
        if len(study.vary[name]) > 1 and cheapest[name] == results[name].max(skipna=False):
            notes.append(f"The cheapest has the largest {symbol(SETTINGS[name])} that was tried.")
    if missed := len(results) - len(reached):
        notes.append(f"Not drawn: {missed} of {len(results)} miss the target.")
    return [verdict, speed, *notes]


def least_cost(study: Study, results: "pd.DataFrame", cost: str) -> str:
    """The row that reaches the target with the fewest STEPS, or the fewest UPLOADS."""
    reached = results[np.isfinite(results[cost])]
    if not len(reached):
        return _unreached(study, results, "")
    row = reached.sort_values(cost, kind="stable").iloc[0].to_dict()
    what, count = "steps" if cost == STEPS else "numbers uploaded", _rivals(reached, row, cost)
    doubt = f"; with other seeds, {counted(count, 'other')} could match that" * bool(count)
    return (
        f"{_way(row)} reaches {_target(study)} with the fewest {what}, "
        f"{readable(row[cost])}{doubt}."
    )


def _rivals(rows: "pd.DataFrame", best: dict[str, float], cost: str) -> int:
    """How many other rows have an interval that reaches down to the best cost."""
    return max(0, int((rows[f"{cost}_low"] <= best[cost]).sum()) - 1)


def _steps(count: float) -> str:
    return counted(int(count), "step")


def _target(study: Study) -> str:
    if "target" in study.vary:
        return "its target"
    return f"{percent(study.experiment.target)} of the first error"


def _way(row: dict[str, Any]) -> str:
    return f"{label_of(row['method'])} at {point_name(point_of(row) | eta_of(row))}"


def _unreached(study: Study, rows: "pd.DataFrame", kind: str) -> str:
    steps = "" if "steps" in study.vary else f" in {_steps(study.experiment.steps)}"
    sentence = f"No method{kind} reaches {_target(study)}{steps}."
    if not len(rows):
        return sentence
    row = rows.sort_values("error", kind="stable").iloc[0].to_dict()
    return f"{sentence} The nearest is {_way(row)}, which ends at {readable(row['error'])}."
