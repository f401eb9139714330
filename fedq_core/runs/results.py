"""The results and recordings of a setup's methods, from the cache wherever it holds them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from fedq_core.base.checks import Floats, InputError, read_only
from fedq_core.base.progress import Progress
from fedq_core.base.schema import digest
from fedq_core.base.words import shown
from fedq_core.experiment.experiment import Experiment
from fedq_core.experiment.setups import RunSetup
from fedq_core.learning.driver import RunArrays, drive
from fedq_core.learning.extensions import Extensions
from fedq_core.learning.merge import Rule
from fedq_core.learning.methods import METHODS, Method, is_own, users_method
from fedq_core.learning.own_parts import Scheme
from fedq_core.learning.problem import Problem
from fedq_core.learning.replay import Replay, Request
from fedq_core.learning.rounds import Round, RoundDetail
from fedq_core.runs import cache
from fedq_core.runs.federation import Federation

Rules = Mapping[str, Rule | Scheme]
Rounds = dict[str, Round]  # the same round under each method


def methods_of(experiment: Experiment, rules: Rules | None = None) -> dict[str, Method]:
    if not isinstance(experiment, Experiment):
        raise InputError(f"experiment must be an Experiment, but is {shown(experiment)}.")
    if not isinstance(rules or {}, Mapping):
        raise InputError(f"rules must map names to functions, but is {shown(rules)}.")
    methods = {name: METHODS[name] for name in experiment.methods}
    for name, rule in (rules or {}).items():
        if not isinstance(name, str) or not name or name in METHODS or not is_own(rule):
            raise InputError(
                "rules must map names other than the built-in methods' to functions, "
                f"but maps {shown(name)} to {shown(rule)}."
            )
        methods[name] = users_method(rule, name)
    return {name: method.at(experiment.eta_of(name)) for name, method in methods.items()}


def problem_of(setup: RunSetup, federation: Federation, seed_offset: int = 0) -> Problem:
    team, seed = federation.team, setup.seed + seed_offset
    # Switching a faulty agent off makes no other faulty.
    extensions = setup.only(Extensions).replace(faulty=int((team.ids < setup.faulty).sum()))
    return Problem.checked(team, setup.schedule, setup.runs, seed, setup.q0, extensions)


def result_keys(setup: RunSetup, methods: Sequence[Method], *what: object) -> list[str]:
    """The cache's key for each method's result, or for `what` else is computed from it."""
    shared = digest(setup.only(RunSetup), *what)
    return [f"{shared} {method.name} {method.eta!r} {method.is_users}" for method in methods]


def run_arrays_of(
    setup: RunSetup, federation: Federation, methods: Sequence[Method], progress: Progress | None
) -> list[RunArrays]:
    def simulate(missing: list[Method]) -> list[RunArrays]:
        return drive(problem_of(setup, federation), missing, progress=progress)

    return fetch_each(result_keys(setup, methods), methods, simulate, progress)


class CachedReplay(Replay):
    def __init__(
        self,
        setup: RunSetup,
        federation: Federation,
        methods: Sequence[Method],
        errors: Sequence[Floats] = (),
    ) -> None:
        self.setup = setup.only(RunSetup)
        super().__init__(problem_of(self.setup, federation), methods, errors=errors)

    def _make(
        self, request: Request, methods: Sequence[Method], progress: Progress | None
    ) -> dict[str, Any]:
        def record(missing: list[Method]) -> list[Any]:
            return list(Replay._make(self, request, missing, progress).values())

        keys = result_keys(self.setup, methods, request[0].__name__, request[1])
        found = fetch_each(keys, methods, record, progress)
        return {method.name: each for method, each in zip(methods, found, strict=True)}


def fetch_each(
    keys: list[str],
    methods: Sequence[Method],
    compute: Callable[[list[Method]], list[Any]],
    progress: Progress | None,
) -> list[Any]:
    """Compute, in one pass, what the cache lacks. Users' rules are never cached."""
    store = cache.shared()
    with store.claim(digest(*keys), progress):
        found = [store.get(key) for key in keys]
        if missing := [i for i, value in enumerate(found) if value is None]:
            for i, value in zip(missing, compute([methods[i] for i in missing]), strict=True):
                found[i] = value
                if not methods[i].is_users:
                    store.put(keys[i], value, sum(read_only(a).nbytes for a in _arrays(value)))
    return found


def _arrays(value: Any) -> list[np.ndarray]:
    if isinstance(value, np.ndarray):
        return [value]
    parts = value if isinstance(value, list | tuple) else getattr(value, "__dict__", {}).values()
    return [array for part in parts for array in _arrays(part)]


def rounds_of(
    experiment: Experiment,
    federation: Federation,
    first: int,
    count: int,
    progress: Progress | None = None,
) -> list[Rounds]:
    """Some rounds of the experiment's first run."""
    if not (methods := [each for each in methods_of(experiment).values() if each.has_eta]):
        raise InputError("Model has no rounds to look into: choose another method as well.")
    replay = CachedReplay(experiment, federation, methods)
    found = replay.recorded(RoundDetail, first, count, progress=progress)
    return [dict(zip(found, same, strict=True)) for same in zip(*found.values(), strict=True)]
