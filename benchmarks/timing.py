import time
from collections.abc import Callable


def fastest(*contestants: Callable[[], object], repeats: int = 5) -> list[float]:
    """The best time of each. They take turns, so a noisy moment cannot favour one."""
    best = [float("inf")] * len(contestants)
    for _ in range(repeats):
        for i, contestant in enumerate(contestants):
            begin = time.perf_counter()
            contestant()
            best[i] = min(best[i], time.perf_counter() - begin)
    return best


def report(what: str, ratio: float, aim: str, detail: str = "") -> None:
    print(f"  {what:<52}{ratio:>8.2f}  {aim:<10}{detail}", flush=True)
