"""The memory that visitors' work may take at one time. Work that does not fit waits its turn."""

import threading
from collections.abc import Callable

from fedq_core.runs.limits import limits

SMALL = 0.1  # of the limit. Small work has a quota of its own, so large work never blocks it.
LEAST_MEGABYTES = 20

_changed = threading.Condition()
_taken = {True: 0.0, False: 0.0}  # by whether the work is small


class Reservation:
    """One visitor's share, which lasts until it is given up."""

    def __init__(self) -> None:
        self._megabytes, self._is_small = 0.0, True

    def grow_to(self, megabytes: float, while_waiting: Callable[[], None]) -> None:
        """Wait until so much is free, and take it. `while_waiting` cancels by raising."""
        limit = limits().max_memory_mb
        megabytes = float(round(min(max(megabytes, LEAST_MEGABYTES), limit)))
        if megabytes <= self._megabytes:
            return
        self.release()  # or two could each wait for the other's share
        is_small = megabytes <= SMALL * limit
        while True:
            with _changed:
                if _changed.wait_for(lambda: _taken[is_small] + megabytes <= limit + 0.5, 0.1):
                    _taken[is_small] += megabytes
                    self._megabytes, self._is_small = megabytes, is_small
                    return
            while_waiting()

    def release(self) -> None:
        with _changed:
            _taken[self._is_small] -= self._megabytes
            self._megabytes = 0.0
            _changed.notify_all()
