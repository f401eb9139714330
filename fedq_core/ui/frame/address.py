"""What the address bar holds: the experiment, its pins, and the page's own choices."""

from contextlib import suppress
from dataclasses import replace

from fedq_core.base.checks import InputError
from fedq_core.experiment.address import OPENING
from fedq_core.experiment.history import EditorState
from fedq_core.experiment.links import EARLIER, earlier_token
from fedq_core.experiment.snapshot import MEASURE, Snapshot
from fedq_core.experiment.tokens import LINK, TOO_LARGE
from fedq_core.ui import state


def everywhere() -> dict[str, str]:
    """What travels to every page. It is empty for the experiment that the dashboard opens on."""
    seen = state.snapshot()
    tuned_for = {MEASURE: seen.measure} if seen.work.tuned and MEASURE in seen.choices else {}
    return _query(replace(seen, choices=tuned_for | state.carried(), best_etas={}))


def query() -> dict[str, str]:
    return _query(state.snapshot())


def _query(seen: Snapshot) -> dict[str, str]:
    earlier = {}
    with suppress(InputError):
        if seen.work.earlier.changed():
            earlier[EARLIER] = earlier_token(seen.work.earlier)
    if seen.work == EditorState(OPENING) and not (seen.choices or earlier):
        return {}
    try:
        return seen.query() | earlier
    except InputError as error:  # the store cannot be written
        state.session().refusal = state.session().refusal or str(error)
        return {LINK: TOO_LARGE}
