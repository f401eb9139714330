"""The numbers of a run that a lesson may speak of, and conditions on them."""

import math
import operator
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from fedq_core.base.checks import InputError, one_of
from fedq_core.base.words import readable, shown
from fedq_core.experiment.experiment import Experiment
from fedq_core.learning.methods import METHODS
from fedq_core.runs.recruiting import ceiling_of
from fedq_core.runs.running import Run

Facts = Mapping[str, float]

COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
}
WORD = r"\s*([^\s<>=*]+)\s*"
CONDITION = re.compile(rf"{WORD}(<=|>=|==|<|>)(?:{WORD}\*)?{WORD}")
PLACEHOLDER = re.compile(r"\{\{\s*([\w.]+)\s*\}\}")


def _curve(run: Run, method: str) -> np.ndarray:
    return np.asarray(run.results[method].error.mean(axis=0))


def _signed(run: Run, method: str) -> np.ndarray:
    return np.asarray((run.results[method].q.mean(axis=0) - run.optimum.q)[run.coverage.live])


def _own_optimum_gap(run: Run) -> float:
    gaps = run.federation.world_gaps
    return float(gaps.optima.max()) if gaps else 0.0


OF_A_RUN: dict[str, Callable[[Run], float]] = {
    "mu_min": lambda run: run.coverage.mu_min,
    "mu_avg": lambda run: run.coverage.mu_avg,
    "ceiling": lambda run: ceiling_of(run.federation),
    "c_het": lambda run: run.coverage.c_het,
    "pairs": lambda run: run.coverage.live.sum(),
    "uncovered": lambda run: run.coverage.uncovered.sum(),
    "fewest_pairs": lambda run: (run.coverage.mu > 0).sum(axis=(1, 2)).min(),
    "rarest_visits": lambda run: run.coverage.mu_avg * len(run.coverage.mu) * run.experiment.steps,
    "busiest_visits": lambda run: run.coverage.mu.max() * run.experiment.tau,
    "rounds": lambda run: run.experiment.schedule.rounds,
    "own_optimum_gap": _own_optimum_gap,
    "random_q0": lambda run: str(run.experiment.q0).startswith("uniform"),
    "tuned": lambda run: bool(run.tuned),
    "initial_error": lambda run: _curve(run, next(iter(run.results)))[0],
}
OF_A_METHOD: dict[str, Callable[[Run, str], float]] = {
    "eta": lambda run, m: run.methods[m].eta,
    "error": lambda run, m: _curve(run, m)[-1],
    "lowest": lambda run, m: _curve(run, m).min(),
    "lowest_at": lambda run, m: run.results[m].steps[_curve(run, m).argmin()],
    "steps": lambda run, m: run.arrivals[m].cost(run.results[m].steps),
    "uploads": lambda run, m: run.arrivals[m].cost(run.results[m].uploads),
    "falling": lambda run, m: run.trends[m] == "falling",
    "bias": lambda run, m: _signed(run, m).mean(),
    "too_high": lambda run, m: (_signed(run, m) > 0).sum(),
}


# How a goal names a fact, where its name is not enough.
TITLES = {
    "mu_min": "μ_min",
    "mu_avg": "μ_avg",
    "c_het": "C_het",
    "ceiling": "the best possible",
    "uncovered": "pairs that nobody visits",
    "initial_error": "the first error",
    ".eta": "η",
    ".error": "final error",
    ".lowest": "lowest error",
    ".steps": "steps to the target",
    ".uploads": "uploads to the target",
}


def fact_names(experiment: Experiment) -> set[str]:
    by_method = {f"{method}.{name}" for method in experiment.methods for name in OF_A_METHOD}
    return {*experiment.settings(), *OF_A_RUN, *by_method}


def fact_title(word: str | float, experiment: Experiment) -> str:
    """A fact, or a number, as a sentence names it."""
    if not isinstance(word, str):
        return f"{word:,.12g}"
    method, dot, name = word.rpartition(".")
    if setting := experiment.settings().get(word):
        return setting.title
    return (f"{METHODS[method].label}'s " if dot else "") + TITLES.get(
        dot + name, name.replace("_", " ")
    )


class RunFacts(Facts):
    """The facts of a run, and of its `reference`. Each is worked out when it is asked for."""

    def __init__(self, run: Run, reference: Run | None = None) -> None:
        others = {f"reference.{x}" for x in fact_names(reference.experiment)} if reference else ()
        self.run, self.reference = run, reference
        self.names = sorted({*fact_names(run.experiment), *others})

    def __getitem__(self, name: str) -> float:
        if name not in self:
            raise KeyError(name)
        run = self.reference if self.reference and name.startswith("reference.") else self.run
        method, _, name = name.removeprefix("reference.").rpartition(".")
        if method:
            return float(OF_A_METHOD[name](run, method))
        return float(OF_A_RUN[name](run) if name in OF_A_RUN else run.experiment.value(name) or 0)

    def __contains__(self, name: object) -> bool:
        return name in self.names

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)


@dataclass(frozen=True)
class Condition:
    """`left sign factor * right`, where each is a number or the name of a fact."""

    left: str | float
    sign: str
    factor: str | float
    right: str | float

    @classmethod
    def read(cls, text: str) -> "Condition":
        if not (match := CONDITION.fullmatch(text)):
            raise InputError(f"A condition must read like 'a < 2 * b', but is {shown(text)}.")
        left, factor, right = (_number_or_name(word or "1") for word in match.group(1, 3, 4))
        return cls(left, match[2], factor, right)

    @property
    def words(self) -> tuple[str | float, ...]:
        return self.left, self.factor, self.right

    def values(self, facts: Facts) -> list[float]:
        return [_value(word, facts) for word in self.words]

    def holds(self, facts: Facts) -> bool:
        left, factor, right = self.values(facts)
        return bool(COMPARISONS[self.sign](left, factor * right))


def holds(conditions: Sequence[str], facts: Facts) -> bool:
    """Whether all conditions, such as 'imavg.error < 0.5 * eqavg.error', hold."""
    verdicts = [Condition.read(each).holds(facts) for each in conditions]  # each is checked
    return all(verdicts)


def filled(text: str, facts: Facts) -> str:
    """The text with a number in place of each {{fact}}."""
    return PLACEHOLDER.sub(lambda match: readable(_value(_number_or_name(match[1]), facts)), text)


def stand_ins(names: Collection[str]) -> Facts:
    """Facts with which to check a text before anything has run."""
    return dict.fromkeys(sorted(names), 1.0)


def _number_or_name(word: str) -> str | float:
    try:
        return word if math.isnan(float(word)) else float(word)
    except ValueError:
        return word


def _value(word: str | float, facts: Facts) -> float:
    return facts[one_of("A fact", word, facts)] if isinstance(word, str) else word
