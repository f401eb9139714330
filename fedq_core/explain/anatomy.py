"""What one method's final error is made of: its causes, and its bias and spread pair by pair."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fedq_core.base.checks import Floats, Ints
from fedq_core.base.progress import Progress, part, parts
from fedq_core.base.words import capitalised, counted, readable
from fedq_core.experiment.experiment import Experiment
from fedq_core.explain import suspects
from fedq_core.explain.causes import CONFIDENCE, Finding, Group, Suspects, find_causes
from fedq_core.learning.merge import Median
from fedq_core.learning.record import ErrorMoments
from fedq_core.runs.budget import Cost, recording_cost
from fedq_core.runs.measures import EXACT
from fedq_core.runs.running import Run, run
from fedq_core.runs.statistics import mean_interval

WORST_PAIRS = 6
FEW_VISITS = 10
UNEVEN = 1.05  # the C_het from which the coverage is a suspect


@dataclass(frozen=True, eq=False)
class Anatomy:
    method: str
    shown: Run  # of that method alone
    finding: Finding  # holds numbers only, so the trials' runs need no memory once they are over

    @staticmethod
    def cost(outcome: Run, method: str) -> Cost:
        alone = outcome.experiment.replace(methods=[method])
        trials = suspects.trials_cost([alone], _suspects(outcome, method, alone))
        return trials + recording_cost(alone, ErrorMoments)

    @classmethod
    def of(cls, outcome: Run, method: str, progress: Progress | None = None) -> "Anatomy":
        alone = outcome.experiment.replace(methods=[method])
        shown = run(alone, progress=part(progress, 0, 0.05))
        shown.replay.recorded(ErrorMoments, progress=part(progress, 0.05, 0.25))
        listed = _suspects(outcome, method, alone)
        reports = parts(part(progress, 0.25, 1), len(listed.all) + 2)

        def final_errors(group: Group) -> Floats:
            return suspects.errors_without(alone, group, next(reports))[:, -1].copy()

        return cls(method, shown, find_causes(final_errors, listed, try_each=True))

    @cached_property
    def bias(self) -> Floats:
        """(n, live pairs)."""
        return self.shown.results[self.method].bias[:, self.shown.coverage.live]

    @cached_property
    def spread(self) -> Floats:
        """(live pairs,), at the last step."""
        return self.shown.results[self.method].spread[-1][self.shown.coverage.live]

    @cached_property
    def gaps(self) -> Floats:
        return _gaps(self.shown, self.method)

    @cached_property
    def worst_pairs(self) -> Ints:
        """The live pairs with the largest gaps, the worst first."""
        return np.argsort(-self.gaps, kind="stable")[: min(WORST_PAIRS, len(self.spread))]

    @property
    def visits(self) -> Floats:
        """(S·A,): how often the whole team is expected to visit each pair in a run."""
        team, follows = self.shown.federation.team, self.shown.methods[self.method].follows_policies
        share = self.shown.coverage.mu_mean if follows else team.mdp.available * team.pace.mean()
        return np.asarray(share.ravel() * float(len(team) * self.shown.experiment.steps))

    def cause(self) -> str:
        """The causes of the final error, with their evidence, or that we cannot tell."""
        label, found = self.shown.methods[self.method].label, self.finding
        error, runs = self.shown.results[self.method].error, self.shown.experiment.runs
        if found.amount <= EXACT * error[:, 0].mean():
            return f"{label} has learned Q*: no error is left to explain."
        if not found.named:
            doubt = "one run has no interval" if runs == 1 else "no change clearly removes much"
            return (
                f"We cannot tell why {label}'s error ends at {readable(found.amount)}: "
                f"{doubt}. More runs may show it."
            )
        rounding = EXACT * found.amount
        ends = " or ".join(
            f"{readable(trial.left * (trial.left > rounding))} with {trial.remedy}"
            for trial in found.named
        )
        evidence = f"{label}'s error ends at {ends}, not {readable(found.amount)}."
        return " ".join([f"{capitalised(found.title)}: {evidence}", *self._details()])

    def _details(self) -> list[str]:
        """What else is known of the causes that have been named."""
        shown, causes, worst = self.shown, self.finding.causes, self.worst_pairs[0]
        cover, details = shown.coverage, []
        if causes == (suspects.SAMPLING,):
            offsets = (shown.results[self.method].q - shown.optimum.q)[:, cover.live].mean(axis=1)
            if (offset := mean_interval(offsets, CONFIDENCE)).low > 0:
                details.append(
                    f"Its values end {readable(float(offset.mean), 2)} too high on average, as "
                    "the largest of noisy values is too large."
                )
        if set(causes) == {suspects.SAMPLING, suspects.DISTANCE}:
            left = {trial.removed: readable(trial.left) for trial in self.finding.trials}
            ends = [f"{left[(cause,)]} with {cause.remedy} alone" for cause in causes]
            details.append(f"It ends at {', and at '.join(ends)}.")
        is_median = isinstance(shown.methods[self.method].merge, Median)
        if is_median and suspects.UNEVEN_COVERAGE in causes:
            shares = cover.mu.reshape(len(cover.mu), -1)[:, worst]
            if (voters := (1 - (1 - shares) ** shown.experiment.tau).sum()) < len(shares) / 2:
                details.append(
                    f"About {readable(voters, 2)} of {counted(len(shares), 'agent')} visit its "
                    "worst pair in a round, and a median needs half."
                )
        if suspects.DISTANCE in causes and self.visits[worst] < FEW_VISITS:
            times = readable(self.visits[worst], 2)
            details.append(f"The team is expected at its worst pair {times} times in a run.")
        return details


def _gaps(outcome: Run, method: str) -> Floats:
    """(S·A,): the mean over the runs of the final |Q − Q*|, and −1 where a pair is not live."""
    gaps = np.abs(outcome.results[method].q - outcome.optimum.q).mean(axis=0)
    return np.where(outcome.coverage.live, gaps, -1).ravel()


def _suspects(outcome: Run, name: str, alone: Experiment) -> Suspects:
    method, cover = outcome.methods[name], outcome.coverage_of(name)
    if alone.runs == 1:
        return Suspects((), (), ())
    uneven = method.follows_policies and alone.heterogeneity > 0 and cover.c_het > UNEVEN
    usual = (
        suspects.sampling(alone)
        + (suspects.UNEVEN_COVERAGE,) * bool(uneven)
        + suspects.long_rounds(alone, name)
        + suspects.wrong_eta(alone, name)
    )
    # A pair that is never visited keeps its first value: that is no distance that time will cover.
    start = suspects.DISTANCE
    if method.follows_policies and cover.uncovered.flat[_gaps(outcome, name).argmax()]:
        start = replace(start, name="pairs that nobody visits")
    elif method.keeps_apart and cover.mu_min == 0:
        start = replace(start, name="pairs that an agent never visits")
    return Suspects(suspects.added(alone), usual, (*suspects.sampling(alone), start))
