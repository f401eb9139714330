"""What a sweep's numbers show, and what to beware of, in plain text."""

from typing import TYPE_CHECKING

import numpy as np

from fedq_core.base.words import counted, listed, readable
from fedq_core.experiment.experiment import ETAS
from fedq_core.experiment.naming import setting_at, symbol, written
from fedq_core.explain.verdict import AS_A_RATIO
from fedq_core.learning.methods import label_of
from fedq_core.sweeps import slopes
from fedq_core.sweeps.frontier import STEPS, UPLOADS, arriving, efficient
from fedq_core.sweeps.slopes import FITTED, Speedup, speedup
from fedq_core.sweeps.study import Study

if TYPE_CHECKING:
    import pandas as pd


def sweep_findings(study: Study, results: "pd.DataFrame") -> list[str]:
    """The slopes against K, and where each method ends below or above the first."""
    findings = advice(study, results) if study.tuned == "steps" else []
    if fitted := [fit for fit in _fits(study, results) if np.isfinite(fit.slope)]:
        each = "; ".join(f"{label_of(fit.method)} {slopes.written(fit)}" for fit in fitted)
        findings.append(
            f"Slope of the {FITTED[fitted[0].quantity]} against K, where linear speedup is −1: "
            f"{each}."
        )
    (first, _), *others = results.groupby("method", sort=False)
    for name, rows in others if study.experiment.runs > 1 else []:
        low, high = rows["difference_low"].to_numpy(), rows["difference_high"].to_numpy()
        sides = {"below": high < 0, "above": low > 0, "the same as": (low == 0) & (high == 0)}
        sides["within the noise of"] = ~np.logical_or.reduce(list(sides.values()))
        clauses = [
            f"{side} {label_of(first)}'s{_at(study, rows, mask)}"
            for side, mask in sides.items()
            if mask.any()
        ]
        findings.append(f"{label_of(name)}'s error ends {'; '.join(clauses)}.")
    return findings


def sweep_verdict(study: Study, results: "pd.DataFrame") -> str:
    """The first finding; or where the second method pulls away from the first, by how much."""
    (first, theirs), *others = results.groupby("method", sort=False)
    if (
        others
        and study.tuned != "steps"
        and len(study.vary) == 1
        and not _fits(study, results)
        and len(theirs) > 1
    ):
        (name,), (second, ours) = study.vary, others[0]
        ends = ours[name].to_numpy().argsort()[[0, -1]]
        errors = [rows["error"].to_numpy()[ends] for rows in (theirs, ours)]
        if errors[1].all() and ours["difference_high"].iloc[ends[1]] < 0:
            low, high = errors[0] / errors[1]
            if high > AS_A_RATIO * max(low, 1):
                begin, end = map(written, ours[name].to_numpy()[ends])
                return (
                    f"As {symbol(study.experiment.settings()[name])} goes from {begin} to {end}, "
                    f"{label_of(first)}'s final error goes from {readable(low, 2)} to "
                    f"{readable(high, 2)} times {label_of(second)}'s."
                )
    return next(iter(sweep_findings(study, results)), "")


