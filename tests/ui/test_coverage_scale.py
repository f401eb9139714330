"""The visitors, the ceiling and the recruit, as Explore shows them."""

from unittest.mock import Mock

import fedq_core as fq
from fedq_core.runs import cache, team_edits
from fedq_core.runs.budget import Cost
from fedq_core.ui.kit import views
from tests.ui.test_pages import experiment_of
from tests.visitor import open_page, send, sent, shown_by

BLESSING = fq.example("blessing").replace(steps=300, runs=2)


def scales(app):
    return [x.get("scale") for x in shown_by(app, "workbench/workbench")["run"]["team"]["numbers"]]


def late_scales(app):
    return [
        x["ceiling"]["scale"] for name, x in sent(app) if name == "page/feed" and "ceiling" in x
    ]


def remarks(app):
    return " ".join(x["html"] for x in shown_by(app, "workbench/workbench")["team"]["remarks"])


def test_the_ceiling_follows_the_curves_and_is_then_known_at_any_heterogeneity():
    cache.shared().clear()
    app = open_page(experiment=BLESSING)
    assert scales(app) == ["1.4 visitors per move", "", None]
    assert late_scales(app) == ["63% of the best team's"]
    alike = open_page(experiment=BLESSING.replace(h=0))
    assert scales(alike)[:2] == ["9 visitors per move", "63% of the best team's"]


def test_no_ceiling_is_claimed_where_it_is_no_bound_or_would_be_slow():
    large = {"map": ["G" + "." * 69] * 70, "agents": 1}
    for changes in ({"world_heterogeneity": 0.5}, {"greed": 0.5}, large):
        app = open_page(experiment=BLESSING.replace(**changes))
        assert not scales(app)[1] and not late_scales(app)


def test_an_added_agent_is_the_recruit_and_one_undo_takes_it_away():
    app = send(open_page(experiment=BLESSING, mode="team"), {"team": {"add": None}}).run()
    assert experiment_of(app) == team_edits.with_recruit(BLESSING)
    assert "designed to raise" in remarks(app)
    app.button(key="undo").click().run()
    assert experiment_of(app) == BLESSING and "designed to raise" not in remarks(app)


def test_the_curves_do_not_wait_for_the_recruits_of_two_quick_clicks(monkeypatch):
    app, order = open_page(experiment=BLESSING, mode="team"), Mock()
    expected = team_edits.with_recruit(team_edits.with_recruit(BLESSING))
    for module, name in ((views, "show"), (team_edits, "with_recruit")):
        order.attach_mock(spy := Mock(wraps=getattr(module, name)), name)
        monkeypatch.setattr(module, name, spy)
    for _ in range(2):
        send(app, {"team": {"add": None}})
    assert experiment_of(app.run()) == expected
    steps = [words[0] if name == "show" else name for name, words, _ in order.mock_calls]
    assert steps.index("workbench/workbench") < steps.index("with_recruit")


def test_where_the_recruit_is_too_slow_the_added_agent_is_uniform(monkeypatch):
    app = open_page(experiment=BLESSING, mode="team")
    monkeypatch.setattr(Cost, "is_slight", False)
    send(app, {"team": {"add": None}}).run()
    assert experiment_of(app) == team_edits.with_another(BLESSING) and "too hard" in remarks(app)


def test_the_editor_speaks_of_the_designed_team_and_says_that_it_is_blended():
    designed, blended = (
        remarks(open_page(experiment=BLESSING.replace(h=h), mode="team")) for h in (1, 0.75)
    )
    assert "would go untried" in designed and "blended" not in designed
    assert blended.endswith(designed) and "blended 25%" in blended
