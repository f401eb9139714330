import json
import math
import shutil

import numpy as np
import pandas as pd
import pytest

import fedq_core as fq
from fedq_core.cli import main
from fedq_core.runs import results as run_results
from fedq_core.runs.federation import federation_of
from fedq_core.sweeps.values import parse_values, suggested_values, typed
from fedq_core.teaching import theory
from tests.helpers import SAMPLES

SPEEDUP = fq.example("speedup")
AGENTS = {"agents": [4, 8, 16, 32, 64]}
SMALL = fq.example("paper").replace(steps=200, runs=4)


def test_linear_speedup_at_the_noise_floor():
    synchronous = SPEEDUP.replace(methods=["fedsynq"], eta=0.05, tau=2, steps=2500, runs=100)
    fits = fq.speedup(fq.sweep(SPEEDUP.replace(runs=100), AGENTS))
    fits |= fq.speedup(fq.sweep(synchronous, {"K": [2, 4, 8, 16, 32, 64]}))
    assert set(fits) == {"eqavg", "imavg", "fedsynq"}
    for fit in fits.values():
        assert -1.25 < fit.slope < -0.75 and fit.low < fit.slope < fit.high and not fit.reasons


@pytest.mark.parametrize(
    ("changes", "slopes", "reason"),
    [
        ({"steps": 2000}, (-0.1, 0.1), "distance still to travel"),
        ({"tau": 200, "runs": 20}, (-0.75, 0), "long rounds"),
        ({"actions": 16, "steps": 2000}, (-0.5, 0.5), "distance still to travel"),
    ],
)
def test_a_missing_speedup_is_explained(changes, slopes, reason):
    for fit in fq.speedup(fq.sweep(SPEEDUP.replace(**changes), AGENTS)).values():
        assert slopes[0] < fit.slope < slopes[1] and reason in str(fit)


def test_steps_fall_with_k_only_if_eta_is_scaled():
    base, agents = SPEEDUP.replace(agents=4, tau=1, steps=12_000), {"agents": [4, 16, 64]}
    fixed = fq.sweep(base, agents)["steps_to_target"]
    assert fixed.max() < 1.1 * fixed.min()
    for fit in fq.speedup(fq.sweep(base, agents, scale_eta=True)).values():
        assert fit.slope == pytest.approx(-1, abs=0.15)


def test_heterogeneity_hurts_equal_averaging_only():
    results = fq.sweep(fq.example("price"), {"heterogeneity": [0, 1]}, tuned=True)
    assert results["c_het"].tolist() == pytest.approx([1, 1, 20, 20])
    errors = results.pivot(index="heterogeneity", columns="method", values="error")
    growth = errors.loc[1] / errors.loc[0]
    assert growth["eqavg"] >= 1.8 and growth["imavg"] <= 1.2


def test_a_sweep_over_eta_draws_once_and_keeps_what_misses_the_target(monkeypatch):
    passes, simulate = [], run_results.drive
    monkeypatch.setattr(run_results, "drive", lambda *a, **k: passes.append(1) or simulate(*a, **k))
    results = fq.sweep(SMALL.replace(seed=91, steps=2000), {"eta": [0.001, 0.1, 0.2]})
    assert passes == [1]
    assert results["eta_used"].tolist() == [0.001, 0.001, 0.1, 0.1, 0.2, 0.2]
    assert results["steps_to_target"].tolist()[:2] == [math.inf] * 2


@pytest.mark.parametrize(
    ("vary", "options", "message"),
    [
        ({"tua": [1]}, {}, "Did you mean 'tau'"),
        ({"tau": []}, {}, "one list of values"),
        ({"tau": [1, 0]}, {}, "τ must"),
        ({"eta": [0.1]}, {"tuned": True}, "cannot be tuned"),
        ({"tau": [1]}, {"scale_eta": True}, "needs a sweep over agents"),
        ({"K": [1000]}, {"scale_eta": True}, "at most 1"),
    ],
)
def test_refusals(vary, options, message):
    with pytest.raises(fq.InputError, match=message):
        fq.sweep(SMALL, vary, **options)


def test_a_folder_of_version_1_resumes(tmp_path):
    folder = shutil.copytree(SAMPLES / "study-v1", tmp_path / "study")
    point = folder / "points/00000.json"
    stored = json.loads(point.read_text())
    stored["rows"][0]["error"] = 123.0  # shows that the point is read, not computed
    point.write_text(json.dumps(stored))
    study = json.loads((folder / "study.json").read_text())
    del study["experiment"]["target"]  # as if a later release had added this setting
    (folder / "study.json").write_text(json.dumps(study))
    results = fq.sweep(
        fq.Experiment.load(folder / "experiment.json"), {"tau": [10, 20]}, out=folder
    )
    assert results["error"][0] == 123 and results["tau"].unique().tolist() == [10, 20]
    assert not results["error"].isna().any()


