"""Recognise a file by its contents, and read or write it."""

import json
import os
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypedDict, Unpack

import numpy as np

from fedq_core.base.checks import Floats, InputError, one_of
from fedq_core.base.words import counted, listed
from fedq_core.formats import (
    arrays,
    json_files,
    letter_map,
    matlab,
    npz,
    own,
    planner,
    policy_table,
    transition_table,
)
from fedq_core.formats.answers import Answers, Roles
from fedq_core.formats.contents import FileContents
from fedq_core.formats.documents import (
    MAX_FILE_BYTES,
    MAX_STATES,
    MAX_UNPACKED_BYTES,
    MB,
    check_limit,
    check_lines,
    check_shape,
    decode,
    loadable,
    open_archive,
    read_bytes,
    write_bytes,
)
from fedq_core.formats.headers import NoTable
from fedq_core.formats.rows import is_workbook
from fedq_core.markov.mdp import MDP, Terminal
from fedq_core.markov.team import check_alike

File = str | os.PathLike[str]

EVERY_MODEL = "all"
READ = (
    "The formats that are read are transition tables and logged steps (CSV, TSV, xlsx), arrays "
    "(npz, npy, mat), planner text, letter maps and JSON."
)
REFUSED = {
    b"\x80": "a pickle, which could run code",
    b"\xd0\xcf\x11\xe0": "an old Excel workbook; save it as xlsx",
    b"\x1f\x8b": "compressed with gzip; unpack it first",
    b"\x89HDF": "in HDF5; save its arrays as npz, or with save(…, '-v7')",
    b"# Created by Octave": "in Octave's text format; save it with save('-v7', …)",
}
WRITERS: dict[str, Callable[[Sequence[MDP], own.Drawing], bytes]] = {
    ".csv": transition_table.write,
    ".npz": npz.write,
    ".json": own.write_json,
}


def load_mdp(
    path: File | Sequence[File],
    gamma: float | None = None,
    *,
    columns: Roles | None = None,
    terminal: Terminal = None,
    model: str | int | None = None,
    labels: str | None = None,
    order: str | None = None,
    reward_order: str | None = None,
    count_from: int | None = None,
    payoff: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    margin: str | None = None,
) -> MDP:
    """Read an MDP from a file, or from several files of arrays. `mdp.notes` says what was done.

    A table with no probabilities is a log of steps, and gives the MDP that they estimate.
    What a file leaves open is never guessed: the InputError names the option that settles it.

    gamma         the discount; it overrides the file's
    columns       a role for a heading or an array, or None: {"fin": "done", "weather": None}
    terminal      True makes terminal the states that only loop back with reward 0, and those
                  that are asked about; or list states
    model         which model to take from a file of many
    labels        "same" or "apart": labels that differ only in case or spacing
    order         the transitions' axes: "SAS", "ASS" or "SSA"; with the next state first, "NAS",
                  "ANS" or "NSA"
    reward_order  "SA" or "AS": the axes of a square array of rewards
    count_from    0 or 1: the number of the first state, in an array that lists states
    payoff        "reward" or "cost"
    decimal       "." or ","
    sheet         the name of a sheet in a workbook
    margin        "open" or "none": the empty rows and columns at the edge of a map
    """
    if model == EVERY_MODEL:
        raise InputError("model must name one model, but is 'all'. Use load_models for them all.")
    answers = Answers(
        gamma,
        columns=columns,
        terminal=None if terminal is None else str(terminal is not False),
        model=None if model is None else str(model),
        labels=labels,
        order=order,
        reward_order=reward_order,
        count_from=count_from,
        payoff=payoff,
        decimal=decimal,
        sheet=sheet,
        margin=margin,
    )
    return read_paths(path, answers).mdp.with_terminal(terminal)


class TableOptions(TypedDict, total=False):
    """As in `load_mdp`."""

    columns: Roles | None
    labels: str | None
    decimal: str | None
    sheet: str | None


def load_models(
    path: File,
    gamma: float | None = None,
    *,
    terminal: bool = False,
    **options: Unpack[TableOptions],
) -> list[MDP]:
    """Every model of a file with a model column, to give one to each agent."""
    answers = Answers(gamma, model=EVERY_MODEL, terminal="True" if terminal else None, **options)
    return list(read_paths(path, answers).with_terminal(terminal).models.values())


