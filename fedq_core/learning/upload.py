"""What the agents send to the server, and its cost.

On its way an upload passes each of the hazards that are switched on: a fault, a thin link, and
the chance of not arriving.
"""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np

from fedq_core.base.checks import Bools, Floats, Ints
from fedq_core.learning.draws import Purpose, stream_keys, uniforms
from fedq_core.learning.problem import Problem
from fedq_core.learning.sampling import acts_in
from fedq_core.learning.schedule import Chunk

# step(tables, visits, previous, memory) returns tables, visits, and the numbers that each sends.
UploadStep = Callable[[Floats, Ints, Floats, dict[str, Any]], tuple[Any, Any, Any]]
Contents = Literal["tables", "tables and visits", "transitions", "nothing"]

PLACE_BITS = 26


class Received(NamedTuple):
    """What the server gets in a round. An entry that was not sent is unchanged and unvisited."""

    tables: Floats  # (runs, K, S, A)
    visits: Ints
    arrived: Bools  # (runs, K)


def change_rank(change_bits: Any, entry: Any) -> Any:
    """A key that orders entries by the bits of |change|, and ties to the lower index.

    The last bits are rounded away, so that both engines see the same ties.
    """
    size = (change_bits + (1 << PLACE_BITS - 1)) >> PLACE_BITS
    return (size << PLACE_BITS) + ((1 << PLACE_BITS) - 1 - entry)


def most_changed(changes: Floats, visited: Bools, count: int) -> Bools:
    """A mask of the `count` visited entries of each table that changed most."""
    flat = np.abs(changes).reshape(*changes.shape[:2], -1)
    if count >= flat.shape[2]:
        return visited
    ranks = change_rank(flat.view(np.int64), np.arange(flat.shape[2]))
    ranks = np.where(visited.reshape(flat.shape), ranks, -1)
    least = np.partition(ranks, -count, axis=2)[..., -count, None]
    return visited & (ranks >= least).reshape(visited.shape)


class Upload:
    """One method's uploads in a batch of runs."""

    def __init__(
        self, problem: Problem, runs: range, contents: Contents, own_step: UploadStep | None
    ) -> None:
        self.problem, self.runs, self.contents, self.own_step = problem, runs, contents, own_step
        # The numbers in one entry. Where only some are sent, each needs its index.
        self.price = 1 + (contents == "tables and visits") + bool(problem.extensions.upload_top)
        self.offered, seed, ids = problem.team.mdp.available, problem.seed, problem.team.ids
        self.attendance_keys = stream_keys(seed, Purpose.ATTENDANCE, runs, ids)
        self.fault_keys = stream_keys(seed, Purpose.FAULT, runs, ids[: problem.extensions.faulty])
        self.memory: dict[str, Any] = {}
        # Since the recorded step before, and summed over the runs.
        self.rounds, self.numbers = np.zeros((2, len(problem.schedule.recorded)))

    def send(
        self, tables: Floats, visits: Ints, previous: Floats, number: int, slot: int
    ) -> Received:
        """Send the tables at the end of a round, and charge that slot of the record."""
        settings, unchanged = self.problem.extensions, previous[:, None]
        if settings.faulty:
            tables, visits = self._with_faults(tables, visits, number)
        if self.own_step:
            tables, visits, numbers = self.own_step(tables, visits, previous, self.memory)
        elif settings.upload_top:
            sent = most_changed(tables - unchanged, visits > 0, settings.upload_top)
            tables, visits = np.where(sent, tables, unchanged), visits * sent
            numbers = sent.sum(axis=(2, 3)) * self.price
        else:
            numbers = self.offered.sum() * self.price
        arrived = np.ones(tables.shape[:2], bool)
        if settings.attendance < 1:
            arrived = uniforms(self.attendance_keys, 1, number)[..., 0] < settings.attendance
            there = arrived[..., None, None]
            tables, visits = np.where(there, tables, unchanged), visits * there
        self.rounds[slot] += len(self.runs)
        self.numbers[slot] += (numbers * arrived).sum()
        if self.contents == "tables":
            visits = np.broadcast_to(np.int64(0), visits.shape)
        return Received(tables, visits, arrived)

    def charge_transitions(self, chunk: Chunk) -> None:
        """Charge for sending s, a, r and s' at every step of the chunk."""
        runs = float(len(self.runs))
        np.add.at(self.rounds, chunk.next_slots, runs * np.diff(chunk.cuts))
        np.add.at(self.numbers, chunk.next_slots, runs * 4 * acts_in(self.problem.team, chunk))

    def charge_entries(self, chunk: Chunk, entries: Ints | np.integer) -> None:
        """Charge for the entries that arrived in each round, where a kernel did the sending."""
        np.add.at(self.rounds, chunk.next_slots, float(len(self.runs)))
        np.add.at(self.numbers, chunk.next_slots, entries * float(self.price))

    def _with_faults(self, tables: Floats, visits: Ints, number: int) -> tuple[Floats, Ints]:
        count, size = self.problem.extensions.faulty, self.offered.size
        low, high = self.problem.team.mdp.value_range
        draws = uniforms(self.fault_keys, size, number * size).reshape(tables[:, :count].shape)
        tables, visits = tables.copy(), visits.copy()
        np.copyto(tables[:, :count], high - (high - low) * draws, where=self.offered)
        visits[:, :count] = self.problem.schedule.length_of(number) * self.offered
        return tables, visits
