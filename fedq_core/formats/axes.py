"""The order of the axes of transitions and rewards: told by their shapes and sums, or asked."""

import numpy as np

from fedq_core.base.checks import Floats, InputError
from fedq_core.base.words import shown
from fedq_core.formats.answers import Answers

# The axes that put an array in the order (state, action, next state). Of two S, the first is the
# state; N is the next state where that comes first.
ORDERS = {
    "SAS": (0, 1, 2),
    "ASS": (1, 0, 2),
    "SSA": (0, 2, 1),
    "NAS": (2, 1, 0),
    "ANS": (2, 0, 1),
    "NSA": (1, 2, 0),
}
REVERSED = {"NAS": "SAS", "ANS": "ASS", "NSA": "SSA"}


def order_name(order: str) -> str:
    words = dict(zip(ORDERS[order], ("state", "action", "next state"), strict=True))
    return f"({words[0]}, {words[1]}, {words[2]})"


def order_of(name: str, kernel: np.ndarray, payoff: Floats, answers: Answers) -> str:
    shape = kernel.shape
    fits = [order for order, axes in ORDERS.items() if shape[axes[0]] == shape[axes[2]]]
    if not fits or 0 in shape:
        raise InputError(f"{name} must have two axes of states, but has shape {shape}.")
    if answers.order is None:
        may_lack_rows = bool(np.isinf(payoff).any())
        sound = [x for x in fits if _sums_to_one(kernel.transpose(ORDERS[x]), may_lack_rows)]
        # A direction that changes nothing is not asked about.
        fits = [
            order
            for order in sound or [order for order in fits if order not in REVERSED]
            if REVERSED.get(order) not in sound
            or not all(_is_symmetric(x, order) for x in (kernel, payoff) if x.shape == shape)
        ]
        if len(fits) == 1 or shape == (1, 1, 1):
            return fits[0]
    why = f"has shape {shape}" if len(set(shape)) == 1 else "sums to 1 along both axes of states"
    problem = f"{shown(name)} {why}, so the order of its axes cannot be told."
    return answers.choice("order", problem, {order: order_name(order) for order in fits})


def by_pair(name: str, values: Floats, order: str, S: int, A: int, answers: Answers) -> Floats:
    """As x[s, a] or x[s, a, s'], from an array by state, by pair or by outcome."""
    if order == "SAS" and values.shape == (S, A, 1) and S > 1:
        return values[..., 0]  # it was made to broadcast over the next state
    if values.ndim == 3:
        same_way = [x for x in ORDERS if (x in REVERSED) == (order in REVERSED)]
        for each in (order, *same_way):
            if values.transpose(ORDERS[each]).shape == (S, A, S):
                return values.transpose(ORDERS[each])
    if values.shape in ((S, A), (A, S)):
        is_turned = values.shape != (S, A)
        state_axis, action_axis, _ = ORDERS[order]
        # Toolboxes that put the action first in P often put it second in r.
        in_doubt = action_axis < state_axis and not np.array_equal(values, values.T)
        if S == A and (in_doubt or answers.reward_order):
            problem = f"{shown(name)} is square, so the order of its axes cannot be told."
            choices = {"SA": "(state, action)", "AS": "(action, state)"}
            is_turned = answers.choice("reward_order", problem, choices) == "AS"
        return values.T if is_turned else values
    if values.shape in ((S,), (S, 1), (1, S)):
        return np.repeat(values.reshape(S, 1), A, axis=1)
    raise InputError(
        f"{name} must have shape {(S, A)}, {(S,)} or that of the transitions, but has "
        f"{values.shape}."
    )


def _sums_to_one(kernel: np.ndarray, may_lack_rows: bool) -> bool:
    """Or to 0, in a state with no rows at all."""
    with np.errstate(all="ignore"):
        sums = kernel.sum(axis=2, dtype=float)
    empty = sums == 0 if may_lack_rows else (sums == 0).all(axis=1, keepdims=True)
    return bool(((np.abs(sums - 1) < 0.02) | empty).all())


def _is_symmetric(array: np.ndarray, order: str) -> bool:
    state_axis, _, next_axis = ORDERS[order]
    return np.array_equal(array, array.swapaxes(state_axis, next_axis))
