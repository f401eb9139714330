"""Policies and starts follow a state or an action that is given a new name."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from fedq_core.experiment.agents import AnyPolicy, OneAction, PolicyTable, Random, Start, Territory
from fedq_core.experiment.drafts import Renaming
from fedq_core.experiment.environments import Table
from fedq_core.experiment.experiment import Experiment


def renamed(experiment: Experiment, renamings: Sequence[Renaming], world: Table) -> Experiment:
    """The experiment in `world`, where its own agents act as they did under the old names."""
    if not (renamings and experiment.policies):
        return experiment.replace(environment=world)
    old, new = experiment.environment.build(0)[0], world.build(0)[0]
    actions = [change[2] for change in renamings if len(change) == 3]

    def follow(policy: AnyPolicy, agent: int) -> AnyPolicy:
        is_by_action = actions and isinstance(policy, OneAction | Random)
        if not is_by_action or not (laid := policy.laid_on(old, agent)).any():
            return reduce(_policy, renamings, policy)
        # An action is renamed in one state, so a rule for all states may have to be spelt out.
        table: AnyPolicy = PolicyTable.of(old, laid)
        table = reduce(_policy, renamings, table)
        wanted = table.laid_on(new, agent)
        known = wanted.any(axis=1)
        rules = [policy.replace(action=x) for x in actions] if isinstance(policy, OneAction) else []
        for rule in (policy, *rules):
            if np.allclose(rule.laid_on(new, agent)[known], wanted[known], 0, 1e-12):
                return rule
        return table

    team = {
        "policies": [follow(policy, k) for k, policy in enumerate(experiment.policies)],
        "starts": [reduce(_start, renamings, start) for start in experiment.starts],
        "spares": [(k, follow(policy, k)) for k, policy in experiment.spares],
    }
    return Experiment(**experiment.fields() | team | {"environment": world})


def _state(label: str, change: Renaming) -> str:
    return change[1] if len(change) == 2 and label == change[0] else label


def _start(start: Start, change: Renaming) -> Start:
    if isinstance(start, tuple):
        return tuple((_state(label, change), chance) for label, chance in start)
    return start and _state(start, change)


def _policy(policy: AnyPolicy, change: Renaming) -> AnyPolicy:
    match policy, change:
        case Territory(states=states), _:
            return policy.replace(states=[_state(label, change) for label in states])
        case PolicyTable(rows=rows), (_, _):
            return policy.replace(rows=[(_state(label, change), row) for label, row in rows])
        case PolicyTable(actions=actions, rows=rows), (state, old, new):
            wider, moved = tuple(dict.fromkeys([*actions, new])), []
            for label, row in rows:
                chances = dict(zip(actions, row, strict=True))
                if label == state:
                    chances[new] = min(1.0, chances.pop(old, 0) + chances.get(new, 0))
                moved.append((label, [chances.get(action, 0) for action in wider]))
            return policy.replace(actions=wider, rows=moved)
    return policy
