"""Which controls the experiment has, in the sidebar and wherever else they are wanted."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import streamlit as st

from fedq_core.experiment.experiment import Etas, Experiment
from fedq_core.experiment.presets import PRESETS
from fedq_core.explain import beyond
from fedq_core.explain.idle import why_idle
from fedq_core.figures.controls import Control, control, menu, of_setting
from fedq_core.learning.methods import METHODS
from fedq_core.ui import state
from fedq_core.ui.frame import challenge, changes
from fedq_core.ui.kit import text, views

BEST_RATES = "Best η for each method"
FROM_THE_PAPER = ("eqavg", "imavg", "fedsynq")
IN_SIGHT = ("agents", "heterogeneity", "tau", "steps", "eta")
IN_THE_EDITORS = ("gamma", "focus")
INITIAL_TABLES = {
    "zeros": "All zeros",
    "uniform": "Random, the same for all agents",
    "uniform-per-agent": "Random, one for each agent",
    "number": "One number everywhere",
}


def sidebar(experiment: Experiment, offer_best_rates: bool) -> None:
    e = experiment
    presets = {name: each.title for name, each in PRESETS.items()}
    preset = next((name for name, each in PRESETS.items() if each.experiment == e), None)
    usual = [m for m in dict.fromkeys([*FROM_THE_PAPER, *METHODS]) if m not in beyond.METHODS]
    controls = [
        menu("preset", "Preset", preset, presets, "Your own settings"),
        *dials(e, [*IN_SIGHT, "best"] if offer_best_rates else IN_SIGHT, offer_best_rates),
        _methods(e, "Methods", [*usual, *(m for m in e.methods if m not in usual)]),
        _group("more", "More", lambda: _more(e)),
    ]
    with st.sidebar:
        text.say("fedq", kind="brand")
        _show("settings", controls)


def switched_on(experiment: Experiment) -> None:
    """Whatever is on beyond the paper is named in the top row, and can be changed there."""
    if on := beyond.switched_on(experiment):
        label = " · ".join(words for words, _ in on.values())
        # The label is no part of the key, so the panel stays open as it changes.
        panel = st.popover(label, key="switched-on", on_change="rerun")
        if panel.open:
            with panel, st.container(width=260, gap="xsmall"):
                text.say("Beyond the paper", kind="title")
                _show("hazards", _beyond(experiment))


def standing_alone(experiment: Experiment) -> dict[str, str]:
    """The titles of the controls that `dials` can give."""
    settings = experiment.settings()
    titles = {name: settings[name].title for name in dict.fromkeys([*IN_SIGHT, *settings])}
    return titles | {"best": BEST_RATES}


def dials(experiment: Experiment, names: Iterable[str], may_tune: bool = True) -> list[Control]:
    """The controls of these settings. `eta` stands for the learning rates as they are used."""
    e, settings, found = experiment, experiment.settings(), []
    for name in names:
        if name == "best":
            found.append(control("switch", "best", BEST_RATES, state.case().tuned))
        elif name == "eta" and may_tune and state.case().tuned:
            found.append(of_setting(settings[name], e.eta) | {"value": "best", "locked": True})
        elif name == "eta" and e.etas != Etas():
            found += [_own_eta(e, method) for method in e.methods if METHODS[method].has_eta]
        else:
            found.append(of_setting(settings[name], e.value(name), why_idle(e, name)))
    return challenge.locked(found)


def _show(key: str, controls: list[Control]) -> None:
    views.show("page/controls_view", key, challenge.locked(controls), changes.handle)


def _own_eta(e: Experiment, method: str) -> Control:
    own = replace(e.settings()["eta"], name=f"eta {method}", title=f"η of {METHODS[method].label}")
    return of_setting(own, e.eta_of(method))


def _methods(e: Experiment, title: str, offered: Iterable[str]) -> Control:
    options = [(name, METHODS[name].label, METHODS[name].summary) for name in offered]
    help = "\n".join(f"- **{label}**: {summary}." for _, label, summary in options)
    return control("pills", f"methods {title}", title, e.methods, help, options=options)


def _group(name: str, title: str, controls: Callable[[], list[Control]]) -> Control:
    is_open = state.session().view.get(name) == "on"
    return control("group", name, title, is_open, controls=controls() if is_open else [])


def _beyond(e: Experiment) -> list[Control]:
    return [*dials(e, beyond.SETTINGS), _methods(e, "More methods", beyond.METHODS)]


def _more(e: Experiment) -> list[Control]:
    elsewhere = (*IN_SIGHT, *IN_THE_EDITORS, *beyond.SETTINGS)
    q0 = e.q0 if isinstance(e.q0, str) else "number"
    help = "Random tables are uniform over the range that values can take."
    return [
        _group("beyond", "Beyond the paper", lambda: _beyond(e)),
        control("switch", "own etas", "An η for each method", e.etas != Etas()),
        *dials(e, (name for name in e.own_settings() if name not in elsewhere)),
        menu("q0", "Initial table Q₀", q0, INITIAL_TABLES, help=help),
        *([of_setting(changes.INITIAL_VALUE, e.q0)] if q0 == "number" else []),
    ]
