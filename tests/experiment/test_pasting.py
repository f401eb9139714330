import pytest

import fedq_core as fq
from fedq_core.experiment.drafts import MOST_ROWS, Draft
from fedq_core.experiment.pasting import is_whole_table, with_outcomes_pasted, with_states_pasted
from fedq_core.formats.files import WRITERS
from tests.helpers import awkward_mdp

RING = with_outcomes_pasted(
    Draft(), "".join(f"{s} go {(s + 1) % 30} 1 0\n" for s in range(30)), 0, 0
)


@pytest.mark.parametrize(
    "text",
    [
        "a, b\tgo\tc\t1\t0,5\tWAHR\r\n",
        '"a, b",go,c,1,"0,5",1.0\n\n',
        "a, b;go;c;1;0,5;x",
    ],
)
def test_cells_land_as_a_file_would_read_them(text):
    draft = with_outcomes_pasted(Draft(), text, 0, 0)
    assert draft.rows == (("a, b", "go", "c", "1", "0,5", True),) and not is_whole_table(text)
    assert draft.table.build(0.9)[0].reward.tolist() == [0.5]


def test_a_header_makes_it_a_file():
    ours = WRITERS[".csv"]([awkward_mdp(0)], {}).decode()
    for text in (ours, "s\ta\tto\tp\tcost\n0\t0\t0\t1\t1", "de;choix;à;gain\n0;0;0;1"):
        assert is_whole_table(text)
    assert not is_whole_table("s0\ta\ts1\t1\t0\ns1\ta\ts0\t1\t0")


def test_a_block_lands_where_it_is_pasted():
    draft = with_outcomes_pasted(RING, "5\n6\n", 1, 4)
    assert [row[4] for row in draft.rows[:4]] == [
        "0",
        "5",
        "6",
        "0",
    ] and draft.states == RING.states


def test_many_names_are_one_change():
    draft = with_states_pasted(RING, "".join(f"room {s}\t{int(s == 3)}\n" for s in range(22)), 0, 0)
    assert draft.rows[21][:3] == ("room 21", "go", "22") and len(draft.renamed) == 22
    assert draft.table.start[3] == 1


@pytest.mark.parametrize(
    ("land", "text", "column", "message"),
    [
        (with_states_pasted, "1\n0\n", 0, "'1' is taken"),
        (with_outcomes_pasted, "1\tperhaps\n", 4, "'perhaps' must be true or false"),
        (with_outcomes_pasted, "cost\n1\n2\n", 4, "begins with the heading 'cost'"),
        (with_outcomes_pasted, "1\n" * (MOST_ROWS + 1), 4, "Open it as a file"),
    ],
    ids=["taken", "flag", "heading", "long"],
)
def test_refusals(land, text, column, message):
    with pytest.raises(fq.InputError, match=message):
        land(RING, text, 0, column)
