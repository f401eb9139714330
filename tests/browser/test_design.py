import re

import numpy as np
import psutil
import pytest
from playwright.sync_api import expect

import fedq_core as fq
from fedq_core.experiment.links import to_token
from tests import logs
from tests.helpers import HOSTILE, hostile_mdp
from tests.processes import wait_until

SHORT = fq.Experiment(steps=1000, runs=2)


def test_paint_edit_and_share(visit, own_server):
    here = visit("", SHORT, mode="world")
    mouse = here.page.mouse
    mouse.move(*here.cell(2, 0))
    mouse.down()
    mouse.move(*here.cell(2, 3))
    mouse.up()
    here.page.get_by_role("button", name="Pit", exact=True).click()
    for at in ((4, 1), (4, 2), (0, 5)):  # quicker than the server answers
        mouse.click(*here.cell(*at))
    here.page.get_by_role("button", name="Start", exact=True).click()
    for _ in range(4):  # from the last cell that was painted
        here.page.get_by_role("application").press("ArrowLeft")
    here.page.keyboard.press("Enter")
    here.settle()
    assert here.experiment.environment.map == (
        ".S...H",
        "......",
        "####..",
        "......",
        ".HH...",
        ".....G",
    )

    here.click("Team")
    here.click("Uniform")
    here.type_in("Probability of up", "0.5")
    here.type_in("Probability of right", "2/5")
    assert here.experiment.policies[0].rows[0] == ("r0c0", pytest.approx((0.5, 0.4, 0.05, 0.05)))

    here.click("Share")
    link = here.page.get_by_test_id("stCode").first.inner_text().strip()
    with own_server() as (url, _):
        there = visit(f"{url}?{link.partition('?')[2]}")
        assert there.curves() == here.curves() and there.numbers() == here.numbers()


def test_no_stroke_is_lost_however_fast_they_come(visit):
    here = visit("", SHORT, mode="world")
    spots = [here.cell(row, column) for row in range(5) for column in range(6)]
    for pause, spot in enumerate(spots):
        here.page.mouse.click(*spot)
        here.page.wait_for_timeout(pause % 7)
    here.settle()
    assert here.experiment.environment.map == (*["######"] * 5, ".....G")


def test_an_ambiguous_file_is_asked_about(visit, tmp_path):
    np.savez(
        path := tmp_path / "mdp.npz", P=[[[1, 0], [1, 0]], [[0, 1], [0, 1]]], c=[[1, 1], [0, 0]]
    )
    here = visit("", SHORT, editor="file", mode="world")
    here.upload(path)
    for answer in ("(action, state, next state)", "Rewards: more is better", "(state, action)"):
        here.click(answer)
    here.page.get_by_role("spinbutton", name="Discount γ").fill("0.9")
    here.page.keyboard.press("Enter")
    here.settle()
    assert here.experiment == SHORT
    here.click("Use")
    assert "V* from the start is 9.5" in here.text


def test_labels_stay_text_on_every_page(visit, tmp_path):
    mdp = hostile_mdp()
    fq.save_mdp(mdp, path := tmp_path / "hostile.csv")
    stray = {"policies": [{"kind": "uniform"}], "starts": ["![a](b) www.example.com :smile:"]}
    here = visit("", SHORT.replace(**stray, agents=2), editor="file", mode="world")
    here.upload(path)
    here.click("Use")
    assert all(label in here.text for label in HOSTILE)
    with here.page.expect_download() as download:
        here.click("Save as CSV")
    assert fq.load_mdp(download.value.path()).digest == mdp.digest
    (faulty := tmp_path / "faulty.csv").write_text(
        "s,a,to,p,r\n"
        + "".join(f"{x} www.example.com :smile: a@b.org,a,b,0.5,0\n" for x in HOSTILE)
    )
    main = here.page.get_by_test_id("stMain")
    here.upload(faulty)
    assert all(f"{label} www.example.com :smile: a@b.org" in here.text for label in HOSTILE)
    for title in ("World", "Table", "Look", "Team", "Inside a round"):
        assert not main.locator(
            "img[alt=a], b:text-is('x'), a[href*='example'], a[href^=mailto]"
        ).count()
        here.click(title)
    assert any(label in here.text for label in HOSTILE)
    assert not any(url.endswith("/b") for url in here.requests)


def test_a_log_brings_its_mdp_and_its_team_in_one_step(visit, tmp_path):
    path = logs.write_log(tmp_path / "steps.csv", logs.logged_rows(200_000))
    here = visit("", fq.Experiment(steps=300, runs=2), editor="file", mode="world")
    here.upload(path)
    here.page.get_by_role("spinbutton", name="Discount γ").fill("0.9")
    here.page.keyboard.press("Enter")
    expect(here.page.get_by_text("200,000 logged steps by 3 agents")).to_be_visible()
    here.settle()
    here.click("Use")
    truth = logs.true_mdp()
    value = float(re.search(r"from the start is ([\d.]+)", here.text)[1])
    assert value == pytest.approx(fq.solve(truth).v[logs.STARTS].mean(), rel=0.02)
    here.click("Team")
    cover = fq.coverage(truth, logs.POLICIES, logs.STARTS)
    expected = [cover.mu_min, cover.mu_avg, cover.c_het]
    assert list(map(float, here.numbers())) == pytest.approx(expected, rel=0.1)
    for agent, start in enumerate(logs.STARTS):
        here.type_in("Agents to edit", str(agent))
        assert f"starting in {start}" in here.text


def test_work_ends_when_its_visitor_leaves(visit, own_server):
    slow = fq.Experiment(environment={"kind": "garnet", "states": 50, "actions": 4000}, agents=1)
    with own_server(FEDQ_AUTO_SECONDS="600") as (url, process):
        here, server = visit(url), psutil.Process(process.pid)
        here.page.goto(f"{url}?mode=world&x={to_token(slow)}")
        expect(here.page.get_by_text("Solving the MDP…")).to_be_visible()
        here.page.goto("about:blank")
        wait_until(lambda: server.cpu_percent(0.3) < 20)
        # Had it gone on to the end, the MDP would now be in the cache, and need no bar.
        here.page.goto(f"{url}?mode=world&x={to_token(slow)}")
        expect(here.page.get_by_text("Solving the MDP…")).to_be_visible()
