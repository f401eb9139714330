"""The Inside a round page."""

from bisect import bisect
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from fedq_core.base.checks import InputError
from fedq_core.experiment.experiment import Experiment
from fedq_core.figures.round import numbers_in_a_round, round_view, telling_pair
from fedq_core.runs.budget import replay_cost
from fedq_core.runs.federation import Federation
from fedq_core.runs.results import rounds_of
from fedq_core.ui import state
from fedq_core.ui.kit import text, views, work

LONGEST_ROUND = 5000
NUMBERS_SENT = 60_000
MOST_ROUNDS = 20


@dataclass
class _Position:
    round: int = 0
    jumps: int = 0  # how often a round was chosen outside the view


def show(experiment: Experiment, federation: Federation) -> None:
    """The chosen round, and a few after it to play on into."""
    schedule, memory = experiment.schedule, state.kept(_Position)
    # By a twentieth of the way there is usually something to see in the tables.
    number = min(max(state.viewed_number("round", 1 + schedule.rounds // 20), 1), schedule.rounds)
    if schedule.length_of(number - 1) > LONGEST_ROUND:
        if not (number := bisect(range(number), LONGEST_ROUND, key=schedule.length_of)):
            raise InputError(f"A round is too long to replay: reduce τ to {LONGEST_ROUND:,}.")
        later = f"Rounds of over {LONGEST_ROUND:,} steps are too long to replay"
        text.say(f"{later}, so this is round {number:,}, the last before them.", kind="note")
    length = schedule.length_of(number - 1)
    fitting = NUMBERS_SENT // numbers_in_a_round(experiment, federation, number)
    count = int(np.clip(fitting, 1, MOST_ROUNDS))
    while count > 1 and schedule.length_of(number + count - 2) > 2 * length:
        count -= 1
    cost, key = replay_cost(experiment, number, count), f"replay {experiment.digest}"
    with work.gate(cost, "Replaying up to this round…", key) as report:
        rounds = rounds_of(experiment, federation, number, count, report)

    live, chosen = federation.team.live.ravel(), state.viewed_number("pair", -1)
    pair = (
        chosen if 0 <= chosen < len(live) and live[chosen] else telling_pair(federation, rounds[0])
    )
    if memory.round != number:
        memory.round, memory.jumps = number, memory.jumps + 1

    def receive(position: Mapping[str, Any]) -> None:
        memory.round = position["round"]
        for name in ("round", "pair"):
            state.set_view(name, str(position[name]))

    data = round_view(experiment, federation, rounds, pair) | {"jump": memory.jumps}
    views.show("round/round_view", "round", data, receive)
