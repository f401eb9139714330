"""Pins, the best η, and what addresses mean."""

from itertools import accumulate

import numpy as np
import pytest

import fedq_core as fq
from fedq_core.base.words import readable
from fedq_core.experiment.address import read_address
from fedq_core.experiment.history import EditorState
from fedq_core.experiment.links import link_tokens, to_token
from fedq_core.experiment.naming import Case, names
from fedq_core.figures.curves import error_curves
from fedq_core.figures.explore import HISTORY_VALUES, TableHistory
from fedq_core.figures.style import plain
from tests.ui.test_pages import SHORT, experiment_of, widget, words
from tests.visitor import change, checked, control_of, open_page, send, shown_by


def run_view(app):
    return shown_by(app, "workbench/workbench")["run"]


def address(app):
    return shown_by(app, "page/address")["query"]


def test_different_runs_never_share_a_name_and_survive_the_link():
    changes = [
        {},
        {"K": 4, "h": 0},
        {"K": 4, "h": 0, "seed": 1},
        {"methods": ["alone"]},
        {"eta": 1},
    ]
    cases = [Case(SHORT.replace(**each), tuned) for each in changes for tuned in (False, True)]
    cases += [Case(fq.example("paper")), Case(SHORT.replace(exact_targets=True))]
    assert len(set(names(cases))) == len(cases)
    for beside in (SHORT, SHORT.replace(exact_targets=True, environment={"kind": "garnet"})):
        for pins in (cases[:6], cases[6:]):
            query, _ = link_tokens(EditorState(beside, pins=tuple(pins)))
            assert read_address(query).pins == pins


def test_six_pins_travel_to_every_page_and_a_seventh_is_refused():
    app = open_page(experiment=SHORT)
    for tau in ("1", "2", "5", "10", "20", "50", "200"):
        change(app, "tau", tau)
        checked(app.button(key="pin").click().run())
    assert "Remove one" in app.error[0].value
    chips = [pin["name"] for pin in run_view(app)["pins"]]
    assert chips == [f"τ = {tau}" for tau in (1, 2, 5, 10, 20, 50)]
    checked(send(app, {"before": "forget"}).run())
    there = open_page("Explore", **address(open_page("Inside a round", **address(app))))
    assert run_view(there) == run_view(app)


def test_a_curve_that_pins_and_before_have_in_common_is_labelled_once():
    def labels():
        notes = run_view(app)["curves"]["layout"]["annotations"]
        return [plain(note["text"]) for note in notes]

    base = SHORT.replace(methods=["eqavg", "imavg"], etas={"eqavg": 0.5})
    eqavg, imavg = map(readable, fq.run(base).summary()["error"])
    app = open_page(experiment=base, pin=to_token(base.replace(etas={"eqavg": 0.9})))
    checked(app.button(key="pin").click().run())
    change(app, "agents", "4")
    assert {f"b: {eqavg}", f"a, b: {imavg}"} < set(labels()) and len(labels()) == 5
    assert not run_view(app)["before"] and "was" not in " ".join(labels())
    assert "With K" in words(app)
    change(app, "agents", "2")
    assert run_view(app)["before"] and "was" in " ".join(labels())


def test_undo_covers_a_pin_and_the_best_eta():
    app = open_page(experiment=SHORT)
    app.button(key="pin").click().run()
    change(app, "best", True)
    for kept in ({"x", "pin", "best"}, {"x", "pin"}, {"x"}):
        assert address(app).keys() & {"x", "pin", "best"} == kept
        assert control_of(app, "best")["value"] == ("best" in kept)
        if "pin" in kept:
            checked(app.button(key="undo").click().run())
    assert app.button(key="undo").disabled and experiment_of(app) == SHORT


def test_a_released_pin_opens_and_a_damaged_one_is_left_out():
    other = to_token(SHORT.replace(tau=10))
    app = open_page(experiment=SHORT, pin=f"{other[:-9]}.{other}")
    assert "A pin in this link is damaged" in app.error[0].value
    assert [pin["name"] for pin in run_view(app)["pins"]] == ["τ = 10"]


def test_a_slow_pin_waits_and_the_rest_is_drawn():
    slow, endless = (to_token(SHORT.replace(steps=steps)) for steps in (5 * 10**7, 10**12))
    waiting, refused = run_view(open_page(experiment=SHORT, pin=f"{slow}.{endless}"))["pins"]
    assert "seconds" in waiting["waits"] and "past this server's limit" in refused["refused"]


def test_the_best_eta_follows_every_change_and_leaves_the_experiment_alone():
    app = open_page(experiment=(base := SHORT.replace(steps=2000)))
    change(app, "best", True)
    for agents in (9, 4):
        change(app, "agents", str(agents))
        tuned = fq.run(base.replace(agents=agents), tuned=True).experiment
        assert run_view(app)["timeline"]["key"] == tuned.digest
        assert (
            f"EqAvg {tuned.eta_of('eqavg'):g} · ImAvg {tuned.eta_of('imavg'):g}"
            in run_view(app)["aside"]
        )
    assert experiment_of(app) == base.replace(agents=4) and address(app)["best"] == "on"


def test_a_bare_address_opens_the_blessing_and_a_released_one_what_it_did():
    assert experiment_of(app := open_page()) == fq.example("blessing") and address(app) == {}
    assert experiment_of(open_page(measure="rms_error")) == fq.Experiment()
    assert experiment_of(open_page(**address(open_page(why="on")))) == fq.example("blessing")
    assert widget(open_page("Sweeps", SHORT, rate="fixed").selectbox, "view x1").value == "agents"


def test_the_verdict_is_about_the_measure_on_screen():
    assert "policy loss" in words(open_page(experiment=SHORT, measure="policy_loss"))


@pytest.mark.parametrize(("side", "count"), [(6, 201), (30, 34)])
def test_a_large_mdp_gets_fewer_frames(side, count):
    run = fq.run(SHORT.replace(map=["G" + "." * (side - 1)] * side, tau=1, steps=200, K=1))
    tables = TableHistory(run).tables()["tables"]
    assert [len(each) for each in tables] == [count * 4 * side**2] * 2
    assert sum(map(len, tables)) <= HISTORY_VALUES
    assert tables[1][-4 * side**2 :] == pytest.approx(np.ravel(run.results["imavg"].q[0]))


def test_runs_that_differ_in_many_ways_get_letters_and_a_key():
    changes = [{}, {"tau": 20}, {"K": 12}, {"h": 0.5}, {"eta": 0.1}, {"steps": 600}]
    experiments = list(accumulate(changes, lambda e, change: e.replace(**change), initial=SHORT))
    cases = [Case(each) for each in experiments[1:]]
    runs = dict(zip(names(cases), map(fq.run, experiments[1:]), strict=True))
    notes = [plain(note["text"]) for note in error_curves(runs)["layout"]["annotations"]]
    key = "\u2003\u2003".join(note for note in notes if " = " in note).split("\u2003\u2003")
    assert key == [
        "(a) K = 9, heterogeneity = 1, τ = 100, T = 300, η = 0.15",
        "(b) as (a), but τ = 20",
        "(c) as (b), but K = 12",
        "(d) as (c), but heterogeneity = 0.5",
        "(e) as (d), but η = 0.1",
        "(f) as (e), but T = 600",
    ]
    for letter, run in zip("abcdef", runs.values(), strict=True):
        assert f"({letter}) {readable(run.results['imavg'].error[:, -1].mean())}" in notes
