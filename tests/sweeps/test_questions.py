"""The questions of the Sweeps page, their maps, and the scripts that draw the same."""

import re

import numpy as np
import pytest
from scipy import stats

import fedq_core as fq
from fedq_core import plots
from fedq_core.explain.sweep import more_agents_verdict, who_wins_verdict
from fedq_core.figures.printing import as_figure
from fedq_core.figures.study import WINNERS, study_figures, study_plots, sweep_script
from fedq_core.figures.style import log_ticks, plain
from fedq_core.figures.sweeps import QUANTITIES
from fedq_core.jobs import run_study
from fedq_core.sweeps import questions
from fedq_core.sweeps.contests import contests
from fedq_core.sweeps.frontier import FRONTIER
from fedq_core.sweeps.study import Study

BLESSING = fq.example("blessing").replace(methods=["eqavg", "imavg"])
SHORT = BLESSING.replace(steps=600, runs=3)


def cells(figure):
    """By point: the name of its legend entry, and its text."""
    return {
        tuple(point): (bars.legendgroup, text)
        for bars in figure.select_traces("bar")
        for point, text in zip(bars.customdata or (), bars.text or (), strict=True)
    }


def check_map(results):
    """The map and its verdict against SciPy's paired test. Returns each cell's winner and ratio."""
    drawn, found = cells(plots.who_wins(results, "heterogeneity", "tau", "eqavg", "imavg")), {}
    for point, rows in results.groupby(["heterogeneity", "tau"]):
        equal, importance = map(np.array, rows["final_errors"])
        ratio, (group, text) = equal.mean() / importance.mean(), drawn.pop(point)
        if stats.ttest_rel(equal, importance).pvalue < 0.05:
            found[point] = "ImAvg" if ratio > 1 else "EqAvg", max(ratio, 1 / ratio)
            assert group == f"{found[point][0]} wins"
            factor, name = plain(text).split("×\n")
            assert name == found[point][0]
            assert float(factor) == pytest.approx(found[point][1], rel=0.05)
        else:
            assert (group, text) == ("tie", "")
    verdict = who_wins_verdict(contests(results, "eqavg", "imavg"))
    counts = {name: int(count) for name, count in re.findall(r"(\w+) wins (\d+)", verdict)}
    winners = [name for name, _ in found.values()]
    assert not drawn and counts == {name: winners.count(name) for name in winners}
    return found


def test_the_map_of_the_blessing_has_the_price_of_equal_votes_in_its_corner():
    found = check_map(fq.sweep(BLESSING, {"h": [0, 0.5, 1], "tau": [30, 1000]}, tuned=True))
    winner, ratio = found.pop((1, 1000))
    assert winner == "ImAvg" and ratio > 10
    assert all(other < 2 for _, other in found.values())


def test_the_map_of_the_large_frozen_lake_says_what_its_numbers_say():
    lake = BLESSING.replace(environment={"kind": "gymnasium", "name": "FrozenLake8x8"})
    assert check_map(fq.sweep(lake, {"h": [0, 1], "tau": [30, 1000]}, tuned=True))


def test_one_run_and_one_agent_have_only_ties():
    for experiment, words in ((SHORT.replace(runs=1), "One run"), (SHORT.replace(K=1), "any of")):
        results = fq.sweep(experiment, {"h": [0, 1], "tau": [10, 300]})
        assert {group for group, _ in cells(plots.who_wins(results, "h", "tau")).values()} == {
            "tie"
        }
        assert words in who_wins_verdict(contests(results, "eqavg", "imavg"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("tau", "tau"), "two settings"),
        (("tau", "error"), "A swept setting"),
        (("K", "tau", "imavg", "imavg"), "two methods"),
        (("K", "tau", "imavg", "alone"), "A method"),
    ],
)
def test_a_map_that_cannot_be_drawn_is_refused(arguments, message):
    with pytest.raises(fq.InputError, match=message):
        plots.who_wins(fq.sweep(SHORT, {"K": [2, 4], "tau": [10, 20]}), *arguments)


def test_a_map_holds_the_users_experiment_and_begins_with_it():
    own = fq.example("blessing").replace(heterogeneity=0.42, tau=7, upload_top=None)
    for up in ("tau", "upload_top"):
        study = questions.who_wins(own, "heterogeneity", up, questions.usual_rivals(own))
        order = questions.nearest_first(study)
        assert study.experiments[order[0]] == own.replace(methods=["eqavg", "imavg"])
        assert sorted(order) == list(range(study.size))


