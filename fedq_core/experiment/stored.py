"""Stored experiments. No other module knows that their format has had other forms.

Files, links, pins, study folders and lessons all hand their settings to `restored`.
"""

from collections.abc import Callable, Mapping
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

FORMAT, VERSION = "fedq-experiment", 1
MOST_REBUILT = 25_000_000  # agents × pairs, which is about what the dashboard has memory for

Settings = dict[str, Any]
Setup = TypeVar("Setup", bound=TeamSetup)


def stamped(contents: Mapping[str, Any]) -> dict[str, Any]:
    return {"format": FORMAT, "version": VERSION, **contents}


def parse(text: str | bytes) -> dict[str, Any]:
    return parse_document(text, FORMAT, VERSION)


def restored(make: Callable[..., Setup], settings: Mapping[str, Any]) -> Setup:
    """Call `make` with today's form of the settings. With no version, they are in today's."""
    check_version(settings.get("version", VERSION), VERSION)
    current = {str(name): x for name, x in settings.items() if name not in ("format", "version")}
    edits = _Edits(edits=current.pop("edits", ())).edits
    return _with_edits(make(**current), edits) if edits else make(**current)


def study(found: Settings, load: Callable[[Settings], Any]) -> Settings:
    """Today's form of the description in a study's folder."""
    then = found.get("experiment", {})
    experiment, swept = load(then), {axis[0] for axis in found.get("vary", ())}
    if then.get("edits") and swept & {*TeamSetup.own_settings(), *experiment.environment.fields()}:
        raise InputError(
            "This study sweeps a team that was edited in fedq 1, whose agents are now fixed. "
            "Its results stand, but new points would not match them. Choose another folder."
        )
    return found | {"experiment": experiment.to_dict()}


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
