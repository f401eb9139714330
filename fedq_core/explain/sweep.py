"""What a sweep's numbers show, and what to beware of, in plain text."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from fedq_core.base.progress import Progress, parts
from fedq_core.base.words import counted, listed, readable
from fedq_core.experiment.experiment import ETAS
from fedq_core.experiment.naming import symbol
from fedq_core.explain.advice import advice, least_cost
from fedq_core.explain.speedup import Speedup, speedup
from fedq_core.explain.verdict import AS_A_RATIO
from fedq_core.learning.methods import label_of
from fedq_core.runs.budget import Cost
from fedq_core.runs.statistics import mean_interval
from fedq_core.sweeps.contests import Contest, contests
from fedq_core.sweeps.frames import point_of
from fedq_core.sweeps.frontier import STEPS, UPLOADS
from fedq_core.sweeps.slopes import FITTED
from fedq_core.sweeps.study import Study
from fedq_core.sweeps.values import SETTINGS, point_name, value_name

if TYPE_CHECKING:
    import pandas as pd

OTHER_ERRORS = {"normalised_error": "normalised error", "mse": "mean squared error"}
UNASKED_SECONDS = 10  # that a report may spend on the causes of its slopes


def sweep_verdict(study: Study, results: "pd.DataFrame", shown: str = "error") -> str:
    """One sentence on the quantity that is shown."""
    fits = [fit for fit in slopes(study, results) if fit.quantity == shown]
    if sentence := _slopes(fits):
        return sentence
    if shown in (STEPS, UPLOADS):
        return least_cost(study, results, shown)
    results, noun = _in_terms_of(shown, results)
    if results["method"].nunique() == 1:
        return _range(results, noun)
    return _widening(study, results, noun) or _comparisons(study, results, noun)[0]


def sweep_findings(study: Study, results: "pd.DataFrame") -> list[str]:
    """The advice, the slopes against K, and where each method ends below or above the first."""
    return [
        *(advice(study, results) if study.tuned == "steps" else []),
        *filter(None, [_slopes(slopes(study, results))]),
        *_comparisons(study, results),
    ]


def sweep_remarks(study: Study, results: "pd.DataFrame") -> list[str]:
    """All that a command and its report say."""
    fits = slopes(study, results)
    causes = (
        slope_causes(fits)
        if causes_cost(fits).seconds <= UNASKED_SECONDS
        else ["The causes of these slopes take long to find: print(fq.speedup(results)[method])."]
    )
    return [*sweep_findings(study, results), *causes, *sweep_caveats(study, results)]


def who_wins_verdict(found: Sequence[Contest]) -> str:
    """How many cells of a map each method wins, and its largest win."""
    clauses, ties = list[str](), sum(not each.is_decided for each in found)
    wins = {name: [each for each in found if each.winner == name] for name in found[0].errors}
    for name in sorted(wins, key=lambda name: -max((each.ratio for each in wins[name]), default=0)):
        if wins[name]:
            best = max(wins[name], key=lambda each: each.ratio)
            where = f"{len(wins[name])}" + ("" if clauses else f" of {counted(len(found), 'cell')}")
            clause = f"{label_of(name)} wins {where}, by {'up to ' * (len(wins[name]) > 1)}"
            place = "" if clauses else f" ({point_name(best.point)})"
            clauses.append(f"{clause}{factor(best.ratio)}{place}")
    if not clauses:
        runs_alone = all(np.isnan(each.difference.low) for each in found)
        rivals = listed([label_of(name) for name in wins])
        return (
            f"One run cannot tell {rivals} apart: raise the runs."
            if runs_alone
            else f"{rivals} cannot be told apart in any of the {counted(len(found), 'cell')}."
        )
    rest = ["1 is a tie" if ties == 1 else f"{ties} are ties"] * bool(ties)
    return "; ".join(clauses + rest) + "."


def factor(ratio: float) -> str:
    """'6.3×', with a digit more where two would round to 1."""
    return f"{readable(ratio, 2 if ratio >= 1.1 else 3 if ratio >= 1.01 else 5)}×"


def more_agents_verdict(results: "pd.DataFrame", shown: str = "error") -> str:
    """What becomes of each method's final error between the fewest agents and the most."""
    (results, noun), clauses = _in_terms_of(shown, results), list[str]()
    for name, rows in results.sort_values("agents", kind="stable").groupby("method", sort=False):
        few, many = (np.array(rows["final_errors"].iloc[end]) for end in (0, -1))
        ends = f"from {readable(few.mean(), 2)} to {readable(many.mean(), 2)}"
        change = mean_interval(many - few)
        if len(few) == 1:
            verb = f"goes {ends} in this one run"
        elif change.excludes_zero:
            verb = f"{'falls' if change.mean < 0 else 'rises'} {ends}"
        else:
            verb = "does not clearly change"
        clauses.append(f"{label_of(name)}'s {'' if clauses else f'{noun} '}{verb}")
    few, many = results["agents"].min(), results["agents"].max()
    return f"From K = {few:,} to {many:,}, {'; '.join(clauses)}."


