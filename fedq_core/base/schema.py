"""The base of every stored description: frozen, validated, and with its settings declared once."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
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
# By how the name of pydantic's complaint begins.
RULES = {
    "greater_than_equal": "be at least {ge:,.16g}",
    "greater_than": "be above {gt:,.16g}",
    "less_than_equal": "be at most {le:,.16g}",
    "less_than": "be below {lt:,.16g}",
    "int": "be a whole number",
    "float": "be a number",
    "finite": "be a finite number",
    "bool": "be true or false",
    "string_too_long": "have at most {max_length:,} characters",
    "string": "be text",
    "tuple": "be a list",
    "too_long": "hold at most {max_length:,}",
    "too_short": "hold at least {min_length:,}",
    "literal": "be {expected}",
    "union_tag_invalid": "have one of the kinds {expected_tags}",
    "union_tag": "have a kind",
    **dict.fromkeys(("dict", "model"), "be a mapping of settings"),
}


@dataclass(frozen=True)
class Setting:
    """A number or a switch that a control or a sweep can change."""

    name: str
    title: str
    help: str
    stops: tuple[float, ...] = ()  # the values that a slider offers
    whole: bool = False
    optional: bool = False
    switch: bool = False
    unset: str = "never"  # what no value means, for one that is optional


def setting(
    default: Any,
    title: str,
    help: str,
    stops: Sequence[float] = (),
    unset: str = "never",
    **bounds: Any,
) -> Any:
    extra: Any = {"stops": list(stops), "unset": unset}
    return Field(default, title=title, description=help, json_schema_extra=extra, **bounds)


def addition(default: Any, *described: Any, **bounds: Any) -> Any:
    """A field or a setting that is written only where it is used, so other files stay the same."""
    make = setting if described else Field
    return make(default, *described, exclude_if=lambda value: value == default, **bounds)


def dial(default: float, title: str, help: str, make: Callable[..., Any] = setting) -> Any:
    """A setting from 0 to 1."""
    return make(default, title, help, FRACTIONS, ge=0, le=1)


def seeding(title: str, help: str) -> Any:
    return setting(0, title, help, ge=0, le=LARGEST_SEED)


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
        return dict(cls._declared_settings())

    @classmethod
    @cache
    def _declared_settings(cls) -> dict[str, Setting]:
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
    """pydantic's first complaint in a user's words: the setting, the rule and the value."""
    # A misspelt name also leaves the right one missing, and says more.
    first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    fields = model.model_fields
    kind, limits, (name, *within) = first["type"], first.get("ctx", {}), first["loc"] or ("",)
    if isinstance(limits.get("error"), InputError):
        return cast(InputError, limits["error"])
    if name not in fields:
        one_of("A setting", name, fields)
    title = fields[str(name)].title or f"The {name}".replace("_", " ")
    if numbers := [number for number in within if isinstance(number, int)]:
        title = title.format(numbers[0]) if "{" in title else f"{title}: item {numbers[0] + 1}"
    title = title.format("k")
    if kind == "missing":
        return InputError(f"{title} {'is too short' if numbers else 'must be given'}.")
    rule = next((rule for key, rule in RULES.items() if kind.startswith(key)), "be of another form")
    value = shown(limits.get("tag", first["input"]))
    refusal = InputError(f"{title} must {rule.format(**limits)}, but is {value}.")
    refusal.add_note(f"The setting is {name}.")  # which only a program's traceback shows
    return refusal
