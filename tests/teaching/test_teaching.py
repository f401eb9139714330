"""The replay of a round, and the lessons."""

import re

import numpy as np
import pytest

import fedq_core as fq
from fedq_core.figures.lessons import scene
from fedq_core.figures.merge_balance import merge_balance
from fedq_core.learning.methods import METHODS
from fedq_core.runs.results import rounds_of
from fedq_core.teaching.facts import holds
from fedq_core.teaching.lessons import BUILT_IN, course_notices, lesson_files, load_lesson
from fedq_core.teaching.prose import as_html
from tests.helpers import ROOT, SAMPLES, awkward_mdp

LESSONS = {name: load_lesson(path) for name, path in lesson_files().items()}


@pytest.mark.parametrize(
    ("experiment", "first"),
    [
        (fq.Experiment(steps=2050), 20),
        (fq.example("paper"), 1),
        (
            fq.Experiment(
                environment=awkward_mdp(0),
                tau=7,
                steps=700,
                eta_halved_at=99,
                off=[2],
                world_heterogeneity=0.5,
            ),
            60,
        ),
    ],
)
def test_a_replayed_round_is_the_engines_own(experiment, first):
    run = fq.run(experiment)
    team = run.federation.team
    rounds = rounds_of(experiment.replace(methods=["eqavg", "imavg"]), run.federation, first, 2)
    assert [each["imavg"].number for each in rounds] == [first, first + 1]
    for now in rounds:
        for method, trace in now.items():
            raw = (
                (1 - trace.eta) ** -trace.visits
                if method == "imavg"
                else np.ones(trace.visits.shape)
            )
            assert trace.weights == pytest.approx(raw / raw.sum(axis=0))
            merged = (trace.weights * trace.tables).sum(axis=0)
            error = np.abs(merged - team.optimum.q.ravel())[team.live.ravel()].max()
            assert error == pytest.approx(run.results[method].error[0, trace.number], abs=1e-9)

            walk = trace.walk
            target = walk.reward + experiment.gamma * walk.best
            assert walk.new == pytest.approx((1 - trace.eta) * walk.old + trace.eta * target)
            assert (trace.visits[0] == np.bincount(walk.pair[:, 0], minlength=team.live.size)).all()
            remaining = (trace.weights * (1 - trace.eta) ** trace.visits).sum(axis=0)
            assert trace.effective_step == pytest.approx(1 - remaining)


@pytest.mark.parametrize("name", LESSONS)
def test_a_lessons_claim_holds_on_three_seeds_and_its_start_does_not_give_it_away(name):
    lesson = LESSONS[name]
    for seed in (0, 1, 2):
        reseeded = lesson.replace(experiment=lesson.experiment | {"seed": seed})
        outcome = reseeded.outcome(lesson.prediction.at)
        assert holds(lesson.prediction.claim, outcome.facts)
    opening = [control.start for control in lesson.controls]
    assert not holds(lesson.prediction.claim, lesson.outcome(opening).facts)


# What each lesson must say, and must not, at the ends of its controls.
ENDS = {
    "greed": {
        ("never",): ("rarest pair gets", "leave their territories"),
        ("9 steps in 10",): ("leave their territories", "about 356"),
    },
    "one-agent": {
        ("always",): ("tries even the rarest", "stay wrong"),
        ("never",): ("stay wrong", "tries even"),
    },
    "together": {
        ("not at all", "all nine"): ("each can learn it alone", "never learn"),
        ("strictly", "all nine"): ("visit everything", "nobody visits"),
        ("strictly", "all but agent 0"): ("nobody visits", "visit everything"),
    },
    "speedup": {
        ("32", "η stays"): ("floor is lower", "is shorter"),
        ("32", "η grows with it"): ("way down is shorter", "floor is lower"),
        ("32", "η stays, short run"): ("do not help", "floor is lower"),
    },
    "equal-votes": {
        ("all different", "every 50 steps"): ("EqAvg pays for", "little"),
        ("all different", "every 5"): ("little or nothing", "pays for"),
    },
    "learning-rate": {
        ("0.05", "constant"): ("still on its way", "stopped falling"),
        ("0.5", "constant"): ("stopped falling", "still on its way"),
        ("best for each", "decaying"): ("fair comparison", "happen to pick"),
    },
    "communication": {
        ("10",): ("about as quickly", "has a price"),
        ("1,000",): ("has a price", "as quickly"),
    },
    "different-worlds": {
        ("1", "one for each agent"): ("no table has time", "rebounds"),
        ("100", "one for each agent"): ("rebounds", "In one world"),
        ("100", "one for all"): ("In one world", "rebounds"),
    },
    "overshoot": {
        ("exact", "0.15"): ("no guess ends too high", "guesses end too high"),
        ("noisy", "0.3"): ("on the way up", "no guess"),
    },
    "slow-agents": {("full",): ("C_het is 1.", "outvote"), ("2%",): ("outvote", "is 1.")},
    "trust": {
        ("honest", "roam alike"): ("the median at", "boaster"),
        ("faulty", "roam alike"): ("boaster's nonsense", "next to nothing"),
        ("honest", "keep to territories"): ("next to nothing", "boaster"),
    },
}


