"""A user's own merge rule and upload step, and the checks on what they return."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from fedq_core.base.checks import LARGEST_VALUE, Bools, Floats, InputError, Ints, float_array
from fedq_core.base.words import shown
from fedq_core.learning.merge import Rule
from fedq_core.learning.problem import Problem
from fedq_core.learning.upload import UploadStep

MOST_CLAIMED = 10**8


@dataclass(frozen=True)
class Scheme:
    """A merge with an upload step of your own. It goes wherever a rule does.

    Parameters
    ----------
    merge : str or callable
        A rule, or the name of a method that merges, such as "imavg".
    upload : callable
        ``upload(tables, visits, previous, memory)`` returns the (runs, K, S, A) tables and visits
        as the server gets them, and how many numbers each (runs, K) agent sent. `memory` is a
        dict that is empty when a simulation begins. The step takes the place of `upload_top`.
    """

    merge: str | Rule
    upload: UploadStep

    def __post_init__(self) -> None:
        if not callable(self.upload):
            raise InputError(f"upload must be a function, but is {shown(self.upload)}.")


class _Checked:
    """A user's function, which is given 0 at unavailable entries and held to its contract."""

    name: str
    arguments: str  # the four that it is given by position
    by_name: tuple[str, ...] = ()  # those that it may ask for

    def __init__(self, function: Callable[..., Any], problem: Problem) -> None:
        self.function, self.mdp, self.round = function, problem.team.mdp, 0
        self.asked: set[str] = set()
        try:
            signature = inspect.signature(function)
            self.asked = signature.parameters.keys() & self.by_name
            signature.bind(*range(4), **dict.fromkeys(self.asked))
        except ValueError:  # some compiled functions tell no signature
            pass
        except TypeError as error:
            more = f", and may take {' and '.join(self.by_name)} by name" if self.by_name else ""
            raise InputError(
                f"The {self.name} must take the arguments ({self.arguments}){more}, but calling "
                f"it so fails: {error}."
            ) from None

    def answer(self, *arguments: Any, **named: Any) -> Any:
        self.round += 1
        try:
            return self.function(*arguments, **named)
        except Exception as error:
            error.add_note(f"Raised by the {self.name} in round {self.round}.")
            raise

    def values(self, answer: Any, shape: tuple[int, ...]) -> Floats:
        offered, when = self.mdp.available, f"in round {self.round}"
        values = float_array(f"The {self.name}'s result {when}", answer)
        if values.shape != shape:
            raise InputError(
                f"The {self.name} must return shape {shape}, but returned {values.shape} {when}."
            )
        if (bad := offered & ~(np.abs(values) < LARGEST_VALUE**1.5)).any():
            value = f"{values[bad][0]:g}".replace("nan", "NaN")
            pair = self.mdp.pair_name(int(bad.argmax()) % offered.size)
            raise InputError(
                f"The {self.name} must return finite values, but returned {value} {when} at {pair}."
            )
        return values

    def masked(self, tables: Floats) -> Floats:
        return np.where(self.mdp.available, tables, 0)


class CheckedRule(_Checked):
    name, arguments, by_name = "rule", "tables, visits, eta, previous", ("arrived", "memory")

    def __init__(self, rule: Rule, problem: Problem) -> None:
        super().__init__(rule, problem)
        self.memory: dict[str, Any] = {}
        if problem.extensions.attendance < 1 and "arrived" not in self.asked:
            raise InputError(
                f"attendance is {problem.extensions.attendance:g}, but the rule cannot know who "
                "was absent. Give it a fifth argument, arrived: (runs, K) booleans."
            )

    def __call__(
        self, tables: Floats, visits: Ints, eta: float, previous: Floats, arrived: Bools
    ) -> Floats:
        offered = {"arrived": arrived.copy(), "memory": self.memory}
        more = {name: offered[name] for name in self.asked}
        answer = self.answer(self.masked(tables), visits, eta, self.masked(previous), **more)
        return self.values(answer, previous.shape)


class CheckedUpload(_Checked):
    name, arguments = "upload step", "tables, visits, previous, memory"

    def __call__(
        self, tables: Floats, visits: Ints, previous: Floats, memory: dict[str, Any]
    ) -> tuple[Floats, Ints, Floats]:
        answer = self.answer(self.masked(tables), visits.copy(), self.masked(previous), memory)
        if not isinstance(answer, tuple | list) or len(answer) != 3:
            raise InputError(
                "The upload step must return tables, visits and how many numbers each agent sent, "
                f"but returned {shown(answer)} in round {self.round}."
            )
        sent = np.where(self.mdp.available, self.values(answer[0], tables.shape), tables)
        claimed = self.masked(self.values(answer[1], tables.shape))
        if ((claimed < 0) | (claimed != claimed.round()) | (claimed > MOST_CLAIMED)).any():
            raise InputError(
                f"The upload step must return visits that are whole numbers from 0 to "
                f"{MOST_CLAIMED:,}, but did not in round {self.round}."
            )
        numbers = float_array("The upload step's count", answer[2])
        says_something = (sent != previous[:, None]).any(axis=(2, 3))
        if (
            numbers.shape not in ((), says_something.shape)
            or not (np.isfinite(numbers) & (numbers >= 0) & ((numbers > 0) | ~says_something)).all()
        ):
            raise InputError(
                f"The upload step must count what each agent sends, in shape {tables.shape[:2]} "
                f"and above 0 where its table differs, but gave {shown(answer[2])} in round "
                f"{self.round}."
            )
        return sent, claimed.astype(np.int64), numbers
