"""What a file leaves open, and how the user is asked about it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from fedq_core.base import checks
from fedq_core.base.checks import InputError, one_of
from fedq_core.base.words import listed


class Question(InputError):
    """An ambiguity. The library and the command line refuse with it, and the page asks it."""

    def __init__(self, option: str, problem: str, choices: Mapping[str, str] | None = None) -> None:
        self.option, self.problem, self.choices = option, problem, dict(choices or {})
        values = listed([repr(choice) for choice in self.choices]).replace("' and '", "' or '")
        values = values.replace("'True'", "True")
        super().__init__(
            f"{problem} Give {option}= (on the command line, --{option}) as "
            f"{values or 'a number of at least 0 and below 1'}."
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Question, (self.option, self.problem, self.choices)


@dataclass(frozen=True)
class Answers:
    gamma: float | None = None
    order: str | None = None
    payoff: str | None = None
    decimal: str | None = None
    sheet: str | None = None
    model: str | None = None
    terminal: str | None = None

    def choice(self, option: str, problem: str, choices: Mapping[str, str]) -> str:
        if (answer := getattr(self, option)) is None:
            raise Question(option, problem, choices)
        return one_of(option, str(answer), choices)

    def discount(self, in_file: float | None) -> float:
        if self.gamma is not None:
            return checks.discount(self.gamma)
        if in_file is None:
            raise Question("gamma", "The file gives no discount γ.")
        if not 0 <= in_file < 1:
            raise Question("gamma", f"The file's discount γ is {in_file:g}, but must be below 1.")
        return in_file
