"""The methods. Each is a choice of parts: how it samples, what it uploads, and how it merges."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fedq_core.base.checks import Floats, Ints, learning_rate, one_of
from fedq_core.learning.merge import Median, Rule, WeightedMean
from fedq_core.learning.own_parts import Scheme
from fedq_core.learning.sampling import EveryPair, Sampling, Trajectories
from fedq_core.learning.upload import (
    Nothing,
    Tables,
    TablesAndVisits,
    Transitions,
    Upload,
    UploadStep,
)


@dataclass(frozen=True)
class Method:
    name: str
    label: str
    summary: str
    merge: Rule | None
    upload: type[Upload] = TablesAndVisits
    sampling: type[Sampling] = Trajectories
    corrects_drift: bool = False  # with a control variate
    is_users: bool = False
    own_rule: bool = False
    own_upload: UploadStep | None = None
    eta: float = math.nan  # given by `at`

    def at(self, eta: float) -> "Method":
        return replace(self, eta=learning_rate(eta))

    @property
    def follows_policies(self) -> bool:
        return issubclass(self.sampling, Trajectories)

    @property
    def pools(self) -> bool:
        return self.upload.pools

    @property
    def keeps_apart(self) -> bool:
        """Whether no agent ever learns from another."""
        return self.merge is None and not self.pools


def equal_weights(visits: Ints, eta: float) -> Floats:
    """α_k = 1/K [13, 25]."""
    return np.broadcast_to(1 / visits.shape[1], visits.shape)


def importance_weights(visits: Ints, eta: float) -> Floats:
    """α_k ∝ (1 − η)^(−N_k) [27], computed as (1 − η)^(max_j N_j − N_k), which cannot overflow."""
    most = visits.max(axis=1, keepdims=True)
    weights: Floats = ((1.0 - eta) ** np.arange(most.max() + 1)).take(most - visits)
    weights /= weights.sum(axis=1, keepdims=True)
    return weights


def count_weights(visits: Ints, eta: float) -> Floats:
    """α_k ∝ N_k, and all 0 for a pair that nobody visited."""
    return visits / np.maximum(visits.sum(axis=1, keepdims=True), 1)


METHODS = {
    method.name: method
    for method in (
        Method(
            "eqavg",
            "EqAvg",
            "every table counts the same",
            WeightedMean(equal_weights, kernel="equal"),
            Tables,
        ),
        Method(
            "imavg",
            "ImAvg",
            "an agent counts more on the pairs that it visited more",
            WeightedMean(importance_weights, kernel="importance"),
        ),
        Method("alone", "Alone", "there is no server", None, Nothing),
        Method(
            "pooled",
            "Pooled",
            "one central table learns from every agent's steps",
            None,
            Transitions,
        ),
        Method(
            "fedsynq",
            "FedSynQ",
            "each agent samples every pair at every step, so policies do not matter",
            WeightedMean(equal_weights, kernel="equal"),
            Tables,
            EveryPair,
        ),
        Method(
            "countavg",
            "CountAvg",
            "weights in proportion to visits in the round (not from the paper)",
            WeightedMean(count_weights, kernel="count"),
        ),
        Method(
            "median",
            "Median",
            "the middle value of the agents' tables, entry by entry (not from the paper)",
            Median(),
            Tables,
        ),
        Method(
            "fedsynq_cv",
            "FedSynQ-CV",
            "FedSynQ, with each agent's drift from the others taken off (not from the paper)",
            WeightedMean(equal_weights, kernel="equal"),
            Tables,
            EveryPair,
            corrects_drift=True,
        ),
    )
}


def users_method(rule: Rule | Scheme, name: str | None = None) -> Method:
    if isinstance(rule, Scheme):
        name = name or str(getattr(rule.upload, "__name__", "scheme"))
        merging = [each for each, method in METHODS.items() if method.merge]
        base = as_method(
            rule.merge if callable(rule.merge) else one_of("merge", rule.merge, merging)
        )
        own: dict[str, Any] = {"name": name, "label": name, "summary": "your own upload step"}
        return replace(base, **own, is_users=True, own_upload=rule.upload)
    name = name or str(getattr(rule, "__name__", "rule"))
    return Method(name, name, "your own averaging rule", rule, is_users=True, own_rule=True)


def is_own(method: object) -> bool:
    return callable(method) or isinstance(method, Scheme)


def as_method(method: Any) -> Method:
    return users_method(method) if is_own(method) else METHODS[one_of("method", method, METHODS)]


def method_named(name: str) -> Method:
    """For results that hold only names. A user's rule is not at hand, but has the usual parts."""
    return METHODS.get(name) or users_method(WeightedMean(equal_weights), name)


def label_of(name: str) -> str:
    return method_named(name).label
