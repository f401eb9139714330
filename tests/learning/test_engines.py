import pickle
import subprocess
import sys
import threading
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fedq_core as fq
from benchmarks import baseline
from fedq_core.environments.catalogue import perturbed
from fedq_core.learning import draws
from fedq_core.learning.problem import Problem
from fedq_core.learning.result import settling_slot
from fedq_core.learning.sampling import Trajectories, build_dynamics
from fedq_core.learning.schedule import Schedule
from fedq_core.markov.team import Team
from tests import scalar
from tests.helpers import ENGINES, awkward_mdp, from_rows, random_policies

MDP = awkward_mdp(0)
POLICIES = random_policies(MDP, 3)
PAPER = fq.MDP.from_arrays(*baseline.two_state(4), 0.9)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("method", scalar.TRANSCRIBED)
@pytest.mark.parametrize(
    ("different_worlds", "settings"),
    [
        (False, {"eta": 0.3, "tau": 7, "q0": "zeros"}),
        (False, {"eta": 1, "tau": 1, "q0": "uniform"}),
        (False, {"eta": 0.1, "tau": 100, "q0": 2.5}),
        (True, {"eta": 0.6, "tau": 9, "q0": "uniform-per-agent", "eta_halved_at": 20}),
        (False, {"eta": 0.3, "tau": 7, "q0": "zeros", "exact_targets": True}),
        (True, {"eta": 0.6, "tau": 9, "q0": "uniform-per-agent", "exact_targets": True}),
    ],
)
def test_equals_the_scalar_algorithms(engine, method, different_worlds, settings):
    worlds = [perturbed(MDP, 0.8, (0, k)) for k in range(3)] if different_worlds else MDP
    result = fq.simulate(
        worlds, POLICIES, method, steps=40, runs=2, seed=5, engine=engine, **settings
    )
    expected = scalar.learn(worlds, POLICIES, method, steps=40, run=1, seed=5, **settings)
    truth = Team.checked(worlds, POLICIES).optimum.q
    assert result.steps.tolist() == [0, *expected]
    for slot, tables in enumerate(expected.values(), 1):
        gaps = np.array(
            [[q - truth[pair] for pair, q in t.items() if result.live[pair]] for t in tables]
        )
        assert result.error[1, slot] == pytest.approx(np.abs(gaps).max(axis=1).mean(), abs=1e-11)
        assert result.rms_error[1, slot] == pytest.approx(np.sqrt((gaps**2).mean(axis=1)).mean())
    for pair in tables[0]:
        assert result.q[1][pair] == pytest.approx(np.mean([t[pair] for t in tables]), abs=1e-11)
    assert (np.isnan(result.q) == ~MDP.available).all()


@pytest.mark.parametrize(
    ("method", "mean", "deviation"),
    [
        ("fedsynq", 0.646, 0.049),
        ("eqavg", 1.687, 0.047),
        ("imavg", 0.658, 0.068),
        ("pooled", 0.799, 0.142),
        ("alone", 1.739, 0.112),
    ],
)
def test_known_statistics(method, mean, deviation):
    policies = baseline.specialists(8, 2, 4, h=0.8)
    result = fq.simulate(PAPER, policies, method, eta=0.1, tau=20, steps=1000, runs=2000)
    # The known figures come from 4,000 runs, and are rounded to three places.
    final, standard_error = result.error[:, -1], deviation * np.sqrt(1 / 4000 + 1 / 2000)
    assert final.mean() == pytest.approx(mean, abs=4 * standard_error + 0.0005)
    assert final.std() == pytest.approx(deviation, abs=4 * standard_error + 0.0005)


def test_threads_give_the_very_same_bits():
    one, many = (fq.simulate(MDP, POLICIES, steps=500, runs=7, workers=n) for n in (1, 5))
    assert np.array_equal(one.error, many.error)


def test_a_result_can_be_sent_to_another_process():
    result = fq.simulate(MDP, POLICIES, steps=20, runs=2)
    assert np.array_equal(pickle.loads(pickle.dumps(result)).policy_loss, result.policy_loss)


