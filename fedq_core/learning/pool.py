"""One bounded pool of threads for all the simulations in a process.

Work is taken in short turns, first come first served, so a heavy simulation cannot starve the rest.
"""

import os
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, ThreadPoolExecutor, wait

from fedq_core.base.checks import whole_number
from fedq_core.base.progress import Progress, checkpoint, watched

TURN_SECONDS = 0.04

Task = Iterator[float]  # does a piece of work at each `next`, and yields its share of the whole


def thread_count() -> int:
    if setting := os.environ.get("FEDQ_THREADS"):
        return whole_number("FEDQ_THREADS", int(setting) if setting.isdecimal() else setting, 1)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


_pools: dict[int, ThreadPoolExecutor] = {}  # by process: threads do not survive a fork


def run_tasks(tasks: Sequence[Task], progress: Progress | None) -> None:
    """Exhaust the tasks. An exception in the caller's thread, as from `progress`, stops them."""
    pool = _pools.setdefault(os.getpid(), ThreadPoolExecutor(thread_count(), "fedq"))
    abandoned = threading.Event()

    def stop_if_abandoned() -> None:
        if abandoned.is_set():
            raise CancelledError

    def take_turn(task: Task) -> tuple[float, bool]:
        deadline, done = time.perf_counter() + TURN_SECONDS, 0.0
        with watched(stop_if_abandoned):
            checkpoint()
            for share in task:
                done += share
                if time.perf_counter() > deadline:
                    return done, False
        return done, True

    turns, done = {pool.submit(take_turn, task): task for task in tasks}, 0.0
    try:
        while turns:
            for turn in wait(turns, 4 * TURN_SECONDS, FIRST_COMPLETED).done:
                task, (share, exhausted) = turns.pop(turn), turn.result()
                done += share
                if not exhausted:
                    turns[pool.submit(take_turn, task)] = task
            checkpoint()
            if progress:
                progress(min(done, 1.0) if turns else 1.0)
    finally:
        abandoned.set()
