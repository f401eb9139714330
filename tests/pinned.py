"""The numbers of an experiment that every release must give again.

`python -m tests.pinned FILE` records those of the installed fedq, by its public names alone.
"""

import json
import sys

import numpy as np

import fedq_core as fq
from tests.helpers import SAMPLES, awkward_mdp, random_policies

POINTS = 5


def numbers(experiment, tuned=False):
    run = fq.run(experiment, tuned=tuned)
    cover = run.coverage
    found = {"coverage": [cover.mu_min, cover.mu_avg, cover.c_het, checksum(cover.mu)]}
    for name, result in run.results.items():
        at = np.linspace(0, len(result.steps) - 1, POINTS).astype(int)
        found[f"{name} eta"] = [run.experiment.eta_of(name)]
        for cost in ("steps", "samples", "rounds", "uploads"):
            found[f"{name} {cost}"] = getattr(result, cost)[at].tolist()
        for measure in ("error", "rms_error", "policy_loss")[: 2 + (experiment.steps <= 2000)]:
            values = getattr(result, measure)
            found[f"{name} {measure}"] = [*values[0, at].tolist(), checksum(values)]
        found[f"{name} q"] = [checksum(result.q)]
    return found


def checksum(values):
    """A sum with uneven weights, which any changed or swapped entry moves."""
    values = np.nan_to_num(values).ravel()
    return float(values @ (1 + np.arange(len(values)) % 7) / np.sqrt(len(values)))


def cases():
    every = ["eqavg", "imavg", "alone", "pooled", "fedsynq", "countavg"]
    for name in ("territories", "paper", "price", "speedup", "rooms", "frozenlake", "worlds"):
        preset = fq.example(name)
        yield name, preset, False
        short = {"steps": min(preset.steps, 1030), "runs": 3}
        yield f"{name}, every method", preset.replace(methods=every, **short), False
    small, mdp = fq.Experiment(methods=every, steps=430, tau=20, runs=3), awkward_mdp(3)
    edited = fq.Experiment.load(SAMPLES / "experiment-v1.json")
    yield "edited", edited, False
    yield "edited and tuned", edited, True
    own = small.replace(environment=mdp, policies=random_policies(mdp, 3), q0="uniform", seed=7)
    yield "own policies", own, False
    yield "own policies, repeated", own.replace(agents=7, focus=0.6, q0=-1.5), False
    yield "own policies in own worlds", own.replace(world_heterogeneity=0.7, eta=1), False
    yield "winds", small.replace(world_heterogeneity=0.6, team="greedy", tau=1), False
    other = fq.MDP.from_outcomes(
        *mdp.outcomes[:4], -mdp.reward, mdp.ends,
        states=mdp.states, actions=mdp.actions, gamma=0.9, start=mdp.start,
    )  # fmt: skip
    yield "two models", small.replace(environment=[mdp, other], team="random", agents=5), False
    taxi = {"kind": "gymnasium", "name": "Taxi"}
    yield "taxi", small.replace(environment=taxi, agents=3, steps=60, team="greedy"), False


if __name__ == "__main__":
    lines = [
        f"{json.dumps(name)}: "
        + json.dumps({"experiment": e.to_dict(), "tuned": tuned, "numbers": numbers(e, tuned)})
        for name, e, tuned in cases()
    ]
    with open(sys.argv[1], "x", encoding="utf-8") as file:
        file.write("{\n" + ",\n".join(lines) + "\n}\n")
