"""The engines against the baseline, against a bare loop, and against themselves."""

import itertools
import tracemalloc
from functools import partial
from statistics import geometric_mean
from typing import Any

import numba
import numpy as np

import fedq_core as fq
from benchmarks import baseline
from benchmarks.timing import fastest, report


def simulate(P: Any, r: Any, policies: Any, method: str = "imavg", **settings: Any) -> None:
    """With all of its set-up: the MDP is built and solved afresh each time."""
    fq.simulate(fq.MDP.from_arrays(P, r, 0.9), policies, method, eta=0.1, **settings)


def against_the_baseline() -> None:
    speedups = []
    for name in baseline.WORKLOADS:
        P, r, policies, tau, steps, runs = baseline.workload(name)
        settings = {"tau": tau, "steps": steps, "runs": runs}
        ours = partial(simulate, P, r, policies, **settings)
        theirs = partial(baseline.final_error, P, r, 0.9, policies, "imavg", eta=0.1, **settings)
        times = [
            (*fastest(theirs, partial(ours, engine="numpy"), repeats=1), *fastest(ours))
            for _ in range(2)
        ]
        plain, vectorised, compiled = np.min(times, axis=0) * 1e9 / (len(policies) * steps * runs)
        speedups.append(plain / compiled)
        report(
            f"{name}: baseline ÷ Numba engine",
            speedups[-1],
            "≥ 30",
            f"{plain:.0f} and {compiled:.1f} ns an update",
        )
        report(f"{name}: baseline ÷ NumPy engine", plain / vectorised, "≥ 1")
    report("geometric mean: baseline ÷ Numba engine", geometric_mean(speedups), "≥ 80")


@numba.njit
def bare_loop(policy_cdf: Any, next_cdf: Any, successors: Any, r: Any, steps: int) -> Any:
    """One agent, with no merging, recording or set-up."""
    q, s = np.zeros_like(r), 0
    for _ in range(steps):
        a = i = 0
        draw = np.random.random()  # noqa: NPY002 (Numba's own generator)
        while draw >= policy_cdf[s, a]:
            a += 1
        draw = np.random.random()  # noqa: NPY002
        while draw >= next_cdf[s, a, i]:
            i += 1
        after = successors[s, a, i]
        best = q[after, 0]
        for b in range(1, r.shape[1]):
            best = max(best, q[after, b])
        q[s, a] += 0.1 * (r[s, a] + 0.9 * best - q[s, a])
        s = after
    return q


def against_a_bare_loop() -> None:
    for name in baseline.WORKLOADS:
        P, r, policies, tau, steps, runs = baseline.workload(name)
        successors = np.argsort(-P)[..., :3].copy()
        cdfs = policies[0].cumsum(-1), np.take_along_axis(P, successors, -1).cumsum(-1)
        for cdf in cdfs:
            cdf[..., -1] = 2
        ours, bare = fastest(
            partial(simulate, P, r, policies, tau=tau, steps=steps, runs=runs, workers=1),
            partial(bare_loop, *cdfs, successors, r, len(policies) * steps * runs),
        )
        report(f"{name}: ImAvg on one thread ÷ bare loop", ours / bare, "about 1")


def scaling() -> None:
    P, r = baseline.garnet(64, 4)
    policies = np.random.default_rng(0).dirichlet(np.ones(4), (160, 64))

    def job(agents: int = 16, steps: int = 50_000, runs: int = 4, **more: Any) -> Any:
        return partial(simulate, P, r, policies[:agents], tau=50, steps=steps, runs=runs, **more)

    one, two = fastest(job(runs=200, workers=1), job(runs=200, workers=2), repeats=3)
    report("one thread ÷ two threads", one / two, "≥ 1.5", f"{one:.1f} s and {two:.1f} s")
    base, *larger = fastest(job(), job(steps=500_000), job(agents=160), job(runs=40))
    for what, seconds in zip(("T", "K", "runs"), larger, strict=True):
        report(f"time for ten times the {what}", seconds / base, "≤ 12")

    def peak(steps: int) -> int:
        tracemalloc.start()
        job(steps=steps)()
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    report("memory for ten times the T", peak(2_000_000) / peak(200_000), "≤ 1")


def greed_and_model() -> None:
    opening = fq.run(fq.example("blessing").replace(runs=1))
    e, starts = opening.experiment, opening.starts
    job = partial(
        fq.simulate,
        opening.mdp,
        opening.policies,
        starts=starts,
        eta=e.eta,
        tau=e.tau,
        steps=e.steps,
        runs=8,
    )
    plain, greedy, model = fastest(job, partial(job, greed=0.5), partial(job, "model"), repeats=15)
    report("the opening experiment: Model ÷ ImAvg", model / plain, "≤ 3")
    report("the opening experiment: with greed ÷ without", greedy / plain, "≤ 2")
    for name in baseline.WORKLOADS:
        P, r, policies, tau, steps, runs = baseline.workload(name)
        job = partial(simulate, P, r, policies, tau=tau, steps=steps, runs=runs)
        plain, greedy = fastest(job, partial(job, greed=0.5))
        report(f"{name}: with greed ÷ without", greedy / plain, "≤ 2")


def tuning() -> None:
    def afresh(tuned: bool) -> None:
        fq.run(fq.example("blessing").replace(seed=next(seeds)), tuned=tuned)

    seeds = itertools.count(1)
    plain, tuned = fastest(partial(afresh, False), partial(afresh, True))
    report("the opening experiment: with 20 rates tried ÷ without", tuned / plain, "≤ 5")


def hazards() -> None:
    for name in baseline.WORKLOADS:
        P, r, policies, tau, steps, runs = baseline.workload(name)
        cases: dict[str, dict[str, Any]] = {
            "pace": {"pace": np.linspace(1, 0.3, len(policies))},
            "attendance": {"attendance": 0.7},
            "a growing τ": {"tau_growth": 1.05},
            "top-n": {"upload_top": 8},
        }
        if name == "medium":
            cases |= {"a faulty agent": {"faulty": 1}, "the median": {"method": "median"}}
        job = partial(simulate, P, r, policies, tau=tau, steps=steps, runs=runs)
        plain, *others = fastest(job, *(partial(job, **case) for case in cases.values()))
        for i, (what, seconds) in enumerate(zip(cases, others, strict=True)):
            report(f"{name}: with {what} ÷ without", seconds / plain, "≤ 2" if i < 4 else "≤ 4")
