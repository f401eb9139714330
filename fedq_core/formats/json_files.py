"""JSON: our own, Gymnasium's table P, or named arrays."""

from typing import Any

import numpy as np

from fedq_core.base.checks import InputError
from fedq_core.base.words import listed, shown
from fedq_core.formats import arrays, own
from fedq_core.formats.answers import Answers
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
    if any(name.lower() in (*arrays.NAMES["rewards"], *arrays.NAMES["costs"]) for name in fields):
        return arrays.read({name: _array(value) for name, value in fields.items()}, "JSON", answers)
    try:
        (S, A), outcomes = table_outcomes(fields.get("P", document))
    except InputError:
        found = f"the keys {listed([shown(key) for key in fields])}" if fields else shown(document)
        raise InputError(f"This JSON has {found}. {EXPECTED}") from None
    check_shape(S, A)
    mdp = MDP.from_outcomes(*outcomes, states=range(S), actions=range(A), gamma=0)
    return FileContents("Gymnasium's table (JSON)", {"": mdp}, None, (NO_START,))


def _array(value: Any) -> np.ndarray | None:
    try:
        array = np.array(value)
    except ValueError:
        return None
    return array if array.dtype.kind in "biufU" else None
