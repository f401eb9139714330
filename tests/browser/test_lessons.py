"""The view of a lesson, and of a round, on a static page."""

import pytest
from playwright.sync_api import expect

import fedq_core as fq
from fedq_core.base.words import readable
from fedq_core.figures.lessons import course, outline, scene
from fedq_core.figures.round import round_view
from fedq_core.runs.results import rounds_of
from fedq_core.teaching.lessons import lesson_files, load_lesson
from tests.helpers import ROOT

MANUALS = (ROOT / "docs/lessons.md").read_text("utf-8").split("```toml")[1].split("```")[0]


@pytest.fixture
def lesson(mount, tmp_path):
    """Opens the manual's lesson. `edit` changes its file, and shows it again."""
    (path := tmp_path / "mine.toml").write_text(MANUALS, encoding="utf-8")
    choices = {"mine_0": "dry"}

    def contents():
        mine, chosen = load_lesson(path), [choices["mine_0"]]
        shown = {"outline": outline(mine), "chosen": chosen, "scene": scene(mine, chosen)}
        return {"course": course({"mine": path}), "name": "mine", **shown}

    def edit(old, new):
        path.write_text(path.read_text("utf-8").replace(old, new), encoding="utf-8")
        here.settle()

    def choose(label):
        here.page.get_by_label(label, exact=True).check()
        here.settle()

    here = mount("lessons/lesson_view", contents, lambda x: choices.update(x["choices"]), True)
    here.edit, here.pick = edit, choose
    return here


def test_a_guess_is_final_once_the_answer_is_seen_and_outlasts_a_reload(lesson):
    for label in ("It raises it", "Nothing", "icy"):
        lesson.pick(label)
    for _ in range(2):
        assert "Not quite" in lesson.text
        expect(lesson.page.get_by_label("It raises it")).to_be_disabled()
        lesson.page.reload()
        lesson.settle()


def test_an_edit_leaves_no_verdict_of_the_lesson_as_it_was(lesson):
    for label in ("It raises it", "icy", "dry"):
        lesson.pick(label)
    assert "You were right" in lesson.text
    lesson.edit('answer = "It raises it"', 'answer = "Nothing"')
    assert not lesson.page.locator(".answer").inner_text()
    lesson.edit("imavg.error > 2 *", "imavg.error < 2 *")
    lesson.pick("icy")
    assert "does not bear out the expected answer: Nothing" in lesson.text


def test_the_picture_follows_an_edit_of_its_kind_or_its_round(lesson):
    number = lesson.page.get_by_role("spinbutton", name="Round")
    lesson.edit("[picture]", '[picture]\nshows = "merge"\nround = 3')
    expect(number).to_have_value("3")
    lesson.edit("round = 3", "round = 2")
    expect(number).to_have_value("2")
    lesson.edit('"merge"', '"walk"')
    expect(lesson.page.locator(".when output")).to_have_text("Step 4,000")


def test_a_round_past_the_last_is_the_last(mount):
    e = fq.Experiment(steps=300, tau=10, runs=1)
    federation, position = fq.run(e).federation, {"round": 1}

    def contents():
        return round_view(e, federation, rounds_of(e, federation, position["round"], 1), 0)

    here = mount("round/round_view", contents, position.update)
    number = here.page.get_by_role("spinbutton", name="Round")
    number.fill("999")
    number.press("Enter")
    here.settle()
    assert number.input_value() == "30" and position["round"] == 30


def test_scripts_write_numbers_as_python_does(lesson):
    values = [0, -0.0123456, 0.999951, 12.3456, 123456.7, -1.23456e-5, 9.87654e12]
    pairs = [[value, digits] for value in values for digits in (2, 3, 6)]
    program = "all => import('/lib/numbers.js').then(m => all.map(x => m.readable(...x)))"
    written = [text.replace(",", "") for text in lesson.page.evaluate(program, pairs)]
    assert written == [readable(*pair).replace(",", "") for pair in pairs]


def test_on_a_projector_every_lesson_shows_its_whole_picture_and_its_takeaway(visit):
    here = visit("Lessons", size=(1280, 720))
    for name, path in lesson_files().items():
        here.page.get_by_label("Lesson", exact=True).select_option(name)
        here.page.locator(f".options [name='{name}_0']").first.wait_for()
        here.page.locator(".prediction input").first.check()
        for i, option in enumerate(load_lesson(path).prediction.at):
            here.page.locator(f'input[name="{name}_{i}"][value="{option}"]').check()
        here.settle()
        parts = (".picture", ".story", ".outcome")
        picture, *others = (here.page.locator(part).bounding_box() for part in parts)
        for box in (picture, *others):
            assert box["height"] > 15 and box["y"] + box["height"] <= 720, name
        assert picture["width"] * picture["height"] > sum(x["width"] * x["height"] for x in others)
        ticks = here.page.locator(".picture .xtick:visible").first.bounding_box()
        assert ticks["y"] + ticks["height"] <= picture["y"] + picture["height"], name
