"""The base of every stored description: frozen, validated, and with its settings declared once."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Self, TypeVar, cast, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from fedq_core.base.checks import LONGEST_LABEL, InputError, one_of
from fedq_core.base.words import shown

Label = Annotated[str, Field(max_length=LONGEST_LABEL)]
Reward = Annotated[float, Field(ge=-1e15, le=1e15)]
Chance = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[
    int, BeforeValidator(lambda value: str(value) if isinstance(value, bool) else value)
]

Part = TypeVar("Part", bound="Description")

LARGEST_SEED = 2**53 - 1
FRACTIONS = tuple(step / 20 for step in range(21))


@dataclass(frozen=True)
class Setting:
    """A number or a switch that a control or a sweep can change."""

    name: str
    title: str
    help: str
    stops: tuple[float, ...]  # the values that a slider offers
    whole: bool
    optional: bool
    switch: bool
    unset: str = "never"  # what no value means, for one that is optional


def setting(
    default: Any,
    title: str,
    help: str,
    stops: Sequence[float] = (),
    unset: str = "never",
    **bounds: Any,
) -> Any:
    return Field(
        default,
        title=title,
        description=help,
        json_schema_extra={"stops": list(stops), "unset": unset},
        **bounds,
    )


def addition(default: Any, *described: Any, **bounds: Any) -> Any:
    """A field or a setting that is written only where it is used, so other files stay the same."""
    make = setting if described else Field
    return make(default, *described, exclude_if=lambda value: value == default, **bounds)


class Description(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def __init__(self, /, **fields: Any) -> None:
        try:
            super().__init__(**fields)
        except ValidationError as error:
            raise _refusal(type(self), error) from None

    def replace(self, **changes: Any) -> Self:
        """A validated copy with some fields changed."""
        return type(self)(**{**self.fields(), **changes})

    def fields(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in type(self).model_fields}

    def changed(self) -> dict[str, Any]:
        """The fields that are not at their defaults."""
        declared = type(self).model_fields
        return {name: x for name, x in self.fields().items() if x != declared[name].default}

    def only(self, kind: type[Part]) -> Part:
        """What this holds of a description that it extends.

        Work that is given only that part, and is cached under its digest, can miss no setting.
        """
        fields = {name: getattr(self, name) for name in kind.model_fields}
        return cast(Part, kind.model_construct(**fields))

    @classmethod
    def own_settings(cls) -> dict[str, Setting]:
        return {
            name: Setting(
                name,
                field.title or name,
                field.description or "",
                tuple(extra["stops"]),  # type: ignore[arg-type]
                whole=float not in (field.annotation, *get_args(field.annotation)),
                optional=field.default is None,
                switch=field.annotation is bool,
                unset=str(extra["unset"]),
            )
            for name, field in cls.model_fields.items()
            if isinstance(extra := field.json_schema_extra, dict)
        }

    @cached_property
    def digest(self) -> str:
        """Equal for equal descriptions. Large parts are hashed once, however often used."""
        return digest(*self.fields().values())


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=lambda part: part.digest).encode()).hexdigest()


def _refusal(model: type[BaseModel], error: ValidationError) -> InputError:
    """pydantic's first complaint as one sentence: the field, the rule and the value."""
    first = error.errors()[0]
    place = "".join(
        f"[{part}]" if isinstance(part, int) else f".{part[:40]}" for part in first["loc"]
    ).lstrip(".")
    if isinstance(cause := first.get("ctx", {}).get("error"), InputError):
        return cause
    if first["type"] == "extra_forbidden":
        try:
            one_of("A setting", first["loc"][-1], model.model_fields)
        except InputError as unknown:
            return unknown
    if first["type"] == "missing":
        return InputError(f"{place} must be given, but is missing.")
    if first["type"] == "union_tag_invalid":
        kinds, kind = first["ctx"]["expected_tags"], shown(first["ctx"]["tag"])
        return InputError(f"{place}.kind must be one of {kinds}, but is {kind}.")
    if first["type"] == "union_tag_not_found":
        return InputError(f"{place}.kind must be given, but is missing.")
    _, should, rule = first["msg"].partition(" should ")
    rule = f"must {rule}" if should else f"is not valid ({first['msg']})"
    return InputError(f"{place} {rule}, but is {shown(first['input'])}.")
