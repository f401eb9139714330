"""Tables of numbers, under headings that a reader knows."""

import math
from collections.abc import Mapping

import pandas as pd
import streamlit as st

from fedq_core.base.checks import InputError
from fedq_core.base.words import readable
from fedq_core.learning.methods import METHODS
from fedq_core.markov.mdp import MDP
from fedq_core.markov.optimum import Solution
from fedq_core.sweeps.values import value_name

MOST_COLUMNS = 200


def results(frame: pd.DataFrame, varied: Mapping[str, str] | None = None) -> None:
    """`varied` gives the title of each swept setting."""
    first = METHODS[frame["difference_from"].iloc[0]].label

    def with_interval(column: str) -> list[str]:
        rows = zip(frame[column], frame[f"{column}_low"], frame[f"{column}_high"], strict=True)
        return [
            "not reached"
            if math.isinf(value)
            else readable(value)
            + ("" if math.isnan(low) or low == high else f"  ({readable(low)} to {readable(high)})")
            for value, low, high in rows
        ]

    columns = {
        title: [value_name(name, value) for value in frame[name]]
        for name, title in (varied or {}).items()
    } | {
        "Method": [METHODS[name].label for name in frame["method"]],
        "η": frame["eta_used"],
        "Final error (95%)": with_interval("error"),
        f"Paired difference from {first}": with_interval("difference"),
        "Steps to target": with_interval("steps_to_target"),
        "Numbers uploaded to target": with_interval("uploads_to_target"),
        "Runs that reach it": [
            f"{n} of {len(e)}"
            for n, e in zip(frame["runs_reached"], frame["final_errors"], strict=True)
        ],
        "At the end": frame["trend"],
    }
    wide = st.column_config.TextColumn(width=200)
    intervals = {
        name: wide
        for name in columns
        if name.startswith(("Final", "Paired", "Steps to", "Numbers"))
    }
    st.dataframe(pd.DataFrame(columns), hide_index=True, column_config=intervals)


def values(mdp: MDP, best: Solution) -> None:
    if len(mdp.actions) > MOST_COLUMNS:
        raise InputError(f"The table shows up to {MOST_COLUMNS} actions. Use fq.solve for more.")
    numbers = {"V*": best.v} | {
        f"Q*, {name}": q for name, q in zip(mdp.actions, best.q.T, strict=True)
    }
    precise = dict.fromkeys(numbers, st.column_config.NumberColumn(format="%.6f"))
    frame = pd.DataFrame({"State": mdp.states} | numbers)
    st.dataframe(frame, hide_index=True, column_config=precise, placeholder="–")
