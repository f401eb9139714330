"""Run several methods on one set of draws: batches of runs on threads, chunk by chunk."""

import threading
from collections.abc import Sequence

import numpy as np

from fedq_core.base.checks import whole_number
from fedq_core.base.progress import Progress
from fedq_core.learning.loop import Learner
from fedq_core.learning.methods import Method
from fedq_core.learning.plan import choose_engine, plan
from fedq_core.learning.pool import Task, run_tasks, thread_count
from fedq_core.learning.problem import Problem
from fedq_core.learning.record import Recorder
from fedq_core.learning.sampling import Trajectories, build_dynamics

BATCH_ENTRIES = 2**21  # table entries that all methods together hold for one batch of runs
# The most samples in a chunk, the most if that keeps a round whole, and the most steps.
CHUNK_LIMITS = {"numpy": (2**17, 0, 2**9), "numba": (2**20, 2**22, 2**15)}

_adding = threading.Lock()


class RunArrays:
    """The errors, final tables and costs of one method in all runs."""

    def __init__(self, problem: Problem, keeps_tables: bool) -> None:
        records = len(problem.schedule.recorded)
        self.errors = np.empty((problem.runs, records, 2))
        self.q = np.empty((problem.runs * keeps_tables, *problem.team.mdp.shape))
        self.spent = np.zeros((3, records))  # samples, rounds and numbers, of all runs

    def gather(self, learner: Learner) -> None:
        runs = slice(learner.runs.start, learner.runs.stop)
        self.errors[runs] = learner.errors
        if len(self.q):
            self.q[runs] = learner.q()
        with _adding:
            self.spent += learner.sampling.samples, learner.upload.rounds, learner.upload.numbers


def drive(
    problem: Problem,
    methods: Sequence[Method],
    engine: str = "auto",
    workers: int | None = None,
    progress: Progress | None = None,
    recorders: Sequence[Recorder] = (),
    keeps_tables: bool = True,
) -> list[RunArrays]:
    """Run the methods. With `recorders`, one for each and all alike, stop at their last step."""
    team, schedule, settings = problem.team, problem.schedule, problem.extensions
    engine = choose_engine(engine, settings)
    compiled, (most_samples, round_samples, most_steps) = engine == "numba", CHUNK_LIMITS[engine]
    threads = thread_count() if workers is None else whole_number("workers", workers, 1)
    threads = min(threads, problem.runs) if compiled and not recorders else 1
    if compiled:
        from fedq_core.learning.compiled.learner import CompiledLearner, CompiledTrajectories
    else:
        # Having freed a block this large, glibc keeps each round's temporary arrays for the next.
        # Handing them back to the system each time can triple the time of a run.
        np.empty(BATCH_ENTRIES)
    dynamics = build_dynamics(team, compile_it=compiled)
    arrays = [RunArrays(problem, keeps_tables) for _ in methods]
    looks = {step: i for i, step in enumerate(recorders[0].steps.tolist())} if recorders else {}
    last_step = max(looks, default=schedule.steps)
    # With tables of their own, the agents need them whole only in the first round.
    pauses = {*looks, last_step, min(schedule.tau, last_step) * problem.own_initial_tables}
    work = problem.runs * last_step * sum(m.sampling.samples_in_a_step(team) for m in methods)

    def learn(group: list[int], runs: range) -> Task:
        """Take the methods at these places, which sample alike, through one batch of runs."""
        kind = methods[group[0]].sampling
        kind = CompiledTrajectories if compiled and kind is Trajectories else kind
        sampling, samples = kind(problem, dynamics, runs), len(runs) * kind.samples_in_a_step(team)
        learners: dict[int, Learner] = {}
        for i in group:
            parts, chosen = (problem, methods[i], sampling), plan(settings, methods[i], engine)
            learners[i] = (
                CompiledLearner(*parts, chosen) if chosen.steps else methods[i].learner(*parts)
            )

        def show(step: int) -> None:
            for i in group if step in looks else ():
                recorders[i].look(looks[step], learners[i])

        show(0)
        length = max(1, min(most_samples // samples, most_steps))
        for chunk in schedule.chunks(length, sorted(pauses), round_samples // samples):
            sampling.advance(chunk)
            for learner in learners.values():
                learner.advance(chunk)
            show(chunk.end)
            yield (chunk.end - chunk.begin) * samples * len(group) / work
        for i, learner in learners.items():
            arrays[i].gather(learner)

    def task(thread: int) -> Task:
        for kind in dict.fromkeys(method.sampling for method in methods):
            group = [i for i, method in enumerate(methods) if method.sampling is kind]
            # NumPy gains from many runs at once; a kernel, from one that stays in the cache.
            steps = max(1, last_step // max(1, len(looks))) if compiled else 1
            size = min(
                BATCH_ENTRIES // (team.policies.size * len(group)),
                most_samples // (kind.samples_in_a_step(team) * steps),
            )
            runs = problem.runs
            count = min(runs, threads * -(-runs // (max(1, size) * threads)))
            if any(methods[i].is_users for i in group):
                count = 1  # a user's rule sees every run at once
            for batch in range(thread, count, threads):
                yield from learn(group, range(runs * batch // count, runs * (batch + 1) // count))

    run_tasks([task(thread) for thread in range(threads)], progress)
    return arrays
