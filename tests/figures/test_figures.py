import numpy as np
import pytest

import fedq_core as fq
from fedq_core import plots
from fedq_core.experiment.environments import CATALOGUE
from fedq_core.figures import coverage
from fedq_core.figures.curves import error_curves
from fedq_core.figures.paper import paper_figure
from fedq_core.figures.printing import as_figure
from fedq_core.figures.sweeps import QUANTITIES
from fedq_core.runs.measures import AXES, MEASURES
from fedq_core.teaching import paper
from tests.helpers import METHODS, hostile_mdp

SHORT = fq.Experiment(steps=300, runs=3, methods=METHODS)


def pictures(run):
    return plots.coverage_maps(run), plots.error_maps(run)


@pytest.mark.parametrize("world", CATALOGUE)
def test_maps_of_every_environment_are_valid(world):
    run = fq.run(SHORT.replace(environment=CATALOGUE[world], steps=10))
    shares, errors = pictures(run)
    cover, live = run.coverage, run.coverage.live

    def drawn(figure):
        return {x for map_ in figure.select_traces("heatmap") for x in map_.customdata.ravel()}

    assert drawn(shares) >= set(cover.mu_mean[live])
    gaps = np.abs(run.results["imavg"].q - run.optimum.q).mean(axis=0)
    assert drawn(errors) >= set(gaps[live])


@pytest.mark.parametrize(("measure", "axis"), list(zip(MEASURES, AXES, strict=True)))
def test_curves_are_the_means(measure, axis):
    run = fq.run(SHORT)
    (line,) = plots.error_curves(run, measure, axis).select_traces({"name": "ImAvg"})
    result = run.results["imavg"]
    assert np.array_equal(line.x, getattr(result, axis))
    assert line.y == pytest.approx(getattr(result, measure).mean(axis=0))


@pytest.mark.parametrize(("count", "panels"), [(1, 1), (2, 1), (3, 2), (7, 2)])
def test_named_runs_are_compared_with_labels_that_do_not_overlap(count, panels):
    base = SHORT.replace(methods=["eqavg", "imavg"])
    runs = {f"<b>τ = {tau}": fq.run(base.replace(tau=tau)) for tau in range(1, count + 1)}
    figure = plots.error_curves(runs)
    lines = {trace.name: trace for trace in figure.select_traces({"mode": "lines"})}
    assert len(lines) == 2 * count and len({line.xaxis for line in lines.values()}) == panels
    for name, run in runs.items():
        line = lines[f"ImAvg, {name.replace('<b>', '&lt;b&gt;')}"]
        assert line.y == pytest.approx(run.results["imavg"].error.mean(axis=0))
    low, high = figure.layout.yaxis.range
    labels = [note for note in figure.layout.annotations if note.xref == "x"]
    heights = sorted((note.y - low) / (high - low) * 300 - note.ay for note in labels)
    assert len(labels) == 2 * count // panels and np.diff(heights).min() > 16


@pytest.mark.parametrize("wrong", [{}, {"a": 1}, None])
def test_curves_need_runs(wrong):
    with pytest.raises(fq.InputError, match="run must be a run, or map names to runs"):
        plots.error_curves(wrong)


def test_a_curve_of_zeros_gets_a_linear_axis():
    assert plots.error_curves(fq.run(SHORT.replace(goal_reward=0))).layout.yaxis.type == "linear"


def test_coverage_maps_hold_exact_values_and_tell_never_from_rare():
    run = fq.run(SHORT)
    together, *agents = plots.coverage_maps(run).select_traces("heatmap")
    at = np.array(together.text) == "state r1c2, action left"
    assert together.customdata[at].tolist() == [run.coverage.mu_mean[8, 3]]
    for own, mu in zip(agents, run.coverage.mu, strict=True):
        assert set(own.customdata[np.isfinite(own.z)]) == set(mu.ravel())
        assert own.z[own.customdata == 0].max() == 0 and own.z[own.customdata > 0].min() > 0.1


def test_a_map_holds_nothing_for_whole_rows_and_columns_of_wall():
    rows = ["#" * 400] * 400
    rows[7], rows[300] = "#..".ljust(400, "#"), ".G".rjust(400, "#")
    run = fq.run(SHORT.replace(map=rows, agents=2, steps=1))
    cells = plots.coverage_maps(run).data[0]
    column, row = np.searchsorted(cells.x, 398.1) - 1, np.searchsorted(cells.y, 300.5) - 1
    assert cells.text[row][column] == "state r300c398, action left" and cells.z.size < 200


