"""Name experiments by what differs between them, such as 'τ = 10'."""

from collections.abc import Sequence
from dataclasses import dataclass

from fedq_core.base.schema import Setting, digest
from fedq_core.base.words import listed, readable
from fedq_core.experiment.experiment import Experiment
from fedq_core.experiment.setups import TEAMS


@dataclass(frozen=True)
class Case:
    """An experiment as it is run: at its own learning rates, or at each method's best."""

    experiment: Experiment
    tuned: bool = False


def symbol(setting: Setting) -> str:
    last = setting.title.split()[-1]
    return last if len(last) == 1 else setting.title[0].lower() + setting.title[1:]


def written(value: float) -> str:
    """As a setting's value is shown: 1,000,000 and 0.0225."""
    return f"{int(value):,}" if float(value).is_integer() else readable(value, 6)


def setting_at(setting: Setting, value: float | None) -> str:
    """'τ = 10', or 'slip = 0.2' for a setting that has no symbol."""
    name = symbol(setting)
    if setting.switch or value is None:
        return name if value else f"no {name}" if setting.switch else f"{name}: {setting.unset}"
    return f"{name} = {written(value)}"


def names(cases: Sequence[Case]) -> list[str]:
    """A name for each case. Different cases get different names."""
    described = [_described(case) for case in cases]
    shared = [key for key in described[0] if all(key in each for each in described)]
    differing = [key for key in shared if len({each[key] for each in described}) > 1]
    if len(differing) > 1 and "methods" in differing:
        differing.remove("methods")  # the curves name their methods
    found = []
    for each in described:
        parts = []
        for key in differing:
            text, versions = each[key][0], dict.fromkeys(other[key] for other in described)
            alike = [version for version in versions if version[0] == text]
            parts.append(text if len(alike) == 1 else f"{text} {chr(65 + alike.index(each[key]))}")
        found.append(", ".join(parts))
    distinct = list(dict.fromkeys(zip(found, cases, strict=True)))
    return [
        f"{name} ({distinct.index((name, case)) + 1})".lstrip()
        if sum(name == other for other, _ in distinct) > 1
        else name
        for name, case in zip(found, cases, strict=True)
    ]


def _described(case: Case) -> dict[str, tuple[str, str]]:
    """For each thing that can differ, its words, and what else tells two of them apart."""
    e, world = case.experiment, case.experiment.environment
    settings = e.settings()
    fixed = {name: value for name, value in world.fields().items() if name not in settings}
    rates = [readable(e.eta_of(method), 6) for method in e.methods]
    eta = f"η = {rates[0] if len(set(rates)) == 1 else ' / '.join(rates)}"
    off = [str(agent) for agent in e.off]
    q0 = e.q0 if isinstance(e.q0, str) else readable(e.q0, 6)
    return (
        {"environment": (world.title.partition(",")[0], digest(fixed))}
        | {"team": (TEAMS[e.team].lower(), "")}
        | {
            name: (setting_at(each, e.value(name)), repr(e.value(name)))
            for name, each in settings.items()
        }
        | {
            "eta": ("best η" if case.tuned else eta, ""),
            "off": (f"without agent {listed(off, 2)}" if off else "all agents", digest(off)),
            "own": ("own policies" if e.policies else "no edits", digest(e.policies, e.starts)),
            "pace": ("own paces" if e.pace else "no own paces", digest(e.pace)),
            "q0": (f"Q₀ {q0}", ""),
            "methods": ("methods", digest(e.methods)),
        }
    )
