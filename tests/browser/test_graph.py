"""Drawing an MDP, and typing it."""

import itertools
import random
import re

import pytest
from playwright.sync_api import expect

import fedq_core as fq
from fedq_core.environments.classics import CLASSICS
from fedq_core.experiment.drafts import Draft
from fedq_core.experiment.environments import CATALOGUE
from fedq_core.experiment.history import EditorState, History
from fedq_core.figures.mdp_editor import mdp_editor
from fedq_core.runs.federation import build_environment

SHORT = fq.Experiment(steps=300, runs=2, agents=2)
MACHINE = SHORT.replace(environment=CATALOGUE["Machine repair"])
ROWS = CLASSICS["Machine repair"].rows


@pytest.fixture
def editor(mount):
    """The editor alone, with graph and tables. Its `history` is what Python has been told."""

    def open_editor(experiment, draft=None, **options):
        history = History(EditorState(experiment, draft))

        def contents():
            now = history.now
            mdp = build_environment(now.experiment).mdp
            return mdp_editor(now.draft or Draft.of(now.experiment.environment, mdp), mdp)

        def take(fields):
            history.record(history.now.with_draft(Draft.read(fields)))

        here = mount("mdp_editor/mdp_editor", contents, take, size=(620, 1100), **options)
        here.history = history
        return here

    return open_editor


class Pen:
    """Counts gestures: a click, a drag, or what is typed into one box."""

    def __init__(self, here):
        self.here, self.gestures = here, 0

    def spot(self, across, down):
        box = self.here.page.locator(".paper svg").bounding_box()
        return box["x"] + across * box["width"], box["y"] + down * box["height"]

    def click(self, at):
        self.gestures += 1
        self.here.page.mouse.click(*at)

    def type(self, *entries):
        """One for each box of the form in turn. An empty one is passed over."""
        keyboard = self.here.page.keyboard
        for count, entry in enumerate(entries, 1):
            self.gestures += 1
            keyboard.type(entry)
            keyboard.press("Tab" if count < len(entries) else "Enter")

    def state(self, name):
        return self.here.centre(f"State {name}", ".disc")

    def dot(self, state, action):
        return self.here.centre(f"{state}, {action}", ".dot")

    def action(self, state, to):
        self.gestures += 1
        self.here.drag(self.here.centre(f"New action of {state}"), self.state(to))

    def outcome(self, state, action, to):
        self.gestures += 1
        self.here.drag(self.dot(state, action), self.state(to))


def rows_of(experiment):
    world = experiment.environment
    return [
        (world.states[s], world.actions[a], world.states[after], round(chance, 9), reward)
        for s, a, after, chance, reward, _ in world.models[0]
    ]


def cells(here, sheet="outcomes"):
    return here.page.locator(f".{sheet} tbody tr").evaluate_all(
        "rows => rows.map(row => [...row.querySelectorAll('input:not([type])')].map(x => x.value))"
    )[:-1]


def paste(here, label, text):
    here.page.get_by_label(label, exact=True).evaluate(
        """(input, text) => {
          const clipboardData = new DataTransfer();
          clipboardData.setData("text/plain", text);
          input.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
        }""",
        text,
    )
    here.settle()


def assert_legible(here):
    """No label lies on another, on a state, or off the picture."""
    measure = "parts => parts.map(part => part.getBoundingClientRect().toJSON())"
    boxes = here.page.locator(".tag text, .action text, .disc, svg .dot").evaluate_all(measure)
    (frame,) = here.page.locator(".paper svg").evaluate_all(measure)
    for a, b in itertools.combinations(boxes, 2):
        across = min(a["right"], b["right"]) - max(a["left"], b["left"])
        down = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
        assert min(across, down) < 5, (a, b)
    for box in boxes:
        assert frame["left"] <= box["left"] and box["right"] <= frame["right"]
        assert frame["top"] <= box["top"] and box["bottom"] <= frame["bottom"]


def draw_the_machine(here):
    """Without ever waiting for the server."""
    pen = Pen(here)
    here.choose("Environment", "New graph")
    pen.gestures += 1
    for across, name in ((0.17, "good"), (0.5, "worn"), (0.83, "broken")):
        pen.click(pen.spot(across, 0.5))
        pen.type(name)
    pen.action("good", "good")
    pen.type("run", "1")
    pen.outcome("good", "run", "worn")
    pen.type("0.3")
    pen.action("good", "good")
    pen.type("fix")
    pen.action("worn", "broken")
    pen.outcome("worn", "run", "worn")
    pen.type("0.6", "0.6")
    pen.action("worn", "good")
    pen.type("", "0.2")
    pen.action("broken", "broken")
    pen.action("broken", "good")
    pen.outcome("broken", "fix", "broken")
    here.page.keyboard.press("Escape")
    here.settle()
    return pen.gestures + 1


