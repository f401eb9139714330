"""What a move of the heterogeneity slider costs, against one of focus, which builds a new team."""

from functools import partial
from itertools import count

import fedq_core as fq
from benchmarks.timing import fastest, report
from fedq_core.runs.federation import federation_of


def dials() -> None:
    blessing, moves = fq.example("blessing"), count(1)

    def move(work, experiment: fq.Experiment, dial: str) -> None:
        work(experiment.replace(**{dial: 0.5 + next(moves) / 1e6}))  # never one that is cached

    for name, experiment in {
        "blessing": blessing,
        "paper": fq.example("paper"),
        "Taxi": blessing.replace(environment={"kind": "gymnasium", "name": "Taxi"}),
        "30 × 30": blessing.replace(map=["G" + "." * 29] * 30),
        "winds": blessing.replace(world_heterogeneity=0.5),
    }.items():
        fq.run(experiment)
        for what, work in (("team", federation_of), ("run", fq.run)):
            h, focus = fastest(*(partial(move, work, experiment, x) for x in ("h", "focus")))
            report(f"{name}, the {what}: h ÷ focus", h / focus, "≤ 1", f"{1e3 * h:.0f} ms")
