"""The one sentence about a run, and the one about its team. Here a pair is called a move."""

from fedq_core.base.words import counted, readable
from fedq_core.explain.beyond import percent, switched_on
from fedq_core.markov.coverage import Coverage
from fedq_core.runs.measures import STUCK, paired_difference, trend
from fedq_core.runs.running import Run
from fedq_core.runs.statistics import mean_interval

NOUNS = {
    "error": "error",
    "normalised_error": "error",
    "rms_error": "root-mean-square error",
    "policy_loss": "policy loss",
}
AS_A_RATIO = 1.5  # smaller gaps are given as percentages
UNEVEN = 2  # a C_het from which a reader expects ImAvg to win


def verdict(run: Run, measure: str = "error") -> str:
    """How the two methods that end lowest compare, in the measure on screen."""
    values, noun = {name: run.measure(name, measure) for name in run.results}, NOUNS[measure]
    if not any(each.any() for each in values.values()):
        return f"The {noun} is 0 from the start, so there is nothing to learn."
    ends = {name: float(each[:, -1].mean()) for name, each in values.items()}
    best, *others = sorted(ends, key=ends.__getitem__)
    label, first = run.methods[best].label, float(values[best][:, 0].mean())

    if ends[best] > STUCK * first:
        who = "No method removes" if others else f"{label} does not remove"
        return f"{who} a tenth of the {noun}{_unvisited(run, best)}."
    if not others:
        return f"{label} takes the {noun} from {readable(first)} to {readable(ends[best])}."

    second, rival = others[0], run.methods[others[0]].label
    gap = mean_interval(paired_difference(values[second], values[best]))
    if gap.mean == 0:
        return f"{label} and {rival} end with the same {noun}, {readable(ends[best])}."
    if run.experiment.runs > 1 and not gap.excludes_zero:
        return f"{label} and {rival} end too close in {noun} to tell apart in {_runs(run)}."
    if ends[best] == 0:
        claim = f"{label} ends with no {noun}, and {rival} with {readable(ends[second])}"
    elif (ratio := ends[second] / ends[best]) >= AS_A_RATIO:
        claim = f"{label} ends with {readable(ratio, 2)} times less {noun} than {rival}"
    else:
        claim = f"{label} ends with {readable(100 * (1 - 1 / ratio), 2)}% less {noun} than {rival}"
    if run.experiment.runs == 1:
        return f"{claim}, in this one run."
    if ends[second] < AS_A_RATIO * ends[best]:
        return f"{claim}, which is more than the noise."
    if (best, second) == ("imavg", "eqavg") and ends[best] and trend(values[second]) == "falling":
        return f"{claim}{_unevenness(run)}."
    return f"{claim}."


def _runs(run: Run) -> str:
    return counted(run.experiment.runs, "run")


def _unvisited(run: Run, name: str) -> str:
    uncovered = int(run.coverage.uncovered.sum())
    if uncovered and run.methods[name].follows_policies:
        return f"; in the long run nobody tries {counted(uncovered, 'move')}"
    return ""


def _unevenness(run: Run) -> str:
    """How unevenly the agents share the moves. It is a fact of the coverage, and no cause.

    Causes are left to Why?, which tries them. Where the run has a rival explanation that the
    coverage does not show, even this would mislead.
    """
    cover = run.coverage
    if (
        cover.c_het < UNEVEN
        or switched_on(run.experiment).keys() - {"pace_heterogeneity", "exact_targets"}
        or run.methods["eqavg"].eta < run.methods["imavg"].eta
    ):
        return ""
    if lone := int(cover.exclusive[:, cover.live].sum()):
        moves = f"{lone:,} of {counted(int(cover.live.sum()), 'move')}"
        return f", where {moves} {'has' if lone == 1 else 'have'} only one visitor"
    share = percent(cover.c_het / len(cover.mu))
    return f", where one agent makes {share} of some move's visits"


def coverage_headline(cover: Coverage) -> str:
    sees_all = (cover.mu[:, cover.live] > 0).all(axis=1)
    if uncovered := int(cover.uncovered.sum()):
        return f"Nobody tries {uncovered:,} of the {counted(int(cover.live.sum()), 'move')}."
    if len(cover.mu) == 1:
        return "One agent sees it all."
    if sees_all.all():
        return "Every agent sees it all."
    return f"{'Not every' if sees_all.any() else 'No'} agent sees it all. Together they do."
