"""Run several methods on one set of draws: batches of runs on threads, chunk by chunk."""

import threading
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fedq_core.base.checks import Ints, whole_number
from fedq_core.base.progress import Progress
from fedq_core.learning.loop import Learner
from fedq_core.learning.methods import Method
from fedq_core.learning.plan import LANES, choose_engine, plan
from fedq_core.learning.pool import Task, run_tasks, thread_count
from fedq_core.learning.problem import Problem
from fedq_core.learning.record import Recorder
from fedq_core.learning.sampling import Sampling, Trajectories, build_dynamics

if TYPE_CHECKING:
    from fedq_core.learning.compiled.rates import RatesLearner


class ChunkLimits(NamedTuple):
    samples: int
    round_samples: int  # instead, if that keeps a round whole
    steps: int


BATCH_ENTRIES = 2**21  # table entries that all methods together hold for one batch of runs
QUICKLY_SOLVED = 100  # states
CHUNK_LIMITS = {"numpy": ChunkLimits(2**17, 0, 2**9), "numba": ChunkLimits(2**20, 2**22, 2**15)}

_adding = threading.Lock()


class RunArrays:
    """The errors, final tables and costs of one method in all runs."""

    def __init__(self, problem: Problem, keeps_tables: bool) -> None:
        records = len(problem.schedule.recorded)
        self.errors = problem.empty_records(problem.runs)
        self.q = np.empty((problem.runs * keeps_tables, *problem.team.mdp.shape))
        self.spent = np.zeros((3, records))  # samples, rounds and numbers, of all runs
        self.visits: Ints | None = None  # (K, S·A), of all runs, where greed makes them differ

    def gather(self, learner: Learner, with_visits: bool) -> None:
        runs = slice(learner.runs.start, learner.runs.stop)
        self.errors[runs] = learner.errors
        if len(self.q):
            self.q[runs] = learner.q()
        with _adding:
            self.spent += learner.sampling.samples, learner.upload.rounds, learner.upload.numbers
            if with_visits:
                self.visits = learner.sampling.visits + (0 if self.visits is None else self.visits)


def drive(
    problem: Problem,
    methods: Sequence[Method],
    engine: str = "auto",
    workers: int | None = None,
    progress: Progress | None = None,
    recorders: Sequence[Recorder] = (),
    keeps_tables: bool = True,
) -> list[RunArrays]:
    """Run the methods. With `recorders`, one for each and all alike, stop at their last step.

    With neither those nor `keeps_tables`, only the errors are sure to be filled in.
    """
    driver = _Driver(problem, methods, engine, recorders, keeps_tables)
    threads = thread_count() if workers is None else whole_number("workers", workers, 1)
    threads = min(threads, problem.runs) if driver.is_compiled and not recorders else 1
    run_tasks([driver.task(thread, threads) for thread in range(threads)], progress)
    return driver.arrays


