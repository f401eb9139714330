"""The loop of Explore: an edit on the picture or a slider, and the curves that answer."""

import re
from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect

import fedq_core as fq
from fedq_core.base.words import readable
from fedq_core.experiment.links import to_token
from tests.browser.driver import LAPTOP, PHONE, means

BLESSING = fq.example("blessing")
SHORT = BLESSING.replace(steps=900, runs=2)
WALLED = BLESSING.replace(map=["......", "..#...", *["......"] * 3, ".....G"])
IN_VIEW = (".curves", ".heat", ".numbers", ".fedq-verdict")


def check_all_in_view(here):
    for part in IN_VIEW:
        expect(here.page.locator(part)).to_be_in_viewport(ratio=1)
    assert here.page.get_by_test_id("stMain").evaluate("main => main.scrollTop") == 0


def with_before(now, before):
    return means(now) | {f"{name}, before": x for name, x in means(before).items()}


def thumb(here, name, share):
    box = here.control(name).get_by_role("slider").bounding_box()
    return box["x"] + 7 + share * (box["width"] - 14), box["y"] + box["height"] / 2


def test_the_ceiling_arrives_and_an_added_agent_comes_nearer_to_it(visit):
    here = visit(experiment=(experiment := SHORT.replace(slip=0.13)), size=LAPTOP, mode="team")
    cover, scale = fq.run(experiment).coverage, here.page.locator(".numbers .scale").nth(1)
    expect(scale).to_have_text(f"{cover.mu_avg / cover.ceiling:.0%} of the best team's")
    here.page.get_by_label("Add an agent").click()
    here.settle()
    after = fq.run(here.experiment).coverage
    assert after.mu_avg > 1.2 * cover.mu_avg
    expect(scale).to_have_text(f"{after.mu_avg / cover.ceiling:.0%} of the best team's")


def test_a_wall_is_moved_in_three_clicks_with_the_curves_in_view(visit):
    here = visit(experiment=WALLED, size=LAPTOP)
    here.click("World")
    for cell in ((1, 2), (4, 4)):
        here.page.mouse.click(*here.cell(*cell))
        here.settle()
        check_all_in_view(here)
    moved = BLESSING.replace(map=[*["......"] * 4, "....#.", ".....G"])
    assert here.experiment == moved and here.curves(True) == with_before(moved, BLESSING)
    assert here.numbers()[1] == readable(fq.run(moved).coverage.mu_avg, 2)


def test_a_policy_is_changed_in_two_clicks_and_before_can_be_kept(visit):
    here = visit(size=LAPTOP)
    here.page.get_by_label("Agent 8", exact=True).click()
    here.click("Uniform")
    check_all_in_view(here)
    after = here.experiment
    assert after.policies[8].kind == "uniform" and here.curves(True) == with_before(after, BLESSING)
    old = fq.run(BLESSING)
    assert f"was {readable(old.results['eqavg'].error[:, -1].mean())}" in here.text
    assert f"was {readable(old.coverage.mu_min, 2)}" in here.text
    assert re.match("With agent 8", here.page.locator(".fedq-verdict").inner_text())

    here.click("Keep")
    assert f"a: {readable(old.results['imavg'].error[:, -1].mean())}" in here.text
    here.page.get_by_role("button", name="Go back to").click()
    here.settle()
    assert here.experiment == BLESSING


def test_the_curves_follow_a_held_slider_and_the_drag_is_one_change(visit):
    here = visit(size=LAPTOP)
    mouse = here.page.mouse
    mouse.move(*thumb(here, "heterogeneity", 1))
    mouse.down()
    stops = BLESSING.settings()["heterogeneity"].stops
    for share in (0.75, 0.5):
        mouse.move(*thumb(here, "heterogeneity", stops.index(share) / (len(stops) - 1)), steps=5)
        here.settle()
        assert here.curves(True) == with_before(BLESSING.replace(h=share), BLESSING)
    asked = here.runs_asked_for
    here.control("heterogeneity").get_by_role("slider").evaluate(
        """slider => { for (const value of [9, 8, 7, 6, 5]) {
          slider.value = value; slider.dispatchEvent(new Event("input")); } }"""
    )
    here.settle()
    assert here.runs_asked_for == asked + 2  # the first and the newest
    mouse.up()
    here.settle()
    assert here.curves(True) == with_before(BLESSING.replace(h=0.25), BLESSING)
    here.page.get_by_role("slider", name="Playhead").press("ArrowLeft")
    assert here.page.locator(".knob").get_attribute("aria-valuenow") == "8700"  # all frames again
    here.click("Undo")
    assert here.experiment == BLESSING
    expect(here.page.get_by_role("button", name="Undo")).to_be_disabled()


