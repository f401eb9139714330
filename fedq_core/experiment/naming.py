"""Name experiments by what differs between them, such as 'τ = 10', and say what a change did."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from fedq_core.base.schema import Setting
from fedq_core.base.words import counted, listed, readable
from fedq_core.experiment import team_words, world_words
from fedq_core.experiment.experiment import Experiment
from fedq_core.experiment.presets import PRESETS
from fedq_core.experiment.team_words import who
from fedq_core.learning.methods import METHODS

MOST_PHRASES = 2
INITIAL_TABLES = {
    "zeros": "Q₀ = 0",
    "uniform": "a random Q₀",
    "uniform-per-agent": "a random Q₀ each",
}

Thing = TypeVar("Thing")
Way = Callable[[Sequence[Thing]], list[str]]  # words for each of several things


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


def change_between(before: Case, after: Case) -> str:
    """What a change did, as it follows "With": '5 more walls', or 'τ = 100'."""
    phrases = list(_changes(before, after))
    if len(phrases) > 1:
        for preset in PRESETS.values():
            if preset.experiment == after.experiment:
                return f"the preset “{preset.title}”"
    if len(phrases) > MOST_PHRASES:
        return f"{phrases[0]} and {counted(len(phrases) - 1, 'other change')}"
    return listed(phrases) or "that change"


def _changes(before: Case, after: Case) -> Iterator[str]:
    old, new = before.experiment, after.experiment
    told = {"eta"}
    if (edits := world_words.changes(old.environment, new.environment)) is None:
        yield world_words.phrase(new.environment)
        told |= new.environment.own_settings().keys()
    yield from edits or ()

    is_another_team = old.team != new.team or (new.team == "own" and old.members != new.members)
    if is_another_team and (edit := team_words.edit(old, new)):
        yield edit
        told |= {"agents", *["focus"] * (old.team != "own")}  # the edit took that in
        if old.agents != new.agents:
            return  # whatever else goes by an agent's number has followed it
    elif is_another_team:
        yield "your team changed" if old.team == new.team else team_words.title(new)

    earlier = old.settings()
    for name, setting in new.settings().items():
        if name not in told and name in earlier and old.value(name) != new.value(name):
            yield setting_at(setting, new.value(name))
    if before.tuned != after.tuned:
        yield _rates(after)
    elif changed := [m for m in new.methods_with_eta if old.eta_of(m) != new.eta_of(m)]:
        is_one = len(changed) == 1 < len(new.methods_with_eta)
        own = f"{METHODS[changed[0]].label}'s η = {written(new.eta_of(changed[0]))}"
        yield own if is_one and not after.tuned else _rates(after)
    for agents, words in (({*new.off} - {*old.off}, "off"), ({*old.off} - {*new.off}, "on again")):
        if agents:
            yield f"{who(agents)} {words}"
    if old.worlds != new.worlds:
        yield "agents in other worlds"
    if old.pace != new.pace:
        yield _paces([before, after])[1]
    if old.q0 != new.q0:
        yield _initial_table(after)
    for these, those, words in ((new, old, "added"), (old, new, "left out")):
        if labels := [METHODS[m].label for m in these.methods if m not in those.methods]:
            yield f"{listed(labels, 2)} {words}"


def names(cases: Sequence[Case]) -> list[str]:
    """A name for each case, which says how it differs. Different cases get different names."""
    found = _told_apart(cases, [_differences, _methods])
    distinct = list(dict.fromkeys(zip(found, cases, strict=True)))
    return [
        f"{name} ({distinct.index((name, case)) + 1})".lstrip()
        if sum(name == other for other, _ in distinct) > 1
        else name
        for name, case in zip(found, cases, strict=True)
    ]


def _told_apart(things: Sequence[Thing], ways: Sequence[Way[Thing]]) -> list[str]:
    """Words for each in the first way that tells any apart, and more for those still alike."""
    if len(things) < 2 or not ways:
        return [""] * len(things)
    if len(set(words := ways[0](things))) == 1:
        return _told_apart(things, ways[1:])
    found = words.copy()
    for text in set(words):
        alike = [i for i, each in enumerate(words) if each == text]
        for i, more in zip(alike, _told_apart([things[i] for i in alike], ways), strict=True):
            found[i] = _joined([text, more])
    return found


def _differences(cases: Sequence[Case]) -> list[str]:
    """All but the methods, which the curves name."""
    experiments = [case.experiment for case in cases]
    worlds, settings = [e.environment for e in experiments], [e.settings() for e in experiments]
    columns = [
        _told_apart(worlds, [world_words.families, world_words.features]),
        _told_apart(experiments, [team_words.titles, team_words.features]),
        *(
            [setting_at(setting, e.value(name)) for e in experiments]
            for name, setting in settings[0].items()
            if name != "eta" and all(name in each for each in settings)
        ),
        [_rates(case) for case in cases],
        [f"without {_agents(e.off)}" if e.off else "all agents" for e in experiments],
        _paces(cases),
        [_initial_table(case) for case in cases],
    ]
    differing = [column for column in columns if len(set(column)) > 1]
    return [_joined([column[i] for column in differing]) for i in range(len(cases))]


def _methods(cases: Sequence[Case]) -> list[str]:
    chosen = [case.experiment.methods for case in cases]
    some = [m for m in METHODS if 0 < sum(m in each for each in chosen) < len(chosen)]
    found = []
    for each in chosen:
        own = [m for m in some if m in each]
        labels = listed([METHODS[m].label for m in own or some], separator=" + ")
        found.append(f"{'with' if own else 'without'} {labels}")
    return found


def _agents(agents: Sequence[int]) -> str:
    return f"agent{'s' * (len(agents) > 1)} {listed(list(map(str, agents)), 3, ' + ')}"


def _rates(case: Case) -> str:
    e = case.experiment
    rates = [readable(e.eta_of(method), 6) for method in e.methods_with_eta or e.methods]
    return (
        "best η" if case.tuned else f"η = {' / '.join(rates[: 1 if len({*rates}) == 1 else None])}"
    )


def _paces(cases: Sequence[Case]) -> list[str]:
    own = [dict(enumerate(case.experiment.pace)) for case in cases]
    if not (agents := [k for k in set().union(*own) if len({each.get(k) for each in own}) > 1]):
        return [""] * len(cases)
    found = []
    for each in own:
        pace, *others = {each.get(k) for k in agents}
        at = "their own paces" if others else f"pace {written(pace)}" if pace else "the usual pace"
        found.append(f"{who(agents)} at {at}")
    return found


def _initial_table(case: Case) -> str:
    q0 = case.experiment.q0
    return INITIAL_TABLES[q0] if isinstance(q0, str) else f"Q₀ = {written(q0)}"


def _joined(parts: Sequence[str]) -> str:
    return ", ".join(filter(None, parts))
