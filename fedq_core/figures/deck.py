"""A deck's scene as plain data, worked out with no dashboard: for a handout, or ahead of time."""

from contextlib import closing
from typing import Any

from fedq_core.base.checks import InputError, one_of
from fedq_core.base.progress import Progress, part
from fedq_core.experiment.choices import Choices
from fedq_core.experiment.experiment import Experiment
from fedq_core.experiment.naming import Case, names
from fedq_core.explain.verdict import verdict
from fedq_core.figures.explore import TableHistory, View, run_view
from fedq_core.figures.round import chosen_pair, chosen_round, round_view, rounds_to_play
from fedq_core.figures.study import WINNERS
from fedq_core.figures.sweep_view import CURVES, SweepView, shown_verdict
from fedq_core.figures.sweeps import QUANTITIES
from fedq_core.runs.budget import Cost, replay_cost, run_cost
from fedq_core.runs.federation import federation_of
from fedq_core.runs.results import rounds_of
from fedq_core.runs.running import run
from fedq_core.runs.tuning import aim_for
from fedq_core.sweeps.frames import as_frame
from fedq_core.sweeps.frontier import FRONTIER
from fedq_core.sweeps.questions import own_point
from fedq_core.sweeps.workers import on_threads
from fedq_core.teaching.decks import Scene, Sweep

HISTORY_VALUES = 20_000
MOST_ROUNDS = 3


def scene_cost(scene: Scene, experiment: Experiment) -> Cost:
    """Of the scene with `experiment` in place of its own."""
    if scene.sweep:
        study = scene.sweep.study
        return study.cost([i for i in range(study.size) if not study.known(i)])
    work, loss = scene.view.work, scene.view.measure == "policy_loss"
    choices = Choices(scene.view.choices)
    aim = aim_for(View.of(choices).measure)
    cost = run_cost(experiment, tuned=work.tuned and aim, loss=loss)
    if scene.view.page == "Inside a round":
        return cost + replay_cost(experiment, chosen_round(experiment, choices), MOST_ROUNDS)
    return sum((run_cost(x.experiment, tuned=x.tuned and aim, loss=loss) for x in work.pins), cost)


def scene_view(
    scene: Scene, experiment: Experiment, progress: Progress | None = None
) -> dict[str, Any]:
    """The `kind` of view, its `data`, the `verdict`, and the `experiment` as it was run."""
    if scene.sweep:
        return _sweep(scene.sweep, progress)
    work, view = scene.view.work, View.of(Choices(scene.view.choices))
    aim = aim_for(view.measure)
    outcome = run(experiment, tuned=work.tuned and aim, progress=part(progress, 0, 0.8))
    if scene.view.page == "Inside a round":
        data, sentence = _played(scene, outcome.experiment, part(progress, 0.8, 1)), ""
    else:
        pins = [x for x in work.pins if x != Case(experiment, work.tuned)]
        *labels, current = names([*pins, Case(experiment, work.tuned)])
        runs = {
            label: run(pin.experiment, tuned=pin.tuned and aim)
            for label, pin in zip(labels, pins, strict=True)
        }
        history = TableHistory(outcome, HISTORY_VALUES)
        data = run_view(history, runs | {current: outcome}, current, view)
        data |= {"history": history.tables(part(progress, 0.8, 1)), "large": True}
        sentence = verdict(outcome, view.measure)
    kind = "round" if scene.view.page == "Inside a round" else "run"
    return {"kind": kind, "data": data, "verdict": sentence, "experiment": outcome.experiment}


def _played(scene: Scene, experiment: Experiment, progress: Progress | None) -> dict[str, Any]:
    federation, choices = federation_of(experiment), Choices(scene.view.choices)
    first, count = rounds_to_play(experiment, federation, chosen_round(experiment, choices))
    rounds = rounds_of(experiment, federation, first, min(count, MOST_ROUNDS), progress)
    pair = chosen_pair(federation, rounds[0], choices)
    return round_view(experiment, federation, rounds, pair) | {"jump": first}


def _sweep(sweep: Sweep, progress: Progress | None) -> dict[str, Any]:
    study = sweep.study
    one_of("What a sweep shows", sweep.shown, [*QUANTITIES, WINNERS, FRONTIER, CURVES])
    if sweep.shown == WINNERS and (len(study.vary) != 2 or len(study.experiment.methods) < 2):
        raise InputError("A map of who wins needs two swept settings and two methods.")
    finished = {i: rows for i in range(study.size) if (rows := study.known(i))}
    missing = [i for i in range(study.size) if i not in finished]
    with closing(on_threads(study, missing, progress)) as points:
        finished |= dict(points)
    view = SweepView(study, sweep.shown, own_point(study) or 0, run)
    sentence, *_ = shown_verdict(study, as_frame(study, finished), sweep.shown)
    data = view.data(finished)
    return {"kind": "sweep", "data": data, "verdict": sentence, "experiment": study.experiment}
