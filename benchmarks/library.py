"""Exact analysis, reading files, sweeps and estimates."""

import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

import fedq_core as fq
from benchmarks.timing import fastest, report
from fedq_core.experiment.environments import CATALOGUE
from fedq_core.figures.study import WINNERS
from fedq_core.figures.sweep_view import SweepView
from fedq_core.runs import cache
from fedq_core.runs.budget import run_cost
from fedq_core.runs.federation import federation_of
from fedq_core.sweeps import questions
from fedq_core.sweeps.workers import on_threads
from tests import logs


def analyse_grid(side: int) -> None:
    cache.shared().clear()
    rows = [*["." * side] * (side - 1), "." * (side - 1) + "G"]
    fq.solve(federation_of(fq.Experiment(agents=16).replace(map=rows)).team.mdp)


def cover_goals(goals: int) -> None:
    cache.shared().clear()
    rows = [".G"[goals - 1] + "." * 99, *["." * 100] * 98, "." * 99 + "G"]
    federation_of(fq.Experiment(team="greedy").replace(map=rows))


def peak_megabytes(call: str) -> float:
    """Of a whole process, on Linux."""
    program = (
        f"from benchmarks.library import *; {call}; "
        "print([l for l in open('/proc/self/status') if 'VmHWM' in l][0].split()[1])"
    )
    return int(subprocess.check_output([sys.executable, "-c", program])) / 1e3


def randomly_linked(S: int, gamma: float = 0.9) -> fq.MDP:
    """Four actions with two successors each."""
    rng, (state, action, _) = np.random.default_rng(0), np.indices((S, 4, 2))
    outcomes = rng.integers(S, size=(S, 4, 2)), rng.dirichlet([1, 1], (S, 4)), rng.random((S, 4, 1))
    return fq.MDP.from_outcomes(
        state, action, *outcomes, states=range(S), actions=range(4), gamma=gamma
    )


def value_iteration(mdp: fq.MDP) -> np.ndarray:
    v = np.zeros(len(mdp.states))
    while True:
        q = (mdp.mean_reward + mdp.gamma * (mdp.kernel @ v)).reshape(mdp.shape)
        v, previous = q.max(axis=1), v
        if np.abs(v - previous).max() < 1e-13:
            return q


def solve_afresh(mdp: fq.MDP) -> None:
    fq.solve(replace(mdp))


def solving() -> None:
    for S in (10_000, 100_000):
        mdp = randomly_linked(S)
        ours, plain = fastest(partial(solve_afresh, mdp), partial(value_iteration, mdp), repeats=2)
        gap = np.abs(fq.solve(mdp).q - value_iteration(mdp)).max()
        detail = f"{ours:.2f} s, and they differ by {gap:.0e}"
        report(f"Q* of {S:,} randomly linked states ÷ value iteration", ours / plain, "≤ 3", detail)


def analysis() -> None:
    small, large = fastest(partial(analyse_grid, 16), partial(analyse_grid, 50))
    report("Q* and coverage: 50 × 50 grid ÷ 16 × 16", large / small, "≤ 25", f"{large:.2f} s")
    one, two = fastest(partial(cover_goals, 1), partial(cover_goals, 2), repeats=3)
    report("coverage of a 100 × 100 grid: two goals ÷ one", two / one, "≤ 5", f"{two:.2f} s")
    if Path("/proc/self/status").exists():
        report("peak memory for the two goals, in MB", peak_megabytes("cover_goals(2)"), "< 400")


def files() -> None:
    with tempfile.TemporaryDirectory() as folder:
        paths = []
        for S in (1000, 10_000):
            rows = (
                f"{s},{a},{(s + d) % S},0.2,{s / S}"
                for s in range(S)
                for a in "ab"
                for d in range(5)
            )
            paths.append(Path(folder, f"{S}.csv"))
            paths[-1].write_text("\n".join(["state,action,next,probability,reward", *rows]))
        short, long = fastest(*(partial(fq.load_mdp, path, 0.9) for path in paths))
        rows_logged = logs.logged_rows(2_000_000)
        paths = [
            logs.write_log(Path(folder, f"{n}"), rows_logged[:n]) for n in (200_000, 2_000_000)
        ]
        few, many = fastest(*(partial(fq.load_mdp, path, 0.9) for path in paths), repeats=2)
    report("reading 2,000,000 logged steps ÷ 200,000", many / few, "about 10", f"{many:.1f} s")
    report("reading 100,000 rows ÷ 10,000 rows", long / short, "about 10", f"{long:.2f} s")


def sweeps() -> None:
    experiment = fq.example("speedup").replace(methods=["imavg"])
    taus, team = range(1, 101), federation_of(experiment).team

    def alone() -> None:
        for tau in taus:
            fq.simulate(team.mdp, team.policies, "imavg", eta=0.02, tau=tau, steps=40_000, runs=10)

    def swept() -> None:
        cache.shared().clear()
        with tempfile.TemporaryDirectory() as folder:
            fq.sweep(experiment, {"tau": taus}, out=folder)

    bare, whole = fastest(alone, swept, repeats=3)
    report(
        "100-point sweep with its folder ÷ its simulations", whole / bare, "≤ 1.2", f"{whole:.1f} s"
    )


def winners_map() -> None:
    """The map that Sweeps opens on, with its first cell drawn as the page draws it."""
    experiment = fq.example("blessing")
    firsts = []

    def one_run() -> None:
        cache.shared().clear()
        fq.run(experiment, tuned=True)

    def whole_map() -> None:
        cache.shared().clear()
        begin, finished = time.perf_counter(), {}
        study = questions.who_wins(experiment, "heterogeneity", "tau", ("eqavg", "imavg"))
        view = SweepView(study, WINNERS, 0, fq.run)
        for index, rows in on_threads(study, questions.nearest_first(study), first_alone=True):
            finished[index] = rows
            if len(finished) == 1:
                view.data(finished)
                firsts.append(time.perf_counter() - begin)
        view.data(finished)

    one, whole = fastest(one_run, whole_map, repeats=3)
    first = min(firsts)
    report("the tuned map's first cell ÷ one tuned run", first / one, "≤ 2", f"{first:.2f} s")
    report("the whole tuned map ÷ one tuned run", whole / one, "≤ 40", f"{whole:.1f} s")


def estimates() -> None:
    base = fq.Experiment()
    ratios = []
    for experiment in (
        base.replace(steps=10**6),
        base.replace(agents=1000, steps=5000),
        base.replace(map=["." * 50] * 50, agents=16, steps=100_000),
        base.replace(environment=CATALOGUE["Taxi"], methods=["fedsynq"], steps=1000),
        base.replace(environment={"kind": "garnet", "states": 2000}, team="random"),
    ):
        cache.shared().clear()
        estimate = run_cost(experiment).seconds
        ratios.append(fastest(partial(fq.run, experiment), repeats=1)[0] / estimate)
    detail = ", ".join(f"{ratio:.1f}" for ratio in ratios)
    report(
        "time taken ÷ the dashboard's estimate, median", float(np.median(ratios)), "about 1", detail
    )
