"""The kernel for rounds in which the server hears only of the entries that were touched."""

from typing import Any, NamedTuple

import numpy as np

from fedq_core.base.checks import Floats, Ints
from fedq_core.learning import upload
from fedq_core.learning.compiled.basics import (
    ONE,
    Index,
    Rounds,
    Switch,
    Truth,
    add_errors,
    index,
    inlined,
    kernel,
    splitmix,
    update,
)
from fedq_core.learning.compiled.walking import Walkers, greedy_step
from fedq_core.learning.draws import Bits
from fedq_core.learning.plan import COUNT, IMPORTANCE, MEDIAN
from fedq_core.learning.sampling import IDLE, Dynamics, Indices

NEGLIGIBLE = 1e-100
change_rank: Any = inlined(upload.change_rank)

# The sums that the server keeps for each entry while the agents of a round report, one by one.
ENTRY_SUMS = np.dtype(
    [
        ("before", np.float64),  # the entry at the start of the round
        ("change", np.float64),  # Σ weight · (Q_k − before) over its visitors so far
        ("weight", np.float64),  # Σ weight
        ("most", np.uint32),  # the most visits by any one of them
        ("visitors", np.uint32),
    ],
    align=True,
)


class UploadSettings(NamedTuple):
    """What can happen to an upload, as in `upload.Upload.send`, and how it is merged."""

    merge: int | None  # as in the Plan
    first_round: int
    attendance: float
    top: int  # 0 for all
    offered: Indices  # the available entries
    attendance_keys: Bits
    fault_keys: Bits  # (runs, the faulty agents)
    low: float  # the value range
    high: float


class MergeBuffers(NamedTuple):
    """The working memory of the server in a round."""

    sums: Any
    visits: Indices  # of the agent at work
    touched: Indices  # by that agent
    reported: Indices  # by any agent
    decay: Floats  # the weight of being n visits behind
    ranks: Ints  # of the touched entries
    changes: Floats  # (entries, K): each visitor's, for the median


def merge_buffers(size: int, longest_round: int, senders: int) -> MergeBuffers:
    visits, touched, reported = np.zeros((3, size + 1), np.uint32)
    decay, ranks = np.ones(longest_round + 1), np.empty(size, np.int64)
    sums, changes = np.zeros(size, ENTRY_SUMS), np.empty((size, senders))
    return MergeBuffers(sums, visits, touched, reported, decay, ranks, changes)


