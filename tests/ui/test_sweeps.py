"""The Sweeps page without a browser."""

import pytest

import fedq_core as fq
from fedq_core.sweeps.study import Study
from fedq_core.ui.views import sweeps
from fedq_core.ui.views.questions import QUESTIONS
from tests.ui.test_pages import experiment_of, widget, words
from tests.ui.test_pins import address
from tests.visitor import checked, open_page, shown_by

MAZE = fq.Experiment(steps=60, runs=2, agents=3, tau=7, off=[1]).replace(map=["S.#", "..G"])


@pytest.mark.parametrize("question", [name for name in QUESTIONS if name != "free"])
def test_a_question_is_about_the_users_experiment_and_leaves_it_alone(question):
    app = open_page("Sweeps", MAZE, q=question)
    assert not app.error and "fedq-verdict" in words(app) and experiment_of(app) == MAZE


@pytest.mark.parametrize(
    "view",
    [{"first": "model"}, {"q": "agents", "rate": "scaled"}, {"q": "agents"}, {"q": "cheapest"}],
)
def test_questions_take_greedy_agents_and_a_method_with_no_eta(view):
    app = open_page("Sweeps", MAZE.replace(methods=["model"], greed=0.5, target=0.9), **view)
    assert not app.error and "Model" in words(app) and "nan" not in words(app).lower().split()


def test_the_address_holds_the_question_the_axes_and_the_cell():
    app = open_page("Sweeps", MAZE)
    for name, value in (("across", "exact_targets"), ("first", "pooled"), ("cell", "1,3")):
        checked(widget(app.selectbox, f"view {name}").set_value(value).run())
    again = open_page("Sweeps", **address(app))
    shown = shown_by(again, "sweeps/sweep_view")
    assert shown == shown_by(app, "sweeps/sweep_view") and shown["selected"] == [True, 3]
    assert "Pooled wins" in str(shown["charts"]) and words(again) == words(app)


def test_a_released_link_opens_its_own_sweep():
    app = open_page("Sweeps", MAZE, x1="tau", at_tau="2, 5")
    assert address(app)["q"] == "free" and "τ = 2" in widget(app.selectbox, "view cell").options


def test_a_stopped_sweep_resumes_to_its_verdict():
    view = {"x1": "tau", "at_tau": "2, 3, 5"}
    study = Study.checked(experiment := MAZE.replace(seed=77), {"tau": [2, 3, 5]})
    app = open_page("Sweeps", experiment, stopped=sweeps.key_of(study), **view)
    assert "fedq-verdict" not in words(app)
    checked(next(x for x in app.button if x.label == "Resume: 3 points to go").click().run())
    assert words(app) == words(open_page("Sweeps", experiment, **view))
    assert "fedq-verdict" in words(app) and "stopped" not in address(app)
    assert "Results as CSV" in [each.proto.label for each in app.get("download_button")]
    assert not any(each.label.startswith("Resume") for each in app.button)
    assert len(widget(app.selectbox, "view cell").options) == 3
