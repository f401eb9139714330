"""NumPy's files: npz and npy."""

import io
import math
import zipfile
from collections.abc import Sequence

import numpy as np

from fedq_core.formats import own
from fedq_core.formats.documents import MAX_UNPACKED_BYTES, check_limit, damaged, open_archive
from fedq_core.markov.mdp import MDP

DENSE_UP_TO = 4_000_000


def array_names(archive: zipfile.ZipFile) -> list[str]:
    """A zipped folder of npy files also holds what a file manager has put there."""
    return [x for x in archive.namelist() if x.endswith(".npy") and "/._" not in f"/{x}"]


def read_arrays(data: bytes) -> dict[str, np.ndarray | None]:
    arrays, entries = {}, 0
    with open_archive(data) as archive, damaged("npz file"):
        members = array_names(archive)
        folders = {member.rpartition("/")[0] for member in members}
        folder = f"{folders.pop()}/" if len(folders) == 1 else ""
        for member in members:
            name = member.removesuffix(".npy").removeprefix(folder)
            arrays[name] = array = read_array(archive.read(member))
            entries += 0 if array is None else array.size
            check_limit("The unpacked size in bytes", 8 * entries, MAX_UNPACKED_BYTES)
    return arrays


def read_array(data: bytes) -> np.ndarray | None:
    """One that is not of numbers or text, such as of pickled objects, comes back as None."""
    with damaged("NumPy file"):
        file, npy = io.BytesIO(data), np.lib.format
        old = npy.read_magic(file) == (1, 0)
        shape, _, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(file)
        check_limit(
            "The unpacked size in bytes", 8 * math.prod(map(abs, shape)), MAX_UNPACKED_BYTES
        )
        if dtype.hasobject or dtype.kind not in "biufSU":
            return None
        if math.prod(shape) * dtype.itemsize > len(data):
            raise ValueError("an array is shorter than its shape")
        array = npy.read_array(io.BytesIO(data), allow_pickle=False)
        if dtype.kind == "U":  # NumPy trusts the characters to be Unicode
            array.astype(dtype.newbyteorder("<")).tobytes().decode("utf-32-le")
        return _as_typed(np.asarray(array))


def _as_typed(array: np.ndarray) -> np.ndarray:
    """Text without MATLAB's padding, and one number without the tail that single precision adds."""
    if array.dtype.kind == "S":
        array = np.char.decode(array, "utf-8", "replace")
    if array.dtype.kind == "U":
        return np.asarray(np.char.strip(array))
    return array.astype(str).astype(float) if array.dtype.kind == "f" and array.size == 1 else array


def write(models: Sequence[MDP], drawing: own.Drawing) -> bytes:
    """The outcomes, and for other tools dense P and r with Q* = r + γ P V*, if those are small."""
    arrays, mdp = own.fields(models, drawing), models[0]
    S, A = mdp.shape
    if S * A * S <= DENSE_UP_TO and len(models) == 1:
        arrays["P"] = mdp.kernel.toarray().reshape(S, A, S)
        arrays["r"] = np.where(mdp.available, mdp.mean_reward.reshape(S, A), -np.inf)
    size = sum(max(each.nbytes, 8 * each.size) + 256 for each in map(np.asarray, arrays.values()))
    check_limit("To be opened again, the unpacked size in bytes", size, MAX_UNPACKED_BYTES)
    file = io.BytesIO()
    np.savez_compressed(file, **arrays)
    return file.getvalue()
