"""Stored experiments. No other module knows that their format has had other forms.

Files, links, pins, study folders and lessons all hand their settings to `restored`.
"""

import re
from collections.abc import Callable, Collection, Mapping
from typing import Any, TypeVar

import numpy as np
from pydantic import Field

from fedq_core.base.checks import InputError
from fedq_core.base.progress import checkpoint
from fedq_core.base.schema import Description, Label
from fedq_core.experiment import teams
from fedq_core.experiment.agents import Agent, Member, Policy, Random, laid_start
from fedq_core.experiment.setups import TeamSetup
from fedq_core.formats.documents import check_version, parse_document

FORMAT, VERSION = "fedq-experiment", 2
OLD_DIAL = ("heterogeneity", "h")
VIEW = "view"  # beside the settings in a file: how the dashboard showed them
MOST_REBUILT = 25_000_000  # agents × pairs, which is about what the dashboard has memory for

Settings = dict[str, Any]
Setup = TypeVar("Setup", bound=TeamSetup)


def stamped(contents: Mapping[str, Any]) -> dict[str, Any]:
    return {"format": FORMAT, "version": VERSION, **contents}


def parse(text: str | bytes) -> dict[str, Any]:
    return parse_document(text, FORMAT, VERSION)


def has_one_dial(document: Mapping[str, Any]) -> bool:
    """Whether a document is of version 1, whose `heterogeneity` is what `focus` is now."""
    return check_version(document.get("version", VERSION), VERSION) == 1


def _renamed(settings: Settings) -> Settings:
    return {"focus" if name in OLD_DIAL else name: value for name, value in settings.items()}


def restored(make: Callable[..., Setup], settings: Mapping[str, Any]) -> Setup:
    """Call `make` with today's form of the settings. With no version, they are in today's."""
    current = {
        str(name): x for name, x in settings.items() if name not in ("format", "version", VIEW)
    }
    if has_one_dial(settings):
        current = _renamed(current)
    edits = _Edits(edits=current.pop("edits", ())).edits
    return _with_edits(make(**current), edits) if edits else make(**current)


def study(found: Settings, load: Callable[[Settings], Any], sweeping: Collection[str]) -> Settings:
    """Today's form of the description in a study's folder, for a study of these settings."""
    then, vary = found.get("experiment", {}), dict(found.get("vary", ()))
    experiment = load(then)
    if has_one_dial(then):
        vary = _renamed(vary)
        if "focus" in vary and "heterogeneity" in sweeping:
            raise InputError("This study swept what is now called focus. Vary focus to resume it.")
    return found | {"experiment": experiment.to_dict(), "vary": list(map(list, vary.items()))}


def template(found: Settings) -> Settings | None:
    """The settings from which each point of a stored study must be restored by itself, if any.

    Edits were laid over whatever team a point had, so they cannot be applied once for all points.
    """
    return then if (then := found.get("experiment", {})).get("edits") else None


def point(rows: list[Settings], sweeping: Collection[str]) -> list[Settings]:
    """Today's form of a point's rows, which have a column only for a dial that was swept."""
    return rows if "heterogeneity" in sweeping else list(map(_renamed, rows))


def lesson(fields: Settings) -> Settings:
    """Today's form of a lesson's file. Its version is that of the settings and facts in it."""

    def upgraded(value: Any, *path: str) -> Any:
        match value, path:
            case dict(), ("experiment",) | ("picture", "reference") | ("controls", "options", _):
                return _renamed(value)
            case dict(), _:
                return {key: upgraded(each, *path, key) for key, each in value.items()}
            case list(), _:
                return [upgraded(each, *path) for each in value]
            case str(), (_, "when" | "claim"):
                return re.sub(r"\bheterogeneity\b", "focus", value)
            case str(), _:
                return re.sub(r"\bheterogeneity(?=\s*\}\})", "focus", value)
        return value

    return upgraded(fields) | {"version": VERSION} if has_one_dial(fields) else fields


class _Edit(Description):
    """fedq 1 gave the agents first … last a policy, a start, or both, over what they had."""

    first: Agent
    last: Agent
    policy: Policy | None = None
    start: Label | None = None


class _Edits(Description):
    edits: tuple[_Edit, ...] = Field(max_length=2000)


def _with_edits(setup: Setup, edits: tuple[_Edit, ...]) -> Setup:
    """The edited team as the user's own, with the same arrays to the last bit."""
    K, (_, _, outcomes) = setup.agents, setup.environment.size
    if max(K * setup.environment.area, 5 * outcomes) > MOST_REBUILT:
        raise InputError("This edited team is too large to open. Reduce its agents in the file.")
    mdp, layout = setup.environment.build(setup.gamma)
    team, (tables, starts, _) = teams.members(setup, mdp, layout), teams.arrays(setup, mdp, layout)
    for edit in edits:
        checkpoint()
        policy, chosen = edit.policy, range(edit.first, min(edit.last + 1, K))
        if policy and chosen:
            differing = chosen if isinstance(policy, Random) else chosen[:1]
            laid = np.stack([policy.laid_on(mdp, k) for k in differing])
            tables[chosen] = np.where(laid.any(axis=2, keepdims=True), laid, tables[chosen])
        if (start := laid_start(mdp, policy, edit.start)[0]).any():
            starts[chosen] = start
        for k in chosen:
            team[k] = teams.drawn(Member(policy or team[k].policy, edit.start), k)
    reserve = setup.members[K:] if setup.team == "own" else setup.members
    everyone = teams.matched(team, mdp, tables, starts) + reserve
    return setup.replace(**teams.as_settings(everyone), agents=K)
