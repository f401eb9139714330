"""What a change of a control does to the experiment, also while its slider is still held."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from fedq_core.base.checks import InputError
from fedq_core.base.schema import Setting
from fedq_core.experiment.experiment import Etas, Experiment
from fedq_core.experiment.naming import Case
from fedq_core.experiment.presets import PRESETS
from fedq_core.figures.controls import typed
from fedq_core.ui import state
from fedq_core.ui.kit import work

LIVE_SECONDS = 0.5  # slower work waits for the slider's release
GROUPS = ("more", "beyond")
INITIAL_VALUE = Setting("q0 value", "Initial value", "", (), False, False, False)

Event = Mapping[str, Any]


@dataclass
class _Thumb:
    is_held: bool = False


def is_held() -> bool:
    """Whether this run of the page answers a slider that has not been released. Ask once."""
    thumb = state.kept(_Thumb)
    held, thumb.is_held = thumb.is_held, False
    return held


def handle(event: Event) -> None:
    """Take a change of any control that `sidebar` describes."""
    name, value = event["set"], event["value"]
    if name in GROUPS:
        state.set_view(name, "on" if value else "off")
    elif name == "preset":
        state.start_afresh(PRESETS[value].experiment)
        state.forget_before()
    elif name == "team" and (earlier := state.earlier_teams().get(value)):
        state.bring_back(earlier)
    elif name == "best":
        state.set_tuned(value)
    else:
        adopt(event, lambda experiment: _changed(experiment, name, value))


def adopt(event: Event, change: Callable[[Experiment], Experiment]) -> None:
    """Make a control's change. While its slider is held, pass over a slow or a refused value."""
    held = state.kept(_Thumb).is_held = bool(event.get("held"))
    try:
        changed = change(state.current())
        if held and not _is_quick(changed):
            return
    except InputError:
        if held:
            return
        raise
    with state.gesture(event.get("gesture", "")):
        state.adopt(changed)


def _is_quick(experiment: Experiment) -> bool:
    cost = work.case_cost(Case(experiment, state.case().tuned), state.measure()).admitted()
    return cost.seconds <= LIVE_SECONDS and not cost.needs_a_click


def _changed(e: Experiment, name: str, value: Any) -> Experiment:
    settings = e.settings()
    match name.split():
        case ["methods", *_]:
            return e.replace(methods=set(e.methods) ^ {value})
        case ["own", "etas"]:
            return e.replace(etas=dict.fromkeys(e.methods, e.eta) if value else Etas())
        case ["eta", method]:
            return e.replace(etas=e.etas.replace(**{method: typed(settings["eta"], value)}))
        case ["q0"]:
            return e.replace(q0=1.0 if value == "number" else value)
        case ["q0", "value"]:
            return e.replace(q0=typed(INITIAL_VALUE, value))
        case ["team"]:
            return e.replace(team=value)
        case ["episodic"]:
            return e.replace(episodic=value)
    # A control of the last environment may still have been on its way.
    return e.replace(**{name: typed(settings[name], value)}) if name in settings else e
