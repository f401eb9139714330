"""Which editor the World mode opens, and edits that arrive late."""

import pytest

import fedq_core as fq
from fedq_core.experiment.drafts import GRAPH_OUTCOMES, Draft
from fedq_core.experiment.environments import RiverSwim
from tests.ui.test_pages import experiment_of
from tests.visitor import open_page, send, shown_by

SHORT = fq.example("blessing").replace(steps=300, runs=2, agents=2)


@pytest.mark.parametrize(
    ("rows", "editor"), [(GRAPH_OUTCOMES, "graph"), (GRAPH_OUTCOMES + 1, "picture")]
)
def test_rows_of_probability_0_count_towards_what_a_graph_holds(rows, editor):
    impossible = [("s", "a", "s", "0", str(reward), False) for reward in range(rows - 1)]
    draft = Draft(states=[("s", 0, 0, 0)], rows=[("s", "a", "s", "1", "1", False), *impossible])
    app = open_page(experiment=SHORT.replace(environment=draft.table), mode="world")
    assert shown_by(app, "workbench/workbench")["world"]["editor"] == editor


@pytest.mark.parametrize(
    "event",
    [{"stroke": {"cells": [[0, 0]], "brush": "#", "reward": 0}}, {"set": "rows", "value": "3"}],
)
def test_an_edit_of_a_grid_that_has_gone_leaves_the_new_world_alone(event):
    river = SHORT.replace(environment=RiverSwim())
    assert experiment_of(send(open_page(experiment=river, mode="world"), event).run()) == river
