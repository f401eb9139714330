import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from quantecon import MarkovChain
from scipy import sparse

import fedq_core as fq
from benchmarks import baseline
from fedq_core.learning.problem import Problem
from fedq_core.learning.sampling import Trajectories, build_dynamics
from fedq_core.learning.schedule import Schedule
from fedq_core.markov import behaviour, chains
from fedq_core.markov.team import Team
from tests.helpers import awkward_mdp, chain, from_rows, random_policies


def pair_chain(mdp, policy):
    """The dense chain on pairs, written out from its definition."""
    S, A = mdp.shape
    P = np.zeros((S, A, S, A))
    for s, a, after, chance, _, ends in mdp.outcome_rows():
        P[s, a] += chance * (mdp.start if ends else np.eye(S)[after])[:, None] * policy
    return P.reshape(S * A, S * A)


@pytest.mark.parametrize("states", [6, 80])
def test_agrees_with_quantecon(states):
    P, r = baseline.garnet(states, 3)
    mdp = fq.MDP.from_arrays(P, r, 0.9)
    policies = random_policies(mdp, 3)
    mu = np.array(
        [
            MarkovChain(np.einsum("sa,sat->st", p, P)).stationary_distributions[0][:, None] * p
            for p in policies
        ]
    )
    cover = fq.coverage(mdp, policies)
    covered = mu.mean(axis=0) > 0
    assert cover.mu == pytest.approx(mu, rel=1e-9, abs=0)
    assert cover.mu_min == pytest.approx(mu.min())
    assert cover.mu_avg == pytest.approx(mu.mean(axis=0).min())
    assert cover.c_het == pytest.approx((mu[:, covered] / mu.mean(axis=0)[covered]).max())


def test_agrees_with_the_visits_of_long_runs():
    mdp = awkward_mdp(3)
    policies, runs, starts = random_policies(mdp, 2), 60, [0, 2]
    team = Team.checked(mdp, policies, starts)
    model = build_dynamics(team, compile_it=False)
    walks = Trajectories(Problem.checked(team, Schedule(1, 1), runs, 0), model, range(runs))
    pairs = model.pair[walks.walk(0, 3000)[:, 100:]]
    shares = (pairs[..., None] == np.arange(15)).mean(axis=1)
    gap = shares.mean(axis=0) - fq.coverage(mdp, policies, starts).mu.reshape(2, -1)
    assert (np.abs(gap) <= 4 * shares.std(axis=0) / np.sqrt(runs)).all()


@pytest.mark.parametrize(
    ("P", "start", "mu", "t_mix"),
    [
        ([[0, 1, 0], [1, 0, 0], [0, 0, 1]], 0, [0.5, 0.5, 0], math.inf),
        ([[0.5, 0.125, 0.375], [0, 1, 0], [0, 0, 1]], 0, [0, 0.25, 0.75], math.inf),
        ([[1, 1e-17, 3e-17], [0, 1, 0], [0, 0, 1]], 0, [0, 0.25, 0.75], math.inf),
        ([[0, 1], [0, 1]], 0, [0, 1], 1),
        ([[1]], 0, [1], 0),
        ([[0.95, 0.05], [0.05, 0.95]], 0, [0.5, 0.5], 7),  # 0.9ᵗ / 2 ≤ 1/4
    ],
)
def test_hard_chains(P, start, mu, t_mix):
    cover = fq.coverage(*chain(P, start))
    assert cover.mu.ravel() == pytest.approx(mu, abs=0)
    assert cover.t_mix == t_mix


def test_rare_switches():
    cover = fq.coverage(*chain([[1, 1e-17], [3e-17, 1]]))
    assert cover.mu.ravel() == pytest.approx([0.75, 0.25])
    assert str(cover.t_mix) == "more than 1,048,576"


def test_large_chain_of_two_barely_joined_halves():
    n = 40
    P = np.kron(np.eye(2), np.roll(np.eye(n), 1, axis=1))
    P[0, n], P[n, 0] = 1e-17, 3e-17
    assert fq.coverage(*chain(P)).mu.ravel() == pytest.approx(np.repeat([0.75, 0.25], n) / n)


@pytest.mark.parametrize("n", [20, 200, 600])
def test_tiny_shares_keep_their_relative_accuracy(n):
    rows = [
        (s, 0, min(max(s + d, 0), n - 1), p, 0) for s in range(n) for d, p in ((1, 0.9), (-1, 0.1))
    ]
    mu = fq.coverage(from_rows(rows), np.ones((1, n, 1))).mu.ravel()
    expected = 9.0 ** -np.arange(min(n, 300))
    assert mu[::-1][:300] == pytest.approx(expected / expected.sum(), rel=1e-10, abs=0)
    assert (mu > 0).all()


def test_an_episode_of_fixed_length_is_periodic():
    cover = fq.coverage(from_rows([(0, 0, 1, 1, 0), (1, 0, 2, 1, 0)], start=0), np.ones((1, 3, 1)))
    assert cover.mu.ravel().tolist() == [0.5, 0.5, 0]
    assert cover.t_mix == math.inf


