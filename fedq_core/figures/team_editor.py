"""The selected agents as plain data for web/team_editor, and what there is to say of them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fedq_core.base.schema import Setting
from fedq_core.base.words import counted, listed, readable
from fedq_core.environments.grid import DIRECTIONS
from fedq_core.experiment.agents import Member, OneAction, Territory, laid_start
from fedq_core.experiment.drafts import as_graph
from fedq_core.experiment.environments import Grid, Table
from fedq_core.experiment.experiment import Experiment
from fedq_core.experiment.team_words import doing, starting
from fedq_core.explain.beyond import traits
from fedq_core.figures import style
from fedq_core.figures.controls import Control, menu, of_setting
from fedq_core.figures.mdp_view import mdp_layout, rare_shares
from fedq_core.figures.web import to_float32
from fedq_core.markov.mdp import MDP
from fedq_core.runs import team_edits
from fedq_core.runs.federation import Federation

MOST_HOMES = 100  # of other agents, that are drawn
PACE = Setting(
    "pace",
    "Pace",
    "The share of the steps at which it acts. Not from the paper.",
    (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1),
)


def team_editor(e: Experiment, federation: Federation, selected: Sequence[int]) -> dict[str, Any]:
    """The first selected agent stands for them all."""
    built, mdp, team, k = federation.built, federation.built.mdp, team_edits.members(e), selected[0]
    member, ids = team[k], federation.team.ids
    start, _ = laid_start(mdp, member.policy, member.start)
    others = {each.policy: j for j, each in reversed(list(enumerate(team))) if each != member}
    homes = [(j, _home(team[j], mdp)) for j in sorted(others.values())[:MOST_HOMES]]
    kinds = {team[j].policy.kind for j in selected}
    graph = None if built.layout else as_graph(e.environment, mdp)
    return {
        "mdp": mdp_layout(built, mdp.available, e.environment.tiling),
        "draft": graph and graph.model_dump(),
        "selected": list(selected),
        "lead": {
            "number": k,
            "kind": member.policy.kind if len(kinds) == 1 else "",
            "home": _home(member, mdp),
            "starts": np.flatnonzero(start if start.any() else mdp.start).tolist(),
            "ownStart": member.start is not None,
            "policy": to_float32(team_edits.policy_of(member, mdp)),
            "shares": rare_shares(
                federation.coverage.mu[np.searchsorted(ids, k)] if k in ids else 0 * mdp.available
            ),
        },
        "homes": [each for each in homes if each[1]],
        "kinds": team_edits.KINDS,
        "colours": style.AGENTS,
        "settings": [*_settings(member, mdp), of_setting(PACE, float(e.paces[k]))],
    }


def about_agent(e: Experiment, federation: Federation, agent: int) -> list[str]:
    """Sentences on what the agent does, what of that does not fit, and what it adds to the team."""
    mdp, member = federation.built.mdp, team_edits.members(e)[agent]
    _, lost_starts = laid_start(mdp, member.policy, member.start)
    misfits = lost_starts + member.policy.misfits(mdp)
    fits = not misfits or member.policy.laid_on(mdp, agent).any()
    is_diluted = team_edits.is_by_hand(e) and e.focus < 1 and member.policy.kind != "uniform"
    facts = [
        doing(member.policy) if fits else "acting uniformly, as its policy does not fit this MDP",
        f"uniform {readable(100 * (1 - e.focus))}% of the time" if is_diluted else "",
        starting(member.start) if member.start and not lost_starts else "",
        _world(e, agent),
        *traits(e, [agent])[0].values(),
    ]
    sentences = [
        f"Agent {agent} is {', '.join(filter(None, facts))}.{_absence(federation, agent)}",
        misfits and f"Set aside: {listed(misfits, 2)}.",
    ]
    return [each for each in sentences if each]


def _home(member: Member, mdp: MDP) -> list[int]:
    policy = member.policy
    return np.flatnonzero(policy.home(mdp)).tolist() if isinstance(policy, Territory) else []


def _settings(member: Member, mdp: MDP) -> list[Control]:
    policy = member.policy
    if isinstance(policy, OneAction):
        actions = {name: name for name in mdp.actions}
        chosen = policy.action if policy.action in actions else None
        return [menu("action", "Action", chosen, actions, policy.action)]
    return [of_setting(x, getattr(policy, name)) for name, x in policy.own_settings().items()]


def _world(e: Experiment, agent: int) -> str:
    world, number, parts = e.environment, e.world_of(agent), []
    if isinstance(world, Table) and len(world.models) > 1:
        parts.append(f"in model {world.model_name(number)}")
    if e.world_heterogeneity and isinstance(world, Grid):
        parts.append(f"pushed {DIRECTIONS[number]} by its wind")
    elif e.world_heterogeneity and not world.is_certain:
        parts.append("at its own odds")
    return ", ".join(parts)


def _absence(federation: Federation, agent: int) -> str:
    """What it would cost if the agent were off."""
    cover, ids = federation.coverage, federation.team.ids.tolist()
    if agent not in ids or len(ids) == 1:
        return ""
    if lost := int(cover.exclusive[ids.index(agent)].sum()):
        return f" Without it, {counted(lost, 'move')} would go untried."
    if (mu_avg := cover.mu_avg_without(ids.index(agent))) < 0.99 * cover.mu_avg:
        return f" Without it, μ_avg would be {readable(mu_avg, 2)}."
    return " Without it, no move would be lost."
