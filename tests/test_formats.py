import csv
import io
import json
import pickle
import zipfile

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import io as matlab
from scipy import sparse

import fedq_core as fq
from benchmarks import baseline
from fedq_core.formats import documents, policy_table, transition_table
from fedq_core.formats.answers import Answers, Question
from fedq_core.formats.files import WRITERS, read_files
from tests.helpers import HOSTILE, SAMPLES, awkward_mdp, hostile_mdp, random_policies

HEAD = "state,action,next_state,probability,reward\n"
# From state 0, half the time 1.5 is paid and the episode ends: V = 0.75 / (1 − 0.45).
PLAIN = HEAD + "0,go,0,0.5,0\n0,go,1,0.5,1.5\n"
VALUE = 0.75 / 0.55
PLANNER = b"""numStates 2
numActions 1
start 0
end 1
transition 0 0 0 0 0.5
transition 0 0 1 1.5 0.5
transition 0 0 1 9 0.0
mdptype episodic
discount  0.9
"""
P, R = baseline.garnet(4, 3)


def read(*contents, **answers):
    data = [each.encode() if isinstance(each, str) else each for each in contents]
    return read_files(data, Answers(**answers)).mdp


def saved(save, *arguments, **arrays):
    save(file := io.BytesIO(), *arguments, **arrays)
    return file.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return saved(book.save)


SHEET = [
    ["My MDP"],
    [],
    [None, "From", "Action", "To", "P", "Reward"],
    [None, 0, "go", 0, 0.5, 0],
    [None, 0.0, "go", 1, "1/2", 1.5],
]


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
    mdp = read(HEAD + "caf\u00e9,a,cafe\u0301,0.5,0\ncafe\u0301,a,Caf\u00e9,0.5,0\n", gamma=0)
    assert mdp.states == ("café", "Café") and "only in case" in mdp.notes[0]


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
        (SQUARE, {}, "order", {"SAS": [10, 0], "ASS": [10, 9]}),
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


def cell_array():
    cells = np.empty(3, object)
    cells[:] = [sparse.csc_array(P[:, a]) for a in range(3)]
    return cells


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
        ("state,action,next,p\n0,0,0,1\n", "reward column or a cost column"),
        (HEAD + "0,a,0,1,\n", "row 2, 'reward' must be a number.*empty"),
        (HEAD + "0,a,0,01-Mar,0\n", "took it for a date"),
        (HEAD + "0,a,0,0,5,1\n", "Row 2 must have at most"),
        (HEAD + "0,a,0,50,1\n", "% sign"),
        (HEAD + "0,a,0,1/0,1\n", "must be a number"),
        (HEAD + "0,a,0,1,nan\n", "must be a number"),
        (HEAD + ",a,0,1,0\n", "row 2, 'state' must be filled in"),
        ("state,from,action,to,p,r\n0,0,0,0,1,0\n", "'from' means the same"),
        (HEAD + "# 1,a,0,1,5\n", "comment or data"),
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


TRICKY = [
    *HOSTILE,
    "-1",
    "'=x",
    "#1",
    "# a",
    "01",
    "1",
    "1.0",
    "a,b",
    '"q"',
    "a;b",
    "état",
    "👩\u200d🔬",
    "state",
    "@x",
]
LABELS = st.lists(st.sampled_from(TRICKY), min_size=5, max_size=5, unique=True)


@pytest.mark.parametrize("ending", WRITERS)
@given(seed=st.integers(0, 10**6), states=LABELS, actions=LABELS)
def test_every_mdp_survives_each_export(ending, seed, states, actions):
    mdp = awkward_mdp(seed, 5, 5, state_labels=states, action_labels=actions)
    again = read(WRITERS[ending](mdp))
    assert again.digest == mdp.digest
    np.testing.assert_array_equal(fq.solve(again).q, fq.solve(mdp).q)


def test_exports_hold_no_formula():
    mdp = hostile_mdp()
    for data in (transition_table.write(mdp), policy_table.write(mdp, random_policies(mdp, 2))):
        cells = [cell for row in csv.reader(io.StringIO(data.decode())) for cell in row]
        assert "'=1+1" in cells and not any(cell.startswith("=") for cell in cells)


def test_the_dense_arrays_of_an_export_satisfy_bellmans_equation():
    mdp = awkward_mdp(0)
    arrays, best = np.load(io.BytesIO(WRITERS[".npz"](mdp))), fq.solve(mdp)
    assert (arrays["r"] + 0.9 * arrays["P"] @ best.v)[mdp.available] == pytest.approx(
        best.q[mdp.available]
    )


