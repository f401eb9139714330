"""Lessons: a text and an Experiment in a TOML file. docs/lessons.md describes the format.

A lesson never states a result outright. Its sentences carry conditions on the computed facts, and
only those whose conditions hold are shown.
"""

import itertools
import os
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from fedq_core.base.checks import InputError, located, one_of, whole_number
from fedq_core.base.progress import Progress, part
from fedq_core.base.schema import Description
from fedq_core.base.words import listed, shown
from fedq_core.experiment import stored
from fedq_core.experiment.naming import Case
from fedq_core.experiment.presets import example
from fedq_core.experiment.stored import Settings
from fedq_core.formats.documents import decode, read_bytes
from fedq_core.runs.budget import Cost, run_cost
from fedq_core.runs.running import Run, run
from fedq_core.sweeps.study import with_scaled_eta
from fedq_core.teaching.facts import Facts, fact_names, facts_of, filled, holds, stand_ins
from fedq_core.teaching.prose import QUOTES, as_html

BUILT_IN = Path(__file__).parent / "data" / "lessons"
GLOSSARY = BUILT_IN / "glossary.md"
UNSET = ("eta_halved_at", "upload_top")  # for which false stands in, as TOML has no null

Texts = Annotated[tuple[str, ...], BeforeValidator(lambda x: (x,) if isinstance(x, str) else x)]


class Control(Description):
    label: str
    options: dict[str, Settings] = Field(min_length=2)  # what each choice changes
    start: str

    @model_validator(mode="after")
    def _starts_at_an_option(self) -> Self:
        one_of("start", self.start, self.options)
        return self


class Prediction(Description):
    choices: tuple[str, ...] = Field(min_length=2)
    answer: str
    at: Texts  # the option of each control that settles it
    claim: Texts = Field(min_length=1)


class Sentence(Description):
    text: str
    when: Texts = ()


class Picture(Description):
    shows: Literal["values", "error", "walk", "merge"] = "values"  # what moves above the curves
    round: int | None = Field(None, ge=1)  # whose merge is shown
    coverage: bool = False
    axis: Literal["steps", "samples", "rounds", "uploads"] = "steps"
    log_x: bool = False
    log_y: bool = True
    reference: Settings | None = None  # a second run to compare with, drawn faintly
    reference_label: str = "before"


@dataclass(frozen=True, eq=False)
class LessonRun:
    run: Run
    reference: Run | None
    facts: Facts


