"""One cache for the whole process, bounded in bytes, in which each value is computed once."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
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
        # A value that a page still holds is never computed twice, even if it was evicted.
        self._in_use: WeakValueDictionary[str, Any] = WeakValueDictionary()
        self._guard = threading.Lock()

    def get(self, key: str) -> Any:
        with self._guard:
            return self._entries[key][0] if key in self._entries else self._in_use.get(key)

    def put(self, key: str, value: object, size: int) -> None:
        with self._guard, suppress(TypeError):  # a list or a tuple has no weak reference
            if size + OVERHEAD <= self._entries.maxsize:
                self._entries[key] = value, size + OVERHEAD
            self._in_use[key] = value

    def clear(self) -> None:
        with self._guard:
            self._entries.clear()
            self._in_use.clear()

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


@cache
def shared() -> Cache:
    return Cache(limits().cache_mb * 1e6)
