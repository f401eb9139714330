"""What the current run is compared with: the run before the last change, and the pins."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from string import ascii_lowercase
from typing import Any

from fedq_core.base.checks import InputError
from fedq_core.experiment.naming import Case, names
from fedq_core.runs.budget import Cost, duration
from fedq_core.runs.running import Run
from fedq_core.ui import state
from fedq_core.ui.kit import text, work

QUICK = 0.5  # seconds, below which a run to compare with is never put off


@dataclass
class Pins:
    current: str  # the name of the run that they are beside
    runs: dict[str, Run] = field(default_factory=dict)  # by name, with the current one last
    letters: dict[str, str] = field(default_factory=dict)
    chips: list[dict[str, str]] = field(default_factory=list)


def pins(run: Run, measure: str) -> Pins:
    now, own = state.case(), state.session()
    *labels, current = names([*state.pins(), now])
    found = Pins(current)
    for letter, label, pin in zip(ascii_lowercase, labels, state.pins(), strict=False):
        name = "this run" if pin == now else label
        found.chips.append(
            {"key": _key(pin), "letter": letter, "name": name, "waits": "", "refused": ""}
        )
        if pin == now:
            continue
        try:
            cost = work.case_cost(pin, measure).admitted()
            is_long = cost.seconds > QUICK and (cost + Cost(own.estimated, 0)).needs_a_click
            if is_long and _key(pin) not in own.approved:
                found.chips[-1]["waits"] = duration(cost.seconds)
            else:
                busy = f"Simulating the pin {text.escape_markdown(label)}…"
                found.runs[label], found.letters[label] = work.compute(pin, measure, busy), letter
        except InputError as error:
            found.chips[-1]["refused"] = str(error)
    found.runs[current] = run
    return found


def before(measure: str) -> tuple[Case, Run] | None:
    """The case before the last change, with its run. Nobody asked for it, so it must be quick."""
    with suppress(InputError):
        case = state.before()
        if case and case != state.case() and work.case_cost(case, measure).seconds <= QUICK:
            return case, work.compute(case, measure, "Simulating…")
    return None


def handle(event: Mapping[str, Any]) -> None:
    by_key = {_key(pin): pin for pin in state.pins()}
    match event:
        case {"unpin": key} if key in by_key:
            state.unpin(by_key[key])
        case {"back": key} if key in by_key:
            state.go_back_to(by_key[key])
        case {"run": str(key)}:
            state.session().approved.append(key)
        case {"before": action}:
            if action == "keep" and (case := state.before()):
                state.pin(case)
            state.forget_before()


def _key(pin: Case) -> str:
    return f"pin {pin.experiment.digest} {pin.tuned}"
