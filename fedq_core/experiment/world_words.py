"""How environments differ, in a few words. Their numeric settings are left to `naming`."""

from collections.abc import Iterator, Sequence

import numpy as np

from fedq_core.base.words import clipped, counted, listed, more_or_fewer, readable
from fedq_core.environments.grid import GOAL, PIT, START, WALL
from fedq_core.experiment.environments import Environment, Grid, Table, catalogue_name

NOUNS = {WALL: "wall", GOAL: "goal", PIT: "pit", START: "start"}


def family(world: Environment) -> str:
    """Its title, without what a setting or an edit changes."""
    return world.title.partition(",")[0]


def changes(before: Environment, after: Environment) -> list[str] | None:
    """Phrases for the edits that lead from one to the other. None if it is another world."""
    found = None
    if isinstance(before, Grid) and isinstance(after, Grid):
        found = list(_grid_changes(before, after))
    elif isinstance(before, Table) and isinstance(after, Table):
        found = _table_changes(before, after)
    elif family(before) == family(after):
        return []
    if found and (entry := catalogue_name(after)):
        was = catalogue_name(before)
        if entry != was and (was or len(found) > 1):
            return None
    return found


def phrase(world: Environment) -> str:
    """The whole environment, as it follows "with"."""
    name = catalogue_name(world) or world.title.replace(", ", " of ", 1)
    if name[0].isdigit():
        return f"your {name}"
    return name[0].lower() + name[1:] if name.startswith(("Your ", "The ")) else name


def families(worlds: Sequence[Environment]) -> list[str]:
    """A catalogue's name, unless an edited world of that family has to be told from it."""
    entries = [catalogue_name(world) for world in worlds]
    edited = {family(world) for world, entry in zip(worlds, entries, strict=True) if not entry}
    return [
        entry if entry and family(world) not in edited else family(world)
        for world, entry in zip(worlds, entries, strict=True)
    ]


def features(worlds: Sequence[Environment]) -> list[str]:
    """What each of some worlds of one family has that tells it from the others."""
    if grids := [world for world in worlds if isinstance(world, Grid)]:
        columns = [_marks(noun, [_cells(g, x) for g in grids]) for x, noun in NOUNS.items()]
        columns.append(_marks("reward", [set(_rewards(grid)) for grid in grids]))
        columns.append(["episodic" if grid.episodic else "continuing" for grid in grids])
    elif tables := [world for world in worlds if isinstance(world, Table)]:
        columns = [_table_features(tables)]
    else:
        columns = []
    differing = [column for column in columns if len(set(column)) > 1]
    return [", ".join(column[i] for column in differing) for i in range(len(worlds))]


def _cells(grid: Grid, letter: str) -> set[str]:
    return {f"r{r}c{c}" for r, row in enumerate(grid.map) for c, x in enumerate(row) if x == letter}


def _rewards(grid: Grid) -> list[str]:
    return [f"r{r}c{c} of {readable(value, 6)}" for r, c, value in grid.cell_rewards]


def _marks(noun: str, places: Sequence[set[str]]) -> list[str]:
    """How many each grid has; or where, if another has as many elsewhere."""
    found = []
    for own in places:
        special = sorted(own - own.intersection(*(x for x in places if len(x) == len(own))))
        if special:
            found.append(f"{noun}{'s' * (len(special) > 1)} at {listed(special, 1)}")
        else:
            found.append(counted(len(own), noun) if own else f"no {noun}s")
    return found


