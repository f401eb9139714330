"""The Sweeps page, and the figures that leave for a paper."""

import re
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

import fedq_core as fq
from tests.browser.driver import means

SMALL = fq.example("blessing").replace(steps=1500, runs=3)


def place_of(here, across, up):
    """Where a point of the first chart is on the screen."""
    return here.page.locator(".charts .js-plotly-plot").first.evaluate(
        """(plot, [across, up]) => {
          const [{xaxis, yaxis}, box] = [plot._fullLayout, plot.getBoundingClientRect()];
          return [box.x + xaxis._offset + xaxis.d2p(across), box.y + yaxis._offset + yaxis.d2p(up)];
        }""",
        [across, up],
    )


def saved(here, button):
    """The words of the SVG that a button saves, and whether it holds a bitmap."""
    with here.page.expect_download() as download:
        button.click()
    root = ElementTree.parse(download.value.path()).getroot()
    return " ".join(root.itertext()), root.find(".//{*}image") is not None


def test_pointing_at_a_cell_draws_its_curves_and_a_click_opens_it(visit):
    here = visit("Sweeps", SMALL)
    caption = here.page.locator(".fedq-sweep figcaption")
    expect(caption).to_have_text("heterogeneity = 1, τ = 300")
    here.page.mouse.move(*(place := place_of(here, 2, 1)))
    expect(caption).to_have_text("heterogeneity = 0.5, τ = 10")
    cell = SMALL.replace(h=0.5, tau=10, methods=["eqavg", "imavg"])
    tuned = fq.run(cell, tuned=True).experiment
    drawn = here.page.locator(".fedq-sweep .curves").evaluate(
        "plot => Object.fromEntries(plot._fullData.filter(t => t.mode.includes('lines'))"
        ".map(t => [t.name, Array.from(t.y)]))"
    )
    assert drawn == means(tuned) and here.experiment == SMALL
    here.page.mouse.click(*place)
    here.page.wait_for_url(lambda url: "Sweeps" not in url and "x=" in url)
    here.settle()
    assert here.experiment == tuned.replace(methods=SMALL.methods)


def test_a_tap_selects_a_cell_and_the_address_keeps_it(visit):
    here = visit("Sweeps", SMALL, touch=True)
    here.touch(place_of(here, 2, 1))
    here.page.wait_for_url(re.compile("Sweeps.*cell=0.5%2C10"))
    here.reload()
    expect(here.page.locator(".fedq-sweep figcaption")).to_have_text("heterogeneity = 0.5, τ = 10")


@pytest.mark.parametrize("second", [{}, {"x2": "agents", "at_agents": "4, 9"}])
def test_a_click_opens_a_point_of_the_uploads_chart_and_of_a_heatmap(visit, second):
    here = visit("Sweeps", SMALL, q="free", x1="tau", at_tau="10, 100", **second)
    chart = here.page.locator(".charts .js-plotly-plot").nth(1)
    if second:
        chart.hover()
        words, has_bitmap = saved(here, chart.get_by_label("Save as SVG"))
        assert "ImAvg: final error" in words and not has_bitmap
        here.page.mouse.click(*place_of(here, 1, 0))
    else:
        expect(points := chart.locator(".trace").first.locator(".point")).to_have_count(2)
        box = points.first.bounding_box()
        here.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    here.page.wait_for_url(lambda url: "Sweeps" not in url and "x=" in url)
    here.settle()
    assert here.experiment == SMALL.replace(tau=100, agents=4 if second else 9)


def test_saved_figures_hold_no_commentary_and_no_bitmap(visit):
    here = visit()
    curves = here.page.locator(".curves")
    expect(here.page.locator(".ends")).to_contain_text("still falling")
    expect(curves).to_contain_text("target: 10%")
    curves.hover()
    words, _ = saved(here, curves.get_by_label("Save as SVG"))
    assert "ImAvg" in words and not re.search("falling|moved|target", words)
    here.click("Share")
    here.page.get_by_role("tab", name="For a paper").click()
    words, has_bitmap = saved(here, here.page.get_by_text("Coverage maps as SVG"))
    assert "agent 8" in words and "share of steps" in words and not has_bitmap
    assert "EqAvg" in saved(here, here.page.get_by_text("Error maps as SVG"))[0]


def test_a_sweep_stops_and_resumes(visit, own_server):
    """Its last point takes minutes, so it is still under way however late the click comes."""
    with own_server(FEDQ_AUTO_SECONDS="1e6", FEDQ_MAX_SECONDS="1e6") as (url, _):
        here = visit(url + "Sweeps", SMALL, x1="steps", at_steps="50")
        here.page.get_by_role("textbox", name="over").fill("1500, 1800, 1000000000")
        here.page.keyboard.press("Enter")
        expect(here.page.get_by_role("progressbar")).to_be_visible()
        here.page.wait_for_function(
            "() => document.querySelector('.charts .js-plotly-plot')?._fullData?.[0].x[0] >= 1500"
        )
        here.click("Stop")
        assert "no verdict yet" in here.text and "Results as CSV" not in here.text
        here.reload()
        here.page.get_by_role("button", name=re.compile("Resume: [12] point")).click()
        expect(here.page.get_by_role("progressbar")).to_be_visible()
        here.click("Stop")
        here.choose("Point", "T = 1,500")
        here.click("Open in Explore")
        assert here.experiment == SMALL and here.curves()
