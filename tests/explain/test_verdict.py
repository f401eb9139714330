"""Each sentence is read back, and checked against the arrays by code of its own."""

import re

import numpy as np
import pytest
from scipy import stats

import fedq_core as fq
from fedq_core.explain.verdict import coverage_headline, verdict
from tests.helpers import METHODS, awkward_mdp

NOUNS = {
    "error": "error",
    "normalised_error": "error",
    "rms_error": "root-mean-square error",
    "policy_loss": "policy loss",
}
DIGITS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹−", "-0123456789-")


def number(text):
    return float(text.replace(",", "").replace("×10", "e").translate(DIGITS))


def about(text, value):
    """To the two digits that are always shown."""
    return number(text) == pytest.approx(value, rel=0.05)


def random_experiment(rng):
    def pick(*options):
        return options[rng.integers(len(options))]

    environment = pick(
        {"kind": "grid", "map": ["...", "..G"], "slip": pick(0, 0.2)},
        {"kind": "grid", "map": ["....", "....", "...G"], "goal_reward": pick(1, 1, 0)},
        {"kind": "two-state", "actions": pick(2, 6)},
        {"kind": "riverswim"},
        {"kind": "garnet", "states": 5, "mdp_seed": pick(0, 1, 2)},
        awkward_mdp(pick(0, 1, 2)),
    )
    methods = pick(["eqavg", "imavg"], rng.choice(METHODS, pick(1, 2, 3), replace=False).tolist())
    return fq.Experiment(
        environment=environment,
        gamma=pick(0.5, 0.9),
        team=pick("territories", "territories", "specialists", "random", "greedy"),
        agents=pick(1, 2, 4, 6),
        focus=pick(0, 0.5, 1, 1),
        world_heterogeneity=pick(0, 0, 0, 0.8),
        methods=methods,
        eta=pick(0.002, 0.05, 0.2, 0.7),
        tau=pick(5, 50, 100, 300),
        steps=pick(100, 1000, 2000),
        runs=pick(1, 2, 6, 6),
        seed=int(rng.integers(1000)),
        **pick({}, {}, {}, {"pace_heterogeneity": 0.5}, {"attendance": 0.5}, {"faulty": 1}),
        q0=pick("zeros", "zeros", "uniform"),
        exact_targets=pick(False, False, False, True),
    )


def check_verdict(run, measure):
    """Returns which kind of sentence it was."""
    text, noun = verdict(run, measure), NOUNS[measure]
    curves = {run.methods[m].label: getattr(result, measure) for m, result in run.results.items()}
    ends = {label: values[:, -1].mean() for label, values in curves.items()}
    first, runs = next(iter(curves.values()))[:, 0].mean(), run.experiment.runs

    def match(pattern):
        return re.fullmatch(pattern.replace("NOUN", noun) + r"\.", text)

    def are_the_two_lowest(low, high):
        others = [ends[label] for label in ends if label not in (low, high)]
        return low != high and ends[low] <= ends[high] <= min(others, default=np.inf)

    def significant(low, high):
        gaps = curves[high][:, -1] - curves[low][:, -1]
        return abs(gaps.mean()) > stats.t.ppf(0.975, runs - 1) * gaps.std(ddof=1) / runs**0.5

    if match("The NOUN is 0 from the start, so there is nothing to learn"):
        assert not any(values.any() for values in curves.values())
        return "nothing"
    if found := match(r"(?:No method removes|\S+ does not remove) a tenth of the NOUN(.*)"):
        assert min(ends.values()) > 0.9 * first
        if found[1]:
            never = (run.coverage.live & ~run.coverage.mu.any(axis=0)).sum()
            assert re.fullmatch(f"; in the long run nobody tries {never} moves?", found[1])
        return "stuck"
    if found := match(r"(\S+) takes the NOUN from (\S+) to (\S+)"):
        assert (
            list(ends) == [found[1]] and about(found[2], first) and about(found[3], ends[found[1]])
        )
        return "single"
    if found := match(r"(\S+) and (\S+) end with the same NOUN, (\S+)"):
        assert are_the_two_lowest(found[1], found[2]) and about(found[3], ends[found[1]])
        assert ends[found[1]] == pytest.approx(ends[found[2]], abs=1e-9)
        return "same"
    if found := match(r"(\S+) and (\S+) end too close in NOUN to tell apart in (\d+) runs"):
        assert are_the_two_lowest(found[1], found[2]) and not significant(found[1], found[2])
        assert int(found[3]) == runs
        return "close"

    if found := match(r"(\S+) ends with no NOUN, and (\S+) with ([^ :]*\w)(|, in this one run)"):
        kind, (low, high, value, rest) = "none", found.groups()
        assert ends[low] == 0 and about(value, ends[high])
    elif found := match(r"(\S+) ends with (\S+) times less NOUN than ([\w-]+)(.*)"):
        kind, (low, value, high, rest) = "ratio", found.groups()
        assert about(value, ends[high] / ends[low])
    else:
        found = match(r"(\S+) ends with (\S+)% less NOUN than ([\w-]+)(.*)")
        kind, (low, value, high, rest) = "percent", found.groups()
        assert about(value, 100 * (ends[high] - ends[low]) / ends[high]) and number(value) > 0
    assert are_the_two_lowest(low, high)
    assert rest == ", in this one run" if runs == 1 else significant(low, high)
    if runs > 1 and rest not in ("", ", which is more than the noise"):
        check_unevenness(run, rest)
        assert (low, high) == ("ImAvg", "EqAvg")
        return "coverage"
    return kind


