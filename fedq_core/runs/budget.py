"""Estimate the time and memory of any work before starting it.

Memory is counted array by array. Time is only a coarse bound, which decides what waits for a click
and what is refused; `make bench` compares it with the clock. Cached work takes no time.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from fedq_core.base.checks import InputError
from fedq_core.experiment.drafts import MOST_ROWS
from fedq_core.experiment.experiment import ETAS, Experiment
from fedq_core.experiment.history import EditorState
from fedq_core.experiment.outcomes import MOST_AS_TEXT
from fedq_core.formats.files import reading_needs, reopening_megabytes
from fedq_core.learning.extensions import Extensions
from fedq_core.learning.methods import Method
from fedq_core.learning.plan import plan
from fedq_core.learning.pool import thread_count
from fedq_core.learning.record import ErrorMoments, PolicyLoss, Recorder
from fedq_core.markov.chains import LARGE
from fedq_core.markov.mdp import MDP
from fedq_core.markov.optimum import SWEEPS_BETWEEN_SOLVES
from fedq_core.runs import cache
from fedq_core.runs.federation import Federation, federation_key
from fedq_core.runs.limits import limits
from fedq_core.runs.results import methods_of, result_keys
from fedq_core.runs.statistics import RESAMPLES
from fedq_core.runs.tuning import FINER_RATES, TUNING_MEGABYTES, Tuned, trial_keys

# Seconds for one update in a kernel, one number handled in Python, and a few dozen NumPy calls.
UPDATE, ITEM, CALLS = 15e-9, 1e-6, 250e-6


@dataclass(frozen=True)
class Cost:
    seconds: float
    working: float  # megabytes that are freed when the work ends
    kept: Mapping[str, float] = field(default_factory=dict)  # those of its results, by cache key
    remedy: str = field(default="reduce the agents, the states or the runs", compare=False)

    def __add__(self, other: "Cost") -> "Cost":
        """The cost of one after the other, with the results of both still held."""
        working = max(self.working, other.working)
        return Cost(self.seconds + other.seconds, working, {**self.kept, **other.kept})

    @property
    def megabytes(self) -> float:
        return self.working + sum(self.kept.values())

    @property
    def needs_a_click(self) -> bool:
        return self.seconds > limits().auto_seconds

    @property
    def is_slight(self) -> bool:
        """Whether work that nobody asked for may be done."""
        return not self.needs_a_click and self.megabytes < limits().max_memory_mb / 4

    def admitted(self) -> "Cost":
        """Refuse work that is past the server's limits."""
        allowed = limits()
        if self.megabytes > allowed.max_memory_mb:
            raise InputError(
                f"This needs about {self.megabytes:,.0f} MB, past this server's limit of "
                f"{allowed.max_memory_mb:,.0f} MB: {self.remedy}."
            )
        if self.seconds > allowed.max_seconds:
            raise InputError(
                f"This would take about {duration(self.seconds)}, past this server's limit of "
                f"{duration(allowed.max_seconds)}: reduce the steps, runs, agents or methods."
            )
        return self


def duration(seconds: float) -> str:
    for unit, length in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{seconds:.0f} seconds" if seconds >= 1.5 else "a second"


def check_size(experiment: Experiment) -> None:
    """Refuse what is too large before anything is built."""
    allowed, world = limits(), experiment.environment
    walls = ", counting walls" if world.kind == "grid" else ""
    for what, count, limit in (
        ("states", world.size[0], allowed.max_states),
        (f"pairs of a state and an action{walls}", world.area, allowed.max_pairs),
        ("agents", experiment.agents, allowed.max_agents),
    ):
        if count > limit:
            raise InputError(
                f"This server admits {limit:,.0f} {what}, but this has {count:,}: use fewer."
            )
    Cost(0, _team_megabytes(experiment)).admitted()


def environment_cost(experiment: Experiment) -> Cost:
    """The cost of the environment by itself: building it, Q*, its traps and its picture."""
    check_size(experiment)
    world = experiment.environment
    drawing = (world.area + 50 * min(world.size[2], MOST_ROWS)) * ITEM
    return Cost(_world_seconds(experiment) + drawing, _team_megabytes(experiment))


def export_cost(experiment: Experiment, mdp: MDP, ending: str) -> Cost:
    """At least that of reading the MDP's file, so that none is saved that cannot be opened."""
    rows = sum(map(len, experiment.environment.fields().get("models", [mdp.pair])))
    writing, reading = writing_cost(rows), reopening_megabytes(mdp, rows, ending)
    remedy = "save the whole experiment from Share"
    return Cost(writing.seconds, max(writing.working, reading), remedy=remedy)


def writing_cost(rows: int) -> Cost:
    return Cost(5 * rows * ITEM, rows * 500 / 1e6)


def reading_cost(files: Sequence[bytes]) -> Cost:
    seconds, megabytes = np.sum([reading_needs(data) for data in files], axis=0).tolist()
    return Cost(seconds, megabytes, remedy="use a smaller file, or open it in Python")


