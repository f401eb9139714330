"""What may be holding a method back, and its errors in a run that is spared some of that."""

from collections.abc import Sequence
from dataclasses import replace

from fedq_core.base.checks import Floats
from fedq_core.base.progress import Progress
from fedq_core.base.schema import digest
from fedq_core.base.words import counted
from fedq_core.experiment.experiment import Experiment
from fedq_core.experiment.naming import written
from fedq_core.explain import beyond
from fedq_core.explain.causes import Group, Suspect, Suspects
from fedq_core.learning.driver import drive
from fedq_core.learning.methods import METHODS
from fedq_core.runs import cache
from fedq_core.runs.budget import Cost, run_cost
from fedq_core.runs.federation import federation_of
from fedq_core.runs.results import methods_of, problem_of

SAMPLING = Suspect("sampling noise", "exact targets", {"exact_targets": True})
DISTANCE = Suspect("distance still to travel", "a start at Q*", from_optimum=True)
UNEVEN_COVERAGE = Suspect("uneven coverage", "all agents alike", {"heterogeneity": 0.0})
CHANGING_COVERAGE = Suspect(
    "coverage that changes with K", "agents that act uniformly", {"focus": 0.0}
)
ETA_FACTOR, TAU_FACTOR = 3, 10
USUAL_ETA = 0.3  # a tiny η is raised at least to this, as three times it would be tiny still


def added(e: Experiment) -> Group:
    """Whatever is switched on beyond the paper, and can do harm."""
    words = {
        "pace_heterogeneity": ("slow agents", "full pace"),
        "attendance": ("absent agents", "full attendance"),
        "faulty": (counted(e.faulty, "faulty agent"), "none faulty"),
        "upload_top": ("thin links", "whole tables sent"),
        "tau_growth": ("rounds that grow", "a fixed τ"),
        "world_heterogeneity": ("different worlds", "one world"),
        "eta_halved_at": ("the decay of η", "a constant η"),
        "greed": ("greed", "no greed"),
    }
    on = beyond.switched_on(e)
    if on.get("world_heterogeneity", ("",))[0] != "different worlds":  # but one, and changed
        del words["world_heterogeneity"]
    return tuple(Suspect(*words[name], on[name][1]) for name in words if name in on)


def sampling(e: Experiment) -> Group:
    return () if e.exact_targets else (SAMPLING,)


def long_rounds(e: Experiment, method: str) -> Group:
    tau = max(1, min(e.tau, e.steps) // TAU_FACTOR)
    suspect = Suspect("long rounds", f"τ = {written(tau)}", {"tau": tau})
    return (suspect,) if METHODS[method].merge and tau < e.tau else ()


def wrong_eta(e: Experiment, method: str) -> Group:
    if not METHODS[method].has_eta:
        return ()
    eta = e.eta_of(method)
    others = {"small": min(1, max(ETA_FACTOR * eta, USUAL_ETA)), "large": eta / ETA_FACTOR}
    return tuple(
        Suspect(f"too {fault} an η", f"η = {written(rounded)}", {"eta": rounded})
        for fault, other in others.items()
        if (rounded := float(f"{other:.2g}")) != eta
    )


def without(experiment: Experiment, group: Group) -> Experiment:
    changes = {name: value for suspect in group for name, value in suspect.changes.items()}
    return experiment.replace(**changes)


def errors_without(experiment: Experiment, group: Group, progress: Progress | None) -> Floats:
    """(runs, n): the errors of the experiment's one method, with the group taken away."""

    def simulate() -> Floats:
        twin = without(experiment, group)
        problem = problem_of(twin, federation_of(twin))
        if any(suspect.from_optimum for suspect in group):
            problem = replace(problem, q0=problem.team.optimum.q)
        methods = list(methods_of(twin).values())
        (found,) = drive(problem, methods, progress=progress, keeps_tables=False)
        return found.errors[..., 0].copy()

    key = _key(experiment, group)
    return cache.shared().fetch(key, simulate, lambda errors: errors.nbytes, progress)


def trials_cost(experiments: Sequence[Experiment], suspects: Suspects) -> Cost:
    """The cost of seeking causes in these experiments. The trials run one at a time."""
    groups = [(), *((suspect,) for suspect in suspects.all)]
    costs = [
        run_cost(without(experiment, group))
        for experiment in experiments
        for group in groups
        if cache.shared().get(_key(experiment, group)) is None
    ]
    # Suspects are also tried together, above all with the settings that are switched on.
    seconds = sum(cost.seconds for cost in costs) * (2.5 if suspects.added else 1.5)
    return Cost(seconds, max((cost.megabytes for cost in costs), default=0))


def _key(experiment: Experiment, group: Group) -> str:
    return digest("trial", experiment, sorted(suspect.remedy for suspect in group))
