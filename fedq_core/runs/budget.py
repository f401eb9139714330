"""Estimate the time and memory of any work before starting it.

The constants are round figures for one core of a small cloud machine; `make bench` compares the
estimates with the clock. Work that the cache already holds costs nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from fedq_core.base.checks import InputError
from fedq_core.base.schema import digest
from fedq_core.experiment.drafts import MOST_ROWS
from fedq_core.experiment.environments import Environment, Table
from fedq_core.experiment.experiment import ETAS, Experiment
from fedq_core.experiment.outcomes import Outcomes
from fedq_core.formats.files import reading_needs
from fedq_core.learning.driver import choose_engine
from fedq_core.learning.extensions import Extensions
from fedq_core.learning.methods import Method
from fedq_core.learning.pool import thread_count
from fedq_core.learning.record import ErrorMoments, PolicyLoss, Recorder
from fedq_core.learning.replay import Request
from fedq_core.markov.optimum import SWEEPS_BETWEEN_SOLVES
from fedq_core.runs import cache
from fedq_core.runs.federation import Federation, environment_key, federation_key
from fedq_core.runs.limits import limits
from fedq_core.runs.results import methods_of, result_keys
from fedq_core.runs.statistics import RESAMPLES
from fedq_core.runs.tuning import FINER_RATES, TUNING_SEED, Tuned

NANO = 1e-9
LARGE = 1000  # states from which the cost of a solve depends on how they are linked


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    remedy: str = field(default="reduce the agents, the states or the runs", compare=False)

    def __add__(self, other: "Cost") -> "Cost":
        """Of one after the other."""
        return Cost(self.seconds + other.seconds, max(self.megabytes, other.megabytes))

    @property
    def needs_a_click(self) -> bool:
        return self.seconds > limits().auto_seconds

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
    Cost(0, _federation_megabytes(experiment)).admitted()


def environment_cost(experiment: Experiment) -> Cost:
    """Of the environment by itself: building it, Q*, looking for traps, and its picture."""
    check_size(experiment)
    world = experiment.environment
    drawing = world.area * 1000 * NANO + min(world.size[2], MOST_ROWS) * 50_000 * NANO
    seconds = _building_seconds(experiment) + _optimum_seconds(experiment) + drawing
    return Cost(seconds + _chain_seconds(experiment), _federation_megabytes(experiment))


def export_cost(experiment: Experiment) -> Cost:
    """Of writing the MDP's outcomes as text."""
    world = experiment.environment
    return writing_cost(world.size[2] * len(world.fields().get("models", [world])))


def writing_cost(rows: int) -> Cost:
    return Cost(rows * 5000 * NANO, rows * 500 / 1e6)


def reading_cost(files: Sequence[bytes]) -> Cost:
    seconds, megabytes = np.sum([reading_needs(data) for data in files], axis=0).tolist()
    return Cost(seconds, megabytes, "use a smaller file, or open it in Python")


def summary_cost(experiment: Experiment) -> Cost:
    """Of the bootstrap, and of each run's error as a row of a table."""
    e = experiment
    records = len(e.schedule.recorded)
    seconds = e.runs * RESAMPLES * (100 + records) * NANO + 0.002
    return Cost(len(e.methods) * seconds, e.runs * (24 * records + 100 * len(e.methods)) / 1e6)


def mixing_cost(federation: Federation, agents: int | None = None) -> Cost:
    """A dozen matrix products for each agent, up to the cap on the work for large chains."""
    S, A = federation.team.mdp.shape
    return Cost(
        (agents or len(federation.team)) * min(2e-3 + S**3 * (1 + A) * NANO / 2, 8),
        S * S * 2e-4 if S <= 1024 else 100,
    )


def replay_cost(experiment: Experiment, first: int, count: int) -> Cost:
    e, (S, A, _) = experiment, experiment.environment.size
    lead_in = e.replace(steps=int(e.schedule.begin_of(first + count)), runs=1)
    cost = _simulation_cost(lead_in, list(methods_of(lead_in).values()))
    steps = lead_in.steps - int(e.schedule.begin_of(first - 1))
    traces = len(e.methods) * e.agents * (48 * (count + 1) * S * A + 120 * steps) / 1e6
    looking = len(e.methods) * steps * (2e-4 + e.agents * 200 * NANO) + traces * 2e-3
    return Cost(cost.seconds + looking, cost.megabytes + traces)


