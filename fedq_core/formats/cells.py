"""Numbers, flags and labels as people type them into a spreadsheet."""

import math
import re
from collections.abc import Collection, Iterable, Sequence
from decimal import Decimal

from fedq_core.formats.answers import Answers
from fedq_core.formats.rows import UNCOMPUTED

PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
WHOLE = re.compile(r"([+-]?\d{1,18})([.,]0*)?", re.ASCII)
SCIENTIFIC = re.compile(r"[+-]?\d\.\d+[eE]\+(0\d|1[0-7])", re.ASCII)  # as NumPy writes ids
MISSING = ("", "NA", "N/A", "NaN", "nan", "None", "null", "NULL", "-")
ERROR = re.compile(r"#N/[AD]|#NV|#[¡¿]?[A-ZÀ-Ý/0]{3,}[!?]|Err:5\d\d")  # of a spreadsheet
# 1,234 and 1.234 are a fraction in some countries and a thousand in others.
THOUSAND_OR_FRACTION = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}([, ']\d{3})+(\.\d*)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}([. ']\d{3})+(,\d*)?"),
}
TYPOGRAPHY = str.maketrans({"−": "-", "–": "-", "\xa0": " ", "\u202f": " ", "’": "'", "⁄": "/"})
TRUE = {"true", "t", "yes", "y", "x", "wahr", "ja", "vrai", "oui", "verdadero", "vero", "sí", "si"}
FALSE = {"", "false", "f", "no", "n", "falsch", "nein", "faux", "non", "falso"}

# A spreadsheet would run these as formulas, and `#` would begin a comment.
FORMULA = re.compile(r"'*[=+\-@#]")


def escaped(label: str) -> str:
    return f"'{label}" if FORMULA.match(label) else label


def unescaped(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell


def decimal_mark(cells: Iterable[str], likely: str | None, answers: Answers) -> str:
    """The mark that the numbers themselves show. Where they allow both, ask."""
    shown_marks, doubtful = set(), None
    for cell in (each.strip("()") for each in cells):
        if THOUSAND_OR_FRACTION.fullmatch(cell):
            doubtful = doubtful if cell[-4] == likely else cell
        elif last := re.search(r"([.,])[^.,]*$", cell[:50]):
            repeated = cell.count(last[1]) > 1 and "/" not in cell
            shown_marks.add({".": ",", ",": "."}[last[1]] if repeated else last[1])
    if len(shown_marks) == 1 and answers.decimal is None:
        return shown_marks.pop()
    if doubtful is None and answers.decimal is None:
        return likely or "."
    problem = f"The number {doubtful} could have a decimal mark or a thousands separator."
    choices = {".": "The decimal mark is a point", ",": "The decimal mark is a comma"}
    return answers.choice("decimal", problem, choices)


def number(cell: str, mark: str = ".") -> float:
    """Read 0.25, 0,25, 1/4, 25% or 1,000.5, and any of them in brackets as negative. Else NaN."""
    if len(cell) > 400:
        return math.nan
    text, scale = cell.translate(TYPOGRAPHY).strip(), 1
    if text.startswith("(") and text.endswith(")"):  # an accountant's minus
        text = f"-{text[1:-1].strip()}"
    if text.endswith("%"):
        text, scale = text[:-1].rstrip(), 100
    above, slash, below = text.partition("/")
    divisor = scale * _decimal(below.strip(), mark) if slash else scale
    return _decimal(above.strip(), mark) / divisor if divisor else math.nan


def _decimal(text: str, mark: str) -> float:
    if GROUPED[mark].fullmatch(text):
        text = re.sub(rf"[^\d{mark}+-]", "", text)
    text = text.replace(",", ".")
    return float(text) if PLAIN.fullmatch(text) else math.nan


def is_number(cell: str) -> bool:
    return not (math.isnan(number(cell)) and math.isnan(number(cell, ",")))


def is_error(cell: str) -> bool:
    return cell.startswith(UNCOMPUTED) or (cell[:1] in "#E" and bool(ERROR.fullmatch(cell)))


def flag(cell: str) -> float:
    """1 or 0, and NaN if it is neither."""
    if (word := cell.lower()) in TRUE or word in FALSE:
        return float(word in TRUE)
    return value if (value := number(cell.replace(",", "."))) in (0, 1) else math.nan


def are_flags(cells: Collection[str]) -> bool:
    """Of a column's distinct cells. With two words for true, such as x and y, they are labels."""
    if len(cells) > 12 or any(math.isnan(flag(cell)) for cell in cells if cell not in MISSING):
        return False
    return len({cell.lower() for cell in cells} & TRUE) < 2


def folded(label: str) -> str:
    """Without case or spaces, but for those that keep two numbers apart."""
    return re.sub(r"(?<!\d) | (?!\d)", "", label.casefold()) if " " in label else label.casefold()


def digits_of(label: str, mark: str = ".") -> str | None:
    """Of a whole number, without a spreadsheet's decimals or its separator of thousands."""
    if (
        len(label) < 25
        and GROUPED[mark].fullmatch(label)
        and mark not in label
        and " " not in label
    ):
        return re.sub("[.,']", "", label)
    if len(label) < 40 and SCIENTIFIC.fullmatch(label) and (value := Decimal(label)) % 1 == 0:
        return str(int(value))
    return match[1] if (match := WHOLE.fullmatch(label)) else None


def index_labels(
    cells: Iterable[str], declared: Sequence[str] = (), mark: str = "."
) -> tuple[list[str], dict[str, int]]:
    """The labels in order, and the index of each spelling.

    Declared labels come first. Whole numbers sort numerically, and 1.0 is 1. Other labels keep
    their order of first appearance.
    """
    place = {label: i for i, label in enumerate(declared)}
    spelt = {cell: unescaped(cell) for cell in dict.fromkeys(cells)}
    fresh = [label for label in dict.fromkeys(spelt.values()) if label not in place]
    digits = {label: number for label in fresh if (number := digits_of(label, mark))}
    distinct = set(digits.values())
    if len(digits) == len(fresh) and len(distinct) == len(set(map(int, distinct))):
        same = {label: str(int(number)) for label, number in digits.items()}
        fresh = sorted(set(same.values()), key=int)
    else:
        same = {
            label: number
            for label, number in digits.items()
            if number in digits and re.fullmatch(r"[^.,]*(\.0*)?", label)
        }
        fresh = [label for label in fresh if same.get(label, label) == label]
    for label in fresh:
        place.setdefault(label, len(place))
    return list(place), {cell: place[same.get(label, label)] for cell, label in spelt.items()}