@pytest.mark.parametrize("squaring_up_to", [1024, 0])
@pytest.mark.parametrize("seed", range(8))
def test_mixing_time_follows_its_definition(seed, squaring_up_to, monkeypatch):
    monkeypatch.setattr(behaviour, "SQUARING_UP_TO", squaring_up_to)
    mdp = awkward_mdp(seed, states=7)
    policies = random_policies(mdp, 1, seed)
    cover, P = fq.coverage(mdp, policies), pair_chain(mdp, policies[0])
    laws, t = np.eye(len(P))[mdp.live.ravel()], 0
    while np.abs(laws - cover.mu.ravel()).sum(axis=1).max() / 2 > 0.25:
        laws, t = laws @ P, t + 1
    assert cover.t_mix == t


def test_uncovered_pairs():
    mdp = fq.MDP.from_arrays(*baseline.two_state(4), 0.9)
    cover = fq.coverage(mdp, baseline.specialists(3, 2, 4))
    assert (cover.mu_min, cover.mu_avg, cover.c_het) == (0, 0, pytest.approx(3))
    assert cover.uncovered.tolist() == [[False, False, False, True]] * 2


@given(st.integers(0, 10**6), st.integers(2, 5))
def test_bounds_and_absences(seed, agents):
    mdp = awkward_mdp(seed)
    policies = random_policies(mdp, agents, seed)
    cover = fq.coverage(mdp, policies)
    assert cover.mu.sum(axis=(1, 2)) == pytest.approx(1)
    assert cover.mu_min <= cover.mu_avg
    assert 1 <= cover.c_het <= agents
    assert cover.c_het * cover.mu_avg <= 1 + 1e-12
    others = [fq.coverage(mdp, np.delete(policies, k, axis=0)) for k in range(agents)]
    found = [cover.mu_avg_without(k) for k in range(agents)]
    assert found == pytest.approx([each.mu_avg for each in others])


@pytest.mark.parametrize(
    ("policies", "starts", "message"),
    [
        (
            [[[0.5, 0.5], [0.5, 0.5]]],
            None,
            "unavailable actions, but agent 0 has 0.5 at state 1, action 1",
        ),
        ([[[0.5, 0.4], [1, 0]]], None, "agent 0 sums to 0.9 in state 0"),
        ([[[np.nan, 1], [1, 0]]], None, "must hold probabilities"),
        ([[1, 0], [1, 0]], None, r"shape \(K, S, A\)"),
        ([[[1, 0], [1, 0]]], [2], r"starts\[0\] must be at most 1"),
        ([[[1, 0], [1, 0]]], [[0.5, 0.4]], "must sum to 1"),
        ([[[1, 0], [1, 0]]], [0, 1], "each of the 1 agents"),
    ],
)
def test_refusals(policies, starts, message):
    mdp = from_rows([(0, 0, 1, 1, 0), (0, 1, 1, 1, 0), (1, 0, 0, 1, 0)])
    with pytest.raises(fq.InputError, match=message):
        fq.coverage(mdp, policies, starts)


@pytest.mark.parametrize("pins", [chains.PINS, ()])
@pytest.mark.parametrize("seed", range(6))
def test_a_chain_with_several_deep_wells_keeps_every_digit(seed, pins, monkeypatch):
    """A walk on a ring with chords that is reversible, so that its shares are known."""
    monkeypatch.setattr(chains, "PINS", pins)
    rng, n = np.random.default_rng(seed), 600
    at = np.arange(n)
    weight = 10.0 ** (-40 * np.sin(np.pi * at * (seed + 2) / n) ** 2 - 3 * rng.random(n))
    source, target = np.r_[at, at], np.r_[at + 1, at + 2] % n
    flow = sparse.coo_array(
        (np.minimum(weight[source], weight[target]) / 4, (source, target)), (n, n)
    )
    moves = sparse.diags_array(1 / weight) @ (flow + flow.T)
    chain = sparse.csr_array(moves + sparse.diags_array(1 - moves.sum(axis=1)))
    assert chains.stationary(chain) == pytest.approx(weight / weight.sum(), rel=1e-9, abs=0)


def test_two_goals_need_no_dense_matrix_of_the_states(monkeypatch):
    sizes, eliminate = [], chains._eliminate
    monkeypatch.setattr(chains, "_eliminate", lambda P: sizes.append(len(P)) or eliminate(P))
    rows = ["G" + "." * 59, *["." * 60] * 58, "." * 59 + "G"]
    experiment = fq.Experiment(team="greedy", agents=1, steps=1, runs=1).replace(map=rows)
    shares = fq.run(experiment).coverage.mu[0].sum(axis=1)
    assert 0 < max(sizes) <= 128
    assert shares == pytest.approx(shares[::-1], rel=1e-6, abs=0) and shares.min() < 1e-20
