"""An MDP with its optimum as plain data, for web/mdp_editor and the view of the optimum."""

from typing import Any

import numpy as np

from fedq_core.environments.tiling import Tiling
from fedq_core.experiment.drafts import (
    GRAPH_ACTIONS,
    GRAPH_OUTCOMES,
    GRAPH_STATES,
    MOST_ROWS,
    Draft,
)
from fedq_core.figures import style
from fedq_core.figures.mdp_view import mdp_layout
from fedq_core.figures.web import to_float32
from fedq_core.markov.mdp import MDP
from fedq_core.markov.optimum import solve
from fedq_core.runs.federation import BuiltEnvironment


def mdp_editor(draft: Draft, mdp: MDP) -> dict[str, Any]:
    """A draft to edit, with its values if it is finished. `mdp` is then that of the draft."""
    best, values = solve(mdp), {}
    if not draft.problem:
        values = {
            state: [float(v), [mdp.actions[a] for a in np.flatnonzero(optimal)]]
            for state, v, optimal in zip(mdp.states, best.v, best.optimal, strict=True)
        }
    return {
        "draft": draft.model_dump(mode="json", exclude={"renamed"}),
        "faults": draft.faults,
        "values": list(values.items()),
        "most": {
            "states": GRAPH_STATES,
            "actions": GRAPH_ACTIONS,
            "outcomes": GRAPH_OUTCOMES,
            "rows": MOST_ROWS,
        },
    }


def optimum(built: BuiltEnvironment, tiling: Tiling | None) -> dict[str, Any]:
    best = solve(built.mdp)
    return {
        "mdp": mdp_layout(built, built.mdp.available, tiling),
        "q": to_float32(best.q),
        "optimal": (best.optimal & built.mdp.live).astype(np.uint8).ravel(),
        "ramp": style.RAMPS["value"],
    }
