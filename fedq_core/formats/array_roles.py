"""The roles of a file's arrays: by their usual names and their shapes, or as the user says."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from fedq_core.base.checks import Floats, InputError
from fedq_core.base.words import listed, shown
from fedq_core.formats.answers import Answers, Part, Preview, Question

Arrays = Mapping[str, np.ndarray | None]

UNREAD = "(not numbers; objects are never unpickled)"
TITLES = {
    "transitions": "transitions",
    "reward": "rewards",
    "cost": "costs",
    "gamma": "discount γ",
    "states": "state names",
    "actions": "action names",
    "start": "start",
    "terminal": "terminal",
}
USUAL = {
    "transitions": "p t transition transitions prob probs probabilities kernel",
    "reward": "r reward rewards",
    "cost": "cost costs",
    "gamma": "gamma discount discountfactor",
    "states": "states s x statenames",
    "actions": "actions a u actionnames",
    "start": "start starts startstate s0 initial initialstate isd initialstatedistrib",
    "terminal": "terminal terminals terminalstates isterminal terminated done dones",
}
ROLES = {name: role for role, text in USUAL.items() for name in text.split()}
NO_STATE = re.compile(r"(?i)seed|version|horizon|h|n_?[a-z]*|num.*")  # whole numbers all the same


def role_of(name: str) -> str | None:
    return ROLES.get(re.sub(r"[\W_]", "", name.lower()))


@dataclass(frozen=True)
class Named:
    """A file's arrays, with their roles."""

    arrays: Arrays
    roles: Mapping[str, str | None]
    given: Mapping[str, str | None]  # by the user
    answers: Answers

    @classmethod
    def of(cls, arrays: Arrays, answers: Answers) -> "Named":
        names = list(arrays)
        given = {names[i]: role for i, role in answers.roles(names, TITLES).items()}
        taken = set(given.values())
        taken |= {"reward", "cost"} if taken & {"reward", "cost"} else set()
        roles = {name: _usual_role(name, array) for name, array in arrays.items()}
        roles = {name: None if role in taken else role for name, role in roles.items()} | given
        found = cls(arrays, roles, given, answers)
        if "transitions" not in roles.values() and len(cubes := found._cubes()) == 1:
            roles[cubes[0]] = "transitions"
        parts = [Part(name, roles[name], _sample(array)) for name, array in arrays.items()]
        answers.show(Preview(parts, TITLES))
        return found

    def __getitem__(self, name: str) -> np.ndarray:
        if (array := self.arrays[name]) is None:
            raise InputError(f"{name} must hold numbers or text; objects are never unpickled.")
        return array

    def only(self, *roles: str) -> str | None:
        names = [name for name, role in self.roles.items() if role in roles]
        if len(names) < 2:
            return names[0] if names else None
        problem = f"Only one of {listed(names)} can hold the {TITLES[roles[0]]}."
        if self.given.keys() & set(names):
            raise InputError(problem)
        choices = {f"{name}={self.roles[name]}": name for name in names}
        raise Question("columns", f"{problem} Which is it?", choices)

    def kernel(self) -> str:
        name = self.only("transitions") or self._chosen("transitions", "P", self._cubes())
        if self[name].ndim != 3 or not _is_numeric(self[name]):
            raise InputError(f"{name} must be numbers on three axes, but has {self[name].shape}.")
        return name

    def payoff(self) -> str:
        if name := self.only("reward", "cost"):
            return name
        shape = self[self.kernel()].shape
        S, A = sorted(shape)[1], min(shape, key=shape.count)
        spare = {name: self[name].shape for name in self._spare() if _is_numeric(self[name])}
        fitting = [name for name in spare if spare[name] in ((S, A), (A, S), shape)]
        fitting = fitting or [name for name in spare if spare[name] in ((S,), (S, 1), (1, S))]
        return fitting[0] if len(fitting) == 1 else self._chosen("reward", "r", fitting)

    def is_cost(self, name: str) -> bool:
        if name in self.given or (self.roles[name] and self.answers.payoff is None):
            return self.roles[name] == "cost"
        problem = f"The array {shown(name)} could hold rewards or costs."
        choices = {"reward": "Rewards: more is better", "cost": "Costs: less is better"}
        role = self.answers.choice("payoff", problem, choices)
        Named.of(self.arrays, self.answers.given("columns", f"{name}={role}"))  # shows it so
        return role == "cost"

    def labels(self, role: str, size: int) -> list[str]:
        if not (name := self.only(role)):
            return list(map(str, range(size)))
        if self[name].size != size:
            problem = f"{shown(name)} has {self[name].size:,} names, but there are {size:,} {role}."
            raise Question.about(name, problem, {})
        return [
            f"{x:.15g}" if isinstance(x, float) else str(x) for x in self[name].ravel().tolist()
        ]

    def gamma(self) -> float | None:
        if not (name := self.only("gamma")):
            return None
        if self[name].size != 1 or not _is_numeric(self[name]):
            raise Question.about(name, f"{shown(name)} must be one number, to be the discount.", {})
        return float(self[name].item())

    def marked_states(self, states: list[str], doubt: bool) -> tuple[dict[str, Floats], list[str]]:
        """A weight for each state, as a start and as terminal, and notes.

        An array gives a weight or a flag for each state, or lists states by name or number.
        Numbers count from 0, unless they show otherwise or there is `doubt`.
        """
        S, marked, numbers, notes = len(states), dict[str, np.ndarray](), {}, []
        for role in ("start", "terminal"):
            if not (name := self.only(role)):
                continue
            array = self[name].ravel()
            if role == "terminal" and array.size > S and _are_flags(array):
                continue  # of pairs or outcomes
            if not array.size:
                marked |= {role: np.zeros(S)} if role == "terminal" else {}
            elif array.dtype.kind == "U" and set(array.tolist()) <= set(states):
                marked[role] = 1.0 * np.isin(states, array)
            elif array.size == S and _are_weights(array, role) and (S > 1 or array.all()):
                marked[role] = array.astype(float)
            elif _are_indices(array, S) and len(set(array.tolist())) == array.size:
                numbers[role] = array.astype(np.int64)
            else:
                problem = f"{shown(name)} must list states, or have a weight for each of {S:,}."
                raise Question.about(name, problem, {})
        if len(every := np.concatenate([[], *numbers.values()])):
            names = listed([str(self.only(role)) for role in numbers])
            if 0 in every and S in every:
                raise InputError(
                    f"{names} must count {S:,} states from 0 or 1, but hold both ends."
                )
            first = int(S in every)
            if 0 not in every and S not in every and (doubt or self.answers.count_from is not None):
                problem = f"The states in {names} could be counted from 0 or from 1."
                choices = {"1": "From 1, as in MATLAB or Julia", "0": "From 0, as in Python"}
                first = int(self.answers.choice("count_from", problem, choices))
            marked |= {role: 1.0 * np.isin(range(S), x - first) for role, x in numbers.items()}
            notes = [f"The states in {names} were counted from 1."] * first
        if "start" in marked and _are_flags(marked["start"]):
            marked["start"] /= max(1, marked["start"].sum())
        return marked, notes

    def ask_about_the_rest(self, S: int, A: int, *used: str) -> None:
        """Arrays with no role that could mark states."""
        free = {"start": "The start", "terminal": "Terminal states", "states": "The states' names"}
        free = {role: label for role, label in free.items() if not self.only(role)}
        for name in self._spare():
            array, roles = self[name], ["start", "terminal"]
            if (
                name in used
                or S == 1
                or (role_of(name) in ("states", "actions") and _is_ids(array))
            ):
                continue
            if array.size == S == max(array.shape, default=1):
                held = "has an entry for each state"
                roles = roles if _is_numeric(array) else ["states"]
            elif array.shape in ((S, A), (A, S)) and _are_flags(array) and array.any():
                held, roles = "has a flag for each state and action", ["terminal"]
            elif 0 < array.size < S and _are_indices(array, S - 1) and not NO_STATE.fullmatch(name):
                held = (
                    f"holds {listed([f'{x:g}' for x in array.ravel()[:8]])}, which could be states"
                )
            else:
                continue
            if choices := {role: free[role] for role in roles if role in free}:
                raise Question.about(name, f"{shown(name)} {held}. What is it?", choices)

    def unused_note(self, *used: str) -> list[str]:
        names = [name for name, role in self.roles.items() if not role and name not in used]
        return [f"Arrays that were not used: {listed(names)}."] if names else []

    def _spare(self) -> list[str]:
        return [
            name
            for name, array in self.arrays.items()
            if array is not None and not self.roles[name] and name not in self.given
        ]

    def _cubes(self) -> list[str]:
        return [name for name in self._spare() if self[name].ndim == 3 and _is_numeric(self[name])]

    def _chosen(self, role: str, usual_name: str, names: list[str]) -> str:
        if names:
            raise Question.which(role, f"Which array holds the {TITLES[role]}?", names)
        held = [
            f"{name[:40]} {UNREAD if x is None else x.shape}" for name, x in self.arrays.items()
        ]
        raise InputError(
            f"An array must hold the {TITLES[role]}, but none of these could: "
            f"{listed(held) or 'the file is empty'}. Name it {usual_name}; "
            "if it is in another file, open both files together."
        )


