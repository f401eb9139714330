"""From a description to arrays: the world, the team in it, and their exact analysis.

Each is cached under the settings that it depends on, and no others.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fedq_core.base.checks import Floats, read_only
from fedq_core.base.progress import Progress, checkpoint
from fedq_core.environments.grid import Layout
from fedq_core.experiment import teams
from fedq_core.experiment.setups import EnvironmentSetup, TeamSetup
from fedq_core.markov.behaviour import Behaviour
from fedq_core.markov.blending import blended
from fedq_core.markov.coverage import Coverage, behaviours_of, team_coverage
from fedq_core.markov.mdp import MDP
from fedq_core.markov.optimum import solve
from fedq_core.markov.team import Team
from fedq_core.runs import cache


@dataclass(frozen=True, eq=False)
class BuiltEnvironment:
    """An MDP, with what is needed to draw it."""

    mdp: MDP
    layout: Layout | None
    places: Floats  # (S, 2) in the unit square, for a graph of it

    @property
    def area(self) -> int:
        """How many pairs a picture of it has room for, those of walls included."""
        return 4 * self.layout.letters.size if self.layout else self.mdp.available.size


@dataclass(frozen=True, eq=False)
class WorldGaps:
    """How far the agents' worlds lie from their mean, over the live pairs."""

    kernels: Floats  # for each agent, the largest total-variation distance of a next-state law
    optima: Floats  # for each agent, max |own Q* − Q* of the mean MDP|
    visit_weighted: float  # max |Q* of the visit-weighted MDP − Q* of the mean MDP|


@dataclass(frozen=True, eq=False)
class Federation:
    key: str
    built: BuiltEnvironment
    policies: Floats  # (K, S, A) as designed, those of agents that are off included
    starts: Floats  # (K, S), likewise
    notes: tuple[str, ...]  # where the team departs from what the user asked for
    team: Team  # the agents that are on, as they run at this heterogeneity
    behaviours: tuple[Behaviour, ...]  # their chains
    coverage: Coverage
    world_gaps: WorldGaps | None  # None if all live in one world

    @property
    def nbytes(self) -> int:
        outcomes = sum(len(world.pair) for world in self.team.worlds)
        return 4 * self.policies.nbytes + 2 * self.team.starts.nbytes + 100 * outcomes


def environment_key(setup: EnvironmentSetup) -> str:
    return "environment " + setup.only(EnvironmentSetup).digest


def build_environment(setup: EnvironmentSetup) -> BuiltEnvironment:
    def build() -> BuiltEnvironment:
        mdp, layout = setup.environment.build(setup.gamma)
        return BuiltEnvironment(mdp, layout, setup.environment.placed(len(mdp.states)))

    return cache.shared().fetch(
        environment_key(setup),
        build,
        lambda built: 100 * len(built.mdp.pair) + 40 * built.mdp.available.size,
    )


def federation_key(setup: TeamSetup) -> str:
    return "federation " + setup.only(TeamSetup).digest


def federation_of(setup: TeamSetup, progress: Progress | None = None) -> Federation:
    return cache.shared().fetch(
        federation_key(setup),
        lambda: _build_federation(setup.only(TeamSetup), progress),
        lambda federation: federation.nbytes,
        progress,
    )


def _build_federation(setup: TeamSetup, progress: Progress | None) -> Federation:
    if setup.heterogeneity < 1:
        return _blended(setup, federation_of(setup.replace(heterogeneity=1), progress), progress)
    built, K = build_environment(setup), setup.agents
    tables, starts, notes = team_arrays(setup)
    world, strength = setup.environment, setup.world_heterogeneity
    on, variants = np.setdiff1d(np.arange(K), setup.off).tolist(), {}
    if models := len(world.fields().get("models", ())):
        used = {setup.world_of(k) % models for k in range(K)}
        if len(used) < models:
            first = "the first " * (max(used) < len(used))
            notes.append(
                f"With K = {K:,}, only {first}{len(used):,} of the {models:,} models count."
            )
    for number in {setup.world_of(k) for k in on}:
        checkpoint()
        variants[number] = world.agent_world(built.mdp, number, strength, setup.team_seed)
    worlds = [variants[setup.world_of(k)] for k in on]
    team = Team.checked(worlds, tables[on], starts[on], on, pace=setup.paces[on])
    analysis = _analysed(team, behaviours_of(team, progress))
    return Federation(federation_key(setup), built, tables, starts, tuple(notes), **analysis)


def _blended(setup: TeamSetup, designed: Federation, progress: Progress | None) -> Federation:
    key, base, team = federation_key(setup), designed.built.mdp, designed.team
    if team.is_alike:
        return replace(designed, key=key)
    in_base, behaviours = (
        all(each.digest == base.digest for each in team.worlds),
        designed.behaviours,
    )
    if not in_base:
        moved = replace(team, worlds=(base,), world=0 * team.world)
        behaviours = cache.shared().fetch(
            f"base of {designed.key}", lambda: behaviours_of(moved), lambda _: team.policies.nbytes
        )
    team, meant = blended(team, behaviours, setup.heterogeneity)
    behaviours = behaviours_of(team, progress, meant if in_base else None)
    notes = designed.notes
    if not np.allclose([each.shares for each in behaviours], meant, 1e-6, 1e-200):
        why = "Some agents' episodes end, and others' never do" if in_base else "The worlds differ"
        notes += (f"{why}, so here heterogeneity changes the team's coverage too.",)
    return replace(designed, key=key, notes=notes, **_analysed(team, behaviours))


def _analysed(team: Team, behaviours: tuple[Behaviour, ...]) -> dict[str, Any]:
    coverage = team_coverage(team, behaviours)
    read_only(coverage.mu)
    gaps = _world_gaps(team, coverage) if len(team.worlds) > 1 else None
    return {"team": team, "behaviours": behaviours, "coverage": coverage, "world_gaps": gaps}


def _world_gaps(team: Team, coverage: Coverage) -> WorldGaps:
    def optimum_gap(mdp: MDP) -> float:
        return float(np.abs(solve(mdp).q - team.optimum.q)[team.live].max())

    def kernel_gap(mdp: MDP) -> float:
        change = mdp.kernel - team.mdp.kernel
        ending = np.abs(change.sum(axis=1))
        return float((abs(change).sum(axis=1) + ending)[team.live.ravel()].max() / 2)

    return WorldGaps(
        np.array([kernel_gap(world) for world in team.worlds])[team.world],
        np.array([optimum_gap(world) for world in team.worlds])[team.world],
        optimum_gap(team.mixture(coverage.mu)),
    )


def team_arrays(setup: TeamSetup) -> tuple[Floats, Floats, list[str]]:
    """Every agent's designed policy and start, and where they depart from what the user gave."""
    built = build_environment(setup)
    return teams.arrays(setup, built.mdp, built.layout)
