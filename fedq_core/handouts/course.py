"""Every lesson at every option."""

from typing import Any

from fedq_core.base.progress import Progress, part
from fedq_core.figures.lessons import HISTORY_VALUES, MERGE_NUMBERS, course, outline, scene
from fedq_core.handouts.demo import bytes_of_a_view
from fedq_core.handouts.frame import Parts, check_size, page
from fedq_core.teaching.lessons import lesson_files, load_lesson


def course_handout(progress: Progress | None = None) -> str:
    files, parts = lesson_files(), Parts()
    lessons = {name: load_lesson(path) for name, path in files.items()}
    views = [(name, chosen) for name, each in lessons.items() for chosen in each.combinations]
    experiments = [lessons[name].cases(chosen)[0].experiment for name, chosen in views]
    sizes = (bytes_of_a_view(e, max(HISTORY_VALUES, MERGE_NUMBERS)) for e in experiments)
    check_size(sum(sizes), "use fewer lessons or options, or smaller MDPs")

    index: dict[str, Any] = {
        name: {"outline": outline(each), "scenes": []} for name, each in lessons.items()
    }
    for i, (name, chosen) in enumerate(views):
        found = scene(lessons[name], chosen, part(progress, i / len(views), (i + 1) / len(views)))
        experiment = lessons[name].outcome(chosen).run.experiment.to_json()
        index[name]["scenes"].append([chosen, parts.put(found), parts.put(experiment)])
    contents = {"course": course(files), "lessons": list(index.items())}
    return page("course", "Federated Q-learning, in lessons", contents, parts)
