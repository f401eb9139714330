import re
import runpy
import shlex

import numpy as np
import pytest

import fedq_core as fq
from fedq_core.cli import main
from fedq_core.learning import methods
from fedq_core.teaching.lessons import lesson_files
from tests.helpers import ROOT

PAGES = {path.name: path for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[name].read_text(encoding="utf-8"), re.S)


@pytest.mark.parametrize("name", [name for name in PAGES if blocks(name, "python")])
def test_examples_run(name, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "examples.py").write_text("\n".join(blocks(name, "python")), encoding="utf-8")
    runpy.run_path("examples.py", run_name="__main__")
    for line in "".join(blocks(name, "sh")).splitlines():
        if line.startswith("fedq "):
            command, _, target = line.partition(" > ")
            capsys.readouterr()
            assert main(shlex.split(command)[1:]) == 0
            if target:
                (tmp_path / target).write_text(capsys.readouterr().out)


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    text = PAGES[name].read_text(encoding="utf-8")
    targets = re.findall(r"\]\((?!http)([^)#]+)", text)
    assert [target for target in targets if not (PAGES[name].parent / target).exists()] == []
    assert set(re.findall(r"lesson=([a-z-]+)", text)) <= {*lesson_files(), "slip"}


def test_the_answers_to_the_exercises():
    cover = fq.run(fq.Experiment(off=[0], steps=1)).coverage
    assert cover.uncovered.sum(axis=0).tolist() == [4, 0, 0, 4]  # up and left

    few, many = (fq.run(fq.example("paper").replace(K=K, T=1)).coverage for K in (10, 40))
    assert (few.mu_avg, many.c_het) == (0, pytest.approx(20))

    visits = np.array([2, 0]).reshape(1, 2, 1, 1)
    for weights, step in ((methods.equal_weights, 0.375), (methods.importance_weights, 0.6)):
        assert (weights(visits, 0.5) * (1 - 0.5**visits)).sum() == pytest.approx(step)

    for steps, low, high in ((40_000, -1.4, -0.9), (2000, -0.05, 0.05)):
        results = fq.sweep(fq.example("speedup").replace(T=steps), {"K": [4, 8, 16, 32]})
        assert all(low < fit.slope < high for fit in fq.speedup(results).values())

    assert fq.run(fq.Experiment(steps=100)).summary()["uploads"].tolist() == [1296, 2592, 0]

    blessing = fq.example("blessing").replace(steps=1)
    even, loose = (fq.run(blessing.replace(**{dial: 0.5})).coverage for dial in ("h", "focus"))
    assert (round(even.mu_avg, 4), even.c_het) == (0.0044, pytest.approx(5))
    assert round(loose.mu_avg, 4) != 0.0044
