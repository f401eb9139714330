"""Finite Markov chains: what can be reached, and where the time is spent.

Zeros come from the graph, never from a threshold, and tiny shares keep their relative accuracy:
no step below forms 1 − P(s, s), and a solve that loses digits to cancellation is redone.
"""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from scipy.sparse.linalg import splu

from fedq_core.base.checks import Bools, Floats, Ints
from fedq_core.base.progress import checkpoint

ELIMINATE_UP_TO = 24
LARGE = 1000  # states, above which a factorisation that fills in takes too long
MOST_SWEEPS = 5000
PINS = (1, 16, 128)
TRUSTED_LOSS = 1e-11
TINY = np.finfo(np.float64).tiny


def reachable(graph: sparse.csr_array, sources: Ints) -> Bools:
    """The nodes that some path from `sources` reaches, those included."""
    return np.isfinite(csgraph.dijkstra(graph, indices=sources, unweighted=True, min_only=True))


def closed_classes(chain: sparse.csr_array, origin: int) -> tuple[Bools, list[Ints]]:
    """The nodes reached from `origin`, and the classes among them that are never left."""
    count, label = csgraph.connected_components(chain, connection="strong")
    if count == 1:
        return np.ones(len(label), bool), [np.arange(len(label))]
    reached = reachable(chain, np.array([origin]))
    source, target = label[_sources(chain)], label[chain.indices]
    closed = np.setdiff1d(label[reached], source[source != target])
    return reached, [np.flatnonzero(label == name) for name in closed]


def absorption(chain: sparse.csr_array, origin: int, reached: Bools, classes: list[Ints]) -> Floats:
    """The chance of ending in each closed class.

    Shrink each class to a node that leads back to the origin: the visits to those nodes are in
    proportion to the chances.
    """
    if len(classes) == 1:
        return np.ones(1)
    passing = reached.copy()
    passing[np.concatenate(classes)] = False
    count, node = passing.sum(), np.cumsum(passing) - 1
    sinks = count + np.arange(len(classes))
    for sink, members in zip(sinks, classes, strict=True):
        node[members] = sink
    source = _sources(chain)
    kept = passing[source]
    rows = np.r_[node[source[kept]], sinks]
    columns = np.r_[node[chain.indices[kept]], np.full(len(sinks), node[origin])]
    looped = sparse.csr_array((np.r_[chain.data[kept], np.ones(len(sinks))], (rows, columns)))
    visits = stationary(looped)[sinks]
    return visits / visits.sum()


def stationary(chain: sparse.csr_array) -> Floats:
    """The stationary distribution of an irreducible chain; it is positive everywhere."""
    shares = None
    if chain.shape[0] > ELIMINATE_UP_TO:
        shares = _iterate(chain) if fills_in(chain) else _solve_pinned(chain)
    if shares is None:
        shares = _eliminate_sparsely(chain)
    return np.maximum(shares / shares.sum(), TINY)


def fills_in(links: sparse.csr_array) -> bool:
    """Whether a large matrix links its states so widely that its factors would be nearly dense.

    Factorising that takes long and cannot be stopped. A map, a tree or a few hubs are harmless.
    """
    n = links.shape[0]
    widest = 3 * n**0.5 + 100  # of the band that a map's links need
    if n <= LARGE or links.nnz - np.count_nonzero(links.diagonal()) < n + widest:
        return False
    links = sparse.csr_array(links + links.T)
    degree = np.diff(links.indptr)
    usual = degree <= 8 * degree.mean()
    links = links[usual][:, usual]
    place = np.argsort(csgraph.reverse_cuthill_mckee(links, symmetric_mode=True))
    band = 2 * np.abs(place[_sources(links)] - place[links.indices]).sum() / max(links.nnz, 1)
    return bool(band + (~usual).sum() > widest)


