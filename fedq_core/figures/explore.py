"""Explore's first screen as plain data, for web/explore. That draws, and computes no result."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fedq_core.base.progress import Progress
from fedq_core.base.words import readable
from fedq_core.experiment.choices import Choices
from fedq_core.experiment.experiment import Experiment
from fedq_core.experiment.snapshot import MEASURE
from fedq_core.explain.beyond import traits
from fedq_core.explain.verdict import coverage_headline
from fedq_core.figures import style
from fedq_core.figures.curves import error_curves
from fedq_core.figures.mdp_view import mdp_layout, rare_shares
from fedq_core.figures.owners import owners
from fedq_core.figures.web import to_float32
from fedq_core.learning.methods import Method, label_of
from fedq_core.learning.record import FirstRunTables, VisitCounts
from fedq_core.runs.budget import Cost, recording_cost
from fedq_core.runs.federation import Federation
from fedq_core.runs.measures import AXES, MEASURES
from fedq_core.runs.recruiting import known_ceiling
from fedq_core.runs.running import Run

HISTORY_VALUES = 250_000
PERIODS = 10  # into which a run is cut, to show its counted coverage change
SHARE_VALUES = 120_000  # in all the agents' maps together
ALL_AT_ONCE, PAGE = 36, 25  # agents
NAMED_VISITORS = 12  # of a pair
VISITORS = "Below it is how many agents share a typical pair."
BEST = "Below it is its share of the most that any team could reach in this MDP."
SHARE = "μ is the share of an agent's steps that goes to a pair of a state and an action."


@dataclass(frozen=True)
class TableHistory:
    """The first run's tables, frame by frame."""

    run: Run
    values: int = HISTORY_VALUES  # in all frames of all methods, unless two frames alone hold more
    with_alone: bool = False  # whether to show one agent that has no server beside those who do

    @property
    def methods(self) -> list[Method]:
        every = list(self.run.methods.values())
        return [each for each in every if self.with_alone or not each.keeps_apart] or every

    @property
    def slots(self) -> tuple[int, ...]:
        """The recorded steps that get a frame: all of them, or as many as fit, evenly spread."""
        records = len(self.run.experiment.schedule.recorded)
        values = self.values // (2 if self.period_slots else 1)
        count = np.clip(values // (len(self.methods) * self.run.coverage.live.size), 2, records)
        return tuple(np.linspace(0, records - 1, count).round().astype(int).tolist())

    @property
    def period_slots(self) -> tuple[int, ...]:
        """Under greed, the recorded steps at which the periods of counted visits end."""
        cover, last = self.run.coverage, len(self.run.experiment.schedule.recorded) - 1
        count = min(PERIODS, last, self.values // (6 * cover.mu.size + 12 * cover.live.size))
        slots = np.linspace(0, last, count + 1)[1:].round().astype(int).tolist()
        return tuple(slots) if cover.counted and count > 1 else ()

    @property
    def cost(self) -> Cost:
        recorded = self.run.experiment.replace(methods=[method.name for method in self.methods])
        cost = recording_cost(recorded, FirstRunTables, self.slots, self.with_alone, runs=1)
        if self.period_slots:
            counted = recorded.replace(methods=[self.run.coverage.counted])
            cost += recording_cost(counted, VisitCounts, self.period_slots)
        return cost

    def tables(self, progress: Progress | None = None) -> dict[str, Any]:
        replay = self.run.replay.of(self.methods)
        tables = replay.recorded(FirstRunTables, self.slots, self.with_alone, progress=progress)
        return {
            "key": self.run.experiment.digest,
            "tables": list(map(to_float32, tables.values())),
            "periods": self._periods() if self.period_slots else [],
        }

    def _periods(self) -> list[dict[str, Any]]:
        """The team's maps and numbers in each period, which the playhead shows in turn."""
        run, e, name = self.run, self.run.experiment, str(self.run.coverage.counted)
        counts = run.replay.of([run.methods[name]]).recorded(VisitCounts, self.period_slots)[name]
        ends, periods = e.schedule.recorded[list(self.period_slots)].tolist(), []
        for begin, end, visits in zip(
            [0, *ends], ends, np.diff(counts, axis=0, prepend=0), strict=False
        ):
            if visits.any():
                mu = visits.reshape(run.coverage.mu.shape) / (e.runs * (end - begin))
                cover, key = replace(run.coverage, mu=mu), f"{run.federation.key} {end}"
                federation = replace(run.federation, coverage=cover, key=key)
                headline = f"Visits under {label_of(name)}, steps {begin + 1:,} to {end:,}"
                own = {"until": end, "headline": headline, "numbers": coverage_numbers(federation)}
                periods.append(team(e, federation) | own)
        return periods

    def timeline(self) -> dict[str, Any]:
        run, schedule = self.run, self.run.experiment.schedule
        steps, ids = schedule.recorded[list(self.slots)], run.federation.team.ids

        def label(method: Method) -> str:
            is_one = method.keeps_apart and self.with_alone and len(ids) > 1
            return f"Agent {ids[-1]} alone" if is_one else method.label

        return {
            "key": run.experiment.digest,
            "slots": self.slots,
            "steps": steps.tolist(),
            "rounds": (schedule.round_of(np.maximum(steps - 1, 0)) + 1).tolist(),
            "runs": run.experiment.runs,
            "methods": [
                {"label": label(each), "colour": style.look(each.name)[0]} for each in self.methods
            ],
            "served": not any(method.keeps_apart for method in self.methods),
            "answer": "Q* of the mean world" if run.federation.world_gaps else "Q*, the answer",
            "optimum": to_float32(run.optimum.q),
            "optimal": run.optimum.optimal.astype(np.uint8).ravel(),
        }


@dataclass(frozen=True)
class View:
    measure: str = "error"
    axis: str = "steps"
    log_y: bool = True
    log_x: bool = False
    team_map: str = "who"
    tables: str = "values"
    first_agent: int = 0
    step: int | None = None  # of the playhead, unless it is at the end

    @classmethod
    def of(cls, choices: Choices) -> "View":
        step = choices.number("step", -1)
        return cls(
            choices.text(MEASURE, "error", MEASURES),
            choices.text("axis", "steps", AXES),
            choices.text("log_y", "on") == "on",
            choices.text("log_x", "off") == "on",
            choices.text("team_map", "who", ("who", "mean", "imbalance")),
            choices.text("tables", "values", ("values", "error", "policy")),
            choices.number("skip", 0),
            None if step < 0 else step,
        )


def run_view(
    history: TableHistory,
    compared: Mapping[str, Run],
    current: str,
    view: View,
    letters: Mapping[str, str] | None = None,
    before: Run | None = None,
) -> dict[str, Any]:
    """A run on show. `compared` holds it under the name `current`, and any to draw beside it."""
    run = history.run
    logs: dict[str, Any] = {"log_y": view.log_y, "log_x": view.log_x}
    context: dict[str, Any] = {"current": current, "letters": letters, "before": before}
    curves = error_curves(compared, view.measure, view.axis, **logs, **context)
    rates = [
        f"{each.label} {each.eta:g}" for each in run.methods.values() if run.tuned and each.has_eta
    ]
    pinned = [each.experiment for name, each in compared.items() if name != current]
    is_log = curves["layout"]["yaxis"]["type"] == "log"
    silent = [
        run.methods[m].label for m, r in run.results.items() if not getattr(r, view.axis).any()
    ]
    return {
        "mdp": mdp_layout(
            run.federation.built, run.coverage.live, run.experiment.environment.tiling
        ),
        "team": team(run.experiment, run.federation, view.first_agent)
        | {"numbers": coverage_numbers(run.federation, before.federation if before else None)},
        "curves": curves,
        "timeline": history.timeline(),
        "ramps": style.RAMPS,
        "view": vars(view) | {"log_y": is_log},
        "logRefused": view.log_y and not is_log,
        "measures": MEASURES,
        "axes": AXES,
        "aside": "; ".join(
            [
                *[f"η: {' · '.join(rates)}"] * bool(rates),
                *(f"{x} sends nothing" for x in silent[:1]),
            ]
        ),
        "before": before is not None and before.experiment not in pinned,
        "pins": [],
        "large": False,
    }


def team(experiment: Experiment, federation: Federation, first_agent: int = 0) -> dict[str, Any]:
    cover, ids, everyone = federation.coverage, federation.team.ids, len(federation.policies)
    K, pairs = len(ids), cover.live.size
    mu, listed = cover.mu.reshape(K, pairs), np.arange(everyone)
    if everyone > ALL_AT_ONCE:  # the first of each kind stands for those with the same μ
        kinds = {row.tobytes(): agent for row, agent in zip(mu[::-1], ids[::-1], strict=True)}
        listed = np.union1d(list(kinds.values()), np.setdiff1d(listed, ids))
    fitting = max(1, SHARE_VALUES // federation.built.area)
    page = min(ALL_AT_ONCE if len(listed) <= ALL_AT_ONCE else PAGE, fitting)
    first = min(first_agent, len(listed) - 1) // page * page
    drawn = listed[first : first + page]
    on = np.isin(drawn, ids)
    shares = np.zeros((len(drawn), pairs))
    shares[on] = mu[np.searchsorted(ids, drawn[on])]

    named = min(K, NAMED_VISITORS, max(1, SHARE_VALUES // (2 * pairs)))
    busiest = np.argsort(-mu, axis=0, kind="stable")[:named] if named > 1 else mu.argmax(0)[None]
    return {
        "key": f"{federation.key} {first} {experiment.faulty} {experiment.attendance}",
        "traits": traits(experiment, drawn.tolist()),
        "headline": f"Visits counted under {label_of(cover.counted)}"
        if cover.counted
        else coverage_headline(cover),
        "size": K,
        "everyone": everyone,
        "kinds": len(listed),
        "first": first,
        "page": page,
        "drawn": drawn.tolist(),
        "on": on.tolist(),
        "shares": rare_shares(shares),
        **owners(cover.mu, ids),
        "busiest": to_float32(ids[busiest]),
        "busiestShares": rare_shares(np.take_along_axis(mu, busiest, axis=0)),
        "visitors": to_float32((mu > 0).sum(axis=0)),
        "mean": rare_shares(cover.mu_mean),
        "imbalance": to_float32(cover.imbalance),
        "unevenness": cover.c_het,
        "rarest": _sole(cover.mu_mean[cover.live], cover.rarest_pair),
        "mostUneven": _sole(cover.imbalance[cover.mu_mean > 0], cover.most_lopsided[1]),
        "colours": style.AGENTS,
    }


def coverage_numbers(now: Federation, before: Federation | None = None) -> list[dict[str, str]]:
    """C_het, μ_avg and μ_min, each with what it was if it has changed."""
    return [
        number | ({} if number["value"] == old["value"] else {"was": old["value"]})
        for number, old in zip(_numbers(now), _numbers(before or now), strict=True)
    ]


def _numbers(federation: Federation) -> list[dict[str, str]]:
    cover, K = federation.coverage, len(federation.team)
    visitors = readable(cover.visitors, 2)
    return [
        {
            "symbol": "C het",
            "value": readable(cover.c_het),
            "name": f"unevenness, 1\xa0to\xa0{K:,}" if K > 1 else "unevenness",
            "scale": f"{visitors} visitor{'s' * (visitors != '1')} per move" if K > 1 else "",
            "help": "The busiest agent's μ over the team's mean μ, where that is largest. "
            f"{VISITORS} {SHARE}",
        },
        {
            "symbol": "μ avg",
            "value": readable(cover.mu_avg, 2),
            "name": "team's rarest share",
            "scale": share_of_ceiling(federation),
            "key": federation.key,
            "help": f"The team's mean μ, at the pair where that is smallest. {BEST} {SHARE}",
        },
        {
            "symbol": "μ min",
            "value": readable(cover.mu_min, 2),
            "name": "any agent's rarest share",
            "help": f"The smallest μ of any one agent at any pair. {SHARE}",
        },
    ]


def has_a_ceiling(federation: Federation) -> bool:
    """The ceiling bounds exact shares in one world, and no others."""
    return not federation.world_gaps and not federation.coverage.counted


def share_of_ceiling(federation: Federation) -> str:
    """μ_avg against the best that any team could reach, once that has been worked out."""
    if not has_a_ceiling(federation) or (ceiling := known_ceiling(federation)) is None:
        return ""
    if not ceiling:
        return "no team gets above 0"
    percent = 100 * federation.coverage.mu_avg / ceiling
    return f"{'under 1' if 0 < percent < 1 else f'{percent:.0f}'}% of the best team's"


def _sole(values: np.ndarray, pair: int) -> int | None:
    """The pair to mark as the extreme, unless all pairs tie."""
    return None if np.allclose(values, values[0], rtol=1e-6, atol=0) else pair
