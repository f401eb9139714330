"""Read the query of a dashboard's address. No other module knows what older links looked like."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from fedq_core.base.checks import InputError
from fedq_core.experiment import stored
from fedq_core.experiment.drafts import Draft
from fedq_core.experiment.earlier import Earlier
from fedq_core.experiment.experiment import Experiment
from fedq_core.experiment.links import DRAFT, EARLIER, PIN
from fedq_core.experiment.naming import Case
from fedq_core.experiment.presets import example
from fedq_core.experiment.tokens import LINK, unpack

MOST_PINS = 6
OPENING = example("blessing")

# fedq 1 opened on `Experiment()`, and left it out of links that had any of these choices.
FEDQ_1_CHOICES = {
    *("agent", "axis", "detail", "editor", "last", "log_x", "log_y", "measure", "method", "pair"),
    *("own_tables", "part", PIN, "rate", "round", "show", "skip", "stopped", "visit", "x1", "x2"),
    *(f"at_{name}" for name in Experiment().settings()),
}
DETAILS = {
    "imbalance": {"team_map": "imbalance"},
    "error": {"tables": "error"},
    "policy": {"tables": "policy"},
    "numbers": {"why": "on"},
}


@dataclass
class Address:
    view: dict[str, str]  # the pages' own choices
    experiment: Experiment = OPENING
    draft: Draft | None = None
    pins: list[Case] = field(default_factory=list)
    earlier: Earlier = field(default_factory=Earlier)
    bad_link: str | None = None  # why the experiment cannot be opened
    left_out: str | None = None  # what else is damaged


def read_address(query: Mapping[str, str]) -> Address:
    """What an address from any release stands for. Unknown parameters change nothing."""
    found = Address(dict(query))
    beside = OPENING.to_dict()
    found.view |= DETAILS.get(found.view.pop("detail", ""), {})
    # Before Sweeps had questions, a link held only the choices of what is now its free form.
    if any(name in ("x1", "x2", "rate", "show") or name.startswith("at_") for name in query):
        found.view.setdefault("q", "free")
    try:
        if LINK in query:
            found.experiment = Experiment.from_dict(beside := unpack(query[LINK]))
        elif query.keys() & FEDQ_1_CHOICES and "lesson" not in query:
            found.experiment = Experiment.from_dict(beside := {"version": 1})
    except InputError as error:
        return Address(found.view, bad_link=str(error))
    if stored.has_one_dial(beside):
        found.view = _with_focus(found.view)
    # fedq 1 selected a range of agents, from `agent` to `last`.
    first, last = query.get("agent", "0"), found.view.pop("last", "")
    if all(each.isdecimal() and len(each) < 9 for each in (first, last)):
        rest = range(int(first) + 1, min(int(last) + 1, found.experiment.agents))
        found.view["agent"] = ",".join([first, *map(str, rest)])
    try:
        found.draft = Draft.read(unpack(query[DRAFT]).get("draft")) if DRAFT in query else None
    except InputError:
        found.left_out = "The unfinished MDP in this link is damaged or missing, and is left out."
    with suppress(InputError):  # it is no part of the experiment, and only one server has it
        if EARLIER in query:
            found.earlier = Earlier.read(unpack(query[EARLIER]))
    for token in query[PIN].split(".")[:MOST_PINS] if PIN in query else []:
        try:
            if (pin := read_pin(unpack(token), beside)) not in found.pins:
                found.pins.append(pin)
        except InputError:
            found.left_out = "A pin in this link is damaged or missing, and is left out."
    return found


def _with_focus(view: dict[str, str]) -> dict[str, str]:
    """The choices of a link from before `focus`, when the paper's reward was paid in its state."""
    view = {"at_focus" if key == "at_heterogeneity" else key: x for key, x in view.items()}
    for key in view.keys() & {"x1", "x2", "present"}:
        view[key] = re.sub(r"\bheterogeneity\b", "focus", view[key])
    return {"arrival": "off"} | view if "own_tables" in view else view


def read_pin(document: stored.Settings, beside: stored.Settings) -> Case:
    if not isinstance(changes := document.get("changes"), dict):
        return Case(Experiment.from_dict(document))  # fedq 1 pinned a whole experiment
    if document["version"] != beside["version"]:
        raise InputError("A pin must be of its link's version.")
    return Case(Experiment.from_dict(beside | changes), document.get("tuned") is True)