@kernel
def federated_rounds(
    extended: Switch,
    dynamics: Dynamics,
    walkers: Walkers,
    outcomes: Indices,
    rounds: Rounds,
    truth: Truth,
    uploads: UploadSettings,
    buffers: MergeBuffers,
    merged: Floats,
    record: Floats,
    arrived: Ints,  # counts the entries that arrive in each round
) -> None:
    """Local updates and the merge, at a cost that depends on neither K, S·A nor τ.

    The agents borrow the server's table in turn. Each takes its τ steps, reports the entries that
    it touched, and puts them back. Only entries that someone touched are merged.
    """
    runs, _, agents = outcomes.shape
    size = merged.shape[1]
    sums, visits, touched, reported, decay, _, changes = buffers
    is_extended, low, high = extended is not None, uploads.low, uploads.high
    faulty = index(uploads.fault_keys.shape[1] if is_extended else 0)
    top, attendance = (uploads.top, uploads.attendance) if is_extended else (0, 1.0)
    by_count, by_median = uploads.merge == COUNT, is_extended and uploads.merge == MEDIAN
    exact, is_greedy = is_extended and rounds.exact, is_extended and walkers.greed > 0
    decay_eta = 0.0

    for run in range(runs):
        q, drawn, attendance_keys = merged[run], outcomes[run], uploads.attendance_keys[run]
        for pair in range(size):
            sums[pair].before = q[pair]
        for j in range(len(rounds.etas)):
            eta, first, last = rounds.etas[j], index(rounds.cuts[j]), index(rounds.cuts[j + 1])
            if uploads.merge == IMPORTANCE and eta != decay_eta:
                decay_eta = eta
                for n in range(1, len(decay)):
                    decay[n] = decay[n - 1] * (1 - eta) if decay[n - 1] > NEGLIGIBLE else 0.0

            reports, number, senders, entries = index(0), uploads.first_round + j, 0, 0
            for k in range(index(agents)):
                is_absent = attendance < 1 and _uniform(attendance_keys[k], number) >= attendance
                agent, touches, is_lost = walkers.agents[run, k], index(0), is_absent or k < faulty
                # Work that is lost still steers a greedy agent.
                for t in range(first, first if is_lost and not is_greedy else last):
                    if is_greedy:
                        drawn[t, k] = greedy_step(dynamics, walkers, agent, t, q)
                    if not is_extended or drawn[t, k] != IDLE:
                        at = update(q, dynamics, drawn[t, k], eta, exact)
                        # Kept only if new: a branch here would be mispredicted.
                        touched[touches] = at
                        touches += index(visits[at] == 0)
                        visits[at] += 1
                if is_lost:
                    for at in touched[:touches]:
                        q[at], visits[at] = sums[at].before, 0
                    if is_absent:
                        continue
                    for i, at in enumerate(uploads.offered):
                        draw = _uniform(uploads.fault_keys[run, k], number * size + np.int64(at))
                        q[at], visits[at], touched[i] = high - (high - low) * draw, last - first, at
                    touches = index(len(uploads.offered))
                senders += 1
                if 0 < top < np.int64(touches):
                    touches = _keep_most_changed(q, buffers, touches, top)
                entries += int(np.int64(touches))
                for i in range(touches):
                    at = touched[i]
                    entry, own = sums[at], index(visits[at])
                    most = max(index(entry.most), own)
                    rescale, weight = decay[most - entry.most], decay[most - own]
                    weight = float(visits[at]) if by_count else weight
                    entry.change = entry.change * rescale + weight * (q[at] - entry.before)
                    entry.weight = entry.weight * rescale + weight
                    if by_median:
                        changes[at, entry.visitors] = q[at] - entry.before
                    reported[reports] = at
                    reports += index(entry.visitors == 0)
                    entry.most, entry.visitors = most, entry.visitors + 1
                    q[at], visits[at] = entry.before, 0

            for i in range(reports):
                at = reported[i]
                entry = sums[at]
                idle = 0.0 if by_count else (senders - entry.visitors) * decay[entry.most]
                change = entry.change / (entry.weight + idle)
                if by_median:
                    change = _median(changes[at], np.int64(entry.visitors), senders)
                q[at] = entry.before = entry.before + change
                entry.change, entry.weight, entry.most, entry.visitors = 0.0, 0.0, 0, 0
            arrived[j] += entries if top else senders * len(uploads.offered)
            if rounds.slots[j] >= 0:
                add_errors(q, truth, 1.0, record[run, rounds.slots[j]])


@inlined
def _uniform(key: Index, place: int) -> Any:
    return np.int64(splitmix(key, index(place)) >> index(11)) * 2.0**-53


@kernel
def _keep_most_changed(q: Floats, buffers: MergeBuffers, touches: Index, top: int) -> Index:
    """Keep the `top` touched entries that changed most, undo the rest, and return the count."""
    for i in range(touches):
        at = buffers.touched[i]
        change = np.float64(abs(q[at] - buffers.sums[at].before))
        buffers.ranks[i] = change_rank(change.view(np.int64), np.int64(at))
    least, kept = _select(buffers.ranks, np.int64(touches), np.int64(touches) - top), index(0)
    for i in range(touches):
        at = buffers.touched[i]
        before = buffers.sums[at].before
        is_sent = change_rank(np.float64(abs(q[at] - before)).view(np.int64), np.int64(at)) >= least
        q[at] = q[at] if is_sent else before
        buffers.visits[at] *= is_sent
        buffers.touched[kept] = at
        kept += index(is_sent)
    return kept


@kernel
def _median(changes: Floats, visitors: Index, senders: int) -> Any:
    """The median of an entry's changes. Agents that did not visit it have changed nothing."""
    if 2 * visitors < senders:
        return 0.0
    for k in range(visitors, senders):
        changes[k] = 0.0
    middle = _select(changes, senders, senders // 2)
    return middle if senders % 2 else (middle + _select(changes, senders, senders // 2 - 1)) / 2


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
