"""Run several methods on one set of draws: batches of runs on threads, chunk by chunk."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from fedq_core.base.checks import InputError, one_of, whole_number
from fedq_core.base.progress import Progress
from fedq_core.learning.compiled import compiler
from fedq_core.learning.extensions import Extensions
from fedq_core.learning.loop import Training
from fedq_core.learning.methods import Method
from fedq_core.learning.pool import Lane, run_lanes, thread_count
from fedq_core.learning.problem import Problem
from fedq_core.learning.record import Recorder
from fedq_core.learning.sampling import Dynamics, Sampling, build_dynamics

ENGINES = ("auto", "numpy", "numba")
BATCH_ENTRIES = 2**21  # table entries that one method holds for one batch of runs


@dataclass(frozen=True)
class Engine:
    compiled: bool
    training: type[Training]
    chunk_samples: int  # how many to draw at a time
    round_samples: int  # how many to draw at a time if that keeps a round whole
    chunk_steps: int
    stand_ins: Mapping[type[Sampling], type[Sampling]] = field(default_factory=dict)


NUMPY = Engine(False, Training, 2**17, 0, 2**9)


def choose_engine(name: str, extensions: Extensions) -> Engine:
    """NumPy runs whatever the kernels do not know."""
    if one_of("engine", name, ENGINES) == "numpy" or (name == "auto" and compiler.busy.is_set()):
        return NUMPY
    if not compiler.has_numba():
        if name == "numba":
            raise InputError("engine is 'numba', but Numba cannot be used. Choose 'auto'.")
        compiler.warn_once()
        return NUMPY
    from fedq_core.learning.compiled.engine import KNOWN_EXTENSIONS, STAND_INS, CompiledTraining

    if not set(extensions.changed()) <= KNOWN_EXTENSIONS:
        return NUMPY
    return Engine(True, CompiledTraining, 2**20, 2**22, 2**15, STAND_INS)


class RunArrays:
    """What every run keeps of one method."""

    def __init__(self, problem: Problem) -> None:
        records = len(problem.schedule.recorded)
        self.errors = np.empty((problem.runs, records, 2))
        self.q = np.empty((problem.runs, *problem.team.mdp.shape))
        self.spent = np.zeros((3, records))  # samples, rounds and numbers, of all runs
        self._adding = threading.Lock()

    def gather(self, training: Training) -> None:
        runs = slice(training.runs.start, training.runs.stop)
        self.errors[runs], self.q[runs] = training.errors, training.q()
        with self._adding:
            self.spent += training.sampling.samples, training.upload.rounds, training.upload.numbers


def drive(
    problem: Problem,
    methods: Sequence[Method],
    engine: Engine,
    workers: int | None = None,
    progress: Progress | None = None,
    recorders: Sequence[Recorder] = (),
) -> list[RunArrays]:
    """With `recorders`, one for each method and all alike, it stops at their last step."""
    threads = thread_count() if workers is None else whole_number("workers", workers, 1)
    threads = min(threads, problem.runs) if engine.compiled and not recorders else 1
    if not engine.compiled:
        # Having freed a block this large, glibc keeps each round's temporary arrays for the next.
        # Handing them back to the system each time can triple the time of a run.
        np.empty(BATCH_ENTRIES)
    dynamics = build_dynamics(problem.team, compile_it=engine.compiled)
    harvests = [RunArrays(problem) for _ in methods]
    groups = [
        _Group(problem, dynamics, engine, kind, members, methods, harvests, recorders)
        for kind in dict.fromkeys(method.sampling for method in methods)
        if (members := [i for i, method in enumerate(methods) if method.sampling is kind])
    ]
    work = problem.runs * sum(group.last_step * group.work_in_a_step for group in groups)

    def lane(number: int) -> Lane:
        for group in groups:
            for runs in group.batches(threads)[number::threads]:
                for steps in group.train(runs):
                    yield len(runs) * steps * group.work_in_a_step / work

    run_lanes([lane(number) for number in range(threads)], progress)
    return harvests


class _Group:
    """The methods that sample alike, and so share their draws."""

    def __init__(
        self,
        problem: Problem,
        dynamics: Dynamics,
        engine: Engine,
        kind: type[Sampling],
        members: list[int],
        methods: Sequence[Method],
        harvests: Sequence[RunArrays],
        recorders: Sequence[Recorder],
    ) -> None:
        self.problem, self.dynamics, self.engine = problem, dynamics, engine
        self.sampling = engine.stand_ins.get(kind, kind)
        self.methods, self.harvests = [methods[i] for i in members], [harvests[i] for i in members]
        self.recorders = [recorders[i] for i in members] if recorders else []
        self.width = kind.samples_in_a_step(problem.team)
        self.work_in_a_step = self.width * len(members)

        schedule, looks = problem.schedule, recorders[0].steps.tolist() if recorders else []
        self.looks = {step: index for index, step in enumerate(looks)}
        self.last_step = max(looks, default=schedule.steps)
        self.pauses = {*looks, self.last_step}
        if problem.own_initial_tables:  # only the first round then needs each agent's whole table
            self.pauses.add(min(schedule.tau, self.last_step))

    def batches(self, threads: int) -> list[range]:
        runs, engine = self.problem.runs, self.engine
        if any(method.is_users for method in self.methods):
            return [range(runs)]  # a user's rule sees every run at once
        # NumPy gains from many runs at once; a compiled run is quickest when it stays in the cache.
        steps = max(1, self.last_step // max(1, len(self.looks))) if engine.compiled else 1
        size = min(
            BATCH_ENTRIES // self.problem.team.policies.size,
            engine.chunk_samples // (self.width * steps),
        )
        count = min(runs, threads * -(-runs // (max(1, size) * threads)))
        return [range(runs * i // count, runs * (i + 1) // count) for i in range(count)]

    def train(self, runs: range) -> Lane:
        """Yields the number of steps in each chunk."""
        problem, engine, samples = self.problem, self.engine, self.width * len(runs)
        length = max(1, min(engine.chunk_samples // samples, engine.chunk_steps))
        whole = engine.round_samples // samples

        sampling = self.sampling(problem, self.dynamics, runs)
        trainings = [engine.training(problem, method, sampling) for method in self.methods]
        self._show(0, trainings)
        for chunk in problem.schedule.chunks(length, sorted(self.pauses), whole):
            sampling.advance(chunk)
            for training in trainings:
                training.advance(chunk)
            self._show(chunk.end, trainings)
            yield chunk.end - chunk.begin
        for harvest, training in zip(self.harvests, trainings, strict=True):
            harvest.gather(training)

    def _show(self, step: int, trainings: list[Training]) -> None:
        if step in self.looks:
            for recorder, training in zip(self.recorders, trainings, strict=True):
                recorder.look(self.looks[step], training)
