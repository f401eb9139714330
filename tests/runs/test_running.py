import threading
import tracemalloc
from functools import partial

import numpy as np
import pytest

import fedq_core as fq
from fedq_core.experiment.presets import PRESETS
from fedq_core.explain.run import federation_caveats
from fedq_core.learning.loop import Learner
from fedq_core.runs import budget, cache, tuning
from fedq_core.runs.federation import federation_of

SMALL = fq.example("paper").replace(steps=200, runs=4)


def test_a_run_is_what_simulate_gives():
    run = fq.run(SMALL.replace(off=[3]))
    ids = [k for k in range(20) if k != 3]
    assert np.array_equal(run.optimum.q, fq.solve(run.mdp).q)
    direct = fq.simulate(
        run.mdp,
        run.policies,
        "eqavg",
        eta=0.2,
        tau=50,
        steps=200,
        runs=4,
        q0=SMALL.q0,
        agent_ids=ids,
    )
    assert np.array_equal(run.results["eqavg"].error, direct.error)


def test_a_change_recomputes_only_what_depends_on_it():
    first = fq.run(SMALL)
    second = fq.run(SMALL.replace(etas={"eqavg": 0.2, "imavg": 0.3}, target=0.5))
    assert (
        second.federation is first.federation
        and second.results["eqavg"].q is first.results["eqavg"].q
    )
    assert second.results["imavg"].q is not first.results["imavg"].q
    assert fq.run(SMALL.replace(heterogeneity=0.5)).federation.built is first.federation.built


