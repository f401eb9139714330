"""Letters for runs whose names are too long to stand beside their curves, and a key to them."""

from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_lowercase

from fedq_core.base.words import clipped
from fedq_core.figures import style
from fedq_core.figures.style import Trace

ROW = 105  # letters
LETTER, LINE = 6, 17  # pixels
APART = "\u2003\u2003"


@dataclass(frozen=True)
class Key:
    letters: dict[str, str]  # by name
    rows: list[dict[str, str]]  # of words, by name

    @classmethod
    def of(cls, names: Sequence[str], longest: int) -> "Key":
        """It is empty unless a name is longer than `longest`."""
        if not 1 < len(names) <= len(ascii_lowercase) or max(map(len, names)) <= longest:
            return cls({}, [])
        letters = {name: f"({x})" for name, x in zip(names, ascii_lowercase, strict=False)}
        rows: list[dict[str, str]] = [{}]
        for i, name in enumerate(names):
            ways = [name, *(_beside(name, other, letters[other]) for other in names[:i])]
            words = clipped(f"{letters[name]} {min(ways, key=len)}", ROW)
            if rows[-1] and len(APART.join([*rows[-1].values(), words])) > ROW:
                rows.append({})
            rows[-1][name] = words
        return cls(letters, rows)

    @property
    def height(self) -> int:
        return LINE * len(self.rows)

    @property
    def width(self) -> int:
        return max((LETTER * len(APART.join(row.values())) + 60 for row in self.rows), default=0)

    def notes(self, current: str | None, lift: int) -> list[Trace]:
        """Above the plot, by `lift` pixels."""
        return [
            {
                "text": APART.join(
                    f"<b>{style.escape_plotly(words)}</b>"
                    if name == current
                    else style.escape_plotly(words)
                    for name, words in row.items()
                ),
                "xref": "paper",
                "yref": "paper",
                "x": 0,
                "y": 1,
                "xanchor": "left",
                "yanchor": "bottom",
                "yshift": lift + LINE * (len(self.rows) - 1 - i),
                "showarrow": False,
                "font": {"size": 13},
            }
            for i, row in enumerate(self.rows)
        ]


def _beside(name: str, other: str, letter: str) -> str:
    """'as (a), but τ = 10', where two names list the same settings."""
    own, others = name.split(", "), other.split(", ")
    if len(own) != len(others):
        return name
    return f"as {letter}, but {', '.join(a for a, b in zip(own, others, strict=True) if a != b)}"
