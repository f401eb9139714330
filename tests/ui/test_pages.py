"""The pages without a browser."""

import numpy as np
import pytest

import fedq_core as fq
from fedq_core.runs.memory_quota import Reservation
from fedq_core.teaching.lessons import lesson_files
from fedq_core.ui.frame.shell import PAGES
from fedq_core.ui.kit import work
from tests.helpers import METHODS, from_rows, hostile_mdp
from tests.visitor import MODES, change, checked, control_of, open_page, send, sent, shown_by, visit

SHORT = fq.Experiment(steps=300, runs=2)
NEVER_MOVES = {"policies": [{"kind": "action", "action": "up"}], "starts": ["r0c0"], "agents": 9}
WITH_CHARTS = ("workbench/workbench", "lessons/lesson_view", "page/chart_view", "sweeps/sweep_view")
EXTREMES = {
    "one state, action, agent and run": {
        "environment": from_rows([(0, 0, 0, 1, 1)]),
        "agents": 1,
        "runs": 1,
    },
    "tau above T, eta 1, gamma 0": {"T": 40, "eta": 1, "gamma": 0, "methods": METHODS},
    "huge rewards, gamma 0.999": {"goal_reward": 1e9, "gamma": 0.999, "world_heterogeneity": 1},
    "no rewards, only Alone": {"goal_reward": 0, "methods": ["alone"]},
    "agents that never move": {"slip": 0, **NEVER_MOVES, "off": [8]},
    "periodic chains": {"environment": from_rows([(0, 0, 1, 1, 1), (1, 0, 0, 1, 0)])},
    "hostile labels": {"environment": hostile_mdp()},
    "your policies, too few": {"policies": np.eye(4)[:2, None].repeat(36, axis=1), "agents": 3},
    "a matrix": {"environment": {"kind": "riverswim", "states": 40}, "steps": 1},
}
VIEWS = [
    ("Explore", {"team_map": "imbalance", "tables": "error"}),
    ("Explore", {"team_map": "mean", "tables": "policy", "axis": "samples"}),
    ("Explore", {"axis": "rounds"}),
    ("Explore", {"why": "on", "measure": "policy_loss", "log_x": "on", "axis": "uploads"}),
    ("Explore", {"why": "on", "method": "alone", "present": "tau,best"}),
    ("World", {}),
    ("World", {"editor": "table"}),
    ("Team", {}),
    ("World", {"editor": "file"}),
    ("Inside a round", {}),
    ("Sweeps", {"across": "exact_targets", "up": "episodic", "first": "pooled"}),
    ("Sweeps", {"q": "agents"}),
    ("Sweeps", {"q": "cheapest"}),
    ("Sweeps", {"at_agents": "2, 3"}),
    ("Sweeps", {"x1": "tau", "at_tau": "1, 50", "show": "uploads_to_target"}),
    ("Sweeps", {"x1": "heterogeneity", "at_heterogeneity": "0, 1", "x2": "seed", "at_seed": "1"}),
    ("Sweeps", {"x1": "tau", "at_tau": "1, 20, 50", "show": "curves"}),
    ("Paper", {"part": "theory"}),
]


def experiment_of(app):
    return app.session_state["fedq"].experiment


def charts(app):
    return [x for name, x in sent(app) if name in WITH_CHARTS and ("run" in x or "mode" not in x)]


def widget(among, name):
    return next(each for each in among if each.key.partition("--")[0] == name)


def words(app):
    said = [html.proto.body for html in app.get("html") if "<style>" not in html.proto.body]
    return " ".join([*said, *(x["verdictHtml"] for name, x in sent(app) if name == WITH_CHARTS[0])])


@pytest.mark.parametrize("extreme", EXTREMES)
def test_every_view_of_an_extreme_experiment(extreme):
    for title, view in VIEWS:
        app = open_page(title, SHORT.replace(**EXTREMES[extreme]), **view)
        assert not app.error and "nan" not in words(app).split()


@pytest.mark.parametrize("seed", range(6))
def test_a_careless_visitor_meets_no_traceback(seed, monkeypatch):
    monkeypatch.setenv("FEDQ_AUTO_SECONDS", "0.3")
    assert experiment_of(visit(seed, pushes=20)).to_json()


