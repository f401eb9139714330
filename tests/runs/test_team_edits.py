"""Editing a team and an MDP loses nothing, in the history and in files."""

import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fedq_core as fq
from fedq_core.base.words import readable
from fedq_core.experiment.drafts import Draft
from fedq_core.experiment.environments import CATALOGUE, Grid
from fedq_core.experiment.history import EditorState, History
from fedq_core.explain.idle import why_idle
from fedq_core.figures.team_editor import about_agent, team_editor
from fedq_core.formats import policy_table
from fedq_core.formats.answers import Answers
from fedq_core.formats.files import WRITERS, read_files
from fedq_core.markov.mdp import MDP
from fedq_core.runs import import_export, team_edits
from fedq_core.runs.federation import build_environment, federation_of
from tests.helpers import SAMPLES, awkward_mdp

SEEDS = st.integers(0, 10**6)
ROOM = Grid(map=["S.#", ".H.", "..G"], episodic=True, cell_rewards=[(1, 0, 0.5)], slip=0.2)


def models(seed, count=3):
    mdp = awkward_mdp(seed)
    shared = {"states": mdp.states, "actions": mdp.actions, "gamma": 0.9, "start": mdp.start}
    return [
        MDP.from_outcomes(*mdp.outcomes[:4], k + mdp.reward, mdp.ends, **shared)
        for k in range(count)
    ]


def some_experiment(rng):
    worlds = [ROOM, CATALOGUE["Recycling robot"], awkward_mdp(rng.randrange(99)), models(1)]
    layers = fq.Experiment.load(SAMPLES / "experiment-v1.json")
    fresh = fq.Experiment(
        environment=rng.choice(worlds),
        team=rng.choice(["territories", "specialists", "random", "greedy"]),
        agents=rng.randint(1, 6),
        focus=rng.choice([0, 0.35, 1]),
    )
    return rng.choice([layers, fresh, fresh, fresh])


def edited(e, rng):
    mdp = build_environment(e).mdp
    agents = rng.sample(range(e.agents), rng.randint(1, min(2, e.agents)))
    state = rng.choice(np.flatnonzero(~mdp.terminal).tolist())
    edit = rng.choice(
        [
            lambda: team_edits.with_kind(e, agents, rng.choice(list(team_edits.KINDS))),
            lambda: team_edits.with_setting(
                e, agents, rng.choice(["pull", "weight", "epsilon"]), 0.3
            ),
            lambda: team_edits.with_moves(e, agents, {state: [rng.random() for _ in mdp.actions]}),
            lambda: team_edits.with_territory(e, agents, [mdp.states[state]], rng.random() < 0.6),
            lambda: team_edits.with_start(e, agents, rng.choice([None, mdp.states[state]])),
            lambda: team_edits.switched(e, agents, rng.random() < 0.5),
            lambda: team_edits.with_another(e, rng.choice([None, agents[0]])),
            lambda: team_edits.without(e, agents),
            lambda: e.replace(agents=rng.randint(1, 7), focus=rng.random()),
        ]
    )
    try:
        return edit()
    except fq.InputError:  # no agent would be left
        return e


def some_team(seed):
    e = some_experiment(rng := random.Random(seed))
    for _ in range(rng.randrange(6)):
        e = edited(e, rng)
    return e


@given(SEEDS)
def test_any_edits_and_as_many_undos_restore_the_start(seed):
    rng = random.Random(seed)
    history = History(start := EditorState(some_experiment(rng)))
    for _ in range(count := rng.randrange(15)):
        editor_state, e = history.now, history.now.experiment
        draft = editor_state.draft or Draft.of(e.environment, build_environment(e).mdp)
        rows = [row for row in draft.rows if rng.random() < 0.9]
        drafts = [Draft(), draft.replace(rows=rows), draft.replace(rows=rows).normalised()]
        is_team = rng.random() < 0.5
        history.record(
            editor_state.with_experiment(edited(e, rng))
            if is_team
            else editor_state.with_draft(rng.choice(drafts))
        )
    end = history.now
    for _ in range(count):
        history.undo()
    assert history.now == start
    for _ in range(count):
        history.redo()
    assert history.now == end


@given(SEEDS)
def test_changing_one_agent_changes_no_other(seed):
    e = some_team(seed)
    before = federation_of(e)
    for after, kept in (
        (team_edits.with_kind(e, [0], "softmax"), slice(1, e.agents)),
        (team_edits.with_another(e, 0), slice(e.agents)),
    ):
        assert fq.Experiment.from_json(after.to_json()) == after
        assert federation_of(after).policies[kept] == pytest.approx(
            before.policies[kept], abs=1e-12
        )
        assert federation_of(after).starts[kept] == pytest.approx(before.starts[kept], abs=1e-12)
    copied = team_edits.with_another(e, 0)
    assert federation_of(copied).policies[-1] == pytest.approx(before.policies[0], abs=1e-12)
    moved_up = federation_of(team_edits.without(copied, [0])).policies[:-1]
    assert moved_up == pytest.approx(before.policies[1:], abs=1e-12)


