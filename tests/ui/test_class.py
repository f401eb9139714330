"""A challenge's locks and verdicts, and a deck's edits, on the pages."""

from unittest.mock import Mock

import pytest

import fedq_core as fq
from fedq_core.teaching.story import story
from fedq_core.ui import state
from fedq_core.ui.frame import challenge, deck
from fedq_core.ui.kit import widgets
from tests.helpers import ROOT
from tests.visitor import change, checked, control_of, open_page, send, sent, shown_by

MANUALS = (ROOT / "docs/challenges.md").read_text("utf-8").split("```toml")[1].split("```")[0]
TASK, DECK = "challenge/challenge_view", "deck/deck_view"


@pytest.fixture
def edit(tmp_path, monkeypatch):
    monkeypatch.setenv("FEDQ_LESSONS", str(tmp_path))

    def write(old="", new=""):
        (tmp_path / "mine.toml").write_text(MANUALS.replace(old, new), encoding="utf-8")

    write()
    return write


def now(app):
    return app.session_state["fedq"].experiment


def ticks(app):
    return [goal["holds"] for goal in shown_by(app, TASK)["goals"]]


def test_editing_an_open_challenge_leaves_no_stale_verdict(edit):
    app = open_page(challenge="mine")
    edit("steps = 2000", "steps = 2100")  # a student who has changed nothing follows the start
    assert now(checked(app.run())).steps == 2100
    edit()
    checked(app.run())
    change(app, "agents", "4")
    change(app, "eta", "0.5")
    assert ticks(app) == [True, True]
    edit("agents <= 4", "agents <= 3")
    assert ticks(checked(app.run())) == [False, True]
    edit("steps = 2000", "steps = 1000")
    assert ticks(checked(app.run())) == [False, False] and now(app).eta == 0.5
    assert "locks: Steps T" in shown_by(app, TASK)["problem"] and not shown_by(app, TASK)["link"]
    edit("goals", "gaols")
    assert ticks(checked(app.run())) == [] and "mine.toml" in shown_by(app, TASK)["problem"]
    edit()
    assert ticks(checked(app.run())) == [True, True] and not shown_by(app, TASK)["problem"]


def test_what_is_locked_is_greyed_out_and_refused_until_the_challenge_is_left():
    app = open_page(challenge="upload-budget")
    start = now(app)
    assert not app.session_state["fedq"].history.past  # or a restart would drop the student's work
    assert control_of(app, "steps")["locked"] and not control_of(app, "tau").get("locked")
    change(app, "steps", "100")
    assert now(app) == start and "locks: Steps T" in app.error[0].value
    send(app, {"action": "leave"}, challenge.handle)
    change(app, "steps", "100")
    assert now(app).steps == 100


def test_the_top_rows_panel_greys_out_the_locked_methods_too():
    app = open_page(challenge="upload-budget")
    change(app, "upload_top", "4")
    app.session_state["switched-on"] = True
    panel = next(x for name, x in sent(checked(app.run())) if name == "page/controls_view")
    assert [x["name"] for x in panel if not x.get("locked")] == ["upload_top"]


@pytest.mark.parametrize("number", [7, 8])
def test_the_storys_sweeps_are_those_that_their_views_ask_for(number):
    app = open_page("Sweeps", deck="story", scene=str(number))
    kept = story().scenes[number - 1].sweep
    (memory,) = (x for x in app.session_state["fedq"].memories.values() if hasattr(x, "sweep"))
    assert memory.sweep == (kept.study, kept.shown)


def test_a_removed_scene_comes_back_and_a_damaged_deck_takes_nothing_else_with_it():
    app = open_page(experiment=(mine := fq.Experiment(steps=300, runs=2)), deck="eJwr")
    assert "deck in this link cannot be opened" in app.error[0].value and now(app) == mine
    for event in ({"action": "add"}, {"caption": "One"}, {"action": "remove"}):
        checked(send(app, event, deck.handle).run())
    assert shown_by(app, DECK)["captions"] == []
    checked(send(app, {"action": "undo"}, deck.handle).run())
    assert shown_by(app, DECK)["captions"] == ["One"]


@pytest.mark.parametrize(
    ("url", "name", "is_held_back"),
    [
        ("http://class.example/", "deck.html", True),
        ("http://class.example/", "deck.json", False),
        ("https://class.example/", "deck.html", False),
        ("http://127.0.0.1:8501/", "deck.html", False),
    ],
)
def test_a_download_over_plain_http_says_how_to_keep_it(url, name, is_held_back, monkeypatch):
    monkeypatch.setattr(widgets, "st", page := Mock(context=Mock(url=url)))
    widgets.download("Save", b"", name)
    assert ("help" in page.download_button.call_args.kwargs) == is_held_back


def test_a_key_that_crosses_a_switch_of_page_does_not_crash_it(monkeypatch):
    """Streamlit still calls back for a view of the last page, whose value it has dropped."""
    monkeypatch.setattr(state, "session", Mock())
    monkeypatch.setattr(state, "st", Mock(session_state={"here": 1}))
    taken = []
    for key in ("gone", "here"):
        state.guarded(taken.append, key)()
    assert taken == [1]
