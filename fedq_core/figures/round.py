"""Some rounds of a run as plain data, for web/round. That draws, and computes no result."""

from bisect import bisect
from collections.abc import Sequence
from typing import Any

import numpy as np

from fedq_core.base.checks import InputError
from fedq_core.experiment.choices import Choices
from fedq_core.experiment.experiment import Experiment
from fedq_core.explain.beyond import traits
from fedq_core.figures import style
from fedq_core.figures.mdp_view import mdp_layout
from fedq_core.figures.merge_balance import merge_balance
from fedq_core.figures.web import to_float32
from fedq_core.learning.methods import METHODS
from fedq_core.runs.federation import Federation
from fedq_core.runs.results import Rounds

WALKERS = 20
LONGEST_ROUND = 5000
NUMBERS_SENT = 60_000
MOST_ROUNDS = 20


def numbers_in_a_round(experiment: Experiment, federation: Federation, number: int) -> int:
    """About how many numbers the browser is sent for one round."""
    steps, K = experiment.schedule.length_of(number - 1), len(federation.team)
    each = 2 * federation.team.live.size + 1000
    return 3 * steps * min(K, WALKERS) + len(experiment.methods) * (
        each + K * federation.team.live.size // 20
    )


def rounds_to_play(experiment: Experiment, federation: Federation, number: int) -> tuple[int, int]:
    """The first round to send, and how many. It is `number`, unless that is too long to replay."""
    schedule = experiment.schedule
    if schedule.length_of(number - 1) > LONGEST_ROUND:
        number = bisect(range(number), LONGEST_ROUND, key=schedule.length_of)
    if not number:
        raise InputError(f"A round is too long to replay: reduce τ to {LONGEST_ROUND:,}.")
    fitting = NUMBERS_SENT // numbers_in_a_round(experiment, federation, number)
    count, length = int(np.clip(fitting, 1, MOST_ROUNDS)), schedule.length_of(number - 1)
    while count > 1 and schedule.length_of(number + count - 2) > 2 * length:
        count -= 1
    return number, count


def chosen_round(experiment: Experiment, choices: Choices) -> int:
    # By a twentieth of the way there is usually something to see in the tables.
    rounds = experiment.schedule.rounds
    return min(max(choices.number("round", 1 + rounds // 20), 1), rounds)


def chosen_pair(federation: Federation, now: Rounds, choices: Choices) -> int:
    """The pair that was chosen, if it is live, or else a telling one."""
    live, chosen = federation.team.live.ravel(), choices.number("pair", -1)
    return chosen if 0 <= chosen < len(live) and live[chosen] else telling_pair(federation, now)


def telling_pair(federation: Federation, now: Rounds) -> int:
    """The pair on which the merges differ most, or else the one whose agents moved furthest."""
    merging = [each for name, each in now.items() if METHODS[name].merge] or list(now.values())
    moved = np.abs(merging[0].tables - merging[0].before).max(axis=0)
    steps = np.array([each.effective_step for each in merging])
    telling = moved * (np.ptp(steps, axis=0) + 1e-3)
    return int(np.where(federation.team.live.ravel(), telling, -1).argmax())


def round_view(
    experiment: Experiment, federation: Federation, rounds: Sequence[Rounds], pair: int | None
) -> dict[str, Any]:
    """The rounds to play. Without a `pair`, they show the walk alone."""
    team, live = federation.team, federation.team.live.ravel()
    walkers = team.ids[:WALKERS].tolist()
    tables = [team.optimum.q.ravel(), *(each.before for each in rounds[0].values())]
    values = np.array(tables)[:, live]
    return {
        "key": experiment.digest,
        "mdp": mdp_layout(federation.built, team.live, experiment.environment.tiling),
        "agents": walkers,
        "everyone": len(team),
        "traits": traits(experiment, walkers),
        "colours": style.AGENTS,
        "methods": [
            {"label": METHODS[name].label, "colour": style.look(name)[0]} for name in rounds[0]
        ],
        "pair": pair,
        "truth": None if pair is None else float(team.optimum.q.flat[pair]),
        "range": [float(values.min()), float(values.max())],
        "ramp": style.RAMPS["value"],
        "lastRound": experiment.schedule.rounds,
        "rounds": [_played_round(experiment, federation, now, pair) for now in rounds],
    }


def _played_round(
    e: Experiment, federation: Federation, now: Rounds, pair: int | None
) -> dict[str, Any]:
    first, ids = next(iter(now.values())), federation.team.ids
    walk = next((each.walk for each in now.values() if each.walk), None)
    return {
        "number": first.number,
        "steps": e.schedule.length_of(first.number - 1),
        "began": int(e.schedule.begin_of(first.number - 1)),
        "pairs": walk and to_float32(walk.pair[:, :WALKERS]),
        "next": walk and to_float32(walk.next_state[:, :WALKERS]),
        "arrived": next((x for x in now.values() if not x.arrived.all()), first)
        .arrived[:WALKERS]
        .tolist(),
        "written": to_float32(walk.new) if walk and len(ids) == 1 else None,
        "methods": [
            {
                "before": to_float32(each.before),
                "merged": None if pair is None else to_float32(each.merged),
                "error": each.error,
                "balance": None
                if pair is None
                else merge_balance(each, METHODS[name], pair, ids, e.gamma),
            }
            for name, each in now.items()
        ],
    }
