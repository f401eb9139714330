"""Files that need no server, opened from disk with every request blocked."""

import json
import re
import subprocess
import sys
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

import fedq_core as fq
from fedq_core.cli import main
from fedq_core.teaching.lessons import lesson_files, load_lesson
from tests.browser.driver import drawn_curves, means
from tests.helpers import HOSTILE, ROOT, hostile_mdp

SHORT = fq.example("blessing").replace(steps=3000, runs=2)


@pytest.fixture
def opened(browser):
    @contextmanager
    def open_file(path, address="", width=1280, **options):
        size, troubles = {"width": width, "height": 720}, []
        with browser.new_context(viewport=size, offline=True, **options) as context:
            page = context.new_page()
            local = ("file:", "blob:")
            page.on("request", lambda each: each.url.startswith(local) or troubles.append(each))
            page.on("pageerror", lambda error: troubles.append(error))
            page.on("console", lambda line: line.type == "error" and troubles.append(line.text))
            page.goto(path.as_uri() + address)
            yield page
        assert troubles == []

    return open_file


def saved_experiment(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="The experiment as JSON").click()
    return fq.Experiment.load(download.value.path())


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_course_shows_the_dashboards_numbers_at_every_option(opened, tmp_path):
    path = tmp_path / "lessons.html"
    assert main(["handout", "lessons", "--out", str(path)]) == 0
    assert path.stat().st_size < 12e6
    with opened(path, width=390, reduced_motion="reduce") as page:
        for name, file in lesson_files().items():
            lesson = load_lesson(file)
            page.get_by_label("Lesson", exact=True).select_option(name)
            for chosen in lesson.combinations:
                for i, option in enumerate(chosen):
                    page.locator(f'input[name="{name}_{i}"][value="{option}"]').check()
                shown = json.dumps([name, *chosen], separators=(",", ":"), ensure_ascii=False)
                expect(page.locator(".fedq-lesson")).to_have_attribute("data-shows", shown)
                outcome = lesson.outcome(chosen)
                for method, result in outcome.run.results.items():
                    expected = result.error.mean(axis=0)[int(lesson.picture.log_x) :]
                    label = outcome.run.methods[method].label
                    assert drawn_curves(page)[label] == pytest.approx(expected)
                numbers = re.findall(r"\d[\d.,]*\d", " ".join(lesson.explain(outcome.facts)))
                assert re.findall(r"\d[\d.,]*\d", page.locator(".reading").inner_text()) == numbers
            expect(page.locator(".answer")).to_contain_text(lesson.prediction.answer)
            picture = page.locator(".picture canvas:visible, .picture .method svg:visible").last
            if page.locator(".tables:visible").count():
                picture = page.locator(".tables canvas").first
            before = picture.screenshot()
            page.locator(".play:visible").click()
            page.locator(".play:visible").click()
            assert picture.screenshot() != before and fits(page), name
        assert saved_experiment(page) == outcome.run.experiment
        page.reload()
        expect(page.locator(".fedq-lesson")).to_have_attribute("data-shows", shown)
        page.get_by_text("Glossary").click()
        expect(page.get_by_role("cell", name="Overestimation", exact=True)).to_be_visible()


def test_an_experiment_has_a_slider_for_each_varied_setting(opened, tmp_path):
    SHORT.save(source := tmp_path / "e.json")
    path = tmp_path / "demo.html"
    vary = ["--vary", "heterogeneity=0,0.5,1", "--vary", "tau=300,10"]
    assert main(["handout", str(source), *vary, "--out", str(path)]) == 0
    with opened(path, "#heterogeneity=0.5", color_scheme="dark") as page:
        for slider, key, changes in (
            ("Heterogeneity", "Shift", {"h": 0.5}),
            ("Steps per round τ", "ArrowLeft", {"h": 0.5, "tau": 10}),
            ("Heterogeneity", "End", {"tau": 10}),
        ):
            page.get_by_role("slider", name=slider).press(key)
            experiment = SHORT.replace(**changes)
            expect(page.locator(".fedq-run")).to_have_attribute("data-shows", experiment.digest)
            assert drawn_curves(page) == means(experiment)
        assert page.url.endswith("#heterogeneity=1&tau=10") and saved_experiment(page) == experiment
        page.get_by_role("button", name="Play").click()
        expect(page.locator(".tables h2")).to_contain_text(re.compile(r"after \d{3} steps"))
        assert "Computed by fedq" in page.locator("footer").last.inner_text()
        assert page.evaluate("document.documentElement.scrollHeight <= innerHeight")


