"""A script that turns the MATLAB file on its input into an npz file on its output.

Its argument is the most bytes that the arrays may take. Past that, it exits with their size.
"""

import io
import math
import sys
import zipfile
from typing import Any

import numpy as np
from scipy import sparse
from scipy.io import loadmat


def variables(data: bytes) -> dict[str, Any]:
    """With the fields of its structs, unless the transitions are a variable of their own."""
    found = loadmat(io.BytesIO(data))
    plain, fields = dict[str, Any](), dict[str, Any]()
    for name, value in found.items():
        if name.startswith("__") or name == "None":  # SciPy's name for a string or table object
            continue
        if type(value) is np.ndarray and value.dtype.names and value.size == 1:
            fields |= dict(zip(value.dtype.names, value.item(), strict=True))
        else:
            plain[name] = value
    has_kernel = any(
        np.ndim(x) == 3 or any(np.ndim(cell) == 2 for cell in cells(x)) for x in plain.values()
    )
    return plain if has_kernel else fields | plain


def cells(value: Any) -> list[Any]:
    return list(value.flat) if getattr(value, "dtype", None) == np.dtype(object) else []


def dense(value: Any) -> np.ndarray:
    if sparse.issparse(value):
        (matrix := sparse.csc_array(value)).check_format(full_check=True)
        return np.asarray(matrix.toarray())
    return np.asarray(value)


def as_array(value: Any) -> np.ndarray:
    """The MDP Toolbox keeps a matrix for each action in a cell array."""
    items = [dense(item) for item in cells(value)]
    is_even = len({(item.shape, item.dtype.kind == "U") for item in items}) == 1
    array = np.stack(items) if is_even else dense(value)
    return array if array.dtype.kind in "biufU" else np.zeros(0, complex)  # which is not read


def main(most_bytes: int) -> None:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (8 * most_bytes + 2**29,) * 2)
    found = variables(sys.stdin.buffer.read())
    size = 8 * sum(math.prod(np.shape(x)) for each in found.values() for x in cells(each) or [each])
    if size > most_bytes:
        sys.exit(str(size))
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, value in found.items():
            with archive.open(f"{name}.npy", "w") as file:
                np.save(file, as_array(value), allow_pickle=False)
    sys.stdout.buffer.write(packed.getbuffer())


if __name__ == "__main__":
    main(int(sys.argv[1]))
