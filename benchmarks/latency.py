"""In Chromium, from a slider's move to the redrawn curves, and from one frame to the next."""

import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import numpy as np
from playwright.sync_api import Browser

import fedq_core as fq
from benchmarks.timing import report
from fedq_core.experiment.links import to_token
from fedq_core.handouts.demo import Demo
from tests.browser.driver import Visit, chromium
from tests.processes import dashboard

# Run from the project's root, the bare page gets the same Streamlit settings as the dashboard.
BARE = [
    sys.executable,
    "-m",
    "streamlit",
    "run",
    "benchmarks/bare_page.py",
    "--server.headless=true",
]
STOPWATCH = """() => {
  for (const name of ["keydown", "pointerup"])
    addEventListener(name, () => (window.moved = performance.now()), true);
  new MutationObserver((changes) => {
    const isCurves = ({ target }) => target.closest?.(".js-plotly-plot:not(.heat) .main-svg");
    if (changes.some(isCurves)) window.redrawn = performance.now();
    const isMaps = ({ target }) => target.closest?.(".tables");
    if (changes.some(isMaps)) window.mapped = performance.now();
  }).observe(document.body, { subtree: true, childList: true, attributes: true });
}"""
# From a key on the playhead to the end of the browser's next paint.
FRAME = """async (key) => {
  await new Promise(requestAnimationFrame);
  const begin = performance.now();
  document.querySelector(".knob").dispatchEvent(new KeyboardEvent("keydown", { key }));
  await new Promise((painted) => setTimeout(painted));
  return performance.now() - begin;
}"""
# A held thumb that is always one stop ahead of what was last sent, so that every result is new.
DRAG = """async (slider) => {
  const drawn = [];
  document.querySelector(".curves").on("plotly_react", () => drawn.push(performance.now()));
  slider.dispatchEvent(new PointerEvent("pointerdown"));
  for (let asked = rendered.requests - 1; slider.valueAsNumber > 0; ) {
    if (asked < rendered.requests) {
      asked++;
      slider.stepDown();
      slider.dispatchEvent(new Event("input"));
    }
    await new Promise((later) => setTimeout(later, 5));
  }
  const gap = (drawn.at(-1) - drawn[0]) / (drawn.length - 1);
  dispatchEvent(new MouseEvent("mouseup"));
  return gap;
}"""
MOVES = 19


def move(visit: Visit, key: str) -> tuple[float, float]:
    """Milliseconds to the curves, and to the moving maps."""
    visit.page.bring_to_front()
    visit.page.keyboard.press(key)
    visit.page.wait_for_timeout(800)  # polling would take the processor from the page
    visit.settle()
    return tuple(visit.page.evaluate("[redrawn - moved, (window.mapped ?? redrawn) - moved]"))


def drag(visit: Visit, seed: int) -> float:
    """Milliseconds between two results while Heterogeneity is dragged from 1 to 0."""
    experiment = fq.example("blessing").replace(seed=seed)
    visit.page.goto(f"{visit.page.url.partition('?')[0]}?x={to_token(experiment)}")
    visit.page.bring_to_front()
    visit.settle()
    return visit.control("heterogeneity").get_by_role("slider").evaluate(DRAG)


def stroke(visit: Visit, cell: int) -> float:
    """Milliseconds from the end of a stroke that paints one wall to the curves."""
    visit.page.bring_to_front()
    visit.page.mouse.click(*visit.cell(*divmod(cell, 6)))
    visit.page.wait_for_timeout(800)
    waited = visit.page.evaluate("redrawn - moved")
    visit.page.mouse.down()  # and takes it away
    visit.page.mouse.up()
    visit.settle()
    return waited


def in_a_handout(browser: Browser) -> float:
    demo = Demo.checked(fq.example("blessing"), {"heterogeneity": np.linspace(0, 1, MOVES + 2)})
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "demo.html")).write_text(demo.html(), encoding="utf-8")
        page, times = browser.new_page(viewport={"width": 1366, "height": 768}), []
        page.goto(path.as_uri())
        page.wait_for_selector("[data-shows]")
        page.evaluate(STOPWATCH)
        for _ in range(MOVES):
            page.get_by_role("slider", name="Heterogeneity").press("ArrowLeft")
            page.wait_for_timeout(500)
            times.append(page.evaluate("redrawn - moved"))
    return float(median(times))


@contextmanager
def both_pages() -> Iterator[tuple[Browser, list[Visit]]]:
    """The dashboard and the bare page, each with a stopwatch."""
    with (
        dashboard() as (ours, _),
        dashboard([*BARE, "--server.port"]) as (bare, _),
        chromium() as browser,
    ):
        visits = [Visit(browser, url) for url in (ours, bare)]
        for visit in visits:
            visit.page.wait_for_timeout(3000)
            visit.page.remove_listener("request", visit.note_request)  # it costs time too
            visit.page.evaluate(STOPWATCH)
            visit.control("heterogeneity").get_by_role("slider").focus()
        yield browser, visits


def latency() -> None:
    with both_pages() as (browser, visits):

        def slide(what: str, key: str, aim: str) -> float:
            for visit in visits:
                visit.control("heterogeneity").get_by_role("slider").focus()
            times = np.array([[move(visit, key) for visit in visits] for _ in range(MOVES)])
            (curves, maps), (plain, _) = np.median(times, axis=0)
            detail = f"{curves:.0f} and {plain:.0f} ms; the maps by {maps:.0f} ms"
            report(f"slider to curves ÷ bare page, {what}", curves / plain, aim, detail)
            return float(curves)

        rerun = slide("a new result", "ArrowLeft", "≤ 1.5")
        slide("a cache hit", "ArrowRight", "≤ 1.2")
        frame = median(visits[0].page.evaluate(FRAME, "ArrowLeft") for _ in range(MOVES))
        report("a frame ÷ a slider's rerun", frame / rerun, "≤ 0.2", f"{frame:.1f} ms")
        handout = in_a_handout(browser)
        report(
            "a handout's slider ÷ the dashboard's", handout / rerun, "≤ 0.5", f"{handout:.0f} ms"
        )
        visits[0].page.get_by_role("switch", name="Best η").click()
        visits[0].settle()
        slide("with the best η", "ArrowLeft", "≤ 1.5")


def live() -> None:
    with both_pages() as (_, (ours, bare)):
        url, keys = ours.page.url, ["ArrowLeft", "ArrowRight"]
        pairs = [(drag(ours, i + 1), *(move(bare, key)[0] for key in keys)) for i in range(7)]
        gap, plain = np.median(np.array(pairs)[:, 0]), np.median(np.array(pairs)[:, 1:])
        detail = f"one every {gap:.0f} ms, and {plain:.0f} ms"
        report("results in a drag ÷ the bare page's reruns", plain / gap, "≥ 1.5", detail)
        ours.page.goto(f"{url}?mode=world")
        ours.curves()
        ours.settle()
        ours.page.evaluate(STOPWATCH)
        pairs = [(stroke(ours, i), move(bare, keys[i % 2])[0]) for i in range(MOVES)]
        curves, plain = np.median(pairs, axis=0)
        detail = f"{curves:.0f} and {plain:.0f} ms"
        report("stroke to curves ÷ bare page", curves / plain, "≤ 1.2", detail)