def slopes(study: Study, results: "pd.DataFrame") -> list[Speedup]:
    return list(speedup(results).values()) if list(study.vary) == ["agents"] else []


def causes_cost(fits: Sequence[Speedup]) -> Cost:
    return sum((fit.cost for fit in fits if fit.is_off), Cost(0, 0))


def slope_causes(fits: Sequence[Speedup], progress: Progress | None = None) -> list[str]:
    """A sentence for each slope that is missing, clearly not −1, or not steady."""
    reports, sentences = parts(progress, max(1, sum(fit.is_off for fit in fits))), []
    for fit in fits:
        if fit.obstacles:
            sentences.append(f"No slope for {label_of(fit.method)}: {'; '.join(fit.obstacles)}.")
        elif fit.is_off:
            sentences.append(f"Why not −1 for {label_of(fit.method)}: {fit.why(next(reports))}.")
        elif fit.bend:
            sentences.append(f"{label_of(fit.method)}'s slope is not steady: {fit.bend}.")
    return sentences


def sweep_caveats(study: Study, results: "pd.DataFrame") -> list[str]:
    experiment, swept, notes = study.experiment, set(study.vary), []
    if experiment.team == "own" and "agents" in swept:
        notes.append(
            f"Agent k follows your policy number k mod {len(experiment.policies):,}, so only the "
            "multiples of that keep your team's mix."
        )
    unvisited = results[results["mu_avg"] == 0].to_dict("records")
    if uncovered := len({tuple(point_of(row).values()) for row in unvisited}):
        notes.append(
            f"At {uncovered} of the points nobody visits some pairs, so the theorems do not apply."
        )
    if falling := int((results["trend"] == "falling").sum()):
        notes.append(f"Curves still falling at their last step: {falling} of {len(results)}.")
    if study.tuned:
        notes.append(
            "η is tuned for each method at each point, on other seeds. The intervals leave out "
            "the noise of that search, which more runs reduce."
        )
    if study.tuned and (least := int((results["eta_used"] == ETAS[0]).sum())):
        notes.append(f"Curves whose best η is the smallest that was tried: {least}.")
    if not study.tuned and "eta" not in swept:
        if len(set(map(experiment.eta_of, experiment.methods_with_eta))) > 1:
            notes.append("The methods differ in η, and it is not tuned afresh at each point.")
        elif {"eqavg", "imavg"} <= set(experiment.methods):
            notes.append("η is not tuned, so it may suit one method better than another.")
    if results["error_low"].isna().all():
        return [*notes, "One run cannot tell a difference from noise."]
    return [
        *notes,
        "Differences are paired by run. Intervals are 95% for each point by itself, so about one "
        "true tie in twenty looks like a win.",
    ]


