"""Named experiments to start from."""

from dataclasses import dataclass

from fedq_core.base.checks import one_of
from fedq_core.experiment.environments import CATALOGUE, Garnet, TwoState
from fedq_core.experiment.experiment import Experiment


@dataclass(frozen=True)
class Preset:
    title: str
    experiment: Experiment


_BLESSING = Experiment(tau=300, steps=9000, eta=0.2)
_TWO = Experiment(methods=("eqavg", "imavg"))
_PAPER = _TWO.replace(environment=TwoState(), team="specialists", agents=20, tau=50, runs=10)
_FIGURE_3 = _PAPER.replace(etas={"eqavg": 0.2, "imavg": 0.05}, q0="uniform-per-agent")
_PRICE = _PAPER.replace(etas={"eqavg": 0.15, "imavg": 0.07}, q0="uniform")
_SPEEDUP = _PAPER.replace(actions=4, agents=16, eta=0.02, tau=5, steps=40_000)
_ROOMS = Experiment(environment=CATALOGUE["Four rooms"], agents=4, eta=0.3, steps=50_000)
_LAKE = Experiment(environment=CATALOGUE["FrozenLake"], agents=4, eta=0.02, tau=50, target=0.2)
_WORLDS = Experiment(
    environment=Garnet(successors=2, mdp_seed=1), world_heterogeneity=1, agents=10, team="random"
).replace(focus=0, eta=0.1, tau=50)
_ROAMING = _TWO.replace(focus=0)
_PACE = _ROAMING.replace(pace_heterogeneity=0.85, tau=500, steps=10_000, eta=0.7, target=0.2)
_BOASTER = _ROAMING.replace(faulty=1, methods=("eqavg", "imavg", "median"), tau=200, eta=0.3)

PRESETS = {
    "blessing": Preset("The blessing", _BLESSING),
    "territories": Preset("Nine territories", Experiment()),
    "paper": Preset("The paper's Figure 3", _FIGURE_3.replace(steps=2000, runs=100, target=0.3)),
    "price": Preset("The price of equal votes", _PRICE.replace(steps=10_000, runs=20, target=0.2)),
    "speedup": Preset("More agents, less noise", _SPEEDUP),
    "rooms": Preset("Four rooms, one agent each", _ROOMS.replace(target=0.3)),
    "frozenlake": Preset("FrozenLake", _LAKE.replace(methods=(*_LAKE.methods, "pooled"))),
    "worlds": Preset("Different worlds", _WORLDS.replace(methods=("fedsynq",), steps=2000)),
    "drift": Preset(
        "Different worlds, cured", _WORLDS.replace(methods=("fedsynq", "fedsynq_cv"), steps=3000)
    ),
    "pace": Preset("One quick agent, eight slow", _PACE),
    "boaster": Preset("A boaster", _BOASTER),
    "thin": Preset("Thin links", _BLESSING.replace(methods=_TWO.methods, upload_top=16)),
}


def example(name: str = "territories") -> Experiment:
    """Return the preset experiment of this name. `fedq example --help` lists the names."""
    return PRESETS[one_of("The example", name, PRESETS)].experiment