def test_a_textbook_mdp_is_drawn_in_30_gestures_and_can_be_read(visit):
    here = visit("", SHORT, size=(1280, 720), mode="world")
    assert draw_the_machine(here) <= 30
    assert sorted(rows_of(here.experiment)) == sorted(ROWS)
    expect(here.page.locator(".states tbody tr").first).to_contain_text("8.299213")
    assert "8.299" in here.page.get_by_label("State good", exact=True).text_content()
    for state, action, after, chance, reward in ROWS:
        text = f"{chance:g}, +{reward:g}" if reward else f"{chance:g}"
        label = here.page.get_by_label(f"{state}, {action}, to {after}: {text}", exact=True)
        expect(label).to_have_text(text)
    assert_legible(here)


@pytest.mark.parametrize("name", [*CLASSICS, "RiverSwim"])
def test_the_classics_are_legible(editor, name):
    assert_legible(editor(SHORT.replace(environment=CATALOGUE[name])))


def test_quick_edits_survive_a_reload_the_link_and_a_restart(visit, own_server):
    with own_server() as (url, _):
        pen = Pen(here := visit(url, SHORT, mode="world"))
        here.choose("Environment", "New graph")
        for i in range(6):  # states alone are no MDP yet
            pen.click(pen.spot(0.1 + 0.16 * i, 0.2 + 0.6 * (i % 2)))
            pen.type(f"n{i}")
        here.settle()
        here.reload()
        assert (
            cells(here, "states") == [[f"n{i}", ""] for i in range(6)] and here.experiment == SHORT
        )
        for i in range(5):
            pen.action(f"n{i}", f"n{i + 1}")
            pen.type("go", str(i))
        here.drag(pen.state("n0"), pen.spot(0.1, 0.5))
        here.settle()
        drawn = here.experiment
        assert rows_of(drawn) == [(f"n{i}", "go", f"n{i + 1}", 1, i) for i in range(5)]
        assert drawn.environment.places[0][1] == pytest.approx(0.5, abs=0.01)
        assert Pen(visit(here.page.url)).state("n0") == pytest.approx(pen.state("n0"))
    with own_server():
        here.page.wait_for_selector("[data-test-connection-state=CONNECTED]")
        here.settle()
        pen.action("n5", "n0")
        pen.type("back", "7")
        here.settle()
        assert rows_of(here.experiment) == [*rows_of(drawn), ("n5", "back", "n0", 1, 7)]


def test_any_gestures_keep_a_distribution_and_as_many_undos_restore_the_start(editor):
    pen, rng = Pen(here := editor(MACHINE)), random.Random(0)
    for _ in range(16):
        states = [name for name, _ in cells(here, "states")]
        state, action, *_ = rng.choice(cells(here))
        match rng.randrange(6):
            case 0:
                pen.action(rng.choice(states), rng.choice(states))
            case 1 | 2:
                pen.outcome(state, action, rng.choice(states))
                pen.type(rng.choice(["0.1", "1/3", "90%", "0"]))
            case 3:
                pen.click(here.centre(re.compile(f"^{state}, {action}, to")))
                here.page.get_by_role("button", name="Delete").click()
            case 4:
                pen.click(pen.state(state))
                pen.type(f"{state}x")
            case 5:
                here.drag(pen.state(state), pen.spot(rng.random(), rng.random()))
        here.page.keyboard.press("Escape")
    here.settle()
    history = here.history
    assert not history.now.is_unfinished and len(history.past) > 8
    assert len(cells(here)) == len(rows_of(history.now.experiment))
    while history.past:
        history.undo()
        here.settle()
    assert history.now.experiment == MACHINE and len(cells(here)) == 9


def test_a_finger_draws_too(editor):
    pen = Pen(here := editor(MACHINE, touch=True))
    (x, y), (to_x, to_y) = pen.dot("good", "fix"), pen.state("broken")
    here.touch(*[(x + (to_x - x) * t / 4, y + (to_y - y) * t / 4) for t in range(5)])
    here.settle()
    assert ("good", "fix", "broken", 0.5, 0) in rows_of(here.history.now.experiment)


def test_starts_and_terminal_states_are_marked_on_the_picture(editor):
    pen = Pen(here := editor(MACHINE))
    for state, mark in (("good", "Start"), ("broken", "Terminal")):
        pen.click(pen.state(state))
        here.page.locator(".form").get_by_label(mark).check()
    here.settle()
    mdp = fq.run(here.history.now.experiment).mdp
    assert mdp.start.tolist() == [1, 0, 0] and mdp.terminal.tolist() == [False, False, True]
    assert here.page.locator(".entry").count() == here.page.locator(".ring").count() == 1


