"""Figures 3, 4 and 5 of the paper, computed here and set beside the published points.

data/paper_figures.csv holds points read from the figures of Woo, Joshi and Chi,
"The Blessing of Heterogeneity in Federated Q-Learning: Linear Speedup and Beyond",
JMLR 26(26), 2025 (CC BY 4.0).
"""

import csv
import itertools
from dataclasses import dataclass
from importlib.resources import files

import numpy as np

from fedq_core.base.checks import Floats
from fedq_core.base.progress import Progress, part
from fedq_core.base.words import readable
from fedq_core.experiment.experiment import Experiment
from fedq_core.experiment.presets import example
from fedq_core.runs.budget import Cost
from fedq_core.runs.running import run
from fedq_core.runs.statistics import Interval, mean_interval

COST = Cost(2, 50)  # of all three figures, which no setting changes
DRAWS, DRAWS_COST = 10, Cost(6, 50)
CREDIT = (
    "Circles are points read from the figures of Woo, Joshi and Chi, JMLR 26(26), 2025 (CC BY 4.0)."
)
SHAPE = 1 / 3  # of a figure's whole change, on a logarithmic scale
SWEPT = {3: "steps", 4: "agents", 5: "tau"}


@dataclass(frozen=True, eq=False)
class Series:
    """One method in one figure, in normalised error."""

    x: Floats
    published: Floats
    computed: Interval

    @property
    def gaps(self) -> Floats:
        return self.computed.mean - self.published


def base_experiment(number: int, own_tables: bool, on_arrival: bool = True) -> Experiment:
    """A figure's experiment. The paper's text has one initial table, and pays within state 1.

    It does not state η for Figures 4 and 5. That it is 0.05 is our inference.
    """
    q0 = "uniform-per-agent" if own_tables else "uniform"
    base = example("paper").replace(q0=q0, pays_on_arrival=on_arrival)
    return base if number == 3 else base.replace(eta=0.05, steps=300)


def inverse_square(normalised_error: Floats) -> Floats:
    """Figure 4's axis, 1 / error², where the error is not normalised."""
    return ((1 - example("paper").gamma) / normalised_error) ** 2


def reproduce(
    number: int,
    own_tables: bool,
    on_arrival: bool = True,
    draw: int = 0,
    progress: Progress | None = None,
) -> dict[str, Series]:
    """A figure, by method. The authors' draw of the MDP is not published, so ours is the first."""
    base, series = base_experiment(number, own_tables, on_arrival).replace(mdp_seed=draw), {}
    text = (files(__package__) / "data/paper_figures.csv").read_text()
    points = [row for row in csv.DictReader(text.splitlines()) if row["figure"] == str(number)]
    for method in base.methods:
        x, y = np.array(
            [(row["x"], row["y"]) for row in points if row["method"] == method], float
        ).T
        if number == 3:
            result = run(base, progress=progress).results[method]
            errors = result.normalised_error[:, np.searchsorted(result.steps, x)]
        else:
            runs = [
                run(
                    base.replace(**{SWEPT[number]: value}),
                    progress=part(progress, i / len(x), (i + 1) / len(x)),
                )
                for i, value in enumerate(x.tolist())
            ]
            errors = np.stack([each.results[method].normalised_error[:, -1] for each in runs], 1)
        published = (1 - base.gamma) / np.sqrt(y) if number == 4 else y
        series[method] = Series(x, published, mean_interval(errors))
    return series


def all_gaps(*figures: dict[str, Series]) -> Floats:
    """Ours less the published, in normalised error, at every point of these figures."""
    return np.concatenate([series.gaps for figure in figures for series in figure.values()])


def gaps_by_draw(
    own_tables: bool, on_arrival: bool, progress: Progress | None = None
) -> dict[int, Floats]:
    """For each figure, its mean gap under each of the first draws of the MDP."""
    cases, gaps = list(itertools.product(SWEPT, range(DRAWS))), []
    for i, (number, draw) in enumerate(cases):
        report = part(progress, i / len(cases), (i + 1) / len(cases))
        gaps.append(all_gaps(reproduce(number, own_tables, on_arrival, draw, report)).mean())
    return dict(zip(SWEPT, np.reshape(gaps, (-1, DRAWS)), strict=True))


def headline(*figures: dict[str, Series]) -> str:
    gaps = all_gaps(*figures)
    within = np.ceil(1000 * np.abs(gaps).max()) / 1000
    if (gaps > 0).all():
        return f"Our normalised error is higher at all {len(gaps)} points, by up to {within:g}."
    return f"All {len(gaps)} published points lie within {within:g} of ours in normalised error."


def plotted(number: int, normalised_error: Floats) -> Floats:
    return inverse_square(normalised_error) if number == 4 else normalised_error


def same_shape(series: dict[str, Series]) -> bool:
    """Whether each method's points rise and fall with the published ones, and by about as much."""
    ours, theirs = (
        np.concatenate([np.log(values / values[0]) for values in each])
        for each in zip(*((s.computed.mean, s.published) for s in series.values()), strict=True)
    )
    return bool(np.abs(ours - theirs).max() <= SHAPE * np.abs(theirs).max())


def verdict(number: int, series: dict[str, Series]) -> str:
    """The largest gap is given on the figure's own axis."""
    ours = plotted(number, np.concatenate([each.computed.mean for each in series.values()]))
    theirs = plotted(number, np.concatenate([each.published for each in series.values()]))
    worst, above = np.abs(ours - theirs).argmax(), int((ours > theirs).sum())
    side, count = ("higher", above) if 2 * above >= len(ours) else ("lower", len(ours) - above)
    return (
        f"{'The shape agrees' if same_shape(series) else 'The shape differs'}. Ours is {side} at "
        f"{count} of {len(ours)} points, and furthest off at {readable(ours[worst])} against "
        f"{readable(theirs[worst])}."
    )
