"""How long work reports, and is cancelled."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import count

# Called with the share that is done. It cancels the work by raising.
Progress = Callable[[float], None]

_watcher: ContextVar[Callable[[], None] | None] = ContextVar("watcher", default=None)


def part(progress: Progress | None, begin: float, end: float) -> Progress | None:
    """The progress of one part of a larger job."""
    if progress is None:
        return None
    return lambda done: progress(begin + done * (end - begin))


def parts(progress: Progress | None, expected: int) -> Iterator[Progress | None]:
    """The progress of each part of a job that may turn out to have more than `expected` parts."""
    for number in count():
        yield part(progress, min(number / expected, 1), min((number + 1) / expected, 1))


def checkpoint() -> None:
    """Let whoever watches a long loop cancel it, where the loop cannot tell how far it is."""
    if watcher := _watcher.get():
        watcher()


@contextmanager
def watched(watcher: Callable[[], None]) -> Iterator[None]:
    before = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(before)
