"""One small MDP in several formats, and ways to make and damage files."""

import io
import zipfile

import numpy as np
import openpyxl
from scipy import sparse

from benchmarks import baseline
from fedq_core.formats.answers import Answers
from fedq_core.formats.files import read_files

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


def cell_array():
    cells = np.empty(3, object)
    cells[:] = [sparse.csc_array(P[:, a]) for a in range(3)]
    return cells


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
