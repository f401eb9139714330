"""Decks as files and links, and the captions of the one that comes with fedq."""

import json

import numpy as np
import pytest

import fedq_core as fq
from fedq_core.cli import main
from fedq_core.experiment.history import EditorState
from fedq_core.experiment.naming import Case
from fedq_core.experiment.snapshot import Snapshot
from fedq_core.figures.deck import scene_cost, scene_view
from fedq_core.teaching.decks import Deck, Scene, deck_from_token
from fedq_core.teaching.story import story
from tests.helpers import HOSTILE, SAMPLES


def saying(words):
    (scene,) = (each for each in story().scenes if words in each.caption)
    return scene


def errors(scene):
    """Each method's final error, as a share of its first."""
    run = fq.run(scene.view.work.experiment, tuned=scene.view.work.tuned)
    return {m: r.error[:, -1].mean() / r.error[:, 0].mean() for m, r in run.results.items()}


def test_the_storys_runs_bear_out_their_captions():
    assert errors(saying("Alone, none"))["alone"] > 0.9
    assert errors(saying("together they learn"))["imavg"] < 0.1
    without = saying("without agent 0")
    assert (
        errors(without)["imavg"] > 0.3 and fq.run(without.view.work.experiment).coverage.mu_avg == 0
    )
    uneven, even = errors(saying("lags behind")), errors(saying("the gap closes"))
    assert uneven["eqavg"] > 4 * uneven["imavg"] and even["eqavg"] < 1.5 * even["imavg"]

    work = saying("nine uploads in ten").view.work
    seldom, always = (fq.run(x.experiment).summary().iloc[0] for x in (work, *work.pins))
    assert seldom["uploads"] == always["uploads"] / 10 and seldom["error"] < 1.3 * always["error"]
    assert seldom["steps_to_target"] < 1.2 * always["steps_to_target"]


def test_the_storys_round_and_sweeps_bear_out_their_captions():
    scene = saying("the idle hold back")
    played = scene_view(scene, scene.view.work.experiment)["data"]["rounds"][0]
    equal, weighted = (each["balance"] for each in played["methods"])
    assert any("idle" in disc["label"] for disc in equal["discs"])
    assert equal["step"] < weighted["step"] / 3

    study = saying("cost most").sweep.study
    rows = fq.sweep(study.experiment, study.vary, tuned=True)
    table = rows.pivot(index=["heterogeneity", "tau"], columns="method", values="error")
    ratios = table["eqavg"] / table["imavg"]
    assert ratios.idxmax() == (1, 1000) and ratios[1, 1000] > 4 > 2 > max(
        ratios[0, 1000], ratios[1, 30]
    )

    study = saying("Linear speedup").sweep.study
    rows = fq.sweep(study.experiment, study.vary)
    assert -1.4 < np.polyfit(np.log(rows["agents"]), np.log(rows["mse"]), 1)[0] < -1


def test_a_scene_with_several_pins_has_the_one_panel_that_its_view_can_label():
    now = fq.example("blessing").replace(steps=300, runs=2)
    work = EditorState(now, pins=tuple(Case(now.replace(tau=tau)) for tau in (10, 30)))
    curves = scene_view(Scene.of(Snapshot(work, "Explore"), "", "tau"), now)["data"]["curves"]
    assert {trace["xaxis"] for trace in curves["data"]} == {"x"}


def test_no_scene_of_the_story_waits_for_a_click():
    assert not any(scene_cost(x, x.view.work.experiment).needs_a_click for x in story().scenes)


def test_a_deck_comes_back_from_its_file_and_its_link(tmp_path, monkeypatch):
    monkeypatch.setenv("FEDQ_STORE", str(tmp_path))
    rng, seen = np.random.default_rng(0), story().scenes[0].view
    large = EditorState(fq.Experiment(policies=rng.dirichlet(np.ones(4), (9, 36))))
    decks = [
        story().spliced(0, 1, Scene.of(seen, HOSTILE[0], "tau", "slip")),
        Deck(scenes=[Scene.of(Snapshot(large, "Explore"), "", "agents")]),
    ]
    for deck in decks:
        assert Deck.from_json(deck.to_json()) == deck == deck_from_token(deck.to_token())
    assert [deck.needs_the_store for deck in decks] == [False, True]
    assert deck_from_token(decks[1].to_token()).scenes[0].view.work == large


def test_a_released_deck_opens():
    deck = Deck.from_json((SAMPLES / "deck-v1.json").read_bytes())
    assert deck == deck_from_token((SAMPLES / "deck-v1-link.txt").read_text().strip().split("=")[1])
    assert [each.view.page for each in deck.scenes] == ["Inside a round", "Sweeps", "Explore"]
    assert deck.scenes[1].sweep.study.vary == {"agents": (4, 8, 16, 32)}
    assert deck.scenes[2].view.work.pins[0].experiment.tau == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda deck: deck.update(version=9), "newer fedq"),
        (lambda deck: deck.update(scenes=3), "must be a list"),
        (lambda deck: deck.update(scenes=deck["scenes"] * 14), "40 scenes at most"),
        (lambda deck: deck["scenes"][2].update(controls=["tua"]), "scene 3: .*mean 'tau'"),
        (lambda deck: deck["scenes"][0]["saved"].update(tau=0), "scene 1: Steps per round"),
        (lambda deck: deck["scenes"][0]["saved"]["view"].update(page="Paper"), "scene's page"),
        (lambda deck: deck["scenes"][1].pop("sweep"), "scene 2: .*must have a sweep"),
    ],
)
def test_a_faulty_deck_is_refused_with_its_reason(change, message, tmp_path, capsys):
    change(document := json.loads((SAMPLES / "deck-v1.json").read_bytes()))
    with pytest.raises(fq.InputError, match=message) as refusal:
        Deck.from_json(json.dumps(document))
    (path := tmp_path / "deck.json").write_text(json.dumps(document), encoding="utf-16")
    assert main(["handout", str(path), "--out", str(tmp_path / "deck.html")]) == 2
    assert str(refusal.value) in capsys.readouterr().err