def _slopes(fits: Sequence[Speedup]) -> str:
    if not (fitted := [fit for fit in fits if not fit.obstacles]):
        return ""
    each = "; ".join(f"{label_of(fit.method)} {fit.written()}" for fit in fitted)
    quantity = FITTED[fitted[0].quantity]
    return f"Slope of the {quantity} against K, where linear speedup is −1: {each}."


def _in_terms_of(shown: str, results: "pd.DataFrame") -> tuple["pd.DataFrame", str]:
    """The results with the kind of error that is shown in the place of the error, and its name."""
    if shown not in OTHER_ERRORS:
        return results, "error"
    by_run = [np.array(each) ** (2 if shown == "mse" else 1) for each in results["final_errors"]]
    scaled = [x * mean / (x.mean() or 1) for x, mean in zip(by_run, results[shown], strict=True)]
    finals = [each.tolist() for each in scaled]
    return results.assign(error=results[shown], final_errors=finals), OTHER_ERRORS[shown]


def _range(results: "pd.DataFrame", noun: str) -> str:
    """The least and the greatest final error of a single method."""
    rows = results.sort_values("error", kind="stable").to_dict("records")
    low, high = (
        f"{readable(row['error'])} at {point_name(point_of(row))}" for row in (rows[0], rows[-1])
    )
    ends = low if len(rows) == 1 else f"between {low} and {high}"
    return f"{label_of(rows[0]['method'])}'s final {noun} is {ends}."


def _widening(study: Study, results: "pd.DataFrame", noun: str) -> str:
    """By how much the second method pulls away from the first along one setting, if it does."""
    first, second, *_ = _reference_first(results)
    if len(study.vary) != 1:
        return ""
    (name,), found = study.vary, contests(results, first, second)
    found.sort(key=lambda each: np.inf if each.point[name] is None else each.point[name])
    if found[-1].winner != second or not all(each.errors[second] for each in found):
        return ""
    low, high = (each.errors[first] / each.errors[second] for each in (found[0], found[-1]))
    if high <= AS_A_RATIO * max(low, 1):
        return ""
    begin, end = (value_name(name, each.point[name]) for each in (found[0], found[-1]))
    return (
        f"As {symbol(SETTINGS[name])} goes from {begin} to {end}, {label_of(first)}'s final {noun} "
        f"goes from {readable(low, 2)} to {readable(high, 2)} times {label_of(second)}'s."
    )


def _comparisons(study: Study, results: "pd.DataFrame", noun: str = "error") -> list[str]:
    """For each method but the first, where its error ends below the first's and where above."""
    first, *others = _reference_first(results)
    sentences, theirs = [], f"{label_of(first)}'s"
    for name in others:
        found = contests(results, name, first)
        sides: dict[str, list[Mapping[str, Any]]] = {}
        for each in sorted(found, key=lambda each: not each.is_decided):
            side = f"{'below' if each.difference.mean < 0 else 'above'} {theirs}"
            if each.difference.mean == 0:
                side = f"the same as {theirs}"
            elif np.isnan(each.difference.low):
                side += " in a single run"
            elif not each.is_decided:
                side = f"not clearly apart from {theirs}"
            sides.setdefault(side, []).append(each.point)
        clauses = [side + _at(study, points, len(found)) for side, points in sides.items()]
        sentences.append(f"{label_of(name)}'s {noun} ends {'; '.join(clauses)}.")
    return sentences


def _reference_first(results: "pd.DataFrame") -> list[str]:
    """The methods, beginning with the one that differences are taken from."""
    return list(dict.fromkeys([results["difference_from"].iloc[0], *results["method"]]))


def _at(study: Study, points: Sequence[Mapping[str, Any]], finished: int) -> str:
    if len(points) == study.size:
        return " at every point" if len(points) > 1 else ""
    if len(study.vary) > 1:
        return f" at {len(points)} of {finished} {'finished ' * (finished < study.size)}points"
    (name,) = study.vary
    values = [value_name(name, point[name]) for point in points]
    separator = "; " if any("," in value for value in values) else ", "
    return f" at {symbol(SETTINGS[name])} = {listed(values, 8, separator)}"
