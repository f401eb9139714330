"""Figures and tables as they go into a paper."""

import os
import re
import shutil
import subprocess

import numpy as np
import plotly.graph_objects as go
import pytest
from plotly.colors import sample_colorscale

import fedq_core as fq
from fedq_core import plots
from fedq_core.figures.curves import error_curves
from fedq_core.figures.vectors import as_vectors
from tests.helpers import HOSTILE

SHORT = fq.example("blessing").replace(steps=1500, runs=4)
AWKWARD = [*HOSTILE, "a_b & 5% #1 {x} ~^\\ $", "[1] τ ≤ η Δ", "naïve Straße", "方法 🙂", "*\nx"]


def need(program):
    if not shutil.which(program):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"There is no {program} on PATH.")


def test_the_librarys_curves_lack_the_dashboards_commentary():
    run, words = fq.run(SHORT), "still falling|barely moved|target:"
    assert len(set(re.findall(words, str(error_curves({"": run}))))) == 3
    figure = plots.error_curves(run)
    assert not re.search(words, figure.to_json()) and len(figure.layout.annotations) == 3


def test_side_by_side_keeps_axes_and_titles_under_one_legend():
    left = plots.error_curves(fq.run(SHORT)).update_layout(title="Left")
    right = plots.sweep_chart(fq.sweep(SHORT, {"tau": [1, 100]}), "tau").update_layout(
        title="Right"
    )
    before = left.to_json(), right.to_json()
    both = plots.side_by_side(left, right)
    for figure, number in ((left, ""), (right, "2")):
        for axis in ("xaxis", "yaxis"):
            old, new = figure.layout[axis], both.layout[axis + number]
            assert (new.title, new.type, new.range) == (old.title, old.type, old.range)
            assert new.ticktext == old.ticktext
        assert both.layout[f"yaxis{number}"].anchor == f"x{number}"
        drawn = list(both.select_traces({"xaxis": f"x{number}"}))
        assert [list(each.y) for each in drawn] == [list(each.y) for each in figure.data]
    assert both.layout.xaxis.domain[1] < both.layout.xaxis2.domain[0]
    assert [note.text for note in both.layout.annotations] == ["Left", "Right"]
    assert [each.name for each in both.data if each.showlegend] == ["EqAvg", "ImAvg", "Alone"]
    assert (left.to_json(), right.to_json()) == before


def test_maps_side_by_side_keep_their_own_colour_scales():
    run = fq.run(SHORT.replace(map=["..#", "..G"], agents=2))
    both = plots.side_by_side(plots.coverage_maps(run), plots.error_maps(run))
    assert {each.coloraxis for each in both.select_traces("heatmap")} == {"coloraxis", "coloraxis2"}
    assert both.layout.coloraxis.colorbar.x < 0.5 < both.layout.coloraxis2.colorbar.x
    assert both.layout.yaxis2.scaleanchor == "x2" and both.layout.shapes[-1].xref == "x6"
    with pytest.raises(fq.InputError, match="takes Plotly figures"):
        plots.side_by_side(both, run)


def test_a_map_as_shapes_has_each_cell_in_its_place_and_colour():
    z = np.random.default_rng(0).choice([0, 0.25, 0.5, 1, np.nan], (5, 7))
    figure = go.Figure(go.Heatmap(z=z, colorscale="viridis", zmin=0, zmax=1))
    painted = {}
    for shape in as_vectors(figure).layout.shapes:
        for box in re.findall(r"M(\S+?),(\S+?)H(\S+?)V", shape.path):
            left, row, right = (round(float(edge) + 0.5) for edge in box)
            painted |= {(row, column): shape.fillcolor for column in range(left, right)}
    assert set(painted) == set(zip(*np.nonzero(~np.isnan(z)), strict=True))
    for place, colour in painted.items():
        (expected,) = sample_colorscale("viridis", [z[place]])
        ours, theirs = (list(map(float, re.findall(r"[\d.]+", x))) for x in (colour, expected))
        assert ours[:3] == pytest.approx(theirs, abs=1)


def test_a_coverage_map_saves_as_a_pdf_with_no_bitmap(tmp_path):
    need("chromium")
    figure = plots.coverage_maps(fq.run(SHORT))
    plots.save(figure, tmp_path / "maps.pdf")
    written = (tmp_path / "maps.pdf").read_bytes()
    assert written.startswith(b"%PDF") and b"/Subtype /Image" not in written
    with pytest.raises(fq.InputError, match="The file's ending"):
        plots.save(figure, tmp_path / "maps.doc")


def test_a_table_has_the_summarys_numbers_and_marks_only_a_clear_winner():
    run = fq.run(SHORT)
    table = plots.latex_table(run)
    rows = re.findall(r"(\w+) & 0.2 & (\{\\boldmath)?\$([\d.]+) \\pm ([\d.]+)", table)
    for (label, bold, mean, half), row in zip(rows, run.summary().itertuples(), strict=True):
        assert label.lower() == row.method and bool(bold) == (label == "ImAvg")
        assert float(mean) == pytest.approx(row.error, abs=0.005)
        assert 0 <= float(half) - (row.error_high - row.error) < 0.01
    assert len(table.splitlines()) < 16
    assert "boldmath" not in plots.latex_table(fq.run(SHORT.replace(agents=1)))


def test_tables_compile_whatever_the_names(tmp_path):
    need("pdflatex")
    rules = dict.fromkeys(AWKWARD, lambda tables, *_: tables[:, 0])
    brief = SHORT.replace(steps=300)
    tables = [
        fq.run(brief, rules),
        fq.run(brief.replace(runs=1, goal_reward=1e12, eta=1e-6)),
        fq.run(brief.replace(goal_reward=0)),
        dict.fromkeys(AWKWARD, fq.run(brief)) | {"one": fq.run(brief.replace(methods=["pooled"]))},
        fq.sweep(brief, {"upload_top": [4, None], "eta": [1e-6, 0.2], "exact_targets": [1]}),
    ]
    body = "".join(map(plots.latex_table, tables))
    source = rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}"
    (tmp_path / "paper.tex").write_text(source, encoding="ascii")
    command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", "paper.tex"]
    subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    log = (tmp_path / "paper.log").read_text(errors="replace")
    assert "Output written on paper.pdf" in log, log[-1500:]
