"""Compile the kernels before anyone needs them."""

import subprocess
import sys
import threading
from functools import cache
from typing import Any

from fedq_core.learning.compiled import compiler
from fedq_core.learning.driver import drive
from fedq_core.learning.methods import METHODS
from fedq_core.learning.problem import Problem
from fedq_core.learning.schedule import Schedule
from fedq_core.learning.simulation import simulate
from fedq_core.markov.mdp import MDP
from fedq_core.markov.team import Team


class _NotOnDisk(BaseException):
    pass


@cache
def compile_kernels() -> None:
    """Once it has succeeded, there is nothing left to do in this process."""
    if compiler.has_numba():
        mdp = MDP.from_arrays([[[1]]], [[1]], 0.5)
        for method in METHODS:
            # The paper's settings are compiled apart from the rest.
            for pace, greed in ((None, 0), ([0.5], 0), (None, 0.5)):
                simulate(mdp, [[[1]]], method, steps=1, engine="numba", pace=pace, greed=greed)
        problem = Problem.checked(Team.checked(mdp, [[[1]]]), Schedule(1, 1), 1, 0)
        rates = [method.at(eta) for method in METHODS.values() for eta in (0.5, 1)]
        drive(problem, rates, "numba", keeps_tables=False)


def load_kernels() -> bool:
    """Load the kernels from disk. Returns False, having compiled nothing, if one is missing."""
    from numba.core import event

    class Stop(event.Listener):
        def on_start(self, event: Any) -> None:
            raise _NotOnDisk

        def on_end(self, event: Any) -> None:
            pass

    try:
        with event.install_listener("numba:compile", Stop()):
            compile_kernels()
    except _NotOnDisk:
        return False
    return True


def compile_in_background() -> None:
    """Compile in another process, as compiling holds the GIL. Meanwhile "auto" means NumPy."""

    def compile_then_load() -> None:
        try:
            if not load_kernels():
                program = f"from {__name__} import compile_kernels; compile_kernels()"
                subprocess.run([sys.executable, "-c", program], capture_output=True, check=False)
                compile_kernels()
        finally:
            compiler.busy.clear()

    if compiler.has_numba():
        compiler.busy.set()
        threading.Thread(target=compile_then_load, daemon=True).start()
