"""Validation at the boundary: each refusal gives the field, the rule and the value."""

import difflib
import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from fedq_core.base.words import listed, shown

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Array = TypeVar("Array", bound=np.ndarray)

# Squared errors must stay finite.
LARGEST_VALUE = 1e100
LONGEST_LABEL = 200


class InputError(ValueError):
    """A refusal of the user's input."""


def read_only(array: Array) -> Array:
    """For arrays that many holders share."""
    array.flags.writeable = False
    return array


def _scalar(value: Any) -> Any:
    return value[()] if isinstance(value, np.ndarray) else value


def whole_number(field: str, value: Any, minimum: int, maximum: int = 2**53) -> int:
    value = _scalar(value)
    whole = isinstance(value, Integral) or (isinstance(value, Real) and float(value).is_integer())
    if isinstance(value, bool) or not whole or int(value) < minimum:
        raise InputError(
            f"{field} must be a whole number of at least {minimum}, but is {shown(value)}."
        )
    if int(value) > maximum:
        raise InputError(f"{field} must be at most {maximum:,}, but is {shown(value)}.")
    return int(value)


def _real(value: Any) -> float:
    """The value as a float, or NaN, which fails every comparison, if it is not a number."""
    value = _scalar(value)
    if isinstance(value, bool) or not isinstance(value, Real):
        return math.nan
    try:
        return float(value)
    except OverflowError:
        return math.inf


def discount(value: Any) -> float:
    if not 0 <= _real(value) < 1:
        raise InputError(f"gamma must be at least 0 and below 1, but is {shown(value)}.")
    return float(value)


def learning_rate(value: Any) -> float:
    if not 0 < _real(value) <= 1:
        raise InputError(f"eta must be above 0 and at most 1, but is {shown(value)}.")
    return float(value)


def fraction(field: str, value: Any) -> float:
    if not 0 < _real(value) < 1:
        raise InputError(f"{field} must be above 0 and below 1, but is {shown(value)}.")
    return float(value)


def one_of(field: str, value: Any, options: Collection[str]) -> str:
    if isinstance(value, str) and value in options:
        return value
    close = difflib.get_close_matches(str(value).lower(), list(options), n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    names = listed([shown(option) for option in options], limit=20).replace("' and '", "' or '")
    raise InputError(f"{field} must be {names}, but is {shown(value)}.{hint}")


def float_array(field: str, value: Any) -> Floats:
    try:
        array = np.asarray(value)
        if array.dtype.kind in "biufO":
            return array.astype(np.float64)
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"{field} must be a rectangular array of numbers, but is {shown(value)}.")
