"""Values, numbers and lists as a sentence holds them."""

import math
import reprlib
from collections.abc import Sequence
from html import escape

import numpy as np

SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
SYMBOLS = {
    "μ_min": ("μ", "min"),
    "μ_avg": ("μ", "avg"),
    "C_het": ("C", "het"),
    "t_mix": ("t", "mix"),
}

# Quoting a huge or deeply nested value must not walk all of it.
_BRIEF = reprlib.Repr()
_BRIEF.maxlist = _BRIEF.maxtuple = _BRIEF.maxdict = 30
_BRIEF.maxstring = _BRIEF.maxother = _BRIEF.maxlong = 1000
_BRIEF.maxlevel = 3


def readable(value: float, digits: int = 3) -> str:
    """A number for reading: 12,300 and 0.0123, or 1.2×10⁻⁵ where those would be long."""
    if not math.isfinite(value):
        return "–" if math.isnan(value) else "∞" if value > 0 else "−∞"
    if value and not 1e-4 <= abs(value) < 1e7:
        mantissa, exponent = f"{value:.{1 if digits <= 3 else digits - 1}e}".split("e")
        return f"{mantissa}×10{str(int(exponent)).translate(SUPERSCRIPTS)}".replace("-", "−")
    rounded = f"{value:.{digits}g}"
    return (f"{value:,.0f}" if "e" in rounded else rounded).replace("-", "−")


def shown(value: object, limit: int = 60) -> str:
    """A value as a message quotes it: on one line, and never long."""
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, int) and abs(value) > 10**limit:
        return f"a number of more than {limit} digits"
    return clipped(" ".join(_BRIEF.repr(value).splitlines()), limit)


def listed(items: Sequence[str], limit: int = 6, separator: str = ", ") -> str:
    """'a, b and c', or 'a, b and 7 more'."""
    if len(items) > limit + 1:
        return f"{separator.join(items[:limit])} and {len(items) - limit:,} more"
    return " and ".join(filter(None, [separator.join(items[:-1]), *items[-1:]]))


def counted(count: int, noun: str) -> str:
    """'1 run', or '2,000 runs'."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def more_or_fewer(change: int, noun: str) -> str:
    """'5 more walls', or '1 wall fewer'."""
    return counted(change, f"more {noun}") if change > 0 else f"{counted(-change, noun)} fewer"


def clipped(text: str, limit: int = 20) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def capitalised(text: str) -> str:
    """The text as it begins a sentence. `str.capitalize` would lower the rest."""
    return text[:1].upper() + text[1:]


def marked_up(text: str) -> str:
    """Text that may hold a user's label, as HTML with our symbols' subscripts."""
    html = escape(text)
    for name, (letter, subscript) in SYMBOLS.items():
        html = html.replace(name, f"{letter}<sub>{subscript}</sub>")
    return html
