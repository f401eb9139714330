"""Slow, absent and faulty agents, thin links and growing rounds."""

import random

import numpy as np
import pytest

import fedq_core as fq
from benchmarks import baseline
from fedq_core.learning.schedule import Schedule
from tests import scalar
from tests.helpers import ENGINES, awkward_mdp, random_policies

K, RUNS = 5, 2
HAZARDS = {
    "pace": [[1, 0.29, 0.5, 0.01, 0.9], [0.3] * K],
    "attendance": [0.6, 0.15],
    "faulty": [1, 3, K],
    "upload_top": [1, 3, 100],
    "tau_growth": [1.1, 2],
    "exact_targets": [True],
    "greed": [0.5, 0.9, 1],
}


def combination(number):
    """Each alone, and then several at random."""
    rng = random.Random(number)
    names = list(HAZARDS)[number : number + 1] or rng.sample(list(HAZARDS), rng.randint(2, 6))
    return {name: rng.choice(HAZARDS[name]) for name in names} | {
        "q0": rng.choice(["zeros", "zeros", "uniform", "uniform-per-agent"]),
        "tau": rng.choice([1, 4, 10]),
        "eta": rng.choice([0.3, 1]),
        "eta_halved_at": rng.choice([None, 20]),
        "steps": 45,
        "seed": number,
    }


@pytest.mark.parametrize("number", range(11))
@pytest.mark.parametrize("method", scalar.TRANSCRIBED)
def test_both_engines_equal_the_scalar_transcription_and_count_what_it_sent(method, number):
    number += 11 * scalar.TRANSCRIBED.index(method) * (number >= len(HAZARDS))
    mdp, settings = awkward_mdp(number), combination(number)
    policies, costs = random_policies(mdp, K), [{} for _ in range(RUNS)]
    expected = [
        scalar.learn(mdp, policies, method, run=run, costs=costs[run], **settings)
        for run in range(RUNS)
    ]
    for engine in ENGINES:
        result = fq.simulate(mdp, policies, method, runs=RUNS, engine=engine, **settings)
        assert result.steps.tolist() == [0, *expected[0]]
        for q, rounds in zip(result.q, expected, strict=True):
            tables = [list(table.values()) for table in rounds[45]]
            np.testing.assert_allclose(q[mdp.available], np.mean(tables, axis=0), 1e-9, 1e-9)
        spent = np.mean([list(each.values()) for each in costs], axis=0)
        assert np.c_[result.samples, result.uploads][1:].tolist() == spent.tolist()


def test_attendance_is_the_chance_that_an_upload_arrives():
    mdp, rounds = awkward_mdp(0), 2000
    result = fq.simulate(mdp, random_policies(mdp, K), "eqavg", tau=1, runs=10, attendance=0.3)
    share = result.uploads[-1] / (rounds * K * mdp.available.sum())
    assert share == pytest.approx(0.3, abs=4 * np.sqrt(0.21 / (rounds * K * 10)))


def test_pace_scales_the_coverage():
    mdp = awkward_mdp(0)
    policies = np.repeat(random_policies(mdp, 1), 2, axis=0)
    even, paced = fq.coverage(mdp, policies), fq.coverage(mdp, policies, pace=[1, 0.25])
    assert paced.mu == pytest.approx(even.mu * [[[1]], [[0.25]]])
    assert (paced.c_het, paced.mu_avg) == pytest.approx((1.6, 0.625 * even.mu_avg))


def test_the_dial_slows_all_but_the_first_and_a_pace_by_hand_wins():
    e = fq.Experiment(agents=4, pace_heterogeneity=0.5, pace=[None, None, 0.75], steps=100, runs=1)
    assert fq.run(e).coverage.mu.sum(axis=(1, 2)) == pytest.approx([1, 0.1, 0.75, 0.1])
    assert fq.run(e).results["alone"].samples[-1] == 195
    assert fq.Experiment.from_json(e.to_json()) == e


def test_switching_the_faulty_agent_off_makes_no_other_faulty():
    e = fq.Experiment(steps=300, runs=2, off=[0])
    errors = [fq.run(e.replace(faulty=n)).results["imavg"].error for n in (0, 1, 2)]
    assert np.array_equal(errors[0], errors[1]) and not np.array_equal(errors[0], errors[2])


def test_a_growing_schedule():
    assert Schedule(100, 400, growth=1.1).recorded.tolist() == [0, 100, 210, 331, 400]
    long = Schedule(1, 10**6, growth=1.001)
    assert long.rounds > 5000 and 150 < len(long.recorded) <= 201 and long.recorded[-1] == 10**6


@pytest.mark.parametrize(
    ("name", "value", "rule"),
    [
        ("pace", [1, 0], "above 0 and at most 1"),
        ("pace", [1], "each of the 2 agents"),
        ("pace", [1, np.nan], "above 0"),
        ("attendance", 0, "above 0"),
        ("attendance", 1.5, "at most 1"),
        ("faulty", 3, "at most 2"),
        ("faulty", 0.5, "whole number"),
        ("faulty", True, "whole number"),
        ("upload_top", 0, "at least 1"),
        ("tau_growth", 0.9, "at least 1"),
        ("tau_growth", np.inf, "finite"),
    ],
)
def test_a_bad_value_is_refused_by_field_rule_and_value(name, value, rule):
    mdp, begins = awkward_mdp(0), str(value)[:2].replace("[", ".")
    with pytest.raises(fq.InputError, match=f" must .*{rule}.*, but is '?{begins}") as refusal:
        fq.simulate(mdp, random_policies(mdp, 2), **{name: value})
    assert refusal.match(rf"^{name} must|The setting is {name}\.")


def tuned_errors(name, seed, **changes):
    run = fq.run(fq.example(name).replace(seed=seed, runs=4, **changes), tuned=True)
    return {method: result.error[:, -1].mean() for method, result in run.results.items()}


@pytest.mark.parametrize("seed", [1, 2])
def test_unequal_pace_hurts_equal_averaging_at_least_twice_as_much(seed):
    slow, even = tuned_errors("pace", seed), tuned_errors("pace", seed, pace_heterogeneity=0)
    assert fq.example("pace").focus == 0
    assert slow["eqavg"] / even["eqavg"] > 2 * slow["imavg"] / even["imavg"]
    assert slow["eqavg"] > 2 * slow["imavg"]


def test_a_boaster_captures_importance_averaging_and_the_median_fails_lone_visitors():
    seed = 1  # not the preset's own
    fooled, honest = tuned_errors("boaster", seed), tuned_errors("boaster", seed, faulty=0)
    assert fooled["imavg"] > 10 * honest["imavg"] and fooled["imavg"] > 5 * fooled["median"]
    assert fooled["median"] < 2 * honest["median"]
    apart = tuned_errors("boaster", seed, faulty=0, focus=1)
    assert apart["median"] > 10 * apart["imavg"]


@pytest.mark.parametrize("seed", [1, 2])
def test_control_variates_cure_different_worlds(seed):
    kernels, rewards = zip(*(baseline.garnet(8, 3, seed=n) for n in range(1, 11)), strict=True)
    worlds = [fq.MDP.from_arrays(P, rewards[0], 0.9) for P in kernels]

    def final(method, **more):
        settings = {"eta": 0.1, "tau": 50, "steps": 6000, "runs": 10, "seed": seed}
        return (
            fq.simulate(worlds, np.ones((10, 8, 3)), method, **settings, **more).error[:, -1].mean()
        )

    assert final("fedsynq_cv") < final("fedsynq") / 2
    assert final("fedsynq_cv", exact_targets=True) < 1e-6
