"""Everything that the methods in one comparison have in common."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from fedq_core.base import checks
from fedq_core.base.checks import Bools, Floats, InputError
from fedq_core.learning.draws import Purpose, stream_keys, uniforms
from fedq_core.learning.extensions import Extensions
from fedq_core.learning.schedule import Schedule
from fedq_core.markov.team import Team

INITIAL_TABLES = ("zeros", "uniform", "uniform-per-agent")

# Tables hold this where an action is unavailable. It never wins a max, and 0 times it is 0.
UNAVAILABLE = -1e200


@dataclass(frozen=True, eq=False)
class Problem:
    team: Team
    schedule: Schedule
    runs: int
    seed: int
    q0: str | Floats
    extensions: Extensions
    records_tables: bool = False  # whether the mean table follows the two errors in each record

    @classmethod
    def checked(
        cls,
        team: Team,
        schedule: Schedule,
        runs: int,
        seed: int,
        q0: Any = "zeros",
        extensions: Extensions = Extensions(),  # noqa: B008 (it is frozen)
    ) -> "Problem":
        runs = checks.whole_number("runs", runs, 1)
        seed = checks.whole_number("seed", seed, 0, 2**128)
        checks.whole_number("faulty", extensions.faulty, 0, len(team))
        return cls(team, schedule, runs, seed, _checked_q0(team, q0), extensions)

    @property
    def own_initial_tables(self) -> bool:
        return isinstance(self.q0, str) and self.q0 == "uniform-per-agent"

    def errors(self, tables: Floats) -> Floats:
        """(runs, 2): the largest and the root-mean-square error, each a mean over the tables."""
        live = self.team.live
        gap = np.abs(tables[..., live] - self.team.optimum.q[live])
        errors = np.stack([gap.max(axis=-1), np.sqrt(np.square(gap).mean(axis=-1))], axis=-1)
        if self.records_tables:
            errors = np.concatenate([errors, tables.reshape(*tables.shape[:2], -1)], axis=-1)
        return np.asarray(errors.mean(axis=1))

    def empty_records(self, runs: int) -> Floats:
        """Room for what `errors` returns, at each recorded step."""
        width = 2 + self.records_tables * self.team.live.size
        return np.zeros((runs, len(self.schedule.recorded), width))

    def is_best(self, values: Floats, tie: float) -> Bools:
        """Mark the greatest values along the last axis, and those within the share `tie` of them.

        The engines round differently, so values that differ only by that must count as tied.
        """
        best = values.max(axis=-1, keepdims=True)
        return np.asarray(values >= best - tie * (np.abs(best) + self.initial_size))

    @cached_property
    def initial_size(self) -> float:
        """A value that falls from its initial one to 0 keeps the rounding of this size."""
        mdp = self.team.mdp
        size = np.inf if isinstance(self.q0, str) else np.abs(np.where(mdp.available, self.q0, 0))
        return float(min(np.max(size), np.abs(mdp.value_range).max()))

    def initial_tables(self, runs: range) -> Floats:
        """The initial tables: (runs, K, S, A) if each agent draws its own, else (runs, 1, S, A)."""
        mdp = self.team.mdp
        if isinstance(self.q0, str):
            if self.own_initial_tables:
                keys = stream_keys(self.seed, Purpose.OWN_TABLE, runs, self.team.ids)
            else:
                keys = stream_keys(self.seed, Purpose.SHARED_TABLE, runs, np.zeros(1, np.int64))
            low, high = mdp.value_range
            draws = uniforms(keys, mdp.available.size).reshape(*keys.shape, *mdp.shape)
            tables = high - (high - low) * draws
        else:
            tables = np.broadcast_to(self.q0, (len(runs), 1, *mdp.shape))
        return np.ascontiguousarray(np.where(mdp.available, tables, UNAVAILABLE))


def _checked_q0(team: Team, q0: Any) -> str | Floats:
    if isinstance(q0, str):
        return np.zeros(()) if checks.one_of("q0", q0, INITIAL_TABLES) == "zeros" else q0
    table, mdp = checks.float_array("q0", q0), team.mdp
    if table.shape not in ((), mdp.shape):
        raise InputError(f"q0 must be a number or have shape {mdp.shape}, but has {table.shape}.")
    if (bad := mdp.available & ~(np.abs(table) < checks.LARGEST_VALUE)).any():
        pair = int(bad.argmax())
        value = np.broadcast_to(table, mdp.shape).flat[pair]
        raise InputError(
            f"q0 must be finite and below 1e100, but is {value} at {mdp.pair_name(pair)}."
        )
    return table
