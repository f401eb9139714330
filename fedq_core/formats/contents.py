"""What a reader understood of a file."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from fedq_core.formats.steps import Steps
from fedq_core.markov.mdp import MDP, Terminal


@dataclass(frozen=True)
class FileContents:
    """A reader builds its models with γ = 0, so that a faulty file is refused before γ is asked."""

    format: str
    models: dict[str, MDP]  # by name; most files hold one
    gamma: float | None = None  # as the file gives it
    notes: tuple[str, ...] = ()
    drawing: Mapping[str, Any] = field(default_factory=dict)  # see `own.fields`
    steps: Steps | None = None  # from which the model was estimated

    @property
    def mdp(self) -> MDP:
        return next(iter(self.models.values()))

    def with_terminal(self, terminal: Terminal) -> "FileContents":
        models = {name: mdp.with_terminal(terminal) for name, mdp in self.models.items()}
        return replace(self, models=models)
