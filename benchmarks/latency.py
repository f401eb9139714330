"""In Chromium, from a slider's move to the last redrawn chart."""

import sys
from statistics import median

from benchmarks.timing import report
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
  addEventListener("keydown", () => (window.moved = performance.now()), true);
  new MutationObserver((changes) => {
    if (changes.some(({ target }) => target.closest?.(".js-plotly-plot .main-svg"))) {
      window.redrawn = performance.now();
    }
  }).observe(document.body, { subtree: true, childList: true, attributes: true });
}"""


def move(visit: Visit, key: str) -> float:
    visit.page.keyboard.press(key)
    visit.page.wait_for_timeout(700)  # polling would take the processor from the page
    visit.settle()
    return float(visit.page.evaluate("window.redrawn - window.moved"))


def latency() -> None:
    with (
        dashboard() as (ours, _),
        dashboard([*BARE, "--server.port"]) as (bare, _),
        chromium() as browser,
    ):
        visits = [Visit(browser, url) for url in (ours, bare)]
        for visit in visits:
            visit.page.wait_for_timeout(3000)
            visit.page.remove_listener("request", visit.note_request)  # it costs time too
            visit.control("heterogeneity").get_by_role("slider").focus()
            visit.page.evaluate(STOPWATCH)
        for what, key, aim in (
            ("a new result", "ArrowLeft", "≤ 1.5"),
            ("a cache hit", "ArrowRight", "≤ 1.2"),
        ):
            times = [[move(visit, key) for visit in visits] for _ in range(19)]
            slow, quick = map(median, zip(*times, strict=True))
            report(
                f"slider to chart ÷ bare page, {what}",
                slow / quick,
                aim,
                f"{slow:.0f} and {quick:.0f} ms",
            )
