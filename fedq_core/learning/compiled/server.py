"""The kernel for rounds in which the server hears only of the entries that were touched."""

from typing import Any, NamedTuple

import numpy as np

from fedq_core.base.checks import Floats, Ints
from fedq_core.learning import upload
from fedq_core.learning.compiled.basics import (
    ONE,
    Index,
    Rounds,
    Truth,
    add_errors,
    index,
    inlined,
    kernel,
    specialised,
    splitmix,
    update,
)
from fedq_core.learning.draws import Bits
from fedq_core.learning.sampling import IDLE, Dynamics, Indices

NEGLIGIBLE = 1e-100
urgency: Any = inlined(upload.urgency)

# What the server keeps for each entry while the agents of a round report, one by one.
LEDGER = np.dtype(
    [
        ("before", np.float64),  # the entry at the start of the round
        ("change", np.float64),  # Σ weight · (Q_k − before) over its visitors so far
        ("weight", np.float64),  # Σ weight
        ("most", np.uint32),  # the most visits by any one of them
        ("visitors", np.uint32),
    ],
    align=True,
)


class Link(NamedTuple):
    """What can happen to an upload, as in `upload.Upload.send`."""

    first_round: int
    attendance: float
    attendance_keys: Bits
    fault_keys: Bits  # (runs, the faulty agents)
    low: float  # the value range
    high: float
    offered: Indices  # the available entries
    top: int  # 0 for all
    entries: Ints  # that arrive in each round, to be counted


class Desk(NamedTuple):
    """Where the server works on a round."""

    ledger: Any
    visits: Indices  # of the agent at work
    touched: Indices  # by that agent
    reported: Indices  # by any agent
    fade: Floats  # the weight of being n visits behind
    urgencies: Ints  # of the touched entries
    changes: Floats  # (entries, K): each visitor's, for the median


def clear_desk(size: int, longest_round: int, voters: int) -> Desk:
    visits, touched, reported = np.zeros((3, size + 1), np.uint32)
    fade, urgencies = np.ones(longest_round + 1), np.empty(size, np.int64)
    ledger, changes = np.zeros(size, LEDGER), np.empty((size, voters))
    return Desk(ledger, visits, touched, reported, fade, urgencies, changes)


@kernel
def federated_rounds(is_extended: bool, *arguments: Any) -> None:
    if is_extended:
        _federated_rounds(True, *arguments)
    else:
        _federated_rounds(False, *arguments)


