"""What an error is made of. Each cause is shown by a run that differs in one thing.

The causes do not add up, as an overestimate cancels distance that is still to travel.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fedq_core.base.checks import Bools, Floats, Ints
from fedq_core.base.progress import Progress, part
from fedq_core.base.words import counted, readable
from fedq_core.experiment.experiment import Experiment
from fedq_core.explain import beyond
from fedq_core.learning.merge import Median
from fedq_core.learning.record import ErrorMoments
from fedq_core.runs.budget import Cost, recording_cost, run_cost
from fedq_core.runs.measures import EXACT, trend
from fedq_core.runs.running import Run, run
from fedq_core.runs.statistics import half_width

REMAINS = 0.5  # of the error, with exact targets, for sampling not to be the main cause
ALIKE = 1.5  # the ratio of their squares within which bias and spread count as equal
WORST_PAIRS = 6


@dataclass(frozen=True, eq=False)
class Anatomy:
    """One method's error, with sampled and with exact targets."""

    method: str
    shown: Run
    sampled: Run
    exact: Run
    spared: dict[str, Run]  # for each hazard that is on, the run without it

    @staticmethod
    def cost(outcome: Run, method: str) -> Cost:
        alone = outcome.experiment.replace(methods=[method])
        twin = alone.replace(exact_targets=not alone.exact_targets)
        twins = map(run_cost, [twin, *_spared(alone).values()])
        return sum(twins, recording_cost(alone, ErrorMoments))

    @classmethod
    def of(cls, outcome: Run, method: str, progress: Progress | None = None) -> "Anatomy":
        alone = outcome.experiment.replace(methods=[method])
        shown = run(alone, progress=part(progress, 0, 0.1))
        shown.replay.recorded(ErrorMoments, progress=part(progress, 0.1, 0.5))
        twin = alone.replace(exact_targets=not alone.exact_targets)
        other = run(twin, progress=part(progress, 0.5, 0.7))
        spared = {
            name: run(e, progress=part(progress, 0.7, 1)) for name, e in _spared(alone).items()
        }
        sampled, exact = (other, shown) if alone.exact_targets else (shown, other)
        return cls(method, shown, sampled, exact, spared)

    @cached_property
    def bias(self) -> Floats:
        """(n, live pairs)."""
        return self.shown.results[self.method].bias[:, self.shown.coverage.live]

    @cached_property
    def spread(self) -> Floats:
        """(live pairs,), at the last step."""
        return self.shown.results[self.method].spread[-1][self.shown.coverage.live]

    @property
    def within_noise(self) -> Bools:
        """(live pairs,): where the standard error could explain the final bias."""
        return np.abs(self.bias[-1]) <= half_width(self.spread, self.shown.experiment.runs)

    @cached_property
    def worst_pairs(self) -> Ints:
        """Those with the largest mean |Q − Q*| at the last step, the worst first."""
        live = self.shown.coverage.live.ravel()
        order = np.argsort(-np.where(live, self.gaps, -1), kind="stable")
        return order[: min(WORST_PAIRS, live.sum())]

    @cached_property
    def gaps(self) -> Floats:
        """(S·A,): the mean over the runs of the final |Q − Q*|."""
        error = self.shown.results[self.method].q - self.shown.optimum.q
        return np.asarray(np.abs(error).mean(axis=0).ravel())

    @property
    def visits(self) -> Floats:
        """(S·A,): how often the whole team is expected to visit each pair in a run."""
        team, follows = self.shown.federation.team, self.shown.methods[self.method].follows_policies
        share = self.shown.coverage.mu_mean if follows else team.mdp.available * team.pace.mean()
        return np.asarray(share.ravel() * float(len(team) * self.shown.experiment.steps))

    @property
    def hazard(self) -> str | None:
        """The setting without which most of the error is gone, if there is one."""
        end = self.shown.results[self.method].error[:, -1].mean()
        name = min(self.spared, key=self._end_without, default=None)
        return name if name and self._end_without(name) < REMAINS * end else None

    def _end_without(self, hazard: str) -> float:
        return float(self.spared[hazard].results[self.method].error[:, -1].mean())

    def cause(self) -> str:
        """The main cause of the final error, with its evidence."""
        method, cover = self.shown.methods[self.method], self.shown.coverage
        error, exact = (each.results[self.method].error for each in (self.shown, self.exact))
        end, exact_end = float(error[:, -1].mean()), float(exact[:, -1].mean())
        if end <= EXACT * error[:, 0].mean():
            return f"{method.label} has learned Q*: no error is left to explain."
        if self.hazard:
            least = self._end_without(self.hazard)
            cause, without = beyond.cause_of(self.shown.experiment, self.hazard) or ("", "")
            return (
                f"{cause}: {without} {method.label} ends at {readable(least)}, not {readable(end)}."
            )
        if exact_end < REMAINS * end:
            return (
                f"Sampling: with exact targets {method.label} ends at {readable(exact_end)}, not "
                f"{readable(end)}.{self._bias_or_spread()}"
            )
        evidence = f"with exact targets {method.label} still ends at {readable(exact_end)}"
        worst, falling = self.worst_pairs[0], trend(exact) == "falling"
        if method.follows_policies and cover.uncovered.flat[worst]:
            return f"Pairs that nobody visits: its worst pair is one, and {evidence}."
        if method.keeps_apart and cover.mu_min == 0:
            return f"Pairs that an agent never visits, and nobody tells it of: {evidence}."
        K, tau = len(cover.mu), self.shown.experiment.tau
        voters = float((1 - (1 - cover.mu.reshape(K, -1)[:, worst]) ** tau).sum())
        if isinstance(method.merge, Median) and voters < K / 2:
            return (
                f"Lone visitors are silenced: about {readable(voters, 2)} of {K:,} agents visit "
                f"its worst pair in a round, and a median needs half; {evidence}."
            )
        if (1 - method.eta) ** self.visits[worst] > REMAINS:
            return (
                f"Too few visits: the team is expected at its worst pair "
                f"{readable(self.visits[worst], 2)} times in a run, and {evidence}."
            )
        if falling and self.bias[-1].mean() > 0 > self._mean_offset(self.exact):
            return f"Overshooting: sampling has carried it past Q*, while {evidence}, from below."
        if falling:
            return f"Distance still to travel: {evidence}, and is still falling."
        if self.shown.federation.world_gaps and trend(exact) != "unknown":
            return f"Different worlds: {evidence}, and has stopped falling."
        return f"Not sampling: {evidence}. A longer run would show whether that lasts."

    def _mean_offset(self, outcome: Run) -> float:
        error = outcome.results[self.method].q - outcome.optimum.q
        return float(error[:, outcome.coverage.live].mean())

    def _bias_or_spread(self) -> str:
        runs = self.shown.experiment.runs
        if runs == 1:
            return " One run cannot tell bias from spread."
        # The measured bias² holds spread² / n of noise.
        spread = float(np.square(self.spread).mean())
        bias = float(np.square(self.bias[-1]).mean()) - spread / runs
        if bias * ALIKE <= spread:
            return " More of that is spread between runs than bias."
        if bias <= spread * ALIKE:
            return " Bias and spread between runs have about equal parts in it."
        if self.bias[-1].mean() > 0 and (self.bias[-1] > 0)[~self.within_noise].sum() > (
            len(self.spread) / 2
        ):
            return " It is mostly overestimation: the largest of noisy values is too large."
        if (unsure := int(self.within_noise.sum())) > len(self.spread) / 2:
            return f" In {counted(runs, 'run')}, noise could explain the bias of {unsure:,} pairs."
        return " More of that is bias than spread between runs."


def _spared(experiment: Experiment) -> dict[str, Experiment]:
    on = beyond.switched_on(experiment)
    return {
        name: experiment.replace(**on[name][1]) for name in on if beyond.cause_of(experiment, name)
    }
