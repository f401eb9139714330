"""The Experiment. Its JSON is the saved file, the link, the preset and the command line's input."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, create_model, field_validator, model_validator

from fedq_core.base.checks import InputError, one_of
from fedq_core.base.schema import Description, Setting, addition, setting
from fedq_core.base.words import shown
from fedq_core.experiment import stored, tokens
from fedq_core.experiment.agents import Agent, Policy
from fedq_core.experiment.setups import RunSetup, as_mdps
from fedq_core.formats.documents import loadable, read_bytes, write_bytes
from fedq_core.learning.methods import METHODS

PADDING = b"\xef\xbb\xbf\xfe\xff\0 \t\r\n"  # byte-order marks and space, in any encoding

SYMBOLS = {"K": "agents", "T": "steps", "h": "heterogeneity"}
ETAS = (0.002, 0.005, 0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 1.0)

Eta = Annotated[float, Field(gt=0, le=1)]

_RATES: Any = {
    m.name: (Eta | None, addition(None, title=f"η of {m.label}")) for m in METHODS.values()
}
# The learning rates of single methods. A method without one uses the shared η.
Etas: Any = create_model("Etas", __base__=Description, __module__=__name__, **_RATES)


class Experiment(RunSetup):
    """The frozen description of a run: its MDP, team, schedule, methods and target.

    Every setting is a keyword with a default; docs/library.md lists them. Use `replace` for a
    changed copy, and `save` and `load` for the JSON file that the dashboard also reads.
    """

    methods: tuple[str, ...] = ("eqavg", "imavg", "alone")
    eta: Eta = setting(
        0.15,
        "Learning rate η",
        "How far one update moves an entry: "
        "$Q \\leftarrow (1-\\eta)\\,Q + \\eta\\,(r + \\gamma \\max Q')$.",
        ETAS,
    )
    etas: Etas = Etas()
    target: float = setting(
        0.1,
        "Target",
        "The error to reach, as a fraction of the error at step 0.",
        (0.001, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5),
        gt=0,
        lt=1,
    )
    # A table or a territory that an agent had before its present kind of policy. No run uses it.
    spares: tuple[tuple[Agent, Policy], ...] = addition(())

    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, fields: Any) -> Any:
        return _implied(fields) | fields if isinstance(fields, dict) else fields

    @field_validator("methods")
    @classmethod
    def _known_methods(cls, methods: tuple[str, ...]) -> tuple[str, ...]:
        if not methods:
            raise InputError("Choose at least one method.")
        chosen = {one_of("A method", method, METHODS) for method in methods}
        return tuple(name for name in METHODS if name in chosen)

    def replace(self, **changes: Any) -> Self:
        """Return a validated copy. An environment's setting, such as `slip`, can be named too."""
        changes = {SYMBOLS.get(name, name): value for name, value in changes.items()}
        own = {name: changes.pop(name) for name in type(self).model_fields if name in changes}
        changed = super().replace(**_implied(own) | own)
        if not changes:
            return changed
        for name in changes:
            one_of("A setting", name, changed.fields() | changed.environment.fields())
        return changed.replace(environment=changed.environment.replace(**changes))

    def settings(self) -> dict[str, Setting]:
        """Every number or switch that can be changed or swept, the environment's included."""
        return self.own_settings() | self.environment.own_settings()

    def value(self, name: str) -> Any:
        return (
            getattr(self, name)
            if name in type(self).model_fields
            else self.environment.fields()[name]
        )

    @property
    def methods_with_eta(self) -> list[str]:
        return [name for name in self.methods if METHODS[name].has_eta]

    def eta_of(self, method: str) -> float:
        return self.etas.fields().get(method) or self.eta

    def to_dict(self) -> dict[str, Any]:
        return stored.stamped(self.model_dump(mode="json"))

    def to_json(self) -> str:
        return as_json(self.to_dict())

    @classmethod
    def from_json(cls, text: str | bytes) -> "Experiment":
        return cls.from_dict(read_json(text))

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> "Experiment":
        if not isinstance(fields, Mapping):
            raise InputError(
                f"An experiment must be a mapping of settings, but is {shown(fields)}."
            )
        return stored.restored(cls, fields)

    @classmethod
    def load(cls, path: str | Path) -> "Experiment":
        """Read a saved file, or decode a link from the dashboard. Nothing is ever fetched."""
        if not tokens.is_link(path):
            return cls.from_json(read_bytes(path))
        settings, best_etas = tokens.read_link(str(path))
        experiment = cls.from_dict(settings)
        if best_etas == {} and experiment.methods_with_eta:
            raise InputError(
                "This link asks for each method's best η, but does not hold them. "
                "Open it in the dashboard's Explore, and copy it again."
            )
        return experiment.replace(etas=best_etas) if best_etas else experiment

    def save(self, path: str | Path) -> None:
        write_bytes(path, loadable(self.to_json().encode()))


def as_json(document: Mapping[str, Any]) -> str:
    """One field to a line."""
    lines = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in document.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def read_json(text: str | bytes) -> dict[str, Any]:
    if isinstance(text, bytes) and not text.lstrip(PADDING).startswith((b"{", b"#", b"/")):
        raise InputError(
            "An experiment is a JSON file, from Share in the dashboard or 'fedq example', but "
            "this is not. Open an MDP file in the dashboard's World editor, and save it from there."
        )
    return stored.parse(text)


def _implied(fields: Mapping[str, Any]) -> dict[str, Any]:
    """What a shared η, an MDP and policies bring with them, unless it is given too."""
    implied: dict[str, Any] = {"etas": Etas()} if "eta" in fields else {}
    if models := as_mdps(fields.get("environment")):
        implied["gamma"] = models[0].gamma
    if len(models or getattr(fields.get("environment"), "models", ())) > 1:
        implied["worlds"] = ()
    try:
        count = len(fields.get("policies", ()))
    except TypeError:
        count = 0  # validation names the fault
    if count:
        implied |= {"team": "own", "agents": count, "starts": (), "spares": ()}
        implied |= {"focus": 1.0, "heterogeneity": 1.0}
    return implied
