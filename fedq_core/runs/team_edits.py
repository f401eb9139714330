"""Change a team agent by agent. Each has one policy and one start, whatever made the team."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from itertools import count

import numpy as np

from fedq_core.base.checks import Floats, InputError, one_of
from fedq_core.experiment import agents as kinds
from fedq_core.experiment import teams
from fedq_core.experiment.agents import Member, PolicyTable, Territory, own_team, start_of
from fedq_core.experiment.experiment import Experiment
from fedq_core.markov.mdp import MDP
from fedq_core.runs.federation import build_environment
from fedq_core.runs.recruiting import best_next

KINDS = {
    "uniform": "Uniform",
    "action": "One action",
    "greedy": "Noisy expert",
    "softmax": "Softmax",
    "territory": "Territory",
    "random": "Random",
    "table": "My own",
}
MADE_BY_HAND = ("table", "territory")  # kinds that an agent gets back as it left them
Agents = Collection[int]


def is_by_hand(experiment: Experiment) -> bool:
    return experiment.team == "own"


def members(experiment: Experiment) -> list[Member]:
    built = build_environment(experiment)
    return teams.members(experiment, built.mdp, built.layout)


def _with_members(e: Experiment, team: list[Member]) -> Experiment:
    """The experiment with this team as the user's own. Members beyond K stay in reserve."""
    reserve, focus = (e.members[e.agents :], e.focus) if is_by_hand(e) else ([], 1)
    settings = teams.as_settings(team + reserve) | {"agents": len(team), "spares": _spares(e)}
    return e.replace(**settings, focus=focus, heterogeneity=e.heterogeneity)


def _spares(e: Experiment) -> tuple[tuple[int, kinds.AnyPolicy], ...]:
    return e.spares if is_by_hand(e) else ()


def changed(
    experiment: Experiment, agents: Agents, how: Callable[[Member, int], Member]
) -> Experiment:
    """An agent that gives up a table or a territory for another kind keeps it as a spare."""
    before = members(experiment)
    after = [how(member, k) if k in agents else member for k, member in enumerate(before)]
    if after == before:
        return experiment
    spares = {(k, policy.kind): policy for k, policy in _spares(experiment)}
    for k, (old, new) in enumerate(zip(before, after, strict=True)):
        if old.policy.kind in MADE_BY_HAND:
            spares[k, old.policy.kind] = old.policy
        spares.pop((k, new.policy.kind), None)
    kept = [(k, spares[k, kind]) for k, kind in sorted(spares)]
    return _with_members(experiment, after).replace(spares=kept)


def _renumbered(e: Experiment, team: list[Member], order: list[int | None]) -> Experiment:
    """A new team, whose agent k was agent `order[k]`, and has all that went by that number."""
    last = max([len(e.pace), len(e.worlds), *(k + 1 for k in (*e.off, *dict(e.spares)))])
    order = [*order, *range(e.agents, last)]
    worlds = [None if k is None else e.worlds[k] if k < len(e.worlds) else k for k in order]
    free = (number for number in count() if number not in worlds)
    worlds = [next(free) if number is None else number for number in worlds]
    while worlds and worlds[-1] == len(worlds) - 1:
        worlds.pop()
    new_number = {old: new for new, old in reversed(list(enumerate(order)))}  # not of its copy
    own_pace = dict(enumerate(e.pace))
    return _with_members(e.replace(off=(), faulty=0), team).replace(
        off=[new_number[k] for k in e.off if k in new_number],
        pace=[None if k is None else own_pace.get(k) for k in order],
        worlds=worlds if e.environment.variants(2, e.world_heterogeneity) > 1 or e.worlds else (),
        faulty=sum(k in new_number for k in range(e.faulty)),
        spares=[(new, x) for k, x in _spares(e) for new, old in enumerate(order) if old == k],
    )


def _with_policy(member: Member, policy: kinds.AnyPolicy, mdp: MDP) -> Member:
    """A table goes on starting where its territory did, until that territory comes back."""
    old, new = (_home(each, mdp) for each in (member.policy, policy))
    if isinstance(policy, PolicyTable):
        return Member(policy, member.start or old)
    return Member(policy, None if member.start == new else member.start)


def _home(policy: kinds.AnyPolicy, mdp: MDP) -> kinds.Start:
    home = policy.home(mdp)
    return start_of(mdp, home / home.sum()) if home.any() else None


def policy_of(member: Member, mdp: MDP) -> Floats:
    return own_team(mdp, [member], 1, 1)[0][0]


