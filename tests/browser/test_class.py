"""A lecturer makes a deck and steps through it, and a student solves a challenge."""

from playwright.sync_api import expect

import fedq_core as fq
from fedq_core.cli import main
from fedq_core.teaching.challenges import load_challenge
from fedq_core.teaching.lessons import challenge_files
from fedq_core.teaching.marking import mark
from tests.browser.driver import drawn_curves, means

PROJECTOR = (1280, 720)
SHORT = fq.example("blessing").replace(steps=1500, runs=2)
LONG = SHORT.replace(tau=500)
# In their final order, with what each shows.
SCENES = {
    "<b>Short</b> rounds": SHORT,
    "Long rounds": LONG,
    "Fewer agents": LONG.replace(agents=4),
    "A merge": ".fedq-round .method svg circle",
    "A sweep": ".fedq-sweep .scatterlayer .trace",
}


def press(here, name):
    here.page.locator(".fedq-deck").get_by_role("button", name=name).click()
    here.settle()


def keep(here, caption):
    press(here, "+ this view")
    here.type_in("Caption", caption)


def assert_shows(page, caption):
    expect(page.locator(".fedq-deck h1")).to_have_text(caption)
    if isinstance(shown := SCENES[caption], str):
        expect(page.locator(shown).first).to_be_visible()
    else:
        expect(page.locator(".fedq-run:visible")).to_have_attribute("data-shows", shown.digest)
        assert drawn_curves(page) == means(shown)


def step_through(page, settle):
    """By keys alone, with a question from the room on the way."""
    first, *others = SCENES
    assert_shows(page, first)
    for caption, key in zip(others, ["PageDown", "ArrowRight"] * 2, strict=True):
        page.keyboard.press(key)
        settle()
        assert_shows(page, caption)
    for key in ("PageDown", "PageUp", "ArrowLeft", "PageUp"):  # quicker than a page can follow
        page.keyboard.press(key)
    assert_shows(page, "Long rounds")
    for undoing in (["PageDown", "PageUp"], ["Enter"]):
        settle()
        page.get_by_role("slider", name="Steps per round τ").press("Home")
        expect(page.locator(".fedq-run:visible")).not_to_have_attribute("data-shows", LONG.digest)
        if undoing == ["Enter"]:
            page.get_by_role("button", name="Back to the scene").focus()
        for key in undoing:
            page.keyboard.press(key)
        settle()
        assert_shows(page, "Long rounds")
    assert page.locator(".fedq-verdict, .verdict").evaluate(
        "verdict => verdict.getBoundingClientRect().bottom <= innerHeight"
    )


def test_five_scenes_outlast_a_restart_and_step_by_keys_also_offline(
    visit, own_server, browser, tmp_path
):
    with own_server() as (url, _):
        here = visit(url, SHORT, size=PROJECTOR, q="free", x1="tau", at_tau="10, 100")
        here.click("Deck")
        keep(here, "<b>Short</b> rounds")
        here.type_in("Steps per round τ", "500")
        keep(here, "Long rounds")
        here.type_in("Agents K", "4")
        keep(here, "Fewer agents")
        for page, caption in (("Sweeps", "A sweep"), ("Inside a round", "A merge")):
            here.click(page)
            keep(here, caption)
        keep(here, "By mistake")
        press(here, "Remove")
        press(here, "Move the scene earlier")
        press(here, "1 <b>Short")
        here.click("Save or open")
        link = here.page.get_by_test_id("stPopoverBody").locator("code").inner_text()
        with here.page.expect_download() as download:
            here.click("Save the deck")
        download.value.save_as(saved := tmp_path / "deck.json")
        here.page.goto("about:blank")
    with own_server():
        here = visit(link, size=PROJECTOR)
        step_through(here.page, here.settle)

    path = tmp_path / "deck.html"
    assert main(["handout", str(saved), "--out", str(path)]) == 0
    with browser.new_context(viewport={"width": 1280, "height": 720}, offline=True) as context:
        page, crashes = context.new_page(), []
        page.on("pageerror", lambda error: crashes.append(error))
        page.goto(path.as_uri())
        step_through(page, lambda: None)
    assert crashes == []


def test_quick_presses_ask_for_one_scene_at_a_time(mount):
    """A request names its page, so one that crossed a change of page would undo that."""
    deck = {"captions": list("abcde"), "current": 0, "presenting": True, "dials": []}
    here = mount("deck/deck_view", lambda: deck, lambda event: deck.update(current=event["go"]))
    for _ in range(3):
        here.page.keyboard.press("PageDown")
    assert here.page.locator("h1").inner_text() == "d"
    here.settle()
    assert here.events == [{"go": 1}, {"go": 3}]


def goals(here):
    return here.page.locator(".fedq-challenge li.met").count()


def test_a_challenge_locks_ticks_and_is_handed_in(visit):
    here = visit("Lessons", size=PROJECTOR)
    here.page.get_by_label("Lesson", exact=True).select_option(label="Reach the target on a budget")
    here.settle()
    challenge = load_challenge(challenge_files()["upload-budget"])
    assert here.experiment == challenge.start.experiment and goals(here) == 0
    expect(here.page.get_by_role("slider", name="Steps T")).to_be_disabled()
    expect(here.page.get_by_role("button", name="World", exact=True)).to_be_disabled()
    here.type_in("Steps per round τ", "300")
    here.type_in("Learning rate η", "0.2")
    assert goals(here) == 1 and "at most 20,000: now 31,104" in here.text
    here.type_in("Steps per round τ", "500")
    here.reload()
    assert goals(here) == 2
    expect(here.page.locator(".fedq-verdict")).to_be_in_viewport(ratio=1)
    here.page.context.grant_permissions(["clipboard-read"])
    here.click("Hand in: copy the link")
    assert mark(challenge, here.page.evaluate("navigator.clipboard.readText()"))[0].passed