@pytest.fixture
def empty_table(visit):
    here = visit("", SHORT, mode="world", editor="table")
    here.choose("Environment", "New graph")
    assert cells(here) == cells(here, "states") == []
    return here


def test_a_paste_of_any_length_lands_whole_and_one_too_wide_is_refused(empty_table):
    paste(here := empty_table, "Reward of outcomes row 1", "a\tb\tc\n" * 2)
    assert "has 3 columns" in here.text and not cells(here)
    for separator in "\t,":
        text = "".join(separator.join(map(str, row)) + "\r\n" for row in ROWS)
        paste(here, "State of outcomes row 1", text)
        assert rows_of(here.experiment) == list(ROWS)
        here.click("Undo")
        assert not cells(here)
    paste(here, "State of outcomes row 1", "".join(f"{i},go,{i + 1},1,0\n" for i in range(130)))
    assert len(rows_of(here.experiment)) == 130
    expect(here.page.locator(".graph")).to_be_hidden()


def test_a_pasted_table_and_the_same_table_uploaded_give_one_mdp(visit, tmp_path):
    table = """cost,fin,to,from,p,action
1,WAHR,"b, far",a,1/2,go
1,FALSCH,a,a,1/2,go
2,0,a,"b, far",1,go
"""
    (path := tmp_path / "table.csv").write_text(table)
    found = []
    for editor in ("table", "file"):
        here = visit("", MACHINE, editor=editor, mode="world")
        if editor == "file":
            here.upload(path)
        else:
            paste(here, "State of outcomes row 1", table)
        here.click("An ending")
        here.choose("Role of cost", "reward")
        here.choose("Role of cost", "cost")
        assert here.experiment == MACHINE
        here.click("Use")
        found.append(here.experiment)
        here.click("Undo")
        assert here.experiment == MACHINE
    gamma, mdp = MACHINE.gamma, found[0].environment.build(MACHINE.gamma)[0]
    assert found[0] == found[1] and mdp.states == ("a", "b, far")
    assert fq.solve(mdp).v[0] == pytest.approx(-1 / (1 - gamma / 2))


def test_what_is_typed_straight_after_a_paste_keeps_it(empty_table):
    here = empty_table
    here.page.get_by_label("State of outcomes row 1", exact=True).evaluate(
        """input => {
          const clipboardData = new DataTransfer();
          clipboardData.setData("text/plain", "a,go,b,1,0\\nb,go,a,1,0");
          input.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
          const reward = input.closest("tr").querySelectorAll("input")[4];
          reward.value = "7";
          for (const kind of ["input", "change"]) reward.dispatchEvent(new Event(kind));
        }"""
    )
    here.settle()
    assert [row[4] for row in cells(here)] == ["7", "0"]


def test_a_half_typed_table_survives_everything_and_can_be_undone(visit):
    here = visit("", MACHINE, editor="table", mode="world")
    here.type_in("Probability of outcomes row 1", "0.2")
    assert "Row 1 sums to 0.5" in here.text and here.experiment == MACHINE
    here.type_in("Start of states row 2", "1")
    here.click("Team")
    assert "unfinished" in here.text
    here.click("World")
    here.reload()
    here.choose("Environment", "New graph")
    assert cells(here) == []
    here.click("Undo")
    here.click("Normalise those rows")
    assert [row[3] for row in rows_of(here.experiment)[:2]] == [0.4, 0.6]
    assert here.experiment.environment.start == (0, 1, 0)
    here.click("Table")
    here.page.get_by_label("Remove outcomes row 3").dblclick()
    here.settle()
    assert len(rows_of(here.experiment)) == 8


def test_the_weights_of_starts_are_shown_and_outlast_other_edits(editor):
    world = MACHINE.environment.replace(start=(0.7, 0.3, 0))
    pen = Pen(here := editor(MACHINE.replace(environment=world)))
    assert [weight for _, weight in cells(here, "states")] == ["0.7", "0.3", ""]
    pen.click(pen.state("broken"))
    for tick in (True, False):
        here.page.locator(".form").get_by_label("Start").set_checked(tick)
    here.settle()
    assert here.history.now.experiment.environment.start == pytest.approx((0.7, 0.3, 0))


def test_a_state_that_is_retyped_keeps_its_start(editor):
    states, row = [("a", 0, 0, 1), ("b", 1, 1, 0)], ("a", "go", "b", "1", "0", False)
    here = editor(SHORT, Draft(states=states, rows=[row]))
    here.type_in("State of outcomes row 1", "home")
    assert sorted(cells(here, "states")) == [["b", ""], ["home", "1"]]
