"""Heterogeneity changes how evenly the agents share their coverage, and nothing else."""

import numpy as np
import pytest

import fedq_core as fq
from fedq_core.experiment.environments import CATALOGUE
from fedq_core.experiment.presets import PRESETS
from fedq_core.explain.run import federation_caveats
from fedq_core.runs import team_edits
from fedq_core.runs.federation import federation_of
from tests.helpers import from_rows


def brief(experiment):
    return fq.run(experiment.replace(steps=1, runs=1, methods=["imavg"]))


def long_run_shares(mdp, policy, start):
    """By squaring the lazy chain, which shares no code with the library's solvers."""
    S = len(mdp.states)
    chain, chance = np.zeros((S, S)), policy.ravel()[mdp.pair] * mdp.probability
    np.add.at(chain, (mdp.state, mdp.next_state), chance * ~mdp.ends)
    chain += np.outer(np.bincount(mdp.state, chance * mdp.ends, S), start) + np.eye(S)
    for _ in range(60):
        chain = chain @ chain
        chain /= chain.sum(axis=1, keepdims=True)
    return (start @ chain)[:, None] * policy


def random_team(seed, episodes):
    """Sparse policies and single starts, so that agents miss states and some get trapped."""
    rng, rows = np.random.default_rng(seed), []
    S, A, K = rng.integers(2, 8), rng.integers(2, 4), rng.integers(2, 6)
    for s, a in np.ndindex(S, A):
        ending = episodes * rng.choice([0.001, 0.1, 0.5])
        for chance in rng.dirichlet(np.ones(rng.integers(1, 3))):
            rows.append((s, a, rng.integers(S), chance * (1 - ending), 1))
        rows.append((s, a, 0, ending, 0, True))
    weights = rng.random((K, S, A)) ** 3
    weights *= (weights == weights.max(axis=2, keepdims=True)) | (rng.random((K, S, A)) < 0.3)
    policies = weights / weights.sum(axis=2, keepdims=True)
    starts = [str(s) for s in rng.integers(S, size=K)]
    off = [0] if K > 3 else []
    return fq.Experiment(environment=from_rows(rows), policies=policies, starts=starts, off=off)


@pytest.mark.parametrize("episodes", [False, True])
def test_each_agents_shares_are_the_blend_of_its_own_and_the_teams(episodes):
    for seed in range(60):
        designed = brief(experiment := random_team(seed, episodes))
        mu, h = designed.coverage.mu, (0, 0.3, 0.99)[seed % 3]
        run, meant = brief(experiment.replace(h=h)), h * mu + (1 - h) * mu.mean(axis=0)
        walked = [
            long_run_shares(run.mdp, *each) for each in zip(run.policies, run.starts, strict=True)
        ]
        np.testing.assert_allclose(walked, meant, rtol=1e-7, atol=1e-12)
        np.testing.assert_allclose(run.coverage.mu, meant, rtol=1e-9, atol=0)
        assert run.coverage.c_het == pytest.approx(1 + h * (designed.coverage.c_het - 1))
        assert (run.coverage.live == designed.coverage.live).all() and not run.federation.notes


WORLDS = {name: fq.Experiment(environment=world) for name, world in CATALOGUE.items()}
EVERY = WORLDS | {name: preset.experiment for name, preset in PRESETS.items()}


@pytest.mark.parametrize("name", EVERY)
def test_at_0_the_agents_are_alike_and_cover_what_they_do_at_1(name):
    experiment = EVERY[name].replace(pace_heterogeneity=0, world_heterogeneity=0)
    designed, alike = (brief(experiment.replace(h=h)) for h in (1, 0))
    for cover in (alike.coverage, fq.coverage(alike.mdp, alike.policies, alike.starts)):
        assert cover.c_het == pytest.approx(1, abs=1e-12)
        assert cover.mu_avg == pytest.approx(designed.coverage.mu_avg, rel=1e-9, abs=0)
        assert cover.visitors == pytest.approx(experiment.agents)


def test_the_mixing_time_does_change():
    times = [federation_of(fq.example("blessing").replace(h=h)).coverage.t_mix for h in (0, 1)]
    assert times == [18, 7920]


def test_pace_comes_after_the_blend():
    even = federation_of(fq.Experiment(heterogeneity=0.4)).coverage.mu
    paced = federation_of(fq.Experiment(heterogeneity=0.4, pace=[0.5])).coverage.mu
    assert paced[0] == pytest.approx(even[0] / 2) and paced[1:] == pytest.approx(even[1:])


def test_different_worlds_are_blended_in_the_base_and_show_what_they_really_cover():
    calm, windy = (brief(fq.Experiment(heterogeneity=0.5, world_heterogeneity=w)) for w in (0, 0.5))
    assert windy.policies == pytest.approx(calm.policies)
    world = windy.federation.team.worlds[1]
    walked = long_run_shares(world, windy.policies[1], windy.starts[1])
    assert windy.coverage.mu[1] == pytest.approx(walked)
    assert "The worlds differ" in windy.federation.notes[0]


def test_where_no_agent_has_the_blended_shares_it_says_so():
    def at_0(rows):
        team = {"policies": np.ones((2, 2, 1)), "starts": ["0", "1"]}
        return federation_of(fq.Experiment(environment=from_rows(rows), **team, heterogeneity=0))

    one_ends = at_0([(0, 0, 0, 1, 1, True), (1, 0, 1, 1, 0)])
    assert one_ends.coverage.mu_avg == 0 and "others' never do" in one_ends.notes[0]
    islands = at_0([(0, 0, 0, 1, 1), (1, 0, 1, 1, 0)])
    assert islands.coverage.mu_avg == 0.5 and "can get caught" in federation_caveats(islands)[0]


def test_an_edit_changes_the_designed_team_and_keeps_the_blend():
    before = fq.Experiment(heterogeneity=0.5, focus=0.8)
    after = team_edits.with_kind(before, [0], "uniform")
    assert after.heterogeneity == 0.5
    assert federation_of(after).policies[1:] == pytest.approx(federation_of(before).policies[1:])
