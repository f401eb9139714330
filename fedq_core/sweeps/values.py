"""The values of a swept setting: the usual ones, and lists of them as people type them."""

import math
import re
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from fedq_core.base.checks import InputError
from fedq_core.base.words import shown
from fedq_core.experiment.environments import Garnet, Grid, TwoState
from fedq_core.experiment.experiment import Experiment
from fedq_core.experiment.naming import setting_at, written
from fedq_core.formats import cells

SETTINGS = {
    name: setting
    for model in (TwoState, Garnet, Grid, Experiment)
    for name, setting in model.own_settings().items()
}
USUAL: dict[str, tuple[float, ...]] = {
    "agents": (1, 2, 4, 9, 18, 36),
    "heterogeneity": (0, 0.25, 0.5, 0.75, 0.9, 1),
    "tau": (1, 10, 50, 200, 1000),
    "eta": (0.02, 0.05, 0.1, 0.2, 0.5),
    "steps": (1000, 3000, 10_000, 30_000),
    "upload_top": (2, 4, 8, 16, 32),
    "gamma": (0.5, 0.7, 0.8, 0.9, 0.95),
}
UNSET = {setting.unset for setting in SETTINGS.values() if setting.optional}
THOUSANDS, PADDED = re.compile(r"[1-9]\d{0,2}(,\d{3})+"), re.compile(r"\d,0\d\d(?![\d.])")


def usual_values(experiment: Experiment, name: str) -> list[float]:
    """Values to sweep a setting over, all of which the experiment allows."""
    setting = experiment.settings()[name]
    stops = setting.stops or range(2 if setting.switch else 5)
    spread = dict.fromkeys(stops[i] for i in np.linspace(0, len(stops) - 1, 5).round().astype(int))
    values: Iterable[float] = USUAL.get(name, spread)
    sets = {"specialists": experiment.environment.size[1], "own": len(experiment.policies)}
    if name == "agents" and experiment.team in sets:
        # Whole sets of policies keep the coverage the same at every K.
        values = [sets[experiment.team] * 2**i for i in range(4)]
    if name == "agents" and experiment.faulty:
        values = [K for K in values if experiment.faulty < K] or [experiment.agents]
    return [value for value in values if name != "faulty" or value <= experiment.agents]


def rising(values: Iterable[float]) -> list[float]:
    """In the order of a slider or an axis, where no value at all comes last."""
    return sorted(values, key=lambda x: math.inf if x is None else x)


def suggested_values(experiment: Experiment, name: str) -> str:
    """The usual values as they would be typed."""
    return ", ".join(typed(name, value) for value in usual_values(experiment, name))


def typed(name: str, value: float | None) -> str:
    """A value as `parse_values` reads it."""
    if value is None:
        return SETTINGS[name].unset
    return str(int(value)) if float(value).is_integer() else repr(float(value))


def value_name(name: str, value: float | None) -> str:
    """A value as a chart shows it: '1,000', or 'all'. In a frame, no value is NaN or infinite."""
    return written(value) if value is not None and math.isfinite(value) else SETTINGS[name].unset


def point_name(point: Mapping[str, float | None]) -> str:
    """'K = 4, τ = 100'."""
    return ", ".join(setting_at(SETTINGS[name], value) for name, value in point.items())


def parse_values(name: str, text: str) -> list[Any]:
    """'1,10,50', '1,500, 2,500' or '4, 16, all' as numbers, and None for a word such as 'all'.

    A comma marks thousands where a zero follows it. Where spaces part the values, any comma
    before three digits might: the reading in which the values rise or fall steadily is taken.
    """
    words = [word.strip(",;") for word in text.split()]
    if unclear := [w for w in words if PADDED.search(w) and not THOUSANDS.fullmatch(w)]:
        raise _unclear(name, unclear[0])
    words = [word.replace(",", "") if PADDED.search(word) else word for word in words]
    apart = _values(name, text, words)
    if len(words) == 1 or not (doubtful := [w for w in words if THOUSANDS.fullmatch(w)]):
        return apart
    joined = _values(name, text, [w.replace(",", "") if w in doubtful else w for w in words])
    steady = [values for values in (apart, joined) if _is_steady(values, 1)]
    steady = steady or [values for values in (apart, joined) if _is_steady(values, -1)]
    if len(steady) != 1:
        raise _unclear(name, doubtful[0])
    return steady[0]


def _values(name: str, text: str, words: list[str]) -> list[Any]:
    def value(word: str) -> float | None:
        if word.lower() in UNSET:
            return None
        # A whole number stays whole, to keep a long seed's digits.
        return int(word) if word.isdecimal() and len(word) < 20 else cells.number(word)

    values = [value(each) for word in words for each in re.split("[,;]", word) if each]
    if not values or any(each is not None and math.isnan(each) for each in values):
        raise InputError(
            f"{name} must be given numbers with commas between, but has {shown(text)}."
        )
    return values


def _is_steady(values: list[Any], direction: int) -> bool:
    numbers = [value for value in values if value is not None]
    return all(direction * (later - earlier) > 0 for earlier, later in pairwise(numbers))


def _unclear(name: str, word: str) -> InputError:
    return InputError(
        f"{name} has {shown(word)}, whose commas may mark thousands or part the values. "
        "Put a space after each value, or leave the commas out of the numbers."
    )
