"""Named experiments and sweeps to start from."""

from dataclasses import dataclass

from fedq_core.base.checks import one_of
from fedq_core.experiment.environments import CATALOGUE, Garnet, TwoState
from fedq_core.experiment.experiment import Experiment


@dataclass(frozen=True)
class Preset:
    title: str
    experiment: Experiment


_PAPER = Experiment(environment=TwoState(), team="specialists", agents=20, tau=50, runs=10)
_ALIKE = Experiment(heterogeneity=0, methods=("eqavg", "imavg"))

PRESETS = {
    "blessing": Preset("The blessing", Experiment(tau=300, steps=9000, eta=0.2)),
    "territories": Preset("Nine territories", Experiment()),
    "paper": Preset(
        "The paper's Figure 3",
        _PAPER.replace(
            methods=("eqavg", "imavg"),
            etas={"eqavg": 0.2, "imavg": 0.05},
            steps=2000,
            runs=100,
            q0="uniform-per-agent",
            target=0.3,
        ),
    ),
    "price": Preset(
        "The price of equal votes",
        _PAPER.replace(
            methods=("eqavg", "imavg"),
            etas={"eqavg": 0.15, "imavg": 0.07},
            steps=10_000,
            runs=20,
            q0="uniform",
            target=0.2,
        ),
    ),
    "speedup": Preset(
        "More agents, less noise",
        _PAPER.replace(
            actions=4, agents=16, methods=("eqavg", "imavg"), eta=0.02, tau=5, steps=40_000
        ),
    ),
    "rooms": Preset(
        "Four rooms, one agent each",
        Experiment(
            environment=CATALOGUE["Four rooms"], agents=4, eta=0.3, steps=50_000, target=0.3
        ),
    ),
    "frozenlake": Preset(
        "FrozenLake",
        Experiment(
            environment=CATALOGUE["FrozenLake"],
            team="territories",
            agents=4,
            methods=("eqavg", "imavg", "alone", "pooled"),
            eta=0.02,
            tau=50,
            steps=30_000,
            target=0.2,
        ),
    ),
    "worlds": Preset(
        "Different worlds",
        Experiment(
            environment=Garnet(successors=2, mdp_seed=1),
            world_heterogeneity=1,
            team="random",
            heterogeneity=0,
            agents=10,
            methods=("fedsynq",),
            eta=0.1,
            tau=50,
            steps=2000,
        ),
    ),
}
PRESETS |= {
    "drift": Preset(
        "Different worlds, cured",
        PRESETS["worlds"].experiment.replace(methods=("fedsynq", "fedsynq_cv"), steps=3000),
    ),
    "pace": Preset(
        "One quick agent, eight slow",
        _ALIKE.replace(pace_heterogeneity=0.85, tau=500, steps=10_000, eta=0.7, target=0.2),
    ),
    "boaster": Preset(
        "A boaster",
        _ALIKE.replace(faulty=1, methods=("eqavg", "imavg", "median"), tau=200, eta=0.3),
    ),
    "thin": Preset(
        "Thin links",
        Experiment(methods=("eqavg", "imavg"), upload_top=16, tau=300, steps=9000, eta=0.2),
    ),
}


def example(name: str = "territories") -> Experiment:
    """A preset, by name."""
    return PRESETS[one_of("The example", name, PRESETS)].experiment
