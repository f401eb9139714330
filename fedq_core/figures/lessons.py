"""A lesson as plain data, for web/lessons. The dashboard and the handout both show this."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from fedq_core.base.checks import InputError
from fedq_core.base.progress import Progress, part
from fedq_core.experiment.experiment import Experiment
from fedq_core.figures.curves import error_curves
from fedq_core.figures.explore import TableHistory, View, run_view
from fedq_core.figures.round import numbers_in_a_round, round_view, telling_pair
from fedq_core.runs.budget import Cost, replay_cost
from fedq_core.runs.results import rounds_of
from fedq_core.runs.running import Run
from fedq_core.teaching.facts import filled, holds
from fedq_core.teaching.lessons import GLOSSARY, CourseFile, Lesson, LessonRun, load_file
from fedq_core.teaching.prose import as_html

HISTORY_VALUES = 12_000
WALKED_STEPS = 4000
MERGED_ROUNDS, MERGE_NUMBERS = 3, 25_000
CURVES_HEIGHT = 230


def course(files: Mapping[str, Path]) -> dict[str, Any]:
    """What all lessons share. One that cannot be read gives its reason when it is opened."""
    return {
        "lessons": titles(Lesson, files),
        "glossary": as_html(GLOSSARY.read_text(encoding="utf-8")),
    }


def titles(kind: type[CourseFile], files: Mapping[str, Path]) -> list[list[str]]:
    def title(path: Path) -> str:
        try:
            return load_file(kind, path).title
        except InputError:
            return path.stem

    return [[name, title(path)] for name, path in files.items()]


def outline(lesson: Lesson) -> dict[str, Any]:
    """What does not change with the options. Keys that end in Html hold markup."""

    def inline(texts: Sequence[str]) -> list[list[str]]:
        return [[text, as_html(text, inline=True)] for text in texts]

    return {
        "edition": lesson.digest,
        "titleHtml": as_html(lesson.title, inline=True),
        "choices": inline(lesson.prediction.choices),
        "answer": lesson.prediction.answer,
        "at": lesson.prediction.at,
        "controls": [
            {
                "labelHtml": as_html(each.label, inline=True),
                "options": inline(list(each.options)),
                "start": each.start,
            }
            for each in lesson.controls
        ],
    }


def scene_cost(lesson: Lesson, chosen: Sequence[str]) -> Cost:
    experiment, cost = lesson.cases(chosen)[0].experiment, lesson.cost(chosen)
    if lesson.picture.shows in ("walk", "merge"):
        return cost + replay_cost(experiment, *_rounds_shown(lesson, experiment))
    return cost + Cost(cost.seconds / experiment.runs, 0)


def scene(
    lesson: Lesson, chosen: Sequence[str], progress: Progress | None = None
) -> dict[str, Any]:
    """The lesson under the chosen options."""
    outcome = lesson.outcome(chosen, progress=part(progress, 0, 0.9))
    facts, answer = outcome.facts, None
    if tuple(chosen) == lesson.prediction.at:
        takeaway = as_html(filled(lesson.takeaway, facts))
        answer = {"holds": holds(lesson.prediction.claim, facts), "takeawayHtml": takeaway}
    return {
        "introductionHtml": as_html(filled(lesson.introduction, facts)),
        "questionHtml": as_html(filled(lesson.question, facts), inline=True),
        "readingHtml": as_html(" ".join(lesson.explain(facts))),
        "answer": answer,
        "runs": outcome.run.experiment.runs,
        **_picture(lesson, outcome, part(progress, 0.9, 1)),
    }


def _picture(lesson: Lesson, outcome: LessonRun, progress: Progress | None) -> dict[str, Any]:
    how, run, runs = lesson.picture, outcome.run, dict[str, Run]()
    if outcome.reference and outcome.reference.experiment != run.experiment:
        runs[how.reference_label or "before"] = outcome.reference
    runs[""] = run
    if how.shows in ("values", "error"):
        values = HISTORY_VALUES * (8 if run.coverage.counted else 1)  # for the moving maps too
        history = TableHistory(run, values, with_alone=True)
        view = View("error", how.axis, how.log_y, how.log_x, tables=how.shows)
        data = run_view(history, runs, "", view) | {"history": history.tables(progress)}
        return {"run": data, "withTeam": how.coverage}
    e, federation = run.experiment, run.federation
    first, count = _rounds_shown(lesson, e)
    if how.shows == "merge":
        count = max(1, min(count, MERGE_NUMBERS // numbers_in_a_round(e, federation, first)))
    rounds = rounds_of(e, federation, first, count, progress)
    pair = telling_pair(federation, rounds[0]) if how.shows == "merge" else None
    logs: dict[str, Any] = {"log_x": how.log_x, "log_y": how.log_y}
    curves = error_curves(runs, axis=how.axis, **logs, current="", height=CURVES_HEIGHT)
    jump = 0 if pair is None else first  # the view begins anew when this changes
    return {"round": round_view(e, federation, rounds, pair) | {"jump": jump}, "curves": curves}


def _rounds_shown(lesson: Lesson, experiment: Experiment) -> tuple[int, int]:
    """The first, and how many at most."""
    schedule = experiment.schedule
    if lesson.picture.shows == "walk":
        return 1, min(int(schedule.round_of(min(WALKED_STEPS, experiment.steps) - 1)) + 1, 50)
    return min(lesson.picture.round or 1 + schedule.rounds // 20, schedule.rounds), MERGED_ROUNDS