def advice(study: Study, results: "pd.DataFrame") -> list[str]:
    """The quickest and the cheapest way to the target, and then what qualifies that."""
    settings, best, notes = study.experiment.settings(), efficient(results), []

    def way(row: "pd.Series") -> str:
        point = [setting_at(settings[name], row[name]) for name in study.vary]
        return f"{label_of(row['method'])} at {', '.join([*point, f'η = {row.eta_used:g}'])}"

    reached = results[np.isfinite(results[STEPS])]
    for name in reached[reached[UPLOADS] == 0]["method"].unique():
        steps = readable(reached[reached["method"] == name][STEPS].min())
        notes.append(f"{label_of(name)} needs no upload at all, and {steps} steps.")
    if not len(best):
        unreached = (
            f"No method that uploads reaches the target in {study.experiment.steps:,} steps."
        )
        return [unreached, *notes]
    cheapest, quickest = best.iloc[0], best.iloc[-1]
    steps, numbers = f"{readable(quickest[STEPS])} steps", f"{readable(cheapest[UPLOADS])} numbers"
    if len(best) == 1:
        verdict = f"Quickest and cheapest: {way(quickest)}, with {steps} and {numbers}."
    else:
        verdict = (
            f"Quickest: {way(quickest)}, in {steps}. Cheapest: {way(cheapest)}, with {numbers}."
        )
    rows = arriving(results)
    rivals = [
        f"{counted(count, 'other')} could be as {word}"
        for word, cost, row in (("quick", STEPS, quickest), ("cheap", UPLOADS, cheapest))
        if (count := int((rows[f"{cost}_low"] <= row[cost]).sum()) - 1) > 0
    ]
    if rivals:
        notes.append(f"With other seeds, {', and '.join(rivals)}.")
    for name in study.vary:
        if len(study.vary[name]) > 1 and cheapest[name] == max(study.vary[name]):
            notes.append(f"The cheapest has the largest {symbol(settings[name])} that was tried.")
    if missed := len(results) - len(reached):
        notes.append(f"Not drawn: {missed} of {len(results)} miss the target.")
    return [verdict, *notes]


def main_cause(study: Study, results: "pd.DataFrame") -> str:
    """Why the first slope that is off −1 is so."""
    if study.tuned == "steps":
        return " ".join(advice(study, results)[1:])
    short = [fit for fit in _fits(study, results) if fit.reasons]
    if not short:
        return ""
    same = [fit for fit in short if fit.reasons[0] == short[0].reasons[0]]
    fault = "No slope for" if np.isnan(short[0].slope) else "Why not −1 for"
    return f"{fault} {listed([label_of(fit.method) for fit in same])}: {short[0].reasons[0]}."


def sweep_caveats(study: Study, results: "pd.DataFrame") -> list[str]:
    experiment, swept = study.experiment, set(study.vary)
    notes = [
        f"{label_of(fit.method)} {'has no slope' if np.isnan(fit.slope) else 'is off −1'}: "
        f"{'; '.join(fit.reasons)}."
        for fit in _fits(study, results)
        if fit.reasons
    ]
    if experiment.team == "own" and "agents" in swept:
        notes.append(
            f"Agent k follows your policy number k mod {len(experiment.policies):,}, so only the "
            "multiples of that keep your team's mix."
        )
    if uncovered := int((results["mu_avg"] == 0).sum()) // results["method"].nunique():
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
        if len(set(map(experiment.eta_of, experiment.methods))) > 1:
            notes.append("The methods differ in η, and it is not tuned afresh at each point.")
        elif {"eqavg", "imavg"} <= set(experiment.methods):
            notes.append(
                "η is not tuned, so a gap between EqAvg and ImAvg may be one of step size."
            )
    if experiment.runs == 1:
        return [*notes, "One run cannot tell a difference from noise."]
    return [*notes, "Differences are paired by run. Intervals are 95%, for each point by itself."]


def _fits(study: Study, results: "pd.DataFrame") -> list[Speedup]:
    return list(speedup(results).values()) if list(study.vary) == ["agents"] else []


def _at(study: Study, rows: "pd.DataFrame", mask: np.ndarray) -> str:
    whole = len(rows) == len(study.points)
    if mask.all() and whole:
        return " at every point" if len(rows) > 1 else ""
    if len(study.vary) > 1:
        return f" at {mask.sum()} of {len(rows)} {'points' if whole else 'finished points'}"
    (name,) = study.vary
    values = listed(
        [written(value) for value in rows[name][mask]],
        8,
        separator="; " if (rows[name] >= 1000).any() else ", ",
    )
    return f" at {symbol(study.experiment.settings()[name])} = {values}"
