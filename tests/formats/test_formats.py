import io
import pickle
import zipfile

import numpy as np
import pytest
from scipy import io as matlab

import fedq_core as fq
from benchmarks import baseline
from fedq_core.formats import documents, transition_table
from fedq_core.formats.answers import Answers, Question
from fedq_core.formats.files import read_files
from tests.files import HEAD, PLAIN, PLANNER, SHEET, VALUE, P, R, cell_array, read, saved, workbook


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace(",", "\t").encode("utf-16"),
        PLAIN.replace(",", "  "),
        PLAIN.replace("go", "zurück").encode("cp1252"),
        "sep=;\n" + PLAIN.replace(",", ";").replace(".", ","),
        "A title, with a comma\n\n" + PLAIN.replace("\n", ",,\n,,,,\n").replace(",", "   , "),
        'idstatefrom,idaction,idstateto,probability,reward\n0,0,0,50%,0\n0,0,1,1/2,"1,5"\n',
        "Reward,Next State,PROB (%),Action,State,Comment\n0,0,50,a,0,x\n1.5,1.0,50,a,0.0,y\n",
        "s,a,s',p,cost\n0,a,0,.25,0\n0,a,0,.25,0\n0,a,1,5e-1,−1.5\n",
        "s,a,s2,p,r,done\n0,a,0,0.5,0,no\n# a remark\n0,a,0,0.5,1.5,TRUE\n",
        PLANNER,
        workbook(notes=[["nothing here"]], mdp=SHEET),
    ],
)
def test_one_mdp_as_people_save_it(content):
    assert fq.solve(read(content, gamma=0.9)).v[0] == pytest.approx(VALUE)


def test_spellings_of_labels():
    rows = HEAD + "caf\u00e9,a,cafe\u0301,0.5,0\ncafe\u0301,a,Caf\u00e9,0.5,0\n"
    assert read(rows, gamma=0, labels="apart").states == ("café", "Café")
    assert read(rows, gamma=0, labels="same").states == ("café",)
    assert len(read(HEAD + "1 11,a,11 1,1,0\n", gamma=0).states) == 2


@pytest.mark.parametrize("labels", [("0,0", "0,1", "1,0"), ("0", "00", "01"), ("1.0", "1.5", "x")])
def test_labels_that_only_look_like_whole_numbers_are_kept(labels):
    rows = "".join(f'"{label}",a,"{label}",1,0\n' for label in labels)
    assert read(HEAD + rows, gamma=0).states == labels


def test_an_option_is_honoured_or_refused():
    rows = HEAD.replace(",", ";") + "0;a;0;0,5;1.250\n" * 2
    assert read(rows, gamma=0, decimal=".").reward[0] == 1.25
    with pytest.raises(fq.InputError, match="arrays only"):
        read(PLAIN, gamma=0, payoff="cost")


def test_order_of_labels():
    assert read(HEAD + "10,b,2,1,0\n2,a,1,1,0\n", gamma=0).states == ("1", "2", "10")
    mdp = read(HEAD + "z,b,2,1,0\n2,a,1,1,0\n", gamma=0)
    assert (mdp.states, mdp.actions) == (("z", "2", "1"), ("b", "a"))
    jumps = HEAD + "low,a,end,1,0\nmiddle,a,low,1,0\nhigh,a,low,1,0\n"
    assert read(jumps, gamma=0).states == ("low", "middle", "high", "end")


@pytest.mark.parametrize(
    ("rows", "reward"),
    [("0;a;0;0,5;1.000\n" * 2, 1000), ("0;a;0;0.5;1.000\n" * 2, 1), ("0;a;0;1;1.234,5\n", 1234.5)],
)
def test_the_other_numbers_settle_the_decimal_mark(rows, reward):
    assert read(HEAD.replace(",", ";") + rows, gamma=0).reward[0] == reward


SQUARE = saved(np.savez, P=[[[1, 0], [1, 0]], [[0, 1], [0, 1]]], r=[[1, 1], [0, 0]], gamma=0.9)
MODELS = "s,a,to,idoutcome,p,r\n0,0,0,0,1,1\n0,0,0,1,1,2\n"


