"""The ceiling of the coverage, and the best next agent."""

import itertools

import numpy as np
import pytest

import fedq_core as fq
from fedq_core.base.progress import watched
from fedq_core.experiment.environments import CATALOGUE
from fedq_core.explain.run import run_caveats
from fedq_core.markov.ceiling import best_shares, lasting_pairs
from fedq_core.runs import team_edits
from fedq_core.runs.federation import federation_of
from tests.helpers import awkward_mdp, from_rows, random_policies
from tests.runs.test_heterogeneity import brief

RIVER = fq.Experiment(environment=CATALOGUE["RiverSwim"], team="specialists", agents=2)
TAXI = fq.Experiment(environment=CATALOGUE["Taxi"], team="random", agents=4)


def with_recruit(run):
    policy, start = fq.recruit(run)
    return fq.coverage(run.mdp, [*run.policies, policy], [*run.starts, start])


@pytest.mark.parametrize(
    ("experiment", "mu_avg", "c_het", "visitors", "ceiling", "best", "uniform"),
    [
        (fq.example("blessing"), 0.00439336, 9, 1.3554, 0.00694444, 0.00561305, 0.00464847),
        (fq.example("paper"), 0.0213939, 20, 1, 0.0247970, 0.0241533, 0.0215773),
        (fq.example("rooms"), 0.00173762, 4, 1.0519, 0.00373134, 0.00349386, 0.00153451),
        (fq.example("frozenlake"), 0.0107454, 4, 1.4476, 0.0227273, 0.0194546, 0.00969698),
        (RIVER, 0, 2, 1, 0.0303068, 0.0121167, 0.000118435),
        (TAXI, 4.19694e-11, 4, 1.2586, 0.000416667, 0.000103683, 0.0000201685),
    ],
)
def test_known_values(experiment, mu_avg, c_het, visitors, ceiling, best, uniform):
    cover = (run := brief(experiment)).coverage
    plain = federation_of(team_edits.with_another(experiment)).coverage.mu_avg
    found = [cover.mu_avg, cover.c_het, cover.ceiling, plain]
    assert found == pytest.approx([mu_avg, c_het, ceiling, uniform], rel=1e-5, abs=0)
    assert cover.visitors == pytest.approx(visitors, abs=1e-4)
    half = federation_of(experiment.replace(h=0.5)).coverage
    assert [half.mu_avg, half.c_het] == pytest.approx(
        [cover.mu_avg, (1 + cover.c_het) / 2], rel=1e-13, abs=0
    )
    edited = federation_of(team_edits.with_recruit(experiment)).coverage
    for realised in (with_recruit(run).mu_avg, edited.mu_avg):
        assert 0.97 * best <= realised <= (1 + 1e-5) * best


def test_no_team_beats_the_ceiling_and_the_recruit_nearly_meets_its_programme():
    for seed in range(25):
        mdp = awkward_mdp(seed)
        run = brief(fq.Experiment(environment=mdp, policies=random_policies(mdp, 2, seed)))
        cover, held = run.coverage, run.coverage.mu.sum(axis=0)
        lasting, episodic = lasting_pairs(mdp, cover.live)
        assert (cover.ceiling > 0) == (lasting == cover.live).all()
        assert max(cover.mu_avg, (after := with_recruit(run)).mu_avg) <= cover.ceiling + 1e-9
        if (lasting == episodic).all():
            promised = (held + best_shares(mdp, lasting, held))[lasting].min() / 3
            assert after.mu_mean[lasting].min() >= 0.97 * promised


def test_the_ceiling_is_the_best_of_a_fine_grid_of_policies():
    mdp = from_rows(
        [(0, 0, 0, 1, 0), (0, 1, 1, 0.2, 0), (0, 1, 0, 0.8, 0), (1, 0, 0, 1, 1), (1, 1, 1, 1, 0)]
    )
    grid = itertools.product(np.arange(1, 20) / 20, repeat=2)
    mu = fq.coverage(mdp, [[[p, 1 - p], [q, 1 - q]] for p, q in grid])
    assert mu.ceiling == pytest.approx(1 / 8)  # leaving state 0 takes five tries
    assert 0.9 / 8 < mu.mu.min(axis=(1, 2)).max() <= mu.ceiling


def test_a_pair_that_cannot_last_makes_the_ceiling_0_and_the_rest_get_their_recruit():
    rows = [(0, 0, 1, 1, 0), (1, 0, 1, 1, 1), (1, 1, 1, 1, 0)]
    run = brief(fq.Experiment(environment=from_rows(rows), policies=[[[1, 0], [1, 0]]]))
    assert run.coverage.ceiling == 0
    assert "No policy can visit 1 pair (state 0, action 0) for ever." in run_caveats(run)
    assert with_recruit(run).mu_mean[1] == pytest.approx([0.5, 0.5], abs=0.01)


@pytest.mark.parametrize("start", ["0", "1"])
def test_the_recruit_goes_to_the_part_that_the_team_lacks(start):
    mdp = from_rows([(0, 0, 0, 1, 1, True), (1, 0, 1, 1, 0)])
    run = brief(fq.Experiment(environment=mdp, policies=[[[1], [1]]], starts=[start]))
    assert with_recruit(run).mu_avg == pytest.approx(0.5) == run.coverage.ceiling


def test_a_programme_can_be_cancelled_while_it_is_solved():
    mdp = federation_of(fq.Experiment(environment={"kind": "garnet", "states": 400})).team.mdp

    def cancel():
        raise KeyboardInterrupt

    with watched(cancel), pytest.raises(KeyboardInterrupt):
        best_shares(mdp, mdp.live, np.zeros(mdp.shape))
    assert brief(RIVER.replace(states=3)).coverage.ceiling > 0
