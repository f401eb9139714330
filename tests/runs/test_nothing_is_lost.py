"""What was made by hand outlasts the edits that seem to replace it."""

import numpy as np
import pytest

import fedq_core as fq
from fedq_core.experiment import painting
from fedq_core.experiment.drafts import Draft
from fedq_core.experiment.earlier import MOST_KEPT, Earlier
from fedq_core.experiment.environments import CATALOGUE
from fedq_core.experiment.history import EditorState, History
from fedq_core.explain.beyond import switched_on
from fedq_core.figures.explore import TableHistory
from fedq_core.figures.team_editor import about_agent
from fedq_core.formats.answers import Answers
from fedq_core.formats.files import EVERY_MODEL, WRITERS, read_files
from fedq_core.runs import import_export
from fedq_core.runs import team_edits as edits
from fedq_core.runs.federation import build_environment, federation_of
from tests.runs.test_team_edits import models

BASE = fq.Experiment(steps=100, runs=1)
TYPED = edits.with_moves(BASE, [2], {21: [0.1, 0.2, 0.3, 0.4]})  # in r3c3


def painted(e, *cells, brush="#"):
    strokes = [(row, column, brush) for row, column in cells]
    return e.replace(environment=painting.painted(e.environment, strokes, 0))


MAZE = painted(BASE, (1, 1), (1, 2), (4, 4))


def same_agents(a, b):
    a, b = federation_of(a), federation_of(b)
    return np.allclose(a.policies, b.policies) and np.allclose(a.starts, b.starts)


@pytest.mark.parametrize("detour", sorted(edits.KINDS))
def test_a_table_and_a_territory_come_back_after_any_other_kind(detour):
    grown = edits.with_territory(BASE, [2], ["r3c3"], True)
    for made, kind in ((TYPED, "table"), (grown, "territory")):
        away = fq.Experiment.from_json(edits.with_kind(made, [2], detour).to_json())
        back = edits.with_kind(edits.without(away, [0]), [1], kind)
        assert same_agents(back, edits.without(made, [0]))


def test_a_table_comes_back_after_a_click_of_the_territory_tool():
    clicked = edits.with_territory(TYPED, [2], ["r0c0"], True)
    assert same_agents(edits.with_kind(clicked, [2], "table"), TYPED)


def test_a_territory_made_into_a_table_starts_where_it_did():
    table = edits.with_kind(BASE, [4], "table")
    assert same_agents(table, BASE)
    assert edits.members(edits.with_kind(table, [4], "territory")) == edits.members(BASE)


def test_a_row_outlasts_a_wall_on_its_state():
    walled = edits.with_moves(painted(TYPED, (3, 3)), [2], {0: [1, 0, 0, 0]})
    policy = federation_of(painted(walled, (3, 3), brush=".")).policies[2]
    assert policy[21] == pytest.approx([0.1, 0.2, 0.3, 0.4]) and policy[0, 0] == 1


def test_an_agent_in_reserve_stays_off_and_slow():
    team = edits.with_pace(edits.switched(TYPED, [2], False), [2], 0.5)
    for change, place in ((edits.with_another, 3), (lambda e: edits.without(e, [0]), 1)):
        after = change(team.replace(agents=2)).replace(agents=4)
        assert after.off == (place,) and np.flatnonzero(after.paces < 1).tolist() == [place]
        assert edits.members(after)[place] == edits.members(TYPED)[2]


@pytest.mark.parametrize(
    "settings",
    [
        {"environment": models(1)},
        {"world_heterogeneity": 1},
        {"environment": CATALOGUE["RiverSwim"], "world_heterogeneity": 1},
    ],
)
def test_an_agent_keeps_its_world(settings):
    def worlds(e):
        team = federation_of(e).team
        return [team.worlds[number].digest for number in team.world]

    first, second, third = worlds(three := BASE.replace(agents=3, **settings))
    assert len({first, second, third}) == 3
    assert worlds(two := edits.without(three, [0])) == [second, third]
    assert worlds(edits.with_another(two, 0)) == [second, third, second]
    assert worlds(edits.with_another(two)) == [second, third, first]
    assert len(set(worlds(two.replace(environment=models(2), agents=3)))) == 3


