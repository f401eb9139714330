"""The workbench's Team mode."""

import pytest
from playwright.sync_api import expect

import fedq_core as fq
from fedq_core.experiment.environments import CATALOGUE
from fedq_core.runs.federation import federation_of

SHORT = fq.Experiment(steps=300, runs=2)


def press(here, name, **how):
    here.page.get_by_role("button", name=name, exact=True).click(**how)
    here.settle()


def type_boxes(here, texts, pause):
    for text in texts:
        here.page.keyboard.type(text, delay=pause)
        here.page.keyboard.press("Tab", delay=pause)


def test_four_agents_get_four_policies_however_quickly_they_are_clicked(visit):
    here = visit(experiment=SHORT.replace(agents=4), mode="team")
    for agent, kind in enumerate(["Uniform", "One action", "Noisy expert", "Random"]):
        for name in (f"Agent {agent}", kind):
            here.page.get_by_role("button", name=name, exact=True).click()
    here.settle()
    kinds = [policy.kind for policy in here.experiment.policies]
    assert kinds == ["uniform", "action", "greedy", "random"]
    assert "Agent 3 is following random habits" in here.text
    expect(here.page.get_by_role("combobox", name="Team")).to_have_value("own")


def test_a_whole_policy_is_typed_with_real_keys(visit):
    machine = SHORT.replace(environment=CATALOGUE["Machine repair"], agents=2, team="specialists")
    here = visit(experiment=machine, mode="team")
    keys = here.page.keyboard
    typed = ["1/4", "0,9", "35%"]
    here.page.get_by_role("combobox", name="In state").focus()
    for text in typed:
        keys.press("Tab")
        keys.type(text, delay=15)
        for key in ("Shift+Tab", "ArrowDown"):
            keys.press(key)
    here.settle()
    chances = federation_of(here.experiment).policies[0, :, 0]
    assert chances == pytest.approx([0.25, 0.9, 0.35])


@pytest.mark.parametrize("pause", [0, 60])
def test_typing_replaces_what_a_box_held_whenever_the_answers_come(visit, pause):
    here = visit(experiment=SHORT, mode="team")
    here.page.get_by_role("textbox", name="Pull").focus()
    type_boxes(here, ["0.5", "0.5"], pause)
    here.settle()
    assert (here.experiment.policies[0].pull, here.experiment.paces[0]) == (0.5, 0.5)
    for kind in ("Uniform", "My own"):
        press(here, kind)
    here.page.get_by_role("textbox", name="Probability of up").focus()
    type_boxes(here, ["1/2", "1/4", "1/4", "0"], pause)
    here.settle()
    assert federation_of(here.experiment).policies[0, 0] == pytest.approx([0.5, 0.25, 0.25, 0])
    here.type_in("Probability of up", "2")
    assert "from 0 to 1, but is" in here.text
    expect(here.page.get_by_role("textbox", name="Probability of up")).to_have_value("0.5")


def test_territories_moves_and_starts_are_set_on_the_picture(visit):
    here = visit(experiment=SHORT, mode="team")
    press(here, "Territories")
    here.drag(here.cell(3, 0), here.cell(3, 2))
    here.page.mouse.click(*here.cell(0, 0))
    press(here, "Agent 8")
    press(here, "Start")
    here.page.mouse.click(*here.cell(2, 3))
    press(here, "Moves")
    here.drag(here.cell(5, 0, across=0.1), here.cell(5, 2))
    here.settle()
    first, *_, last = here.experiment.members
    assert set(first.policy.states) == {"r0c1", "r1c0", "r1c1", "r3c0", "r3c1", "r3c2"}
    policies, before = (federation_of(e).policies for e in (here.experiment, SHORT))
    assert last.start == "r2c3" and policies[8, 30:33].tolist() == [[0, 0, 0, 1]] * 3
    assert policies[8, :30] == pytest.approx(before[8, :30])
    assert (policies[1:8] == before[1:8]).all()


def test_agents_are_copied_removed_and_edited_together(visit):
    team = SHORT.replace(environment=CATALOGUE["Machine repair"], agents=2, team="specialists")
    here = visit(experiment=team, mode="team", agent="1")
    for name in ("Copy", "Copy", "Agent 0"):
        press(here, name)
    press(here, "Remove", click_count=2)
    assert [(x.action, x.weight) for x in here.experiment.policies] == [("fix", 1)] * 3
    press(here, "Agent 2", modifiers=["Shift"])
    here.page.mouse.click(*here.centre("worn, run", ".dot"))
    here.type_in("Agents to edit", "1")
    here.page.get_by_role("switch", name="On", exact=True).click()
    here.settle()
    assert federation_of(here.experiment).policies[:, 1].tolist() == [[1, 0], [0, 1], [1, 0]]
    assert here.experiment.off == (1,)


def test_in_a_large_team_a_map_stands_for_each_kind(visit):
    here = visit(experiment=SHORT.replace(agents=300, team="specialists"))
    expect(here.page.locator(".agents button")).to_have_count(4)
    press(here, "Agent 2")
    assert "75 agents" in here.text
    press(here, "Uniform")
    uniform = [k for k, p in enumerate(here.experiment.policies) if p.kind == "uniform"]
    assert uniform == list(range(2, 300, 4))


def test_a_small_graphs_labels_and_the_notes_can_be_read(visit):
    machine = SHORT.replace(environment=CATALOGUE["Machine repair"], agents=9, heterogeneity=0.5)
    here = visit(experiment=machine, mode="team", size=(1280, 640))
    press(here, "Add an agent")
    assert here.page.locator(".team-editor .inspector").evaluate(
        "box => box.scrollHeight <= box.clientHeight + 1"
    )
    crossed = here.page.locator(".team-editor svg").evaluate(
        """svg => [...svg.querySelectorAll('.action text')].filter(text => {
            const {x, y, width, height} = text.getBBox();
            return [...svg.querySelectorAll('.line')].some(line =>
                [...Array(50).keys()]
                    .map(i => line.getPointAtLength(line.getTotalLength() * i / 49))
                    .some(p => p.x > x && p.x < x + width && Math.abs(p.y - y - height / 2) < 6));
        }).map(text => text.textContent)"""
    )
    assert crossed == []


def test_an_agents_row_has_no_room_for_moves_that_do_not_exist(visit):
    names = {"states": ["low", "high"], "actions": ["charge", "work", "wait"], "gamma": 0.9}
    ends = fq.MDP.from_outcomes([0, 1, 1], [0, 1, 2], [1, 0, 1], [1, 1, 1], [0, 1, 0], **names)
    here = visit(experiment=SHORT.replace(environment=ends, agents=2), mode="team")
    shares = here.page.locator(".heat").evaluate("heat => heat.data[0].customdata")
    assert shares[0] == pytest.approx(federation_of(here.experiment).coverage.mu[0][ends.live])
