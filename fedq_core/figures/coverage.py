"""The maps of a team and of a run."""

import numpy as np

from fedq_core.figures import style
from fedq_core.figures.maps import Panel, pair_maps
from fedq_core.figures.style import Chart
from fedq_core.runs.federation import Federation
from fedq_core.runs.running import Run

SETS_MU_AVG, SETS_C_HET = "rarest pair, μ<sub>avg</sub>", "most uneven, C<sub>het</sub>"
MOST_SMALL_MAPS = 20
MOST_PAIRS_DRAWN = 30_000


def agents_to_draw(federation: Federation) -> list[int]:
    """As many of the first agents as stay readable, always with the one that sets C_het."""
    count = np.clip(MOST_PAIRS_DRAWN // federation.built.area - 1, 1, MOST_SMALL_MAPS)
    first = list(range(min(len(federation.team), count)))
    setter = federation.coverage.most_lopsided[0]
    return first if setter in first else [*first[:-1], setter]


def coverage_maps(federation: Federation, width: int | None = 820) -> Chart:
    """Maps of the agents' average μ, and of the μ of single agents."""
    cover, (setter, pair) = federation.coverage, federation.coverage.most_lopsided
    ids, alone = federation.team.ids, len(federation.team) == 1
    counted = f", as counted under {style.method_label(cover.counted)}" if cover.counted else ""
    together = Panel(("The agent" if alone else "All agents together") + counted, cover.mu_mean)
    together.marks["rarest pair" if alone else SETS_MU_AVG] = cover.rarest_pair
    small = [
        Panel(f"agent {ids[k]}", cover.mu[k], {SETS_C_HET: pair} if k == setter else {})
        for k in ([] if alone else agents_to_draw(federation))
    ]
    return pair_maps(federation, "share of steps", "never", [together], small, 560, width)


def error_maps(run: Run) -> Chart:
    """Maps of |Q − Q*| of each method's final table, averaged over the runs."""
    panels = []
    for name, result in run.results.items():
        # Agents that never merge hold no common table, and their curve is not that of their mean.
        is_mean = run.methods[name].keeps_apart and len(run.federation.team) > 1
        title = style.method_label(name) + ": the mean of the agents' tables" * is_mean
        panels.append(Panel(title, np.abs(result.q - run.optimum.q).mean(axis=0)))
    return pair_maps(run.federation, "error", "none", panels, (), 440, 200 + 320 * len(panels))