def test_more_agents_are_said_to_help_only_by_a_paired_interval():
    results = fq.sweep(BLESSING.replace(methods=["eqavg", "imavg", "fedsynq"]), {"K": [36, 1]})
    many, few = (rows["error"].tolist() for _, rows in results.groupby("agents", sort=False))
    assert more_agents_verdict(results).startswith(
        f"From K = 1 to 36, EqAvg's error rises from {few[0]:.2g} to {many[0]:.2g}; "
        f"ImAvg's falls from {few[1]:.2g} to {many[1]:.2g}; "
    )
    alike = fq.sweep(SHORT.replace(focus=0, methods=["alone"]), {"K": [8, 9]})
    assert "does not clearly change" in more_agents_verdict(alike)


def test_a_fall_that_stops_is_not_passed_off_as_linear_speedup():
    results = fq.sweep(BLESSING.replace(methods=["imavg"]), {"K": [1, 2, 4, 9, 18, 36]})
    late = np.polyfit(np.log(results["agents"][2:]), np.log(results["mse"][2:]), 1)[0]
    said = re.search(
        r"near the ideal −1, but from K = 4 on it is only (\S+)", str(fq.speedup(results)["imavg"])
    )
    assert float(said[1].replace("−", "-")) == pytest.approx(late, abs=0.005) and late > -0.5


@pytest.mark.parametrize("vary", [{"tau": [10, 50]}, {"upload_top": [4, None], "K": [2, 4]}])
def test_the_script_draws_what_the_page_draws(vary, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (experiment := SHORT.replace(target=0.9)).save("experiment.json")
    study = Study.checked(experiment, vary)
    results = run_study(study, None, None, None)
    for shown in (*QUANTITIES, FRONTIER, *[WINNERS] * (len(vary) == 2)):
        exec(sweep_script(study, study_plots(study, shown, results)), made := {})
        page = [
            x for chart in study_figures(study, results, [shown]) for x in as_figure(chart).data
        ]
        assert len(made["figure"].data) == len(page) > 0
        for ours, theirs in zip(made["figure"].data, page, strict=True):
            key = "z" if ours.type == "heatmap" else "y"
            np.testing.assert_equal(ours[key], theirs[key])
    exec(sweep_script(study, None), made := {})
    assert [run.experiment for run in made["runs"].values()] == study.experiments


def test_all_has_a_place_on_an_axis():
    results = fq.sweep(SHORT, {"upload_top": [4, 16, None], "K": [2]})
    assert plots.sweep_chart(results, "upload_top").layout.xaxis.ticktext == ("4", "16", "all")
    assert (
        plots.sweep_heatmap(results, "upload_top", "K", "imavg").layout.xaxis.ticktext[-1] == "all"
    )


def test_a_difference_is_centred_on_zero_and_never_taken_from_itself():
    study = Study.checked(
        SHORT.replace(methods=["eqavg", "imavg", "alone"]), {"K": [2, 4], "tau": [9]}
    )
    maps = study_figures(study, run_study(study, None, None, None), ["difference"])
    assert [each["layout"]["title"]["text"][:5] for each in maps] == ["ImAvg", "Alone"]
    for (trace,) in (each["data"] for each in maps):
        assert trace["zmax"] == -trace["zmin"] == np.abs(trace["z"]).max()


def test_where_nothing_reaches_the_target_the_errors_are_drawn():
    study = Study.checked(SHORT, {"tau": [10, 50]}, tuned="steps")
    results = run_study(study, None, None, None)
    assert np.isinf(results["steps_to_target"]).all()
    for shown in (FRONTIER, "steps_to_target"):
        (chart,) = study_figures(study, results, [shown])
        assert chart["layout"]["yaxis"]["title"]["text"] == "Final error"


def test_a_narrow_logarithmic_axis_has_whole_labels():
    rng = np.random.default_rng(0)
    for low, ratio in zip(10 ** rng.uniform(-4, 6, 200), rng.uniform(1.01, 5, 200), strict=True):
        ticks = log_ticks(np.array([low, low * ratio]))
        assert 2 <= sum(low <= tick <= low * ratio for tick in ticks["tickvals"]) <= 7
        assert len(set(ticks["ticktext"])) == len(ticks["tickvals"])
