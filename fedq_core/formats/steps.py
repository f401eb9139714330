"""Logged steps: a row for each time that an agent acted. Frequencies estimate all else."""

import difflib
import re
from dataclasses import dataclass

import numpy as np

from fedq_core.base.checks import Bools, Floats, InputError, Ints
from fedq_core.base.words import counted, listed, shown
from fedq_core.formats import cells
from fedq_core.formats.documents import MAX_PAIRS, check_limit
from fedq_core.formats.sheets import Sheet
from fedq_core.markov.mdp import MDP
from fedq_core.markov.team import uniform_policy

FEW = 10  # visits, below which a pair is named


@dataclass(frozen=True, eq=False)
class Steps:
    agents: list[str]
    agent: Ints
    state: Ints
    action: Ints
    after: Ints
    ends: Bools
    episode: Ints
    count: Floats  # how many steps each row stands for

    @classmethod
    def of(cls, sheet: Sheet, state: Ints, action: Ints, after: Ints, mark: str) -> "Steps":
        _refuse_a_model(sheet, state * (action.max() + 1) + action, after)
        ends = sheet.flags("done")
        if "done" in sheet and "done" in sheet.heading("done").lower():
            ends &= ~sheet.flags("truncated")  # a time limit is not an ending
        count = sheet.numbers("count", mark) if "count" in sheet else np.ones(len(sheet))
        if len(bad := np.flatnonzero((count < 1) | (count > 1e15))):
            raise sheet.refusal("count", int(bad[0]), "a count from 1 to 1e15")
        episode = sheet.groups("episode")[1]
        return cls(*sheet.groups("agent"), state, action, after, ends, episode, count)

    def starts(self, states: int) -> Floats:
        """(K, S): how often each agent begins in each state."""
        check_limit("Agents × states", len(self.agents) * states, MAX_PAIRS)
        order = np.lexsort((self.episode, self.agent))
        agent, episode, count = self.agent[order], self.episode[order], self.count[order]
        state, after, ends = self.state[order], self.after[order], self.ends[order]
        is_first = np.r_[True, (np.diff(agent) != 0) | (np.diff(episode) != 0)]
        follows = np.r_[False, state[1:] == after[:-1]]
        goes_on = ~is_first & np.r_[False, ~ends[:-1] & np.isin(after[:-1], state)]
        begins = np.zeros((len(self.agents), states))
        if count.max() == 1 and follows[goes_on].sum() >= 0.9 * goes_on.sum():
            np.add.at(begins, (agent, state), ~(goes_on & follows))
            return begins
        # The rows are in no order of time. A start is where more steps leave than arrive.
        np.add.at(begins, (agent, state), count)
        np.add.at(begins, (agent, after), -count * ~ends)
        begins = begins.clip(min=0)
        first = np.unique(agent, return_index=True)[1]
        begins[agent[first], state[first]] += ~begins.any(axis=1)
        return begins

    def model(self, reward: Floats, states: list[str], actions: list[str]) -> MDP:
        columns = np.stack([self.state, self.action, self.after, reward, self.ends])
        order = np.lexsort(columns[::-1])
        fresh = np.flatnonzero(np.r_[True, np.diff(columns[:, order]).any(axis=0)])
        seen, kept = np.add.reduceat(self.count[order], fresh), order[fresh]
        pair = self.state[kept] * len(actions) + self.action[kept]
        start = self.starts(len(states)).sum(axis=0)
        state, action, after, pay, ends = columns[:, kept]
        return MDP.from_outcomes(
            *(state, action, after, seen / np.bincount(pair, seen)[pair], pay, ends),
            states=states,
            actions=actions,
            gamma=0,
            start=start / start.sum(),
        )

    def notes(self, mdp: MDP) -> list[str]:
        (S, A), total = mdp.shape, counted(int(self.count.sum()), "logged step")
        who = f" by {len(self.agents):,} agents" if len(self.agents) > 1 else ""
        notes = [f"The probabilities and starts are estimates: frequencies in {total}{who}."]
        visits = np.bincount(self.state * A + self.action, self.count, S * A)
        rare = np.flatnonzero((visits > 0) & (visits < FEW))
        untried = np.flatnonzero(~mdp.available & ~mdp.terminal[:, None])
        for pairs, what in (
            (rare[np.argsort(visits[rare], kind="stable")], f"Seen fewer than {FEW} times"),
            (untried, "Never tried, so taken to be unavailable"),
        ):
            names = [*map(mdp.pair_name, pairs[:7]), *[""] * (len(pairs) - 7)]
            if names:
                notes.append(f"{what}: {listed(names, separator='; ')}.")
        if never_left := [mdp.states[s] for s in np.flatnonzero(mdp.terminal)]:
            notes.append(f"Never left, so taken to be terminal and worth 0: {listed(never_left)}.")
        return notes

    def team(self, mdp: MDP) -> tuple[Floats, Floats]:
        """Policies and starts. In a state that it never saw, an agent acts uniformly."""
        check_limit("Agents × states × actions", len(self.agents) * mdp.available.size, MAX_PAIRS)
        visits = np.zeros((len(self.agents), *mdp.shape))
        np.add.at(visits, (self.agent, self.state, self.action), self.count)
        total = visits.sum(axis=2, keepdims=True)
        starts = self.starts(len(mdp.states)) * ~mdp.terminal
        return (
            np.where(total > 0, visits / np.maximum(total, 1), uniform_policy(mdp)),
            starts / np.maximum(starts.sum(axis=1, keepdims=True), 1),
        )


def _refuse_a_model(sheet: Sheet, pair: Ints, after: Ints) -> None:
    """A model whose probabilities have another name must not be taken for a log."""
    group = np.unique(pair, return_inverse=True)[1]
    if "agent" in sheet or "model" in sheet:
        owner = sheet.groups("model" if "model" in sheet else "agent")[1]
        group = np.unique(group * (owner.max() + 1) + owner, return_inverse=True)[1]
    # In a log the same step comes again and again, and in a model hardly ever.
    repeats = 2 * len(np.unique(group * (after.max() + 1) + after)) <= len(sheet)
    for heading, column in sheet.unused.items():
        word = re.sub("[^a-z]", "", heading.lower())
        is_near = "prob" in word or difflib.get_close_matches(word, ["probability"], cutoff=0.7)
        sums_to_one = False
        if all(0 <= cells.number(cell) <= 100 for cell in column[:100] if cell):
            known = {cell: cells.number(cell) for cell in set(column)}
            values = np.nan_to_num([known[cell] for cell in column])
            sums = np.bincount(group, values)
            near_one = np.isclose(sums, 1, atol=0.02) | np.isclose(sums, 100, atol=2)
            is_count = (values == values.round()).all() and near_one.mean() < 1
            sums_to_one = near_one.mean() >= 0.5 and not is_count
        if sums_to_one or (is_near and not repeats):
            raise InputError(
                f"The table has no column named probability, but {shown(heading)} looks like one. "
                "Rename it; or if the rows are logged steps, remove it."
            )