def with_kind(experiment: Experiment, agents: Agents, kind: str) -> Experiment:
    """Agents that are given one kind together differ where the kind lets them."""
    built, kind = build_environment(experiment), one_of("A policy", kind, KINDS)
    mdp = built.mdp
    blocks = teams.blocks(mdp, experiment.agents, built.layout) if kind == "territory" else []
    spares = {k: policy for k, policy in _spares(experiment) if policy.kind == kind}

    def give(member: Member, k: int) -> Member:
        new: dict[str, Callable[[], kinds.AnyPolicy]] = {
            "uniform": kinds.Uniform,
            "action": lambda: kinds.OneAction(action=mdp.actions[k % len(mdp.actions)]),
            "greedy": kinds.Greedy,
            "softmax": kinds.Softmax,
            "territory": lambda: Territory(states=blocks[k % len(blocks)]),
            "random": lambda: kinds.Random(draw=k),
            "table": lambda: PolicyTable.of(mdp, policy_of(member, mdp)),
        }
        if member.policy.kind == kind:
            return member
        return _with_policy(member, spares.get(k) or new[kind](), mdp)

    return changed(experiment, agents, give)


def with_setting(experiment: Experiment, agents: Agents, name: str, value: object) -> Experiment:
    def adjust(member: Member, _: int) -> Member:
        if name not in member.policy.fields():
            return member
        return replace(member, policy=member.policy.replace(**{name: value}))

    return changed(experiment, agents, adjust)


def with_moves(
    experiment: Experiment, agents: Agents, rows: Mapping[int, list[float]]
) -> Experiment:
    """Give some states, by index, other probabilities. In the rest each agent acts as it did."""
    mdp = build_environment(experiment).mdp
    given = np.zeros(mdp.shape)
    for state, row in rows.items():
        if state < len(given) and len(row) == len(mdp.actions):
            given[state] = row
    given = np.where(mdp.available, given, 0)
    total = given.sum(axis=1, keepdims=True)
    given /= np.where(total > 0, total, 1)

    typed = PolicyTable.of(mdp, given)

    def move(member: Member, _: int) -> Member:
        table = PolicyTable.of(mdp, policy_of(member, mdp))
        if isinstance(member.policy, PolicyTable):
            table = table.with_rows_of(member.policy)  # even those that do not fit this MDP
        return _with_policy(member, table.with_rows_of(typed), mdp)

    return changed(experiment, agents, move)


def with_territory(
    experiment: Experiment, agents: Agents, states: list[str], inside: bool
) -> Experiment:
    def paint(member: Member, _: int) -> Member:
        policy = member.policy if isinstance(member.policy, Territory) else Territory(states=())
        kept = [label for label in policy.states if label not in states]
        return replace(member, policy=policy.replace(states=kept + states if inside else kept))

    return changed(experiment, agents, paint)


def with_start(experiment: Experiment, agents: Agents, start: str | None) -> Experiment:
    return changed(experiment, agents, lambda member, _: replace(member, start=start))


def with_pace(experiment: Experiment, agents: Agents, pace: float | None) -> Experiment:
    if (experiment.paces[list(agents)] == pace).all():
        return experiment
    own = dict(enumerate(experiment.pace)) | dict.fromkeys(agents, pace)
    return experiment.replace(pace=[own.get(k) for k in range(max(own, default=-1) + 1)])


def switched(experiment: Experiment, agents: Agents, on: bool) -> Experiment:
    off = set(experiment.off)
    return experiment.replace(off=off.difference(agents) if on else off.union(agents))


def with_recruit(experiment: Experiment) -> Experiment:
    """Add the agent that raises μ_avg the most, as a table and a start that can then be edited."""
    mdp = build_environment(experiment).mdp
    # Six digits keep a link short.
    policy, start = (np.char.mod("%.6g", each).astype(float) for each in best_next(experiment))
    return with_another(experiment, new=Member(PolicyTable.of(mdp, policy), start_of(mdp, start)))


def with_another(
    experiment: Experiment, like: int | None = None, new: Member | None = None
) -> Experiment:
    """Add a last agent: `new`, a copy of the agent `like`, or else one that acts uniformly."""
    team = members(experiment)
    like = None if like is None else min(like, len(team) - 1)
    new = new or (Member(kinds.Uniform()) if like is None else team[like])
    return _renumbered(experiment, [*team, new], [*range(len(team)), like])


def without(experiment: Experiment, agents: Agents) -> Experiment:
    team = members(experiment)
    kept = [k for k in range(len(team)) if k not in agents]
    if not kept:
        raise InputError("A team needs an agent, and this would remove the last.")
    return _renumbered(experiment, [team[k] for k in kept], [*kept])
