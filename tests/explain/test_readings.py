import numpy as np
import pytest
from scipy import stats

import fedq_core as fq
from fedq_core.base.words import readable
from fedq_core.explain.run import run_caveats
from fedq_core.explain.sweep import more_agents_verdict, sweep_findings, sweep_verdict
from fedq_core.figures.curves import error_curves
from fedq_core.jobs import run_study
from fedq_core.runs.measures import turns_up
from fedq_core.runs.statistics import mean_interval
from fedq_core.sweeps.study import Study


def test_intervals_are_students():
    values = np.random.default_rng(0).normal(size=7)
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert mean_interval(values)[1:] == pytest.approx((expected.low, expected.high))


def test_two_runs_do_not_pass_a_steep_curve_as_level():
    assert fq.run(fq.Experiment(runs=2, steps=10_000, seed=2)).trends["imavg"] != "level"


def test_a_level_curve_is_seldom_given_a_trend():
    floor = fq.example("speedup").replace(agents=4, eta=0.2, steps=6000, methods=["eqavg"])
    trends = [fq.run(floor.replace(seed=seed)).trends["eqavg"] for seed in range(300)]
    false_alarms = trends.count("falling") + trends.count("rising")
    assert false_alarms <= stats.binom.ppf(0.999, 300, 0.01)


@pytest.mark.parametrize(
    ("value", "digits", "text"),
    [
        (12345.6, 3, "12,346"),
        (1.234567e-5, 3, "1.2×10⁻⁵"),
        (1.234567e9, 6, "1.23457×10⁹"),
        (np.float64("-inf"), 3, "−∞"),
    ],
)
def test_figures(value, digits, text):
    assert readable(value, digits) == text


def test_rounding_is_no_difference_between_methods():
    study = Study.checked(fq.Experiment(steps=3000, runs=20), {"agents": [1, 9]})
    results = run_study(study, None, None, None)
    assert not results[results["agents"] == 1]["difference"].any()
    expected = "ImAvg's error ends below EqAvg's at K = 9; the same as EqAvg's at K = 1."
    assert expected in sweep_findings(study, results)


@pytest.mark.parametrize(
    "changes", [{"goal_reward": 0}, {"world_heterogeneity": 1, "eta": 0.5}, {"attendance": 0.1}]
)
def test_the_theory_is_not_held_against_a_run_that_it_does_not_cover(changes):
    notes = run_caveats(fq.run(fq.Experiment().replace(**changes)))
    assert not any("ImAvg does not end" in note for note in notes)


def test_a_slow_noisy_fall_is_not_level():
    absent = fq.example("blessing").replace(attendance=0.1, methods=["imavg"])
    assert fq.run(absent.replace(steps=30_000)).summary()["error"][0] < 2
    assert "level" not in {fq.run(absent.replace(seed=seed)).trends["imavg"] for seed in range(8)}


def test_an_error_that_falls_as_one_over_root_t_is_not_level():
    model = fq.example("blessing").replace(methods=["model"])
    trends = [fq.run(model.replace(seed=seed)).trends["model"] for seed in range(20)]
    assert trends.count("level") <= stats.binom.ppf(0.999, 20, 0.05)
    assert trends.count("falling") > len(trends) / 2


def test_tuned_methods_are_said_to_differ_in_eta():
    tuned = fq.run(fq.Experiment(runs=2), tuned=True)
    assert "The methods differ in η" in " ".join(run_caveats(tuned))


def test_a_curve_that_climbs_again_is_labelled_so_and_a_noisy_floor_seldom_is():
    overshoot = fq.run(fq.example("boaster").replace(faulty=0, methods=["median"]))
    mean = overshoot.results["median"].error.mean(axis=0)
    assert mean[-1] > 1.3 * mean.min()
    assert "turning up" in error_curves({"": overshoot})["layout"]["annotations"][0]["text"]
    floor = fq.example("speedup").replace(agents=4, eta=0.2, steps=6000, methods=["eqavg"])
    errors = (fq.run(floor.replace(seed=seed)).results["eqavg"].error for seed in range(100))
    assert sum(turns_up(error.mean(axis=0)) for error in errors) <= stats.binom.ppf(
        0.999, 100, 0.01
    )


