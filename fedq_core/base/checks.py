"""Validation at the boundary: each refusal gives the field, the rule and the value."""

import difflib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial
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


@contextmanager
def located(place: str) -> Iterator[None]:
    """Begin any refusal within the block with 'In `place`:'."""
    try:
        yield
    except InputError as error:
        raise InputError(f"In {place}: {error}") from None


def read_only(array: Array) -> Array:
    """Forbid writing to an array that many holders share."""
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


def fraction(field: str, value: Any, zero: bool = False, one: bool = False) -> float:
    """A number between 0 and 1. `zero` and `one` admit those ends."""
    x: Any = _scalar(value)
    is_number = isinstance(x, Real) and not isinstance(x, bool)
    if not (is_number and (0 < x < 1 or (zero and x == 0) or (one and x == 1))):
        rule = f"{'at least' if zero else 'above'} 0 and {'at most' if one else 'below'} 1"
        raise InputError(f"{field} must be {rule}, but is {shown(value)}.")
    return float(x)


discount, learning_rate = partial(fraction, "gamma", zero=True), partial(fraction, "eta", one=True)


def one_of(field: str, value: Any, options: Collection[str]) -> str:
    if isinstance(value, str) and value in options:
        return value
    close = difflib.get_close_matches(str(value).lower(), list(options), n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    names = listed([shown(option) for option in options], limit=20).replace("' and '", "' or '")
    raise InputError(f"{field} must be {names}, but is {shown(value)}.{hint}")


def float_array(field: str, value: Any, copy: bool = True) -> Floats:
    try:
        array = np.asarray(value)
        if array.dtype.kind in "biufO":
            return array.astype(np.float64, copy=copy)
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"{field} must be a rectangular array of numbers, but is {shown(value)}.")
