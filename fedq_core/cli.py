"""The `fedq` command."""

import argparse
import io
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NoReturn

from tqdm import tqdm

from fedq_core.base.checks import InputError, one_of, whole_number
from fedq_core.base.progress import Progress
from fedq_core.base.words import shown
from fedq_core.experiment.experiment import Experiment
from fedq_core.experiment.presets import PRESETS, example
from fedq_core.explain.run import run_caveats
from fedq_core.explain.sweep import sweep_remarks
from fedq_core.explain.verdict import verdict
from fedq_core.formats.answers import Answers
from fedq_core.formats.documents import decode, read_bytes, write_bytes
from fedq_core.formats.files import describe, read_paths
from fedq_core.jobs import run_into_folder, run_study
from fedq_core.markov.optimum import solve
from fedq_core.sweeps.folder import versions
from fedq_core.sweeps.study import Study
from fedq_core.sweeps.values import parse_values

LISTED_STATES = 40
ANSWERS = {
    "model": "which model to take from a file of many",
    "labels": "whether labels that differ only in case or spacing are the same, or apart",
    "order": "the axes of the transitions: SAS, ASS or SSA; next state first, NAS, ANS or NSA",
    "reward_order": "the axes of a square array of rewards: SA or AS",
    "count_from": "the number of the first state in an array that lists states: 0 or 1",
    "payoff": "what an array holds: reward or cost",
    "decimal": "the decimal mark, . or ,",
    "sheet": "which sheet of a workbook to read",
    "margin": "what the empty rows and columns at a map's edge are: open or none",
}


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # not every console can print γ
    words = list(sys.argv[1:] if arguments is None else arguments)
    if not words or (words[0].startswith("--") and words[0] not in ("--help", "--version")):
        words.insert(0, "app")
    try:
        options = _parser().parse_args(words)
        options.command(options)
    except InputError as error:
        print(f"fedq: {error}", file=sys.stderr)
        return 2
    except MemoryError:
        print("fedq: Out of memory. Reduce the agents, the states or the runs.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("fedq: Interrupted. A sweep resumes if you run it again.", file=sys.stderr)
        return 130
    return 0


def _app(options: argparse.Namespace) -> None:
    """Serve the dashboard."""
    from fedq_core.ui.frame.server import serve

    port = None if options.port is None else whole_number("--port", options.port, 1, 65_535)
    serve(options.host, port, open_browser=not options.no_browser)


def _example(options: argparse.Namespace) -> None:
    """Print a preset experiment as JSON."""
    print(example(options.name).to_json(), end="")


def _inspect(options: argparse.Namespace) -> None:
    """Read an MDP and show what was understood."""
    given = {name: getattr(options, name) for name in ("gamma", *ANSWERS)}
    terminal = None if options.terminal is None else str(options.terminal)
    answers = Answers(**given, terminal=terminal)
    for word in options.columns:
        if not re.fullmatch(r"(?s).+=\w+", word):
            raise InputError(
                f"--columns must read like fin=done,weather=none, but is {shown(word)}."
            )
        for heading_and_role in re.findall(r"(?s)(.+?=\w+)(?:,|$)", word):
            answers = answers.given("columns", heading_and_role)
    found = read_paths(options.files, answers).with_terminal(options.terminal)
    mdp = found.mdp
    best = solve(mdp)
    print(*describe(found), *mdp.notes, sep="\n")
    print(f"γ = {mdp.gamma:g}", f"V* from the start: {best.v @ mdp.start:.6f}\n", sep="\n")
    width = max(5, *map(len, mdp.states[:LISTED_STATES]))
    print(f"{'state':<{width}}  {'V*':>16}  best action")
    for state, value, optimal in zip(
        mdp.states[:LISTED_STATES], best.v, best.optimal, strict=False
    ):
        action = mdp.actions[optimal.argmax()] if optimal.any() else "(terminal)"
        print(f"{state:<{width}}  {value:>16.6f}  {action}")
    if len(mdp.states) > LISTED_STATES:
        print(f"and {len(mdp.states) - LISTED_STATES:,} more states")


def _run(options: argparse.Namespace) -> None:
    """Run an experiment."""
    experiment = Experiment.load(options.experiment)
    with _progress_bar() as progress:
        outcome = run_into_folder(experiment, options.out, options.tune, progress)
    remarks = [verdict(outcome), *run_caveats(outcome)]
    print(*remarks, f"The results and report.html are in {options.out}", sep="\n")


def _varied(words: Sequence[str]) -> dict[str, list[float]]:
    vary: dict[str, list[float]] = {}
    for word in words:
        name, equals, values = word.partition("=")
        if not equals or name in vary:
            raise InputError(
                f"--vary must read like tau=1,10,50, once for each setting, but is {shown(word)}."
            )
        vary[name] = parse_values(name, values)
    return vary


def _handout(options: argparse.Namespace) -> None:
    """Write the lessons, a deck, or an experiment with sliders, as one HTML file."""
    from fedq_core.handouts import course, deck, demo
    from fedq_core.teaching import decks, story
    from fedq_core.teaching.lessons import course_notices, lesson_files, load_lesson

    source = options.experiment
    _check_out(Path(options.out), Path(source), "handout", ".html", ".htm")
    text = read_bytes(source) if os.path.isfile(source) else b""
    make: Callable[[Progress], str]
    if source not in ("lessons", story.NAME) and not decks.is_deck(text):
        make = demo.Demo.checked(Experiment.load(source), _varied(options.vary), options.tune).html
    elif options.vary or options.tune:
        raise InputError("The lessons and decks have their own options, so no --vary or --tune.")
    elif source == "lessons":
        make = course.course_handout
        lessons = {path.name: load_lesson(path) for path in lesson_files().values()}
        slips = [f"{name}: {slip}" for name, each in lessons.items() for slip in each.slips]
        for notice in [*course_notices(), *slips]:
            print(f"fedq: {notice}", file=sys.stderr)
    else:
        scenes = story.story() if source == story.NAME else decks.Deck.from_json(text)
        make = partial(deck.deck_handout, scenes)
    with _progress_bar() as progress:
        write_bytes(options.out, html := make(progress).encode())
    print(f"Wrote {options.out}: {len(html) / 1e6:.1f} MB.")


def _check_out(out: Path, source: Path, kind: str, *endings: str) -> None:
    """Refuse, before any work, a path that cannot be written or that holds someone's data."""
    name = shown(str(out), 200)
    if os.path.isdir(out) or not os.path.isdir(out.parent):
        raise InputError(f"--out must name a file in a folder that exists, but is {name}.")
    if not os.access(out if os.path.exists(out) else out.parent, os.W_OK):
        raise InputError(f"Cannot write {name}: Permission denied.")
    is_ours = out.suffix.lower() in endings and out.resolve() != source.resolve()
    if os.path.isfile(out) and out.stat().st_size and not is_ours:
        raise InputError(
            f"--out would overwrite {name}, which is no {kind}. Name a new {endings[0]} file."
        )


def _mark(options: argparse.Namespace) -> None:
    """Say which of the links that students hand in meet a challenge's goals."""
    from fedq_core.teaching import challenges, lessons, marking

    _check_out(Path(options.out), Path(options.links), "table of marks", ".csv")
    path = Path(options.challenge)
    if not path.suffix and not path.is_file():
        known = lessons.challenge_files()
        path = known[one_of("The challenge", options.challenge, known)]
    challenge = challenges.load_challenge(path)
    with _progress_bar() as progress:
        marks = marking.mark(challenge, decode(read_bytes(options.links)), progress)
    write_bytes(options.out, marking.to_csv(challenge, marks).encode())
    passed, refused = sum(x.passed for x in marks), sum(bool(x.refusal) for x in marks)
    remark = f", and {refused:,} could not be judged" * bool(refused)
    print(f"{passed:,} of {len(marks):,} passed{remark}. The marks are in {options.out}")


def _sweep(options: argparse.Namespace) -> None:
    """Run an experiment over a range of settings."""
    experiment, vary = Experiment.load(options.experiment), _varied(options.vary)
    study = Study.checked(experiment, vary, options.scale_eta, options.tune)
    with _progress_bar() as progress:
        results = run_study(study, options.out, options.scheduler, progress)
    remarks = sweep_remarks(study, results)
    print(*remarks, f"The results and report.html are in {options.out}", sep="\n")


@contextmanager
def _progress_bar() -> Iterator[Progress]:
    layout = "{percentage:3.0f}% {bar} {elapsed}, {remaining} to go"
    with tqdm(total=1000, bar_format=layout, disable=None, leave=False) as bar:
        yield lambda done: bar.update(max(0, round(1000 * done) - bar.n))


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See '{self.prog} --help'.")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="fedq", description="See federated Q-learning. With no command, open the dashboard."
    )
    parser.add_argument("--version", action="version", version=f"fedq {versions()['fedq']}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(function: Callable[..., None], sample: str) -> Callable[..., object]:
        """Add the command that `sample` shows, and return the function that adds its arguments."""
        summary, name = function.__doc__, sample.split()[0]
        sub = commands.add_parser(
            name, help=summary, description=summary, epilog=f"Example: fedq {sample}"
        )
        sub.set_defaults(command=function)
        return sub.add_argument

    add = command(_app, "app --port 8080")
    add("--port", type=int, metavar="N", help="by default the first free one from 8501")
    add("--host", default="127.0.0.1", metavar="H", help="the address to listen on (%(default)s)")
    add("--no-browser", action="store_true", help="do not open a browser")

    add = command(_example, "example paper > paper.json")
    add("name", nargs="?", default="territories", metavar="NAME", help=", ".join(PRESETS))

    add = command(_inspect, "inspect river.csv --gamma 0.95")
    add("files", nargs="+", metavar="MDP_FILE", help="one file, or several files of arrays")
    add("--gamma", type=float, metavar="G", help="the discount; it overrides the file's")
    add(
        "--columns",
        action="append",
        default=[],
        metavar="HEADING=ROLE,...",
        help="the role of a column or an array, or none; may be repeated",
    )
    for flag, answer, meaning in (
        ("--terminal", True, "end at states that only loop back with reward 0, or are asked about"),
        ("--no-terminal", False, "a state that is asked about is not terminal"),
    ):
        add(flag, action="store_const", const=answer, dest="terminal", help=meaning)
    for name, meaning in ANSWERS.items():
        add(f"--{name.replace('_', '-')}", help=meaning)

    vary = {"action": "append", "metavar": "NAME=V,V,..."}
    add = command(_handout, "handout paper.json --vary tau=10,50,100 --out demo.html")
    add("experiment", metavar="lessons | story | FILE.json", help="or a deck, or an experiment")
    add("--out", required=True, metavar="FILE.html", help="the file to write")
    add("--vary", **vary, default=[], help="a setting that gets a slider; up to three")
    add("--tune", action="store_true", help="give each method its best learning rate")

    add = command(_mark, "mark cover-the-rooms links.txt --out marks.csv")
    add("challenge", metavar="CHALLENGE.toml", help="a challenge's file, or the name in its link")
    add("links", metavar="LINKS.txt", help="on each line a link, after an optional name")
    add("--out", required=True, metavar="FILE.csv", help="the file to write")

    single = command(_run, "run paper.json --out results")
    many = command(_sweep, "sweep paper.json --vary tau=1,10,50 --vary K=20,40 --out study")
    for add in (single, many):
        add("experiment", metavar="EXPERIMENT.json | LINK", help="from 'fedq example' or Share")
        add("--out", required=True, metavar="DIR", help="a new folder, or that of the same study")
        add("--tune", action="store_true", help="give each method its best learning rate")
        soonest = "give each method the learning rate that reaches the target soonest"
        add("--tune-steps", action="store_const", const="steps", dest="tune", help=soonest)
    add("--vary", **vary, required=True, help="a setting, such as tau or slip; may be repeated")
    add("--scale-eta", action="store_true", help="make the learning rate proportional to agents")
    add("--scheduler", metavar="ADDRESS", help="a Dask scheduler to use in place of local threads")
    return parser
