"""The method `model`, beside what the scalar transcription shows of it."""

import numpy as np
import pytest

import fedq_core as fq
from fedq_core.learning import driver
from fedq_core.learning.compiled import learner
from tests.helpers import ENGINES, awkward_mdp, from_rows, random_policies


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("gamma", [0.9, 0.99999])
def test_it_is_exact_on_a_deterministic_mdp(engine, gamma):
    run = fq.run(fq.Experiment(steps=1, runs=1, gamma=gamma).replace(slip=0))
    settings = {"tau": 1000, "steps": 3000, "runs": 2, "engine": engine}
    result = fq.simulate(run.mdp, np.full((9, 36, 4), 0.25), "model", **settings)
    assert result.normalised_error[:, -1].max() < 1e-15 / (1 - gamma)
    assert not result.policy_loss[:, -1].any()


@pytest.mark.parametrize("engine", ENGINES)
def test_a_pair_never_tried_keeps_its_initial_value_which_others_build_on(engine):
    mdp = from_rows([(0, 0, 0, 1, 1), (0, 1, 0, 1, 0)], gamma=0.5)
    result = fq.simulate(mdp, [[[1, 0]]], "model", q0=7, steps=3, runs=1, engine=engine)
    assert result.q.ravel().tolist() == [1 + 0.5 * 7, 7]


def test_a_large_mdp_is_solved_alike_outside_the_kernel(monkeypatch):
    mdp = awkward_mdp(1)
    arguments = mdp, random_policies(mdp, 3), "model"
    small = fq.simulate(*arguments, steps=200, runs=3, greed=0.5)
    monkeypatch.setattr(learner, "MOST_DENSE_STATES", 4)
    monkeypatch.setattr(driver, "QUICKLY_SOLVED", 4)
    large = fq.simulate(*arguments, steps=200, runs=3, greed=0.5)
    np.testing.assert_allclose(large.error, small.error, atol=1e-12)


def test_it_has_no_eta_is_charged_as_pooled_and_halves_its_error_with_four_times_the_steps():
    experiment = fq.example("blessing").replace(methods=["imavg", "pooled", "model"], runs=20)
    run = fq.run(experiment.replace(runs=10), tuned=True)
    imavg, pooled, model = run.summary(against="model").to_dict("records")
    assert np.isnan(model["eta_used"]) and model["uploads"] == pooled["uploads"]
    assert (
        imavg["difference_from"] == "model" and imavg["difference_low"] > 0 == model["difference"]
    )
    assert fq.tune(run.experiment)["method"].tolist() == ["imavg", "pooled"]
    alone = experiment.replace(methods=["model"])
    short, long = (
        fq.run(alone.replace(steps=steps), tuned=True).results["model"].rms_error[:, -1]
        for steps in (9000, 36_000)
    )
    noise = np.hypot(short.std(), 2 * long.std()) / np.sqrt(19)
    assert short.mean() == pytest.approx(2 * long.mean(), abs=4 * noise)