def federation_cost(experiment: Experiment) -> Cost:
    """With the team's pictures, which are drawn afresh even if the cache holds it."""
    check_size(experiment)
    e, (S, A, outcomes) = experiment, experiment.environment.size
    edited = sum(max(0, min(x.last + 1, e.agents) - x.first) for x in e.edits)
    drawing = (e.agents * (S * A * 150 + 30_000) + e.environment.area * 1000) * NANO
    drawing += edited * (30_000 + S * A * 60) * NANO
    if cache.shared().get(federation_key(experiment)):
        return Cost(drawing, e.agents * S * A * 40 / 1e6)
    worlds = e.environment.variants(e.agents, e.world_heterogeneity)
    alike = e.heterogeneity == 0 and e.team != "territories"
    kinds = {"specialists": A, "territories": S, "own": len(e.policies)}.get(e.team, e.agents)
    distinct = 1 if alike else min(e.agents, kinds)
    chains = min(e.agents, max(distinct, worlds) + edited)
    laying = (min(e.agents, kinds) + len(e.edits)) * (
        outcomes * 100 + S * 3000
    ) + edited * S * A * 60
    seconds = (
        _building_seconds(e)
        + (worlds + 2 * (worlds > 1)) * _optimum_seconds(e)
        + chains * _chain_seconds(e)
        + (2 * laying + e.agents * S * A * 100 + (worlds - 1) * outcomes * 3000) * NANO
    )
    return Cost(seconds + drawing, _federation_megabytes(e))


