import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fedq_core as fq
from fedq_core.experiment import painting
from fedq_core.experiment.address import read_address
from fedq_core.experiment.drafts import Draft
from fedq_core.experiment.environments import CATALOGUE, Grid, Table
from fedq_core.experiment.history import EditorState
from fedq_core.experiment.links import link_tokens
from fedq_core.runs.federation import build_environment, federation_of
from tests.helpers import awkward_mdp

MACHINE = fq.Experiment(environment=CATALOGUE["Machine repair"], agents=3)


def draft_of(experiment):
    return Draft.of(experiment.environment, build_environment(experiment).mdp)


def with_cells(draft, cells):
    rows = [[cells.get((i, c), x) for c, x in enumerate(row)] for i, row in enumerate(draft.rows)]
    return draft.replace(rows=rows)


@given(st.integers(0, 10**6))
def test_an_untouched_draft_is_its_mdp(seed):
    draft = Draft.of(Table.of(mdp := awkward_mdp(seed)), mdp)
    again = draft.table.build(mdp.gamma)[0]
    query, _ = link_tokens(EditorState(MACHINE, draft))
    assert not draft.problem and read_address(query).draft == draft
    assert fq.solve(again).v == pytest.approx(fq.solve(mdp).v)
    assert again.start == pytest.approx(mdp.start)


def test_a_draft_marks_its_faulty_rows_and_leaves_the_experiment_alone():
    half = with_cells(draft_of(MACHINE), {(0, 3): "0.2", (2, 4): "much", (5, 1): ""})
    assert half.faults == {
        0: "sums to 0.5",
        1: "sums to 0.5",
        2: "needs a number as its reward",
        5: "needs a state, an action and a next state",
    }
    assert list(half.normalised().faults) == [2, 5]
    editor_state = EditorState(MACHINE).with_draft(half)
    assert editor_state.experiment == MACHINE and editor_state.is_unfinished
    assert editor_state.with_experiment(MACHINE.replace(tau=3)).draft == half


def test_a_draft_is_kept_only_for_what_its_mdp_cannot_hold():
    assert (
        EditorState(MACHINE).with_draft(with_cells(draft_of(MACHINE), {(0, 3): "70%"})).draft
        is None
    )
    marked = Draft(states=[("a", 0, 0, 1)], rows=[("a", "go", "a", "1", "", False)])
    assert EditorState(MACHINE).with_draft(marked).draft.states == marked.states


def test_the_team_follows_new_names():
    table = {"kind": "table", "actions": ["run", "fix"], "rows": [["good", [0.2, 0.8]]]}
    policies = [table, {"kind": "territory", "states": ["good"]}, {"kind": "uniform"}]
    before = MACHINE.replace(policies=policies, starts=[None, None, "good"])
    draft = draft_of(before)
    rows = [["new" if cell == "good" else cell for cell in row] for row in draft.rows]
    rows[2][1] = "rest"
    states = [("new", *draft.states[0][1:]), *draft.states[1:]]
    changed = draft.replace(states=states, rows=rows)
    broken = with_cells(changed, {(0, 3): ""}).replace(renamed=[("good", "new")])
    editor_state = (
        EditorState(before)
        .with_draft(broken)
        .with_draft(changed.replace(renamed=[("new", "fix", "rest")]))
    )
    now, then = federation_of(editor_state.experiment), federation_of(before)
    assert now.coverage.mu.sum(axis=2) == pytest.approx(then.coverage.mu.sum(axis=2))
    assert np.array_equal(now.starts, then.starts) and now.policies[0, 0].tolist() == [0.2, 0, 0.8]


def with_action_renamed(experiment, state, old, new):
    draft = draft_of(experiment)
    rows = [(row[0], new, *row[2:]) if row[:2] == (state, old) else row for row in draft.rows]
    changed = draft.replace(rows=rows, renamed=[(state, old, new)])
    return EditorState(experiment).with_draft(changed).experiment


@pytest.mark.parametrize("policy", [{"kind": "action", "action": "fix"}, {"kind": "random"}])
def test_an_action_renamed_in_one_state_changes_no_agent(policy):
    before = MACHINE.replace(policies=[policy])
    after = with_action_renamed(before, "good", "fix", "rest")
    now, then = federation_of(after), federation_of(before)
    assert now.built.mdp.actions == (*then.built.mdp.actions, "rest")
    assert now.policies[0, 1:, :2] == pytest.approx(then.policies[0, 1:])
    assert now.policies[0, 0, [0, 2]] == pytest.approx(then.policies[0, 0])


def test_an_agent_follows_the_new_name_of_an_action_that_one_state_has():
    robot = fq.Experiment(environment=CATALOGUE["Recycling robot"])
    before = robot.replace(policies=[{"kind": "action", "action": "recharge"}])
    assert with_action_renamed(before, "low", "recharge", "dock").policies[0].action == "dock"


def test_painting():
    grid = painting.painted(
        Grid(map=["...", "..G"]), [(0, 0, "#"), (1, 2, "reward"), (9, 9, "S")], 2
    )
    assert (grid.map, grid.cell_rewards) == (("#..", "..."), ((1, 2, 2),))
    assert painting.with_map(grid, ["...", "..."]).cell_rewards == grid.cell_rewards
    assert painting.with_map(grid, ["#..", "..H"]).cell_rewards == ()
    smaller = painting.resized(grid, 3, 2)
    assert (smaller.map, smaller.cell_rewards) == (("#.", "..", ".."), ())


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Forest management", [26.244, 29.484, 33.484]),  # as MDPtoolbox's manual prints them
        ("Recycling robot", np.linalg.solve([[0.28, -0.18], [-0.9, 1]], [2, 0])),
    ],
)
def test_the_classics(name, values):
    assert fq.solve(CATALOGUE[name].build(0.9)[0]).v == pytest.approx(values)
