"""A grid world, drawn in letters: as text, or with a letter in each cell of a table."""

import re
from collections import Counter

from fedq_core.base.checks import InputError
from fedq_core.base.words import listed, shown
from fedq_core.environments.grid import drawn_map, grid_world, parse_map, spelt_map
from fedq_core.formats import cells
from fedq_core.formats.answers import Answers
from fedq_core.formats.contents import FileContents
from fedq_core.formats.documents import MAX_STATES, check_shape
from fedq_core.formats.rows import workbook_rows

LETTERS = ". or F for open, # for a wall, S for a start, G for a goal, and H or X for a pit"
PUNCTUATION = re.compile(r"[\s\"',;\[\]]")
GAP = re.compile(r"[,;\t]|  ")
OF_A_MAP = re.compile(r"(?i)(?:[.F#SGHX]*+[\s\"',;])*+")  # as far as a line could be a row
MOST_CAPTIONS = 8  # lines, above a map or below it
MEANINGS = {
    "S": "S is a start",
    "G": "G is a goal, which pays 1 and ends the episode",
    "H": "H is a pit, which ends the episode",
    "X": "X is a pit, which ends the episode (a wall is #)",
    "#": "# is a wall",
    ".": ". is open",
    "F": "F is open",
    " ": "a blank is open",
}


def is_likely(text: str) -> bool:
    marks = PUNCTUATION.sub("", _without_captions(text)[0]).upper()
    in_maps = sum(map(marks.count, ".F#SGHX"))
    return in_maps > 0.6 * len(marks) and not re.search(r"\d", marks)


def refuse_other_letters(text: str) -> None:
    rows = [row for line in text.splitlines() if (row := line.replace(" ", ""))]
    is_block = len(rows) > 1 and len(set(map(len, rows))) == 1
    if (
        is_block
        and sum(digit in text for digit in "0123456789") < 6
        and not re.search(r"[,;\t|]", text)
    ):
        others = [shown(mark) for mark in dict.fromkeys("".join(rows)) if mark not in MEANINGS]
        raise InputError(
            f"This looks like a map, but with other letters: {listed(others)}. Those that are "
            f"read are {LETTERS}."
        )


def read(text: str, answers: Answers) -> FileContents:
    check_shape(len(PUNCTUATION.sub("", text[:2_000_000])), 4)
    body, captions = _without_captions(text)
    spelt = spelt_map(body)
    if "." not in body and "F" not in body.upper():
        spelt = _with_margin(spelt, drawn_map(body), answers)
    return _contents(spelt, captions)


def in_workbook(data: bytes, answers: Answers) -> FileContents | None:
    """A workbook stores no empty cell, so a map's margin is never part of it."""
    texts = {}
    for name, rows in workbook_rows(data, answers, spell=str).items():
        lines, size = list[str](), 0
        for number, row in rows:
            lines += ["\t"] * (number - len(lines) - 1) + ["\t".join(row) + "\t"]
            if (size := size + sum(map(bool, row))) > MAX_STATES:
                break
        if is_likely(text := "\n".join(lines)):
            check_shape(size, 4)
            texts[name] = text
    if not texts:
        return None
    name = next(iter(texts))
    if len(texts) > 1:
        name = answers.choice("sheet", "Several sheets hold a map.", {n: n for n in texts})
    body, captions = _without_captions(texts[name])
    width = max(line.count("\t") for line in body.split("\n"))
    lines = [line + "\t" * (width - line.count("\t")) for line in body.split("\n")]
    return _contents(spelt_map(lines), captions)


def _contents(spelt: list[str], captions: list[str]) -> FileContents:
    check_shape(sum(map(len, spelt)), 4)
    rows, met = parse_map([row.replace(" ", ".") for row in spelt]), set("".join(spelt))
    meanings = "; ".join(meaning for letter, meaning in MEANINGS.items() if letter in met)
    grid = {"kind": "grid", "map": rows, "slip": 0, "pit_reward": 0, "episodic": True}
    notes = [f"{meanings}. Moves do not slip."]
    notes += [f"Not part of the map: {listed(list(map(shown, captions)))}."] * bool(captions)
    return FileContents("Letter map", {"": grid_world(rows, gamma=0)}, None, tuple(notes), grid)


