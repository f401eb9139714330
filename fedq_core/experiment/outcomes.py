"""The outcomes of an MDP as an experiment holds them: arrays in memory, and rows in a file."""

import hashlib
from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np
from pydantic import Field, GetCoreSchemaHandler
from pydantic_core import core_schema

from fedq_core.base.checks import read_only
from fedq_core.base.schema import Chance
from fedq_core.markov.mdp import MDP

Index = Annotated[int, Field(ge=0, le=10**9)]
# state, action, next state, probability, reward, whether it ends the episode
Row = tuple[Index, Index, Index, Chance, float, bool]
KINDS = (np.int64, np.int64, np.int64, np.float64, np.float64, np.bool_)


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
            return value if isinstance(value, cls) else cls(*zip(*as_rows(value), strict=True))

        return core_schema.no_info_wrap_validator_function(
            read,
            handler.generate_schema(Annotated[tuple[Row, ...], Field(min_length=1)]),
            serialization=core_schema.plain_serializer_function_ser_schema(tuple),
        )
