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
from streamlit.testing.v1 import AppTest

import fedq_core as fq
from fedq_core.experiment.links import to_token
from fedq_core.ui.frame import server
from fedq_core.ui.frame.shell import PAGES
from tests.helpers import HOSTILE, ROOT

set_option("client.showErrorDetails", "full")
logging.getLogger("streamlit.runtime.scriptrunner_utils.script_run_context").disabled = True
# Their background simulations would run into other tests.
server.prepare = server.prepare_lessons = lambda: None
# Each AppTest would search all installed packages for components, which takes longer than a page.
BidiComponentManager.discover_and_register_components = lambda *_, **__: None

TYPED = [*HOSTILE, "", "0", "1, 2", "0.5 1", "-1", "1e9", "S.#\n..G", "##", "G"]
NUMBERS = [0, 1, -1, 2, 0.999, 1e9, 37]


def open_page(title="Explore", experiment=None, **view):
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


def push(app, rng):
    """Move one control, most often to an end. Returns what was done."""
    kinds = "select_slider select_slider selectbox number_input toggle radio button button_group"
    controls = [c for kind in [*kinds.split(), "text_input", "text_area"] for c in app.get(kind)]
    if not (controls := [c for c in controls if not c.disabled and c.label != "Run it"]):
        return "nothing"  # a lesson's controls are in its component
    control = rng.choice(controls)
    if control.type == "button":
        control.click()
    elif control.type == "select_slider":
        control.set_value(
            rng.choice([control.options[0], control.options[-1], rng.choice(control.options)])
        )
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
        app.session_state["more"] = rng.random() < 0.7
        app.session_state["beyond"] = rng.random() < 0.7
        if rng.random() < 0.25:
            trail.append(title := rng.choice(list(PAGES)))
            app.switch_page(PAGES[title])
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
