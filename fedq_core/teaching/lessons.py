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
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Annotated, Literal, Self, TypeVar, cast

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
from fedq_core.teaching.facts import (
    PLACEHOLDER,
    Facts,
    RunFacts,
    fact_names,
    filled,
    holds,
    stand_ins,
)
from fedq_core.teaching.prose import QUOTES, as_html, unknown_command

BUILT_IN = Path(__file__).parent / "data" / "lessons"
BUILT_IN_CHALLENGES = BUILT_IN.with_name("challenges")
GLOSSARY = BUILT_IN / "glossary.md"
UNSET = ("eta_halved_at", "upload_top")  # for which false stands in, as TOML has no null
CHALLENGE = re.compile(rb"^[ \t]*(\[[ \t]*challenge[ \t]*\]|challenge[ \t]*[.=])", re.MULTILINE)
FORMULA_OR_CODE = re.compile(r"\$[^$]*\$|`[^`]*`")
BRACES = re.compile(r"\{\{[^}]*\}*|\{[\w.]+\}\}|\{\w+\.[\w.]+\}")

File = TypeVar("File", bound="CourseFile")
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


class CourseFile(Description):
    """What the files of a lesson and of a challenge have in common."""

    version: int
    title: str
    introduction: str
    preset: str = "territories"
    experiment: Settings = Field(default_factory=dict)


class Lesson(CourseFile):
    question: str
    takeaway: str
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
        _ = self.slips  # finding them checks every option
        return self

    @cached_property
    def slips(self) -> list[str]:
        """Mistakes to tell the author of, with which the lesson can still be shown."""
        slips, choices = self._check_every_option(), self.prediction.choices
        if self.prediction.at == self.opening:
            slips.append(
                "prediction.at must differ from where the controls start, or the lesson opens on "
                "its answer."
            )
        if len({*map(str.strip, choices)}) < len(choices):
            slips.append(f"prediction.choices must all differ, but are {shown(choices)}.")
        rounds = max(self.cases(each)[0].experiment.schedule.rounds for each in self.combinations)
        if (number := self.picture.round or 1) > rounds:
            slips.append(f"picture.round must be from 1 to {rounds:,}, but is {number:,}.")
        return slips

    def _check_every_option(self) -> list[str]:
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
        return [slip for name, each in texts.items() if (slip := _slip_in(name, *each))]

    @property
    def combinations(self) -> list[tuple[str, ...]]:
        return list(itertools.product(*(control.options for control in self.controls)))

    @property
    def opening(self) -> tuple[str, ...]:
        return tuple(control.start for control in self.controls)

    def cases(self, chosen: Sequence[str]) -> list[Case]:
        """The experiment under the chosen options, and then its reference if there is one."""
        settings = dict(self.experiment)
        for control, option in zip(self.controls, chosen, strict=True):
            settings |= control.options[option]
        reference = self.picture.reference
        both = [settings, settings | reference] if reference else [settings]
        return [case_of(self.preset, each) for each in both]

    def cost(self, chosen: Sequence[str]) -> Cost:
        return sum((run_cost(c.experiment, tuned=c.tuned) for c in self.cases(chosen)), Cost(0, 0))

    def outcome(self, chosen: Sequence[str], progress: Progress | None = None) -> LessonRun:
        cases = self.cases(chosen)
        main, *others = (
            run(
                c.experiment,
                tuned=c.tuned,
                progress=part(progress, i / len(cases), (i + 1) / len(cases)),
            )
            for i, c in enumerate(cases)
        )
        reference = others[0] if others else None
        return LessonRun(main, reference, RunFacts(main, reference))

    def explain(self, facts: Facts) -> list[str]:
        return [filled(each.text, facts) for each in self.say if holds(each.when, facts)]


def case_of(preset: str, settings: Settings) -> Case:
    """A preset with a file's settings."""
    changes = {k: v for k, v in settings.items() if k not in ("tuned", "scale_eta_from")}
    changes |= {name: None for name in UNSET if changes.get(name) is False}
    experiment = stored.restored(example(preset).replace, changes)
    if base_agents := settings.get("scale_eta_from"):
        experiment = with_scaled_eta(experiment, whole_number("scale_eta_from", base_agents, 1))
    if (tuned := settings.get("tuned", False)) not in (True, False):
        raise InputError(f"tuned must be true or false, with no quotes, but is {shown(tuned)}.")
    return Case(experiment, bool(tuned))


