"""How teams differ, in a few words. Their numeric settings are left to `naming`."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from fedq_core.base.words import clipped, counted, listed, readable
from fedq_core.experiment import agents as kinds
from fedq_core.experiment import teams
from fedq_core.experiment.agents import AnyPolicy, Member, Start
from fedq_core.experiment.setups import TEAMS, TeamSetup

MOST_COMPARED = 1_000_000  # agents × pairs, past which words are not worth building a team for


def who(agents: Iterable[int]) -> str:
    """'agent 3', 'agents 3 and 4', or '5 agents'."""
    numbers = [str(k) for k in sorted(agents)]
    if len(numbers) > 2:
        return counted(len(numbers), "agent")
    return f"agent{'s' * (len(numbers) > 1)} {listed(numbers)}"


def title(setup: TeamSetup) -> str:
    return TEAMS[setup.team].lower()


def edit(before: TeamSetup, after: TeamSetup) -> str | None:
    """The one edit by hand that leads from one team to the other, K included, if there is one."""
    if "own" not in (before.team, after.team) or before.environment != after.environment:
        return None
    old, new = _members(before.only(TeamSetup)), _members(after.only(TeamSetup))
    if not old or not new:
        return None
    changed = [k for k, (a, b) in enumerate(zip(old, new, strict=False)) if a != b]
    if len(new) == len(old) + 1 and not changed:
        added = new[-1].policy
        return "a new agent" if added.kind == "table" else f"a new agent {doing(added)}"
    if len(new) == len(old) - 1:
        gone = changed[0] if changed else len(new)
        return f"agent {gone} removed" if old[gone + 1 :] == new[gone:] else None
    if len(new) != len(old):
        return None
    ways = {_difference([old[k], new[k]])[1] for k in changed}
    if len(ways) == 1:
        return f"{who(changed)} {ways.pop()}"
    return f"{who(changed)} changed" if 0 < len(changed) <= len(new) // 2 else None


def titles(setups: Sequence[TeamSetup]) -> list[str]:
    """A team that is one edit away from another of them is named for that edit."""
    made = next((setup for setup in setups if setup.team != "own"), None)
    return [
        (made and setup.team == "own" and made.agents == setup.agents and edit(made, setup))
        or title(setup)
        for setup in setups
    ]


def features(setups: Sequence[TeamSetup]) -> list[str]:
    """What the first agent that differs does in each of some teams of the user's own."""
    if all(setup.team == "own" for setup in setups):
        for k, same_number in enumerate(zip(*(each.members for each in setups), strict=False)):
            if len(set(same_number)) > 1:
                return [f"agent {k} {words}" for words in _difference(same_number)]
    return [""] * len(setups)


def doing(policy: AnyPolicy) -> str:
    """What an agent does, as it follows "with agent 3" or "agent 3 is"."""
    share = policy.fields().get("weight", policy.fields().get("pull", 1))
    often = f" {readable(100 * share)}% of the time" if share < 1 else ""
    match policy:
        case kinds.OneAction():
            return f"playing “{clipped(policy.action)}”{often}"
        case kinds.Greedy():
            return f"following Q* at ε = {readable(policy.epsilon)}"
        case kinds.Softmax():
            return f"following a softmax at temperature {readable(policy.temperature)}"
        case kinds.Territory() if policy.states:
            return f"keeping to {counted(len(policy.states), 'state')}{often}"
        case kinds.Random():
            return f"following random habits{often}"
        case kinds.PolicyTable():
            return "following its own moves"
    return "acting uniformly"


@lru_cache(maxsize=8)
def _members(setup: TeamSetup) -> list[Member]:
    """Nobody, if the team is too large to build."""
    if setup.team == "own":
        own = [teams.drawn(member, k) for k, member in enumerate(setup.members[: setup.agents])]
        return [own[k % len(own)] for k in range(setup.agents)]
    if max(setup.agents * setup.environment.area, 10 * setup.environment.size[2]) > MOST_COMPARED:
        return []
    return teams.members(setup, *setup.environment.build(setup.gamma))


def _difference(members: Sequence[Member]) -> list[str]:
    """What each does that some other does not."""
    policies = [member.policy for member in members]
    if len(set(policies)) == 1:
        return [starting(member.start) for member in members]
    if len(set(words := [doing(policy) for policy in policies])) > 1:
        return words
    if tables := [dict(x.rows) for x in policies if isinstance(x, kinds.PolicyTable)]:
        for state in (state for table in tables for state in table):
            if len(set(rows := [table.get(state, ()) for table in tables])) > 1:
                chances = (" / ".join(readable(p, 2) for p in row) or "uniformly" for row in rows)
                return [f"moving {clipped(each, 30)} in {clipped(state)}" for each in chances]
    homes = [set(x.states) for x in policies if isinstance(x, kinds.Territory)]
    if homes and (state := min(set.union(*homes) - set.intersection(*homes), default="")):
        return [f"keeping {'to' if state in x else 'out of'} {clipped(state)}" for x in homes]
    if seeds := [x.seed for x in policies if isinstance(x, kinds.Random)]:
        return [f"on the random habits of seed {seed}" for seed in seeds]
    return words


def starting(start: Start) -> str:
    states = [start] if isinstance(start, str) else [state for state, _ in start or ()]
    if len(states) == 1:
        return f"starting in {clipped(states[0])}"
    return f"starting in one of {counted(len(states), 'state')}" if states else "starting as usual"
