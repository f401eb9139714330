"""The general loop, with its steps or its whole rounds handed to the kernels that a Plan names."""

import numpy as np

from fedq_core.base.checks import Floats, Ints
from fedq_core.base.progress import checkpoint
from fedq_core.learning.compiled import kernels, model, server, walking
from fedq_core.learning.compiled.basics import Rounds, Truth
from fedq_core.learning.loop import Learner
from fedq_core.learning.methods import Method
from fedq_core.learning.model import ModelLearner
from fedq_core.learning.plan import MEDIAN, Plan
from fedq_core.learning.problem import Problem
from fedq_core.learning.sampling import Dynamics, Indices, Sampling, Trajectories
from fedq_core.learning.schedule import Chunk

MOST_DENSE_STATES = 512  # for a kernel to solve


class CompiledTrajectories(Trajectories):
    def __init__(self, problem: Problem, dynamics: Dynamics, runs: range) -> None:
        super().__init__(problem, dynamics, runs)
        first_pair = self.first_state * dynamics.actions
        keys, to_world = (
            (self.keys, self.restart_keys, self.greed_keys),
            dynamics.world_offset - first_pair,
        )
        fields = *keys, self.first_state, first_pair, to_world, self.team.stride, self.state
        self.agents = np.empty(self.state.shape, walking.WALKER)
        for name, values in zip(walking.WALKER.names or (), fields, strict=True):
            self.agents[name] = values
        self.state = self.agents["state"]

    def walk(self, begin: int, end: int) -> Indices:
        drawn = np.empty((len(self.runs), end - begin, len(self.team)), np.uint32)
        walking.walk(self.is_paced or None, self.dynamics, _walkers(self), drawn)
        return drawn

    def count_visits(self, chunk: Chunk) -> None:
        walking.count_visits(self.dynamics, self.drawn, self.visits)


def compiled_learner(problem: Problem, method: Method, sampling: Sampling, plan: Plan) -> Learner:
    if plan.steps == "model":
        return CompiledModelLearner(problem, method, sampling)
    return CompiledLearner(problem, method, sampling, plan)


class CompiledModelLearner(ModelLearner):
    def count(self, tables: Floats, first: int, last: int) -> None:
        read = self.sampling.dynamics, _walkers(self.sampling), self.sampling.drawn
        model.count_outcomes(*read, first, last, _flat(tables[:, 0]), self.counts)

    def solve(self, tables: Floats, weights: Floats) -> None:
        S, A = self.mdp.shape
        if S > MOST_DENSE_STATES:
            super().solve(tables, weights)
            return
        spare = np.empty(S * A), np.empty(S, np.uint32), np.empty((S, S + 1))
        step = MOST_DENSE_STATES**2 // S**2  # runs between two chances to cancel
        for run in range(0, len(tables), step):
            checkpoint()
            q = _flat(tables[run : run + step, 0])
            model.solve_estimates(self.sampling.dynamics, weights[run : run + step], q, *spare)


class CompiledLearner(Learner):
    def __init__(self, problem: Problem, method: Method, sampling: Sampling, plan: Plan) -> None:
        super().__init__(problem, method, sampling)
        self.plan, self.settings, self.K = plan, problem.extensions, len(problem.team)
        is_extended = sampling.is_paced or self.settings.changed() or plan.merge == MEDIAN
        self.extended = True if is_extended else None
        self.truth = Truth.of(problem)

    def rounds(self, chunk: Chunk) -> None:
        etas = self.method.eta / chunk.slowing
        rounds = Rounds(chunk.cuts, etas, chunk.slots, self.settings.exact_targets)
        if self.plan.rounds == "separate":
            self._separate(self.local_tables(), rounds)
        elif self.plan.rounds is None or self.tables is not None or not chunk.closes:
            super().rounds(chunk)  # the kernels that merge take only whole rounds, from one table
        elif self.plan.rounds == "federated":
            self.upload.charge_entries(chunk, self._federated(rounds, chunk.first_round))
        else:
            self._synchronous(np.repeat(self.merged[:, None], self.K, axis=1), rounds, merges=True)
            self.upload.charge_entries(chunk, len(self.runs) * self.K * self.mdp.available.sum())

    def local_steps(self, tables: Floats, first: int, last: int, eta: float) -> None:
        cuts = np.array([first, last])
        unrecorded = Rounds(cuts, np.array([eta]), np.array([-1]), self.settings.exact_targets)
        if self.plan.steps == "separate":
            self._separate(tables, unrecorded)
        else:
            self._synchronous(tables, unrecorded, merges=False)
            taken = self.problem.team.steps_by(self.sampling.begin + cuts)
            self.visits += (taken[1] - taken[0])[:, None, None] * self.mdp.available

    def _separate(self, tables: Floats, rounds: Rounds) -> None:
        dynamics, drawn = self.sampling.dynamics, self.sampling.drawn
        if self.method.pools:
            rounds = rounds._replace(cuts=rounds.cuts * self.K)
            drawn = drawn.reshape(len(drawn), -1, 1)
        written = _flat(tables), _flat(self.visits), self.errors
        read = dynamics, _walkers(self.sampling), drawn, rounds, self.truth
        kernels.separate_rounds(self.extended, *read, *written)

    def _federated(self, rounds: Rounds, first_round: int) -> Ints:
        """Run the rounds, and return how many entries arrived in each."""
        keys, top = (self.upload.attendance_keys, self.upload.fault_keys), self.settings.upload_top
        offered, span = np.flatnonzero(self.mdp.available).astype(np.uint32), self.mdp.value_range
        uploads = server.UploadSettings(
            self.plan.merge, first_round, self.settings.attendance, top or 0, offered, *keys, *span
        )
        senders = self.K if self.plan.merge == MEDIAN else 0
        buffers = server.merge_buffers(self.mdp.available.size, np.diff(rounds.cuts).max(), senders)
        entries = np.zeros(len(rounds.etas), np.int64)
        sampling = self.sampling
        read = sampling.dynamics, _walkers(sampling), sampling.drawn, rounds, self.truth, uploads
        written = buffers, _flat(self.merged), self.errors, entries
        server.federated_rounds(self.extended, *read, *written)
        return entries

    def _synchronous(self, tables: Floats, rounds: Rounds, merges: bool) -> None:
        sampling, stride = self.sampling, self.problem.team.stride
        correction = np.empty((0, 0, 0)) if self.correction is None else _flat(self.correction)
        read = sampling.dynamics, sampling.keys, stride, sampling.begin, rounds, self.truth
        spare = np.empty(self.mdp.available.size + len(self.mdp.states))
        written = spare, _flat(tables), _flat(self.merged), self.errors
        kernels.synchronous_rounds(merges, *read, correction, *written)


def _walkers(sampling: Sampling) -> walking.Walkers:
    assert isinstance(sampling, CompiledTrajectories)
    size = sampling.problem.initial_size
    return walking.Walkers(sampling.agents, sampling.begin, sampling.greed, size)


def _flat(tables: np.ndarray) -> np.ndarray:
    """A view of the tables with (S, A) as one axis."""
    assert tables.flags.c_contiguous
    return tables.reshape(*tables.shape[:-2], -1)
