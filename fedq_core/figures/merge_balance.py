"""One pair in one round as a centre of mass: plain data for web/round/merge_balance.js."""

from typing import Any

import numpy as np

from fedq_core.base.checks import Ints
from fedq_core.base.words import readable
from fedq_core.explain import arithmetic
from fedq_core.learning.methods import Method
from fedq_core.learning.rounds import Round

OWN_DISCS = 10  # agents, beyond which the lightest share one
WORKED_UPDATES = 40


def merge_balance(now: Round, method: Method, pair: int, ids: Ints, gamma: float) -> dict[str, Any]:
    """A disc for each agent with news of the pair, and one for all who have none."""
    before, merged = float(now.before[pair]), float(now.merged[pair])
    weight, visits, sent = now.weights[:, pair], now.visits[:, pair], now.sent[:, pair]
    has_news = (visits > 0) | ((sent != before) & (method.merge is not None))
    heaviest = np.lexsort((-visits, -weight, ~has_news))[: min(OWN_DISCS, has_news.sum())]
    rest = ~np.isin(np.arange(len(weight)), heaviest)
    groups = [(np.array([k]), "") for k in heaviest] + [
        (np.flatnonzero(members), name)
        for members, name in (
            (rest & now.arrived & has_news, "more"),
            (rest & now.arrived & ~has_news, "idle"),
        )
        if members.any()
    ]
    discs = [
        _disc(now, pair, members, name, None if method.pools else ids) for members, name in groups
    ]
    counting = [disc for disc in discs if disc["weight"] > 0]
    if method.merge is None:
        sum_ = "Nothing is merged."
    elif counting:
        weights, values = ([disc[name] for disc in counting] for name in ("weight", "sent"))
        sum_ = arithmetic.weighted_sum(weights, values, merged)
    else:
        sum_ = f"Nobody counts, so it stays at {readable(before, arithmetic.SHOWN)}."
    return {
        "before": before,
        "merged": merged if method.merge else None,
        "discs": discs,
        "sum": sum_,
        "step": float(now.effective_step[pair]) if method.merge else None,
        "updates": _updates(now, pair, ids, gamma),
        "absent": int((~now.arrived).sum()),
    }


def _disc(now: Round, pair: int, members: Ints, name: str, ids: Ints | None) -> dict[str, Any]:
    weights = now.weights[members, pair]

    def centre(tables: np.ndarray) -> float:
        values = tables[members, pair]
        return float(
            np.average(values, weights=weights if weights.any() and np.ptp(values) else None)
        )

    steps = np.zeros(0, np.int64)
    if now.walk and not name:
        steps = np.flatnonzero(now.walk.pair[:, members[0]] == pair)
    return {
        "agent": None if name or ids is None else int(ids[members[0]]),
        "label": f"{len(members):,} {name}" if name else "all" if ids is None else "",
        "share": len(members) / len(now.arrived),
        "weight": float(weights.sum()),
        "arrived": bool(now.arrived[members[0]]),
        "start": centre(now.handed_out),
        "end": centre(now.tables),
        "sent": centre(now.sent),
        "visits": int(now.visits[members, pair].sum()),
        "steps": (steps + 1).tolist(),
        "values": now.walk.new[steps, members[0]].astype(np.float32) if now.walk else None,
    }


def _updates(now: Round, pair: int, ids: Ints, gamma: float) -> list[Any]:
    """The pair's updates, each with its step. Of many, a few from the first to the last."""
    if now.walk is None or not (at := now.walk.pair == pair).any():
        return []
    walk, updates, worked = now.walk, np.argwhere(at), []
    for i in np.unique(np.linspace(0, len(updates) - 1, WORKED_UPDATES).round().astype(int)):
        t, k = updates[i].tolist()
        old, reward, best, new = (
            float(x[t, k]) for x in (walk.old, walk.reward, walk.best, walk.new)
        )
        sum_ = arithmetic.update(now.eta, old, reward, gamma, best, new)
        which = f"Update {i + 1:,} of {len(updates):,}, by agent {ids[k]} at step {t + 1:,}"
        worked.append([t + 1, f"{which}: {sum_}"])
    return worked
