"""MATLAB files of versions 5 to 7.

SciPy reads them, but trusts their structure: a damaged tag can crash the process, and a false size
can exhaust its memory. So each variable is vetted first, and handed over by itself.
"""

import io
import math
import struct
import zlib
from collections.abc import Iterator

import numpy as np
from scipy import sparse

from fedq_core.base.checks import InputError
from fedq_core.formats.documents import MAX_UNPACKED_BYTES, check_limit, damaged

HEADER_BYTES = 128
MATRIX, COMPRESSED = 14, 15
PLAIN_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
CELL, STRUCT, COMPLEX = 1, 2, 0x800
# The elements of a character, sparse or numeric array: flags, shape, name, and then its data.
ELEMENTS = {4: 4, 5: 6} | dict.fromkeys(range(6, 16), 4)
MOST_VARIABLES = 10_000


def read_arrays(data: bytes) -> dict[str, np.ndarray | None]:
    """Numbers, text, and cell arrays of those, also as a struct's fields. The rest is left out."""
    from scipy.io import loadmat

    if data[124:HEADER_BYTES] != b"\x00\x01IM":
        raise InputError("This kind of MATLAB file is not read. Save it with save(…, '-v7').")
    arrays: dict[str, np.ndarray | None] = {}
    fields: dict[str, np.ndarray | None] = {}
    unpacked = entries = 0
    with damaged("MATLAB file"):
        for kind, body in _elements(memoryview(data)[HEADER_BYTES:]):
            if kind == COMPRESSED:
                room = MAX_UNPACKED_BYTES - unpacked + 1
                unpacked += len(whole := zlib.decompressobj().decompress(body, room))
                check_limit("The unpacked size in bytes", unpacked, MAX_UNPACKED_BYTES)
                kind, body = next(_elements(memoryview(whole)))
            for variable in _variables(kind, body):
                if (size := _vetted_size(MATRIX, variable, depth=0)) is not None:
                    entries += size
                    check_limit("The unpacked size in bytes", 8 * entries, MAX_UNPACKED_BYTES)
                    alone = io.BytesIO(data[:HEADER_BYTES] + _element(MATRIX, variable))
                    for name, value in loadmat(alone).items():
                        if not name.startswith("__"):
                            (arrays if variable is body else fields)[name] = _plain(value)
    has_kernel = any(array is not None and array.ndim == 3 for array in arrays.values())
    return arrays if has_kernel else fields | arrays


def _variables(kind: int, body: memoryview) -> Iterator[memoryview]:
    """The variable itself; or of a struct, each field as a variable of that name."""
    if kind != MATRIX:
        raise ValueError("a variable is not an array")
    parts = list(_elements(body))
    if len(parts) < 5 or parts[0][1][0] != STRUCT or parts[1][1] != struct.pack("<II", 1, 1):
        yield body
        return
    (length,), names = struct.unpack("<I", parts[3][1]), bytes(parts[4][1])
    for i, (_, field) in enumerate(parts[5:]):
        if len(pieces := list(_elements(field))) > 2:
            pieces[2] = 1, memoryview(names[i * length : (i + 1) * length].partition(b"\0")[0])
            yield memoryview(b"".join(_element(*piece) for piece in pieces))


def _element(kind: int, body: memoryview) -> bytes:
    return struct.pack("<II", kind, len(body)) + body + bytes(-len(body) % 8)


def _elements(data: memoryview) -> Iterator[tuple[int, memoryview]]:
    at = count = 0
    while at < len(data):
        kind, size = struct.unpack_from("<II", data, at)
        if kind >> 16:  # a small element keeps its size beside its type
            kind, size, begin, at = kind & 0xFFFF, kind >> 16, at + 4, at + 8
        else:
            begin, at = at + 8, at + 8 + size + (0 if kind == COMPRESSED else -size % 8)
        if begin + size > min(at, len(data)):
            raise ValueError("an element runs past its end")
        check_limit("The number of MATLAB variables or cells", count := count + 1, MOST_VARIABLES)
        yield kind, data[begin : begin + size]


def _vetted_size(kind: int, body: memoryview, depth: int) -> int | None:
    """How many entries a variable has, or None if it is of a kind that is left out."""
    if kind != MATRIX:
        raise ValueError("a variable is not an array")
    parts = list(_elements(body))
    if len(parts) < 3 or len(parts[0][1]) != 8:
        return None
    flags = struct.unpack_from("<I", parts[0][1])[0]
    size = math.prod(max(1, n) for n in np.frombuffer(parts[1][1][:256], "<u4").tolist())
    if flags & 0xFF == CELL and depth == 0 and len(parts) == 3 + size:
        sizes = [_vetted_size(*part, depth=1) for part in parts[3:]]
        return None if None in sizes else sum(filter(None, sizes))
    if flags & COMPLEX or flags & 0xFF not in ELEMENTS:
        return None
    if len(parts) != ELEMENTS[flags & 0xFF] or any(kind not in PLAIN_TYPES for kind, _ in parts):
        raise ValueError("an array has the wrong parts")
    return size


def _plain(value: np.ndarray) -> np.ndarray | None:
    if sparse.issparse(value):
        matrix = sparse.csc_array(value)
        matrix.check_format(full_check=True)
        if (np.diff(matrix.indptr) < 0).any():
            raise ValueError("a sparse array is out of order")
        return np.asarray(matrix.toarray())
    if not value.dtype.hasobject:
        return value
    # The MDP Toolbox keeps one matrix for each action in a cell array.
    items = [np.asarray(_plain(item)) for item in value.ravel()]
    return np.stack(items) if len({item.shape for item in items}) == 1 else None
