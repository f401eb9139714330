"""What a visitor is working on, and every change to it, so that Undo brings back anything."""

from dataclasses import dataclass, field, replace

from fedq_core.experiment.drafts import Draft
from fedq_core.experiment.earlier import Earlier, OwnTeam
from fedq_core.experiment.experiment import Experiment
from fedq_core.experiment.naming import Case
from fedq_core.experiment.renaming import renamed

UNDO_DEPTH = 500


@dataclass(frozen=True)
class EditorState:
    experiment: Experiment
    draft: Draft | None = None  # of its MDP, if that holds anything that the experiment does not
    tuned: bool = False
    pins: tuple[Case, ...] = ()
    earlier: Earlier = field(default_factory=Earlier, compare=False)  # it only follows the rest

    @property
    def case(self) -> Case:
        return Case(self.experiment, self.tuned)

    @property
    def is_unfinished(self) -> bool:
        return bool(self.draft and self.draft.problem)

    def with_experiment(self, experiment: Experiment) -> "EditorState":
        same_world = experiment.environment == self.experiment.environment
        return self.afresh(experiment, self.draft if same_world else None)

    def afresh(self, experiment: Experiment, draft: Draft | None = None) -> "EditorState":
        dropped = None if draft is self.draft else self.draft
        earlier = self.earlier.after(self.experiment, experiment).plus(draft=dropped)
        return replace(self, experiment=experiment, draft=draft, earlier=earlier)

    def with_all_kept(self) -> "EditorState":
        """Before something replaces its work that could pass for an edit of it, such as a file."""
        e = self.experiment
        return replace(self, earlier=self.earlier.plus(e.environment, OwnTeam.of(e), self.draft))

    def with_draft(self, draft: Draft) -> "EditorState":
        """A valid draft becomes the MDP at once, and the team follows its new names."""
        draft = draft.replace(renamed=(*(self.draft.renamed if self.draft else ()), *draft.renamed))
        if draft.problem:
            return replace(self, draft=draft)
        table, rest = draft.table, draft.respelt()
        experiment = renamed(self.experiment, draft.renamed, table)
        # An edit of a table cannot be told from another table, but a map that is lost can.
        old = self.experiment.environment
        earlier = self.earlier if old.kind == "table" else self.earlier.plus(old)
        kept = None if Draft.of(table, table.build(0)[0]) == rest else rest
        return replace(self, experiment=experiment, draft=kept, earlier=earlier)


@dataclass
class History:
    now: EditorState
    past: tuple[EditorState, ...] = ()
    future: tuple[EditorState, ...] = ()
    before: Case | None = None  # the case until the last step that changed it
    _gesture: tuple[str, "History"] | None = None  # its name, and all of this as it began

    def record(self, editor_state: EditorState, gesture: str = "") -> None:
        """Changes that follow one another under the name of one gesture are one step."""
        if editor_state == self.now:
            return
        if gesture and self._gesture and self._gesture[0] == gesture:
            start = self._gesture[1]
            if self.now.earlier != start.now.earlier:  # what lay along the way is not worth keeping
                editor_state = replace(editor_state, earlier=self.now.earlier)
            self.now, self.past, self.future = start.now, start.past, start.future
            self.before = start.before
        else:
            start = replace(self, _gesture=None)
        if editor_state != self.now:
            self._step(editor_state, (*self.past, self.now)[-UNDO_DEPTH:], ())
        self._gesture = (gesture, start) if gesture else None

    def undo(self) -> None:
        if self.past:
            self._step(self.past[-1], self.past[:-1], (*self.future, self.now))

    def redo(self) -> None:
        if self.future:
            self._step(self.future[-1], (*self.past, self.now), self.future[:-1])

    def forget_before(self) -> None:
        self.before = None
        if self._gesture:
            self._gesture[1].before = None

    def _step(
        self, now: EditorState, past: tuple[EditorState, ...], future: tuple[EditorState, ...]
    ) -> None:
        if now.case != self.now.case:
            self.before = self.now.case
        self.now, self.past, self.future, self._gesture = now, past, future, None