def check_text(place: str, text: str) -> None:
    """Refuse a text that is shown before any run, if it has {{facts}} or a faulty formula."""
    if slip := _slip_in(place, text, {}):
        raise InputError(slip)


def _slip_in(place: str, text: str, facts: Facts) -> str:
    """What would be printed as it was typed, and not as it was meant. Worse is refused."""
    with located(place):
        markup = as_html(text := filled(text, facts) if facts else text)
    prose = FORMULA_OR_CODE.sub("", text)
    if not facts and (fact := PLACEHOLDER.search(prose)):
        return f"In {place}: {fact[0]} cannot stand here, as this is shown before any run."
    if command := unknown_command(markup):
        return f"In {place}: a formula has {command}, which is not known."
    if stray := BRACES.search(prose):
        return (
            f"In {place}: a fact must read like {{{{imavg.error}}}}, but this is {shown(stray[0])}."
        )
    return ""


def lesson_files() -> dict[str, Path]:
    """The built-in lessons and those in the folder FEDQ_LESSONS, by the name in their link."""
    return _by_name([*BUILT_IN.glob("*.toml"), *(x for x in _own_files() if not _is_challenge(x))])


def challenge_files() -> dict[str, Path]:
    """The built-in challenges and those in the folder FEDQ_LESSONS, by the name in their link."""
    return _by_name([*BUILT_IN_CHALLENGES.glob("*.toml"), *filter(_is_challenge, _own_files())])


def own_contents() -> dict[Path, bytes]:
    """What the folder FEDQ_LESSONS holds now, by which to tell that it has been edited."""
    return {path: _contents(path) for path in _own_files()}


def course_notices() -> list[str]:
    """What an instructor would want to know of their folder."""
    if (folder := os.environ.get("FEDQ_LESSONS")) and not _own_files():
        fault = "holds no .toml file" if Path(folder).is_dir() else "is not a folder"
        return [f"FEDQ_LESSONS is {shown(folder, 200)}, which {fault}."]
    lessons, challenges = lesson_files(), challenge_files()
    return [
        f"{used.name} takes the place of "
        f"{'the built-in lesson ' if path.parent.parent == BUILT_IN.parent else ''}{path.name}. "
        "Rename it to have both."
        for path in [*sorted(BUILT_IN.parent.glob("*/*.toml")), *_own_files()]
        if (used := (challenges if _is_challenge(path) else lessons).get(_name(path), path)) != path
    ]


def _own_files() -> list[Path]:
    folder = os.environ.get("FEDQ_LESSONS")
    return sorted(Path(folder).glob("[!.]*.toml"), key=_place) if folder else []


def _contents(path: Path) -> bytes:
    try:
        return decode(read_bytes(path)).encode()
    except InputError:
        return b""  # its page says what is wrong


def _is_challenge(path: Path) -> bool:
    """By its text, so that a file with a mistake in it is still listed in its place."""
    return bool(CHALLENGE.search(_contents(path)))


def _by_name(paths: list[Path]) -> dict[str, Path]:
    """In the order of their numbers. Of two with one name, the later in `paths` is taken."""
    taken = {_name(path): path for path in paths}.values()
    return {_name(path): path for path in sorted(taken, key=_place)}


def _place(path: Path) -> tuple[float, bool, str]:
    """An instructor's file goes before the built-in one with its number."""
    number = re.match(r"\d+", path.name)
    return float(number[0] if number else "inf"), path.parent.parent == BUILT_IN.parent, path.name


def _name(path: Path) -> str:
    return re.sub(r"^\d+-", "", path.stem)


def load_lesson(path: Path) -> Lesson:
    return load_file(Lesson, path)


def load_file(kind: type[File], path: Path) -> File:
    """A lesson or a challenge, checked whole: every option, condition, fact and formula."""
    try:
        return cast(File, _parsed(kind, decode(read_bytes(path))))
    except (InputError, tomllib.TOMLDecodeError) as error:
        hint = f". {QUOTES}" if "Unescaped" in str(error) or "hex value" in str(error) else ""
        noun = kind.__name__.lower()
        raise InputError(f"The {noun} {path.name} cannot be read: {error}{hint}") from None


@lru_cache(64)
def _parsed(kind: type[Description], text: str) -> Description:
    return kind(**stored.lesson(tomllib.loads(text)))