@pytest.mark.parametrize(
    ("content", "given", "option", "values"),
    [
        (PLAIN, {}, "gamma", {0.9: [VALUE, 0]}),
        (PLANNER.replace(b"0.9", b"1.0"), {}, "gamma", {0.9: [VALUE, 0]}),
        (SQUARE, {"reward_order": "SA"}, "order", {"SAS": [10, 0], "ASS": [10, 9]}),
        (SQUARE, {"order": "ASS"}, "reward_order", {"SA": [10, 9], "AS": [10, 10]}),
        (
            "S,#,G\n,,\n",
            {"gamma": 0.5},
            "margin",
            {"open": [1 / 8, 0, 1 / 4, 1 / 2, 1], "none": [0, 0]},
        ),
        (HEAD + "a,go,NaN,1,2\n", {"gamma": 0.9}, "terminal", {"True": [2, 0]}),
        (
            saved(np.savez, P=np.ones((1, 2, 1)), c=[[1, 2]]),
            {"gamma": 0},
            "payoff",
            {"reward": [2], "cost": [-1]},
        ),
        (HEAD + '0,a,0,1,"1,000"\n', {"gamma": 0}, "decimal", {".": [1000], ",": [1]}),
        (MODELS, {"gamma": 0.9}, "model", {"0": [10], "1": [20]}),
        (workbook(a=SHEET, b=SHEET), {"gamma": 0.9}, "sheet", {"b": [VALUE, 0]}),
    ],
)
def test_ambiguity_is_asked_and_never_guessed(content, given, option, values):
    with pytest.raises(Question, match=f"Give {option}=") as asked:
        read(content, **given)
    assert pickle.loads(pickle.dumps(asked.value)).option == option
    for answer, v in values.items():
        assert fq.solve(read(content, **given, **{option: answer})).v == pytest.approx(v)


@pytest.mark.parametrize(
    "contents",
    [
        [saved(np.savez, P=P, r=R)],
        [
            saved(
                np.savez_compressed,
                P=P.transpose(1, 0, 2),
                costs=-R,
                O=np.ones((3, 4, 9)),
                junk=[{}],
            )
        ],
        [saved(np.savez, T=P.transpose(0, 2, 1), R=np.repeat(R[:, None], 4, axis=1))],
        [saved(matlab.savemat, {"P": cell_array(), "R": R, "options": {"a": 1}})],
        [
            saved(matlab.savemat, {k: v}, do_compression=True)
            for k, v in (("P", P.transpose(0, 2, 1)), ("R", R))
        ],
    ],
)
def test_arrays(contents):
    assert fq.solve(read(*contents, gamma=0.9)).q == pytest.approx(baseline.optimal_q(P, R, 0.9))


def test_infinite_costs_labels_and_a_goal_that_loops(tmp_path):
    kernel = np.array([[[0, 1], [0, 0], [1, 0]], [[0, 1]] * 3])
    cost = [[2, np.inf, 1], [0, 0, 0]]
    (path := tmp_path / "maze.npz").write_bytes(
        saved(np.savez, P=kernel, G=cost, S=["here", "goal"])
    )
    left, ended = (fq.load_mdp(path, 0.9, payoff="cost", terminal=t) for t in (None, True))
    assert left.states == ("here", "goal") and left.available[0].tolist() == [True, False, True]
    assert not left.terminal.any() and ended.terminal.tolist() == [False, True]
    assert fq.solve(ended).v == pytest.approx([-2, 0])


def test_letter_maps_templates_and_many_models(tmp_path):
    assert fq.solve(read("S F\r\nH G\r\n", gamma=0.5)).v.tolist() == [0.5, 1, 0, 0]
    assert read(transition_table.TEMPLATE).gamma == 0.9
    (path := tmp_path / "models.csv").write_text(MODELS)
    assert [mdp.reward[0] for mdp in fq.load_models(path, 0.9)] == [1, 2]
    assert fq.load_mdp(path, 0.9, model=1).reward[0] == 2


