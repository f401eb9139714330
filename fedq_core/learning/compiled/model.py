"""The kernels of the method `model`: counting outcomes, and solving small estimates of an MDP."""

from fedq_core.base.checks import Floats
from fedq_core.learning.compiled.basics import ONE, Index, index, inlined, kernel
from fedq_core.learning.compiled.walking import Walkers, greedy_step
from fedq_core.learning.sampling import IDLE, Dynamics, Indices

GAIN = 1e-14  # the share of its value by which an action must be better to be taken


@kernel
def count_outcomes(
    dynamics: Dynamics,
    walkers: Walkers,
    outcomes: Indices,
    first: int,
    last: int,
    tables: Floats,
    counts: Floats,
) -> None:
    for run in range(index(len(outcomes))):
        for t in range(index(first), index(last)):
            for k in range(index(outcomes.shape[2])):
                if walkers.greed:
                    agent = walkers.agents[run, k]
                    outcomes[run, t, k] = greedy_step(dynamics, walkers, agent, t, tables[run])
                if outcomes[run, t, k] != IDLE:
                    counts[run, outcomes[run, t, k]] += 1


@kernel
def solve_estimates(
    dynamics: Dynamics,
    weights: Floats,  # (runs, outcomes)
    tables: Floats,
    totals: Floats,  # room for each pair's weight, …
    chosen: Indices,  # … for each state's pair, …
    system: Floats,  # … and for (S, S + 1) linear equations
) -> None:
    """Policy iteration from each run's last table. A pair with no weight keeps its value."""
    S, A, pairs = index(dynamics.states), index(dynamics.actions), dynamics.pair
    for run in range(len(tables)):
        q, weight = tables[run], weights[run]
        totals[:] = 0
        for outcome in range(len(weight)):
            totals[pairs[outcome]] += weight[outcome]
        for state in range(S):
            chosen[state] = state * A
        _improve(q, chosen, A)
        for _ in range(len(weight) + 100):  # past that, only rounding could still change the policy
            _evaluate(dynamics, weight, totals, q, chosen, system)
            for at in range(len(q)):
                q[at] = 0.0 if totals[at] else q[at]
            for outcome in range(len(weight)):
                if weight[outcome]:
                    ahead = dynamics.discount[outcome] * system[dynamics.next_state[outcome], S]
                    chance = weight[outcome] / totals[pairs[outcome]]
                    q[pairs[outcome]] += chance * (dynamics.reward[outcome] + ahead)
            if not _improve(q, chosen, A):
                break


@inlined
def _improve(q: Floats, chosen: Indices, actions: Index) -> bool:
    changed = False
    for state in range(index(len(chosen))):
        for at in range(state * actions, (state + ONE) * actions):
            if q[at] > q[chosen[state]] + GAIN * abs(q[chosen[state]]):
                chosen[state], changed = at, True
    return changed


@kernel
def _evaluate(
    dynamics: Dynamics, weight: Floats, totals: Floats, q: Floats, chosen: Indices, system: Floats
) -> None:
    """Solve V = r + γ P V for the chosen pairs, and leave V in the last column of the system."""
    S = index(dynamics.states)
    system[:] = 0
    for state in range(S):
        at, system[state, state] = chosen[state], 1.0
        if not totals[at]:
            system[state, S] = q[at]
            continue
        for row in range(at, len(dynamics.first) - 1, len(q)):  # the pair in each world
            for outcome in range(dynamics.first[row], dynamics.first[row + 1]):
                chance = weight[outcome] / totals[at]
                system[state, dynamics.next_state[outcome]] -= chance * dynamics.discount[outcome]
                system[state, S] += chance * dynamics.reward[outcome]
    # The diagonal dominates, so Gaussian elimination needs no exchange of rows.
    for i in range(S):
        for j in range(i + ONE, S):
            if system[j, i]:
                factor = system[j, i] / system[i, i]
                for column in range(i + ONE, S + ONE):
                    system[j, column] -= factor * system[i, column]
    for done in range(S):
        last = S - ONE - done
        system[last, S] /= system[last, last]
        for j in range(last):
            system[j, S] -= system[j, last] * system[last, S]
