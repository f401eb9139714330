"""A seed keeps its numbers. Those in samples/ are from releases 0c734bd and 2325d30."""

import json

import pytest

import fedq_core as fq
from fedq_core.experiment.presets import PRESETS
from fedq_core.learning.compiled import compiler
from fedq_core.runs import cache
from tests.helpers import ENGINES, SAMPLES
from tests.pinned import numbers

RELEASED = json.loads((SAMPLES / "numbers-v1.json").read_text())
RELEASED |= json.loads((SAMPLES / "numbers-v1-more.json").read_text())


# A preset at full length is slow in NumPy, which runs its shorter twin with every method.
CASES = [
    (engine, case)
    for engine in ENGINES
    for case in RELEASED
    if engine == "numba" or f"{case}, every method" not in RELEASED
]


@pytest.fixture
def engine(request):
    cache.shared().clear()
    if request.param == "numpy":
        compiler.busy.set()
    yield
    compiler.busy.clear()
    cache.shared().clear()


@pytest.mark.parametrize(("engine", "case"), CASES, indirect=["engine"])
def test_released_numbers_hold(engine, case):
    released = RELEASED[case]
    found = numbers(fq.Experiment.from_dict(released["experiment"]), released["tuned"])
    assert found == {
        name: pytest.approx(values, rel=0, abs=1e-9) for name, values in released["numbers"].items()
    }


@pytest.mark.parametrize("name", sorted(PRESETS.keys() & RELEASED))
def test_released_presets_stay_as_they_are(name):
    assert fq.example(name) == fq.Experiment.from_dict(RELEASED[name]["experiment"])
    assert fq.example() == fq.Experiment() == fq.example("territories")
