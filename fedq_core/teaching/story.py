"""The deck that comes with fedq: the paper's story in ten minutes. Tests hold up each caption."""

from functools import cache

from fedq_core.experiment.history import EditorState
from fedq_core.experiment.naming import Case
from fedq_core.experiment.presets import example
from fedq_core.experiment.snapshot import Snapshot
from fedq_core.sweeps.study import Study
from fedq_core.teaching.decks import Deck, Scene, Sweep

NAME = "story"  # in a link, and on the command line


@cache
def story() -> Deck:
    grid = example("blessing").replace(runs=4)
    rivals = grid.replace(methods=["eqavg", "imavg"])
    small = example("speedup").replace(methods=["eqavg"])
    talkative = small.replace(tau=1, steps=30_000)
    unevenness = {"heterogeneity": (0, 0.75, 0.9, 1), "tau": (30, 300, 1000)}
    return Deck(
        scenes=(
            _run(
                "Nine agents keep to their own corners. Alone, none learns the whole table",
                EditorState(grid.replace(methods=["alone"])),
                "focus",
            ),
            _run(
                "A server merges their tables, and together they learn it",
                EditorState(grid.replace(methods=["imavg", "alone"])),
                "tau",
            ),
            _run(
                "The team must cover every move: without agent 0, no merge can help",
                EditorState(grid.replace(methods=["imavg", "alone"], off=[0])),
                "focus",
            ),
            Scene.of(
                Snapshot(EditorState(rivals), "Inside a round"),
                "With equal votes, the idle hold back the agent who has news",
                "heterogeneity",
            ),
            _run(
                "So EqAvg lags behind ImAvg, even when each has its best η",
                EditorState(rivals, tuned=True),
                "tau",
            ),
            _run(
                "Share the same coverage evenly, and the gap closes",
                EditorState(rivals.replace(heterogeneity=0), tuned=True),
                "heterogeneity",
            ),
            _sweep(
                "Equal votes cost most where the agents differ and the rounds are long",
                Study.checked(rivals, unevenness, tuned=True),
                "winners",
            ),
            _sweep(
                "Linear speedup: K agents divide the squared error by K, and here by a little more",
                Study.checked(small.replace(runs=40), {"agents": (4, 8, 16, 32, 64)}),
                "mse",
            ),
            _run(
                "Merging at every tenth step saves nine uploads in ten, and costs little",
                EditorState(talkative.replace(tau=10), pins=(Case(talkative),)),
                "tau",
                axis="uploads",
                log_x="on",
            ),
        )
    )


def _run(caption: str, work: EditorState, control: str, **choices: str) -> Scene:
    return Scene.of(Snapshot(work, "Explore", choices), caption, control)


def _sweep(caption: str, study: Study, shown: str) -> Scene:
    choices = {"q": "free", "rate": "tuned" if study.tuned else "fixed", "show": shown}
    for number, (name, values) in enumerate(study.vary.items(), 1):
        choices |= {f"x{number}": name, f"at_{name}": ", ".join(f"{x:g}" for x in values)}
    view = Snapshot(EditorState(study.experiment), "Sweeps", choices)
    return Scene.of(view, caption, "steps", sweep=Sweep.of(study, shown))
