import gymnasium
import numpy as np
import pytest
from scipy import sparse
from scipy.sparse import csgraph

import fedq_core as fq
from benchmarks import baseline
from fedq_core.environments import catalogue, policies
from fedq_core.environments.grid import Layout, grid_world, parse_map
from fedq_core.environments.territories import partition
from fedq_core.experiment.environments import CATALOGUE, Table
from fedq_core.experiment.setups import TEAMS
from fedq_core.explain.run import mdp_warnings, run_caveats
from fedq_core.explain.verdict import verdict
from fedq_core.runs.federation import build_environment, federation_of
from tests.helpers import METHODS, awkward_mdp, from_rows, random_policies

WORLDS = CATALOGUE | {
    "awkward": Table.of(awkward_mdp(4)),
    "one state": Table.of(from_rows([(0, 0, 0, 1, 1)])),
}


@pytest.mark.parametrize("team", TEAMS)
@pytest.mark.parametrize("world", WORLDS)
def test_every_environment_team_and_method(world, team):
    base = fq.Experiment(environment=WORLDS[world], methods=METHODS, steps=60, tau=7, runs=2)
    own = random_policies(federation_of(base).built.mdp, 2)
    base = base.replace(policies=own, team=team, agents=5)
    for experiment in (base, base.replace(focus=0.4, heterogeneity=0.7, world_heterogeneity=0.5)):
        run = fq.run(experiment)
        assert all(np.isfinite(result.error).all() for result in run.results.values())
        assert run.coverage.mu.sum(axis=(1, 2)) == pytest.approx(1)
        assert "nan" not in " ".join([verdict(run), *run_caveats(run)])
    alike = federation_of(base.replace(focus=0)).policies
    assert (alike == alike[0]).all()


def test_the_papers_mdp_and_team_and_garnets_are_the_baselines():
    for ours, (P, r) in (
        (catalogue.two_state(5, 0.9, seed=3), baseline.two_state(5, seed=3)),
        (catalogue.garnet(7, 2, 0.9, seed=3), baseline.garnet(7, 2, seed=3)),
    ):
        assert ours.kernel.toarray().reshape(P.shape) == pytest.approx(P)
        assert ours.mean_reward == pytest.approx(r.ravel())
    team = policies.specialists(catalogue.two_state(4, 0.9), 6, 0.8)
    assert team == pytest.approx(baseline.specialists(6, 2, 4, 0.8))


def test_a_pasted_frozen_lake_is_gymnasiums():
    rows = parse_map('["SFFF", "FHFH", "FFFH", "HFFG"]')
    lake = fq.MDP.from_gymnasium(gymnasium.make("FrozenLake-v1"), 0.99)
    assert fq.solve(grid_world(rows, 0.99, slip=2 / 3)).v == pytest.approx(fq.solve(lake).v)


def test_grid_rewards_walls_and_wind():
    mdp = grid_world(["S.#", "..G"], 0.5, step_reward=-1, goal_reward=10, cell_rewards={(0, 1): 3})
    assert mdp.states == ("r0c0", "r0c1", "r1c0", "r1c1", "r1c2")
    # From the start: the bonus cell (2), the cell under it (−1), the goal (9).
    assert fq.solve(mdp).q[1, 2] == pytest.approx(-1 + 0.5 * 9)
    assert fq.solve(mdp).v[0] == pytest.approx(2 + 0.5 * 2 / (1 - 0.5))
    windy = grid_world(["..."], 0.5, wind=(0, 0.3, 0, 0))
    assert windy.kernel.toarray()[4 + 3] == pytest.approx([0.7, 0, 0.3])


def test_nine_territories_on_six_by_six_are_squares():
    rows = ("......",) * 6
    block = partition(grid_world(rows, 0.9), 9, Layout(rows)).reshape(6, 6)
    assert np.array_equal(block, np.kron(np.arange(9).reshape(3, 3), np.ones((2, 2))))
    cover = federation_of(fq.Experiment()).coverage
    assert (cover.mu_min, cover.c_het) == (0, pytest.approx(9)) and cover.mu_avg > 0


@pytest.mark.parametrize("agents", [1, 4, 7, 1000])
@pytest.mark.parametrize("world", [name for name in CATALOGUE if (name != "Taxi")])
def test_territories_are_connected_and_cover_everything(world, agents):
    experiment = fq.Experiment(environment=CATALOGUE[world], agents=agents)
    mdp, layout = build_environment(experiment).mdp, build_environment(experiment).layout
    block, acting = partition(mdp, agents, layout), mdp.live.any(axis=1)
    assert ((block >= 0) == acting).all() and block.max() + 1 == min(agents, acting.sum())
    graph = sparse.csr_array(
        (mdp.probability, (mdp.state, mdp.next_state)), shape=(len(block),) * 2
    )
    for number in range(block.max() + 1):
        inside = np.flatnonzero(block == number)
        assert csgraph.connected_components(graph[inside][:, inside], directed=False)[0] == 1


def test_expert_to_novice():
    mdp = catalogue.two_state(4, 0.9)
    expert, _, novice = fq.run(
        fq.Experiment(environment=mdp, team="greedy", agents=3, steps=1)
    ).policies
    assert np.array_equal(expert, fq.solve(mdp).optimal)
    assert novice == pytest.approx(0.25)


def test_warnings_name_traps_and_unreachable_states():
    mdp = from_rows([(0, 0, 1, 1, 1), (1, 0, 1, 1, 0), (2, 0, 0, 1, 0)], start=0, states="abc")
    unreachable, trap = mdp_warnings(mdp)
    assert "act in c," in unreachable and "gets to b never" in trap
    assert not mdp_warnings(build_environment(fq.Experiment()).mdp)
