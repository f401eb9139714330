"""Compute a study's points, on local threads or on a Dask cluster."""

import threading
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from uuid import uuid4

from fedq_core.base.checks import InputError
from fedq_core.base.progress import Progress, watched
from fedq_core.base.words import shown
from fedq_core.sweeps.study import POINTS_AT_ONCE, Rows, Study

CONNECT_SECONDS = 4
WORKER_SECONDS = 30

Finished = Generator[tuple[int, Rows], None, None]


def on_threads(
    study: Study,
    indices: Sequence[int],
    progress: Progress | None = None,
    first_alone: bool = False,
) -> Finished:
    """Yield points as they finish. Closing the iterator stops the work.

    With `first_alone`, the first point has all the threads, so that it can be shown sooner.
    """
    stopped, tasks = threading.Event(), study.tasks(indices)
    done = [0.0] * len(tasks)

    def report(number: int, share: float) -> None:
        done[number] = max(done[number], share)
        if stopped.is_set():
            raise CancelledError

    def compute(number: int, task: list[int]) -> dict[int, Rows]:
        with watched(partial(report, number, 0)):
            return study.compute(task, partial(report, number))

    pool = ThreadPoolExecutor(POINTS_AT_ONCE, "fedq-sweep")
    try:
        waiting = iter(enumerate(tasks))
        running: set[Future[dict[int, Rows]]] = set()
        at_once = 1 if first_alone else POINTS_AT_ONCE + 1
        while True:
            for number, task in islice(waiting, at_once - len(running)):
                running.add(pool.submit(compute, number, task))
            if not running:
                return
            finished, running = wait(running, 0.1, FIRST_COMPLETED)
            if progress:
                progress(sum(done) / len(done))
            for future in finished:
                at_once = POINTS_AT_ONCE + 1
                yield from future.result().items()
    finally:
        stopped.set()
        pool.shutdown(wait=False, cancel_futures=True)


@dataclass(frozen=True)
class _Task:
    indices: list[int]
    vary: dict[str, tuple[float, ...]]

    def compute(self, shared: Study) -> dict[int, Rows]:
        rows = replace(shared, vary=self.vary).compute(range(len(self.indices)))
        return dict(zip(self.indices, rows.values(), strict=True))


def on_cluster(study: Study, indices: Sequence[int], address: str) -> Finished:
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise InputError(
            "A scheduler needs Dask, which is not installed. Install fedq with its 'cluster' extra."
        ) from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError):
        raise InputError(
            f"No Dask scheduler answers at {shown(address)}. "
            "Check the address, such as tcp://127.0.0.1:8786, and that the scheduler is running."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise InputError(f"The scheduler at {shown(address)} has no workers.") from None
        try:
            # The experiment and the rules travel once. A task carries only its own points.
            shared = client.submit(
                partial(replace, replace(study, vary={})), key=f"fedq-study-{uuid4()}"
            )
            tasks = [_Task(task, study.only(task).vary) for task in study.tasks(indices)]
            futures = client.map(_Task.compute, tasks, shared=shared, key="fedq-point", pure=False)
            for future in as_completed(futures, loop=client.loop):
                yield from future.result().items()
        except (CancelledError, KilledWorker, OSError) as error:
            raise InputError(
                f"The cluster was lost ({type(error).__name__}). Run the sweep again to resume it."
            ) from None
