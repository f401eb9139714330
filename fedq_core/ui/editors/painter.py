"""A grid world to paint, by mouse, finger or keyboard."""

from collections.abc import Callable
from typing import Any

from fedq_core.environments.grid import GOAL, OPEN, PIT, START, WALL
from fedq_core.experiment.environments import Grid
from fedq_core.experiment.painting import REWARD, Stroke
from fedq_core.ui.kit import views

LOOKS = {WALL: "wall", OPEN: "open", START: "start", GOAL: "goal", PIT: "pit"}


def painter(grid: Grid, reward: float, apply: Callable[[list[Stroke]], None]) -> None:
    brushes = [
        _cell(letter, 0) | {"value": letter, "label": look.title()}
        for letter, look in LOOKS.items()
    ]
    brushes.append(_cell(OPEN, reward) | {"look": "reward", "value": REWARD, "label": "Reward"})
    rewards = {(row, column): value for row, column, value in grid.cell_rewards}
    cells = [
        _cell(letter, rewards.get((r, c), 0))
        for r, row in enumerate(grid.map)
        for c, letter in enumerate(row)
    ]
    contents = {"columns": len(grid.map[0]), "cells": cells, "brushes": brushes}
    views.show("mdp_editor/grid_painter", "painter", contents, apply)


def _cell(letter: str, reward: float) -> dict[str, Any]:
    parts = ["" if letter in (OPEN, WALL) else letter, f"{reward:+.3g}" if reward else ""]
    look = "reward" if reward and letter == OPEN else LOOKS[letter]
    return {"look": look, "text": " ".join(parts).strip()}
