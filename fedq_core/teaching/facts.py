"""The numbers of a run that a lesson may speak of, and conditions on them."""

import operator
import re
from collections.abc import Callable, Collection, Sequence

import numpy as np

from fedq_core.base.checks import InputError, one_of
from fedq_core.base.words import readable, shown
from fedq_core.experiment.experiment import Experiment
from fedq_core.runs.running import Run

Facts = dict[str, float]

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


def fact_names(experiment: Experiment) -> set[str]:
    by_method = {f"{method}.{name}" for method in experiment.methods for name in OF_A_METHOD}
    return {*experiment.settings(), *OF_A_RUN, *by_method}


def facts_of(run: Run) -> Facts:
    e = run.experiment
    return (
        {name: float(e.value(name) or 0) for name in e.settings()}
        | {name: float(fact(run)) for name, fact in OF_A_RUN.items()}
        | {
            f"{m}.{name}": float(fact(run, m))
            for m in run.results
            for name, fact in OF_A_METHOD.items()
        }
    )


def holds(conditions: Sequence[str], facts: Facts) -> bool:
    """Whether all conditions, such as 'imavg.error < 0.5 * eqavg.error', hold."""
    verdicts = []
    for condition in conditions:
        if not (match := CONDITION.fullmatch(condition)):
            raise InputError(f"A condition must read like 'a < 2 * b', but is {shown(condition)}.")
        left, factor, right = (_value(word or "1", facts) for word in match.group(1, 3, 4))
        verdicts.append(COMPARISONS[match[2]](left, factor * right))
    return all(verdicts)


def filled(text: str, facts: Facts) -> str:
    """With a number in place of each {{fact}}."""
    return PLACEHOLDER.sub(lambda match: readable(_value(match[1], facts)), text)


def stand_ins(names: Collection[str]) -> Facts:
    """With which to check a text before anything has run."""
    return dict.fromkeys(sorted(names), 1.0)


def _value(word: str, facts: Facts) -> float:
    try:
        return float(word)
    except ValueError:
        return facts[one_of("A fact", word, facts)]
