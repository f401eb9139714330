"""What is on screen, described once. The link, the saved file and the script all come from it."""

import pprint
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from pydantic import Field

from fedq_core.base.schema import Description, Label
from fedq_core.experiment import stored
from fedq_core.experiment.address import MOST_PINS, read_pin
from fedq_core.experiment.drafts import Draft
from fedq_core.experiment.experiment import Etas, Experiment, as_json, read_json
from fedq_core.experiment.history import EditorState
from fedq_core.experiment.links import Writer, link_tokens
from fedq_core.experiment.naming import Case, names
from fedq_core.experiment.tokens import BEST, BEST_ETA
from fedq_core.formats.documents import loadable

MEASURE = "measure"


class _Tuning(Description):
    own: Etas  # those that come back when it is switched off
    best: Etas


class _View(Description):
    """The field "view" of a saved file, which only the dashboard reads."""

    page: Label = ""
    choices: dict[str, str] = Field(default_factory=dict)
    tuning: _Tuning | None = None
    pins: tuple[dict[str, Any], ...] = Field((), max_length=MOST_PINS)
    draft: Draft | None = None


@dataclass(frozen=True)
class Snapshot:
    work: EditorState
    page: str = ""  # none for a file that has no view
    choices: Mapping[str, str] = field(default_factory=dict)
    best_etas: Mapping[str, float] = field(default_factory=dict)  # once tuning has found them

    @property
    def measure(self) -> str:
        return self.choices.get(MEASURE, "error")

    @property
    def is_tuning(self) -> bool:
        return (
            self.work.tuned and not self.best_etas and bool(self.work.experiment.methods_with_eta)
        )

    @property
    def as_run(self) -> Experiment:
        """The experiment that gives the screen's numbers with no tuning."""
        own = self.work.experiment
        return own.replace(etas=self.best_etas) if self.best_etas else own

    @property
    def needs_the_store(self) -> bool:
        return link_tokens(self.work)[1]

    def query(self) -> dict[str, str]:
        tuning = {BEST: "on"} | {BEST_ETA + m: repr(eta) for m, eta in self.best_etas.items()}
        return {**self.choices, **link_tokens(self.work)[0], **(tuning if self.work.tuned else {})}

    def to_json(self) -> bytes:
        work, saved = self.work, self.as_run
        view = _View(
            page=self.page,
            choices=self.choices,
            tuning=_Tuning(own=work.experiment.etas, best=saved.etas) if work.tuned else None,
            pins=[Writer().pin(pin, saved) for pin in work.pins],
            draft=work.draft,
        )
        used = view.model_dump(mode="json", include=set(view.changed()))
        return loadable(as_json(saved.to_dict() | {stored.VIEW: used}).encode())

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """A file whose learning rates are not those that tuning found opens at those rates."""
        settings = read_json(text)
        experiment, view = Experiment.from_dict(settings), settings.pop(stored.VIEW, {})
        found = _File(view=view).view
        pins = [read_pin(pin | {"version": settings["version"]}, settings) for pin in found.pins]
        work = EditorState(experiment, found.draft, pins=tuple(dict.fromkeys(pins)))
        if found.tuning and found.tuning.best == experiment.etas:
            work = replace(work, experiment=experiment.replace(etas=found.tuning.own), tuned=True)
        return cls(work, found.page, found.choices)

    def to_python(self) -> str:
        """A script that prints where each curve ends. Labels appear only inside string literals."""
        now, pins = self.work.case, self.work.pins
        lines = [
            "import fedq_core as fq\n",
            f"experiment = fq.Experiment.from_dict(\n{_literal(now.experiment.to_dict())}\n)",
            f"run = fq.run(experiment{self._tuning(now)})",
            f"curves = run.curves({self.measure!r})",
            'print(curves.groupby("method", sort=False).tail(1).to_string(index=False))',
        ]
        if pins:
            lines.append("\npins = {}")
            for name, pin in zip(names([*pins, now]), pins, strict=False):
                changes = _literal(Writer().pin(pin, now.experiment)["changes"])
                lines += [
                    f"pinned = fq.Experiment.from_dict(experiment.to_dict() | {changes})",
                    f"pins[{name or 'this run'!r}] = fq.run(pinned{self._tuning(pin)})",
                ]
            lines += [
                "for name, pin in pins.items():",
                f'    ends = pin.curves({self.measure!r}).groupby("method", sort=False).tail(1)',
                '    print(f"\\nPinned: {name}", ends.to_string(index=False), sep="\\n")',
            ]
        return "\n".join(lines) + "\n"

    def _tuning(self, case: Case) -> str:
        return f", tuned={self.measure == 'error' or self.measure!r}" if case.tuned else ""


class _File(Description):
    view: _View = Field(title="The view in this file")


def _literal(value: Any) -> str:
    return pprint.pformat(value, width=88, compact=True, sort_dicts=False)
