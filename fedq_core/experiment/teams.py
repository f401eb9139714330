"""The team that the settings describe: as arrays, and as agents that can be edited one by one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fedq_core.base.checks import Floats
from fedq_core.environments import policies
from fedq_core.environments.grid import Layout
from fedq_core.environments.territories import partition, territories
from fedq_core.experiment import agents as kinds
from fedq_core.experiment.agents import AnyPolicy, Member, PolicyTable, own_team, start_of
from fedq_core.experiment.setups import TeamSetup
from fedq_core.markov.mdp import MDP


def arrays(setup: TeamSetup, mdp: MDP, layout: Layout | None) -> tuple[Floats, Floats, list[str]]:
    """The designed policies and starts, and notes on where they depart from what the user gave."""
    K, focus = setup.agents, setup.focus
    if setup.team == "territories":
        return *territories(mdp, K, focus, layout), []
    if setup.team == "own":
        return own_team(mdp, setup.members, K, focus)
    if setup.team == "specialists":
        tables = policies.specialists(mdp, K, focus)
    elif setup.team == "random":
        tables = np.stack([policies.random_policy(mdp, (setup.team_seed, k)) for k in range(K)])
        tables = policies.blend(mdp, tables, focus)
    else:
        tables = policies.epsilon_greedy(mdp, policies.expert_to_novice(K, focus)[:, None, None])
    return tables, np.repeat(mdp.start[None], K, axis=0), []


def members(setup: TeamSetup, mdp: MDP, layout: Layout | None) -> list[Member]:
    """The K agents. Unless the team is the user's own, their policies include its focus."""
    K, focus = setup.agents, setup.focus
    cycle: list[AnyPolicy]
    if setup.team == "territories":
        cycle = [kinds.Territory(states=block, pull=focus) for block in blocks(mdp, K, layout)]
    elif setup.team == "specialists":
        cycle = [kinds.OneAction(action=action, weight=focus) for action in mdp.actions[:K]]
    elif setup.team == "random":
        cycle = [kinds.Random(seed=setup.team_seed, draw=k, weight=focus) for k in range(K)]
    else:
        cycle = [kinds.Greedy(epsilon=x) for x in policies.expert_to_novice(K, focus).tolist()]
    team = list(map(drawn, setup.members, range(K)) if setup.team == "own" else map(Member, cycle))
    found = [team[k % len(team)] for k in range(K)]
    # A specialist may lack its action in some state.
    is_exact = setup.team != "specialists"
    return found if is_exact else matched(found, mdp, *arrays(setup, mdp, layout)[:2])


def matched(team: list[Member], mdp: MDP, tables: Floats, starts: Floats) -> list[Member]:
    """The team, with each policy or start spelt out that is not exactly the one in the arrays."""
    team, (laid, begins, _) = team.copy(), own_team(mdp, team, len(team), 1)
    for k in np.flatnonzero((tables != laid).any(axis=(1, 2))):
        team[k], begins[k] = Member(PolicyTable.of(mdp, tables[k])), mdp.start
    for k in np.flatnonzero((starts != begins).any(axis=1)):
        team[k] = replace(team[k], start=start_of(mdp, starts[k]))
    return team


def drawn(member: Member, agent: int) -> Member:
    """The member, so that a random policy keeps its habits if its agent is given another number."""
    if isinstance(member.policy, kinds.Random) and member.policy.draw is None:
        return replace(member, policy=member.policy.replace(draw=agent))
    return member


def blocks(mdp: MDP, agents: int, layout: Layout | None) -> list[list[str]]:
    """The labels of the states in each territory."""
    block = partition(mdp, agents, layout)
    return [[mdp.states[s] for s in np.flatnonzero(block == b)] for b in range(block.max() + 1)]


def as_settings(team: Sequence[Member]) -> dict[str, Any]:
    """What to give `Experiment.replace` to make this the user's own team."""
    starts = [member.start for member in team]
    return {"policies": [member.policy for member in team], "starts": starts if any(starts) else ()}
