"""The link, the file and the script of a view, at any size."""

import json
import os
import socket
import stat
from dataclasses import replace
from urllib.parse import parse_qsl, urlencode

import numpy as np
import pytest

import fedq_core as fq
from fedq_core import cli
from fedq_core.experiment import link_store, tokens
from fedq_core.experiment.address import read_address
from fedq_core.experiment.drafts import Draft
from fedq_core.experiment.history import EditorState
from fedq_core.experiment.naming import Case
from fedq_core.experiment.snapshot import Snapshot
from fedq_core.runs.budget import reading_cost, reopening_cost
from tests.helpers import SAMPLES, awkward_mdp, from_rows, hostile_mdp, random_policies

SMALL = fq.Experiment(agents=3, tau=20, steps=400, runs=2).replace(map=["...", "..G"])
UNFINISHED = Draft(states=[("a", 0, 0, 1)], rows=[("a", "go", "a", "0.5", "", False)])


def dense(states, actions=4):
    rng = np.random.default_rng(0)
    chances = rng.dirichlet(np.ones(states), (states, actions))
    return fq.MDP.from_arrays(chances, rng.normal(size=chances.shape), 0.9)


def sized(states):
    return SMALL.replace(environment=awkward_mdp(states, states=states))


def large_works():
    mdp, rng = awkward_mdp(0, states=150), np.random.default_rng(0)
    rows = [("a", "go", "a", str(rng.random()), "", False) for _ in range(2000)]
    yield EditorState(sized(200))
    yield EditorState(SMALL.replace(environment=dense(80)), UNFINISHED, True)
    yield EditorState(SMALL.replace(environment=mdp, policies=random_policies(mdp, 9)))
    yield EditorState(SMALL, UNFINISHED.replace(rows=rows))
    yield EditorState(sized(25), pins=tuple(Case(sized(n), n == 20) for n in range(19, 25)))
    yield EditorState(SMALL.replace(agents=2000, pace=rng.uniform(0.1, 1, 2000)))


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("FEDQ_STORE", str(tmp_path / "store"))
    return tmp_path / "store"


def link(seen):
    return f"http://127.0.0.1:8501/?{urlencode(seen.query())}"


@pytest.mark.parametrize("work", list(large_works()))
def test_work_of_any_size_comes_back_from_its_link_and_its_file(work, store):
    seen = Snapshot(work, "Explore", {"measure": "rms_error"})
    found = read_address(seen.query())
    assert (found.experiment, found.draft, tuple(found.pins)) == (
        work.experiment,
        work.draft,
        work.pins,
    )
    assert seen.needs_the_store and len(link(seen)) < 8000
    assert Snapshot.from_json(saved := seen.to_json()) == seen
    assert reading_cost([saved]).megabytes < reopening_cost(work).megabytes + 1
    if os.name == "posix":
        assert not any(stat.S_IMODE(x.stat().st_mode) & 0o77 for x in [store, *store.iterdir()])


def test_what_fits_a_link_is_not_stored_and_a_slider_stores_nothing_new(store):
    assert not Snapshot(EditorState(SMALL, UNFINISHED, pins=(Case(sized(5)),))).needs_the_store
    assert not store.exists()
    for tau in (1, 2, 3):
        Snapshot(EditorState(sized(200).replace(tau=tau))).query()
    assert len(list(store.iterdir())) == 1


def test_a_stored_part_that_is_damaged_or_gone_is_named_and_stored_again(store):
    query = (seen := Snapshot(EditorState(sized(200)))).query()
    (path,) = store.iterdir()
    path.write_bytes(path.read_bytes()[:-1])
    assert "not kept on this machine" in read_address(query).bad_link
    assert seen.query() == query and read_address(query).experiment == sized(200)


@pytest.mark.parametrize("name", ["../outside", 7, None, ["a"], "0" * 40])
def test_a_link_reads_nothing_but_stored_parts(name, store):
    (store.parent / "outside.fedq").write_text("{}")
    token = tokens.pack({"environment": {"stored": name}})
    assert "not kept on this machine" in read_address({"x": token}).bad_link
    assert (store.parent / "outside.fedq").exists()


@pytest.mark.parametrize(("limit", "value"), [("MOST_BYTES", 350), ("MOST_FILES", 3)])
def test_the_store_drops_what_has_gone_unused_for_longest(limit, value, store, monkeypatch):
    monkeypatch.setattr(link_store, limit, value)
    store.mkdir()
    (store / "notes.txt").write_text("someone else's")
    parts = [bytes([i]) * 100 for i in range(4)]
    names = [link_store.name_of(data) for data in parts]
    for age, (name, data) in enumerate(zip(names, parts[:3], strict=False)):
        link_store.put(data)
        os.utime(store / f"{name}.fedq", (age, age))
    link_store.renew(names[0])
    link_store.put(parts[3])
    assert {path.stem for path in store.iterdir()} == {names[0], *names[2:], "notes"}