@pytest.mark.parametrize("title", ["Explore", "World", "Team", "Inside a round"])
def test_on_a_busy_server_progress_may_show_at_any_point_of_a_page(title, monkeypatch):
    experiment = SHORT.replace(agents=30 + [*PAGES, *MODES].index(title))
    app = open_page(title, experiment)
    fq.run(experiment.replace(heterogeneity=0))  # so the sidebar has work of its own to do
    monkeypatch.setattr(work, "QUIET_SECONDS", 0)
    monkeypatch.setattr(work, "UPDATE_SECONDS", 0)
    monkeypatch.setattr(
        Reservation, "grow_to", lambda seat, megabytes, while_waiting: while_waiting()
    )
    assert not change(app, "heterogeneity", "0").error


@pytest.mark.parametrize("name", lesson_files())
def test_each_lesson_has_its_own_link(name):
    app = open_page("Lessons", lesson=name)
    (shown,) = charts(app)
    assert shown["name"] == name and shown["scene"]["readingHtml"] and not app.error


def test_a_refused_change_is_one_sentence_and_the_settings_stay():
    app = open_page(experiment=SHORT)
    change(app, "eta", "0")
    assert [error.value for error in app.error] == ["Learning rate η must be above 0, but is 0.0."]
    assert experiment_of(app) == SHORT and control_of(app, "eta")["value"] == "0.15"
    assert not checked(app.run()).error


def test_changes_survive_a_change_of_page_and_can_be_undone():
    app = open_page(experiment=SHORT)
    change(app, "tau", "10")
    checked(app.switch_page(PAGES["Inside a round"]).run())
    change(app, "steps", "1,234")
    assert experiment_of(app) == SHORT.replace(tau=10, steps=1234)
    for label, expected in (("Undo", {"tau": 10}), ("Undo", {}), ("Redo", {"tau": 10})):
        next(button for button in app.button if button.label == label).click().run()
        assert experiment_of(app) == SHORT.replace(**expected)


@pytest.mark.parametrize(("token", "message"), [("eJyrVs", "damaged"), ("too-large", "saved file")])
def test_a_bad_link_never_shows_the_default(token, message):
    app = open_page(x=token)
    assert message in app.error[0].value and not charts(app)


def test_long_work_waits_for_a_click_and_too_much_is_refused(monkeypatch):
    monkeypatch.setenv("FEDQ_AUTO_SECONDS", "0.000001")
    app = open_page(experiment=SHORT.replace(seed=404))
    assert "will take about" in app.info[0].value and not charts(app)
    next(button for button in app.button if button.label == "Run it").click().run()
    assert len(charts(app)) == 1
    assert "reduce the steps" in open_page(experiment=SHORT.replace(steps=10**12)).error[0].value
    too_large = open_page("Sweeps", SHORT.replace(steps=10**12))
    assert "fedq sweep experiment.json --vary heterogeneity=" in too_large.code[0].value


def test_rows_and_columns_that_arrive_together_are_both_kept():
    app = send(open_page("World", SHORT), {"set": "rows", "value": "7"})
    assert experiment_of(change(app, "columns", "8")).environment.title == "7 × 8 grid"


def test_rounds_that_outgrow_the_replay_give_way_to_the_last_that_fits():
    app = open_page("Inside a round", SHORT.replace(tau=1, tau_growth=1000, T=20_000), round="3")
    assert "this is round 2" in words(app) and not app.error
    app = open_page("Inside a round", SHORT.replace(tau=6000, steps=20_000))
    assert "reduce τ" in app.error[0].value


def test_the_numbers_inside_a_round_give_the_error_that_explore_plots():
    experiment = fq.example("speedup").replace(actions=2, agents=5, eta=0.2, steps=500, runs=2)
    run, merged = fq.run(experiment), np.empty((2, 4))
    for pair in range(4):
        app = open_page("Inside a round", experiment, round="37", pair=str(pair))
        shown = shown_by(app, "round/round_view")
        for method, each in enumerate(shown["rounds"][0]["methods"]):
            discs = each["balance"]["discs"]
            weights = [d["share"] * (0.8 ** -d["visits"] if method else 1) for d in discs]
            assert [d["weight"] for d in discs] == pytest.approx(np.divide(weights, sum(weights)))
            merged[method, pair] = sum(disc["weight"] * disc["sent"] for disc in discs)
    errors = np.abs(merged - fq.solve(run.federation.built.mdp).q.ravel()).max(axis=1)
    assert errors == pytest.approx(
        [result.error[0, 37] for result in run.results.values()], abs=1e-9
    )
