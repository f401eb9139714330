"""This checkout against the last release, each in a process of its own, taking turns."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median

from benchmarks import baseline
from benchmarks.timing import report

RELEASE = "2325d30"
ROOT = Path(__file__).parents[1]
# Reads a workload, a method and an engine from each line, and answers with the seconds taken.
WORKER = """
import sys, time
import fedq_core as fq
from benchmarks import baseline

for line in sys.stdin:
    name, method, engine = line.split()
    P, r, policies, tau, steps, runs = baseline.workload(name)
    settings = dict(eta=0.1, tau=tau, steps=steps, runs=runs, engine=engine)
    if method == "fedsynq":
        settings["steps"] = max(1, steps // r.size)
    begin = time.perf_counter()
    fq.simulate(fq.MDP.from_arrays(P, r, 0.9), policies, method, **settings)
    print(time.perf_counter() - begin, flush=True)
"""


@contextmanager
def checked_out() -> Iterator[str]:
    """A folder with the release in it."""
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        yield folder


def against_the_release() -> None:
    with ExitStack() as stack:
        folder = stack.enter_context(checked_out())
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        workers = [
            stack.enter_context(subprocess.Popen([sys.executable, "-c", WORKER], cwd=at, **pipes))
            for at in (ROOT, folder)
        ]

        def seconds(worker: subprocess.Popen, job: str) -> float:
            print(job, file=worker.stdin, flush=True)
            return float(worker.stdout.readline())

        for method, engine, repeats in (
            ("imavg", "numpy", 7),  # first, for Numba's large buffers leave the heap warm
            ("imavg", "numba", 31),
            ("alone", "numba", 31),
            ("fedsynq", "numba", 31),
        ):
            for name in baseline.WORKLOADS:
                job = f"{name} {method} {engine}"
                times = [[seconds(worker, job) for worker in workers] for _ in range(repeats)]
                ratio, best = median(now / then for now, then in times), min(times)[0]
                report(f"{job}: now ÷ release", ratio, "≤ 1.1", f"{1e3 * best:.0f} ms")
