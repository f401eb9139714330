"""Whole jobs, as an instructor, a researcher and a careless visitor do them."""

import os
import random
import shlex

import pandas as pd
import pytest
from playwright.sync_api import expect

import fedq_core as fq
from fedq_core.cli import main
from tests.browser.driver import means
from tests.files import workbook

PROJECTOR = (1280, 720)
PLANTS = {"North": (0.9, 0.1), "South": (1, 0), "East": (0.3, 0.7)}


def shared_link(here):
    here.click("Share")
    link = here.page.get_by_test_id("stPopoverBody").locator("code").first.inner_text()
    here.page.keyboard.press("Escape")
    here.settle()
    return link


def test_an_instructors_links_show_the_same_after_a_restart(visit, own_server):
    with own_server() as (url, _):
        here = visit(url, fq.Experiment(steps=5000), size=PROJECTOR, mode="world", q="agents")
        here.page.mouse.click(*here.cell(2, 2))
        here.settle()
        here.click("Look")
        here.click("Pin")
        here.slide("heterogeneity", "Home")
        here.click("Why?")
        compared, curves = shared_link(here), here.curves()
        assert (
            "ImAvg, heterogeneity = 1" in curves and here.experiment.environment.map[2] == "..#..."
        )
        here.page.get_by_role("link", name="Sweeps").click()
        here.click("Any sweep")
        here.choose("Sweep", "Steps per round τ")
        swept, verdict = shared_link(here), here.page.locator(".fedq-verdict").inner_text()
        here.page.goto("about:blank")
    with own_server():
        again = visit(compared, size=PROJECTOR)
        assert again.curves() == curves and "'s error ends at" in again.text
        expect(visit(swept, size=PROJECTOR).page.locator(".fedq-verdict")).to_have_text(
            verdict, use_inner_text=True
        )


def test_a_researchers_sweep_is_reproduced_by_its_command(visit, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outcomes = [
        ["From", "Action", "To", "Probability", "Reward"],
        ["Good", "Run", "Good", 0.7, 1],
        ["Good", "Run", "Worn", 0.3, 1],
        ["Good", "Mend", "Good", 1, 0],
        ["Worn", "Run", "Worn", 0.9, 0.3],
        ["Worn", "Run", "Good", 0.1, 0.3],
        ["Worn", "Mend", "Good", 1, -1],
    ]
    rows = [[plant, state, *row] for plant, row in PLANTS.items() for state in ("Good", "Worn")]
    (tmp_path / "mdp.xlsx").write_bytes(workbook(mdp=[["gamma", 0.9], *outcomes]))
    (tmp_path / "team.xlsx").write_bytes(workbook(team=[["Site", "State", "Run", "Mend"], *rows]))

    here = visit("", fq.Experiment(steps=2000, heterogeneity=0.5), editor="file", mode="world")
    here.upload("mdp.xlsx")
    here.click("Use")
    here.click("Undo")
    assert "Imported" not in here.text
    here.click("Use")
    here.click("Team")
    here.click("File")
    here.upload("team.xlsx")
    here.click("Use")
    assert "North is agent 0, South is agent 1 and East is agent 2" in here.text
    mdp = fq.load_mdp("mdp.xlsx")
    policies = fq.load_policies("team.xlsx", mdp)
    assert here.experiment == fq.Experiment(environment=mdp, policies=policies, steps=2000)

    here.page.get_by_role("link", name="Sweeps").click()
    here.click("Do more agents help?")
    here.choose("Learning rate η", "Tuned for the least error")
    with here.page.expect_download() as download:
        here.click("Results as CSV")
    shown = pd.read_csv(download.value.path())
    assert shown["agents"].unique().tolist() == [3, 6, 12, 24]
    here.page.get_by_text("Run this sweep from the command line").click()
    with here.page.expect_download() as download:
        here.click("experiment.json")
    download.value.save_as("experiment.json")
    command, script = here.page.locator("pre code").all_inner_texts()
    exec(script, made := {})
    assert made["results"]["error"].tolist() == pytest.approx(shown["error"].tolist())
    assert main(shlex.split(command)[1:]) == 0
    pd.testing.assert_frame_equal(pd.read_csv("study/results.csv"), shown)


@pytest.mark.parametrize("seed", range(int(os.environ.get("CARELESS_VISITS", 1))))
def test_a_careless_visitor_loses_no_edit_and_sees_no_stale_chart(visit, seed):
    """Sliders are pushed to their ends without waiting, between reloads, pages and tabs."""
    ends = {"agents": (1, 1000), "heterogeneity": (0, 1), "tau": (1, 1000), "eta": (0.002, 1)}
    rng, expected = random.Random(seed), fq.Experiment(steps=2000, runs=2, seed=seed)
    here = visit(experiment=expected)
    for _ in range(4):
        for name in rng.choices(list(ends), k=3):
            end = rng.randrange(2)
            here.control(name).get_by_role("slider").press(("Home", "End")[end])
            expected = expected.replace(**{name: ends[name][end]})
            here.page.wait_for_timeout(rng.choice([0, 100, 300]))
        here.settle()
        match rng.choice(["reload", "back", "tab"]):
            case "reload":
                here.page.reload()
                here.page.wait_for_selector(".st-key-top")
            case "back":
                here.page.get_by_role("link", name=rng.choice(["Sweeps", "Inside a round"])).click()
                here.page.wait_for_url(lambda url: "/?" not in url)
                here.page.go_back()
            case "tab":
                assert visit(here.page.url).curves() == means(expected)
        here.settle()
        assert here.experiment == expected and here.curves() == means(expected)
        for name in ends:
            box = here.control(name).get_by_role("textbox")
            assert box.input_value() == f"{expected.value(name):,g}"
