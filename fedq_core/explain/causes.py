"""Find the causes of an error by trial: take a suspect away, and run the same seeds again.

A cause is named only if the paired interval of that gain excludes zero. Why? asks this of a final
error, and Sweeps of a slope against K.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from fedq_core.base.checks import Floats
from fedq_core.base.words import listed
from fedq_core.runs.statistics import Interval, mean_interval

CONFIDENCE = 0.99  # higher than elsewhere, as about ten suspects are tried
MOST = 0.5  # the share that a full explanation removes
PART = 0.25  # the share that a partial one removes
MATTERS = 0.1  # the share that each cause in a group must add


@dataclass(frozen=True)
class Suspect:
    """A possible cause, and the change to an experiment that takes it away."""

    name: str  # "slow agents"
    remedy: str  # what a run without it has: "full pace"
    changes: Mapping[str, Any] = field(default_factory=dict, compare=False)
    from_optimum: bool = False  # whether that run starts at Q*


Group = tuple[Suspect, ...]
# For each run, how much there is to explain once a group of suspects has been taken away.
Score = Callable[[Group], Floats]


@dataclass(frozen=True)
class Suspects:
    """From the most telling to the least."""

    added: Group  # switched on beyond the paper
    usual: Group  # settings that every experiment has
    general: Group  # ways to be wrong that no one setting stands for

    @property
    def all(self) -> Group:
        return tuple(dict.fromkeys(self.added + self.usual + self.general))


@dataclass(frozen=True)
class Trial:
    removed: Group
    left: float  # of the score
    gain: Interval  # paired, against the experiment as it is

    @property
    def remedy(self) -> str:
        return listed([suspect.remedy for suspect in self.removed])


@dataclass(frozen=True)
class Finding:
    amount: float  # the score of the experiment as it is
    named: tuple[Trial, ...]  # each is enough by itself; none if we cannot tell
    trials: tuple[Trial, ...]

    @property
    def causes(self) -> Group:
        return tuple(dict.fromkeys(suspect for trial in self.named for suspect in trial.removed))

    @property
    def title(self) -> str:
        """'slow agents and 1 faulty agent together', or 'partly sampling noise'."""
        partly = self.named[0].left > (1 - MOST) * self.amount
        together = len(self.named[0].removed) > 1
        names = listed([suspect.name for suspect in self.causes], limit=len(self.causes))
        return "partly " * partly + names + " together" * together


def find_causes(score: Score, suspects: Suspects, try_each: bool = False) -> Finding:
    """With `try_each`, the finding also holds a trial of every suspect by itself."""
    inquiry = _Inquiry(score)
    for suspect in suspects.all if try_each else ():
        inquiry.trial((suspect,))
    tried: list[Group] = []
    for stage in inquiry.stages(suspects):
        tried += (groups := [group for group in stage if group])
        if named := inquiry.explanations(groups, MOST):
            break
    else:
        named = inquiry.explanations(tried, PART)[:1]
    return Finding(inquiry.amount, named, tuple(inquiry.trials.values()))


class _Inquiry:
    def __init__(self, score: Score) -> None:
        self._score = score
        self._scores: dict[Group, Floats] = {(): score(())}
        self.amount = float(self._scores[()].mean())
        self.trials: dict[Group, Trial] = {}

    def stages(self, suspects: Suspects) -> Iterator[list[Group]]:
        """Groups to take away, the simplest first. One cause can hide another, hence the unions."""
        added, usual, general = suspects.added, suspects.usual, suspects.general
        yield [added]
        yield [(suspect,) for suspect in usual]
        yield [(*added, suspect) for suspect in usual]
        yield [added + tuple(each for each in usual if self._gain(added, (*added, each)).low > 0)]
        yield [(suspect,) for suspect in general]
        yield [(*added, suspect) for suspect in general]
        yield [added + general]

    def trial(self, group: Group) -> Trial:
        gain = self._gain((), group)
        return self.trials.setdefault(group, Trial(group, self.amount - float(gain.mean), gain))

    def explanations(self, groups: Sequence[Group], share: float) -> tuple[Trial, ...]:
        """The single suspects that each remove `share` of the score, or else the best group."""
        found = (self._needed(group) for group in groups if self._removes(group, share))
        trials = [self.trial(each) for each in dict.fromkeys(found) if self._removes(each, share)]
        trials.sort(key=lambda trial: trial.left)
        return tuple([trial for trial in trials if len(trial.removed) == 1] or trials[:1])

    def _removes(self, group: Group, share: float) -> bool:
        return bool(group) and self._is_clear(self.trial(group).gain, share)

    def _needed(self, group: Group) -> Group:
        """The group without those of its suspects that can be put back at no clear cost."""
        for suspect in reversed(group):
            rest = tuple(each for each in group if each != suspect)
            if not self._is_clear(self._gain(rest, group), MATTERS):
                group = rest
        return group

    def _is_clear(self, gain: Interval, share: float) -> bool:
        return bool(gain.low > 0 and gain.mean >= share * self.amount)

    def _gain(self, before: Group, after: Group) -> Interval:
        for group in (before, after):
            if group not in self._scores:
                self._scores[group] = self._score(group)
        return mean_interval(self._scores[before] - self._scores[after], CONFIDENCE)