@given(SEEDS)
def test_the_editor_shows_what_runs_and_focus_runs_down_to_one(seed):
    e = team_edits.with_another(some_team(seed)).replace(focus=1, off=())
    federation = federation_of(e)
    for k in range(e.agents):
        lead = team_editor(e, federation, [k])["lead"]
        assert lead["policy"] == pytest.approx(federation.policies[k].ravel(), abs=1e-6)
        assert lead["starts"] == np.flatnonzero(federation.starts[k]).tolist()
    if federation.world_gaps is None:
        assert federation_of(e.replace(focus=0)).coverage.c_het == pytest.approx(1)


@given(SEEDS, st.sampled_from(list(WRITERS)))
def test_whatever_is_exported_reopens_with_the_same_optimum_and_shares(seed, ending):
    e = some_team(seed).replace(world_heterogeneity=0)
    found = read_files([import_export.mdp_file(e, ending)], Answers(model="all"))
    other = fq.Experiment(environment=import_export.environment_in(found), gamma=found.mdp.gamma)
    assert other.environment == e.environment
    file = policy_table.read(import_export.team_file(e), found.mdp, Answers())
    again, then = federation_of(import_export.with_team_file(other, file, [0])[0]), federation_of(e)
    assert again.coverage.mu == pytest.approx(then.coverage.mu, rel=1e-9)
    np.testing.assert_allclose(again.team.optimum.q, then.team.optimum.q)


def test_a_grids_file_whose_rows_were_edited_opens_as_those_rows():
    data = import_export.mdp_file(fq.Experiment(environment=ROOM), ".csv").replace(
        b",0.5,0\r", b",9,0\r"
    )
    world = import_export.environment_in(read_files([data], Answers()))
    assert world.kind == "table" and world.build(0.9)[0].reward.max() == 9


@pytest.mark.parametrize("ending", WRITERS)
def test_the_library_saves_several_models(ending, tmp_path):
    fq.save_mdp(saved := models(2), path := tmp_path / f"models{ending}")
    assert [mdp.digest for mdp in fq.load_models(path)] == [mdp.digest for mdp in saved]


def test_each_agent_names_its_model_and_unused_models_are_reported():
    e = fq.Experiment(environment=models(1), agents=2)
    for k in range(2):
        assert f"in model {k}." in about_agent(e, federation_of(e), k)[0]
    assert "only the first 2 of the 3 models" in federation_of(e).notes[0]


@pytest.mark.parametrize(
    ("column", "changed"),
    [("2", [2]), ("North", [5]), ("1 3", [1, 3]), ("1 2", [1, 2]), ("0 1", [0, 1])],
)
def test_a_policy_file_goes_to_the_agents_that_it_names(column, changed):
    e = fq.Experiment(environment=CATALOGUE["Recycling robot"], team="random", agents=6)
    rows = [f"{k},{state},wait" for k in column.split() for state in ("high", "low")]
    text = "\n".join(["agent,state,action", *rows]).encode()
    after, _ = import_export.with_team_file(
        e, policy_table.read(text, build_environment(e).mdp, Answers()), [5]
    )
    differs = (federation_of(after).policies != federation_of(e).policies).any(axis=(1, 2))
    assert np.flatnonzero(differs).tolist() == changed


def test_an_agents_absence_is_what_switching_it_off_does():
    e = fq.example("blessing")
    for k in range(e.agents):
        without = federation_of(e.replace(off=[k])).coverage
        lost, rarest = without.uncovered.sum(), readable(without.mu_avg, 2)
        cost = f"{lost} moves would go untried" if lost else f"μ_avg would be {rarest}"
        assert about_agent(e, federation_of(e), k)[0].endswith(f"Without it, {cost}.")


@given(SEEDS)
def test_a_setting_that_is_said_to_have_no_effect_has_none(seed):
    rng = random.Random(seed)
    e = some_team(seed).replace(
        methods=[rng.choice(["imavg", "alone", "fedsynq"])], steps=60, runs=1, tau=20
    )
    ends = next(iter(fq.run(e).results.values())).q
    for name, setting in e.settings().items():
        if why_idle(e, name):
            other = e.replace(**{name: 1 if name == "faulty" else rng.choice(setting.stops or [5])})
            np.testing.assert_allclose(
                next(iter(fq.run(other).results.values())).q, ends, atol=1e-9
            )


@pytest.mark.parametrize("dial", ["heterogeneity", "focus"])
def test_a_dial_says_when_it_is_idle(dial):
    for changes, idle in (
        ({}, False),
        ({dial: 0}, False),
        ({"agents": 1}, True),
        ({"policies": [{"kind": "uniform"}] * 3}, True),
    ):
        federation_of(e := fq.Experiment(**changes))
        assert bool(why_idle(e, dial)) == idle