def test_the_error_map_of_agents_that_never_merge_says_whose_table_it_is():
    run = fq.run(SHORT.replace(methods=["imavg", "alone"]))
    titles = [note.text for note in plots.error_maps(run).layout.annotations]
    assert titles == ["<b>ImAvg</b>", "<b>Alone: the mean of the agents' tables</b>"]


@pytest.mark.parametrize(("states", "labelled"), [(6, 6), (500, 5)])
def test_a_matrix_has_the_labels_that_fit_at_their_rows_and_columns(states, labelled):
    run = fq.run(SHORT.replace(environment={"kind": "riverswim", "states": states}, steps=1))
    figure = plots.coverage_maps(run)
    cells, columns, rows = figure.data[0], figure.layout.xaxis, figure.layout.yaxis
    assert len(columns.ticktext) * len(rows.ticktext) == 2 * labelled
    for x, column in zip(columns.tickvals, columns.ticktext, strict=True):
        for y, row in zip(rows.tickvals, rows.ticktext, strict=True):
            name = cells.text[np.searchsorted(cells.y, y) - 1][np.searchsorted(cells.x, x) - 1]
            assert {column.split()[-1], row.split()[-1]} <= set(name.replace(",", "").split())


def test_a_thousand_agents_stay_readable():
    policies = [{"kind": "uniform"}] * 1000
    policies[777] = {"kind": "action", "action": "0"}
    federation = fq.run(fq.example("paper").replace(policies=policies, steps=1, runs=1)).federation
    assert coverage.agents_to_draw(federation) == [*range(19), 777]


def test_labels_stay_text():
    run = fq.run(
        SHORT.replace(environment=hostile_mdp()), {"<b>x</b>": lambda tables, *_: tables[:, 0]}
    )
    for figure in (*pictures(run), plots.error_curves(run)):
        text = str([figure.to_dict()["data"]])
        assert "<b>x</b>" not in text and "&lt;b&gt;x&lt;/b&gt;" in text


@pytest.mark.parametrize("quantity", QUANTITIES)
def test_sweep_charts(quantity):
    base = fq.example("paper").replace(runs=3)
    results = fq.sweep(base, {"agents": [10, 20], "heterogeneity": [0, 1]})
    ours = results[results["method"] == "imavg"]
    values = ours[quantity].replace(np.inf, np.nan).to_numpy().reshape(2, 2)
    heatmap = plots.sweep_heatmap(results, "agents", "heterogeneity", "imavg", quantity)
    np.testing.assert_allclose(
        heatmap.data[0].z, values.T if quantity == "difference" else np.log10(values.T)
    )
    against_c_het = plots.sweep_chart(results[results["agents"] == 20], "c_het", quantity)
    (line,) = against_c_het.select_traces({"name": "ImAvg"})
    assert line.x == pytest.approx([1, 20]) and line.y == pytest.approx(values[1])
    chart = plots.sweep_chart(results[results["heterogeneity"] == 1], "agents", quantity)
    # Ten specialists leave half of the actions untried.
    assert sum(trace.yaxis == "y2" for trace in chart.data) == (2 if "target" in quantity else 0)


def test_the_papers_figure_4_shows_the_published_points():
    figure = as_figure(paper_figure(4, paper.reproduce(4, True)))
    (published,) = figure.select_traces({"name": "ImAvg, published"})
    assert published.y == pytest.approx([1.455, 2.365, 2.794, 2.997, 3.191])
    (computed,) = figure.select_traces({"name": "ImAvg"})
    errors = fq.sweep(paper.base_experiment(4, True), {"K": published.x.tolist()})
    assert computed.y == pytest.approx(
        errors[errors["method"] == "imavg"]["error"].to_numpy() ** -2
    )


@pytest.mark.parametrize(("steps", "side"), [(3000, "start"), (30_000, "end")])
def test_the_targets_label_is_where_no_curve_crosses_it(steps, side):
    run = fq.run(fq.example("blessing").replace(steps=steps, runs=2, methods=["imavg"]))
    assert error_curves({"": run})["layout"]["shapes"][0]["label"]["textposition"] == side
