"""Challenges, and marking the links that are handed in."""

import csv
import re

import pytest

import fedq_core as fq
from fedq_core.cli import main
from fedq_core.experiment.experiment import ETAS
from fedq_core.experiment.links import to_token
from fedq_core.experiment.naming import Case
from fedq_core.runs import team_edits
from fedq_core.teaching.challenges import load_challenge
from fedq_core.teaching.lessons import challenge_files, course_notices, lesson_files
from fedq_core.teaching.marking import mark
from tests.helpers import ROOT, SAMPLES

CHALLENGES = {name: load_challenge(path) for name, path in challenge_files().items()}
BUDGET = CHALLENGES["upload-budget"]
SOLUTIONS = {
    "cover-the-rooms": {"policies": [{"kind": "uniform"}] * 2, "starts": ["r8c7", "r7c8"]},
    "make-eqavg-fail": {"heterogeneity": 1, "tau": 500},
    "upload-budget": {"tau": 500, "eta": 0.2},
    "quick-and-precise": {"eta": 0.7, "eta_halved_at": 1000},
}
(MANUALS,) = re.findall(
    r"```toml\n(.*?)```", (ROOT / "docs/challenges.md").read_text("utf-8"), re.S
)


def link(challenge, **changes):
    token = to_token(challenge.start.experiment.replace(**changes))
    return f"http://127.0.0.1:8501/?challenge=any&x={token}"


def marked(challenge, **changes):
    (only,) = mark(challenge, link(challenge, **changes))
    return only


def edited(tmp_path, old, new):
    assert old in MANUALS
    (path := tmp_path / "mine.toml").write_text(MANUALS.replace(old, new), encoding="utf-8")
    return load_challenge(path)


@pytest.mark.parametrize("name", CHALLENGES)
def test_the_start_fails_a_solution_passes_and_more_of_everything_is_no_way_round(name):
    challenge = CHALLENGES[name]
    start, e = marked(challenge), challenge.start.experiment
    assert not start.passed and not start.refusal
    assert marked(challenge, **SOLUTIONS[name]).passed
    for change in ({"steps": 10 * e.steps}, {"agents": 4 * e.agents}, {"seed": 1}):
        assert not marked(challenge, **change).passed
        spoilt = marked(challenge, **SOLUTIONS[name] | change)
        assert e.settings()[next(iter(change))].title in spoilt.reason and not spoilt.passed


def test_what_the_tasks_say_cannot_be_done_cannot():
    assert not any(marked(CHALLENGES["quick-and-precise"], eta=eta).passed for eta in ETAS)
    challenge = CHALLENGES["make-eqavg-fail"]
    for change in ({"heterogeneity": 1}, {"tau": 500}, {"tau": 1000}, {"tau": 3000}):
        assert not marked(challenge, **change).passed
    errors = fq.run(challenge.start.experiment, tuned=True).summary()["error"]
    assert errors.max() < 1.5 * errors.min()  # "for now they tie"


def test_a_goal_says_where_the_student_stands(tmp_path):
    # μ_avg is 0.00173762, and the ceiling 0.00373134.
    assert [(str(goal), goal.holds) for goal in marked(CHALLENGES["cover-the-rooms"]).goals] == [
        ("Agents K at most 4: now 4", True),
        ("μ_avg at least 70% of the best possible: now 47%", False),
    ]
    assert marked(BUDGET, eta=1).reason.endswith("steps to the target at most 4,000: now never")
    near = edited(tmp_path, '"agents <= 4"', '"eta <= 0.3"')
    assert marked(near, eta=0.30001).goals[0].now == "0.30001"


def test_every_setting_that_is_not_free_is_locked():
    e, checked = BUDGET.start.experiment, set()
    others = {
        name: not e.value(name) if setting.switch else other
        for name, setting in e.settings().items()
        for other in [next(x for x in (*setting.stops, 1, 2) if x != e.value(name))]
    }
    others |= {"map": ["G."], "methods": ["pooled"], "q0": 9, "off": [0], "pace": [0.5]}
    others |= {"policies": [{"kind": "uniform"}] * 9, "environment": {"kind": "riverswim"}}
    for name, value in others.items():
        if name not in BUDGET.challenge.free:
            with pytest.raises(fq.InputError, match="what the challenge locks"):
                BUDGET.admitted(Case(e.replace(**{name: value})))
            checked.add(name)
    assert {"slip", "gamma", "runs", "target", "exact_targets"} < checked
    assert "the best η" in mark(BUDGET, link(BUDGET) + "&best=on")[0].refusal
    assert BUDGET.admitted(own := Case(e.replace(etas={"imavg": 0.5}))) == own


