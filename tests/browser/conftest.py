import os
from functools import partial

import pytest

from tests.browser.driver import CHROMIUM, Visit, chromium, new_tab
from tests.browser.mounted import Mounted, static_site
from tests.processes import forked_dashboard, free_port


@pytest.fixture(scope="session")
def server():
    with forked_dashboard(free_port()) as (url, _):
        yield url


@pytest.fixture(scope="session")
def own_port():
    """Always the same, so that the browser has the scripts of this address in its cache."""
    return free_port()


@pytest.fixture
def own_server(own_port):
    """Starts a server for this test alone, with the given environment variables."""
    return partial(forked_dashboard, own_port)


@pytest.fixture(scope="session")
def browser():
    if CHROMIUM is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("There is no chromium on PATH.")
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def site():
    with static_site() as url:
        yield url


@pytest.fixture(scope="session")
def spare_tabs():
    """A tab that has run Streamlit and Plotly before opens a page in a fifth of the time."""
    return []


@pytest.fixture
def begin(browser, site, spare_tabs):
    """Begins a `Visit` of some kind. No page may crash or call outside."""
    visits, profile = [], browser.contexts[0]

    def begin_visit(kind, *arguments, **options):
        tab = spare_tabs.pop() if spare_tabs else new_tab(browser)
        visits.append(kind(tab, *arguments, **options))
        return visits[-1]

    yield begin_visit
    profile.clear_permissions()
    for each in visits:
        if each.page in profile.pages:
            each.leave(site + "blank")
            spare_tabs.append(each.page)
    for page in {page for context in browser.contexts for page in context.pages} - {*spare_tabs}:
        if page != profile.pages[0]:  # the browser ends with its last tab
            page.close()
    for each in visits:
        assert each.crashes == []
        local = ("http://127.0.0.1:", "data:", "blob:")
        assert [url for url in each.requests if not url.startswith(local)] == []


@pytest.fixture
def visit(request, begin):
    """Opens a path on the shared server, or a whole address."""

    def open_page(path="", *arguments, **options):
        url = path if "://" in path else request.getfixturevalue("server") + path
        return begin(Visit, url, *arguments, **options)

    return open_page


@pytest.fixture
def mount(begin, site):
    """Opens one view on a page with no Streamlit. It takes what `Mounted` takes."""
    return partial(begin, Mounted, site)
