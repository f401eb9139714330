"""A page's own choices, such as its measure or its round, as an address or a scene holds them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Choices:
    given: Mapping[str, str]
    used: dict[str, str] = field(default_factory=dict)  # those read so far, but for defaults

    def text(self, name: str, default: str, options: Collection[str] | None = None) -> str:
        value = self.given.get(name, default)
        if options is not None and value not in options:
            value = default
        if value != default:
            self.used[name] = value
        return value

    def number(self, name: str, default: int) -> int:
        text = self.text(name, str(default))
        return int(text) if text.isdecimal() and len(text) < 15 else default
