"""The policies and starts that a user can give to agents.

They name states and actions by label. What does not fit the current MDP stays in the experiment and
is reported, so it applies again once it fits.
"""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from fedq_core.base.checks import Bools, Floats, InputError
from fedq_core.base.progress import checkpoint
from fedq_core.base.schema import Chance, Description, Label, addition, dial, seeding, setting
from fedq_core.base.words import listed, shown
from fedq_core.environments import policies
from fedq_core.environments.territories import keep_to
from fedq_core.markov.distributions import divisors, sums_to_one
from fedq_core.markov.mdp import MDP
from fedq_core.markov.team import uniform_policy

Agent = Annotated[int, Field(ge=0, le=10**6)]
# One state, or several with their chances. None is the policy's own start, or else the MDP's.
Start = Label | tuple[tuple[Label, Chance], ...] | None


_HELP = "How often it follows its rule. Otherwise it acts uniformly."
_WEIGHT = dial(1.0, "How often", _HELP, addition)


def _acting(mdp: MDP) -> dict[str, int]:
    return {label: s for s, label in enumerate(mdp.states) if not mdp.terminal[s]}


class BasePolicy(Description):
    @abstractmethod
    def laid_on(self, mdp: MDP, agent: int) -> Floats:
        """(S, A), with zeros in the states in which it does not fit."""

    def misfits(self, mdp: MDP) -> list[str]:
        return []

    def home(self, mdp: MDP) -> Bools:
        """(S,): where it starts unless it is told otherwise. Nowhere means the MDP's start."""
        return np.zeros(len(mdp.states), bool)


class Uniform(BasePolicy):
    kind: Literal["uniform"] = "uniform"

    def laid_on(self, mdp: MDP, agent: int) -> Floats:
        return uniform_policy(mdp)


class OneAction(BasePolicy):
    kind: Literal["action"] = "action"
    action: Label
    weight: float = _WEIGHT

    def laid_on(self, mdp: MDP, agent: int) -> Floats:
        if self.misfits(mdp):
            return np.zeros(mdp.shape)
        own = policies.one_action(mdp, mdp.actions.index(self.action))
        return policies.blend(mdp, own, self.weight)

    def misfits(self, mdp: MDP) -> list[str]:
        return [] if self.action in mdp.actions else [f"action {self.action}"]


class Greedy(BasePolicy):
    kind: Literal["greedy"] = "greedy"
    epsilon: float = dial(0.2, "Exploration ε", "How often it acts at random, not by Q*.")

    def laid_on(self, mdp: MDP, agent: int) -> Floats:
        return policies.epsilon_greedy(mdp, self.epsilon)


class Softmax(BasePolicy):
    kind: Literal["softmax"] = "softmax"
    temperature: float = setting(
        0.5,
        "Temperature",
        "Actions are chosen in proportion to exp(Q*/temperature).",
        (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10),
        ge=1e-9,
    )

    def laid_on(self, mdp: MDP, agent: int) -> Floats:
        return policies.softmax(mdp, self.temperature)


class Territory(BasePolicy):
    kind: Literal["territory"] = "territory"
    states: tuple[Label, ...]
    pull: float = dial(1.0, "Pull", "How often it heads back when it is outside.")

    def home(self, mdp: MDP) -> Bools:
        return np.isin(mdp.states, self.states) & ~mdp.terminal

    def laid_on(self, mdp: MDP, agent: int) -> Floats:
        home = self.home(mdp)
        return keep_to(mdp, home[None], self.pull)[0] if home.any() else np.zeros(mdp.shape)

    def misfits(self, mdp: MDP) -> list[str]:
        acting = _acting(mdp)
        return [f"state {label}" for label in self.states if label not in acting]


class Random(BasePolicy):
    kind: Literal["random"] = "random"
    seed: int = seeding("Seed", "Draws the policy.")
    draw: Agent | None = addition(None)  # which of the seed's policies; by default, its agent's
    weight: float = _WEIGHT

    def laid_on(self, mdp: MDP, agent: int) -> Floats:
        own = policies.random_policy(mdp, (self.seed, agent if self.draw is None else self.draw))
        return policies.blend(mdp, own, self.weight)


