"""Grid worlds from a letter map.

`.` or `F` is open, `#` a wall, `S` a start, `G` a goal, and `H` or `X` a pit. A move pays the step
reward plus the reward of the cell in which it ends. In an episodic world goals and pits are
terminal; in a continuing one they are cells like any other, and pay again at every step.
"""

import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fedq_core.base.checks import InputError, Ints
from fedq_core.base.words import shown
from fedq_core.markov.mdp import MDP

OPEN, WALL, START, GOAL, PIT = LETTERS = ".", "#", "S", "G", "H"
SYNONYMS = str.maketrans("FX ", OPEN + PIT + OPEN)
DIRECTIONS = ("up", "right", "down", "left")
MOVES = np.array([(-1, 0), (0, 1), (1, 0), (0, -1)])

MAPS = {
    "field": ("......", "......", "......", "......", "......", ".....G"),
    "rooms": (
        "S...#....",
        "....#....",
        ".........",
        "....#....",
        "#.###....",
        "....###.#",
        "....#....",
        ".........",
        "....#...G",
    ),
    "cliff": ("........", "........", "........", "SHHHHHHG"),
}


@dataclass(frozen=True)
class Layout:
    """Where the states of a grid lie: they are its cells but for the walls, row by row."""

    rows: tuple[str, ...]
    directions: tuple[str, ...] = DIRECTIONS  # of each action

    @cached_property
    def letters(self) -> np.ndarray:
        return np.array([list(row) for row in self.rows])

    @cached_property
    def cells(self) -> Ints:
        """(S, 2): the row and the column of each state."""
        return np.argwhere(self.letters != WALL)

    @cached_property
    def walls(self) -> Ints:
        """(n, 3): the column, the row and the length of each unbroken run of walls."""
        edges = np.diff(np.pad(self.letters == WALL, ((0, 0), (1, 1))).astype(np.int8))
        (rows, begins), (_, ends) = np.nonzero(edges > 0), np.nonzero(edges < 0)
        return np.c_[begins, rows, ends - begins]

    @cached_property
    def state_at(self) -> Ints:
        """The state of each cell, or −1 for a wall."""
        is_state = self.letters != WALL
        return np.where(is_state, is_state.cumsum().reshape(is_state.shape) - 1, -1)


def cell_label(row: int, column: int) -> str:
    return f"r{row}c{column}"


def drawn_map(text: str) -> list[str]:
    """A character for each cell, with any blank margin. An empty cell of a table is a blank."""
    text = text.upper().replace("\xa0", " ")
    if "[" in text:  # a list, as code has it
        text = re.sub(r"""\] *, *\[""", "\n", text)
        rows = re.findall(r"""["']([^"'\r\n,]{2,})["']""", text)
        text = "\n".join(rows) if len(rows) > 1 else re.sub(r"\] *,|[\[\]]", "", text)
    lines = re.split(r"\r*\n|\r", text)
    if len(quoted := re.findall(r"""["']([^"'\r\n,;\t]{2,})["']""", text)) > 1 and len(lines) == 1:
        lines = quoted
    table = [re.split(r"[,;\t]", re.sub("[\"']", "", line)) for line in lines]
    if any(len(cell.strip()) > 1 for row in table for cell in row) or max(map(len, table)) == 1:
        return ["".join(row) for row in table]
    return [
        "".join(cell.strip() or " " for cell in row) for row in table if row[1:] or row[0].strip()
    ]


def spelt_map(lines: str | Sequence[str]) -> list[str]:
    """With no margin. Blanks are cells, unless they only space out a map that marks open ones."""
    drawn = drawn_map(lines if isinstance(lines, str) else "\n".join(lines))
    filled = [i for i, row in enumerate(drawn) if row.strip()]
    if not filled:
        return []
    drawn = drawn[filled[0] : filled[-1] + 1]
    rows = [row.rstrip() for row in textwrap.dedent("\n".join(drawn)).split("\n")]
    width = max(map(len, rows))
    if re.search("[.F]", "".join(rows)):
        packed = [row.replace(" ", "") for row in rows if row]
        places = {tuple(i for i, mark in enumerate(row) if mark != " ") for row in rows if row}
        is_spaced = not any(re.search(r"\S\S", row) for row in rows)
        is_ragged = len(set(map(len, filter(None, drawn)))) > 1
        is_padded = is_ragged and not any(" " in row.strip() for row in rows)
        is_even = len(set(map(len, packed))) == 1
        if len(places) == 1 or ((is_spaced or is_padded) and is_even):
            return packed
        if " " not in "".join(drawn):
            return packed
        rows = [row for row, line in zip(rows, drawn, strict=True) if line]
    return [row.ljust(width) for row in rows]


def parse_map(lines: str | Sequence[str]) -> tuple[str, ...]:
    """Rows in the canonical letters, without the punctuation of a pasted list."""
    rows = tuple(row.translate(SYNONYMS) for row in spelt_map(lines))
    if not rows:
        raise InputError("A map must have at least one row, but this one is empty.")
    for number, row in enumerate(rows):
        if unknown := sorted(set(row) - set(LETTERS)):
            raise InputError(
                f"A map must use only . F # S G H and X, but row {number} has {shown(unknown[0])}."
            )
        if len(row) != len(rows[0]):
            raise InputError(
                f"A map's rows must be equally long, but row {number} has {len(row)} cells "
                f"and row 0 has {len(rows[0])}."
            )
    return rows


def grid_world(
    rows: Sequence[str],
    gamma: float,
    *,
    slip: float = 0.0,
    step_reward: float = 0.0,
    goal_reward: float = 1.0,
    pit_reward: float = 0.0,
    episodic: bool = True,
    cell_rewards: Mapping[tuple[int, int], float] | None = None,
    wind: Sequence[float] = (0, 0, 0, 0),
) -> MDP:
    """With chance `slip` a move goes sideways, and with chance wind[d] in direction d instead."""
    layout = Layout(parse_map(rows))
    letter = layout.letters[tuple(layout.cells.T)]
    acting = np.flatnonzero(~(np.isin(letter, [GOAL, PIT]) & episodic))

    pays = step_reward + goal_reward * (letter == GOAL) + pit_reward * (letter == PIT)
    for cell, reward in (cell_rewards or {}).items():
        if layout.state_at[cell] >= 0:
            pays[layout.state_at[cell]] += reward

    walled = np.pad(layout.state_at, 1, constant_values=-1)
    neighbour = walled[tuple((layout.cells[acting, None] + 1 + MOVES).transpose(2, 0, 1))]
    after = np.where(neighbour >= 0, neighbour, acting[:, None])[:, None]  # (state, 1, direction)
    straight = np.eye(4)
    sideways = (np.roll(straight, 1, axis=1) + np.roll(straight, -1, axis=1)) / 2
    chance = (1 - sum(wind)) * ((1 - slip) * straight + slip * sideways) + np.asarray(wind)

    starts = letter == START
    return MDP.from_outcomes(
        *(acting[:, None, None], np.arange(4)[:, None], after, chance, pays[after]),
        states=[cell_label(row, column) for row, column in layout.cells.tolist()],
        actions=DIRECTIONS,
        gamma=gamma,
        start=starts / starts.sum() if starts.any() else None,
    )


def agent_wind(agent: int, strength: float) -> tuple[float, ...]:
    """Agent k's wind blows in direction k mod 4, on up to half of the steps."""
    return tuple(strength / 2 * (direction == agent % 4) for direction in range(4))
