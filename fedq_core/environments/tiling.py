"""Where the states of a large MDP lie in a picture, when it has no map of its own."""

from dataclasses import dataclass

import numpy as np

from fedq_core.base.checks import Ints

Ticks = list[tuple[float, str]]  # labels, by their distance along an edge in cells


@dataclass(frozen=True)
class Tiling:
    cells: Ints  # (S, 2): column and row
    top: Ticks
    side: Ticks
    corner: str = ""
    caption: str = ""  # for the map of each state's busiest agent


def in_order(states: tuple[str, ...]) -> Tiling:
    """Near a square. A row length that divides the states keeps any structure in their order."""
    S, side = len(states), int(len(states) ** 0.5)
    columns = next((n for n in range(side, int(0.7 * side), -1) if S % n == 0), side)
    return Tiling(
        np.c_[np.divmod(np.arange(S), columns)[::-1]],
        top=[(columns / 2, f"states, {columns} to a row")],
        side=[(row + 0.5, label) for row, label in enumerate(states[::columns])],
    )


def taxi_towns() -> Tiling:
    """Taxi's 5 × 5 town, once for each place of the rider and each goal."""
    row, column, rider, goal = np.unravel_index(np.arange(500), (5, 5, 5, 4))
    riders = [*(f"at {stop}" for stop in "RGYB"), "in taxi"]
    return Tiling(
        np.c_[6 * rider + column, 6 * goal + row],
        top=[(6 * n + 2.5, label) for n, label in enumerate(riders)],
        side=[(6 * n + 2.5, f"to {stop}") for n, stop in enumerate("RGYB")],
        corner="rider",
        caption="Who drives most on each trip",
    )