def test_the_cache_is_bounded_and_computes_each_value_once():
    store, calls = cache.Cache(capacity=100_000), []
    arrived = threading.Semaphore(0)

    def compute():
        """The first to compute stays at it until all have either begun too, or are waiting."""
        calls.append(1)
        arrived.release()
        if len(calls) == 1:
            for _ in range(8):
                assert arrived.acquire(timeout=30)
        return "value"

    def visit():
        store.fetch("key", compute, progress=lambda _: arrived.release())

    threads = [threading.Thread(target=visit) for _ in range(8)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert calls == [1]
    for i in range(20):
        store.put(str(i), "value", 15_000)
    assert [key for key in map(str, range(20)) if store.get(key)] == ["16", "17", "18", "19"]


@pytest.mark.parametrize("name", PRESETS)
def test_every_preset_runs_at_once_and_reaches_its_target(name):
    assert not budget.run_cost(fq.example(name)).admitted().needs_a_click
    assert np.isfinite(fq.run(fq.example(name)).summary()["steps_to_target"]).any()


def test_tuning_uses_other_draws_and_warns_at_the_edge():
    reported = fq.run(SMALL.replace(eta=0.1)).results["eqavg"].error[:, -1].mean()
    searched = tuning.tuning_scores(SMALL, None, True)["eqavg"][0.1].error
    assert searched != reported and searched == pytest.approx(reported, rel=0.3)
    assert fq.tune(fq.Experiment(steps=500, methods=["eqavg"]).replace(slip=0))["at_edge"].all()


def test_tuning_comes_near_the_best_of_a_dense_search():
    experiment = fq.Experiment(methods=["eqavg"], steps=40_000, runs=4)
    dense = fq.sweep(experiment, {"eta": np.geomspace(0.1, 0.4, 30)})["error"].min()
    coarse = fq.sweep(experiment, {"eta": tuning.ETAS})["error"].min()
    tuned = fq.run(experiment, tuned=True).summary()["error"][0]
    assert tuned < 1.2 * dense < coarse


@pytest.mark.parametrize(
    ("measure", "preset"), [("rms_error", "price"), ("policy_loss", "blessing")]
)
def test_tuning_for_a_measure_beats_tuning_for_the_largest_error_in_it(measure, preset):
    experiment = fq.example(preset).replace(methods=["eqavg"], tau=100, runs=8)

    def end(tuned):
        return fq.run(experiment, tuned=tuned).measure("eqavg", measure)[:, -1].mean()

    assert end(measure) < end("error") == end(True)
    assert fq.tune(experiment, tuned=measure)["error"][0] < fq.tune(experiment)["error"][0]


def test_the_best_eta_of_agents_alone_is_not_merely_the_users_own():
    alone = fq.example("blessing").replace(methods=["alone"], runs=2)
    slow, quick = (fq.run(alone.replace(eta=eta), tuned=True) for eta in (0.002, 0.01))
    assert slow.experiment.eta_of("alone") == quick.experiment.eta_of("alone") > 0.01
    unpaid = alone.replace(goal_reward=0, eta=0.123)
    assert fq.run(unpaid, tuned=True).experiment.eta_of("alone") == 0.123


def test_tuning_holds_no_more_than_a_run():
    experiment = fq.Experiment(methods=["imavg"], agents=9, steps=2, runs=200)
    experiment = experiment.replace(map=["." * 25] * 25)

    def peak(function):
        tracemalloc.start()
        function(experiment)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    fq.tune(experiment.replace(runs=1))
    assert peak(fq.tune) < 1.5 * peak(fq.run)


def test_results_that_are_held_together_count_together_and_shared_ones_once():
    large = fq.Experiment(agents=2, steps=100, runs=2500, methods=["eqavg", "imavg"])
    large = large.replace(map=["." * 50] * 50)
    one, other = (budget.run_cost(large.replace(seed=seed)).admitted() for seed in (0, 1))
    assert (one + one).megabytes == one.megabytes
    assert (one + other).megabytes == pytest.approx(one.megabytes + 2 * 2500 * 10_000 * 8e-6, 0.01)


def test_a_result_that_is_still_held_is_not_computed_again_once_evicted():
    store, value = cache.Cache(capacity=100), np.zeros(1000)
    store.put("key", value, value.nbytes)
    assert store.get("key") is value
    del value
    assert store.get("key") is None


def test_a_sweep_takes_differences_against_any_method_also_from_a_folder(tmp_path):
    experiment, vary = SMALL.replace(methods=["eqavg", "imavg", "model"]), {"tau": [10, 50]}
    first = fq.sweep(experiment, vary, out=tmp_path, tuned=True)
    found = fq.sweep(experiment, vary, out=tmp_path, tuned=True, against="imavg")
    expected = fq.run(experiment, tuned=True).summary(against="imavg")
    columns = ["difference", "difference_low", "difference_high", "difference_from"]
    assert found[columns][3:].to_numpy().tolist() == expected[columns].to_numpy().tolist()
    assert found["difference"][0] == -first["difference"][1] != 0
    for call in (fq.run(experiment).summary, partial(fq.sweep, experiment, vary)):
        with pytest.raises(fq.InputError, match=r"against must .* but is 'alone'"):
            call(against="alone")


def test_a_new_eta_is_used_by_every_method():
    assert fq.run(SMALL.replace(eta=0.5)).summary()["eta_used"].tolist() == [0.5, 0.5]


def test_limits(monkeypatch):
    cache.shared().clear()
    base = fq.Experiment()
    plain = budget.run_cost(base)
    assert not plain.needs_a_click
    for admitted in (
        base.replace(map=["." * 50] * 50),
        base.replace(agents=1000),
        base.replace(steps=10**6),
    ):
        assert budget.run_cost(admitted).admitted().seconds > 5 * plain.seconds
    assert budget.run_cost(base.replace(steps=10**6, runs=200)).needs_a_click
    for changes, message in (
        ({"steps": 10**11}, "reduce the steps"),
        ({"agents": 10**5}, "2,000 agents"),
        ({"runs": 10**6, "steps": 300, "tau": 1}, "MB"),
        ({"environment": {"kind": "garnet", "states": 10**6}}, "10,000 states"),
    ):
        with pytest.raises(fq.InputError, match=message):
            budget.run_cost(base.replace(**changes)).admitted()
    monkeypatch.setenv("FEDQ_MAX_AGENTS", "5")
    with pytest.raises(fq.InputError, match="5 agents"):
        budget.run_cost(base)


def test_a_team_that_is_priced_as_cached_has_no_world_left_to_solve(monkeypatch):
    experiment = SMALL.replace(world_heterogeneity=0.5)
    federation = federation_of(experiment)
    monkeypatch.setattr("fedq_core.markov.optimum._policy_iteration", pytest.fail)
    assert any("different worlds" in note for note in federation_caveats(federation))


@pytest.mark.parametrize("runs", [1, 2, 40])
def test_the_estimate_prices_every_merge_that_leaves_the_kernels(runs, monkeypatch):
    experiment = fq.Experiment(methods=["fedsynq_cv"], tau=2, steps=200, runs=runs)
    cache.shared().clear()
    merges, estimate = [], budget.run_cost(experiment).seconds
    estimate -= budget.run_cost(experiment.replace(methods=["fedsynq"])).seconds
    monkeypatch.setattr(Learner, "close_round", lambda *_: merges.append(1))
    fq.run(experiment)
    cache.shared().clear()
    assert 150e-6 < estimate / len(merges) < 2e-3


def test_a_caller_cannot_change_what_the_cache_holds():
    run = fq.run(SMALL)
    result = run.results["imavg"]
    result.steps[:] = 0
    assert fq.run(SMALL).results["imavg"].steps[-1] == 200
    for shared in (result.error, result.q, run.coverage.mu, run.coverage.live):
        assert not shared.flags.writeable
