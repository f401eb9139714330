"""The Inside a round page."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from fedq_core.experiment.experiment import Experiment
from fedq_core.figures.round import (
    LONGEST_ROUND,
    chosen_pair,
    chosen_round,
    round_view,
    rounds_to_play,
)
from fedq_core.runs.budget import replay_cost
from fedq_core.runs.federation import Federation
from fedq_core.runs.results import rounds_of
from fedq_core.ui import state
from fedq_core.ui.kit import text, views, work


@dataclass
class _Position:
    round: int = 0
    jumps: int = 0  # how often a round was chosen outside the view


def show(experiment: Experiment, federation: Federation) -> None:
    """The chosen round, and a few after it to play on into."""
    wanted, memory = chosen_round(experiment, state.choices()), state.kept(_Position)
    number, count = rounds_to_play(experiment, federation, wanted)
    if number < wanted:
        later = f"Rounds of over {LONGEST_ROUND:,} steps are too long to replay"
        text.say(f"{later}, so this is round {number:,}, the last before them.", kind="note")
    cost, key = replay_cost(experiment, number, count), f"replay {experiment.digest}"
    with work.gate(cost, "Replaying up to this round…", key) as report:
        rounds = rounds_of(experiment, federation, number, count, report)

    pair = chosen_pair(federation, rounds[0], state.choices())
    if memory.round != number:
        memory.round, memory.jumps = number, memory.jumps + 1

    def receive(position: Mapping[str, Any]) -> None:
        memory.round = position["round"]
        for name in ("round", "pair"):
            state.set_view(name, str(position[name]))

    data = round_view(experiment, federation, rounds, pair) | {"jump": memory.jumps}
    views.show("round/round_view", "round", data, receive)
