"""What a change of a control does to the experiment."""

from collections.abc import Mapping
from typing import Any

from fedq_core.base.schema import Setting
from fedq_core.experiment.experiment import Etas, Experiment
from fedq_core.experiment.presets import PRESETS
from fedq_core.figures.controls import typed
from fedq_core.ui import state

GROUPS = ("more", "beyond")
INITIAL_VALUE = Setting("q0 value", "Initial value", "")

Event = Mapping[str, Any]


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
        adopt(event, adjusted(state.current(), name, value))


def adopt(event: Event, changed: Experiment) -> None:
    """The repeats of a key that is kept down are one change."""
    with state.gesture(event.get("gesture", "")):
        state.adopt(changed)


def adjusted(e: Experiment, name: str, value: Any) -> Experiment:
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
