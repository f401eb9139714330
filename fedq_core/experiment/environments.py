"""The environment of an experiment: a catalogue entry with its settings, or a table of outcomes."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import AfterValidator, Field, model_validator

from fedq_core.base.checks import Floats, InputError
from fedq_core.base.schema import (
    Chance,
    Description,
    Label,
    Reward,
    addition,
    dial,
    seeding,
    setting,
)
from fedq_core.base.words import counted
from fedq_core.environments import catalogue, grid
from fedq_core.environments.classics import CLASSICS
from fedq_core.environments.grid import GOAL, MAPS, PIT, WALL, Layout
from fedq_core.environments.tiling import Tiling, taxi_towns
from fedq_core.experiment.outcomes import Index, Outcomes
from fedq_core.markov.mdp import MDP
from fedq_core.markov.team import check_alike

SIZES = (2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 32, 64, 100, 200, 500)
REWARDS = (-100, -10, -5, -2, -1, -0.5, -0.1, -0.04, -0.01, 0, 0.01, 0.1, 0.5, 1, 2, 5, 10, 100)


def _actions(default: int) -> Any:
    return setting(default, "Actions", "In each state.", (1, *SIZES[:11]), ge=1, le=10_000)


class BaseEnvironment(Description):
    @property
    @abstractmethod
    def title(self) -> str: ...

    @property
    @abstractmethod
    def size(self) -> tuple[int, int, int]:
        """At most how many states, actions and outcomes. It is known before anything is built."""

    @property
    def area(self) -> int:
        """How many pairs a picture of it needs room for."""
        return self.size[0] * self.size[1]

    @abstractmethod
    def build(self, gamma: float) -> tuple[MDP, Layout | None]: ...

    @property
    def tiling(self) -> Tiling | None:
        """A better picture of many states than their order gives, if there is one."""
        return None

    @property
    def is_certain(self) -> bool:
        """Whether every action has one outcome, so that no agent's world can be made to differ."""
        return False

    def placed(self, states: int) -> Floats:
        """(S, 2): where a graph has each state, in the unit square. By default, in a ring."""
        turn = np.pi + 2 * np.pi * np.arange(states) / states
        radius = 0.5 if states > 4 else 0.35 * (states > 1)
        return (0.5 + radius * np.c_[np.cos(turn), np.sin(turn)]).round(3)

    def agent_world(self, mdp: MDP, agent: int, strength: float, seed: int) -> MDP:
        """The variant of `mdp` in which an agent lives."""
        return catalogue.perturbed(mdp, strength, (seed, agent)) if strength else mdp

    def variants(self, agents: int, strength: float) -> int:
        """How many different worlds the agents live in. Agent k's is number k modulo this."""
        return agents if strength else 1


class Grid(BaseEnvironment):
    kind: Literal["grid"] = "grid"
    map: Annotated[tuple[str, ...], AfterValidator(grid.parse_map)] = MAPS["field"]
    slip: float = dial(0.1, "Slip", "The chance that a move goes to one side instead.")
    step_reward: Reward = setting(0.0, "Step reward", "Paid by every move.", REWARDS)
    goal_reward: Reward = setting(1.0, "Goal reward", "Paid by a move onto a goal.", REWARDS)
    pit_reward: Reward = setting(-1.0, "Pit reward", "Paid by a move into a pit.", REWARDS)
    episodic: bool = False
    cell_rewards: tuple[tuple[Index, Index, Reward], ...] = ()  # row, column, reward

    @model_validator(mode="after")
    def _can_be_built(self) -> Self:
        if not set("".join(self.map)) - {WALL, *(GOAL, PIT) * self.episodic}:
            raise InputError("A map must have a cell in which to act, but this one has none.")
        for row, column, _ in self.cell_rewards:
            if row >= len(self.map) or column >= len(self.map[0]):
                raise InputError(f"Rewards must lie on the map, but one is at {row, column}.")
        return self

    @property
    def title(self) -> str:
        return f"{len(self.map)} × {len(self.map[0])} grid"

    @property
    def size(self) -> tuple[int, int, int]:
        states = sum(len(row) - row.count(WALL) for row in self.map)
        return states, 4, 16 * states

    @property
    def area(self) -> int:
        return 4 * len(self.map) * len(self.map[0])

    def build(self, gamma: float) -> tuple[MDP, Layout | None]:
        return self._with_wind(gamma, (0, 0, 0, 0)), Layout(self.map)

    def agent_world(self, mdp: MDP, agent: int, strength: float, seed: int) -> MDP:
        return self._with_wind(mdp.gamma, grid.agent_wind(agent, strength)) if strength else mdp

    def variants(self, agents: int, strength: float) -> int:
        return min(agents, 4) if strength else 1

    def _with_wind(self, gamma: float, wind: Sequence[float]) -> MDP:
        settings = {name: x for name, x in self.fields().items() if name not in ("kind", "map")}
        settings["cell_rewards"] = {(row, column): x for row, column, x in self.cell_rewards}
        return grid.grid_world(self.map, gamma, wind=wind, **settings)


