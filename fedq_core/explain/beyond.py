"""What is switched on beyond the paper, for the experiment and for each agent."""

from typing import Any

from fedq_core.base.words import readable
from fedq_core.experiment.experiment import Experiment

SETTINGS = (
    *("pace_heterogeneity", "attendance", "faulty", "upload_top", "tau_growth"),
    *("world_heterogeneity", "eta_halved_at", "exact_targets", "greed"),
)
METHODS = ("countavg", "median", "fedsynq_cv", "model")


def switched_on(e: Experiment) -> dict[str, tuple[str, dict[str, Any]]]:
    """By setting: a few words for it, and the changes that would switch it off."""
    slow = int((e.paces < 1).sum())
    words = {
        "pace_heterogeneity": slow and f"{slow:,} slow",
        "attendance": e.attendance < 1 and f"{percent(1 - e.attendance)} absent",
        "faulty": e.faulty and f"{e.faulty:,} faulty",
        "upload_top": e.upload_top and f"top {e.upload_top:,} sent",
        "tau_growth": e.tau_growth > 1 and f"τ grows by {percent(e.tau_growth - 1)}",
        "world_heterogeneity": _worlds(e),
        "eta_halved_at": e.eta_halved_at and "η decays",
        "exact_targets": e.exact_targets and "exact targets",
        "greed": e.greed and f"{percent(e.greed)} greedy",
    }
    off: dict[str, dict[str, Any]] = {"pace_heterogeneity": {"pace": ()}}
    if len(e.environment.fields().get("models", ())) > 1:
        off["world_heterogeneity"] = {"worlds": (0,) * e.agents}
    return {
        name: (text, {name: Experiment.model_fields[name].default} | off.get(name, {}))
        for name, text in words.items()
        if text
    }


def _worlds(e: Experiment) -> str:
    world, models = e.environment, e.environment.fields().get("models", [None])
    # Agents with no world of their own take the worlds in turn, so a few tell what a million would.
    enough = len(e.worlds) + (len(e.off) + 1) * (len(models) + 1)
    numbers = {e.world_of(k) for k in set(range(min(e.agents, enough))) - set(e.off)}
    if e.world_heterogeneity and not world.is_certain:
        return "different worlds" if len(numbers) > 1 else "a changed world"
    return "different worlds" * (len({models[number % len(models)] for number in numbers}) > 1)


def percent(share: float) -> str:
    return f"{readable(100 * share, 2 if share < 0.99 else 6)}%"


def traits(e: Experiment, agents: list[int]) -> list[dict[str, str]]:
    """For each agent: a tag for its picture, and what that means in words."""
    paces, found = e.paces, []
    for k in agents:
        own = {}
        if k < e.faulty:
            own["faulty"] = "uploading nonsense"
        if paces[k] < 1:
            own["slow"] = f"at {percent(paces[k])} pace"
        if e.attendance < 1:
            own["absent"] = f"{percent(1 - e.attendance)} absent"
        found.append(own)
    return found
