"""MDPs from the literature."""

from dataclasses import replace

import numpy as np

from fedq_core.base.progress import checkpoint
from fedq_core.environments.grid import DIRECTIONS, Layout, cell_label, parse_map
from fedq_core.markov.mdp import MDP


def two_state(actions: int, gamma: float, seed: int = 0, pays_on_arrival: bool = False) -> MDP:
    """The paper's MDP, in which each pair stays put with a chance from U[0.4, 0.6].

    Its text pays 1 for acting in state 1. The alternative pays 1 for arriving there.
    """
    stay = np.random.default_rng(seed).uniform(0.4, 0.6, (2, actions))
    P = np.stack([np.c_[stay[0], 1 - stay[0]], np.c_[1 - stay[1], stay[1]]])
    reward = np.indices(P.shape)[2] if pays_on_arrival else np.indices(stay.shape)[0]
    return MDP.from_arrays(P, reward, gamma)


def river_swim(states: int, gamma: float) -> MDP:
    """After Strehl and Littman (2008): drift left to a small reward, or swim right to a large one.

    The rewards are 0.005 and 1, so that they lie in [0, 1] as the theory assumes.
    """
    last, rows = states - 1, []
    for s in range(states):
        rows.append((s, 0, max(s - 1, 0), 1.0, 0.005 * (s == 0)))
        if s == last:
            rows += [(s, 1, s, 0.3, 1.0), (s, 1, s - 1, 0.7, 0.0)]
        else:
            rows += [(s, 1, s + 1, 0.3, 0.0), (s, 1, s, 0.6, 0.0), (s, 1, max(s - 1, 0), 0.1, 0.0)]
    return MDP.from_outcomes(
        *np.transpose(rows), states=range(states), actions=("left", "right"), gamma=gamma, start=0
    )


def garnet(states: int, actions: int, gamma: float, successors: int = 3, seed: int = 0) -> MDP:
    """A random MDP in which each pair has a few successors and a reward from U[0, 1]."""
    rng, successors = np.random.default_rng(seed), min(successors, states)
    after, chance = np.empty((2, states, actions, successors))
    for pair in np.ndindex(states, actions):
        checkpoint()
        chance[pair] = rng.dirichlet(np.ones(successors))
        after[pair] = rng.choice(states, successors, replace=False)
    state, action = np.indices((states, actions, 1))[:2]
    return MDP.from_outcomes(
        *(state, action, after, chance, rng.random((states, actions, 1))),
        states=range(states),
        actions=range(actions),
        gamma=gamma,
    )


def from_gymnasium_package(name: str, gamma: float) -> tuple[MDP, Layout | None]:
    """Read the installed package's newest version of an environment, and name its parts."""
    import gymnasium

    newest = max(spec.version or 0 for spec in gymnasium.registry.values() if spec.name == name)
    env = gymnasium.make(f"{name}-v{newest}")
    mdp = MDP.from_gymnasium(env, gamma)
    if name == "Taxi":
        return replace(mdp, actions=("south", "north", "east", "west", "pick up", "drop off")), None
    if name == "CliffWalking":
        layout = Layout((*["." * 12] * 3, "S" + "H" * 10 + "G"), DIRECTIONS)
    else:
        letters = [b"".join(row).decode() for row in vars(env.unwrapped)["desc"]]
        layout = Layout(parse_map(letters), ("left", "down", "right", "up"))
    states = tuple(cell_label(row, column) for row, column in layout.cells.tolist())
    return replace(mdp, states=states, actions=layout.directions), layout


def perturbed(mdp: MDP, strength: float, seed: tuple[int, int]) -> MDP:
    """Mix each pair's probabilities with random ones on the same outcomes."""
    mass = np.random.default_rng(seed).exponential(size=len(mdp.pair))
    random = mass / mdp.sum_by_pair(mass)[mdp.pair]
    return replace(mdp, probability=mdp.probability + strength * (random - mdp.probability))
