"""The methods. Each is a choice of parts: how it samples, learns, uploads and merges."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fedq_core.base.checks import Floats, Ints, learning_rate, one_of
from fedq_core.learning.loop import Learner
from fedq_core.learning.merge import Median, Rule, WeightedMean
from fedq_core.learning.model import ModelLearner
from fedq_core.learning.own_parts import Scheme
from fedq_core.learning.sampling import EveryPair, Sampling, Trajectories
from fedq_core.learning.upload import Contents, UploadStep


@dataclass(frozen=True)
class Method:
    name: str
    label: str
    merge: Rule | None
    uploads: Contents = "tables and visits"
    sampling: type[Sampling] = Trajectories
    corrects_drift: bool = False  # with a control variate
    learner: type[Learner] = Learner
    summary: str = "your own averaging rule"
    own_rule: bool = False
    own_upload: UploadStep | None = None
    eta: float = math.nan  # given by `at`

    def at(self, eta: float) -> "Method":
        eta = learning_rate(eta)
        return replace(self, eta=eta) if self.has_eta else self

    @property
    def has_eta(self) -> bool:
        return self.learner is not ModelLearner

    @property
    def is_users(self) -> bool:
        return self.own_rule or self.own_upload is not None

    @property
    def follows_policies(self) -> bool:
        return issubclass(self.sampling, Trajectories)

    @property
    def pools(self) -> bool:
        """Whether the server learns for the agents, in a single table."""
        return self.uploads == "transitions"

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
    weights: Floats
    if most.max() < visits.size:  # a table of the powers is quicker, if it is short
        weights = ((1.0 - eta) ** np.arange(most.max() + 1)).take(most - visits)
    else:
        weights = (1.0 - eta) ** (most - visits)
    weights /= weights.sum(axis=1, keepdims=True)
    return weights


def count_weights(visits: Ints, eta: float) -> Floats:
    """α_k ∝ N_k, and all 0 for a pair that nobody visited."""
    return visits / np.maximum(visits.sum(axis=1, keepdims=True), 1)


_SUMMARIES = {
    "eqavg": "every table counts the same",
    "imavg": "an agent counts more on the pairs that it visited more",
    "alone": "there is no server",
    "pooled": "one central table learns from every agent's steps",
    "fedsynq": "each agent samples every pair at every step, so policies do not matter",
    "countavg": "weights in proportion to visits in the round (not from the paper)",
    "median": "the middle value of the agents' tables, entry by entry (not from the paper)",
    "fedsynq_cv": "FedSynQ, with each agent's drift from the others taken off (not from the paper)",
    "model": "a yardstick with no η: it estimates the MDP from every step, and solves that",
}
METHODS = {
    method.name: replace(method, summary=_SUMMARIES[method.name])
    for method in (
        Method("eqavg", "EqAvg", WeightedMean(equal_weights), "tables"),
        Method("imavg", "ImAvg", WeightedMean(importance_weights)),
        Method("alone", "Alone", None, "nothing"),
        Method("pooled", "Pooled", None, "transitions"),
        Method("fedsynq", "FedSynQ", WeightedMean(equal_weights), "tables", EveryPair),
        Method("countavg", "CountAvg", WeightedMean(count_weights)),
        Method("median", "Median", Median(), "tables"),
        Method("fedsynq_cv", "FedSynQ-CV", WeightedMean(equal_weights), "tables", EveryPair, True),
        Method("model", "Model", None, "transitions", learner=ModelLearner),
    )
}


def users_method(rule: Rule | Scheme, name: str | None = None) -> Method:
    if not isinstance(rule, Scheme):
        name = name or str(getattr(rule, "__name__", "rule"))
        return Method(name, name, rule, own_rule=True)
    name = name or str(getattr(rule.upload, "__name__", "scheme"))
    merging = [each for each, method in METHODS.items() if method.merge]
    base = as_method(rule.merge if callable(rule.merge) else one_of("merge", rule.merge, merging))
    return replace(base, name=name, label=name, summary="your own upload", own_upload=rule.upload)


def is_own(method: object) -> bool:
    return callable(method) or isinstance(method, Scheme)


def as_method(method: Any) -> Method:
    return users_method(method) if is_own(method) else METHODS[one_of("method", method, METHODS)]


def method_named(name: str) -> Method:
    """The method of a stored result. A user's rule is not at hand, but has the usual parts."""
    return METHODS.get(name) or users_method(WeightedMean(equal_weights), name)


def label_of(name: str) -> str:
    return method_named(name).label
