"""Every page takes greedy agents, and a method that has no η."""

import pytest

import fedq_core as fq
from tests.visitor import open_page


@pytest.mark.parametrize("methods", [["imavg", "model"], ["model"]])
@pytest.mark.parametrize("page", ["Explore", "Inside a round"])
def test_a_page_draws_model_under_greed(page, methods):
    experiment = fq.Experiment(methods=methods, greed=0.5, steps=300, runs=2)
    app = open_page(page, experiment, why="on", method="model", best="on")
    if page == "Inside a round" and methods == ["model"]:
        assert "Model has no rounds" in app.error[0].value
    else:
        assert not app.error and not any("nan" in each.value.split() for each in app.markdown)
