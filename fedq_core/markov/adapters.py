"""Arrays, sparse matrices and Gymnasium tables as lists of outcomes."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from fedq_core.base.checks import InputError, Ints, float_array
from fedq_core.base.words import shown

Outcomes = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]

# Wrappers that pass every step on as it is.
ONLY_WATCH = {
    *("Wrapper", "TimeLimit", "OrderEnforcing", "PassiveEnvChecker", "Autoreset", "Monitor"),
    *("RecordEpisodeStatistics", "RecordVideo", "RenderCollection", "HumanRendering"),
}


def array_outcomes(P: Any, r: Any) -> tuple[tuple[int, int], Outcomes, Ints]:
    """The shape, the outcomes and the `empty_states`, which are given as only looping back."""
    shape, outcomes = (_sparse_outcomes if _is_sparse(P) else _dense_outcomes)(P, r)
    state, action, after, chance, pay, ends = outcomes
    loops = np.isin(state, empty := empty_states(P, r))
    return shape, (state, action, np.where(loops, state, after), chance + loops, pay, ends), empty


def _dense_outcomes(P: ArrayLike, r: ArrayLike) -> tuple[tuple[int, int], Outcomes]:
    kernel, reward = float_array("P", P, copy=False), float_array("r", r, copy=False)
    if kernel.ndim != 3 or kernel.shape[0] != kernel.shape[2] or not kernel.size:
        raise InputError(f"P must have shape (S, A, S), but has shape {kernel.shape}.")
    S, A, _ = kernel.shape
    if reward.shape not in ((S, A), (S, A, S)):
        raise InputError(
            f"r must have shape {(S, A)} or {(S, A, S)}, but has shape {reward.shape}."
        )
    reward = reward.reshape(S, A, -1)
    # Rows of zeros and NaN rewards are listed too, so that validation meets them.
    listed = kernel != 0
    listed |= np.isnan(reward)
    listed[..., 0] |= ~listed.any(axis=2)
    listed[np.isneginf(reward).all(axis=2)] = False
    state, action, after = places = np.unravel_index(np.flatnonzero(listed), kernel.shape)
    pay = np.broadcast_to(reward, kernel.shape)[places]
    return (S, A), (state, action, after, kernel[places], pay, np.zeros(len(pay), bool))


def empty_states(P: Any, r: Any) -> Ints:
    """Those whose rows are all zero and pay nothing, which is one way to write a terminal state."""

    def is_used(value: Any) -> np.ndarray:
        if _is_sparse(value):
            return np.asarray(sum(np.ravel(abs(matrix).sum(axis=1)) for matrix in value) != 0)
        return np.asarray(np.reshape(value, (len(value), -1)).any(axis=1))

    pays = is_used(r)
    return np.flatnonzero(~(pays if pays.all() else pays | is_used(P)))


def _is_sparse(value: Any) -> bool:
    is_list = isinstance(value, list | tuple) or getattr(value, "dtype", None) == np.dtype(object)
    return is_list and np.iterable(value) and any(map(sparse.issparse, value))


def _stacked(field: str, matrices: Any) -> sparse.csr_array:
    """(A·S, S), from a square matrix for each action."""
    shapes = [np.shape(matrix) for matrix in matrices]
    if len(set(shapes)) > 1 or len(shapes[0]) != 2 or shapes[0][0] != shapes[0][1]:
        raise InputError(
            f"{field} must hold an (S, S) matrix for each action, but has shapes {shown(shapes)}."
        )
    return sparse.csr_array(sparse.vstack([sparse.csr_array(m) for m in matrices]), dtype=float)


def _sparse_outcomes(P: Any, r: Any) -> tuple[tuple[int, int], Outcomes]:
    kernel = _stacked("P", P)
    S, A = kernel.shape[1], len(P)
    entries, empty = kernel.tocoo(), np.flatnonzero(np.diff(kernel.indptr) == 0)
    row, after = np.r_[entries.row, empty], np.r_[entries.col, 0 * empty]
    action, state = np.divmod(row, S)
    reward = _stacked("r", r) if _is_sparse(r) else float_array("r", r)
    if reward.shape != ((A * S, S) if _is_sparse(r) else (S, A)):
        raise InputError(
            f"r must have shape {(S, A)}, or be a matrix for each action like P, but has "
            f"shape {reward.shape}."
        )
    pay = reward[row, after] if _is_sparse(r) else reward[state, action]
    columns = state, action, after, np.r_[entries.data, 0.0 * empty], pay, np.zeros(len(pay), bool)
    offered = ~np.isneginf(pay)
    state, action, after, chance, pay, ends = (column[offered] for column in columns)
    return (S, A), (state, action, after, chance, pay, ends)


def gymnasium_outcomes(env: Any) -> tuple[tuple[int, int], Outcomes, ArrayLike | None]:
    """From the outermost table. A wrapper outside it must leave the steps as they are."""
    layers = [env]
    while "env" in getattr(layers[-1], "__dict__", ()) and hasattr(layers[-1], "unwrapped"):
        layers.append(layers[-1].env)
    layers.append(getattr(env, "unwrapped", env))

    def owner(*names: str) -> tuple[int, Any]:
        # Older wrappers pass on what they lack, so only their own attributes count.
        for depth, layer in enumerate(layers):
            for name in names:
                is_own = layer is layers[-1] or name in dir(layer)
                if is_own and getattr(layer, name, None) is not None:
                    return depth, getattr(layer, name)
        return 0, None

    (depth, table), (_, start) = owner("P"), owner("initial_state_distrib", "isd")
    if table is None:
        raise InputError(f"env must have a table unwrapped.P, but {shown(str(env))} has none.")
    for wrapper in layers[:depth]:
        if _may_change_steps(wrapper):
            raise InputError(
                f"The wrapper {type(wrapper).__name__} may change rewards, actions or "
                "observations, but the table P does not show that. To read the table as it is, "
                "pass env.unwrapped."
            )
    if getattr(layers[-1], "fickle_passenger", False):
        raise InputError(
            "fickle_passenger must be False, but is True: its changes of mind are not in P."
        )
    return *table_outcomes(table), start


def _may_change_steps(wrapper: Any) -> bool:
    for kind in type(wrapper).__mro__:
        if kind.__name__ in ONLY_WATCH:
            return False
        if {"step", "reset"} & vars(kind).keys():
            return True
    return False


def table_outcomes(table: Any) -> tuple[tuple[int, int], Outcomes]:
    """From Gymnasium's P. Where an outcome ends the episode, its next state may be −1 or None."""
    try:
        rows = [
            (state, action, state if ends and after in (-1, None) else after, chance, reward, ends)
            for state, by_action in _items(table)
            for action, outcomes in _items(by_action)
            for chance, after, reward, ends in outcomes
        ]
        state, action, after, probability, reward, ends = np.array(rows, float).T
        shape = int(max(len(table) - 1, state.max(), after.max())) + 1, int(action.max()) + 1
    except (TypeError, ValueError, OverflowError):
        raise InputError(
            "P[s][a] must list (probability, next state, reward, terminated), "
            f"but P is {shown(table)}."
        ) from None
    return shape, (state, action, after, probability, reward, ends)


def _items(table: Any) -> Any:
    return table.items() if hasattr(table, "items") else enumerate(table)
