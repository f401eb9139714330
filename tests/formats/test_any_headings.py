"""Random tables under random headings, and as spreadsheets save them, are never misread."""

import csv
import io
import random
from collections import Counter

import numpy as np
import pytest

import fedq_core as fq
from fedq_core.formats import policy_table
from fedq_core.formats.answers import Answers, Question
from fedq_core.formats.files import read_files
from tests.files import read, workbook

HEADINGS = {
    "state": ["state", "S", "obs", "Observations", "état", "Zustand", "状态", "where"],
    "action": ["action", "a", "Actions", "choix", "Aktion", "动作", "u"],
    "next_state": ["next_state", "s_", "obs2", "New state", "suivant", "Folgezustand", "then"],
    "probability": ["probability", "p", "Probs", "W", "вероятность", "weight"],
    "reward": ["reward", "r", "Rewards", "gain", "Belohnung", "points"],
    "done": ["done", "dones", "terminals", "fin", "Ende", "over", "d"],
    "count": ["count", "n", "Anzahl"],
    None: ["weather", "note", "Bemerkung"],
}
FLAGS = [("0", "1"), ("False", "True"), ("FALSCH", "WAHR"), ("0.000e+00", "1.000e+00"), ("", "x")]


def random_outcomes(rng):
    """With whole weights. The last state may be terminal."""
    S, A, name = (
        rng.randint(3, 6),
        rng.randint(1, 3),
        rng.choice([str, "s{}".format, "({}, 0)".format]),
    )
    return [
        (
            name(s),
            "abc"[a],
            name(after),
            rng.randint(1, 9),
            rng.randint(-9, 9) / 2,
            rng.random() < 0.15,
        )
        for s in range(S - rng.randint(0, 1))
        for a in range(A)
        for after in rng.sample(range(S), rng.randint(1, 3))
    ]


def walk(outcomes, rng):
    """Of over 60 steps. It stops where it has been before."""
    rows, state = [], outcomes[0][0]
    while len(rows) < 200:
        rows.append(row := rng.choice([each for each in outcomes if each[0] == state]))
        ends = row[5] or all(each[0] != row[2] for each in outcomes)
        rows[-1], state = (*row[:3], 1, row[4], ends), outcomes[0][0] if ends else row[2]
        if len(rows) > 60 and any(each[0] == state for each in rows):
            break
    return rows


def values_of(rows):
    """By value iteration, with the weights as frequencies."""
    total, v = Counter(), Counter()
    for state, action, _, weight, *_ in rows:
        total[state, action] += weight
    for _ in range(40):
        q = Counter()
        for state, action, after, weight, reward, ends in rows:
            q[state, action] += (
                weight / total[state, action] * (reward + 0.5 * v[after] * (not ends))
            )
        v = Counter({s: max(x for (t, _), x in q.items() if t == s) for s, _ in q})
    return v, total


def answered(data, roles):
    """Answer as one who knows the file, but only what is asked."""
    answers, asked = Answers(0.5), 0
    while True:
        try:
            return read_files([data], answers).mdp, asked
        except Question as question:
            asked += 1
            assert question.option == "columns" and asked < 12, question
            true = {f"{heading}={role or 'none'}" for heading, role in roles.items()}
            true |= {choice.replace("=done", "=terminated") for choice in true}
            offered = [choice for choice in question.choices if choice in true]
            (heading, *_) = question.headings
            answers = answers.given("columns", (offered or [f"{heading}={roles[heading]}"])[0])


@pytest.mark.parametrize("kind", ["model", "log", "counts"])
def test_any_headings_in_any_order_are_read_exactly_or_asked_about(kind):
    questions = []
    for seed in range(80):
        rng = random.Random(seed)
        rows = random_outcomes(rng)
        rows = walk(rows, rng) if kind == "log" else rows
        if kind == "counts":
            rows = [(*row[:5], row[5] or all(x[0] != row[2] for x in rows)) for row in rows]
        (v, total), flags = values_of(rows), rng.choice(FLAGS)
        state, action, after, weight, reward, ends = zip(*rows, strict=True)
        columns = {"state": state, "action": action, "next_state": after, "reward": reward}
        columns["done"] = [flags[each] for each in ends]
        if kind == "model":
            columns["probability"] = [row[3] / total[row[:2]] for row in rows]
        elif kind == "counts":
            columns["count"] = weight
        if rng.random() < 0.5:
            columns[None] = rng.choices(["sun", "rain", "fog"], k=len(rows))
        order = rng.sample(list(columns), len(columns))
        choices = 3 if seed % 4 == 0 else None  # usual ones
        roles = {rng.choice(HEADINGS[role][:choices]): role for role in order}
        writer = csv.writer(text := io.StringIO(), delimiter=rng.choice(",;\t"))
        writer.writerows([list(roles), *zip(*map(columns.get, order), strict=True)])

        mdp, asked = answered(text.getvalue().encode(), roles)
        found = dict(zip(mdp.states, fq.solve(mdp).v, strict=True))
        assert found == pytest.approx({s: v[s] for s in {*state, *after}}, abs=1e-8), seed
        questions.append(asked)
    assert max(questions) > 3 and (kind == "counts" or sum(questions[::4]) <= 2)