@pytest.mark.parametrize("name", LESSONS)
def test_a_lessons_text_follows_its_controls(name):
    lesson = LESSONS[name]
    for chosen, (said, unsaid) in ENDS[name].items():
        text = " ".join(lesson.explain(lesson.outcome(chosen).facts))
        assert said in text and unsaid not in text
    for chosen in lesson.combinations:
        text = " ".join(lesson.explain(lesson.outcome(chosen).facts))
        assert text and not re.search(r"\{\{|∞|–", text)


def test_the_manuals_lesson_works_from_an_instructors_folder(tmp_path, monkeypatch):
    (source,) = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/lessons.md").read_text(), re.S)
    (tmp_path / "8-mine.toml").write_text(source)
    monkeypatch.setenv("FEDQ_LESSONS", str(tmp_path))
    lesson = load_lesson(lesson_files()["mine"])
    facts = lesson.outcome(lesson.prediction.at).facts
    assert holds(lesson.prediction.claim, facts) and lesson.explain(facts)


def test_a_faulty_lesson_says_what_is_wrong(tmp_path):
    source = (BUILT_IN / "6-communication.toml").read_text()
    (path := tmp_path / "faulty.toml").write_text(source.replace('start = "1"', 'start = "2"'))
    with pytest.raises(fq.InputError, match=r"faulty\.toml.*start must be"):
        load_lesson(path)
    with pytest.raises(fq.InputError, match="must read like"):
        holds(["__import__('os').getcwd()"], {})
    with pytest.raises(fq.InputError, match="Did you mean 'c_het'"):
        holds(["chet > 1"], {"c_het": 2})


(MANUALS,) = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/lessons.md").read_text(), re.S)


def edited(tmp_path, old, new):
    assert old in MANUALS
    (path := tmp_path / "mine.toml").write_text(MANUALS.replace(old, new), encoding="utf-8")
    return load_lesson(path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("{ slip = 0.3 }", "{ slip = 3 }", "settings at 'icy': Slip must"),
        ("{ slip = 0.3 }", '{ tuned = "false" }', "'icy': tuned must be true or false"),
        ("2 * reference.imavg", "2 * reference.eqavg", "prediction.claim: A fact must"),
        ('["slip > 0"]', '["slip is 0"]', "sentence 2 of say: A condition must"),
        ("{{reference.imavg.error}}.", "{{imavg.eror}}.", "sentence 2 of say.*mean 'imavg.error'"),
        ("under the error.", "{{flor}}", "In takeaway"),
        ("Markdown.", r"$\tau$", "introduction: .*lost a backslash.*single quotes"),
        ("Markdown.", r"$\alpha$", "single quotes"),
        ("takeaway =", "takeway =", "Did you mean 'takeaway'"),
        ("claim =", "clam =", "Did you mean 'claim'"),
    ],
)
def test_a_mistake_anywhere_is_found_on_loading_by_file_and_part(tmp_path, old, new, message):
    with pytest.raises(fq.InputError, match=rf"mine\.toml.*{message}"):
        edited(tmp_path, old, new)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("A slippery floor", "At {{eta}}", r"In title: \{\{eta\}\} cannot stand here"),
        ('"Nothing"', '"{{eta}}"', "In prediction.choices: .* cannot stand here"),
        ("{{imavg.error}}", "{{imavg error}}", "sentence 1 of say: a fact must read like"),
        ("{{imavg.error}}", "{imavg.error}", "sentence 1 of say: a fact must read like"),
        ("Markdown.", r"$\\etaa$", r"has \\etaa, which is not known"),
        ('start = "dry"', 'start = "icy"', "opens on its answer"),
        ('"Nothing"', '"It raises it"', "choices must all differ"),
        ("[picture]", "[picture]\nround = 9999", "picture.round must be .*300"),
    ],
)
def test_a_slip_is_named_and_the_lesson_still_opens(tmp_path, old, new, message):
    lesson = edited(tmp_path, old, new)
    assert re.search(message, *lesson.slips) and scene(lesson, lesson.opening)["introductionHtml"]


def test_the_built_in_lessons_have_no_slips():
    assert [slip for path in lesson_files().values() for slip in load_lesson(path).slips] == []


