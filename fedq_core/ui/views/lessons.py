"""The Lessons page. web/lessons shows it, and asks for each lesson and option."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import streamlit as st

from fedq_core.base.checks import InputError, one_of
from fedq_core.figures.lessons import course, outline, scene, scene_cost, titles
from fedq_core.teaching.challenges import Challenge
from fedq_core.teaching.lessons import challenge_files, course_notices, lesson_files, load_lesson
from fedq_core.ui import state
from fedq_core.ui.frame import challenge, server, shell
from fedq_core.ui.kit import text, views, watching, work


@dataclass
class _Leaving:
    for_explore: bool = False


def show() -> None:
    watching.rerun_on_edit()
    own, files = state.session(), lesson_files()
    slips, place = st.container(key="slips"), st.container(key="lesson")
    name = own.in_link["lesson"] = own.view.get("lesson", next(iter(files)))
    menu = course(files) | {"challenges": titles(Challenge, challenge_files())}
    data: dict[str, Any] = {"course": menu, "name": name}

    def mount() -> None:
        with place:
            views.show("lessons/lesson_view", "course", data, _handle_event, with_plotly=True)
        text.say(*course_notices(), kind="note")

    try:
        lesson = load_lesson(files[one_of("The lesson", name, files)])
        with slips:
            for slip in lesson.slips:
                text.warn(f"{files[name].name}: {slip}")
        chosen = [
            state.viewed(f"{name}_{i}", control.start, control.options)
            for i, control in enumerate(lesson.controls)
        ]
        data |= {"outline": outline(lesson), "chosen": chosen}
        with work.gate(
            scene_cost(lesson, chosen), "Simulating…", f"lesson {lesson.digest} {chosen}"
        ) as report:
            data["scene"] = scene(lesson, chosen, report)
    except (InputError, work.Waiting):
        mount()  # so that another lesson or option can be chosen
        raise
    if state.kept(_Leaving).for_explore:
        state.kept(_Leaving).for_explore = False
        shell.go_to("Explore", lesson.outcome(chosen).run.experiment)
    mount()
    server.prepare_lessons()


def _handle_event(event: Mapping[str, Any]) -> None:
    state.session().view |= {str(name): str(value) for name, value in event["choices"].items()}
    state.kept(_Leaving).for_explore = event.get("explore") is True
    if name := event.get("challenge"):
        challenge.begin(str(name))
