"""The parts of the Environment page."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from fedq_core.base.words import readable
from fedq_core.environments.classics import CLASSICS
from fedq_core.environments.grid import GOAL, parse_map
from fedq_core.experiment import painting
from fedq_core.experiment.drafts import MOST_ROWS, Draft
from fedq_core.experiment.environments import CATALOGUE, Environment, Grid, Table
from fedq_core.experiment.experiment import Experiment
from fedq_core.explain.run import mdp_warnings
from fedq_core.figures import mdp_editor
from fedq_core.formats.files import WRITERS
from fedq_core.markov.optimum import solve
from fedq_core.runs.budget import check_size, export_cost
from fedq_core.runs.federation import BuiltEnvironment
from fedq_core.runs.import_export import mdp_file
from fedq_core.ui import state
from fedq_core.ui.editors import uploads
from fedq_core.ui.editors.painter import painter
from fedq_core.ui.frame import sidebar
from fedq_core.ui.kit import tables, text, views, widgets, work

LONGEST_SIDE = 100


def set_world(world: Environment) -> None:
    check_size(changed := state.current().replace(environment=world))
    state.start_afresh(changed)


def _grid() -> Grid:
    world = state.current().environment
    return world if isinstance(world, Grid) else Grid()


@dataclass
class _Brush:
    reward: float = 0.5


def paint(experiment: Experiment, built: BuiltEnvironment) -> None:
    grid = experiment.environment
    if not isinstance(grid, Grid):
        text.say("Only grid worlds of your own can be painted. This one can be edited as a table.")
        if layout := built.layout:
            copy = Grid(map=layout.rows, episodic=True)
            widgets.button("Paint a grid with this map", lambda: set_world(copy), type="primary")
        widgets.button("Paint a new grid", lambda: set_world(Grid()))
        return

    brush = state.kept(_Brush)
    board, settings = st.columns([2.1, 1])
    with board:
        painter(
            grid,
            brush.reward,
            lambda strokes: set_world(painting.painted(_grid(), strokes, brush.reward)),
        )
        starts = (
            "Under Territories, each agent starts in its own, and not at S."
            if experiment.team == "territories"
            else "With no S, agents start anywhere."
        )
        text.say(f"Click or drag to paint. {starts}", kind="note")
        if GOAL not in "".join(grid.map):
            text.warn("This grid has no goal. Paint one, or Undo if it was cut off.")
        with st.expander("As letters"):
            widgets.tied(
                st.text_area,
                "Type or paste a map: . or F open, # wall, S start, G goal, H pit",
                "letters",
                "\n".join(grid.map),
                lambda rows: set_world(painting.with_map(_grid(), parse_map(rows))),
                height=200,
            )
    with settings:
        with st.container(horizontal=True, wrap=False):
            _side("rows", len(grid.map))
            _side("columns", len(grid.map[0]))
        widgets.tied(
            st.number_input,
            "The reward brush paints",
            "brush",
            brush.reward,
            lambda value: setattr(brush, "reward", value),
            step=0.5,
            format="%g",
        )
        widgets.tied(
            st.toggle,
            "Episodic",
            "episodic",
            grid.episodic,
            lambda on: state.change(episodic=on),
            help="Goals and pits end the episode, and the agent starts again. "
            "Otherwise it stays, and is paid again at every step that ends there.",
        )
        sidebar.sliders(experiment, grid.own_settings(), prefix="paint ")


def _side(name: str, length: int) -> None:
    widgets.tied(
        st.number_input,
        name.title(),
        name,
        length,
        lambda count: set_world(painting.resized(_grid(), **{name: count})),
        min_value=1,
        max_value=max(length, LONGEST_SIDE),
    )


def starters() -> None:
    """Small MDPs to draw on from."""
    with st.container(width="content"):
        text.say("Start from", kind="note")
    widgets.button("Blank", lambda: _draw(Draft()), type="tertiary")
    for name in CLASSICS:
        widgets.button(name, partial(_begin_with, CATALOGUE[name]), type="tertiary")


def _begin_with(world: Environment) -> None:
    set_world(world)
    state.set_view("editor", "table")


def _draw(draft: Draft) -> None:
    state.start_afresh(state.current(), draft)
    state.set_view("editor", "table")


def draw(experiment: Experiment, built: BuiltEnvironment) -> None:
    """The graph and the table, which are two views of one draft."""
    world, mdp, draft = experiment.environment, built.mdp, state.editor_state().draft
    uploads.review_paste()
    if draft is None and _models(world) > 1:
        text.say(f"This environment holds {_models(world)} models. One at a time can be edited.")
        widgets.button("Keep only the first", lambda: set_world(Table.of(mdp)))
    elif draft is None and len(mdp.pair) > MOST_ROWS:
        text.say(
            f"{len(mdp.pair):,} outcomes are too many to edit here. Export them, and "
            "open the edited file."
        )
    else:
        contents = mdp_editor.mdp_editor(draft or Draft.of(world, mdp), mdp)
        views.show("mdp_editor/mdp_editor", "mdp-editor", contents, _take_draft)
    if draft and draft.normalised() != draft:
        widgets.button("Normalise those rows", _normalise, type="primary")


def _take_draft(fields: object) -> None:
    if isinstance(fields, dict) and "paste" in fields:
        uploads.take_paste(fields)
    else:
        state.adopt_draft(Draft.read(fields))


def _normalise() -> None:
    if draft := state.editor_state().draft:
        state.adopt_draft(draft.normalised().replace(renamed=()))


def _models(world: Environment) -> int:
    return len(world.models) if isinstance(world, Table) else 1


def is_drawn(experiment: Experiment, built: BuiltEnvironment) -> bool:
    """Whether the editor's own graph shows all that a picture of the optimum would."""
    fits = mdp_editor.fits_a_graph(built.mdp) and _models(experiment.environment) == 1
    return fits or state.editor_state().is_unfinished