def _without_captions(text: str) -> tuple[str, list[str]]:
    """Words above, below and beside a map, and the blank lines that set them off, are not of it."""
    lines, captions = _without_remarks(re.split(r"\r*\n|\r", text))
    for _ in ("above", "below"):
        cut = 0
        for i, line in enumerate(lines[:MOST_CAPTIONS]):
            if _is_caption(line, lines):
                captions.append(line.strip('\t,; "'))
            elif PUNCTUATION.sub("", line):
                break
            cut = i + 1 if cut or PUNCTUATION.sub("", line) else 0
        lines = lines[cut:][::-1]
    return "\n".join(lines), captions


def _without_remarks(lines: list[str]) -> tuple[list[str], list[str]]:
    """Words are a remark on a row if what stands before them is as wide as another row."""

    def widths(row: str) -> set[tuple[str, int]]:
        return {("marks", len(PUNCTUATION.sub("", row))), ("places", len(row.rstrip(' \t,;"')))}

    rows_in = list(map(_rows_before_words, lines))
    seen = Counter[tuple[str, int]]()
    for line, rows in zip(lines, rows_in, strict=True):
        if rows or OF_A_MAP.fullmatch(f"{line} "):
            seen.update({width for row in rows or [line] for width in widths(row)})
    kept = [
        next((row for row in rows if any(seen[width] > 1 for width in widths(row))), line)
        for line, rows in zip(lines, rows_in, strict=True)
    ]
    rests = (line[len(row) :].strip(' \t,;"') for line, row in zip(lines, kept, strict=True))
    return kept, list(filter(None, rests))


def _rows_before_words(line: str) -> list[str]:
    """A remark may itself begin with a letter of the map, as "G is the goal" does."""
    begins = found[0] if (found := OF_A_MAP.match(line)) else ""
    rest = line[len(begins) :][:500]
    is_data = any(map(cells.is_number, [*map(str.strip, GAP.split(rest)), *rest.split()[:1]]))
    if is_data or not _has_words(rest):
        return []
    last_gap = max((gap.start() for gap in GAP.finditer(begins)), default=0)
    rows = [row.rstrip(' \t,;"') for row in (begins[:last_gap], begins)]
    return [row for row in rows if len(PUNCTUATION.sub("", row)) > 2 or re.search("[.]|# +#", row)]


def _has_words(text: str) -> bool:
    return any(set(word) - set("FSGHX") for word in re.findall(r"[^\W\d_]{2,}", text.upper()))


def _is_caption(line: str, lines: list[str]) -> bool:
    """A row of capitals that is as long as others is the map's, with a wrong letter in it."""
    if line.startswith("```"):
        return True
    if not _has_words(line[:500]):
        return False
    is_as_long = sum(len(other) == len(line) for other in lines[:50]) > 1
    marks = PUNCTUATION.sub("", line)
    in_maps = sum(map(marks.upper().count, ".F#SGHX"))
    return not (is_as_long and ((marks.isupper() and in_maps > 0) or 2 * in_maps > len(marks)))


def _with_margin(spelt: list[str], drawn: list[str], answers: Answers) -> list[str]:
    """Where blanks are the open cells, whole rows of them at the edge may be the map's or not."""
    width = max(map(len, spelt), default=0)
    while drawn and len(drawn[-1]) < width and not drawn[-1].strip():
        drawn = drawn[:-1]
    while drawn and len(drawn[0]) < width and not drawn[0].strip():
        drawn = drawn[1:]
    is_walled = all(set(row) == {"#"} for row in (spelt[0], spelt[-1])) and all(
        row[:1] == row[-1:] == "#" for row in spelt
    )
    is_wider = len(set(map(len, drawn))) == 1 and len(drawn[0]) > width
    if is_walled or not (len(drawn) > len(spelt) or is_wider):
        return spelt
    problem = "The map has empty rows or columns at its edge, and its blanks are open cells."
    choices = {"open": "They are open cells too", "none": "They are no part of the map"}
    if answers.choice("margin", problem, choices) == "none":
        return spelt
    return [row.ljust(max(map(len, drawn))) for row in drawn]
