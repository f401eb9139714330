"""One cache for the whole process, bounded in bytes, in which each value is computed once."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from cachetools import LRUCache

from fedq_core.base.progress import Progress, checkpoint
from fedq_core.runs.limits import limits

Value = TypeVar("Value")

OVERHEAD = 10_000  # bytes charged for every entry, so that small ones are bounded too


class Cache:
    def __init__(self, capacity: float) -> None:
        self._entries: LRUCache[str, tuple[Any, int]] = LRUCache(capacity, lambda entry: entry[1])
        self._claims: WeakValueDictionary[str, threading.Semaphore] = WeakValueDictionary()
        self._guard = threading.Lock()

    def get(self, key: str) -> Any:
        with self._guard:
            return self._entries.get(key, (None,))[0]

    def put(self, key: str, value: object, size: int) -> None:
        with self._guard:
            if size + OVERHEAD <= self._entries.maxsize:
                self._entries[key] = value, size + OVERHEAD

    def clear(self) -> None:
        with self._guard:
            self._entries.clear()

    @contextmanager
    def claim(self, key: str, progress: Progress | None = None) -> Iterator[None]:
        """Wait for whoever is computing `key`. The wait can be cancelled through `progress`."""
        with self._guard:
            claim = self._claims.setdefault(key, threading.Semaphore())
        while not claim.acquire(timeout=0.1):
            checkpoint()
            if progress:
                progress(0.0)
        try:
            yield
        finally:
            claim.release()

    def fetch(
        self,
        key: str,
        compute: Callable[[], Value],
        size: Callable[[Value], int] = lambda _: 0,
        progress: Progress | None = None,
    ) -> Value:
        with self.claim(key, progress):
            if (value := self.get(key)) is None:
                value = compute()
                self.put(key, value, size(value))
            return value


_cache: list[Cache] = []


def shared() -> Cache:
    if not _cache:
        _cache.append(Cache(limits().cache_mb * 1e6))
    return _cache[0]