def run_cost(experiment: Experiment, *, tuned: Tuned = False, loss: bool = False) -> Cost:
    """With `tuned`, the search for η is included; with `loss`, the greedy policies' values."""
    methods = list(methods_of(experiment).values())
    cost = federation_cost(experiment) + _simulation_cost(experiment, _missing(experiment, methods))
    records = len(experiment.schedule.recorded)
    entries = experiment.runs * records * len(methods)
    cost += Cost(entries * 30 * NANO, entries * 40 / 1e6)  # their means and intervals
    if tuned:
        tried = [method.at(eta) for method in methods for eta in ETAS]
        missing = _missing(experiment, tried, TUNING_SEED)
        # The finer rates are not known yet, so as many coarse ones stand in for them.
        finer = missing[: len(missing) * FINER_RATES // len(ETAS)]
        cost += _simulation_cost(experiment, missing) + _simulation_cost(experiment, finer)
    return cost + recording_cost(experiment, PolicyLoss) if loss else cost


def recording_cost(
    experiment: Experiment, kind: type[Recorder], *arguments: object, runs: int | None = None
) -> Cost:
    """Of replaying the first `runs`, on one thread."""
    methods = list(methods_of(experiment).values())
    if not (missing := _missing(experiment, methods, request=(kind, arguments))):
        return Cost(0, 0)
    e, (S, A, _) = experiment.replace(runs=runs or experiment.runs), experiment.environment.size
    cost, records = _simulation_cost(e, missing), len(e.schedule.recorded)
    tables = e.runs * records * sum(e.agents if method.keeps_apart else 1 for method in missing)
    looking = _solve_seconds(e) if kind is PolicyLoss else 20 * S * A * NANO
    held = 32 * records * S * A * len(missing) / 1e6 if kind is ErrorMoments else 0
    return Cost(
        cost.seconds * min(thread_count(), e.runs) + tables * looking, cost.megabytes + held
    )


def _missing(
    experiment: Experiment,
    methods: Sequence[Method],
    seed_offset: int = 0,
    request: Request | None = None,
) -> list[Method]:
    keys = result_keys(experiment, methods, seed_offset, request)
    return [m for m, key in zip(methods, keys, strict=True) if cache.shared().get(key) is None]


def _simulation_cost(experiment: Experiment, methods: Sequence[Method]) -> Cost:
    if not methods:
        return Cost(0, 0)
    e, (S, A, _) = experiment, experiment.environment.size
    schedule, entries = e.schedule, e.agents * S * A
    engine = choose_engine("auto", e.only(Extensions))
    compiled = engine.compiled
    threads = min(thread_count(), e.runs) if compiled else 1
    records, count = len(schedule.recorded), len(methods)
    walking = sum(method.follows_policies for method in methods)
    apart = sum(method.keeps_apart for method in methods)
    merging = [method for method in methods if method.merge]
    hazards = e.attendance < 1 or e.faulty or e.upload_top
    fused = [
        m
        for m in merging
        if compiled
        and getattr(m.merge, "kernel", None)
        and (m.follows_policies or not (hazards or m.corrects_drift))
    ]
    whole_tables = count - sum(method.follows_policies for method in fused)

    # Nanoseconds for one run. Tables that outgrow the processor's cache are slower.
    update = (9 + A / 4) * (2 if S * A > 2000 else 1) * (1 if compiled else 6)
    if e.exact_targets:
        update *= max(1, e.environment.size[2] / (S * A))
    work = e.steps * (e.agents * (walking + (walking > 0)) + 0.6 * entries * (count - walking))
    work *= update
    work += records * (S * A * count + entries * apart) * (1 if compiled else 5)
    work += entries * whole_tables * 10 + schedule.rounds * len(fused) * e.faulty * S * A * 15
    seconds = (e.runs * work / threads + entries * 30) * NANO
    merges = schedule.rounds * (len(merging) - len(fused))  # those in NumPy
    # Each batch of runs pays for their calls, and threads can only take turns at those.
    batches = min(e.runs, threads + e.runs * entries * e.steps // engine.chunk_samples)
    calls = batches * 250_000 if compiled else max(1, e.runs / 4) * 50_000
    seconds += merges * (e.runs * entries * (40 if hazards else 10) + calls) * NANO
    if not compiled:
        seconds += e.steps * (50_000 + 20_000 * count) * NANO

    kept = e.runs * count * 8 * (2 * records + S * A)
    tables = count if e.q0 == "uniform-per-agent" else whole_tables
    tables += 4 * (len(merging) > len(fused) or "median" in e.methods)  # while they are merged
    working = 24 * entries + threads * (16 * entries * tables + 2e7)
    return Cost(seconds, _federation_megabytes(experiment) + (2 * kept + working) / 1e6)


def _federation_megabytes(experiment: Experiment) -> float:
    e, (S, A, outcomes) = experiment, experiment.environment.size
    worlds = e.environment.variants(e.agents, e.world_heterogeneity)
    factors = S * S * 8 if e.environment.kind == "garnet" else 0
    return (e.agents * S * (60 * A + 32) + worlds * outcomes * 250 + factors) / 1e6


def _building_seconds(experiment: Experiment) -> float:
    if cache.shared().get(environment_key(experiment)):
        return 0
    world, (S, A, outcomes) = experiment.environment, experiment.environment.size
    drawn = S * A * 25_000 if world.kind == "garnet" else 0
    return (drawn + S * 10_000 + outcomes * 400) * NANO + (0.3 if world.kind == "gymnasium" else 0)


def _optimum_seconds(experiment: Experiment) -> float:
    """Policy iteration needs a pass for each stretch of the way that a reward must travel."""
    depth = min(_extent(experiment)[1], 700 / (1 - experiment.gamma))
    S, A, outcomes = experiment.environment.size
    sweeps = SWEEPS_BETWEEN_SOLVES * (20_000 + 2 * outcomes + 5 * S * A) * NANO
    return (2 + depth / SWEEPS_BETWEEN_SOLVES) * (_solve_seconds(experiment) + sweeps)


def _chain_seconds(experiment: Experiment) -> float:
    return 3 * _solve_seconds(experiment) + 2e-3 + experiment.environment.size[2] * 100 * NANO


def _solve_seconds(experiment: Experiment) -> float:
    """One sparse solve. It costs about S·b², where b is how wide a band the links need."""
    S, _, outcomes = experiment.environment.size
    return (S * _extent(experiment)[0] ** 2 / 8 + 1000 * S + 20 * outcomes) * NANO


def _extent(experiment: Experiment) -> tuple[float, float]:
    """The width of that band, and how many steps across the MDP is."""
    world, S = experiment.environment, experiment.environment.size[0]
    if world.kind in ("grid", "table") and S > LARGE:
        return cache.shared().fetch(digest("extent", world), lambda: _measured_extent(world))
    return {"garnet": (S / 2, 30), "table": (S / 2, 30), "riverswim": (2, S)}.get(
        world.kind, (S**0.5, 2 * S**0.5)
    )


def _measured_extent(world: Environment) -> tuple[float, float]:
    S = world.size[0]
    outcomes = world.models[0] if isinstance(world, Table) else Outcomes.of(world.build(0)[0])
    ends = np.minimum(np.array(outcomes.columns[0:3:2]), S - 1)
    graph = sparse.csr_array((np.ones(len(outcomes)), tuple(ends)), shape=(S, S))
    order = csgraph.reverse_cuthill_mckee(graph)
    steps = csgraph.dijkstra(graph, directed=False, indices=order[-1], unweighted=True)
    band = 2 * np.abs(np.diff(np.argsort(order)[ends], axis=0)).mean()
    return float(band), float(steps[np.isfinite(steps)].max())
