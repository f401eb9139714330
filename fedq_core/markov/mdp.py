"""A finite MDP, stored as a list of outcomes.

The pair (s, a) has the index s·A + a. Its outcomes are rows first[pair] … first[pair + 1] − 1 of
`probability`, `next_state`, `reward` and `ends`. A pair with no outcome is unavailable, and a
state with no available action is terminal: it is worth 0, and entering it ends the episode.
"""

from __future__ import annotations

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, SupportsInt

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from fedq_core.base import checks
from fedq_core.base.checks import LONGEST_LABEL, Bools, Floats, InputError, Ints, read_only
from fedq_core.base.words import listed, shown
from fedq_core.markov import adapters
from fedq_core.markov.chains import reachable
from fedq_core.markov.distributions import FLOAT32_SLACK, divisors, sums_to_one

UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
NO_START = "No start was found, so it is uniform over the states."

Terminal = bool | Iterable[int | str] | None


@dataclass(frozen=True, eq=False, repr=False)
class MDP:
    """A finite MDP. See `from_arrays`, `from_gymnasium`, `from_outcomes` or `load_mdp`."""

    states: tuple[str, ...]
    actions: tuple[str, ...]
    gamma: float
    start: Floats
    pair: Ints
    probability: Floats
    next_state: Ints
    reward: Floats
    ends: Bools
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for array in self._arrays():
            read_only(array)

    @classmethod
    def from_outcomes(
        cls,
        state: ArrayLike,
        action: ArrayLike,
        next_state: ArrayLike,
        probability: ArrayLike,
        reward: ArrayLike,
        ends: ArrayLike = False,
        *,
        states: Sequence[object],
        actions: Sequence[object],
        gamma: float,
        start: ArrayLike | None = None,
    ) -> MDP:
        """Build an MDP from a list of its outcomes.

        Parameters
        ----------
        state, action, next_state, probability, reward, ends : array_like
            One entry of each for each outcome. States and actions go by their index.
        states, actions, gamma, start
            As for `from_arrays`.
        """
        gamma = checks.discount(gamma)
        state_labels, action_labels = _labels("states", states), _labels("actions", actions)
        S, A = len(state_labels), len(action_labels)
        columns = [
            _indices("state", state, S) * A,
            _indices("action", action, A),
            _indices("next_state", next_state, S),
            checks.float_array("probability", probability),
            checks.float_array("reward", reward),
            checks.float_array("ends", ends) != 0,
        ]
        try:
            row, column, after, chance, pay, done = map(np.ravel, np.broadcast_arrays(*columns))
        except ValueError:
            shapes = listed([str(column.shape) for column in columns])
            raise InputError(
                f"The outcome arrays must be equally long, but are {shapes}."
            ) from None
        pair = row + column
        chance, notes = _checked_outcomes(pair, chance, pay, state_labels, action_labels)

        kept = np.flatnonzero(chance > 0)
        kept = kept[np.argsort(pair[kept], kind="stable")]
        acts = np.bincount(pair // A, minlength=S) > 0
        return cls(
            state_labels,
            action_labels,
            gamma,
            start_distribution("start", acts / acts.sum() if start is None else start, acts),
            pair[kept],
            chance[kept],
            after[kept],
            pay[kept] + 0.0,  # −0.0 becomes 0.0
            done[kept] | ~acts[after[kept]],
            notes,
        )

    @classmethod
    def from_arrays(
        cls,
        P: ArrayLike | Sequence[sparse.sparray],
        r: ArrayLike | Sequence[sparse.sparray],
        gamma: float,
        *,
        start: ArrayLike | None = None,
        states: Sequence[object] | None = None,
        actions: Sequence[object] | None = None,
        terminal: Terminal = None,
    ) -> MDP:
        """Build an MDP from its transition probabilities and rewards.

        Parameters
        ----------
        P : array_like of shape (S, A, S), or a sparse (S, S) matrix for each action
        r : array_like of shape (S, A), or shaped as P
            A reward of −inf makes the action unavailable.
        gamma : float
        start : int or array_like of shape (S,), optional
            Where episodes begin: by default, uniformly.
        states, actions : sequence of labels, optional
        terminal : bool, sequence of states or mask, optional
            The states that end an episode. True means all that are `absorbing`.
        """
        (S, A), outcomes, empty = adapters.array_outcomes(P, r)
        for field, labels, size in (("states", states, S), ("actions", actions, A)):
            if labels is not None and len(_labels(field, labels)) != size:
                raise InputError(f"{field} must hold {size} labels, but holds {len(labels)}.")
        mdp = cls.from_outcomes(
            *outcomes,
            states=range(S) if states is None else states,
            actions=range(A) if actions is None else actions,
            gamma=gamma,
            start=start,
        )
        mdp = mdp.with_terminal(terminal)
        if left := [mdp.states[s] for s in empty if not mdp.terminal[s]]:
            raise InputError(
                f"Every row of state {listed(left)} is zero, as if it were terminal. If it is, "
                "give terminal=True."
            )
        return mdp

    @classmethod
    def from_gymnasium(cls, env: Any, gamma: float) -> MDP:
        """Build an MDP from a Gymnasium environment with a table P, without its time limit."""
        (S, A), outcomes, start = adapters.gymnasium_outcomes(env)
        mdp = cls.from_outcomes(
            *outcomes, states=range(S), actions=range(A), gamma=gamma, start=start
        )
        return mdp if start is not None else replace(mdp, notes=(*mdp.notes, NO_START))

    def with_terminal(self, terminal: Terminal) -> MDP:
        """Make states terminal: those listed or masked, or with True all that are `absorbing`."""
        chosen = np.zeros(len(self.states), bool)
        if isinstance(terminal, bool | np.bool_):
            chosen = self.absorbing & terminal
        elif terminal is not None:
            many = isinstance(terminal, Iterable) and not isinstance(terminal, str)
            named: list[Any] = list(terminal) if many else [terminal]
            if len(named) == len(chosen) and all(isinstance(x, bool | np.bool_) for x in named):
                chosen[:] = named
            else:
                chosen[[self.state_index("terminal", state) for state in named]] = True
        if not chosen.any():
            return self
        kept = ~chosen[self.state]
        if not kept.any():
            raise InputError("terminal must leave a state in which to act, but covers them all.")
        start = np.where(chosen, 0, self.start)
        mdp = MDP.from_outcomes(
            *(column[kept] for column in self.outcomes),
            states=self.states,
            actions=self.actions,
            gamma=self.gamma,
            start=start / start.sum() if start.any() else None,
        )
        return replace(mdp, notes=self.notes)

    def state_index(self, field: str, state: object) -> int:
        """The index of a state that is given by its label or by its index."""
        if isinstance(state, str):
            return self.states.index(checks.one_of(field, state, self.states))
        return checks.whole_number(field, state, 0, len(self.states) - 1)

    def pair_name(self, pair: SupportsInt) -> str:
        return _pair_name(pair, self.states, self.actions)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.states), len(self.actions)

    @property
    def state(self) -> Ints:
        """The state that each outcome leaves."""
        return self.pair // len(self.actions)

    @property
    def outcomes(self) -> tuple[Ints, Ints, Ints, Floats, Floats, Bools]:
        """The arrays that `from_outcomes` takes."""
        action = self.pair % len(self.actions)
        return self.state, action, self.next_state, self.probability, self.reward, self.ends

    def outcome_rows(self) -> tuple[tuple[int, int, int, float, float, bool], ...]:
        return tuple(zip(*(column.tolist() for column in self.outcomes), strict=True))

    @cached_property
    def first(self) -> Ints:
        return np.searchsorted(self.pair, np.arange(len(self.states) * len(self.actions) + 1))

    @cached_property
    def available(self) -> Bools:
        """(S, A): the actions that each state offers."""
        return read_only((np.diff(self.first) > 0).reshape(self.shape))

    @cached_property
    def terminal(self) -> Bools:
        """(S,): the states that offer no action."""
        return read_only(np.asarray(~self.available.any(axis=1)))

    @cached_property
    def absorbing(self) -> Bools:
        """(S,): states whose every action loops back with reward 0, and never ends."""
        leaves = (self.next_state != self.state) | (self.reward != 0) | self.ends
        return ~self.terminal & (np.bincount(self.state[leaves], minlength=len(self.states)) == 0)

    @cached_property
    def live(self) -> Bools:
        """(S, A): available in a state that some policy reaches from the MDP's start."""
        return self.live_from(self.start > 0)

    def live_from(self, starts: Bools) -> Bools:
        S, goes_on = len(self.states), ~self.ends
        edges = self.state[goes_on], self.next_state[goes_on]
        graph = sparse.csr_array((np.ones(goes_on.sum()), edges), shape=(S, S))
        return read_only(self.available & reachable(graph, np.flatnonzero(starts))[:, None])

    @cached_property
    def mean_reward(self) -> Floats:
        """(S·A,): the expected reward of each pair."""
        return self.sum_by_pair(self.probability * self.reward)

    @cached_property
    def kernel(self) -> sparse.csr_array:
        """(S·A, S): the chance of each next state, leaving out the outcomes that end."""
        S, A = self.shape
        goes_on = ~self.ends
        places = self.pair[goes_on], self.next_state[goes_on]
        return sparse.csr_array((self.probability[goes_on], places), shape=(S * A, S))

    def sum_by_pair(self, values: Floats) -> Floats:
        return np.bincount(self.pair, values, self.available.size).astype(np.float64)

    @cached_property
    def value_range(self) -> tuple[float, float]:
        """[min(0, r_min), max(0, r_max)] / (1 − γ), which holds every value."""
        low, high = min(0.0, self.reward.min()), max(0.0, self.reward.max())
        return float(low / (1 - self.gamma)), float(high / (1 - self.gamma))

    @cached_property
    def digest(self) -> str:
        """A hash of the contents."""
        digest = hashlib.sha256(ascii((self.states, self.actions, self.gamma)).encode())
        for array in self._arrays():
            digest.update(array.tobytes())
        return digest.hexdigest()

    def _arrays(self) -> tuple[np.ndarray, ...]:
        return self.start, self.pair, self.probability, self.next_state, self.reward, self.ends

    def __repr__(self) -> str:
        S, A = self.shape
        return f"MDP({S} states, {A} actions, {len(self.pair)} outcomes, gamma={self.gamma})"


