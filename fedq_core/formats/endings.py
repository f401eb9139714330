"""Which logged steps end an episode for good, and which only stop it at a time limit.

Taking a stop for an ending gives every agent a way out that the real world does not have.
"""

from dataclasses import replace

import numpy as np

from fedq_core.base.checks import Bools, InputError, Ints
from fedq_core.base.words import counted, listed, shown
from fedq_core.formats.answers import Answers, Question
from fedq_core.formats.roles import ENDINGS, role_of
from fedq_core.formats.sheets import Sheet
from fedq_core.formats.steps import FEW, Steps

LONG_LOG = 50  # steps, from which a log may well stop just anywhere


def settled(
    steps: Steps, sheet: Sheet, states: list[str], answers: Answers
) -> tuple[Steps, list[str], list[str]]:
    """The steps and the states that the log tells enough about, and notes on the rest."""
    length = _episode_lengths(steps, "episode" in sheet)
    steps, notes = _with_time_limits(steps, sheet, length)
    lost = _leading_nowhere(steps, _true_exits(steps, sheet, states, length, answers), len(states))
    steps = replace(steps, after=np.where(steps.after < 0, steps.state, steps.after))
    if not lost.any():
        return steps, states, notes
    if lost.all() and answers.terminal is not None:
        raise InputError("The log must have a step whose outcome is known, but has none.")
    if lost.all():
        raise Question(
            "terminal",
            "Every walk in the log stops in a state that is never left, and none is marked as an "
            "ending. Are those states terminal?",
            {"True": "They are terminal"},
        )
    kept = steps.only(~lost)
    known = np.isin(np.arange(len(states)), np.r_[kept.state, kept.after])
    unknown = listed([states[s] for s in np.flatnonzero(~known)])
    notes.append(
        f"Left out: {counted(int(steps.count[lost].sum()), 'step')} that did not end an episode, "
        "but after which the log does not tell what happens"
        + (
            f", and so the {'state' if (~known).sum() == 1 else 'states'} {unknown}."
            if unknown
            else "."
        )
    )
    place = known.cumsum() - 1
    kept = replace(kept, state=place[kept.state], after=place[kept.after])
    return kept, [states[s] for s in np.flatnonzero(known)], notes


def is_mixed(sheet: Sheet) -> bool:
    """Whether the user gave the time limits to the one column that is headed as the endings."""
    has_endings = any(role in sheet for role in ENDINGS)
    return (
        not has_endings and "truncated" in sheet and role_of(sheet.heading("truncated")) in ENDINGS
    )


def _episode_lengths(steps: Steps, are_numbered: bool) -> Ints | None:
    if not (steps.in_order or (are_numbered and steps.count.max() == 1)):
        return None
    episode = steps.begins.cumsum() - 1
    return np.bincount(episode)[episode]


def _at_the_limit(steps: Steps, length: Ints) -> Bools:
    """In the longest episodes: of all, or of an agent who has several that long."""
    longest = np.zeros(len(steps.agents), np.int64)
    np.maximum.at(longest, steps.agent, length)
    is_longest = length == longest[steps.agent]
    several = np.bincount(steps.agent, is_longest & steps.begins) > 1
    return (length > 1) & ((length == length.max()) | (is_longest & several[steps.agent]))