class Lesson(Description):
    version: int
    title: str
    introduction: str
    question: str
    takeaway: str
    preset: str = "territories"
    experiment: Settings = Field(default_factory=dict)
    prediction: Prediction
    controls: tuple[Control, ...] = Field(min_length=1, max_length=2)
    picture: Picture = Picture()
    say: tuple[Sentence, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        one_of("prediction.answer", self.prediction.answer, self.prediction.choices)
        if len(self.prediction.at) != len(self.controls):
            raise InputError(
                "prediction.at must name one option of each control, "
                f"but is {shown(self.prediction.at)}."
            )
        for control, option in zip(self.controls, self.prediction.at, strict=True):
            one_of("prediction.at", option, control.options)
        self._check_every_option()
        return self

    def _check_every_option(self) -> None:
        with located("experiment"):
            example(self.preset)
        known = {}
        for chosen in self.combinations:
            with located(f"the settings at {listed([shown(option) for option in chosen])}"):
                main, *others = (fact_names(case.experiment) for case in self.cases(chosen))
            known[chosen] = main | {f"reference.{name}" for other in others for name in other}
        always, at_times = (
            stand_ins(set.intersection(*known.values())),
            stand_ins(set.union(*known.values())),
        )
        answered = stand_ins(known[self.prediction.at])
        with located("prediction.claim"):
            holds(self.prediction.claim, answered)
        texts = {
            "title": (self.title, {}),
            "introduction": (self.introduction, always),
            "question": (self.question, always),
            "takeaway": (self.takeaway, answered),
            "prediction.choices": (" ".join(self.prediction.choices), {}),
            "controls": (
                " ".join(x for each in self.controls for x in (each.label, *each.options)),
                {},
            ),
        }
        for number, sentence in enumerate(self.say, 1):
            with located(f"sentence {number} of say"):
                holds(sentence.when, always)
            texts[f"sentence {number} of say"] = (
                sentence.text,
                at_times if sentence.when else always,
            )
        for name, (text, facts) in texts.items():
            with located(name):
                as_html(filled(text, facts) if facts else text)

    @property
    def combinations(self) -> list[tuple[str, ...]]:
        return list(itertools.product(*(control.options for control in self.controls)))

    @property
    def opening(self) -> tuple[str, ...]:
        return tuple(control.start for control in self.controls)

    def cases(self, chosen: Sequence[str], seed: int | None = None) -> list[Case]:
        """The experiment under the chosen options, and then its reference if there is one."""
        settings = dict(self.experiment)
        for control, option in zip(self.controls, chosen, strict=True):
            settings |= control.options[option]
        if seed is not None:
            settings["seed"] = seed
        reference = self.picture.reference
        return [self._case(settings), *([self._case(settings | reference)] if reference else [])]

    def cost(self, chosen: Sequence[str]) -> Cost:
        return sum((run_cost(c.experiment, tuned=c.tuned) for c in self.cases(chosen)), Cost(0, 0))

    def outcome(
        self, chosen: Sequence[str], seed: int | None = None, progress: Progress | None = None
    ) -> LessonRun:
        cases = self.cases(chosen, seed)
        main, *others = (
            run(
                c.experiment,
                tuned=c.tuned,
                progress=part(progress, i / len(cases), (i + 1) / len(cases)),
            )
            for i, c in enumerate(cases)
        )
        facts = facts_of(main)
        for other in others:
            facts |= {f"reference.{name}": value for name, value in facts_of(other).items()}
        return LessonRun(main, others[0] if others else None, facts)

    def explain(self, facts: Facts) -> list[str]:
        return [filled(each.text, facts) for each in self.say if holds(each.when, facts)]

    def _case(self, settings: Settings) -> Case:
        changes = {k: v for k, v in settings.items() if k not in ("tuned", "scale_eta_from")}
        changes |= {name: None for name in UNSET if changes.get(name) is False}
        experiment = stored.restored(example(self.preset).replace, changes)
        if base_agents := settings.get("scale_eta_from"):
            experiment = with_scaled_eta(experiment, whole_number("scale_eta_from", base_agents, 1))
        if (tuned := settings.get("tuned", False)) not in (True, False):
            raise InputError(f"tuned must be true or false, with no quotes, but is {shown(tuned)}.")
        return Case(experiment, bool(tuned))


def lesson_files() -> dict[str, Path]:
    """By the name in their link: the built-in lessons, then those in the folder FEDQ_LESSONS."""
    return {_name(path): path for path in _found()}


def course_notices() -> list[str]:
    """What an instructor would want to know of their folder."""
    folder, used = os.environ.get("FEDQ_LESSONS"), lesson_files()
    if folder and not any(Path(folder).glob("*.toml")):
        fault = "holds no .toml file" if Path(folder).is_dir() else "is not a folder"
        return [f"FEDQ_LESSONS is {shown(folder, 200)}, which {fault}."]
    return [
        f"{used[_name(path)].name} takes the place of "
        f"{'the built-in lesson ' if path.parent == BUILT_IN else ''}{path.name}. "
        "Rename it to have both."
        for path in _found()
        if used[_name(path)] != path
    ]


def _found() -> list[Path]:
    def order(path: Path) -> tuple[float, str]:
        return float(number[0]) if (number := re.match(r"\d+", path.name)) else float(
            "inf"
        ), path.name

    folders = [BUILT_IN, *map(Path, filter(None, [os.environ.get("FEDQ_LESSONS")]))]
    return [path for each in folders for path in sorted(each.glob("[!.]*.toml"), key=order)]


def _name(path: Path) -> str:
    return re.sub(r"^\d+-", "", path.stem)


def load_lesson(path: Path) -> Lesson:
    """Checked whole: every option, condition, fact and formula."""
    try:
        return _parsed(decode(read_bytes(path)))
    except (InputError, tomllib.TOMLDecodeError) as error:
        hint = f". {QUOTES}" if "Unescaped" in str(error) or "hex value" in str(error) else ""
        raise InputError(f"The lesson {path.name} cannot be read: {error}{hint}") from None


@lru_cache(64)
def _parsed(text: str) -> Lesson:
    return Lesson(**stored.lesson(tomllib.loads(text)))
