"""What a release stored opens whole, and gives the numbers that it gave then."""

import json
import shutil
from urllib.parse import parse_qsl

import pandas as pd
import pytest

import fedq_core as fq
from fedq_core.experiment.address import read_address
from fedq_core.experiment.links import from_token, to_token
from fedq_core.runs.federation import team_arrays
from fedq_core.teaching.lessons import load_lesson
from tests.helpers import SAMPLES
from tests.pinned import checksum

ADDRESSES = json.loads((SAMPLES / "addresses-v1.json").read_text())


def errors(experiment):
    return fq.run(experiment).summary()["error"].tolist()


def test_a_file_and_a_link_of_fedq_1():
    experiment = fq.Experiment.load(SAMPLES / "experiment-v1.json")
    assert from_token((SAMPLES / "link-v1.txt").read_text().strip()) == experiment
    rows = json.loads((SAMPLES / "study-v1/points/00000.json").read_text())["rows"]
    assert errors(experiment) == pytest.approx([row["error"] for row in rows], abs=1e-9)
    assert experiment.policies[-1].rows == (("r0c0", (0.25, 0.75)),)  # its unused team is kept


def test_edited_teams_keep_their_policies_and_starts():
    for then in json.loads((SAMPLES / "edited-teams-v1.json").read_text()):
        policies, starts, _ = team_arrays(fq.Experiment.from_dict(then["experiment"]))
        found = [checksum(policies), checksum(starts)]
        assert found == pytest.approx([then["policies"], then["starts"]], abs=1e-12)


def test_an_edited_team_that_is_too_large_is_refused_unbuilt():
    huge = {"agents": 10**6, "edits": [{"first": 0, "last": 0, "start": "r0c0"}]}
    with pytest.raises(fq.InputError, match="too large to open"):
        fq.Experiment.from_dict({"version": 1} | huge)


def test_a_sweep_of_an_edited_team_resumes_with_the_edits_laid_over_each_point(tmp_path):
    folder, vary = (
        shutil.copytree(SAMPLES / "study-v1-edited", tmp_path / "study"),
        {"K": [2, 3, 6]},
    )
    then = pd.read_csv(folder / "results.csv")["error"].tolist()
    for _ in range(2):  # the folder's own experiment.json is written anew
        (folder / "points/00002.json").unlink()
        resumed = fq.sweep(fq.Experiment.load(folder / "experiment.json"), vary, out=folder)
        assert resumed["error"].tolist() == pytest.approx(then, abs=1e-9)


@pytest.mark.parametrize("name", ADDRESSES)
def test_an_address_and_its_pins(name):
    found = read_address(dict(parse_qsl(ADDRESSES[name]["query"])))
    experiments = [found.experiment, *(pin.experiment for pin in found.pins)]
    for experiment, then in zip(experiments, ADDRESSES[name]["errors"], strict=True):
        assert errors(experiment) == pytest.approx(then, abs=1e-9)


@pytest.mark.parametrize(
    ("query", "view"),
    [
        ({"detail": "imbalance"}, {"team_map": "imbalance"}),
        ({"detail": "error"}, {"tables": "error"}),
        ({"detail": "policy"}, {"tables": "policy"}),
        ({"detail": "numbers"}, {"why": "on"}),
        ({"detail": "agents"}, {}),
        ({"agent": "6", "last": "5000"}, {"agent": "6,7,8"}),
        ({"agent": "2,4", "last": "x"}, {"agent": "2,4"}),
    ],
)
def test_the_choices_of_fedq_1(query, view):
    found = read_address(query)
    assert found.view == view and found.experiment == fq.Experiment()


def test_a_links_controls_and_sweeps_keep_their_dial():
    def view(name):
        return read_address(dict(parse_qsl(ADDRESSES[name]["query"]))).view.items()

    assert view("pins") >= {"present": "focus,tau"}.items()
    assert view("sweep") >= {"x1": "focus", "at_focus": "0, 0.3", "x2": "tau"}.items()
    today = {"x": to_token(fq.Experiment()), "x1": "heterogeneity", "own_tables": "off"}
    today["q"] = "free"
    assert read_address(today).view == today
    assert read_address({"own_tables": "off"}).view["arrival"] == "off"


def test_a_half_finished_sweep_of_the_old_dial_resumes_under_focus_alone(tmp_path):
    folder = shutil.copytree(SAMPLES / "study-v1-dial", tmp_path / "study")
    then, values = pd.read_csv(folder / "results.csv"), [0, 0.3, 0.8]
    point = json.loads((folder / "points/00001.json").read_text())
    point["rows"][0]["mse"] = 123.0  # shows that the point is read, not computed
    (folder / "points/00001.json").write_text(json.dumps(point))
    experiment = fq.Experiment.load(folder / "experiment.json")
    with pytest.raises(fq.InputError, match="Vary focus to resume"):
        fq.sweep(experiment, {"heterogeneity": values}, out=folder)
    for _ in range(2):
        now = fq.sweep(experiment, {"focus": values}, out=folder)
        assert now["focus"].tolist() == values and "heterogeneity" not in now
        assert now["error"].tolist() == pytest.approx(then["error"].tolist(), abs=1e-9)
        assert now["mse"][1] == 123


def test_a_lesson_keeps_its_dial_in_settings_conditions_and_facts(tmp_path):
    text = (SAMPLES / "lesson-v1-dial.toml").read_text(encoding="utf-8")
    text = text.replace("{ heterogeneity = 0.5 }", "{ h = 0.5 }")
    text = text.replace("C_het is {{c_het}}.", "At heterogeneity {{ heterogeneity }}:")
    (path := tmp_path / "old.toml").write_text(text.replace("tuned = true", ""), encoding="utf-8")
    lesson = load_lesson(path)
    outcome = lesson.outcome(["half", "every 5"])
    dials = [
        (run.experiment.focus, run.experiment.heterogeneity)
        for run in (outcome.run, outcome.reference)
    ]
    assert dials == [(0.5, 1), (0, 1)]
    assert lesson.explain(outcome.facts)[0].startswith("At heterogeneity 0.5:")
    assert len(lesson.explain(lesson.outcome(["all alike", "every 5"]).facts)) == 1


def test_unknown_parameters_change_nothing():
    added = {"utm_source": "lms", "fbclid": "x"}
    for query in ({}, {"why": "on"}, {"x": to_token(fq.example("paper"))}):
        plain, tagged = read_address(query), read_address(query | added)
        assert tagged.experiment == plain.experiment and tagged.view == plain.view | added
    assert read_address(added).experiment == fq.example("blessing")
