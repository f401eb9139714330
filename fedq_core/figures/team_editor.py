"""The team as plain data for web/team_editor: a card for each agent, or each kind of agent."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fedq_core.base.words import counted, listed, readable
from fedq_core.environments.grid import DIRECTIONS
from fedq_core.experiment.agents import Member, OneAction, Territory, laid_start
from fedq_core.experiment.drafts import Draft
from fedq_core.experiment.environments import Grid, Table
from fedq_core.experiment.experiment import Experiment
from fedq_core.explain.beyond import traits
from fedq_core.explain.verdict import coverage_headline
from fedq_core.figures import style
from fedq_core.figures.explore import SHARE_VALUES, coverage_numbers
from fedq_core.figures.mdp_editor import fits_a_graph
from fedq_core.figures.mdp_view import mdp_layout, rare_shares
from fedq_core.figures.web import to_float32
from fedq_core.markov.mdp import MDP
from fedq_core.runs import team_edits
from fedq_core.runs.federation import Federation

EACH_ALONE = 12  # agents, beyond which those that are alike share a card
MOST_CARDS = 18
PACE = {
    "name": "pace",
    "title": "Pace",
    "help": "The share of the steps at which it acts. Not from the paper.",
    "stops": (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1),
}


def team_editor(
    experiment: Experiment, federation: Federation, selected: Sequence[int]
) -> dict[str, Any]:
    """The page of cards that holds the first selected agent."""
    e, built, mdp = experiment, federation.built, federation.built.mdp
    team, worlds = team_edits.members(e), e.environment.variants(e.agents, e.world_heterogeneity)
    paces = e.paces
    kinds: dict[object, list[int]] = {}
    for k, member in enumerate(team):
        kind = (
            (member, k % worlds, k in e.off, k < e.faulty, paces[k]) if e.agents > EACH_ALONE else k
        )
        kinds.setdefault(kind, []).append(k)
    groups = list(kinds.values())
    size = int(np.clip(SHARE_VALUES // (2 * mdp.available.size), 1, MOST_CARDS))
    first = next(i for i, group in enumerate(groups) if selected[0] in group) // size * size
    absences = _absences(federation)
    return {
        "mdp": mdp_layout(built, mdp.available, e.environment.tiling),
        "draft": Draft.of(e.environment, mdp).model_dump()
        if not built.layout and fits_a_graph(mdp)
        else None,
        "cards": [
            _card(e, federation, team[group[0]], group) | {"absence": absences.get(group[0], "")}
            for group in groups[first : first + size]
        ],
        "earlier": groups[first - size] if first else None,
        "later": groups[first + size] if first + size < len(groups) else None,
        "headline": coverage_headline(federation.coverage),
        "numbers": coverage_numbers(federation),
        "selected": list(selected),
        "kinds": team_edits.KINDS,
        "colours": style.AGENTS,
    }


def _card(
    e: Experiment, federation: Federation, member: Member, agents: list[int]
) -> dict[str, Any]:
    mdp, policy, k = federation.built.mdp, member.policy, agents[0]
    on, h = k not in e.off, e.focus if team_edits.is_by_hand(e) else 1
    start, misfits = laid_start(mdp, policy, member.start)
    misfits += policy.misfits(mdp)
    words = policy.words
    if not policy.laid_on(mdp, k).any() and misfits:
        words = "does not fit this MDP, so acts uniformly"
    elif h < 1 and policy.kind != "uniform":
        words = f"{words}; uniform {readable(100 * (1 - h))}% of the time"
    mu = (
        federation.coverage.mu[np.searchsorted(federation.team.ids, k)] if on else 0 * mdp.available
    )
    settings = [
        {
            "name": name,
            "title": each.title,
            "help": each.help,
            "stops": each.stops,
            "value": getattr(policy, name),
        }
        for name, each in policy.own_settings().items()
    ]
    settings.append(PACE | {"value": float(e.paces[k])})
    return {
        "agents": agents,
        "title": _title(agents),
        "on": on,
        "words": words,
        "facts": [fact for fact in (_start(mdp, member, start), _world(e, k)) if fact],
        "misfit": f"Set aside: {listed(misfits, 2)}" if misfits else "",
        "traits": traits(e, [k])[0],
        "kind": policy.kind,
        "settings": settings,
        "action": policy.action if isinstance(policy, OneAction) else None,
        "home": np.flatnonzero(policy.home(mdp)).tolist() if isinstance(policy, Territory) else [],
        "starts": np.flatnonzero(start if start.any() else mdp.start).tolist(),
        "ownStart": member.start is not None,
        "policy": to_float32(team_edits.policy_of(member, mdp)),
        "shares": rare_shares(mu),
    }


def _title(agents: list[int]) -> str:
    if len(agents) == 1:
        return f"agent {agents[0]}"
    return f"{len(agents):,} agents: {', '.join(map(str, agents[:2]))}{'…' if agents[2:] else ''}"


def _start(mdp: MDP, member: Member, start: np.ndarray) -> str:
    if member.start is None or not start.any():
        return ""
    states = np.flatnonzero(start)
    return (
        f"starts in {mdp.states[states[0]] if len(states) == 1 else counted(len(states), 'state')}"
    )


def _world(e: Experiment, agent: int) -> str:
    world, parts = e.environment, []
    if isinstance(world, Table) and len(world.models) > 1:
        parts.append(f"in model {agent % len(world.models)}")
    if e.world_heterogeneity:
        parts.append(
            f"wind blows {DIRECTIONS[agent % 4]}" if isinstance(world, Grid) else "own odds"
        )
    return ", ".join(parts)


def _absences(federation: Federation) -> dict[int, str]:
    """What it would cost if one agent were off."""
    cover, ids = federation.coverage, federation.team.ids.tolist()
    if len(ids) == 1:
        return {}
    lost, rarest = cover.exclusive.sum(axis=(1, 2)).tolist(), cover.without_each()[0]
    words = {}
    for k, count, mu_avg in zip(ids, lost, rarest, strict=True):
        is_rarer = mu_avg < 0.99 * cover.mu_avg
        cost = f"rarest share {readable(mu_avg, 2)}" if is_rarer else "no move is lost"
        words[k] = f"{counted(count, 'move')} untried" if count else cost
    return words
