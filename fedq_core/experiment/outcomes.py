"""The outcomes of an MDP as an experiment holds them: arrays in memory, and rows in a file."""

import base64
import hashlib
from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np
from pydantic import Field, GetCoreSchemaHandler
from pydantic_core import core_schema

from fedq_core.base.checks import InputError, read_only
from fedq_core.base.schema import Chance
from fedq_core.markov.mdp import MDP

Index = Annotated[int, Field(ge=0, le=10**9)]
# state, action, next state, probability, reward, whether it ends the episode
Row = tuple[Index, Index, Index, Chance, float, bool]
KINDS = (np.int64, np.int64, np.int64, np.float64, np.float64, np.bool_)
# Of more rows, each column is written as its type and its bytes in base 64. That is half as long,
# and is read with a tenth of the memory.
MOST_AS_TEXT = 20_000
INDEX_TYPES = ("|u1", "<u2", "<u4")
TYPES = (*[INDEX_TYPES] * 3, ("<f8",), ("<f8",), ("|u1",))


class Outcomes:
    def __init__(self, *columns: Any) -> None:
        self.columns: tuple[np.ndarray, ...] = tuple(
            read_only(np.array(column, kind)) for column, kind in zip(columns, KINDS, strict=True)
        )
        self.digest = hashlib.sha256(b"".join(c.tobytes() for c in self.columns)).hexdigest()

    @classmethod
    def of(cls, mdp: MDP) -> "Outcomes":
        state, action, after, probability, reward, ends = mdp.outcomes
        return cls(state, action, after, probability.clip(max=1), reward, ends)

    def __len__(self) -> int:
        return len(self.columns[0])

    def __iter__(self) -> Iterator[Row]:
        return zip(*(column.tolist() for column in self.columns), strict=True)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Outcomes) and other.digest == self.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        return f"Outcomes({len(self)} rows)"

    @classmethod
    def __get_pydantic_core_schema__(cls, _: Any, handler: GetCoreSchemaHandler) -> Any:
        def read(value: Any, as_rows: Any) -> Outcomes:
            if isinstance(value, dict):
                return cls(*_unpacked(value))
            return value if isinstance(value, cls) else cls(*zip(*as_rows(value), strict=True))

        return core_schema.no_info_wrap_validator_function(
            read,
            handler.generate_schema(Annotated[tuple[Row, ...], Field(min_length=1)]),
            serialization=core_schema.plain_serializer_function_ser_schema(_written),
        )


def _written(outcomes: Outcomes) -> Any:
    if len(outcomes) <= MOST_AS_TEXT:
        return tuple(outcomes)
    packed = []
    for column, types in zip(outcomes.columns, TYPES, strict=True):
        kind = next(x for x in types if x == types[-1] or column.max() <= np.iinfo(x).max)
        packed.append([kind, base64.b64encode(column.astype(kind).tobytes()).decode()])
    return {"columns": packed}


def _unpacked(written: dict[str, Any]) -> list[np.ndarray]:
    damaged = InputError("The MDP's packed outcomes are damaged.")
    try:
        columns = [
            np.frombuffer(base64.b64decode(text, validate=True), types[types.index(kind)])
            for (kind, text), types in zip(written["columns"], TYPES, strict=True)
        ]
    except (KeyError, TypeError, ValueError):
        raise damaged from None
    *_, chance, reward, _ = columns
    if not len(chance) or len(set(map(len, columns))) > 1:
        raise damaged
    if not (((chance >= 0) & (chance <= 1)).all() and np.isfinite(reward).all()):
        raise damaged
    return columns
