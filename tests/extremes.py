"""Experiments from the whole schema, extremes included, and what a page does with one."""

import random

import fedq_core as fq
from fedq_core.environments.classics import CLASSICS
from fedq_core.experiment.environments import CATALOGUE
from fedq_core.experiment.links import to_token
from fedq_core.learning.methods import METHODS

# What a page is opened with besides the experiment. Lessons takes no experiment.
VIEWS = {
    "Explore": [{}, {"why": "on"}, {"measure": "policy_loss"}, {"best": "on"}],
    "World": [{}, {"editor": "table"}],
    "Team": [{}, {"last": "5000"}],
    "Inside a round": [{}, {"round": "999999999"}],
    "Sweeps": [
        {},
        {"q": "agents"},
        {"q": "cheapest"},
        {"x1": "tau", "x2": "eta"},
        {"x1": "tau", "rate": "steps"},
        {"x1": "seed", "show": "curves"},
    ],
    "Paper": [{"part": "theory"}],
    "Lessons": [{}],
}


def pick(rng, usual, extreme):
    return rng.choice(extreme if rng.random() < 0.25 else usual)


def grid(rng):
    rows, columns = (pick(rng, [2, 6, 20, 50, 100], [1, 200, 300, 1000]) for _ in range(2))
    kind = rng.choice(["open", "open", "walled", "snake"])
    cells = [["#" if kind == "walled" else "."] * columns for _ in range(rows)]
    for r in range(1, rows - 1, 2) if kind == "snake" else ():
        cells[r] = ["#"] * columns
        cells[r][0 if r % 4 == 3 else -1] = "."
    cells[0][:3] = "..."[:columns]
    cells[-1][-1] = "G"
    if rng.random() < 0.4:
        cells[0][0] = "G"
    return {
        "kind": "grid",
        "map": ["".join(row) for row in cells],
        "slip": pick(rng, [0, 0.1], [1, 1e-12]),
        "episodic": rng.random() < 0.4,
        "step_reward": pick(rng, [0, -0.01], [-1e15, 1e15]),
    }


def environment(rng):
    actions = pick(rng, [1, 2, 4, 20], [100, 1000, 10_000])
    states = pick(rng, [2, 8, 50, 500], [2000, 10_000, 10**6])
    successors = pick(rng, [1, 3], [50, 1000])
    return rng.choice(
        [
            *[grid(rng)] * 3,
            *[{"kind": "garnet", "states": states, "actions": actions, "successors": successors}]
            * 3,
            {"kind": "two-state", "actions": actions},
            {"kind": "riverswim", "states": states},
            CATALOGUE[rng.choice([*CLASSICS, "Taxi", "FrozenLake", "CliffWalking"])],
        ]
    )


def policy(rng):
    return {"kind": rng.choice(["uniform", "greedy", "softmax", "random"])}


def attempt(rng):
    settings = {
        "environment": environment(rng),
        "gamma": pick(rng, [0.5, 0.9, 0.99], [0, 0.999999]),
        "agents": pick(rng, [1, 2, 9, 36], [300, 2000, 10**6]),
        "team": rng.choice(["territories", "specialists", "random", "greedy", "own"]),
        "policies": [policy(rng) for _ in range(pick(rng, [1, 3], [200]))],
        "focus": rng.choice([0, 0.5, 1]),
        "heterogeneity": rng.choice([0, 0.5, 1]),
        "world_heterogeneity": pick(rng, [0], [0.5, 1]),
        "methods": rng.sample(list(METHODS), rng.randint(1, len(METHODS))),
        "eta": pick(rng, [0.1, 0.5], [1, 1e-9]),
        "eta_halved_at": pick(rng, [None], [1, 10**12]),
        "tau": pick(rng, [1, 10, 300], [5000, 10**6, 10**12]),
        "steps": pick(rng, [1, 100, 2000], [10**5, 10**7, 10**12]),
        "runs": pick(rng, [1, 2, 8], [500, 10**5, 10**7]),
        "q0": pick(rng, ["zeros"], ["uniform", "uniform-per-agent", 1e15]),
        "pace_heterogeneity": pick(rng, [0], [0.5, 1]),
        "attendance": pick(rng, [1], [0.5, 1e-9]),
        "faulty": pick(rng, [0], [1, 30, 2000]),
        "upload_top": pick(rng, [None], [1, 10**12]),
        "tau_growth": pick(rng, [1], [1.0000001, 1.1, 1000]),
        "exact_targets": rng.random() < 0.15,
        "greed": pick(rng, [0], [0.5, 1]),
    }
    return fq.Experiment(**settings)


def drawn(seed):
    """An experiment that fits in a link, and a view of each page, in a random order."""
    rng = random.Random(seed)
    while True:
        try:
            if to_token(experiment := attempt(rng)):
                break
        except fq.InputError:
            continue
    return experiment, {
        page: rng.choice(VIEWS[page]) for page in rng.sample(list(VIEWS), len(VIEWS))
    }