def reopening_cost(work: EditorState) -> Cost:
    """At least that of reading its file, so that none is saved that cannot be opened."""
    experiments = [work.experiment, *(pin.experiment for pin in work.pins)]
    worlds = {e.environment.digest: e.environment for e in experiments}.values()
    sizes = [len(model) for world in worlds for model in world.fields().get("models", ())]
    teams = {x for e in experiments for x in (e.policies, tuple(spare for _, spare in e.spares))}
    tables = [policy for team in teams for policy in team if policy.kind == "table"]
    numbers = sum(len(table.rows) * (len(table.actions) + 1) for table in tables)
    numbers += 6 * sum(size for size in sizes if size <= MOST_AS_TEXT)
    numbers += 6 * len(work.draft.rows) if work.draft else 0
    remedy = "remove any pins, or use the link, which works on this server"
    return Cost(0, (170 * sum(sizes) + 260 * numbers) / 1e6, remedy=remedy)


def summary_cost(e: Experiment) -> Cost:
    """The cost of the bootstrap, and of each run's error as a row of a table."""
    seconds = len(e.methods) * (20 * e.runs * RESAMPLES * UPDATE + 8 * CALLS)
    return Cost(seconds, e.runs * (24 * len(e.schedule.recorded) + 100 * len(e.methods)) / 1e6)


def mixing_cost(federation: Federation, agents: int | None = None) -> Cost:
    """The cost of mixing times: a dozen matrix products each, up to a cap for large chains."""
    S, A = federation.team.mdp.shape
    seconds = min(8 * CALLS + S**3 * (1 + A) * UPDATE / 30, 8)
    return Cost((agents or len(federation.team)) * seconds, S * S * 2e-4 if S <= 1024 else 100)


def ceiling_cost(e: Experiment) -> Cost:
    """The cost of the coverage's linear programme, whose factors fill in on a random MDP."""
    S, A, outcomes = e.environment.size
    filled = S * S * (e.environment.kind in ("garnet", "table"))
    seconds = (3 * (S * A) ** 2 + filled * S / 20) * UPDATE + 10 * outcomes * ITEM
    return Cost(seconds, (2000 * (S * A + outcomes) + 16 * filled) / 1e6)


def recruit_cost(e: Experiment) -> Cost:
    """The cost of the team, and of a programme about three times as hard as the ceiling's."""
    programme = ceiling_cost(e)
    return federation_cost(e) + Cost(3 * programme.seconds, programme.working)


def replay_cost(e: Experiment, first: int, count: int) -> Cost:
    """The cost of recording every step of some rounds of the first run."""
    lead_in = e.replace(steps=int(e.schedule.begin_of(first + count)), runs=1)
    cost, (S, A, _) = _learning_cost(lead_in, list(methods_of(e).values())), e.environment.size
    steps = lead_in.steps - int(e.schedule.begin_of(first - 1))
    traces = len(e.methods) * e.agents * (48 * (count + 1) * S * A + 120 * steps)
    seconds = cost.seconds + len(e.methods) * steps * CALLS + traces * UPDATE / 4
    return Cost(seconds, cost.working + traces / 1e6)


def federation_cost(e: Experiment) -> Cost:
    """The cost of the team, its coverage, and its pictures, which are never cached."""
    check_size(e)
    (S, A, _), key = e.environment.size, federation_key(e)
    seconds = (e.agents * (S * A / 5 + 30) + e.environment.area) * ITEM
    if not cache.shared().get(key):
        worlds = e.environment.variants(e.agents, e.world_heterogeneity)
        kinds = {"specialists": A, "territories": S, "own": len(e.policies)}.get(e.team, e.agents)
        chains = min(e.agents, max(kinds, worlds))
        seconds += (worlds + 2 * (worlds > 1)) * _world_seconds(e)
        seconds += chains * (3 * _solve_seconds(e) + 4 * CALLS)
    cost = Cost(seconds, _team_megabytes(e) / 2, {key: _team_megabytes(e) / 2})
    return cost + federation_cost(e.replace(heterogeneity=1)) if e.heterogeneity < 1 else cost