def check_unevenness(run, clause):
    mu, e = run.coverage.mu[:, run.coverage.live], run.experiment
    if found := re.fullmatch(r", where (\d+) of (\d+) moves? ha(?:s|ve) only one visitor", clause):
        lone = (mu > 0).sum(axis=0) == 1
        assert (int(found[1]), int(found[2])) == (lone.sum(), len(lone))
    else:
        found = re.fullmatch(r", where one agent makes (\S+)% of some move's visits", clause)
        tried = mu[:, mu.any(axis=0)]
        assert about(found[1], 100 * (tried / tried.sum(axis=0)).max())
    assert not (e.faulty or e.world_heterogeneity or e.attendance < 1)


def check_headline(cover):
    text, seen = coverage_headline(cover), cover.mu[:, cover.live] > 0
    if found := re.fullmatch(r"Nobody tries (\d+) of the (\d+) moves?\.", text):
        assert (int(found[1]), int(found[2])) == ((~seen.any(axis=0)).sum(), seen.shape[1]) and int(
            found[1]
        )
        return
    complete = seen.all(axis=1).sum()
    assert seen.any(axis=0).all()
    assert {
        "One agent sees it all.": len(seen) == complete == 1,
        "Every agent sees it all.": len(seen) == complete,
        "Not every agent sees it all. Together they do.": 0 < complete < len(seen),
        "No agent sees it all. Together they do.": complete == 0,
    }[text]


def test_the_verdicts_of_300_random_experiments_are_true():
    rng, kinds = np.random.default_rng(0), set()
    for _ in range(300):
        run = fq.run(random_experiment(rng))
        check_headline(run.coverage)
        kinds |= {check_verdict(run, "error"), check_verdict(run, rng.choice(list(NOUNS)))}
    assert len(kinds) == 9  # every kind of sentence was put to the test


@pytest.mark.parametrize(
    ("changes", "ending"),
    [
        ({}, "of 144 moves have only one visitor."),
        ({"heterogeneity": 0.95}, "of some move's visits."),
        ({"upload_top": 16}, "than EqAvg."),
    ],
)
def test_the_verdict_describes_the_coverage_and_names_no_cause(changes, ending):
    run = fq.run(fq.example("blessing").replace(**changes))
    check_verdict(run, "error")
    assert verdict(run).endswith(ending)


@pytest.mark.parametrize("seed", range(5))
def test_the_opening_gap_comes_from_heterogeneity_and_survives_tuning(seed):
    def ratio(**dial):
        experiment = fq.example("blessing").replace(**dial, seed=seed, methods=["eqavg", "imavg"])
        equal, importance = fq.run(experiment, tuned=True).summary()["error"]
        return equal / importance

    assert ratio() >= 3 and 1 / 1.4 <= ratio(focus=0) <= 1.4 and ratio(h=0) <= 1.4


@pytest.mark.parametrize(("lesson", "agents"), [("speedup", 4), ("blessing", 9)])
def test_the_floors_of_the_lessons_are_overestimates(lesson, agents):
    run = fq.run(fq.example(lesson).replace(agents=agents, steps=30_000, methods=["imavg"]))
    assert run.results["imavg"].bias[-20:].mean() > 0
