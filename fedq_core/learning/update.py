"""The local update [12, 23]: Q(s,a) ← (1 − η) Q(s,a) + η · target.

`tables` and `visits` are (runs, tables, S, A). `outcomes` is (steps, runs, tables, m): at each step
a table learns from m outcomes at once, all from its values as they stood before that step.
"""

from collections.abc import Callable, Iterator

import numpy as np

from fedq_core.base.checks import Floats, Ints
from fedq_core.learning.sampling import IDLE, Dynamics

# Yields each step's targets, from the tables as they stand when that step is asked for.
Targets = Callable[[Dynamics, Floats, Ints], Iterator[Floats]]


def local_updates(
    dynamics: Dynamics,
    tables: Floats,
    visits: Ints,
    outcomes: Ints,
    targets: Targets,
    eta: float,
    correction: Floats | None = None,
) -> None:
    """A `correction`, shaped as the tables, is added to each target."""
    q, acts = tables.reshape(-1), outcomes != IDLE
    outcomes, rates = np.where(acts, outcomes, 0), eta * acts
    entries = _first_states(tables) * dynamics.actions + dynamics.pair[outcomes]
    steps = zip(entries, targets(dynamics, tables, outcomes), rates, 1 - rates, strict=True)
    for entry, target, rate, rest in steps:
        aim = target if correction is None else target + correction.take(entry)
        q[entry] = rest * q[entry] + rate * aim
    np.add.at(visits.reshape(-1), entries[acts], 1)


def sampled_targets(dynamics: Dynamics, tables: Floats, outcomes: Ints) -> Iterator[Floats]:
    """r + γ max_a' Q(s',a') for the outcome that was drawn."""
    next_states = _first_states(tables) + dynamics.next_state[outcomes]
    steps = zip(dynamics.reward[outcomes], dynamics.discount[outcomes], next_states, strict=True)
    for reward, discount, next_state in steps:
        yield reward + discount * _best(tables, next_state)


def exact_targets(dynamics: Dynamics, tables: Floats, outcomes: Ints) -> Iterator[Floats]:
    """E[r + γ max_a' Q(s',a')] over all outcomes of the visited pair in the agent's world."""
    first_states = np.broadcast_to(_first_states(tables), outcomes.shape[1:]).ravel()
    for rows in dynamics.row[outcomes].reshape(len(outcomes), -1):
        first = dynamics.first[rows].astype(np.int64)
        counts = dynamics.first[rows + 1] - first
        begins = counts.cumsum() - counts
        every = np.repeat(first - begins, counts) + np.arange(counts.sum())
        best = _best(tables, np.repeat(first_states, counts) + dynamics.next_state[every])
        targets = dynamics.reward[every] + dynamics.discount[every] * best
        expected = np.add.reduceat(dynamics.probability[every] * targets, begins)
        yield expected.reshape(outcomes.shape[1:])


def _first_states(tables: Floats) -> Ints:
    """(runs, tables, 1): where each table begins among the states of all tables."""
    runs, count, S, _ = tables.shape
    return np.arange(runs * count).reshape(runs, count, 1) * S


def _best(tables: Floats, states: Ints) -> Floats:
    """max_a Q(s,a). NumPy is much quicker at a maximum over the first axis."""
    rows = tables.reshape(-1, tables.shape[-1])
    if states.size > len(rows):
        return np.asarray(rows.T.copy().max(axis=0)[states])
    return np.asarray(rows.take(states.ravel(), axis=0).T.copy().max(axis=0).reshape(states.shape))
