"""The dashboard's limits, which environment variables such as FEDQ_MAX_STATES override."""

import math
import os
from dataclasses import dataclass, fields

from fedq_core.base.checks import InputError
from fedq_core.base.words import shown


@dataclass(frozen=True)
class Limits:
    max_states: float = 10_000
    max_pairs: float = 200_000  # states × actions, with walls counted as states
    max_agents: float = 2_000
    max_memory_mb: float = 1_000  # for one piece of work, and for all large ones together
    max_seconds: float = 600  # for one run or sweep
    auto_seconds: float = 10  # longer work waits for a click
    cache_mb: float = 300  # for all visitors together


def limits() -> Limits:
    chosen = {}
    for field in fields(Limits):
        if text := os.environ.get(name := f"FEDQ_{field.name.upper()}"):
            try:
                chosen[field.name] = float(text)
            except ValueError:
                chosen[field.name] = math.nan
            if not chosen[field.name] > 0:
                raise InputError(f"{name} must be a positive number, but is {shown(text)}.")
    return Limits(**chosen)
