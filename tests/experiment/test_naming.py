"""The words for a change, and the names of runs that are shown together."""

import numpy as np
import pytest

import fedq_core as fq
from fedq_core.experiment import painting
from fedq_core.experiment.environments import CATALOGUE
from fedq_core.experiment.naming import Case, change_between, names
from fedq_core.runs import team_edits as edits
from tests.helpers import from_rows

BASE = fq.Experiment(steps=300, runs=2)
HALF = BASE.replace(focus=0.5)
ROWS = [(0, 0, 1, 0.5, 1), (0, 0, 0, 0.5, 0), (1, 0, 0, 1, 0)]


def painted(*cells, brush="#", on=BASE):
    strokes = [(row, column, brush) for row, column in cells]
    return on.replace(environment=painting.painted(on.environment, strokes, 0.5))


def table(rows=ROWS, **more):
    return BASE.replace(environment=from_rows(rows, **more))


WALL, UNIFORM = painted((1, 1)), edits.with_kind(BASE, [3], "uniform")
OWN_MOVES = edits.with_moves(BASE, [3], {0: [1, 0, 0, 0]})
CHANGES = [
    (BASE, painted(*((1, c) for c in range(5))), "5 more walls"),
    (WALL, BASE, "1 wall fewer"),
    (painted((1, 1), (2, 2)), painted((1, 2), (2, 2)), "a wall moved"),
    (WALL, painted((2, 2), (3, 3)), "the walls repainted"),
    (BASE, BASE.replace(map=["G" + "." * 5] + ["." * 6] * 5), "the goal moved"),
    (BASE, painted((5, 5)), "1 more wall and 1 goal fewer"),
    (BASE, painted((2, 3), brush="reward"), "a reward of 0.5 at r2c3"),
    (BASE, BASE.replace(environment=painting.resized(BASE.environment, 8)), "the grid at 8 × 6"),
    (BASE, BASE.replace(environment=CATALOGUE["RiverSwim"]), "RiverSwim"),
    (BASE, BASE.replace(environment=CATALOGUE["Cliff"]), "Cliff"),
    (BASE, table(), "your MDP of 2 states"),
    (table(), table([*ROWS[:2], (1, 0, 0, 1, 5)]), "0 in 1 paying 5"),
    (table(), table([(0, 0, 1, 0.1, 1), (0, 0, 0, 0.9, 0), ROWS[2]]), "other probabilities"),
    (table(), table([*ROWS, (2, 0, 0, 1, 0)]), "1 more state"),
    (table(), table(start=[1, 0]), "another start"),
    (BASE, BASE.replace(tau=1000), "τ = 1,000"),
    (BASE, BASE.replace(slip=0.3, K=4), "K = 4 and slip = 0.3"),
    (BASE, BASE.replace(slip=0.3, K=4, tau=5), "K = 4 and 2 other changes"),
    (BASE, fq.example("paper"), "the preset “The paper's Figure 3”"),
    (BASE, BASE.replace(eta=0.5), "η = 0.5"),
    (BASE, BASE.replace(etas={"imavg": 0.5}), "ImAvg's η = 0.5"),
    (BASE, BASE.replace(off=[2]), "agent 2 off"),
    (BASE.replace(off=[2, 4]), BASE, "agents 2 and 4 on again"),
    (BASE, BASE.replace(methods=[*BASE.methods, "pooled"]), "Pooled added"),
    (BASE, BASE.replace(q0=2), "Q₀ = 2"),
    (BASE, BASE.replace(team="specialists"), "action specialists"),
    (BASE, UNIFORM, "agent 3 acting uniformly"),
    (HALF, edits.with_kind(HALF, [3], "uniform"), "agent 3 acting uniformly"),
    (UNIFORM, BASE, "agent 3 keeping to 4 states"),
    (UNIFORM, UNIFORM.replace(K=4), "K = 4"),
    (BASE, edits.with_kind(BASE, range(9), "greedy"), "9 agents following Q* at ε = 0.2"),
    (BASE, edits.with_start(BASE, [1], "r5c0"), "agent 1 starting in r5c0"),
    (BASE, edits.with_pace(BASE, [1], 0.5), "agent 1 at pace 0.5"),
    (BASE, edits.without(BASE, [4]), "agent 4 removed"),
    (BASE, edits.with_another(BASE), "a new agent acting uniformly"),
    (
        OWN_MOVES,
        edits.with_moves(OWN_MOVES, [3], {7: [0, 1, 1, 0]}),
        "agent 3 moving 0 / 0.5 / 0.5 / 0 in r1c1",
    ),
]


