"""What programs and slides may rely on. Add to these lists, and never take away."""

import inspect

import pytest

import fedq_core as fq
from fedq_core import plots
from fedq_core.cli import main
from fedq_core.teaching.lessons import lesson_files
from tests.helpers import ROOT

# A signature may gain arguments, at the end of either side of the star.
SIGNATURES = [
    (fq.coverage, "mdp policies starts"),
    (fq.example, "name"),
    (fq.load_mdp, "path gamma * terminal model order payoff decimal sheet"),
    (fq.load_models, "path gamma * decimal sheet"),
    (fq.load_policies, "path mdp * decimal sheet"),
    (fq.load_starts, "path mdp * decimal sheet"),
    (fq.recruit, "run"),
    (fq.run, "experiment rules * tuned progress"),
    (fq.save_mdp, "mdp path"),
    (
        fq.simulate,
        "mdp policies method * eta tau steps runs seed q0 starts engine workers "
        "eta_halved_at agent_ids progress",
    ),
    (fq.solve, "mdp"),
    (fq.speedup, "results"),
    (fq.sweep, "experiment vary rules * tuned scale_eta out scheduler progress"),
    (fq.tune, "experiment rules"),
    (fq.MDP.from_arrays, "P r gamma * start states actions terminal"),
    (fq.MDP.from_gymnasium, "env gamma"),
    (
        fq.MDP.from_outcomes,
        "state action next_state probability reward ends * states actions gamma start",
    ),
    (fq.Experiment.load, "path"),
    (fq.Experiment.from_json, "text"),
    (fq.Experiment.from_dict, "fields"),
    (plots.coverage_maps, "run"),
    (plots.error_curves, "run measure axis * log_y log_x"),
    (plots.error_maps, "run"),
    (plots.sweep_chart, "results x quantity"),
    (plots.sweep_heatmap, "results x y method quantity"),
    (plots.who_wins, "results x y first second"),
    (plots.side_by_side, ""),
    (plots.latex_table, "results"),
    (plots.save, "figure path"),
]
FLAGS = {
    "app": "--port --host --no-browser",
    "inspect": "--gamma --terminal --model --order --payoff --decimal --sheet",
    "handout": "--out --vary --tune",
    "run": "--out --tune",
    "sweep": "--out --tune --tune-steps --vary --scale-eta --scheduler",
}
PAGES = "Environment Agents Inside_a_round Sweeps Lessons Paper"
LESSONS = "one-agent together speedup equal-votes learning-rate communication different-worlds"
LESSONS += " overshoot slow-agents trust"
EXAMPLES = (
    "territories paper price speedup rooms frozenlake worlds blessing drift pace boaster thin"
)


@pytest.mark.parametrize(("function", "released"), SIGNATURES)
def test_a_released_call_still_works(function, released):
    positional, _, named = (part.split() for part in released.partition("*"))
    signature = inspect.signature(function)
    assert list(signature.parameters)[: len(positional)] == positional
    signature.bind(*positional, **dict.fromkeys(named))


def test_every_public_function_is_listed():
    public = [getattr(module, name) for module in (fq, plots) for name in module.__all__]
    assert set(filter(inspect.isfunction, public)) <= {function for function, _ in SIGNATURES}


@pytest.mark.parametrize("command", FLAGS)
def test_flags(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    assert set(FLAGS[command].split()) <= set(capsys.readouterr().out.split())


def test_addresses_and_examples():
    assert set(PAGES.split()) <= {path.stem for path in (ROOT / "pages").iterdir()}
    assert set(LESSONS.split()) <= set(lesson_files())
    assert all(isinstance(fq.example(name), fq.Experiment) for name in EXAMPLES.split())
