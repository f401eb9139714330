"""A reading is shown, and changes nothing until it is used."""

import fedq_core as fq
from tests.helpers import from_rows
from tests.visitor import checked, open_page, send

TWO = fq.Experiment(
    environment=from_rows([(s, a, 1 - s, 1, a) for s in (0, 1) for a in (0, 1)]), agents=2, steps=50
)


def control(controls, label):
    return next(each for each in controls if each.label == label)


def test_a_pasted_policy_in_any_language():
    app = open_page("Team", TWO, editor="file")
    control(app.text_area, "Or paste it").set_value("lieu\tchoix\n0\t1\n1\t0\n").run()
    for heading, role in (("lieu", "state"), ("choix", "action")):
        assert "Use" not in [button.label for button in app.button]
        checked(control(app.selectbox, f"Role of {heading}").set_value(role).run())
    assert app.session_state["fedq"].experiment == TWO
    checked(control(app.button, "Use").click().run())
    assert app.session_state["fedq"].experiment.policies[0].rows == (("0", (0, 1)), ("1", (1, 0)))


def test_one_policy_can_go_to_one_agent_after_another():
    app = open_page("Team", TWO, editor="file")
    control(app.text_area, "Or paste it").set_value("state\taction\n0\t1\n1\t0\n").run()
    checked(control(app.button, "Use").click().run())
    assert "Use" not in [button.label for button in app.button]
    send(app, {"team": {"select": 1, "keepOthers": False}}).run()
    checked(control(app.button, "Use").click().run())
    rows = [policy.rows for policy in app.session_state["fedq"].experiment.policies]
    assert rows == [(("0", (0, 1)), ("1", (1, 0)))] * 2