def test_what_is_plainly_meant_is_understood(tmp_path):
    assert edited(tmp_path, 'at = ["icy"]', 'at = "icy"').prediction.at == ("icy",)
    assert holds(["a>2*b"], {"a": 5, "b": 2}) and not holds(["a > 2*b"], {"a": 3, "b": 2})
    lesson = edited(tmp_path, "under the error.", "at slip {{slip}}.")
    assert "at slip 0.3." in scene(lesson, ["icy"])["answer"]["takeawayHtml"]


def test_a_released_lesson_still_teaches():
    lesson = load_lesson(SAMPLES / "lesson-v1.toml")
    shown = scene(lesson, lesson.prediction.at)
    assert (
        shown["answer"]["holds"]
        and shown["withTeam"]
        and "visit everything" in shown["readingHtml"]
    )


def test_a_replaced_lesson_and_a_missing_folder_are_reported(tmp_path, monkeypatch):
    assert course_notices() == []
    monkeypatch.setenv("FEDQ_LESSONS", str(tmp_path / "none"))
    assert "is not a folder" in course_notices()[0]
    monkeypatch.setenv("FEDQ_LESSONS", str(tmp_path))
    for name in ("10-speedup.toml", "11-b.toml", "9-c.toml"):
        (tmp_path / name).write_text(MANUALS)
    assert "10-speedup.toml takes the place of the built-in lesson" in course_notices()[0]
    names = list(lesson_files())
    assert names.index("c") == names.index("overshoot") + 1 and names.index("b") > names.index("c")


def test_a_lessons_text_holds_no_markup_of_its_authors():
    html = as_html(
        r"<script>x</script> ![a](http://b/c) [d](javascript:e) $\text{<img>} \href{f}{g}$ "
        "$μ_avg > 0$ and C_het"
    )
    assert not re.search(r'<script|<img|href="(?!http)', html)
    assert html.count("avg") == 1 and html.count("<math") == 2 and "C<sub>het</sub>" in html


def test_binomials_and_aligned_equations_are_typeset_as_such():
    assert 'linethickness="0"' in as_html(r"$\binom{n}{k}$")
    lines = as_html(r"$$\begin{aligned} a &= b \\ c &= d \end{aligned}$$")
    assert lines.count("<mtr") == 2 and "&amp;" not in lines


def test_a_long_rounds_arithmetic_ends_on_the_value_that_is_merged():
    shown = scene(LESSONS["communication"], ["1,000"])["round"]
    balance = shown["rounds"][0]["methods"][0]["balance"]
    visits = sum(disc["visits"] for disc in balance["discs"])
    last = max(
        balance["discs"], key=lambda disc: (max(disc["steps"], default=0), disc["agent"] or 0)
    )
    step, line = balance["updates"][-1]
    assert visits > 40 and line.startswith(f"Update {visits:,} of {visits:,}")
    assert step == last["steps"][-1]
    assert evaluated(line.split(" = ")[1]) == pytest.approx(last["end"], rel=1e-3)


def test_only_a_merge_has_an_effective_step():
    experiment = fq.Experiment(runs=1, steps=200, methods=["imavg", "alone", "pooled"])
    federation = fq.run(experiment).federation
    assert {
        name: merge_balance(now, METHODS[name], 0, federation.team.ids, 0.9)["step"] is not None
        for name, now in rounds_of(experiment, federation, 1, 1)[0].items()
    } == {"imavg": True, "alone": False, "pooled": False}


def evaluated(printed):
    """The value of a sum as a reader would work it out."""
    raised = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹−×", "-0123456789-*", ",")
    return eval(re.sub("×10(?=[⁻⁰¹²³⁴⁵⁶⁷⁸⁹])", "e", printed).translate(raised))


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"h": 0, "agents": 30},
        {"attendance": 0.5, "faulty": 1, "upload_top": 5},
        {"goal_reward": -1e-6},
    ],
)
def test_the_arithmetic_adds_up_as_printed_to_the_engines_numbers(changes):
    experiment = fq.Experiment(runs=1, methods=["eqavg", "imavg", "median", "countavg"]).replace(
        **changes
    )
    federation, checked = fq.run(experiment).federation, 0
    for name, now in rounds_of(experiment, federation, 200, 1)[0].items():
        for pair in range(0, 144, 2):
            found = merge_balance(now, METHODS[name], pair, federation.team.ids, 0.9)
            for line in [found["sum"], *(text.partition(": ")[2] for _, text in found["updates"])]:
                if "=" in line:
                    left, right = map(evaluated, line.split(" = "))
                    assert float(f"{left:.4g}") == right
                    checked += 1
            if "=" in found["sum"]:
                assert evaluated(found["sum"].split(" = ")[1]) == pytest.approx(
                    now.merged[pair], 6e-4
                )
    assert checked > 300
