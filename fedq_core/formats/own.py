"""Our own format for an MDP. JSON and npz files hold the same fields."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from fedq_core.base.checks import InputError, Ints, float_array
from fedq_core.base.progress import checkpoint
from fedq_core.base.words import listed, shown
from fedq_core.formats.contents import FileContents
from fedq_core.formats.documents import check_shape, check_version, parse_json
from fedq_core.markov.mdp import MDP

FORMAT, VERSION = "fedq-mdp", 1
COLUMNS = ("state", "action", "next_state", "probability", "reward", "done")


Drawing = Mapping[str, Any]


def fields(models: Sequence[MDP], drawing: Drawing) -> dict[str, Any]:
    """The drawing is a grid's map and settings, or a graph's places. It changes no number."""
    mdp = models[0]
    columns = map(np.concatenate, zip(*(each.outcomes for each in models), strict=True))
    model = np.arange(len(models)).repeat([len(each.pair) for each in models])
    return {
        "format": FORMAT,
        "version": VERSION,
        "gamma": mdp.gamma,
        "states": mdp.states,
        "actions": mdp.actions,
        "start": mdp.start,
        **dict(zip(COLUMNS, columns, strict=True)),
        **({"model": model} if len(models) > 1 else {}),
        **({"drawing": json.dumps(drawing)} if drawing else {}),
    }


def read_drawing(text: object) -> Drawing:
    drawing = parse_json(text) if isinstance(text, str) else {}
    return drawing if isinstance(drawing, dict) else {}


def split_models(
    model: Ints, names: Sequence[str], columns: Sequence[np.ndarray], **shared: Any
) -> dict[str, MDP]:
    """The outcomes of each model, by its name."""
    rows_of = np.split(np.argsort(model, kind="stable"), np.bincount(model).cumsum()[:-1])
    models = {}
    for name, rows in zip(names, rows_of, strict=True):
        checkpoint()
        try:
            models[name] = MDP.from_outcomes(*(each[rows] for each in columns), gamma=0, **shared)
        except InputError as error:
            raise InputError(f"In model {name}: {error}" if name else str(error)) from None
    return models


def from_fields(given: Mapping[str, Any], kind: str) -> FileContents:
    check_version(given.get("version"), VERSION)
    if missing := [name for name in ("states", "actions", *COLUMNS[:-1]) if name not in given]:
        raise InputError(f"The file must have {listed(missing)}, but does not.")
    for name in ("states", "actions"):
        if not isinstance(given[name], list):
            raise InputError(f"{name} must be a list of labels, but is {shown(given[name])}.")
    check_shape(len(given["states"]), len(given["actions"]))
    columns = [float_array(name, given.get(name, False)) for name in COLUMNS]
    gamma = float_array("gamma", given["gamma"]) if "gamma" in given else None
    if any(column.ndim > 1 for column in columns) or (gamma is not None and gamma.ndim):
        raise InputError("gamma must be a number and the outcomes flat lists, but one is nested.")
    shared: dict[str, Any] = {name: given.get(name) for name in ("states", "actions", "start")}
    if "model" in given:
        numbers, model = np.unique(float_array("model", given["model"]), return_inverse=True)
        if any(column.shape != model.shape for column in columns) or model.ndim != 1:
            raise InputError("model and the outcomes must be equally long lists, but are not.")
        check_shape(len(given["states"]), len(given["actions"]), len(numbers))
        models = split_models(model, [f"{x:g}" for x in numbers], columns, **shared)
    else:
        models = {"": MDP.from_outcomes(*columns, gamma=0, **shared)}
    in_file = None if gamma is None else float(gamma)
    return FileContents(f"fedq {kind}", models, in_file, (), read_drawing(given.get("drawing")))


def write_json(models: Sequence[MDP], drawing: Drawing) -> bytes:
    return json.dumps(fields(models, drawing), default=np.ndarray.tolist).encode()