def test_labels_stay_text_and_the_file_fits_a_sandboxed_frame(opened, tmp_path):
    SHORT.replace(environment=hostile_mdp(), agents=2).save(source := tmp_path / "e.json")
    assert (
        main(["handout", str(source), "--vary", "K=2,3", "--out", str(tmp_path / "demo.html")]) == 0
    )
    (slide := tmp_path / "slide.html").write_text(
        '<iframe src="demo.html" sandbox="allow-scripts" width="960" height="600"></iframe>'
    )
    with opened(slide) as page:
        frame = page.frame_locator("iframe")
        frame.get_by_role("slider", name="Agents K").press("End")
        expect(frame.locator(".agents button")).to_have_count(3)
        expect(frame.locator(".agents small").first).to_have_text(HOSTILE[0])
        assert not frame.locator("img, b:text-is('x')").count()


def test_a_report_shares_the_frame(opened, tmp_path):
    rules = {"<b>x</b>": lambda tables, visits, eta, previous: tables.mean(axis=1)}
    fq.sweep(SHORT, {"tau": [10, 100]}, rules, out=tmp_path)
    with opened(tmp_path / "report.html") as page:
        expect(page.locator("tbody tr")).to_have_count(8)
        expect(page.locator(".js-plotly-plot")).to_have_count(2)
        assert not page.locator("b:text-is('x')").count() and saved_experiment(page) == SHORT


@pytest.mark.parametrize(
    ("vary", "message"),
    [
        (["K=1,2", "tau=1,2", "h=0,1", "seed=0,1"], "at most 3 sliders"),
        ([f"{name}={','.join(map(str, range(1, 21)))}" for name in ("K", "tau")], "fewer values"),
    ],
)
def test_too_large_a_handout_is_refused_before_anything_runs(
    vary, message, tmp_path, capsys, monkeypatch
):
    fq.Experiment().replace(map=["." * 20] * 20).save(source := tmp_path / "e.json")
    monkeypatch.setattr("fedq_core.handouts.demo.run", None)
    flags = [word for each in vary for word in ("--vary", each)]
    assert main(["handout", str(source), *flags, "--out", str(tmp_path / "x.html")]) == 2
    assert message in capsys.readouterr().err


def test_share_offers_the_same_file(visit, opened, tmp_path):
    here = visit("", SHORT)
    here.click("Share")
    here.page.get_by_role("tab", name="Handout").click()
    here.page.get_by_role("button", name="Make it").click()
    with here.page.expect_download() as download:
        here.page.get_by_role("button", name="Save the handout").click()
    download.value.save_as(path := tmp_path / "fedq.html")
    with opened(path) as page:
        expect(page.locator(".fedq-run")).to_have_attribute("data-shows", SHORT.digest)


def test_both_commands_work_from_the_wheel_outside_the_checkout(opened, tmp_path):
    def python(*words, **more):
        subprocess.run([sys.executable, *map(str, words)], check=True, cwd=tmp_path, **more)

    only_fedq = "--no-deps", "--no-compile", "--no-build-isolation"
    python("-m", "pip", "install", "--quiet", *only_fedq, "--target", "site", ROOT)
    lessons = tmp_path / "site/fedq_core/teaching/data/lessons"
    for path in sorted(lessons.glob("*.toml"))[1:]:  # the others are no more or less in the wheel
        path.unlink()
    SHORT.replace(steps=300).save(tmp_path / "e.json")
    program = (
        "import sys; sys.path.insert(0, 'site'); sys.modules['numba'] = None\n"
        "from fedq_core import cli; assert 'site' in cli.__file__.split('fedq_core')[0][-6:]\n"
        "assert not cli.main('handout lessons --out a.html'.split())\n"
        "assert not cli.main('handout e.json --vary h=0,1 --out b.html'.split())"
    )
    python("-c", program)
    with opened(tmp_path / "a.html") as page:
        expect(page.get_by_role("heading", name="One agent learns")).to_be_visible()
    with opened(tmp_path / "b.html") as page:
        expect(page.locator(".verdict")).to_contain_text("ImAvg")
