"""Policies and starts follow a state or an action that is given a new name."""

from collections.abc import Iterable

from fedq_core.experiment.agents import AnyPolicy, OneAction, PolicyTable, Start, Territory
from fedq_core.experiment.drafts import Renaming
from fedq_core.experiment.experiment import Experiment


def renamed(experiment: Experiment, renamings: Iterable[Renaming]) -> Experiment:
    for change in renamings:
        policies = [_policy(policy, change) for policy in experiment.policies]
        starts = [_start(start, change) for start in experiment.starts]
        experiment = Experiment(**experiment.fields() | {"policies": policies, "starts": starts})
    return experiment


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
        case OneAction(action=action), (_, old, new) if action == old:
            return policy.replace(action=new)
    return policy
