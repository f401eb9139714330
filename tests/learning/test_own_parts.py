import tracemalloc

import numpy as np
import pytest

import fedq_core as fq
from fedq_core.learning.upload import most_changed
from tests.helpers import ENGINES, awkward_mdp, random_policies

MDP = awkward_mdp(2)


def simulate(method, **more):
    return fq.simulate(MDP, random_policies(MDP, 4), method, tau=7, steps=90, runs=3, **more)


def top_two(tables, visits, previous, memory):
    sent = most_changed(tables - previous[:, None], visits > 0, 2)
    return np.where(sent, tables, previous[:, None]), visits * sent, 3 * sent.sum(axis=(2, 3))


@pytest.mark.parametrize("engine", ENGINES)
def test_an_upload_step_like_the_built_in_one_has_its_errors_and_its_costs(engine):
    hazards = {"attendance": 0.7, "faulty": 1, "engine": engine}
    ours = simulate("imavg", upload_top=2, **hazards)
    theirs = simulate(fq.Scheme("imavg", top_two), upload_top=1, **hazards)
    assert theirs.error == pytest.approx(ours.error)
    assert theirs.uploads.tolist() == ours.uploads.tolist()


def test_memory_is_fresh_in_each_simulation_so_a_run_can_be_replayed():
    def every_other(tables, visits, previous, memory):
        memory["round"] = memory.get("round", 0) + 1
        if memory["round"] % 2:
            return tables, visits, 5
        return np.broadcast_to(previous[:, None], tables.shape), 0 * visits, 0

    result = simulate(fq.Scheme("eqavg", every_other))
    assert result.uploads[:5].tolist() == [0, 20, 20, 40, 40]
    assert result.q.mean(axis=0)[MDP.live] == pytest.approx(
        (result.bias[-1] + fq.solve(MDP).q)[MDP.live]
    )


def test_a_rule_that_asks_for_memory_has_a_fresh_one_and_can_be_replayed():
    def fading(tables, visits, eta, previous, memory):
        memory["round"] = memory.get("round", 0) + 1
        return previous * 0 + memory["round"]

    for _ in range(2):
        result = simulate(fading)
        assert (result.q[:, MDP.available] == 13).all()
        assert (result.bias[5] + fq.solve(MDP).q)[MDP.live] == pytest.approx(5)
    with pytest.raises(fq.InputError, match="arrived"):
        simulate(fading, attendance=0.5)


def test_a_rule_that_cannot_know_who_was_absent_is_refused_with_the_remedy():
    def mean(tables, visits, eta, previous):
        return tables.mean(axis=1)

    def mean_of_those_there(tables, visits, eta, previous, arrived):
        return np.einsum("rk,rksa->rsa", arrived / arrived.sum(axis=1, keepdims=True), tables)

    assert simulate(mean).error == pytest.approx(simulate("eqavg").error)
    with pytest.raises(fq.InputError, match=r"attendance is 0\.3.*fifth argument, arrived"):
        simulate(mean, attendance=0.3)
    expected = simulate("eqavg", attendance=0.3).error
    assert simulate(mean_of_those_there, attendance=0.3).error == pytest.approx(expected)


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (lambda t, v, p, m: t, "must return tables, visits and how many"),
        (lambda t, v, p, m: (p, v, 1), "must return shape"),
        (lambda t, v, p, m: (t * np.nan, v, 1), "NaN in round 1"),
        (lambda t, v, p, m: (t, v / 3, 1), "whole numbers"),
        (lambda t, v, p, m: (t, v, 0), "above 0 where its table differs"),
        (lambda t, v, p, m: (t, v, [1, 2]), "in shape"),
    ],
)
def test_a_faulty_upload_step_is_named(step, message):
    with pytest.raises(fq.InputError, match=message):
        simulate(fq.Scheme("imavg", step))


@pytest.mark.parametrize(
    ("method", "message"),
    [
        (
            lambda t, v, e, p, came: p,
            "rule must take the arguments .* arrived and memory by name.*'came'",
        ),
        (lambda t, v: t, "rule must take the arguments"),
        (fq.Scheme("imavg", lambda t, v, p: t), "upload step must take .*previous, memory"),
    ],
)
def test_a_function_with_other_arguments_is_told_the_right_ones(method, message):
    with pytest.raises(fq.InputError, match=message):
        simulate(method)


def test_a_huge_claim_of_visits_takes_no_memory():
    def boast(tables, visits, previous, memory):
        visits[:, 0] = 10**8
        return tables, visits, 1

    tracemalloc.start()
    boasted = simulate(fq.Scheme("imavg", boast), engine="numpy")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6
    assert boasted.error == pytest.approx(simulate(lambda tables, *_: tables[:, 0]).error)


def test_a_scheme_needs_a_method_that_merges():
    with pytest.raises(fq.InputError, match="merge must be"):
        simulate(fq.Scheme("alone", top_two))


def test_a_folder_refuses_another_upload_step(tmp_path):
    def sweep(step):
        rules = {"mine": fq.Scheme("imavg", step)}
        return fq.sweep(fq.Experiment(steps=50, runs=2), {"tau": [5]}, rules, out=tmp_path)

    assert sweep(top_two).equals(sweep(top_two))
    with pytest.raises(fq.InputError, match="different study"):
        sweep(lambda t, v, p, m: (t, v, 1))