@pytest.mark.parametrize(("before", "after", "words"), CHANGES, ids=[c[2] for c in CHANGES])
def test_a_change_is_put_into_words(before, after, words):
    assert change_between(Case(before), Case(after)) == words


def test_the_best_eta_is_a_change():
    assert change_between(Case(BASE), Case(BASE, True)) == "best η"
    assert change_between(Case(BASE, True), Case(BASE)) == "η = 0.15"


def test_every_setting_is_named_when_it_changes():
    for name, setting in BASE.settings().items():
        value = next(x for x in (*setting.stops, 1) if x != BASE.value(name))
        after = Case(BASE.replace(**{name: value}))
        assert change_between(Case(BASE), after) == names([Case(BASE), after])[1], name


@pytest.mark.parametrize(
    ("experiments", "expected"),
    [
        ([BASE.replace(tau=10), BASE.replace(tau=1000)], ["τ = 10", "τ = 1,000"]),
        ([BASE.replace(slip=0.2, K=4), BASE], ["K = 4, slip = 0.2", "K = 9, slip = 0.1"]),
        ([BASE.replace(etas={"eqavg": 0.5}), BASE], ["η = 0.5 / 0.15 / 0.15", "η = 0.15"]),
        ([BASE.replace(off=[3]), BASE], ["without agent 3", "all agents"]),
        ([BASE.replace(exact_targets=True), BASE], ["exact targets", "no exact targets"]),
        ([BASE, WALL, painted((2, 2))], ["no walls", "wall at r1c1", "wall at r2c2"]),
        ([WALL, painted((1, 1), (2, 2))], ["1 wall", "2 walls"]),
        (
            [BASE.replace(map=["G" + "." * 5] + ["." * 6] * 5), BASE],
            ["goal at r0c0", "goal at r5c5"],
        ),
        ([BASE.replace(methods=["eqavg", "imavg"]), BASE], ["without Alone", "with Alone"]),
        ([BASE, UNIFORM], ["territories", "agent 3 acting uniformly"]),
        ([OWN_MOVES, UNIFORM], ["agent 3 following its own moves", "agent 3 acting uniformly"]),
        ([table(), table([*ROWS[:2], (1, 0, 0, 1, 5)])], ["0 in 1 paying 0", "0 in 1 paying 5"]),
        (
            [BASE, *(BASE.replace(environment={"kind": "riverswim", "states": n}) for n in (4, 8))],
            ["Open field", "RiverSwim, states = 4", "RiverSwim, states = 8"],
        ),
        ([BASE, BASE], ["", ""]),
    ],
)
def test_runs_are_named_by_what_differs(experiments, expected):
    assert names([Case(each) for each in experiments]) == expected


def test_any_runs_are_told_apart_by_words_and_not_by_numbers():
    pool, rng = (
        list(dict.fromkeys(e for change in CHANGES for e in change[:2])),
        np.random.default_rng(0),
    )
    for _ in range(60):
        cases = [Case(pool[i]) for i in rng.choice(len(pool), rng.integers(2, 8), replace=False)]
        found = names(cases)
        assert len(set(found)) == len(cases) and not any(x.endswith(")") or not x for x in found)
        assert change_between(*cases[:2]) != "that change"


def test_a_team_too_large_to_build_is_named_without_building_it():
    huge = BASE.replace(environment={"kind": "garnet", "states": 10**6, "actions": 10**4})
    own = huge.replace(policies=[{"kind": "uniform"}] * 9)
    assert names([Case(huge), Case(own)]) == ["territories", "your team"]