def _with_time_limits(steps: Steps, sheet: Sheet, length: Ints | None) -> tuple[Steps, list[str]]:
    """Where one column marks the endings, it may mark the time limits too."""
    roles = [role for role in (*ENDINGS, "truncated") if role in sheet]
    if len(roles) != 1 or sheet.is_given("terminated") or not steps.ends.any():
        return steps, []
    name, ends = sheet.heading(roles[0]), steps.ends
    # Steps that are alike. Where the next state was not logged, that is all of a pair's.
    after = steps.after if steps.after.min() >= 0 else np.zeros_like(steps.after)
    codes = (steps.state * (steps.action.max() + 1) + steps.action) * (after.max() + 1) + after
    move = np.unique(codes, return_inverse=True)[1]
    goes_on_too = np.bincount(move, ~ends)[move] > 0
    always_ends = ~goes_on_too & (np.bincount(move, steps.count)[move] > 1)
    is_left = (steps.after < 0) | np.isin(steps.after, steps.state)
    odd = ends & is_left & ~always_ends

    if roles == ["done_or_truncated"]:
        cut = odd
        if length is not None:
            early = ends & ~_at_the_limit(steps, length)
            is_exit = ~is_left & np.isin(steps.after, steps.after[early])
            cut = ends & ~early & ~is_exit & (goes_on_too | ~np.isin(move, move[early]))
        total = counted(int(steps.count[ends].sum()), "step")
        note = (
            f"Of {total} that {shown(name)} marks, {int(steps.count[cut].sum()):,} were taken to "
            "be cut by a time limit, which is no ending."
        )
        return replace(steps, ends=ends & ~cut, cut=cut), [note]

    if length is None:
        if steps.count[odd & goes_on_too].sum() < 2:
            return steps, []
        sign = "marks steps that at other times go on"
    else:
        late = odd & _at_the_limit(steps, length)
        limit = length[late].max(initial=0)
        piles_up = late.sum() >= 5 + 3 * (odd & (length == limit - 1)).sum()
        stands_out = late.sum() > 1 or (limit >= FEW and (late & goes_on_too).any())
        if not (piles_up or (stands_out and 2 * late.sum() >= odd.sum())):
            return steps, []
        sign = (
            f"stops {counted(int(late.sum()), 'episode')} at step {limit:,}, the latest, in "
            "states that are left at other times"
        )
    choices = {
        f"{name}=done_or_truncated": "It marks a time limit too",
        f"{name}=terminated": "They are true endings",
    }
    raise Question("columns", f"{shown(name)} {sign}. Is that a time limit?", choices)


def _true_exits(
    steps: Steps, sheet: Sheet, states: list[str], length: Ints | None, answers: Answers
) -> Ints:
    """The states that are never left because they are terminal."""
    enters = (steps.after >= 0) & ~np.isin(steps.after, steps.state)
    stopped = steps.cut.copy()  # as far as can be told, not by the state that it entered
    if steps.in_order and length is not None and len(steps.state) >= LONG_LOG:
        stopped |= np.r_[np.diff(steps.agent) != 0, True]
        late = np.r_[steps.begins[1:], True] & _at_the_limit(steps, length)
        stopped |= late & ((late & ~enters).sum() > 1)
    unmarked = steps.after[enters & ~stopped]
    if any(role in sheet for role in ENDINGS):
        sure = steps.after[enters & steps.ends]
        doubtful = np.flatnonzero(np.bincount(unmarked, steps.count[enters & ~stopped]) > 2)
        why = "is entered again and again and never left, yet is not marked as an ending"
    else:
        sure, doubtful = unmarked, steps.after[enters & ~steps.cut]
        why = "is never left, but is entered only where the log or an episode may have been cut off"
    if answers.terminal == "True" and _leading_nowhere(steps, sure, len(states)).all():
        return steps.after[enters]
    if len(doubtful := np.setdiff1d(doubtful, sure)):
        names = listed([states[s] for s in doubtful])
        choices = {"True": "It is terminal", "False": "Leave out the steps into it"}
        if answers.choice("terminal", f"State {names} {why}. Is it terminal?", choices) == "True":
            return np.r_[sure, doubtful]
    return sure


def _leading_nowhere(steps: Steps, exits: Ints, states: int) -> Bools:
    """Steps into a state of which nothing is known, or nothing but more such steps."""
    lost = (steps.after < 0) & ~steps.ends
    leaving = np.bincount(steps.state[~lost], minlength=states)
    open_steps = np.flatnonzero(~steps.ends & ~lost)
    open_steps = open_steps[np.argsort(steps.after[open_steps], kind="stable")]
    first = np.searchsorted(steps.after[open_steps], np.arange(states + 1))
    waiting = np.setdiff1d(np.flatnonzero(leaving == 0), exits).tolist()
    while waiting:
        state = waiting.pop()
        lost[into := open_steps[first[state] : first[state + 1]]] = True
        for origin in steps.state[into].tolist():
            leaving[origin] -= 1
            waiting += [origin] * (leaving[origin] == 0).item()
    return lost
