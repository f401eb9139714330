"""The best coverage that any team can have, and the agent that brings a team nearest to it.

Over the live pairs, the shares m that some agent can have, with some start, are those with

    m ≥ 0,   Σ m = 1,   Σ_a m(s′,a) ≥ Σ_{s,a} m(s,a) P(s′, and no ending | s,a)   for every s′.

The slack is where it restarts. A mean of such shares is one too, so no team does better.
"""

import threading
from concurrent.futures import Future, wait
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from fedq_core.base.checks import Bools, Floats, InputError
from fedq_core.base.progress import checkpoint
from fedq_core.markov.behaviour import Behaviour, agent_with, ending_chances
from fedq_core.markov.mdp import MDP
from fedq_core.markov.team import uniform_policy

WANDERING = 0.02  # without it, a solution can hold a loop that its start never reaches

_solver = threading.Semaphore()


def lasting_pairs(mdp: MDP, live: Bools) -> tuple[Bools, Bools]:
    """(S, A) twice: the pairs that some agent can visit for ever, and those of them with episodes.

    A pair lasts if every outcome leaves a way back to it. An ending leads to any state.
    """
    S, lasting = len(mdp.states), live.ravel().copy()
    after = np.where(mdp.ends, S, mdp.next_state)
    while True:
        checkpoint()
        kept = lasting[mdp.pair]
        edges = np.r_[mdp.state[kept], np.full(S, S)], np.r_[after[kept], :S]
        graph = sparse.csr_array((np.ones(len(edges[0])), edges), shape=(S + 1, S + 1))
        part = csgraph.connected_components(graph, connection="strong")[1]
        if not (leaves := kept & (part[mdp.state] != part[after])).any():
            found = lasting.reshape(mdp.shape)
            return found, found & (part[:S] == part[S])[:, None]
        lasting[mdp.pair[leaves]] = False


def ceiling(mdp: MDP, live: Bools) -> float:
    """The largest μ_avg of any team. It is 0 if some live pair cannot be visited for ever."""
    if (lasting_pairs(mdp, live)[0] != live).any():
        return 0.0
    return float(best_shares(mdp, live, np.zeros(mdp.shape))[live].min())


def best_next_agent(mdp: MDP, live: Bools, held: Floats) -> tuple[Floats, Floats]:
    """The policy and start whose shares m raise the least of `held` + m most, where it can rise."""
    lasting, episodic = lasting_pairs(mdp, live)
    # No one agent both restarts for ever and stays in a part that it cannot leave.
    is_episodic = episodic.flat[np.where(lasting, held, np.inf).argmin()]
    pairs = episodic if is_episodic else lasting & ~episodic
    best = best_shares(mdp, pairs, held)
    restarts = np.maximum(best.sum(axis=1) - best.ravel() @ mdp.kernel, 0)
    restarts *= pairs.any(axis=1) & bool(best.ravel() @ ending_chances(mdp))

    choices = pairs.sum(axis=1, keepdims=True)
    roaming = np.where(choices, pairs / np.maximum(choices, 1), uniform_policy(mdp))
    wanderer = Behaviour(mdp, roaming, (choices[:, 0] > 0) / np.count_nonzero(choices))
    return agent_with(
        (1 - WANDERING) * best + WANDERING * wanderer.mu,
        (1 - WANDERING) * restarts + WANDERING * wanderer.restarts,
        roaming,
    )


def best_shares(mdp: MDP, pairs: Bools, held: Floats) -> Floats:
    """(S, A): the shares m on `pairs` that maximise the least of `held` + m there."""
    chosen = np.flatnonzero(pairs)
    (S, A), n = mdp.shape, len(chosen)
    leaving = sparse.csr_array((np.ones(n), (chosen // A, np.arange(n))), shape=(S, n))
    flows = sparse.csr_array(mdp.kernel[chosen].T - leaving)
    # The unknowns are n·m and its least sum with n·held, so they lie well above the tolerances.
    rows = sparse.block_array([[flows, None], [-sparse.eye_array(n), np.ones((n, 1))]])
    solution = _linear_programme(
        c=np.r_[np.zeros(n), -1],
        A_ub=rows,
        b_ub=np.r_[np.zeros(S), n * held[pairs]],
        A_eq=np.r_[np.ones(n), 0][None],
        b_eq=[n],
    )
    shares = np.zeros(mdp.shape)
    shares[pairs] = np.maximum(solution[:n], 0) / n
    return shares


def _linear_programme(**programme: Any) -> Floats:
    """HiGHS cannot be interrupted, so it has a thread, for one programme at a time."""
    from scipy.optimize import linprog

    future: Future[Any] = Future()

    def work() -> None:
        try:
            future.set_result(linprog(**programme, method="highs-ipm"))
        except Exception as error:
            future.set_exception(error)
        finally:
            _solver.release()

    while not _solver.acquire(timeout=0.02):
        checkpoint()
    threading.Thread(target=work, daemon=True).start()
    while wait([future], timeout=0.02).not_done:
        checkpoint()
    if not (result := future.result()).success:
        raise InputError("The best coverage cannot be found, as this MDP's chances are too uneven.")
    return np.asarray(result.x)