def walked(team, seed, runs, steps):
    problem = Problem.checked(team, Schedule(steps, steps), runs.stop, seed)
    return Trajectories(problem, build_dynamics(team, False), runs).walk(0, steps)


def test_draws_depend_only_on_seed_run_and_agent():
    def walks(agents, runs, seed=0):
        team = Team.checked(MDP, POLICIES[agents], ids=agents)
        return walked(team, seed, runs, 50)

    whole = walks([0, 1, 2], range(4))
    assert np.array_equal(walks([0, 2], range(2, 4)), whole[2:, :, [0, 2]])
    assert not np.array_equal(walks([0, 1, 2], range(4), seed=1), whole)


def test_trajectories_are_unbroken():
    team = Team.checked(MDP, POLICIES, starts=[0, 1, 2])
    drawn = walked(team, 0, range(3), 200)
    expected = np.where(MDP.ends[drawn], [0, 1, 2], MDP.next_state[drawn])
    assert np.array_equal(MDP.state[drawn][:, 1:], expected[:, :-1])
    assert MDP.ends[drawn].any()


def test_splitmix64_matches_its_published_output():
    found = draws.bits(np.array([1234567], np.uint64), np.arange(2))
    assert found.tolist() == [6457827717110365317, 3203168211198807973]


@given(st.lists(st.sampled_from([0, 1e-12, 0.1, 1 / 3, 1, 7]), min_size=1, max_size=12).filter(any))
def test_alias_tables_hold_the_distribution(weights):
    p, n = np.array(weights) / sum(weights), len(weights)
    table = draws.alias_table(p, np.array([0, n]), compile_it=False)
    assert np.array_equal(table, draws.alias_table(p, np.array([0, n]), compile_it=True))
    kept = (table >> draws.HALF) / 2**32
    implied = (kept + np.bincount((table & draws.LOW_HALF).astype(int), 1 - kept, n)) / n
    assert implied == pytest.approx(p, abs=2**-31)
    assert not implied[p == 0].any()


def test_a_draw_past_a_rounded_row_takes_its_last_outcome():
    mdp = fq.MDP.from_arrays([[[0.333333] * 3 + [0]]] * 4, np.zeros((4, 1)), 0.9)
    table = draws.alias_table(mdp.probability, mdp.first, compile_it=False)
    draw = np.array([0.9999995 * 2**32, 2**32 - 1], np.uint64)
    assert mdp.next_state[draws.pick(table, 0, 3, draw)].tolist() == [2, 2]


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("method", ["eqavg", "imavg", "countavg"])
def test_unvisited_pairs_keep_their_value_and_long_rounds_do_not_overflow(engine, method):
    policies = baseline.specialists(3, 2, 4)
    result = fq.simulate(
        PAPER, policies, method, eta=0.9, tau=2000, steps=4000, runs=1, q0=0.7, engine=engine
    )
    assert (result.q[..., 3] == 0.7).all()
    assert np.isfinite(result.q).all()


@pytest.mark.parametrize(("reward", "first"), [(0, 0), (2, 1)])
def test_normalised_error_when_all_rewards_are_equal(reward, first):
    result = fq.simulate(
        from_rows([(0, 0, 0, 1, reward)]), [[[1]]], eta=0.5, tau=1, steps=100, runs=1
    )
    assert result.normalised_error[0] == pytest.approx(first * 0.95**result.steps)
    assert result.steps_to_target() == (45 if reward else 0)


def test_the_target_must_be_held():
    assert settling_slot(np.array([[9, 0, 9, 0, 0], [9, 0, 0, 0, 9], [0] * 5]), 1).tolist() == [
        3,
        5,
        0,
    ]


def test_uniform_tables_span_the_value_range():
    problem = Problem.checked(
        Team.checked(MDP, POLICIES), Schedule(1, 1), 300, 0, "uniform-per-agent"
    )
    values = problem.initial_tables(range(300))[..., MDP.available]
    low, high = 10 * MDP.reward.min(), 10 * MDP.reward.max()
    assert low <= values.min() < low + 0.1 and high - 0.1 < values.max() <= high
    assert values.mean() == pytest.approx((low + high) / 2, abs=4 * values.std() / values.size**0.5)


