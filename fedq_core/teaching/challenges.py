"""Challenges: an experiment, the settings that a student may change, and goals to meet.

docs/challenges.md describes the file. The dashboard and `fedq mark` judge by the same code.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from fedq_core.base.checks import InputError, located, one_of
from fedq_core.base.schema import Description
from fedq_core.base.words import listed, readable
from fedq_core.experiment.experiment import SYMBOLS, Experiment
from fedq_core.experiment.naming import Case
from fedq_core.experiment.stored import Settings
from fedq_core.runs.budget import Cost, ceiling_cost, run_cost
from fedq_core.runs.running import Run
from fedq_core.teaching.facts import Condition, Facts, RunFacts, fact_names, fact_title, stand_ins
from fedq_core.teaching.lessons import CourseFile, Texts, case_of, check_text, load_file

# What one name in `free` sets free besides itself.
ALSO_FREE = {
    "team": ("policies", "starts", "off", "spares", "focus", "team_seed"),
    "eta": ("etas",),
}
TITLES = {
    **dict.fromkeys(("team", "policies", "starts", "off", "spares"), "the team"),
    **dict.fromkeys(("environment", "map", "models"), "the world"),
    "etas": "Learning rate η",
    "methods": "the methods",
    "tuned": "the search for the best η",
    "worlds": "the agents' worlds",
    "q0": "the initial table",
}
COMPARED = {"<": "below", "<=": "at most", ">": "above", ">=": "at least", "==": "equal to"}


class Rules(Description):
    free: Texts = Field(min_length=1)
    goals: Texts = Field(min_length=1)


@dataclass(frozen=True)
class Goal:
    condition: str  # as the file has it
    words: str
    holds: bool = False
    now: str = ""  # where the student stands, in the terms of `words`

    def __str__(self) -> str:
        return f"{self.words}: now {self.now}" if self.now else self.words


class Challenge(CourseFile):
    challenge: Rules

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        with located("experiment"):
            e = self.start.experiment
        with located("challenge.free"):
            for name in self.challenge.free:
                one_of("A setting", SYMBOLS.get(name, name), _settings_of(self.start))
        with located("challenge.goals"):
            for goal in self.challenge.goals:
                Condition.read(goal).holds(stand_ins(fact_names(e)))
        for name in ("title", "introduction"):
            check_text(name, getattr(self, name))
        return self

    @cached_property
    def start(self) -> Case:
        return case_of(self.preset, self.experiment)

    @cached_property
    def free(self) -> set[str]:
        named = {SYMBOLS.get(name, name) for name in self.challenge.free}
        free = named.union(*(ALSO_FREE.get(name, ()) for name in named))
        if self.start.experiment.world_heterogeneity and "team_seed" not in named:
            free.discard("team_seed")  # it draws the agents' worlds too
        return free

    def is_locked(self, name: str) -> bool:
        """Whether a setting, of the experiment or of its environment, must stay as it starts."""
        of_the_world = name not in Experiment.model_fields and name != "tuned"
        return name not in self.free and not (of_the_world and "environment" in self.free)

    def admitted(self, case: Case) -> Case:
        """The case as it is judged. One that changes a locked setting is refused."""
        is_tuned = bool(case.tuned or (self.start.tuned and self.is_locked("tuned")))
        case = Case(case.experiment, is_tuned)
        before, after = _settings_of(self.start), _settings_of(case)
        same_kind = before["environment"] == after["environment"]
        names = before if same_kind else [*Experiment.model_fields, "tuned"]
        if changed := [x for x in names if self.is_locked(x) and before[x] != after[x]]:
            titles = dict.fromkeys(map(self._title, changed))
            raise InputError(f"This changes what the challenge locks: {listed([*titles])}.")
        return case

    def cost(self, case: Case) -> Cost:
        """Of judging a case."""
        cost = run_cost(case.experiment, tuned=case.tuned)
        words = {word for goal in self.challenge.goals for word in Condition.read(goal).words}
        return cost + ceiling_cost(case.experiment) if "ceiling" in words else cost

    def goals(self, run: Run | None = None) -> list[Goal]:
        """Each goal in words, and with a run, whether it holds there."""
        facts = RunFacts(run) if run else {}
        return [_judged(goal, self.start.experiment, facts) for goal in self.challenge.goals]

    def _title(self, name: str) -> str:
        setting = self.start.experiment.settings().get(name)
        return setting.title if setting else TITLES.get(name, name.replace("_", " "))


def load_challenge(path: Path) -> Challenge:
    return load_file(Challenge, path)


def _settings_of(case: Case) -> Settings:
    """Every setting by its name, with the environment's kind in place of the environment."""
    e, world = case.experiment, case.experiment.environment
    return world.fields() | e.fields() | {"environment": world.kind, "tuned": bool(case.tuned)}


def _judged(goal: str, experiment: Experiment, facts: Facts) -> Goal:
    condition = Condition.read(goal)
    left, factor, right = (fact_title(word, experiment) for word in condition.words)
    is_share = not isinstance(condition.factor, str) and condition.factor < 1
    if is_share:
        right = f"{readable(100 * float(condition.factor), 6)}% of {right}"
    elif condition.factor != 1:
        right = f"{factor} times {right}"
    words = f"{left} {COMPARED[condition.sign]} {right}"
    if any(isinstance(word, str) and word not in facts for word in condition.words):
        return Goal(goal, words)  # there is no run, or its method is off
    value, times, bound = condition.values(facts)
    if condition.factor == 1:
        now = "never" if math.isinf(value) else _beside(value, bound, 3)
        now += f", against {_beside(bound, value, 3)}" * isinstance(condition.right, str)
    elif not bound or math.isinf(bound) or math.isinf(value):
        now = f"{readable(value)}, against {readable(bound)}"
    elif is_share:
        now = f"{_beside(100 * value / bound, 100 * times, 2)}%"
    else:
        now = f"{_beside(value / bound, times, 2)} times"
    return Goal(goal, words, condition.holds(facts), now)


def _beside(value: float, bound: float, digits: int) -> str:
    """A value with enough digits that a near miss does not read as its bound."""
    while value != bound and digits < 12 and readable(value, digits) == readable(bound, digits):
        digits += 1
    return readable(value, digits)
