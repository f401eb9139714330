"""Files that are easily misread: each gives its right values, or its question. γ is 0.9."""

import itertools
import json
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from scipy import io as matlab

import fedq_core as fq
from benchmarks import baseline
from fedq_core import cli
from fedq_core.formats import axes, documents, headers
from fedq_core.formats.answers import Question
from tests.files import HEAD, P, R, read, saved, workbook

CASES = Path(__file__).parent / "cases"
LOG = "state,action,reward,next_state"
CROSS = [0.729, 0.81, 0.81, 0.9, 1, 1, 0]


def values(content, **answers):
    return fq.solve(read(content, gamma=0.9, **answers)).v


@pytest.mark.parametrize(
    ("name", "v"),
    [
        ("log_dones.csv", [0.9, 1]),
        ("arrays_start_terminal.npz", [0.9, 1, 0]),
        ("map_empty_cells.csv", [0.729, 0.81, 0.9, 1, 0]),
        ("map_blank_row.txt", CROSS),
        ("map_semicolons.csv", CROSS),
        ("log_plural_headings.csv", [1.8, 2, 0]),
        ("log_three_flags.csv", [9, 10, 0]),
        ("table_s_underscore.csv", [9, 10]),
        ("log_savetxt.csv", [0.9, 1, 0]),
        ("log_no_next_when_done.csv", [0.9, 1]),
        ("workspace_with_string.mat", [20.8607, 17.4758, 16.7747]),
    ],
)
def test_an_ordinary_file_opens_with_no_question(name, v):
    assert fq.solve(fq.load_mdp(CASES / name, 0.9)).v == pytest.approx(v, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "question", "answer", "v"),
    [
        *(
            ("log_time_limit_in_done.csv", "3 episodes at step 3", {"columns": {"done": role}}, v)
            for role, v in (
                ("done_or_truncated", [2 / 3.1, 0]),
                ("truncated", [2 / 3.1, 0]),
                ("terminated", [2 / 5.8, 0]),
            )
        ),
        ("next_state_first.npz", "'SAS' or 'NAS'", {"order": "NAS"}, [6.7695, 7.7097, 8.7805, 10]),
        ("labels_spacing.csv", r"'\(0,1\)' and '\(0, 1\)'", {"labels": "same"}, [0.9, 1, 0]),
        ("log_agent_case.csv", "'south' and 'South'", {"labels": "same"}, [1 / 0.19, 0.9 / 0.19]),
    ],
)
def test_a_doubt_is_asked_and_its_answer_is_followed(name, question, answer, v):
    with pytest.raises(Question, match=question):
        fq.load_mdp(CASES / name, 0.9)
    assert fq.solve(fq.load_mdp(CASES / name, 0.9, **answer)).v == pytest.approx(v, abs=1e-4)


def test_agents_that_differ_in_case():
    mdp = fq.load_mdp(path := CASES / "log_agent_case.csv", 0.9, labels="same")
    with pytest.raises(Question, match="'south' and 'South'"):
        fq.load_policies(path, mdp)
    assert [len(fq.load_policies(path, mdp, labels=x)) for x in ("same", "apart")] == [2, 3]


def test_a_grid_of_numbers_is_told_the_letters():
    with pytest.raises(fq.InputError, match=r"grid of numbers.*# for a wall"):
        fq.load_mdp(CASES / "maze_of_numbers.csv", 0.9)


def test_a_spreadsheets_error_is_refused_by_its_cell():
    rows = [HEAD.strip().split(","), [0, 0, 0, 0.5, 1], [0, 0, "#N/A", 0.5, 1]]
    for content in (workbook(mdp=rows), HEAD + "0,0,0,0.5,1\n0,0,#REF!,0.5,1\n"):
        with pytest.raises(fq.InputError, match="Cell C3, in row 3 under 'next_state'"):
            read(content, gamma=0.9)


@pytest.mark.parametrize(("cell", "reward"), [("(1/2)", -0.5), ("(5%)", -0.05), ("(3)", -3)])
def test_brackets_are_a_minus_sign_with_a_note(cell, reward):
    mdp = read(HEAD + f"0,a,0,1,{cell}\n", gamma=0)
    assert mdp.reward[0] == reward and f"{cell} is −{-reward:g}" in mdp.notes[0]


def cliff_log(seed, flags):
    """1,000 random steps, in episodes of at most 40."""
    env, rows = gym.make("CliffWalking-v1", max_episode_steps=40), [f"{LOG},{flags}"]
    state, _ = env.reset(seed=seed)
    for action in np.random.default_rng(seed).integers(4, size=1000).tolist():
        after, reward, ended, cut, _ = env.step(action)
        flag = {"truncated": cut, "terminated": ended, "done": ended or cut}
        rows.append(
            ",".join(map(str, [state, action, reward, after, *map(flag.get, flags.split(","))]))
        )
        state = env.reset()[0] if ended or cut else after
    return "\n".join(rows)


