"""The settings of an Experiment, in parts that each extend the last.

What is built from a part is cached under that part's digest.
"""

from collections.abc import Mapping
from itertools import dropwhile
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

from fedq_core.base.checks import Floats, InputError, float_array, one_of
from fedq_core.base.schema import FRACTIONS, Description, Reward, addition, dial, seeding, setting
from fedq_core.experiment import agents as kinds
from fedq_core.experiment.agents import Agent, Member, Policy, PolicyTable, Start
from fedq_core.experiment.environments import Environment, Grid, Table
from fedq_core.learning.extensions import Extensions
from fedq_core.learning.problem import INITIAL_TABLES
from fedq_core.learning.schedule import Schedule
from fedq_core.markov.mdp import MDP
from fedq_core.markov.team import check_alike, checked_policies

TEAMS = {
    "territories": "Territories",
    "specialists": "Action specialists",
    "random": "Random policies",
    "greedy": "Expert to novice",
    "own": "Your team",
}
Pace = Annotated[float, Field(gt=0, le=1)]
TeamName = Annotated[str, AfterValidator(lambda name: one_of("The team", name, TEAMS))]
AgentSet = Annotated[tuple[Agent, ...], AfterValidator(lambda agents: tuple(sorted(set(agents))))]
InitialTable = Annotated[
    Reward | Literal["zeros", "uniform", "uniform-per-agent"],
    BeforeValidator(lambda x: one_of("Q₀", x, INITIAL_TABLES) if isinstance(x, str) else x),
]

STEPS = (100, 300, 1000, 2000, 5000, 9000, 10**4, 20_000, 30_000, 50_000, 10**5, 300_000, 10**6)


def as_mdps(value: Any) -> list[MDP]:
    """The models in `value` if it is an MDP or a list of them, and otherwise none."""
    models = list(value) if isinstance(value, list | tuple) else [value]
    if not all(isinstance(model, MDP) for model in models):
        return []
    check_alike(models)
    return models


def _as_table(value: Any) -> Any:
    return Table.of(*models) if (models := as_mdps(value)) else value


class EnvironmentSetup(Description):
    """All that the MDP depends on."""

    environment: Annotated[Environment, BeforeValidator(_as_table)] = Grid()
    gamma: float = setting(
        0.9,
        "Discount γ",
        "A reward $t$ steps ahead counts $\\gamma^t$ as much as one now.",
        (0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 0.999),
        ge=0,
        lt=1,
    )


