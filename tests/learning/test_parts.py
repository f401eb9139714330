"""Whatever is in the registry of methods or among the settings is held to the same contract."""

import inspect
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fedq_core as fq
from fedq_core.experiment.links import from_token, to_token
from fedq_core.learning.driver import CHUNK_LIMITS, ChunkLimits, drive
from fedq_core.learning.extensions import Extensions
from fedq_core.learning.loop import Learner
from fedq_core.learning.merge import WeightedMean
from fedq_core.learning.methods import METHODS, Method, importance_weights
from fedq_core.learning.plan import Plan, plan
from fedq_core.learning.problem import Problem
from fedq_core.learning.sampling import EveryPair
from fedq_core.learning.schedule import Schedule
from fedq_core.markov.team import Team
from fedq_core.runs import cache
from tests.helpers import ENGINES, awkward_mdp, random_policies


class Timid(Learner):
    def local_steps(self, tables, first, last, eta):
        super().local_steps(tables, first, last, eta / 2)


def squared_counts(visits, eta):
    return (1 + visits**2) / (1 + visits**2).sum(axis=1, keepdims=True)


def clipped_mean(tables, visits, eta, previous, arrived):
    return tables.clip(-3, 3).mean(axis=1)


# Combinations that no kernel was written for.
NEWCOMERS = [
    Method("weights", "", WeightedMean(squared_counts)),
    Method("rule", "", clipped_mean, "tables"),
    Method("synchronous", "", WeightedMean(squared_counts), sampling=EveryPair),
    Method("pooled and synchronous", "", None, "transitions", EveryPair),
    Method("learner", "", WeightedMean(importance_weights), learner=Timid),
    Method("no visits", "", WeightedMean(importance_weights), "tables"),
]
SMALL = fq.Experiment(
    environment={"kind": "garnet"}, team="random", agents=3, tau=5, steps=200, runs=2, target=0.5
)


def others(setting, value):
    """Values of a setting besides this one, the nearest first."""
    offered = (False, True) if setting.switch else setting.stops or range(3)
    return sorted((x for x in offered if x != value), key=lambda x: abs(x - (value or 0)))


EXTENSIONS = st.fixed_dictionaries(
    {},
    optional={
        name: st.sampled_from(others(setting, getattr(Extensions(), name)))
        for name, setting in Extensions.own_settings().items()
    },
)


@pytest.mark.parametrize("method", [*METHODS.values(), *NEWCOMERS], ids=lambda each: each.name)
@settings(max_examples=15)
@given(
    seed=st.integers(0, 10**6),
    actions=st.integers(1, 11),
    agents=st.integers(1, 10),
    tau=st.integers(1, 40),
    chunk=st.integers(1, 50),
    workers=st.integers(1, 4),
    q0=st.sampled_from(["zeros", "uniform-per-agent"]),
    extensions=EXTENSIONS,
)
def test_engine_threads_and_chunks_change_nothing(
    method, seed, actions, agents, tau, chunk, workers, q0, extensions
):
    mdp, extensions = awkward_mdp(seed, actions=actions), Extensions(**extensions)
    extensions = extensions.replace(faulty=min(extensions.faulty, agents))
    pace = np.random.default_rng(seed).uniform(0.1, 1, agents) if seed % 2 else None
    team = Team.checked(mdp, random_policies(mdp, agents), pace=pace)
    problem = Problem.checked(
        team, Schedule(tau, 60, 30, extensions.tau_growth), 3, seed, q0, extensions
    )
    (plain,) = drive(problem, [method.at(0.4)], "numpy")
    found = drive(problem, [method.at(0.4)], "numba", workers)
    with patch.dict(CHUNK_LIMITS, dict.fromkeys(ENGINES, ChunkLimits(2**20, 0, chunk))):
        found += [drive(problem, [method.at(0.4)], name, workers)[0] for name in ENGINES]
    for other in found:
        np.testing.assert_allclose(other.errors, plain.errors, atol=1e-10)
        np.testing.assert_allclose(other.q, plain.q, atol=1e-10)
        assert np.array_equal(other.spent, plain.spent)