def test_theory():
    federation = federation_of(SMALL)
    orders = {order.name: order for order in theory.orders(SMALL, federation, t_mix=1)}
    equal, importance = orders["EqAvg (Theorem 2)"], orders["ImAvg (Theorem 3)"]
    assert importance.value == pytest.approx(1e5 / (20 * federation.coverage.mu_avg))
    assert equal.value / importance.value == pytest.approx(20)
    assert importance.tau_range == pytest.approx((1, 0.025 / (4 * 0.05)))
    assert [order.value for order in orders.values()][:4] == pytest.approx(
        [4e5, 2e5, math.inf, math.inf]
    )
    assert theory.broken_assumptions(SMALL.replace(q0="zeros"), federation, 1) == []
    cliff = SMALL.replace(environment={"kind": "gymnasium", "name": "CliffWalking"})
    broken = " ".join(theory.broken_assumptions(cliff, federation_of(cliff), math.inf))
    assert all(word in broken for word in ("−100", "ergodic", "μ_avg = 0", "its own"))


@pytest.fixture
def saved(tmp_path):
    SMALL.save(path := tmp_path / "experiment.json")
    return str(path)


def test_example_and_inspect(capsys):
    assert main(["example", "paper"]) == 0
    assert fq.Experiment.from_json(capsys.readouterr().out) == fq.example("paper")
    assert main(["inspect", str(SAMPLES / "mdp-v1.csv"), "--gamma", "0"]) == 0
    assert "V* from the start: 0.750000" in capsys.readouterr().out


def test_run_and_sweep_commands(saved, tmp_path, capsys):
    assert main(["run", saved, "--out", str(tmp_path / "run")]) == 0
    curves = pd.read_csv(tmp_path / "run/curves.csv", converters={"mean": float})
    assert curves["mean"].tolist() == fq.run(SMALL).curves()["mean"].tolist()

    sweep = ["sweep", saved, "--out", str(out := tmp_path / "sweep"), "--vary", "tau=1,10"]
    assert main([*sweep, "--vary", "K=20,40"]) == 0
    assert len(pd.read_csv(out / "results.csv")) == 8 and len(pd.read_csv(out / "runs.csv")) == 32
    assert fq.Experiment.load(out / "experiment.json") == SMALL
    assert "10 & 40 & " in (out / "table.tex").read_text()
    assert json.loads((out / "versions.json").read_text())["numpy"] == np.__version__
    assert main(sweep) == 2
    assert "different study" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("example papr", "Did you mean 'paper'"),
        ("inspect missing.csv", "Cannot read"),
        ("run FILE", "required: --out"),
        ("run FILE --out FOLDER", "holds other files"),
        ("run FILE --out FILE", "Cannot write"),
        ("sweep FILE --out FOLDER/new --vary tau", "must read like"),
        ("sweep FILE --out FOLDER/new --vary tau=a", "numbers with commas"),
        ("handout FILE --out FILE", "would overwrite"),
        ("handout FILE --out FOLDER", "must name a file"),
        ("handout lessons --out FOLDER/no/such.html", "a folder that exists"),
        ("app --port 0", "--port must"),
        ("fly", "invalid choice"),
    ],
)
def test_errors_are_one_line(words, message, saved, tmp_path, capsys):
    arguments = [w.replace("FILE", saved).replace("FOLDER", str(tmp_path)) for w in words.split()]
    assert main(arguments) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1,500, 2,500", [1500, 2500]),
        ("300 1,000,000", [300, 10**6]),
        ("10,000", [10_000]),
        ("100,200,500", [100, 200, 500]),
        ("1,10, 50; 0.5", [1, 10, 50, 0.5]),
        ("0,0.005,1", [0, 0.005, 1]),
        ("50,100,200, 500", [50, 100, 200, 500]),
        ("500, 1,500, 10,000", [500, 1500, 10_000]),
        ("2,500, 1,500", [2500, 1500]),
        ("4, 16, All", [4, 16, None]),
    ],
)
def test_values_as_people_type_them(text, values):
    assert parse_values("T", text) == values


@pytest.mark.parametrize("text", ["1,000,2,000", "10, 50,100"])
def test_commas_that_could_mean_two_things_are_refused(text):
    with pytest.raises(fq.InputError, match="may mark thousands or part the values"):
        parse_values("T", text)


def test_typed_values_read_back_as_they_were():
    rng = np.random.default_rng(0)
    for _ in range(200):
        values = [*rng.integers(1, 2000, 3).tolist(), float(rng.random()), None]
        for comma in (", ", ","):
            assert parse_values("n", comma.join(typed("upload_top", x) for x in values)) == values


@pytest.mark.parametrize("changes", [{"faulty": 2}, {"agents": 1}, {"agents": 50, "faulty": 40}])
def test_every_suggested_value_can_be_run(changes):
    experiment = fq.Experiment(**changes)
    for name in experiment.settings():
        for value in parse_values(name, suggested_values(experiment, name)):
            assert experiment.replace(**{name: value}).value(name) == value
