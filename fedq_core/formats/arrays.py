"""Make an MDP of named arrays, from npz or MATLAB files."""

from collections.abc import Mapping

import numpy as np

from fedq_core.base.checks import Floats, InputError, float_array
from fedq_core.base.words import listed, shown
from fedq_core.formats import own
from fedq_core.formats.answers import Answers
from fedq_core.formats.contents import FileContents
from fedq_core.formats.documents import check_shape
from fedq_core.markov.adapters import empty_states
from fedq_core.markov.mdp import MDP

Arrays = Mapping[str, np.ndarray | None]

# The axes that put an array in the order (state, action, next state).
ORDERS = {"SAS": (0, 1, 2), "ASS": (1, 0, 2), "SSA": (0, 2, 1)}
ORDER_NAMES = {
    "SAS": "(state, action, next state)",
    "ASS": "(action, state, next state)",
    "SSA": "(state, next state, action)",
}
UNREAD = "(not numbers; objects are never unpickled)"
NAMES = {
    "transitions": ("p", "t", "transition", "transitions", "prob", "probabilities", "kernel"),
    "rewards": ("r", "reward", "rewards"),
    "costs": ("cost", "costs"),
    "gamma": ("gamma", "discount"),
    "states": ("states", "s", "x"),
    "actions": ("actions", "a", "u"),
    "start": ("start",),
}


def read(arrays: Arrays, kind: str, answers: Answers) -> FileContents:
    if str(arrays.get("format")) == own.FORMAT:
        given = {k: v.tolist() for k, v in arrays.items() if v is not None and v.ndim < 2}
        return own.from_fields(given, kind)
    usable = {name: array for name, array in arrays.items() if array is not None}
    named = {
        role: [name for name in usable if name.lower() in names] for role, names in NAMES.items()
    }
    numeric = {name: array for name, array in usable.items() if array.dtype.kind in "biuf"}

    cubes = [name for name, array in numeric.items() if array.ndim == 3]
    kernel = _only(
        "transitions", "P", [n for n in named["transitions"] if n in cubes] or cubes, arrays
    )
    order = _order(kernel, numeric[kernel].shape, answers)
    P = numeric[kernel].transpose(ORDERS[order])
    S, A, _ = P.shape
    check_shape(S, A)

    shapes = [(S, A), (A, S), numeric[kernel].shape]
    fitting = [name for name, array in numeric.items() if name != kernel and array.shape in shapes]
    payoff = _only("rewards", "r", named["rewards"] + named["costs"] or fitting, arrays)
    is_cost = payoff in named["costs"]
    if answers.payoff is not None or not (is_cost or payoff in named["rewards"]):
        problem = f"The array {shown(payoff)} could hold rewards or costs."
        choices = {"reward": "Rewards: more is better", "cost": "Costs: less is better"}
        is_cost = answers.choice("payoff", problem, choices) == "cost"
    r = _by_pair(payoff, float_array(payoff, usable[payoff]), order, P.shape)

    used = [kernel, payoff]

    def optional(role: str, size: int, kinds: str) -> np.ndarray | None:
        for name in named[role]:
            if usable[name].size == size and usable[name].dtype.kind in kinds:
                used.append(name)
                return usable[name].ravel()
        return None

    states, actions = optional("states", S, "U"), optional("actions", A, "U")
    gamma = optional("gamma", 1, "iuf")
    r = -r if is_cost else r
    if len(empty := empty_states(P, r)):
        names = [str(s if states is None else states[s]) for s in empty]
        problem = f"Every row of state {listed(names)} is zero, as if it were terminal."
        answers.choice("terminal", problem, {"True": "End the episode there"})
    mdp = MDP.from_arrays(
        P,
        r,
        terminal=empty.tolist(),
        gamma=0,
        start=optional("start", S, "iuf"),
        states=None if states is None else states.tolist(),
        actions=None if actions is None else actions.tolist(),
    )
    notes = [
        f"{kernel} was read as {ORDER_NAMES[order]}, and {payoff} as "
        + ("costs, which were negated to make rewards." if is_cost else "rewards.")
    ]
    if unused := [name for name in arrays if name not in used]:
        notes.append(f"Arrays that were not used: {listed(unused)}.")
    in_file = None if gamma is None else float(gamma[0])
    return FileContents(f"Arrays ({kind})", {"": mdp}, in_file, tuple(notes))


def _only(what: str, usual_name: str, names: list[str], arrays: Arrays) -> str:
    if len(names) == 1:
        return names[0]
    held = [
        f"{name[:40]} {UNREAD if array is None else array.shape}" for name, array in arrays.items()
    ]
    raise InputError(
        f"Exactly one array must hold the {what}, but {len(names) or 'none'} of these could: "
        f"{listed(held) or 'the file is empty'}. Name it {usual_name}; "
        "if it is in another file, open both files together."
    )


def _order(name: str, shape: tuple[int, ...], answers: Answers) -> str:
    fits = [order for order, axes in ORDERS.items() if shape[axes[0]] == shape[axes[2]]]
    if not fits or 0 in shape:
        raise InputError(f"{name} must have two axes of states, but has shape {shape}.")
    if answers.order is None and (len(fits) == 1 or shape == (1, 1, 1)):
        return fits[0]
    problem = f"{shown(name)} has shape {shape}, so the order of its axes cannot be told."
    return answers.choice("order", problem, {order: ORDER_NAMES[order] for order in fits})


def _by_pair(name: str, payoff: Floats, order: str, shape: tuple[int, ...]) -> Floats:
    """As r[s, a] or r[s, a, s']. A square table is r[s, a], whatever the order of P."""
    S, A, _ = shape
    if payoff.ndim == 3 and payoff.transpose(ORDERS[order]).shape == shape:
        return payoff.transpose(ORDERS[order])
    if payoff.shape in ((S, A), (A, S)):
        return payoff if payoff.shape == (S, A) else payoff.T
    if payoff.shape in ((S,), (S, 1), (1, S)):
        return np.repeat(payoff.reshape(S, 1), A, axis=1)
    raise InputError(
        f"{name} must have shape {(S, A)}, {(S,)} or that of the transitions, but has "
        f"{payoff.shape}."
    )