def load_policies(path: File, mdp: MDP, **options: Unpack[TableOptions]) -> Floats:
    """(K, S, A) behaviour policies from a table of them, or as logged steps estimate them."""
    return policy_table.read(read_bytes(path), mdp, Answers(**options)).policies


def load_starts(path: File, mdp: MDP, **options: Unpack[TableOptions]) -> Floats:
    """(K, S) starts of the agents that `load_policies` reads; the MDP's where none is given."""
    starts = policy_table.read(read_bytes(path), mdp, Answers(**options)).starts
    return np.where(starts.any(axis=1, keepdims=True), starts, mdp.start)


def save_mdp(mdp: MDP | Sequence[MDP], path: File) -> None:
    """Write one MDP or several models as CSV, npz or JSON, by the path's ending."""
    models: list[Any] = list(mdp) if isinstance(mdp, Sequence) and len(mdp) else [mdp]
    check_alike(models, starts=True)
    write = WRITERS[one_of("The file's ending", Path(path).suffix.lower(), WRITERS)]
    check_shape(len(models[0].states), len(models[0].actions), len(models))
    write_bytes(path, loadable(write(models, {})))


def read_paths(path: File | Sequence[File], answers: Answers) -> FileContents:
    paths = path if isinstance(path, Sequence) and not isinstance(path, str) else [path]
    return read_files([read_bytes(each) for each in paths], answers, list(map(str, paths)))


def read_files(
    contents: Sequence[bytes], answers: Answers, names: Sequence[str] = ()
) -> FileContents:
    """Only a file of one array needs its name, which is the array's."""
    check_limit("The files' size in bytes", sum(map(len, contents)), MAX_FILE_BYTES)
    found = _read(contents, names or [f"array {i}" for i in range(len(contents))], answers)
    models = found.models
    if len(models) > 1 and answers.model == EVERY_MODEL:
        check_alike(list(models.values()))
    elif len(models) > 1 or answers.model not in (None, EVERY_MODEL):
        choices = {name: f"Model {name}" for name in models}
        name = answers.choice("model", f"The file holds {len(models)} models.", choices)
        models = {name: models[name]}
    gamma = answers.discount(found.gamma)
    finished = {
        name: replace(mdp, gamma=gamma, notes=found.notes + mdp.notes)
        for name, mdp in models.items()
    }
    return replace(found, models=finished)


def reading_needs(data: bytes) -> tuple[float, float]:
    """About how many seconds and megabytes it takes to read a file, told without reading it."""
    if data.startswith(b"PK\x03\x04"):
        unpacked = sum(member.file_size for member in open_archive(data).infolist()) / MB
        return (
            (0.05 * unpacked, 15 * unpacked)
            if _holds_arrays(data)
            else (unpacked / 2, 5 * unpacked)
        )
    if data.startswith((b"MATLAB", b"\x93NUMPY")):
        # A MATLAB file tells its unpacked size only as it is unpacked.
        unpacked = min(len(data) * (100 if data.startswith(b"M") else 1), MAX_UNPACKED_BYTES / 4)
        return 0.05 * unpacked / MB, 15 * max(unpacked, len(data)) / MB
    return _text_needs(data)


def reopening_megabytes(mdp: MDP, rows: int, ending: str) -> float:
    """At least what `reading_needs` will find in a file of so many outcomes, before it is made."""
    above = json.dumps([mdp.states, mdp.actions, mdp.start.tolist()]).encode()
    if ending == ".npz":
        labels = sum(4 * len(each) * max(map(len, each)) for each in (mdp.states, mdp.actions))
        dense = min(2 * mdp.available.size * len(mdp.states), 2 * npz.DENSE_UP_TO)
        return 1 + 15 * (49 * rows + 8 * dense + labels + 8 * len(above)) / MB
    numbers = [repr(-sys.float_info.min)] * 2
    if ending == ".json":
        row = ", ".join([str(MAX_STATES)] * 4 + numbers + ["false", ""])
    else:
        state, action = (
            max((f'"\'{x}"' for x in each), key=lambda x: _text_needs(x.encode())[1])
            for each in (mdp.states, mdp.actions)
        )
        row = ",".join([state, action, state, *numbers, "0", f"{MAX_STATES}\r\n"])
    return 1 + rows * _text_needs(row.encode())[1] + 3 * _text_needs(above)[1]


