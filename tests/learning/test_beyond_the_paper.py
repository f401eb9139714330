"""Different worlds, decaying learning rates and users' own rules."""

from functools import partial

import numpy as np
import pytest

import fedq_core as fq
from benchmarks import baseline
from tests.helpers import ENGINES, METHODS, awkward_mdp, from_rows, random_policies

MDP = awkward_mdp(2)
POLICIES = random_policies(MDP, 4)
SHORT = {"eta": 0.3, "tau": 8, "steps": 100, "runs": 3}


def equal(tables, visits, eta, previous):
    return tables.mean(axis=1)


def importance(tables, visits, eta, previous):
    weights = (1 - eta) ** -visits
    return (weights * tables).sum(axis=1) / weights.sum(axis=1)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("method", METHODS)
def test_copies_of_one_mdp_are_that_mdp(engine, method):
    copies = [awkward_mdp(2) for _ in range(4)]
    one, many = (fq.simulate(m, POLICIES, method, engine=engine, **SHORT) for m in (MDP, copies))
    assert np.array_equal(one.error, many.error)
    assert np.array_equal(fq.coverage(MDP, POLICIES).mu, fq.coverage(copies, POLICIES).mu)


@pytest.mark.parametrize(
    ("odd_one", "message"),
    [
        (
            from_rows([(0, 0, 0, 1, 0), (0, 1, 1, 1, 0), (1, 0, 0, 1, 0)], gamma=0.5),
            "gamma, but agent 1",
        ),
        (from_rows([(0, 0, 0, 1, 0), (0, 1, 0, 1, 0)]), "states, but agent 1"),
        (from_rows([(0, 0, 0, 1, 0), (0, 1, 1, 1, 0), (1, 1, 0, 1, 0)]), "agent 1 differs"),
        ("text", "agent 1 has 'text'"),
    ],
)
def test_mismatched_worlds_name_the_agent(odd_one, message):
    usual = from_rows([(0, 0, 0, 1, 0), (0, 1, 1, 1, 0), (1, 0, 0, 1, 0)])
    for function in (fq.simulate, fq.coverage):
        with pytest.raises(fq.InputError, match=message):
            function([usual, odd_one], [[[1, 0], [1, 0]]] * 2)


def test_rebound_with_long_rounds_only():
    reward = baseline.garnet(8, 3, seed=1)[1]
    kernels = [baseline.garnet(8, 3, seed=seed)[0] for seed in range(1, 11)]
    worlds = [fq.MDP.from_arrays(P, reward, 0.9) for P in kernels]
    policies = np.full((10, 8, 3), 1 / 3)

    def run(mdp, tau):
        return fq.simulate(mdp, policies, "fedsynq", eta=0.1, tau=tau, steps=2000, runs=50)

    often, rarely = (run(worlds, tau).error.mean(axis=0) for tau in (1, 50))
    assert rarely[-1] > 2 * rarely.min() and rarely[-1] > 4 * often[-1]
    assert often[-1] < 1.3 * often.min()
    assert run(worlds[0], 50).error[:, -1].mean() < 0.03
    truth = baseline.optimal_q(np.mean(kernels, axis=0), reward, 0.9)
    assert often[0] == pytest.approx(truth.max())


@pytest.mark.parametrize("method", ["eqavg", "imavg", "pooled"])
def test_trajectory_methods_head_for_the_visit_weighted_optimum(method):
    # One state. Each agent mostly plays the action that pays in its own world.
    worlds = [fq.MDP.from_arrays(np.ones((1, 2, 1)), [r], 0.5) for r in ([1, 0], [0, 1])]
    policies = [[[0.9, 0.1]], [[0.1, 0.9]]]
    experiment = fq.Experiment(
        environment=worlds, policies=policies, methods=[method], eta=0.002, tau=1, steps=60_000
    )
    run = fq.run(experiment)
    # Q* is 0.5 / (1 − γ) in the mean MDP, and 0.9 / (1 − γ) in the visit-weighted one.
    assert run.results[method].q.mean(axis=0) == pytest.approx(1.8, abs=0.03)
    assert run.federation.world_gaps.visit_weighted == pytest.approx(0.8)
    assert run.results[method].error[:, -1].mean() == pytest.approx(0.8, abs=0.03)


