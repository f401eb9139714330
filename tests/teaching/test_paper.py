"""The paper's figures, beside the published points."""

import numpy as np
import pytest

import fedq_core as fq
from fedq_core.teaching import paper
from tests.ui.test_pages import words
from tests.visitor import open_page, sent


def figures(own_tables=True, on_arrival=True):
    return [paper.reproduce(number, own_tables, on_arrival) for number in (3, 4, 5)]


def test_paying_on_arrival_changes_the_reward_alone():
    stated, arriving = (
        fq.run(fq.example("paper").replace(pays_on_arrival=on, steps=1, runs=1)).mdp
        for on in (False, True)
    )
    assert (stated.reward == stated.state).all() and (arriving.reward == arriving.next_state).all()
    assert (stated.probability == arriving.probability).all()


def test_all_40_points_are_matched_when_the_reward_is_paid_on_arrival():
    gaps = paper.all_gaps(*figures())
    assert len(gaps) == 40 and np.abs(gaps).max() < 0.012 and abs(gaps.mean()) < 0.003
    assert float(paper.headline(*figures()).split()[6]) >= np.abs(gaps).max()


def test_as_the_text_pays_our_error_is_higher_at_every_point():
    gaps = paper.all_gaps(*figures(on_arrival=False))
    assert gaps.min() > 0 and 0.02 < gaps.max() < 0.03
    assert "higher at all 40 points" in paper.headline(*figures(on_arrival=False))


@pytest.mark.parametrize("number", [3, 4, 5])
def test_the_shapes_agree_only_with_a_table_for_each_agent(number):
    own, shared = (paper.reproduce(number, own_tables, False) for own_tables in (True, False))
    assert paper.verdict(number, own).startswith("The shape agrees")
    assert paper.verdict(number, shared).startswith("The shape differs")
    assert ("2.06 against 3.19" in paper.verdict(number, own)) == (number == 4)


def test_the_page_opens_on_our_reading_and_shows_any_of_the_draws():
    app = open_page("Paper")
    assert paper.headline(*figures()) in words(app) and "our inference" in words(app)
    dots, rings = [view for name, view in sent(app) if name == "page/chart_view"][-1]["chart"][
        "data"
    ]
    assert rings["x"] == [paper.all_gaps(figure).mean() for figure in figures()]
    assert min(dots["x"]) < 0 < max(dots["x"])
    assert "within 0.012 of ours" in words(open_page("Paper", draw="2"))
