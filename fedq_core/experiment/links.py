"""An experiment as a link or a script."""

import base64
import json
import pprint
import zlib
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from fedq_core.base.checks import InputError
from fedq_core.experiment import stored
from fedq_core.experiment.drafts import Draft
from fedq_core.experiment.experiment import Experiment
from fedq_core.experiment.naming import Case
from fedq_core.formats.documents import MB

# Servers and proxies refuse longer addresses.
LONGEST_TOKEN = 7_800
MOST_UNPACKED = 2 * MB


def to_token(experiment: Experiment) -> str | None:
    """The experiment's JSON, deflated, in URL-safe base 64; None if that is too long for a link."""
    return None if _is_huge(experiment) else _pack(experiment.to_dict())


def from_token(token: str) -> Experiment:
    return Experiment.from_dict(unpack(token))


def pins_token(pins: Sequence[Case], beside: Experiment) -> str | None:
    """Each pin as its differences from the experiment that it is beside, with dots between."""
    if any(_is_huge(pin.experiment) for pin in pins):
        return None
    base, tokens = beside.fields(), []
    for pin in pins:
        written = pin.experiment.model_dump(mode="json")
        fields = pin.experiment.fields().items()
        changes = {name: written.get(name, x) for name, x in fields if x != base[name]}
        tokens.append(_pack({"changes": changes, "tuned": pin.tuned}) or "")
    return ".".join(tokens) if all(tokens) else None


def draft_token(draft: Draft) -> str | None:
    is_huge = len(draft.rows) > MOST_UNPACKED // 400
    return None if is_huge else _pack({"draft": draft.model_dump(mode="json")})


def _is_huge(experiment: Experiment) -> bool:
    """Whether an experiment is so far past a link's size that compressing it is wasted."""
    return sum(map(len, experiment.environment.fields().get("models", ()))) > MOST_UNPACKED // 40


def _pack(document: dict[str, Any]) -> str | None:
    text = json.dumps(stored.stamped(document), separators=(",", ":")).encode()
    token = base64.urlsafe_b64encode(zlib.compress(text)).decode().rstrip("=")
    return token if len(token) <= LONGEST_TOKEN and len(text) <= MOST_UNPACKED else None


def unpack(token: str) -> dict[str, Any]:
    """The document in a token, in the version in which it was stored."""
    inflater = zlib.decompressobj()
    with suppress(ValueError, zlib.error):
        text = inflater.decompress(base64.urlsafe_b64decode(token + "==="), MOST_UNPACKED + 1)
    if not inflater.eof:  # which is where its checksum is verified
        raise InputError("This link is damaged, perhaps cut short when it was copied.")
    return stored.parse(text)


def to_python(experiment: Experiment, tuned: bool = False) -> str:
    """A script that reproduces the curves. Labels appear only inside string literals."""
    settings = pprint.pformat(experiment.to_dict(), width=88, compact=True, sort_dicts=False)
    return (
        "import fedq_core as fq\n\n"
        f"experiment = fq.Experiment.from_dict(\n{settings}\n)\n"
        f"run = fq.run(experiment{', tuned=True' if tuned else ''})\n"
        "curves = run.curves()\n"
        'print(curves.groupby("method", sort=False).tail(1).to_string(index=False))\n'
    )
