"""Sweeps that lose a process half way."""

import subprocess
import sys
from contextlib import ExitStack

import pytest
from distributed import Client

import fedq_core as fq
from fedq_core.cli import main
from fedq_core.sweeps import workers
from tests.processes import FEDQ, free_port, running, wait_until

EXPERIMENT = fq.example("speedup").replace(runs=8)
TAUS = list(range(1, 17))


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    fq.sweep(EXPERIMENT, {"tau": TAUS}, out=(out := tmp_path_factory.mktemp("local")))
    return (out / "results.csv").read_text()


@pytest.fixture
def command(tmp_path):
    EXPERIMENT.save(path := tmp_path / "experiment.json")
    return [
        *FEDQ,
        "sweep",
        path,
        "--vary",
        f"tau={','.join(map(str, TAUS))}",
        "--out",
        tmp_path / "out",
    ]


def finished(tmp_path):
    return sorted((tmp_path / "out/points").glob("*.json"))


def test_a_killed_sweep_resumes(command, expected, tmp_path):
    with running(command):
        wait_until(lambda: len(finished(tmp_path)) >= 2)
    before = {path: path.stat().st_mtime_ns for path in finished(tmp_path)}
    assert len(before) < len(TAUS)
    subprocess.run(command, check=True, capture_output=True)
    assert (tmp_path / "out/results.csv").read_text() == expected
    assert {path: path.stat().st_mtime_ns for path in before} == before


def test_a_cluster_that_loses_a_worker(command, expected, tmp_path):
    port, quiet = free_port(), {"stderr": subprocess.DEVNULL, "cwd": tmp_path}
    address, dask = f"tcp://127.0.0.1:{port}", [sys.executable, "-m", "dask"]
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:
        stack.enter_context(running([*dask, "scheduler", "--port", port, *local], **quiet))
        worker = [*dask, "worker", address, "--nthreads", 1, "--no-nanny", *local]
        victim, _ = (stack.enter_context(running(worker, **quiet)) for _ in range(2))
        client = stack.enter_context(Client(address, timeout=60, set_as_default=False))
        client.wait_for_workers(2, timeout=60)
        sweep = stack.enter_context(running([*command, "--scheduler", address]))
        wait_until(lambda: finished(tmp_path))
        victim.kill()
        assert len(finished(tmp_path)) < len(TAUS)
        assert sweep.wait(120) == 0
        assert len(client.nthreads()) == 1
    assert (tmp_path / "out/results.csv").read_text() == expected


def test_an_unreachable_scheduler(command, monkeypatch, capfd):
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 0.3)
    address = f"tcp://127.0.0.1:{free_port()}"
    assert main([*map(str, command[len(FEDQ) :]), "--scheduler", address]) == 2
    (line,) = capfd.readouterr().err.splitlines()
    assert f"No Dask scheduler answers at '{address}'" in line
