import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fedq_core as fq
from fedq_core.experiment.environments import CATALOGUE, Grid, Table
from fedq_core.experiment.experiment import Etas
from fedq_core.experiment.history import EditorState
from fedq_core.experiment.links import from_token, to_token
from fedq_core.experiment.setups import TEAMS
from fedq_core.experiment.snapshot import Snapshot
from fedq_core.runs import budget
from fedq_core.runs.federation import federation_of
from tests.files import mutate
from tests.helpers import HOSTILE, METHODS, SAMPLES, awkward_mdp, hostile_mdp

SMALL = fq.example("paper").replace(steps=200, runs=4)
FRACTION, LABEL = st.floats(0, 1), st.sampled_from([*HOSTILE, "r0c0", "up", "1"])
TABLE = {
    "actions": st.lists(LABEL, min_size=2, max_size=2),
    "rows": st.lists(st.tuples(LABEL, FRACTION.map(lambda p: (p, 1 - p))), max_size=2),
}
POLICIES = st.one_of(
    st.fixed_dictionaries({"kind": st.just(kind), **fields})
    for kind, fields in {
        "uniform": {},
        "action": {"action": LABEL},
        "greedy": {"epsilon": FRACTION},
        "softmax": {"temperature": st.floats(1e-9, 1e9)},
        "territory": {"states": st.lists(LABEL, max_size=3), "pull": FRACTION},
        "random": {"seed": st.integers(0, 99)},
        "table": TABLE,
    }.items()
)
EXPERIMENTS = st.builds(
    lambda **fields: fq.Experiment(**fields),
    environment=st.sampled_from(
        [*CATALOGUE.values(), Table.of(hostile_mdp()), Grid(cell_rewards=[(1, 2, -0.1)])]
    ),
    gamma=st.floats(0, 0.999),
    team=st.sampled_from(list(TEAMS)),
    policies=st.lists(POLICIES, min_size=1, max_size=3),
    agents=st.integers(2, 6),
    heterogeneity=FRACTION,
    focus=FRACTION,
    off=st.lists(st.integers(1, 9), max_size=2),
    methods=st.lists(st.sampled_from(METHODS), min_size=1),
    etas=st.dictionaries(st.sampled_from(METHODS), st.floats(1e-9, 1)),
    eta_halved_at=st.none() | st.integers(1, 10**9),
    seed=st.integers(0, 2**53 - 1),
    q0=st.sampled_from(["zeros", "uniform"]) | st.floats(-1e9, 1e9),
)


@given(EXPERIMENTS)
def test_every_experiment_survives_json_and_the_link_and_runs(experiment):
    for again in (fq.Experiment.from_json(experiment.to_json()), from_token(to_token(experiment))):
        assert again == experiment and again.digest == experiment.digest
    run = fq.run(experiment.replace(steps=5, runs=1))
    assert all(np.isfinite(result.error).all() for result in run.results.values())


def test_mutated_links_and_files_give_an_experiment_or_an_input_error():
    text, rng = (SAMPLES / "experiment-v1.json").read_bytes(), np.random.default_rng(0)
    experiment = fq.Experiment.from_json(text)
    token, refused = to_token(experiment).encode(), 0
    for _ in range(400):
        try:
            assert from_token(mutate(token, rng).decode("latin-1")) == experiment
        except fq.InputError:
            refused += 1
        try:
            changed = fq.Experiment.from_json(mutate(text, rng))
            budget.check_size(changed)
            assert federation_of(changed).coverage.c_het >= 1
        except fq.InputError:
            refused += 1
    assert refused > 600


def test_a_newer_file_says_so_and_a_large_experiment_has_no_link():
    with pytest.raises(fq.InputError, match="newer fedq"):
        fq.Experiment.from_json(json.dumps(SMALL.to_dict() | {"version": 99}))
    assert to_token(SMALL.replace(environment=awkward_mdp(0, states=200))) is None