def test_a_large_table_is_saved_packed_and_damage_to_it_is_refused():
    experiment = SMALL.replace(environment=dense(80))
    saved = json.loads(text := experiment.to_json())
    assert len(text) < 30 * experiment.environment.size[2]
    assert fq.Experiment.from_json(text).digest == experiment.digest
    good = saved["environment"]["models"][0]["columns"]
    for i, column in (
        (0, ["O", good[0][1]]),
        (1, [good[1][0], good[1][1][4:]]),
        (2, [good[2][0], "?"]),
        (3, good[4]),  # rewards as probabilities
        (5, None),
    ):
        saved["environment"]["models"][0]["columns"] = [*good[:i], column, *good[i + 1 :]]
        with pytest.raises(fq.InputError, match="packed outcomes are damaged"):
            fq.Experiment.from_dict(saved)


def test_a_released_view_opens_from_its_file_and_from_its_link(monkeypatch):
    monkeypatch.setenv("FEDQ_STORE", str(sample := SAMPLES / "view-v2"))
    mdp = from_rows([(0, 0, 1, 0.25, 1), (0, 0, 0, 0.75, 0), (1, 0, 0, 1, -2)])
    e = SMALL.replace(environment=mdp)
    work = EditorState(e, UNFINISHED, True, (Case(e.replace(tau=5), True),))
    seen = Snapshot.from_json((sample / "experiment.json").read_bytes())
    assert seen == Snapshot(work, "Explore", {"measure": "rms_error"})
    url = (sample / "link.txt").read_text().strip()
    found = read_address(dict(parse_qsl(url.partition("?")[2])))
    assert (found.experiment, found.draft, tuple(found.pins)) == (e, work.draft, work.pins)
    assert fq.Experiment.load(url) == e.replace(etas={"eqavg": 0.3, "imavg": 0.2, "alone": 0.15})


def tuned_view(measure):
    pins = (Case(SMALL.replace(environment=hostile_mdp())), Case(SMALL.replace(tau=5), True))
    run = fq.run(SMALL, tuned=measure)
    work = EditorState(SMALL, UNFINISHED, True, pins)
    return Snapshot(work, "Explore", {"measure": measure}, run.experiment.etas.changed()), run


@pytest.mark.parametrize("measure", ["error", "policy_loss"])
def test_the_link_the_file_and_the_script_give_the_screens_numbers(measure, tmp_path, capsys):
    seen, run = tuned_view(measure)
    (path := tmp_path / "saved.json").write_bytes(seen.to_json())
    assert fq.Experiment.load(path) == fq.Experiment.load(link(seen)) == run.experiment != SMALL
    assert Snapshot.from_json(path.read_bytes()) == replace(seen, best_etas={})
    exec(seen.to_python(), made := {})
    assert made["curves"].equals(run.curves(measure))
    for pin, ran in zip(seen.work.pins, made["pins"].values(), strict=True):
        assert ran.experiment == fq.run(pin.experiment, tuned=pin.tuned and measure).experiment
    assert capsys.readouterr().out.count(measure) == 3 * len(SMALL.methods)


def test_rates_that_were_edited_in_a_file_are_not_tuned_away():
    saved = json.loads(tuned_view("error")[0].to_json())
    saved["etas"]["eqavg"] = 0.123
    work = Snapshot.from_json(json.dumps(saved)).work
    assert not work.tuned and work.experiment.eta_of("eqavg") == 0.123


@pytest.mark.parametrize("view", [[], {"pins": [7]}, {"pins": [{"changes": {"tau": 0}}]}, {"a": 1}])
def test_a_damaged_view_is_refused(view):
    with pytest.raises(fq.InputError):
        Snapshot.from_json(json.dumps(SMALL.to_dict() | {"view": view}))


@pytest.mark.parametrize(
    "form",
    ["{}", " <{}>\n", '"{}"', "{}#top", "{}&utm_source=lms", "{}.", "bare", "html", "wrapped"],
)
def test_a_link_is_decoded_as_people_paste_it(form, monkeypatch):
    monkeypatch.delattr(socket, "socket")
    url = link(Snapshot(EditorState(SMALL), choices={"why": "on"}))
    odd = {
        "bare": url.removeprefix("http://"),
        "html": url.replace("&", "&amp;"),
        "wrapped": f"{url[:70]}\r\n{url[70:]}",
    }
    assert fq.Experiment.load(odd.get(form, form.format(url))) == SMALL


def test_a_link_that_cannot_give_the_screens_numbers_is_refused():
    for url, cause in (
        ("http://127.0.0.1:9/experiment.json", "fetches nothing"),
        (link(Snapshot(EditorState(SMALL)))[:-9], "damaged"),
        (link(Snapshot(EditorState(SMALL, tuned=True))), "best η"),
    ):
        with pytest.raises(fq.InputError, match=cause):
            fq.Experiment.load(url)


def test_the_command_runs_a_link(tmp_path):
    assert cli.main(["run", link(Snapshot(EditorState(SMALL))), "--out", str(tmp_path / "o")]) == 0
    assert fq.Experiment.load(tmp_path / "o" / "experiment.json") == SMALL
