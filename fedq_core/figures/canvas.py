"""Where each state and pair lies in a picture: on a grid, in a graph, or in a matrix."""

from dataclasses import dataclass

import numpy as np

from fedq_core.base.checks import Floats, Ints
from fedq_core.environments.grid import GOAL, PIT, START, Layout
from fedq_core.experiment.drafts import GRAPH_STATES
from fedq_core.markov.mdp import MDP
from fedq_core.runs.federation import BuiltEnvironment

NEIGHBOURS = 1.9  # cells between the two nearest states of a graph
GAPS_UP_TO = 200

# A grid cell is cut into a band for up, a band for down, and two halves between for left and right.
BANDS = (("up", "up"), ("left", "right"), ("down", "down"))
OFFSETS = {"up": (0, -0.33), "right": (0.25, 0), "down": (0, 0.33), "left": (-0.25, 0)}


@dataclass(frozen=True, eq=False)
class Canvas:
    """A raster of pairs, one unit wide."""

    pair_at: Ints  # (rows, columns), and −1 where there is none
    x_edges: Floats
    y_edges: Floats
    centres: Floats  # (S·A, 2)
    rows: tuple[str, ...] = ()  # the labels of a matrix
    columns: tuple[str, ...] = ()
    columns_are: str = ""

    @property
    def height(self) -> float:
        return float(self.y_edges[-1])

    @classmethod
    def of(cls, mdp: MDP, layout: Layout | None, gaps: bool = True) -> "Canvas":
        return _grid(layout, gaps) if layout else _matrix(mdp)


def _grid(layout: Layout, gaps: bool) -> Canvas:
    rows, columns = layout.letters.shape
    action = np.array([[layout.directions.index(name) for name in band] for band in BANDS])
    x_cuts, y_cuts = [0, 0.5], [0, 0.31, 0.69]
    if gaps and rows * columns <= GAPS_UP_TO:
        action = np.pad(action, (0, 1), constant_values=-1)
        x_cuts, y_cuts = [0.025, 0.5, 0.975], [0.025, 0.32, 0.68, 0.975]
    state = layout.state_at[:, None, :, None]
    action = action[None, :, None, :]
    pair_at = np.where((state >= 0) & (action >= 0), 4 * state + action, -1)
    offsets = np.array([OFFSETS[name] for name in layout.directions])
    return Canvas(
        pair_at.reshape(rows * len(y_cuts), -1),
        np.r_[np.add.outer(np.arange(columns), x_cuts).ravel(), columns] / columns,
        np.r_[np.add.outer(np.arange(rows), y_cuts).ravel(), rows] / columns,
        (layout.cells[:, None, ::-1] + 0.5 + offsets).reshape(-1, 2) / columns,
    )


def _matrix(mdp: MDP) -> Canvas:
    S, A = mdp.shape
    pair_at = np.arange(S * A).reshape(S, A)
    axes = [("state", mdp.states), ("action", mdp.actions)]
    if max(A, GRAPH_STATES) < S:
        pair_at, axes = pair_at.T, axes[::-1]
    (rows_are, row_labels), (columns_are, column_labels) = axes
    rows, columns = pair_at.shape
    height = float(np.clip(rows / columns, 0.4, 0.9))
    centres = np.empty((S * A, 2))
    centres[pair_at] = (np.indices(pair_at.shape)[::-1].transpose(1, 2, 0) + 0.5) / (
        columns,
        rows / height,
    )
    edges = np.linspace(0, 1, columns + 1), np.linspace(0, height, rows + 1)
    if all(label.isdecimal() for label in row_labels):
        row_labels = tuple(f"{rows_are} {label}" for label in row_labels)
    return Canvas(pair_at, *edges, centres, row_labels, column_labels, columns_are)


def state_positions(built: BuiltEnvironment) -> Floats:
    """(S, 2) centres, in cells: a grid's own, a small MDP's places in its graph, or else rows."""
    S, at = len(built.mdp.states), built.places
    if built.layout:
        return built.layout.cells[:, ::-1].astype(np.float64) + 0.5
    if S <= GRAPH_STATES:
        apart = np.hypot(*(at[:, None] - at).T) + np.eye(S)
        return (at - at.mean(axis=0)) * NEIGHBOURS / max(apart.min(), 0.15)
    return np.c_[np.divmod(np.arange(S), int(np.ceil(np.sqrt(S))))[::-1]] + 0.5


def wall_path(layout: Layout, origins: list[tuple[float, float, float]]) -> str:
    """An SVG path of the walls, once for each (x, y, size of a cell)."""
    return "".join(
        f"M{x + c * size:.4f},{y + r * size:.4f}H{x + (c + length) * size:.4f}"
        f"V{y + (r + 1) * size:.4f}H{x + c * size:.4f}Z"
        for x, y, size in origins
        for c, r, length in layout.walls.tolist()
    )


def landmarks(layout: Layout) -> tuple[Floats, list[str]]:
    """The centres and letters of starts, goals and pits, unless there are too many to read."""
    marked = np.isin(layout.letters, [START, GOAL, PIT]) & (layout.letters.shape[1] <= 30)
    return np.argwhere(marked)[:, ::-1].astype(np.float64) + 0.5, layout.letters[marked].tolist()
