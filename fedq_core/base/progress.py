"""How long work reports, and is cancelled."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# Called with the share that is done. It cancels the work by raising.
Progress = Callable[[float], None]

_watcher: ContextVar[Callable[[], None] | None] = ContextVar("watcher", default=None)


def part(progress: Progress | None, begin: float, end: float) -> Progress | None:
    """The progress of one part of a larger job."""
    if progress is None:
        return None
    return lambda done: progress(begin + done * (end - begin))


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
