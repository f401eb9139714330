"""What a visitor is working on, and every change to it, so that Undo brings back anything."""

from collections import deque
from dataclasses import dataclass, field

from fedq_core.experiment.drafts import Draft
from fedq_core.experiment.experiment import Experiment
from fedq_core.experiment.renaming import renamed

UNDO_DEPTH = 500


@dataclass(frozen=True)
class EditorState:
    experiment: Experiment
    draft: Draft | None = None  # of its MDP, if that holds anything that the experiment does not

    @property
    def is_unfinished(self) -> bool:
        return bool(self.draft and self.draft.problem)

    def with_experiment(self, experiment: Experiment) -> "EditorState":
        same_world = experiment.environment == self.experiment.environment
        return EditorState(experiment, self.draft if same_world else None)

    def with_draft(self, draft: Draft) -> "EditorState":
        """A valid draft becomes the MDP at once, and the team follows its new names."""
        draft = draft.replace(renamed=(*(self.draft.renamed if self.draft else ()), *draft.renamed))
        if draft.problem:
            return EditorState(self.experiment, draft)
        table, rest = draft.table, draft.respelt()
        experiment = renamed(self.experiment, draft.renamed).replace(environment=table)
        return EditorState(experiment, None if Draft.of(table, table.build(0)[0]) == rest else rest)


@dataclass
class History:
    now: EditorState
    past: deque[EditorState] = field(default_factory=lambda: deque(maxlen=UNDO_DEPTH))
    future: list[EditorState] = field(default_factory=list)

    def record(self, editor_state: EditorState) -> None:
        if editor_state != self.now:
            self.past.append(self.now)
            self.future.clear()
            self.now = editor_state

    def undo(self) -> None:
        if self.past:
            self.future.append(self.now)
            self.now = self.past.pop()

    def redo(self) -> None:
        if self.future:
            self.past.append(self.now)
            self.now = self.future.pop()
