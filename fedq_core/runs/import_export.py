"""Between an experiment and the files of its MDP and its team."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from fedq_core.base.checks import InputError
from fedq_core.base.words import counted, listed
from fedq_core.experiment import teams
from fedq_core.experiment.agents import Member, PolicyTable, start_of
from fedq_core.experiment.environments import Environment, Grid, Table
from fedq_core.experiment.experiment import Experiment
from fedq_core.formats import policy_table
from fedq_core.formats.contents import FileContents
from fedq_core.formats.files import WRITERS
from fedq_core.formats.policy_table import TeamFile
from fedq_core.markov.mdp import MDP
from fedq_core.runs import team_edits
from fedq_core.runs.federation import build_environment, team_arrays


def mdp_file(experiment: Experiment, ending: str) -> bytes:
    """The file that holds every model of the environment, and how it is drawn."""
    world, mdp = experiment.environment, build_environment(experiment).mdp
    if isinstance(world, Table):
        models = [world.agent_world(mdp, k, 0, 0) for k in range(len(world.models))]
        drawing = {key: x for key in ("places", "names") if (x := getattr(world, key))}
        return WRITERS[ending](models, drawing)
    return WRITERS[ending]([mdp], world.model_dump(mode="json") if isinstance(world, Grid) else {})


def environment_in(found: FileContents) -> Environment:
    """A file's environment as it was drawn, unless its rows have been edited away from that."""
    table = Table.of(*found.models.values())
    if len(names := list(found.models)) > 1 and names != list(map(str, range(len(names)))):
        table = table.replace(names=names)
    try:
        if "map" not in found.drawing:
            drawn_with = {key: x for key, x in found.drawing.items() if key in ("places", "names")}
            return table.replace(**drawn_with)
        grid = Grid(**found.drawing)
        if len(table.models) == 1 and grid.size[0] == len(table.states):
            drawn, mdp = grid.build(found.mdp.gamma)[0], found.mdp
            pairs = zip((*drawn.outcomes, drawn.start), (*mdp.outcomes, mdp.start), strict=True)
            if all(a.shape == b.shape and np.allclose(a, b, 1e-12, 0) for a, b in pairs):
                return grid
    except InputError:
        pass
    return table


def team_file(experiment: Experiment) -> bytes:
    policies, starts, _ = team_arrays(experiment)
    off = [k for k in experiment.off if k < experiment.agents]
    return policy_table.write(build_environment(experiment).mdp, policies, starts, off)


def with_team_file(
    experiment: Experiment, file: TeamFile, selected: Collection[int]
) -> tuple[Experiment, str]:
    """The experiment with the file's policies and starts, and a sentence on who got them."""
    given, count = _members(build_environment(experiment).mdp, file), len(file.names)
    numbers = [int(name) for name in file.names if name.isascii() and name.isdecimal()]
    in_order = numbers in (list(range(count)), list(range(1, count + 1)))
    counts_all = in_order and count > 1 and count >= experiment.agents
    if file.off is not None or counts_all:
        receivers = None
    elif len(numbers) == count and max(numbers) < experiment.agents:
        receivers = dict(zip(numbers, given, strict=True))
    elif count == 1 and numbers:
        raise InputError(
            f"The file is for agent {numbers[0]}, but the last agent is {experiment.agents - 1}."
        )
    else:
        receivers = dict.fromkeys(selected, given[0]) if count == 1 else None

    if receivers:

        def give(member: Member, k: int) -> Member:
            return replace(receivers[k], start=receivers[k].start or member.start)

        who = f"{'agent' if len(receivers) == 1 else 'agents'} {listed(list(map(str, receivers)))}"
        note = f"Imported for {who}. {file.note}".strip()
        return team_edits.changed(experiment, receivers, give), note
    team = experiment.replace(**_team_settings(given, file))
    return team, f"Imported {_whole_team(file)}"


def logged_team(found: FileContents) -> tuple[dict[str, Any], list[str]]:
    """The settings of the team that logged a file's steps, and what to say of it."""
    if found.steps is None:
        return {}, []
    file = TeamFile.estimated(found.steps, found.mdp)
    return _team_settings(_members(found.mdp, file), file), [f"It brings {_whole_team(file)}"]


def _members(mdp: MDP, file: TeamFile) -> list[Member]:
    return [
        Member(
            PolicyTable.of(mdp, policy),
            start_of(mdp, start) if start.any() and (start != mdp.start).any() else None,
        )
        for policy, start in zip(file.policies, file.starts, strict=True)
    ]


def _team_settings(members: list[Member], file: TeamFile) -> dict[str, Any]:
    return teams.as_settings(members) | {"off": file.off or ()}


def _whole_team(file: TeamFile) -> str:
    names = [
        f"{name} is agent {k}" for k, name in enumerate(file.names) if name not in (str(k), "")
    ]
    renumbered = f": {listed(names, 20)}" if names else ""
    return f"a team of {counted(len(file.names), 'agent')}{renumbered}. {file.note}".strip()
