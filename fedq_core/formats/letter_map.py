"""A grid world, drawn in letters."""

import re

from fedq_core.base.checks import InputError
from fedq_core.base.words import listed, shown
from fedq_core.environments.grid import grid_world, parse_map, spelt_map
from fedq_core.formats.contents import FileContents
from fedq_core.formats.documents import check_shape

MEANINGS = {
    "S": "S is a start",
    "G": "G is a goal, which pays 1 and ends the episode",
    "H": "H is a pit, which ends the episode",
    "X": "X is a pit, which ends the episode (a wall is #)",
    "#": "# is a wall",
    ".": ". is open",
    "F": "F is open",
    " ": "a blank is open",
}


def is_likely(text: str) -> bool:
    marks = re.sub(r"[\s\"',\[\]]", "", text).upper()
    in_maps = sum(map(marks.count, ".F#SGHX"))
    return in_maps > 0.6 * len(marks) and not re.search(r"\d", marks)


def refuse_other_letters(text: str) -> None:
    rows = [row for line in text.splitlines() if (row := line.replace(" ", ""))]
    if len(rows) > 1 and len(set(map(len, rows))) == 1 and not re.search(r"[,;\t|]", text):
        others = [shown(mark) for mark in dict.fromkeys("".join(rows)) if mark not in MEANINGS]
        raise InputError(
            f"This looks like a map, but with other letters: {listed(others)}. Those that are "
            "read are . or F for open, # for a wall, S for a start, G for a goal, and H or X for "
            "a pit."
        )


def read(text: str) -> FileContents:
    check_shape(len(re.sub(r"[\s,\"']", "", text[:2_000_000])), 4)
    rows, met = parse_map(text), set("".join(spelt_map(text)))
    check_shape(len(rows) * len(rows[0]), 4)
    meanings = "; ".join(meaning for letter, meaning in MEANINGS.items() if letter in met)
    grid = {"kind": "grid", "map": rows, "slip": 0, "pit_reward": 0, "episodic": True}
    note = f"{meanings}. Moves do not slip."
    return FileContents("Letter map", {"": grid_world(rows, gamma=0)}, None, (note,), grid)
