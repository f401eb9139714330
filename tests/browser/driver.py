"""Drive the dashboard in the Chromium on PATH."""

import shutil
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import parse_qs, urlencode, urlparse

import pytest
from playwright.sync_api import Page, expect, sync_playwright

import fedq_core as fq
from fedq_core.experiment.links import from_token, to_token

# The shell has no windows to draw and no forms to fill in, so it is quicker.
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser")
CHROMIUM = next(filter(None, map(shutil.which, BROWSERS)), None)
FLAGS = [
    *("--disable-gpu", "--disable-quic", "--disable-background-networking"),
    "--process-per-site",  # so that all tabs share what has been compiled, and keep it
    "--js-flags=--no-flush-bytecode --min-semi-space-size=32 --initial-old-space-size=512",
]
PATIENCE = 60_000
LAPTOP, PHONE = (1280, 720), (390, 800)

expect.set_options(timeout=PATIENCE)


@contextmanager
def chromium():
    """With a profile on disk, where compiled scripts are kept. `Visit` opens its tabs there."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder, sync_playwright() as playwright:
        profile = playwright.chromium.launch_persistent_context(
            folder, executable_path=CHROMIUM, args=FLAGS
        )
        yield profile.browser
        profile.close()


def new_tab(browser):
    page = browser.contexts[0].new_page()
    page.set_default_timeout(PATIENCE)
    page.add_init_script(path=Path(__file__).with_name("rendered.js"))
    return page


def means(experiment):
    run = fq.run(experiment)
    return {
        run.methods[m].label: pytest.approx(r.error.mean(axis=0)) for m, r in run.results.items()
    }


def drawn_curves(page):
    """By name, of the chart of errors that is on show."""
    return page.locator(".js-plotly-plot:not(.heat):visible").first.evaluate(
        "plot => Object.fromEntries(plot._fullData.filter(t => t.mode.includes('lines'))"
        ".map(t => [t.name, Array.from(t.y)]))"
    )


class Visit:
    """A tab on the dashboard. `where` is a browser, or a tab from `new_tab` to use again."""

    def __init__(
        self, where, url, experiment=None, size=(1366, 768), scheme="light", touch=False, **view
    ):
        self.take_tab(where, size, scheme, touch)
        query = urlencode(view | ({"x": to_token(experiment)} if experiment else {}))
        self.page.goto(f"{url}?{query}" if query else url)
        self.page.wait_for_selector(".st-key-top")
        self.settle()

    def take_tab(self, where, size=(1366, 768), scheme="light", touch=False):
        self.page = where if isinstance(where, Page) else new_tab(where)
        self.requests, self.crashes = [], []
        self.page.bring_to_front()
        self.page.set_viewport_size({"width": size[0], "height": size[1]})
        self.page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
        self.screen = self.page.context.new_cdp_session(self.page) if touch else None
        if touch:
            self.screen.send("Emulation.setTouchEmulationEnabled", {"enabled": True})
        self.page.on("request", self.note_request)
        self.page.on("pageerror", self.note_crash)

    def note_crash(self, error):
        self.crashes.append(error)

    def note_request(self, request):
        self.requests.append(request.url)

    def leave(self, blank_url):
        """Leave the tab as it was found. It keeps its process on a blank page of the same host."""
        self.page.unroute_all()
        if self.screen:
            self.screen.detach()
        self.page.mouse.move(0, 0)
        self.page.evaluate("try { localStorage.clear(); sessionStorage.clear() } catch {}")
        self.page.goto(blank_url)
        self.page.remove_listener("request", self.note_request)
        self.page.remove_listener("pageerror", self.note_crash)

    def settle(self):
        """Wait until all that was asked for has been answered and drawn."""
        self.page.bring_to_front()  # a tab behind another gets few frames
        assert not self.page.evaluate(
            f"rendered({PATIENCE})"
            ".then(() => document.querySelector('[data-testid=stException]')?.innerText)"
        )

    @property
    def runs_asked_for(self):
        return self.page.evaluate("rendered.requests")

    def control(self, key):
        ours = f".control[data-name='{key}']:visible"
        return self.page.locator(f"{ours}, .st-key-{key}, [class*=st-key-{key}--]")

    def slide(self, key, *presses):
        for press in presses:
            self.control(key).get_by_role("slider").press(press)
        self.settle()

    def choose(self, label, option):
        menu = self.page.get_by_role("combobox", name=label, exact=True)
        if menu.evaluate("menu => menu.tagName") == "SELECT":
            menu.select_option(label=option)
        else:
            menu.click()
            self.page.keyboard.press("Control+a")
            self.page.keyboard.type(option)
            self.page.get_by_role("option", name=option, exact=True).click()
        self.settle()

    def click(self, text):
        buttons, words = (
            self.page.locator("button:visible, a:visible"),
            self.page.get_by_text(text, exact=True),
        )
        buttons.filter(has=words).or_(buttons.and_(words)).first.click()
        self.settle()

    def upload(self, *paths):
        before = self.runs_asked_for
        self.page.locator("input[type=file]").set_input_files(paths)
        self.page.wait_for_function("before => rendered.requests > before", arg=before)
        self.settle()

    def type_in(self, label, text):
        box = self.page.get_by_role(
            "textbox", name=label, exact=True
        ).last  # not the sidebar's twin
        box.fill(text)
        box.press("Enter")
        self.settle()

    def centre(self, label, part=""):
        found = self.page.get_by_label(label, exact=isinstance(label, str) or None)
        found = (found.locator(part) if part else found).first
        for _ in range(20):  # it may be drawn afresh between being found and being measured
            if (box := found.bounding_box()) and box["width"]:
                break
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def cell(self, row, column, across=0.5, down=0.5):
        """A point in a cell of the grid that is being edited."""
        canvas = self.page.locator(".picture > canvas:visible")
        box, side = canvas.bounding_box(), canvas.evaluate("canvas => canvas.picture.scale")
        return box["x"] + (column + across) * side, box["y"] + (row + down) * side

    def drag(self, begin, end):
        self.page.mouse.move(*begin)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=3)
        self.page.mouse.up()

    def touch(self, first, *others):
        """A tap, or a finger that goes on through the other points."""
        for kind, at in (("Start", first), *(("Move", each) for each in others), ("End", None)):
            points = [{"x": at[0], "y": at[1]}] if at else []
            event = {"type": f"touch{kind}", "touchPoints": points}
            self.screen.send("Input.dispatchTouchEvent", event)

    def reload(self):
        self.page.reload()
        self.page.wait_for_selector(".st-key-top")
        self.settle()

    def curves(self, with_before=False):
        self.page.wait_for_selector(".curves .scatterlayer .trace")
        drawn = drawn_curves(self.page).items()
        return {name: y for name, y in drawn if with_before or not name.endswith(", before")}

    def numbers(self):
        """μ_min, μ_avg and C_het."""
        return self.page.locator(".numbers output").all_inner_texts()[::-1]

    @property
    def experiment(self):
        query = parse_qs(urlparse(self.page.url).query)
        return from_token(query["x"][0]) if query else fq.example("blessing")

    @property
    def text(self):
        return self.page.get_by_test_id("stMain").inner_text().replace("\u2060", "")
