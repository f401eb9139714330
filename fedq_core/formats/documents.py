"""Bytes, text, archives and JSON, with the limits that are checked before memory is spent."""

import io
import json
import math
import os
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

import charset_normalizer

from fedq_core.base.checks import InputError
from fedq_core.base.words import shown

MB = 1_000_000
MAX_FILE_BYTES = 200 * MB
MAX_UNPACKED_BYTES = 200 * MB
MAX_ROWS = 5_000_000
MAX_STATES = 100_000
MAX_PAIRS = 5_000_000  # states × actions × models

ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]  # the first that fits is taken
PARTIAL = ".partial"


def check_limit(what: str, amount: int, limit: int) -> None:
    if amount > limit:
        raise InputError(f"{what} must be at most {limit:,}, but is {min(amount, 10**30):,}.")


def check_lines(data: bytes) -> None:
    check_limit("The number of rows", data.count(b"\n") or data.count(b"\r"), MAX_ROWS)


def check_shape(states: int, actions: int, models: int = 1) -> None:
    check_limit("The number of states", states, MAX_STATES)
    check_limit("States × actions × models", states * actions * models, MAX_PAIRS)


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    try:
        check_limit("A file's size in bytes", Path(path).stat().st_size, MAX_FILE_BYTES)
        with open(path, "rb") as file:
            return file.read(MAX_FILE_BYTES)
    except (OSError, TypeError) as error:
        reason = getattr(error, "strerror", None) or "it is not a path"
        raise InputError(f"Cannot read {shown(str(path), 200)}: {reason}.") from None


def write_bytes(path: str | os.PathLike[str], data: bytes) -> None:
    """All or nothing: whatever goes wrong, a file that was there stays as it was."""
    target = Path(os.path.realpath(path))
    partial = target.with_name(f"{uuid4().hex}{PARTIAL}")
    try:
        if Path(path).exists() and not Path(path).is_file():  # a pipe or a device
            Path(path).write_bytes(data)
            return
        partial.write_bytes(data)
        if target.exists():
            target.open("ab").close()  # a file that is read-only is not replaced
            shutil.copymode(target, partial)
        partial.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {shown(str(path), 200)}: {error.strerror}.") from None
    finally:
        with suppress(OSError):
            partial.unlink()


def loadable(data: bytes) -> bytes:
    check_limit("To be opened again, a file's size in bytes", len(data), MAX_FILE_BYTES)
    return data


def decode(data: bytes) -> str:
    matches = charset_normalizer.from_bytes(data, cp_isolation=ENCODINGS, threshold=math.inf)
    match = min(matches, key=lambda each: ENCODINGS.index(each.encoding), default=None)
    if match is None or "\0" in (text := str(match)):
        raise InputError("The file is neither text nor in a format that is read. Save it as UTF-8.")
    return text.replace("\ufeff", "").rstrip("\x1a")


@contextmanager
def damaged(kind: str) -> Iterator[None]:
    """Other people's parsers raise all manner of exceptions on a damaged file."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"The {kind} is damaged: {shown(str(error), 100)}.") from None


def open_archive(data: bytes) -> zipfile.ZipFile:
    with damaged("archive"):
        archive = zipfile.ZipFile(io.BytesIO(data))
    members = archive.infolist()
    check_limit("The unpacked size in bytes", sum(m.file_size for m in members), MAX_UNPACKED_BYTES)
    # The other methods unpack in one go, whatever size the archive declares.
    if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
        raise InputError("The archive must be stored or deflated, but is packed in another way.")
    return archive


def parse_json(source: str | bytes) -> Any:
    if not isinstance(source, str | bytes):
        raise InputError(f"JSON must be given as text, but is {shown(source)}.")
    check_limit("A file's size in bytes", len(source), MAX_FILE_BYTES)
    text = source if isinstance(source, str) else decode(source)
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except RecursionError:
        raise InputError("The JSON is damaged: its nesting is too deep.") from None
    except InputError:
        raise
    except ValueError as error:
        if isinstance(error, json.JSONDecodeError) and text.startswith(("#", "/"), error.pos):
            raise InputError(f"JSON allows no comments, but line {error.lineno} has one.") from None
        raise InputError(f"The JSON is damaged: {error}.") from None


def parse_document(source: str | bytes, format_name: str, version: int) -> dict[str, Any]:
    """A JSON object of ours, in a version that this release knows."""
    return as_document(parse_json(source), format_name, version)


def as_document(document: Any, format_name: str, version: int) -> dict[str, Any]:
    found = document.get("format") if isinstance(document, dict) else None
    if found != format_name:
        raise InputError(f'The JSON\'s "format" must be {format_name!r}, but is {shown(found)}.')
    check_version(document.get("version"), version)
    return dict(document)


def check_version(found: object, known: int) -> int:
    """The version that a file gives, if it is from 1 to `known`."""
    if isinstance(found, str) and found.isascii() and found.isdecimal() and len(found) < 9:
        found = int(found)
    if isinstance(found, int) and found > known:
        raise InputError(
            f"This was saved by a newer fedq, in format version {shown(found)}. "
            f"Upgrade fedq to open it: this release reads version {known}."
        )
    if not isinstance(found, int | float) or found not in range(1, known + 1):
        raise InputError(f"The format's version must be {known}, but is {shown(found)}.")
    return int(found)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if key in fields:
            raise InputError(f"A JSON key must appear once, but {shown(key)} is repeated.")
        fields[key] = value
    return fields