def start_distribution(field: str, value: ArrayLike, acts: Bools) -> Floats:
    """Validate a state index, or a distribution over the states in which `acts` is true."""
    start, S = checks.float_array(field, value), len(acts)
    if start.ndim == 0:
        start = 1.0 * (np.arange(S) == checks.whole_number(field, np.asarray(value), 0, S - 1))
    if start.shape != (S,):
        raise InputError(f"{field} must have shape ({S},), but has shape {start.shape}.")
    if len(bad := np.flatnonzero(~((start >= 0) & (start <= 1 + FLOAT32_SLACK)))):
        raise InputError(f"{field} must hold probabilities, but holds {shown(start[bad[0]])}.")
    total, explained = sums_to_one(np.zeros(S, np.int64), start, 1)
    if not explained[0]:
        raise InputError(f"{field} must sum to 1, but sums to {total[0]:.6g}.")
    if len(bad := np.flatnonzero((start > 0) & ~acts)):
        raise InputError(f"{field} must avoid terminal states, but includes index {bad[0]}.")
    return start / divisors(total)


def tidy_label(text: str) -> str:
    """The text without padding or line breaks, and with one spelling for each accent."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


def _pair_name(pair: SupportsInt, states: Sequence[str], actions: Sequence[str]) -> str:
    state, action = divmod(int(pair), len(actions))
    return f"state {states[state]}, action {actions[action]}"


def _labels(field: str, labels: Sequence[object]) -> tuple[str, ...]:
    if not isinstance(labels, Iterable):
        raise InputError(f"{field} must be a sequence of labels, but is {shown(labels)}.")
    texts = tuple(tidy_label(str(label)) for label in labels)
    for text in texts:
        if not 0 < len(text) <= LONGEST_LABEL or UNPRINTABLE.search(text):
            raise InputError(
                f"{field} must have labels of 1 to {LONGEST_LABEL} printable characters, "
                f"but one is {shown(text)}."
            )
    if not texts:
        raise InputError(f"{field} must hold at least one label, but is empty.")
    if len(set(texts)) < len(texts):
        twice = Counter(texts).most_common(1)[0][0]
        raise InputError(f"{field} must all differ, but {shown(twice)} appears more than once.")
    return texts


def _indices(field: str, value: ArrayLike, size: int) -> Ints:
    array = checks.float_array(field, value)
    if (bad := ~((array >= 0) & (array < size) & (array == array.round()))).any():
        raise InputError(
            f"{field} must hold indices from 0 to {size - 1}, but holds {array[bad][0]:g}."
        )
    return array.astype(np.int64)


def _checked_outcomes(
    pair: Ints, probability: Floats, reward: Floats, states: Sequence[str], actions: Sequence[str]
) -> tuple[Floats, tuple[str, ...]]:
    """The probabilities rescaled to sum to 1, and a note if that changed them visibly."""
    if not len(pair):
        raise InputError("An MDP must have at least one outcome, but this one has none.")
    in_range = (probability >= 0) & (probability <= 1 + FLOAT32_SLACK)
    for rule, values, good in (
        ("probability must lie between 0 and 1", probability, in_range),
        ("reward must be finite and below 1e100", reward, np.abs(reward) < checks.LARGEST_VALUE),
    ):
        if len(bad := np.flatnonzero(~good)):
            place = _pair_name(pair[bad[0]], states, actions)
            raise InputError(f"A {rule}, but is {shown(values[bad[0]])} at {place}.")

    total, explained = sums_to_one(pair, probability, len(states) * len(actions))
    used = np.bincount(pair, minlength=len(total)) > 0

    def sums(rows: Bools) -> str:
        texts = [
            f"{_pair_name(row, states, actions)} sums to {total[row]:.7g}"
            for row in np.flatnonzero(rows)
        ]
        return listed(texts, separator="; ")

    if (used & ~explained).any():
        raise InputError(
            "The probabilities of each state and action must sum to 1, but "
            f"{sums(used & ~explained)}. Correct them, or add the missing outcomes."
        )
    rounded = used & (np.abs(total - 1) > 1e-7)
    notes = (f"Rescaled to 1, as rounding explains it: {sums(rounded)}.",) if rounded.any() else ()
    return probability / divisors(total)[pair], notes
