"""All that a visitor can start is estimated, bounded and can be cancelled."""

import subprocess
import sys
import threading
import tracemalloc
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest

import fedq_core as fq
from fedq_core.base.progress import watched
from fedq_core.environments import catalogue
from fedq_core.experiment.naming import Case
from fedq_core.runs import cache, running, statistics
from fedq_core.runs.budget import run_cost
from fedq_core.runs.memory_quota import Reservation
from fedq_core.sweeps.questions import who_wins
from fedq_core.sweeps.study import Study
from fedq_core.ui.kit import views
from tests.extremes import drawn
from tests.files import HEAD, read
from tests.visitor import open_page


class Cancelled(BaseException):
    pass


def cancel():
    raise Cancelled


@pytest.mark.parametrize("seed", range(8))
def test_extreme_links_are_refused_or_wait_or_stay_within_memory(seed, monkeypatch):
    monkeypatch.setenv("FEDQ_AUTO_SECONDS", "0.3")
    monkeypatch.setenv("FEDQ_MAX_MEMORY_MB", "200")
    experiment, chosen = drawn(seed)
    for page in chosen.keys() - {"Lessons"}:
        tracemalloc.start()
        app = open_page(page, experiment, **chosen[page])
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 200e6, page
        assert app.error or app.info or app.session_state["fedq"].estimated, page


@pytest.mark.parametrize(
    ("environment", "message"),
    [
        ({"kind": "garnet", "states": 50, "actions": 10_000, "successors": 1}, "has 500,000"),
        ({"kind": "grid", "map": ["..G" + "#" * 297] + ["#" * 300] * 299}, "counting walls"),
    ],
)
def test_what_is_too_large_to_draw_is_refused_unbuilt(environment, message):
    cache.shared().clear()
    for page in ("Look", "World", "Team"):
        app = open_page(page, fq.Experiment(environment=environment, agents=1))
        assert message in app.error[0].value and not app.session_state["fedq"].estimated


def test_a_refused_team_is_not_gone_through_agent_by_agent():
    crowd = fq.Experiment(agents=10**6, world_heterogeneity=0.5)
    with patch.object(fq.Experiment, "world_of", autospec=True, side_effect=lambda _, k: k) as spy:
        assert open_page("Explore", crowd).error and 0 < spy.call_count < 100


def test_the_opening_map_of_sweeps_needs_no_click_on_two_cores(monkeypatch):
    monkeypatch.setenv("FEDQ_THREADS", "2")
    cache.shared().clear()
    study = who_wins(fq.example("blessing"), "heterogeneity", "tau", ("eqavg", "imavg"))
    assert not study.cost(range(study.size)).needs_a_click


def test_all_that_a_page_holds_counts_against_the_memory_limit(monkeypatch):
    small = fq.Experiment(methods=["imavg"], agents=2, steps=2, runs=400)
    experiment = small.replace(map=["." * 40] * 40)
    monkeypatch.setenv("FEDQ_MAX_MEMORY_MB", str(run_cost(experiment).megabytes + 30))
    app = open_page("Explore", experiment)
    history = app.session_state["fedq"].history
    pins = tuple(Case(experiment.replace(seed=n)) for n in (1, 2, 3))
    history.now = replace(history.now, pins=pins)
    with patch.object(running, "run", wraps=running.run) as spy:
        assert not app.run().error
    assert {call.args[0].seed for call in spy.call_args_list} == {0, 1}  # of 20 MB each
    hazards = experiment.replace(attendance=0.5, faulty=1, upload_top=3, tau_growth=2)
    assert not open_page("Explore", hazards, why="on").error  # its trials run one at a time
    monkeypatch.setenv("FEDQ_MAX_MEMORY_MB", str(run_cost(hazards).megabytes + 30))
    app = open_page("Explore", hazards.replace(upload_top=4), why="on")
    assert "past this server's limit" in app.error[0].value


def test_a_page_sends_no_more_than_its_limit(monkeypatch):
    monkeypatch.setattr(views, "MOST_SENT", 5000)
    assert "to the browser" in open_page("Team").error[0].value


@pytest.mark.parametrize(
    "work",
    [
        lambda: catalogue.garnet(5, 2, 0.9),
        lambda: fq.solve(catalogue.river_swim(5, 0.9)),
        lambda: fq.coverage(catalogue.river_swim(5, 0.9), np.full((1, 5, 2), 0.5)),
        lambda: statistics.resampled_means(np.ones(3)),
        lambda: read(HEAD + "0,a,0,1,0\n", gamma=0),
    ],
)
def test_every_kind_of_work_can_be_cancelled(work):
    with watched(cancel), pytest.raises(Cancelled):
        work()


def test_large_work_takes_turns_and_never_blocks_small_work():
    first, second, small = Reservation(), Reservation(), Reservation()
    first.grow_to(700, cancel)
    small.grow_to(50, cancel)
    with pytest.raises(Cancelled):
        second.grow_to(700, cancel)
    threading.Timer(0.05, first.release).start()
    second.grow_to(700, lambda: None)
    with pytest.raises(Cancelled):
        first.grow_to(700, cancel)
    second.release(), small.release()


def test_the_bootstrap_is_the_same_in_blocks(monkeypatch):
    values = np.random.default_rng(0).random((50, 7))
    whole = statistics.resampled_means(values)
    monkeypatch.setattr(statistics, "COUNTS_AT_ONCE", 150)
    assert np.array_equal(statistics.resampled_means(values), whole)


def test_points_are_counted_before_they_are_built(monkeypatch):
    experiment = fq.Experiment()
    monkeypatch.setattr(fq.Experiment, "replace", None)
    for vary in ({"steps": range(1, 10**12)}, {"steps": range(1, 999), "tau": range(1, 999)}):
        with pytest.raises(fq.InputError, match="can have 10,000 points"):
            fq.sweep(experiment, vary)
    vary = {"steps": range(1, 101), "tau": range(1, 101)}
    assert Study.checked(experiment, vary, most=400).size == 10_000


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such limit.")
@pytest.mark.parametrize(("hard", "said"), [(2048, "2048 ''"), (256, "about 54 visitors")])
def test_the_server_raises_its_limit_of_open_files_or_says_so(hard, said):
    program = (
        f"import resource as r; r.setrlimit(r.RLIMIT_NOFILE, (256, {hard}))\n"
        "from fedq_core.ui.frame.server import raise_open_files\n"
        "warning = raise_open_files(); print(r.getrlimit(r.RLIMIT_NOFILE)[0], repr(warning))"
    )
    assert said in subprocess.check_output([sys.executable, "-c", program], text=True)