def _usual_role(name: str, array: np.ndarray | None) -> str | None:
    """T is also a horizon, and S and A are also counts."""
    role = role_of(name)
    if array is None:
        return role if role in ("start", "terminal") else None
    if role == "transitions" and not (array.ndim == 3 and _is_numeric(array)):
        return None
    return None if role in ("states", "actions") and array.dtype.kind != "U" else role


def _sample(array: np.ndarray | None) -> list[str]:
    if array is None:
        return ["not numbers"]
    first = [f"{x:.4g}" if isinstance(x, float) else str(x) for x in array.flat[:3].tolist()]
    return first if array.size == 1 else [f"[{' × '.join(map(str, array.shape))}]", *first]


def _is_numeric(array: np.ndarray) -> bool:
    return array.dtype.kind in "biuf"


def _are_flags(array: np.ndarray) -> bool:
    return _is_numeric(array) and bool(np.isin(array, (0, 1)).all())


def _are_weights(array: np.ndarray, role: str) -> bool:
    is_start = role == "start" and _is_numeric(array)
    return _are_flags(array) or (is_start and bool(((array >= 0) & (array <= 1)).all()))


def _are_indices(array: np.ndarray, highest: int) -> bool:
    return array.dtype.kind in "iuf" and bool(np.isin(array, np.arange(highest + 1)).all())


def _is_ids(array: np.ndarray) -> bool:
    return len(np.unique(array)) == array.size
