"""The controls of the experiment."""

from collections.abc import Iterable
from dataclasses import replace

import streamlit as st

from fedq_core.experiment.environments import CATALOGUE, catalogue_name
from fedq_core.experiment.experiment import Etas, Experiment
from fedq_core.experiment.presets import PRESETS
from fedq_core.experiment.setups import TEAMS
from fedq_core.explain import beyond
from fedq_core.explain.idle import why_idle
from fedq_core.learning.methods import METHODS
from fedq_core.ui import state
from fedq_core.ui.kit import text, widgets

BEST_RATES = "Best η for each method"
FROM_THE_PAPER = ("eqavg", "imavg", "fedsynq")
IN_SIGHT = ("agents", "heterogeneity", "tau", "eta", "steps")
INITIAL_TABLES = {
    "zeros": "All zeros",
    "uniform": "Random, the same for all agents",
    "uniform-per-agent": "Random, one for each agent",
    "number": "One number everywhere",
}
TEAM_HELP = """
How the agents choose their actions.
- **Territories**: each keeps to its own part of the world.
- **Action specialists**: each favours one action, as in the paper.
- **Random policies**: each has its own random habits.
- **Expert to novice**: from always optimal to wholly random.
- **Your team**: made on the Agents page. Focus blends it towards acting uniformly.
"""
METHOD_HELP = "\n".join(
    f"- **{m.label}**: {m.summary}." for m in METHODS.values() if m.name not in beyond.METHODS
)


def sidebar(experiment: Experiment, offer_best_rates: bool) -> None:
    with st.sidebar:
        text.say("fedq", kind="brand")
        _preset(experiment)
        _environment(experiment)
        _team(experiment)
        sliders(experiment, ("agents", "heterogeneity", "tau", "steps"))
        if offer_best_rates and state.case().tuned:
            _best_rates()
        else:
            _learning_rates(experiment)
        if offer_best_rates:
            control(experiment, state.BEST)
        in_order = dict.fromkeys([*FROM_THE_PAPER, *METHODS])
        widgets.tied(
            st.pills,
            "Methods",
            "methods",
            list(experiment.methods),
            lambda chosen: state.change(methods=chosen),
            options=[m for m in in_order if m not in beyond.METHODS or m in experiment.methods],
            selection_mode="multi",
            format_func=lambda name: METHODS[name].label,
            help=METHOD_HELP,
        )
        more = st.expander("More", key="more", on_change="rerun")
        if more.open:
            with more:
                _more(experiment)


def beyond_the_paper(experiment: Experiment, prefix: str = "") -> None:
    sliders(experiment, beyond.SETTINGS, prefix)
    widgets.tied(
        st.pills,
        "More methods",
        f"{prefix}more methods",
        [name for name in experiment.methods if name in beyond.METHODS],
        lambda chosen: state.change(
            methods=[*(m for m in state.current().methods if m not in beyond.METHODS), *chosen]
        ),
        options=beyond.METHODS,
        selection_mode="multi",
        format_func=lambda name: METHODS[name].label,
        help="\n".join(f"- **{METHODS[m].label}**: {METHODS[m].summary}." for m in beyond.METHODS),
    )


def switched_on(experiment: Experiment) -> None:
    """Whatever is on beyond the paper is named in the top row, and can be changed there."""
    if on := beyond.switched_on(experiment):
        label = " · ".join(words for words, _ in on.values())
        # The label is no part of the key, so the panel stays open as it changes.
        panel = st.popover(label, key="switched-on", on_change="rerun")
        if panel.open:
            with panel, st.container(width=260, gap="xsmall"):
                text.say("Beyond the paper", kind="title")
                beyond_the_paper(experiment, "on ")


def presentable(experiment: Experiment) -> dict[str, str]:
    """The titles of the controls that can stand alone."""
    settings = experiment.settings()
    titles = {name: settings[name].title for name in dict.fromkeys([*IN_SIGHT, *settings])}
    return titles | {state.BEST: BEST_RATES}


def control(experiment: Experiment, name: str) -> None:
    if name == state.BEST:
        widgets.tied(
            st.toggle,
            BEST_RATES,
            "best",
            state.case().tuned,
            state.set_tuned,
        )
    elif name == "eta" and state.case().tuned:
        _best_rates()
    else:
        sliders(experiment, [name])