@pytest.mark.parametrize("flags", ["truncated", "terminated", "terminated,done", "done"])
def test_a_time_limit_is_no_way_out(flags, tmp_path):
    """Only the goal, 13 steps away, ends an episode. So no start is worth more than those steps."""
    left_out = 0
    for seed in range(12):
        (path := tmp_path / "cliff.csv").write_text(cliff_log(seed, flags))
        if flags == "done":
            with pytest.raises(Question, match="at step 40"):
                fq.load_mdp(path, 0.9)
        mdp = fq.load_mdp(path, 0.9, columns={"done": "truncated"} if flags == "done" else None)
        assert fq.solve(mdp).v @ mdp.start <= -(1 - 0.9**13) / 0.1 + 1e-9
        assert {mdp.states[s] for s in np.flatnonzero(mdp.terminal)} <= {"47"}
        assert fq.load_starts(path, mdp)[0, mdp.states.index("36")] == 1
        left_out += any(note.startswith("Left out") for note in mdp.notes)
    assert left_out


def test_a_long_log_that_stops_in_a_new_state_is_asked_about():
    log = LOG + "\na,x,-1,a" * 60 + "\na,y,-1,b\n"
    with pytest.raises(Question, match="State b is never left"):
        read(log, gamma=0.9)
    assert values(log, terminal="True") == pytest.approx([-1, 0])
    assert values(log, terminal="False") == pytest.approx([-10])


FIN = "obs,act,rew,obs2,fin,weather\n0,1,0,1,0,sun\n1,1,1,0,1,rain\n0,0,0,0,0,fog\n"


def test_a_column_of_flags_is_asked_about(tmp_path, capsys):
    (path := tmp_path / "log.csv").write_text(FIN)
    with pytest.raises(Question, match=r"'fin' holds only 0 and 1.*columns={'fin': 'done'}"):
        fq.load_mdp(path, 0.9)
    for role, v in (("done", 1), ("truncated", 1 / 0.19), (None, 1 / 0.19)):
        mdp = fq.load_mdp(path, 0.9, columns={"fin": role, "weather": None})
        assert fq.solve(mdp).v[1] == pytest.approx(v)
    command = ["inspect", str(path), "--gamma", "0.9"]
    assert cli.main(command) == 2 and "--columns fin=done" in capsys.readouterr().err
    assert cli.main([*command, "--columns", "fin=done,weather=none"]) == 0
    assert "V* from the start: 0.900000" in capsys.readouterr().out
    assert cli.main([*command, "--columns", "fin"]) == 2


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"finn": "done"}, "Did you mean 'fin'"),
        ({"fin": "dne"}, "Did you mean 'done'"),
        ({"fin": "state", "obs": "state"}, "Only one column can hold the state"),
        (["fin"], "must give headings their roles"),
    ],
)
def test_a_mistake_in_columns_is_named(columns, message):
    with pytest.raises(fq.InputError, match=message):
        read(FIN, gamma=0.9, columns=columns)


@pytest.mark.parametrize(
    ("content", "choice", "v"),
    [
        (f"{LOG},n\na,x,1,a,30\na,x,0,b,10\n", "n=count", [0.75 / 0.325, 0]),
        (f"{LOG},who\n" + "a,x,1,a,Ann\nb,x,0,b,Bo\n" * 3, "who=agent", [10, 0]),
        (f"{HEAD.strip()},Ende\na,x,a,1,1,ja\n", "Ende=done", [1]),
        (f"{LOG},done,late\na,x,1,a,1,1\n" + "a,x,1,a,0,0\n" * 2, "late=truncated", [10]),
        (f"{LOG},prob\na,x,1,a,0.9\na,x,1,a,0.9\n", "prob=none", [10]),
        ("state,action,to,p,r,cost\na,x,a,1,1,2\n", "cost=cost", [-20]),
        ("état,choix,suite,gain\ns0,a,s1,1\n", "état=state", None),
        ("a,x,a,1,1\n", "column 1=state", None),
    ],
)
def test_a_column_that_could_change_the_answer_is_asked_about(content, choice, v):
    with pytest.raises(Question) as asked:
        read(content, gamma=0.9)
    assert choice in asked.value.choices
    if v:
        assert values(content, columns=dict([choice.split("=")])) == pytest.approx(v)


def test_wide_tables_and_policies_in_any_language(tmp_path):
    (path := tmp_path / "mdp.csv").write_text(
        "状态,动作,1,2,奖励\n1,a,0.5,0.5,1\n2,a,0,1,0\n1,b,0,1,0\n"
    )
    mdp = fq.load_mdp(path, 0.9, columns={"状态": "state", "动作": "action", "奖励": "reward"})
    assert fq.solve(mdp).v == pytest.approx([1 / 0.55, 0])
    for text, columns in (
        ("Zustand;a;b\n1;0,25;0,75\n2;1;0\n", {}),
        ("Zustand;Aktion;W\n1;A;0,25\n1;B;0,75\n2;A;1\n", {"Aktion": "action", "W": "probability"}),
    ):
        path.write_text(text)
        with pytest.raises(Question, match="Which column holds the state"):
            fq.load_policies(path, mdp)
        policies = fq.load_policies(path, mdp, columns={"Zustand": "state", **columns})
        assert policies.tolist() == [[[0.25, 0.75], [1, 0]]]