class TwoState(BaseEnvironment):
    kind: Literal["two-state"] = "two-state"
    actions: int = _actions(20)
    mdp_seed: int = seeding("Seed of the MDP", "Draws the MDP, and not the runs.")
    pays_on_arrival: bool = addition(
        False, "Paid on arrival", "Pays 1 for arriving in state 1, and not for acting there."
    )

    @property
    def title(self) -> str:
        return f"The paper's two states, {counted(self.actions, 'action')}"

    @property
    def size(self) -> tuple[int, int, int]:
        return 2, self.actions, 4 * self.actions

    def build(self, gamma: float) -> tuple[MDP, Layout | None]:
        return catalogue.two_state(self.actions, gamma, self.mdp_seed, self.pays_on_arrival), None


class RiverSwim(BaseEnvironment):
    kind: Literal["riverswim"] = "riverswim"
    states: int = setting(6, "States", "The length of the river.", SIZES, ge=2, le=10**6)

    @property
    def title(self) -> str:
        return f"RiverSwim, {self.states:,} states"

    @property
    def size(self) -> tuple[int, int, int]:
        return self.states, 2, 4 * self.states

    def build(self, gamma: float) -> tuple[MDP, Layout | None]:
        return catalogue.river_swim(self.states, gamma), None


class Garnet(BaseEnvironment):
    kind: Literal["garnet"] = "garnet"
    states: int = setting(8, "States", "How many states to draw.", (1, *SIZES), ge=1, le=10**6)
    actions: int = _actions(3)
    successors: int = setting(
        3, "Successors", "How many states each action can lead to.", range(1, 9), ge=1, le=1000
    )
    mdp_seed: int = seeding("Seed of the MDP", "Draws the MDP, and not the runs.")

    @property
    def title(self) -> str:
        return f"Random MDP, {counted(self.states, 'state')}"

    @property
    def size(self) -> tuple[int, int, int]:
        pairs = self.states * self.actions
        return self.states, self.actions, pairs * min(self.successors, self.states)

    @property
    def is_certain(self) -> bool:
        return min(self.successors, self.states) == 1

    def build(self, gamma: float) -> tuple[MDP, Layout | None]:
        mdp = catalogue.garnet(self.states, self.actions, gamma, self.successors, self.mdp_seed)
        return mdp, None


class Gymnasium(BaseEnvironment):
    kind: Literal["gymnasium"] = "gymnasium"
    name: Literal["FrozenLake", "FrozenLake8x8", "CliffWalking", "Taxi"] = "FrozenLake"

    @property
    def title(self) -> str:
        return self.name

    @property
    def size(self) -> tuple[int, int, int]:
        return (500, 6, 3000) if self.name == "Taxi" else (64, 4, 768)

    @property
    def tiling(self) -> Tiling | None:
        return taxi_towns() if self.name == "Taxi" else None

    @property
    def is_certain(self) -> bool:
        return self.name in ("CliffWalking", "Taxi")

    def build(self, gamma: float) -> tuple[MDP, Layout | None]:
        return catalogue.from_gymnasium_package(self.name, gamma)


