"""Files as people publish them, each with its right result. γ is 0.9."""

import io
import json
import zipfile
from pathlib import Path
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import openpyxl
import pytest
from scipy import sparse
from scipy.io import savemat

import fedq_core as fq
from benchmarks import baseline
from fedq_core.formats.files import WRITERS
from tests.files import HEAD, P, R, read, saved, workbook

CASES = Path(__file__).parent / "cases"
GARDEN = [1 / 0.29, 0.9 / 0.29]  # V(dry) = 0.5 + 0.45 V(dry) + 0.45 · 0.9 V(dry)


@pytest.mark.parametrize(
    ("name", "values", "note"),
    [
        ("ids_thousands.csv", [1, 0.9, 0], ""),
        ("maze_blanks_silent.txt", [0.729, 0.81, 0.9, 1, 0], "a blank is open"),
        ("maze_blanks_walled.txt", [0.729, 0.81, 0.9, 0.81, 1, 0.9, 1, 0], "# is a wall"),
        ("r_wildcard.csv", [30, 30], "'NA' was read as every state"),
        ("logged_steps.csv", GARDEN, "estimates: frequencies in 3 logged steps"),
        ("wide_next_states.csv", GARDEN, ""),
        ("textbook_T.csv", GARDEN, ""),
        ("r_write_table.txt", [9, 10], ""),
        ("terminal_row_no_action.csv", [2, 0], ""),
        ("zero_rows_terminal.npz", [0.9, 1, 0], ""),
        ("struct.mat", [0.9, 1, 0], "(state, next state, action)"),
        ("foreign.json", [1, 0], "start was found, so it is uniform"),
    ],
)
def test_a_file_gives_its_values(name, values, note):
    mdp = fq.load_mdp(CASES / name, 0.9, terminal=True)
    assert fq.solve(mdp).v == pytest.approx(values)
    assert note in " ".join(mdp.notes)


def test_the_note_on_a_map_gives_the_letters_that_it_has():
    (note,) = fq.load_mdp(CASES / "maze_x_walls.txt", 0.9).notes
    assert "X is a pit" in note and "H is" not in note and "blank" not in note


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("zero_rows_terminal.npz", "state 2 is zero.*Give terminal="),
        ("other_letters.txt", "map, but with other letters: 'I', 'O' and 'r'.*# for a wall"),
        ("experiment_comment.json", "JSON allows no comments, but line 1"),
    ],
)
def test_a_refusal_names_its_cause(name, message):
    with pytest.raises(fq.InputError, match=message):
        fq.load_mdp(CASES / name, 0.9)


def test_a_comment_in_an_experiment_is_named():
    with pytest.raises(fq.InputError, match="no comments, but line 1"):
        fq.Experiment.load(CASES / "experiment_comment.json")


@pytest.mark.parametrize(
    "content",
    [
        "s,a,s',T(s,a,s'),R(s,a,s')\nd,w,e,0.5,1\nd,w,d,0.5,0\ne,x,d,1,0\n",
        "state,action,A,B,reward\nA,w,0.5,0.5,0.5\nB,x,1,,0\n",
        "STATE,ACTION,DRY,WET,REWARD\ndry,w,0.5,0.5,0.5\nwet,x,1,,0\n",
        "```\ns,a,to,p,r\nd,w,e,0.5,1\nd,w,d,0.5,0\ne,x,d,1,0\n```\n",
        "state;action;reward;s1;s2\ns1;w;0,5;0,5;0,5\ns2;x;0;1;0\n",
        "state,action,P(dry),P(wet),reward\ndry,w,50%,50%,0.5\nwet,x,100%,0,0\n",
        "state,action,P,R,reward\nP,w,0.5,0.5,0.5\nR,x,1,0,0\n",
        "s,a,s1,p,r\ns1,w,s2,0.5,1\ns1,w,s1,0.5,0\ns2,x,s1,1,0\n",
        '"s","a","to","p","r"\n"1",0,0,1,0.5,1\n"2",0,0,0,0.5,0\n"3",1,1,0,1,0\n',
        "s,a,r,to,count\n0,w,1,1,20\n0,w,0,0,20\n1,x,0,0,3\n",
        "t,obs,action,reward,next_obs\n0,0,0,1,1\n1,1,1,0,0\n2,0,0,0,0\n",
        json.dumps([[[[0.5, 1, 1, False], [0.5, 0, 0, False]]], [[[1, 0, 0, False]]]]),
        json.dumps({"P": [[[0.5, 0.5]], [[1, 0]]], "R": [[0.5], [0]], "name": "garden"}),
    ],
)
def test_other_ways_to_write_one_mdp(content):
    assert fq.solve(read(content, gamma=0.9)).v == pytest.approx(GARDEN)


