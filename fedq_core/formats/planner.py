"""Planner text: `numStates`, `numActions`, `start`, `end`, `transition s a s' r p`, `discount`."""

import math

import numpy as np

from fedq_core.base.checks import InputError, whole_number
from fedq_core.base.progress import checkpoint
from fedq_core.base.words import shown
from fedq_core.formats import cells
from fedq_core.formats.contents import FileContents
from fedq_core.formats.documents import check_shape
from fedq_core.markov.mdp import MDP

# How many numbers each keyword takes; None is any number.
KEYWORDS = {
    "numstates": 1,
    "numactions": 1,
    "start": 1,
    "end": None,
    "transition": 5,
    "discount": 1,
}


def read(text: str) -> FileContents:
    given: dict[str, list[list[float]]] = {keyword: [] for keyword in KEYWORDS}
    for number, line in enumerate(text.splitlines(), 1):
        checkpoint()
        keyword, *words = line.partition("#")[0].lower().split() or [""]
        if keyword in ("", "mdptype", "episodic", "continuing"):
            continue
        values = [cells.number(word) for word in words]
        fits = keyword in KEYWORDS and KEYWORDS[keyword] in (None, len(values))
        if not fits or not all(map(math.isfinite, values)):
            raise InputError(
                f"Line {number} must be numStates, numActions, start, end, discount or "
                f"'transition s a s2 reward probability', with its numbers, but is {shown(line)}."
            )
        if KEYWORDS[keyword] == 1 and given[keyword]:
            raise InputError(f"{keyword} must be given once, but line {number} repeats it.")
        if keyword == "numstates":
            check_shape(whole_number("numStates", values[0], 1), 1)
        given[keyword].append(values)

    single = {key: rows[0][0] for key, rows in given.items() if rows and KEYWORDS[key] == 1}
    S = whole_number("numStates", single.get("numstates"), 1)
    A = whole_number("numActions", single.get("numactions"), 1)
    check_shape(S, A)
    ends = [whole_number("end", end, -1, S - 1) for row in given["end"] for end in row]
    rows = np.reshape(given["transition"], (-1, 5))
    state, action, after, reward, probability = rows[~np.isin(rows[:, 0], ends)].T
    mdp = MDP.from_outcomes(
        *(state, action, after, probability, reward),
        states=range(S),
        actions=range(A),
        gamma=0,
        start=single.get("start"),
    )
    if len(idle := np.setdiff1d(np.flatnonzero(mdp.terminal), ends)):
        raise InputError(f"State {idle[0]} must have transitions or be listed after 'end'.")
    return FileContents("Planner text", {"": mdp}, single.get("discount"))
