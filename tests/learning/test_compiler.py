"""Numba's cache on disk."""

import importlib
import os
import shutil
import subprocess
import sys

import pytest
from numba.core.caching import IndexDataCacheFile

from fedq_core.learning.compiled import compiler, warmup
from tests.helpers import ROOT

INLINED = """
from compiler import compiled
answer = compiled(inline="always")(lambda: {})
"""
KERNEL = """
from compiler import compiled
from inlined import answer
kernel = compiled()(lambda: answer() + 1)
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A copy of the compiler, beside a kernel that inlines a function from another file."""
    (folder := tmp_path / "compiled").mkdir()
    shutil.copy(compiler.__file__, folder)
    (folder / "inlined.py").write_text(INLINED.format(1))
    (folder / "kernel.py").write_text(KERNEL)
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    return folder


def imported_afresh():
    kernel = importlib.import_module("kernel").kernel
    try:
        return kernel(), "loaded" if kernel.stats.cache_hits else "compiled"
    finally:
        del sys.modules["compiler"], sys.modules["inlined"], sys.modules["kernel"]


def python(program, **variables):
    command, env = [sys.executable, "-c", program], os.environ | variables
    return subprocess.check_output(command, cwd=ROOT, env=env, text=True).strip()


def test_the_cache_follows_inlined_code_and_survives_damage(folder):
    assert [imported_afresh() for _ in range(2)] == [(2, "compiled"), (2, "loaded")]
    (folder / "inlined.py").write_text(INLINED.format(2))
    assert imported_afresh() == (3, "compiled")
    for path in folder.rglob("*.nb[ic]"):
        path.write_bytes(path.read_bytes()[:40])
    assert [imported_afresh() for _ in range(2)] == [(3, "compiled"), (3, "loaded")]


def test_a_full_disk_costs_only_a_compilation(folder, monkeypatch):
    def save(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(IndexDataCacheFile, "save", save)
    assert [imported_afresh() for _ in range(2)] == [(2, "compiled")] * 2


def test_numba_itself_says_whether_the_kernels_are_on_disk(tmp_path):
    ask = "from fedq_core.learning.compiled import warmup; print(warmup.load_kernels())"
    assert python(ask, NUMBA_CACHE_DIR=str(tmp_path)) == "False"
    assert not list(tmp_path.rglob("*.nbc"))
    warmup.compile_kernels()
    assert python(ask) == "True"


def test_with_the_compiler_switched_off_numpy_takes_over():
    program = """
import fedq_core as fq
from fedq_core.learning.compiled import warmup
warmup.compile_in_background()
print(fq.simulate(fq.MDP.from_arrays([[[1]]], [[1]], 0), [[[1]]], eta=1, steps=1).q.max())
"""
    assert python(program, NUMBA_DISABLE_JIT="1") == "1.0"
