"""Worlds and teams that were made by hand and then replaced, so that they can be brought back."""

from collections.abc import Iterable
from typing import Any, Self, TypeVar

from pydantic import Field

from fedq_core.base.schema import Description
from fedq_core.base.words import counted
from fedq_core.experiment import world_words
from fedq_core.experiment.agents import Agent, Policy, PolicyTable, Start
from fedq_core.experiment.drafts import Draft
from fedq_core.experiment.environments import Environment, Grid, catalogue_name
from fedq_core.experiment.experiment import Experiment

MOST_KEPT = 12  # of each kind

Work = TypeVar("Work")


class OwnTeam(Description):
    policies: tuple[Policy, ...] = Field(min_length=1)
    starts: tuple[Start, ...]
    spares: tuple[tuple[Agent, Policy], ...]

    @classmethod
    def of(cls, e: Experiment) -> Self | None:
        return cls(policies=e.policies, starts=e.starts, spares=e.spares) if e.policies else None

    def given_to(self, e: Experiment) -> Experiment:
        return e.replace(**self.fields(), off=(), faulty=min(e.faulty, len(self.policies)))


class Earlier(Description):
    """The latest come first."""

    worlds: tuple[Environment, ...] = Field((), max_length=MOST_KEPT)
    drafts: tuple[Draft, ...] = Field((), max_length=MOST_KEPT)  # unfinished
    teams: tuple[OwnTeam, ...] = Field((), max_length=MOST_KEPT)

    @classmethod
    def read(cls, document: dict[str, Any]) -> Self:
        fields = document.get("earlier")
        return cls(**fields) if isinstance(fields, dict) else cls()

    def plus(
        self,
        world: Environment | None = None,
        team: OwnTeam | None = None,
        draft: Draft | None = None,
    ) -> Self:
        """With those of them that took any work."""
        more: dict[str, Any] = {}
        if world and not catalogue_name(world):
            more["worlds"] = _latest(world, self.worlds)
        if team:
            more["teams"] = _latest(team, self.teams)
        if draft and draft.rows and draft.problem:
            more["drafts"] = _latest(draft, self.drafts)
        return self.replace(**more) if more else self

    def after(self, old: Experiment, new: Experiment) -> Self:
        """With whatever this change replaces or cuts off. An edit adds nothing."""
        return self.plus(
            old.environment if _replaces_world(old.environment, new.environment) else None,
            OwnTeam.of(old) if _replaces_team(old, new) else None,
        )


def titled(pieces: Iterable[Work]) -> dict[str, Work]:
    """For a menu, in which the latest is number 1."""
    return {f"Earlier {i}: {_title(each)}": each for i, each in enumerate(pieces, 1)}


def _title(work: Any) -> str:
    if isinstance(work, OwnTeam):
        return counted(len(work.policies), "agent")
    if isinstance(work, Draft):
        return f"unfinished, {counted(len(work.rows), 'row')}"
    return str(work.title.removeprefix("Your "))


def _latest(work: Work, others: tuple[Work, ...]) -> tuple[Work, ...]:
    return (work, *(each for each in others if each != work))[:MOST_KEPT]


def _replaces_world(old: Environment, new: Environment) -> bool:
    if old is new or (edits := world_words.changes(old, new)) == []:
        return False
    if isinstance(old, Grid) and isinstance(new, Grid) and old.title != new.title:
        return (
            len(new.map) < len(old.map)
            or len(new.map[0]) < len(old.map[0])
            or bool(catalogue_name(new))
        )
    return edits is None or bool(catalogue_name(new))


def _replaces_team(old: Experiment, new: Experiment) -> bool:
    if old.policies == new.policies:
        return False
    if old.team != "own" or new.team != "own":
        return True
    if {x for _, x in old.spares} - {x for _, x in new.spares} - set(new.policies):
        return True
    tables = [sum(isinstance(x, PolicyTable) for x in e.policies) for e in (old, new)]
    return len(new.policies) < len(old.policies) and tables[1] < tables[0]
