"""The map of who goes where, and the layout of large MDPs."""

import gymnasium
import numpy as np
import pytest

import fedq_core as fq
from fedq_core.environments.tiling import in_order, taxi_towns
from fedq_core.figures.owners import owners


def owners_of(experiment):
    mu = fq.run(experiment.replace(steps=1, runs=1)).coverage.mu
    return owners(mu, np.arange(len(mu)))


def test_territories_are_drawn_as_whole_states():
    drawn = owners_of(fq.example("blessing"))
    patches = np.kron(np.arange(9).reshape(3, 3), np.ones((2, 2)))
    assert drawn["byState"] and not drawn["twins"]
    assert (drawn["owner"].reshape(6, 6, 4) == patches[..., None]).all()


def test_agents_who_differ_only_in_their_actions_are_drawn_by_pair():
    drawn = owners_of(fq.example("paper"))
    assert not drawn["byState"]
    assert (drawn["owner"].reshape(2, 20) == np.arange(20)).all()
    assert drawn["strength"] == pytest.approx(1)


def test_agents_who_are_alike_own_nothing():
    strength = owners_of(fq.example("blessing").replace(focus=0))["strength"]
    assert 0 <= strength.min() <= strength.max() < 1e-6


def test_owners_keep_their_numbers_when_others_are_off_and_twins_are_named():
    mu = np.array([[[1.0], [0]], [[0], [1]], [[1], [0]]])
    drawn = owners(mu, np.array([2, 5, 7]))
    assert drawn["owner"].tolist() == [2, 5] and drawn["twins"] == [[2, 7]]


def test_each_state_of_taxi_lies_under_the_labels_that_gymnasium_gives_it():
    newest = max(spec.version for spec in gymnasium.registry.values() if spec.name == "Taxi")
    taxi, tiling = gymnasium.make(f"Taxi-v{newest}").unwrapped, taxi_towns()
    stops = [taxi.desc[1 + row, 1 + 2 * column].decode() for row, column in taxi.locs]
    for state, (x, y) in enumerate(tiling.cells + 0.5):
        row, column, rider, goal = taxi.decode(state)
        across, above = min(tiling.top, key=lambda tick: abs(tick[0] - x))
        down, beside = min(tiling.side, key=lambda tick: abs(tick[0] - y))
        assert above == (f"at {stops[rider]}" if rider < 4 else "in taxi")
        assert beside == f"to {stops[goal]}"
        assert (y - down, x - across) == (row - 2, column - 2)


@pytest.mark.parametrize("count", [25, 26, 97, 500])
def test_other_states_lie_in_order_and_each_row_is_named_by_its_first(count):
    tiling = in_order(tuple(f"s{n}" for n in range(count)))
    cells = [(row, column) for column, row in tiling.cells.tolist()]
    assert cells == sorted(set(cells))
    assert all(cells[int(label[1:])] == (y - 0.5, 0) for y, label in tiling.side)
