"""Fast paths: the general loop, handed to a kernel wherever its parts declare one."""

from functools import cached_property

import numpy as np

from fedq_core.base.checks import Floats
from fedq_core.learning.compiled import kernels, server
from fedq_core.learning.compiled.basics import Rounds, Truth
from fedq_core.learning.loop import Training
from fedq_core.learning.sampling import EveryPair, Indices, Sampling, Trajectories
from fedq_core.learning.schedule import Chunk

# With any other switched on, the whole run is NumPy's.
KNOWN_EXTENSIONS = {"exact_targets", "attendance", "faulty", "upload_top", "tau_growth"}


class CompiledTrajectories(Trajectories):
    kernel = "trajectories"

    def walk(self, begin: int, end: int) -> Indices:
        runs, K = self.state.shape
        drawn = np.empty((runs, end - begin, K), np.uint32)
        keys, stride = (self.step_keys, self.restart_keys), self.team.stride
        kernels.walk(self.is_paced, self.dynamics, *keys, self.state, stride, begin, drawn)
        return drawn


STAND_INS: dict[type[Sampling], type[Sampling]] = {Trajectories: CompiledTrajectories}


def kernel_of(part: object) -> str | None:
    """What a part itself declares. A subclass may act otherwise, so it inherits no fast path."""
    return vars(type(part)).get("kernel") or getattr(part, "__dict__", {}).get("kernel")


class CompiledTraining(Training):
    def rounds(self, chunk: Chunk) -> None:
        rounds = self._rounds(chunk.cuts, self.method.eta / chunk.slowing, chunk.slots)
        match self.kernels:
            case "trajectories", "no tables", _ if self.merge is None:
                self._separately(self.local_tables(), self._drawn, rounds)
            case ("trajectories", "tables", "equal" | "median" as weights) | (
                "trajectories",
                "tables and visits",
                "equal" | "importance" | "count" as weights,
            ) if self.tables is None and chunk.closes:
                server.federated_rounds(
                    self._is_extended or weights == "median",
                    self.sampling.dynamics,
                    self._drawn,
                    rounds,
                    weights == "importance",
                    weights == "count",
                    weights == "median",
                    link := self._link(chunk),
                    server.clear_desk(
                        self.mdp.available.size,
                        np.diff(chunk.cuts).max(),
                        len(self.problem.team) if weights == "median" else 0,
                    ),
                    _flat(self.merged),
                    self.truth,
                    self.errors,
                )
                self.upload.charge_entries(chunk, link.entries)
            case "every pair", "tables", "equal" if (
                self._is_plain and self.tables is None and chunk.closes
            ):
                tables = np.repeat(self.merged[:, None], len(self.problem.team), axis=1)
                self._synchronously(tables, chunk.begin, rounds, merges=True)
                whole = len(self.runs) * len(self.problem.team) * int(self.mdp.available.sum())
                self.upload.charge_entries(chunk, whole)
            case _:  # every agent's whole table is needed, so the merge stays with NumPy
                super().rounds(chunk)

    def local_steps(self, tables: Floats, first: int, last: int, eta: float) -> None:
        unrecorded = self._rounds(np.array([first, last]), np.array([eta]), np.array([-1]))
        match self.kernels[0]:
            case "trajectories" if self.correction is None:
                self._separately(tables, self._drawn, unrecorded)
            case "every pair" if not self.method.pools:
                self._synchronously(tables, self.sampling.begin, unrecorded, merges=False)
                taken = self.problem.team.steps_by(self.sampling.begin + np.array([first, last]))
                self.visits += (taken[1] - taken[0])[:, None, None] * self.mdp.available
            case _:
                super().local_steps(tables, first, last, eta)

    @cached_property
    def kernels(self) -> tuple[str | None, str | None, str | None]:
        upload = None if self.method.own_upload else kernel_of(self.upload)
        return kernel_of(self.sampling), upload, kernel_of(self.merge)

    @cached_property
    def _is_extended(self) -> bool:
        return self.sampling.is_paced or bool(self.problem.extensions.changed())

    @cached_property
    def _is_plain(self) -> bool:
        """Whether every table arrives whole and true, and needs no correction."""
        hazards = self.problem.extensions.changed().keys() - {"exact_targets", "tau_growth"}
        return not hazards and self.correction is None

    def _link(self, chunk: Chunk) -> server.Link:
        settings, upload = self.problem.extensions, self.upload
        return server.Link(
            chunk.first_round,
            settings.attendance,
            upload.attendance_keys,
            upload.fault_keys,
            *self.mdp.value_range,
            np.flatnonzero(self.mdp.available).astype(np.uint32),
            settings.upload_top or 0,
            np.zeros(len(chunk.slots), np.int64),
        )

    @cached_property
    def truth(self) -> Truth:
        live, q = self.problem.team.live.ravel(), self.problem.team.optimum.q.ravel()
        return Truth(np.where(live, q, 0), live.astype(np.float64), float(live.sum()))

    @property
    def _drawn(self) -> Indices:
        assert isinstance(self.sampling, Trajectories)
        return self.sampling.drawn

    def _rounds(self, cuts: np.ndarray, etas: Floats, slots: np.ndarray) -> Rounds:
        return Rounds(cuts, etas, slots, self.problem.extensions.exact_targets)

    def _separately(self, tables: Floats, drawn: Indices, rounds: Rounds) -> None:
        if self.method.pools:
            rounds = rounds._replace(cuts=rounds.cuts * drawn.shape[2])
            drawn = drawn.reshape(len(drawn), -1, 1)
        kernels.separate_rounds(
            self._is_extended,
            self.sampling.dynamics,
            drawn,
            rounds,
            _flat(tables),
            _flat(self.visits),
            self.truth,
            self.errors,
        )

    def _synchronously(self, tables: Floats, begin: int, rounds: Rounds, merges: bool) -> None:
        assert isinstance(self.sampling, EveryPair)
        kernels.synchronous_rounds(
            self.sampling.dynamics,
            self.sampling.keys,
            self.problem.team.stride,
            np.empty((0, 0, 0)) if self.correction is None else _flat(self.correction),
            begin,
            rounds,
            merges,
            np.empty(self.mdp.available.size + len(self.mdp.states)),
            _flat(tables),
            _flat(self.merged),
            self.truth,
            self.errors,
        )


def _flat(tables: np.ndarray) -> np.ndarray:
    """A view with (S, A) as one axis."""
    assert tables.flags.c_contiguous
    return tables.reshape(*tables.shape[:-2], -1)
