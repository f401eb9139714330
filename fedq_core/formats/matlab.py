"""MATLAB files of versions 5 to 7.

SciPy reads them, but trusts their structure: a damaged tag can crash the process, and a false size
can exhaust its memory. So it reads in a process of its own, `matlab_process.py`.
"""

import os
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np

from fedq_core.base.checks import InputError
from fedq_core.base.words import shown
from fedq_core.formats import npz
from fedq_core.formats.documents import MAX_UNPACKED_BYTES, check_limit, damaged

HEADER_BYTES, COMPRESSED = 128, 15
MOST_VARIABLES = 10_000
PATIENCE = 60  # seconds


def read_arrays(data: bytes) -> dict[str, np.ndarray | None]:
    """Numbers, text, and cell arrays of those, also as a struct's fields. The rest are None."""
    if data[124:HEADER_BYTES] != b"\x00\x01IM":
        raise InputError("This kind of MATLAB file is not read. Save it with save(…, '-v7').")
    _check_unpacked_size(data)
    return npz.read_arrays(_as_npz(data))


def _check_unpacked_size(data: bytes) -> None:
    at, count, unpacked = HEADER_BYTES, 0, 0
    with damaged("MATLAB file"):
        while at < len(data):
            kind, size = struct.unpack_from("<II", data, at)
            body, at = memoryview(data)[at + 8 : at + 8 + size], at + 8 + size
            if kind == COMPRESSED:
                size = len(zlib.decompressobj().decompress(body, MAX_UNPACKED_BYTES - unpacked + 1))
            check_limit(
                "The unpacked size in bytes", unpacked := unpacked + size, MAX_UNPACKED_BYTES
            )
            check_limit("The number of MATLAB variables", count := count + 1, MOST_VARIABLES)


def _as_npz(data: bytes) -> bytes:
    script = Path(__file__).with_name("matlab_process.py")
    command = [sys.executable, "-P", str(script), str(MAX_UNPACKED_BYTES)]
    env = os.environ | {
        "OPENBLAS_NUM_THREADS": "1"
    }  # each thread's buffer counts against its memory
    with damaged("MATLAB file"):
        done = subprocess.run(command, input=data, capture_output=True, timeout=PATIENCE, env=env)
    if done.returncode == 0:
        return done.stdout
    reason = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    if reason.isdecimal():
        check_limit("The unpacked size in bytes", int(reason), MAX_UNPACKED_BYTES)
    raise InputError(f"The MATLAB file is damaged: {shown(reason or 'it crashes SciPy', 100)}.")
