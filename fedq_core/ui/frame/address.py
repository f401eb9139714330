"""What the address bar holds: the experiment, its pins, and the page's own choices."""

from fedq_core.experiment.address import BEST, DRAFT, LINK, OPENING, PIN, TOO_LARGE
from fedq_core.experiment.links import LONGEST_TOKEN, draft_token, pins_token, to_token
from fedq_core.ui import state


def experiment_link() -> dict[str, str]:
    link = {LINK: (token := to_token(state.current())) or TOO_LARGE}
    draft = state.editor_state().draft
    if token and draft and (more := draft_token(draft)) and len(more + token) <= LONGEST_TOKEN:
        link[DRAFT] = more
    return link


def outlasts_a_reload() -> bool:
    link = experiment_link()
    return link[LINK] != TOO_LARGE and (DRAFT in link or not state.editor_state().is_unfinished)


def everywhere() -> dict[str, str]:
    """What travels to every page. It is empty for the experiment that the dashboard opens on."""
    own, link = state.session(), experiment_link()
    if state.pins() and link[LINK] != TOO_LARGE:
        pins = pins_token(state.pins(), own.experiment)
        if pins and len(pins + "".join(link.values())) <= LONGEST_TOKEN:
            link[PIN] = pins
    if state.case().tuned:
        link[BEST] = "on"
    return {} if len(link) == 1 and own.experiment == OPENING else link


def query() -> dict[str, str]:
    choices = state.session().in_link
    return choices | (everywhere() or (experiment_link() if choices else {}))
