"""One method at several learning rates in a single pass, for tuning. It records only the errors.

The rates share every look-up and count of visits, so LANES of them cost little more than one.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fedq_core.base.checks import Floats
from fedq_core.learning.compiled.basics import ONE, Index, Rounds, Truth, index, inlined, kernel
from fedq_core.learning.compiled.lanes import in_lanes, larger
from fedq_core.learning.compiled.server import NEGLIGIBLE
from fedq_core.learning.methods import Method
from fedq_core.learning.plan import COUNT, IMPORTANCE, LANES, Plan
from fedq_core.learning.problem import Problem
from fedq_core.learning.sampling import IDLE, Dynamics, Indices, Sampling
from fedq_core.learning.schedule import Chunk


class RatesLearner:
    """Up to LANES methods that differ only in η, in a batch of runs."""

    def __init__(
        self, problem: Problem, methods: Sequence[Method], sampling: Sampling, plan: Plan
    ) -> None:
        self.sampling, self.merge, self.pools = sampling, plan.merge, methods[0].pools
        self.etas, self.truth = np.resize([m.eta for m in methods], LANES), Truth.of(problem)
        initial, runs = problem.initial_tables(sampling.runs), len(sampling.runs)
        count = len(problem.team) if methods[0].keeps_apart else 1
        self.tables = np.empty((runs, count, initial[0].size, LANES))
        self.tables[:] = initial.reshape(runs, 1, -1, 1)
        # (runs, records, 2, LANES): the largest and the root-mean-square error
        self.errors = np.zeros((runs, len(problem.schedule.recorded), 2, LANES))
        self.errors[:, 0] = problem.errors(initial)[..., None]

    def advance(self, chunk: Chunk) -> None:
        drawn, cuts, size = self.sampling.drawn, chunk.cuts, self.tables.shape[2]
        if self.pools:
            drawn, cuts = drawn.reshape(len(drawn), -1, 1), cuts * drawn.shape[2]
        rounds = Rounds(cuts, self.etas / chunk.slowing[:, None], chunk.slots, False)
        given = self.sampling.dynamics, drawn, rounds, self.truth, self.tables, self.errors
        if self.merge is None:
            separate_rounds(*given, np.empty((2, LANES)))
        else:
            decay = np.ones((np.diff(cuts).max() + 1, LANES))
            sums, counts = np.zeros((size, 3, LANES)), np.zeros((5, size + 1), np.uint32)
            federated_rounds(*given, np.empty((2, LANES)), self.merge, decay, sums, counts)


@kernel
def separate_rounds(
    dynamics: Dynamics,
    outcomes: Indices,
    rounds: Rounds,
    truth: Truth,
    tables: Floats,
    record: Floats,
    spare: Floats,
) -> None:
    """As `kernels.separate_rounds`."""
    runs, _, count = outcomes.shape
    for run in range(runs):
        for k in range(count):
            q = in_lanes(tables[run, k])
            for j, eta in enumerate(in_lanes(rounds.etas)):
                for t in range(index(rounds.cuts[j]), index(rounds.cuts[j + 1])):
                    if outcomes[run, t, k] != IDLE:
                        _update(q, dynamics, outcomes[run, t, k], eta)
                if rounds.slots[j] >= 0:
                    _add_errors(
                        tables[run, k], truth, 1 / count, record[run, rounds.slots[j]], spare
                    )


@kernel
def federated_rounds(
    dynamics: Dynamics,
    outcomes: Indices,
    rounds: Rounds,
    truth: Truth,
    tables: Floats,
    record: Floats,
    spare: Floats,
    merge: int,
    decay_table: Floats,
    sums_table: Floats,
    counts: Indices,
) -> None:
    """As `server.federated_rounds`, where every upload arrives whole."""
    runs, _, agents = outcomes.shape
    decay, sums, etas = in_lanes(decay_table), in_lanes(sums_table), in_lanes(rounds.etas)
    before, change, weight = sums[:, 0], sums[:, 1], sums[:, 2]
    visits, most, visitors, touched, reported = (
        counts[0],
        counts[1],
        counts[2],
        counts[3],
        counts[4],
    )
    one, decay_eta = decay[0], 0.0
    for run in range(runs):
        q = in_lanes(tables[run, 0])
        for pair in range(len(q)):
            before[pair] = q[pair]
        for j in range(len(etas)):
            if merge == IMPORTANCE and rounds.etas[j, 0] != decay_eta:
                decay_eta = rounds.etas[j, 0]
                for n in range(1, len(decay)):
                    decay[n] = larger(decay[n - 1] * (1.0 - etas[j]), NEGLIGIBLE)
            reports, eta = index(0), etas[j]
            for k in range(index(agents)):
                touches = index(0)
                for t in range(index(rounds.cuts[j]), index(rounds.cuts[j + 1])):
                    if outcomes[run, t, k] != IDLE:
                        at = touched[touches] = _update(q, dynamics, outcomes[run, t, k], eta)
                        touches += index(visits[at] == 0)
                        visits[at] += 1
                for at in touched[:touches]:
                    top = max(most[at], visits[at])
                    rescale = decay[top - most[at]]
                    own = one * float(visits[at]) if merge == COUNT else decay[top - visits[at]]
                    change[at] = change[at] * rescale + own * (q[at] - before[at])
                    weight[at] = weight[at] * rescale + own
                    reported[reports] = at
                    reports += index(visitors[at] == 0)
                    q[at], visits[at], most[at], visitors[at] = before[at], 0, top, visitors[at] + 1
            for at in reported[:reports]:
                idle = decay[most[at]] * float(0 if merge == COUNT else agents - visitors[at])
                q[at] = before[at] = before[at] + change[at] / (weight[at] + idle)
                change[at], weight[at], most[at], visitors[at] = one * 0.0, one * 0.0, 0, 0
            if rounds.slots[j] >= 0:
                _add_errors(tables[run, 0], truth, 1.0, record[run, rounds.slots[j]], spare)


@inlined
def _update(q: Any, dynamics: Dynamics, outcome: Index, eta: Any) -> Index:
    entry, row = dynamics.pair[outcome], dynamics.next_state[outcome] * index(dynamics.actions)
    best = q[row]
    for at in range(row + ONE, row + index(dynamics.actions)):
        best = larger(best, q[at])
    target = dynamics.reward[outcome] + dynamics.discount[outcome] * best
    q[entry] = (1.0 - eta) * q[entry] + eta * target
    return entry


@kernel
def _add_errors(table: Floats, truth: Truth, share: float, record: Floats, spare: Floats) -> None:
    q = in_lanes(table)
    largest = squares = q[0] * 0.0
    for entry in range(len(q)):
        gap = (q[entry] - truth.q[entry]) * truth.live[entry]
        largest, squares = larger(largest, larger(gap, 0.0 - gap)), squares + gap * gap
    in_lanes(spare)[0], in_lanes(spare)[1] = largest, squares
    for lane in range(LANES):
        record[0, lane] += share * spare[0, lane]
        record[1, lane] += share * np.sqrt(spare[1, lane] / truth.live_count)
