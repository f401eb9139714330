"""What a reader of a run, a team or an MDP must beware of."""

import math

import numpy as np

from fedq_core.base.words import counted, listed, readable
from fedq_core.experiment.experiment import ETAS
from fedq_core.explain import suspects
from fedq_core.explain.verdict import NOUNS, UNEVEN
from fedq_core.learning.methods import label_of
from fedq_core.markov.behaviour import Behaviour, MoreThan
from fedq_core.markov.ceiling import lasting_pairs
from fedq_core.markov.mdp import MDP
from fedq_core.markov.team import uniform_policy
from fedq_core.runs.federation import Federation
from fedq_core.runs.measures import paired_difference
from fedq_core.runs.running import Run
from fedq_core.runs.statistics import mean_interval

NAMED_PAIRS = 3


def mixing_time(t_mix: float) -> str:
    if math.isinf(t_mix):
        return "infinite, as a chain is periodic or can get caught in one of several parts"
    return f"{t_mix!r} steps" if isinstance(t_mix, MoreThan) else counted(int(t_mix), "step")


def _pairs(mdp: MDP, mask: np.ndarray) -> str:
    pairs = np.flatnonzero(mask)
    names = "; ".join(mdp.pair_name(pair) for pair in pairs[:NAMED_PAIRS])
    return f"{counted(len(pairs), 'pair')} ({names}{'; …' if len(pairs) > NAMED_PAIRS else ''})"


def federation_caveats(federation: Federation) -> list[str]:
    """What a reader of the coverage must know."""
    cover, mdp, notes = federation.coverage, federation.team.mdp, list(federation.notes)
    if cover.counted:
        notes.append(
            "The agents follow their own tables, so the theorems do not apply, and the coverage "
            f"is counted from the runs of {label_of(cover.counted)}."
        )
    elif cover.uncovered.any():
        notes.append(
            f"Nobody visits {_pairs(mdp, cover.uncovered)} in the long run, so the theorems do "
            "not apply, and only FedSynQ is sure to learn those. C_het ranges over the other pairs."
        )
        if (passing := cover.live & ~lasting_pairs(mdp, cover.live)[0]).any():
            notes.append(f"No policy can visit {_pairs(mdp, passing)} for ever.")
    if split := [str(federation.team.ids[k]) for k in cover.split_agents]:
        notes.append(
            f"{'Agent' if len(split) == 1 else 'Agents'} {listed(split)} can get caught in one of "
            "several parts of the MDP. The maps mix those parts, but one trajectory sees only one."
        )
    if left_out := int((mdp.available & ~cover.live).sum()):
        notes.append(
            f"{counted(left_out, 'pair')} that no policy can reach from a start "
            f"{'is' if left_out == 1 else 'are'} left out of the errors and the coverage."
        )
    if gaps := federation.world_gaps:
        notes.append(
            "The agents live in different worlds, so error is measured against Q* of their mean "
            f"MDP. Their transition laws lie up to {readable(gaps.kernels.max(), 2)} from it in "
            f"total variation, and their own optima up to {readable(gaps.optima.max())}. With a "
            "small η·τ, EqAvg, ImAvg and Pooled head for the optimum of the visit-weighted MDP, "
            f"{readable(gaps.visit_weighted)} away: more samples cannot remove that error."
        )
    return notes


def mdp_warnings(mdp: MDP) -> list[str]:
    """Unreachable states and traps."""

    def named(mask: np.ndarray) -> str:
        return listed([mdp.states[s] for s in np.flatnonzero(mask)], 4)

    notes = []
    if not mdp.reward[mdp.live.ravel()[mdp.pair]].any():
        notes.append("No reward can be reached, so there is nothing to learn.")
    if (unreachable := ~mdp.terminal & ~mdp.live.any(axis=1)).any():
        notes.append(f"No policy can act in {named(unreachable)}, so errors leave that out.")
    # A uniform policy goes wherever any can, so what it leaves for good, every policy does.
    wanderer = Behaviour(mdp, uniform_policy(mdp), mdp.start)
    trapped = wanderer.shares > 0
    if len(wanderer.classes) > 1 or (mdp.live.any(axis=1) & ~trapped).any():
        notes.append(
            f"Trap: an agent that gets to {named(trapped)} never comes back, "
            "and stops learning about the rest."
        )
    return notes


def run_caveats(run: Run) -> list[str]:
    """Why the curves may not show what the theory suggests."""
    e, notes = run.experiment, federation_caveats(run.federation)
    if e.world_heterogeneity and run.federation.world_gaps is None and len(run.federation.team) > 1:
        certain = (run.federation.team.mdp.probability == 1).all()
        why = "every action has one outcome" if certain else "those that are on share a wind"
        notes.append(f"The agents' worlds do not differ here: {why}.")
    learners = [method for method in run.methods.values() if method.has_eta]
    if len({method.eta for method in learners}) > 1:
        rates = [f"{each.eta:g} for {each.label}" for each in learners]
        notes.append(f"The methods differ in η: {listed(rates)}.")
    if run.tuned and learners:
        noun = NOUNS.get(str(run.tuned), "error")
        aim = (
            "reaches the target soonest"
            if run.tuned == "steps"
            else f"gives the least final {noun}"
        )
        notes.append(f"Each η {aim} on other seeds than those shown.")
        if least := [each.label for each in run.methods.values() if each.eta == ETAS[0]]:
            notes.append(f"For {listed(least)} it is the smallest that was tried, {ETAS[0]:g}.")
    return notes + _unpaid_price(run)


def _unpaid_price(run: Run) -> list[str]:
    """Whether ImAvg fails to end below EqAvg where the theory favours it."""
    cover, results = run.coverage, run.results
    if not {"eqavg", "imavg"} <= set(results) or cover.c_het < UNEVEN or not cover.mu_avg:
        return []
    gap = mean_interval(paired_difference(results["imavg"].error, results["eqavg"].error))
    ends_lower = gap.mean < 0 and not gap.high >= 0  # one run has no interval
    if ends_lower or gap.mean == 0 or suspects.added(run.experiment):
        return []
    return [
        f"C_het is {readable(cover.c_het)}, yet ImAvg does not end clearly lower. The theory gives "
        "the most that EqAvg can pay, and not the least. Sweeps shows who wins where, with each "
        "method at its best η."
    ]