@specialised
def _federated_rounds(
    is_extended: bool,
    dynamics: Dynamics,
    outcomes: Indices,
    rounds: Rounds,
    by_importance: bool,
    by_count: bool,
    by_median: bool,
    link: Link,
    desk: Desk,
    merged: Floats,
    truth: Truth,
    record: Floats,
) -> None:
    """Local updates and the merge, at a cost that depends on neither K, S·A nor τ.

    The agents borrow the server's table in turn. Each takes its τ steps, reports the entries that
    it touched, and puts them back. Only entries that someone touched are merged.
    """
    runs, _, agents = outcomes.shape
    size = merged.shape[1]
    ledger, visits, touched, reported, fade, _, changes = desk
    faulty, top = (index(link.fault_keys.shape[1]), link.top) if is_extended else (index(0), 0)
    may_be_absent, exact = is_extended and link.attendance < 1, is_extended and rounds.exact
    by_median = is_extended and by_median
    faded_for = 0.0

    for run in range(runs):
        q, drawn = merged[run], outcomes[run]
        for entry in range(size):
            ledger[entry].before = q[entry]
        for j in range(len(rounds.etas)):
            eta, first, last = rounds.etas[j], index(rounds.cuts[j]), index(rounds.cuts[j + 1])
            if by_importance and eta != faded_for:
                faded_for = eta
                for n in range(1, len(fade)):
                    fade[n] = fade[n - 1] * (1 - eta) if fade[n - 1] > NEGLIGIBLE else 0.0

            reports, number, voters, entries = index(0), link.first_round + j, 0, 0
            for k in range(index(agents)):
                if (
                    may_be_absent
                    and _uniform(link.attendance_keys[run, k], number) >= link.attendance
                ):
                    continue
                touches, voters = index(0), voters + 1
                if k < faulty:
                    for at in link.offered:
                        draw = _uniform(link.fault_keys[run, k], number * size + np.int64(at))
                        q[at], visits[at] = link.high - (link.high - link.low) * draw, last - first
                        touched[touches] = at
                        touches += ONE
                else:
                    for t in range(first, last):
                        if not is_extended or drawn[t, k] != IDLE:
                            at = update(q, dynamics, drawn[t, k], eta, exact)
                            # Kept only if new: a branch here would be mispredicted.
                            touched[touches] = at
                            touches += index(visits[at] == 0)
                            visits[at] += 1
                if 0 < top < np.int64(touches):
                    touches = _keep_most_changed(q, desk, touches, top)
                entries += int(np.int64(touches))
                for i in range(touches):
                    at = touched[i]
                    line, own = ledger[at], index(visits[at])
                    most = max(index(line.most), own)
                    rescale, weight = fade[most - line.most], fade[most - own]
                    weight = float(visits[at]) if by_count else weight
                    line.change = line.change * rescale + weight * (q[at] - line.before)
                    line.weight = line.weight * rescale + weight
                    if by_median:
                        changes[at, line.visitors] = q[at] - line.before
                    reported[reports] = at
                    reports += index(line.visitors == 0)
                    line.most, line.visitors = most, line.visitors + 1
                    q[at], visits[at] = line.before, 0

            for i in range(reports):
                at = reported[i]
                line = ledger[at]
                idle = 0.0 if by_count else (voters - line.visitors) * fade[line.most]
                change = line.change / (line.weight + idle)
                if by_median:
                    change = _median(changes[at], np.int64(line.visitors), voters)
                q[at] = line.before = line.before + change
                line.change, line.weight, line.most, line.visitors = 0.0, 0.0, 0, 0
            link.entries[j] += entries if top else voters * len(link.offered)
            if rounds.slots[j] >= 0:
                add_errors(q, truth, 1.0, record[run, rounds.slots[j]])


@inlined
def _uniform(key: Index, place: int) -> Any:
    return np.int64(splitmix(key, index(place)) >> index(11)) * 2.0**-53


@kernel
def _keep_most_changed(q: Floats, desk: Desk, touches: Index, top: int) -> Index:
    """Puts the other entries back, and returns how many are left."""
    for i in range(touches):
        at = desk.touched[i]
        change = np.float64(abs(q[at] - desk.ledger[at].before))
        desk.urgencies[i] = urgency(change.view(np.int64), np.int64(at))
    least, kept = _select(desk.urgencies, np.int64(touches), np.int64(touches) - top), index(0)
    for i in range(touches):
        at = desk.touched[i]
        before = desk.ledger[at].before
        is_sent = urgency(np.float64(abs(q[at] - before)).view(np.int64), np.int64(at)) >= least
        q[at] = q[at] if is_sent else before
        desk.visits[at] *= is_sent
        desk.touched[kept] = at
        kept += index(is_sent)
    return kept


@kernel
def _median(changes: Floats, visitors: Index, voters: int) -> Any:
    """Those who did not visit have changed nothing."""
    if 2 * visitors < voters:
        return 0.0
    for k in range(visitors, voters):
        changes[k] = 0.0
    middle = _select(changes, voters, voters // 2)
    return middle if voters % 2 else (middle + _select(changes, voters, voters // 2 - 1)) / 2


@kernel
def _select(values: Any, count: Index, rank: Index) -> Any:
    """The value of this rank among the first `count`, which it shuffles without branching."""
    low, high = index(0), index(count)
    while True:
        pivot, below = values[(low + high) >> ONE], low
        for i in range(low, high):
            value = values[i]
            values[i], values[below] = values[below], value
            below += index(value < pivot)
        if index(rank) < below:
            high = below
            continue
        low = below
        for i in range(below, high):
            value = values[i]
            values[i], values[low] = values[low], value
            low += index(value == pivot)
        if index(rank) < low:
            return pivot
