"""A document as a word in a link: JSON, deflated, in URL-safe base 64.

A field that is too large stands in it as {"stored": name}, and is itself in the `link_store`.
"""

import base64
import json
import re
import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl

from cachetools import LRUCache, cached

from fedq_core.base.checks import InputError
from fedq_core.experiment import link_store, stored
from fedq_core.formats.documents import MAX_UNPACKED_BYTES, MB, parse_json

LINK, BEST, BEST_ETA, TOO_LARGE, STORED = "x", "best", "eta_", "too-large", "stored"
# Servers and proxies refuse longer addresses.
LONGEST_TOKEN = 7_800
MOST_UNPACKED = 2 * MB


@dataclass(frozen=True)
class Part:
    """One field of a document. It is written out only once, however often it is asked about."""

    digest: str
    dump: Callable[[], Any]

    def _deflated(self) -> bytes:
        return zlib.compress(_as_json(self.dump()), 1)

    @cached(LRUCache(4096), key=lambda part: part.digest, lock=threading.Lock())
    def name_and_size(self) -> tuple[str, int]:
        if len(data := self._deflated()) > MOST_UNPACKED:
            link_store.put(data)  # no link can hold it, and it is slow to make again
        return link_store.name_of(data), len(data)

    @property
    def reference(self) -> dict[str, str]:
        return {STORED: self.name_and_size()[0]}

    def store(self) -> None:
        if not link_store.renew(self.name_and_size()[0]):
            link_store.put(self._deflated())


def _as_json(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def pack(document: dict[str, Any]) -> str | None:
    """None if it is too long for a link."""
    if len(text := _as_json(stored.stamped(document))) > MOST_UNPACKED:
        return None
    token = base64.urlsafe_b64encode(zlib.compress(text)).decode().rstrip("=")
    return token if len(token) <= LONGEST_TOKEN else None


def unpack(token: str) -> dict[str, Any]:
    """The document in a token, in the version in which it was stored."""
    if token == TOO_LARGE:
        raise InputError("This experiment was too large for a link. Open its saved file.")
    data = b""
    with suppress(ValueError):
        data = base64.urlsafe_b64decode(token + "===")
    document = _whole(stored.parse(_inflated(data, MOST_UNPACKED)))
    if isinstance(changes := document.get("changes"), dict):
        document["changes"] = _whole(changes)
    return document


def _inflated(data: bytes, most: int) -> bytes:
    inflater = zlib.decompressobj()
    with suppress(zlib.error):
        text = inflater.decompress(data, most + 1)
    if not inflater.eof:  # which is where its checksum is verified
        raise InputError("This link is damaged, perhaps cut short when it was copied.")
    return text


def _whole(fields: dict[str, Any]) -> dict[str, Any]:
    room = MAX_UNPACKED_BYTES
    for key, value in fields.items():
        if isinstance(value, dict) and STORED in value:
            room -= len(text := _inflated(link_store.get(value[STORED]), max(0, room)))
            fields[key] = parse_json(text.decode(errors="replace"))
    return fields


def is_link(source: object) -> bool:
    pattern = rf"""\s*[<"']?(https?://|\S*\?(\S*[&;])?{LINK}=)"""
    return isinstance(source, str) and bool(re.match(pattern, source, re.IGNORECASE))


def read_link(link: str) -> tuple[stored.Settings, dict[str, str] | None]:
    """The settings in a link, and the best η of each method if it asks for those."""
    text = "".join(link.split()).strip("<>\"'.,").replace("&amp;", "&")
    query = dict(parse_qsl(text.partition("#")[0].partition("?")[2]))
    if LINK not in query:
        raise InputError(
            "This link holds no experiment, and fedq fetches nothing. "
            "Copy the link from Share in the dashboard, or download the file."
        )
    etas = {k.removeprefix(BEST_ETA): x for k, x in query.items() if k.startswith(BEST_ETA)}
    return unpack(query[LINK]), etas if query.get(BEST) == "on" else None
