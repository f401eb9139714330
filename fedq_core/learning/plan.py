"""Which compiled kernel runs a method, if any. The driver and the cost estimate both ask here."""

from typing import Literal, NamedTuple

from fedq_core.base.checks import InputError, one_of
from fedq_core.learning.compiled import compiler
from fedq_core.learning.extensions import Extensions
from fedq_core.learning.loop import Learner
from fedq_core.learning.methods import METHODS, Method
from fedq_core.learning.model import ModelLearner
from fedq_core.learning.sampling import EveryPair, Trajectories

# Whatever these do not list is left to NumPy, so a new part is slow before it is wrong.
KNOWN_EXTENSIONS = {"greed", "exact_targets", "attendance", "faulty", "upload_top", "tau_growth"}
KERNEL_METHODS = "eqavg", "imavg", "countavg", "median"
KERNEL_MERGES = [(METHODS[name].merge, METHODS[name].uploads) for name in KERNEL_METHODS]
EQUAL, IMPORTANCE, COUNT, MEDIAN = range(len(KERNEL_MERGES))
LANES = 8  # learning rates that one pass can try


class Plan(NamedTuple):
    """The kernels of one method, by their names in `compiled/`. None leaves the job to NumPy."""

    steps: Literal["separate", "synchronous", "model"] | None = None  # for the local steps alone
    rounds: Literal["separate", "synchronous", "federated"] | None = None  # with their merges
    merge: int | None = None  # its place in KERNEL_MERGES
    has_lanes: bool = False  # whether `rates.py` can find its errors at several η in one pass


def choose_engine(name: str, settings: Extensions) -> str:
    """The engine, "numpy" or "numba", that runs when the user asks for this one."""
    one_of("engine", name, ("auto", "numpy", "numba"))
    if name == "numpy" or (name == "auto" and compiler.busy.is_set()):
        return "numpy"
    if not compiler.has_numba():
        if name == "numba":
            raise InputError("engine is 'numba', but Numba cannot be used. Choose 'auto'.")
        compiler.warn_once()
        return "numpy"
    return "numba" if set(settings.changed()) <= KNOWN_EXTENSIONS else "numpy"


def plan(settings: Extensions, method: Method, engine: str = "auto") -> Plan:
    """Choose the kernels. It needs only a problem's settings, so it can precede building one."""
    if choose_engine(engine, settings) == "numpy":
        return Plan()
    if method.learner is not Learner:
        return Plan("model") if method.learner is ModelLearner else Plan()
    parts = method.merge, method.uploads
    merge = None if method.is_users or parts not in KERNEL_MERGES else KERNEL_MERGES.index(parts)
    if method.sampling is Trajectories and not method.corrects_drift:
        is_plain = settings.changed().keys() <= {"tau_growth"}
        if method.merge is None:
            return Plan("separate", "separate", None, is_plain)
        if merge is None:
            return Plan("separate")
        return Plan("separate", "federated", merge, is_plain and merge != MEDIAN)
    if method.sampling is EveryPair and not method.pools:
        hazards = settings.attendance < 1 or settings.faulty or settings.upload_top
        merges = merge == EQUAL and not hazards and not method.corrects_drift
        return Plan("synchronous", "synchronous" if merges else None)
    return Plan()
