"""The Agents page."""

import pytest
from playwright.sync_api import expect

import fedq_core as fq
from fedq_core.experiment.environments import CATALOGUE
from fedq_core.runs.federation import federation_of

SHORT = fq.Experiment(steps=300, runs=2)


def press(here, name):
    here.page.get_by_role("button", name=name).first.click()


def cell(here, row, column, across=0.5, down=0.5):
    box = here.page.locator(".picture canvas").bounding_box()
    return box["x"] + (column + across) * box["width"] / 6, box["y"] + (row + down) * box[
        "height"
    ] / 6


def test_four_agents_get_four_policies_in_nine_gestures(visit):
    here = visit("Agents", SHORT, size=(1280, 720))
    here.type_in("Agents K", "4")
    for agent, kind in enumerate(["Uniform", "One action", "Noisy expert", "Random"]):
        press(here, f"agent {agent}:")
        press(here, kind)
    here.settle()
    words = ["acts uniformly", "plays “right”", "follows Q*, ε = 0.2", "has random habits"]
    for card, text in zip(here.page.locator(".card").all(), words, strict=True):
        expect(card).to_be_in_viewport(ratio=1)
        expect(card).to_contain_text(text)
    expect(here.page.get_by_role("combobox", name="Team")).to_have_value("Your team")
    unevenness = [float(here.numbers()[2])]
    for h in ("0.3", "0"):
        here.type_in("Heterogeneity", h)
        unevenness.append(float(here.numbers()[2]))
    assert unevenness[0] > unevenness[1] > unevenness[2] == 1


def test_territories_moves_and_starts_are_set_on_the_picture(visit):
    here = visit("Agents", SHORT)
    press(here, "Territories")
    here.drag(cell(here, 3, 0), cell(here, 3, 2))
    here.page.mouse.click(*cell(here, 0, 0))
    press(here, "agent 8:")
    press(here, "Start")
    here.page.mouse.click(*cell(here, 2, 3))
    press(here, "Moves")
    here.drag(cell(here, 5, 0, across=0.1), cell(here, 5, 2))
    here.settle()
    first, *_, last = here.experiment.members
    assert set(first.policy.states) == {"r0c1", "r1c0", "r1c1", "r3c0", "r3c1", "r3c2"}
    policies, before = (federation_of(e).policies for e in (here.experiment, SHORT))
    assert last.start == "r2c3" and policies[8, 30:33].tolist() == [[0, 0, 0, 1]] * 3
    assert policies[8, :30] == pytest.approx(before[8, :30])
    assert (policies[1:8] == before[1:8]).all()


def test_agents_are_added_copied_removed_and_edited_together(visit):
    team = SHORT.replace(environment=CATALOGUE["Machine repair"], agents=2, team="specialists")
    here = visit("Agents", team)
    for name in ("Copy agent 1", "Add an agent", "Remove agent 0"):
        press(here, name)
        here.settle()
    assert [policy.words for policy in here.experiment.policies] == ["plays “fix”"] * 2 + [
        "acts uniformly"
    ]
    here.page.get_by_label("Select agent 2").check()
    here.page.mouse.click(*here.centre("worn, run", ".dot"))
    here.page.get_by_role("switch", name="Switch agent 1").click()
    here.settle()
    assert federation_of(here.experiment).policies[:, 1].tolist() == [[1, 0], [0, 1], [1, 0]]
    assert here.experiment.off == (1,)


def test_a_large_team_has_a_card_for_each_kind(visit):
    here = visit("Agents", SHORT.replace(agents=300, team="specialists"))
    expect(here.page.locator(".card b")).to_have_text(
        [f"75 agents: {k}, {k + 4}…" for k in range(4)]
    )
    press(here, "75 agents: 2")
    press(here, "Uniform")
    here.settle()
    assert [k for k, p in enumerate(here.experiment.policies) if p.kind == "uniform"] == list(
        range(2, 300, 4)
    )
