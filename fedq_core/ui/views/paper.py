"""The parts of the Paper page."""

import math

import streamlit as st

from fedq_core.base.words import readable
from fedq_core.experiment.experiment import Experiment
from fedq_core.explain.run import mixing_time
from fedq_core.figures.paper import draws_chart, paper_figure
from fedq_core.runs import cache
from fedq_core.runs.budget import mixing_cost
from fedq_core.teaching import paper, theory
from fedq_core.ui.kit import text, views, widgets, work

TITLES = {
    3: "Figure 3: error against steps",
    4: "Figure 4: speedup in K",
    5: "Figure 5: the length of a round",
}


def figures() -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        on_arrival = widgets.view_toggle("The reward is paid on arrival", "arrival", default=True)
        own_tables = widgets.view_toggle(
            "Each agent draws its own initial table", "own_tables", default=True
        )
        draws = {str(draw): f"Draw {draw} of the MDP" for draw in range(paper.DRAWS)}
        chosen = widgets.view_choice(
            st.selectbox, "The draw to show", "draw", draws, width=200, label_visibility="collapsed"
        )
    text.say(
        "Both switches are our inference, not the authors' statement, and so is η = 0.05 in "
        "Figures 4 and 5. Turn both off for the paper's text, which pays in state 1 and has one "
        "initial table.",
        kind="note",
    )
    draw = int(chosen)
    with work.gate(paper.COST, "Simulating the paper's experiments…") as report:
        computed = {n: paper.reproduce(n, own_tables, on_arrival, draw, report) for n in TITLES}
    text.say(paper.headline(*computed.values()), kind="verdict")
    for column, (number, series) in zip(st.columns(3), computed.items(), strict=True):
        with column:
            text.say(TITLES[number], kind="lead")
            views.chart(paper_figure(number, series), f"figure {number}", TITLES[number])
            text.say(paper.verdict(number, series))
    text.say(
        f"Lines are computed here, from {paper.base_experiment(3, own_tables).runs} runs with a "
        f"95% band. {paper.CREDIT} Figure 4's axis magnifies a small gap.",
        kind="note",
    )
    _draws(own_tables, on_arrival, draw)


def _draws(own_tables: bool, on_arrival: bool, shown: int) -> None:
    """The other draws follow the figures, which need not wait for them."""
    title = "How much the draw of the MDP matters"
    text.say(title, kind="lead")
    text.say(
        f"The authors' random MDP is not published. The dots are our first {paper.DRAWS} draws, "
        "with a ring on the one shown above.",
        kind="note",
    )
    views.give_head_start()
    with work.gate(paper.DRAWS_COST, "Trying other draws of the MDP…") as report:
        gaps = cache.shared().fetch(
            f"draws {own_tables} {on_arrival}",
            lambda: paper.gaps_by_draw(own_tables, on_arrival, report),
        )
    views.chart(draws_chart(gaps, shown), "draws", title)


def orders(experiment: Experiment) -> None:
    federation = work.federation(experiment)
    cost, key = mixing_cost(federation), f"mixing {federation.key}"
    with work.gate(cost, "Computing mixing times…", key) as report:
        for k in range(len(federation.team)):
            federation.coverage.agent_t_mix(k)
            report(k / len(federation.team))
    t_mix = federation.coverage.t_mix
    results = theory.orders(experiment, federation, t_mix)
    unit = results[-1] if math.isfinite(results[-1].value) else results[1]

    st.markdown(
        r"How many samples each agent needs for an error of $\varepsilon$, times $\varepsilon^2$, "
        r"with $H = 1/(1-\gamma)$. The constants are not published, so these are "
        r"orders to compare, "
        "and not predictions of a curve."
    )
    rows = [
        f"| {order.name} | ${order.formula}$ | {_size(order.value)} | "
        f"{_size(order.value / unit.value)} | {_condition(order, experiment.tau)} |"
        for order in results
    ]
    head = f"| Result | Order | Here | ÷ {unit.name} | Condition on τ = {experiment.tau:,} |"
    st.markdown("\n".join([head, "|---|---|--:|--:|---|", *rows]))
    text.say(
        f"t_mix is {mixing_time(t_mix)}. Theorem 2's least τ grows with it, and takes a failure "
        f"probability of {theory.FAILURE_PROBABILITY:g}. The paper's own experiments "
        "lie outside these conditions, so they are reported and never enforced.",
        kind="note",
    )
    if broken := theory.broken_assumptions(experiment, federation, t_mix):
        text.say("Assumptions that this experiment breaks", kind="lead")
        text.say(*broken)
    else:
        text.say(
            "Apart from the conditions on τ and η, this experiment meets the paper's assumptions."
        )


def _size(value: float) -> str:
    return readable(value) if math.isfinite(value) else "no\xa0guarantee"


def _condition(order: theory.Order, tau: int) -> str:
    if order.tau_range is None:
        return "none"
    low, high = order.tau_range
    needs = f"{readable(low)} ≤ τ ≤ {readable(high)}"
    if high < low:
        return f"**no τ meets it**: at least {readable(low)}, at most {readable(high)}"
    return f"{'holds' if low <= tau <= high else '**fails**'}: {needs}"
