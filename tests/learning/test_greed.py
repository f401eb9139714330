"""Agents that follow their own tables, and counted visits."""

import numpy as np
import pytest

import fedq_core as fq
from fedq_core import plots
from fedq_core.explain.run import run_caveats
from fedq_core.figures.explore import TableHistory
from tests import scalar
from tests.helpers import ENGINES, awkward_mdp, from_rows, random_policies

# A ring on which two of three actions are twins, so that ties never end.
RING = from_rows(
    [(s, a, (s + (1, 1, -1)[a]) % 4, 1, s == 3) for s in range(4) for a in range(3)], start=0
)


@pytest.mark.parametrize("method", scalar.TRANSCRIBED)
@pytest.mark.parametrize(
    "settings",
    [
        {"eta": 0.3, "q0": "zeros", "greed": 0.7},
        {"eta": 1, "q0": 10, "greed": 1},
        {
            "eta": 1,
            "q0": "zeros",
            "greed": 0.6,
            "attendance": 0.6,
            "faulty": 1,
            "pace": [1, 1, 0.4],
        },
    ],
)
def test_both_engines_walk_as_the_scalar_algorithm_does_ties_included(method, settings):
    policies, visits = np.full((3, 4, 3), 1 / 3), np.zeros((3, 4, 3))
    settings = settings | {"tau": 8, "steps": 60, "seed": 3}
    ends = [
        scalar.learn(RING, policies, method, run=run, visits=visits, **settings)[60]
        for run in range(2)
    ]
    expected = np.mean([[list(table.values()) for table in end] for end in ends], axis=1)
    for engine in ENGINES:
        result = fq.simulate(RING, policies, method, runs=2, engine=engine, **settings)
        np.testing.assert_allclose(result.visits * 120, visits)
        np.testing.assert_allclose(result.q.reshape(2, -1), expected, atol=1e-11)


@pytest.mark.parametrize("method", ["eqavg", "imavg", "median", "model"])
def test_rounding_parts_the_engines_in_no_long_run_on_a_symmetric_grid(method):
    run = fq.run(fq.Experiment(steps=1, runs=1, agents=4).replace(slip=0))
    settings = {"eta": 0.9, "tau": 50, "steps": 1500, "runs": 4, "greed": 0.5}
    one, other = (fq.simulate(run.mdp, run.policies, method, engine=e, **settings) for e in ENGINES)
    assert np.array_equal(one.visits, other.visits)


def test_greed_is_the_chance_of_a_best_action_and_ties_are_uniform():
    mdp = fq.MDP.from_arrays(np.ones((1, 4, 1)), [[1, 1, 0, 0]], 0)
    result = fq.simulate(mdp, [[[0, 0, 0, 1]]], q0=[[1, 1, 0, 0]], greed=0.6, steps=4000, runs=10)
    assert result.visits.ravel() == pytest.approx(
        [0.3, 0.3, 0, 0.4], abs=4 * (0.24 / 40_000) ** 0.5
    )


@pytest.mark.parametrize("engine", ENGINES)
def test_without_greed_the_counted_visits_are_those_of_the_same_walks_and_near_the_exact(engine):
    mdp, settings = awkward_mdp(3), {"steps": 600, "runs": 40, "engine": engine, "pace": [1, 0.5]}
    policies = random_policies(mdp, 2)
    visits = fq.simulate(mdp, policies, **settings).visits
    assert np.array_equal(visits, fq.simulate(mdp, policies, greed=1e-9, **settings).visits)
    assert visits.sum(axis=(1, 2)) == pytest.approx([1, 0.5])
    assert visits == pytest.approx(fq.coverage(mdp, policies, pace=[1, 0.5]).mu, abs=0.02)


def test_under_greed_a_runs_coverage_is_counted_for_each_method():
    experiment = fq.example("blessing").replace(methods=["eqavg", "imavg", "fedsynq"], runs=4)
    fixed, greedy = fq.run(experiment), fq.run(experiment.replace(greed=0.5))
    assert fixed.coverage_of("imavg") is fixed.coverage and fixed.coverage.counted is None
    cover = greedy.coverage_of("imavg")
    assert (cover.counted, greedy.coverage.counted) == ("imavg", "eqavg")
    assert np.array_equal(cover.mu, greedy.results["imavg"].visits)
    assert greedy.summary()["mu_avg"][1] == cover.mu_avg < fixed.coverage.mu_avg / 5
    assert greedy.coverage_of("fedsynq") is fixed.coverage
    assert "counted under ImAvg" in plots.coverage_maps(greedy, "imavg").to_json()
    assert "counted" not in plots.coverage_maps(fixed).to_json() + " ".join(run_caveats(fixed))
    assert "counted from the runs of EqAvg" in " ".join(run_caveats(greedy))
    assert np.array_equal(greedy.results["fedsynq"].error, fixed.results["fedsynq"].error)


def test_the_periods_add_up_to_the_counted_coverage_and_show_it_wither():
    run = fq.run(fq.example("blessing").replace(methods=["imavg"], greed=0.5, runs=2))
    means = [period["mean"] for period in TableHistory(run).tables()["periods"]]
    assert np.mean(means, axis=0) == pytest.approx(run.coverage.mu_mean.ravel(), rel=1e-5)
    assert len(means) == 10 and np.median(means[-1]) < np.median(means[0]) / 2
    assert not TableHistory(fq.run(run.experiment.replace(greed=0))).tables()["periods"]


def test_a_run_too_short_for_any_step_has_nothing_to_count():
    run = fq.run(fq.Experiment(agents=1, pace=[0.01], steps=5, greed=0.5))
    assert run.coverage.counted is None and run.summary()["c_het"][0] == 1
