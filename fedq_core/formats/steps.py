"""Logged steps: a row for each time that an agent acted. Frequencies estimate all else."""

from dataclasses import dataclass, fields, replace

import numpy as np

from fedq_core.base.checks import Bools, Floats, Ints
from fedq_core.base.words import counted, listed
from fedq_core.formats.documents import MAX_PAIRS, check_limit
from fedq_core.formats.sheets import Sheet
from fedq_core.markov.mdp import MDP
from fedq_core.markov.team import uniform_policy

FEW = 10  # visits, below which a pair is named
JOINED = 0.9  # the share of steps that begin where the last one led, in a log in order of time


@dataclass(frozen=True, eq=False)
class Steps:
    """By agent, then by episode, and then as the file has them."""

    agents: list[str]
    in_order: bool  # of time
    agent: Ints
    state: Ints
    action: Ints
    after: Ints  # −1 where it was not logged
    reward: Floats
    count: Floats  # how many steps each row stands for
    begins: Bools  # an episode, as far as that can be told
    ends: Bools
    cut: Bools  # by a time limit, which stops an episode but is no ending

    @classmethod
    def of(
        cls, sheet: Sheet, state: Ints, action: Ints, after: Ints, reward: Floats, mark: str
    ) -> "Steps":
        stops = sheet.flags("done") | sheet.flags("done_or_truncated")
        cut = sheet.flags("truncated")
        ends = sheet.flags("terminated") if "terminated" in sheet else stops & ~cut
        cut = (stops | cut) & ~ends
        count = sheet.numbers("count", mark) if "count" in sheet else np.ones(len(sheet))
        if len(bad := np.flatnonzero((count < 1) | (count > 1e15))):
            raise sheet.refusal("count", int(bad[0]), "a count from 1 to 1e15")

        (agents, agent), episode = sheet.groups("agent"), sheet.groups("episode")[1]
        order = np.lexsort((episode, agent))
        agent, state, after = agent[order], state[order], after[order]
        ends, cut = ends[order], cut[order]
        begins = np.r_[True, (np.diff(agent) != 0) | (np.diff(episode[order]) != 0)]
        goes_on = ~begins & np.r_[False, (~ends & ~cut & np.isin(after, state))[:-1]]
        follows = goes_on & np.r_[False, state[1:] == after[:-1]]
        in_order = bool(count.max() == 1 and follows.sum() >= JOINED * goes_on.sum())
        columns = agent, state, action[order], after, reward[order], count[order]
        return cls(agents, in_order, *columns, ~follows if in_order else begins, ends, cut)

    def only(self, kept: Bools) -> "Steps":
        return replace(self, **{f.name: getattr(self, f.name)[kept] for f in fields(self)[2:]})

    def starts(self, states: int) -> Floats:
        """(K, S): how often each agent begins in each state."""
        check_limit("Agents × states", len(self.agents) * states, MAX_PAIRS)
        begins = np.zeros((len(self.agents), states))
        if self.in_order:
            np.add.at(begins, (self.agent, self.state), self.begins)
        else:  # a start is where more steps leave than arrive
            np.add.at(begins, (self.agent, self.state), self.count)
            np.add.at(begins, (self.agent, self.after), -self.count * ~(self.ends | self.cut))
            begins = begins.clip(min=0)
        agent, first = np.unique(self.agent, return_index=True)
        begins[agent, self.state[first]] += ~begins[agent].any(axis=1)
        return begins

    def model(self, states: list[str], actions: list[str]) -> MDP:
        columns = np.stack([self.state, self.action, self.after, self.reward, self.ends])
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