def _text_needs(data: bytes) -> tuple[float, float]:
    cells = sum(map(data.count, (b",", b";", b"\t", b"|", b" ", b"\n")))
    return 1e-6 * cells, (5 * len(data) + 70 * cells) / MB


def describe(found: FileContents) -> list[str]:
    """What was understood, a line for each fact."""
    mdp = found.mdp

    def states(mask: np.ndarray) -> str:
        return listed([mdp.states[s] for s in np.flatnonzero(mask)])

    lines = [
        f"Format: {found.format}",
        f"{counted(len(mdp.states), 'state')}: {listed(mdp.states)}",
        f"{counted(len(mdp.actions), 'action')}: {listed(mdp.actions)}",
        f"{counted(len(mdp.pair), 'outcome')}, with rewards from {mdp.reward.min():g} "
        f"to {mdp.reward.max():g}",
        f"Starts in: {states(mdp.start > 0)}",
        f"{counted(int(mdp.live.sum()), 'live pair')}, of {mdp.available.sum():,} available",
    ]
    if len(found.models) > 1:
        lines.insert(1, f"{len(found.models)} models; the lines below describe the first")
    if mdp.terminal.any():
        lines.append(f"Terminal: {states(mdp.terminal)}")
    if mdp.absorbing.any():
        lines.append(f"Only loop back with reward 0, and are not terminal: {states(mdp.absorbing)}")
    return lines


def _read(contents: Sequence[bytes], names: Sequence[str], answers: Answers) -> FileContents:
    named: dict[str, np.ndarray | None] = {}
    kinds, others = set(), []
    for data, name in zip(contents, names, strict=True):
        if data.startswith(b"MATLAB") and b"MAT-file" in data[:30]:
            kind, found = "mat", matlab.read_arrays(data)
        elif data.startswith(b"PK\x03\x04") and _holds_arrays(data):
            kind, found = "npz", npz.read_arrays(data)
        elif data.startswith(b"\x93NUMPY"):
            kind, found = "npy", {Path(name).stem: npz.read_array(data)}
        else:
            others.append(data)
            continue
        if twice := sorted(set(named) & set(found)):
            raise InputError(f"Each array must be in one file, but {listed(twice)} is in several.")
        kinds.add(kind)
        named |= found
    # The largest file's fault is the likeliest to be the one that matters.
    readings = [_read_one(data, answers) for data in sorted(others, key=len, reverse=True)]
    if not contents or (readings and len(contents) > 1):
        raise InputError("Only files of arrays can be opened together: remove all but one.")
    if readings and (answers.payoff or answers.order) and "Arrays" not in readings[0].format:
        raise InputError("payoff and order apply to arrays only. In a table, head a column 'cost'.")
    if readings and answers.columns and readings[0].format in ("Letter map", "Planner text"):
        raise InputError("columns applies to tables and arrays, but this file has neither.")
    return readings[0] if readings else arrays.read(named, " and ".join(sorted(kinds)), answers)


def _holds_arrays(data: bytes) -> bool:
    archive = open_archive(data)
    return bool(npz.array_names(archive)) or not archive.namelist()


def _read_one(data: bytes, answers: Answers) -> FileContents:
    for magic, name in REFUSED.items():
        if data.startswith(magic):
            raise InputError(f"This file is {name}. {READ}")
    if is_workbook(data):
        try:
            return transition_table.read(data, answers)
        except NoTable:
            if drawn := letter_map.in_workbook(data, answers):
                return drawn
            raise
    if not data[:100].lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"{", b"[")):  # JSON has no rows
        check_lines(data)
    text = decode(data)
    head = text[:20_000].replace("\r", "\n")
    uncommented = re.sub(r"(?m)^\s*(#|//|/\*).*", "", head).lstrip()
    if re.match(r"\{|\[[\s\[]*(\{|\[\s*\d)", uncommented):
        return json_files.read(text, answers)
    if re.search(r"(?im)^[ \t]*numStates[ \t]", head):
        return planner.read(text)
    if all(re.search(rf"(?m)^[ \t]*{word}[ \t]*:", head) for word in ("states", "(values|T)")):
        raise InputError(f"This file is in Cassandra's (PO)MDP format, which is not read. {READ}")
    if letter_map.is_likely(text[:20_000]):
        return letter_map.read(text, answers)
    try:
        return transition_table.read(data, answers)
    except NoTable as error:
        letter_map.refuse_other_letters(text[:1_000_000])
        raise InputError(f"{error} {READ}") from None