def test_a_free_team_admits_every_edit_of_the_workbench():
    challenge = CHALLENGES["cover-the-rooms"]
    e = challenge.start.experiment
    for edit, *arguments in (
        (team_edits.with_territory, [0], ["r8c0"], True),
        (team_edits.with_kind, [0, 1], "random"),
        (team_edits.with_start, [1], "r8c7"),
        (team_edits.with_another, 0),
        (team_edits.switched, [2], False),
        (team_edits.without, [1]),
    ):
        before, e = e, edit(e, *arguments)
        assert e != before and challenge.admitted(Case(e)).experiment == e


def test_a_free_world_and_free_methods(tmp_path):
    challenge = edited(tmp_path, '"team"', '"environment", "methods"')
    assert not marked(challenge, slip=0.3).refusal
    assert not marked(challenge, environment={"kind": "riverswim"}).refusal
    found = marked(edited(tmp_path, '"team"', '"methods"'), methods=["eqavg"])
    assert [goal.holds for goal in found.goals] == [False, False] and not found.refusal


def test_100_links_are_marked_in_one_command_and_no_bad_one_stops_another(tmp_path, capsys):
    (path := tmp_path / "mine.toml").write_text(MANUALS, encoding="utf-8")
    challenge = load_challenge(path)
    good = link(challenge, agents=4, eta=0.5)
    bad = {
        "=cmd|'/c calc'!A1": (good[:-20], "damaged"),
        "+1": (link(challenge, agents=10**6), "This server admits"),
        "@Zoë": (link(challenge, agents=4, steps=10**9), "locks: Steps T"),
        "-x": ("http://127.0.0.1:8501/?x=too-large", "too large for a link"),
        "Forgot": ("", "no link"),
        "Bare": ("http://127.0.0.1:8501/", "no link"),
        "Twice": (f"{good} {link(challenge)}", "holds 2"),
    }
    lines = [f"{name} {text}" for name, (text, _) in bad.items()]
    lines += [f"S {i}\t{link(challenge, agents=4 + i % 2, eta=0.5 + i / 1e4)}" for i in range(93)]
    (tmp_path / "links.txt").write_text("\n".join(lines), encoding="utf-8")
    out = tmp_path / "marks.csv"
    assert main(["mark", str(path), str(tmp_path / "links.txt"), "--out", str(out)]) == 0
    assert "47 of 100 passed, and 7 could not be judged" in capsys.readouterr().out
    rows = list(csv.DictReader(out.read_text("utf-8").splitlines()))
    for row, (name, (_, reason)) in zip(rows, bad.items(), strict=False):
        assert row["name"] == ("'" if name[0] in "=+-@" else "") + name
        assert row["passed"] == "false" and reason in row["reason"] and not row["agents <= 4"]
    assert [(row["passed"], row["agents <= 4"]) for row in rows[7:]] == [
        ("false", "false") if i % 2 else ("true", "true") for i in range(93)
    ]


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("{}", ""),
        ("Lee, Ann  {} ", "Lee, Ann"),
        ('"Lee, Ann ""Al""","{}"', 'Lee, Ann "Al"'),
        ("Ann;{};", "Ann"),
        ("Ann: <{}>", "Ann"),
        ("Ann (2) {}.", "Ann (2)"),
        ("{}\tAnn", "Ann"),
        ("Week 3\r\nName,Link\r\n\r\nann@example.org,{},late\r\n,\r\n", "ann@example.org"),
    ],
)
def test_a_line_as_people_type_it(line, name):
    address = link(BUDGET, **SOLUTIONS["upload-budget"])
    for form in (address, address.replace("&", "&amp;"), address.removeprefix("http://")):
        assert [(x.name, x.passed) for x in mark(BUDGET, line.format(form))] == [(name, True)]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"team"', '"teem"', "challenge.free: .*Did you mean 'team'"),
        ("agents <= 4", "agent <= 4", "challenge.goals: .*Did you mean 'agents'"),
        ("agents <= 4", "few agents", "must read like"),
        ("imavg.error", "median.error", "challenge.goals: A fact must"),
        ("goals =", "goal =", "Did you mean 'goals'"),
        ("version = 2", "version = 9", "newer fedq"),
    ],
)
def test_a_mistake_is_named(tmp_path, old, new, message):
    with pytest.raises(fq.InputError, match=rf"challenge mine\.toml.*{message}"):
        edited(tmp_path, old, new)


def test_an_instructors_challenge_is_listed_as_one(tmp_path, monkeypatch):
    monkeypatch.setenv("FEDQ_LESSONS", str(tmp_path))
    (tmp_path / "1-mine.toml").write_text(MANUALS + "broken", encoding="utf-16")
    assert next(iter(challenge_files())) == "mine" and "mine" not in lesson_files()
    assert course_notices() == []


def test_a_released_challenge_marks_a_released_link():
    challenge = load_challenge(SAMPLES / "challenge-v2.toml")
    marks = mark(challenge, (SAMPLES / "challenge-v2-links.txt").read_text("utf-8"))
    assert [(each.name, each.passed) for each in marks] == [("start", False), ("solved", True)]
