"""Counted coverage on Explore."""

from playwright.sync_api import expect

import fedq_core as fq
from tests.browser.driver import LAPTOP


def test_the_maps_are_labelled_as_counted_and_follow_the_playhead(visit):
    experiment = fq.example("blessing").replace(greed=0.5, methods=["imavg", "model"])
    here = visit(experiment=experiment, size=LAPTOP)
    headline, canvas = here.page.locator(".team h2"), here.page.locator(".large canvas")
    expect(headline).to_have_text("Visits counted under ImAvg")
    assert f"{fq.run(experiment).coverage.mu_avg:.2g}" in here.page.locator(".numbers").inner_text()
    whole = canvas.evaluate("canvas => canvas.toDataURL()")
    playhead = here.page.get_by_role("slider", name="Playhead")
    playhead.press("Home")
    expect(headline).to_have_text("Visits under ImAvg, steps 1 to 900")
    assert canvas.evaluate("canvas => canvas.toDataURL()") != whole
    playhead.press("End")
    expect(headline).to_have_text("Visits counted under ImAvg")