def savings(rows):
    """The same cells, as spreadsheets in several countries save them."""

    def text(rows, delimiter=",", **more):
        csv.writer(file := io.StringIO(), delimiter=delimiter, **more).writerows(rows)
        return file.getvalue()

    def german(cell):
        is_flag = isinstance(cell, bool)
        return (
            ("FALSCH", "WAHR")[cell]
            if is_flag
            else f"{cell}".replace(".", ",")
            if isinstance(cell, float)
            else cell
        )

    width = len(rows[0])
    titled = [["Week 3: the cliff"] + [None] * (width - 1), [None] * width, *rows]
    yield text(rows).encode("utf-8-sig")
    yield text(rows, lineterminator="\r").encode()
    yield text(rows, quoting=csv.QUOTE_ALL).encode()
    yield text(rows, "\t").encode("utf-16")
    yield ("sep=;\r\n" + text([map(german, row) for row in rows], ";")).encode("cp1252")
    yield text(titled).encode()
    yield workbook(sheet=rows)
    yield workbook(about=[["Nothing here"]], sheet=[[], *([None, *row] for row in titled)])


TABLE = [
    ["From", "Action", "To", "Probability", "Cost", "Done"],
    ["café, left", "go", 2, 0.25, 1.5, False],
    ["café, left", "go", "café, left", 0.75, 0, True],
    [2, "go", 2, 1, 0.125, False],
    [2, "wait", "café, left", 1, 2, False],
]
STEPS = [
    ["agent", "state", "action", "reward", "next_state", "done"],
    ["A", 1, 0, 0.5, 2, False],
    ["B", 2, 1, 1.5, None, True],
    ["A", 2, 0, 0, 1, False],
]


@pytest.mark.parametrize(
    ("rows", "v"),
    [
        (TABLE, [-0.375 - 0.125 * 0.25, -0.25]),
        (STEPS, [1.25, 1.5]),
        ([["S", None, "#"], ["#", None, "#"], ["#", None, "G"]], [1 / 8, 1 / 4, 1 / 2, 1, 0]),
        ([["S", "#"], [None, None], ["#", "G"]], [1 / 4, 1 / 2, 1, 0]),
        ([["S", ".", "#"], ["H", None, "G"]], [1 / 4, 1 / 2, 0, 1, 0]),
    ],
)
def test_a_table_a_log_or_a_map_however_it_is_saved(rows, v):
    found = [read(data, gamma=0.5) for data in savings(rows)]
    assert len({mdp.digest for mdp in found}) == 1 and fq.solve(found[0]).v == pytest.approx(v)


def test_a_policy_however_it_is_saved():
    mdp = read(workbook(mdp=TABLE), gamma=0.5)
    for data in savings([["State", "Go", "Wait"], [2, 0.25, 0.75], ["café, left", 1, None]]):
        assert policy_table.read(data, mdp, Answers()).policies.tolist() == [[[1, 0], [0.25, 0.75]]]


def test_a_random_map_never_loses_a_cell():
    rng = np.random.default_rng(0)
    for _ in range(30):
        grid = rng.choice(list("  #H"), rng.integers(2, 6, 2))
        grid[0, 0], grid[-1, -1] = "S", "G"
        lines, cells = list(map("".join, grid)), [[x.strip() for x in row] for row in grid.tolist()]
        forms = ["\n".join(lines), "My maze\n\n" + "\n".join(map(str.rstrip, lines))]
        forms += [
            "\n".join(map(",".join, cells)),
            workbook(m=[[x or None for x in row] for row in cells]),
        ]
        expected = tuple(line.replace(" ", ".") for line in lines)
        for form in forms:
            data = form if isinstance(form, bytes) else form.encode()
            assert read_files([data], Answers(0.9)).drawing["map"] == expected, form
