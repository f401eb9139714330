"""The exact optimum: Q*(s,a) = E[r + γ max_a' Q*(s',a')], with no future after an ending.

Rounding is judged state by state, against the value of |r| from there. So a huge reward in one
place blurs only the states that can reach it.
"""

import itertools
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import bicgstab, splu, spsolve

from fedq_core.base.checks import Bools, Floats, InputError, Ints
from fedq_core.base.progress import checkpoint
from fedq_core.base.words import shown
from fedq_core.markov.chains import fills_in
from fedq_core.markov.mdp import MDP

ROUNDING = 16 * np.finfo(np.float64).eps
BLUR = 1e-12  # the share of a state's own scale that rounding may take
TINY = 1e-300  # smaller numbers lose digits
TIE = 1e-10
SWEEPS_BETWEEN_SOLVES = 30
KRYLOV_STEPS = 3
DENSE_UP_TO = 96


@dataclass(frozen=True, eq=False)
class Solution:
    """Q* as `q`, of shape (S, A) and NaN where unavailable; and V* as `v`, 0 where terminal."""

    q: Floats
    v: Floats
    _rounding: Floats = field(repr=False)  # (S, A): how far it may have moved q from v

    @property
    def optimal(self) -> Bools:
        """(S, A): every action that attains V*, ties included."""
        return self.q >= (self.v - TIE * np.abs(self.v))[:, None] - self._rounding


_solved: WeakKeyDictionary[MDP, Solution] = WeakKeyDictionary()


def solve(mdp: MDP) -> Solution:
    """Solve an MDP exactly, by policy iteration. It is solved once while it lives.

    Returns
    -------
    Solution
        Q* as `q`, V* as `v`, and the mask of the `optimal` actions.
    """
    if not isinstance(mdp, MDP):
        raise InputError(f"mdp must be an MDP, but is {shown(mdp)}.")
    if mdp not in _solved:
        _solved[mdp] = _policy_iteration(mdp)
    return Solution(_solved[mdp].q.copy(), _solved[mdp].v.copy(), _solved[mdp]._rounding)


def look_ahead(mdp: MDP, reward: Floats, v: Floats) -> Floats:
    """r + γ P V, as (A, S): NumPy is much quicker at a maximum over the first axis."""
    return np.asarray((reward + mdp.gamma * (mdp.kernel @ v)).reshape(mdp.shape).T.copy())


def _policy_iteration(mdp: MDP) -> Solution:
    reward = np.where(mdp.available.ravel(), mdp.mean_reward, -np.inf)
    reward.reshape(mdp.shape)[mdp.terminal] = 0
    magnitude = mdp.sum_by_pair(mdp.probability * np.abs(mdp.reward))
    signs_differ, S = mdp.reward.min() < 0 < mdp.reward.max(), len(mdp.states)

    v = record = np.full(S, -np.inf)
    q = look_ahead(mdp, reward, np.zeros(S))
    while True:
        checkpoint()
        # Cheap sweeps carry news across many states, which saves most of the solves.
        for _ in range(SWEEPS_BETWEEN_SOLVES):
            q = look_ahead(mdp, reward, q.max(axis=0))
        policy, previous = q.argmax(axis=0), v
        v = evaluate_policy(mdp, policy, mdp.mean_reward)
        scale = np.abs(evaluate_policy(mdp, policy, magnitude) if signs_differ else v)
        q = look_ahead(mdp, reward, v)
        slack = np.minimum(ROUNDING * scale.max(), BLUR * scale + TINY)
        # Among tied policies only rounding moves the values, so they soon fail to rise.
        stalled = (v - previous).sum() <= 0 and (v <= record + BLUR * scale + TINY).all()
        if stalled or (q.max(axis=0) - v <= slack).all():
            scales = np.maximum(look_ahead(mdp, magnitude, scale), scale).T
            return Solution(np.where(mdp.available, q.T, np.nan), q.max(axis=0), ROUNDING * scales)
        record = np.maximum(record, v)


def evaluate_policy(mdp: MDP, actions: Ints, reward: Floats) -> Floats:
    """Solve V = r + γ P V for (S,) actions and (S·A,) rewards."""
    S = len(actions)
    pairs = np.arange(S) * len(mdp.actions) + actions
    reward, ahead = reward[pairs], mdp.gamma * mdp.kernel[pairs]
    if S <= DENSE_UP_TO:
        v = np.linalg.solve(np.eye(S) - ahead.toarray(), reward)
    else:
        v = _discounted_sum(ahead, reward)
    sizes = np.abs(reward) + ahead @ np.abs(v)
    if (np.abs(reward + ahead @ v - v) <= BLUR * sizes + TINY).all():
        return np.asarray(v)
    # Exchanging rows has mixed a large value into small ones. This matrix needs no exchanges.
    matrix = sparse.csc_array(sparse.eye_array(S) - ahead)
    return np.asarray(splu(matrix, diag_pivot_thresh=0).solve(reward))


def _discounted_sum(ahead: sparse.csr_array, first: Floats) -> Floats:
    """Solve x = first + ahead · x, by a factorisation unless that would fill in."""
    matrix = sparse.eye_array(len(first), format=ahead.format) - ahead
    if not fills_in(ahead):
        return np.asarray(spsolve(matrix, first))
    x, previous = np.zeros(len(first)), np.inf
    for sweep in itertools.count():
        checkpoint()
        residual = first + ahead @ x - x
        worst = np.max(np.abs(residual) / (np.abs(first) + ahead @ np.abs(x) + TINY))
        if worst <= ROUNDING / 8 or BLUR / 10 >= worst >= previous:
            break
        step, previous = residual, worst
        # A few Krylov steps do nearly all the work. Plain sweeps then free small values from the
        # rounding of large ones, and cannot fail.
        if sweep < KRYLOV_STEPS:
            unit = residual / (size := np.abs(residual).max())
            with np.errstate(all="ignore"):
                found = bicgstab(matrix, unit, rtol=1e-9, maxiter=300)[0]
                step = found * size if np.abs(matrix @ found - unit).max() < 1 else residual
        x = x + step
    return x


def policy_losses(mdp: MDP, actions: Ints) -> Floats:
    """start · (V* − V) for (n, S) deterministic policies.

    It is the policy's discounted occupancy times what each of its actions gives away, V* − Q*.
    No term is negative, so nothing cancels, and an optimal policy loses exactly 0.
    """
    (count, S), best = actions.shape, solve(mdp)
    pairs = (np.arange(S) * len(mdp.actions) + actions).ravel()
    regret = np.where(mdp.available & ~best.optimal, best.v[:, None] - best.q, 0).ravel()[pairs]
    rows, start = mdp.kernel[pairs], np.tile(mdp.start, count)
    if S <= DENSE_UP_TO:
        matrices = np.eye(S) - mdp.gamma * rows.toarray().reshape(count, S, S)
        occupancy = np.linalg.solve(matrices.swapaxes(1, 2), start.reshape(count, S, 1))
    else:
        block = np.repeat(np.arange(count * S) // S * S, np.diff(rows.indptr))
        blocks = sparse.csr_array((rows.data, rows.indices + block, rows.indptr), (count * S,) * 2)
        occupancy = _discounted_sum(mdp.gamma * blocks.T, start)
    return np.asarray((occupancy.ravel() * regret).reshape(count, S).sum(axis=1))
