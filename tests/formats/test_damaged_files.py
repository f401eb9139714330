import json
import struct

import numpy as np
import pytest
from scipy import io as matlab

import fedq_core as fq
from fedq_core.formats.files import WRITERS
from tests.files import (
    PLANNER,
    SHEET,
    P,
    R,
    cell_array,
    mutate,
    mutate_inside,
    read,
    saved,
    workbook,
)
from tests.helpers import awkward_mdp

ORIGINALS = {ending: write([awkward_mdp(0)], {}) for ending, write in WRITERS.items()} | {
    "planner": PLANNER,
    "map": b"S.#.\n..HG\n",
    "arrays": saved(np.savez, P=P, r=R, states=list("abcd"), start=[1, 0, 0, 0]),
    "mat": saved(matlab.savemat, {"P": cell_array(), "R": R, "states": list("abcd")}),
    "xlsx": workbook(mdp=SHEET),
}


@pytest.mark.parametrize("kind", ORIGINALS)
def test_mutated_files_give_a_result_or_an_input_error(kind):
    rng, original, refused = np.random.default_rng(0), ORIGINALS[kind], 0
    tries = 3 if kind == "mat" else 300  # each of those takes a process
    for i in range(tries):
        damage = mutate_inside if original.startswith(b"PK") and i % 3 else mutate
        try:
            assert np.isfinite(fq.solve(read(damage(original, rng), gamma=0.9)).v).all()
        except fq.InputError:
            refused += 1
    assert refused > tries // 10


def test_a_matlab_file_that_crashes_scipy_or_claims_gigabytes_is_refused():
    whole = saved(matlab.savemat, {"P": cell_array(), "R": R})
    numbers = whole.rindex(struct.pack("<II", 9, R.nbytes))  # their type, and their size
    shape = whole.index(struct.pack("<IIII", 5, 8, 1, 3)) + 8
    for at, false in ((numbers, struct.pack("<I", 8)), (shape, struct.pack("<II", 10**5, 10**5))):
        with pytest.raises(fq.InputError, match="MATLAB file is damaged"):
            read(whole[:at] + false + whole[at + len(false) :], gamma=0.9)


@pytest.mark.parametrize("junk", [None, "x", [], [[1]], {}, -1, 1e300, 10**400, [None], [10**400]])
def test_wrong_types_in_json(junk):
    fields = json.loads(ORIGINALS[".json"])
    for name in ("version", "gamma", "states", "state", "probability"):
        with pytest.raises(fq.InputError):
            read(json.dumps(fields | {name: junk}))
