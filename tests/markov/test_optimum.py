import numpy as np
import pytest

import fedq_core as fq
from fedq_core.base.progress import watched
from fedq_core.markov import chains, optimum
from tests.helpers import from_rows


def chain_beside(penalty, length, leads_into_it):
    """Left pays 0.01 at one end, and right pays 1 at the other. The last state stands apart."""
    last = length - 1
    rows = [(s, 0, max(s - 1, 0), 1, 0.01 * (s == 0)) for s in range(length)]
    rows += [(s, 1, min(s + 1, last), 1, s == last) for s in range(length)]
    rows += [(length, 0, 3 if leads_into_it else length, 1, penalty)]
    return from_rows(rows, gamma=0.999, start=0)


@pytest.mark.parametrize("penalty", [-1e15, -1e12, 1e15, 1e90])
@pytest.mark.parametrize("length", [50, 100])
@pytest.mark.parametrize("leads_into_it", [False, True])
def test_a_huge_reward_blurs_no_state_that_cannot_reach_it(penalty, length, leads_into_it):
    best = fq.solve(chain_beside(penalty, length, leads_into_it))
    assert best.v[:length] == pytest.approx(1000 * 0.999 ** np.arange(length)[::-1], rel=1e-11)
    assert best.optimal[:length].tolist() == [[False, True]] * length


def test_nor_does_it_hide_a_policys_loss():
    mdp = chain_beside(-1e15, 100, False)
    policy = mdp.available * [1, 0]
    loss = fq.simulate(mdp, policy[None], steps=1, runs=1).policy_loss[0, 0]
    assert loss == pytest.approx(905.698 - 10, abs=1e-3)


def test_a_huge_penalty_that_is_avoided_blurs_nothing():
    best = fq.solve(from_rows([(0, 0, 0, 1, 1), (0, 1, 0, 1, 1 - 1e-6), (0, 2, 0, 1, -1e15)]))
    assert best.optimal.tolist() == [[True, False, False]]


def randomly_linked(gamma, S=1100, penalty=0):
    """Two actions with two successors each. Nothing leads to state 0, which pays the penalty."""
    rng = np.random.default_rng(0)
    state, action, _ = np.indices((S, 2, 2))
    reward = rng.normal(size=(S, 2, 1)) + penalty * (state == 0)
    after, chance = rng.integers(1, S, (S, 2, 2)), rng.dirichlet([1, 1], (S, 2))
    labels = {"states": range(S), "actions": range(2)}
    return fq.MDP.from_outcomes(state, action, after, chance, reward, gamma=gamma, **labels)


@pytest.mark.parametrize(("gamma", "penalty"), [(0.9, 0), (0.99999, 0), (0.9, -1e15)])
def test_a_randomly_linked_mdp_is_solved_as_exactly_with_no_factorisation(
    gamma, penalty, monkeypatch
):
    def analysed():
        mdp = randomly_linked(gamma, penalty=penalty)
        loss = optimum.policy_losses(mdp, np.zeros((1, 1100), int))
        return fq.solve(mdp).q, loss, fq.coverage(mdp, np.full((1, 1100, 2), 0.5)).mu

    with monkeypatch.context() as patch:
        patch.setattr(chains, "LARGE", np.inf)
        q, loss, mu = analysed()
    for module, name in ((optimum, "spsolve"), (optimum, "splu"), (chains, "_solve_pinned")):
        monkeypatch.setattr(module, name, pytest.fail)
    found = analysed()
    np.testing.assert_allclose(found[0], q, rtol=1e-14 / (1 - gamma), atol=1e-13)
    np.testing.assert_allclose(found[1], loss, rtol=1e-8)
    np.testing.assert_allclose(found[2], mu, rtol=1e-10)


def test_a_large_solve_can_be_stopped_midway():
    mdp = randomly_linked(0.9)
    calls = iter(range(2))
    with watched(calls.__next__), pytest.raises(StopIteration):
        optimum.evaluate_policy(mdp, np.zeros(1100, int), mdp.mean_reward)


def test_a_map_is_still_factorised_though_its_restarts_link_every_state(monkeypatch):
    monkeypatch.setattr(chains, "_iterate", pytest.fail)
    monkeypatch.setattr(optimum, "bicgstab", pytest.fail)
    rows = [*["." * 40] * 39, "." * 39 + "G"]
    mdp = fq.run(fq.Experiment(agents=1, steps=1, runs=1).replace(map=rows)).mdp
    ending = fq.MDP.from_outcomes(
        *mdp.outcomes[:5], mdp.reward > 0, states=mdp.states, actions=mdp.actions, gamma=0.9
    )
    assert fq.coverage(ending, ending.available[None] / 4).mu.sum() == pytest.approx(1)