class TeamSetup(EnvironmentSetup):
    """All that the agents and their coverage depend on."""

    world_heterogeneity: float = dial(
        0.0,
        "Environment heterogeneity",
        "At 0 all agents share one world, as in the paper. Above it, each has a wind of its own "
        "on a grid, and transition probabilities of its own elsewhere.",
    )
    worlds: tuple[Agent, ...] = addition(())  # the number of each agent's world, if not its own
    team: TeamName = "territories"
    policies: tuple[Policy, ...] = ()  # those of the team "own"
    starts: tuple[Start, ...] = addition(())  # one for each of those policies, or none
    agents: int = setting(
        9,
        "Agents K",
        "How many agents learn at once, each with a table of its own.",
        (1, 2, 3, 4, 6, 8, 9, 12, 16, 20, 25, 36, 64, 100, 300, 1000),
        ge=1,
        le=10**6,
    )
    heterogeneity: float = setting(
        1.0,
        "Heterogeneity",
        "How unevenly the agents share one and the same coverage. At 0 all are alike, and at 1 "
        "each is as designed. It changes C_het, and not μ_avg.",
        (*FRACTIONS[:-1], 0.97, 0.98, 0.99, 1),  # most happens near 1
        ge=0,
        le=1,
    )
    focus: float = dial(
        1.0,
        "Focus",
        "How single-mindedly each agent follows its team's pattern. It changes the coverage.",
    )
    team_seed: int = seeding("Seed of the team", "Draws random policies and agents' worlds.")
    off: AgentSet = Field((), title="The agents that are off")
    pace_heterogeneity: float = dial(
        0.0,
        "Unequal pace",
        "At $p$, every agent but the first acts at only $100^{-p}$ of the steps.",
        addition,
    )
    pace: tuple[Pace | None, ...] = addition((), title="The pace of agent {}")  # None: the dial's

    @field_validator("pace", mode="before")
    @classmethod
    def _without_trailing_gaps(cls, pace: Any) -> Any:
        if not isinstance(pace, list | tuple | np.ndarray) or np.ndim(pace) != 1:
            return () if pace is None else pace
        return list(dropwhile(lambda each: each is None, reversed(pace)))[::-1]

    def world_of(self, agent: int) -> int:
        """The number of its model, its wind or its draw. Agents with the same one share a world."""
        number = self.worlds[agent] if agent < len(self.worlds) else agent
        return number % self.environment.variants(10**7, self.world_heterogeneity)

    @property
    def paces(self) -> Floats:
        """(K,): the share of the steps at which each agent acts."""
        paces = np.r_[1, np.full(self.agents - 1, 100**-self.pace_heterogeneity)]
        for k, own in enumerate(self.pace[: self.agents]):
            paces[k] = own or paces[k]
        return paces

    @field_validator("policies", mode="before")
    @classmethod
    def _accept_arrays(cls, value: Any, info: ValidationInfo) -> Any:
        described = isinstance(value, list | tuple) and all(
            isinstance(each, kinds.BasePolicy | Mapping) for each in value
        )
        if described:
            return [{"kind": "table", **x} if isinstance(x, Mapping) else x for x in value]
        if "environment" not in info.data:
            return value
        mdp, _ = info.data["environment"].build(0)
        tables = checked_policies(mdp, float_array("policies", value))
        return [PolicyTable.of(mdp, table) for table in tables]

    @model_validator(mode="after")
    def _has_a_team(self) -> Self:
        if self.team == "own" and not self.policies:
            raise InputError("The team 'own' must be given policies, but has none.")
        if self.starts and len(self.starts) != len(self.policies):
            raise InputError(
                f"starts must hold one start for each of the {len(self.policies)} policies, "
                f"but holds {len(self.starts)}."
            )
        if sum(agent < self.agents for agent in self.off) == self.agents:
            raise InputError("At least one agent must be on, and this would leave none.")
        return self

    @property
    def members(self) -> list[Member]:
        """The agents of the team "own"."""
        return list(map(Member, self.policies, self.starts or [None] * len(self.policies)))


class RunSetup(Extensions, TeamSetup):
    """All that a result depends on, besides its method and η."""

    eta_halved_at: int | None = setting(
        None,
        "η is halved by step",
        "Lets η decay: the round that begins at step $t$ uses $\\eta / (1 + t/t_{1/2})$.",
        STEPS[:-2],
        ge=1,
        le=10**12,
    )
    tau: int = setting(
        100,
        "Steps per round τ",
        "Each agent takes τ steps on its own; then the server merges the tables. That is a round.",
        (1, 2, 5, 10, 20, 50, 100, 200, 300, 500, 1000),
        ge=1,
        le=10**12,
    )
    steps: int = setting(
        30_000, "Steps T", "How many steps each agent takes in all.", STEPS, ge=1, le=10**12
    )
    runs: int = setting(
        8,
        "Runs",
        "Independent repeats. Curves show their mean, with a 95% interval for it.",
        (1, 2, 4, 8, 20, 50, 100, 200, 500),
        ge=1,
        le=10**7,
    )
    seed: int = seeding("Seed", "Fixes every draw of the runs.")
    q0: InitialTable = Field("zeros", title="The initial table Q₀")

    @model_validator(mode="after")
    def _has_its_faulty_agents(self) -> Self:
        if self.faulty > self.agents:
            raise InputError(f"Of {self.agents:,} agents, {self.faulty:,} cannot be faulty.")
        return self

    @property
    def schedule(self) -> Schedule:
        return Schedule(self.tau, self.steps, self.eta_halved_at, self.tau_growth)