def sliders(experiment: Experiment, names: Iterable[str], prefix: str = "") -> None:
    settings = experiment.settings()
    for name in names:
        widgets.number(
            settings[name],
            experiment.value(name),
            lambda value, name=name: state.change(**{name: value}),  # type: ignore[misc]
            prefix + name,
            why_idle(experiment, name),
        )


def _preset(experiment: Experiment) -> None:
    name = next((name for name, each in PRESETS.items() if each.experiment == experiment), None)
    widgets.tied(
        st.selectbox,
        "Preset",
        "preset",
        name,
        lambda name: state.start_afresh(PRESETS[name].experiment) if name else None,
        options=PRESETS,
        format_func=lambda name: PRESETS[name].title,
        placeholder="Your own settings",
        label_visibility="collapsed",
    )


def _environment(experiment: Experiment) -> None:
    world, unfinished = experiment.environment, state.editor_state().is_unfinished
    title = f"Your {world.title}" if world.kind == "grid" else world.title

    def choose(name: str | None) -> None:
        if name:
            state.start_afresh(state.current().replace(environment=CATALOGUE[name]))

    widgets.tied(
        st.selectbox,
        "Environment",
        "environment",
        None if unfinished else catalogue_name(world),
        choose,
        options=CATALOGUE,
        placeholder="Your unfinished MDP" if unfinished else title,
    )


def _team(experiment: Experiment) -> None:
    widgets.tied(
        st.selectbox,
        "Team",
        "team",
        experiment.team,
        lambda team: state.change(team=team) if team else None,
        options=[team for team in TEAMS if team != "own" or experiment.policies],
        format_func=TEAMS.__getitem__,
        help=TEAM_HELP,
    )


def _has_own_etas(experiment: Experiment) -> bool:
    return experiment.etas != Etas()


def _best_rates() -> None:
    """In the slider's place, and only ever those of the experiment as it now stands."""
    slot = st.empty()

    def write() -> None:
        tuned = state.best_rates()
        rates = [f"{METHODS[m].label} {tuned.eta_of(m):g}" for m in tuned.methods] if tuned else []
        with slot:
            text.say("Learning rate η", " · ".join(rates) or "found for each run", kind="rates")

    write()
    state.session().last_touches.append(write)  # the page may not have found them yet


def _learning_rates(experiment: Experiment) -> None:
    if not _has_own_etas(experiment):
        sliders(experiment, ("eta",))
        return
    shared = experiment.settings()["eta"]
    for name in experiment.methods:
        widgets.number(
            replace(shared, title=f"{shared.title} of {METHODS[name].label}"),
            experiment.eta_of(name),
            lambda eta, name=name: state.change(etas=state.current().etas.replace(**{name: eta})),  # type: ignore[misc]
            f"eta {name}",
        )


def _more(experiment: Experiment) -> None:
    group = st.expander("Beyond the paper", key="beyond", on_change="rerun")
    if group.open:
        with group:
            beyond_the_paper(experiment)

    def split_etas(on: bool) -> None:
        now = state.current()
        state.change(etas=dict.fromkeys(now.methods, now.eta) if on else Etas())

    widgets.tied(
        st.toggle, "An η for each method", "own etas", _has_own_etas(experiment), split_etas
    )
    elsewhere = (*IN_SIGHT, *beyond.SETTINGS)
    rest = {name: each for name, each in experiment.own_settings().items() if name not in elsewhere}
    sliders(experiment, (name for name, each in rest.items() if each.stops or each.switch))

    q0 = experiment.q0
    widgets.tied(
        st.selectbox,
        "Initial table Q₀",
        "q0",
        q0 if isinstance(q0, str) else "number",
        lambda kind: state.change(q0=1.0 if kind == "number" else kind),
        options=INITIAL_TABLES,
        format_func=INITIAL_TABLES.__getitem__,
        help="Random tables are uniform over the range that values can take.",
    )
    if not isinstance(q0, str):
        widgets.tied(
            st.number_input,
            "Initial value",
            "q0 value",
            q0,
            lambda q0: state.change(q0=q0),
            format="%g",
        )
    sliders(experiment, (name for name, each in rest.items() if not (each.stops or each.switch)))
    sliders(experiment, experiment.environment.own_settings())
