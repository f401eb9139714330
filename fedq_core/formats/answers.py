"""What a file leaves open, how the user is asked about it, and what they are shown meanwhile."""

import shlex
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from fedq_core.base import checks
from fedq_core.base.checks import InputError, one_of
from fedq_core.base.words import shown
from fedq_core.markov.mdp import tidy_label

NO_ROLE = "none"
Roles = Mapping[str, str | None]  # by the heading of a column, or the name of an array


class Question(InputError):
    """An ambiguity. The library and the command line refuse with it, and the page asks it.

    `choices` has a label for each value of the option. Those of `columns` read 'heading=role'.
    `context` is for those who cannot see the file's preview.
    """

    def __init__(
        self, option: str, problem: str, choices: Mapping[str, str] | None = None, context: str = ""
    ) -> None:
        self.option, self.problem, self.choices = option, problem, dict(choices or {})
        self.context = context
        super().__init__(" ".join(filter(None, [context, problem, self._how_to_answer()])))

    def __reduce__(self) -> tuple[Any, ...]:
        return Question, (self.option, self.problem, self.choices, self.context)

    @classmethod
    def about(cls, heading: str, problem: str, roles: Mapping[str, str]) -> "Question":
        """Which of these roles a column or an array has, if any."""
        choices = {**roles, NO_ROLE: "Leave it out"}
        return cls("columns", problem, {f"{heading}={role}": x for role, x in choices.items()})

    @classmethod
    def which(
        cls, role: str, problem: str, headings: Sequence[str], context: str = ""
    ) -> "Question":
        """Which of these columns or arrays has a role."""
        return cls("columns", problem, {f"{name}={role}": name for name in headings}, context)

    @property
    def headings(self) -> set[str]:
        """Of the columns or arrays that are in doubt."""
        return {choice.rpartition("=")[0] for choice in self.choices if self.option == "columns"}

    def _how_to_answer(self) -> str:
        if self.option == "columns":
            first, *_ = few = list(self.choices)[:4]
            values = [shown(_role_in(choice), 100) for choice in few]
            values += ["the like"] * (len(self.choices) > len(few))
            flag = f"--columns {shlex.quote(first[-100:])}"
            return f"Give columns={' or '.join(values)} (on the command line, {flag})."
        values = [x if x in ("True", "False") else shown(x) for x in self.choices]
        flag = f"--{self.option.replace('_', '-')}" + " or --no-terminal" * ("False" in values)
        values[7:] = ["another"] * (len(values) > 7)
        return (
            f"Give {self.option}= (on the command line, {flag}) as "
            f"{' or '.join(values) or 'a number of at least 0 and below 1'}."
        )


def _role_in(choice: str) -> dict[str, str | None]:
    heading, _, role = choice.rpartition("=")
    return {heading: None if role == NO_ROLE else role}


@dataclass(frozen=True)
class Part:
    """A column or an array, as it is being read."""

    name: str
    role: str | None
    sample: Sequence[str]  # its first cells, or its shape and first entries


@dataclass(frozen=True)
class Preview:
    parts: Sequence[Part]
    roles: Mapping[str, str]  # a title for each role that a part may be given


@dataclass(frozen=True)
class Answers:
    """`load_mdp` describes the options. `show` is given the roles as soon as a reader has them."""

    gamma: float | None = None
    order: str | None = None
    payoff: str | None = None
    decimal: str | None = None
    sheet: str | None = None
    model: str | None = None
    terminal: str | None = None
    columns: Roles | None = None
    labels: str | None = None
    reward_order: str | None = None
    count_from: str | int | None = None
    margin: str | None = None
    show: Callable[[Preview], None] = field(default=lambda _: None, compare=False, repr=False)

    def given(self, option: str, answer: Any) -> "Answers":
        """With one of a question's choices."""
        if option == "columns":
            answer = {**(self.columns or {}), **_role_in(answer)}
        return replace(self, **{option: answer})

    def choice(self, option: str, problem: str, choices: Mapping[str, str]) -> str:
        if (answer := getattr(self, option)) is None:
            raise Question(option, problem, choices)
        return one_of(option, str(answer), choices)

    def roles(self, names: Sequence[str], allowed: Collection[str]) -> dict[int, str | None]:
        """Those that the user gave, by the place of each column or array among `names`."""
        if not isinstance(self.columns, Mapping | None):
            raise InputError(
                "columns must give headings their roles, such as {'fin': 'done'}, "
                f"but is {shown(self.columns)}."
            )
        found = {}
        for key, role in (self.columns or {}).items():
            name = key if key in names else tidy_label(str(key))
            alike = [each for each in names if each.casefold() == name.casefold()]
            name = alike[0] if len(alike) == 1 else one_of("A key of columns", name, names)
            found[names.index(name)] = (
                None
                if role in (None, NO_ROLE)
                else one_of(f"The role of {shown(name)}", role, allowed)
            )
        return found

    def discount(self, in_file: float | None) -> float:
        if self.gamma is not None:
            return checks.discount(self.gamma)
        if in_file is None:
            raise Question("gamma", "The file gives no discount γ.")
        if not 0 <= in_file < 1:
            raise Question("gamma", f"The file's discount γ is {in_file:g}, but must be below 1.")
        return in_file
