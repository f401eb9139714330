"""Territories: each agent starts in a block of states of its own, and keeps to it."""

import heapq
from collections import deque

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from fedq_core.base.checks import Bools, Floats, Ints
from fedq_core.base.progress import checkpoint
from fedq_core.environments.grid import Layout
from fedq_core.environments.policies import blend, proportional
from fedq_core.markov.mdp import MDP

FAR = 1e12


def territories(
    mdp: MDP, agents: int, focus: float, layout: Layout | None
) -> tuple[Floats, Floats]:
    """Policies (K, S, A) and starts (K, S). Agents share blocks if there are more than states."""
    block = partition(mdp, agents, layout)
    homes = block == np.arange(block.max() + 1)[:, None]
    own = np.arange(agents) % len(homes)
    return keep_to(mdp, homes, focus)[own], (homes / homes.sum(axis=1, keepdims=True))[own]


def keep_to(mdp: MDP, homes: Bools, focus: float) -> Floats:
    """For each (S,) mask: act uniformly inside it, and outside head back with the weight `focus`.

    A move of probability p is as long as the 1/p tries it takes. An ending leads home.
    """
    S = len(mdp.states)
    after = np.where(mdp.ends, S, mdp.next_state)
    moves, move = np.unique(after * (S + 1) + mdp.state, return_inverse=True)
    tries = np.full(len(moves), FAR)
    np.minimum.at(tries, move, 1 / np.maximum(mdp.probability, 1 / FAR))
    backwards = sparse.csr_array((tries, np.divmod(moves, S + 1)), shape=(S + 1, S + 1))

    policies = []
    for home in homes:
        checkpoint()
        distance = csgraph.dijkstra(
            backwards, indices=np.r_[np.flatnonzero(home), S], min_only=True
        )
        ahead = mdp.sum_by_pair(mdp.probability * np.minimum(distance, FAR)[after])
        ahead = np.where(mdp.available, ahead.reshape(mdp.shape), np.inf)
        nearest = ahead <= ahead.min(axis=1, keepdims=True) * (1 + 1e-9)
        policies.append(blend(mdp, proportional(mdp, nearest | home[:, None]), focus))
    return np.stack(policies)


def partition(mdp: MDP, blocks: int, layout: Layout | None) -> Ints:
    """The block of each state, or −1 if it is not live. Blocks are connected and about equal.

    Cut the states into equal pieces, keep the largest connected part of each, and let those
    grow over the rest.
    """
    states = np.flatnonzero(mdp.live.any(axis=1))
    blocks = min(blocks, len(states))
    edges = mdp.state[~mdp.ends], mdp.next_state[~mdp.ends]
    graph = sparse.csr_array((np.ones(len(edges[0])), edges), shape=(len(mdp.states),) * 2)
    graph = (graph + graph.T)[states][:, states]
    if layout is None:
        pieces = np.array_split(csgraph.reverse_cuthill_mckee(graph, True), blocks)
        pieces.sort(key=min)
    else:
        pieces = _tiles(layout.cells[states], blocks)

    owner = np.empty(len(states), np.int64)
    for number, piece in enumerate(pieces):
        owner[piece] = number
    within = graph.tocoo(copy=True)
    within.data = 1.0 * (owner[within.row] == owner[within.col])
    within.eliminate_zeros()
    part = csgraph.connected_components(within, directed=False)[1]
    for piece in pieces:
        owner[piece[part[piece] != np.bincount(part[piece]).argmax()]] = -1
    if (owner < 0).any():
        _grow(graph, owner)
    block = np.full(len(mdp.states), -1)
    block[states] = owner
    return block


def _tiles(cells: Ints, blocks: int) -> list[Ints]:
    """Horizontal strips, each cut into tiles that are as square as may be."""
    height, width = np.ptp(cells, axis=0) + 1
    strips = int(np.clip(round(np.sqrt(blocks * height / width)), 1, blocks))
    pieces = np.array_split(np.arange(len(cells)), blocks)
    tiles = []
    for numbers in np.array_split(np.arange(blocks), strips):
        strip = np.concatenate([pieces[number] for number in numbers])
        tiles += np.array_split(strip[np.lexsort(cells[strip].T)], len(numbers))
    return tiles


def _grow(graph: sparse.csr_array, owner: Ints) -> None:
    """The smallest block claims a free neighbour, until none is left."""
    sizes = np.bincount(owner[owner >= 0])
    frontiers = [deque(graph[np.flatnonzero(owner == b)].indices) for b in range(len(sizes))]
    turns = sorted((size, b) for b, size in enumerate(sizes))
    while turns:
        size, b = heapq.heappop(turns)
        while frontiers[b] and owner[frontiers[b][0]] >= 0:
            frontiers[b].popleft()
        if frontiers[b]:
            owner[state := frontiers[b].popleft()] = b
            frontiers[b].extend(graph.indices[graph.indptr[state] : graph.indptr[state + 1]])
            heapq.heappush(turns, (size + 1, b))
    # An MDP can have more islands than there are blocks. A restart links those to their owner.
    island = csgraph.connected_components(graph, directed=False)[1]
    for name in np.unique(island[owner < 0]):
        owner[island == name] = np.bincount(owner[owner >= 0]).argmin()
