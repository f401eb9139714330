"""A careless visitor, who pushes controls at random. For a longer visit:

python -m tests.visitor FIRST_SEED LAST_SEED
"""

import json
import logging
import os
import random
import sys

from streamlit import set_option
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.testing.v1 import AppTest, local_script_runner

import fedq_core as fq
from fedq_core.experiment.links import to_token
from fedq_core.teaching import paper
from fedq_core.ui import state
from fedq_core.ui.frame import server
from fedq_core.ui.frame.shell import PAGES
from fedq_core.ui.views import explore
from tests.helpers import HOSTILE, ROOT

set_option("client.showErrorDetails", "full")
logging.getLogger("streamlit.runtime.scriptrunner_utils.script_run_context").disabled = True
# Their background simulations would run into other tests.
server.prepare = server.prepare_lessons = lambda: None
# Each AppTest would search all installed packages for components, which takes longer than a page.
BidiComponentManager.discover_and_register_components = lambda *_, **__: None
paper.DRAWS = 3  # each takes as long as all three figures

MODES = ("Look", "World", "Team")
TYPED = [*HOSTILE, "", "0", "1, 2", "0.5 1", "-1", "1e9", "S.#\n..G", "##", "G"]
NUMBERS = [0, 1, -1, 2, 0.999, 1e9, 37]


def wait_for_page(runner, timeout, poll=local_script_runner.require_widgets_deltas):
    """AppTest would take the GIL from the page a thousand times a second, to see if it is done."""
    runner._script_thread.join(timeout)
    poll(runner, 1)


local_script_runner.require_widgets_deltas = wait_for_page


def open_page(title="Explore", experiment=None, **view):
    """A page, or a mode of Explore."""
    if title in MODES:
        title, view = "Explore", view | {"mode": title.lower()}
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120)
    app.query_params.update(view | ({"x": to_token(experiment)} if experiment else {}))
    return checked(app.switch_page(PAGES[title]).run())


def checked(app):
    assert not app.exception, "\n".join([app.exception[0].message, *app.exception[0].stack_trace])
    return app


def sent(app):
    """What each view was given, with the name of its module."""
    every = [json.loads(each.proto.json) for each in app.get("bidi_component")]
    return [(data["module"], json.loads(data["json"])) for data in every]


def shown_by(app, module):
    return next(contents for name, contents in sent(app) if name == module)


def send(app, event, handle=explore.handle_event):
    """Handle an event, by default of the workbench, as AppTest cannot drive a component."""
    token = state._in_callback.set(app.session_state["fedq"])
    try:
        state.guarded(lambda: handle(event))()
    finally:
        state._in_callback.reset(token)
    return app


def change(app, name, value):
    return checked(send(app, {"set": name, "value": value}).run())


def controls_in(contents):
    """Every control of ours that a view was given, however deep."""
    if isinstance(contents, dict):
        yield from [contents] if "helpHtml" in contents else []
        contents = list(contents.values())
    for each in contents if isinstance(contents, list) else []:
        yield from controls_in(each)


def control_of(app, name):
    return next(x for _, each in sent(app) for x in controls_in(each) if x["name"] == name)


def push_ours(app, rng):
    views = dict(sent(app))
    team = views.get("workbench/workbench", {}).get("team", {})
    of_agents = [*team.get("who", []), *team.get("settings", [])]
    if not (controls := [x for x in controls_in(list(views.values())) if not x.get("locked")]):
        return "nothing"
    control = rng.choice(controls)
    if control["kind"] == "dial":
        stops = control.get("stops") or TYPED
        value = rng.choice([stops[0], stops[-1], rng.choice(stops), rng.choice(TYPED)])
    elif "options" in control:
        value = rng.choice([value for value, *_ in control["options"] if value])
    else:
        value = not control["value"]
    event = {"set": control["name"], "value": value}
    if team and rng.random() < 0.3:
        event = {"team": {"kind": rng.choice(list(team["kinds"]))}}
    send(app, {"team": {"change": event}} if control in of_agents and "set" in event else event)
    return event


def push(app, rng):
    """Move one control, most often to an end. Returns what was done."""
    kinds = "selectbox number_input toggle radio button button_group text_input text_area"
    controls = [c for kind in kinds.split() for c in app.get(kind)]
    controls = [c for c in controls if not c.disabled and c.label != "Run it"]
    if not controls or rng.random() < 0.65:
        return push_ours(app, rng)
    control = rng.choice(controls)
    if control.type == "button":
        control.click()
    elif control.type == "number_input":
        value = type(control.value or 0)(rng.choice(NUMBERS))
        low = -1e15 if control.min is None else control.min
        high = 1e15 if control.max is None else control.max
        control.set_value(type(value)(min(max(value, low), high)))
    elif control.type == "toggle":
        control.set_value(not control.value)
    elif control.type.startswith("text"):
        control.set_value(rng.choice(TYPED))
    else:
        choose_by_position(app, control, rng)
    return control.label


def choose_by_position(app, control, rng):
    """AppTest wants the option itself, but shows only its label. The widget can translate."""
    metadata = app.session_state._state._state._get_widget_metadata(control.id)
    if control.options:
        label = rng.choice(control.options)
        value = metadata.deserializer([label] if control.type == "button_group" else label)
        control.set_value(value)


def visit(seed, pushes):
    rng = random.Random(seed)
    app = open_page(experiment=fq.Experiment(steps=300, runs=2), lesson="one-agent")
    trail = []
    for _ in range(pushes):
        for group in ("more", "beyond"):
            send(app, {"set": group, "value": rng.random() < 0.7})
        if rng.random() < 0.25:
            trail.append(title := rng.choice([*PAGES, *MODES]))
            if title in MODES:
                send(app, {"mode": title.lower()})
                send(app, {"view": "editor", "value": rng.choice(explore.EDITORS)})
            app.switch_page(PAGES.get(title, "app.py"))
        else:
            trail.append(push(app, rng))
        try:
            checked(app.run())
        except Exception as error:
            error.add_note(
                f"Seed {seed}: {trail}\n{app.session_state['fedq'].experiment.to_dict()}"
            )
            raise
    return app


if __name__ == "__main__":
    os.environ.setdefault("FEDQ_AUTO_SECONDS", "0.5")
    for seed in range(int(sys.argv[1]), int(sys.argv[2]) + 1):
        visit(seed, pushes=25)
    print("No traceback.")
