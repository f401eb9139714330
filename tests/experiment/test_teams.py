import numpy as np
import pytest

import fedq_core as fq
from fedq_core.experiment.environments import Grid
from fedq_core.runs.federation import federation_of
from tests.helpers import awkward_mdp, hostile_mdp, random_policies


def test_your_policies_give_what_the_arrays_give_and_repeat_as_k_grows():
    mdp = awkward_mdp(3)
    policies = random_policies(mdp, 3)
    experiment = fq.Experiment(environment=mdp, policies=policies, steps=300, methods=["imavg"])
    assert (experiment.team, experiment.agents) == ("own", 3) and not federation_of(
        experiment
    ).notes
    for agents, note in ((7, "k mod 3"), (2, "first 2 of your 3")):
        run = fq.run(experiment.replace(agents=agents))
        repeated = policies[np.arange(agents) % 3]
        direct = fq.simulate(mdp, repeated, eta=0.15, tau=100, steps=300, runs=8)
        assert run.results["imavg"].error == pytest.approx(direct.error)
        assert note in run.federation.notes[0]
    results = fq.sweep(experiment, {"K": [3, 6, 12]})
    assert results["c_het"].tolist() == pytest.approx([fq.coverage(mdp, policies).c_het] * 3)
    assert federation_of(experiment.replace(heterogeneity=0)).coverage.c_het == pytest.approx(1)


def test_your_policies_outlast_a_world_that_they_do_not_fit():
    mdp = hostile_mdp()
    experiment = fq.Experiment(environment=mdp).replace(policies=random_policies(mdp, 2))
    elsewhere = experiment.replace(environment=Grid())
    assert federation_of(elsewhere).policies == pytest.approx(0.25)
    assert "do not fit this MDP in r0c0" in federation_of(elsewhere).notes[0]
    assert elsewhere.replace(environment=mdp) == experiment