def test_rows_above_the_header_give_the_start_and_the_terminal_states():
    mdp = read("start,b\nterminal,c\n" + HEAD + "a,x,b,1,0\nb,x,c,1,1\nc,x,c,1,5\n", gamma=0.9)
    assert mdp.start.tolist() == [0, 1, 0] and fq.solve(mdp).v == pytest.approx([0.9, 1, 0])


def test_a_star_is_every_action():
    assert values(HEAD + "a,x,a,1,1\na,y,b,1,0\nb,*,b,1,2\n") == pytest.approx([18, 20])
    assert read(HEAD + "a,x,a,1,1\nb,*,b,1,2\n", gamma=0).actions == ("x",)


@pytest.mark.parametrize("turn", list(itertools.permutations(range(3))))
def test_arrays_in_any_order_of_axes(turn):
    by_outcome = np.random.default_rng(0).random(P.shape)
    for given, r in ((R.T, R), (by_outcome.transpose(turn), (P * by_outcome).sum(axis=2))):
        mdp = read(saved(np.savez, T=P.transpose(turn), R=given), gamma=0.9)
        assert fq.solve(mdp).q == pytest.approx(baseline.optimal_q(P, r, 0.9))
    kernel, r = baseline.garnet(3, 3)
    (order,) = (name for name, back in axes.ORDERS.items() if back == tuple(np.argsort(turn)))
    mdp = read(
        saved(np.savez, P=kernel.transpose(turn), r=r), gamma=0.9, order=order, reward_order="SA"
    )
    assert fq.solve(mdp).q == pytest.approx(baseline.optimal_q(kernel, r, 0.9))


CHAIN = dict(np.load(CASES / "arrays_start_terminal.npz"))
BARE = {"P": CHAIN["P"], "R": CHAIN["R"]}


@pytest.mark.parametrize(
    "marks",
    [
        {"start": 0, "terminal": [2]},
        {"s0": 1, "terminal_states": 3},
        {"initial_state": [1.0, 0, 0], "done": [False, False, True]},
        {"states": list("abc"), "start": "a", "terminal": ["c"]},
        {"start": 0, "done": [[0, 0], [0, 1], [1, 1]], "R": [[0, 0], [0, 1], [0, 0]], "seed": 1},
    ],
)
def test_arrays_give_the_start_and_the_endings(marks):
    arrays = BARE | marks
    as_json = json.dumps({name: np.asarray(array).tolist() for name, array in arrays.items()})
    for content in (saved(np.savez, **arrays), as_json):
        mdp = read(content, gamma=0.9)
        assert mdp.start.tolist() == [1, 0, 0] and fq.solve(mdp).v == pytest.approx([0.9, 1, 0])


@pytest.mark.parametrize("goal", [[0, 0, 1], 2])
def test_an_array_that_could_mark_states_is_asked_about(goal):
    content = saved(np.savez, **BARE, Ziel=goal)
    with pytest.raises(Question, match=r"{'Ziel': 'terminal'}"):
        read(content, gamma=0.9)
    assert values(content, columns={"Ziel": "terminal"}) == pytest.approx([0.9, 1, 0])
    assert values(content, columns={"Ziel": None}) == pytest.approx([9, 10, 10])


def test_matlab_may_count_states_from_1():
    content = saved(matlab.savemat, BARE | {"start": 1})
    with pytest.raises(Question, match="from 0 or from 1"):
        read(content, gamma=0.9)
    assert read(content, gamma=0.9, count_from=1).start.tolist() == [1, 0, 0]


def test_what_stands_beside_gymnasiums_table_is_used():
    table = {s: {0: [[1, 1 - s, s, False]]} for s in range(2)}
    mdp = read(json.dumps({"P": table, "isd": [0, 1], "gamma": 0.5}))
    assert (mdp.gamma, mdp.start.tolist(), mdp.notes) == (0.5, [0, 1], ())


@pytest.mark.parametrize(
    ("limit", "most", "message"),
    [
        ((documents, "MAX_ROWS"), 100, "number of rows"),
        ((headers, "MOST_CELLS"), 1000, "number of cells"),
        ((headers, "MAX_STATES"), 50, "number of states"),
    ],
)
def test_a_table_past_a_limit_is_refused_before_its_later_rows_are_read(
    limit, most, message, monkeypatch
):
    rows = "".join(f"{s},a,0,1,0\n" for s in range(300)) + "0,a,0,1,0,a,row,too,long\n"
    monkeypatch.setattr(*limit, most)
    with pytest.raises(fq.InputError, match=message):
        read(HEAD + rows, gamma=0.9)
