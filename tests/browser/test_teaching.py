import re

from playwright.sync_api import expect

import fedq_core as fq
from fedq_core.teaching.lessons import BUILT_IN
from tests.browser.driver import drawn_curves


def test_the_player_steps_without_the_server_and_plays_on_through_rounds(visit):
    experiment = fq.Experiment(tau=5, steps=500, methods=["imavg", "median"])
    here = visit("Inside_a_round", experiment, round="3")
    page, moment = here.page, here.page.locator(".when output")
    number = page.get_by_role("spinbutton", name="Round")
    assert page.locator(".method b").all_inner_texts() == ["ImAvg", "Median"]
    error = fq.run(experiment).results["imavg"].error[0, 3]
    expect(page.locator(".method").first).to_contain_text(f"error now {error:.4g}")
    page.get_by_text("The arithmetic").click()
    expect(page.locator(".sums")).to_contain_text("Merge: ")
    before = page.locator(".world canvas").screenshot()
    for expected in ("step 5 of 5", "step 4 of 5", "step 3 of 5"):
        page.get_by_role("button", name="One step back").click()
        expect(moment).to_contain_text(expected)
    expect(page.locator(".sums")).not_to_contain_text("Merge: ")
    assert (
        page.locator(".world canvas").screenshot() != before and not page.locator(".merged").count()
    )

    page.get_by_role("button", name="Play").click()
    expect(number).to_have_value("4")
    page.get_by_role("button", name="Pause").click()
    page.locator(".world canvas").click(position={"x": 35, "y": 8})
    here.settle()
    assert "round=4" in page.url and "pair=0" in page.url
    number.fill("100")
    number.press("Enter")
    here.settle()
    page.get_by_label("Step within the round").fill("0")
    page.get_by_role("button", name="One step back").click()
    expect(number).to_have_value("99")
    here.click("Explore")  # the fixture fails on an error in the player as it goes


def tab_to(here, text):
    focused = "() => (document.activeElement.closest('label') ?? document.activeElement).innerText"
    for _ in range(60):
        here.page.keyboard.press("Tab")
        if here.page.evaluate(focused).strip() == text:
            return
    raise AssertionError(f"Tab never reaches {text!r}")


def test_a_lesson_by_keyboard_on_a_phone(visit):
    here = visit("Lessons", size=(390, 800), lesson="equal-votes")
    keyboard = here.page.keyboard
    tab_to(here, "Both methods'")
    keyboard.press("ArrowDown")
    assert "To find out, choose all different" in here.text
    tab_to(here, "all alike")
    for _ in range(3):
        keyboard.press("ArrowRight")
    expect(here.page.get_by_text("You were right")).to_be_visible()
    here.settle()
    curves = drawn_curves(here.page)
    keyboard.press("ArrowLeft")
    here.settle()
    assert "You were right" in here.text and drawn_curves(here.page) != curves
    keyboard.press("ArrowRight")
    tab_to(here, "Next lesson")
    keyboard.press("Enter")
    heading = here.page.get_by_role("heading", name="Quick or precise")
    expect(heading).to_be_in_viewport()
    expect(heading).to_be_focused()
    here.page.get_by_label("Lesson", exact=True).select_option("equal-votes")
    here.settle()
    tab_to(here, "Open in Explore")
    keyboard.press("Enter")
    expect(here.page.locator(".numbers output").first).to_have_text("20")
    here.settle()
    assert here.curves()["EqAvg"] == curves["EqAvg"]


def test_a_lesson_can_be_edited_while_it_is_open(visit, own_server, tmp_path):
    source = (BUILT_IN / "8-overshoot.toml").read_text(encoding="utf-8")
    (path := tmp_path / "2-mine.toml").write_text(source, encoding="utf-8")
    with own_server(FEDQ_LESSONS=str(tmp_path)) as (url, _):
        here = visit(f"{url}Lessons", lesson="mine")
        path.write_text(source.replace("Why it overshoots", "Too <b>high"), encoding="utf-8")
        (tmp_path / "1-earlier.toml").write_text("broken")
        expect(here.page.get_by_role("heading", name="Too <b>high")).to_be_visible()
        here.page.get_by_label("noisy").check()
        here.settle()
        assert "lesson=mine" in here.page.url and "mine_0=noisy" in here.page.url
        here.page.get_by_label("Lesson", exact=True).select_option("earlier")
        expect(here.page.get_by_text("1-earlier.toml cannot be read")).to_be_visible()
        (tmp_path / "1-earlier.toml").write_text(source, encoding="utf-8")
        expect(here.page.get_by_text("cannot be read")).to_have_count(0)


def test_what_is_beyond_the_paper_is_hidden_until_it_is_on_and_then_shows_everywhere(visit):
    here = visit()
    assert not re.search("Attendance|Median|Beyond", here.page.locator("body").inner_text())
    here.page.get_by_text("More", exact=True).click()
    here.page.get_by_text("Beyond the paper").click()
    here.type_in("Faulty agents", "1")
    here.type_in("Unequal pace", "0.5")
    assert here.page.locator(".agents .trait").all_inner_texts() == ["faulty", *["slow"] * 8]
    here.page.get_by_label("Agent 1", exact=True).click()
    here.settle()
    assert "8 slow · 1 faulty" in here.text
    assert "at 10% pace" in here.text
    here.type_in("Pace", "0.5")
    assert here.experiment.pace == (None, 0.5)
    here.click("Inside a round")
    expect(here.page.locator(".method").nth(1)).to_contain_text("faulty")
