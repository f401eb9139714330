"""JSON: our own, Gymnasium's table P, or named arrays."""

from typing import Any

import numpy as np

from fedq_core.base.checks import InputError
from fedq_core.base.words import listed, shown
from fedq_core.formats import arrays, own
from fedq_core.formats.answers import Answers
from fedq_core.formats.array_roles import Named, role_of
from fedq_core.formats.contents import FileContents
from fedq_core.formats.documents import as_document, check_shape, parse_json
from fedq_core.markov.adapters import table_outcomes
from fedq_core.markov.mdp import MDP, NO_START

EXPECTED = (
    "JSON is read if fedq saved it, if it holds arrays named P and r, or if it is Gymnasium's "
    "table P[s][a], with lists of [probability, next state, reward, terminated]."
)


def read(text: str, answers: Answers) -> FileContents:
    document = parse_json(text)
    if isinstance(document, dict) and "format" in document:
        return own.from_fields(as_document(document, own.FORMAT, own.VERSION), "JSON")
    fields = document if isinstance(document, dict) else {}
    named = {name: _array(value) for name, value in fields.items()}
    has_cube = any(array is not None and array.ndim == 3 for array in named.values())
    if has_cube or {"reward", "cost"} & set(map(role_of, named)):
        return arrays.read(named, "JSON", answers)
    try:
        (S, A), outcomes = table_outcomes(fields.get("P", document))
    except InputError:
        found = f"the keys {listed([shown(key) for key in fields])}" if fields else shown(document)
        raise InputError(f"This JSON has {found}. {EXPECTED}") from None
    check_shape(S, A)
    beside = Named.of({k: v for k, v in named.items() if "P" in fields and k != "P"}, answers)
    states, actions = beside.labels("states", S), beside.labels("actions", A)
    beside.ask_about_the_rest(S, A)
    marked, notes = beside.marked_states(states, doubt=False)
    mdp = MDP.from_outcomes(
        *outcomes, states=states, actions=actions, gamma=0, start=marked.get("start")
    ).with_terminal(marked.get("terminal", np.zeros(S)) > 0)
    notes += [NO_START] * ("start" not in marked) + beside.unused_note()
    return FileContents("Gymnasium's table (JSON)", {"": mdp}, beside.gamma(), tuple(notes))


def _array(value: Any) -> np.ndarray | None:
    try:
        array = np.array(value)
    except ValueError:
        return None
    return array if array.dtype.kind in "biufU" else None