@pytest.mark.parametrize("missing", ["state", "action", "next_state", "reward"])
def test_a_missing_column_is_named_with_those_found(missing):
    kept = [name for name in HEAD.strip().split(",") if name != missing]
    with pytest.raises(fq.InputError, match=f"headings '{kept[0]}'.*no column for {missing}\\."):
        read(",".join(kept) + "\n0,0,1,1\n", gamma=0.9)


@pytest.mark.parametrize(
    ("rows", "states"),
    [
        ('1,a,"1,000",1,0\n"1,000",a,1,1,0\n', ("1", "1000")),
        ("1,a,2.000,1,0\n2,a,1.000,1,0\n", ("1", "2")),
        ('1,a,"1,000",1,0\nx,a,1,1,0\n', ("1", "x", "1,000")),
        ("NA,a,EU,1,0\nEU,a,NA,1,0\n", ("NA", "EU")),
    ],
)
def test_ids(rows, states):
    assert read(HEAD + rows, gamma=0).states == states


def test_two_spellings_of_an_id_are_never_joined_without_a_word():
    assert "'2.0' as 2" in read(HEAD + "1,a,2.0,1,0\n2,a,1,1,0\n", gamma=0).notes[0]
    with pytest.raises(fq.InputError, match="Give decimal="):
        read(HEAD.replace(",", ";") + "1;a;1.000;1;0\n", gamma=0)


@pytest.mark.parametrize(
    "text",
    [
        "S . G\n. # .\n",
        "['S', '.', 'G'],\n['.', '#', '.']\n",
        '["SFG", "F#F"]',
        "S\t.\tG\n.\t#\t.\n",
        "  S.G\n  .#.  \n",
        "S G\n #\n",
        "```\nS,,G\n  \n,#,\n```\n",
    ],
)
def test_one_map_as_people_type_it(text):
    mdp = read(text, gamma=0.9)
    assert mdp.states == ("r0c0", "r0c1", "r0c2", "r1c0", "r1c2")
    assert fq.solve(mdp).v[0] == pytest.approx(0.9)


def test_models_that_an_agent_column_tells_apart(tmp_path):
    rows = "".join(f"{k},0,a,0,1,{k}\n" for k in range(3))
    (path := tmp_path / "worlds.csv").write_text("agent," + HEAD + rows)
    assert [mdp.reward[0] for mdp in fq.load_models(path, 0.9)] == [0, 1, 2]


def test_a_formula_with_no_stored_value_is_refused_by_its_cell():
    header = [*HEAD.strip().split(","), "done", "remark"]
    with pytest.raises(fq.InputError, match="Cell F2 holds a formula"):
        read(workbook(mdp=[header, [0, 0, 0, 1, 1, "=E2>0"]]), gamma=0.9)
    assert read(workbook(mdp=[header, [0, 0, 0, 1, 1, 1, "=E2"]]), gamma=0.9).ends.all()


@pytest.mark.parametrize("heading", ["probability (%)", "probability"])
def test_cells_formatted_as_percentages(heading):
    book = openpyxl.Workbook()
    for row in (["s", "a", "to", heading, "r"], [0, 0, 0, 0.05, 1], [0, 0, 1, 0.95, 0]):
        book.active.append(row)
        book.active.cell(book.active.max_row, 4).number_format = "0%"
    assert read(saved(book.save), gamma=0.9).probability.tolist() == [0.05, 0.95]


def test_our_csv_of_300_states_saved_as_a_workbook():
    mdp = fq.MDP.from_arrays(*baseline.garnet(300, 2), 0.9, start=299)
    rows = [line.split(",") for line in WRITERS[".csv"]([mdp], {}).decode("utf-8-sig").splitlines()]
    assert read(workbook(mdp=rows)).digest == mdp.digest


NAMES = np.array(["middle", "low", "high", "été"])
ARRAYS = {"P": P, "r": R, "gamma": 0.8, "states": NAMES, "start": "low"}


def zipped_folder():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name in ("mdp/", "mdp/README.txt", "__MACOSX/mdp/._P.npy"):
            archive.writestr(name, "")
        for name, array in ARRAYS.items():
            archive.writestr(f"mdp/{name}.npy", saved(np.save, array))
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        saved(np.savez, **ARRAYS | {"states": np.char.encode(NAMES, "utf-8"), "start": b"low"}),
        saved(np.savez, **ARRAYS | {"gamma": np.float32(0.8)}),
        saved(np.savez, **ARRAYS | {"r": R[..., None]}),
        saved(savemat, ARRAYS),
        zipped_folder(),
    ],
    ids=["bytes", "single precision", "broadcast", "padded names", "zipped folder"],
)
def test_arrays_as_people_save_them(content):
    mdp = read(content)
    assert (mdp.gamma, list(mdp.states), mdp.start.tolist()) == (0.8, list(NAMES), [0, 1, 0, 0])
    assert mdp.mean_reward == pytest.approx(R.ravel())


