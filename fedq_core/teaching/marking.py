"""Mark the links that students hand in. Each is computed afresh; nothing in it is believed."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import parse_qsl

from fedq_core.base.checks import InputError
from fedq_core.base.progress import Progress
from fedq_core.experiment.address import read_address
from fedq_core.experiment.naming import Case
from fedq_core.experiment.tokens import BEST, LINK
from fedq_core.formats.cells import escaped
from fedq_core.runs.running import run
from fedq_core.teaching.challenges import Challenge, Goal

# With or without its scheme, and whatever a spreadsheet or a mail has put around it.
ADDRESS = re.compile(
    r"""["<(\[]?  (?: https?:// | (?<![\w.:/-]) [\w.:/-]{0,200} \? (?=\w+=) )
        [^\s"<>,;)\]]*  [">)\]]?""",
    re.IGNORECASE | re.VERBOSE,
)
AFTER_A_LINK, AROUND_A_NAME = '">)].', " \t,;:|\xa0"
HEADING = re.compile(r"\b(links?|urls?)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Mark:
    line: int
    name: str
    goals: Sequence[Goal]
    refusal: str = ""  # why the link could not be judged

    @property
    def passed(self) -> bool:
        return not self.refusal and all(goal.holds for goal in self.goals)

    @property
    def reason(self) -> str:
        return self.refusal or "; ".join(str(goal) for goal in self.goals if not goal.holds)


def mark(challenge: Challenge, text: str, progress: Progress | None = None) -> list[Mark]:
    """A mark for each line of `text`, which holds a link after an optional name."""
    if not (entries := list(_entries(text))):
        raise InputError("There is nothing to mark: each line must hold a name and a link.")
    marks = []
    for done, (line, name, queries) in enumerate(entries, 1):
        try:
            marks.append(Mark(line, name, _judged(challenge, queries)))
        except (InputError, MemoryError) as error:
            marks.append(Mark(line, name, challenge.goals(), str(error) or "Out of memory."))
        if progress:
            progress(done / len(entries))
    return marks


def to_csv(challenge: Challenge, marks: Sequence[Mark]) -> str:
    """A row for each mark. A goal's column is empty where the link could not be judged."""
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(["name", "passed", *map(escaped, challenge.challenge.goals), "reason", "line"])
    for each in marks:
        goals = ["" if each.refusal else str(goal.holds).lower() for goal in each.goals]
        passed = str(each.passed).lower()
        writer.writerow([escaped(each.name), passed, *goals, escaped(each.reason), each.line])
    return text.getvalue()


def _entries(text: str) -> Iterator[tuple[int, str, list[str]]]:
    """Each line's number, its name, and the queries of the links on it."""
    lines = enumerate(re.split(r"\r\n?|\n", text.replace("&amp;", "&")), 1)
    filled = [(number, line) for number, line in lines if line.strip(AROUND_A_NAME + '"')]
    first = next((number for number, line in filled if ADDRESS.search(line)), 0)
    headings = [number for number, line in filled if number < first and HEADING.search(line)]
    for number, line in filled:
        if number > max(headings, default=0):
            names = (text.strip(AROUND_A_NAME) for text in ADDRESS.split(line))
            queries = (
                link.partition("?")[2].rstrip(AFTER_A_LINK) for link in ADDRESS.findall(line)
            )
            yield number, _unquoted(next(filter(None, names), "")), list(dict.fromkeys(queries))


def _unquoted(name: str) -> str:
    return name[1:-1].replace('""', '"') if re.fullmatch(r'"([^"]|"")*"', name) else name


def _judged(challenge: Challenge, queries: Sequence[str]) -> list[Goal]:
    if len(queries) > 1:
        raise InputError(f"This line must hold one link, but holds {len(queries)}.")
    if LINK not in (query := dict(parse_qsl("".join(queries), keep_blank_values=True))):
        raise InputError("This line holds no link to an experiment. Copy it with Hand in.")
    if (found := read_address({LINK: query[LINK]})).bad_link:
        raise InputError(found.bad_link)
    case = challenge.admitted(Case(found.experiment, query.get(BEST) == "on"))
    challenge.cost(case).admitted()
    return challenge.goals(run(case.experiment, tuned=case.tuned))
