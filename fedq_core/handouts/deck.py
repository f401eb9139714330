"""A deck, with a slider for each control of its runs and rounds."""

import itertools
from contextlib import suppress
from typing import Any

from fedq_core.base.checks import InputError, located
from fedq_core.base.progress import Progress, part
from fedq_core.experiment.experiment import Experiment
from fedq_core.figures.deck import HISTORY_VALUES, scene_cost, scene_view
from fedq_core.handouts.demo import bytes_of_a_view, slider
from fedq_core.handouts.frame import Parts, check_size, page
from fedq_core.runs.budget import Cost
from fedq_core.sweeps.values import rising, usual_values
from fedq_core.teaching.decks import Deck, Scene

BYTES_OF_A_POINT = 20_000  # of a sweep, with its curves


def deck_cost(deck: Deck) -> Cost:
    """Refuses a deck whose handout would be too large."""
    if not deck.scenes:
        raise InputError("A handout needs a deck with a scene in it.")
    views = [(scene, each) for scene in deck.scenes for each in _experiments(scene)]
    sizes = (
        scene.sweep.study.size * BYTES_OF_A_POINT
        if scene.sweep
        else bytes_of_a_view(each, HISTORY_VALUES)
        for scene, each in views
    )
    check_size(sum(sizes), "use fewer scenes or controls, or smaller MDPs")
    costs = [scene_cost(scene, each) for scene, each in views]
    seconds = sum(cost.seconds + 0.1 for cost in costs)
    return Cost(seconds, 200 + max(cost.megabytes for cost in costs))


def deck_handout(deck: Deck, progress: Progress | None = None) -> str:
    deck_cost(deck)
    parts, scenes, count = Parts(), list[dict[str, Any]](), len(deck.scenes)
    for number, scene in enumerate(deck.scenes):
        report = part(progress, number / count, (number + 1) / count)
        experiments, views = _experiments(scene), []
        for i, experiment in enumerate(experiments):
            with located(f"scene {number + 1}"):
                share = part(report, i / len(experiments), (i + 1) / len(experiments))
                view = scene_view(scene, experiment, share)
            saved = parts.put(view["experiment"].to_json())
            views.append(view | {"data": parts.put_each(view["data"]), "experiment": saved})
        own = scene.view.work.experiment
        sliders = [slider(own, name, values) for name, values in _stops(scene).items()]
        scenes.append({"caption": scene.caption, "sliders": sliders, "views": views})
    return page("deck", deck.scenes[0].caption or "fedq: a deck", {"scenes": scenes}, parts)


def _stops(scene: Scene) -> dict[str, list[float]]:
    """The values of each slider. A sweep has none, as each would be a whole sweep again."""
    work, stops = scene.view.work, {}
    idle = {"best", "eta"} if work.tuned else {"best"}
    for name in [] if scene.sweep else [x for x in scene.controls if x not in idle]:
        values = {work.experiment.value(name)}
        for value in usual_values(work.experiment, name):
            with suppress(InputError):
                values.add(work.experiment.replace(**{name: value}).value(name))
        stops[name] = rising(values)
    return stops


def _experiments(scene: Scene) -> list[Experiment]:
    own, stops = scene.view.work.experiment, _stops(scene)
    points = (dict(zip(stops, each, strict=True)) for each in itertools.product(*stops.values()))
    # A slider at the scene's own η must not take away each method's own.
    return [own.replace(**{k: x for k, x in at.items() if x != own.value(k)}) for at in points]
