"""Make an MDP of named arrays, from npz, npy, MATLAB or JSON files."""

from dataclasses import replace

import numpy as np

from fedq_core.base.checks import InputError, float_array
from fedq_core.base.words import listed, shown
from fedq_core.formats import axes, own
from fedq_core.formats.answers import Answers, Question
from fedq_core.formats.array_roles import Arrays, Named
from fedq_core.formats.contents import FileContents
from fedq_core.formats.documents import check_shape
from fedq_core.markov.adapters import empty_states
from fedq_core.markov.mdp import MDP


def read(arrays: Arrays, kind: str, answers: Answers) -> FileContents:
    if str(arrays.get("format")) == own.FORMAT:
        fields = {k: v.tolist() for k, v in arrays.items() if v is not None and v.ndim < 2}
        return own.from_fields(fields, kind)
    named = Named.of(arrays, answers)
    kernel, payoff = named.kernel(), named.payoff()
    pay = float_array(payoff, named[payoff])
    order = axes.order_of(kernel, named[kernel], pay, answers)
    P = named[kernel].transpose(axes.ORDERS[order])
    S, A, _ = P.shape
    check_shape(S, A)
    is_cost = named.is_cost(payoff)
    r = axes.by_pair(payoff, -pay if is_cost else pay, order, S, A, answers)
    states, actions = named.labels("states", S), named.labels("actions", A)
    named.ask_about_the_rest(S, A, kernel, payoff)

    # MATLAB and Julia, whose next state comes first, count from 1.
    marked, notes = named.marked_states(states, doubt="mat" in kind or order in axes.REVERSED)
    terminal = marked.get("terminal", np.zeros(S)) > 0
    if terminal.any():
        if pay.size == S != S * A and r[terminal].any() and "terminal" not in named.given.values():
            name = named.only("terminal") or ""
            problem = (
                f"{shown(payoff)} pays for leaving a state, so what it gives the states of "
                f"{shown(name)} would never be paid. To pay on arrival, give rewards by outcome."
            )
            raise Question.about(name, problem, {"terminal": "They are worth 0"})
        P, r = P.copy(), r.copy()
        P[terminal] = r[terminal] = 0
    if len(unmarked := np.setdiff1d(empty := empty_states(P, r), np.flatnonzero(terminal))):
        names = listed([states[s] for s in unmarked])
        problem = f"Every row of state {names} is zero, as if it were terminal."
        answers.choice("terminal", problem, {"True": "End the episode there"})
    if (start := marked.get("start")) is not None and not np.delete(start, empty).any():
        raise InputError(f"{named.only('start')} must give a state that is not terminal.")
    mdp = MDP.from_arrays(
        P, r, terminal=empty.tolist(), gamma=0, start=start, states=states, actions=actions
    )
    if (flags := named.only("terminal")) and "terminal" not in marked:
        ends = axes.by_pair(flags, float_array(flags, named[flags]), order, S, A, answers) != 0
        mdp = replace(mdp, ends=mdp.ends | ends[mdp.outcomes[: ends.ndim]])

    notes.insert(
        0,
        f"{kernel} was read as {axes.order_name(order)}, and {payoff} as "
        + ("costs, which were negated to make rewards." if is_cost else "rewards."),
    )
    notes += named.unused_note(kernel, payoff)
    return FileContents(f"Arrays ({kind})", {"": mdp}, named.gamma(), tuple(notes))
