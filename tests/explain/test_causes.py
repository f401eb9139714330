"""Causes are planted in experiments, and each sentence is read back and put to fresh seeds."""

import re
from collections import Counter

import numpy as np
import pytest
from scipy import stats

import fedq_core as fq
from fedq_core.explain.anatomy import Anatomy
from fedq_core.explain.causes import Suspect, Suspects, find_causes
from tests.explain.test_verdict import about, random_experiment
from tests.helpers import from_rows

BLESSING = fq.example("blessing")
# The words for a cause, how to plant it, and how to switch it on so weakly that it does no harm.
PLANTS = {
    "faulty agent": ({"faulty": 1}, {}),
    "slow agents": ({"pace_heterogeneity": 1}, {"pace_heterogeneity": 0.001}),
    "absent agents": ({"attendance": 0.01}, {"attendance": 0.999}),
    "thin links": ({"upload_top": 1}, {"upload_top": 1000}),
    "too small an η": ({"eta": 0.0005}, {}),
    "greed": ({"greed": 1}, {"greed": 0.001}),
    "rounds that grow": ({"tau_growth": 30}, {}),
}
NEVER_PLANTED = ("different worlds", "the decay of η", "never visits", "nobody visits", "uneven")
REMEDIES = {
    "none faulty": {"faulty": 0},
    "full pace": {"pace_heterogeneity": 0},
    "full attendance": {"attendance": 1},
    "whole tables sent": {"upload_top": None},
    "a fixed τ": {"tau_growth": 1},
    "no greed": {"greed": 0},
    "one world": {"world_heterogeneity": 0},
    "exact targets": {"exact_targets": True},
    "all agents alike": {"heterogeneity": 0},
}


def why(experiment, method=None, tuned=False):
    return Anatomy.of(fq.run(experiment, tuned=tuned), method or experiment.methods[0]).cause()


def claims(sentence):
    """Each error that the sentence reports, with the changes that it says lead to it."""
    ends, amount = re.search(r"'s error ends at (.*?), not (\S+?)\.(?: |$)", sentence).groups()
    for claim in ends.split(" or "):
        left, remedies = claim.split(" with ")
        changes = {}
        for remedy in re.split(", | and ", remedies):
            if found := re.fullmatch(r"(η|τ) = (\S+)", remedy):
                value = float(found[2].replace("×10⁻⁵", "e-5").replace(",", ""))
                changes |= {"eta": value} if found[1] == "η" else {"tau": int(value)}
            else:
                changes |= REMEDIES.get(remedy) or {remedy: None}
        if "a start at Q*" not in changes:
            yield amount, left, changes


def finals(experiment):
    return fq.run(experiment).results[experiment.methods[0]].error[:, -1]


def sound_experiment(rng):
    """One whose agents are alike and visit every pair, and in which only noise is left."""

    def pick(*options):
        return options[rng.integers(len(options))]

    drawn = fq.Experiment(
        environment=pick(
            {"kind": "grid", "map": ["...", "..G"], "slip": pick(0.1, 0.3)},
            {"kind": "two-state", "actions": pick(4, 6)},
            {"kind": "garnet", "states": 5, "mdp_seed": pick(0, 1, 2)},
        ),
        gamma=pick(0.8, 0.9),
        team="specialists",
        focus=0,
        agents=pick(4, 6),
        methods=[pick("eqavg", "imavg", "countavg")],
        eta=pick(0.2, 0.3),
        tau=pick(40, 80),
        steps=3000,
        seed=int(rng.integers(1000)),
    )
    has_settled = finals(drawn.replace(exact_targets=True)).mean() < finals(drawn).mean() / 4
    return drawn if has_settled else sound_experiment(rng)


def test_planted_causes_are_named_singly_and_in_pairs_and_absent_ones_never():
    rng, tally = np.random.default_rng(0), Counter()
    for number in range(120):
        sound = sound_experiment(rng)
        order = rng.permutation(list(PLANTS)).tolist()
        planted, decoy = order[: (0, 1, 2, 2, 2)[number % 5]], order[-1]
        changes = PLANTS[decoy][1] | {k: v for x in planted for k, v in PLANTS[x][0].items()}
        sentence = why(experiment := sound.replace(**changes))
        title = sentence.partition(":")[0].lower()
        named = {name for name in PLANTS if name in title}
        assert named <= set(planted), (changes, sentence)
        assert not any(name in title for name in NEVER_PLANTED), (changes, sentence)

        # One that does little harm by itself is not there to be found.
        usual = finals(sound).mean()
        harmful = {x for x in planted if finals(sound.replace(**PLANTS[x][0])).mean() > 4 * usual}
        if harmful:
            tally[len(harmful), "planted"] += 1
            tally[len(harmful), "some"] += bool(harmful & named)
            tally[len(harmful), "all"] += harmful <= named
        if title.startswith("we cannot tell"):
            continue
        fresh = experiment.replace(seed=10**6 + number, runs=16)
        for _, _, remedy in claims(sentence):
            gain = finals(fresh) - finals(fresh.replace(**remedy))
            assert stats.ttest_1samp(gain, 0, alternative="greater").pvalue < 0.05, sentence
    assert tally[1, "planted"] >= 40 and tally[2, "planted"] >= 20, tally
    assert tally[1, "all"] >= 0.9 * tally[1, "planted"], tally
    assert tally[2, "some"] == tally[2, "planted"] and tally[2, "all"] >= tally[2, "some"] / 2, (
        tally
    )