@pytest.mark.parametrize(
    ("method", "samples", "rounds", "uploads"),
    [
        ("eqavg", 75, 3, 72),
        ("imavg", 75, 3, 144),
        ("fedsynq", 600, 3, 72),
        ("alone", 75, 0, 0),
        ("pooled", 75, 25, 300),
    ],
)
def test_costs(method, samples, rounds, uploads):
    result = fq.simulate(PAPER, baseline.specialists(3, 2, 4), method, tau=10, steps=25, runs=1)
    assert (result.samples[-1], result.rounds[-1], result.uploads[-1]) == (samples, rounds, uploads)


def test_a_long_run_holds_no_more_than_a_short_one():
    def peak(steps):
        tracemalloc.start()
        result = fq.simulate(MDP, POLICIES, tau=1, steps=steps, runs=1)
        assert len(result.steps) <= 201
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(10)
    assert peak(1_000_000) < 1.1 * peak(100_000)


@pytest.mark.parametrize("engine", ENGINES)
def test_progress_and_cancelling(engine):
    seen = []
    fq.simulate(MDP, POLICIES, steps=3000, runs=2, engine=engine, progress=seen.append)
    assert seen == sorted(seen) and seen[-1] == 1

    def cancel(done):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fq.simulate(MDP, POLICIES, steps=10**11, runs=2, engine=engine, progress=cancel)


def test_an_endless_run_does_not_starve_a_short_one():
    started, finished = threading.Event(), threading.Event()

    def until_finished(done):
        started.set()
        if finished.is_set():
            raise InterruptedError

    def endless():
        with pytest.raises(InterruptedError):
            fq.simulate(MDP, POLICIES, steps=10**11, runs=16, workers=16, progress=until_finished)

    heavy = threading.Thread(target=endless)
    heavy.start()
    started.wait()
    try:
        assert fq.simulate(MDP, POLICIES, steps=100, runs=2).steps[-1] == 100
        assert heavy.is_alive()
    finally:
        finished.set()
        heavy.join()


def test_without_numba_numpy_takes_over_with_one_notice():
    program = """
import sys, warnings
sys.modules["numba"] = None
import fedq_core as fq
warnings.simplefilter("always")
for _ in range(2):
    print(fq.run(fq.example("paper").replace(steps=100, runs=2)).results["imavg"].error[0, -1])
    fq.simulate(fq.MDP.from_arrays([[[1]]], [[1]], 0.5), [[[1]]], steps=1)
assert not {"streamlit", "plotly"} & set(sys.modules)
"""
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    )
    here = fq.run(fq.example("paper").replace(steps=100, runs=2)).results["imavg"].error[0, -1]
    assert float(done.stdout.split()[0]) == pytest.approx(here, abs=1e-9)
    assert done.stderr.count("Numba cannot be imported") == 1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"eta": 0}, "eta must be above 0 and at most 1, but is 0"),
        ({"eta": float("nan")}, "eta must"),
        ({"tau": 0}, "tau must be a whole number of at least 1, but is 0"),
        ({"steps": 2.5}, "steps must"),
        ({"steps": float("inf")}, "steps must"),
        ({"runs": True}, "runs must"),
        ({"seed": -1}, "seed must"),
        ({"workers": 0}, "workers must"),
        ({"method": "imvag"}, "Did you mean 'imavg'"),
        ({"engine": "jax"}, "engine must be 'auto', 'numpy' or 'numba', but is 'jax'"),
        ({"q0": "random"}, "q0 must"),
        ({"q0": np.zeros(3)}, "q0 must be a number or have shape"),
        ({"q0": float("nan")}, "q0 must be finite"),
        ({"eta_halved_at": 0}, "eta_halved_at must"),
        ({"exact_targets": 2}, "Exact targets must be true or false"),
        ({"agent_ids": [0, 0, 1]}, "agent_ids must"),
    ],
)
def test_refusals(settings, message):
    with pytest.raises(fq.InputError, match=message):
        fq.simulate(MDP, POLICIES, **settings)
