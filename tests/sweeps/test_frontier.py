import re

import numpy as np
import pandas as pd
import pytest

import fedq_core as fq
from fedq_core import plots
from fedq_core.cli import main
from fedq_core.experiment.experiment import ETAS
from fedq_core.explain.advice import advice
from fedq_core.sweeps.frontier import efficient
from fedq_core.sweeps.study import Study

BLESSING = fq.example("blessing")
TAUS = {"tau": [10, 100, 1000]}


def test_tuning_for_steps_is_about_the_quickest_and_quicker_than_tuning_for_error():
    e, seeds = BLESSING.replace(methods=["imavg"], tau=30), {"seed": range(8)}
    by_steps, by_error = (
        fq.sweep(e, seeds, tuned=aim)["steps_to_target"] for aim in ("steps", True)
    )
    fixed = fq.sweep(e, seeds | {"eta": ETAS}).groupby("eta")["steps_to_target"].mean()
    assert by_steps.mean() <= 1.1 * fixed.min() and by_steps.mean() < 0.7 * by_error.mean()
    assert fq.tune(e, tuned="steps")["eta"][0] == fq.run(e, tuned="steps").methods["imavg"].eta


def test_where_no_rate_reaches_the_target_the_error_decides():
    e = BLESSING.replace(methods=["eqavg"], steps=900)
    assert fq.tune(e, tuned="steps").equals(fq.tune(e))
    with pytest.raises(fq.InputError, match=r"tuned must be True, False, 'steps' .* but is 'fast'"):
        fq.sweep(e, TAUS, tuned="fast")


@pytest.mark.parametrize("seed", range(20))
def test_the_efficient_points_are_those_that_none_beats(seed):
    costs = np.random.default_rng(seed).choice([1, 2, 3, 4, 5, 6, np.inf], (12, 2))
    costs[np.isinf(costs).any(axis=1)] = np.inf
    found = efficient(pd.DataFrame(costs, columns=["steps_to_target", "uploads_to_target"]))
    finite = {tuple(row) for row in costs if np.isfinite(row).all()}
    unbeaten = {
        a for a in finite if not any(b != a and b[0] <= a[0] and b[1] <= a[1] for b in finite)
    }
    assert sorted(map(tuple, found.to_numpy())) == sorted(unbeaten)


def test_the_advice_names_the_quickest_and_the_cheapest():
    results = fq.sweep(BLESSING, TAUS, tuned="steps")
    verdict, *notes = advice(Study.checked(BLESSING, TAUS, tuned="steps"), results)
    assert verdict.startswith("The cheapest way to 10% of the first error is")
    named = re.findall(r"(\w+) at τ = ([\d,]+), η = [\d.]+: ([\d,]+)", verdict + notes[0])
    for (label, tau, cost), column in zip(
        named, ("uploads_to_target", "steps_to_target"), strict=True
    ):
        row = results.loc[results[column].idxmin()]
        assert (label.lower(), tau, cost) == (
            row["method"],
            f"{row['tau']:,}",
            f"{row[column]:,.0f}",
        )
    sure = results.loc[results["uploads_to_target"].idxmin(), "runs_reached"]
    assert (
        sure < 8 and f"The cheapest gets there on average, but in only {sure} of 8 runs." in notes
    )
    assert f"{np.isinf(results['steps_to_target']).sum()} of 9 miss the target" in notes[-1]
    line = plots.sweep_chart(results, "uploads_to_target", "steps_to_target").data[0]
    assert list(line.x) == efficient(results)["uploads_to_target"].tolist()


def test_the_command_line_takes_the_new_settings(tmp_path, capsys):
    BLESSING.replace(methods=["imavg", "median"], runs=2).save(path := tmp_path / "e.json")
    vary = ["--vary", "attendance=0.5,1", "--vary", "upload_top=16"]
    assert main(["sweep", str(path), *vary, "--tune-steps", "--out", str(tmp_path / "out")]) == 0
    assert "The cheapest way" in capsys.readouterr().out
    assert len(pd.read_csv(tmp_path / "out/results.csv")) == 4