@pytest.mark.parametrize("content", [b"\x89HDF\r\n\x1a\n\0", b"# Created by Octave 8.4.0\n"])
def test_a_relative_of_a_matlab_file_is_told_how_to_save(content):
    with pytest.raises(fq.InputError, match="-v7"):
        read(content)


def test_arrays_in_separate_files(tmp_path):
    np.save(tmp_path / "P.npy", P)
    np.save(tmp_path / "rewards.npy", R)
    mdp = fq.load_mdp(sorted(tmp_path.iterdir()), 0.9)
    assert fq.solve(mdp).q == pytest.approx(baseline.optimal_q(P, R, 0.9))
    with pytest.raises(fq.InputError, match="open both files together"):
        fq.load_mdp(tmp_path / "P.npy", 0.9)
    np.save(file := io.BytesIO(), np.array([{}]))
    with pytest.raises(fq.InputError, match="never unpickled"):
        read(file.getvalue(), gamma=0.9)


@pytest.mark.parametrize("kind", [sparse.csr_matrix, sparse.coo_array, sparse.lil_matrix])
def test_a_sparse_matrix_for_each_action(kind):
    pay = np.random.default_rng(0).random(P.shape)
    matrices, rewards = ([kind(each[:, a]) for a in range(3)] for each in (P, pay))
    for dense, given in ((R, R), (pay, rewards)):
        expected = fq.MDP.from_arrays(P, dense, 0.9)
        assert fq.MDP.from_arrays(matrices, given, 0.9).digest == expected.digest
    with pytest.raises(fq.InputError, match=r"an \(S, S\) matrix for each action"):
        fq.MDP.from_arrays([matrices[0], kind(np.eye(2))], R, 0.9)


def test_sparse_matrices_stay_sparse():
    S = 200_000
    mdp = fq.MDP.from_arrays(
        [sparse.eye_array(S, k=1)], np.r_[np.ones(S - 1), 0][:, None], 0.5, terminal=True
    )
    assert len(mdp.pair) == S - 1 and mdp.terminal[-1]


CORRIDOR = {
    s: {0: [(1.0, max(s - 1, 0), 0.0, s == 0)], 1: [(1.0, min(s + 1, 2), float(s == 2), s == 2)]}
    for s in range(3)
}


def test_a_start_named_isd():
    mdp = fq.MDP.from_gymnasium(SimpleNamespace(P=CORRIDOR, isd=np.array([0, 1.0, 0])), 0.9)
    shares = fq.coverage(mdp, np.full((1, 3, 2), 0.5)).mu[0].sum(axis=1)
    assert shares == pytest.approx([0.25, 0.5, 0.25]) and not mdp.notes
    assert "uniform" in fq.MDP.from_gymnasium(SimpleNamespace(P=CORRIDOR), 0.9).notes[0]


class Costly(gym.Wrapper):
    def step(self, action):
        after, reward, *rest = self.env.step(action)
        return after, reward - 1, *rest


@pytest.mark.parametrize(
    ("wrap", "name"),
    [
        (lambda env: gym.wrappers.TransformReward(env, lambda r: 10 * r - 1), "TransformReward"),
        (lambda env: gym.wrappers.TransformAction(env, lambda a: 3 - a, None), "TransformAction"),
        (gym.wrappers.FlattenObservation, "FlattenObservation"),
        (lambda env: gym.wrappers.RecordEpisodeStatistics(Costly(env)), "Costly"),
    ],
)
def test_a_wrapper_that_changes_steps_is_refused_by_name(wrap, name):
    env = wrap(gym.make("FrozenLake-v1", desc=["SG"], is_slippery=False))
    with pytest.raises(fq.InputError, match=f"wrapper {name} may change"):
        fq.MDP.from_gymnasium(env, 0.9)
    assert fq.solve(fq.MDP.from_gymnasium(env.unwrapped, 0.9)).v[0] == 1


def test_a_table_on_a_wrapper_whose_endings_lead_to_minus_one():
    class Tabled(gym.Wrapper):
        P = ({0: [(1.0, 1, 0.0, False)]}, {0: [(0.75, -1, 1.0, True), (0.25, -1, -1.0, True)]})

    mdp = fq.MDP.from_gymnasium(Tabled(gym.make("Blackjack-v1")), 0.9)
    assert fq.solve(mdp).v == pytest.approx([0.45, 0.5])


@pytest.mark.parametrize("label", ["−", "é", "Ã", "€", "状态", "ß²", "µ", "→", "😀"])
def test_utf_8_is_never_taken_for_another_encoding(label):
    assert read(f"{HEAD}{label},a,{label},1,0\n", gamma=0).states == (label,)