def _iterate(chain: sparse.csr_array) -> Floats | None:
    """Step a lazy copy of the chain from two starts until they agree, or None if they do not."""
    moves = _moves(chain)
    leaving = moves.sum(axis=1)
    step = sparse.csr_array(moves.T / leaving)
    flows = np.random.default_rng(0).dirichlet(np.ones(len(leaving)), 2).T
    for _ in range(MOST_SWEEPS // 10):
        for _ in range(10):
            checkpoint()
            flows = 0.25 * flows + 0.75 * (step @ flows)
        if np.allclose(flows[:, 0], flows[:, 1], 1e-13, 0) and flows.min() > TINY:
            return np.asarray(flows[:, 0] * (leaving.min() / leaving))
    return None


def _sources(chain: sparse.csr_array) -> Ints:
    return np.repeat(np.arange(chain.shape[0]), np.diff(chain.indptr))


def _eliminate(P: Floats) -> Floats:
    """Grassmann, Taksar and Heyman's elimination (1985), which never subtracts."""
    n = len(P)
    leaving = np.ones(n)
    for k in range(n - 1, 0, -1):
        checkpoint()
        leaving[k] = max(P[k, :k].sum(), TINY)
        # Skipping leading zeros makes a banded chain cheap.
        i, j = np.argmax(P[:k, k] > 0), np.argmax(P[k, :k] > 0)
        P[i:k, j:k] += np.outer(P[i:k, k], P[k, j:k] / leaving[k])
    shares = np.ones(n)
    for k in range(1, n):
        arriving = shares[:k] @ P[:k, k]
        if arriving > leaving[k]:  # keep the largest share at 1, so that none overflows
            shares[:k] *= leaving[k] / arriving
        else:
            shares[k] = arriving / leaving[k]
    return shares


def _eliminate_sparsely(chain: sparse.csr_array) -> Floats:
    """The same elimination, of many unlinked states at once, for as long as the chain is sparse."""
    rng, eliminated = np.random.default_rng(0), []
    while (n := chain.shape[0]) > ELIMINATE_UP_TO and chain.nnz < n * n / 8:
        checkpoint()
        chain = _moves(chain)
        links = sparse.csr_array(chain + chain.T)
        rank = -np.diff(links.indptr) - rng.random(n)
        gone = rank > _highest_neighbour(links, rank)
        leaving = np.maximum(chain.sum(axis=1)[gone], TINY)
        into, onwards = chain[~gone][:, gone], chain[gone][:, ~gone]
        onwards.data /= leaving.repeat(np.diff(onwards.indptr))
        eliminated.append((gone, into, leaving))
        chain = sparse.csr_array(chain[~gone][:, ~gone] + into @ onwards)
    order = csgraph.reverse_cuthill_mckee(chain)
    shares = np.empty(len(order))
    shares[order] = _eliminate(chain[order][:, order].toarray())
    for gone, into, leaving in reversed(eliminated):
        wider = np.empty(len(gone))
        wider[~gone], wider[gone] = shares, np.minimum(shares @ into, leaving * 1e300) / leaving
        shares = wider / wider.max()
    return shares


def _moves(chain: sparse.csr_array) -> sparse.csr_array:
    """The chain without its chances of staying put."""
    source = _sources(chain)
    moves = source != chain.indices
    return sparse.csr_array((chain.data[moves], (source[moves], chain.indices[moves])), chain.shape)


def _highest_neighbour(links: sparse.csr_array, values: Floats) -> Floats:
    highest = np.full(len(values), -np.inf)
    np.maximum.at(highest, _sources(links), values[links.indices])
    return highest


def _solve_pinned(chain: sparse.csr_array) -> Floats | None:
    """A sparse solve around a few heavy states, or None if it loses digits.

    Digits are lost where a walk takes long to reach a pinned state. So each place where the chain
    lingers gets one, and the chain as seen at those alone is small enough to eliminate.
    """
    n, source = chain.shape[0], _sources(chain)
    moves = source != chain.indices
    source, target, chance = source[moves], chain.indices[moves], chain.data[moves]
    leaving = np.bincount(source, chance, n)
    guess = np.ones(n)
    for _ in range(30):
        guess += np.bincount(target, chance / leaving[source] * guess[source], n)

    pins = np.argmax(guess, keepdims=True)
    for count in PINS:
        checkpoint()
        if count > 1:
            is_peak = guess > _highest_neighbour(_moves(chain), guess)
            spread = np.random.default_rng(0).random(n)
            pins = np.argsort(-np.where(is_peak, guess, spread), kind="stable")[:count]
        place = np.full(n, -1)
        place[pins] = np.arange(len(pins))
        leaves, enters = place[source] >= 0, place[target] >= 0
        inner = ~leaves & ~enters
        places = np.r_[source[inner], :n], np.r_[target[inner], :n]
        matrix = sparse.csc_array((np.r_[-chance[inner], leaving], places))
        try:
            factors = splu(matrix, "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True})
        except RuntimeError:
            continue
        outflow = np.zeros((n, len(pins)))
        arrives = enters & ~leaves
        outflow[source[arrives], place[target[arrives]]] = chance[arrives]
        outflow[pins, place[pins]] = leaving[pins]
        # Every state reaches a pinned one with chance 1: the distance from 1 is what was lost.
        if not np.abs(factors.solve(outflow.sum(axis=1)) - 1).max() < TRUSTED_LOSS:
            continue
        heavy = _eliminate(chain[pins] @ factors.solve(outflow)) if count > 1 else np.ones(1)
        inflow = np.bincount(target, chance * leaves * heavy[place[source]], n)
        inflow[pins] = leaving[pins] * heavy
        if np.isfinite(shares := factors.solve(inflow, "T")).all():
            return np.asarray(shares)
    return None