def headline(experiment: Experiment, built: BuiltEnvironment) -> None:
    mdp, world, draft = built.mdp, experiment.environment, state.editor_state().draft
    if draft and draft.problem:
        text.say(f"{draft.problem} The last valid MDP stays in use.", kind="lead")
        return
    value = readable(float(solve(mdp).v @ mdp.start), 7)
    whose = ""
    if _models(world) > 1:
        whose = ", in the first model"
    elif experiment.world_heterogeneity:
        whose = ", before each agent's world is changed"
    text.say(
        f"{world.title}: V* from the start is {value} at γ = {mdp.gamma:g}{whose}.", kind="lead"
    )


def picture(experiment: Experiment, built: BuiltEnvironment) -> None:
    contents = mdp_editor.optimum(built, experiment.environment.tiling)
    views.show("mdp_view/optimum_view", "optimum", contents)


def details(experiment: Experiment, built: BuiltEnvironment) -> None:
    if state.editor_state().is_unfinished:
        return
    mdp, world = built.mdp, experiment.environment
    for warning in mdp_warnings(mdp):
        text.warn(warning)
    if mdp.absorbing.any() and not (mdp.absorbing | mdp.terminal).all() and _models(world) == 1:
        ended = Table.of(mdp.with_terminal(True)).replace(places=world.fields().get("places", ()))
        widgets.button("Make the states that only loop back terminal", lambda: set_world(ended))
    if classic := CLASSICS.get(world.title):
        text.say(classic.source, kind="note")
    values = st.expander("V\\* and Q\\* as a table", key="values", on_change="rerun")
    if values.open:
        with values:
            tables.values(mdp, solve(mdp))
    with st.container(horizontal=True, gap="xsmall"):
        for ending in WRITERS:
            name = {".npz": "npz"}.get(ending, ending[1:].upper())
            make = partial(mdp_file, experiment, ending)
            work.download(name, export_cost(experiment), make, f"mdp{ending}")
