"""The sentence about a change is read back, and checked against SciPy's tests."""

import re

import numpy as np
import pytest
from scipy import stats

import fedq_core as fq
from fedq_core.explain.change import change_verdict
from fedq_core.runs.statistics import difference_interval
from tests.explain.test_verdict import number

SMALL = fq.Experiment(agents=2, tau=20, steps=600, eta=0.3, runs=6).replace(map=["...", "..G"])
MOVED = r"(\w+)'s(?: error)? (rose|fell) (?:by (\S+)%|(\S+)-fold)"


def said(before, after, measure="error"):
    return change_verdict(fq.run(before), fq.run(after), measure, "X")


def test_welchs_interval_is_scipys():
    rng = np.random.default_rng(0)
    a, b = rng.normal(0, 1, 5), rng.normal(1, 4, 11)
    expected = stats.ttest_ind(a, b, equal_var=False).confidence_interval(0.9)
    assert difference_interval(a, b, 0.9)[1:] == pytest.approx(tuple(expected))


@pytest.mark.parametrize("runs", [6, 9])
def test_a_change_is_claimed_exactly_where_the_test_finds_one(runs):
    base, outcomes = SMALL.replace(methods=["eqavg", "imavg"]), set()
    for eta, tau in [(0.1, 20), (0.25, 20), (0.31, 20), (0.6, 20), (0.3, 19), (0.3, 21), (0.3, 50)]:
        before, after = fq.run(base), fq.run(base.replace(eta=eta, tau=tau, runs=runs))
        text = change_verdict(before, after, "error", "X")
        claims = {label: rest for label, *rest in re.findall(MOVED, text)}
        assert len(text.split()) <= 20
        for name in base.methods:
            old, new = (run.results[name].error[:, -1] for run in (before, after))
            test = (
                stats.ttest_rel(new, old)
                if runs == 6
                else stats.ttest_ind(new, old, equal_var=False)
            )
            claim = claims.get(after.methods[name].label)
            outcomes.add(bool(claim))
            assert bool(claim) == (test.pvalue < 0.05 / 2), text
            if claim:
                ratio, (verb, percent, fold) = new.mean() / old.mean(), claim
                assert (verb == "rose") == (ratio > 1)
                size = max(ratio, 1 / ratio) if fold else 100 * abs(ratio - 1)
                assert number(fold or percent) == pytest.approx(
                    size, rel=0.34 if size < 9.5 else 0.05
                )
            else:
                assert "within the noise" in text
    assert outcomes == {True, False}


class SomeRuns:
    """A few of a large run's independent repeats."""

    def __init__(self, run, first, count):
        self.run, self.rows = run, slice(first, first + count)
        self.experiment = run.experiment.replace(runs=count)

    def __getattr__(self, name):
        return getattr(self.run, name)

    def measure(self, method, measure):
        return self.run.measure(method, measure)[self.rows]


@pytest.mark.parametrize("measure", ["error", "policy_loss"])
@pytest.mark.parametrize("other", [{"off": [1]}, {"seed": 1}], ids=["paired", "independent"])
def test_a_change_that_changes_nothing_is_seldom_called_one(other, measure):
    """Identical agents that swap streams, or another seed: the mean is the same, the draws not."""
    runs, tries = 6, 400
    base = SMALL.replace(policies=[{"kind": "uniform"}] * 3, off=[0], steps=200, runs=runs * tries)
    base = base.replace(methods=["eqavg", "imavg", "alone", "pooled"])
    both, alarms = [fq.run(base), fq.run(base.replace(**other))], 0
    for first in range(0, runs * tries, runs):
        text = change_verdict(*(SomeRuns(run, first, runs) for run in both), measure, "X")
        alarms += bool(re.search(" (rose|fell) ", text))
    assert alarms / tries <= 0.05 + 2 * np.sqrt(0.05 * 0.95 / tries)
    assert alarms or measure == "policy_loss"


def test_one_run_is_not_called_more_than_noise():
    one = SMALL.replace(runs=1)
    for before in (one, SMALL):
        assert said(before, one.replace(eta=0.05)).endswith("but one run may be noise.")


def test_methods_that_are_not_in_both_are_not_compared():
    two = SMALL.replace(methods=["eqavg", "imavg"])
    assert said(two, two.replace(methods=["imavg", "pooled"])) == (
        "With X, the error of ImAvg is exactly as before."
    )
    assert "no method is left" in said(two, two.replace(methods=["pooled"]))


def test_larger_rewards_are_not_called_a_larger_error():
    assert said(SMALL, SMALL.replace(goal_reward=10)) == (
        "With X, Q* grew 10-fold; relative to that, the error of EqAvg and ImAvg "
        "is exactly as before."
    )
    assert "grew" not in said(SMALL, SMALL.replace(goal_reward=10), "normalised_error")
    assert "Q* is now 0" in said(SMALL, SMALL.replace(goal_reward=0))
