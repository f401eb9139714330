"""The map of who goes where: the busiest agent of each place, and how much the place is its own."""

from typing import Any

import numpy as np

from fedq_core.base.checks import Floats, Ints
from fedq_core.figures.web import to_float32

FULLY_ONE_AGENTS = 9  # times the mean share, at which a place has its busiest agent's full colour
NAMED_ALIKE = 2


def owners(mu: Floats, ids: Ints) -> dict[str, Any]:
    """For each pair, from μ of shape (K, S, A).

    Whole states make the plainer map, so they are used unless they hide half of the unevenness,
    as when the agents go to the same states and differ in what they do there.
    """
    K, _, A = mu.shape
    states = mu.sum(axis=2, keepdims=True)
    of_states, of_pairs = np.repeat(_unevenness(states), A, axis=1), _unevenness(mu)
    visited = mu.any(axis=0)
    by_state = bool(of_states[visited].sum() >= 0.5 * of_pairs[visited].sum())
    busiest = np.broadcast_to((states if by_state else mu).argmax(axis=0), visited.shape)
    strength = (of_states if by_state else of_pairs) / np.log(np.clip(K, 2, FULLY_ONE_AGENTS))

    alike: dict[bytes, list[int]] = {}
    for shares, agent in zip(mu, ids.tolist(), strict=True):
        alike.setdefault(shares.tobytes(), []).append(agent)
    return {
        "byState": by_state,
        "owner": to_float32(ids[busiest]),
        "strength": to_float32(np.clip(strength, 0, 1)),
        "twins": [kind for kind in alike.values() if 1 < len(kind) <= NAMED_ALIKE],
    }


def _unevenness(shares: Floats) -> Floats:
    """The logarithm of the busiest agent's share over the mean one."""
    most, mean = shares.max(axis=0), shares.mean(axis=0)
    return np.log(np.divide(most, mean, out=np.ones_like(most), where=mean > 0))