def run_cost(e: Experiment, *, tuned: Tuned = False, loss: bool = False) -> Cost:
    """The cost of a run: with `tuned` the search for η too, and with `loss` the policy loss."""
    methods, (S, A, _) = list(methods_of(e).values()), e.environment.size
    cost, keys, records = federation_cost(e), result_keys(e, methods), len(e.schedule.recorded)
    cost += _learning_cost(e, _missing(methods, keys))
    # Each method's arrays, which take twice as much again while they are summed up.
    each = 8 * (e.runs * (2 * records + S * A) + e.agents * S * A * (e.greed > 0)) / 1e6
    kept = {f"{key} {tuned}": each for key in keys}
    cost += Cost(2 * e.runs * records * len(methods) * UPDATE, cost.working + 2 * each, kept)
    if tuned:
        tried = [method.at(eta) for method in methods if method.has_eta for eta in ETAS]
        missing = _missing(tried, trial_keys(e, tried, tuned))
        # The finer rates are not known yet, so as many coarse ones stand in for them.
        missing += missing[: len(missing) * FINER_RATES // len(ETAS)]
        trials = _learning_cost(e, missing, tuned != "policy_loss" and e.q0 != "uniform-per-agent")
        solves = e.runs * sum(e.agents**m.keeps_apart for m in missing)
        losses = solves * _solve_seconds(e) * (tuned == "policy_loss")
        cost += Cost(trials.seconds + losses, trials.working + TUNING_MEGABYTES)
    return cost + recording_cost(e, PolicyLoss) if loss else cost


def recording_cost(
    experiment: Experiment, kind: type[Recorder], *arguments: object, runs: int | None = None
) -> Cost:
    """The cost of replaying the first `runs` for a recorder, on one thread."""
    methods = list(methods_of(experiment).values())
    keys = result_keys(experiment, methods, kind.__name__, arguments)
    e, (S, A, _) = experiment.replace(runs=runs or experiment.runs), experiment.environment.size
    missing, records = _missing(methods, keys), len(e.schedule.recorded)
    cost, tables = _learning_cost(e, missing), sum(e.agents**m.keeps_apart for m in missing)
    looking = _solve_seconds(e) / 3 if kind is PolicyLoss else S * A * UPDATE
    seconds = cost.seconds * min(thread_count(), e.runs) + e.runs * records * tables * looking
    each = 16 * records * S * A / 1e6 if kind is ErrorMoments else 0
    return Cost(seconds, cost.working + each, dict.fromkeys(keys, each))


def _missing(methods: Sequence[Method], keys: Sequence[str]) -> list[Method]:
    return [m for m, key in zip(methods, keys, strict=True) if cache.shared().get(key) is None]


def _learning_cost(e: Experiment, methods: Sequence[Method], in_lanes: bool = False) -> Cost:
    """The time and working memory of driving these methods, as `plan` would have them run."""
    (S, A, outcomes), settings = e.environment.size, e.only(Extensions)
    threads, entries, records = min(thread_count(), e.runs), e.agents * S * A, e.schedule.recorded
    update = (1 + A / 32 + (S * A > 2000)) * (outcomes / (S * A) if e.exact_targets else 1)
    update *= 2 if e.greed else 1
    seconds, tables = 0.0, 0
    for method in methods:
        kernels = plan(settings, method)
        merges = e.schedule.rounds if method.merge and not kernels.rounds else 0  # in NumPy
        passes = (len(records) / 10 + 4) * (entries if method.keeps_apart else S * A)
        updates = e.steps * (e.agents if method.follows_policies else entries / 2) * update
        updates += passes + 4 * merges * entries + e.schedule.rounds * e.faulty * S * A
        has_own_pass = not (in_lanes and kernels.has_lanes)
        updates /= 1 if has_own_pass else 6
        seconds += e.runs * updates * UPDATE * (1 / threads if kernels.steps else 5)
        seconds += (
            (merges + has_own_pass) * threads + (0 if kernels.steps else e.steps / 5)
        ) * CALLS
        if not method.has_eta:  # it solves an MDP at each recorded step
            solves = e.runs * len(records) * (min(S / 200, 4) if kernels.steps else 3)
            seconds += solves * _solve_seconds(e) + len(records) * threads * CALLS / 2
        is_light = kernels.rounds == "federated" and e.q0 != "uniform-per-agent"
        tables += (not is_light) + 4 * (merges > 0 or method.name == "median")
    working = (24 * entries + threads * (16 * entries * tables + 3e7)) * bool(methods)
    return Cost(seconds, working / 1e6)


def _team_megabytes(e: Experiment) -> float:
    (S, A, outcomes), world = e.environment.size, e.environment
    worlds = world.variants(e.agents, e.world_heterogeneity)
    return (e.agents * S * (60 * A + 32) + worlds * outcomes * 250) / 1e6


def _world_seconds(e: Experiment) -> float:
    """The time to build an MDP and find Q*, with a solve for each stretch that news travels."""
    (S, A, outcomes), kind = e.environment.size, e.environment.kind
    solves = 5 + (S if kind == "riverswim" else 2 * S**0.5) / SWEEPS_BETWEEN_SOLVES
    return (outcomes + 25 * S * A * (kind == "garnet")) * ITEM + solves * _solve_seconds(e)


def _solve_seconds(e: Experiment) -> float:
    """The time of one linear solve. Only up to LARGE states may a factorisation fill in."""
    S, _, outcomes = e.environment.size
    filling = min(S, LARGE) ** 3 / 500 if e.environment.kind in ("garnet", "table") else 0
    return 3 * S * ITEM + (5 * outcomes + filling) * UPDATE
