import sys

import pandas as pd
import pytest
from playwright.sync_api import expect

import fedq_core as fq
from fedq_core.ui.frame.shell import PAGES
from tests.browser.driver import means
from tests.helpers import ROOT
from tests.processes import dashboard


def typed_in(sidebar):
    return [box.input_value() for box in sidebar.get_by_role("textbox").all()]


def test_charts_and_c_het_follow_the_controls(visit):
    here, expected = visit(), fq.example("blessing")
    assert here.curves() == means(expected) and here.numbers()[2] == "9"

    for key, presses, change in (
        ("agents", ["ArrowLeft"] * 3, {"agents": 4}),
        ("tau", ["ArrowLeft"], {"tau": 200}),
        ("eta", ["ArrowRight"], {"eta": 0.3}),
        ("heterogeneity", ["Home"], {"heterogeneity": 0}),
    ):
        here.slide(key, *presses)
        expected = expected.replace(**change)
        assert here.curves() == means(expected)
        assert here.numbers()[2] == ("1" if key == "heterogeneity" else "4")
    here.click("Pooled")
    here.click("Alone")
    here.click("World")
    here.choose("Environment", "FrozenLake")
    expected = expected.replace(
        methods=["eqavg", "imavg", "pooled"], environment={"kind": "gymnasium"}
    )
    assert here.experiment == expected and here.curves() == means(expected)

    here.page.reload()
    here.page.wait_for_selector(".st-key-top")
    assert here.curves() == means(expected)


def test_the_sidebar_shows_the_experiment_on_every_page(visit):
    here = visit(experiment=fq.Experiment(steps=1000))
    sidebar = here.page.get_by_test_id("stSidebar")
    for title in ("Inside a round", "Explore"):
        here.click(title)
        assert typed_in(sidebar) == ["9", "1", "100", "1,000", "0.15"]
    here.slide("agents", "ArrowRight")
    assert here.experiment == fq.Experiment(steps=1000, agents=12)


def test_going_back_from_a_page_in_mid_run_keeps_the_sidebar(visit):
    slow = ",".join(map(str, range(100, 108)))
    here = visit(experiment=fq.Experiment(runs=4), at_agents=slow)
    before = typed_in(sidebar := here.page.get_by_test_id("stSidebar"))
    here.page.get_by_role("link", name="Sweeps").click()
    expect(here.page.get_by_role("button", name="Stop")).to_be_visible()
    here.page.go_back()
    here.settle()
    assert typed_in(sidebar) == before != []


def test_a_second_visit_fetches_no_script_again(visit):
    (here := visit()).reload()
    fetched = here.page.evaluate(
        "performance.getEntriesByType('resource').filter(x => x.name.includes('/component/'))"
        ".map(x => x.transferSize)"
    )
    assert len(fetched) > 20 and not any(fetched)


def test_downloads(visit):
    here = visit(why="on")
    with here.page.expect_download() as download:
        here.click("Curves as CSV")
    curves = pd.read_csv(download.value.path())
    assert curves["mean"].tolist() == pytest.approx(
        fq.run(fq.example("blessing")).curves()["mean"].tolist()
    )
    here.page.locator(".curves").hover()
    with here.page.expect_download() as download:
        here.control("curves").get_by_label("Save as SVG").click()
    assert download.value.path().read_text(encoding="utf-8").startswith("<svg")


def test_a_newer_change_cancels_a_long_run_and_the_charts_stay_up(visit, own_server):
    with own_server(FEDQ_AUTO_SECONDS="1e6", FEDQ_MAX_SECONDS="1e6", FEDQ_THREADS="1") as (url, _):
        experiment = fq.Experiment(steps=100, runs=500, agents=36, methods=["fedsynq"])
        here = visit(url, experiment)
        before = here.curves()
        here.control("steps").get_by_role("slider").press("End")  # hours of work
        expect(here.page.get_by_role("progressbar")).to_be_visible()
        assert here.curves() == before
        assert visit(url).curves() == means(
            fq.example("blessing")
        )  # another tab is served meanwhile
        here.slide("steps", "Home")
        assert here.curves() == before and not here.page.get_by_role("progressbar").count()


@pytest.mark.parametrize("title", PAGES)
def test_every_page_opens_by_its_link_at_phone_width(visit, title):
    path = PAGES[title].removeprefix("pages/").removesuffix(".py").replace("app", "")
    here = visit(path, fq.Experiment(steps=300, runs=2), size=(390, 800))
    expect(here.page.locator(".js-plotly-plot:visible, canvas:visible").first).to_be_visible()
    assert here.page.title() == f"{title} · fedq"
    for opener in here.page.get_by_test_id("stExpandSidebarButton").all():
        button, link = (x.bounding_box() for x in (opener, here.page.get_by_text("Explore").first))
        assert button["x"] + button["width"] <= link["x"]
    main = here.page.get_by_test_id("stMain")
    assert main.evaluate("main => main.scrollWidth <= main.clientWidth")


def test_a_deep_link_to_a_cold_streamlit_run_and_a_restart(visit, own_port, own_server):
    command = [
        sys.executable,
        "-m",
        "streamlit",
        "run",
        "app.py",
        "--server.headless=true",
        "--server.port",
    ]
    with dashboard(command, own_port, cwd=ROOT) as (url, _):
        here = visit(url + "Agents", fq.Experiment(agents=4))
        here.slide("agents", "ArrowRight")
        assert here.numbers()[2] == "6"
        here.click("Inside a round")
        here.slide("agents", "ArrowRight")
        here.page.go_back()
        here.settle()
        assert "mode=team" in here.page.url and here.experiment.agents == 8
        here.slide("agents", "ArrowRight")
    with own_server():
        expect(here.page.get_by_role("button", name="Undo")).to_be_disabled()  # a new session
        here.settle()
        assert here.numbers()[2] == "9" and here.page.title().startswith("Explore")


def test_a_restart_keeps_the_edits_since_the_last_link_and_takes_the_next(visit, own_server):
    with own_server() as (url, _):
        here = visit(url + "Inside_a_round")
        here.click("Explore")
        here.slide("agents", *["ArrowLeft"] * 3)
        here.click("Present")
    app = here.page.get_by_test_id("stApp")
    expect(app).not_to_have_attribute("data-test-connection-state", "CONNECTED")
    with own_server():
        expect(app).to_have_attribute("data-test-connection-state", "CONNECTED")
        here.settle()
        here.slide("heterogeneity", "Home")
        assert here.experiment == fq.example("blessing").replace(agents=4, h=0)
        here.click("Stop presenting")
        here.slide("agents", "ArrowRight")
        assert here.experiment.agents == 6 and here.curves() == means(here.experiment)