def false_shape():
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**5, 10**5)}
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("P.npy", saved(np.lib.format.write_array_header_1_0, header))
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "\ufeff" + HEAD + "0 ,0 ,1 ,0.15 ,0\n0,1,1,0.1,0\n",
            "action 0 sums to 0.15.*action 1 sums to 0.1",
        ),
        ("(3 0),R,(3 0),0.8\n(3 1),EXIT,(3 1),0.0\n", "no header.*reward column.*terminal state"),
        ("state,action,next,p\n0,0,0,1\n", "'next' and 'p', but no column for reward"),
        (HEAD + "0,a,0,1,\n", "row 2, 'reward' must be a number.*empty"),
        (HEAD + "0,a,0,01-Mar,0\n", "took it for a date"),
        (HEAD + "0,a,0,0,5,1\n", "Row 2 must have at most"),
        (HEAD + "0,a,0,50,1\n", "% sign"),
        (HEAD + "0,a,0,1/0,1\n", "must be a number"),
        (HEAD + "0,a,0,1,nan\n", "must be a number"),
        (HEAD + ",a,0,1,0\n", "row 2, 'state' must be filled in"),
        ("state,from,action,to,p,r\n0,0,0,0,1,0\n", "'from' means the same"),
        (HEAD + "# 1,a,0,1,5\n", "comment or data"),
        ("who,s,a,r,to\nA,0,1,1,1\nA,1,1,1,0\nTotal,1,2,2,1\n", "Row 4 holds totals"),
        (HEAD, "has none"),
        ("", "It is empty"),
        ("values: rewards\nstates: 4\nT : 0\n", "Cassandra.*planner text"),
        ("S..\n.G\n", "row 1 has 2 cells"),
        (
            PLANNER.replace(b"numStates 2", b"numStates 2000000000"),
            "number of states must be at most",
        ),
        (PLANNER.replace(b"end 1", b"end -1"), "State 1 must have transitions"),
        (pickle.dumps(P), "a pickle"),
        (saved(np.savez, P=np.array([{}]), r=R), "never unpickled"),
        (saved(np.savez, P=P), "Name it r"),
        (false_shape(), "unpacked size"),
        ('{"a":' + "[" * 10**5, "nesting"),
        ('{"format": "fedq-mdp", "version": 2}', "newer fedq"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_refusals(content, message):
    with pytest.raises(fq.InputError, match=message):
        read(content, gamma=0.9)


def test_packed_files_are_refused_by_their_unpacked_size(monkeypatch):
    zeros = {"P": np.zeros((100, 10, 100))}
    for module in (documents, fq.formats.matlab):
        monkeypatch.setattr(module, "MAX_UNPACKED_BYTES", 100_000)
    for content in (
        saved(np.savez_compressed, **zeros),
        saved(matlab.savemat, zeros, do_compression=True),
    ):
        with pytest.raises(fq.InputError, match="unpacked size"):
            read(content)


def test_a_hundred_thousand_rows():
    rows = (
        f"{s},{a},{(s + d) % 10_000},0.2,1\n" for s in range(10_000) for a in "ab" for d in range(5)
    )
    assert len(read(HEAD + "".join(rows), gamma=0.9).pair) == 100_000


@pytest.mark.parametrize(
    "data",
    [
        "S..#,start is top left\n.#..,\n...G,the goal pays one\n",
        'Maze 2\nS,.,.,#,,"start, on the left"\n.,#,.,.,,\n.,.,.,G,,G is the goal\n',
        "S..#   start\n.#..\n...G   <- the goal pays 1\n",
        "### My maze\nS..#\n.#.. a wall\n...G\n",
        "S . . #\t\tS = start\n. # . .\t\t# = wall\n. . . G\t\tG = goal\n",
    ],
)
def test_remarks_beside_a_map_take_none_of_its_rows(data):
    found = read_files([data.encode()], Answers(0.9))
    assert found.drawing["map"] == ("S..#", ".#..", "...G")
    assert found.mdp.notes[-1].startswith("Not part of the map")


def test_a_table_whose_labels_are_a_maps_letters_is_no_map_with_remarks():
    data = b"s,a,next_state,note,p,reward\nS,F,G,wins,1,1\nG,F,S,back,1,0\n"
    assert read_files([data], Answers(0.9)).mdp.states == ("S", "G")