@pytest.mark.parametrize("ending", WRITERS)
def test_models_keep_their_names(ending):
    rows = "model,state,action,next_state,probability,reward\nNorth,a,go,a,1,1\nSouth,a,go,a,1,2"
    world = import_export.environment_in(
        read_files([rows.encode()], Answers(gamma=0.9, model=EVERY_MODEL))
    )
    saved = import_export.mdp_file(BASE.replace(environment=world), ending)
    again = import_export.environment_in(read_files([saved], Answers(model=EVERY_MODEL)))
    assert [again.model_name(k) for k in range(3)] == ["North", "South", "North"]
    alone = edits.without(BASE.replace(environment=again, agents=2), [0])
    assert "in model South" in about_agent(alone, federation_of(alone), 0)[0]


@pytest.mark.parametrize("strength", [0, 0.5])
@pytest.mark.parametrize(
    "world", [*(x for name, x in CATALOGUE.items() if name != "Taxi"), models(1), models(1)[:1] * 2]
)
def test_different_worlds_are_named_exactly_where_they_differ(world, strength):
    e = BASE.replace(environment=world, world_heterogeneity=strength, agents=2)
    words, undo = switched_on(e).get("world_heterogeneity", ("", {}))
    assert (words == "different worlds") == bool(federation_of(e).world_gaps)
    answer = TableHistory(fq.run(e)).timeline()["answer"]
    assert ("mean world" in answer) == (words == "different worlds")
    assert not federation_of(e.replace(**undo)).world_gaps


def earlier_after(first, *others):
    state = EditorState(first)
    for experiment in others:
        state = state.with_experiment(experiment)
    return state.earlier


@pytest.mark.parametrize(
    "other",
    [
        BASE,
        fq.example("paper"),
        MAZE.replace(environment=painting.resized(MAZE.environment, 3)),
        MAZE.replace(environment=CATALOGUE["Four rooms"]),
    ],
)
def test_a_maze_that_is_replaced_or_cut_is_kept(other):
    assert earlier_after(MAZE, other).worlds == (MAZE.environment,)


def test_a_maze_is_kept_when_it_becomes_a_table_and_so_is_an_unfinished_draft():
    draft = Draft.of(MAZE.environment, build_environment(MAZE).mdp)
    assert EditorState(MAZE).with_draft(draft).earlier.worlds == (MAZE.environment,)
    unfinished = draft.replace(rows=draft.rows[1:])
    assert EditorState(MAZE, unfinished).afresh(MAZE).earlier.drafts == (unfinished,)


def test_a_drag_that_cuts_a_maze_keeps_it_once():
    history = History(EditorState(MAZE))
    for rows in (5, 4, 3, 6):
        now = history.now.experiment
        cut = now.replace(environment=painting.resized(now.environment, rows))
        history.record(history.now.with_experiment(cut), "drag")
    assert history.now.earlier.worlds == (MAZE.environment,)


def test_a_team_that_is_replaced_is_kept():
    other = TYPED.replace(team="territories")
    uniform = edits.with_kind(TYPED, [2], "uniform")
    for steps in (
        [other, edits.with_kind(other, [0], "uniform")],
        [fq.example("paper")],
        [edits.without(TYPED, [2])],
        [uniform, edits.with_moves(uniform, [2], {0: [1, 0, 0, 0]})],
    ):
        (team,) = earlier_after(TYPED, *steps).teams
        assert same_agents(edits.with_kind(team.given_to(BASE), [2], "table"), TYPED)


def test_edits_keep_nothing_and_the_rest_is_bounded():
    typed_again = edits.with_moves(TYPED, [2], {0: [1, 0, 0, 0]})
    assert earlier_after(BASE, MAZE, painted(MAZE, (0, 0)), MAZE.replace(slip=0)) == Earlier()
    assert earlier_after(BASE, TYPED, typed_again, edits.with_another(typed_again)) == Earlier()
    mazes = [e for i in range(20) for e in (painted(BASE, divmod(i, 6)), BASE)]
    assert len(earlier_after(*mazes).worlds) == MOST_KEPT
