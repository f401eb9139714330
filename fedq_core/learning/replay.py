"""Watch a run by running it again. The same draws give the same run, so nothing need be stored."""

from collections.abc import Sequence
from copy import copy
from typing import Any, Self

import numpy as np

from fedq_core.base.checks import Floats, InputError
from fedq_core.base.progress import Progress
from fedq_core.learning.driver import drive
from fedq_core.learning.methods import Method
from fedq_core.learning.problem import Problem
from fedq_core.learning.record import Recorder

# A kind of recorder, and what it is made with besides the problem.
Request = tuple[type[Recorder], tuple[Any, ...]]


class Replay:
    """The recordings of some methods. Each is made at its first use, for all in one pass."""

    def __init__(
        self,
        problem: Problem,
        methods: Sequence[Method],
        engine: str = "auto",
        errors: Sequence[Floats] = (),  # of the first pass, to hold a user's rule to
    ) -> None:
        self.problem, self.methods, self.engine = problem, list(methods), engine
        self._errors = dict(zip((method.name for method in methods), errors, strict=False))
        self._made: dict[Request, dict[str, Any]] = {}

    def of(self, methods: Sequence[Method]) -> Self:
        """A replay of only some of these methods."""
        fewer = copy(self)
        fewer.methods, fewer._made = list(methods), {}
        return fewer

    def recorded(
        self, kind: type[Recorder], *arguments: Any, progress: Progress | None = None
    ) -> dict[str, Any]:
        """The recording of each method, by its name."""
        if (request := (kind, arguments)) not in self._made:
            self._made[request] = self._make(request, self.methods, progress)
        return self._made[request]

    def _make(
        self, request: Request, methods: Sequence[Method], progress: Progress | None
    ) -> dict[str, Any]:
        problem, (kind, arguments) = self.problem, request
        recorders = [kind(problem, *arguments) for _ in methods]
        if not any(method.is_users for method in methods):  # which may mix the runs
            problem = recorders[0].least_problem()
        arrays = drive(problem, methods, self.engine, None, progress, recorders, keeps_tables=False)
        seen = problem.schedule.recorded <= recorders[0].steps[-1]
        for method, again in zip(methods, arrays, strict=True):
            first = self._errors.get(method.name) if method.is_users else None
            if first is not None and not np.allclose(again.errors[:, seen, 0], first[:, seen]):
                raise InputError(
                    f"This measure replays the run, but the rule {method.name} gave other results "
                    "the second time. It must depend on its arguments alone: let it take an "
                    "argument named memory, and keep its state and any seeded generator there."
                )
        return {m.name: each.finish() for m, each in zip(methods, recorders, strict=True)}
