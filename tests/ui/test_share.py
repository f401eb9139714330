"""Share and the address bar, without a browser."""

from urllib.parse import parse_qsl

import fedq_core as fq
from fedq_core.experiment.history import EditorState
from fedq_core.experiment.naming import Case
from fedq_core.experiment.snapshot import Snapshot
from tests.experiment.test_leaving import SMALL, sized
from tests.runs.test_nothing_is_lost import MAZE, TYPED
from tests.ui.test_pages import widget, words
from tests.ui.test_pins import address
from tests.visitor import change, checked, control_of, open_page, send


def opened(app, file):
    app.session_state["fedq"].incoming = file
    return checked(app.run()).session_state["fedq"].history.now


def with_share_open(app):
    app.session_state["share"] = True
    return checked(app.run())


def test_a_saved_view_is_restored_and_a_plain_file_runs_at_its_own_eta():
    work = EditorState(SMALL, tuned=True, pins=(Case(SMALL.replace(tau=5)),))
    app = open_page(experiment=SMALL.replace(agents=2), log_x="on")
    assert opened(app, Snapshot(work, "Explore", {"measure": "rms_error"}).to_json()) == work
    assert address(app)["measure"] == "rms_error" and "log_x" not in address(app)
    plain = opened(app, SMALL.replace(eta=0.07).to_json().encode())
    assert plain == EditorState(SMALL.replace(eta=0.07), pins=work.pins)


def test_the_best_eta_is_that_of_the_measure_on_every_page():
    best = fq.run(SMALL, tuned="policy_loss").experiment
    assert best != fq.run(SMALL, tuned=True).experiment
    for page in ("Explore", "Inside a round"):
        app = with_share_open(open_page(page, SMALL, best="on", measure="policy_loss"))
        link, script = (each.value for each in app.code)
        assert fq.Experiment.load(link) == best and "tuned='policy_loss'" in script
        assert dict(parse_qsl(link.partition("?")[2])) == address(app)


def test_share_says_when_a_link_needs_this_server():
    for experiment in (SMALL, sized(200)):
        app = with_share_open(open_page(**Snapshot(EditorState(experiment)).query()))
        said = any("this server only" in each.value for each in app.caption)
        assert said == (experiment != SMALL) and "would lose it" not in words(app)


def test_a_store_that_cannot_be_written_is_named(tmp_path, monkeypatch):
    (blocked := tmp_path / "file").touch()
    monkeypatch.setenv("FEDQ_STORE", str(blocked))
    app = open_page(experiment=SMALL)
    assert opened(app, sized(200).to_json().encode()).experiment == sized(200)
    assert "cannot write to its store" in app.error[0].value


def test_a_maze_that_a_file_replaced_outlasts_a_reload_and_stays_out_of_the_link():
    app = open_page(experiment=MAZE)
    opened(app, SMALL.to_json().encode())
    again = with_share_open(open_page(**address(app)))
    assert again.session_state["fedq"].history.now.earlier.worlds == (MAZE.environment,)
    assert "earlier" not in again.code[0].value


def test_the_handout_shows_the_measure_on_screen_and_is_tuned_for_it():
    app = with_share_open(open_page(experiment=SMALL, best="on", measure="rms_error"))
    widget(app.multiselect, "handout sliders").set_value([])
    with_share_open(app).button(key="make handout").click()
    memories = with_share_open(app).session_state["fedq"].memories.values()
    demo, _ = next(each.made for each in memories if hasattr(each, "made"))
    assert (demo.study.tuned, demo.measure) == ("rms_error", "rms_error")


def test_the_menus_bring_back_a_maze_and_a_team_that_a_preset_replaced():
    made = TYPED.replace(environment=MAZE.environment)
    app = change(open_page("World", made), "preset", "paper")
    change(app, "environment", control_of(app, "environment")["options"][-1][0])
    checked(send(app, {"mode": "team"}).run())
    change(app, "team", control_of(app, "team")["options"][-1][0])
    now = app.session_state["fedq"].experiment
    assert (now.environment, now.members, now.agents) == (made.environment, made.members, 9)
    assert not any("Earlier" in title for _, title in control_of(app, "team")["options"])
