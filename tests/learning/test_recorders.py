import tracemalloc

import numpy as np
import pytest

import fedq_core as fq
from benchmarks import baseline
from fedq_core.learning import driver, record, replay
from fedq_core.learning.record import FirstRunTables
from fedq_core.runs import cache
from tests.helpers import ENGINES, METHODS, awkward_mdp, random_policies

MDP = awkward_mdp(0)
POLICIES = random_policies(MDP, 3)


def first_agent(tables, visits, eta, previous):
    return tables[:, 0]


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("method", [*METHODS, first_agent])
@pytest.mark.parametrize("q0", [1e6, "uniform-per-agent"])
def test_bias_and_spread_are_those_of_runs_stopped_there(engine, method, q0, monkeypatch):
    monkeypatch.setattr(driver, "BATCH_ENTRIES", 2 * POLICIES.size)
    settings = {"eta": 0.3, "tau": 7, "runs": 5, "q0": q0, "engine": engine, "eta_halved_at": 9}
    result = fq.simulate(MDP, POLICIES, method, steps=30, **settings)
    assert result.bias.shape == result.spread.shape == (6, *MDP.shape)
    for slot, steps in list(enumerate(result.steps))[1:]:
        error = fq.simulate(MDP, POLICIES, method, steps=steps, **settings).q - fq.solve(MDP).q
        np.testing.assert_allclose(result.bias[slot], error.mean(axis=0), atol=1e-9)
        np.testing.assert_allclose(result.spread[slot], error.std(axis=0, ddof=1), atol=1e-9)
    assert (np.isnan(result.bias) == ~MDP.available).all()


def test_one_run_has_a_bias_and_no_spread():
    result = fq.simulate(MDP, POLICIES, steps=100, runs=1, q0=2)
    np.testing.assert_allclose(result.bias[0], 2 - fq.solve(MDP).q)
    assert np.isnan(result.spread).all()


def test_policy_loss_is_that_of_the_greedy_policy():
    P, r = baseline.garnet(6, 3)
    mdp = fq.MDP.from_arrays(P, r, 0.9)
    result = fq.simulate(mdp, random_policies(mdp, 2), eta=0.3, tau=5, steps=40, runs=4)
    for q, loss in zip(result.q, result.policy_loss[:, -1], strict=True):
        chosen = np.arange(6), q.argmax(axis=1)
        v = np.linalg.solve(np.eye(6) - 0.9 * P[chosen], r[chosen])
        assert loss == pytest.approx((fq.solve(mdp).v - v).mean(), abs=1e-9)
    assert result.policy_loss[:, -1].any()


@pytest.mark.parametrize(("method", "top"), [("eqavg", None), ("imavg", 4)])
def test_rounding_breaks_no_tie_between_the_engines_policy_losses(method, top):
    run = fq.run(fq.example("blessing").replace(steps=1, runs=1))
    settings = {"eta": 1, "tau": 100, "steps": 1000, "runs": 6, "upload_top": top}
    team = run.mdp, run.policies, method
    one, other = (
        fq.simulate(*team, starts=run.federation.starts, engine=engine, **settings).policy_loss
        for engine in ENGINES
    )
    np.testing.assert_allclose(one, other, atol=1e-9)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("in_passing", [0, record.RECORDED_IN_PASSING])
def test_the_first_runs_tables_are_those_of_runs_stopped_there(engine, in_passing, monkeypatch):
    monkeypatch.setattr(record, "RECORDED_IN_PASSING", in_passing)
    experiment = fq.Experiment(steps=1000, runs=3, methods=METHODS)
    experiment = experiment.replace(environment=awkward_mdp(2), agents=3, q0="uniform-per-agent")
    first = fq.run(experiment).replay
    found = replay.Replay(first.problem, first.methods, engine).recorded(FirstRunTables, (0, 4, 7))
    for index, steps in ((1, 400), (2, 700)):
        for name, result in fq.run(experiment.replace(steps=steps)).results.items():
            np.testing.assert_allclose(found[name][index], result.q[0], atol=1e-12)


def test_a_recording_is_made_on_first_use_once_and_for_all_methods(monkeypatch):
    passes = []

    def drive(problem, methods, *arguments, **more):
        passes.append([method.name for method in methods])
        return driver.drive(problem, methods, *arguments, **more)

    monkeypatch.setattr(replay, "drive", drive)
    cache.shared().clear()
    experiment = fq.Experiment(steps=300, runs=2)
    run = fq.run(experiment)
    run.summary()
    assert passes == []
    for result in (*run.results.values(), *fq.run(experiment).results.values()):
        assert not result.bias.flags.writeable and not result.spread.flags.writeable
    assert passes == [["eqavg", "imavg", "alone"]]


def test_a_recorders_memory_grows_with_neither_the_steps_nor_the_runs(monkeypatch):
    monkeypatch.setattr(driver, "BATCH_ENTRIES", 3 * 40 * 400)
    mdp = fq.MDP.from_arrays(*baseline.garnet(100, 4), 0.9)

    def peak(steps, runs):
        result = fq.simulate(mdp, random_policies(mdp, 40), tau=1, steps=steps, runs=runs)
        tracemalloc.start()
        assert len(result.bias) == 201
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(400, 15) < 1.3 * peak(200, 3)


def test_a_rule_with_a_memory_is_not_replayed_as_if_it_had_none():
    calls = []

    def fading(tables, visits, eta, previous):
        calls.append(1)
        return previous + (tables.mean(axis=1) - previous) / len(calls)

    result = fq.simulate(MDP, POLICIES, fading, steps=200, runs=2)
    with pytest.raises(fq.InputError, match="fading gave other results"):
        _ = result.bias