class _Driver:
    def __init__(
        self,
        problem: Problem,
        methods: Sequence[Method],
        engine: str,
        recorders: Sequence[Recorder],
        keeps_tables: bool,
    ) -> None:
        self.problem, self.methods, self.recorders = problem, methods, recorders
        team, schedule, settings = problem.team, problem.schedule, problem.extensions
        engine = choose_engine(engine, settings)
        self.is_compiled, self.limits = engine == "numba", CHUNK_LIMITS[engine]
        self.plans = [plan(settings, method, engine) for method in methods]
        self.dynamics = build_dynamics(team, compile_it=self.is_compiled)
        self.arrays = [RunArrays(problem, keeps_tables) for _ in methods]
        steps = recorders[0].steps.tolist() if recorders else []
        self.looks = {step: index for index, step in enumerate(steps)}
        self.last_step = max(steps, default=schedule.steps)
        self.counts_visits = (
            recorders[0].needs_visits if recorders else keeps_tables and settings.greed > 0
        )
        self.may_use_lanes = not (recorders or keeps_tables or problem.own_initial_tables) and (
            schedule.longest_round * len(team) <= self.limits.round_samples
        )
        if not self.is_compiled:
            # Having freed a block this large, glibc keeps each round's temporary arrays for the
            # next. Handing them back to the system each time can triple the time of a run.
            np.empty(BATCH_ENTRIES)

    def task(self, thread: int, threads: int) -> Task:
        """One thread's share of the batches."""
        team, runs, methods = self.problem.team, self.problem.runs, self.methods
        groups: dict[tuple[type[Sampling], int], list[int]] = {}  # of methods that share draws
        for i, method in enumerate(methods):
            walks_apart = self.problem.extensions.greed > 0 and method.follows_policies
            groups.setdefault((method.sampling, i * walks_apart), []).append(i)
        work = runs * self.last_step * sum(m.sampling.samples_in_a_step(team) for m in methods)
        for (kind, _), group in groups.items():
            # NumPy gains from many runs at once. A kernel gains from staying with one run for long
            # enough to have its tables in the cache, and needs whole rounds.
            enough = max(8 * team.live.size, self.problem.schedule.longest_round)
            steps = max(1, self.last_step // max(1, len(self.looks))) if self.is_compiled else 1
            size = min(
                BATCH_ENTRIES // (max(team.policies.size, len(self.dynamics.pair)) * len(group)),
                self.limits.samples // (kind.samples_in_a_step(team) * min(steps, enough)),
            )
            count = min(runs, threads * -(-runs // (max(1, size) * threads)))
            if any(methods[i].is_users for i in group):
                count = 1  # a user's rule sees every run at once
            for batch in range(thread, count, threads):
                chosen = range(runs * batch // count, runs * (batch + 1) // count)
                for samples in self._learn(group, self._sampling(kind, chosen)):
                    yield samples * len(group) / work

    def _learn(self, group: list[int], sampling: Sampling) -> Iterator[int]:
        """Take the methods at these places through a batch, and yield each chunk's samples."""
        problem, limits, runs = self.problem, self.limits, sampling.runs
        in_lanes = [(bundle, self._in_lanes(bundle, sampling)) for bundle in self._bundles(group)]
        singles = set(group).difference(*(bundle for bundle, _ in in_lanes))
        learners = {i: self._learner(i, sampling) for i in sorted(singles)}

        def show(step: int) -> None:
            for i in learners if step in self.looks else ():
                self.recorders[i].look(self.looks[step], learners[i])

        # With tables of their own, the agents need them whole only in the first round.
        first_round = min(problem.schedule.tau, self.last_step) * problem.own_initial_tables
        pauses = {*self.looks, self.last_step, first_round}
        if self.dynamics.states > QUICKLY_SOLVED and not all(
            self.methods[i].has_eta for i in group
        ):
            # Between Model's solves, other visitors' work gets its turn.
            pauses |= {step for step in problem.schedule.recorded.tolist() if step < self.last_step}
        samples = len(runs) * sampling.samples_in_a_step(problem.team)
        length = max(1, min(limits.samples // samples, limits.steps))
        show(0)
        for chunk in problem.schedule.chunks(
            length, sorted(pauses), limits.round_samples // samples
        ):
            sampling.advance(chunk)
            for learner in learners.values():
                learner.advance(chunk)
            for _, rates in in_lanes:
                rates.advance(chunk)
            if self.counts_visits:
                sampling.count_visits(chunk)
            show(chunk.end)
            yield (chunk.end - chunk.begin) * samples
        for i, learner in learners.items():
            self.arrays[i].gather(learner, self.counts_visits)
        for bundle, rates in in_lanes:
            for lane, i in enumerate(bundle):
                self.arrays[i].errors[runs.start : runs.stop] = rates.errors[..., lane]

    def _bundles(self, group: list[int]) -> list[list[int]]:
        """The places of methods that differ only in η, and can share a pass."""
        alike: dict[str, list[int]] = {}
        for i in group:
            if self.may_use_lanes and self.plans[i].has_lanes:
                alike.setdefault(self.methods[i].name, []).append(i)
        return [
            same[i : i + LANES] for same in alike.values() for i in range(0, len(same) - 1, LANES)
        ]

    # Numba is imported only where a kernel is about to run.

    def _sampling(self, kind: type[Sampling], runs: range) -> Sampling:
        if self.is_compiled and kind is Trajectories:
            from fedq_core.learning.compiled.learner import CompiledTrajectories

            kind = CompiledTrajectories
        return kind(self.problem, self.dynamics, runs)

    def _learner(self, i: int, sampling: Sampling) -> Learner:
        if not self.plans[i].steps:
            return self.methods[i].learner(self.problem, self.methods[i], sampling)
        from fedq_core.learning.compiled.learner import compiled_learner

        return compiled_learner(self.problem, self.methods[i], sampling, self.plans[i])

    def _in_lanes(self, bundle: list[int], sampling: Sampling) -> "RatesLearner":
        from fedq_core.learning.compiled.rates import RatesLearner

        methods = [self.methods[i] for i in bundle]
        return RatesLearner(self.problem, methods, sampling, self.plans[bundle[0]])