def test_a_drag_that_returns_to_its_start_leaves_no_trace(visit):
    here = visit(experiment=SHORT, mode="team")
    here.page.mouse.move(*thumb(here, "pace", 1))
    here.page.mouse.down()
    here.page.mouse.move(*thumb(here, "pace", 0.5))
    here.settle()
    assert here.curves(True) == with_before(SHORT.replace(pace=[0.1]), SHORT)
    here.page.mouse.move(*thumb(here, "pace", 1))
    here.page.mouse.up()
    here.settle()
    assert here.curves(True) == means(SHORT) and here.experiment == SHORT


def test_slow_work_waits_for_the_release(visit):
    here = visit(experiment=(many := SHORT.replace(runs=500)))
    here.page.mouse.move(*thumb(here, "steps", 0.15))
    here.page.mouse.down()
    here.page.mouse.move(*thumb(here, "steps", 1))
    here.settle()
    assert here.curves() == means(many) and "will take about" not in here.text
    here.page.mouse.up()
    here.settle()
    assert here.experiment.steps == 10**6 and "will take about" in here.text
    here.click("World")  # the editors work without a run
    here.page.mouse.click(*here.cell(0, 0))
    here.settle()
    assert here.experiment.environment.map[0] == "#....."


def test_on_a_phone_a_slider_and_a_finger_move_curves_that_are_in_view(visit):
    here = visit(experiment=SHORT, size=PHONE, touch=True)
    slider = here.page.locator(".dock").get_by_role("slider")
    here.choose("Setting", "Agents K")
    box = slider.bounding_box()
    here.touch((box["x"] + 3, box["y"] + box["height"] / 2))
    here.settle()
    assert here.experiment.agents == 1
    here.click("World")
    here.touch(here.cell(2, 0), here.cell(3, 0), here.cell(3, 2))
    here.settle()
    assert here.experiment.environment.map[2:4] == ("#.....", "###...")
    curves = here.page.locator(".curves").bounding_box()
    assert curves["y"] > 0 and curves["y"] + curves["height"] <= box["y"]
    expect(slider).to_be_in_viewport(ratio=1)


def test_the_editors_addresses_open_their_modes_and_back_leaves_them(visit):
    here = visit("Environment", SHORT)
    expect(here.page.get_by_role("button", name="World", pressed=True)).to_be_visible()
    assert here.experiment == SHORT and here.curves() == means(SHORT)
    earlier = here.page.url
    here.page.goto(urljoin(earlier, f"Agents?x={to_token(SHORT)}"))
    expect(here.page.get_by_role("button", name="Team", pressed=True)).to_be_visible()
    here.settle()
    assert here.experiment == SHORT and here.curves() == means(SHORT)
    here.page.go_back()
    expect(here.page).to_have_url(earlier)


def test_present_shows_the_rates_that_are_used(visit):
    here = visit(experiment=fq.example("paper").replace(runs=2), present="eta", size=LAPTOP)
    boxes = here.page.locator(".dock").get_by_role("textbox")
    assert [box.input_value() for box in boxes.all()] == ["0.2", "0.05"]
    here.choose("Another setting", "Best η for each method")
    here.page.get_by_role("switch", name="Best η").click()
    here.settle()
    tuned = fq.run(here.experiment, tuned=True).experiment
    assert f"η: EqAvg {tuned.eta_of('eqavg'):g} · ImAvg {tuned.eta_of('imavg'):g}" in here.text
    check_all_in_view(here)


@pytest.mark.parametrize("size", [LAPTOP, PHONE])
def test_the_labels_of_pinned_curves_stay_within_the_chart(visit, size):
    here = visit(experiment=SHORT, size=size)
    for _ in range(2):
        here.click("Pin")
        here.type_in("Heterogeneity", str(here.experiment.heterogeneity / 2))
    frame = here.page.locator(".area").bounding_box()
    boxes = [each.bounding_box() for each in here.page.locator(".ends > span").all()]
    assert len(boxes) == 9
    for box in boxes:
        assert box["x"] + box["width"] <= frame["x"] + frame["width"] + 1 <= size[0]
        assert frame["y"] - 1 <= box["y"] <= frame["y"] + frame["height"] - box["height"] + 1