@given(
    seed=st.integers(0, 10**6),
    actions=st.integers(1, 11),
    agents=st.integers(1, 10),
    tau=st.integers(1, 40),
    growth=st.sampled_from([1, 1.5]),
    count=st.integers(2, 18),
    q0=st.sampled_from(["zeros", "uniform", 3]),
)
@settings(max_examples=15)
def test_many_rates_in_one_pass_have_the_errors_of_each_alone(
    seed, actions, agents, tau, growth, count, q0
):
    mdp, rng = awkward_mdp(seed, actions=actions), np.random.default_rng(seed)
    pace = rng.uniform(0.1, 1, agents) if seed % 2 else None
    team = Team.checked(mdp, random_policies(mdp, agents), pace=pace)
    problem = Problem.checked(
        team, Schedule(tau, 300, 90 if seed % 3 else None, growth), 2, seed, q0
    )
    in_lanes = [each for each in METHODS.values() if plan(Extensions(), each).has_lanes]
    methods = [each.at(eta) for each in in_lanes for eta in [1, *rng.random(count - 1)]]
    together, apart = (drive(problem, methods, keeps_tables=keeps) for keeps in (False, True))
    assert len(in_lanes) == 5 and not together[0].spent.any()  # as lanes count no costs
    for one, other in zip(together, apart, strict=True):
        np.testing.assert_allclose(one.errors, other.errors, atol=1e-10)


def test_an_extension_that_the_kernels_do_not_know_is_left_to_numpy():
    class More(Extensions):
        novel: bool = False

    assert plan(More(exact_targets=True), METHODS["imavg"]).rounds == "federated"
    assert plan(More(novel=True), METHODS["imavg"], "numba") == Plan()


def errors(experiment):
    return fq.run(experiment).summary()[["error", "steps_to_target"]].to_numpy()


@pytest.mark.parametrize("name", SMALL.settings())
def test_every_setting_counts_in_the_cache_in_links_and_in_sweeps(name):
    base = SMALL.replace(methods=list(METHODS), gamma=0.5)
    value = others(base.settings()[name], base.value(name))[0]
    changed = base.replace(**{name: value})
    cache.shared().clear()
    afresh = errors(changed)
    cache.shared().clear()
    assert not np.array_equal(errors(base), afresh)
    assert np.array_equal(errors(from_token(to_token(changed))), afresh)
    assert fq.sweep(base, {name: [value]})["error"].tolist() == afresh[:, 0].tolist()


@pytest.mark.parametrize("name", Extensions.own_settings())
@pytest.mark.parametrize("method", METHODS)
def test_simulate_takes_every_method_and_extension_as_an_experiment_does(method, name):
    default = getattr(Extensions(), name)
    assert inspect.signature(fq.simulate).parameters[name].default == default
    changes = {name: others(Extensions.own_settings()[name], default)[0]}
    run = fq.run(SMALL.replace(methods=[method], etas={method: 0.3}, **changes))
    direct = fq.simulate(
        run.mdp, run.policies, method, eta=0.3, tau=5, steps=200, runs=2, **changes
    )
    assert np.array_equal(run.results[method].error, direct.error)


def test_with_exact_targets_importance_averaging_learns_the_territories():
    sampled, exact = (fq.run(fq.Experiment(exact_targets=on)).results for on in (False, True))
    assert exact["imavg"].error[:, -1].mean() < 0.05 < sampled["imavg"].error[:, -1].mean()


@pytest.mark.parametrize("engine", ENGINES)
def test_exact_synchronous_steps_at_rate_one_are_value_iteration(engine):
    mdp = awkward_mdp(4)
    settings = {"eta": 1, "tau": 3, "steps": 400, "runs": 2, "exact_targets": True}
    result = fq.simulate(mdp, random_policies(mdp, 2), "fedsynq", engine=engine, **settings)
    assert result.error[:, -1].max() < 1e-12
