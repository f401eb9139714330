"""T steps cut into rounds, rounds grouped into chunks, and the steps at which to record."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from fedq_core.base.checks import Floats, InputError, Ints, whole_number

MOST_RECORDS = 200
MOST_GROWING_ROUNDS = 2_000_000


@dataclass(frozen=True, eq=False)
class Chunk:
    """Some whole rounds, or a part of one round. Arrays have an entry for each."""

    begin: int
    end: int
    first_round: int
    cuts: Ints  # one more entry: round j takes steps begin + cuts[j] … begin + cuts[j + 1] − 1
    slowing: Floats  # the round uses η divided by this
    next_slots: Ints  # the first place in the record that comes after the round
    slots: Ints  # the same where the round ends at a recorded step, and otherwise −1
    closes: bool  # whether its last round ends here


@dataclass(frozen=True)
class Schedule:
    tau: int
    steps: int
    eta_halved_at: int | None = None  # the round that begins at step t uses η / (1 + t / this)
    growth: float = 1  # round j = 0, 1, … has ⌈τ·g^j⌉ steps

    @classmethod
    def checked(
        cls, tau: int, steps: int, eta_halved_at: int | None = None, growth: float = 1
    ) -> "Schedule":
        if eta_halved_at is not None:
            eta_halved_at = whole_number("eta_halved_at", eta_halved_at, 1)
        tau, steps = whole_number("tau", tau, 1), whole_number("steps", steps, 1)
        return cls(tau, steps, eta_halved_at, growth)

    def begin_of(self, number: Any) -> Any:
        """The step at which a round begins. They are numbered from 0, and none begins after T."""
        if self.growth == 1:
            return np.minimum(np.minimum(number, self.rounds) * self.tau, self.steps)
        return self._bounds[np.minimum(number, self.rounds)]

    def round_of(self, step: Any) -> Any:
        """The round that holds a step. They are numbered from 0."""
        if self.growth == 1:
            return step // self.tau
        return self._bounds.searchsorted(step, "right") - 1

    @property
    def rounds(self) -> int:
        return -(-self.steps // self.tau) if self.growth == 1 else len(self._bounds) - 1

    def length_of(self, number: int) -> int:
        return int(self.begin_of(number + 1) - self.begin_of(number))

    @property
    def longest_round(self) -> int:
        """Rounds never shrink, but for the last."""
        return max(self.length_of(max(0, self.rounds - back)) for back in (1, 2))

    @cached_property
    def recorded(self) -> Ints:
        if self.growth == 1:
            every = self.tau * -(-self.rounds // MOST_RECORDS)
            return np.r_[np.arange(0, self.steps, every), self.steps]
        if self.rounds <= MOST_RECORDS:
            return self._bounds
        even = np.linspace(0, self.steps, MOST_RECORDS + 1)
        return np.unique(self._bounds[self._bounds.searchsorted(even)])

    @cached_property
    def _bounds(self) -> Ints:
        rate = math.log(self.growth)
        enough = 2 + int(math.log1p(self.steps * (self.growth - 1) / self.tau) / rate)
        if enough > MOST_GROWING_ROUNDS:
            raise InputError(
                f"tau_growth must be 1, or leave at most {MOST_GROWING_ROUNDS:,} rounds, but is "
                f"{self.growth!r}."
            )
        # Rounding must not make 100 × 1.1 into 111.
        lengths = np.ceil(self.tau * self.growth ** np.arange(enough) * (1 - 1e-13))
        ends = np.minimum(lengths, self.steps).astype(np.int64).cumsum()
        return np.r_[0, ends[ends < self.steps], self.steps]

    def slowing(self, step: Ints | int) -> Floats:
        """What η is divided by in the round that holds this step."""
        began = self.begin_of(self.round_of(step))
        return np.asarray(1 + began / (self.eta_halved_at or math.inf))

    def chunks(self, length: int, pauses: Iterable[int], whole: int = 0) -> Iterator[Chunk]:
        """Chunks of at most `length` steps, of which one ends at each of the ascending `pauses`.

        A round of up to `whole` steps is not cut for its length.
        """
        begin = 0
        for pause in pauses:
            while begin < pause:
                number = int(self.round_of(begin))
                began, closes = int(self.begin_of(number)), int(self.begin_of(number + 1))
                end = min(max(begin + length, closes if closes - began <= whole else 0), pause)
                if begin > began:
                    end = min(end, closes)
                elif closes < end < self.steps:
                    end = int(self.begin_of(self.round_of(end)))
                yield self._chunk(number, begin, end)
                begin = end

    def _chunk(self, first: int, begin: int, end: int) -> Chunk:
        bounds = self.begin_of(np.arange(first, self.round_of(end - 1) + 2))
        cuts = np.minimum(np.maximum(bounds, begin), end)
        next_slots = self.recorded.searchsorted(cuts[1:])
        slots = np.where(self.recorded[next_slots] == cuts[1:], next_slots, -1)
        slowing = 1 + bounds[:-1] / (self.eta_halved_at or math.inf)
        return Chunk(begin, end, first, cuts - begin, slowing, next_slots, slots, end == bounds[-1])
