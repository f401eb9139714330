"""Explore's first screen."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

import fedq_core as fq
from tests.browser.driver import LAPTOP, means

BLESSING = fq.example("blessing")
RELEASED_CONTROLS = 70  # counted in the same way
SCREENS = {
    "blessing": BLESSING,
    "paper": fq.example("paper"),
    "frozenlake": fq.example("frozenlake"),
    "riverswim": BLESSING.replace(environment={"kind": "riverswim"}),
    "taxi": BLESSING.replace(environment={"kind": "gymnasium", "name": "Taxi"}),
    "one agent": BLESSING.replace(agents=1),
    "300 agents": BLESSING.replace(agents=300, runs=2),
}


def drag_playhead(here, share):
    knob, plot = (here.page.locator(part).first.bounding_box() for part in (".knob", ".nsewdrag"))
    here.page.mouse.move(knob["x"] + 7, knob["y"] + 7)
    here.page.mouse.down()
    here.page.mouse.move(plot["x"] + share * plot["width"], knob["y"], steps=8)


def step(here):
    return int(here.page.get_by_role("slider", name="Playhead").get_attribute("aria-valuenow"))


def tip_at(here, canvas, pair):
    x, y = canvas.evaluate("(canvas, pair) => canvas.picture.pairCentre(pair)", pair)
    canvas.hover(position={"x": x, "y": y})
    return here.page.locator(".tip").inner_text().replace("−", "-").splitlines()


def pixels(canvas):
    return canvas.evaluate("canvas => canvas.toDataURL()")


@pytest.mark.parametrize("name", SCREENS)
def test_the_first_screen_has_it_all_in_few_words(visit, name):
    here = visit(experiment=SCREENS[name], size=LAPTOP)
    assert here.curves() == means(SCREENS[name])
    for part in (".curves", ".heat .hm image", ".numbers", ".tables canvas", ".fedq-verdict"):
        for box in (each.bounding_box() for each in here.page.locator(part).all() or [None]):
            assert box["x"] + box["width"] <= 1280 and box["y"] + box["height"] <= 720
            assert min(box["width"], box["height"]) > 20
    prose = " ".join(
        here.page.locator(".fedq-workbench h2:visible, [class^=fedq-] p:visible").all_inner_texts()
    )
    assert 10 < len(prose.split()) <= 40
    if name == "blessing":  # the opening screen
        controls = here.page.locator(":is(a, button, input, select, [role=slider]):visible")
        assert 30 < controls.count() <= RELEASED_CONTROLS


@pytest.mark.parametrize(("name", "pair"), [("blessing", 57), ("paper", 27), ("riverswim", 9)])
def test_dragging_the_playhead_shows_the_librarys_values_with_no_rerun(visit, name, pair):
    experiment = SCREENS[name]
    here = visit(experiment=experiment, size=LAPTOP)
    runs = here.runs_asked_for
    canvas = here.page.get_by_label("The table of ImAvg")
    at_the_end = pixels(canvas)
    drag_playhead(here, 0.4)
    assert step(here) == 0.4 * experiment.steps and pixels(canvas) != at_the_end
    assert here.runs_asked_for == runs
    here.page.mouse.up()
    here.settle()

    stopped = fq.run(experiment.replace(steps=step(here)))
    title, *cells = tip_at(here, canvas, pair)
    expected = {m.label: stopped.results[m.name].q[0] for m in stopped.methods.values() if m.merge}
    assert title == stopped.mdp.pair_name(pair)
    assert dict(zip(cells[::2], map(float, cells[1::2]), strict=True)) == {
        label: pytest.approx(q.flat[pair], rel=1e-5)
        for label, q in (expected | {"Q*": stopped.optimum.q}).items()
    }
    error = stopped.results["eqavg"].error[:, -1].mean()
    assert float(here.page.locator(".marks .dot").first.inner_text()) == pytest.approx(
        error, rel=0.01
    )


def test_the_playhead_plays_takes_keys_leads_to_its_round_and_keeps_its_place(visit):
    here = visit()
    knob = here.page.get_by_role("slider", name="Playhead")
    here.page.get_by_role("button", name="Play").click()
    expect(knob).to_have_attribute("aria-valuenow", re.compile(r"^[1-4]\d00$"))
    here.page.get_by_role("button", name="Pause").click()
    for key in ("Home", "PageUp", "ArrowRight", "ArrowRight"):
        knob.press(key)
    assert step(here) == 3600
    here.click("Inside round 12 →")
    expect(here.page.get_by_role("spinbutton", name="Round")).to_have_value("12")
    here.click("Explore")
    here.slide("agents", "ArrowRight")
    assert step(here) == 3600
    here.click("Error")
    here.click("Mean μ")
    here.reload()
    assert step(here) == 3600
    for tab in ("Error", "Mean μ"):
        expect(here.page.get_by_role("button", name=tab, pressed=True)).to_be_visible()


def test_agents_are_lit_and_switched_off(visit):
    here, cover = visit(), fq.run(BLESSING).coverage
    shares = here.page.locator(".heat").evaluate("heat => heat.data[0].customdata")
    assert np.array(shares, float)[7:, :6] == pytest.approx(cover.mu[5].sum(axis=1).reshape(6, 6))

    large, table = here.page.locator(".large canvas"), here.page.get_by_label("The table of EqAvg")
    _, *lines, never = tip_at(here, large, 59)
    listed = dict(zip(map(int, lines[::2]), lines[1::2], strict=True))
    visitors = np.flatnonzero(cover.mu[:, 14, 3])
    assert sorted(listed) == visitors.tolist() and never == f"{9 - len(visitors)} never"
    assert float(listed[4]) == pytest.approx(cover.mu[4, 14, 3], rel=0.01)

    here.page.mouse.move(0, 0)
    before, agent = (pixels(large), pixels(table)), here.page.get_by_label("Agent 0", exact=True)
    agent.hover()
    assert pixels(large) != before[0] and pixels(table) != before[1]
    agent.click()
    here.page.get_by_role("switch", name="On", exact=True).click()
    here.settle()
    assert here.experiment == BLESSING.replace(off=[0]) and here.numbers()[1] == "0"
    here.click("Look")
    assert "Nobody tries 8 of" in here.text


def test_pins_present_and_copy(visit):
    here = visit()
    for _ in range(2):
        here.click("Pin")
        here.slide("tau", "ArrowLeft")
    here.page.get_by_label("Remove the pin τ = 200").click()
    here.settle()
    assert {"ImAvg, τ = 300", "ImAvg, τ = 100"} < set(here.curves()) and len(here.curves()) == 6

    here.page.context.grant_permissions(["clipboard-read"])
    here.click("Share")
    here.click("Copy the link")
    assert visit(here.page.evaluate("navigator.clipboard.readText()")).curves() == here.curves()
    here.page.keyboard.press("Escape")

    here.click("Present")
    there = visit(here.page.url, size=LAPTOP)
    expect(there.page.get_by_test_id("stSidebar")).to_be_hidden()
    assert there.page.locator("[type=range]:visible").count() == 1
    verdict = there.page.locator(".fedq-verdict").bounding_box()
    assert verdict["height"] > 30 and verdict["y"] + verdict["height"] <= 720
    there.slide("heterogeneity", "Home")
    there.click("Stop presenting")
    assert there.experiment == BLESSING.replace(tau=100, h=0) and "present" not in there.page.url


def test_the_menus_and_why(visit):
    here = visit()
    here.page.get_by_label("Measure").select_option("rms_error")
    here.settle()
    assert "times less root-mean-square error" in here.text and "measure=rms_error" in here.page.url
    here.click("Why?")
    here.click("ImAvg")  # in the sidebar, which switches it off
    expect(here.page.locator(".fedq-lead")).to_contain_text(re.compile("Uneven coverage.*EqAvg"))
    expect(here.page.locator(".fedq-chart.js-plotly-plot")).to_have_count(4)


def test_share_fits_a_phone(visit):
    here = visit(size=(390, 800))
    here.click("Share")
    for part in ("stPopoverBody", "stCode"):
        box = here.page.get_by_test_id(part).first.bounding_box()
        assert box["x"] >= 0 and box["x"] + box["width"] <= 390


def test_a_chart_library_that_does_not_load_says_so(visit):
    page = visit().page
    page.route("**/plotly.min.js*", lambda route: route.abort())
    page.reload()
    expect(page.get_by_text("plotly.js, did not load")).to_be_visible()


def test_a_long_round_does_not_send_the_playhead_back_to_the_start(visit):
    assert step(visit(experiment=BLESSING.replace(tau=7000, runs=2), step="3000")) == 7000
