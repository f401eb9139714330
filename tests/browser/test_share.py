"""What leaves the page is what it shows, and nothing is lost with the server."""

import runpy

import pytest
from playwright.sync_api import expect

import fedq_core as fq
from fedq_core.experiment.history import EditorState
from fedq_core.experiment.naming import Case
from fedq_core.experiment.snapshot import Snapshot
from tests.browser.driver import means
from tests.experiment.test_leaving import SMALL, dense


def tab(here, name):
    here.page.get_by_role("tab", name=name).click()
    here.settle()


def saved(here, label, path):
    with here.page.expect_download() as download:
        here.page.get_by_role("button", name=label).click()
    download.value.save_as(path)
    return path


def open_file(here, path):
    here.click("Share")
    tab(here, "Save or open")
    here.upload(path)


def is_on_screen(run, measure, curves):
    """Each of its methods is a curve there. A logarithmic axis cannot show a value of 0."""
    for name, method in run.methods.items():
        mean = run.measure(name, measure).mean(axis=0)
        drawn = [y for label, y in curves.items() if label.startswith(method.label)]
        if not any(len(y) == len(mean) and y == pytest.approx(mean, rel=1e-5) for y in drawn):
            return False
    return True


def test_the_link_the_file_and_the_script_give_the_screen_with_the_best_eta(visit, tmp_path):
    measure, pin = "rms_error", Case(SMALL.replace(tau=100))
    query = Snapshot(EditorState(SMALL, tuned=True, pins=(pin,)), "", {"measure": measure}).query()
    screen = (here := visit(**query)).curves()
    assert not is_on_screen(fq.run(SMALL), measure, screen)
    assert not is_on_screen(fq.run(SMALL, tuned=True), measure, screen)

    here.click("Share")
    link = here.page.locator("code:visible").inner_text()
    tab(here, "Save or open")
    file = saved(here, "Save as JSON", tmp_path / "experiment.json")
    tab(here, "Python")
    made = runpy.run_path(saved(here, "Save the script", tmp_path / "experiment.py"))
    runs = [fq.run(fq.Experiment.load(each)) for each in (link, file)]
    for run in (*runs, made["run"], *made["pins"].values()):
        assert is_on_screen(run, measure, screen)
    assert set(made["curves"]["measure"]) == {measure} and len(made["pins"]) == 1

    assert visit(link).curves() == screen
    open_file(there := visit("Sweeps", SMALL.replace(agents=2)), file)
    assert there.curves() == screen and there.page.url.startswith(here.page.url)


def test_a_large_experiment_outlasts_a_reload_and_a_restart(visit, own_server, tmp_path):
    large = SMALL.replace(environment=dense(80))
    large.save(path := tmp_path / "large.json")
    with own_server() as (url, _):
        open_file(here := visit(url, SMALL), path)
        here.reload()
        assert here.curves() == means(large)
        here.click("Pin")
        here.slide("agents", "ArrowRight")
        screen = here.curves()
    app = here.page.get_by_test_id("stApp")
    expect(app).not_to_have_attribute("data-test-connection-state", "CONNECTED")
    with own_server():
        expect(app).to_have_attribute("data-test-connection-state", "CONNECTED")
        expect(here.page.get_by_role("button", name="Undo")).to_be_disabled()  # a new session
        here.settle()
        assert here.curves() == screen and len(screen) == 2 * len(large.methods)
        assert here.experiment == large.replace(agents=4)