def test_the_numbers_in_the_causes_of_random_experiments_are_those_of_the_runs():
    rng, kinds = np.random.default_rng(1), set()
    for _ in range(40):
        experiment = random_experiment(rng)
        experiment = experiment.replace(methods=experiment.methods[:1])
        kinds.add((sentence := why(experiment)).partition(":")[0][:14])
        if "has learned Q*" in sentence:
            assert finals(experiment).mean() < 1e-7
        elif not sentence.startswith("We cannot tell"):
            for amount, left, changes in claims(sentence):
                before, after = finals(experiment), finals(experiment.replace(**changes))
                assert about(amount, before.mean())
                assert about(left, after.mean()) or (left == "0" and after.mean() < 1e-7)
                gain = before - after
                assert gain.mean() > stats.t.ppf(0.995, len(gain) - 1) * stats.sem(gain)
    assert "We cannot tell" in kinds and len(kinds) >= 6


def test_noise_is_named_as_a_cause_no_more_often_than_its_interval_allows():
    rng = np.random.default_rng(0)
    suspects = Suspects((Suspect("a", "no a"),), (Suspect("b", "no b"), Suspect("c", "no c")), ())
    named = sum(
        bool(find_causes(lambda _: rng.normal(1, 2, 8), suspects).named) for _ in range(400)
    )
    assert named <= stats.binom.ppf(0.999, 400, 6 * 0.005)  # six groups at most, each one-sided


@pytest.mark.parametrize(
    ("experiment", "method", "phrase"),
    [
        (BLESSING, "imavg", "^Sampling noise: .* too high on average"),
        (BLESSING, "eqavg", "^Uneven coverage"),
        (BLESSING.replace(off=[8]), "imavg", "^Pairs that nobody visits"),
        (BLESSING.replace(runs=1), "imavg", "^We cannot tell .* one run has no interval"),
        (BLESSING.replace(pace_heterogeneity=0.5, faulty=1), "imavg", "^Slow agents and 1 faulty"),
        (BLESSING.replace(faulty=1), "eqavg", "^1 faulty agent"),
        (BLESSING.replace(faulty=9), "eqavg", "^9 faulty agents"),
        (BLESSING.replace(eta=0.0001), "eqavg", "^Too small an η"),
        (BLESSING.replace(attendance=0.1), "imavg", "^Absent agents:"),
        (BLESSING.replace(tau=200, steps=30_000), "median", "About 1 of 9 agents visit"),
        (BLESSING.replace(greed=0.9), "imavg", "^Greed:"),
        (BLESSING, "model", "^Sampling noise"),
        (fq.example("worlds"), "fedsynq", "^Different worlds:"),
        (fq.example("pace"), "eqavg", "^Slow agents:"),
        (fq.example("thin").replace(upload_top=1), "imavg", "^Thin links"),
        (
            fq.Experiment(
                environment=from_rows([(0, 0, 0, 1, 1), (0, 1, 0, 1, 1)]),
                policies=[[[1 - 1e-6, 1e-6]]],
            ),
            "imavg",
            "expected at its worst pair 0.03 times",
        ),
    ],
)
def test_known_causes(experiment, method, phrase):
    assert re.search(phrase, why(experiment.replace(methods=[method])))


def test_at_the_best_eta_sampling_is_not_blamed_alone_where_exact_targets_do_worse():
    tuned = fq.run(BLESSING.replace(agents=6, methods=["eqavg"]), tuned=True).experiment
    assert finals(tuned.replace(exact_targets=True)).mean() > finals(tuned).mean()
    assert why(tuned).startswith("Sampling noise and distance still to travel together")


def test_an_overestimate_is_not_claimed_without_its_interval():
    run = fq.run(BLESSING.replace(agents=3, methods=["imavg"]), tuned=True)
    offsets = (run.results["imavg"].q - run.optimum.q).mean(axis=(1, 2))
    assert offsets.mean() > 0 and stats.ttest_1samp(offsets, 0).pvalue > 0.05
    assert "too high" not in Anatomy.of(run, "imavg").cause()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"faulty": 1}, "1 faulty agent"),
        ({"tau": 400}, "long rounds"),
        ({"steps": 1000}, "distance"),
    ],
)
def test_a_slopes_cause_is_the_one_that_was_planted(changes, cause):
    sound = fq.example("speedup").replace(methods=["imavg"], eta=0.05, steps=12_000, runs=20)
    experiment = sound.replace(attendance=0.999, **changes)
    fit = fq.speedup(fq.sweep(experiment, {"K": [4, 8, 16]}))["imavg"]
    assert re.fullmatch(
        rf"(partly )?{cause}[\w ]*, as the slope is −[01]\.\d\d with [^,]*", *fit.reasons
    )
    assert " and " not in fit.reasons[0]


def test_a_slope_that_is_quoted_is_that_of_the_changed_sweep():
    boaster, vary = fq.example("boaster").replace(methods=["imavg"], steps=9000), {"K": [2, 4, 9]}
    results = fq.sweep(boaster, vary | {"tau": [20, 200]})
    (reason,) = fq.speedup(results[results["tau"] == 20])["imavg"].reasons
    spared = fq.speedup(fq.sweep(boaster.replace(faulty=0, tau=20), vary))["imavg"].slope
    assert reason == f"1 faulty agent, as the slope is −{-spared:.2f} with none faulty"
    results.attrs = {}
    assert "only in the frame" in str(fq.speedup(results[results["tau"] == 20])["imavg"])
