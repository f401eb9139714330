"""Where each state and pair lies in a picture: on a grid, in a graph, or in a matrix."""

from dataclasses import dataclass

import numpy as np

from fedq_core.base.checks import Floats, Ints
from fedq_core.environments.grid import GOAL, PIT, START, Layout
from fedq_core.experiment.drafts import GRAPH_STATES
from fedq_core.markov.mdp import MDP

GAPS_UP_TO = 200

# A grid cell is cut into a band for up, a band for down, and two halves between for left and right.
BANDS = (("up", "up"), ("left", "right"), ("down", "down"))
OFFSETS = {"up": (0, -0.33), "right": (0.25, 0), "down": (0, 0.33), "left": (-0.25, 0)}


@dataclass(frozen=True, eq=False)
class Canvas:
    """A raster of pairs. A grid's unit of length is its cell, and a matrix is one unit wide."""

    pair_at: Ints  # (rows, columns), and −1 where there is none
    x_edges: Floats
    y_edges: Floats
    centres: Floats  # (S·A, 2)
    rows: tuple[str, ...] = ()  # the labels of a matrix
    columns: tuple[str, ...] = ()

    @property
    def height(self) -> float:
        """As a share of the width."""
        return float(self.y_edges[-1] / self.x_edges[-1])

    @classmethod
    def of(cls, mdp: MDP, layout: Layout | None, gaps: bool) -> "Canvas":
        return _grid(layout, gaps) if layout else _matrix(mdp)


def _grid(layout: Layout, gaps: bool) -> Canvas:
    action = np.array([[layout.directions.index(name) for name in band] for band in BANDS])
    x_cuts, y_cuts = [0, 0.5], [0, 0.31, 0.69]
    if gaps and layout.letters.size <= GAPS_UP_TO:
        action = np.pad(action, (0, 1), constant_values=-1)
        x_cuts, y_cuts = [0.025, 0.5, 0.975], [0.025, 0.32, 0.68, 0.975]
    # Of a run of rows or columns that are all wall, the first stands for the rest.
    (rows, columns), (height, width) = layout.cells.T, layout.letters.shape
    rows = np.unique(np.r_[0, rows, rows + 1].clip(max=height - 1))
    columns = np.unique(np.r_[0, columns, columns + 1].clip(max=width - 1))
    state, action = layout.state_at[np.ix_(rows, columns)][:, None, :, None], action[:, None]
    pair_at = np.where((state >= 0) & (action >= 0), 4 * state + action, -1)
    offsets = np.array([OFFSETS[name] for name in layout.directions])
    return Canvas(
        pair_at.reshape(len(rows) * len(y_cuts), -1),
        np.append(np.add.outer(columns, x_cuts), width),
        np.append(np.add.outer(rows, y_cuts), height),
        (layout.cells[:, None, ::-1] + 0.5 + offsets).reshape(-1, 2),
    )


def _matrix(mdp: MDP) -> Canvas:
    S, A = mdp.shape
    pair_at = np.arange(S * A).reshape(S, A)
    labels = [
        tuple(f"{noun} {name}" if name.isdecimal() else name for name in names)
        for noun, names in (("state", mdp.states), ("action", mdp.actions))
    ]
    if max(A, GRAPH_STATES) < S:
        pair_at, labels = pair_at.T, labels[::-1]
    rows, columns = pair_at.shape
    height = float(np.clip(rows / columns, 0.4, 0.9))
    centres = np.empty((S * A, 2))
    centres[pair_at] = (np.indices((columns, rows)).T + 0.5) / (columns, rows / height)
    edges = np.linspace(0, 1, columns + 1), np.linspace(0, height, rows + 1)
    return Canvas(pair_at, *edges, centres, *labels)


def wall_path(layout: Layout) -> str:
    """An SVG path of the walls, in cells."""
    return "".join(f"M{x},{y}H{x + n}V{y + 1}H{x}Z" for x, y, n in layout.walls.tolist())


def landmarks(layout: Layout) -> tuple[Floats, list[str]]:
    """The centres and letters of starts, goals and pits, unless there are too many to read."""
    marked = np.isin(layout.letters, [START, GOAL, PIT]) & (layout.letters.shape[1] <= 30)
    return np.argwhere(marked)[:, ::-1].astype(np.float64) + 0.5, layout.letters[marked].tolist()