def test_the_generated_script_reproduces_the_curves_and_runs_no_label(tmp_path):
    experiment = SMALL.replace(environment=hostile_mdp())
    (script := tmp_path / "script.py").write_text(
        Snapshot(EditorState(experiment)).to_python() + "print(curves['mean'].tolist())"
    )
    lines = subprocess.run(
        [sys.executable, script], capture_output=True, text=True, check=True
    ).stdout.splitlines()
    assert json.loads(lines[-1]) == fq.run(experiment).curves()["mean"].tolist()
    assert "1" not in lines


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"gamma": 1}, "Discount γ must be below 1, but is 1"),
        ({"eta": 0}, "Learning rate η must be above 0, but is 0"),
        ({"eta": float("nan")}, "η must be a finite number"),
        ({"tau": 1.5}, "Steps per round τ must be a whole number, but is 1.5"),
        ({"pace_heterogeneity": -1}, "Unequal pace must be at least 0, but is -1"),
        ({"pace": [None, 2]}, "The pace of agent 1 must be at most 1, but is 2"),
        ({"q0": 1e99}, "The initial table Q₀ must be at most"),
        ({"q0": "unifrom"}, "Did you mean 'uniform'"),
        ({"tua": 1}, "Did you mean 'tau'"),
        ({"methods": []}, "at least one method"),
        ({"methods": ["imvag"]}, "Did you mean 'imavg'"),
        ({"etas": {"imavg": 2}}, "η of ImAvg must be at most 1"),
        ({"slip": 2}, "Slip must be at most 1, but is 2"),
        ({"map": ["GH"], "episodic": True}, "a cell in which to act"),
        ({"environment": {"kind": "maze"}}, "environment must have one of the kinds"),
        ({"team": "own"}, "must be given policies"),
        ({"policies": np.ones((2, 3, 4))}, r"must have shape \(K, 36, 4\)"),
        ({"policies": 3}, "must have shape"),
        ({"agents": 2, "off": [0, 1]}, "At least one agent must be on"),
    ],
)
def test_refusals(changes, message):
    with pytest.raises(fq.InputError, match=message):
        fq.Experiment().replace(**changes)


def test_an_experiment_is_frozen_and_has_an_eta_for_every_method():
    with pytest.raises(ValueError, match="frozen"):
        SMALL.tau = 3
    assert set(Etas.model_fields) == set(METHODS)


def test_a_file_names_only_the_methods_that_have_an_eta_of_their_own():
    assert SMALL.to_dict()["etas"] == {"eqavg": 0.2, "imavg": 0.05}
    assert fq.Experiment().to_dict()["etas"] == {}


@pytest.mark.parametrize("wrong", [-1e99, 1e99, "x", [[]], {"a": 1}])
def test_no_refusal_of_a_setting_speaks_in_code(wrong):
    for name, setting in SMALL.settings().items():
        with pytest.raises(fq.InputError, match=f"^{setting.title} must be .*, but is"):
            SMALL.replace(**{name: wrong})


def test_a_new_environment_takes_its_settings_in_the_same_call():
    assert SMALL.replace(environment={"kind": "garnet"}, states=5).environment.states == 5


@pytest.mark.parametrize(
    "call",
    [
        lambda: SMALL.save("no/such/folder.json"),
        lambda: fq.save_mdp(awkward_mdp(0), "no/such/folder.csv"),
        lambda: fq.Experiment.from_json(None),
        lambda: fq.Experiment.load(SAMPLES / "mdp-v1.npz"),
        lambda: fq.Experiment(
            environment=[awkward_mdp(0), replace(awkward_mdp(0), start=np.eye(5)[0])]
        ),
        lambda: fq.MDP.from_arrays([[[1]]], [[0]], 0.9, states=1),
        lambda: fq.speedup(None),
        lambda: fq.sweep(SMALL.replace(off=[1]), {"K": [4, 8]}),
        lambda: fq.run(SMALL).results["imavg"].steps_to_target(10),
    ],
)
def test_other_refusals(call):
    with pytest.raises(fq.InputError):
        call()
