"""Random numbers that depend only on where they are used, and draws in constant time.

Draw i of a stream is SplitMix64(key + i·φ) (Steele, Lea and Flood 2014). A key depends on the
seed, the purpose, the run and the agent alone, so no chunk, thread or engine can change a draw.
"""

from collections.abc import Callable
from enum import IntEnum
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fedq_core.base.checks import Floats, Ints
from fedq_core.learning.compiled.compiler import compiled

Bits = NDArray[np.uint64]

GOLDEN = np.uint64(0x9E3779B97F4A7C15)
HALF = np.uint64(32)
LOW_HALF = np.uint64(0xFFFFFFFF)


class Purpose(IntEnum):
    STEP = 0
    RESTART = 1
    SYNCHRONOUS = 2
    OWN_TABLE = 3
    SHARED_TABLE = 4
    ATTENDANCE = 5
    FAULT = 6
    GREED = 7


def splitmix(key: Bits, index: Bits) -> Bits:
    z = key + (index + np.uint64(1)) * GOLDEN
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


def bits(keys: Bits, index: ArrayLike) -> Bits:
    return splitmix(keys, np.atleast_1d(index).astype(np.uint64))


def stream_keys(seed: int, purpose: Purpose, runs: range, agents: Ints) -> Bits:
    """The (runs, agents) keys of the streams for one purpose."""
    return bits(
        bits(_roots(seed)[purpose : purpose + 1], np.arange(runs.start, runs.stop))[:, None], agents
    )


@lru_cache
def _roots(seed: int) -> Bits:
    return np.random.SeedSequence(seed).generate_state(len(Purpose), np.uint64).astype(np.uint64)


def uniforms(keys: Bits, count: int, first: int = 0) -> Floats:
    """(*keys.shape, count) numbers in [0, 1), from place `first` of each stream."""
    return (bits(keys[..., None], first + np.arange(count)) >> np.uint64(11)) * 2.0**-53


def pick(table: Bits, first: np.ndarray, count: ArrayLike, draw: Bits) -> Ints:
    """The index in `table` that a 32-bit draw selects from the row first … first + count − 1."""
    scaled = draw * np.asarray(count, np.uint64)
    column = first + (scaled >> HALF).view(np.int64)
    cell = table[column]
    return np.where((scaled & LOW_HALF) < (cell >> HALF), column, (cell & LOW_HALF).view(np.int64))


def alias_table(probability: Floats, first: Ints, compile_it: bool) -> Bits:
    """Walker's alias tables for the rows probability[first[i] : first[i + 1]].

    A cell holds its chance of being kept, in units of 2⁻³², above the index to take otherwise.
    """
    if compile_it:
        table = np.empty(len(probability), np.int64)
        light, heavy = np.empty((2, np.diff(first).max()), np.int64)
        _compiled_fill()(np.array(probability), np.array(first), table, light, heavy)
        return table.view(np.uint64)
    # Python is several times quicker on lists than on arrays.
    cells, lights, heavies = ([0] * len(probability) for _ in range(3))
    _fill_alias_table(probability.tolist(), first.tolist(), cells, lights, heavies)
    return np.array(cells, np.uint64)


@cache
def _compiled_fill() -> Callable[..., None]:
    return compiled()(_fill_alias_table)


def _fill_alias_table(mass: Any, first: Any, table: Any, light: Any, heavy: Any) -> None:
    """Vose's method: top up each light cell from a heavy one."""
    for row in range(len(first) - 1):
        lights = heavies = 0
        for i in range(first[row], first[row + 1]):
            mass[i] *= first[row + 1] - first[row]
            table[i] = light[lights] = heavy[heavies] = i
            lights += mass[i] < 1
            heavies += mass[i] >= 1
        # Cells left over are full but for rounding, so none of them has probability 0.
        while lights and heavies:
            small, large = light[lights - 1], heavy[heavies - 1]
            table[small] = int(mass[small] * 2.0**32) << 32 | large
            mass[large] -= 1 - mass[small]
            light[lights - 1] = large
            lights -= mass[large] >= 1
            heavies -= mass[large] < 1