def test_a_curve_that_has_turned_is_not_still_falling():
    run = fq.run(fq.Experiment(methods=["imavg"], eta=0.1, steps=50_000, runs=6))
    assert run.results["imavg"].error.mean(axis=0).argmin() < 160 and run.trends["imavg"] == "level"


@pytest.mark.parametrize(
    ("changes", "phrase"),
    [({}, None), ({"eta": 0.5}, "the most that EqAvg can pay")],
)
def test_a_price_that_is_not_paid_is_explained(changes, phrase):
    notes = " ".join(
        run_caveats(fq.run(fq.Experiment(steps=50_000 if changes else 30_000, **changes)))
    )
    assert phrase in notes if phrase else notes == ""


def test_a_sweeps_verdict_gives_the_ratio_at_its_ends():
    study = Study.checked(fq.example("blessing"), {"heterogeneity": [0, 0.75, 1]}, tuned=True)
    results = run_study(study, None, None, None)
    errors = results.pivot(index="heterogeneity", columns="method", values="error")
    low, high = (errors["eqavg"] / errors["imavg"])[[0, 1]]
    assert sweep_verdict(study, results) == (
        f"As heterogeneity goes from 0 to 1, EqAvg's final error goes from {low:.2g} to "
        f"{high:.2g} times ImAvg's."
    )
    unfinished = " ".join(sweep_findings(study, results[results["heterogeneity"] > 0.6]))
    assert (
        "every point" not in unfinished
        and "above EqAvg's at heterogeneity = 0.75 and 1" in unfinished
    )


def test_a_sweeps_verdict_is_about_what_is_shown():
    study = Study.checked(fq.example("blessing"), {"tau": [10, 300]})
    results = run_study(study, None, None, None)
    for column, words in (("steps_to_target", "steps"), ("uploads_to_target", "numbers uploaded")):
        row = results.loc[results[column].idxmin()]
        assert sweep_verdict(study, results, column).startswith(
            f"ImAvg at τ = {row['tau']}, η = 0.2 reaches 10% of the first error with the fewest "
            f"{words}, {row[column]:,.0f}"
        )
    assert "error" in sweep_verdict(study, results, "error")


def test_a_sweeps_verdict_quotes_the_kind_of_error_that_is_drawn():
    study = Study.checked(fq.example("blessing"), {"gamma": [0.5, 0.9]})
    results = run_study(study, None, None, None)
    imavg = results[results["method"] == "imavg"]
    for column, noun in (("normalised_error", "normalised error"), ("mse", "mean squared error")):
        said = sweep_verdict(study, imavg, column)
        assert f"final {noun} is between {readable(imavg[column].min())} at" in said
        assert f"and {readable(imavg[column].max())} at" in said
        assert noun in sweep_verdict(study, results, column)
    by_agents = fq.sweep(fq.example("blessing").replace(methods=["imavg"]), {"K": [1, 9]})
    few, many = (readable(each, 2) for each in by_agents["mse"])
    assert f"mean squared error falls from {few} to {many}" in more_agents_verdict(by_agents, "mse")


def test_one_run_is_never_called_noise_and_one_method_has_a_verdict():
    study = Study.checked(fq.example("blessing"), {"runs": [1, 8]})
    results = run_study(study, None, None, None)
    assert sweep_findings(study, results)[0] == (
        "ImAvg's error ends below EqAvg's at runs = 8; below EqAvg's in a single run at runs = 1."
    )
    rows = results[results["method"] == "imavg"]
    assert f"between {readable(rows['error'].min())} at runs" in sweep_verdict(study, rows)


def test_sweeps_speak_of_the_values_that_they_ran_at():
    study = Study.checked(fq.Experiment(steps=1), {"K": [2, 9], "eta": [0.09]}, scale_eta=True)
    assert study.point_name(0) == "K = 2, η = 0.02"
    assert study.title("eta") == "Learning rate η at K = 9"
    assert Study.checked(fq.Experiment(), {"T": [1e6]}).point_name(0) == "T = 1,000,000"
