"""A run beside what it is compared with: the run before the last change, and the pins."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from string import ascii_lowercase
from typing import Any

from fedq_core.base.checks import InputError
from fedq_core.base.words import marked_up
from fedq_core.experiment.naming import Case, change_between, names
from fedq_core.explain.change import change_verdict
from fedq_core.explain.verdict import verdict
from fedq_core.figures.explore import TableHistory, View, run_view
from fedq_core.runs.budget import Cost, duration
from fedq_core.runs.running import Run
from fedq_core.ui import state
from fedq_core.ui.frame import shell
from fedq_core.ui.kit import text, work

QUICK = 0.5  # seconds, below which work that nobody has asked for is done


@dataclass
class _Pins:
    current: str  # the name of the run that they are beside
    runs: dict[str, Run] = field(default_factory=dict)  # by name, with the current one last
    letters: dict[str, str] = field(default_factory=dict)
    chips: list[dict[str, str]] = field(default_factory=list)


def results(case: Case, history: TableHistory, view: View, earlier: Case | None) -> dict[str, Any]:
    """The workbench's picture of the run of a case, and its verdict."""
    run, before = history.run, None
    pins, sentence = _pins(case, run, view.measure), ""
    with suppress(InputError):
        if earlier and earlier != case and is_quick(earlier, view.measure):
            before = work.compute(earlier, view.measure, "Simulating…")
            sentence = change_verdict(before, run, view.measure, change_between(earlier, case))
    if state.editor_state().is_unfinished:
        sentence = "Your MDP is unfinished, so these curves are of the last valid one."
    data = run_view(history, pins.runs, pins.current, view, pins.letters, before)
    return {
        "run": data | {"pins": pins.chips, "large": bool(shell.presented())},
        "verdictHtml": marked_up(sentence or verdict(run, view.measure)),
    }


def is_quick(case: Case, measure: str) -> bool:
    cost = work.case_cost(case, measure).admitted()
    return cost.seconds <= QUICK and not cost.needs_a_click


def _pins(now: Case, run: Run, measure: str) -> _Pins:
    own = state.session()
    *labels, current = names([*state.pins(), now])
    found = _Pins(current)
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
