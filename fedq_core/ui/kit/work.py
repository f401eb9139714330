"""The one gate for all work that a visitor can start: its estimate, memory, progress and end."""

import math
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import streamlit as st

from fedq_core.base.checks import InputError
from fedq_core.base.progress import Progress, watched
from fedq_core.base.schema import digest
from fedq_core.experiment.experiment import Experiment
from fedq_core.experiment.naming import Case
from fedq_core.learning.record import PolicyLoss
from fedq_core.markov.optimum import solve
from fedq_core.runs import running
from fedq_core.runs.budget import Cost, duration, environment_cost, federation_cost, run_cost
from fedq_core.runs.federation import (
    BuiltEnvironment,
    Federation,
    build_environment,
    environment_key,
    federation_key,
    federation_of,
)
from fedq_core.runs.memory_quota import Reservation
from fedq_core.runs.running import Run
from fedq_core.runs.tuning import Tuned, aim_for
from fedq_core.ui import state
from fedq_core.ui.kit import widgets

QUIET_SECONDS = 0.5
UPDATE_SECONDS = 0.1
LEAST_ADVANCE = 0.03  # or else a busy server would spend its time on everyone's bars


class Waiting(Exception):
    """The page ends here until the visitor clicks."""


class _Held:
    results: Mapping[str, float] = {}  # the megabytes that this run of the page has computed


@contextmanager
def page_run() -> Iterator[None]:
    """Whatever a page does can be cancelled, and keeps its memory until the page is drawn."""
    own, held = state.session(), state.kept(_Held)
    try:
        with watched(_Bar("Working…", 5).pulse):
            yield
    except MemoryError:
        raise InputError("The server ran out of memory. Try something smaller.") from None
    finally:
        own.reservation.release()
        held.results = {}


@contextmanager
def gate(cost: Cost, label: str, key: str | None = None) -> Iterator[Progress]:
    """Refuse what is past the limits, and wait for the memory that it needs.

    All that the page holds already counts too. With a `key`, long work also waits for a click.
    Without one, the visitor has asked already.
    """
    own, held = state.session(), state.kept(_Held)
    remedy = f"remove any pins, or {cost.admitted().remedy}"
    cost = replace(cost, kept={**held.results, **cost.kept}, remedy=remedy)
    if cost.admitted().needs_a_click and key is not None and key not in own.approved:
        st.info(
            f"This will take about {duration(cost.seconds)} and {cost.megabytes:,.0f} MB.",
            icon=":material/schedule:",
        )
        widgets.button("Run it", lambda: own.approved.append(key), key=f"run {key}", type="primary")
        raise Waiting
    own.estimated, held.results = own.estimated + cost.seconds, cost.kept
    queue, bar = _Bar("Waiting for other visitors' work…", math.inf), _Bar(label, cost.seconds)
    own.reservation.grow_to(cost.megabytes, queue.pulse)
    with watched(bar.pulse):
        yield bar.report
    if queue.shown is not None or bar.shown is not None:
        own.progress.empty()


class _Bar:
    """A progress bar that floats over the page, so the last charts stay where they are."""

    def __init__(self, label: str, seconds: float) -> None:
        self.label, self.seconds, self.done = label, seconds, 0.0
        self.shown: float | None = None
        self.began = self.looked = time.monotonic()
        self.due, self.own = self.began + QUIET_SECONDS, state.session()

    def report(self, done: float) -> None:
        """Each report lets Streamlit cancel the work, if the visitor has moved on or left."""
        state.session()  # reading the session is enough for that
        self.done, self.looked = max(self.done, min(done, 1.0)), time.monotonic()
        if self.looked >= self.due and (
            self.shown is None or self.done > self.shown + LEAST_ADVANCE
        ):
            self.due, self.shown = math.inf, self.done
            self.own.draw_frame()
            self.own.progress.progress(self.done, self.label)
            self.due = time.monotonic() + UPDATE_SECONDS

    def pulse(self) -> None:
        """Report for work that cannot tell how far it is, with the estimate standing in."""
        if (now := time.monotonic()) > self.looked + UPDATE_SECONDS / 2:
            self.report(0.9 * (now - self.began) / (now - self.began + self.seconds / 2))


def download(label: str, cost: Cost, make: Callable[[], Any], file_name: str) -> None:
    """The file is made at a click, on a thread of Streamlit's, in its turn for memory."""

    def make_in_turn() -> Any:
        reservation = Reservation()
        reservation.grow_to(cost.megabytes, lambda: None)
        try:
            return make()
        finally:
            reservation.release()

    try:
        cost.admitted()
    except InputError as error:
        widgets.download(label, b"", file_name, disabled=True, help=str(error))
    else:
        widgets.download(label, make_in_turn, file_name)


def environment(experiment: Experiment) -> BuiltEnvironment:
    with gate(environment_cost(experiment), "Solving the MDP…", environment_key(experiment)):
        solve((built := build_environment(experiment)).mdp)
        return built


def federation(experiment: Experiment) -> Federation:
    cost, key = federation_cost(experiment), federation_key(experiment)
    with gate(cost, "Working out the coverage…", key) as report:
        return federation_of(experiment, report)


def aim(case: Case, measure: str) -> Tuned:
    """What a case is tuned for, if it is: the measure that it is shown in."""
    return case.tuned and aim_for(measure)


def case_cost(case: Case, measure: str = "error") -> Cost:
    return run_cost(case.experiment, tuned=aim(case, measure), loss=measure == "policy_loss")


def run(case: Case, measure: str = "error") -> Run:
    label = "Trying learning rates…" if case.tuned else "Simulating…"
    key = digest(case.experiment, aim(case, measure), measure == "policy_loss")
    outcome = compute(case, measure, label, key)
    if case.tuned and case == state.case():
        state.session().best_rates = {(case, measure): outcome.experiment}
    return outcome


def compute(case: Case, measure: str, label: str, key: str | None = None) -> Run:
    with gate(case_cost(case, measure), label, key) as report:
        outcome = running.run(case.experiment, tuned=aim(case, measure), progress=report)
        if measure == "policy_loss":
            outcome.replay.recorded(PolicyLoss, progress=report)
    return outcome


def as_run(experiment: Experiment) -> Experiment:
    """The experiment with each method's best η, if the visitor has asked for that."""
    if not state.case().tuned:
        return experiment
    return run(Case(experiment, tuned=True), state.measure()).experiment