class PolicyTable(BasePolicy):
    kind: Literal["table"] = "table"
    actions: tuple[Label, ...] = Field(min_length=1)
    rows: tuple[tuple[Label, tuple[Chance, ...]], ...]

    @model_validator(mode="after")
    def _rows_are_distributions(self) -> Self:
        width = len(self.actions)
        for state, row in self.rows:
            if len(row) != width:
                raise InputError(
                    f"A policy's rows must hold {width} probabilities, "
                    f"but that of state {shown(state)} holds {len(row)}."
                )
        count = len(self.rows)
        total, fine = sums_to_one(np.arange(count).repeat(width), self.table.ravel(), count)
        if len(bad := np.flatnonzero(~fine)):
            raise InputError(
                "A policy must sum to 1 in each state, "
                f"but sums to {total[bad[0]]:.6g} in state {shown(self.rows[bad[0]][0])}."
            )
        return self

    @classmethod
    def of(cls, mdp: MDP, policy: Floats) -> "PolicyTable":
        rows = zip(mdp.states, policy.clip(0, 1).tolist(), strict=True)
        return cls(actions=mdp.actions, rows=tuple((s, tuple(row)) for s, row in rows if any(row)))

    def with_rows_of(self, other: "PolicyTable") -> "PolicyTable":
        """The other's rows take the place of those for the same states."""
        actions, rows = tuple(dict.fromkeys([*self.actions, *other.actions])), {}
        for table in (self, other):
            for state, row in table.rows:
                chances = dict(zip(table.actions, row, strict=True))
                rows[state] = tuple(chances.get(action, 0.0) for action in actions)
        return PolicyTable(actions=actions, rows=tuple(rows.items()))

    @property
    def table(self) -> Floats:
        return np.array([row for _, row in self.rows]).reshape(-1, len(self.actions))

    def laid_on(self, mdp: MDP, agent: int) -> Floats:
        state = {label: s for s, label in enumerate(mdp.states)}
        action = {label: a for a, label in enumerate(mdp.actions)}
        places = np.array([action.get(label, -1) for label in self.actions])
        laid = np.zeros(mdp.shape)
        for (label, _), row in zip(self.rows, self.table, strict=True):
            used = places[row > 0]
            if label in state and (used >= 0).all() and mdp.available[state[label], used].all():
                laid[state[label]] = np.bincount(used, row[row > 0], len(mdp.actions))
        return laid / divisors(laid.sum(axis=1, keepdims=True))

    def misfits(self, mdp: MDP) -> list[str]:
        fitted = set(np.array(mdp.states)[self.laid_on(mdp, 0).any(axis=1)].tolist())
        return [f"the row of state {label}" for label, _ in self.rows if label not in fitted]


AnyPolicy = Uniform | OneAction | Greedy | Softmax | Territory | Random | PolicyTable
Policy = Annotated[AnyPolicy, Field(discriminator="kind")]


@dataclass(frozen=True)
class Member:
    """One agent of a team that is made by hand."""

    policy: AnyPolicy
    start: Start = None


def start_of(mdp: MDP, chances: Floats) -> Start:
    states = np.flatnonzero(chances)
    if len(states) == 1:
        return mdp.states[states[0]]
    return tuple((mdp.states[s], float(chances[s])) for s in states)


def laid_start(mdp: MDP, policy: BasePolicy | None, start: Start) -> tuple[Floats, list[str]]:
    """(S,), which is all zeros if neither gives a start that fits; and what does not fit."""
    given, acting = dict([(start, 1.0)] if isinstance(start, str) else start or ()), _acting(mdp)
    chances: Floats = np.zeros(len(mdp.states))
    for label in given.keys() & acting.keys():
        chances[acting[label]] = given[label]
    if policy and not chances.any():
        chances = policy.home(mdp).astype(np.float64)
    misfits = [f"the start {label}" for label in given if label not in acting]
    return chances / divisors(chances.sum(keepdims=True)) if chances.any() else chances, misfits


def own_team(
    mdp: MDP, members: Sequence[Member], agents: int, focus: float
) -> tuple[Floats, Floats, list[str]]:
    """Policies, starts and notes. Agent k is member k mod n with the weight `focus`.

    The rest of the weight goes to the uniform policy and the MDP's start, which all share.
    """
    count, notes = len(members), list[str]()
    if agents < count:
        notes.append(
            f"With K = {agents:,}, only the first {agents:,} of your {count:,} agents count."
        )
    if agents > count:
        notes.append(f"Your team repeats: agent k is a copy of number k mod {count:,}.")
    tables = np.empty((min(agents, count), *mdp.shape))
    starts = np.empty(tables.shape[:2])
    seen: dict[Member, int] = {}
    bare, misfits = np.zeros(len(mdp.states), bool), list[str]()
    for k, member in enumerate(members[:agents]):
        first = k if isinstance(member.policy, Random) else seen.setdefault(member, k)
        if first < k:
            tables[k], starts[k] = tables[first], starts[first]
            continue
        checkpoint()
        laid = member.policy.laid_on(mdp, k)
        tables[k] = np.where(laid.any(axis=1, keepdims=True), laid, uniform_policy(mdp))
        start, unknown = laid_start(mdp, member.policy, member.start)
        starts[k] = focus * start + (1 - focus) * mdp.start if start.any() else mdp.start
        if isinstance(member.policy, PolicyTable):
            bare |= ~laid.any(axis=1) & ~mdp.terminal
        else:
            unknown += member.policy.misfits(mdp)
        misfits += unknown
    if bare.any():
        where = listed([mdp.states[s] for s in np.flatnonzero(bare)], 4)
        notes.append(
            f"Your policies do not fit this MDP in {where}, so agents act uniformly there."
        )
    own = np.arange(agents) % count
    if misfits:
        which = listed(list(dict.fromkeys(misfits)), 4)
        notes.append(f"Your team: set aside for not fitting this MDP: {which}.")
    return policies.blend(mdp, tables, focus)[own], starts[own], notes
