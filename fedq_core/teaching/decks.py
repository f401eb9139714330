"""Decks: views of the dashboard to step through, each with a caption and a control or two."""

import json
import re
from functools import cached_property, lru_cache
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from fedq_core.base.checks import InputError, located, one_of
from fedq_core.base.schema import Description, Label
from fedq_core.experiment.experiment import Experiment
from fedq_core.experiment.links import Writer
from fedq_core.experiment.snapshot import Snapshot
from fedq_core.experiment.tokens import LONGEST_TOKEN, pack, unpack
from fedq_core.formats.documents import as_document, loadable, parse_json
from fedq_core.sweeps.study import Study

FORMAT, VERSION = "fedq-deck", 1
PAGES = ("Explore", "Inside a round", "Sweeps")
MOST_SCENES, LONGEST_CAPTION = 40, 160
LONGEST_IN_A_LINK = LONGEST_TOKEN // 2  # the experiment on show needs room there too
MOST_POINTS = 400


class Sweep(Description):
    """The study that a view of Sweeps stood for, by which it can be run with no dashboard."""

    experiment: dict[str, Any]
    vary: tuple[tuple[Label, tuple[int | float | None, ...]], ...] = Field(min_length=1)
    scale_eta: bool = False
    tuned: bool | Literal["steps"] = False
    shown: Label

    @classmethod
    def of(cls, study: Study, shown: str) -> Self:
        described = study.to_dict()
        kept = {name: described[name] for name in cls.model_fields if name in described}
        return cls(**kept, shown=shown)

    @cached_property
    def study(self) -> Study:
        experiment, vary = Experiment.from_dict(self.experiment), dict[str, Any](self.vary)
        study = Study.checked(experiment, vary, self.scale_eta, self.tuned, most=MOST_POINTS)
        if study.size > MOST_POINTS:
            raise InputError(f"A scene sweeps {MOST_POINTS} points at most, not {study.size:,}.")
        return study


class Scene(Description):
    caption: str = Field("", max_length=LONGEST_CAPTION)
    controls: tuple[Label, ...] = Field(min_length=1, max_length=2)
    saved: dict[str, Any]  # the experiment and its view, as Share saves them
    sweep: Sweep | None = None

    @classmethod
    def of(cls, view: Snapshot, caption: str, *controls: str, sweep: Sweep | None = None) -> Self:
        return cls(
            caption=caption, controls=controls, saved=json.loads(view.to_json()), sweep=sweep
        )

    @cached_property
    def view(self) -> Snapshot:
        return Snapshot.from_json(json.dumps(self.saved))

    @model_validator(mode="after")
    def _can_be_shown(self) -> Self:
        if (one_of("A scene's page", self.view.page, PAGES) == "Sweeps") != bool(self.sweep):
            raise InputError("A scene must have a sweep if it is of Sweeps, and only then.")
        for name in self.controls:
            one_of("A scene's control", name, [*self.view.work.experiment.settings(), "best"])
        return self


class Deck(Description):
    scenes: tuple[Scene, ...] = ()

    @model_validator(mode="after")
    def _is_short(self) -> Self:
        if len(self.scenes) > MOST_SCENES:
            raise InputError(f"A deck holds {MOST_SCENES} scenes at most.")
        return self

    def spliced(self, at: int, removed: int, *added: Scene) -> "Deck":
        return Deck(scenes=(*self.scenes[:at], *added, *self.scenes[at + removed :]))

    def to_json(self) -> bytes:
        """One scene to a line."""
        scenes = ",\n".join(each.model_dump_json(exclude_none=True) for each in self.scenes)
        text = f'{{"format": "{FORMAT}", "version": {VERSION}, "scenes": [\n{scenes}\n]}}\n'
        return loadable(text.encode())

    @classmethod
    def from_json(cls, text: str | bytes) -> "Deck":
        return cls._from_document(parse_json(text))

    @classmethod
    def _from_document(cls, document: Any) -> "Deck":
        listed = as_document(document, FORMAT, VERSION).get("scenes")
        if not isinstance(listed, list) or not all(isinstance(each, dict) for each in listed):
            raise InputError("A deck's scenes must be a list of mappings.")
        scenes = []
        for number, fields in enumerate(listed[: MOST_SCENES + 1], 1):
            with located(f"scene {number}"):
                scenes.append(Scene(**fields))
        return cls(scenes=scenes)

    @cached_property
    def _whole_token(self) -> str | None:
        token = pack({"deck": json.loads(self.to_json())})
        return token if token and len(token) <= LONGEST_IN_A_LINK else None

    @property
    def needs_the_store(self) -> bool:
        return self._whole_token is None

    def to_token(self) -> str:
        """The deck as a word in a link. One that is too long for that goes to the store."""
        if self._whole_token:
            return self._whole_token
        writer = Writer(largest=0)
        reference = writer.whole(_Stored(format=FORMAT, version=VERSION, scenes=self.scenes))
        writer.parts[0].store()
        return pack({"deck": reference}) or ""


class _Stored(Deck):
    format: str
    version: int


def is_deck(text: bytes) -> bool:
    """By its "format", so that a damaged deck is refused as a deck."""
    return bool(re.search(rb'"format"\s*:\s*"fedq-deck"', text.replace(b"\0", b"")))


@lru_cache(32)
def deck_from_token(token: str) -> Deck:
    return Deck._from_document(unpack(token).get("deck"))
