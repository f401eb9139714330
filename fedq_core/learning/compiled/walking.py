"""The kernels that draw trajectories: ahead of the learning, or step by step from a table."""

from typing import Any, NamedTuple

import numpy as np

from fedq_core.base.checks import Floats, Ints
from fedq_core.learning.compiled.basics import (
    ONE,
    Index,
    Switch,
    index,
    inlined,
    kernel,
    larger,
    pick,
    splitmix,
)
from fedq_core.learning.draws import HALF, LOW_HALF
from fedq_core.learning.sampling import GREEDY_TIE, IDLE, Dynamics, Indices

AGENTS_AT_ONCE = 8


# All that a step needs to know of one agent in one run, behind a single pointer.
WALKER = np.dtype(
    [
        *((name, np.uint64) for name in ("key", "restart_key", "greed_key")),
        ("first_state", np.uint64),  # where its states begin among those of all agents
        ("first_pair", np.uint64),  # likewise
        ("to_world", np.uint64),  # from there to its pairs in `Dynamics.first`, modulo 2⁶⁴
        ("stride", np.float64),
        ("state", np.uint32),
    ],
    align=True,
)


class Walkers(NamedTuple):
    agents: Any  # (runs, K) of WALKER
    begin: int  # the first step of the chunk
    greed: int  # as in `sampling.Trajectories`
    initial_size: float


@kernel
def walk(paced: Switch, dynamics: Dynamics, walkers: Walkers, outcomes: Indices) -> None:
    """Draw the trajectories. A few agents take turns: enough for the processor to overlap their
    look-ups, and few enough for their policies to stay in its cache."""
    runs, steps, agents = outcomes.shape
    for block in range(index(0), index(agents), index(AGENTS_AT_ONCE)):
        end = min(block + index(AGENTS_AT_ONCE), index(agents))
        for run in range(runs):
            team = walkers.agents[run]
            for t in range(index(steps)):
                drawn = outcomes[run, t]
                for k in range(block, end):
                    agent, step = team[k], index(walkers.begin) + t
                    if paced is not None:
                        step, acts = _own_step(agent, step)
                        if not acts:
                            drawn[k] = IDLE
                            continue
                    draw = splitmix(agent.key, step)
                    drawn[k] = _move(dynamics, agent, step, _usual_row(dynamics, agent, draw), draw)


@inlined
def greedy_step(dynamics: Dynamics, walkers: Walkers, agent: Any, t: Index, q: Floats) -> Index:
    """Draw step t of the chunk for an agent that may follow the table q."""
    step = index(walkers.begin) + t
    if agent.stride < 1:
        step, acts = _own_step(agent, step)
        if not acts:
            return index(IDLE)
    draw, choice = splitmix(agent.key, step), splitmix(agent.greed_key, step)
    if choice >> HALF >= index(walkers.greed):
        return _move(dynamics, agent, step, _usual_row(dynamics, agent, draw), draw)
    A = index(dynamics.actions)
    first = agent.state * A
    pair, best, second = first, q[first], -np.inf
    for at in range(first + ONE, first + A):
        second = larger(second, best if best < q[at] else q[at])
        pair, best = at if q[at] > best else pair, larger(best, q[at])
    least = best - GREEDY_TIE * (abs(best) + walkers.initial_size)
    if second >= least:
        pair, ties, seen = first, index(0), index(0)
        for at in range(first, first + A):
            ties += index(q[at] >= least)
        for at in range(first, first + A):
            seen += index(q[at] >= least)
            pair += index(seen <= (choice & LOW_HALF) * ties >> HALF)
    return _move(dynamics, agent, step, agent.first_pair + pair + agent.to_world, draw)


@kernel
def count_visits(dynamics: Dynamics, outcomes: Indices, visits: Ints) -> None:
    for run in range(outcomes.shape[0]):
        for t in range(outcomes.shape[1]):
            for k in range(outcomes.shape[2]):
                if outcomes[run, t, k] != IDLE:
                    visits[k, dynamics.pair[outcomes[run, t, k]]] += 1


@inlined
def _own_step(agent: Any, step: Index) -> tuple[Index, Any]:
    """Where a slow agent is in its own draws at this step, and whether it acts."""
    time = float(np.int64(step))
    own = np.int64(time * agent.stride)
    return index(own), np.int64((time + 1) * agent.stride) > own


@inlined
def _usual_row(dynamics: Dynamics, agent: Any, draw: Index) -> Index:
    """The pair that the agent's behaviour policy chooses, as its place in `Dynamics.first`."""
    A = index(dynamics.actions)
    chosen = pick(dynamics.policy_table, agent.first_pair + agent.state * A, A, draw >> HALF)
    return chosen + agent.to_world


@inlined
def _move(dynamics: Dynamics, agent: Any, step: Index, row: Index, draw: Index) -> Index:
    """Draw the outcome of the agent's pair, and put the agent in its next state."""
    first, last = index(dynamics.first[row]), index(dynamics.first[row + ONE])
    outcome = pick(dynamics.outcome_table, first, last - first, draw & LOW_HALF)
    agent.state = dynamics.next_state[outcome]
    if dynamics.ends[outcome]:
        own, draw = agent.first_state, splitmix(agent.restart_key, step + ONE)
        agent.state = pick(dynamics.start_table, own, dynamics.states, draw >> HALF) - own
    return outcome