def _grid_changes(before: Grid, after: Grid) -> Iterator[str]:
    if before.title != after.title:
        yield f"the grid at {after.title.removesuffix(' grid')}"
        return
    for letter, noun in NOUNS.items():
        old, new = _cells(before, letter), _cells(after, letter)
        if len(old) == len(new) and (moved := len(new - old)):
            one = f"{'the' if len(new) == 1 else 'a'} {noun}"
            yield f"{one if moved == 1 else counted(moved, noun)} moved"
        elif old != new:
            yield (
                more_or_fewer(len(new) - len(old), noun)
                if old < new or new < old
                else (f"the {noun}s repainted")
            )
    if painted := set(after.cell_rewards) - set(before.cell_rewards):
        (row, column, value), *others = painted
        one = f"a reward of {readable(value, 6)} at r{row}c{column}"
        yield f"{counted(len(painted), 'reward')} painted" if others else one
    elif fewer := len(after.cell_rewards) - len(before.cell_rewards):
        yield more_or_fewer(fewer, "reward")
    if before.episodic != after.episodic:
        yield "episodes that end" if after.episodic else "no end to episodes"


def _table_changes(before: Table, after: Table) -> list[str] | None:
    if len(before.models) != len(after.models):
        return None
    if before.states != after.states:
        old, new = set(before.states), set(after.states)
        if old < new or new < old:
            return [more_or_fewer(len(new) - len(old), "state")]
        return ["a state renamed"] if len(new - old) == len(old - new) == 1 else None
    found = ["another start"] if before.start != after.start else []
    if before.models == after.models:
        return found + ["an action renamed"] * (before.actions != after.actions)
    if len(after.models) > 1:
        return [*found, "other models"]
    (old_rows,), (new_rows,) = before.models, after.models
    if more := len(new_rows) - len(old_rows):
        return [*found, more_or_fewer(more, "outcome")]
    if len(rows := _differing_rows([before, after])) == 1:
        return [*found, _outcomes([before, after], rows[0])[1]]
    *arrows, chances, rewards, endings = (
        (old != new).any() for old, new in zip(old_rows.columns, new_rows.columns, strict=True)
    )
    if any(arrows):
        return [*found, "other transitions"]
    kinds = {"probabilities": chances, "rewards": rewards, "endings": endings}
    return found + [f"other {kind}" for kind, differs in kinds.items() if differs]


def _table_features(tables: Sequence[Table]) -> list[str]:
    """The first way in which they differ."""
    for noun, counts in (
        ("state", [len(table.states) for table in tables]),
        ("model", [len(table.models) for table in tables]),
        ("outcome", [len(table.models[0]) for table in tables]),
    ):
        if len(set(counts)) > 1:
            return [counted(count, noun) for count in counts]
    if len(rows := _differing_rows(tables)):
        return _outcomes(tables, rows[0])
    if len(states := np.flatnonzero(np.ptp([table.start for table in tables], axis=0))):
        s = states[0]
        return [f"start {readable(t.start[s], 6)} in {clipped(t.states[s])}" for t in tables]
    for noun, labels in (
        ("state", [table.states for table in tables]),
        ("action", [table.actions for table in tables]),
    ):
        if same_place := next((x for x in zip(*labels, strict=False) if len(set(x)) > 1), None):
            return [f"{noun} {clipped(label)}" for label in same_place]
    return [""] * len(tables)


def _differing_rows(tables: Sequence[Table]) -> np.ndarray:
    first, *others = (table.models[0].columns for table in tables)
    differs = np.zeros(len(first[0]), bool)
    for other in others:
        for column, rival in zip(first, other, strict=True):
            differs |= column != rival
    return np.flatnonzero(differs)


def _outcomes(tables: Sequence[Table], row: int) -> list[str]:
    """One row of each table, by what differs in it."""
    rows = [[column[row].item() for column in table.models[0].columns] for table in tables]
    *_, chances, rewards, endings = (len(set(x)) > 1 for x in zip(*rows, strict=True))
    found = []
    for table, (s, a, after, chance, reward, ends) in zip(tables, rows, strict=True):
        words = f"{clipped(table.actions[a])} in {clipped(table.states[s])}"
        if rewards:
            words += f" paying {readable(reward, 6)}"
        elif endings:
            words += " ending the episode" if ends else " going on"
        else:
            words += f" leading to {clipped(table.states[after])}"
            words += f" with chance {readable(chance, 6)}" * chances
        found.append(words)
    return found
