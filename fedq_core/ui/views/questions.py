"""The questions of the Sweeps page. Each has a row of controls, which describe a study."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import streamlit as st

from fedq_core.base.checks import InputError
from fedq_core.experiment.experiment import Experiment
from fedq_core.figures.study import WINNERS
from fedq_core.figures.sweep_view import CURVES
from fedq_core.figures.sweeps import QUANTITIES
from fedq_core.learning.methods import METHODS
from fedq_core.runs.tuning import Tuned
from fedq_core.sweeps import questions
from fedq_core.sweeps.frontier import FRONTIER
from fedq_core.sweeps.study import Study
from fedq_core.sweeps.values import parse_values, suggested_values
from fedq_core.ui import state
from fedq_core.ui.kit import widgets

FIRST = ("agents", "tau", "eta", "heterogeneity")
RATES = {
    "fixed": "As set",
    "tuned": "Tuned for the least error",
    "steps": "Tuned for the fewest steps",
    "scaled": "Scaled with K",
}
AIMS: dict[str, Tuned] = {"tuned": True, "steps": "steps"}
MOST_POINTS, MOST_CURVES = 400, 12


@dataclass(frozen=True)
class Asked:
    study: Study
    shown: str  # the quantity to draw
    question: str = ""


def ask(experiment: Experiment) -> Asked:
    titles = {name: title for name, (title, _) in QUESTIONS.items()}
    question = widgets.view_choice(
        st.segmented_control, "Question", "q", titles, required=True, label_visibility="collapsed"
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        return replace(QUESTIONS[question][1](experiment), question=question)


def _who_wins(experiment: Experiment) -> Asked:
    labels = {name: method.label for name, method in METHODS.items()}
    usual = questions.usual_rivals(experiment)
    first = _choice("Method", "first", labels, usual[0], 170)
    others = _without(labels, first)
    second = _choice("against", "second", others, next(x for x in usual if x != first), 170)
    settings = _without(_titles(experiment), "eta")
    across = _choice("Across", "across", settings, "heterogeneity", 170)
    upward = "heterogeneity" if across == "tau" else "tau"
    up = _choice("Up", "up", _without(settings, across), upward, 170)
    return Asked(questions.who_wins(experiment, across, up, (first, second)), WINNERS)


def _more_agents(experiment: Experiment) -> Asked:
    rate = _rate(_without(RATES, "steps"))
    study = questions.more_agents(experiment, rate == "scaled", AIMS.get(rate, False))
    return Asked(study, study.headline)


def _cheapest(experiment: Experiment) -> Asked:
    target = experiment.settings()["target"]
    widgets.tied(
        st.selectbox,
        "Target",
        "sweep target",
        experiment.target,
        lambda value: state.adopt(state.current().replace(target=value)),
        options=sorted({*target.stops, experiment.target}, reverse=True),
        format_func=lambda share: f"{100 * share:g}% of the first error",
        width=240,
    )
    return Asked(questions.cheapest_way(experiment), FRONTIER)


def _free(experiment: Experiment) -> Asked:
    titles = _titles(experiment)
    first = _choice("Sweep", "x1", titles)
    texts = {first: _values(experiment, first)}
    others = {"none": "Nothing else"} | _without(titles, first)
    if (second := _choice("and", "x2", others)) != "none":
        texts[second] = _values(experiment, second)
    allowed = dict.fromkeys(AIMS, "eta" not in texts) | {"fixed": True, "scaled": "agents" in texts}
    rate = _rate({name: label for name, label in RATES.items() if allowed[name]})
    vary = {name: parse_values(titles[name], values) for name, values in texts.items()}
    aim = AIMS.get(rate, False)
    study = Study.checked(experiment, vary, rate == "scaled", aim, most=MOST_POINTS)
    return Asked(study, _quantity(study))


QUESTIONS: dict[str, tuple[str, Callable[[Experiment], Asked]]] = {
    "wins": ("Who wins where?", _who_wins),
    "agents": ("Do more agents help?", _more_agents),
    "cheapest": ("What is the cheapest way to the target?", _cheapest),
    "free": ("Any sweep", _free),
}


def check_size(study: Study) -> None:
    if study.size > MOST_POINTS:
        raise InputError(
            f"This page sweeps {MOST_POINTS} points at most, but this has {study.size:,}."
        )


def _choice(
    label: str, name: str, options: Mapping[str, str], default: str | None = None, width: int = 0
) -> str:
    return widgets.view_choice(
        st.selectbox, label, name, options, default, width=width or "stretch"
    )


def _without(options: Mapping[str, str], name: str) -> dict[str, str]:
    return {each: title for each, title in options.items() if each != name}


def _titles(experiment: Experiment) -> dict[str, str]:
    settings = experiment.settings()
    return {name: settings[name].title for name in dict.fromkeys([*FIRST, *settings])}


def _values(experiment: Experiment, setting: str) -> str:
    name = f"at_{setting}"
    value = state.viewed(name, suggested_values(experiment, setting))
    widgets.tied_view(st.text_input, "over", name, value)
    return value


def _rate(options: Mapping[str, str]) -> str:
    return widgets.view_choice(
        st.selectbox,
        "Learning rate η",
        "rate",
        options,
        width=230,
        help="**Tuned**: at each point, each method gets the η that does best on "
        "other seeds. **Scaled**: η grows in proportion to K, as in the theorems.",
    )


def _quantity(study: Study) -> str:
    options = {name: QUANTITIES[name] for name in dict.fromkeys([study.headline, *QUANTITIES])}
    trade = {FRONTIER: "Steps against numbers uploaded"}
    options = trade | options if study.tuned == "steps" else options | trade
    if len(study.experiment.methods) == 1:
        del options["difference"]
    elif len(study.vary) == 2:
        options[WINNERS] = "Who wins, of the first two methods"
    if study.size <= MOST_CURVES:
        options[CURVES] = "The error curves"
    return _choice("Show", "show", options, width=250)
