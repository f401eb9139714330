"""The kernels for rounds in which each agent holds a whole table."""

from typing import Any

import numpy as np

from fedq_core.base.checks import Floats, Ints
from fedq_core.learning.compiled.basics import (
    ONE,
    Index,
    Rounds,
    Switch,
    Truth,
    add_errors,
    best_value,
    index,
    inlined,
    kernel,
    pick,
    splitmix,
    update,
)
from fedq_core.learning.compiled.walking import Walkers, greedy_step
from fedq_core.learning.draws import LOW_HALF, Bits
from fedq_core.learning.sampling import IDLE, Dynamics, Indices


@kernel
def separate_rounds(
    extended: Switch,
    dynamics: Dynamics,
    walkers: Walkers,
    outcomes: Indices,
    rounds: Rounds,
    truth: Truth,
    tables: Floats,
    visits: Ints,
    record: Floats,
) -> None:
    """Local updates with a table for each column of `outcomes`, and no merging."""
    runs, _, count = outcomes.shape
    exact = extended is not None and rounds.exact
    is_greedy, agents = extended is not None and walkers.greed > 0, index(walkers.agents.shape[1])
    for run in range(runs):
        for k in range(count):
            q, visited, drawn = tables[run, k], visits[run, k], outcomes[run, :, k]
            for j in range(len(rounds.etas)):
                eta = rounds.etas[j]
                for t in range(index(rounds.cuts[j]), index(rounds.cuts[j + 1])):
                    if is_greedy:  # where the steps are pooled, one column holds all the agents'
                        place = t * index(count) + index(k)
                        agent = walkers.agents[run, place % agents]
                        drawn[t] = greedy_step(dynamics, walkers, agent, place // agents, q)
                    if extended is None or drawn[t] != IDLE:
                        visited[update(q, dynamics, drawn[t], eta, exact)] += 1
                if rounds.slots[j] >= 0:
                    add_errors(q, truth, 1 / count, record[run, rounds.slots[j]])


@kernel
def synchronous_rounds(
    merges: bool,
    dynamics: Dynamics,
    keys: Bits,
    stride: Floats,
    begin: int,
    rounds: Rounds,
    truth: Truth,
    correction: Floats,  # shaped as the tables, or empty
    spare: Floats,  # room for a table and a value of each state
    tables: Floats,
    merged: Floats,
    record: Floats,
) -> None:
    """Algorithm 1, with its draws."""
    runs, agents, size = tables.shape
    A, best, change = index(dynamics.actions), spare[size:], spare[:size]
    for run in range(runs):
        for j in range(len(rounds.etas)):
            eta = rounds.etas[j]
            for k in range(agents):
                q, key = tables[run, k], keys[run, k]
                bounds = dynamics.first[dynamics.world_offset[k] :]
                taken = np.int64((begin + rounds.cuts[j]) * stride[k])
                for t in range(taken, np.int64((begin + rounds.cuts[j + 1]) * stride[k])):
                    for state in range(index(dynamics.states)):
                        best[state] = best_value(q, state * A, A)
                    for at in range(index(size)):
                        first, last = index(bounds[at]), index(bounds[at + ONE])
                        if first == last:
                            continue
                        if rounds.exact:
                            target = 0.0
                            for each in range(first, last):
                                target += dynamics.probability[each] * _target(dynamics, each, best)
                        else:
                            draw = splitmix(key, index(t * size) + at) & LOW_HALF
                            outcome = pick(dynamics.outcome_table, first, last - first, draw)
                            target = _target(dynamics, outcome, best)
                        if len(correction):
                            target += correction[run, k, at]
                        q[at] = (1 - eta) * q[at] + eta * target
            if merges:
                _merge_equally(tables[run], merged[run], change)
            if rounds.slots[j] >= 0:
                add_errors(merged[run], truth, 1.0, record[run, rounds.slots[j]])


@inlined
def _target(dynamics: Dynamics, outcome: Index, best: Floats) -> Any:
    after = dynamics.next_state[outcome]
    return dynamics.reward[outcome] + dynamics.discount[outcome] * best[after]


@kernel
def _merge_equally(tables: Floats, merged: Floats, change: Floats) -> None:
    agents, size = tables.shape
    for at in range(size):
        change[at] = 0.0
    for k in range(agents):
        for at in range(size):
            change[at] += tables[k, at] - merged[at]
    for at in range(size):
        merged[at] += change[at] / agents
    for k in range(agents):
        for at in range(size):
            tables[k, at] = merged[at]
