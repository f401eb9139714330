"""What all kernels share: how they are compiled, one draw, one update and the error.

Indices are unsigned, which spares Numba its check for negative ones. Tables are flat: the entry
of (s, a) is s·A + a.
"""

from typing import Any, NamedTuple

import numpy as np

from fedq_core.base.checks import Floats, Ints
from fedq_core.learning import draws
from fedq_core.learning.compiled.compiler import compiled
from fedq_core.learning.draws import HALF, LOW_HALF, Bits
from fedq_core.learning.problem import Problem
from fedq_core.learning.sampling import Dynamics

Index = Any  # an unsigned integer
# True or None. Numba compiles a kernel apart for None, so the paper's settings pay for no test of
# the extensions.
Switch = bool | None
index = np.uint64
ONE, TWO, THREE, FOUR = map(index, (1, 2, 3, 4))

# Kernels allocate nothing, so Numba need not count references, which can cost ten times the work.
kernel = compiled(fastmath={"contract"}, _nrt=False)
inlined = compiled(fastmath={"contract"}, _nrt=False, forceinline=True)
splitmix: Any = inlined(draws.splitmix)


class Rounds(NamedTuple):
    cuts: Ints
    etas: Floats
    slots: Ints
    exact: bool  # whether targets are expectations


class Truth(NamedTuple):
    q: Floats  # Q*, and 0 where a pair is not live
    live: Floats  # 1 or 0
    live_count: float

    @classmethod
    def of(cls, problem: Problem) -> "Truth":
        live, q = problem.team.live.ravel(), problem.team.optimum.q.ravel()
        return cls(np.where(live, q, 0), live.astype(np.float64), float(live.sum()))


@inlined
def pick(table: Bits, first: Index, count: Index, draw: Index) -> Index:
    scaled = draw * index(count)
    column = index(first) + (scaled >> HALF)
    cell = table[column]
    return column if (scaled & LOW_HALF) < (cell >> HALF) else cell & LOW_HALF


@inlined
def larger(a: Any, b: Any) -> Any:
    return a if a > b else b


@inlined
def best_value(q: Floats, row: Index, actions: Index) -> float:
    """The largest of q[row : row + actions], four at a time. Some may be read twice."""
    last = actions - ONE
    a, b, c, d = q[row], q[row + min(ONE, last)], q[row + min(TWO, last)], q[row + last]
    for offset in range(THREE, last, FOUR):
        at = row + min(index(offset), last - FOUR)
        a, b = larger(a, q[at]), larger(b, q[at + ONE])
        c, d = larger(c, q[at + TWO]), larger(d, q[at + THREE])
    return larger(larger(a, b), larger(c, d))


@inlined
def update(q: Floats, dynamics: Dynamics, outcome: Index, eta: float, exact: bool) -> Index:
    """Q(s,a) ← (1 − η) Q(s,a) + η (r + γ max Q(s',·)). Returns the entry of (s, a)."""
    entry, actions = dynamics.pair[outcome], index(dynamics.actions)
    if exact:
        row, target = index(dynamics.row[outcome]), 0.0
        for each in range(index(dynamics.first[row]), index(dynamics.first[row + ONE])):
            best = best_value(q, dynamics.next_state[each] * actions, actions)
            future = dynamics.discount[each] * best
            target += dynamics.probability[each] * (dynamics.reward[each] + future)
        q[entry] = (1 - eta) * q[entry] + eta * target
    else:
        best = best_value(q, dynamics.next_state[outcome] * actions, actions)
        settled = (1 - eta) * q[entry] + eta * dynamics.reward[outcome]
        q[entry] = settled + eta * dynamics.discount[outcome] * best
    return entry


@compiled(fastmath=True, _nrt=False)
def add_errors(q: Floats, truth: Truth, share: float, record: Floats) -> None:
    largest, squares = 0, 0.0
    for entry in range(len(q)):
        gap = abs(q[entry] - truth.q[entry]) * truth.live[entry]
        # Positive floats order like their bits, and only a maximum of integers is vectorised.
        largest = larger(largest, np.float64(gap).view(np.int64))
        squares += gap * gap
    record[0] += share * np.int64(largest).view(np.float64)
    record[1] += share * np.sqrt(squares / truth.live_count)
    for entry in range(len(record) - 2):  # none, but for `Problem.records_tables`
        record[2 + entry] += share * q[entry]
