"""An experiment, with its draft and its pins, as the tokens of a link."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from fedq_core.base.checks import InputError
from fedq_core.base.schema import Description, digest
from fedq_core.experiment.earlier import Earlier
from fedq_core.experiment.experiment import Experiment
from fedq_core.experiment.history import EditorState
from fedq_core.experiment.naming import Case
from fedq_core.experiment.tokens import LINK, LONGEST_TOKEN, Part, pack, unpack

DRAFT, PIN, EARLIER = "draft", "pin", "earlier"
# Fields of more bytes than these go to the store, as far as it takes to make a link fit.
LARGEST_FIELDS = (LONGEST_TOKEN, 1000, 100)


def to_token(experiment: Experiment) -> str | None:
    """A token that any fedq can open, or None if that is too long for a link."""
    return pack(experiment.to_dict())


def from_token(token: str) -> Experiment:
    return Experiment.from_dict(unpack(token))


def link_tokens(work: EditorState) -> tuple[dict[str, str], bool]:
    """The tokens by their names in an address, and whether they need this machine's store."""
    for largest in LARGEST_FIELDS:
        writer = Writer(largest)
        tokens = {LINK: [pack(writer.fields(work.experiment))]}
        if work.draft:
            tokens[DRAFT] = [pack({"draft": writer.whole(work.draft)})]
        if work.pins:
            tokens[PIN] = [pack(writer.pin(pin, work.experiment)) for pin in work.pins]
        every = [token for each in tokens.values() for token in each]
        if all(every) and len("".join(filter(None, every))) <= LONGEST_TOKEN:
            for part in writer.parts:
                part.store()
            joined = {name: ".".join(filter(None, each)) for name, each in tokens.items()}
            return joined, bool(writer.parts)
    raise InputError("This is too large for a link. Save it from Share.")


def earlier_token(earlier: Earlier) -> str:
    """It only ever names a stored file, so that it takes no room from the experiment."""
    (part := Part(digest("Earlier", earlier), partial(earlier.model_dump, mode="json"))).store()
    return pack({EARLIER: part.reference}) or ""


@dataclass
class Writer:
    """Writes descriptions as JSON, but for fields of more than `largest` bytes, which it names."""

    largest: int | None = None
    parts: list[Part] = field(default_factory=list)  # those that it has named

    def fields(self, e: Experiment, names: Collection[str] | None = None) -> dict[str, Any]:
        """With `names`, those fields, even if they are at their defaults."""
        values = {name: x for name, x in e.fields().items() if names is None or name in names}
        large = {}
        for name, value in values.items():
            if value and isinstance(value, tuple | Description):
                dump = partial(_dumped, e, name)
                if reference := self._named(Part(digest(name, value), dump)):
                    large[name] = reference
        written = e.model_dump(mode="json", include=values.keys() - large.keys()) | large
        return written if names is None else values | written

    def whole(self, description: Description) -> Any:
        dump = partial(description.model_dump, mode="json")
        return self._named(Part(digest(type(description).__name__, description), dump)) or dump()

    def pin(self, pin: Case, beside: Experiment) -> dict[str, Any]:
        """A pin as its differences from the experiment that it is beside."""
        base = beside.fields()
        names = [name for name, x in pin.experiment.fields().items() if x != base[name]]
        return {"changes": self.fields(pin.experiment, names), "tuned": pin.tuned}

    def _named(self, part: Part) -> dict[str, str] | None:
        if self.largest is None or part.name_and_size()[1] <= self.largest:
            return None
        self.parts.append(part)
        return part.reference


def _dumped(experiment: Experiment, name: str) -> Any:
    return experiment.model_dump(mode="json", include={name}).get(name)
