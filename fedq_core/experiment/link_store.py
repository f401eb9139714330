"""A folder on this machine for the parts of an experiment that do not fit in a link.

Each file is named by the hash of its contents, so only someone who has the link can ask for it.
"""

import hashlib
import os
import re
import threading
from contextlib import suppress
from pathlib import Path

import platformdirs

from fedq_core.base.checks import InputError
from fedq_core.formats.documents import MB, write_bytes

NAME = re.compile("[0-9a-f]{40}")
ENDING = ".fedq"
MOST_BYTES, MOST_FILES = 1000 * MB, 5000

_tidying = threading.Lock()


def folder() -> Path:
    return Path(
        os.environ.get("FEDQ_STORE") or platformdirs.user_data_path("fedq", False) / "links"
    )


def name_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:40]


def _path(name: str) -> Path:
    return folder() / f"{name}{ENDING}"


def put(data: bytes) -> None:
    """Make room for it by dropping what has gone unused for longest."""
    path = _path(name_of(data))
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        write_bytes(path, data)
        path.chmod(0o600)
    except (OSError, InputError):
        raise InputError(
            "This is too large for a link, and the server cannot write to its store, so a reload "
            "would lose it. Save it from Share, or set FEDQ_STORE to another folder."
        ) from None
    with _tidying, suppress(OSError):  # another server may be tidying too
        others = {each: each.stat() for each in path.parent.glob(f"*{ENDING}") if each != path}
        size = len(data)
        for count, other in enumerate(sorted(others, key=lambda x: -others[x].st_mtime_ns), 2):
            if (size := size + others[other].st_size) > MOST_BYTES or count > MOST_FILES:
                other.unlink()


def renew(name: str) -> bool:
    """Mark a file as in use. Returns whether it is there."""
    try:
        os.utime(_path(name))
    except OSError:
        return False
    return True


def get(name: object) -> bytes:
    if isinstance(name, str) and NAME.fullmatch(name):
        with suppress(OSError):
            if name_of(data := _path(name).read_bytes()) == name:
                return data
            _path(name).unlink()  # so that it can be stored afresh
    raise InputError(
        "This link names an experiment that is not kept on this machine. "
        "Open it on the server that made it, or open the saved file."
    )
