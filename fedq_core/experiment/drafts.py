"""An MDP as it stands while someone draws or types it: text that may not be valid yet."""

import math
from collections import Counter
from fractions import Fraction
from functools import cached_property
from typing import Annotated, Self

import numpy as np
from pydantic import AfterValidator, Field

from fedq_core.base.checks import LARGEST_VALUE, LONGEST_LABEL, InputError
from fedq_core.base.schema import Chance, Description
from fedq_core.base.words import listed, shown
from fedq_core.experiment.environments import BaseEnvironment, Table
from fedq_core.experiment.outcomes import Outcomes
from fedq_core.formats.cells import number
from fedq_core.markov.distributions import divisors, sums_to_one
from fedq_core.markov.mdp import MDP, UNPRINTABLE, tidy_label

MOST_ROWS = 20_000
# The most that a graph shows: states, actions in one state, and outcomes.
GRAPH_STATES, GRAPH_ACTIONS, GRAPH_OUTCOMES = 12, 4, 48

Text = Annotated[str, AfterValidator(tidy_label)]
# state, action, next state, probability, reward, whether it ends the episode
Row = tuple[Text, Text, Text, Text, Text, bool]
# its name, where it is drawn, and its weight as a start
State = tuple[Text, Chance, Chance, Chance]
# A state's old and new names; or a state, and the old and new names of one of its actions.
Renaming = tuple[Text, Text] | tuple[Text, Text, Text]


def typed(value: float) -> str:
    """A number as one would type it: 0.05, or 1/3."""
    text = f"{value:.15g}"
    if len(text) <= 10:
        return text
    fraction = Fraction(value).limit_denominator(100)
    return str(fraction) if abs(value - fraction) < 1e-15 else text


class Draft(Description):
    """An MDP as text. With no start marked, agents start anywhere. A state with no rows ends."""

    states: tuple[State, ...] = Field((), max_length=MOST_ROWS)
    actions: tuple[Text, ...] = ()  # gives their order
    rows: tuple[Row, ...] = Field((), max_length=MOST_ROWS)
    renamed: tuple[Renaming, ...] = ()  # since the experiment last took it in

    @classmethod
    def read(cls, fields: object) -> "Draft":
        if not isinstance(fields, dict):
            raise InputError(f"A draft must be a mapping, but is {shown(fields)}.")
        return cls(**fields)

    @classmethod
    def of(cls, world: BaseEnvironment, mdp: MDP) -> "Draft":
        """The draft of an MDP. A table keeps the order of its rows, and those of probability 0."""
        outcomes = world.models[0] if isinstance(world, Table) else Outcomes.of(mdp)
        rows = [
            (mdp.states[s], mdp.actions[a], mdp.states[after], typed(chance), typed(reward), ends)
            for s, a, after, chance, reward, flagged in outcomes
            # An outcome that enters a terminal state ends the episode without saying so.
            for ends in [flagged and not mdp.terminal[after]]
        ]
        anywhere, equal = (np.ptp(mdp.start[x]) == 0 for x in (~mdp.terminal, mdp.start > 0))
        start = np.ceil(mdp.start) * (not anywhere) if equal else mdp.start
        states = zip(mdp.states, *world.placed(len(mdp.states)).T, start, strict=True)
        return cls(states=tuple(states), actions=mdp.actions, rows=tuple(rows))

    @cached_property
    def faults(self) -> dict[int, str]:
        """What is wrong, by row."""
        faults, known = {}, {name for name, *_ in self.states}
        for i, row in enumerate(self.rows):
            if not all(row[:3]):
                faults[i] = "needs a state, an action and a next state"
            elif not (all(map(_is_label, row[:3])) and {row[0], row[2]} <= known):
                faults[i] = f"needs names of up to {LONGEST_LABEL} printable characters"
            elif not 0 <= number(row[3]) <= 1:
                faults[i] = "needs a probability from 0 to 1"
            elif not abs(number(row[4] or "0")) < LARGEST_VALUE:
                faults[i] = "needs a number as its reward"
        for i, (total, fine) in enumerate(self._sums):
            if not fine and math.isfinite(total):
                faults.setdefault(i, f"sums to {total:.6g}")
        return faults

    @cached_property
    def problem(self) -> str:
        """Why it is not an MDP yet, or nothing if it is one."""
        if not self.rows:
            return "It has no action yet."
        if self.faults:
            first = min(self.faults)
            return f"Row {first + 1} {self.faults[first]}."
        acting = {row[0] for row in self.rows}
        if idle := [name for name, _, _, start in self.states if start and name not in acting]:
            return f"A start needs an action, but {listed(idle, 3)} has none."
        try:
            self.table.build(0)
        except InputError as error:
            return str(error)
        return ""

    @property
    def fits_a_graph(self) -> bool:
        actions = Counter(state for state, _ in {row[:2] for row in self.rows})
        return (
            len(self.states) <= GRAPH_STATES
            and max(actions.values(), default=0) <= GRAPH_ACTIONS
            and len(self.rows) <= GRAPH_OUTCOMES
        )

    def normalised(self) -> Self:
        """The draft with each distribution divided by its sum, where that is possible."""
        rows = [
            (*row[:3], typed(number(row[3]) / total), *row[4:])
            if not fine and 0 < total < math.inf
            else row
            for row, (total, fine) in zip(self.rows, self._sums, strict=True)
        ]
        return self.replace(rows=rows)

    def respelt(self) -> Self:
        """A valid draft, as it would come back from its table if that held all of it."""
        rows = [
            (*row[:3], typed(number(row[3])), typed(number(row[4] or "0")), row[5])
            for row in self.rows
        ]
        return self.replace(rows=rows, actions=self.table.actions, renamed=())

    @cached_property
    def table(self) -> Table:
        """The environment that a draft with no faulty row describes."""
        names = [name for name, *_ in self.states]
        used = dict.fromkeys(row[1] for row in self.rows)
        actions = [label for label in dict.fromkeys([*self.actions, *used]) if label in used]
        state, action = ({label: i for i, label in enumerate(each)} for each in (names, actions))
        outcomes = [
            (state[s], action[a], state[after], number(chance), number(reward or "0"), ends)
            for s, a, after, chance, reward, ends in self.rows
        ]
        start = np.array([weight for *_, weight in self.states])
        if not start.any():
            start = 1.0 * np.isin(names, [row[0] for row in self.rows])
        return Table(
            states=names,
            actions=actions,
            start=(start / divisors(start.sum(keepdims=True))).tolist(),
            models=[Outcomes(*zip(*outcomes, strict=True))],
            places=[(x, y) for _, x, y, _ in self.states] if len(names) <= GRAPH_STATES else (),
        )

    @cached_property
    def _sums(self) -> list[tuple[float, bool]]:
        """For each row, the sum of its state and action, and whether that counts as 1."""
        pairs: dict[tuple[str, str], int] = {}
        group = np.array([pairs.setdefault(row[:2], len(pairs)) for row in self.rows], np.int64)
        total, fine = sums_to_one(group, np.array([number(r[3]) for r in self.rows]), len(pairs))
        return [(total[g], fine[g]) for g in group]


def as_graph(world: BaseEnvironment, mdp: MDP) -> Draft | None:
    """The draft of an MDP, if a graph can show it."""
    if len(mdp.pair) > GRAPH_OUTCOMES:  # a large draft is slow to make
        return None
    draft = Draft.of(world, mdp)
    return draft if draft.fits_a_graph else None


def _is_label(text: str) -> bool:
    return len(text) <= LONGEST_LABEL and not UNPRINTABLE.search(text)