class Table(BaseEnvironment):
    """Any MDP. Where there are several models, world k has number k modulo their count."""

    kind: Literal["table"] = "table"
    states: tuple[Label, ...]
    actions: tuple[Label, ...]
    start: tuple[Chance, ...]
    models: tuple[Outcomes, ...] = Field(min_length=1)
    places: tuple[tuple[Chance, Chance], ...] = addition(())  # of each state in its graph
    names: tuple[str, ...] = addition(())  # of the models

    @model_validator(mode="after")
    def _places_and_names_all(self) -> Self:
        if self.names and len(self.names) != len(self.models):
            raise InputError(
                f"names must hold one for each of the {len(self.models)} models, "
                f"but holds {len(self.names)}."
            )
        if self.places and len(self.places) != len(self.states):
            raise InputError(
                f"places must hold one for each of the {len(self.states)} states, "
                f"but holds {len(self.places)}."
            )
        return self

    @classmethod
    def of(cls, *models: MDP) -> "Table":
        check_alike(models, starts=True)
        return cls(
            states=models[0].states,
            actions=models[0].actions,
            start=tuple(models[0].start.tolist()),
            models=tuple(map(Outcomes.of, models)),
        )

    @property
    def title(self) -> str:
        models = f", {len(self.models)} models" if len(self.models) > 1 else ""
        return catalogue_name(self) or f"Your MDP, {counted(len(self.states), 'state')}{models}"

    @property
    def is_certain(self) -> bool:
        return all(np.isin(model.columns[3], (0, 1)).all() for model in self.models)

    def model_name(self, world: int) -> str:
        number = world % len(self.models)
        return self.names[number] if self.names else str(number)

    def placed(self, states: int) -> Floats:
        return np.array(self.places) if self.places else super().placed(states)

    @property
    def size(self) -> tuple[int, int, int]:
        return len(self.states), len(self.actions), max(map(len, self.models))

    def build(self, gamma: float) -> tuple[MDP, Layout | None]:
        return self._model(0, gamma), None

    def agent_world(self, mdp: MDP, agent: int, strength: float, seed: int) -> MDP:
        number = agent % len(self.models)
        own = self._model(number, mdp.gamma) if number else mdp
        return super().agent_world(own, agent, strength, seed)

    def variants(self, agents: int, strength: float) -> int:
        return agents if strength else min(agents, len(self.models))

    def _model(self, number: int, gamma: float) -> MDP:
        shared: Any = {"states": self.states, "actions": self.actions, "start": self.start}
        return MDP.from_outcomes(*self.models[number].columns, gamma=gamma, **shared)


Environment = Annotated[
    Grid | TwoState | RiverSwim | Garnet | Gymnasium | Table, Field(discriminator="kind")
]


def _classic(name: str) -> Table:
    return Table.of(CLASSICS[name].mdp).replace(places=CLASSICS[name].places)


CATALOGUE: dict[str, Environment] = {
    "Open field": Grid(),
    "Four rooms": Grid(map=MAPS["rooms"], episodic=True),
    "Cliff": Grid(map=MAPS["cliff"], episodic=True, step_reward=-0.01),
    "The paper's two states": TwoState(),
    "RiverSwim": RiverSwim(),
    "Random MDP (Garnet)": Garnet(),
    **{name: _classic(name) for name in CLASSICS},
    "FrozenLake": Gymnasium(name="FrozenLake"),
    "FrozenLake 8 × 8": Gymnasium(name="FrozenLake8x8"),
    "CliffWalking": Gymnasium(name="CliffWalking"),
    "Taxi": Gymnasium(name="Taxi"),
}


def catalogue_name(world: BaseEnvironment) -> str | None:
    """The entry that `world` is, whatever its numeric settings."""

    def identity(each: BaseEnvironment) -> list[object]:
        fields = ("kind", "map", "name", "cell_rewards", "models", "start")
        labels = [each.states, each.actions] if isinstance(each, Table) else []
        return [*map(each.fields().get, fields), *labels]

    return next(
        (name for name, each in CATALOGUE.items() if identity(each) == identity(world)), None
    )