@pytest.mark.parametrize("ending", WRITERS)
def test_files_of_version_1_open(ending):
    mdp = fq.load_mdp(SAMPLES / f"mdp-v1{ending}")
    assert mdp.states == ("=start", "end") and fq.solve(mdp).v == pytest.approx([VALUE, 0])


def test_a_hundred_thousand_rows():
    rows = (
        f"{s},{a},{(s + d) % 10_000},0.2,1\n" for s in range(10_000) for a in "ab" for d in range(5)
    )
    assert len(read(HEAD + "".join(rows), gamma=0.9).pair) == 100_000


TWO = read(HEAD + "x,a,y,1,0\nx,b,y,1,0\ny,a,x,1,0\ny,b,x,1,0\n", gamma=0.9)


@pytest.mark.parametrize(
    "content",
    [
        "state,action,probability\nx,a,0.25\nx,b,0.75\ny,b,1\n",
        "Policy\n\nP;State;Action\n25%;x;a\n3/4;x;b\n0,5;y;b\n0,5;y;b\n",
        "State\tb\ta\ny\t1\t\nx\t0.75\t0.25\n",
        workbook(policy=[["state", "a", "b"], ["x", 0.25, 0.75], ["y", 0, 1]]),
    ],
)
def test_policy_tables(content, tmp_path):
    (path := tmp_path / "policy").write_bytes(
        content.encode() if isinstance(content, str) else content
    )
    assert fq.load_policies(path, TWO).tolist() == [[[0.25, 0.75], [0, 1]]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("state,action\nx,a\n", "must cover state y"),
        ("state,action\nx,a\nz,a\n", "row 3, 'state' must be one of the MDP's"),
        ("state,a,b\nx,0.5,0.4\ny,1,0\n", "sums to 0.9 in state x"),
    ],
)
def test_policy_refusals(content, message):
    with pytest.raises(fq.InputError, match=message):
        policy_table.read(content.encode(), TWO, Answers())


def test_policies_survive_an_export():
    mdp = hostile_mdp()
    policies = random_policies(mdp, 12)
    assert np.array_equal(
        policy_table.read(policy_table.write(mdp, policies), mdp, Answers()), policies
    )


def mutate(data, rng):
    data = bytearray(data)
    for _ in range(rng.integers(1, 4)):
        at, length = rng.integers(len(data) + 1), rng.integers(1, 6)
        junk = [b"", rng.bytes(length), b"9" * length, b"-", b'"', b"[", b"\n", b"1e999", b"null"]
        piece = junk[rng.integers(len(junk))]
        data[at : at + (len(piece) if rng.random() < 0.6 else length)] = piece
    return bytes(data)


def mutate_inside(data, rng):
    """Damage one member, so that the archive's checksums do not catch it."""
    source = zipfile.ZipFile(io.BytesIO(data))
    victim = rng.choice(source.namelist())
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name in source.namelist():
            archive.writestr(
                name, mutate(source.read(name), rng) if name == victim else source.read(name)
            )
    return file.getvalue()


ORIGINALS = {ending: write(awkward_mdp(0)) for ending, write in WRITERS.items()} | {
    "planner": PLANNER,
    "map": b"S.#.\n..HG\n",
    "arrays": saved(np.savez, P=P, r=R, states=list("abcd"), start=[1, 0, 0, 0]),
    "mat": saved(matlab.savemat, {"P": cell_array(), "R": R, "states": list("abcd")}),
    "xlsx": workbook(mdp=SHEET),
}


@pytest.mark.parametrize("kind", ORIGINALS)
def test_mutated_files_give_a_result_or_an_input_error(kind):
    rng, original, refused = np.random.default_rng(0), ORIGINALS[kind], 0
    for i in range(300):
        damage = mutate_inside if original.startswith(b"PK") and i % 3 else mutate
        try:
            assert np.isfinite(fq.solve(read(damage(original, rng), gamma=0.9)).v).all()
        except fq.InputError:
            refused += 1
    assert refused > 30


@pytest.mark.parametrize("junk", [None, "x", [], [[1]], {}, -1, 1e300, 10**400, [None], [10**400]])
def test_wrong_types_in_json(junk):
    fields = json.loads(ORIGINALS[".json"])
    for name in ("version", "gamma", "states", "state", "probability"):
        with pytest.raises(fq.InputError):
            read(json.dumps(fields | {name: junk}))
