"""The settings of an Experiment, in parts that each extend the last.

What is built from a part is cached under that part's digest.
"""

from collections.abc import Mapping
from itertools import dropwhile
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, ValidationInfo, field_validator, model_validator

from fedq_core.base.checks import Floats, InputError, float_array, one_of
from fedq_core.base.schema import FRACTIONS, LARGEST_SEED, Description, Reward, addition, setting
from fedq_core.experiment.agents import (
    Agent,
    AgentEdit,
    BasePolicy,
    Member,
    Policy,
    PolicyTable,
    Start,
)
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

STEPS = (100, 300, 1000, 2000, 5000, 9000, 10**4, 20_000, 30_000, 50_000, 10**5, 300_000, 10**6)


class EnvironmentSetup(Description):
    """All that the MDP depends on."""

    environment: Environment = Grid()
    gamma: float = setting(
        0.9,
        "Discount γ",
        "A reward $t$ steps ahead counts $\\gamma^t$ as much as one now.",
        (0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 0.999),
        ge=0,
        lt=1,
    )

    @field_validator("environment", mode="before")
    @classmethod
    def _accept_mdps(cls, value: Any) -> Any:
        return Table.of(*models) if (models := as_mdps(value)) else value


class TeamSetup(EnvironmentSetup):
    """All that the agents and their coverage depend on."""

    world_heterogeneity: float = setting(
        0.0,
        "Environment heterogeneity",
        "At 0 all agents share one world, as in the paper. Above it, each has a wind of its own "
        "on a grid, and transition probabilities of its own elsewhere.",
        FRACTIONS,
        ge=0,
        le=1,
    )
    team: str = "territories"
    policies: tuple[Policy, ...] = Field((), max_length=2000)  # those of the team "own"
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
        "How much the agents' behaviour policies differ: 0 is all alike, 1 is all different.",
        FRACTIONS,
        ge=0,
        le=1,
    )
    team_seed: int = setting(
        0, "Seed of the team", "Draws random policies and agents' worlds.", ge=0, le=LARGEST_SEED
    )
    edits: tuple[AgentEdit, ...] = Field((), max_length=2000)
    off: tuple[Agent, ...] = ()
    pace_heterogeneity: float = addition(
        0.0,
        "Unequal pace",
        "At $p$, every agent but the first acts at only $100^{-p}$ of the steps.",
        FRACTIONS,
        ge=0,
        le=1,
    )
    pace: tuple[Pace | None, ...] = addition(())  # by agent; where there is none, the dial's

    @field_validator("pace", mode="before")
    @classmethod
    def _without_trailing_gaps(cls, pace: Any) -> Any:
        if not isinstance(pace, list | tuple | np.ndarray) or np.ndim(pace) != 1:
            return () if pace is None else pace
        return list(dropwhile(lambda each: each is None, reversed(pace)))[::-1]

    @property
    def paces(self) -> Floats:
        """(K,)."""
        paces = np.r_[1, np.full(self.agents - 1, 100**-self.pace_heterogeneity)]
        for k, own in enumerate(self.pace[: self.agents]):
            paces[k] = own or paces[k]
        return paces

    @field_validator("policies", mode="before")
    @classmethod
    def _accept_arrays(cls, value: Any, info: ValidationInfo) -> Any:
        described = isinstance(value, list | tuple) and all(
            isinstance(each, BasePolicy | Mapping) for each in value
        )
        if described:
            return [{"kind": "table", **x} if isinstance(x, Mapping) else x for x in value]
        if "environment" not in info.data:
            return value
        mdp, _ = info.data["environment"].build(0)
        tables = checked_policies(mdp, float_array("policies", value))
        return [PolicyTable.of(mdp, table) for table in tables]

    @field_validator("team")
    @classmethod
    def _known_team(cls, team: str) -> str:
        return one_of("team", team, TEAMS)

    @field_validator("off")
    @classmethod
    def _sorted(cls, agents: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(sorted(set(agents)))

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
        """Of the team "own"."""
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
    seed: int = setting(0, "Seed", "Fixes every draw of the runs.", ge=0, le=LARGEST_SEED)
    q0: Reward | Literal["zeros", "uniform", "uniform-per-agent"] = "zeros"

    @field_validator("q0", mode="before")
    @classmethod
    def _known_table(cls, q0: Any) -> Any:
        return one_of("q0", q0, INITIAL_TABLES) if isinstance(q0, str) else q0

    @model_validator(mode="after")
    def _has_its_faulty_agents(self) -> Self:
        if self.faulty > self.agents:
            raise InputError(f"faulty must be at most K, {self.agents:,}, but is {self.faulty:,}.")
        return self

    @property
    def schedule(self) -> Schedule:
        return Schedule(self.tau, self.steps, self.eta_halved_at, self.tau_growth)


def as_mdps(value: Any) -> list[MDP]:
    models = list(value) if isinstance(value, list | tuple) else [value]
    if not all(isinstance(model, MDP) for model in models):
        return []
    check_alike(models)
    return models
