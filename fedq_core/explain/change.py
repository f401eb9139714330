"""The one sentence about what a change did: two runs' final values, method by method."""

from typing import NamedTuple

import numpy as np

from fedq_core.base.checks import Floats
from fedq_core.base.words import counted, listed, readable
from fedq_core.explain.verdict import NOUNS
from fedq_core.runs.measures import STUCK, VISIBLE_CHANGE, paired_difference
from fedq_core.runs.running import Run
from fedq_core.runs.statistics import difference_interval, mean_interval

FALSE_ALARMS = 0.05  # for the whole sentence, however many methods there are
MOST_NAMED = 2
AS_A_FACTOR = 2  # smaller changes are given as percentages
ROUNDING = 1e-9


class _Change(NamedTuple):
    label: str
    before: float
    after: float
    is_same: bool
    is_clear: bool  # beyond the noise, or in runs too few to measure that


def change_verdict(before: Run, after: Run, measure: str, what: str) -> str:
    """`what` names the change, as `naming.change_between` does.

    Where the size of Q* has changed, errors are compared as shares of it.
    """
    if not (shared := [name for name in after.results if name in before.results]):
        return f"With {what}, no method is left to compare with before."
    noun, lead, growth = NOUNS[measure], f"With {what},", 1.0
    old_size, new_size = _size(before), _size(after)
    if bool(old_size) != bool(new_size):
        return f"{lead} Q* is {'no longer' if new_size else 'now'} 0, so errors cannot be compared."
    # The normalised error has a scale of its own.
    if measure != "normalised_error" and abs(new_size - old_size) > VISIBLE_CHANGE * old_size:
        growth = new_size / old_size
        lead += f" Q* {_moved(old_size, new_size, 'grew', 'shrank')}; relative to that,"

    values = {
        name: (growth * before.measure(name, measure), after.measure(name, measure))
        for name in shared
    }
    # A method that gets nowhere in either run only mirrors the size of Q*.
    learning = [name for name in shared if not all(map(_is_stuck, values[name]))] or shared
    runs = [run.experiment.runs for run in (before, after)]
    is_paired = before.experiment.seed == after.experiment.seed and runs[0] == runs[1]
    confidence = 1 - FALSE_ALARMS / len(learning)
    changes = [
        _change(after.methods[name].label, *values[name], is_paired, confidence)
        for name in learning
    ]
    foremost = sorted(changes, key=lambda x: (not x.is_clear, x.is_same, x.after))[:MOST_NAMED]
    named = sorted((x for x in changes if x in foremost), key=lambda x: not x.is_clear)

    labels = listed([x.label for x in named])
    if all(x.is_same for x in named):
        return f"{lead} the {noun} of {labels} is exactly as before."
    if not any(x.is_clear or x.is_same for x in named):
        noise = f"within the noise of {counted(min(runs), 'run')}"
        return f"{lead} any change in the {noun} of {labels} is {noise}."
    clauses = [_clause(x, f" {noun}" * (x is named[0])) for x in named]
    caution = ", but one run may be noise" if min(runs) == 1 else ""
    return f"{lead} {(' and ' if caution else ', and ').join(clauses)}{caution}."


def _size(run: Run) -> float:
    return float(np.abs(run.optimum.q[run.coverage.live]).max())


def _is_stuck(values: Floats) -> bool:
    first, last = values[:, 0].mean(), values[:, -1].mean()
    return bool(STUCK * first < last <= first / STUCK)


def _change(label: str, old: Floats, new: Floats, is_paired: bool, confidence: float) -> _Change:
    if is_paired:
        gap = mean_interval(differences := paired_difference(new, old), confidence)
    else:
        gap = difference_interval(new[:, -1], old[:, -1], confidence)
        differences = np.ptp(np.r_[new[:, -1], old[:, -1]])
    rounding = ROUNDING * old.max()
    is_clear = abs(gap.mean) > rounding and (gap.excludes_zero or bool(np.isnan(gap.low)))
    is_same = bool(np.abs(differences).max() <= rounding)
    return _Change(label, old[:, -1].mean(), new[:, -1].mean(), is_same, bool(is_clear))


def _clause(change: _Change, noun: str) -> str:
    if change.is_clear:
        return f"{change.label}'s{noun} {_moved(change.before, change.after, 'rose', 'fell')}"
    if change.is_same:
        return f"{change.label}'s{noun} is the same"
    return f"{change.label}'s change{' in' * bool(noun)}{noun} is within the noise"


def _moved(before: float, after: float, up: str, down: str) -> str:
    verb, (low, high) = up if after > before else down, sorted([before, after])
    if low == 0:
        return f"{verb} from {readable(before)} to {readable(after)}"
    if high >= AS_A_FACTOR * low:
        return f"{verb} {readable(high / low, 2)}-fold"
    percent = 100 * (high - low) / before
    return f"{verb} by {readable(percent, 2 if percent >= 9.5 else 1)}%"
