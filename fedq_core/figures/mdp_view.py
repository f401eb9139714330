"""An MDP as plain data for web/mdp_view, which draws it as a grid, a graph, a matrix or tiles."""

from typing import Any

import numpy as np

from fedq_core.base.checks import Bools
from fedq_core.environments.grid import DIRECTIONS
from fedq_core.environments.tiling import Tiling, in_order
from fedq_core.experiment.drafts import GRAPH_ACTIONS, GRAPH_STATES
from fedq_core.figures.canvas import landmarks
from fedq_core.figures.web import to_float32
from fedq_core.runs.federation import BuiltEnvironment

MATRIX_STATES = 24
NEIGHBOURS = 1.9  # cells between the two nearest states of a graph
RAREST = 1e-37


def mdp_layout(
    built: BuiltEnvironment, live: Bools, tiling: Tiling | None = None
) -> dict[str, Any]:
    """Where each state is drawn. Lengths are in cells, and `at` holds the centre of each state."""
    mdp, layout, (S, A) = built.mdp, built.layout, built.mdp.shape
    common = {"states": mdp.states, "actions": mdp.actions, "live": live.astype(np.uint8).ravel()}
    if layout:
        places, letters = landmarks(layout)
        return common | {
            "kind": "grid",
            "size": layout.letters.shape[::-1],
            "at": to_float32(layout.cells[:, ::-1] + 0.5),
            "sides": [DIRECTIONS.index(name) for name in layout.directions],
            "walls": to_float32(layout.walls),
            "letters": [[*at, x] for at, x in zip(places.tolist(), letters, strict=True)],
        }
    if S <= GRAPH_STATES and mdp.available.sum(axis=1).max() <= GRAPH_ACTIONS:
        at = built.places - built.places.min(axis=0)
        apart = np.hypot(*(at[:, None] - at).T) + np.eye(S)
        at = at * NEIGHBOURS / max(apart.min(), 0.15) + 0.75
        chances = np.zeros((S * A, S))
        np.add.at(chances, (mdp.pair, mdp.next_state), mdp.probability)
        return common | {
            "kind": "graph",
            "size": (at.max(axis=0) + 0.75).tolist(),
            "at": to_float32(at),
            "chances": chances.astype(np.float32).ravel(),
        }
    if S <= MATRIX_STATES:
        height = float(np.clip(S / A, 1 / 8, 1)) * A
        at = np.c_[np.full(S, A / 2), (np.arange(S) + 0.5) * height / S]
        names = [f"state {name}" if name.isdigit() else name for name in mdp.states]
        return common | {
            "kind": "matrix",
            "size": (A, height),
            "at": to_float32(at),
            "corner": "action",
            "top": [(n + 0.5, name) for n, name in enumerate(mdp.actions)],
            "side": list(zip(at[:, 1].tolist(), names, strict=True)),
        }
    tiling = tiling or in_order(mdp.states)
    return common | {
        "kind": "tiles",
        "size": (tiling.cells.max(axis=0) + 1).tolist(),
        "at": to_float32(tiling.cells + 0.5),
        "corner": tiling.corner,
        "caption": tiling.caption,
        "top": tiling.top,
        "side": tiling.side,
    }


def rare_shares(values: np.ndarray) -> np.ndarray:
    """Shares in single precision, but so that no rare pair is sent as one that is never visited."""
    return to_float32(np.where(values > 0, np.maximum(values, RAREST), 0))
