"""The workbench's World mode: what it shows, what its edits do, and its files."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import streamlit as st

from fedq_core.base.checks import InputError
from fedq_core.base.schema import Setting
from fedq_core.base.words import readable
from fedq_core.environments.classics import CLASSICS
from fedq_core.environments.grid import GOAL, START, parse_map
from fedq_core.experiment import painting
from fedq_core.experiment.drafts import MOST_ROWS, Draft, as_graph
from fedq_core.experiment.environments import CATALOGUE, Environment, Grid, Table, catalogue_name
from fedq_core.experiment.experiment import Experiment
from fedq_core.explain.run import mdp_warnings
from fedq_core.figures.controls import Control, control, menu, of_setting, remark, typed
from fedq_core.figures.mdp_editor import mdp_editor, optimum
from fedq_core.formats.files import WRITERS
from fedq_core.markov.optimum import solve
from fedq_core.runs.budget import check_size, export_cost
from fedq_core.runs.federation import BuiltEnvironment, build_environment
from fedq_core.runs.import_export import mdp_file
from fedq_core.ui import state
from fedq_core.ui.editors import uploads
from fedq_core.ui.frame import changes, sidebar
from fedq_core.ui.kit import tables, widgets, work

LONGEST_SIDE = 100
BLANK_GRID, BLANK_GRAPH = "New grid", "New graph"
SIDES = {
    name: Setting(name, name.title(), "", (*range(1, 13), 15, 20, 30), whole=True)
    for name in ("rows", "columns")
}


def contents(experiment: Experiment, built: BuiltEnvironment, editor: str) -> dict[str, Any]:
    world, mdp, draft = experiment.environment, built.mdp, state.editor_state().draft
    can_be_typed = draft is not None or (_models(world) == 1 and len(mdp.pair) <= MOST_ROWS)
    is_grid = isinstance(world, Grid) and not draft
    if editor == "picture" and can_be_typed and not is_grid:
        fits = draft.fits_a_graph if draft else as_graph(world, mdp)
        editor = "graph" if fits else "table" if draft else editor
    options = {
        name: name for name in (*CATALOGUE, BLANK_GRID, BLANK_GRAPH, *state.earlier_worlds())
    }
    named = None if state.editor_state().is_unfinished else catalogue_name(world)
    own_title = "Your MDP" if draft else f"Your {world.title}" if is_grid else world.title
    data = {
        "editor": editor,
        "menu": menu("environment", "Environment", named, options, own_title),
        "headline": _headline(experiment, built),
        "optimum": optimum(built, world.tiling),
        "settings": _settings(experiment),
        "remarks": list(_remarks(experiment, built, editor)),
    }
    if editor in ("graph", "table") and can_be_typed:
        data["draft"] = mdp_editor(draft or Draft.of(world, mdp), mdp)
    elif editor == "picture" and isinstance(world, Grid):
        data["grid"] = {"rows": world.map, "rewards": world.cell_rewards}
    return data


def handle(event: Mapping[str, Any]) -> None:
    e = state.current()
    world = e.environment
    match event:
        case {"stroke": {"cells": cells, "brush": brush, "reward": reward}} if world.kind == "grid":
            _set_world(painting.painted(world, [(r, c, brush) for r, c in cells], reward))
        case {"draft": {"paste": _} as paste}:
            uploads.take_paste(paste)
        case {"draft": fields}:
            state.adopt_draft(Draft.read(fields))
        case {"set": "environment", "value": name}:
            if earlier := state.earlier_worlds().get(name):
                state.bring_back(earlier)
            elif name == BLANK_GRAPH:
                state.start_afresh(e, Draft())
            else:
                _set_world(CATALOGUE.get(name, Grid()))
            state.set_view("editor", "picture")
            state.forget_before()
        case {"set": side, "value": value} if world.kind == "grid":
            changes.adopt(event, e.replace(environment=_resized(world, side, value)))
        case {"world": "copy"} if layout := build_environment(e).layout:
            _set_world(Grid(map=layout.rows, episodic=True))
        case {"world": "first model"}:
            _set_world(Table.of(build_environment(e).mdp))
        case {"world": "end loops"}:
            ended = Table.of(build_environment(e).mdp.with_terminal(True))
            _set_world(ended.replace(places=world.fields().get("places", ())))
        case {"world": "normalise"} if draft := state.editor_state().draft:
            state.adopt_draft(draft.normalised().replace(renamed=()))


def files(experiment: Experiment) -> None:
    uploads.open_mdp()
    if state.editor_state().is_unfinished:
        return
    mdp = work.environment(experiment).mdp
    with st.container(horizontal=True, gap="xsmall"):
        for ending in WRITERS:
            name = {".npz": "npz"}.get(ending, ending[1:].upper())
            make = partial(mdp_file, experiment, ending)
            cost = export_cost(experiment, mdp, ending)
            work.download(f"Save as {name}", cost, make, f"mdp{ending}")
    if isinstance(grid := experiment.environment, Grid):
        with st.expander("The map as letters"):
            widgets.tied(
                st.text_area,
                "Type or paste a map: . or F open, # wall, S start, G goal, H pit",
                "letters",
                "\n".join(grid.map),
                lambda rows: _set_world(painting.with_map(grid, parse_map(rows))),
                height=200,
            )
    values = st.expander("V\\* and Q\\* as a table", key="values", on_change="rerun")
    if values.open:
        with values:
            tables.values(mdp, solve(mdp))


def _set_world(world: Environment) -> None:
    check_size(changed := state.current().replace(environment=world))
    state.start_afresh(changed)


def _resized(grid: Grid, side: str, text: str) -> Grid:
    count, most = typed(SIDES[side], text), max(LONGEST_SIDE, len(grid.map), len(grid.map[0]))
    if not 1 <= count <= most:
        raise InputError(f"{SIDES[side].title} must be from 1 to {most}, but is {count:,}.")
    return painting.resized(grid, **{side: count})


def _models(world: Environment) -> int:
    return len(world.models) if isinstance(world, Table) else 1


def _headline(experiment: Experiment, built: BuiltEnvironment) -> str:
    if state.editor_state().is_unfinished:
        return "Unfinished"
    whose = ""
    if _models(experiment.environment) > 1:
        whose = ", in the first model"
    elif experiment.world_heterogeneity:
        whose = ", before each agent's world is changed"
    return f"V* from the start is {readable(float(solve(built.mdp).v @ built.mdp.start), 7)}{whose}"


def _settings(experiment: Experiment) -> list[Control]:
    """The settings of the world, without idle ones such as the reward of an absent pit."""
    world = experiment.environment
    dials = sidebar.dials(experiment, ["gamma", *world.own_settings()])
    dials = [each for each in dials if not each["idle"]]
    if not isinstance(world, Grid):
        return dials
    help = (
        "Goals and pits end the episode, and the agent starts again. "
        "Otherwise it stays, and is paid again at every step that ends there."
    )
    sides = map(of_setting, SIDES.values(), (len(world.map), len(world.map[0])))
    return [*sides, *dials, control("switch", "episodic", "Episodic", world.episodic, help)]


def _remarks(e: Experiment, built: BuiltEnvironment, editor: str) -> Iterator[dict[str, Any]]:
    world, mdp, draft = e.environment, built.mdp, state.editor_state().draft
    if draft and draft.problem:
        mend = {"world": "normalise"} if draft.normalised() != draft else None
        yield remark(draft.problem, "Normalise those rows", mend)
        return
    if _models(world) > 1:
        several = f"This environment holds {_models(world)} models. One at a time can be edited."
        yield remark(several, "Keep only the first", {"world": "first model"})
    elif len(mdp.pair) > MOST_ROWS and (editor == "table" or not built.layout):
        yield remark(f"{len(mdp.pair):,} outcomes are too many to type. Save and edit the file.")
    elif isinstance(world, Grid) and editor == "table":
        yield remark("An edit here makes this grid a table, which cannot be painted.")
    elif isinstance(world, Grid):
        if GOAL not in (letters := "".join(world.map)):
            yield remark("This grid has no goal. Paint one, or Undo if it was cut off.")
        if START in letters and e.team == "territories":
            yield remark("Under Territories, each agent starts in its own, and not at S.")
    elif editor == "picture" and built.layout:
        yield remark("", "Paint a grid with this map", {"world": "copy"})
    yield from map(remark, mdp_warnings(mdp))
    if mdp.absorbing.any() and not (mdp.absorbing | mdp.terminal).all() and _models(world) == 1:
        yield remark("", "Make the states that only loop back terminal", {"world": "end loops"})
    if classic := CLASSICS.get(world.title):
        yield remark(classic.source)