def test_a_decaying_eta_ends_below_the_floor_of_the_constant_one():
    mdp, policies = fq.MDP.from_arrays(*baseline.two_state(4), 0.9), baseline.specialists(8, 2, 4)
    constant, decaying = (
        fq.simulate(mdp, policies, eta=0.2, tau=10, steps=40_000, runs=30, eta_halved_at=at).error
        for at in (None, 2000)
    )
    assert decaying[:, -1].mean() < 0.3 * constant[:, -50:].mean()


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(("rule", "method"), [(equal, "eqavg"), (importance, "imavg")])
def test_own_rules_reproduce_the_built_in_ones(engine, rule, method):
    settings = SHORT | {"engine": engine, "q0": "uniform-per-agent", "eta_halved_at": 50}
    own, built_in = (fq.simulate(MDP, POLICIES, m, **settings) for m in (rule, method))
    np.testing.assert_allclose(own.error, built_in.error, atol=1e-9)
    np.testing.assert_allclose(own.q, built_in.q, atol=1e-9)


def test_what_a_rule_is_given():
    calls = []

    def rule(tables, visits, eta, previous):
        calls.append((tables.copy(), visits.copy(), eta, previous.copy()))
        return np.where(MDP.available, len(calls), np.nan) + previous * 0

    result = fq.simulate(MDP, POLICIES, rule, q0=7, eta_halved_at=8, **SHORT)
    tables, visits, eta, previous = calls[1]
    assert tables.shape == visits.shape == (3, 4, *MDP.shape)
    assert (visits.sum(axis=(2, 3)) == 8).all()
    assert not tables[..., ~MDP.available].any()
    assert (previous == MDP.available).all()
    assert eta == pytest.approx(0.15)
    assert (result.q[:, MDP.available] == 13).all()


@pytest.mark.parametrize(
    ("answer", "message"),
    [(lambda q: q[0], r"shape \(3, 5, 3\).* in round 3"), (lambda q: q * np.nan, "NaN in round 3")],
)
def test_a_faulty_rule_is_reported_with_the_round(answer, message):
    rounds = iter(range(1, 100))

    def rule(tables, visits, eta, previous):
        return answer(previous) if next(rounds) == 3 else previous

    with pytest.raises(fq.InputError, match=message):
        fq.simulate(MDP, POLICIES, rule, **SHORT)


def test_own_rules_in_sweeps_and_tuning(tmp_path):
    experiment = fq.example("paper").replace(methods=["eqavg"], etas={}, steps=200, runs=3)
    rules = {"=mine": equal}
    results = fq.sweep(experiment, {"tau": [10, 50]}, rules, tuned=True, out=tmp_path)
    assert results["method"].tolist() == ["eqavg", "=mine"] * 2
    assert results["difference"].abs().max() < 1e-9
    assert "'=mine" in (tmp_path / "results.csv").read_text()
    assert fq.tune(experiment, rules)["eta"].nunique() == 1
    with pytest.raises(fq.InputError, match="different study"):
        fq.sweep(experiment, {"tau": [10, 50]}, {"=mine": importance}, tuned=True, out=tmp_path)


def blend(tables, visits, eta, previous, weight):
    return previous + weight * (tables.mean(axis=1) - previous)


@pytest.mark.parametrize(
    "make", [lambda w: partial(blend, weight=w), lambda w: lambda *a: blend(*a, w)]
)
def test_a_folder_tells_a_rule_from_one_with_another_parameter(make, tmp_path):
    def sweep(weight):
        return fq.sweep(fq.Experiment(steps=5, runs=1), {}, {"mine": make(weight)}, out=tmp_path)

    assert sweep(1)["error"].tolist() == sweep(1)["error"].tolist()
    with pytest.raises(fq.InputError, match="different study"):
        sweep(0.5)
